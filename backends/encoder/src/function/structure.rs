//! Writes the blocks as structured control flow.
//!
//! Each piece of code knows the target that control reaches by falling off its end, and never branches there. Every
//! construct in such a place has the type of that target.

use super::Input;
use super::locals::Locals;
use super::nesting::{Nesting, Target, copies};
use super::schedule::{Schedule, Step};
use crate::{Hint, Label, Listing, Mark, branch_hint, exit_to_take, refill};
use reed_mir::*;
use rustc_hash::FxHashMap;
use wasm_encoder::BlockType;

/// Inside this many `if`s, an `else` is written after its `if`, so that a long chain does not nest.
const MAX_IF_DEPTH: u32 = 24;
/// Of two arms, one that dominates more blocks than this is written second.
const MAX_FIRST_ARM: usize = 32;

/// Where falling off the end leads, if anywhere.
type Next = Option<Target>;

#[derive(Clone, Copy)]
enum Task {
    Block(Block, Next),
    /// Takes the edge of this number.
    Edge(Block, usize, Next),
    Close(Label),
    /// Ends the first arm of an `if`. `outer` was the label of `next` before the `if` stood in for it.
    SecondArm {
        label: Label,
        outer: Label,
        from: Block,
        edge: usize,
        next: Next,
        may_fall: bool,
    },
    CloseIf {
        label: Label,
        outer: Label,
        next: Next,
    },
}

#[derive(Clone, Copy)]
struct Labels {
    start: Label,
    repeat: Label,
    /// Where the stack was last empty before the block's values arrived on it.
    origin: Mark,
}

#[derive(Default)]
pub(super) struct Buffers {
    tasks: Vec<Task>,
    labels: Vec<Labels>,
}

struct Writer<'a> {
    input: Input<'a>,
    schedule: &'a Schedule,
    locals: &'a Locals,
    nesting: &'a Nesting,
    tasks: &'a mut Vec<Task>,
    labels: &'a mut [Labels],
    out: &'a mut Listing,
    results: &'a [Type],
    open_ifs: u32,
}

pub(super) fn write(
    input: Input,
    schedule: &Schedule,
    locals: &Locals,
    nesting: &Nesting,
    Buffers { tasks, labels }: &mut Buffers,
    out: &mut Listing,
) {
    let unset = Labels { start: Label::FUNCTION, repeat: Label::FUNCTION, origin: Mark::default() };
    refill(labels, input.body.blocks.len(), unset);
    let results = &input.unit.module.signature(input.func.ty).results[..];
    // A construct with several results would need a type of its own.
    let next = (results.len() <= 1).then_some(Target::Return);
    tasks.push(Task::Block(Block::ENTRY, next));
    let mut writer = Writer { input, schedule, locals, nesting, tasks, labels, out, results, open_ifs: 0 };
    schedule.shared.iter().for_each(|&constant| writer.store((constant, writer.local(constant))));
    while let Some(task) = writer.tasks.pop() {
        match task {
            Task::Block(block, next) => writer.block(block, next),
            Task::Edge(from, edge, next) => writer.edge(from, edge, next),
            Task::Close(label) => writer.out.close(label),
            Task::SecondArm { label, outer, from, edge, next, may_fall } => {
                if may_fall && (writer.out.is_reachable() || writer.out.is_targeted(label)) {
                    writer.out.open_else(label, writer.type_of(next));
                    writer.tasks.push(Task::CloseIf { label, outer, next });
                } else {
                    writer.close_if(label, outer, next);
                }
                writer.edge(from, edge, next);
            }
            Task::CloseIf { label, outer, next } => writer.close_if(label, outer, next),
        }
    }
    if next.is_none() {
        out.unreachable();
    }
}

