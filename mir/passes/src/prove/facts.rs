//! What holds at one point of a function: a range for each value, and linear inequalities between values.
//!
//! Everything that is assumed can be taken back, as a walk of the dominator tree needs.

use super::linear::{Atom, Linear};
use super::range::{Interval, Range};
use super::transfer::{arithmetic, decide, true_op, wrapping_op};
use crate::util::operands;
use reed_mir::arith::{Binary, Compare};
use reed_mir::*;
use std::borrow::Cow;

/// How far a value is taken apart into a sum.
const SUM_DEPTH: u32 = 5;
/// How many facts one proof may chain, try in all, and try for one atom.
const PROOF_DEPTH: u32 = 4;
const PROOF_STEPS: u32 = 24;
const FACTS_PER_ATOM: usize = 6;

const NONE: u32 = u32::MAX;

/// An entry in the list of the facts in which one value has a positive factor, or a negative one.
#[derive(Clone, Copy)]
struct Link {
    value: Value,
    rises: bool,
    fact: u32,
    next: u32,
}

/// A point to which [`Facts::undo`] can go back.
#[derive(Clone, Copy)]
pub(crate) struct Mark(usize, usize, usize);

pub(crate) struct Facts {
    ranges: Vec<Option<Range>>,
    replaced: Vec<(Value, Option<Range>)>,
    /// Sums that are not negative.
    sums: Vec<Linear>,
    links: Vec<Link>,
    newest: Vec<[u32; 2]>,
}

impl Facts {
    pub fn new(body: &Body) -> Facts {
        let count = body.value_count();
        Facts {
            ranges: vec![None; count],
            replaced: Vec::new(),
            sums: Vec::new(),
            links: Vec::new(),
            newest: vec![[NONE; 2]; count],
        }
    }

    pub fn mark(&self) -> Mark {
        Mark(self.replaced.len(), self.sums.len(), self.links.len())
    }

    pub fn undo(&mut self, Mark(replaced, sums, links): Mark) {
        self.replaced.drain(replaced..).rev().for_each(|(value, range)| self.ranges[value.index()] = range);
        self.sums.truncate(sums);
        self.links
            .drain(links..)
            .rev()
            .for_each(|link| self.newest[link.value.index()][usize::from(link.rises)] = link.next);
    }

    #[inline]
    pub fn range(&self, body: &Body, value: Value) -> Range {
        self.ranges.get(value.index()).copied().flatten().unwrap_or_else(|| Range::of(body, value))
    }

    /// Sets the range that a value has wherever it can be used.
    #[inline]
    pub fn define(&mut self, value: Value, range: Range) {
        self.ranges[value.index()] = Some(range);
    }

    /// A contradiction means that the point is never reached, where anything may be believed; it is ignored.
    pub fn restrict(&mut self, body: &Body, value: Value, signed: bool, numbers: Interval) {
        let Some(new) = self.range(body, value).restricted(signed, numbers) else { return };
        // One test of `x - low` is how a range is tested, and it wraps for what lies outside.
        if self.refine(body, value, new)
            && let Some(op @ (Binary::Add | Binary::Sub)) = wrapping_op(body.op(value))
            && let [base, amount] = operands(body, value)
            && let Some(amount) = body.as_int(amount).map(i128::from)
        {
            let back = if op == Binary::Add { -amount } else { amount };
            let before = Range::wrapping(new.ty(), new.view(signed).plus(Interval::new(back, back)));
            if let Some(both) = self.range(body, base).meet(before) {
                self.refine(body, base, both);
            }
        }
    }

    /// Returns whether the range is news.
    fn refine(&mut self, body: &Body, value: Value, new: Range) -> bool {
        let is_news = new != self.range(body, value);
        if let Some(slot) = self.ranges.get_mut(value.index()).filter(|_| is_news) {
            self.replaced.push((value, slot.replace(new)));
        }
        is_news
    }

    #[inline]
    pub fn interval(&self, body: &Body, sum: &Linear) -> Interval {
        sum.interval(|atom| self.atom_interval(body, atom))
    }

