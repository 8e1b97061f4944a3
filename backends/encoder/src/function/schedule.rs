//! Turns each block into stack code.
//!
//! A block is emitted backwards. An operand stays on the stack when this is its first use to run, and either
//! everything between its definition and the use can run on top of it, or the definition can move past all that.
//! Effects and traps keep their order. A value with further uses is also kept with `local.tee`.

use super::Input;
use crate::refill;
use reed_mir::*;
use std::ops::Range;

/// One instruction of stack code, with values standing for locals.
#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    /// An instruction or constant.
    Op(Value),
    /// The flag says whether the user also takes a nullable reference.
    Get(Value, bool),
    Tee(Value, bool),
    Set(Value),
    Drop,
    /// Tests the condition of a `panic_if`, and begins its cold arm.
    IfFailed,
    /// Calls the function of a `panic_if`, and ends the arm.
    Panic(Value),
}

/// The stack code of one block, which ends with the operands of its terminator.
#[derive(Clone, Debug, Default)]
pub(super) struct Piece {
    pub(super) steps: Range<u32>,
    /// The first step of the terminator's operands.
    pub(super) split: u32,
    /// The parameters of a jump's target whose values are left on the stack, top first.
    pub(super) stacked: Range<u32>,
    /// The parameter of a merge that arrives on the stack, as the result of a construct.
    pub(super) result: Option<usize>,
    /// Whether it is a landing block, all of whose parameters arrive on the stack.
    pub(super) lands: bool,
    /// Whether a value that arrived on the stack is still there at `split`.
    pub(super) carries: bool,
}

impl Piece {
    /// The parameters that arrive on the stack, bottom first.
    pub(super) fn arriving<'a>(&self, params: &'a [Value]) -> &'a [Value] {
        match self.result {
            Some(index) => &params[index..=index],
            None if self.lands => params,
            None => &[],
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Schedule {
    /// The blocks' code, in the order of the graph.
    pub(super) steps: Vec<Step>,
    pub(super) stacked: Vec<Value>,
    pieces: Vec<Piece>,
    /// For each value, its uses as an operand in its own block that are yet to be emitted.
    waiting: Vec<u32>,
    /// For each value, whether it is a constant that is read from a local.
    shared: Vec<bool>,
    /// The classes of each instruction of the block; none once it is emitted.
    classes: Vec<u8>,
    /// What is left to emit, each with the greatest [`Scheduler::floor`] up to and including it.
    tasks: Vec<(Task, u32)>,
}

/// Unless size is the goal, a shorter constant stays an immediate, which is best for an engine's first tier.
const MIN_SHARED_BYTES: usize = 9;
/// More would crowd the variables out of the short local indices.
const MAX_SHARED: usize = 32;

const PENDING: usize = 0;
/// Traps, panics and writes, which never pass each other.
const ORDERED: usize = 1;
const READS: usize = 2;
const WRITES: usize = 3;

#[derive(Clone, Copy, Debug)]
enum Task {
    /// Puts a value on the stack. One that is `guarded` runs in a cold arm or under handlers.
    Operand {
        value: Value,
        null_is_fine: bool,
        guarded: bool,
    },
    /// Leaves a jump's argument on the stack if it can, and otherwise to the edge's copies.
    Argument {
        value: Value,
        param: Value,
    },
    /// Emits as statements the instructions from this place on.
    Statements(u32),
    /// Emits a value that lies on the stack while statements run, with its `local.tee` if it has one.
    Beneath(Value, Option<Step>),
    IfFailed,
}

impl Schedule {
    pub(super) fn compute(&mut self, input: Input) {
        self.steps.clear();
        self.stacked.clear();
        refill(&mut self.pieces, input.body.blocks.len(), Piece::default());
        refill(&mut self.waiting, input.body.value_count(), 0);
        for &block in &input.graph.order {
            let from = input.graph.cfg.predecessors(block);
            self.pieces[block.index()].lands = matches!(from, [only] if input.body.has_handlers(only.block));
            self.pieces[block.index()].result = choose_result(input, block);
        }
        self.share_constants(input);
        for &block in &input.graph.order {
            let data = &input.body.blocks[block];
            let bottom = self.piece(block).arriving(&data.params).first().copied();
            Scheduler { input, out: self, block, insts: &data.insts, bottom, cursors: [data.insts.len(); 4] }.run();
        }
    }

    /// Begins the entry by putting in locals the long constants that are used often enough to pay for that.
    fn share_constants(&mut self, Input { unit, body, usage, .. }: Input) {
        refill(&mut self.shared, body.value_count(), false);
        let shortest = if unit.options.goal == Goal::Size { 3 } else { MIN_SHARED_BYTES };
        for &value in usage.constants().iter().filter(|&&value| usage.uses(value) > 1) {
            let size = body.as_const(value).map_or(0, encoded_size);
            if size >= shortest
                && (size - 2) * usage.uses(value) as usize > size + 4
                && self.steps.len() < 2 * MAX_SHARED
            {
                self.shared[value.index()] = true;
                self.steps.extend([Step::Op(value), Step::Set(value)]);
            }
        }
    }

    #[inline]
    pub(super) fn piece(&self, block: Block) -> &Piece {
        &self.pieces[block.index()]
    }
}

/// The parameter of a merge, if any, that takes fewer bytes as a result than in a local.
fn choose_result(Input { body, graph, usage, .. }: Input, block: Block) -> Option<usize> {
    let (params, from) = (&body.blocks[block].params, graph.cfg.predecessors(block));
    let is_switch = |from: &Predecessor| body.op(body.terminator(from.block)) == Op::Switch;
    if params.is_empty() || from.len() < 2 || graph.cfg.is_header(block) || from.iter().any(is_switch) {
        return None;
    }
    let saving = |index: usize| {
        let on_edge = |from: &Predecessor| {
            let edges = &body.blocks[from.block].edges;
            let arg = edges[from.edge as usize].args[index];
            match (usage.place(arg), edges.len()) {
                (None, _) => 2,
                (Some((home, _)), 1) if home == from.block && usage.uses(arg) == 1 => 2,
                (_, 1) => -2,
                _ => -4,
            }
        };
        from.iter().map(on_edge).sum::<i64>() + if usage.uses(params[index]) == 1 { 1 } else { -1 }
    };
    let used = (0..params.len()).filter(|&index| usage.uses(params[index]) > 0);
    used.map(|index| (saving(index), index)).max().filter(|&(saving, _)| saving > 0).map(|(_, index)| index)
}

struct Scheduler<'a> {
    input: Input<'a>,
    out: &'a mut Schedule,
    block: Block,
    insts: &'a [Value],
    /// The lowest value that arrives on the stack, until an operand takes it.
    bottom: Option<Value>,
    /// For each class, a place from which on no instruction of it is left.
    cursors: [usize; 4],
}

