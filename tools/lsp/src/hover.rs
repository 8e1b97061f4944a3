//! What a name is, and its doc comment.

use lsp_types::{Hover, HoverContents, HoverParams};
use reed_diag::{SourceFile, TextRange};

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
        details.truncate(MAX_MEANINGS);
        return Ok(Some(card(&file, name.span.range(), &details.join("\n"), names.documentation(name.definition))));
    }
    let ast = parse(&file);
    let mut calls =
        ast.trees.iter().flat_map(|tree| tree.all::<reed_syntax::BuiltinCall>().iter().map(|call| tree[call.name]));
    let Some(name) = calls.find(|name| name.range.touches(offset)) else { return Ok(None) };
    let builtin = builtins::at(&file, name.range);
    Ok(builtin.map(|builtin| card(&file, name.range, &builtin.signature, Some(builtin.summary.into()))))
}

fn card(file: &SourceFile, range: TextRange, code: &str, documentation: Option<String>) -> Hover {
    let mut text = convert::code_block(code);
    text.extend(documentation.map(|documentation| format!("\n\n{documentation}")));
    Hover { contents: HoverContents::Markup(convert::markdown(text)), range: Some(convert::range(file, range)) }
}
