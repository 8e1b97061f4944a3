//! The test before a loop under which checks in it cannot fail.

use super::bounds::{Analysis, Bounds, Derived};
use super::facts::Facts;
use super::linear::{Atom, Linear};
use super::range::Interval;
use super::rules::ordered_operands;
use super::transfer::true_op;
use crate::util::{Cursor, operands};
use reed_mir::arith::{self, Overflow};
use reed_mir::*;

/// The size that counts, lengths and indices are taken not to pass, in judging whether a guard will usually hold.
const TYPICAL: Interval = Interval::new(-(1 << 20), 1 << 20);
/// The guard computes in 64 bits. It fails if a term or a factor is beyond these, so nothing that counts wraps.
const MAX_TERM: i128 = 1 << 59;
const MAX_FACTOR: i128 = 1 << 29;
const MAX_CONDITIONS: usize = 24;

/// Sums that are all to be at least zero, and the checks that then pass.
#[derive(Default)]
pub(super) struct Guard {
    pub conditions: Vec<Linear>,
    pub checks: Vec<Value>,
}

impl Guard {
    /// Covers `check`, which is in `block`, if a run that passes the check can be expected to pass the guard.
    pub fn cover(&mut self, analysis: &mut Analysis, block: Block, check: Value) -> Option<()> {
        let (body, facts, dominators) = (analysis.body, analysis.facts, &analysis.nest.dominators);
        let tested = block != analysis.counted.test && dominators.dominates(analysis.counted.test, block);
        let (wanted, limits) = conditions(analysis, check, tested)?;
        // A mask or a byte usually indexes a table that is large enough for it.
        let is_small_index = |limits: &Bounds| {
            let is_mask = |all: Interval| all.lo == 0 && all.hi < 256 && (all.hi as u32 + 1).is_power_of_two();
            body.op(check) == Op::CheckBounds && limits.as_interval().is_some_and(is_mask)
        };
        let is_reached =
            !is_kept_in_range(analysis, block) && limits.iter().all(|limits| limits.tight || is_small_index(limits));
        let typical = |atom| facts.atom_interval(body, atom).meet(TYPICAL).unwrap_or(facts.atom_interval(body, atom));
        // A derived number fits 64 bits only once the guard has computed it, so nothing about one is known before.
        let is_derived = |sum: &Linear| sum.terms.iter().any(|term| matches!(term.0, Atom::Derived(_)));
        let implies = |a: &Linear, b: &Linear| {
            b.clone().minus(a).is_some_and(|gap| !is_derived(&gap) && facts.interval(body, &gap).lo >= 0)
        };
        let is_open = |sum: &Linear| {
            !self.conditions.iter().any(|known| implies(known, sum))
                && (is_derived(sum) || !facts.proves(body, Some(sum.clone())))
        };
        let mut open: Vec<Linear> = wanted.into_iter().filter(is_open).collect();
        if !is_reached && open.iter().any(|sum| sum.interval(typical).lo < 0) {
            return None;
        }
        open.extend(limits.into_iter().flat_map(|limits| limits.needs).filter(is_open));
        let is_hopeless =
            |sum: &Linear| if is_reached { facts.interval(body, sum) } else { sum.interval(typical) }.hi < 0;
        if open.iter().any(is_hopeless) || self.conditions.len() + open.len() > MAX_CONDITIONS {
            return None;
        }
        for condition in open {
            if !self.conditions.iter().any(|known| implies(known, &condition)) {
                self.conditions.retain(|known| !implies(&condition, known));
                self.conditions.push(condition);
            }
        }
        self.checks.push(check);
        Some(())
    }

    /// Emits the test, unless it could never hold.
    pub fn emit(&self, cursor: &mut Cursor, facts: &Facts, derived: &[Derived]) -> Option<Value> {
        let mut emitter = Emitter { cursor, facts, derived, atoms: Vec::new(), tests: Vec::new() };
        for condition in &self.conditions {
            emitter.require(condition)?;
        }
        let Emitter { cursor, tests, .. } = emitter;
        let all = tests.into_iter().reduce(|a, b| cursor.op(Op::I32And, &[a, b]));
        Some(all.unwrap_or_else(|| cursor.int(IntType::I32, 1)))
    }
}

