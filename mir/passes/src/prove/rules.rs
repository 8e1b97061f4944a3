//! What each instruction teaches, and when each check is sure to pass.

use super::facts::Facts;
use super::linear::{Atom, Linear};
use super::range::Interval;
use super::transfer::{arithmetic, transfer};
use crate::util::{extreme, operands};
use reed_mir::arith::{Binary, Compare};
use reed_mir::*;

/// What is known of a check.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Verdict {
    Passes(&'static str),
    Fails,
    Unknown,
}

const BY_RANGE: Verdict = Verdict::Passes("the ranges of its operands rule it out");
const BY_RELATION: Verdict = Verdict::Passes("it follows from earlier tests and checks");

/// A number, as a value and whether it is read as signed.
type Number = (Value, bool);

/// The numbers that a bounds, shift or slice check wants in rising order from zero, each with the least gap before it.
pub(crate) fn ordered_operands(body: &Body, check: Value) -> Option<smallvec::SmallVec<[(Value, IntType, i128); 3]>> {
    let args = body.args(check);
    match (body.op(check), body.imm(check)) {
        (Op::CheckBounds | Op::CheckShift, Imm::Int(ty)) => {
            Some([(args[0], ty, 0), (args[1], IntType::U32, 1)][..].into())
        }
        (Op::CheckSlice, Imm::IntPair(start, end)) => {
            Some([(args[0], start, 0), (args[1], end, 0), (args[2], IntType::U32, 0)].into())
        }
        _ => None,
    }
}

impl Facts {
    /// Records that the operands of a typed op are in the range of their type, as the MIR requires.
    pub fn trust_types(&mut self, body: &Body, inst: Value) {
        let (first, second) = match (body.op(inst), body.imm(inst)) {
            (Op::FloatCastSafe, _) => return,
            (Op::CheckSlice, Imm::IntPair(start, end)) => (start, Some(end)),
            (Op::CheckBounds | Op::CheckShift, Imm::Int(ty)) | (_, Imm::IntPair(ty, _)) => (ty, None),
            (_, Imm::Int(ty)) => (ty, Some(ty)),
            _ => return,
        };
        for (&arg, ty) in body.args(inst).iter().zip([first].into_iter().chain(second)).filter(|(_, ty)| ty.bits() < 32)
        {
            self.restrict(body, arg, ty.is_signed(), Interval::of(ty));
        }
    }

    pub fn judge(&self, body: &Body, check: Value) -> Verdict {
        let args = body.args(check);
        let view = |value: Value, ty: IntType| self.range(body, value).view(ty.is_signed());
        let sum = |value: Value, ty: IntType| self.sum(body, value, ty.is_signed());
        if let Some(numbers) = ordered_operands(body, check) {
            return self.judge_order(body, &numbers);
        }
        match (body.op(check), body.imm(check)) {
            (Op::IntCastSafe, Imm::IntPair(from, to)) => {
                self.judge_fit(body, view(args[0], from), to, || Some(sum(args[0], from)))
            }
            (Op::CheckDivisor | Op::Check, _) => match self.range(body, args[0]).truth() {
                Some(true) => BY_RANGE,
                Some(false) => Verdict::Fails,
                None if self.is_positive(body, args[0]) => BY_RELATION,
                None => Verdict::Unknown,
            },
            (Op::CheckQuotient, Imm::Int(ty)) => {
                let avoids = |value: Value, bad: i128| view(value, ty).meet(Interval::new(bad, bad)).is_none();
                if avoids(args[0], ty.min_value()) || avoids(args[1], -1) { BY_RANGE } else { Verdict::Unknown }
            }
            (op @ (Op::AddSafe | Op::SubSafe | Op::MulSafe), Imm::Int(ty)) => {
                let op = Binary::of_check(op).expect("the op is one of the three");
                self.judge_fit(body, arithmetic(op, view(args[0], ty), view(args[1], ty)), ty, || match op {
                    Binary::Add => sum(args[0], ty).plus(1, &sum(args[1], ty)),
                    Binary::Sub => sum(args[0], ty).minus(&sum(args[1], ty)),
                    _ => sum(args[0], ty).times(view(args[1], ty).single()?),
                })
            }
            _ => Verdict::Unknown,
        }
    }

