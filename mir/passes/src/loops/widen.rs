//! Makes a simple loop do more in each round: all of it in a bulk op, several in SIMD lanes, or several in a row.

use super::strip::{Bail, Faster, Simple};
use super::{Nest, idioms, meet, vectorize};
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
            meet::bound_by_mean(body, &nest, &shape);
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
    // A round that takes an exit is run again by the original, so it must have changed nothing by then.
    let repeated = &simple.work[..simple.exits.last().map_or(0, |exit| exit.after)];
    let is_repeatable = repeated.iter().all(|&inst| !body.op(inst).effects().writes());
    if simple.work.iter().any(is_slow) || !touches_state || !is_repeatable {
        return None;
    }
    let block = body.add_block();
    let mut next: Values = simple.params.iter().map(|&param| body.add_param(block, body.ty(param))).collect();
    let (c, mut bails) = (&mut Cursor::new(body), Vec::new());
    for _ in 0..count {
        let (mut mapping, mut done) = (simple.bind(&next), 0);
        for exit in simple.exits.iter().map(Some).chain([None]) {
            let due = exit.map_or(simple.work.len(), |exit| exit.after);
            c.insts.extend(simple.work[done..due].iter().map(|&inst| mapping.copy(c.body, inst)));
            done = due;
            bails.extend(exit.map(|exit| {
                let test = if exit.leaves_if_zero { Op::I32Eq } else { Op::I32Ne };
                let condition = arith::with_constant(c, test, IntType::U32, mapping.value(exit.condition), 0);
                Bail { condition, resume: next.clone() }
            }));
        }
        next = simple.next.iter().map(|&value| mapping.value(value)).collect();
    }
    let round = std::mem::take(&mut c.insts);
    let entry = simple.entry(c, count, count);
    simple.close(c, &entry, Faster { block, first: simple.first.clone(), round, bails, next }, |_, _| None);
    Some(())
}
