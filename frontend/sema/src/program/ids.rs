//! The provisional MIR ids that bodies are lowered with. Each encodes what it stands for, so that making one takes no
//! lock; `link` replaces them all.
//!
//! A global, table or tag has the number of its [`Decl`], a memory its place among the declared ones, a data segment
//! the number of its image, and a source that of its file.

use reed_mir::{FuncId, StaticId, TypeId};

use super::Decl;
use crate::types::{ListId, TyId};

/// What a provisional function or static stands for.
#[derive(Clone, Copy)]
pub(crate) enum Origin {
    Decl(Decl),
    /// The function that gives a string literal as a `str`, or the static that holds a literal.
    Image(u32),
}

impl Origin {
    #[inline]
    fn number(self) -> u32 {
        match self {
            Origin::Decl(decl) => decl.0 * 2,
            Origin::Image(image) => image * 2 + 1,
        }
    }

    #[inline]
    pub fn of(number: u32) -> Origin {
        if number & 1 == 0 { Origin::Decl(Decl(number / 2)) } else { Origin::Image(number / 2) }
    }

    #[inline]
    pub fn func(self) -> FuncId {
        FuncId::from_u32(self.number())
    }

    #[inline]
    pub fn data(self) -> StaticId {
        StaticId::from_u32(self.number())
    }
}

impl Decl {
    #[inline]
    pub fn func(self) -> FuncId {
        Origin::Decl(self).func()
    }
}

/// What a provisional type stands for. Several may turn out to be one WebAssembly type.
#[derive(Clone, Copy)]
pub(crate) enum Defined {
    Struct(Decl),
    Array(TyId),
    Func(ListId),
}

impl Defined {
    #[inline]
    pub fn id(self) -> TypeId {
        TypeId::from_u32(match self {
            Defined::Struct(decl) => decl.0 * 3,
            Defined::Array(element) => element.0 * 3 + 1,
            Defined::Func(signature) => signature.0 * 3 + 2,
        })
    }

    pub fn of(id: TypeId) -> Defined {
        let number = id.as_u32() / 3;
        match id.as_u32() % 3 {
            0 => Defined::Struct(Decl(number)),
            1 => Defined::Array(TyId(number)),
            _ => Defined::Func(ListId(number)),
        }
    }
}
