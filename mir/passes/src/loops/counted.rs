//! Recognises the counters of a loop, and the test that ends it.

use super::{Nest, Shape};
use crate::prove::{true_op, wrapping_op};
use crate::util::operands;
use reed_mir::arith::{Binary, Compare};
use reed_mir::*;

/// A parameter of a loop that changes by the same amount in each round.
#[derive(Clone, Copy)]
pub(crate) struct Counter {
    pub param: Value,
    /// Its number among the header's parameters.
    pub index: usize,
    pub first: Value,
    /// The instruction that adds `step`, or subtracts it.
    pub next: Value,
    pub step: Value,
    pub subtracts: bool,
}

impl Counter {
    pub fn of(body: &Body, nest: &Nest, shape: &Shape, param: Value) -> Option<Counter> {
        let index = body.blocks[shape.header].params.iter().position(|&own| own == param)?;
        let next = shape.back(body).args[index];
        let op = true_op(body.op(next)).or(wrapping_op(body.op(next))).filter(|&op| op != Binary::Mul)?;
        let step = match operands(body, next) {
            [own, step] if own == param => step,
            [step, own] if own == param && op == Binary::Add => step,
            _ => return None,
        };
        let first = shape.entry(body).args[index];
        nest.is_invariant(shape.id, step).then_some(Counter {
            param,
            index,
            first,
            next,
            step,
            subtracts: op == Binary::Sub,
        })
    }

    /// What each round adds, modulo the width, if it is a constant.
    pub fn stride(&self, body: &Body) -> Option<i128> {
        body.as_int(self.step).map(|step| if self.subtracts { -i128::from(step) } else { step.into() })
    }
}

/// A loop that goes on only while `counter + offset how bound`, which is an order, and is tested in every round.
#[derive(Clone, Copy)]
pub(crate) struct Counted {
    pub counter: Counter,
    /// It is added without wrapping.
    pub offset: i128,
    pub how: Compare,
    pub ty: IntType,
    pub bound: Value,
    /// The block that ends in the test.
    pub test: Block,
}

impl Counted {
    pub fn find(body: &Body, nest: &Nest, shape: &Shape) -> Option<Counted> {
        let mut always_run = shape.blocks.iter().filter(|&&block| nest.dominators.dominates(block, shape.latch));
        always_run.find_map(|&test| Counted::at(body, nest, shape, test))
    }

    fn at(body: &Body, nest: &Nest, shape: &Shape, test: Block) -> Option<Counted> {
        let branch = Some(body.terminator(test)).filter(|&last| body.op(last) == Op::Branch)?;
        let [condition] = operands(body, branch);
        let (how, ty) = Compare::of(body.op(condition)).filter(|(how, _)| !matches!(how, Compare::Eq | Compare::Ne))?;
        let how = match [0, 1].map(|edge| nest.loops.contains(shape.id, body.blocks[test].edges[edge].target)) {
            [true, false] => how,
            [false, true] => how.negated(),
            _ => return None,
        };
        let (tested, how, bound) = match operands(body, condition) {
            [tested, bound] if nest.is_invariant(shape.id, bound) => (tested, how, bound),
            [bound, tested] if nest.is_invariant(shape.id, bound) => (tested, how.swapped(), bound),
            _ => return None,
        };
        let (param, offset) = match (true_op(body.op(tested)), body.imm(tested)) {
            (Some(op @ (Binary::Add | Binary::Sub)), Imm::Int(own)) if own.is_signed() == ty.is_signed() => {
                let [param, amount] = operands(body, tested);
                let amount = own.value_of(body.as_const(amount)?)?;
                (param, if op == Binary::Add { amount } else { -amount })
            }
            _ => (tested, 0),
        };
        Some(Counted { counter: Counter::of(body, nest, shape, param)?, offset, how, ty, bound, test })
    }

    /// How often the test passes, if that is known and at most `limit`.
    pub fn rounds(&self, body: &Body, limit: usize) -> Option<usize> {
        let [first, bound] = [self.counter.first, self.bound].map(|value| self.ty.value_of(body.as_const(value)?));
        let (first, bound, stride) = (first?, bound?, self.counter.stride(body)?);
        (0..=limit).find(|&round| !self.how.holds(self.ty.wrap(first + stride * round as i128) + self.offset, bound))
    }
}
