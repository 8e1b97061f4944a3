//! Bounds for the values of a counted loop, in terms of what is known before it starts.

use super::facts::Facts;
use super::linear::{Atom, Linear};
use super::range::Interval;
use super::transfer::{true_op, wrapping_op};
use crate::loops::{Counted, Nest, Shape};
use crate::util::operands;
use reed_mir::arith::{Binary, Compare};
use reed_mir::*;
use rustc_hash::FxHashMap;

/// How many instructions deep a bound is worked out, and how many conditions it may rest on.
const MAX_DEPTH: u32 = 12;
const MAX_NEEDS: usize = 16;

/// A number that the guard has to compute.
#[derive(Clone, PartialEq)]
pub(super) enum Derived {
    Product(Linear, Linear),
    /// Rounded down if the sum is not negative. If it is, the result is not positive.
    Quotient(Linear, i128),
}

/// Limits on a number in every round of the loop.
#[derive(Clone)]
pub(super) struct Bounds {
    pub lo: Linear,
    pub hi: Linear,
    /// Sums that must not be negative for the limits to hold.
    pub needs: Vec<Linear>,
    /// Whether a run can be expected to reach the limits, so that they fail a check only if the run does.
    pub tight: bool,
}

impl Bounds {
    fn exactly(number: Linear) -> Bounds {
        Bounds { lo: number.clone(), hi: number, needs: Vec::new(), tight: true }
    }

    fn between(numbers: Interval) -> Bounds {
        Bounds { lo: numbers.lo.into(), hi: numbers.hi.into(), needs: Vec::new(), tight: numbers.lo == numbers.hi }
    }

    pub fn as_interval(&self) -> Option<Interval> {
        Some(Interval::new(self.lo.as_constant()?, self.hi.as_constant()?))
    }

    /// The conditions for the number to be in the range of `ty`.
    pub fn fitting(&self, ty: IntType) -> Option<[Linear; 2]> {
        Some([self.lo.clone().offset(-ty.min_value()), Linear::from(ty.max_value()).minus(&self.hi)?])
    }

    fn needing(mut self, needs: impl IntoIterator<Item = Linear>) -> Option<Bounds> {
        for need in needs.into_iter().filter(|need| need.as_constant().is_none_or(|constant| constant < 0)) {
            need.terms.first()?;
            if !self.needs.contains(&need) {
                self.needs.push(need);
            }
        }
        (self.needs.len() <= MAX_NEEDS).then_some(self)
    }

    /// New limits that rest on these two.
    fn from_both(a: Bounds, b: Bounds, lo: Linear, hi: Linear) -> Option<Bounds> {
        Bounds { lo, hi, needs: a.needs, tight: a.tight && b.tight }.needing(b.needs)
    }

    /// The same bits, read as `ty`.
    fn read_as(self, ty: IntType) -> Option<Bounds> {
        let needs = self.fitting(ty)?;
        self.needing(needs)
    }
}

pub(super) struct Analysis<'a> {
    pub body: &'a Body,
    pub nest: &'a Nest,
    pub facts: &'a Facts,
    pub shape: &'a Shape,
    pub counted: Counted,
    pub derived: Vec<Derived>,
    /// By value, view, and whether the round has passed the loop's test.
    pub known: FxHashMap<(Value, bool, bool), Bounds>,
}

