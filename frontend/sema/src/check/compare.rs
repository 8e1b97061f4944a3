//! Comparisons.

use ast::BinaryOp;
use reed_mir::arith::Compare;

use super::operators::{Side, by_precision};
use super::*;

impl Checker<'_> {
    pub(super) fn compare(&mut self, op: BinaryOp, mut left: Side, mut right: Side, site: TextRange) -> Operand {
        let (how, float_ops) = match op {
            BinaryOp::Eq => (Compare::Eq, [Op::F32Eq, Op::F64Eq]),
            BinaryOp::Ne => (Compare::Ne, [Op::F32Ne, Op::F64Ne]),
            BinaryOp::Lt => (Compare::Lt, [Op::F32Lt, Op::F64Lt]),
            BinaryOp::Le => (Compare::Le, [Op::F32Le, Op::F64Le]),
            BinaryOp::Gt => (Compare::Gt, [Op::F32Gt, Op::F64Gt]),
            _ => (Compare::Ge, [Op::F32Ge, Op::F64Ge]),
        };
        if left.0.ty == Ty::Integer && right.0.ty == Ty::Integer {
            left.0 = self.typed_exactly(left.0, IntType::I32);
            right.0 = self.typed_exactly(right.0, IntType::I32);
        }
        let result = match (left.0.ty, right.0.ty) {
            (Ty::Int(a_ty), Ty::Int(b_ty)) => {
                let (a, b) = (self.scalar(&left.0), self.scalar(&right.0));
                self.at(site);
                Some(arith::compare(self, how, a_ty, a, b_ty, b))
            }
            (a, b) if a.is_absent() || b.is_absent() => None,
            (Ty::Ref { .. } | Ty::Null, Ty::Ref { .. } | Ty::Null)
            | (Ty::Pointer { .. }, Ty::Null)
            | (Ty::Null, Ty::Pointer { .. })
                if matches!(how, Compare::Eq | Compare::Ne) =>
            {
                self.at(site);
                let same = self.same_reference(left.0, right.0, op, site);
                same.map(|same| if how == Compare::Eq { same } else { self.op(Op::I32Eqz, &[same]) })
            }
            _ => {
                for side in [&mut left.0, &mut right.0] {
                    if let Ty::Pointer { nullable, mutable, .. } = &mut side.ty {
                        (*nullable, *mutable) = (true, false);
                    }
                }
                self.unify(op.spelling(), left, right, site).and_then(|(ty, a, b)| {
                    self.at(site);
                    let op = match ty.held_in() {
                        Some(int) => how.op(int),
                        None if ty.is_float() => by_precision(ty, float_ops),
                        None => return self.bad_operand(op.spelling(), ty, site).none(),
                    };
                    Some(self.op(op, &[a, b]))
                })
            }
        };
        result.map_or(Operand::missing(Ty::Bool), |result| Operand::scalar(Ty::Bool, result))
    }

    /// Whether a reference or pointer is null.
    pub(super) fn is_null(&mut self, value: &Operand) -> Scalar {
        if let Repr::Known(known) = &value.repr {
            return Scalar::Known(Const::I32(known.is_zero().into()));
        }
        let (op, value) =
            (if let Ty::Pointer { .. } = value.ty { Op::I32Eqz } else { Op::RefIsNull }, self.value(value));
        Scalar::Run(self.b.op(op, &[value]))
    }

    fn same_reference(&mut self, a: Operand, b: Operand, op: BinaryOp, site: TextRange) -> Option<Scalar> {
        let (Ty::Ref { heap: a_heap, .. }, Ty::Ref { heap: b_heap, .. }) = (a.ty, b.ty) else {
            return Some(self.is_null(if a.ty == Ty::Null { &b } else { &a }));
        };
        let joined = self.join(a.ty, b.ty);
        if joined.map(|ty| ty.with_null(false)) == Some(Ty::STR) {
            return Some(self.same_text(&a, &b, site));
        } else if !a_heap.is_eq() || !b_heap.is_eq() {
            let message =
                format!("`{}` has no identity to compare", self.spell(if a_heap.is_eq() { b.ty } else { a.ty }));
            self.advise(
                codes::OPERANDS,
                site,
                message,
                "structs, unions, arrays and `&eq` have one; any reference compares with `null`",
            );
            return None;
        } else if joined.is_none() {
            let (op, a, b) = (op.spelling(), self.spell(a.ty), self.spell(b.ty));
            self.error(
                codes::OPERANDS,
                site,
                format!("`{op}` cannot compare `{a}` with `{b}`, which are never the same"),
            );
            return None;
        }
        let args = [self.value(&a), self.value(&b)];
        Some(Scalar::Run(self.b.op(Op::RefEq, &args)))
    }

    /// Whether two strings have the same bytes, or are both null.
    fn same_text(&mut self, a: &Operand, b: &Operand, site: TextRange) -> Scalar {
        if let (Repr::Known(Known::Text(a)), Repr::Known(Known::Text(b))) = (&a.repr, &b.repr) {
            return Scalar::Known(Const::I32((a == b).into()));
        }
        let (mut merge, mut null) = (self.merge(Want::Exact(Ty::Bool)), Label::default());
        let [a, b] = [a, b].map(|text| self.at_run_time(text.clone()));
        let texts = [&a, &b].map(|text| self.narrow(text.clone(), Some(Ty::STR), site, &mut null));
        let same = self.call_runtime("runtime/equal", "strings", &[], &texts);
        self.arm(&mut merge, same, site);
        if self.enter(null) {
            let args = [self.value(&a), self.value(&b)];
            let same = self.b.op(Op::RefEq, &args);
            self.arm(&mut merge, Operand::one(Ty::Bool, same), site);
        }
        let same = self.merged(merge, false);
        self.scalar(&same)
    }
}
