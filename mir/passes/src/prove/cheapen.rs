//! The rewrites that ranges allow, besides removing checks.

use super::facts::Facts;
use crate::util::{Cursor, operands};
use reed_mir::arith::Binary;
use reed_mir::*;

/// How many instructions of an address a check is moved across.
const MAX_RAISE: usize = 4;

/// Moves each bounds check above the pure ops before it, so that the address that they compute is known to be inside.
pub(super) fn raise_bounds_checks(body: &mut Body, block: Block) {
    for at in 1..body.blocks[block].insts.len() {
        let insts = &body.blocks[block].insts;
        if body.op(insts[at]) == Op::CheckBounds {
            let is_apart = |inst: &&Value| body.op(**inst).effects().is_pure() && !body.args(insts[at]).contains(inst);
            let crossed = insts[..at].iter().rev().take(MAX_RAISE).take_while(is_apart).count();
            body.blocks[block].insts[at - crossed..=at].rotate_right(1);
        }
    }
}

/// Makes the remainder of a number below twice the divisor a subtraction, as where an index wraps round a ring.
pub(super) fn subtract_once(c: &mut Cursor, facts: &Facts, inst: Value) {
    if !matches!(c.body.op(inst), Op::I32RemU | Op::I64RemU) {
        return;
    }
    let (ty, [a, b]) = (IntType::of(c.body.ty(inst), false), operands(c.body, inst));
    let room = facts.sum(c.body, b, false).times(2).and_then(|twice| twice.minus(&facts.sum(c.body, a, false)));
    if facts.proves(c.body, room.map(|room| room.offset(-1))) {
        let args = [a, c.op(Binary::Sub.op(ty), &[a, b]), c.op(arith::Compare::Lt.op(ty), &[a, b])];
        c.body.replace(inst, Op::Select, Imm::Type(ty.repr()), &args);
    }
}

/// Processors convert only signed integers to floats in one step.
pub(super) fn convert_as_signed(body: &mut Body, facts: &Facts, inst: Value) {
    let signed = match body.op(inst) {
        Op::F32ConvertI64U => Op::F32ConvertI64S,
        Op::F64ConvertI64U => Op::F64ConvertI64S,
        _ => return,
    };
    let [value] = operands(body, inst);
    if facts.range(body, value).is_natural() {
        body.replace(inst, signed, Imm::None, &[value]);
    }
}

/// Picks a cheaper op that gives the same for these operands. Adding zero stands for doing nothing.
pub(super) fn cheapen(module: &Module, body: &mut Body, facts: &Facts, inst: Value) {
    use Op::*;
    let (op, ty) = (body.op(inst), IntType::of(body.ty(inst), false));
    let range = |index: usize| facts.range(body, body.args(inst)[index]);
    let natural = || body.args(inst).iter().all(|&arg| facts.range(body, arg).is_natural());
    let is_identity = match op {
        I32And | I64And => range(1).view(false).single().is_some_and(|mask| range(0).bits() & !(mask as u64) == 0),
        I32Extend8S => range(0).view(true).fits(IntType::I8),
        I32Extend16S => range(0).view(true).fits(IntType::I16),
        I32RemU | I64RemU => facts.is_below(body, (body.args(inst)[0], false), (body.args(inst)[1], false), 1),
        _ => false,
    };
    let (op, imm) = match op {
        _ if is_identity => {
            let ([value], zero) = (operands(body, inst), body.constant(ty.constant(0)));
            return body.replace(inst, Binary::Add.op(ty), Imm::None, &[value, zero]);
        }
        I32DivS | I64DivS if natural() => (Binary::Div.op(ty), Imm::None),
        I32RemS | I64RemS if natural() => (Binary::Rem.op(ty), Imm::None),
        I32ShrS | I64ShrS if range(0).is_natural() => (arith::by_width(ty, I32ShrU, I64ShrU), Imm::None),
        // An address inside a static does not wrap, so a load can take the static's part as its offset.
        I32Add => match body.imm(body.args(inst)[0]) {
            Imm::Static(id, offset)
                if range(1).view(false).hi + i128::from(offset) <= module.statics[id].size.into() =>
            {
                (AddExact, Imm::Int(ty))
            }
            _ => return,
        },
        _ => return,
    };
    body.replace(inst, op, imm, &operands::<2>(body, inst));
}
