//! Folds constants, applies identities, numbers values, removes repeated loads and takes known branches.
//!
//! One walk of the dominator tree does all of it, so that each finding feeds the next.

mod fold;
mod objects;
mod stores;
mod thread;
mod versions;

pub(crate) use fold::is_flag;
pub(crate) use objects::{load_of_stored, packed_types};

use crate::dead;
use crate::promote::promote;
use crate::util::*;
use fold::Folded;
use indexmap::IndexMap;
use indexmap::map::Entry;
use reed_mir::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use stores::Stores;
use versions::Versions;

/// A round that removes edges can make more values constant; later passes find what a third round would.
const MAX_ROUNDS: usize = 2;

pub(crate) fn run(module: &mut Module, context: &Context) {
    let state = State::new(module, &CallGraph::new(module));
    module.update_bodies(|module, _, body| {
        compact(body);
        simplify(&Scene { module, state: &state, context }, body);
    });
}

/// Simplifies, and promotes the slots and objects whose accesses that makes plain.
pub(crate) fn clean_up(scene: &Scene, body: &mut Body) {
    simplify(scene, body);
    if promote(scene.module, body) {
        simplify(scene, body);
    }
}

pub(crate) fn simplify(scene: &Scene, body: &mut Body) {
    tidy(body);
    for _ in 0..MAX_ROUNDS {
        let mut changed = walk(scene, body);
        dead::sweep(scene.module, body);
        changed |= thread::thread_jumps(body);
        tidy(body);
        if !changed {
            break;
        }
    }
}

/// What makes two instructions yield the same: the version is that of the state they read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    op: Op,
    imm: Imm,
    args: [Option<Value>; 3],
    version: u32,
}

impl Key {
    #[inline]
    fn new(op: Op, imm: Imm, args: &[Value], version: u32) -> Key {
        let mut args = [args.first().copied(), args.get(1).copied(), args.get(2).copied()];
        if op.effects().commutes() && args[0] > args[1] {
            args.swap(0, 1);
        }
        Key { op, imm, args, version }
    }
}

/// What the edges seen so far pass to a parameter.
#[derive(Clone, Copy, PartialEq)]
enum Incoming {
    Nothing,
    One(Value),
    Many,
}

struct Walk<'a> {
    scene: &'a Scene<'a>,
    dominators: &'a Dominators,
    block: Block,
    versions: Versions,
    stores: Stores,
    /// An entry holds in the blocks that its own dominates. It is dropped after those, which keeps the table in the cache.
    known: IndexMap<Key, (Value, Block), FxBuildHasher>,
    /// Whether a condition is non-zero in the blocks that this one dominates.
    truths: FxHashMap<Value, (bool, Block)>,
}

/// Returns whether an edge was removed.
fn walk(scene: &Scene, body: &mut Body) -> bool {
    let cfg = Cfg::new(body);
    let dominators = Dominators::new(&cfg);
    let reducible = dominators.is_reducible(&cfg);
    let mut walk = Walk {
        scene,
        dominators: &dominators,
        block: Block::ENTRY,
        versions: Versions::new(scene, body, &cfg, &dominators, reducible),
        stores: Stores::default(),
        known: IndexMap::with_capacity_and_hasher(size(body).min(256), FxBuildHasher),
        truths: FxHashMap::default(),
    };
    let mut incoming = vec![Incoming::Nothing; body.value_count()];
    let mut reached = vec![!reducible; body.blocks.len()];
    reached[0] = true;
    let mut changed = false;
    let mut cursor = Cursor::new(body);
    // For each dominator of the current block: where its subtree ends, and how much was known before it.
    let mut open: Vec<(u32, usize)> = Vec::new();
    for &block in dominators.preorder() {
        if !reached[block.index()] {
            continue;
        }
        let span = dominators.span(block);
        while let Some((_, known)) = open.pop_if(|(end, _)| *end <= span.start) {
            walk.known.truncate(known);
        }
        open.push((span.end, walk.known.len()));
        walk.block = block;
        walk.versions.enter(&cfg, block);
        if reducible && !cfg.is_header(block) {
            forward_params(cursor.body, block, &incoming);
        }
        if let Some(from) = only_entry(&cfg, &dominators, block) {
            walk.learn_branch(cursor.body, from.block, block);
        }
        cursor.rewrite(block, |c, inst| walk.visit(c, inst));
        walk.versions.leave(block);
        let body = &mut *cursor.body;
        changed |= walk.fold_choice(body);
        for index in 0..body.blocks[block].edges.len() {
            let Edge { target, args, .. } = body.blocks[block].edges[index].clone();
            reached[target.index()] = true;
            for (position, arg) in args.into_iter().enumerate() {
                let arg = Incoming::One(body.resolve(arg));
                if let Some(seen) = incoming.get_mut(body.blocks[target].params[position].index()) {
                    *seen = if *seen == Incoming::Nothing || *seen == arg { arg } else { Incoming::Many };
                }
            }
        }
    }
    cfg.order().iter().filter(|block| !reached[block.index()]).for_each(|&b| body.blocks[b] = BlockData::default());
    body.resolve_aliases();
    changed
}

/// Replaces each parameter that is passed one value with that value, and leaves an unused one in its place.
fn forward_params(body: &mut Body, block: Block, incoming: &[Incoming]) {
    for index in 0..body.blocks[block].params.len() {
        let param = body.blocks[block].params[index];
        if let Incoming::One(value) = incoming[param.index()] {
            body.blocks[block].params[index] = body.add(Op::Param, Imm::None, &[], body.ty(param), Position::NONE);
            body.alias(param, value);
        }
    }
}

