//! Moves a loop's test from its top to its bottom, so that a round takes one branch instead of two.

use super::{Copies, Nest};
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
            let staying = header.edges.iter().filter(|edge| nest.loops.contains(id, edge.target)).count();
            let tests_at_top = body.op(body.terminator(data.header)) == Op::Branch && staying == 1;
            if tests_at_top
                && body.op(body.terminator(latch)) == Op::Jump
                && !header.cold
                && header.insts.len() <= MAX_HEADER
            {
                let entry = copies.duplicate(body, &[data.header]).block(data.header);
                body.blocks[nest.preheader(id)].edges[0].target = entry;
            }
        }
        copies.repair(body);
    });
}
