//! Moves a loop's test from its top to its bottom, so that a round takes one branch instead of two.

use super::{Copies, Nest};
use crate::util::{Cursor, operands};
use reed_mir::arith::Compare;
use reed_mir::*;

/// The largest header that is copied.
const MAX_HEADER: usize = 12;

pub(crate) fn run(module: &mut Module, _: &Context) {
    module.update_bodies(|_, _, body| {
        let Some(nest) = Nest::prepared(body) else { return };
        let mut copies = Copies::default();
        for (id, data) in nest.loops.all.iter().filter(|(_, data)| data.is_innermost()) {
            let header = &body.blocks[data.header];
            let latch = nest.cfg.predecessors(data.header)[1].block;
            if body.op(body.terminator(latch)) != Op::Jump || header.cold {
                continue;
            }
            let tests = |block: Block| {
                let staying = body.blocks[block].edges.iter().filter(|edge| nest.loops.contains(id, edge.target));
                body.op(body.terminator(block)) == Op::Branch && staying.count() == 1
            };
            let step = &body.blocks[latch].insts[..body.blocks[latch].insts.len() - 1];
            match (nest.cfg.predecessors(latch), step) {
                // The test is at the bottom already, but for a step that may as well come before it.
                (&[from], &[step])
                    if tests(from.block)
                        && body.op(step).effects().is_pure()
                        && body.blocks[latch].params.is_empty() =>
                {
                    body.blocks[latch].insts.remove(0);
                    let mut cursor = Cursor::new(body);
                    cursor.insts.push(step);
                    cursor.append_to(from.block);
                }
                _ if tests(data.header) && header.insts.len() <= MAX_HEADER => {
                    let entry = copies.duplicate(body, &[data.header]).block(data.header);
                    body.blocks[nest.preheader(id)].edges[0].target = entry;
                }
                _ => {}
            }
        }
        copies.repair(body);
        body.blocks.keys().for_each(|block| _ = pass_zero(body, block));
    });
}

/// Has a branch that finds a value to be zero pass on the constant. What follows then need not wait for the value,
/// once the processor has guessed the branch.
fn pass_zero(body: &mut Body, block: Block) -> Option<()> {
    let branch = *body.blocks[block].insts.last().filter(|&&last| body.op(last) == Op::Branch)?;
    let [condition] = operands(body, branch);
    let (value, edge) = match (Compare::of(body.op(condition)), body.args(condition)) {
        (None, _) => (condition, 1),
        (Some((how, ty)), &[value, zero]) if body.as_int(zero) == Some(0) => match how {
            Compare::Ne | Compare::Gt if how == Compare::Ne || !ty.is_signed() => (value, 1),
            Compare::Eq | Compare::Le if how == Compare::Eq || !ty.is_signed() => (value, 0),
            _ => return None,
        },
        _ => return None,
    };
    let zero = body.zero(body.ty(value));
    body.blocks[block].edges[edge].args.iter_mut().filter(|arg| **arg == value).for_each(|arg| *arg = zero);
    Some(())
}