impl Writer<'_> {
    fn block(&mut self, block: Block, mut next: Next) {
        let Input { body, graph, .. } = self.input;
        if graph.cfg.is_header(block) {
            let start = self.out.mark();
            next = self.open_followers(block, true, start, next);
            self.labels[block.index()].repeat = self.out.open_loop(self.type_of(next));
            self.tasks.push(Task::Close(self.labels[block.index()].repeat));
        }
        let piece = self.schedule.piece(block);
        self.steps(piece.steps.start, piece.split);
        let (terminator, edges) = (body.terminator(block), &body.blocks[block].edges);
        let op = body.op(terminator);
        let mut start = self.labels[block.index()].origin;
        let needs_start =
            op == Op::Switch || body.has_handlers(block) || self.nesting.followers(block, false).next().is_some();
        if needs_start && !piece.carries {
            start = self.out.mark();
        }
        next = self.open_followers(block, false, start, next);
        if body.has_handlers(block) {
            return self.guarded(block, start, next);
        }
        self.steps(piece.split, piece.steps.end);
        match op {
            Op::Jump => self.edge(block, 0, next),
            Op::Branch => self.branch(block, next),
            Op::Switch => self.switch(block, edges, start, next),
            Op::Return => self.go(Target::Return, next),
            _ => self.out.op(body, terminator),
        }
    }

    /// Opens a `block` for each follower, and returns what now comes next.
    fn open_followers(&mut self, block: Block, of_loop: bool, origin: Mark, mut next: Next) -> Next {
        for follower in self.nesting.followers(block, of_loop) {
            self.tasks.push(Task::Block(follower, next));
            next = Some(Target::Start(follower));
            let start = self.out.open_block(origin, self.type_of(next));
            self.labels[follower.index()] = Labels { start, repeat: start, origin };
            self.tasks.push(Task::Close(start));
        }
        next
    }

    fn type_of(&self, next: Next) -> BlockType {
        let Input { unit, body, .. } = self.input;
        match (next, self.results) {
            (Some(Target::Start(block)), _) => {
                unit.block_type(body, self.schedule.piece(block).arriving(&body.blocks[block].params))
            }
            (Some(Target::Return), &[result]) => BlockType::Result(unit.val_type(result)),
            _ => BlockType::Empty,
        }
    }

    fn label(&self, target: Target) -> Label {
        match target {
            Target::Start(block) => self.labels[block.index()].start,
            Target::Repeat(block) => self.labels[block.index()].repeat,
            Target::Return => Label::FUNCTION,
        }
    }

    #[inline]
    fn local(&self, value: Value) -> u32 {
        self.locals.of(value).expect("a value that is stored has a local")
    }

    fn steps(&mut self, start: u32, end: u32) {
        let body = self.input.body;

        for &step in &self.schedule.steps[start as usize..end as usize] {
            match step {
                Step::Op(value) => self.out.op(body, value),
                Step::Get(value, null_is_fine) => self.out.get(self.local(value), null_is_fine),
                Step::Tee(value, null_is_fine) => self.out.tee(self.local(value), null_is_fine),
                Step::Set(value) => self.out.set(self.local(value)),
                Step::Drop => self.out.discard(),
                Step::IfFailed => {
                    self.out.as_condition(body);
                    self.out.if_failed();
                }
                Step::Panic(value) => self.out.panic(value),
            }
        }
    }

    fn go(&mut self, target: Target, next: Next) {
        if Some(target) != next {
            self.out.br(self.label(target));
        }
    }

    /// Whether a copy would only store the zero that its local starts with.
    fn is_redundant(&self, (arg, to): (Value, u32)) -> bool {
        let body = self.input.body;
        let is_zero =
            || body.op(arg) == Op::RefNull || body.as_const(arg).is_some_and(|it| Const::zero(it.ty()) == Some(it));
        self.out.is_untouched(to) && is_zero()
    }

    fn store(&mut self, (constant, to): (Value, u32)) {
        self.out.op(self.input.body, constant);
        self.out.set(to);
    }

    /// The presets of a block that need code. Their locals count as written from here on.
    fn presets(&mut self, block: Block) -> Vec<(Value, u32)> {
        let presets: Vec<_> =
            self.locals.presets(self.input, block).filter(|&preset| !self.is_redundant(preset)).collect();
        presets.iter().for_each(|&(_, local)| self.out.touch(local));
        presets
    }

    /// The target of an edge that takes no code but a branch.
    fn direct(&self, from: Block, edge: &Edge) -> Option<Target> {
        let mut copies = copies(self.input, self.schedule, self.locals, from, edge);
        let is_bare = self.schedule.piece(edge.target).result.is_none() && copies.all(|copy| self.is_redundant(copy));
        self.nesting.target(self.input, from, edge).filter(|_| is_bare)
    }

    /// Passes the arguments, all at once by way of the stack, and goes to the edge's target.
    fn edge(&mut self, from: Block, index: usize, next: Next) {
        let body = self.input.body;
        let edge = &body.blocks[from].edges[index];
        if let Some(result) = self.schedule.piece(edge.target).result
            && body.op(body.terminator(from)) != Op::Jump
        {
            match self.locals.of(edge.args[result]) {
                Some(local) => self.out.get(local, false),
                None => self.out.op(body, edge.args[result]),
            }
        }
        let (input, schedule, locals) = (self.input, self.schedule, self.locals);
        let moves = || copies(input, schedule, locals, from, edge).filter_map(|(arg, to)| Some((locals.of(arg)?, to)));
        moves().for_each(|(source, _)| self.out.get(source, false));
        moves().rev().for_each(|(_, to)| self.out.set(to));
        let stacked = &schedule.piece(from).stacked;
        for &param in &schedule.stacked[stacked.start as usize..stacked.end as usize] {
            self.out.set(self.local(param));
        }
        for (arg, to) in copies(input, schedule, locals, from, edge).filter(|&(arg, _)| locals.of(arg).is_none()) {
            if !self.is_redundant((arg, to)) {
                self.store((arg, to));
            }
        }
        match self.nesting.target(input, from, edge) {
            Some(target) => self.go(target, next),
            None => self.tasks.push(Task::Block(edge.target, next)),
        }
    }

    fn branch(&mut self, block: Block, next: Next) {
        let Input { body, graph, func, .. } = self.input;
        let edges = &body.blocks[block].edges;
        self.out.as_condition(body);
        let presets = self.presets(block);
        let direct = [0, 1].map(|index| self.direct(block, &edges[index]));
        let falls = direct.map(|target| target.is_some() && target == next);
        let cold = [0, 1].map(|index| body.blocks[edges[index].target].cold);
        let weight = |index: usize| match self.nesting.target(self.input, block, &edges[index]) {
            Some(_) => 0,
            None => graph.weight(edges[index].target),
        };
        let inversion = self.out.inversion_cost();
        let exit = exit_to_take(self.input.unit, body, &graph.loops, block);

        // The edge that is taken when the condition, as it is written, holds.
        let first = match (direct, falls) {
            _ if let Some(exit) = exit.filter(|&exit| direct[1 - exit].is_none()) => exit,
            ([Some(_), Some(_)], [true, _]) => 1,
            ([Some(Target::Repeat(_)), Some(_)], _) | ([Some(_), Some(_)], [_, true]) => 0,
            ([Some(_), Some(Target::Repeat(_))], _) => 1,
            ([Some(_), Some(_)], _) => usize::from(inversion < 0),
            ([Some(target), None] | [None, Some(target)], _) => {
                let bare = usize::from(direct[0].is_none());
                // A `br_if` to where control would fall anyway saves a byte over an `if`, if the label is there.
                let is_free = self.out.is_certain(self.label(target)) && (bare == 0 || inversion <= 0);
                let is_deep = self.open_ifs >= MAX_IF_DEPTH;
                if !falls[bare] || is_free || is_deep { bare } else { 1 - bare }
            }
            _ if weight(0).max(weight(1)) > MAX_FIRST_ARM => usize::from(weight(0) > weight(1)),
            _ if cold[0] != cold[1] => usize::from(cold[1]),
            _ if inversion == 0 => usize::from(self.ends_here(&edges[1]) && !self.ends_here(&edges[0])),
            _ => usize::from(inversion < 0),
        };
        let second = 1 - first;
        if first == 1 {
            self.out.invert();
        }
        presets.into_iter().for_each(|preset| self.store(preset));
        let hint = branch_hint(body, block).filter(|_| !func.cold).map(|likely| likely == (first == 0));
        match (direct[first], direct[second]) {
            (Some(taken), other) => {
                self.out.br_if(self.label(taken), hint);
                match other {
                    Some(other) => self.go(other, next),
                    None => self.tasks.push(Task::Edge(block, second, next)),
                }
            }
            (None, other) => self.open_if(block, first, other.is_none().then_some(second), hint, next),
        }
    }

    /// Whether the edge leads to a block of its own that leaves the function.
    fn ends_here(&self, edge: &Edge) -> bool {
        self.input.body.blocks[edge.target].edges.is_empty()
            && self.input.graph.cfg.predecessors(edge.target).len() == 1
    }

    /// Begins an `if` for the edge `first`. Without a `second` edge, control otherwise falls through.
    fn open_if(&mut self, from: Block, first: usize, second: Option<usize>, hint: Hint, next: Next) {
        let label = self.out.open_if(hint);
        let inner = next.filter(|_| second.is_none() || self.open_ifs < MAX_IF_DEPTH);
        self.open_ifs += 1;
        let outer = next.map_or(Label::FUNCTION, |target| self.label(target));
        if let Some(Target::Start(block)) = inner
            && !self.out.is_certain(outer)
        {
            self.labels[block.index()].start = label;
        }
        self.tasks.push(match second {
            Some(edge) => Task::SecondArm { label, outer, from, edge, next, may_fall: inner.is_some() },
            None => Task::CloseIf { label, outer, next },
        });
        self.tasks.push(Task::Edge(from, first, inner));
    }

    fn close_if(&mut self, label: Label, outer: Label, next: Next) {
        self.out.close(label);
        self.open_ifs -= 1;
        if let Some(Target::Start(block)) = next {
            self.labels[block.index()].start = outer;
        }
    }

    /// An edge with copies gets a `block` of its own, which is followed by them.
    fn switch(&mut self, block: Block, edges: &[Edge], start: Mark, mut next: Next) {
        self.presets(block).into_iter().for_each(|preset| self.store(preset));
        let mut detours: FxHashMap<&Edge, Label> = FxHashMap::default();
        let mut labels = Vec::with_capacity(edges.len());
        for (index, edge) in edges.iter().enumerate() {
            labels.push(match self.direct(block, edge) {
                Some(target) => self.label(target),
                None => *detours.entry(edge).or_insert_with(|| {
                    let label = self.out.open_block(start, BlockType::Empty);
                    self.tasks.extend([Task::Edge(block, index, next.take()), Task::Close(label)]);
                    label
                }),
            });
        }
        self.out.br_table(labels);
    }

    /// Writes a call or throw that has handlers.
    fn guarded(&mut self, block: Block, origin: Mark, next: Next) {
        let body = self.input.body;
        let edges = &body.blocks[block].edges;
        let handler = |edge: &Edge| Some((edge.catch?, self.label(self.nesting.target(self.input, block, edge)?)));
        let handlers = edges.iter().filter_map(handler).collect();
        let normal = edges.first().filter(|edge| edge.catch.is_none()).map(|edge| edge.target);
        let ty = self.type_of(normal.map(Target::Start).or(next));
        let label = self.out.open_try(ty, handlers);
        let piece = self.schedule.piece(block);
        self.steps(piece.split, piece.steps.end);
        self.out.op(body, body.terminator(block));
        self.out.close(label);
        if let Some(normal) = normal {
            self.labels[normal.index()].origin = origin;
            self.tasks.push(Task::Block(normal, next));
        }
    }
}