    fn is_positive(&self, body: &Body, value: Value) -> bool {
        [false, true].into_iter().any(|signed| self.proves(body, Some(self.sum(body, value, signed).offset(-1))))
    }

    fn judge_fit(&self, body: &Body, numbers: Interval, ty: IntType, sum: impl Fn() -> Option<Linear>) -> Verdict {
        if numbers.fits(ty) {
            return BY_RANGE;
        }
        if numbers.meet(Interval::of(ty)).is_none() {
            return Verdict::Fails;
        }
        let Some(sum) = sum() else { return Verdict::Unknown };
        let below = numbers.hi <= ty.max_value() || self.proves(body, Linear::from(ty.max_value()).minus(&sum));
        let above = || numbers.lo >= ty.min_value() || self.proves(body, Some(sum.offset(-ty.min_value())));
        if below && above() { BY_RELATION } else { Verdict::Unknown }
    }

    fn judge_order(&self, body: &Body, numbers: &[(Value, IntType, i128)]) -> Verdict {
        let mut verdict = BY_RANGE;
        let mut previous: Option<Number> = None;
        for &(value, ty, gap) in numbers {
            let number = (value, ty.is_signed());
            let own = self.range(body, value).view(number.1);
            let before = previous.map_or(Interval::new(0, 0), |(value, signed)| self.range(body, value).view(signed));
            if before.lo + gap > own.hi {
                return Verdict::Fails;
            }
            if before.hi + gap > own.lo && verdict != Verdict::Unknown {
                let follows = match previous {
                    Some(previous) => self.is_below(body, previous, number, gap),
                    None => self.proves(body, Some(self.sum(body, value, number.1))),
                };
                verdict = if follows { BY_RELATION } else { Verdict::Unknown };
            }
            previous = Some(number);
        }
        verdict
    }

    /// Assumes that a check has passed.
    pub fn assume_passed(&mut self, body: &Body, check: Value) {
        let [first] = operands(body, check);
        if let Some(numbers) = ordered_operands(body, check) {
            self.restrict(body, first, numbers[0].1.is_signed(), Interval::new(0, i128::MAX));
            for pair in numbers.windows(2) {
                self.assume_below(
                    body,
                    (pair[0].0, pair[0].1.is_signed()),
                    (pair[1].0, pair[1].1.is_signed()),
                    pair[1].2,
                );
            }
            return;
        }
        match (body.op(check), body.imm(check)) {
            (Op::Check | Op::CheckDivisor, _) => self.assume_condition(body, first, true),
            (Op::IntCastSafe, Imm::IntPair(from, to)) => self.restrict(body, first, from.is_signed(), Interval::of(to)),
            (Op::AddSafe | Op::SubSafe | Op::MulSafe, Imm::Int(ty))
                if body.op(check) != Op::MulSafe || body.as_int(body.args(check)[1]).is_some() =>
            {
                // Of the two limits, only one that bounds a lone operand or orders two is worth keeping.
                let sum = self.sum(body, check, ty.is_signed());
                if sum.terms.len() == 1 || (body.op(check) == Op::SubSafe && !ty.is_signed()) {
                    self.assume(body, Linear::from(ty.max_value()).minus(&sum));
                    self.assume(body, Some(sum.offset(-ty.min_value())));
                }
            }
            _ => {}
        }
    }

    /// Gives an integer instruction its range, and relates it to its operands.
    pub fn define_result(&mut self, module: &Module, body: &Body, inst: Value) {
        use Op::*;
        let (op, args) = (body.op(inst), body.args(inst));
        let mut range = transfer(op, body.imm(inst), body.ty(inst), |index| self.range(body, args[index]));
        if let Some(ty) = packed_type(module, op, body.imm(inst)) {
            range = super::Range::wrapping(Type::I32, Interval::of(ty));
        }
        if let Some((how, ty)) = Compare::of(op)
            && let Some(holds) = self.compare(body, how, ty, operands(body, inst))
        {
            range = super::Range::constant(Type::I32, holds.into());
        }
        self.define(inst, range);
        let own = (inst, false);
        match op {
            I32And | I64And => {
                args.iter()
                    .filter(|&&arg| body.op(arg) != Const)
                    .for_each(|&arg| self.assume_below(body, own, (arg, false), 0));
            }
            I32RemU | I64RemU => {
                self.assume_below(body, own, (args[1], false), 1);
                self.assume_below(body, own, (args[0], false), 0);
            }
            I32DivU | I64DivU | I32ShrU | I64ShrU => self.relate_quotient(body, inst),
            Select => self.relate_choice(body, inst),
            _ => {}
        }
    }

