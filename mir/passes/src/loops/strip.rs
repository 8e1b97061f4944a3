//! Puts a faster loop, which does several rounds at a time, in front of a simple one, which is left the remainder.

use super::copies::Mapping;
use super::{Counted, Counter, Form, Nest, Shape};
use crate::prove::true_op;
use crate::util::{Cursor, int_type, operands};
use reed_mir::arith::{self, Binary, Compare};
use reed_mir::*;

/// A counted loop whose header ends in the test, and whose other branches can only leave it.
pub(super) struct Simple<'a> {
    pub nest: &'a Nest,
    pub shape: Shape,
    pub counted: Counted,
    /// What each round adds to the counter, which moves toward the bound.
    pub stride: i128,
    pub counters: Vec<Counter>,
    pub params: Values,
    pub first: Values,
    pub next: Values,
    /// The instructions of a round, without its branches and its jump.
    pub work: Vec<Value>,
    pub exits: Vec<Exit>,
}

/// A way out of a loop other than its test.
pub(super) struct Exit {
    /// How much of the round's work comes before it.
    pub after: usize,
    pub condition: Value,
    pub leaves_if_zero: bool,
}

/// The test for entering the faster loop, and how far that moves the counter.
pub(super) struct Entry {
    pub condition: Value,
    pub span: Value,
}

