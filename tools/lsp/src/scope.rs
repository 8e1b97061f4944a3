//! The names that can be written at a place without a qualifier, from the tree alone.

use reed_diag::TextRange;
use reed_syntax::{
    Arm, Ast, Binding, Block, BlockId, Branch, Catch, CatchKind, ForLoop, Ident, IdentId, Item, ItemKind, PatternKind,
    StmtKind, Tree, UseNames, UseSource,
};

/// The declarations that are visible at `offset`: the locals, nearest first, and then the file's items.
pub(crate) fn visible_at(ast: &Ast, offset: u32) -> Vec<Ident> {
    let mut visible = Vec::new();
    for (tree, _) in ast.items().filter(|(_, item)| item.range.touches(offset)) {
        visible.extend(locals(tree, offset).into_iter().map(|name| tree[name]));
    }
    visible.sort_by_key(|name| std::cmp::Reverse(name.range));
    for (tree, item) in ast.items() {
        visible.extend(declared_by(tree, item).into_iter().map(|name| tree[name]));
    }
    visible
}

fn locals(tree: &Tree, offset: u32) -> Vec<IdentId> {
    let holds = |range: TextRange| range.start < offset && offset <= range.end;
    let in_block = |block: BlockId| holds(tree[block].range);
    let mut names = Vec::new();
    for item in tree.items().iter().chain(tree.all::<Item>()).filter(|item| holds(item.range)) {
        match item.kind {
            ItemKind::Func(func) => {
                names.extend(tree[func.generics].iter().chain(&func.receiver));
                names.extend(tree[func.params].iter().map(|param| param.name));
            }
            ItemKind::Struct { generics, .. }
            | ItemKind::Record { generics, .. }
            | ItemKind::Union { generics, .. }
            | ItemKind::Alias { generics, .. }
            | ItemKind::Impl { generics, .. } => names.extend(&tree[generics]),
            _ => {}
        }
    }
    let blocks = tree.all::<Block>().iter().filter(|block| holds(block.range));
    for stmt in blocks.flat_map(|block| &tree[block.stmts]).filter(|stmt| stmt.range.end < offset) {
        match stmt.kind {
            StmtKind::Let(local) => bound_by(tree, tree[local.binding], &mut names),
            StmtKind::Const { name, .. } => names.push(name),
            _ => {}
        }
    }
    names
        .extend(tree.all::<Branch>().iter().filter(|branch| in_block(branch.body)).filter_map(|branch| branch.binding));
    for for_loop in tree.all::<ForLoop>().iter().filter(|for_loop| in_block(for_loop.body)) {
        names.extend(for_loop.index.into_iter().chain([for_loop.item]));
    }
    for arm in tree.all::<Arm>().iter().filter(|arm| holds(tree[arm.body].range)) {
        if let PatternKind::Case { bindings, .. } = tree[arm.patterns][0].kind {
            names.extend(&tree[bindings]);
        }
    }
    for catch in tree.all::<Catch>().iter().filter(|catch| in_block(catch.body)) {
        match catch.kind {
            CatchKind::Tag { bindings, .. } => names.extend(&tree[bindings]),
            CatchKind::All(name) => names.extend(name),
        }
    }
    names
}

fn bound_by(tree: &Tree, binding: Binding, names: &mut Vec<IdentId>) {
    match binding {
        Binding::Name(name) => names.push(name),
        Binding::Tuple { elements, .. } => tree[elements].iter().for_each(|&inner| bound_by(tree, inner, names)),
    }
}

/// The names that an item brings into its file.
fn declared_by(tree: &Tree, item: &Item) -> Vec<IdentId> {
    match item.kind {
        ItemKind::Use { names: UseNames::Some(names), .. } => {
            tree[names].iter().map(|used| used.alias.unwrap_or(used.name)).collect()
        }
        ItemKind::Use { names: UseNames::Whole { alias: Some(alias) }, .. } => vec![alias],
        ItemKind::Use { source: UseSource::Path(path), .. } => tree[path].last().copied().into_iter().collect(),
        ItemKind::Use { .. }
        | ItemKind::Impl { .. }
        | ItemKind::Test { .. }
        | ItemKind::Export { .. }
        | ItemKind::Start => Vec::new(),
        _ => vec![item.name],
    }
}
