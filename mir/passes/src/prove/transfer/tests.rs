//! The range rules against the evaluator, on every pair of values of windows of 8 bits.

use super::*;

/// The windows lie round zero, round the sign bit and round the ends of the narrow types, where wrapping happens.
fn windows(ty: IntType) -> [i128; 4] {
    [-128, 0, ty.max_value() - 127, (1 << 16) - 128]
}

/// The edges of the intervals that are tried in each window, which between them hold all 256 values.
const EDGES: [i128; 9] = [0, 1, 7, 31, 127, 128, 129, 200, 255];

fn holds(range: Range, value: Const) -> bool {
    let in_view = |signed: bool| {
        let number = IntType::of(value.ty(), signed).value_of(value).expect("an integer");
        Interval::new(number, number).within(range.view(signed)) && (signed || number as u64 & !range.bits() == 0)
    };
    in_view(true) && in_view(false)
}

/// Every interval between two edges, as indices into `EDGES`.
fn spans() -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..EDGES.len()).flat_map(|low| (low..EDGES.len()).map(move |high| (low, high)))
}

/// The cell of each value of a window: even ones are edges, and odd ones lie between two.
fn cell(offset: i128) -> usize {
    EDGES.binary_search(&offset).map_or_else(|next| 2 * next - 1, |edge| 2 * edge)
}

/// Evaluates `op` on all 65,536 pairs, and checks that each pair of intervals gives a range with all its results.
fn check(op: Op, imm: Imm, operand: IntType, starts: [i128; 2], arity: usize) {
    const CELLS: usize = 2 * EDGES.len() - 1;
    let result = typing::result(op, imm);
    let mut seen: [[Option<Range>; CELLS]; CELLS] = [[None; CELLS]; CELLS];
    for (a, b) in (0..256).flat_map(|a| (0..if arity == 1 { 1 } else { 256 }).map(move |b| (a, b))) {
        let args = [operand.constant(starts[0] + a), operand.constant(starts[1] + b)];
        if let Ok(value) = eval(op, imm, &args[..arity]) {
            let one = Range::constant(result, value.as_int().expect("an integer"));
            let all = &mut seen[cell(a)][cell(b)];
            *all = Some(all.map_or(one, |all| all.join(one)));
        }
    }
    for (a, b) in spans().flat_map(|a| spans().take(if arity == 1 { 1 } else { usize::MAX }).map(move |b| (a, b))) {
        let range = |index: usize| {
            let (low, high) = [a, b][index];
            Range::wrapping(operand.repr(), Interval::new(starts[index] + EDGES[low], starts[index] + EDGES[high]))
        };
        let claimed = transfer(op, imm, result, range);
        let cells = seen[2 * a.0..=2 * a.1].iter().flat_map(|row| row[2 * b.0..=2 * b.1].iter().flatten());
        if let Some(found) = cells.copied().reduce(Range::join) {
            assert_eq!(claimed.join(found), claimed, "{op:?} {imm:?} of {:?} and {:?}", range(0), range(1));
        }
    }
}

fn check_plain_ops(ty: IntType) {
    let is_integer = |operand: &Operand| matches!(operand, Operand::I32 | Operand::I64);
    for &op in Op::ALL.iter().filter(|op| op.info().imm == ImmKind::None && !op.effects().is_terminator()) {
        let Some((params @ [first, ..], [result])) = op.info().signature else { continue };
        if params.iter().chain([result]).all(is_integer) && first.ty(Type::I32) == ty.repr() {
            let [negative, small, large, narrow] = windows(ty);
            for starts in [[negative, negative], [small, small], [large, negative], [narrow, large]] {
                check(op, Imm::None, ty, starts, params.len());
            }
        }
    }
}

#[test]
fn plain_32_bit_ops() {
    check_plain_ops(IntType::I32);
}

#[test]
fn plain_64_bit_ops() {
    check_plain_ops(IntType::I64);
}

#[test]
fn checked_ops() {
    for ty in IntType::ALL {
        let (low, high) = (ty.min_value(), ty.max_value() - 255);
        for starts in [[low, low], [low, high], [high, high], [high, low.max(-128)]] {
            [Op::AddSafe, Op::SubSafe, Op::MulSafe].into_iter().for_each(|op| check(op, Imm::Int(ty), ty, starts, 2));
            IntType::ALL.into_iter().for_each(|to| check(Op::IntCastSafe, Imm::IntPair(ty, to), ty, starts, 1));
        }
    }
}

#[test]
fn meeting_and_restricting_lose_no_value() {
    let ty = IntType::I32;
    for (start, (a, b)) in
        windows(ty).into_iter().flat_map(|start| spans().flat_map(move |a| spans().map(move |b| (start, (a, b)))))
    {
        let [a, b] = [a, b].map(|(low, high)| Interval::new(start + EDGES[low], start + EDGES[high]));
        let (own, other) = (Range::wrapping(Type::I32, a), Range::wrapping(Type::I32, b));
        for value in (a.lo.max(b.lo)..=a.hi.min(b.hi)).map(|number| ty.constant(number)) {
            let restricted = [true, false].map(|signed| own.restricted(signed, other.view(signed)));
            for range in restricted.into_iter().chain([own.meet(other)]) {
                assert!(range.is_some_and(|range| holds(range, value)), "{value:?} of {a:?} and {b:?}");
            }
        }
    }
}
