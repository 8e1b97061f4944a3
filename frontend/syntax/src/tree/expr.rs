//! Expressions, control flow included.
#![allow(missing_docs, reason = "a variant's comment shows its syntax, with its fields by name")]

use reed_diag::TextRange;

use super::{BlockId, Id, IdentId, List, TypeId};

/// The id of an [`Expr`].
pub type ExprId = Id<Expr>;

/// An expression.
#[derive(Clone, Copy, Debug)]
pub struct Expr {
    /// Its form.
    pub kind: ExprKind,
    /// Its whole text.
    pub range: TextRange,
    /// Where a panic's caret points: the operator, `as`, `.`, `->`, `!`, `[`, or the `(` of a call, else the start.
    pub at: u32,
}

/// The forms of an expression.
#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    /// An integer or character literal. A `-` before it is a [`Unary`](Self::Unary).
    Int(u64),
    /// A float literal, rounded once to each width. `double` is finite; `single` may not be.
    Float { double: f64, single: f32 },
    /// `true` or `false`.
    Bool(bool),
    /// `null`.
    Null,
    /// A string literal's bytes, with escapes decoded. `\x80` to `\xFF` can make them other than UTF-8.
    Str(List<u8>),
    /// A name, `self` included.
    Name(IdentId),
    /// `(inner)`.
    Paren(ExprId),
    /// `()`, `(a,)` or `(a, b)`.
    Tuple(List<ExprId>),
    /// `[a, b, c]`.
    Array(List<ExprId>),
    /// `[value; count]`.
    Repeat { value: ExprId, count: ExprId },
    /// `ty { fields }`.
    Record { ty: TypeId, fields: List<FieldInit> },
    /// `new ty { fields }`.
    NewStruct { ty: TypeId, fields: List<FieldInit> },
    /// `new Union.Case(args)`.
    NewCase(Id<NewCase>),
    /// `new [mut element; len]` or `new [mut element; len](fill)`.
    NewArray { mutable: bool, element: TypeId, len: ExprId, fill: Option<ExprId> },
    /// `new [mut element] { items }`.
    NewArrayOf { mutable: bool, element: TypeId, items: List<ExprId> },
    /// `@name::<type_args>(args)`.
    Builtin(Id<BuiltinCall>),
    /// `@wasm.name::<type_args>(args)`.
    Wasm(Id<BuiltinCall>),

    /// `op operand`.
    Unary { op: UnaryOp, operand: ExprId },
    /// `lhs op rhs`. All operators group to the left; comparisons do not chain.
    Binary { op: BinaryOp, lhs: ExprId, rhs: ExprId },
    /// `value as ty`, `as%` or `as|`.
    Cast { op: CastOp, value: ExprId, ty: TypeId },
    /// `value is ty`.
    Is { value: ExprId, ty: TypeId },
    /// `base.name`: a field of a value, a method, or a member of a module or type.
    Dot { base: ExprId, name: IdentId },
    /// `base.0`.
    TupleIndex { base: ExprId, index: u32 },
    /// `base->name`.
    Arrow { base: ExprId, name: IdentId },
    /// `base::<args>`.
    Instantiate { base: ExprId, args: List<TypeId> },
    /// `callee(args)`. A method call has a [`Dot`](Self::Dot) as its callee.
    Call { callee: ExprId, args: List<ExprId> },
    /// `base[index]`.
    Index { base: ExprId, index: ExprId },
    /// `base[start..end]`, or `..=` if `inclusive`, which always has an end.
    Slice { base: ExprId, start: Option<ExprId>, end: Option<ExprId>, inclusive: bool },
    /// `value!`.
    Unwrap(ExprId),

    /// `place = value` or `place op= value`.
    Assign { op: Option<BinaryOp>, place: ExprId, value: ExprId },
    /// `_ = value`.
    Discard(ExprId),
    /// `{ ... }`.
    Block(BlockId),
    /// `@checked { ... }` or `@unchecked { ... }`.
    Checks { checked: bool, body: BlockId },
    /// `if a { } else if b { } else otherwise`, with a branch for each `if`.
    If { branches: List<Branch>, otherwise: Option<BlockId> },
    /// `switch value { arms }`.
    Switch { value: ExprId, arms: List<Arm> },
    /// `label: while condition { }`.
    While { label: Option<IdentId>, branch: Id<Branch> },
    /// `label: loop body`.
    Loop { label: Option<IdentId>, body: BlockId },
    /// `label: for ... { }`.
    For { label: Option<IdentId>, for_loop: Id<ForLoop> },
    /// `try body catches`.
    Try { body: BlockId, catches: List<Catch> },
    /// `break label`.
    Break(Option<IdentId>),
    /// `continue label`.
    Continue(Option<IdentId>),
    /// `return value`.
    Return(Option<ExprId>),
    /// `become call`. The operand may be any expression.
    Become(ExprId),
    /// `throw Tag(args)`, whose operand is a [`Call`](Self::Call), or `throw exception`.
    Throw(ExprId),
    /// A syntax error, already reported.
    Error,
}