    #[inline]
    pub fn atom_interval(&self, body: &Body, atom: Atom) -> Interval {
        match atom {
            Atom::Value(value, signed) => self.range(body, value).view(signed),
            Atom::Derived(_) => Interval::of(IntType::I64),
        }
    }

    /// The number that `value` stands for, in terms of the values that it was computed from without wrapping.
    pub fn sum(&self, body: &Body, value: Value, signed: bool) -> Linear {
        self.sum_within(body, value, signed, SUM_DEPTH)
    }

    fn sum_within(&self, body: &Body, value: Value, signed: bool, depth: u32) -> Linear {
        let range = self.range(body, value);
        if body.op(value) == Op::Const {
            return range.view(signed).lo.into();
        }
        let parts = depth.checked_sub(1).and_then(|depth| self.parts(body, value, signed, range, depth));
        parts.unwrap_or_else(|| Atom::Value(value, signed && !range.is_natural()).into())
    }

    fn parts(&self, body: &Body, value: Value, signed: bool, range: Range, depth: u32) -> Option<Linear> {
        let (op, args) = (body.op(value), body.args(value));
        let part = |index: usize, signed: bool| self.sum_within(body, args[index], signed, depth);
        let view = |index: usize, signed: bool| self.range(body, args[index]).view(signed);
        let reads_as = |own: bool| own == signed || range.is_natural();
        let combine = |op: Binary, a: Linear, b: Linear| match op {
            Binary::Add => a.plus(1, &b),
            Binary::Sub => a.minus(&b),
            _ => b.as_constant().map_or_else(|| b.times(a.as_constant()?), |factor| a.times(factor)),
        };
        let int = IntType::of(body.ty(value), signed);
        match (op, body.imm(value)) {
            (Op::Narrow, _) => Some(part(0, signed)),
            (Op::IntCastSafe, Imm::IntPair(from, to)) => reads_as(to.is_signed()).then(|| part(0, from.is_signed())),
            (_, Imm::Int(ty)) if reads_as(ty.is_signed()) => {
                combine(true_op(op)?, part(0, ty.is_signed()), part(1, ty.is_signed()))
            }
            (Op::I64ExtendI32U, _) => Some(part(0, false)),
            (Op::I64ExtendI32S, _) => reads_as(true).then(|| part(0, true)),
            (Op::I32WrapI64, _) => view(0, true).fits(int).then(|| part(0, true)),
            (Op::I32Shl | Op::I64Shl, _) => {
                let factor = 1 << (body.as_int(args[1])? as u32 % int.bits());
                view(0, signed).times(Interval::new(factor, factor)).fits(int).then(|| part(0, signed).times(factor))?
            }
            _ => {
                let op = wrapping_op(op)?;
                let second = signed || (op == Binary::Add && view(1, true).hi < 0);
                let exact = arithmetic(op, view(0, signed), view(1, second)).fits(int);
                exact.then(|| combine(op, part(0, signed), part(1, second)))?
            }
        }
    }

    /// `a - b`.
    pub fn difference(
        &self,
        body: &Body,
        (a, a_signed): (Value, bool),
        (b, b_signed): (Value, bool),
    ) -> Option<Linear> {
        self.sum(body, a, a_signed).minus(&self.sum(body, b, b_signed))
    }

    /// Assumes that `sum` is not negative.
    pub fn assume(&mut self, body: &Body, sum: Option<Linear>) {
        let Some(sum) = sum else { return };
        let all = self.interval(body, &sum);
        if all.lo >= 0 {
            return;
        }
        for &(atom, factor) in &sum.terms {
            let Atom::Value(value, signed) = atom else { return };
            // The other terms are at their greatest when this one is as small as it can be.
            let (own, slack) = (self.atom_interval(body, atom), all.hi.div_euclid(factor.abs().into()));
            let bound =
                if factor > 0 { Interval::new(own.hi - slack, own.hi) } else { Interval::new(own.lo, own.lo + slack) };
            self.restrict(body, value, signed, bound);
        }
        if sum.terms.len() > 1 {
            for &(atom, factor) in &sum.terms {
                if let Atom::Value(value, _) = atom
                    && let Some(newest) = self.newest.get_mut(value.index())
                {
                    let next = std::mem::replace(&mut newest[usize::from(factor > 0)], self.links.len() as u32);
                    self.links.push(Link { value, rises: factor > 0, fact: self.sums.len() as u32, next });
                }
            }
            self.sums.push(sum);
        }
    }

