//! Arithmetic, bit and shift operators.

use ast::{BinaryOp, UnaryOp};
use reed_mir::arith::{Binary, Direction};

use super::access::Integer;
use super::*;

/// An operand and where it is written.
pub(super) type Side = (Operand, TextRange);

/// The `f32` and `f64` ops of an operator.
fn float_ops(op: BinaryOp) -> Option<[Op; 2]> {
    Some(match op {
        BinaryOp::Add => [Op::F32Add, Op::F64Add],
        BinaryOp::Sub => [Op::F32Sub, Op::F64Sub],
        BinaryOp::Mul => [Op::F32Mul, Op::F64Mul],
        BinaryOp::Div => [Op::F32Div, Op::F64Div],
        _ => return None,
    })
}

pub(super) fn takes_floats(op: BinaryOp) -> bool {
    float_ops(op).is_some()
}

/// The one of an `f32` op and an `f64` op that suits `ty`.
pub(super) fn by_precision(ty: Ty, [single, double]: [Op; 2]) -> Op {
    if ty == Ty::F32 { single } else { double }
}

/// What an operator does to integers, and how it overflows if that is not up to the mode.
fn integer_op(op: BinaryOp) -> (Binary, Option<Overflow>) {
    match op {
        BinaryOp::Add => (Binary::Add, None),
        BinaryOp::Sub => (Binary::Sub, None),
        BinaryOp::Mul => (Binary::Mul, None),
        BinaryOp::Div => (Binary::Div, None),
        BinaryOp::Rem => (Binary::Rem, None),
        BinaryOp::AddWrap => (Binary::Add, Some(Overflow::Wrap)),
        BinaryOp::SubWrap => (Binary::Sub, Some(Overflow::Wrap)),
        BinaryOp::MulWrap => (Binary::Mul, Some(Overflow::Wrap)),
        BinaryOp::AddSat => (Binary::Add, Some(Overflow::Saturate)),
        BinaryOp::SubSat => (Binary::Sub, Some(Overflow::Saturate)),
        BinaryOp::MulSat => (Binary::Mul, Some(Overflow::Saturate)),
        BinaryOp::BitAnd => (Binary::And, None),
        BinaryOp::BitOr => (Binary::Or, None),
        _ => (Binary::Xor, None),
    }
}

