//! Source-level arithmetic in terms of MIR ops: narrow and unsigned integers, overflow modes and casts.
//!
//! Each helper is written once against [`Emit`], and serves frontends at run time (on a [`Builder`]), frontends at
//! compile time (on an [`Evaluator`]) and `legalize`.

mod cast;
mod compare;
mod overflow;

pub use cast::{cast, float_fits, float_to_int, int_to_float};
pub use compare::{Compare, compare, in_range, max, min, out_of_range};
pub use overflow::overflowing;

use crate::*;

/// Somewhere to put ops.
pub trait Emit {
    /// What ops take and yield.
    type Value: Copy;

    /// Applies an op whose type [`typing::result`] knows.
    fn emit(&mut self, op: Op, imm: Imm, args: &[Self::Value]) -> Self::Value;

    /// A constant.
    fn constant(&mut self, constant: Const) -> Self::Value;

    /// The constant that `value` is, if any.
    fn known(&self, value: Self::Value) -> Option<Const>;

    /// Applies an op that has no immediate.
    #[inline]
    fn op(&mut self, op: Op, args: &[Self::Value]) -> Self::Value {
        self.emit(op, Imm::None, args)
    }

    /// An integer constant, wrapped into the range of `ty`.
    #[inline]
    fn int(&mut self, ty: IntType, value: i128) -> Self::Value {
        self.constant(ty.constant(value))
    }

    /// `then` if `condition` is not zero, else `otherwise`.
    #[inline]
    fn select(&mut self, ty: Type, condition: Self::Value, then: Self::Value, otherwise: Self::Value) -> Self::Value {
        self.emit(Op::Select, Imm::Type(ty), &[then, otherwise, condition])
    }
}

/// What happens to a result that does not fit its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    /// The program panics. A division also checks its divisor.
    Check,
    /// The low bits are kept. A division traps as WebAssembly's does.
    Wrap,
    /// The nearest value is taken. Only for addition, subtraction, multiplication and casts.
    Saturate,
}

/// An operation on two integers of one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants are the usual operators")]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
}

/// The op of the width that carries `ty`.
#[inline]
pub fn by_width(ty: IntType, narrow: Op, wide: Op) -> Op {
    if ty.bits() == 64 { wide } else { narrow }
}

impl Binary {
    /// The WebAssembly op for the 32 or 64 bits that carry `ty`.
    #[inline]
    pub fn op(self, ty: IntType) -> Op {
        let (narrow, wide) = match (self, ty.is_signed()) {
            (Binary::Add, _) => (Op::I32Add, Op::I64Add),
            (Binary::Sub, _) => (Op::I32Sub, Op::I64Sub),
            (Binary::Mul, _) => (Op::I32Mul, Op::I64Mul),
            (Binary::Div, true) => (Op::I32DivS, Op::I64DivS),
            (Binary::Div, false) => (Op::I32DivU, Op::I64DivU),
            (Binary::Rem, true) => (Op::I32RemS, Op::I64RemS),
            (Binary::Rem, false) => (Op::I32RemU, Op::I64RemU),
            (Binary::And, _) => (Op::I32And, Op::I64And),
            (Binary::Or, _) => (Op::I32Or, Op::I64Or),
            (Binary::Xor, _) => (Op::I32Xor, Op::I64Xor),
        };
        by_width(ty, narrow, wide)
    }

    /// The operation of `add_safe`, `sub_safe` or `mul_safe`.
    #[inline]
    pub fn of_check(op: Op) -> Option<Binary> {
        match op {
            Op::AddSafe => Some(Binary::Add),
            Op::SubSafe => Some(Binary::Sub),
            Op::MulSafe => Some(Binary::Mul),
            _ => None,
        }
    }

    /// The operation of `add_exact`, `sub_exact` or `mul_exact`.
    #[inline]
    pub fn of_exact(op: Op) -> Option<Binary> {
        match op {
            Op::AddExact => Some(Binary::Add),
            Op::SubExact => Some(Binary::Sub),
            Op::MulExact => Some(Binary::Mul),
            _ => None,
        }
    }
}