/// Whether a branch on the counter decides if a round gets to `block`, and may be what keeps its indices in range.
fn is_kept_in_range(analysis: &mut Analysis, block: Block) -> bool {
    let (body, dominators, latch) = (analysis.body, &analysis.nest.dominators, analysis.shape.latch);
    let skippable = std::iter::successors(Some(block), |&block| dominators.parent(block));
    let deciding =
        skippable.take_while(|&block| !dominators.dominates(block, latch)).filter_map(|block| dominators.parent(block));
    deciding.flat_map(|block| body.args(body.terminator(block))).any(|&condition| {
        let compared = if arith::Compare::of(body.op(condition)).is_some() || body.op(condition) == Op::I32Eqz {
            body.args(condition)
        } else {
            &[condition]
        };
        compared.iter().all(|&value| analysis.bounds(value, false, true).tight)
    })
}

/// The sums that are not negative if `check` passes in every round, and the limits that they come from.
fn conditions(analysis: &mut Analysis, check: Value, tested: bool) -> Option<(Vec<Linear>, Vec<Bounds>)> {
    let body = analysis.body;
    let of = |analysis: &mut Analysis, value: Value, ty: IntType| analysis.bounds(value, ty.is_signed(), tested);
    if let Some(numbers) = ordered_operands(body, check) {
        let limits: Vec<Bounds> = numbers.iter().map(|&(value, ty, _)| of(analysis, value, ty)).collect();
        let before =
            [&Linear::default()].into_iter().chain(limits.iter().map(|limits| &limits.hi)).cloned().collect::<Vec<_>>();
        let gaps = limits
            .iter()
            .zip(&before)
            .zip(&numbers)
            .map(|((own, before), number)| Some(own.lo.clone().minus(before)?.offset(-number.2)));
        // An unsigned number is never below zero, whatever its limits say.
        return Some((gaps.skip(usize::from(!numbers[0].1.is_signed())).collect::<Option<_>>()?, limits));
    }
    let [a] = operands(body, check);
    let (limits, ty) = match (body.op(check), body.imm(check)) {
        (Op::IntCastSafe, Imm::IntPair(from, to)) => (of(analysis, a, from), to),
        (Op::CheckDivisor, Imm::Int(ty)) => {
            let limits = of(analysis, a, ty);
            return Some((vec![limits.lo.clone().offset(-1)], vec![limits]));
        }
        (Op::CheckQuotient, Imm::Int(ty)) => {
            let limits = of(analysis, body.args(check)[1], ty);
            return Some((vec![limits.lo.clone()], vec![limits]));
        }
        (op, Imm::Int(ty)) => {
            let op = true_op(op)?;
            let (a, b) = (of(analysis, a, ty), of(analysis, body.args(check)[1], ty));
            let cannot_underflow = !ty.is_signed() && op != arith::Binary::Sub;
            let cannot_overflow = !ty.is_signed() && op == arith::Binary::Sub;
            let limits = analysis.arithmetic(op, a, b)?;
            let wanted = limits.fitting(ty)?.into_iter().zip([cannot_underflow, cannot_overflow]);
            return Some((wanted.filter(|(_, is_moot)| !is_moot).map(|(sum, _)| sum).collect(), vec![limits]));
        }
        _ => return None,
    };
    Some((limits.fitting(ty)?.into(), vec![limits]))
}

struct Emitter<'a, 'b> {
    cursor: &'a mut Cursor<'b>,
    facts: &'a Facts,
    derived: &'a [Derived],
    /// Each atom as an `i64`, and what the tests so far say of it.
    atoms: Vec<(Atom, Value, Interval)>,
    tests: Vec<Value>,
}

impl Emitter<'_, '_> {
    fn require(&mut self, condition: &Linear) -> Option<()> {
        let (sum, numbers) = self.terms(condition)?;
        if numbers.lo + condition.constant < 0 {
            let least = Some(-condition.constant).filter(|&least| least <= numbers.hi)?;
            self.tests.push(arith::with_constant(self.cursor, Op::I64GeS, IntType::I64, sum, least));
        }
        Some(())
    }