impl Checker<'_> {
    /// Applies any infix operator but `&&` and `||`, whose left operand has been evaluated.
    pub(super) fn binary(&mut self, op: BinaryOp, left: Side, rhs: ExprId, site: TextRange, want: Want) -> Operand {
        match op {
            BinaryOp::Coalesce => return self.coalesce(left, rhs, site, want),
            BinaryOp::Shl | BinaryOp::Shr => {
                let Some(count) = self.integer(rhs) else { return Operand::ERROR };
                return match (&left.0.repr, left.0.ty) {
                    (&Repr::Untyped(node), Ty::Integer) => self.untyped_shift(op, node, count, site, want),
                    _ => self.shift(op, left.0, count, self.checked, site),
                };
            }
            _ => {}
        }
        let of_right = match left.0.ty {
            Ty::Integer | Ty::Float if !op.is_comparison() => want.of_operand(),
            Ty::Integer | Ty::Float | Ty::Null | Ty::Pointer { .. } => Want::Any,
            ty => Want::Like(ty),
        };
        let right = (self.expr(rhs, of_right), self.range(rhs));
        if op.is_comparison() { self.compare(op, left, right, site) } else { self.arithmetic(op, left, right, site) }
    }

    /// How to treat overflow in an operation on these operands. If they are known it is an error in every mode.
    #[inline]
    pub(super) fn overflow_of(&self, operands: &[Scalar]) -> Overflow {
        if operands.iter().all(|operand| matches!(operand, Scalar::Known(_))) {
            Overflow::Check
        } else {
            self.overflow()
        }
    }

    pub(super) fn arithmetic(&mut self, op: BinaryOp, left: Side, right: Side, site: TextRange) -> Operand {
        let types = [left.0.ty, right.0.ty];
        match (&left.0.repr, &right.0.repr) {
            (&Repr::Untyped(a), &Repr::Untyped(b)) if types == [Ty::Integer; 2] => {
                return self.untyped_binary(op, Ty::Integer, [a, b], site);
            }
            (&Repr::Untyped(a), &Repr::Untyped(b)) if takes_floats(op) => {
                return self.untyped_binary(op, Ty::Float, [a, b], site);
            }
            _ if matches!(types[0], Ty::Pointer { .. }) => return self.pointer_arithmetic(op, left, right, site),
            _ => {}
        }
        let Some((ty, a, b)) = self.unify(op.spelling(), left, right, site) else { return Operand::ERROR };
        self.at(site);
        let (binary, fixed) = integer_op(op);
        let result = match (ty, float_ops(op)) {
            (Ty::Int(int), _) => {
                // A known divisor settles its own check. Only -1 leaves one for the dividend.
                let divisor = arith::known_int(self, int, b).filter(|_| matches!(binary, Binary::Div | Binary::Rem));
                let overflow = if divisor == Some(0) { Overflow::Check } else { self.overflow_of(&[a, b]) };
                arith::binary(self, binary, fixed.unwrap_or(overflow), int, a, b)
            }
            (Ty::F32 | Ty::F64, Some(ops)) => self.op(by_precision(ty, ops), &[a, b]),
            (Ty::Bool, _) if matches!(binary, Binary::And | Binary::Or | Binary::Xor) => {
                self.op(binary.op(IntType::I32), &[a, b])
            }
            _ => return self.bad_operand(op.spelling(), ty, site),
        };
        self.outcome(ty, result, site)
    }

    #[cold]
    pub(super) fn bad_operand(&mut self, operator: &str, ty: Ty, site: TextRange) -> Operand {
        if ty.is_absent() {
            return Operand::ERROR;
        }
        let error = self.problem(
            codes::OPERANDS,
            site,
            format!("`{operator}` does not apply to `{}`", self.spell(ty.or_default())),
        );
        self.report(match (operator, ty.or_default()) {
            ("+", Ty::STR) => error.with_help("join strings with `@format(\"{}{}\", a, b)`"),
            ("%", Ty::F32 | Ty::F64) => error.with_help("use `remainder` of `std.math`"),
            ("!", Ty::Int(_)) => error.with_help("`~` inverts the bits of an integer, and `== 0` tests it"),
            ("~", Ty::Bool) => error.with_fix("write `!`", self.tree.span(site), "!"),
            (_, Ty::Enum(_, repr)) => error.with_help(format!("take its number with `as {}`", repr.name())),
            (_, Ty::V128) => {
                error.with_help("use an instruction that says what the lanes are, such as `@wasm.i32x4.add`")
            }
            ("<" | "<=" | ">" | ">=", Ty::STR) => error.with_help("order strings with `compare` of `std.string`"),
            _ => error,
        })
    }

    /// Converts two operands to the one of their types that holds the other.
    #[inline(always)]
    pub(super) fn unify(
        &mut self,
        operator: &str,
        left: Side,
        right: Side,
        site: TextRange,
    ) -> Option<(Ty, Scalar, Scalar)> {
        let (a, b) = (left.0.ty, right.0.ty);
        let ty = match (a, b) {
            (Ty::Int(_), Ty::Integer) => a,
            _ if a == b && !a.is_absent() => a.or_default(),
            _ => self.common_type(operator, &left, &right, site)?,
        };
        if ty.is_compound() {
            self.bad_operand(operator, ty, site);
            return None;
        }
        Some((ty, self.scalar_as(&left, ty), self.scalar_as(&right, ty)))
    }

    #[inline]
    fn scalar_as(&mut self, (operand, range): &Side, ty: Ty) -> Scalar {
        let converted = match operand.repr {
            _ if operand.ty == ty => return self.scalar(operand),
            Repr::Untyped(node) if let Some(constant) = self.fitting_literal(node, ty) => {
                return Scalar::Known(constant);
            }
            _ => self.coerce(operand.clone(), ty, *range),
        };
        self.scalar(&converted)
    }

    fn common_type(&mut self, operator: &str, left: &Side, right: &Side, site: TextRange) -> Option<Ty> {
        let (a, b) = (left.0.ty, right.0.ty);
        if a.is_absent() || b.is_absent() {
            return None;
        } else if self.converts(b, a) {
            return Some(a.or_default());
        } else if self.converts(a, b) || self.fits(&left.0, b) {
            return Some(b.or_default());
        } else if self.fits(&right.0, a) {
            return Some(a);
        }
        let [a_name, b_name] = [a, b].map(|ty| self.spell(ty.or_default()));
        let error =
            self.problem(codes::OPERANDS, site, format!("`{operator}` cannot combine `{a_name}` with `{b_name}`"));
        let error = error.with_secondary(self.tree.span(left.1), format!("`{a_name}`"));
        let error = error.with_secondary(self.tree.span(right.1), format!("`{b_name}`"));
        self.report(match (a.or_default(), b.or_default()) {
            (Ty::Int(_), Ty::Int(_)) => error.with_help("neither type holds the other, so cast one operand with `as`"),
            (a, b) if a.is_number() && b.is_number() => error.with_help("convert the integer with `as`"),
            _ => error,
        });
        None
    }

    pub(super) fn shift(
        &mut self,
        op: BinaryOp,
        value: Operand,
        count: Integer,
        checked: bool,
        site: TextRange,
    ) -> Operand {
        let Ty::Int(int) = value.ty else { return self.bad_operand(op.spelling(), value.ty, site) };
        self.at(site);
        let direction = if op == BinaryOp::Shl { Direction::Left } else { Direction::Right };
        let (checked, bits) = (checked || self.known(count.1).is_some(), self.scalar(&value));
        let result = arith::shift(self, direction, checked, int, bits, count.0, count.1);
        self.outcome(value.ty, result, site).noted(if op == BinaryOp::Shl {
            Note::Shifted(site.start)
        } else {
            Note::None
        })
    }

    fn pointer_arithmetic(
        &mut self,
        op: BinaryOp,
        (pointer, _): Side,
        (other, range): Side,
        site: TextRange,
    ) -> Operand {
        let (BinaryOp::Add | BinaryOp::Sub, Ty::Pointer { nullable: false, target, .. }) = (op, pointer.ty) else {
            return self.bad_operand(op.spelling(), pointer.ty, site);
        };
        let (size, address) = (self.size(self.p.ty(target)), self.scalar(&pointer));
        if op == BinaryOp::Sub && matches!(other.ty, Ty::Pointer { .. }) {
            let other = self.coerce(other, Ty::Pointer { nullable: false, mutable: false, target }, range);
            let other = self.scalar(&other);
            self.at(site);
            let bytes = self.op(Op::I32Sub, &[address, other]);
            let count = match size {
                0 | 1 => bytes,
                _ if size.is_power_of_two() => {
                    arith::with_constant(self, Op::I32ShrS, IntType::I32, bytes, size.ilog2().into())
                }
                _ => arith::with_constant(self, Op::I32DivS, IntType::I32, bytes, size.into()),
            };
            return Operand::scalar(Ty::I32, count);
        }
        let Some(count) = self.as_integer(other, range) else { return Operand::ERROR };
        self.at(site);
        let bytes = self.scaled(count, size);
        let moved = self.op(if op == BinaryOp::Add { Op::I32Add } else { Op::I32Sub }, &[address, bytes]);
        Operand::scalar(pointer.ty, moved).noted(pointer.frame_note())
    }

    /// `-`, `!` or `~` at `site`, in an expression that spans `whole`.
    pub(super) fn unary(&mut self, op: UnaryOp, value: Operand, site: TextRange, whole: TextRange) -> Operand {
        let ty = value.ty;
        if let (UnaryOp::Neg, Ty::Integer | Ty::Float) | (UnaryOp::BitNot, Ty::Integer) = (op, ty) {
            return self.untyped_unary(op, value, site, whole);
        }
        self.at(site);
        let operand = self.scalar(&value);
        let result = match (op, ty) {
            (UnaryOp::Neg, Ty::Int(int)) => {
                let zero = self.int(int, 0);
                arith::binary(self, Binary::Sub, self.overflow_of(&[operand]), int, zero, operand)
            }
            (UnaryOp::Neg, Ty::F32 | Ty::F64) => self.op(by_precision(ty, [Op::F32Neg, Op::F64Neg]), &[operand]),
            (UnaryOp::BitNot, Ty::Int(int)) => arith::not(self, int, operand),
            (UnaryOp::Not, Ty::Bool) => self.op(Op::I32Eqz, &[operand]),
            _ => return self.bad_operand(self.text(site), ty, site),
        };
        self.outcome(ty, result, site)
    }
}
