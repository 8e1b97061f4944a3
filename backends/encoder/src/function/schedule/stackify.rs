//! Turns each block into stack code.
//!
//! A block is emitted backwards. An operand stays on the stack when this is its first use to run, and either
//! everything between its definition and the use can run on top of it, or the definition can move past all that.
//! Effects and traps keep their order. A value with further uses is also kept with `local.tee`.

use super::{Input, Schedule, Step};
use crate::refill;
use crate::usage::Entry;
use reed_mir::*;
use smallvec::SmallVec;

/// A deeper expression is cut with a local, which bounds the recursion here and in the tools that read the code.
const MAX_DEPTH: u32 = 100;
/// Unless size is the goal, a shorter constant stays an immediate, which is best for an engine's first tier.
const MIN_SHARED_BYTES: usize = 9;
/// More shared constants would crowd the variables out of the short local indices.
const MAX_SHARED: usize = 32;

const PENDING: usize = 0;
/// Traps, panics and writes, which never pass each other.
const ORDERED: usize = 1;
const READS: usize = 2;
const WRITES: usize = 3;

#[derive(Debug, Default)]
pub(super) struct Buffers {
    /// For each value, the uses as an operand in its own block that are emitted.
    emitted: Vec<u32>,
    /// The classes of each instruction of the block; none once it is emitted.
    classes: Vec<u8>,
    /// The floors of the operands of the instructions that are being emitted and have more than two.
    floors: Vec<u32>,
}

/// The surroundings of an operand.
#[derive(Clone, Copy)]
struct Spot {
    /// The greatest rank in this block among what will be on the stack below it, at least 1; 0 if nothing will be.
    floor: u32,
    depth: u32,
    /// Whether it runs in a cold arm or under handlers, where only pure code with no other use may move.
    guarded: bool,
}

impl Spot {
    const STATEMENT: Spot = Spot { floor: 0, depth: 0, guarded: false };

    #[inline]
    fn above(self, rank: u32) -> Spot {
        Spot { floor: self.floor.max(rank), ..self }
    }
}

struct Stackifier<'a> {
    input: Input<'a>,
    out: &'a mut Schedule,
    block: Block,
    insts: &'a [Value],
    /// The lowest value that arrives on the stack, until an operand takes it.
    bottom: Option<Value>,
    /// For each class, a place from which on no instruction of it is left.
    cursors: [usize; 4],
}

pub(super) fn run(input: Input, out: &mut Schedule) {
    refill(&mut out.buffers.emitted, input.body.value_count(), 0);
    for &block in &input.graph.order {
        let data = &input.body.blocks[block];
        let arriving = out.piece(block).arriving(&data.params);
        let (bottom, cursors) = (arriving.first().copied(), [data.insts.len() - 1; 4]);
        Stackifier { input, out, block, insts: &data.insts, bottom, cursors }.block(arriving);
    }
}

