//! Completion.
//!
//! The word at the cursor is replaced by one that nothing defines, and that text is compiled. So there is always a
//! name to parse, and the frontend lists what it would have accepted there.

use std::collections::HashSet;
use std::sync::Arc;

use lsp_types::{
    CompletionItem, CompletionItemKind as Kind, CompletionParams, CompletionResponse, CompletionTextEdit,
    Documentation, TextEdit,
};
use reed_diag::{SourceFile, Span, TextRange};
use reed_syntax::{Ast, Expr, ExprKind, Interner, KEYWORDS, TokenKind, WASM_PREFIX, is_identifier, tokenize};
use reedc_core::sema::NameKind;

use crate::builtins::{self, Builtin};
use crate::names::{Names, ROOT};
use crate::workspace::{Workspace, parse};
use crate::{Answer, convert, scope};

const UNKNOWN: &str = "__completion";
pub(crate) const TYPES: &str = "i8 i16 i32 i64 u8 u16 u32 u64 bool f32 f64 v128 str any eq i31 extern exn";
pub(crate) const ITEM_WORDS: &str = "const enum export func global impl import memory param pub record start static struct table \
                          tag test threadlocal type union use";

pub(crate) fn complete(workspace: &mut Workspace, params: CompletionParams) -> Answer<CompletionResponse> {
    let (file, offset) = workspace.cursor(&params.text_document_position)?;
    let (before, after) = file.text().split_at(offset as usize);
    let trigger = params.context.and_then(|context| context.trigger_character);
    let marked = [before, UNKNOWN, after].concat();
    let tokens = tokenize(&marked, TextRange::new(0, marked.len() as u32), &mut Interner::new());
    let index = tokens.partition_point(|token| token.range.end <= offset);
    let (word, previous) = (tokens[index], index.checked_sub(1).map(|index| tokens[index].kind));
    let (prefix, mut items) = match word.kind {
        // In a comment.
        _ if word.range.start > offset => return Ok(None),
        TokenKind::Builtin => ("@", builtin_functions()),
        TokenKind::Wasm => (WASM_PREFIX, builtins::instructions().map(builtin).collect()),
        TokenKind::Ident => {
            let text = [&marked[..word.range.start as usize], UNKNOWN, &marked[word.range.end as usize..]].concat();
            let range = TextRange::new(word.range.start, word.range.start + UNKNOWN.len() as u32);
            let file = Arc::new(SourceFile::new(file.path(), text));
            let ast = parse(&file);
            let is_member = previous == Some(TokenKind::Dot) || is_field(&ast, range);
            // The `.` of `..`, and the `>` of a comparison or a result type, ask for nothing.
            if trigger.is_some() && !is_member {
                return Ok(None);
            }
            ("", names(workspace, &file, &ast, range, is_member))
        }
        _ => return Ok(None),
    };
    let typed = convert::range(&file, TextRange::new((word.range.start + prefix.len() as u32).min(offset), offset));
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(item.label.clone()));
    for (rank, item) in items.iter_mut().enumerate() {
        item.sort_text = Some(format!("{rank:06}"));
        item.text_edit = Some(CompletionTextEdit::Edit(TextEdit::new(typed, item.label.clone())));
    }
    Ok(Some(CompletionResponse::Array(items)))
}

/// Whether the name at `range` follows the `->` of an expression.
fn is_field(ast: &Ast, range: TextRange) -> bool {
    let mut exprs = ast.trees.iter().flat_map(|tree| tree.all::<Expr>());
    exprs.any(|expr| matches!(expr.kind, ExprKind::Arrow { .. }) && expr.range.end == range.end)
}

/// What could replace the unknown name at `range`, likeliest first.
fn names(
    workspace: &Workspace,
    file: &Arc<SourceFile>,
    ast: &Ast,
    range: TextRange,
    is_member: bool,
) -> Vec<CompletionItem> {
    let mut files = workspace.files();
    files.replace(Arc::clone(file));
    let names = files.names(file);
    if let Some(candidates) = names.candidates(range) {
        return candidates
            .iter()
            .map(|next| named(&names, &next.name, next.kind, &next.detail, next.definition))
            .collect();
    } else if is_member {
        return Vec::new();
    }
    let words = |words: &'static str, kind| words.split(' ').map(move |word| item(word, kind, None, None));
    if ast.items().all(|(tree, item)| !item.range.touches(range.start) || range.start < tree[item.name].range.start) {
        return words(ITEM_WORDS, Kind::KEYWORD).collect();
    }
    let visible = scope::visible_at(ast, range.end).into_iter().map(|name| (name.range.start, file.slice(name.range)));
    let declared =
        visible.filter(|&(_, name)| is_identifier(name) && name != "_" && name != UNKNOWN).map(|(start, name)| {
            match names.starting_at(ROOT, start).first() {
                Some(known) => named(&names, name, known.kind, &known.detail, Some(known.definition)),
                None => item(name, Kind::VARIABLE, None, None),
            }
        });
    let keywords = KEYWORDS.iter().flat_map(|&(word, _)| words(word, Kind::KEYWORD));
    declared.chain(words(TYPES, Kind::STRUCT)).chain(keywords).collect()
}

fn builtin_functions() -> Vec<CompletionItem> {
    let attributes =
        builtins::ATTRIBUTES.iter().map(|&(name, summary)| item(name, Kind::KEYWORD, None, Some(summary.into())));
    builtins::functions().map(builtin).chain([item("wasm", Kind::MODULE, None, None)]).chain(attributes).collect()
}

fn builtin(builtin: Builtin) -> CompletionItem {
    item(builtin.name, Kind::FUNCTION, Some(builtin.signature), Some(builtin.summary.into()))
}

fn named(names: &Names, name: &str, kind: NameKind, detail: &str, definition: Option<Span>) -> CompletionItem {
    let kind = match kind {
        NameKind::Local | NameKind::Label | NameKind::Global => Kind::VARIABLE,
        NameKind::Function => Kind::FUNCTION,
        NameKind::Method => Kind::METHOD,
        NameKind::Field => Kind::FIELD,
        NameKind::Member => Kind::ENUM_MEMBER,
        NameKind::Constant => Kind::CONSTANT,
        NameKind::Tag => Kind::EVENT,
        NameKind::Type => Kind::STRUCT,
        NameKind::Module => Kind::MODULE,
    };
    item(name, kind, Some(detail.into()), definition.and_then(|span| names.documentation(span)))
}

fn item(label: &str, kind: Kind, detail: Option<String>, documentation: Option<String>) -> CompletionItem {
    let documentation = documentation.map(|text| Documentation::MarkupContent(convert::markdown(text)));
    CompletionItem { label: label.into(), kind: Some(kind), detail, documentation, ..CompletionItem::default() }
}