    /// Assumes that `a + gap <= b`.
    pub fn assume_below(&mut self, body: &Body, a: (Value, bool), b: (Value, bool), gap: i128) {
        let [of_a, of_b] = [a, b].map(|(value, signed)| self.range(body, value).view(signed));
        self.restrict(body, a.0, a.1, Interval::new(i128::MIN, of_b.hi - gap));
        self.restrict(body, b.0, b.1, Interval::new(of_a.lo + gap, i128::MAX));
        self.assume(body, self.difference(body, b, a).map(|room| room.offset(-gap)));
    }

    /// Whether `a + gap <= b`.
    pub fn is_below(&self, body: &Body, a: (Value, bool), b: (Value, bool), gap: i128) -> bool {
        let [of_a, of_b] = [a, b].map(|(value, signed)| self.range(body, value).view(signed));
        of_a.hi + gap <= of_b.lo
            || (of_a.lo + gap <= of_b.hi
                && self.proves(body, self.difference(body, b, a).map(|room| room.offset(-gap))))
    }

    /// Assumes that `condition` is non-zero, or zero.
    pub fn assume_condition(&mut self, body: &Body, condition: Value, truth: bool) {
        let mut pending = smallvec::SmallVec::<[(Value, bool); 4]>::from_slice(&[(condition, truth)]);
        for _ in 0..8 {
            let Some((value, truth)) = pending.pop() else { return };
            let (op, args) = (body.op(value), body.args(value));
            let numbers = if truth { Interval::new(1, i128::MAX) } else { Interval::new(0, 0) };
            self.restrict(body, value, false, numbers);
            match (op, truth) {
                (Op::I32Eqz | Op::I64Eqz, _) => pending.push((args[0], !truth)),
                (Op::I32And, true) | (Op::I32Or, false) => pending.extend(args.iter().map(|&arg| (arg, truth))),
                (Op::Narrow, _) => pending.push((args[0], truth)),
                _ => {
                    if let Some((how, ty)) = Compare::of(op) {
                        self.assume_compare(body, if truth { how } else { how.negated() }, ty, operands(body, value));
                    }
                }
            }
        }
    }

    fn assume_compare(&mut self, body: &Body, how: Compare, ty: IntType, [a, b]: [Value; 2]) {
        let signed = ty.is_signed();
        match how {
            Compare::Lt | Compare::Le => self.assume_below(body, (a, signed), (b, signed), (how == Compare::Lt).into()),
            Compare::Gt | Compare::Ge => self.assume_compare(body, how.swapped(), ty, [b, a]),
            Compare::Eq | Compare::Ne => {
                for (signed, (low, high)) in
                    [false, true].into_iter().flat_map(|signed| [(signed, (a, b)), (signed, (b, a))])
                {
                    let (low, high) = ((low, signed), (high, signed));
                    if how == Compare::Eq || self.is_below(body, low, high, 0) {
                        self.assume_below(body, low, high, (how == Compare::Ne).into());
                    }
                }
            }
        }
    }

    /// The outcome of a comparison, if it is certain.
    pub fn compare(&self, body: &Body, how: Compare, ty: IntType, [a, b]: [Value; 2]) -> Option<bool> {
        let (a, b) = ((a, ty.is_signed()), (b, ty.is_signed()));
        let holds = |how: Compare| match how {
            Compare::Lt | Compare::Le => self.is_below(body, a, b, (how == Compare::Lt).into()),
            Compare::Gt | Compare::Ge => self.is_below(body, b, a, (how == Compare::Gt).into()),
            Compare::Eq | Compare::Ne => false,
        };
        let by_ranges = decide(how, self.range(body, a.0).view(a.1), self.range(body, b.0).view(b.1));
        by_ranges.or_else(|| [true, false].into_iter().find(|&truth| holds(if truth { how } else { how.negated() })))
    }

