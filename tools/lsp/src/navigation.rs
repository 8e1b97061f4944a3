//! Definition, references and highlights.

use std::collections::BTreeMap;

use lsp_types::{
    DocumentHighlight, DocumentHighlightParams, GotoDefinitionParams, GotoDefinitionResponse, Location, ReferenceParams,
};

use crate::names::{ROOT, programs_with};
use crate::workspace::Workspace;
use crate::{Answer, convert};

pub(crate) fn definition(workspace: &mut Workspace, params: GotoDefinitionParams) -> Answer<GotoDefinitionResponse> {
    let (file, offset) = workspace.cursor(&params.text_document_position_params)?;
    let names = workspace.names(&file);
    let mut spans: Vec<_> = names.all_at(offset).iter().map(|name| name.definition).collect();
    spans.dedup();
    let locate = |span: &reed_diag::Span| workspace.documents.location(&names.sources()[span.file], span.range());
    Ok((!spans.is_empty()).then(|| GotoDefinitionResponse::Array(spans.iter().filter_map(locate).collect())))
}

pub(crate) fn references(workspace: &mut Workspace, params: ReferenceParams) -> Answer<Vec<Location>> {
    let (file, offset) = workspace.cursor(&params.text_document_position)?;
    let home = workspace.names(&file);
    let Some(name) = home.at(offset) else { return Ok(None) };
    let (definition, programs) = (home.definition(name), programs_with(workspace, &home, name));
    let mut files = BTreeMap::new();
    for program in &programs {
        for mention in program.mentions(&definition) {
            if params.context.include_declaration || mention.span != mention.definition {
                let (id, range) = (mention.span.file, mention.span.range());
                files.entry(&program.keys[id.index()]).or_insert((&program.sources()[id], Vec::new())).1.push(range);
            }
        }
    }
    let mut locations = Vec::new();
    for (file, mut ranges) in files.into_values() {
        let Some(uri) = workspace.documents.uri(file.path()) else { continue };
        ranges.sort();
        ranges.dedup();
        locations.extend(ranges.into_iter().map(|range| Location::new(uri.clone(), convert::range(file, range))));
    }
    Ok(Some(locations))
}

pub(crate) fn highlights(workspace: &mut Workspace, params: DocumentHighlightParams) -> Answer<Vec<DocumentHighlight>> {
    let (file, offset) = workspace.cursor(&params.text_document_position_params)?;
    let names = workspace.names(&file);
    let Some(definition) = names.at(offset).map(|name| names.definition(name)) else { return Ok(None) };
    let mut spans: Vec<_> =
        names.mentions(&definition).map(|name| name.span).filter(|span| span.file == ROOT).collect();
    spans.dedup();
    Ok(Some(
        spans.iter().map(|span| DocumentHighlight { range: convert::range(&file, span.range()), kind: None }).collect(),
    ))
}