impl Scheduler<'_> {
    fn run(mut self) {
        let (start, first_stacked) = (self.out.steps.len(), self.out.stacked.len());
        let arriving = self.out.piece(self.block).arriving(&self.input.body.blocks[self.block].params);
        self.classify();
        self.terminator();
        self.drain();
        let operands = self.out.steps.len() - start;
        let carries = !arriving.is_empty() && self.bottom.is_none();
        self.push(Task::Statements(0), 0);
        self.drain();
        let taken = usize::from(!arriving.is_empty() && self.bottom.is_none());
        arriving[taken..].iter().for_each(|&param| self.store(param));
        self.out.steps[start..].reverse();

        let end = self.out.steps.len();
        let piece = &mut self.out.pieces[self.block.index()];
        piece.steps = if self.block == Block::ENTRY { 0 } else { start as u32 }..end as u32;
        piece.split = (end - operands) as u32;
        piece.stacked = first_stacked as u32..self.out.stacked.len() as u32;
        piece.carries = carries;
    }

    fn classify(&mut self) {
        let Input { body, usage, .. } = self.input;
        self.out.classes.clear();
        for &inst in self.insts {
            let op = body.op(inst);
            if op == Op::Pick || !usage.is_needed(body, inst) {
                self.out.classes.push(0);
                continue;
            }
            let effects = op.effects();
            let ordered = effects.is_observable() || effects.traps();
            self.out.classes.push(
                1 << PENDING
                    | u8::from(ordered) << ORDERED
                    | u8::from(effects.reads()) << READS
                    | u8::from(effects.writes()) << WRITES,
            );
            body.args(inst).iter().for_each(|&arg| self.expect_use(arg));
        }
    }

    #[inline]
    fn expect_use(&mut self, value: Value) {
        self.out.waiting[value.index()] += 1;
    }

    fn terminator(&mut self) {
        let Input { body, usage, .. } = self.input;
        let terminator = body.terminator(self.block);
        self.out.classes[self.insts.len() - 1] = 0;
        if body.op(terminator) != Op::Jump {
            return self.operands(terminator, body.args(terminator), body.has_handlers(self.block));
        }
        let Edge { target, args, .. } = &body.blocks[self.block].edges[0];
        let result = self.out.piece(*target).result;
        if let Some(index) = result {
            self.expect_use(args[index]);
            self.operand(args[index], false, false);
        }
        let first = self.out.tasks.len();
        for (index, (&value, &param)) in args.iter().zip(&body.blocks[*target].params).enumerate() {
            let is_own = self.own_place(value).is_some() || self.bottom == Some(value);
            if is_own && usage.uses(param) > 0 && usage.uses(value) == 1 && result != Some(index) {
                self.out.tasks.push((Task::Argument { value, param }, self.floor(value)));
            }
        }
        self.out.tasks[first..].sort_by_key(|&(_, floor)| floor);
        let below = self.out.tasks[..first].last().map_or(0, |&(_, floor)| floor);
        self.out.tasks[first..].iter_mut().for_each(|(_, floor)| *floor = below.max(*floor));
    }

    /// The place of an instruction of this block that yields one value.
    #[inline]
    fn own_place(&self, value: Value) -> Option<usize> {
        let (_, place) = self.input.usage.place(value).filter(|&(block, _)| block == self.block)?;
        (!matches!(self.input.body.op(value), Op::Param | Op::Pick)).then_some(place)
    }

    /// How much of the block must have run before `value` can be put on the stack: 1 if nothing, else its place plus 2.
    #[inline]
    fn floor(&self, value: Value) -> u32 {
        match self.input.usage.place(value) {
            Some((block, place)) if block == self.block && self.input.body.op(value) != Op::Param => place as u32 + 2,
            _ => 1,
        }
    }

    /// The greatest floor of what will be on the stack below the current operand; 0 if nothing will.
    #[inline]
    fn floor_below(&self) -> u32 {
        self.out.tasks.last().map_or(0, |&(_, floor)| floor)
    }

    #[inline]
    fn push(&mut self, task: Task, floor: u32) {
        self.out.tasks.push((task, floor.max(self.floor_below())));
    }

    #[inline]
    fn operand(&mut self, value: Value, null_is_fine: bool, guarded: bool) {
        self.push(Task::Operand { value, null_is_fine, guarded }, self.floor(value));
    }

    #[inline]
    fn operands(&mut self, inst: Value, args: &[Value], guarded: bool) {
        let op = self.input.body.op(inst);
        match *args {
            [a, b] if op.effects().commutes() && self.comes_first(b, a) => {
                self.operand(b, false, guarded);
                self.operand(a, false, guarded);
            }
            _ => {
                let mut null_is_fine = takes_null_first(op);
                args.iter().for_each(|&arg| self.operand(arg, std::mem::take(&mut null_is_fine), guarded));
            }
        }
    }

    #[inline]
    fn comes_first(&self, value: Value, other: Value) -> bool {
        self.bottom == Some(value)
            || (self.bottom != Some(other) && (2..self.floor(other)).contains(&self.floor(value)))
    }

    /// One more than the place of the last instruction of a class that is yet to be emitted.
    #[inline]
    fn end_of(&mut self, class: usize) -> usize {
        let cursor = &mut self.cursors[class];
        while *cursor > 0 && self.out.classes[*cursor - 1] & 1 << class == 0 {
            *cursor -= 1;
        }
        *cursor
    }

    fn drain(&mut self) {
        while let Some((task, _)) = self.out.tasks.pop() {
            match task {
                Task::Operand { value, null_is_fine, guarded } => self.produce(value, null_is_fine, guarded),
                Task::Argument { value, param } => {
                    if self.keep_on_stack(value, None, false) {
                        self.out.stacked.push(param);
                    }
                }
                Task::Statements(from) => {
                    let end = self.end_of(PENDING);
                    if end > from as usize {
                        self.push(task, 0);
                        self.statement(end - 1);
                    }
                }
                Task::Beneath(value, tee) => {
                    self.out.steps.extend(tee);
                    if self.input.body.op(value) != Op::Param {
                        self.compute(value, false);
                    }
                }
                Task::IfFailed => self.out.steps.push(Step::IfFailed),
            }
        }
    }

    #[inline]
    fn produce(&mut self, value: Value, null_is_fine: bool, guarded: bool) {
        self.out.waiting[value.index()] -= 1;
        if self.input.usage.place(value).is_none() && !self.out.shared[value.index()] {
            return self.out.steps.push(Step::Op(value));
        }
        let tee = (self.input.usage.uses(value) > 1).then_some(Step::Tee(value, null_is_fine));
        if self.out.waiting[value.index()] > 0 || !self.keep_on_stack(value, tee, guarded) {
            self.out.steps.push(Step::Get(value, null_is_fine));
        }
    }

    /// Arranges for `value` to be on top of the stack here without being read from a local, if that is possible.
    #[inline]
    fn keep_on_stack(&mut self, value: Value, tee: Option<Step>, guarded: bool) -> bool {
        if self.bottom == Some(value) && !guarded && self.floor_below() == 0 {
            self.bottom = None;
            return self.run_on_top(value, 0, tee);
        }
        let Some(place) = self.own_place(value) else { return false };
        let classes = self.out.classes[place];
        if classes == 0 || (guarded && (classes != 1 << PENDING || tee.is_some())) {
            return false;
        }
        if self.end_of(PENDING) > place + 1 && !guarded {
            if self.floor_below() < place as u32 + 2 {
                return self.run_on_top(value, place + 1, tee);
            }
            let mut passes = |own: usize, other: usize| classes & 1 << own != 0 && self.end_of(other) > place + 1;
            if passes(ORDERED, ORDERED) || passes(READS, WRITES) || passes(WRITES, READS) {
                return false;
            }
        }
        self.out.steps.extend(tee);
        self.compute(value, guarded);
        true
    }

    /// Leaves `value` on the stack while the instructions from the place `from` on run.
    fn run_on_top(&mut self, value: Value, from: usize, tee: Option<Step>) -> bool {
        self.push(Task::Beneath(value, tee), self.floor(value));
        self.push(Task::Statements(from as u32), 0);
        true
    }

    fn statement(&mut self, place: usize) {
        let (body, inst) = (self.input.body, self.insts[place]);
        match body.ty(inst) {
            Type::Void => {}
            Type::Tuple => self.store_results(place),
            _ => self.store(inst),
        }
        self.compute(inst, false);
    }

    #[inline]
    fn store(&mut self, value: Value) {
        self.out.steps.push(if self.input.usage.uses(value) > 0 { Step::Set(value) } else { Step::Drop });
    }

    fn store_results(&mut self, place: usize) {
        let Input { unit, body, usage, .. } = self.input;
        let call = self.insts[place];
        let signature = typing::signature(unit.module, body.op(call), body.imm(call), &[]);
        let mut readers = vec![Values::new(); signature.map_or(0, |signature| signature.results.len())];
        for &pick in self.insts[place + 1..].iter().take_while(|&&inst| body.op(inst) == Op::Pick) {
            if let (Imm::Index(index), 1..) = (body.imm(pick), usage.uses(pick)) {
                readers[index as usize].push(pick);
            }
        }
        for picks in readers {
            self.out.steps.push(picks.first().map_or(Step::Drop, |&pick| Step::Set(pick)));
            self.out.steps.extend(picks.iter().skip(1).map(|&pick| Step::Tee(pick, false)));
        }
    }

    #[inline]
    fn compute(&mut self, inst: Value, guarded: bool) {
        let Input { body, usage, .. } = self.input;
        if let Some((_, place)) = usage.place(inst) {
            self.out.classes[place] = 0;
        }
        match (body.op(inst), body.args(inst)) {
            (Op::PanicIf, [failed, operands @ ..]) => {
                self.out.steps.push(Step::Panic(inst));
                self.operand(*failed, false, false);
                self.push(Task::IfFailed, 0);
                self.operands(inst, operands, true);
            }
            (_, args) => {
                self.out.steps.push(Step::Op(inst));
                self.operands(inst, args, guarded);
            }
        }
    }
}

fn encoded_size(constant: Const) -> usize {
    1 + match constant {
        Const::I32(_) | Const::I64(_) => {
            let number = constant.as_int().unwrap_or_default();
            (65 - (number ^ number >> 63).leading_zeros() as usize).div_ceil(7)
        }
        Const::F32(_) => 4,
        Const::F64(_) => 8,
        Const::V128(_) => 17,
    }
}

/// Whether the op's first operand is a reference whose nullability does not show in its result.
#[inline]
fn takes_null_first(op: Op) -> bool {
    matches!(op.effects().region, Region::Field | Region::Element)
        || matches!(op, Op::ArrayLen | Op::RefEq | Op::RefTest)
}