impl ExprKind {
    /// The left operand of an infix or postfix operation. Chains of these have no length limit: do not recurse on it.
    #[inline]
    pub fn head(&self) -> Option<ExprId> {
        match *self {
            Self::Binary { lhs: head, .. }
            | Self::Cast { value: head, .. }
            | Self::Is { value: head, .. }
            | Self::Dot { base: head, .. }
            | Self::TupleIndex { base: head, .. }
            | Self::Arrow { base: head, .. }
            | Self::Instantiate { base: head, .. }
            | Self::Call { callee: head, .. }
            | Self::Index { base: head, .. }
            | Self::Slice { base: head, .. }
            | Self::Unwrap(head) => Some(head),
            _ => None,
        }
    }

    /// Whether, as a statement or a `switch` arm, it ends at its `}` with no `;` or `,`.
    pub fn is_block_like(&self) -> bool {
        matches!(
            self,
            Self::Block(_)
                | Self::Checks { .. }
                | Self::If { .. }
                | Self::Switch { .. }
                | Self::While { .. }
                | Self::Loop { .. }
                | Self::For { .. }
                | Self::Try { .. }
        )
    }
}

/// A prefix operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// `-`.
    Neg,
    /// `!`.
    Not,
    /// `~`.
    BitNot,
    /// `*`.
    Deref,
    /// `&`.
    AddressOf,
}

/// What a cast does with a value that does not fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CastOp {
    /// `as` panics.
    Checked,
    /// `as%` wraps.
    Wrap,
    /// `as|` saturates.
    Saturate,
}

macro_rules! binary_ops {
    ($($precedence:literal: $($op:ident $text:literal)*;)*) => {
        /// An infix operator.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum BinaryOp {
            $($(#[doc = concat!("`", $text, "`.")] $op,)*)*
        }

        impl BinaryOp {
            /// How it is written.
            pub fn spelling(self) -> &'static str {
                match self {
                    $($(Self::$op => $text,)*)*
                }
            }

            /// How tightly it binds: higher is tighter.
            #[inline]
            pub fn precedence(self) -> u8 {
                match self {
                    $($(Self::$op)|* => $precedence,)*
                }
            }
        }
    };
}

binary_ops! {
    1: Or "||";
    2: And "&&";
    3: Eq "==" Ne "!=" Lt "<" Le "<=" Gt ">" Ge ">=";
    4: Coalesce "??";
    5: BitOr "|";
    6: BitXor "^";
    7: BitAnd "&";
    8: Shl "<<" Shr ">>";
    9: Add "+" AddWrap "+%" AddSat "+|" Sub "-" SubWrap "-%" SubSat "-|";
    10: Mul "*" MulWrap "*%" MulSat "*|" Div "/" Rem "%";
}