/// The value of `value` in `ty`, if it is a constant.
#[inline]
pub fn known_int<E: Emit>(e: &E, ty: IntType, value: E::Value) -> Option<i128> {
    ty.value_of(e.known(value)?)
}

/// Brings the 32 or 64 bits of `value` into the range of `ty` by keeping the low bits.
#[inline]
pub fn wrap<E: Emit>(e: &mut E, ty: IntType, value: E::Value) -> E::Value {
    match ty {
        IntType::I8 => e.op(Op::I32Extend8S, &[value]),
        IntType::I16 => e.op(Op::I32Extend16S, &[value]),
        IntType::U8 | IntType::U16 => with_constant(e, Op::I32And, ty, value, ty.max_value()),
        _ => value,
    }
}

/// Applies a binary op to `value` and a constant of the width that carries `ty`.
#[inline]
pub fn with_constant<E: Emit>(e: &mut E, op: Op, ty: IntType, value: E::Value, constant: i128) -> E::Value {
    let constant = e.int(ty.carrier(), constant);
    e.op(op, &[value, constant])
}

/// `value + amount`, wrapping in the width that carries `ty`.
#[inline]
pub fn offset<E: Emit>(e: &mut E, ty: IntType, value: E::Value, amount: i128) -> E::Value {
    if amount == 0 { value } else { with_constant(e, Binary::Add.op(ty), ty, value, amount) }
}

/// `a op b` in `ty`. Negation is `0 - b`.
#[inline]
pub fn binary<E: Emit>(e: &mut E, op: Binary, overflow: Overflow, ty: IntType, a: E::Value, b: E::Value) -> E::Value {
    match (op, overflow) {
        (Binary::And | Binary::Or | Binary::Xor, _) => e.op(op.op(ty), &[a, b]),
        (Binary::Div | Binary::Rem, _) => divide(e, op, overflow == Overflow::Check, ty, a, b),
        (Binary::Add, Overflow::Check) => e.emit(Op::AddSafe, Imm::Int(ty), &[a, b]),
        (Binary::Sub, Overflow::Check) => e.emit(Op::SubSafe, Imm::Int(ty), &[a, b]),
        (Binary::Mul, Overflow::Check) => e.emit(Op::MulSafe, Imm::Int(ty), &[a, b]),
        (_, Overflow::Saturate) => overflow::saturating(e, op, ty, a, b),
        (_, Overflow::Wrap) => {
            let bits = e.op(op.op(ty), &[a, b]);
            wrap(e, ty, bits)
        }
    }
}

fn divide<E: Emit>(e: &mut E, op: Binary, checked: bool, ty: IntType, a: E::Value, b: E::Value) -> E::Value {
    let may_overflow = op == Binary::Div && ty.is_signed() && known_int(e, ty, b).is_none_or(|b| b == -1);
    if checked {
        e.emit(Op::CheckDivisor, Imm::Int(ty), &[b]);
        if may_overflow {
            e.emit(Op::CheckQuotient, Imm::Int(ty), &[a, b]);
        }
    }
    let result = e.op(op.op(ty), &[a, b]);
    if may_overflow && !checked { wrap(e, ty, result) } else { result }
}

/// The bitwise complement.
pub fn not<E: Emit>(e: &mut E, ty: IntType, value: E::Value) -> E::Value {
    with_constant(e, Binary::Xor.op(ty), ty, value, ty.wrap(-1))
}

/// The absolute value, which overflows for a signed type's minimum.
pub fn abs<E: Emit>(e: &mut E, overflow: Overflow, ty: IntType, value: E::Value) -> E::Value {
    if !ty.is_signed() {
        return value;
    }
    let sign = with_constant(e, by_width(ty, Op::I32ShrS, Op::I64ShrS), ty, value, (ty.bits() - 1).into());
    let flipped = e.op(Binary::Xor.op(ty), &[value, sign]);
    binary(e, Binary::Sub, overflow, ty, flipped, sign)
}

/// Which way bits move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Toward the high end.
    Left,
    /// Toward the low end.
    Right,
}

