//! What a name is, and its doc comment.

use std::sync::Arc;

use lsp_types::{Hover, HoverContents, HoverParams};
use reed_diag::{SourceFile, TextRange};
use reed_syntax::{BuiltinCall, Field, Param};

use crate::workspace::{Workspace, parse};
use crate::{Answer, builtins, convert};

/// How many of a name's meanings are shown, in a generic function with many instantiations.
const MAX_MEANINGS: usize = 6;

pub(crate) fn hover(workspace: &mut Workspace, params: HoverParams) -> Answer<Hover> {
    let (file, offset) = workspace.cursor(&params.text_document_position_params)?;
    let names = workspace.names(&file);
    if let Some(name) = names.at(offset) {
        let mut details: Vec<&str> = names.all_at(offset).iter().map(|name| name.detail.as_str()).collect();
        details.dedup();
        // In a generic's own text, a type that depends on a parameter is unknown, and sorts first.
        let declared =
            names.sources().get(name.definition.file).filter(|_| details[0] == file.slice(name.span.range()));
        if let Some((file, range)) =
            declared.and_then(|file| Some((file, typed_declaration(file, name.definition.start)?)))
        {
            details[0] = file.slice(range);
        }
        details.truncate(MAX_MEANINGS);
        return Ok(Some(card(&file, name.span.range(), &details.join("\n"), names.documentation(name.definition))));
    }
    let ast = parse(&file);
    let mut calls = ast.trees.iter().flat_map(|tree| tree.all::<BuiltinCall>().iter().map(|call| tree[call.name]));
    let Some(name) = calls.find(|name| name.range.touches(offset)) else { return Ok(None) };
    let builtin = builtins::at(&file, name.range);
    Ok(builtin.map(|builtin| card(&file, name.range, &builtin.signature, Some(builtin.summary.into()))))
}

/// The `name: type` of the parameter or field whose name starts at `start`.
fn typed_declaration(file: &Arc<SourceFile>, start: u32) -> Option<TextRange> {
    parse(file).trees.iter().find_map(|tree| {
        let params = tree.all::<Param>().iter().map(|param| (param.name, param.ty));
        let mut all = params.chain(tree.all::<Field>().iter().map(|field| (field.name, field.ty)));
        all.find(|&(name, _)| tree[name].range.start == start).map(|(name, ty)| tree[name].range.to(tree[ty].range))
    })
}

fn card(file: &SourceFile, range: TextRange, code: &str, documentation: Option<String>) -> Hover {
    let mut text = convert::code_block(code);
    text.extend(documentation.map(|documentation| format!("\n\n{documentation}")));
    Hover { contents: HoverContents::Markup(convert::markdown(text)), range: Some(convert::range(file, range)) }
}
