//! Semantic tokens. They cover the whole text, for editors that have no grammar for Reed.

use lsp_types::{SemanticToken, SemanticTokens, SemanticTokensParams, SemanticTokensResult};
use reed_diag::{SourceFile, TextRange};
use reed_syntax::{Interner, Token, TokenKind, tokenize};
use reedc_core::sema::NameKind;

use crate::completion::{ITEM_WORDS, TYPES};
use crate::names::{Names, ROOT};
use crate::workspace::Workspace;
use crate::{Answer, convert};

macro_rules! classes {
    ($($class:ident $name:literal)*) => {
        #[derive(Clone, Copy)]
        enum Class { $($class),* }

        /// The protocol's name for each class.
        pub(crate) const LEGEND: &[&str] = &[$($name),*];
    };
}

classes! {
    Comment "comment" Keyword "keyword" Number "number" Text "string" Builtin "macro" Variable "variable"
    Function "function" Method "method" Field "property" Member "enumMember" Tag "event" Type "type" Module "namespace"
}

pub(crate) fn tokens(workspace: &mut Workspace, params: SemanticTokensParams) -> Answer<SemanticTokensResult> {
    let file = workspace.file(&params.text_document.uri)?;
    let names = workspace.names(&file);
    let tokens = tokenize(file.text(), TextRange::new(0, file.end()), &mut Interner::new());
    let mut encoder = Encoder { file: &file, previous: Default::default(), data: Vec::new() };
    let mut end = 0;
    for (index, token) in tokens.iter().enumerate() {
        encoder.add(TextRange::new(end, token.range.start), Class::Comment);
        if let Some(class) = classify(&file, &names, &tokens[index..]) {
            encoder.add(token.range, class);
        }
        end = token.range.end;
    }
    Ok(Some(SemanticTokens { result_id: None, data: encoder.data }.into()))
}

/// The class of the first of `tokens`.
fn classify(file: &SourceFile, names: &Names, tokens: &[Token]) -> Option<Class> {
    use TokenKind::*;
    let is_among = |words: &str| words.split(' ').any(|word| word == file.slice(tokens[0].range));
    Some(match tokens[0].kind {
        Int | Float => Class::Number,
        Str | Char => Class::Text,
        Builtin | Wasm => Class::Builtin,
        kind if kind.is_keyword() || matches!(kind, AsWrap | AsSaturate) => Class::Keyword,
        Ident => match names.starting_at(ROOT, tokens[0].range.start).first().map(|name| name.kind) {
            Some(NameKind::Local | NameKind::Label | NameKind::Constant | NameKind::Global) => Class::Variable,
            Some(NameKind::Function) => Class::Function,
            Some(NameKind::Method) => Class::Method,
            Some(NameKind::Field) => Class::Field,
            Some(NameKind::Member) => Class::Member,
            Some(NameKind::Tag) => Class::Tag,
            Some(NameKind::Type) => Class::Type,
            Some(NameKind::Module) => Class::Module,
            None if is_among(TYPES) => Class::Type,
            None if matches!(tokens[1].kind, Ident | Str | Func | Pub)
                && (is_among(ITEM_WORDS) || is_among("from")) =>
            {
                Class::Keyword
            }
            None => return None,
        },
        _ => return None,
    })
}

struct Encoder<'a> {
    file: &'a SourceFile,
    previous: lsp_types::Position,
    data: Vec<SemanticToken>,
}

impl Encoder<'_> {
    /// Adds a token for the text on each line of `range`, since not every editor takes one that spans lines.
    fn add(&mut self, range: TextRange, class: Class) {
        let mut line_start = range.start as usize;
        for line in self.file.slice(range).split_inclusive('\n') {
            let (text, start) = (line.trim_ascii(), line_start + line.len() - line.trim_ascii_start().len());
            line_start += line.len();
            if !text.is_empty() {
                let at = convert::position(self.file, start as u32);
                let origin = if at.line == self.previous.line { self.previous.character } else { 0 };
                self.data.push(SemanticToken {
                    delta_line: at.line - self.previous.line,
                    delta_start: at.character - origin,
                    length: text.encode_utf16().count() as u32,
                    token_type: class as u32,
                    token_modifiers_bitset: 0,
                });
                self.previous = at;
            }
        }
    }
}