impl Walk<'_> {
    /// Returns whether `inst` stays.
    fn visit(&mut self, c: &mut Cursor, inst: Value) -> bool {
        c.body.resolve_args(inst);
        let was_check = PanicKind::of(c.body, inst).is_some() && self.scene.context.log_removals;
        let original = was_check.then(|| {
            let args = Values::from_slice(c.body.args(inst));
            c.body.add(c.body.op(inst), c.body.imm(inst), &args, c.body.ty(inst), c.position)
        });
        let first_new = c.insts.len();
        let (stays, reason) = self.improve(c, inst);
        if let Some(original) = original.filter(|_| !stays || PanicKind::of(c.body, inst).is_none()) {
            self.scene.context.removed(self.scene.module, c.body, original, reason);
        }
        for index in first_new..c.insts.len() {
            self.apply_writes(c.body, c.insts[index]);
        }
        if stays {
            self.apply_writes(c.body, inst);
        }
        stays
    }

    /// Returns whether `inst` stays, and why it would not if it were a check.
    fn improve(&mut self, c: &mut Cursor, inst: Value) -> (bool, &'static str) {
        const FOLDED: &str = "its operands are known";
        // Each change makes the instruction simpler, and few lead to another.
        for _ in 0..4 {
            match fold::fold(self, c, inst) {
                Folded::Same => break,
                Folded::Changed => {}
                Folded::Gone => return (false, FOLDED),
                Folded::To(value) => {
                    c.body.alias(inst, value);
                    return (false, FOLDED);
                }
            }
        }
        let (op, body) = (c.body.op(inst), &mut *c.body);
        let effects = op.effects();
        let unique = effects.writes() || effects.allocates() || effects.is_terminator();
        // Code with exact traps is not to grow, and keeping a global in a local is longer than reading it again.
        let is_cheaper_again = op == Op::GlobalGet && self.scene.module.traps == Traps::Exact;
        if unique || is_cheaper_again || op == Op::Pick || body.args(inst).len() > 3 {
            return (true, FOLDED);
        }
        let version = if effects.reads() { self.version_read_by(body, inst) } else { 0 };
        let key = Key::new(op, body.imm(inst), body.args(inst), version);
        match self.known.entry(key) {
            Entry::Occupied(found)
                if self.dominators.dominates(found.get().1, self.block)
                    && self.scene.module.is_subtype(body.ty(found.get().0), body.ty(inst)) =>
            {
                body.alias(inst, found.get().0);
                (false, "the same check has passed before")
            }
            entry => {
                entry.insert_entry((inst, self.block));
                (true, FOLDED)
            }
        }
    }

    fn version_read_by(&self, body: &mut Body, inst: Value) -> u32 {
        let class = self.scene.state.reads(self.scene.module, body, inst);
        class.map_or(0, |class| self.stores.earliest(body, inst, class, self.versions.of(class)))
    }

    /// Moves on the versions of what `inst` writes, and remembers what a load would now find.
    fn apply_writes(&mut self, body: &mut Body, inst: Value) {
        let op = body.op(inst);
        if op == Op::StructNew {
            return objects::remember_fields(self, body, inst);
        }
        if !op.effects().writes() {
            return;
        }
        let Scene { module, state, .. } = *self.scene;
        let is_recorded = is_plain_access(op) && module.traps != Traps::Exact;
        let class = is_recorded.then(|| state.reads(module, body, inst)).flatten();
        let before = class.map(|class| (class, self.versions.of(class)));
        self.versions.bump(state.writes(module, body, inst));
        if let Some((class, before)) = before {
            self.stores.record(inst, class, before, self.versions.of(class));
        }
        if let Some(&value) = body.args(inst).last()
            && let Some(load) = objects::load_of_stored(module, body, inst, value)
        {
            let version = state.reads(module, body, inst).map_or(0, |class| self.versions.of(class));
            let key = Key::new(load, body.imm(inst), &body.args(inst)[..body.args(inst).len() - 1], version);
            self.known.insert(key, (value, self.block));
        }
    }

    /// Whether `value` is known to be non-zero, or zero, here.
    fn truth(&self, body: &Body, value: Value) -> Option<bool> {
        let learned = || self.truths.get(&value).filter(|(_, from)| self.dominators.dominates(*from, self.block));
        body.as_int(value).map(|value| value != 0).or_else(|| learned().map(|&(truth, _)| truth))
    }

    /// The outcome of a test of `value`, if one has been made.
    fn tested(&self, body: &Body, op: Op, imm: Imm, value: Value) -> Option<bool> {
        self.truth(body, self.known.get(&Key::new(op, imm, &[value], 0))?.0)
    }

    fn learn_branch(&mut self, body: &Body, from: Block, to: Block) {
        let last = body.terminator(from);
        if body.op(last) == Op::Branch {
            self.truths.insert(body.args(last)[0], (body.blocks[from].edges[0].target == to, to));
        }
    }

    /// Simplifies the branch or switch that ends the block. Returns whether it became a jump.
    fn fold_choice(&mut self, body: &mut Body) -> bool {
        let last = body.terminator(self.block);
        let edge = match body.op(last) {
            Op::Branch => {
                let (condition, inverted) = fold::plain_condition(body, body.args(last)[0]);
                body.args_mut(last)[0] = condition;
                if inverted {
                    body.blocks[self.block].edges.swap(0, 1);
                }
                self.truth(body, condition).map(|truth| usize::from(!truth))
            }
            Op::Switch => {
                let default = body.blocks[self.block].edges.len() - 1;
                body.as_int(body.args(last)[0]).map(|index| (index as u32 as usize).min(default))
            }
            _ => None,
        };
        edge.inspect(|&edge| take_edge(body, self.block, edge)).is_some()
    }
}
