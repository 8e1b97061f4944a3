//! Makes a simple loop do more in each round: all of it in a bulk op, several in SIMD lanes, or several in a row.

use super::strip::{Faster, Simple};
use super::{Nest, idioms, vectorize};
use crate::util::{Cursor, cannot_trap};
use reed_mir::*;

/// How many rounds are put in a row, for a round of at most so many instructions.
const UNROLLING: [(u32, usize); 2] = [(4, 16), (2, 28)];

pub(crate) fn run(module: &mut Module, context: &Context) {
    // A vector that is partly out of bounds traps before it has written anything.
    if module.traps == Traps::Exact {
        return;
    }
    module.update_bodies(|module, _, body| {
        let Some(nest) = Nest::prepared(body) else { return };
        for shape in nest.innermost(body) {
            let Some(simple) = Simple::find(body, &nest, shape) else { continue };
            let has_simd = context.features.has(Feature::Simd);
            _ = idioms::replace(module, context, body, &simple)
                .or_else(|| has_simd.then(|| vectorize::vectorize(module, body, &simple))?)
                .or_else(|| unroll(module, body, &simple));
        }
    });
}

fn unroll(module: &Module, body: &mut Body, simple: &Simple) -> Option<()> {
    // Beside a call, an allocation, a division or an engine's own tests on a GC array, the loop's own test costs nothing.
    let is_slow = |&inst: &Value| {
        let op = body.op(inst);
        let divides = op.effects().traps() && op.effects().region == Region::None && !cannot_trap(module, body, inst);
        op.is_call()
            || op.effects().allocates()
            || divides
            || op.effects().region == Region::Element
            || matches!(op, Op::F64Div | Op::F64Sqrt)
    };
    let touches_state = simple.work.iter().any(|&inst| body.op(inst).effects().region != Region::None);
    let (count, _) = UNROLLING.into_iter().find(|&(_, most)| simple.work.len() <= most)?;
    if simple.work.iter().any(is_slow) || !touches_state {
        return None;
    }
    let block = body.add_block();
    let mut next: Values = simple.params.iter().map(|&param| body.add_param(block, body.ty(param))).collect();
    let mut round = Vec::new();
    for _ in 0..count {
        let mut mapping = simple.bind(&next);
        round.extend(simple.work.iter().map(|&inst| mapping.copy(body, inst)));
        next = simple.next.iter().map(|&value| mapping.value(value)).collect();
    }
    let c = &mut Cursor::new(body);
    let entry = simple.entry(c, count, count);
    simple.close(c, &entry, Faster { block, first: simple.first.clone(), round, bails: Vec::new(), next }, |_, _| None);
    Some(())
}
