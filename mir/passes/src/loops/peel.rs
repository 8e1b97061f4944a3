//! Runs the first rounds of a loop as straight code: all of a short one, and one of a loop that repeats a load or
//! may stop at once. [`ends`] does so for a loop that asks which round it is in.
//!
//! A load that may trap cannot be hoisted. Once its first run stands before the loop, `simplify` removes the others.

use super::copies::Mapping;
use super::hoist::is_repeatable;
use super::{Copies, Counted, Counter, Nest, Shape, ends};
use crate::simplify::clean_up;
use crate::util::{CallGraph, Classes, Scene, State, base_object, cannot_trap, is_plain_access};
use reed_mir::*;
use rustc_hash::FxHashSet;

/// A loop is written out if it has this many rounds at most, and they come to this many instructions at most: as
/// copied, and after those that should fold away.
const MAX_ROUNDS: usize = 16;
const MAX_COPIED: usize = 640;
const MAX_WRITTEN_OUT: usize = 160;
/// The largest loop whose first round is copied: to save a load, and because it may be the only round.
const MAX_PEELED: usize = 80;
const MAX_SHORT: usize = 32;
/// How many levels of a nest can be written out.
const MAX_LEVELS: usize = 3;

pub(crate) fn run(module: &mut Module, context: &Context) {
    let state = State::new(module, &CallGraph::new(module));
    module.update_bodies(|module, _, body| _ = peel_all(&Scene { module, state: &state, context }, body));
}

fn peel_all(scene: &Scene, body: &mut Body) -> Option<()> {
    let mut nest = Nest::prepared(body)?;
    for _ in 0..MAX_LEVELS {
        nest = reshape(scene, body, nest, |body, nest, copies, shape| {
            short_count(body, nest, shape).map(|count| _ = peel(body, copies, shape, count))
        })?;
    }
    nest = reshape(scene, body, nest, ends::split_first)?;
    let written = scene.state.loop_writes(scene.module, body, &nest.loops);
    nest = reshape(scene, body, nest, |body, nest, copies, shape| {
        let pays = repeats_load(scene, body, nest, shape, written[shape.id.index()]) || may_be_short(body, nest, shape);
        pays.then(|| _ = peel(body, copies, shape, 1))
    })?;
    reshape(scene, body, nest, ends::split_last).map(drop)
}

/// Offers each innermost loop to `change`, and gives the loops that the function has then.
fn reshape(
    scene: &Scene,
    body: &mut Body,
    nest: Nest,
    change: impl Fn(&mut Body, &Nest, &mut Copies, &Shape) -> Option<()>,
) -> Option<Nest> {
    let mut copies = Copies::default();
    if nest.innermost(body).filter_map(|shape| change(body, &nest, &mut copies, &shape)).count() == 0 {
        return Some(nest);
    }
    copies.repair(body);
    clean_up(scene, body);
    Nest::prepared(body)
}

/// How many copies a short loop needs: the last only fails the test.
fn short_count(body: &Body, nest: &Nest, shape: &Shape) -> Option<usize> {
    let counted = Counted::find(body, nest, shape)?;
    let rounds = counted.rounds(body, MAX_ROUNDS)?;
    let work = lasting_work(body, nest, shape, counted.counter.param);
    let calls = shape.insts(body).any(|inst| body.op(inst).is_call() || body.op(inst).effects().allocates());
    let is_small = rounds * shape.size(body) <= MAX_COPIED && rounds * work <= MAX_WRITTEN_OUT;
    (rounds <= 1 || (is_small && !calls)).then_some(rounds + 1)
}

/// How many instructions of a round are left once its counter is known.
fn lasting_work(body: &Body, nest: &Nest, shape: &Shape, counter: Value) -> usize {
    let mut known = FxHashSet::from_iter([counter]);
    let mut is_gone = |inst: Value| {
        let (op, args) = (body.op(inst), body.args(inst));
        let is_known = |arg: &Value| known.contains(arg) || body.op(*arg).effects().floats();
        if is_plain_access(op) {
            // A local array whose indices are all known becomes values.
            let is_local = matches!(base_object(body, args[0]), Some(Imm::Slot(..)));
            return is_local && known.contains(&args[0]);
        }
        // What also depends on an outer loop is an offset from something that the rounds share.
        let is_offset = matches!(op, Op::I32Add | Op::AddExact | Op::I32Shl);
        let folds = args.iter().all(|arg| is_known(arg) || (is_offset && nest.is_invariant(shape.id, *arg)));
        let folds = folds && !op.effects().reads() && !op.effects().writes();
        folds && known.insert(inst)
    };
    shape.insts(body).filter(|&inst| !is_gone(inst)).count()
}

fn repeats_load(scene: &Scene, body: &Body, nest: &Nest, shape: &Shape, written: Classes) -> bool {
    if shape.size(body) > MAX_PEELED {
        return false;
    }
    let mut repeated = FxHashSet::default();
    let always_run = shape.blocks.iter().filter(|&&block| nest.dominators.dominates(block, shape.latch));
    always_run.flat_map(|&block| &body.blocks[block].insts).any(|&inst| {
        body.args(inst).iter().all(|arg| nest.is_invariant(shape.id, *arg) || repeated.contains(arg))
            && is_repeatable(scene.module, scene.state, body, inst, written)
            && repeated.insert(inst)
            && (!cannot_trap(scene.module, body, inst) || matches!(body.op(inst), Op::CheckNull | Op::CastSafe))
    })
}

/// Whether an inner loop starts at a known place, and stops when its data says so: often in its first round.
fn may_be_short(body: &Body, nest: &Nest, shape: &Shape) -> bool {
    if nest.loops.all[shape.id].parent.is_none() || shape.size(body) > MAX_SHORT {
        return false;
    }
    let counters = body.blocks[shape.header].params.iter().filter_map(|&param| Counter::of(body, nest, shape, param));
    let test = Counted::find(body, nest, shape).map(|counted| counted.test);
    let leaves = |block: Block| body.blocks[block].edges.iter().any(|edge| !nest.loops.contains(shape.id, edge.target));
    counters.into_iter().any(|counter| body.op(counter.first) == Op::Const)
        && shape.insts(body).any(|inst| body.op(inst).effects().reads())
        && shape.blocks.iter().any(|&block| Some(block) != test && leaves(block))
}

/// Puts `count` rounds before the loop, and returns the last of them.
pub(super) fn peel(body: &mut Body, copies: &mut Copies, shape: &Shape, count: usize) -> Mapping {
    let (mut from, mut to) = (shape.preheader, shape.header);
    let mut lead = |body: &mut Body, target: Block, next_from: Block| {
        body.blocks[from].edges.iter_mut().filter(|edge| edge.target == to).for_each(|edge| edge.target = target);
        (from, to) = (next_from, target);
    };
    let mut copy = Mapping::default();
    for _ in 0..count {
        copy = copies.duplicate(body, &shape.blocks);
        lead(body, copy.block(shape.header), copy.block(shape.latch));
    }
    lead(body, shape.header, shape.latch);
    copy
}
