//! Pascal's types, and how each is held in the MIR and in memory.

use std::fmt;
use std::rc::Rc;

use reed_mir::{IntType, Op, Type};

/// The first name of a type is the one that messages use.
pub const INTEGERS: [(&str, IntType); 10] = [
    ("ShortInt", IntType::I8),
    ("SmallInt", IntType::I16),
    ("LongInt", IntType::I32),
    ("Int64", IntType::I64),
    ("Byte", IntType::U8),
    ("Word", IntType::U16),
    ("LongWord", IntType::U32),
    ("QWord", IntType::U64),
    ("Integer", IntType::I32),
    ("Cardinal", IntType::U32),
];

#[derive(Clone, PartialEq)]
pub enum Ty {
    Int(IntType),
    Boolean,
    Single,
    Double,
    /// `^T`, or the untyped `Pointer`.
    Pointer(Option<Rc<Ty>>),
    /// Its value is its address.
    Array {
        low: i64,
        len: u32,
        element: Rc<Ty>,
    },
}

impl Ty {
    pub fn repr(&self) -> Type {
        match self {
            Ty::Int(int) => int.repr(),
            Ty::Single => Type::F32,
            Ty::Double => Type::F64,
            Ty::Boolean | Ty::Pointer(_) | Ty::Array { .. } => Type::I32,
        }
    }

    pub fn size(&self) -> u32 {
        match self {
            Ty::Int(int) => int.bits() / 8,
            Ty::Boolean => 1,
            Ty::Single | Ty::Pointer(_) => 4,
            Ty::Double => 8,
            Ty::Array { len, element, .. } => len * element.size(),
        }
    }

    pub fn align(&self) -> u32 {
        if let Ty::Array { element, .. } = self { element.align() } else { self.size() }
    }

    /// How many types are nested in this one.
    pub fn depth(&self) -> u32 {
        if let Ty::Array { element: inner, .. } | Ty::Pointer(Some(inner)) = self { inner.depth() + 1 } else { 0 }
    }

    /// The ops that load and store it, unless it is an array.
    pub fn access(&self) -> Option<(Op, Op)> {
        Some(match self {
            Ty::Int(int) => int.memory_ops(),
            Ty::Boolean => IntType::U8.memory_ops(),
            Ty::Pointer(_) => Type::I32.memory_ops(),
            Ty::Single => Type::F32.memory_ops(),
            Ty::Double => Type::F64.memory_ops(),
            Ty::Array { .. } => return None,
        })
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Int(int) => f.write_str(INTEGERS.iter().find(|(_, other)| other == int).map_or("", |(name, _)| name)),
            Ty::Boolean => f.write_str("Boolean"),
            Ty::Single => f.write_str("Single"),
            Ty::Double => f.write_str("Double"),
            Ty::Pointer(None) => f.write_str("Pointer"),
            Ty::Pointer(Some(target)) => write!(f, "^{target}"),
            Ty::Array { low, len, element } => write!(f, "array[{low}..{}] of {element}", low + i64::from(len - 1)),
        }
    }
}
