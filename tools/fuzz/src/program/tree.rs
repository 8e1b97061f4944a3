//! A generated program. Statements and expressions are one kind of node, so that one walk serves them all.

use std::fmt;

/// A type that has arithmetic or comparisons.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Int { bits: u32, signed: bool },
    F32,
    F64,
    Bool,
}

pub const U32: Scalar = Scalar::Int { bits: 32, signed: false };
pub const I32: Scalar = Scalar::Int { bits: 32, signed: true };
pub const U64: Scalar = Scalar::Int { bits: 64, signed: false };

/// The type of a node. A program has one struct, `Item`, and one record, `Pair`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ty {
    Void,
    Scalar(Scalar),
    Array(Scalar),
    Slice(Scalar),
    Fixed(Scalar, u32),
    Pointer(Scalar),
    Struct,
    Nullable,
    Record,
    RecordPointer,
}

/// The value of a scalar. A `bool` is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Int(i128),
    Float(f64),
}

/// What an integer operation does with a result that does not fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    Checked,
    Wrapping,
    Saturating,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Negate,
    Not,
    Complement,
    Abs,
    Clz,
    Ctz,
    Popcnt,
    Sqrt,
    Floor,
    /// The bits of an `f64`, or 0 for NaN, whose bits are not determined.
    Bits,
    Cast(Overflow),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add(Overflow),
    Sub(Overflow),
    Mul(Overflow),
    Div,
    Rem,
    Shl,
    Shr,
    And,
    Or,
    Xor,
    Min,
    Max,
    Rotl,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

/// What a node does, and in brackets its operands. A number names a local, and a loop by its first local.
#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Literal(Number),
    Null,
    Local(usize),
    Global(usize),
    /// (sequence, index)
    Index,
    /// (object)
    Field(usize),
    /// (pointer)
    Deref,
    /// (place)
    Address,
    /// (sequence)
    Len,
    /// (sequence, start) or (sequence, start, end)
    Range,
    Unary(Unary),
    Binary(Binary),
    AndThen,
    OrElse,
    /// (condition, value, value)
    Choose,
    /// (arguments)
    Call {
        func: usize,
        indirect: bool,
    },
    /// An `i32`, passed through the host.
    Echo,
    /// (length, fill)
    NewArray,
    /// A fixed array: (fill)
    Repeat,
    /// A struct or record: (fields)
    New,
    Unwrap,
    /// (nullable, struct)
    Fallback,
    IsNull,
    /// (statements)
    Block,
    /// (value)
    Let {
        local: usize,
        mutable: bool,
    },
    /// (place, value)
    Assign,
    /// (place, value)
    Update(Binary),
    Discard,
    /// (condition, block, block)
    If,
    /// (nullable, block)
    IfLet(usize),
    /// (condition, block)
    While(usize),
    /// (nullable, block)
    WhileLet(usize),
    /// (start, end, block)
    For {
        local: usize,
        inclusive: bool,
    },
    /// Binds the index, and in the next local the element: (sequence, block)
    Each(usize),
    /// (subject, a block for each range, else block)
    Switch(Vec<(i128, i128)>),
    Break(usize),
    Continue(usize),
    Return,
    Throw,
    /// (block, handler)
    Try(usize),
    /// (block)
    Defer,
    /// `@checked` or `@unchecked`: (block)
    Checks(bool),
    Assert,
    /// (target, at, source, at, count)
    Copy,
    /// (target, at, count, value)
    Fill,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub op: Op,
    pub ty: Ty,
    pub args: Vec<Node>,
}

/// Names a node for as long as its program is left alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site(usize);

#[derive(Clone, Debug)]
pub struct Function {
    pub attribute: &'static str,
    pub exported: bool,
    /// The first locals.
    pub params: Vec<Ty>,
    pub locals: usize,
    pub result: Scalar,
    pub body: Node,
}

#[derive(Clone, Debug)]
pub struct Global {
    /// Whether it is a `static`.
    pub in_memory: bool,
    pub value: Node,
}

/// A call that the host makes.
#[derive(Clone, Debug)]
pub struct Call {
    pub func: usize,
    pub args: Vec<Number>,
}

/// A program, and the calls to make on one instance of it.
#[derive(Clone, Debug)]
pub struct Program {
    /// The fields of `Item`. `Pair` has the scalar ones, which come first.
    pub(super) fields: Vec<Ty>,
    pub(super) globals: Vec<Global>,
    pub(super) funcs: Vec<Function>,
    pub(super) calls: Vec<Call>,
    pub(super) tail_calls: bool,
}

impl Scalar {
    pub fn is_int(self) -> bool {
        matches!(self, Self::Int { .. })
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Int { bits, .. } => bits,
            Self::F32 => 32,
            Self::F64 => 64,
            Self::Bool => 1,
        }
    }

    /// The least and the greatest integer of the type.
    pub fn limits(self) -> (i128, i128) {
        match self {
            Self::Int { bits, signed: true } => (-(1 << (bits - 1)), (1 << (bits - 1)) - 1),
            _ => (0, (1 << self.bits()) - 1),
        }
    }

    /// The integer of the type that has the low bits of `value`.
    pub fn wrap(self, value: i128) -> i128 {
        let least = self.limits().0;
        (value.wrapping_sub(least) & ((1 << self.bits()) - 1)) + least
    }
}