/// Shifts `value` by `count`, of type `count_ty`. Unless it is checked, the count is taken modulo the width.
pub fn shift<E: Emit>(
    e: &mut E,
    direction: Direction,
    checked: bool,
    ty: IntType,
    value: E::Value,
    count_ty: IntType,
    count: E::Value,
) -> E::Value {
    if checked {
        let width = e.int(IntType::U32, ty.bits().into());
        e.emit(Op::CheckShift, Imm::Int(count_ty), &[count, width]);
    }
    let count = shift_count(e, ty, count_ty, count, !checked);
    match (direction, ty.is_signed()) {
        (Direction::Left, _) => {
            let bits = e.op(by_width(ty, Op::I32Shl, Op::I64Shl), &[value, count]);
            wrap(e, ty, bits)
        }
        (Direction::Right, true) => e.op(by_width(ty, Op::I32ShrS, Op::I64ShrS), &[value, count]),
        (Direction::Right, false) => e.op(by_width(ty, Op::I32ShrU, Op::I64ShrU), &[value, count]),
    }
}

/// `count` in the width that carries `ty`. WebAssembly itself reduces it modulo 32 or 64.
fn shift_count<E: Emit>(e: &mut E, ty: IntType, count_ty: IntType, count: E::Value, reduce: bool) -> E::Value {
    let mask = i128::from(ty.bits() - 1);
    if let Some(count) = known_int(e, count_ty, count) {
        return e.int(ty, count & mask);
    }
    let count = cast(e, Overflow::Wrap, count_ty, ty.carrier(), count);
    if reduce && ty.bits() < 32 { with_constant(e, Op::I32And, ty, count, mask) } else { count }
}

/// The bits of a narrow signed value without the copies of its sign.
fn own_bits<E: Emit>(e: &mut E, ty: IntType, value: E::Value) -> E::Value {
    match ty {
        IntType::I8 => wrap(e, IntType::U8, value),
        IntType::I16 => wrap(e, IntType::U16, value),
        _ => value,
    }
}

/// Rotates within the width of `ty`, by any count.
pub fn rotate<E: Emit>(
    e: &mut E,
    direction: Direction,
    ty: IntType,
    value: E::Value,
    count_ty: IntType,
    count: E::Value,
) -> E::Value {
    let count = shift_count(e, ty, count_ty, count, false);
    let mut bits = own_bits(e, ty, value);
    if ty.bits() < 32 {
        // Copies that fill the word rotate like the narrow value.
        bits = with_constant(e, Op::I32Mul, ty, bits, if ty.bits() == 8 { 0x0101_0101 } else { 0x0001_0001 });
    }
    let op = match direction {
        Direction::Left => by_width(ty, Op::I32Rotl, Op::I64Rotl),
        Direction::Right => by_width(ty, Op::I32Rotr, Op::I64Rotr),
    };
    let rotated = e.op(op, &[bits, count]);
    wrap(e, ty, rotated)
}

/// The number of leading zeros within the width of `ty`, in that type.
pub fn leading_zeros<E: Emit>(e: &mut E, ty: IntType, value: E::Value) -> E::Value {
    let bits = own_bits(e, ty, value);
    let count = e.op(by_width(ty, Op::I32Clz, Op::I64Clz), &[bits]);
    offset(e, ty, count, i128::from(ty.bits()) - i128::from(ty.carrier().bits()))
}

/// The number of trailing zeros within the width of `ty`, in that type.
pub fn trailing_zeros<E: Emit>(e: &mut E, ty: IntType, value: E::Value) -> E::Value {
    let bits = if ty.bits() < 32 { with_constant(e, Op::I32Or, ty, value, 1 << ty.bits()) } else { value };
    e.op(by_width(ty, Op::I32Ctz, Op::I64Ctz), &[bits])
}

/// The number of ones within the width of `ty`, in that type.
pub fn count_ones<E: Emit>(e: &mut E, ty: IntType, value: E::Value) -> E::Value {
    let bits = own_bits(e, ty, value);
    e.op(by_width(ty, Op::I32Popcnt, Op::I64Popcnt), &[bits])
}