    fn relate_quotient(&mut self, body: &Body, inst: Value) {
        let [a, b] = operands(body, inst);
        let Some(known) = self.range(body, b).view(false).single() else {
            return self.assume_below(body, (inst, false), (a, false), 0);
        };
        let is_shift = matches!(body.op(inst), Op::I32ShrU | Op::I64ShrU);
        let divisor = if is_shift { 1 << (known as u32 % IntType::of(body.ty(a), false).bits()) } else { known };
        let remainder = self.sum(body, a, false).plus(-divisor, &Atom::Value(inst, false).into());
        self.assume(body, remainder.as_ref().and_then(|remainder| Linear::from(divisor - 1).minus(remainder)));
        self.assume(body, remainder);
    }

    /// Each operand of a `select` is taken under its condition, which is what bounds a minimum or a clamp.
    fn relate_choice(&mut self, body: &Body, inst: Value) {
        let [then, otherwise, condition] = operands(body, inst);
        let [a, b] = [(then, true), (otherwise, false)].map(|(value, truth)| {
            let mark = self.mark();
            self.assume_condition(body, condition, truth);
            let range = self.range(body, value);
            self.undo(mark);
            range
        });
        self.define(inst, self.range(body, inst).meet(a.join(b)).unwrap_or(a.join(b)));
        let Some((is_least, ty)) = extreme(body, inst) else { return };
        for operand in [then, otherwise] {
            let (low, high) = if is_least { (inst, operand) } else { (operand, inst) };
            self.assume_below(body, (low, ty.is_signed()), (high, ty.is_signed()), 0);
        }
    }
}

/// The type that a packed field or element is read as.
fn packed_type(module: &Module, op: Op, imm: Imm) -> Option<IntType> {
    let (field, signed) = match (op, imm) {
        (Op::StructGetS | Op::StructGetU, Imm::Field(ty, index)) => {
            (&module.fields(ty)?[index as usize], op == Op::StructGetS)
        }
        (Op::ArrayGetS | Op::ArrayGetU, Imm::Def(ty)) => (module.element(ty)?, op == Op::ArrayGetS),
        _ => return None,
    };
    let types = if field.storage == Storage::I8 { [IntType::U8, IntType::I8] } else { [IntType::U16, IntType::I16] };
    Some(types[usize::from(signed)])
}

/// Makes a check that cannot fail the plain op that it guards. Returns false if nothing is left of it.
pub(crate) fn remove_check(body: &mut Body, check: Value) -> bool {
    let args = Values::from_slice(body.args(check));
    match (body.op(check), body.imm(check)) {
        (Op::AddSafe, imm) => body.replace(check, Op::AddExact, imm, &args),
        (Op::SubSafe, imm) => body.replace(check, Op::SubExact, imm, &args),
        (Op::MulSafe, imm) => body.replace(check, Op::MulExact, imm, &args),
        (Op::IntCastSafe, Imm::IntPair(from, to)) => match (from.repr(), to.repr()) {
            (Type::I32, Type::I64) if to.is_signed() && from.is_signed() => {
                body.replace(check, Op::I64ExtendI32S, Imm::None, &args)
            }
            (Type::I32, Type::I64) => body.replace(check, Op::I64ExtendI32U, Imm::None, &args),
            (Type::I64, Type::I32) => body.replace(check, Op::I32WrapI64, Imm::None, &args),
            // An alias would outdate what is known, so `simplify` is left to drop this.
            _ => {
                let zero = body.constant(to.constant(0));
                body.replace(check, Op::AddExact, Imm::Int(to), &[args[0], zero]);
            }
        },
        _ => return false,
    }
    true
}
