//! Reed's types. A [`Ty`] is small and compares by value; the types inside it are interned.

use std::sync::Arc;

use reed_mir::IntType;

use crate::intern::Interner;
use crate::program::{Decl, ItemId};

/// An interned [`Ty`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TyId(pub u32);

/// An interned list of types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ListId(pub u32);

impl ListId {
    pub const EMPTY: ListId = ListId(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Ty {
    /// Stands in after an error, and causes no further one. No type has it inside.
    Error,
    /// Of an expression that never yields.
    Never,
    /// Of an integer literal, until its context gives it a type.
    Integer,
    /// Of a float literal, likewise.
    Float,
    /// Of `null`, likewise.
    Null,
    Bool,
    Int(IntType),
    F32,
    F64,
    V128,
    Enum(ItemId, IntType),
    Record(Decl),
    Tuple(ListId),
    Fixed {
        len: u32,
        element: TyId,
    },
    Pointer {
        nullable: bool,
        mutable: bool,
        target: TyId,
    },
    Slice {
        mutable: bool,
        element: TyId,
    },
    Ref {
        nullable: bool,
        heap: Heap,
    },
    /// What a reference points to, written without the `&`. No value has this type.
    Bare(Heap),
}

/// What a GC reference points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Heap {
    Any,
    Eq,
    I31,
    Extern,
    Exn,
    /// A struct or a union.
    Struct(Decl),
    Array {
        mutable: bool,
        element: TyId,
    },
    /// The parameters, then the result.
    Func(ListId),
}

impl TyId {
    pub const U8: TyId = TyId(0);
}

impl Heap {
    pub const BYTES: Heap = Heap::Array { mutable: false, element: TyId::U8 };

    /// The root of its hierarchy; a function type is its own.
    pub fn top(self) -> Heap {
        match self {
            Heap::Extern | Heap::Exn | Heap::Func(_) => self,
            _ => Heap::Any,
        }
    }

    /// Whether references to it have an identity that `==` can compare.
    pub fn is_eq(self) -> bool {
        self != Heap::Any && self.top() == Heap::Any
    }
}

impl Ty {
    pub const UNIT: Ty = Ty::Tuple(ListId::EMPTY);
    pub const U8: Ty = Ty::Int(IntType::U8);
    pub const I32: Ty = Ty::Int(IntType::I32);
    pub const U32: Ty = Ty::Int(IntType::U32);
    pub const STR: Ty = Ty::reference(Heap::BYTES);
    /// `[]u8`.
    pub const BYTES: Ty = Ty::Slice { mutable: false, element: TyId::U8 };

    pub const fn reference(heap: Heap) -> Ty {
        Ty::Ref { nullable: false, heap }
    }

    /// Whether there is no value to say anything about, so that every use is accepted.
    #[inline]
    pub fn is_absent(self) -> bool {
        matches!(self, Ty::Error | Ty::Never)
    }

    #[inline]
    pub fn is_untyped(self) -> bool {
        matches!(self, Ty::Integer | Ty::Float)
    }

    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, Ty::F32 | Ty::F64)
    }

    #[inline]
    pub fn is_number(self) -> bool {
        matches!(self, Ty::Int(_) | Ty::F32 | Ty::F64)
    }

    /// Whether it has parts, rather than being one WebAssembly value.
    #[inline]
    pub fn is_compound(self) -> bool {
        matches!(self, Ty::Record(_) | Ty::Tuple(_) | Ty::Fixed { .. } | Ty::Slice { .. })
    }

    /// The integer type that holds it, if it is an integer, `bool`, enum or pointer.
    #[inline]
    pub fn held_in(self) -> Option<IntType> {
        match self {
            Ty::Int(ty) | Ty::Enum(_, ty) => Some(ty),
            Ty::Bool => Some(IntType::U8),
            Ty::Pointer { .. } => Some(IntType::U32),
            _ => None,
        }
    }

    /// Whether it may be null, if it is a reference or pointer.
    #[inline]
    pub fn nullability(self) -> Option<bool> {
        match self {
            Ty::Ref { nullable, .. } | Ty::Pointer { nullable, .. } => Some(nullable),
            _ => None,
        }
    }

    /// This reference or pointer with or without null; any other type is unchanged.
    #[inline]
    pub fn with_null(mut self, allowed: bool) -> Ty {
        if let Ty::Ref { nullable, .. } | Ty::Pointer { nullable, .. } = &mut self {
            *nullable = allowed;
        }
        self
    }

    /// The type that a literal has where nothing wants another.
    #[inline]
    pub fn or_default(self) -> Ty {
        match self {
            Ty::Integer => Ty::I32,
            Ty::Float => Ty::F64,
            ty => ty,
        }
    }
}

/// The interned types and lists, each with its count of [parts](crate::limits::TYPE_PARTS).
pub(crate) struct Types {
    pub singles: Interner<Ty, u32>,
    pub lists: Interner<Arc<[Ty]>, u32>,
}

impl Default for Types {
    fn default() -> Types {
        let types = Types { singles: Interner::default(), lists: Interner::default() };
        types.singles.intern(&Ty::U8, || (Ty::U8, 1));
        types.lists.intern::<[Ty]>(&[], || (Arc::default(), 0));
        types
    }
}
