//! Sums, extremes and bitwise folds, whose rounds can be combined in any order.

use super::super::lanes;
use super::super::strip::Simple;
use super::splat;
use super::values::Round;
use crate::prove::{true_op, wrapping_op};
use crate::util::{Cursor, extreme, operands};
use reed_mir::arith::{self, Binary};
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
    fold: Fold,
    ty: IntType,
    operand: Value,
}

impl Reduction {
    /// Any other use of `param` or `next` has no vector, and so fails when it is emitted.
    pub fn find(body: &Body, simple: &Simple, param: Value, next: Value) -> Option<Reduction> {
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
            [own, operand] | [operand, own] if own == param => {
                Some(Reduction { fold, ty: IntType::of(body.ty(param), signed), operand })
            }
            _ => None,
        }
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

    pub fn accumulate(&self, c: &mut Cursor, round: &mut Round, so_far: Value) -> Option<Value> {
        let op = self.op()?;
        if round.width == self.ty.bits() {
            let operand = round.vector(c, self.operand)?;
            return Some(c.op(op, &[so_far, operand]));
        }
        // A sum of narrower lanes adds neighbours together until they are as wide as its own.
        let (narrow, signs): (Value, &[bool]) = match c.body.op(self.operand) {
            Op::I64ExtendI32U => (c.body.args(self.operand)[0], &[false]),
            Op::I64ExtendI32S => (c.body.args(self.operand)[0], &[true]),
            _ => (self.operand, &[false, true]),
        };
        let signed = *signs.iter().find(|&&signed| self.fold == Fold::Sum && round.is_whole(c.body, narrow, signed))?;
        let steps = [
            (8, [Op::I16x8ExtAddPairwiseI8x16U, Op::I16x8ExtAddPairwiseI8x16S]),
            (16, [Op::I32x4ExtAddPairwiseI16x8U, Op::I32x4ExtAddPairwiseI16x8S]),
        ];
        let mut operand = round.vector(c, narrow)?;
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
        Some(c.op(op, &[so_far, operand]))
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
