//! The range of an op's result, given those of its operands.

use super::range::{Interval, Range};
use reed_mir::arith::{Binary, Compare};
use reed_mir::*;

/// The exact results of an addition, a subtraction or a multiplication.
#[inline]
pub(crate) fn arithmetic(op: Binary, a: Interval, b: Interval) -> Interval {
    match op {
        Binary::Add => a.plus(b),
        Binary::Sub => a.minus(b),
        _ => a.times(b),
    }
}

/// The operation of a plain addition, subtraction or multiplication.
#[inline]
pub(crate) fn wrapping_op(op: Op) -> Option<Binary> {
    match op {
        Op::I32Add | Op::I64Add => Some(Binary::Add),
        Op::I32Sub | Op::I64Sub => Some(Binary::Sub),
        Op::I32Mul | Op::I64Mul => Some(Binary::Mul),
        _ => None,
    }
}

/// The operation of a checked or an exact op, whose result is the true one.
#[inline]
pub(crate) fn true_op(op: Op) -> Option<Binary> {
    Binary::of_check(op).or(Binary::of_exact(op))
}

/// Whether the comparison holds for all of these numbers, or for none.
pub(crate) fn decide(how: Compare, a: Interval, b: Interval) -> Option<bool> {
    let outcomes = [(a.lo < b.hi, 0, 1), (a.meet(b).is_some(), 0, 0), (a.hi > b.lo, 1, 0)];
    let mut possible = outcomes.into_iter().filter(|outcome| outcome.0).map(|(_, a, b)| how.holds(a, b));
    let first = possible.next()?;
    possible.all(|holds| holds == first).then_some(first)
}

/// The range of a result of type `ty`, for the runs in which the op neither traps nor panics.
pub(crate) fn transfer(op: Op, imm: Imm, ty: Type, arg: impl Fn(usize) -> Range) -> Range {
    known_result(op, imm, ty, arg).unwrap_or(Range::full(ty))
}