impl Ty {
    /// The scalar that it is, holds or points to; `bool` for any other type.
    pub fn scalar(self) -> Scalar {
        match self {
            Self::Scalar(ty) | Self::Array(ty) | Self::Slice(ty) | Self::Fixed(ty, _) | Self::Pointer(ty) => ty,
            _ => Scalar::Bool,
        }
    }

    pub fn is_sequence(self) -> bool {
        matches!(self, Self::Array(_) | Self::Slice(_) | Self::Fixed(..))
    }
}

impl From<Scalar> for Ty {
    fn from(scalar: Scalar) -> Self {
        Self::Scalar(scalar)
    }
}

impl Node {
    pub fn new(op: Op, ty: impl Into<Ty>, args: impl Into<Vec<Node>>) -> Self {
        Self { op, ty: ty.into(), args: args.into() }
    }

    pub fn statement(op: Op, args: impl Into<Vec<Node>>) -> Self {
        Self::new(op, Ty::Void, args)
    }

    pub fn block(statements: impl Into<Vec<Node>>) -> Self {
        Self::statement(Op::Block, statements)
    }

    /// `value` as a literal of `ty`, wrapped to fit.
    pub fn literal(ty: Scalar, value: i128) -> Self {
        let number = if ty.is_float() { Number::Float(f64::from(value as f32)) } else { Number::Int(ty.wrap(value)) };
        Self::new(Op::Literal(number), ty, [])
    }

    pub fn binary(self, op: Binary, right: Node) -> Self {
        use Binary::*;
        let ty = if matches!(op, Eq | Ne | Lt | Le | Gt | Ge) { Scalar::Bool.into() } else { self.ty };
        Self::new(Op::Binary(op), ty, [self, right])
    }

    /// [`Node::binary`] with a literal of this node's type.
    pub fn with(self, op: Binary, right: i128) -> Self {
        let right = Self::literal(self.ty.scalar(), right);
        self.binary(op, right)
    }

    /// A cast that behaves as `overflow` says, or as nearly so as the two types allow.
    pub fn cast(self, to: Scalar, overflow: Overflow) -> Self {
        let from = self.ty.scalar();
        let overflow = match overflow {
            _ if from == to => return self,
            _ if to == Scalar::Bool => return self.with(Binary::Ne, 0),
            _ if from == Scalar::Bool && to.is_float() => return self.cast(I32, overflow).cast(to, overflow),
            _ if from == Scalar::Bool || to.is_float() => Overflow::Checked,
            Overflow::Wrapping if from.is_float() => Overflow::Saturating,
            other => other,
        };
        Self::new(Op::Unary(Unary::Cast(overflow)), to, [self])
    }

    pub fn length(self) -> Self {
        Self::new(Op::Len, U32, [self])
    }

    pub fn index(self, index: Node) -> Self {
        Self::new(Op::Index, self.ty.scalar(), [self, index])
    }

    /// `self[start..]` or `self[start..end]`.
    pub fn range(self, start: Node, end: Option<Node>) -> Self {
        let ty = if let Ty::Fixed(element, _) = self.ty { Ty::Slice(element) } else { self.ty };
        Self::new(Op::Range, ty, [self, start].into_iter().chain(end).collect::<Vec<_>>())
    }

    pub fn site(&self) -> Site {
        Site(std::ptr::from_ref(self).addr())
    }

    /// Whether this node or one below it passes `test`.
    pub fn contains(&self, test: &impl Fn(&Node) -> bool) -> bool {
        test(self) || self.args.iter().any(|arg| arg.contains(test))
    }

    fn find(&mut self, test: &mut impl FnMut(&Node) -> bool) -> Option<&mut Node> {
        if test(self) { Some(self) } else { self.args.iter_mut().find_map(|arg| arg.find(test)) }
    }
}

impl Program {
    /// The first node of a function, in source order, that passes `test`.
    pub(super) fn find(&mut self, mut test: impl FnMut(&Node) -> bool) -> Option<&mut Node> {
        self.funcs.iter_mut().find_map(|func| func.body.find(&mut test))
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int { bits, signed } => write!(f, "{}{bits}", if *signed { 'i' } else { 'u' }),
            Self::F32 | Self::F64 => write!(f, "f{}", self.bits()),
            Self::Bool => f.write_str("bool"),
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("()"),
            Self::Scalar(ty) => ty.fmt(f),
            Self::Array(ty) => write!(f, "&[mut {ty}]"),
            Self::Slice(ty) => write!(f, "[]mut {ty}"),
            Self::Fixed(ty, len) => write!(f, "[{len}]{ty}"),
            Self::Pointer(ty) => write!(f, "*mut {ty}"),
            Self::Struct => f.write_str("&Item"),
            Self::Nullable => f.write_str("&?Item"),
            Self::Record => f.write_str("Pair"),
            Self::RecordPointer => f.write_str("*mut Pair"),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => value.fmt(f),
            Self::Float(value) => write!(f, "{value:?}"),
        }
    }
}
