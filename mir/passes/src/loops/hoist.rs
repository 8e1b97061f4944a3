//! Moves what a loop computes anew in each round, always to the same result, to before it.

use super::Nest;
use crate::util::{CallGraph, Classes, Cursor, State, cannot_trap, unpin};
use reed_mir::*;

pub(crate) fn run(module: &mut Module, _: &Context) {
    let state = State::new(module, &CallGraph::new(module));
    module.update_bodies(|module, _, body| hoist(module, &state, body));
}

pub(crate) fn hoist(module: &Module, state: &State, body: &mut Body) {
    let Some(mut nest) = Nest::prepared(body) else { return };
    let written = state.loop_writes(module, body, &nest.loops);
    let mut cursor = Cursor::new(body);
    for id in nest.loops.all.keys() {
        let preheader = nest.preheader(id);
        let mut moved = Vec::new();
        for block in nest.loops.own_blocks(id).to_vec() {
            if cursor.body.blocks[block].cold {
                continue;
            }
            cursor.rewrite(block, |c, inst| {
                c.body.resolve_args(inst);
                let stays = !c.body.args(inst).iter().all(|&arg| nest.is_invariant(id, arg))
                    || !is_repeatable(module, state, c.body, inst, written[id.index()])
                    || c.body.op(inst).effects().is_check()
                    || !cannot_trap(module, c.body, inst);
                if !stays && unpin(c.body, inst) {
                    nest.rehome(inst, preheader);
                    moved.push(inst);
                }
                stays
            });
        }
        cursor.insts = moved;
        cursor.append_to(preheader);
    }
    body.resolve_aliases();
}

/// Whether `inst` does the same each time that it gets the same operands in a loop that writes these classes.
pub(super) fn is_repeatable(module: &Module, state: &State, body: &Body, inst: Value, written: Classes) -> bool {
    let (op, effects) = (body.op(inst), body.op(inst).effects());
    let is_unique =
        effects.writes() || effects.allocates() || effects.is_terminator() || matches!(op, Op::Pick | Op::PanicIf);
    !is_unique && (!effects.reads() || state.reads(module, body, inst).is_none_or(|class| written & 1 << class == 0))
}