    /// Whether `goal` is sure not to be negative.
    pub fn proves(&self, body: &Body, goal: Option<Linear>) -> bool {
        goal.is_some_and(|goal| self.search(body, &goal, PROOF_DEPTH, &mut { PROOF_STEPS }))
    }

    /// Cancels an atom of the goal against a fact, until ranges settle what is left.
    fn search(&self, body: &Body, goal: &Linear, depth: u32, steps: &mut u32) -> bool {
        let all = self.interval(body, goal);
        if all.lo >= 0 || all.hi < 0 || depth == 0 {
            return all.lo >= 0;
        }
        // The order of cancelling does not matter, so one atom is enough: one whose worst value alone would sink the
        // goal, which some fact of any proof has to mention, or else the one that varies most.
        let mut chosen = (0, usize::MAX, None);
        for &(atom, factor) in &goal.terms {
            let numbers = self.atom_interval(body, atom);
            let spread = ((numbers.hi - numbers.lo) * i128::from(factor.abs())).min(all.hi + 1);
            if spread >= chosen.0 {
                let count = self.bounding(atom, factor).count();
                if spread > chosen.0 || count < chosen.1 {
                    chosen = (spread, count, Some(atom));
                }
            }
        }
        // Only a fact about a quotient, which scales the goal, has to be cancelled on an atom of its own.
        let facts = goal.terms.iter().flat_map(|&(atom, factor)| {
            let is_chosen = chosen.2 == Some(atom);
            let is_wanted = move |fact: &&Linear| is_chosen || fact.factor_of(atom).abs() > factor.abs();
            self.bounding(atom, factor).filter(is_wanted).map(move |fact| (atom, factor, fact))
        });
        for (atom, factor, fact) in facts {
            let Some(left) = steps.checked_sub(1) else { return false };
            *steps = left;
            let rest = self.current(body, fact).and_then(|fact| {
                // A multiple of an integer that is above minus that multiple is not negative.
                let scale = Some(i128::from(fact.factor_of(atom) * factor.signum())).filter(|&scale| scale > 0)?;
                let scaled = if scale == 1 { goal.clone() } else { goal.times(scale)? };
                Some(scaled.plus(-i128::from(factor.abs()), &fact)?.offset(scale - 1))
            });
            if rest.is_some_and(|rest| self.search(body, &rest, depth - 1, steps)) {
                return true;
            }
        }
        false
    }

    /// The newest facts in which the value of `atom` has a factor of this sign.
    #[inline]
    fn bounding(&self, atom: Atom, factor: i64) -> impl Iterator<Item = &Linear> {
        let newest = if let Atom::Value(value, _) = atom { self.newest.get(value.index()) } else { None };
        let first = newest.and_then(|newest| self.links.get(newest[usize::from(factor > 0)] as usize));
        let links = std::iter::successors(first, |link| self.links.get(link.next as usize));
        links.take(FACTS_PER_ATOM).map(|link| &self.sums[link.fact as usize])
    }

    /// A fact in the atoms that [`sum`](Self::sum) would use now.
    fn current<'a>(&self, body: &Body, fact: &'a Linear) -> Option<Cow<'a, Linear>> {
        let is_stale = |atom: Atom| matches!(atom, Atom::Value(value, true) if self.range(body, value).is_natural());
        if !fact.terms.iter().any(|term| is_stale(term.0)) {
            return Some(Cow::Borrowed(fact));
        }
        let renamed = fact.terms.iter().try_fold(Linear::from(fact.constant), |sum, &(atom, factor)| match atom {
            Atom::Value(value, _) if is_stale(atom) => sum.plus(factor.into(), &Atom::Value(value, false).into()),
            _ => sum.plus(factor.into(), &atom.into()),
        });
        renamed.map(Cow::Owned)
    }
}
