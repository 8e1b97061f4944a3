//! Sums, extremes and bitwise folds, whose rounds can be combined in any order.

use super::super::lanes;
use super::super::strip::Simple;
use super::splat;
use super::values::Round;
use crate::prove::{true_op, wrapping_op};
use crate::util::{Cursor, extreme, int_type, operands};
use reed_mir::arith::{self, Binary, Overflow};
use reed_mir::*;

#[derive(Clone, Copy, PartialEq)]
enum Fold {
    Sum,
    Xor,
    Or,
    Least,
    Greatest,
}

/// A parameter of a loop that each round folds one value into. It is kept in lanes of its own width.
pub(super) struct Reduction {
    /// The parameter's number.
    pub index: usize,
    fold: Fold,
    ty: IntType,
    /// The type that a checked sum has to stay in.
    limit: Option<IntType>,
    operand: Value,
}

impl Reduction {
    /// Any other use of `param` or `next` has no vector, and so fails when it is emitted.
    pub fn find(body: &Body, simple: &Simple, index: usize) -> Option<Reduction> {
        let (param, next) = (simple.params[index], simple.next[index]);
        let op = Some(body.op(next)).filter(|_| !simple.is_invariant(next))?;
        let (fold, signed) = match op {
            _ if true_op(op).or(wrapping_op(op)) == Some(Binary::Add) => (Fold::Sum, false),
            Op::I32Xor | Op::I64Xor => (Fold::Xor, false),
            Op::I32Or | Op::I64Or => (Fold::Or, false),
            Op::Select => extreme(body, next)
                .map(|(is_least, ty)| (if is_least { Fold::Least } else { Fold::Greatest }, ty.is_signed()))?,
            _ => return None,
        };
        match operands(body, next) {
            [own, operand] | [operand, own] if own == param => Some(Reduction {
                index,
                fold,
                ty: IntType::of(body.ty(param), signed),
                limit: (op == Op::AddSafe).then(|| int_type(body, next)),
                operand,
            }),
            _ => None,
        }
    }

    pub fn is_checked(&self) -> bool {
        self.limit.is_some()
    }

    fn op(&self) -> Option<Op> {
        match self.fold {
            Fold::Sum => lanes::named(Type::I32, self.ty.bits(), "add"),
            Fold::Xor => Some(Op::V128Xor),
            Fold::Or => Some(Op::V128Or),
            Fold::Least | Fold::Greatest => {
                lanes::extreme(self.fold == Fold::Least, self.ty.is_signed(), self.ty.bits())
            }
        }
    }

    /// The lanes before the first round.
    pub fn start(&self, c: &mut Cursor, first: Value) -> Option<Value> {
        match self.fold {
            Fold::Least | Fold::Greatest => splat(c, first, self.ty.bits()),
            _ => Some(c.body.zero(Type::V128)),
        }
    }

    /// Folds a round into the lanes, and for a checked sum the bits of its terms' magnitudes into `seen`.
    pub fn accumulate(&self, c: &mut Cursor, round: &mut Round, [so_far, mut seen]: [Value; 2]) -> Option<[Value; 2]> {
        let (op, width) = (self.op()?, round.width);
        let is_signed = [self.limit.is_some_and(IntType::is_signed)];
        let (narrow, signs): (Value, &[bool]) = match c.body.op(self.operand) {
            _ if width == self.ty.bits() => (self.operand, &is_signed),
            Op::I64ExtendI32U => (c.body.args(self.operand)[0], &[false]),
            Op::I64ExtendI32S => (c.body.args(self.operand)[0], &[true]),
            _ => (self.operand, &[false, true]),
        };
        let signed = *signs.iter().find(|&&signed| round.is_whole(c.body, narrow, signed))?;
        let mut operand = round.vector(c, narrow)?;
        if let Some(limit) = self.limit {
            Some(()).filter(|()| width <= 32 && (limit.is_signed() || !signed))?;
            let magnitude = if signed { c.op(lanes::named(Type::I32, width, "abs")?, &[operand]) } else { operand };
            seen = c.op(Op::V128Or, &[seen, magnitude]);
        }
        if width == self.ty.bits() {
            return Some([c.op(op, &[so_far, operand]), seen]);
        }
        // A sum of narrower lanes adds neighbours together until they are as wide as its own.
        Some(()).filter(|()| self.fold == Fold::Sum)?;
        let steps = [
            (8, [Op::I16x8ExtAddPairwiseI8x16U, Op::I16x8ExtAddPairwiseI8x16S]),
            (16, [Op::I32x4ExtAddPairwiseI16x8U, Op::I32x4ExtAddPairwiseI16x8S]),
        ];
        for (_, ops) in steps.into_iter().filter(|&(from, _)| from >= round.width) {
            operand = c.op(ops[usize::from(signed)], &[operand]);
        }
        if self.ty.bits() == 64 {
            let halves = [
                [Op::I64x2ExtendLowI32x4U, Op::I64x2ExtendHighI32x4U],
                [Op::I64x2ExtendLowI32x4S, Op::I64x2ExtendHighI32x4S],
            ];
            let halves = halves[usize::from(signed)].map(|half| c.op(half, &[operand]));
            operand = c.op(op, &halves);
        }
        Some([c.op(op, &[so_far, operand]), seen])
    }

    /// For a checked sum, whether `rounds` terms of the greatest magnitude would have kept it in range.
    pub fn stayed_in_range(
        &self,
        c: &mut Cursor,
        first: Value,
        seen: Value,
        width: u32,
        rounds: Value,
    ) -> Option<Value> {
        let (limit, wide) = (self.limit?, IntType::U64);
        let lanes = [0, 1].map(|lane| c.emit(Op::I64x2ExtractLane, Imm::Index(lane), &[seen]));
        let mut greatest = c.op(Op::I64Or, &lanes);
        for half in [32, 16, 8].into_iter().filter(|&half| half >= width) {
            let high = arith::with_constant(c, Op::I64ShrU, wide, greatest, half.into());
            greatest = c.op(Op::I64Or, &[greatest, high]);
        }
        let factors =
            [arith::with_constant(c, Op::I64And, wide, greatest, (1 << width) - 1), c.op(Op::I64ExtendI32U, &[rounds])];
        let moved = c.op(Op::I64Mul, &factors);
        let first = arith::abs(c, Overflow::Wrap, limit.carrier(), first);
        let first = arith::cast(c, Overflow::Wrap, IntType::of(limit.repr(), false), wide, first);
        let most = c.int(wide, limit.max_value());
        let room = c.op(Op::I64Sub, &[most, moved]);
        let both = [c.op(Op::I64LeU, &[moved, most]), c.op(Op::I64LeU, &[first, room])];
        Some(c.op(Op::I32And, &both))
    }

    /// Folds the lanes into the value that the parameter had before the loop.
    pub fn finish(&self, c: &mut Cursor, first: Value, lanes: Value) -> Value {
        let extract = arith::by_width(self.ty, Op::I32x4ExtractLane, Op::I64x2ExtractLane);
        (0..128 / self.ty.bits()).fold(first, |all, lane| {
            let one = c.emit(extract, Imm::Index(lane), &[lanes]);
            match self.fold {
                Fold::Sum => c.op(Binary::Add.op(self.ty), &[all, one]),
                Fold::Xor => c.op(Binary::Xor.op(self.ty), &[all, one]),
                Fold::Or => c.op(Binary::Or.op(self.ty), &[all, one]),
                Fold::Least => arith::min(c, self.ty, all, one),
                Fold::Greatest => arith::max(c, self.ty, all, one),
            }
        })
    }
}
