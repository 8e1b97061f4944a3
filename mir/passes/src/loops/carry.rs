//! Passes a value from one round of a loop to the next in a parameter, where the next would load it again.
//!
//! The first round is written out before the loop and keeps its load, so nothing is read that was not read before.

use super::strip::Simple;
use super::{Copies, Form, Nest, peel};
use crate::simplify::{load_of_stored, simplify};
use crate::util::{CallGraph, Scene, State};
use reed_mir::*;

/// The largest round that is copied, and the most values that are carried, each of which takes a register.
const MAX_WORK: usize = 64;
const MAX_CARRIED: usize = 4;

pub(crate) fn run(module: &mut Module, context: &Context) {
    let state = State::new(module, &CallGraph::new(module));
    module.update_bodies(|module, _, body| {
        let scene = Scene { module, state: &state, context };
        let Some(nest) = Nest::prepared(body) else { return };
        let mut copies = Copies::default();
        let mut changed = false;
        for shape in nest.innermost(body) {
            let Some(simple) = Simple::find(body, &nest, shape).filter(|simple| simple.work.len() <= MAX_WORK) else {
                continue;
            };
            let loads: Vec<Value> = simple.work.iter().copied().filter(|&inst| is_load(body.op(inst))).collect();
            let found = loads.into_iter().filter_map(|load| Some((load, source(&scene, body, &simple, load)?)));
            let carried: Vec<(Value, Value)> = found.take(MAX_CARRIED).collect();
            if !carried.is_empty() {
                carry(body, &mut copies, &simple, &carried);
                changed = true;
            }
        }
        if changed {
            copies.repair(body);
            simplify(&scene, body);
        }
    });
}

fn is_load(op: Op) -> bool {
    op.effects().reads() && !op.effects().writes()
}

/// The value of one round that `load` yields in the next.
fn source(scene: &Scene, body: &mut Body, simple: &Simple, load: Value) -> Option<Value> {
    let Scene { module, state, .. } = *scene;
    let class = state.reads(module, body, load)?;
    let at = simple.work.iter().position(|&inst| inst == load)?;
    let writes = |inst: &Value| state.writes(module, body, *inst) & 1 << class != 0;
    if simple.work[..at].iter().any(writes) {
        return None;
    }
    if let Some(store) = simple.work.iter().copied().rfind(writes) {
        let value = *body.args(store).last()?;
        let reads_it = load_of_stored(module, body, store, value) == Some(body.op(load));
        return (reads_it && precedes(body, simple, store, load)?).then_some(value);
    }
    // A second load from memory is cheap, and may be vectorised. One from a GC array is neither.
    let others = simple.work.iter().copied().filter(|&other| other != load && body.op(other) == body.op(load));
    let others: Vec<Value> = others.filter(|_| body.op(load).effects().region == Region::Element).collect();
    others.into_iter().find(|&other| precedes(body, simple, other, load) == Some(true))
}

/// Whether `load` reads the place that `access` touched one round earlier.
fn precedes(body: &mut Body, simple: &Simple, access: Value, load: Value) -> Option<bool> {
    let gap = match (body.imm(access), body.imm(load)) {
        (Imm::Access(a), Imm::Access(b)) if a.memory == b.memory => a.offset.wrapping_sub(b.offset) as i32,
        (a, b) => (a == b).then_some(0)?,
    };
    for index in 0..body.args(load).len() {
        let (theirs, own) = (body.args(access)[index], body.args(load)[index]);
        let follows = match body.ty(own) {
            Type::I32 => {
                let distance = Form::of(body, theirs).distance_from(&Form::of(body, own))?;
                simple.stride_of(body, own)? == distance.wrapping_add(gap)
            }
            _ => theirs == own && gap == 0 && simple.is_invariant(own),
        };
        if !follows {
            return Some(false);
        }
    }
    Some(true)
}

fn carry(body: &mut Body, copies: &mut Copies, simple: &Simple, carried: &[(Value, Value)]) {
    let shape = &simple.shape;
    let first = peel::peel(body, copies, shape, 1);
    for &(load, value) in carried {
        let param = body.add_param(shape.header, body.ty(load));
        body.blocks[first.block(shape.latch)].edges[0].args.push(first.value(value));
        body.blocks[shape.latch].edges[0].args.push(value);
        shape.blocks.iter().for_each(|&block| body.blocks[block].insts.retain(|&inst| inst != load));
        body.alias(load, param);
    }
}
