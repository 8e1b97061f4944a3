//! Joins the two branches of a short `&&` or `||`, where what they choose between could then be a `select`.

use super::{MAX_COST, is_cheap};
use crate::simplify::is_flag;
use crate::util::{Cursor, operands, unpin};
use reed_mir::*;

/// How many instructions the second condition may take.
const MAX_WORK: usize = 2;

pub(super) fn join(body: &mut Body, cfg: &Cfg, block: Block) -> Option<()> {
    let condition = |block: Block| {
        let last = *body.blocks[block].insts.last().filter(|&&last| body.op(last) == Op::Branch)?;
        Some(operands::<1>(body, last)[0]).filter(|&condition| is_flag(body, condition))
    };
    let first = condition(block)?;
    let (side, second_block, second, same_side) = (0..2).find_map(|side| {
        let (next, shared) = (body.blocks[block].edges[1 - side].target, &body.blocks[block].edges[side]);
        let (second, data) = (condition(next)?, &body.blocks[next]);
        let work = &data.insts[..data.insts.len() - 1];
        let is_short = work.len() <= MAX_WORK && work.iter().all(|&inst| is_cheap(body.op(inst)));
        let is_own = cfg.predecessors(next).len() == 1 && data.params.is_empty() && next != block;
        let same_side = data.edges.iter().position(|edge| edge == shared).filter(|_| is_short && is_own)?;
        Some((side, next, second, same_side))
    })?;
    // Where each way leads if it is a short block that jumps on.
    let onward = |edge: &Edge| match &body.blocks[edge.target] {
        BlockData { insts, edges, .. } if edges.len() == 1 && insts.len() < MAX_COST => edges[0].target,
        _ => edge.target,
    };
    let [a, b] = [0, 1].map(|index| body.blocks[second_block].edges[index].clone());
    Some(()).filter(|()| onward(&a) == b.target || onward(&b) == a.target || onward(&a) == onward(&b))?;

    let c = &mut Cursor::new(body);
    c.position = c.body.position(c.body.terminator(block));
    let mut moved = std::mem::take(&mut c.body.blocks[second_block]).insts;
    moved.pop();
    c.insts.extend(moved.into_iter().filter(|&inst| unpin(c.body, inst)));
    let second = if same_side == side { second } else { c.op(Op::I32Eqz, &[second]) };
    let both = c.op(if side == 0 { Op::I32Or } else { Op::I32And }, &[first, second]);
    c.body.blocks[block].insts.pop();
    c.terminate(block, Op::Branch, &[both], if same_side == side { [a, b] } else { [b, a] });
    Some(())
}