    /// The sum without its constant.
    fn terms(&mut self, sum: &Linear) -> Option<(Value, Interval)> {
        let (mut total, mut all) = (None, Interval::new(0, 0));
        let rising = sum.terms.iter().filter(|term| term.1 > 0);
        for &(atom, factor) in rising.chain(sum.terms.iter().filter(|term| term.1 < 0)) {
            let factor = i128::from(factor);
            let (value, numbers) = self.atom(atom, MAX_TERM / factor.abs())?;
            let term = arith::with_constant(self.cursor, Op::I64Mul, IntType::I64, value, factor.abs());
            let before = total.unwrap_or_else(|| self.cursor.int(IntType::I64, 0));
            total = Some(self.cursor.op(if factor > 0 { Op::I64Add } else { Op::I64Sub }, &[before, term]));
            all = all.plus(numbers.times(Interval::new(factor, factor)));
        }
        Some((total.unwrap_or_else(|| self.cursor.int(IntType::I64, 0)), all))
    }

    /// The whole sum, which the guard keeps within `limit` of zero.
    fn value(&mut self, sum: &Linear, limit: i128) -> Option<(Value, Interval)> {
        let (terms, numbers) = self.terms(sum).filter(|_| sum.constant.abs() <= MAX_TERM)?;
        let value = arith::offset(self.cursor, IntType::I64, terms, sum.constant);
        Some((value, self.confine(value, numbers.plus(Interval::new(sum.constant, sum.constant)), limit)?))
    }

    fn confine(&mut self, value: Value, numbers: Interval, limit: i128) -> Option<Interval> {
        let allowed = numbers.meet(Interval::new(-limit, limit))?;
        if allowed != numbers {
            let ty = if numbers.lo < 0 { IntType::I64 } else { IntType::U64 };
            let low = if numbers.lo < 0 { allowed.lo } else { 0 };
            self.tests.push(arith::in_range(self.cursor, ty, value, low, allowed.hi));
        }
        Some(allowed)
    }

    fn atom(&mut self, atom: Atom, limit: i128) -> Option<(Value, Interval)> {
        let index = match self.atoms.iter().position(|known| known.0 == atom) {
            Some(index) => index,
            None => {
                let (value, numbers) = self.compute(atom)?;
                self.atoms.push((atom, value, numbers));
                self.atoms.len() - 1
            }
        };
        let (_, value, numbers) = self.atoms[index];
        self.atoms[index].2 = self.confine(value, numbers, limit)?;
        Some((value, self.atoms[index].2))
    }

    fn compute(&mut self, atom: Atom) -> Option<(Value, Interval)> {
        let derived = match atom {
            Atom::Derived(index) => &self.derived[index as usize],
            Atom::Value(value, signed) => {
                let ty = IntType::of(self.cursor.body.ty(value), signed);
                let numbers = self.facts.atom_interval(self.cursor.body, atom);
                return Some((arith::cast(self.cursor, Overflow::Wrap, ty, IntType::I64, value), numbers));
            }
        };
        match derived {
            Derived::Product(a, b) => {
                let ((a, of_a), (b, of_b)) = (self.value(a, MAX_FACTOR)?, self.value(b, MAX_FACTOR)?);
                Some((self.cursor.op(Op::I64Mul, &[a, b]), of_a.times(of_b)))
            }
            &Derived::Quotient(ref sum, divisor) => {
                let (value, numbers) = self.value(sum, MAX_TERM).filter(|_| divisor <= MAX_TERM)?;
                let (op, by) = match (divisor as u64).is_power_of_two() {
                    true => (Op::I64ShrS, divisor.ilog2().into()),
                    false => (Op::I64DivS, divisor),
                };
                let quotients = Interval::new(numbers.lo.div_euclid(divisor), numbers.hi.max(0) / divisor);
                Some((arith::with_constant(self.cursor, op, IntType::I64, value, by), quotients))
            }
        }
    }
}
