//! Constants, and the integer types that check ops and arithmetic helpers are told to compute in.

use crate::Type;
use serde::{Deserialize, Serialize};

/// A constant. Floats are held as bits, so that equality is identity and NaN payloads survive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the variants are named after their types")]
pub enum Const {
    I32(i32),
    I64(i64),
    F32(u32),
    F64(u64),
    V128([u8; 16]),
}

impl Const {
    /// The constant's type.
    #[inline]
    pub fn ty(self) -> Type {
        match self {
            Const::I32(_) => Type::I32,
            Const::I64(_) => Type::I64,
            Const::F32(_) => Type::F32,
            Const::F64(_) => Type::F64,
            Const::V128(_) => Type::V128,
        }
    }

    /// Its bytes in memory, followed by an integer's sign or by zeros.
    pub fn to_le_bytes(self) -> [u8; 16] {
        match self {
            Const::I32(value) => i128::from(value).to_le_bytes(),
            Const::I64(value) => i128::from(value).to_le_bytes(),
            Const::F32(bits) => u128::from(bits).to_le_bytes(),
            Const::F64(bits) => u128::from(bits).to_le_bytes(),
            Const::V128(bytes) => bytes,
        }
    }

    /// The zero of a numeric type.
    pub fn zero(ty: Type) -> Option<Const> {
        Some(match ty {
            Type::I32 => Const::I32(0),
            Type::I64 => Const::I64(0),
            Type::F32 => Const::F32(0),
            Type::F64 => Const::F64(0),
            Type::V128 => Const::V128([0; 16]),
            _ => return None,
        })
    }

    /// `value` rounded to `ty`, which is `f32` or `f64`.
    pub fn float(ty: Type, value: f64) -> Const {
        if ty == Type::F32 { Const::F32((value as f32).to_bits()) } else { Const::F64(value.to_bits()) }
    }

    /// The value of a float constant.
    pub fn as_float(self) -> Option<f64> {
        match self {
            Const::F32(bits) => Some(f32::from_bits(bits).into()),
            Const::F64(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    /// The value of an integer constant, read as signed.
    #[inline]
    pub fn as_int(self) -> Option<i64> {
        match self {
            Const::I32(value) => Some(value.into()),
            Const::I64(value) => Some(value),
            _ => None,
        }
    }
}

/// A source-level integer type. One narrower than 32 bits is held in an `i32` that is always within its range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the variants are Rust's integer types")]
pub enum IntType {
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
}

impl IntType {
    /// Every integer type, in declaration order.
    pub const ALL: [IntType; 8] =
        [Self::I8, Self::I16, Self::I32, Self::I64, Self::U8, Self::U16, Self::U32, Self::U64];

    /// The name, such as `u8`.
    pub fn name(self) -> &'static str {
        ["i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"][self as usize]
    }

    /// The type of this name.
    pub fn from_name(name: &str) -> Option<IntType> {
        Self::ALL.into_iter().find(|ty| ty.name() == name)
    }

    /// The 32- or 64-bit type that reads a value of type `ty` with the given sign.
    #[inline]
    pub fn of(ty: Type, signed: bool) -> IntType {
        match (ty == Type::I64, signed) {
            (false, true) => IntType::I32,
            (false, false) => IntType::U32,
            (true, true) => IntType::I64,
            (true, false) => IntType::U64,
        }
    }

    /// The width.
    #[inline]
    pub fn bits(self) -> u32 {
        8 << (self as u32 & 3)
    }

    /// Whether it has negative values.
    #[inline]
    pub fn is_signed(self) -> bool {
        (self as u32) < 4
    }

    /// The least value.
    #[inline]
    pub fn min_value(self) -> i128 {
        if self.is_signed() { -(1 << (self.bits() - 1)) } else { 0 }
    }

    /// The greatest value.
    #[inline]
    pub fn max_value(self) -> i128 {
        (1 << (self.bits() - u32::from(self.is_signed()))) - 1
    }

    /// Whether `value` is in range.
    #[inline]
    pub fn fits(self, value: i128) -> bool {
        (self.min_value()..=self.max_value()).contains(&value)
    }

    /// Whether every value of `other` is in range.
    #[inline]
    pub fn holds(self, other: IntType) -> bool {
        self.min_value() <= other.min_value() && other.max_value() <= self.max_value()
    }

    /// The WebAssembly type that carries it.
    #[inline]
    pub fn repr(self) -> Type {
        if self.bits() == 64 { Type::I64 } else { Type::I32 }
    }

    /// The 32- or 64-bit type of the same sign that carries it.
    #[inline]
    pub fn carrier(self) -> IntType {
        IntType::of(self.repr(), self.is_signed())
    }

    /// `value` modulo 2 to the width, in range.
    #[inline]
    pub fn wrap(self, value: i128) -> i128 {
        let unused = 128 - self.bits();
        if self.is_signed() { value << unused >> unused } else { ((value << unused) as u128 >> unused) as i128 }
    }

    /// The constant for `value`, wrapped into range.
    #[inline]
    pub fn constant(self, value: i128) -> Const {
        let value = self.wrap(value);
        if self.bits() == 64 { Const::I64(value as i64) } else { Const::I32(value as i32) }
    }

    /// The number that an integer constant stands for in this type.
    #[inline]
    pub fn value_of(self, constant: Const) -> Option<i128> {
        Some(self.carrier().wrap(constant.as_int()?.into()))
    }
}
