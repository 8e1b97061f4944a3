//! Conversions between integer and float types.

use super::{Overflow, known_int, max, min, wrap};
use crate::{Const, Emit, Imm, IntType, Op, Type};

/// Converts between integer types. A lossless conversion is the same in every overflow mode.
#[inline]
pub fn cast<E: Emit>(e: &mut E, overflow: Overflow, from: IntType, to: IntType, mut value: E::Value) -> E::Value {
    if from == to {
        return value;
    }
    let lossless = to.holds(from);
    match (overflow, known_int(e, from, value)) {
        (Overflow::Check, _) if !lossless => return e.emit(Op::IntCastSafe, Imm::IntPair(from, to), &[value]),
        (Overflow::Saturate, Some(known)) => return e.int(to, known.clamp(to.min_value(), to.max_value())),
        (_, Some(known)) => return e.int(to, known),
        (Overflow::Saturate, None) => {
            if from.min_value() < to.min_value() {
                let low = e.int(from, to.min_value());
                value = max(e, from, value, low);
            }
            if from.max_value() > to.max_value() {
                let high = e.int(from, to.max_value());
                value = min(e, from, value, high);
            }
        }
        // Widening costs nothing, but passes would no longer see how small the value is.
        (_, None) if lossless && from.bits() < 32 => value = e.emit(Op::Narrow, Imm::Int(from), &[value]),
        _ => {}
    }
    let bits = match (from.repr(), to.repr()) {
        (Type::I32, Type::I64) => e.op(if from.is_signed() { Op::I64ExtendI32S } else { Op::I64ExtendI32U }, &[value]),
        (Type::I64, Type::I32) => e.op(Op::I32WrapI64, &[value]),
        _ => value,
    };
    if lossless || overflow == Overflow::Saturate { bits } else { wrap(e, to, bits) }
}

/// Truncates an `f32` or `f64`. Unless it is checked, it saturates and NaN becomes 0.
pub fn float_to_int<E: Emit>(e: &mut E, checked: bool, from: Type, to: IntType, value: E::Value) -> E::Value {
    if checked {
        return e.emit(Op::FloatCastSafe, Imm::Int(to), &[value]);
    }
    let carrier = if to.bits() < 32 { IntType::I32 } else { to };
    let (single, double) = match carrier {
        IntType::I64 => (Op::I64TruncSatF32S, Op::I64TruncSatF64S),
        IntType::U64 => (Op::I64TruncSatF32U, Op::I64TruncSatF64U),
        IntType::U32 => (Op::I32TruncSatF32U, Op::I32TruncSatF64U),
        _ => (Op::I32TruncSatF32S, Op::I32TruncSatF64S),
    };
    let truncated = e.op(if from == Type::F32 { single } else { double }, &[value]);
    cast(e, Overflow::Saturate, carrier, to, truncated)
}

/// Whether truncating the float `value` gives a value of `to`. False for NaN.
pub fn float_fits<E: Emit>(e: &mut E, from: Type, to: IntType, value: E::Value) -> E::Value {
    let (mantissa, greater, at_least, less) =
        if from == Type::F32 { (24, Op::F32Gt, Op::F32Ge, Op::F32Lt) } else { (53, Op::F64Gt, Op::F64Ge, Op::F64Lt) };
    // Where the minimum less one is no float, no float lies between the two.
    let exact = !to.is_signed() || to.bits() <= mantissa;
    let (above, low) = if exact { (greater, to.min_value() - 1) } else { (at_least, to.min_value()) };
    let low = e.constant(Const::float(from, low as f64));
    let above = e.op(above, &[value, low]);
    let high = e.constant(Const::float(from, (to.max_value() + 1) as f64));
    let below = e.op(less, &[value, high]);
    e.op(Op::I32And, &[above, below])
}

/// Rounds an integer to the nearest `f32` or `f64`.
pub fn int_to_float<E: Emit>(e: &mut E, from: IntType, to: Type, value: E::Value) -> E::Value {
    let (single, double) = match from {
        IntType::I64 => (Op::F32ConvertI64S, Op::F64ConvertI64S),
        IntType::U64 => (Op::F32ConvertI64U, Op::F64ConvertI64U),
        IntType::U32 => (Op::F32ConvertI32U, Op::F64ConvertI32U),
        _ => (Op::F32ConvertI32S, Op::F64ConvertI32S),
    };
    e.op(if to == Type::F32 { single } else { double }, &[value])
}