fn known_result(op: Op, imm: Imm, ty: Type, arg: impl Fn(usize) -> Range) -> Option<Range> {
    use Op::*;
    let numbers = |numbers: Interval| Some(Range::wrapping(ty, numbers));
    let of = |narrow: IntType| numbers(Interval::of(narrow));
    let width = i128::from(IntType::of(ty, true).bits());
    let count = || Some(arg(1).view(false)).filter(|count| count.hi < width).unwrap_or(Interval::new(0, width - 1));
    if let (Some(op), Imm::Int(int)) = (true_op(op), imm) {
        return numbers(arithmetic(op, arg(0).typed(int), arg(1).typed(int)).meet(Interval::of(int))?);
    }
    if let Some(op) = wrapping_op(op) {
        let (a, b) = (arg(0), arg(1));
        let in_view = |of_a, of_b| Range::wrapping(ty, arithmetic(op, a.view(of_a), b.view(of_b)));
        return in_view(true, true).meet(in_view(false, op != Binary::Mul && b.view(true).hi < 0));
    }
    if let Some((how, int)) = Compare::of(op) {
        let decided = decide(how, arg(0).view(int.is_signed()), arg(1).view(int.is_signed()));
        return numbers(decided.map_or(Interval::new(0, 1), |holds| Interval::new(holds.into(), holds.into())));
    }
    match (op, imm) {
        (I32Eqz | I64Eqz, _) => {
            numbers(arg(0).truth().map_or(Interval::new(0, 1), |set| Interval::new((!set).into(), (!set).into())))
        }
        (RefIsNull | RefTest | RefEq, _) => numbers(Interval::new(0, 1)),
        _ if (F32Eq..=F64Ge).contains(&op) => numbers(Interval::new(0, 1)),
        (I32And | I64And, _) => {
            let most = arg(0).view(false).hi.min(arg(1).view(false).hi);
            Range::of_bits(ty, arg(0).bits() & arg(1).bits()).restricted(false, Interval::new(0, most))
        }
        (I32Or | I64Or, _) => {
            let least = arg(0).view(false).lo.max(arg(1).view(false).lo);
            Range::of_bits(ty, arg(0).bits() | arg(1).bits()).restricted(false, Interval::new(least, i128::MAX))
        }
        (I32Xor | I64Xor, _) => Some(Range::of_bits(ty, arg(0).bits() | arg(1).bits())),
        (I32Shl | I64Shl, _) => {
            let (count, a) = (count(), arg(0));
            let in_view =
                |signed| Range::wrapping(ty, a.view(signed).times(Interval::new(1 << count.lo, 1 << count.hi)));
            let bits = count.single().map_or(u64::MAX, |count| a.bits() << count);
            in_view(true).meet(in_view(false))?.meet(Range::of_bits(ty, bits))
        }
        (I32ShrU | I64ShrU, _) => {
            let bits = count().single().map_or(u64::MAX, |count| arg(0).bits() >> count);
            numbers(arg(0).view(false).corners(count(), |a, count| a >> count))?.meet(Range::of_bits(ty, bits))
        }
        (I32ShrS | I64ShrS, _) => numbers(arg(0).view(true).corners(count(), |a, count| a >> count)),
        (I32DivU | I64DivU | I32DivS | I64DivS, _) => {
            let [a, b] = [0, 1].map(|index| arg(index).view(matches!(op, I32DivS | I64DivS)));
            let sides = [Interval::new(i128::MIN, -1), Interval::new(1, i128::MAX)];
            numbers(
                sides
                    .into_iter()
                    .filter_map(|side| Some(a.corners(b.meet(side)?, |a, b| a / b)))
                    .reduce(Interval::join)?,
            )
        }
        (I32RemU | I64RemU | I32RemS | I64RemS, _) => {
            let [a, b] = [0, 1].map(|index| arg(index).view(matches!(op, I32RemS | I64RemS)));
            let most = b.lo.abs().max(b.hi.abs()) - 1;
            numbers(a.join(Interval::new(0, 0)).meet(Interval::new(-most, most))?)
        }
        (I32Clz | I64Clz | I32Ctz | I64Ctz, _) => {
            numbers(Interval::new(0, width - i128::from(arg(0).truth() == Some(true))))
        }
        (I32Popcnt | I64Popcnt, _) => numbers(Interval::new(0, arg(0).bits().count_ones().into())),
        (I64ExtendI32S, _) => numbers(arg(0).view(true)),
        (I64ExtendI32U, _) => numbers(arg(0).view(false))?.meet(Range::of_bits(ty, arg(0).bits())),
        (I32WrapI64, _) => numbers(arg(0).view(true))?.meet(Range::of_bits(ty, arg(0).bits())),
        (I32Extend8S | I64Extend8S, _) => Some(arg(0)).filter(|a| a.view(true).fits(IntType::I8)).or(of(IntType::I8)),
        (I32Extend16S | I64Extend16S, _) => {
            Some(arg(0)).filter(|a| a.view(true).fits(IntType::I16)).or(of(IntType::I16))
        }
        (Select, _) => Some(arg(2).truth().map_or(arg(0).join(arg(1)), |truth| arg(usize::from(!truth)))),
        (Narrow, Imm::Int(narrow)) => arg(0).meet(of(narrow)?),
        (IntCastSafe, Imm::IntPair(from, to)) => numbers(arg(0).typed(from).meet(Interval::of(to))?),
        (FloatCastSafe, Imm::Int(to)) => of(to),
        (I32Load8U | I64Load8U, _) => of(IntType::U8),
        (I32Load8S | I64Load8S, _) => of(IntType::I8),
        (I32Load16U | I64Load16U, _) => of(IntType::U16),
        (I32Load16S | I64Load16S, _) => of(IntType::I16),
        (I64Load32U, _) => of(IntType::U32),
        (I64Load32S | I64Extend32S, _) => of(IntType::I32),
        (I31GetS, _) => numbers(Interval::new(-(1 << 30), (1 << 30) - 1)),
        _ => None,
    }
}

#[cfg(test)]
mod tests;
