//! Safety checks on whole vectors.
//!
//! A round in which a check may fail stores nothing, and hands over to the original loop, which finds out for certain.
//! A test may therefore err, but only toward failing.

use super::super::lanes;
use super::values::Round;
use crate::prove::{Interval, arithmetic};
use crate::util::{Cursor, operands};
use reed_mir::arith::{Binary, Compare};
use reed_mir::*;

/// Whether there is a vector form of this check.
pub(super) fn is_supported(op: Op) -> bool {
    op == Op::IntCastSafe || Binary::of_check(op).is_some()
}

/// A vector that is not all zeros if `check` may fail in a lane.
pub(super) fn failures(c: &mut Cursor, round: &mut Round, check: Value) -> Option<Value> {
    let [a] = operands(c.body, check);
    let ty = match c.body.imm(check) {
        Imm::IntPair(from, to) => return outside(c, round, a, round.range(c.body, a).typed(from), to),
        Imm::Int(ty) => ty,
        _ => return None,
    };
    let (op, [_, b]) = (Binary::of_check(c.body.op(check))?, operands(c.body, check));
    let results = arithmetic(op, round.range(c.body, a).typed(ty), round.range(c.body, b).typed(ty));
    if ty.bits() != round.width {
        return outside(c, round, check, results, ty);
    }
    let width = round.width;
    let [a, b, result] = [round.vector(c, a)?, round.vector(c, b)?, round.vector(c, check)?];
    let signs = |c: &mut Cursor, vector: Value| {
        let top = c.constant(lanes::constant(width, |_| 1 << (width - 1)));
        c.op(Op::V128And, &[vector, top])
    };
    match (op, ty.is_signed()) {
        (Binary::Add, false) => Some(c.op(lanes::comparison(Compare::Lt, false, width)?, &[result, a])),
        (Binary::Sub, false) => Some(c.op(lanes::comparison(Compare::Lt, false, width)?, &[a, b])),
        (Binary::Add | Binary::Sub, true) => {
            let changed = c.op(Op::V128Xor, &[result, a]);
            let pulled = c.op(Op::V128Xor, &[if op == Binary::Add { result } else { a }, b]);
            let both = c.op(Op::V128And, &[changed, pulled]);
            Some(signs(c, both))
        }
        (_, signed) if width == 32 => {
            // Three roundings lose less than the margin below the limit.
            let limit = (ty.max_value() as f32 * (1.0 - 8.0 * f32::EPSILON)).to_bits();
            let floats = [a, b].map(|vector| c.op(Op::F32x4ConvertI32x4S, &[vector]));
            let estimate = c.op(Op::F32x4Mul, &floats);
            let args = [c.op(Op::F32x4Abs, &[estimate]), c.constant(lanes::constant(width, |_| limit.into()))];
            let large = c.op(Op::F32x4Ge, &args);
            if signed {
                return Some(large);
            }
            let either = c.op(Op::V128Or, &[a, b]);
            let misread = signs(c, either);
            Some(c.op(Op::V128Or, &[large, misread]))
        }
        _ => None,
    }
}

/// The lanes in which `value`, whose true results are among `numbers`, does not fit `ty`.
fn outside(c: &mut Cursor, round: &mut Round, value: Value, numbers: Interval, ty: IntType) -> Option<Value> {
    let width = round.width;
    let allowed = numbers.meet(Interval::of(ty)).filter(|_| numbers.hi.saturating_sub(numbers.lo) < 1 << width)?;
    // Moved so that the allowed numbers start at the least signed one, all the others compare as greater.
    let least = -(1i128 << (width - 1));
    let [shift, last] =
        [least - allowed.lo, least + allowed.hi - allowed.lo].map(|number| lanes::constant(width, |_| number as u64));
    let args = [round.vector(c, value)?, c.constant(shift)];
    let args = [c.op(lanes::named(Type::I32, width, "add")?, &args), c.constant(last)];
    Some(c.op(lanes::comparison(Compare::Gt, true, width)?, &args))
}
