//! The outline of a file, and the search for items in the workspace.

use std::sync::Arc;

use lsp_types::{
    DocumentSymbol, DocumentSymbolParams, DocumentSymbolResponse, Location, OneOf, SymbolKind, WorkspaceSymbol,
    WorkspaceSymbolParams, WorkspaceSymbolResponse,
};
use reed_diag::{SourceFile, TextRange};
use reed_syntax::{IdentId, Item, ItemKind, Tree};

use crate::workspace::{Workspace, parse};
use crate::{Answer, convert};

/// The most answers to one search. The editor asks again as the query grows.
const MAX_MATCHES: usize = 1000;

pub(crate) fn of_document(workspace: &mut Workspace, params: DocumentSymbolParams) -> Answer<DocumentSymbolResponse> {
    Ok(Some(DocumentSymbolResponse::Nested(outline(&workspace.file(&params.text_document.uri)?))))
}

/// The symbols whose names have the letters of the query in order, shortest first.
pub(crate) fn of_workspace(
    workspace: &mut Workspace,
    params: WorkspaceSymbolParams,
) -> Answer<WorkspaceSymbolResponse> {
    let query = params.query.to_lowercase();
    let matches = |name: &str| {
        let mut letters = name.chars().flat_map(char::to_lowercase);
        query.chars().all(|wanted| letters.any(|letter| letter == wanted))
    };
    let mut found = Vec::new();
    for file in workspace.all_files().into_values() {
        let Some(uri) = workspace.documents.uri(file.path()) else { continue };
        for outer in &outline(&file) {
            let members = outer.children.iter().flatten().map(|member| (member, Some(&outer.name)));
            let all = [(outer, None)].into_iter().chain(members);
            found.extend(all.filter(|(symbol, _)| matches(&symbol.name)).map(|(symbol, container)| WorkspaceSymbol {
                name: symbol.name.clone(),
                kind: symbol.kind,
                container_name: container.cloned(),
                location: OneOf::Left(Location::new(uri.clone(), symbol.selection_range)),
                tags: None,
                data: None,
            }));
        }
    }
    found.sort_by_key(|symbol| symbol.name.len());
    found.truncate(MAX_MATCHES);
    Ok(Some(WorkspaceSymbolResponse::Nested(found)))
}

fn outline(file: &Arc<SourceFile>) -> Vec<DocumentSymbol> {
    parse(file).items().filter_map(|(tree, item)| of_item(tree, item, SymbolKind::FUNCTION)).collect()
}

fn of_item(tree: &Tree, item: &Item, function: SymbolKind) -> Option<DocumentSymbol> {
    let member = |name: IdentId, kind| symbol(tree, tree[name].range, tree[name].range, kind, Vec::new());
    let (kind, children) = match item.kind {
        ItemKind::Func(_) | ItemKind::Test { .. } => (function, Vec::new()),
        ItemKind::Struct { fields, .. } | ItemKind::Record { fields, .. } => (
            SymbolKind::STRUCT,
            tree[fields].iter().filter_map(|field| member(field.name, SymbolKind::FIELD)).collect(),
        ),
        ItemKind::Union { cases, .. } => (
            SymbolKind::ENUM,
            tree[cases].iter().filter_map(|case| member(case.name, SymbolKind::ENUM_MEMBER)).collect(),
        ),
        ItemKind::Enum { members, .. } => (
            SymbolKind::ENUM,
            tree[members].iter().filter_map(|next| member(next.name, SymbolKind::ENUM_MEMBER)).collect(),
        ),
        ItemKind::Impl { methods, .. } => (
            SymbolKind::OBJECT,
            tree[methods].iter().filter_map(|method| of_item(tree, method, SymbolKind::METHOD)).collect(),
        ),
        ItemKind::Alias { .. } => (SymbolKind::TYPE_PARAMETER, Vec::new()),
        ItemKind::Const(_) | ItemKind::Param(_) => (SymbolKind::CONSTANT, Vec::new()),
        ItemKind::Global(_) | ItemKind::Static(_) | ItemKind::ThreadLocal(_) => (SymbolKind::VARIABLE, Vec::new()),
        ItemKind::Memory(_) | ItemKind::Table { .. } => (SymbolKind::ARRAY, Vec::new()),
        ItemKind::Tag { .. } => (SymbolKind::EVENT, Vec::new()),
        ItemKind::Export { .. } | ItemKind::Start | ItemKind::Use { .. } => return None,
    };
    let mut symbol = symbol(tree, tree[item.name].range, item.range, kind, children)?;
    match item.kind {
        ItemKind::Impl { .. } => symbol.name.insert_str(0, "impl "),
        ItemKind::Test { title, .. } => symbol.name = format!("test {:?}", title.value(tree)),
        _ => {}
    }
    Some(symbol)
}

/// `None` if a syntax error left the name out.
#[allow(deprecated, reason = "the protocol's type still has the field")]
fn symbol(
    tree: &Tree,
    name: TextRange,
    whole: TextRange,
    kind: SymbolKind,
    children: Vec<DocumentSymbol>,
) -> Option<DocumentSymbol> {
    let file = tree.source();
    (name.start < name.end).then(|| DocumentSymbol {
        name: file.slice(name).into(),
        kind,
        range: convert::range(file, whole.to(name)),
        selection_range: convert::range(file, name),
        children: (!children.is_empty()).then_some(children),
        detail: None,
        tags: None,
        deprecated: None,
    })
}
