//! WebAssembly's value types and type definitions.

use crate::TypeId;
use serde::{Deserialize, Serialize};

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the numeric types are WebAssembly's")]
pub enum Type {
    /// What an instruction with no result has.
    Void,
    /// What a call with several results has; [`Op::Pick`](crate::Op::Pick) reads them.
    Tuple,
    I32,
    I64,
    F32,
    F64,
    V128,
    /// A reference that is never null.
    Ref(HeapType),
    /// A reference that may be null.
    RefNull(HeapType),
}

/// What a reference points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the abstract heap types are WebAssembly's")]
pub enum HeapType {
    Any,
    Eq,
    I31,
    Struct,
    Array,
    None,
    Func,
    NoFunc,
    Extern,
    NoExtern,
    Exn,
    NoExn,
    /// A defined type.
    Def(TypeId),
}

impl Type {
    /// A reference type.
    #[inline]
    pub fn reference(nullable: bool, heap: HeapType) -> Type {
        if nullable { Type::RefNull(heap) } else { Type::Ref(heap) }
    }

    /// The type of a call that returns `results`.
    #[inline]
    pub fn of_results(results: &[Type]) -> Type {
        match results {
            [] => Type::Void,
            [only] => *only,
            _ => Type::Tuple,
        }
    }

    /// What this type points to, if it is a reference.
    #[inline]
    pub fn heap(self) -> Option<HeapType> {
        match self {
            Type::Ref(heap) | Type::RefNull(heap) => Some(heap),
            _ => None,
        }
    }

    /// This type with null allowed; other types than references are unchanged.
    #[inline]
    pub fn nullable(self) -> Type {
        self.heap().map_or(self, Type::RefNull)
    }

    /// This type with null ruled out; other types than references are unchanged.
    #[inline]
    pub fn non_null(self) -> Type {
        self.heap().map_or(self, Type::Ref)
    }

    /// Whether an operand can have this type.
    #[inline]
    pub fn is_value(self) -> bool {
        !matches!(self, Type::Void | Type::Tuple)
    }
}

/// How a struct field or array element is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Storage {
    /// The low 8 bits of an `i32`.
    I8,
    /// The low 16 bits of an `i32`.
    I16,
    /// A whole value.
    Value(Type),
}

impl Storage {
    /// The type of the values that are read and written.
    #[inline]
    pub fn unpacked(self) -> Type {
        match self {
            Storage::I8 | Storage::I16 => Type::I32,
            Storage::Value(ty) => ty,
        }
    }
}

/// A struct field, or the element of an array.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Field {
    /// For the name section; may be empty.
    pub name: String,
    /// How it is stored.
    pub storage: Storage,
    /// Whether it can be set after allocation.
    pub mutable: bool,
}

/// The parameters and results of a function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signature {
    /// Parameter types.
    pub params: Vec<Type>,
    /// Result types.
    pub results: Vec<Type>,
}

/// The shape of a defined type.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Composite {
    /// A function type.
    Func(Signature),
    /// A struct; a subtype repeats its supertype's fields.
    Struct(Vec<Field>),
    /// An array.
    Array(Field),
}

/// A type definition.
///
/// Definitions stand in WebAssembly's order: one refers only to earlier types and to its own recursion group, and
/// its supertype comes before it. Two ids may denote the same WebAssembly type, so passes never conclude from
/// different ids that two types differ.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TypeDef {
    /// For the name section; may be empty.
    pub name: String,
    /// Whether this type is in the same recursion group as the one before it.
    pub joins_group: bool,
    /// Whether subtypes are forbidden.
    pub is_final: bool,
    /// The declared supertype.
    pub supertype: Option<TypeId>,
    /// The shape.
    pub composite: Composite,
}

impl TypeDef {
    /// A final, unnamed type in a recursion group of its own: the form that matches a host's type of that shape.
    pub fn standalone(composite: Composite) -> TypeDef {
        TypeDef { name: String::new(), joins_group: false, is_final: true, supertype: None, composite }
    }
}
