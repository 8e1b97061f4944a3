//! The syntax tree: flat arenas of small `Copy` nodes that name each other by 32-bit ids.
//!
//! A file's [`Ast`] is a row of [`Tree`]s, each holding some whole items, so that a large file parses in parallel.
//! **An id means something only in the tree it came from**: keep the `&Tree` with each `&Item`. `tree[id]` is a node and
//! `tree[list]` a slice.
//!
//! Depth is bounded by [`MAX_NESTING`](crate::MAX_NESTING) along every edge but one: a chain of infix and postfix
//! operators nests to the left without limit, so walk [`ExprKind::head`] with a loop.
//!
//! A file with syntax errors has a tree too. What could not be read is an `Error` node or the name
//! [`sym::MISSING`](crate::sym::MISSING), and the item around it says [`Item::has_errors`].

mod expr;
mod id;
mod item;
mod stmt;
mod ty;

use std::ops::Index;
use std::sync::Arc;

use reed_diag::{Diagnostic, FileId, SourceFile, Span, TextRange};

pub use self::{expr::*, id::*, item::*, stmt::*, ty::*};
use crate::Symbol;

/// A parsed file.
#[derive(Debug)]
pub struct Ast {
    /// The file's items in source order, a run of them in each tree.
    pub trees: Vec<Tree>,
    /// The syntax errors, in source order.
    pub diagnostics: Vec<Diagnostic>,
}

impl Ast {
    /// The top-level items in source order, each with the tree that its ids refer to.
    pub fn items(&self) -> impl Iterator<Item = (&Tree, &Item)> {
        self.trees.iter().flat_map(|tree| tree.items().iter().map(move |item| (tree, item)))
    }
}

/// One occurrence of a name. `_` is the name [`sym::UNDERSCORE`](crate::sym::UNDERSCORE).
#[derive(Clone, Copy, Debug)]
pub struct Ident {
    /// The name.
    pub symbol: Symbol,
    /// Where it stands.
    pub range: TextRange,
}

/// The id of an [`Ident`].
pub type IdentId = Id<Ident>;

/// A run of consecutive items, and all the nodes in them.
#[derive(Debug)]
pub struct Tree {
    pub(crate) file: FileId,
    pub(crate) source: Arc<SourceFile>,
    pub(crate) items: Vec<Item>,
    pub(crate) arenas: Arenas,
}

impl Tree {
    /// The file that the items are in.
    #[inline]
    pub fn file(&self) -> FileId {
        self.file
    }

    /// That file's text and positions.
    #[inline]
    pub fn source(&self) -> &SourceFile {
        &self.source
    }

    /// The top-level items, in source order.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// Every node of one kind, such as all [`Expr`]s. A node comes after those inside it.
    pub fn all<T: Node>(&self) -> &[T] {
        T::arena(&self.arenas)
    }

    /// The interned name of an identifier.
    #[inline]
    pub fn symbol(&self, name: IdentId) -> Symbol {
        self[name].symbol
    }

    /// The text of an identifier.
    #[inline]
    pub fn name(&self, name: IdentId) -> &str {
        self.source.slice(self[name].range)
    }

    /// The span of a [`TextRange`], or of the id of an identifier, expression, type or block.
    #[inline]
    pub fn span(&self, node: impl Located) -> Span {
        node.range(self).in_file(self.file)
    }
}

/// The `///` comment on the lines above the declaration whose name is at `offset`, without the slashes.
///
/// Lines of attributes may come between. A declaration that shares its line with an enclosing one has no comment.
pub fn doc_comment(source: &SourceFile, offset: u32) -> Option<String> {
    let line = source.line_column(offset).line;
    if source.text()[source.line_range(line)?.start as usize..offset as usize].contains(['{', '(', ';', ',']) {
        return None;
    }
    let is_attributes = |text: &&str| !text.is_empty() && text.split_whitespace().all(|word| word.starts_with('@'));
    let above = (1..line).rev().filter_map(|line| source.line_text(line)).map(str::trim).skip_while(is_attributes);
    let comments = above.map_while(|text| text.strip_prefix("///").filter(|text| !text.starts_with('/')));
    let mut lines: Vec<&str> = comments.map(|text| text.strip_prefix(' ').unwrap_or(text)).collect();
    lines.reverse();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// Something with a place in the text of a [`Tree`].
pub trait Located: Copy {
    /// That place.
    fn range(self, tree: &Tree) -> TextRange;
}

impl Located for TextRange {
    #[inline]
    fn range(self, _: &Tree) -> TextRange {
        self
    }
}

macro_rules! located {
    ($($node:ty),*) => {$(
        impl Located for Id<$node> {
            #[inline]
            fn range(self, tree: &Tree) -> TextRange {
                tree[self].range
            }
        }
    )*};
}

located!(Ident, Expr, Type, Block, Stmt);

/// A kind of value that a [`Tree`] keeps in an arena.
pub trait Node: Copy {
    #[doc(hidden)]
    fn arena(arenas: &Arenas) -> &Vec<Self>;
    #[doc(hidden)]
    fn arena_mut(arenas: &mut Arenas) -> &mut Vec<Self>;
}

macro_rules! arenas {
    ($($field:ident: $node:ty,)*) => {
        /// One vector for each kind of [`Node`].
        #[doc(hidden)]
        #[derive(Clone, Debug, Default)]
        pub struct Arenas {
            $(pub(crate) $field: Vec<$node>,)*
        }

        $(impl Node for $node {
            #[inline]
            fn arena(arenas: &Arenas) -> &Vec<Self> {
                &arenas.$field
            }

            #[inline]
            fn arena_mut(arenas: &mut Arenas) -> &mut Vec<Self> {
                &mut arenas.$field
            }
        })*
    };
}

arenas! {
    idents: Ident,
    exprs: Expr,
    types: Type,
    blocks: Block,
    stmts: Stmt,
    ident_lists: IdentId,
    expr_lists: ExprId,
    type_lists: TypeId,
    string_bytes: u8,
    builtin_calls: BuiltinCall,
    new_cases: NewCase,
    field_inits: FieldInit,
    branches: Branch,
    for_loops: ForLoop,
    arms: Arm,
    patterns: Pattern,
    catches: Catch,
    bindings: Binding,
    methods: Item,
    attributes: Attribute,
    params: Param,
    fields: Field,
    members: Member,
    cases: Case,
    use_names: UseName,
}

impl<T: Node> Index<Id<T>> for Tree {
    type Output = T;

    #[inline]
    fn index(&self, id: Id<T>) -> &T {
        &T::arena(&self.arenas)[id.index()]
    }
}

impl<T: Node> Index<List<T>> for Tree {
    type Output = [T];

    #[inline]
    fn index(&self, list: List<T>) -> &[T] {
        &T::arena(&self.arenas)[list.indices()]
    }
}

const _: () = {
    assert!(size_of::<Option<ExprId>>() == 4);
    assert!(size_of::<Ident>() == 12);
    assert!(size_of::<Expr>() == 32);
    assert!(size_of::<Type>() <= 28);
    assert!(size_of::<Stmt>() <= 36);
    assert!(size_of::<Block>() == 20);
};