impl Analysis<'_> {
    /// The limits on `value` in the rounds that have passed the loop's test, or in all.
    pub fn bounds(&mut self, value: Value, signed: bool, tested: bool) -> Bounds {
        self.within(value, signed, tested, MAX_DEPTH)
    }

    fn within(&mut self, value: Value, signed: bool, tested: bool, depth: u32) -> Bounds {
        if self.nest.is_invariant(self.shape.id, value) {
            return Bounds::exactly(self.facts.sum(self.body, value, signed));
        }
        let key = (value, signed, tested);
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        // The range also answers a value that turns out to depend on itself.
        let range = self.facts.range(self.body, value).view(signed);
        self.known.insert(key, Bounds::between(range));
        let computed = depth.checked_sub(1).and_then(|depth| self.compute(value, signed, tested, depth));
        let computed = computed.filter(|bounds| bounds.as_interval().is_none_or(|numbers| numbers.within(range)));
        let bounds = computed.unwrap_or(Bounds::between(range));
        self.known.insert(key, bounds.clone());
        bounds
    }

    fn compute(&mut self, value: Value, signed: bool, tested: bool, depth: u32) -> Option<Bounds> {
        use Op::*;
        let body = self.body;
        let (op, args, wanted) = (body.op(value), body.args(value), IntType::of(body.ty(value), signed));
        let operand = |own: &mut Self, index: usize, signed: bool| own.within(args[index], signed, tested, depth);
        let read = |bounds: Bounds, own: bool| if own == signed { Some(bounds) } else { bounds.read_as(wanted) };
        let is_invariant = |own: &Self, index: usize| own.nest.is_invariant(own.shape.id, args[index]);
        match (op, body.imm(value)) {
            (Param, _) => {
                let (bounds, own) = self.carried(value, tested, depth)?;
                read(bounds, own)
            }
            (Select, _) => Some(operand(self, usize::from(body.as_int(args[2])? == 0), signed)),
            (Narrow, _) => Some(operand(self, 0, signed)).filter(|bounds| bounds.tight),
            (IntCastSafe, Imm::IntPair(from, to)) => {
                read(Some(operand(self, 0, from.is_signed())).filter(|bounds| bounds.tight)?, to.is_signed())
            }
            (_, Imm::Int(ty)) => {
                let op = true_op(op)?;
                let (a, b) = (operand(self, 0, ty.is_signed()), operand(self, 1, ty.is_signed()));
                read(self.arithmetic(op, a, b)?, ty.is_signed())
            }
            (I64ExtendI32U, _) => Some(operand(self, 0, false)),
            (I64ExtendI32S, _) => read(operand(self, 0, true), true),
            (I32WrapI64, _) => Some(operand(self, 0, signed)).filter(|bounds| bounds.tight)?.read_as(wanted),
            (I32RemU | I64RemU | I32And | I64And, _) if is_invariant(self, 1) => {
                let most = operand(self, 1, false).hi.offset(-i128::from(matches!(op, I32RemU | I64RemU)));
                read(Bounds { lo: 0.into(), ..Bounds::exactly(most) }, false)
            }
            (I32DivU | I64DivU | I32ShrU | I64ShrU, _) => {
                let known = IntType::of(body.ty(value), false).value_of(body.as_const(args[1])?)?;
                let divisor = if matches!(op, I32DivU | I64DivU) { known } else { 1 << (known as u32 % wanted.bits()) };
                let a = Some(operand(self, 0, false)).filter(|a| a.tight && divisor > 0)?;
                read(Bounds { lo: self.quotient(&a.lo, divisor), hi: self.quotient(&a.hi, divisor), ..a }, false)
            }
            (I32Shl | I64Shl, _) => {
                let factor = Bounds::exactly((1 << (body.as_int(args[1])? as u32 % wanted.bits())).into());
                let a = Some(operand(self, 0, signed)).filter(|a| a.tight)?;
                self.arithmetic(Binary::Mul, a, factor)?.read_as(wanted)
            }
            _ => {
                let op = wrapping_op(op)?;
                let (a, b) = (operand(self, 0, signed), operand(self, 1, signed || body.as_int(args[1]).is_some()));
                self.arithmetic(op, a, b).filter(|bounds| bounds.tight)?.read_as(wanted)
            }
        }
    }

    /// The limits on the true result.
    pub fn arithmetic(&mut self, op: Binary, a: Bounds, b: Bounds) -> Option<Bounds> {
        let (lo, hi) = match op {
            Binary::Add => (a.lo.clone().plus(1, &b.lo)?, a.hi.clone().plus(1, &b.hi)?),
            Binary::Sub => (a.lo.clone().minus(&b.hi)?, a.hi.clone().minus(&b.lo)?),
            _ => return self.product(a, b),
        };
        Bounds::from_both(a, b, lo, hi)
    }

    fn product(&mut self, a: Bounds, b: Bounds) -> Option<Bounds> {
        match (a.as_interval(), b.as_interval()) {
            (Some(x), Some(y)) => {
                let (lo, hi) = (Linear::from(x.times(y).lo).times(1)?, Linear::from(x.times(y).hi).times(1)?);
                Bounds::from_both(a, b, lo, hi)
            }
            (Some(_), None) => self.product(b, a),
            (None, Some(factors)) => {
                let lo = if factors.lo < 0 { &a.hi } else { &a.lo }.times(factors.lo)?;
                let hi = if factors.hi > 0 { &a.hi } else { &a.lo }.times(factors.hi)?;
                let sign = factors.single().is_none().then(|| a.lo.clone());
                Bounds::from_both(a, b, lo, hi)?.needing(sign)
            }
            (None, None) => {
                let (lo, hi) = (self.multiply(&a.lo, &b.lo)?, self.multiply(&a.hi, &b.hi)?);
                let signs = [a.lo.clone(), b.lo.clone()].into_iter().filter(|_| a.lo != a.hi || b.lo != b.hi);
                let signs: Vec<Linear> = signs.collect();
                Bounds::from_both(a, b, lo, hi)?.needing(signs)
            }
        }
    }

    fn multiply(&mut self, a: &Linear, b: &Linear) -> Option<Linear> {
        match (a.as_constant(), b.as_constant()) {
            (_, Some(factor)) => a.times(factor),
            (Some(factor), _) => b.times(factor),
            _ => Some(self.derive(Derived::Product(a.clone(), b.clone()))),
        }
    }

    fn quotient(&mut self, sum: &Linear, divisor: i128) -> Linear {
        match sum.as_constant() {
            _ if divisor == 1 => sum.clone(),
            Some(constant) => constant.div_euclid(divisor).into(),
            None => self.derive(Derived::Quotient(sum.clone(), divisor)),
        }
    }

    fn derive(&mut self, number: Derived) -> Linear {
        let index = self.derived.iter().position(|known| *known == number).unwrap_or_else(|| {
            self.derived.push(number);
            self.derived.len() - 1
        });
        Atom::Derived(index as u32).into()
    }

    /// The limits on a parameter of the loop, and whether they are of its signed view.
    fn carried(&mut self, param: Value, tested: bool, depth: u32) -> Option<(Bounds, bool)> {
        let index = self.body.blocks[self.shape.header].params.iter().position(|&own| own == param)?;
        let counted = self.counted;
        let (counter, rounds) = self.counter(counted, tested)?;
        if param == counted.counter.param {
            return Some((counter, counted.ty.is_signed()));
        }
        let (first, next) = (self.shape.entry(self.body).args[index], self.shape.back(self.body).args[index]);
        let mut view = None;
        let step = self.increase(param, next, &mut view, depth, &mut 32)?;
        let signed = view?;
        let total = self.product(rounds, step)?;
        Some((self.arithmetic(Binary::Add, Bounds::exactly(self.facts.sum(self.body, first, signed)), total)?, signed))
    }

    /// The limits on the counter, and on the number of rounds before the current one.
    fn counter(&mut self, counted: Counted, tested: bool) -> Option<(Bounds, Bounds)> {
        let (body, signed) = (self.body, counted.ty.is_signed());
        let Counted { counter, how, .. } = counted;
        let sum = |value: Value, signed: bool| self.facts.sum(body, value, signed);
        // Everything is worked out for a rising counter, and mirrored for a falling one.
        let sign = if matches!(how, Compare::Lt | Compare::Le) { 1 } else { -1 };
        let is_true = matches!(body.imm(counter.next), Imm::Int(ty) if ty.is_signed() == signed);
        let step_signed = signed || (!is_true && body.as_int(counter.step).is_some());
        let step = sum(counter.step, step_signed).times(if counter.subtracts { -sign } else { sign })?;
        let first = sum(counter.first, signed).times(sign)?;
        let strict = i128::from(matches!(how, Compare::Lt | Compare::Gt));
        let limit = sum(counted.bound, signed).offset(-counted.offset).times(sign)?.offset(-strict);
        let mut needs = vec![step.clone().offset(-1)];
        if !is_true {
            let end = if sign > 0 { counted.ty.max_value() } else { -counted.ty.min_value() };
            needs.push(Linear::from(end).minus(&limit)?.minus(&step)?);
        }
        let span = limit.clone().minus(&first)?;
        let (mut rounds, mut last) = match step.as_constant() {
            Some(step) if step > 0 => {
                let rounds = self.quotient(&span, step);
                (rounds.clone(), first.clone().plus(step, &rounds)?)
            }
            _ => (span.clone(), limit),
        };
        if !tested {
            needs.push(span.offset(i128::from(step.as_constant() == Some(1))));
            (rounds, last) = (rounds.offset(1), last.plus(1, &step)?);
        }
        let (lo, hi) = if sign > 0 { (first, last) } else { (last.times(-1)?, first.times(-1)?) };
        let counter = Bounds { lo, hi, needs: Vec::new(), tight: true }.needing(needs)?;
        let rounds = Bounds { lo: 0.into(), hi: rounds, needs: counter.needs.clone(), tight: step.terms.is_empty() };
        Some((counter, rounds))
    }

    /// The limits on `value - param`, if only additions that cannot wrap lead from one to the other.
    fn increase(
        &mut self,
        param: Value,
        value: Value,
        view: &mut Option<bool>,
        depth: u32,
        steps: &mut u32,
    ) -> Option<Bounds> {
        if value == param {
            return Some(Bounds::exactly(0.into()));
        }
        let body = self.body;
        let home = self.nest.home(value).filter(|&home| self.nest.loops.contains(self.shape.id, home))?;
        *steps = steps.checked_sub(1)?;
        let choices: Values = match (body.op(value), body.imm(value)) {
            (Op::Param, _) if home != self.shape.header => {
                let index = body.blocks[home].params.iter().position(|&own| own == value)?;
                let passed = |from: &Predecessor| body.edge(*from).args.get(index).copied();
                self.nest.cfg.predecessors(home).iter().map(passed).collect::<Option<_>>()?
            }
            (Op::Select, _) => body.args(value)[..2].into(),
            (op, Imm::Int(ty)) if *view.get_or_insert(ty.is_signed()) == ty.is_signed() => {
                let (op, [a, b]) = (true_op(op).filter(|&op| op != Binary::Mul)?, operands(body, value));
                let (before, added) = match self.increase(param, a, view, depth, steps) {
                    None if op == Binary::Add => (self.increase(param, b, view, depth, steps)?, a),
                    before => (before?, b),
                };
                // Choices can be joined only if their limits are constants, which is what a depth of zero asks for.
                let added = match depth {
                    0 => Bounds::between(self.facts.range(body, added).view(ty.is_signed())),
                    _ => self.within(added, ty.is_signed(), true, depth),
                };
                return self.arithmetic(op, before, added);
            }
            _ => return None,
        };
        let mut all: Option<Interval> = None;
        for choice in choices {
            let one = self.increase(param, choice, view, 0, steps)?.as_interval()?;
            all = Some(all.map_or(one, |all| all.join(one)));
        }
        all.map(Bounds::between)
    }
}
