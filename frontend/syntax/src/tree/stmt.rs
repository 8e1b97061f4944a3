//! Blocks and statements. Loops, jumps and assignments are expressions.
#![allow(missing_docs, reason = "a variant's comment shows its syntax, with its fields by name")]

use reed_diag::TextRange;

use super::{Constant, ExprId, Id, IdentId, List, TypeId};

/// The id of a [`Block`].
pub type BlockId = Id<Block>;

/// `{ stmts tail }`.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    /// The statements.
    pub stmts: List<Stmt>,
    /// The last expression if no `;` follows it, even a block-like one such as a loop or an `if` without `else`.
    pub tail: Option<ExprId>,
    /// From `{` to `}`.
    pub range: TextRange,
}

/// A statement.
#[derive(Clone, Copy, Debug)]
pub struct Stmt {
    /// Its form.
    pub kind: StmtKind,
    /// Its text, with its `;`.
    pub range: TextRange,
}

/// The forms of a statement.
#[derive(Clone, Copy, Debug)]
pub enum StmtKind {
    /// `let` or `var`.
    Let(Let),
    /// `const name: ty = value;`, in scope from here to the end of the block.
    Const { name: IdentId, constant: Constant },
    /// `expr;`, or a block-like expression without the `;`.
    Expr { expr: ExprId, semicolon: bool },
    /// `defer expr;` or `defer { ... }`.
    Defer(ExprId),
}

/// `let binding: ty = value else otherwise;`, or the same with `var`.
#[derive(Clone, Copy, Debug)]
pub struct Let {
    /// Whether it says `var`.
    pub mutable: bool,
    /// What is declared.
    pub binding: Id<Binding>,
    /// The stated type.
    pub ty: Option<TypeId>,
    /// The initial value. Only a `var` with a type has none.
    pub value: Option<ExprId>,
    /// What runs if the value is null or of another type.
    pub otherwise: Option<BlockId>,
}

/// The names that a [`Let`] declares.
#[derive(Clone, Copy, Debug)]
pub enum Binding {
    /// A name or `_`.
    Name(IdentId),
    /// `(a, b)`.
    Tuple { elements: List<Binding>, range: TextRange },
}
