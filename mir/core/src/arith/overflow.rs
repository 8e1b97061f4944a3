//! Overflow tests. WebAssembly has no flags, so each type and known operand gets its cheapest branch-free test.

use super::{Binary, Compare, Overflow, cast, known_int, out_of_range, with_constant, wrap};
use crate::{Const, Emit, IntType, Op, Type};

/// Adds, subtracts or multiplies, and gives the result's bits and whether it overflowed.
///
/// A narrow result that overflowed is out of range; [`wrap`](super::wrap) brings it back.
pub fn overflowing<E: Emit>(e: &mut E, op: Binary, ty: IntType, a: E::Value, b: E::Value) -> (E::Value, E::Value) {
    let safe_range = match (known_int(e, ty, a), known_int(e, ty, b)) {
        (_, Some(b)) => Some((a, operand_range(op, ty, b, false))),
        (Some(a), _) => Some((b, operand_range(op, ty, a, true))),
        _ => None,
    };
    if let Some((operand, (low, high))) = safe_range {
        let overflowed = out_of_range(e, ty, operand, low, high);
        return (e.op(op.op(ty), &[a, b]), overflowed);
    }
    if op == Binary::Mul && ty.bits() == 32 {
        let wide = IntType::of(Type::I64, ty.is_signed());
        let operands = [cast(e, Overflow::Wrap, ty, wide, a), cast(e, Overflow::Wrap, ty, wide, b)];
        let product = e.op(Op::I64Mul, &operands);
        let overflowed = if ty.is_signed() {
            let low_half = e.op(Op::I64Extend32S, &[product]);
            e.op(Op::I64Ne, &[low_half, product])
        } else {
            with_constant(e, Op::I64GtU, wide, product, ty.max_value())
        };
        return (e.op(Op::I32WrapI64, &[product]), overflowed);
    }
    if op == Binary::Sub && !ty.is_signed() {
        let overflowed = e.op(Compare::Lt.op(ty), &[a, b]);
        return (e.op(op.op(ty), &[a, b]), overflowed);
    }
    let result = e.op(op.op(ty), &[a, b]);
    let overflowed = match (op, ty) {
        (_, IntType::U8 | IntType::U16) => with_constant(e, Op::I32GtU, ty, result, ty.max_value()),
        (_, IntType::I8 | IntType::I16) => {
            let wrapped = wrap(e, ty, result);
            e.op(Op::I32Ne, &[wrapped, result])
        }
        (Binary::Mul, IntType::I64) => signed_product_overflowed(e, a, b, result),
        (Binary::Mul, _) => unsigned_product_overflowed(e, a, b, result),
        (_, IntType::U32 | IntType::U64) => e.op(Compare::Lt.op(ty), &[result, a]),
        _ => {
            // The result's sign differs from that of `a`, and `b` pulled the way of `a`.
            let xor = Binary::Xor.op(ty);
            let changed = e.op(xor, &[result, a]);
            let pulled = e.op(xor, &[if op == Binary::Add { result } else { a }, b]);
            let both = e.op(Binary::And.op(ty), &[changed, pulled]);
            with_constant(e, Compare::Lt.op(ty), ty, both, 0)
        }
    };
    (result, overflowed)
}

/// The values of the other operand for which the operation with the constant `known` fits.
fn operand_range(op: Binary, ty: IntType, known: i128, known_is_left: bool) -> (i128, i128) {
    let (min, max) = (ty.min_value(), ty.max_value());
    match op {
        Binary::Add => (min - known, max - known),
        Binary::Sub if known_is_left => (known - max, known - min),
        Binary::Sub => (min + known, max + known),
        // Both bounds round toward zero, which is inward.
        _ if known > 0 => (min / known, max / known),
        _ if known < 0 => (max / known, min / known),
        _ => (min, max),
    }
}

/// The product in floats is within a relative 2^-51 of the true one, which a wrapped result misses by 2^64 or more.
fn signed_product_overflowed<E: Emit>(e: &mut E, a: E::Value, b: E::Value, result: E::Value) -> E::Value {
    let operands = [a, b].map(|value| e.op(Op::F64ConvertI64S, &[value]));
    let estimate = e.op(Op::F64Mul, &operands);
    let result = e.op(Op::F64ConvertI64S, &[result]);
    let error = e.op(Op::F64Sub, &[estimate, result]);
    let error = e.op(Op::F64Abs, &[error]);
    let limit = e.constant(Const::float(Type::F64, (1u64 << 62) as f64));
    e.op(Op::F64Gt, &[error, limit])
}

/// With 63 or more leading zeros between the operands, half the product fits 64 bits, and the product overflowed
/// exactly if the result lost its top bit, which makes half the result too small. With fewer it always overflows.
fn unsigned_product_overflowed<E: Emit>(e: &mut E, a: E::Value, b: E::Value, result: E::Value) -> E::Value {
    let ty = IntType::U64;
    let zeros = [a, b].map(|value| e.op(Op::I64Clz, &[value]));
    let zeros = e.op(Op::I64Add, &zeros);
    let too_long = with_constant(e, Op::I64LtU, ty, zeros, 63);
    let half_a = with_constant(e, Op::I64ShrU, ty, a, 1);
    let half_product = e.op(Op::I64Mul, &[half_a, b]);
    let half_result = with_constant(e, Op::I64ShrU, ty, result, 1);
    let lost_top = e.op(Op::I64GtU, &[half_product, half_result]);
    e.op(Op::I32Or, &[too_long, lost_top])
}

pub(super) fn saturating<E: Emit>(e: &mut E, op: Binary, ty: IntType, a: E::Value, b: E::Value) -> E::Value {
    let (result, overflowed) = overflowing(e, op, ty, a, b);
    let limit = if ty.is_signed() {
        // An overflowing sum or difference has the sign of `a`, and a product that of `a ^ b`.
        let signed = if op == Binary::Mul { e.op(Binary::Xor.op(ty), &[a, b]) } else { a };
        let sign = with_constant(e, super::by_width(ty, Op::I32ShrS, Op::I64ShrS), ty, signed, (ty.bits() - 1).into());
        with_constant(e, Binary::Xor.op(ty), ty, sign, ty.max_value())
    } else {
        e.int(ty, if op == Binary::Sub { 0 } else { ty.max_value() })
    };
    e.select(ty.repr(), overflowed, limit, result)
}
