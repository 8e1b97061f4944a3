//! What a declaration means, once its types and compile-time values are resolved.

use std::sync::{Arc, OnceLock};

use reed_diag::Span;
use reed_mir::{Const, IntType, StaticId};
use reed_syntax::Symbol;
use rustc_hash::FxHashMap;

use super::Decl;
use crate::types::{ListId, Ty};

/// What other code needs to know of a [`Decl`]. It is worked out on first demand, and never changes.
pub(crate) enum Fact {
    /// The declaration is in error, or has nothing to tell.
    None,
    /// The type that an alias names, of a global or static, or of a table's entries.
    Type(Ty),
    /// The parameters and result of a function or tag.
    Signature(ListId),
    Constant(Box<Constant>),
    Enum(Box<Enum>),
    /// Of a struct, a record, a union or one of its cases.
    Fields(Box<Fields>),
}

/// The value of a `const` or `param`.
#[derive(Clone)]
pub(crate) enum Constant {
    Integer(i128),
    /// The complement of an integer, which differs with the type that it is given.
    Complement(i128),
    Float(f64, f32),
    Typed(Ty, Known),
}

/// A compile-time value, which its type says how to read.
#[derive(Clone, Debug)]
pub(crate) enum Known {
    Scalar(Const),
    /// Null, or a compound value that is all zeros.
    Zero,
    Text(Arc<[u8]>),
    Func(Decl),
    /// A union's case that has no payload.
    Case(Decl),
    Address(StaticId, u32),
    /// The parts of a tuple, record, fixed array or slice.
    Parts(Arc<Parts>),
}

#[derive(Debug)]
pub(crate) struct Parts {
    /// The last stands for all that follow it.
    pub items: Vec<Known>,
    /// The static that holds them, once one is needed.
    pub image: OnceLock<StaticId>,
}

impl Known {
    pub fn parts(items: Vec<Known>) -> Known {
        if items.iter().all(Known::is_zero) {
            return Known::Zero;
        }
        Known::Parts(Arc::new(Parts { items, image: OnceLock::new() }))
    }

    /// Whether all its bits are zero.
    pub fn is_zero(&self) -> bool {
        match *self {
            Known::Scalar(constant) => Const::zero(constant.ty()) == Some(constant),
            Known::Zero => true,
            _ => false,
        }
    }

    /// A part of a tuple, record or fixed array.
    pub fn part(&self, index: usize) -> &Known {
        match self {
            Known::Parts(parts) => &parts.items[index.min(parts.items.len() - 1)],
            _ => &Known::Zero,
        }
    }
}

pub(crate) struct Enum {
    pub repr: IntType,
    /// The value of each member, in the order of the declaration.
    pub values: Vec<i128>,
    pub by_name: FxHashMap<Symbol, u32>,
    /// The values as ascending, inclusive ranges.
    pub runs: Vec<(i128, i128)>,
}

#[derive(Default)]
pub(crate) struct Fields {
    /// Inherited ones first. A union has its discriminant, and a case has that and then its payload.
    pub list: Vec<Field>,
    /// Indices into `list`, or into `cases` for a union.
    pub by_name: FxHashMap<Symbol, u32>,
    pub parent: Option<Decl>,
    pub cases: Vec<Decl>,
    /// How many supertypes it has, or how deeply records lie within it.
    pub depth: u32,
    pub layout: Layout,
    /// Whether every field of a record has a zero.
    pub has_zero: bool,
    /// Whether the type of a field is in error.
    pub is_broken: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Field {
    /// Where its name is declared; empty if it has none.
    pub span: Span,
    pub ty: Ty,
    pub mutable: bool,
    /// Where it starts in a record, in bytes.
    pub offset: u32,
    /// How many scalars come before it.
    pub first: u32,
}

/// The size of a type. Counts saturate, and are held to the limits where a value is made.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub size: u64,
    pub align: u32,
    /// The WebAssembly values that it consists of.
    pub scalars: u64,
    /// Whether there is a fixed array in it, which needs memory to be indexed.
    pub has_array: bool,
}

impl Default for Layout {
    fn default() -> Layout {
        Layout { size: 0, align: 1, scalars: 0, has_array: false }
    }
}

impl Layout {
    /// Adds a member as C does, and gives its offset. [`padded`](Self::padded) ends the layout.
    pub fn append(&mut self, member: Layout) -> u32 {
        self.align = self.align.max(member.align);
        let offset = Layout { align: member.align, ..*self }.padded().size;
        self.size = offset.saturating_add(member.size);
        self.scalars = self.scalars.saturating_add(member.scalars);
        self.has_array |= member.has_array;
        offset as u32
    }

    pub fn padded(self) -> Layout {
        Layout { size: self.size.checked_next_multiple_of(self.align.into()).unwrap_or(u64::MAX), ..self }
    }
}
