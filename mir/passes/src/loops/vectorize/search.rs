//! Loops that only read, and leave when they find something.
//!
//! The vectors skip ahead to the one in which a round may leave, and the original loop finds that round.

use super::super::strip::{Entry, Exit};
use super::Plan;
use super::values::Round;
use crate::util::Cursor;
use reed_mir::arith;
use reed_mir::*;

const PAGE_BITS: i128 = 16;

/// The lanes that take `exit`.
pub(super) fn leaving(c: &mut Cursor, round: &mut Round, exit: &Exit) -> Option<Value> {
    let mask = round.mask(c, exit.condition)?;
    Some(if exit.leaves_if_zero { c.op(Op::V128Not, &[mask]) } else { mask })
}

/// `entry`'s condition, with a test that no load can trap. A vector reads past the round that leaves, where the
/// program may never have meant to go.
pub(super) fn guard(c: &mut Cursor, plan: &Plan, entry: &Entry) -> Option<Value> {
    let pages = c.emit(Op::MemorySize, Imm::Memory(MemoryId::MAIN), &[]);
    let [pages, span] = [pages, entry.span].map(|number| c.op(Op::I64ExtendI32U, &[number]));
    let limit = arith::with_constant(c, Op::I64Shl, IntType::U64, pages, PAGE_BITS);
    let (mut mapping, mut all) = (plan.simple.bind(&plan.simple.first), entry.condition);
    for stream in &plan.streams {
        let Imm::Access(access) = c.body.imm(stream.inst) else { return None };
        let start = plan.simple.compute(c, &mut mapping, c.body.args(stream.inst)[0]);
        let start = c.op(Op::I64ExtendI32U, &[start]);
        let bytes = match stream.stride? {
            0 => c.int(IntType::U64, stream.size.into()),
            stride => arith::with_constant(c, Op::I64Mul, IntType::U64, span, stride.into()),
        };
        let end = c.op(Op::I64Add, &[start, bytes]);
        let end = arith::offset(c, IntType::U64, end, access.offset.into());
        let is_inside = c.op(Op::I64LeU, &[end, limit]);
        all = c.op(Op::I32And, &[all, is_inside]);
    }
    Some(all)
}
