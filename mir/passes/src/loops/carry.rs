//! Passes a value from one round of a loop to the next in a parameter, where the next would load it again.
//!
//! The first round is written out before the loop and keeps its load, so nothing is read that was not read before.

use super::{Copies, Form, Nest, Shape, peel};
use crate::select::convert_all;
use crate::simplify::{load_of_stored, packed_types, simplify};
use crate::util::{CallGraph, Cursor, Scene, State, operands};
use reed_mir::*;

/// The largest loop that is copied, and the most values that are carried, each of which takes a register.
const MAX_SIZE: usize = 80;
const MAX_CARRIED: usize = 6;

pub(crate) fn run(module: &mut Module, context: &Context) {
    let state = State::new(module, &CallGraph::new(module));
    module.update_bodies(|module, _, body| {
        let scene = Scene { module, state: &state, context };
        let Some(nest) = Nest::prepared(body) else { return };
        let mut copies = Copies::default();
        let carrying = nest.innermost(body).filter_map(|shape| carry(&scene, body, &nest, &mut copies, &shape));
        if carrying.count() > 0 {
            copies.repair(body);
            simplify(&scene, body);
            convert_all(&scene, body);
        }
    });
}

/// Where the next round's load gets its value.
#[derive(Clone, Copy)]
enum Source {
    Value(Value),
    /// This load of an element, unless this store to the same index was to the same array.
    Overwritable {
        load: Value,
        store: Value,
    },
}

/// The instructions of a loop, in an order in which they can run.
struct Round<'a> {
    scene: &'a Scene<'a>,
    nest: &'a Nest,
    shape: &'a Shape,
    insts: Vec<Value>,
}

fn carry(scene: &Scene, body: &mut Body, nest: &Nest, copies: &mut Copies, shape: &Shape) -> Option<()> {
    Some(()).filter(|()| shape.size(body) <= MAX_SIZE && body.op(body.terminator(shape.latch)) == Op::Jump)?;
    let round = Round { scene, nest, shape, insts: shape.insts(body).collect() };
    let found = (0..round.insts.len()).filter_map(|at| Some((round.insts[at], round.source(body, at)?)));
    let carried: Vec<(Value, Source)> = found.take(MAX_CARRIED).collect();
    carried.first()?;

    let c = &mut Cursor::new(body);
    let values: Values = carried.iter().map(|&(_, source)| emit(scene.module, c, source)).collect();
    c.append_to(shape.latch);
    let first = peel::peel(body, copies, shape, 1);
    for (&(load, _), value) in carried.iter().zip(values) {
        let param = body.add_param(shape.header, body.ty(load));
        body.blocks[first.block(shape.latch)].edges[0].args.push(first.value(value));
        body.blocks[shape.latch].edges[0].args.push(value);
        body.alias(load, param);
        shape.blocks.iter().for_each(|&block| body.blocks[block].insts.retain(|&inst| inst != load));
    }
    Some(())
}

fn emit(module: &Module, c: &mut Cursor, source: Source) -> Value {
    let (load, store) = match source {
        Source::Value(value) => return value,
        Source::Overwritable { load, store } => (load, store),
    };
    let [array, _, stored] = operands(c.body, store);
    let is_signed = c.body.op(load) == Op::ArrayGetS;
    let stored = match packed_types(module, c.body.imm(load)) {
        Some(types) => arith::wrap(c, types[usize::from(is_signed)], stored),
        None => stored,
    };
    let is_same = c.op(Op::RefEq, &[array, c.body.args(load)[0]]);
    c.select(c.body.ty(load), is_same, stored, load)
}

impl Round<'_> {
    fn always_runs(&self, inst: Value) -> bool {
        self.nest.home(inst).is_some_and(|home| self.nest.dominators.dominates(home, self.shape.latch))
    }

    /// What the instruction at `at`, if it is a load, yields in the next round.
    fn source(&self, body: &mut Body, at: usize) -> Option<Source> {
        let (&Scene { module, state, .. }, load) = (self.scene, self.insts[at]);
        let effects = Some(body.op(load).effects()).filter(|effects| effects.reads() && !effects.writes())?;
        let class = state.reads(module, body, load);
        let writes = |inst: &Value| class.is_some_and(|class| state.writes(module, body, *inst) & 1 << class != 0);
        if self.insts[..at].iter().any(writes) {
            return None;
        }
        let stores: Values = self.insts[at..].iter().copied().filter(writes).collect();
        if let Some(&store) = stores.last().filter(|&&store| self.always_runs(store))
            && let Some(&value) = body.args(store).last()
            && load_of_stored(module, body, store, value) == Some(body.op(load))
            && self.precedes(body, store, load) == Some(true)
        {
            return Some(Source::Value(value));
        }
        // A second load from memory is cheap, and may be vectorised. One from a GC array is neither.
        if effects.region != Region::Element || stores.len() > 1 {
            return None;
        }
        let before_store = self.insts.iter().copied().take_while(|inst| !stores.contains(inst));
        let others: Values = before_store
            .filter(|&other| other != load && body.op(other) == body.op(load) && self.always_runs(other))
            .collect();
        let other = others.into_iter().find(|&other| self.precedes(body, other, load) == Some(true))?;
        let Some(&store) = stores.first() else { return Some(Source::Value(other)) };
        Some(()).filter(|()| body.op(store) == Op::ArraySet)?;
        let [written, read] = [store, other].map(|access| Form::of(body, body.args(access)[1]));
        if written.distance_from(&read)? != 0 {
            return Some(Source::Value(other));
        }
        let is_number = matches!(body.ty(load), Type::I32 | Type::I64 | Type::F32 | Type::F64);
        (is_number && body.imm(store) == body.imm(load) && self.always_runs(store))
            .then_some(Source::Overwritable { load: other, store })
    }

    /// Whether `load` reads the place that `access` touched one round earlier.
    fn precedes(&self, body: &mut Body, access: Value, load: Value) -> Option<bool> {
        let gap = match (body.imm(access), body.imm(load)) {
            (Imm::Access(a), Imm::Access(b)) if a.memory == b.memory => a.offset.wrapping_sub(b.offset) as i32,
            (a, b) => (a == b).then_some(0)?,
        };
        for index in 0..body.args(load).len() {
            let (theirs, own) = (body.args(access)[index], body.args(load)[index]);
            let follows = match body.ty(own) {
                Type::I32 => {
                    let own = Form::of(body, own);
                    let distance = Form::of(body, theirs).distance_from(&own)?;
                    own.stride(body, self.nest, self.shape)? == distance.wrapping_add(gap)
                }
                _ => theirs == own && gap == 0 && self.nest.is_invariant(self.shape.id, own),
            };
            if !follows {
                return Some(false);
            }
        }
        Some(true)
    }
}
