//! The SIMD op that does to each lane what a scalar op does to a number.

use reed_mir::arith::Compare;
use reed_mir::{Const, Op, Type};

/// The op of this name for lanes of `width` bits that hold values of type `ty`, if WebAssembly has one.
pub(super) fn named(ty: Type, width: u32, name: &str) -> Option<Op> {
    let kind = if matches!(ty, Type::F32 | Type::F64) { 'f' } else { 'i' };
    Op::from_name(&format!("{kind}{width}x{}.{name}", 128 / width))
}

/// A scalar op's name without its type.
pub(super) fn bare_name(op: Op) -> &'static str {
    op.name().split_once('.').map_or("", |(_, name)| name)
}

/// The comparison of integer lanes.
pub(super) fn comparison(how: Compare, signed: bool, width: u32) -> Option<Op> {
    let ty = reed_mir::IntType::of(Type::I32, signed);
    named(Type::I32, width, bare_name(how.op(ty)))
}

/// The op that takes the least, or the greatest, of each pair of integer lanes.
pub(super) fn extreme(is_least: bool, signed: bool, width: u32) -> Option<Op> {
    named(Type::I32, width, [["max_u", "max_s"], ["min_u", "min_s"]][usize::from(is_least)][usize::from(signed)])
}

/// The vector whose lane `n` holds the low bits of `lane(n)`.
pub(super) fn constant(width: u32, lane: impl Fn(u32) -> u64) -> Const {
    let bytes = width / 8;
    Const::V128(std::array::from_fn(|at| (lane(at as u32 / bytes) >> (8 * (at as u32 % bytes))) as u8))
}

/// The bits of a scalar constant.
pub(super) fn bits_of(constant: Const) -> Option<u64> {
    (constant.ty() != Type::V128).then(|| u128::from_le_bytes(constant.to_le_bytes()) as u64)
}

/// The load that fills lanes of `width` bits from consecutive numbers of `size` bytes, and any op that has to follow.
pub(super) fn load(size: u32, signed: bool, width: u32) -> Option<(Op, &'static [Op])> {
    Some(match (size * 8, width, signed) {
        (own, ..) if own == width => (Op::V128Load, &[]),
        (8, 16, false) => (Op::V128Load8x8U, &[]),
        (8, 16, true) => (Op::V128Load8x8S, &[]),
        (16, 32, false) => (Op::V128Load16x4U, &[]),
        (16, 32, true) => (Op::V128Load16x4S, &[]),
        (8, 32, false) => (Op::V128Load32Zero, &[Op::I16x8ExtendLowI8x16U, Op::I32x4ExtendLowI16x8U]),
        (8, 32, true) => (Op::V128Load32Zero, &[Op::I16x8ExtendLowI8x16S, Op::I32x4ExtendLowI16x8S]),
        _ => return None,
    })
}

/// The store of the low `size` bytes of each lane, and the shuffle that has to gather them first.
pub(super) fn store(size: u32, width: u32) -> Option<(Op, Option<Const>)> {
    let gather = constant(8, |at| (at / size * (width / 8) + at % size) as u64 % 16);
    match (size * 8).checked_mul(128 / width)? {
        128 => Some((Op::V128Store, None)),
        64 => Some((Op::V128Store64Lane, Some(gather))),
        32 => Some((Op::V128Store32Lane, Some(gather))),
        _ => None,
    }
}