impl BinaryOp {
    /// Whether it is one of `== != < <= > >=`.
    #[inline]
    pub fn is_comparison(self) -> bool {
        self.precedence() == Self::Eq.precedence()
    }
}

/// `name: value` in a literal. For the shorthand `name`, the value is a [`ExprKind::Name`] with the same id.
#[derive(Clone, Copy, Debug)]
pub struct FieldInit {
    /// The field.
    pub name: IdentId,
    /// Its value.
    pub value: ExprId,
}

/// `new union.case(args)`, as in `new Expr.Num(1.0)` or `new Option<T>.Some(x)`.
#[derive(Clone, Copy, Debug)]
pub struct NewCase {
    /// The union's path, with or without type arguments.
    pub union: TypeId,
    /// The case.
    pub case: IdentId,
    /// The payload; empty if there are no parentheses.
    pub args: List<ExprId>,
}

/// A call of a built-in function or a WebAssembly instruction.
#[derive(Clone, Copy, Debug)]
pub struct BuiltinCall {
    /// The name after `@` (`sqrt`) or after `@wasm.` (`i32x4.add`).
    pub name: IdentId,
    /// The types after `::`.
    pub type_args: List<TypeId>,
    /// The arguments.
    pub args: List<ExprId>,
}

/// A condition and its block, in `if` or `while`: `condition body`, or `let binding: ty = condition body`.
#[derive(Clone, Copy, Debug)]
pub struct Branch {
    /// The name after `let`.
    pub binding: Option<IdentId>,
    /// The type after that name.
    pub ty: Option<TypeId>,
    /// The `bool`, or the value to bind.
    pub condition: ExprId,
    /// What runs if it holds.
    pub body: BlockId,
}

/// `for index, item in source body`.
#[derive(Clone, Copy, Debug)]
pub struct ForLoop {
    /// The first of two names.
    pub index: Option<IdentId>,
    /// The name for each element or number.
    pub item: IdentId,
    /// What is walked.
    pub source: Values,
    /// The body.
    pub body: BlockId,
}

/// One expression or a range, after `in` or in a pattern.
#[derive(Clone, Copy, Debug)]
pub enum Values {
    /// An array or slice after `in`; a constant, an enum member or a case with no payload in a pattern.
    Expr(ExprId),
    /// `start..end` or `start..=end`, with the dots at offset `at`.
    Range { start: ExprId, end: ExprId, inclusive: bool, at: u32 },
}

/// `patterns => body`.
#[derive(Clone, Copy, Debug)]
pub struct Arm {
    /// The alternatives; at least one.
    pub patterns: List<Pattern>,
    /// What runs.
    pub body: ExprId,
}

/// What a `switch` arm matches.
#[derive(Clone, Copy, Debug)]
pub struct Pattern {
    /// Its form.
    pub kind: PatternKind,
    /// Its text.
    pub range: TextRange,
}

/// The forms of a pattern.
#[derive(Clone, Copy, Debug)]
pub enum PatternKind {
    /// A value or a range.
    Values(Values),
    /// `case(bindings)`, where `case` is a path such as `Expr.Add` and a binding is a name or `_`.
    Case { case: ExprId, bindings: List<IdentId> },
    /// `else`, or `_`.
    Else,
}

/// `catch what body`.
#[derive(Clone, Copy, Debug)]
pub struct Catch {
    /// What it catches.
    pub kind: CatchKind,
    /// The handler.
    pub body: BlockId,
    /// From `catch` to just before the body.
    pub range: TextRange,
}

/// What a `catch` catches.
#[derive(Clone, Copy, Debug)]
pub enum CatchKind {
    /// `catch tag(bindings)`, where `tag` is a path and a binding is a name or `_`.
    Tag { tag: ExprId, bindings: List<IdentId> },
    /// `catch name` or `catch`: any exception.
    All(Option<IdentId>),
}