impl<'a> Simple<'a> {
    pub fn find(body: &Body, nest: &'a Nest, shape: Shape) -> Option<Simple<'a>> {
        let counted = Counted::find(body, nest, &shape).filter(|counted| counted.test == shape.header)?;
        let (mut work, mut exits) = (Vec::new(), Vec::new());
        for &block in &shape.blocks {
            let data = &body.blocks[block];
            let (&last, insts) = data.insts.split_last()?;
            work.extend(insts);
            let leaves = |edge: usize| !nest.loops.contains(shape.id, data.edges[edge].target);
            match body.op(last) {
                _ if block == shape.header => {}
                _ if !data.params.is_empty() => return None,
                Op::Jump if block == shape.latch => {}
                Op::Branch if block != shape.latch && leaves(0) != leaves(1) => {
                    exits.push(Exit { after: work.len(), condition: body.args(last)[0], leaves_if_zero: leaves(1) });
                }
                _ => return None,
            }
        }
        let rises = matches!(counted.how, Compare::Lt | Compare::Le);
        let stride = counted
            .counter
            .stride(body)
            .filter(|stride| (1..1 << 16).contains(&if rises { *stride } else { -stride }))?;
        if shape.header == shape.latch || !(0..1 << 16).contains(&(counted.offset * stride.signum())) {
            return None;
        }
        let params = body.blocks[shape.header].params.clone();
        let (first, next) = (shape.entry(body).args.clone(), shape.back(body).args.clone());
        let counters = params.iter().filter_map(|&param| Counter::of(body, nest, &shape, param)).collect();
        Some(Simple { nest, shape, counted, stride, counters, params, first, next, work, exits })
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        self.nest.is_invariant(self.shape.id, value)
    }

    pub fn counter(&self, param: Value) -> Option<&Counter> {
        self.counters.iter().find(|counter| counter.param == param)
    }

    /// Emits `values`, one for each parameter, with the counters moved on by some rounds.
    pub fn advanced(&self, c: &mut Cursor, values: &[Value], rounds: u32) -> Values {
        let mut values = Values::from_slice(values);
        for counter in &self.counters {
            let ty = IntType::of(c.body.ty(counter.param), false);
            let amount = arith::with_constant(c, Binary::Mul.op(ty), ty, counter.step, rounds.into());
            let op = if counter.subtracts { Binary::Sub } else { Binary::Add };
            values[counter.index] = c.op(op.op(ty), &[values[counter.index], amount]);
        }
        values
    }

    /// What each round adds to an `i32`, if that is a constant.
    pub fn stride_of(&self, body: &mut Body, value: Value) -> Option<i32> {
        Form::of(body, value).stride(body, self.nest, &self.shape)
    }

    /// A mapping in which the loop's parameters have these values.
    pub fn bind(&self, values: &[Value]) -> Mapping {
        let mut mapping = Mapping::default();
        mapping.values.extend(self.params.iter().copied().zip(values.iter().copied()));
        mapping
    }

    /// Emits a sum of counters and invariants, without its checks, for the round that `mapping` binds.
    pub fn compute(&self, c: &mut Cursor, mapping: &mut Mapping, value: Value) -> Value {
        if self.is_invariant(value) || mapping.values.contains_key(&value) {
            return mapping.value(value);
        }
        Values::from_slice(c.body.args(value)).into_iter().for_each(|arg| _ = self.compute(c, mapping, arg));
        let copy = mapping.copy(c.body, value);
        if let Some(op) = true_op(c.body.op(copy)) {
            c.body.replace(copy, op.op(int_type(c.body, copy)), Imm::None, &operands::<2>(c.body, copy));
        }
        c.insts.push(copy);
        copy
    }

    /// Emits the test that the loop has at least `least` rounds left, and the span of all whole `chunk`s of them.
    pub fn entry(&self, c: &mut Cursor, chunk: u32, least: u32) -> Entry {
        let Counted { counter, how, ty, bound, offset, .. } = self.counted;
        let unsigned = IntType::of(ty.repr(), false);
        let toward = if self.stride > 0 { [bound, counter.first] } else { [counter.first, bound] };
        let room = c.op(Binary::Sub.op(ty), &toward);
        // A test that lets the bound itself pass allows one more step. Leaving that out cannot overflow.
        let lost = (offset.abs() - i128::from(matches!(how, Compare::Le | Compare::Ge))).max(0);
        let starts_lowest = self.stride > 0 && arith::known_int(c, ty, counter.first) == Some(ty.min_value());
        let runs = if starts_lowest { c.int(IntType::I32, 1) } else { c.op(how.op(ty), &[counter.first, bound]) };
        let needed = lost + self.stride.abs() * i128::from(least);
        let is_long = arith::with_constant(c, Compare::Ge.op(unsigned), ty, room, needed);
        let room = arith::offset(c, ty, room, -lost);
        let bytes = self.stride.abs() * i128::from(chunk);
        let span = if (bytes as u64).is_power_of_two() {
            arith::with_constant(c, Binary::And.op(ty), ty, room, -bytes)
        } else {
            let rest = arith::with_constant(c, Binary::Rem.op(unsigned), ty, room, bytes);
            c.op(Binary::Sub.op(ty), &[room, rest])
        };
        Entry { condition: c.op(Op::I32And, &[runs, is_long]), span }
    }

    /// The counter's value after `entry`'s span.
    pub fn end(&self, c: &mut Cursor, entry: &Entry) -> Value {
        let op = if self.stride > 0 { Binary::Add } else { Binary::Sub };
        c.op(op.op(self.counted.ty), &[self.counted.counter.first, entry.span])
    }

    /// Ends the preheader, after what `c` holds, with a choice between `faster` and the loop as it is.
    pub fn divert(&self, c: &mut Cursor, entry: &Entry, faster: Edge) {
        c.body.blocks[self.shape.preheader].insts.pop();
        let plain = Edge::new(self.shape.header, &self.first);
        c.terminate(self.shape.preheader, Op::Branch, &[entry.condition], [faster, plain]);
    }

    /// Wires up the faster loop. `finish` turns what it leaves into the values with which the original goes on, and
    /// may give a condition without which the original has to start over.
    pub fn close(
        &self,
        c: &mut Cursor,
        entry: &Entry,
        faster: Faster,
        finish: impl FnOnce(&mut Cursor, &mut Values) -> Option<Value>,
    ) {
        let Faster { block, first, round, bails, mut next } = faster;
        let (index, end) = (self.counted.counter.index, self.end(c, entry));
        self.divert(c, entry, Edge::new(block, &first));
        let (after, params, mut latch) = (c.body.add_block(), c.body.blocks[block].params.clone(), block);
        let mut left: Values = params.iter().map(|&param| c.body.add_param(after, c.body.ty(param))).collect();
        let bail_at = |inst: &Value| bails.iter().find(|bail| bail.condition == *inst);
        for piece in round.split_inclusive(|inst| bail_at(inst).is_some()) {
            c.insts = piece.into();
            if let Some(Bail { condition, resume }) = piece.last().and_then(bail_at) {
                let onward = c.body.add_block();
                let edges = [Edge::new(after, resume), onward.into()];
                c.terminate(std::mem::replace(&mut latch, onward), Op::Branch, &[*condition], edges);
            }
        }
        let (again, goes_on) = (Edge::new(block, &next), c.op(Compare::Ne.op(self.counted.ty), &[next[index], end]));
        next[index] = end;
        c.terminate(latch, Op::Branch, &[goes_on], [again, Edge::new(after, &next)]);
        let holds = finish(c, &mut left).unwrap_or_else(|| c.int(IntType::I32, 1));
        let onward = [&left[..self.params.len()], &self.first].map(|values| Edge::new(self.shape.header, values));
        c.terminate(after, Op::Branch, &[holds], onward);
    }
}

/// A loop with a parameter for each of the original's, and any more after those.
pub(super) struct Faster {
    pub block: Block,
    pub first: Values,
    pub round: Vec<Value>,
    pub bails: Vec<Bail>,
    pub next: Values,
}

/// An instruction of the faster loop that, if it is not zero, leaves the rest to the original.
pub(super) struct Bail {
    pub condition: Value,
    /// The parameters of the first round that has changed nothing yet.
    pub resume: Values,
}
