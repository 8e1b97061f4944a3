//! Loop versioning: one guard before a loop picks a copy without checks, and the original stays for the runs in
//! which a check may fail, so a panic keeps its place among the side effects.

use super::Signatures;
use super::bounds::Analysis;
use super::facts::Facts;
use super::guard::Guard;
use super::rules::remove_check;
use super::walk::{Prover, Setting};
use crate::checks::GUARDED;
use crate::loops::hoist::hoist;
use crate::loops::{Copies, Counted, Nest, Shape};
use crate::simplify::simplify;
use crate::util::{CallGraph, Cursor, Scene, State};
use reed_mir::*;

/// The largest loop that is copied, in instructions.
const MAX_SIZE: usize = 400;
/// A guard with more tests than this for each check that it covers would cost a short loop more than it saves.
const CONDITIONS_PER_CHECK: usize = 3;

/// A loop, the checks that it can do without, and the condition for that if there is one.
struct Version {
    shape: Shape,
    checks: Vec<Value>,
    condition: Option<Value>,
}

pub(crate) fn run(module: &mut Module, context: &Context) {
    let (signatures, state) = (Signatures::default(), State::new(module, &CallGraph::new(module)));
    module.update_bodies(|module, func, body| {
        let Some(nest) = Nest::prepared(body) else { return };
        let has_check =
            |&block: &Block| body.blocks[block].insts.iter().any(|&inst| body.op(inst).effects().is_check());
        if !nest
            .innermost(body)
            .any(|shape| shape.blocks.iter().any(has_check) && Counted::find(body, &nest, &shape).is_some())
        {
            return;
        }
        let setting = Setting { module, context, func, signatures: &signatures };
        let mut prover = Prover::new(body, nest);
        let mut versions = Vec::new();
        prover.walk(&setting, body, |_, _, _, _| ());
        prover.walk(&setting, body, |body, nest, facts, block| versions.extend(plan(body, nest, facts, block)));

        let (mut copies, changed) = (Copies::default(), !versions.is_empty());
        for Version { shape, checks, condition } in versions {
            if let Some(condition) = condition {
                let slow = copies.duplicate(body, &shape.blocks);
                shape.blocks.iter().for_each(|&block| body.blocks[slow.block(block)].cold = true);
                let entry = shape.entry(body).clone();
                let [fast_way, slow_way] = [entry.target, slow.block(entry.target)].map(|header| {
                    let way = body.add_block();
                    body.blocks[way].cold = header != entry.target;
                    Cursor::new(body).jump(way, header, &entry.args);
                    Edge::from(way)
                });
                body.blocks[shape.preheader].insts.pop();
                Cursor::new(body).terminate(shape.preheader, Op::Branch, &[condition], [fast_way, slow_way]);
            }
            let reason = if condition.is_some() { GUARDED } else { "the bounds of its loop rule it out" };
            checks.iter().for_each(|&check| context.removed(module, body, check, reason));
            for &block in &shape.blocks {
                Cursor::new(body).rewrite(block, |c, inst| !checks.contains(&inst) || remove_check(c.body, inst));
            }
        }
        copies.repair(body);
        simplify(&Scene { module, state: &state, context }, body);
        if changed {
            hoist(module, &state, body);
        }
    });
}

/// Emits the guard of the innermost loop that `header` heads, if it is worth one.
fn plan(body: &mut Body, nest: &Nest, facts: &Facts, header: Block) -> Option<Version> {
    let id = nest.loops.of(header).filter(|&id| nest.loops.all[id].header == header)?;
    let shape = nest.shape(body, id).filter(|shape| shape.size(body) <= MAX_SIZE)?;
    let counted = Counted::find(body, nest, &shape)?;
    let mut analysis =
        Analysis { body, nest, facts, shape: &shape, counted, derived: Vec::new(), known: Default::default() };
    let mut guard = Guard::default();
    let hot = shape.blocks.iter().filter(|&&block| !body.blocks[block].cold);
    let insts = hot.flat_map(|&block| body.blocks[block].insts.iter().map(move |&inst| (block, inst)));
    let mut left: Vec<(Block, Value)> = insts.filter(|&(_, inst)| body.op(inst).effects().is_check()).collect();
    // A check that is not worth a condition of its own may turn out to follow from those of the others.
    for _ in 0..2 {
        left.retain(|&(block, check)| guard.cover(&mut analysis, block, check).is_none());
        guard.checks.first()?;
    }
    let derived = analysis.derived;
    let mut condition = None;
    if !guard.conditions.is_empty() {
        let calls = shape.insts(body).filter(|&inst| body.op(inst).is_call()).count();
        // Beside a call, a few checks cost nothing.
        if guard.conditions.len() > CONDITIONS_PER_CHECK * guard.checks.len() || guard.checks.len() <= 2 * calls {
            return None;
        }
        let mut cursor = Cursor::new(body);
        condition = Some(guard.emit(&mut cursor, facts, &derived)?);
        cursor.append_to(shape.preheader);
    }
    Some(Version { shape, checks: guard.checks, condition })
}