impl Stackifier<'_> {
    fn block(mut self, arriving: &[Value]) {
        let (start, first_stacked) = (self.out.steps.len(), self.out.stacked.len());
        self.classify();
        self.terminator();
        let operands = self.out.steps.len() - start;
        let carries = !arriving.is_empty() && self.bottom.is_none();
        self.statements(0, Spot::STATEMENT);
        let taken = usize::from(!arriving.is_empty() && self.bottom.is_none());
        arriving[taken..].iter().for_each(|&param| self.store(param));
        self.out.steps[start..].reverse();

        let end = self.out.steps.len();
        let piece = &mut self.out.pieces[self.block.index()];
        piece.steps = start as u32..end as u32;
        piece.split = (end - operands) as u32;
        piece.stacked = first_stacked as u32..self.out.stacked.len() as u32;
        piece.carries = carries;
    }

    fn classify(&mut self) {
        let Input { body, usage, .. } = self.input;
        self.out.buffers.classes.clear();
        self.out.buffers.classes.extend(self.insts.iter().map(|&inst| {
            let (op, effects) = (body.op(inst), body.op(inst).effects());
            let ordered = effects.is_observable() || effects.traps();
            let classes = 1 << PENDING
                | u8::from(ordered) << ORDERED
                | u8::from(effects.reads()) << READS
                | u8::from(effects.writes()) << WRITES;
            if op != Op::Pick && (ordered || usage.uses(inst) > 0) { classes } else { 0 }
        }));
    }

    fn terminator(&mut self) {
        let Input { body, usage, .. } = self.input;
        let terminator = self.insts[self.insts.len() - 1];
        if body.op(terminator) != Op::Jump {
            let mut spot = Spot::STATEMENT;
            if body.has_handlers(self.block) {
                // The operands go inside a `try_table`, which must catch nothing else and cannot take a value from outside.
                let calls = |&inst: &Value| body.op(inst).is_call() || body.op(inst) == Op::PanicIf;
                spot = Spot { guarded: self.insts[..self.insts.len() - 1].iter().any(calls), ..spot.above(1) };
            }
            return self.operands(body.args(terminator), false, spot);
        }

        // The arguments that are computed here stay on the stack if they can; the edge copies the others.
        let Edge { target, args, .. } = &body.blocks[self.block].edges[0];
        let result = self.out.piece(*target).result;
        let mut own: SmallVec<[(u32, Value, Value); 8]> = SmallVec::new();
        for (index, (&arg, &param)) in args.iter().zip(&body.blocks[*target].params).enumerate() {
            if usage.entry(arg).is_in(self.block)
                && usage.uses(arg) == 1
                && usage.uses(param) > 0
                && result != Some(index)
            {
                own.push((self.rank(arg), arg, param));
            }
        }
        own.sort_by_key(|&(rank, ..)| rank);
        let spot = Spot::STATEMENT.above(result.map_or(0, |index| self.rank(args[index])));
        // The result is an operand like any other, except that `Usage` does not count it as one.
        if let Some(arg) = result.map(|index| args[index]).filter(|&arg| usage.entry(arg).is_in(self.block)) {
            self.count(arg, u32::MAX);
        }
        while let Some((_, arg, param)) = own.pop() {
            if self.keep_on_stack(arg, usage.entry(arg), None, spot.above(own.last().map_or(0, |&(rank, ..)| rank))) {
                self.out.stacked.push(param);
            }
        }
        result.into_iter().for_each(|index| self.operand(args[index], false, Spot::STATEMENT));
    }

    /// Adds to the emitted uses of a value, wrapping, and gives their number.
    #[inline]
    fn count(&mut self, value: Value, uses: u32) -> u32 {
        let emitted = &mut self.out.buffers.emitted[value.index()];
        *emitted = emitted.wrapping_add(uses);
        *emitted
    }

    /// How much of the block must have run before `value` can be put on the stack.
    #[inline]
    fn rank(&self, value: Value) -> u32 {
        let entry = self.input.usage.entry(value);
        if entry.is_in(self.block) { entry.rank } else { 1 }
    }

    /// One more than the place of the last instruction of a class that is yet to be emitted.
    #[inline]
    fn end_of(&mut self, class: usize) -> usize {
        let left = &self.out.buffers.classes[..self.cursors[class]];
        self.cursors[class] = left.iter().rposition(|classes| classes & 1 << class != 0).map_or(0, |place| place + 1);
        self.cursors[class]
    }

    /// Emits the instructions from the place `from` on, each leaving the stack as it was.
    fn statements(&mut self, from: usize, spot: Spot) {
        while self.end_of(PENDING) > from {
            let place = self.cursors[PENDING] - 1;
            match self.input.body.ty(self.insts[place]) {
                Type::Void => {}
                Type::Tuple => self.store_results(place, None),
                _ => self.store(self.insts[place]),
            }
            self.compute(place, spot);
        }
    }

    #[inline]
    fn store(&mut self, value: Value) {
        self.out.steps.push(if self.input.usage.uses(value) > 0 { Step::Set(value) } else { Step::Drop });
    }

    /// Takes the results of a call off the stack, except for a first one that is `kept`.
    fn store_results(&mut self, place: usize, kept: Option<Value>) {
        let Input { unit, body, usage, .. } = self.input;
        let call = self.insts[place];
        let signature = typing::signature(unit.module, body.op(call), body.imm(call), &[]);
        let mut readers = vec![Values::new(); signature.map_or(0, |signature| signature.results.len())];
        for &pick in self.insts[place + 1..].iter().take_while(|&&inst| body.op(inst) == Op::Pick) {
            if let (Imm::Index(index), 1..) = (body.imm(pick), usage.uses(pick)) {
                readers[index as usize].push(pick);
            }
        }
        for (index, picks) in readers.iter().enumerate() {
            if index == 0 && kept.is_some() {
                self.out
                    .steps
                    .extend(picks.iter().filter(|&&pick| Some(pick) != kept).map(|&pick| Step::Tee(pick, false)));
                continue;
            }
            self.out.steps.push(picks.first().map_or(Step::Drop, |&pick| Step::Set(pick)));
            self.out.steps.extend(picks.iter().skip(1).map(|&pick| Step::Tee(pick, false)));
        }
    }

    fn compute(&mut self, place: usize, spot: Spot) {
        let (body, inst) = (self.input.body, self.insts[place]);
        let (op, spot) = (body.op(inst), Spot { depth: spot.depth + 1, ..spot });
        self.out.buffers.classes[place] = 0;
        match (op, body.args(inst)) {
            (Op::PanicIf, &[failed, ref operands @ ..]) => {
                self.out.steps.push(Step::Panic(inst));
                self.operands(operands, false, Spot { guarded: true, ..spot });
                self.out.steps.push(Step::IfFailed);
                self.operand(failed, false, spot);
            }
            (_, &[a, b]) if op.effects().commutes() => {
                self.out.steps.push(Step::Op(inst));
                let (a_rank, b_rank) = (self.rank(a), self.rank(b));
                let swaps = self.bottom == Some(b) || (self.bottom != Some(a) && (2..a_rank).contains(&b_rank));
                let (first, rank, second) = if swaps { (b, b_rank, a) } else { (a, a_rank, b) };
                self.operand(second, false, spot.above(rank));
                self.operand(first, false, spot);
            }
            (_, args) => {
                self.out.steps.push(Step::Op(inst));
                self.operands(args, takes_null_first(op), spot);
            }
        }
    }

    #[inline]
    fn operands(&mut self, args: &[Value], first_takes_null: bool, spot: Spot) {
        let Some((&first, rest)) = args.split_first() else { return };
        if let [second] = *rest {
            self.operand(second, false, spot.above(self.rank(first)));
        } else if !rest.is_empty() {
            let mut floor = 0;
            for &arg in &args[..rest.len()] {
                floor = floor.max(self.rank(arg));
                self.out.buffers.floors.push(floor);
            }
            for &arg in rest.iter().rev() {
                let floor = self.out.buffers.floors.pop().unwrap_or_default();
                self.operand(arg, false, spot.above(floor));
            }
        }
        self.operand(first, first_takes_null, spot);
    }

    /// Puts a value on the stack.
    #[inline]
    fn operand(&mut self, value: Value, null_is_fine: bool, spot: Spot) {
        let entry = self.input.usage.entry(value);
        if entry.is_constant() {
            let may_share = entry.uses > 1
                && (self.input.body.ty(value) != Type::I32 || self.input.unit.options.goal == Goal::Size);
            let step = if may_share && self.share(value) { Step::Get(value, false) } else { Step::Op(value) };
            return self.out.steps.push(step);
        }
        let tee = (entry.uses > 1).then_some(Step::Tee(value, null_is_fine));
        let is_first_use = entry.is_in(self.block) && self.count(value, 1) == entry.own_uses;
        if !is_first_use || !self.keep_on_stack(value, entry, tee, spot) {
            self.out.steps.push(Step::Get(value, null_is_fine));
        }
    }

    /// Whether a constant is long enough, and used often enough, to be read from a local.
    fn share(&mut self, value: Value) -> bool {
        let Input { unit, body, usage, .. } = self.input;
        let size = body.as_const(value).map_or(0, encoded_size);
        let shortest = if unit.options.goal == Goal::Size { 3 } else { MIN_SHARED_BYTES };
        if size < shortest || (size - 2) * usage.uses(value) as usize <= size + 4 {
            return false;
        }
        if self.out.shared.len() < MAX_SHARED && !self.out.shared.contains(&value) {
            self.out.shared.push(value);
        }
        self.out.shared.contains(&value)
    }

    /// Has a value of this block on top of the stack here without reading a local, if that is possible.
    fn keep_on_stack(&mut self, value: Value, entry: Entry, tee: Option<Step>, spot: Spot) -> bool {
        let beneath = Spot { depth: spot.depth + 1, ..spot.above(entry.rank) };
        if spot.depth >= MAX_DEPTH {
            return false;
        }
        let Some(place) = (entry.rank as usize).checked_sub(2) else {
            let is_taken = self.bottom == Some(value) && !spot.guarded && spot.floor == 0;
            if is_taken {
                self.bottom = None;
                self.statements(0, beneath);
                self.out.steps.extend(tee);
            }
            return is_taken;
        };
        let classes = self.out.buffers.classes[place];
        if classes == 0 {
            return !spot.guarded && self.keep_first_result(value, tee, spot);
        }
        if spot.guarded && (classes != 1 << PENDING || tee.is_some()) {
            return false;
        }
        if !spot.guarded && self.end_of(PENDING) > place + 1 {
            let mut passes = |own: usize, other: usize| classes & 1 << own != 0 && self.end_of(other) > place + 1;
            if spot.floor < entry.rank {
                self.statements(place + 1, beneath);
            } else if passes(ORDERED, ORDERED) || passes(READS, WRITES) || passes(WRITES, READS) {
                return false;
            }
        }
        self.out.steps.extend(tee);
        self.compute(place, spot);
        true
    }

    /// Of a call's several results the first is lowest, so it can stay where the call leaves it.
    fn keep_first_result(&mut self, value: Value, tee: Option<Step>, spot: Spot) -> bool {
        let body = self.input.body;
        let (Op::Pick, Imm::Index(0), &[call]) = (body.op(value), body.imm(value), body.args(value)) else {
            return false;
        };
        let (rank, place) = (self.rank(call), self.rank(call) as usize - 2);
        if spot.floor >= rank || self.out.buffers.classes[place] == 0 {
            return false;
        }
        self.statements(place + 1, Spot { depth: spot.depth + 1, ..spot.above(self.rank(value)) });
        self.out.steps.extend(tee);
        self.store_results(place, Some(value));
        self.compute(place, spot);
        true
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
