//! Literals and operations on them, which wait for a type.
//!
//! They are kept as a tree. Once the other operand or the context gives a type, every literal takes it and the tree is
//! evaluated like typed code. Where there is no such type, as in a constant or under a cast, integers are exact.
//! A shift by a count that is not known makes code, which goes where the operation was written, to run in its turn.

use ast::{BinaryOp, UnaryOp};
use reed_mir::Mark;

use super::*;
use crate::program::facts::Constant;

#[derive(Clone, Copy)]
pub(super) struct Node {
    kind: Kind,
    /// The literal, or the operator.
    range: TextRange,
    /// Where an operation runs.
    mark: Option<Mark>,
    /// If the tree makes code, is part of no other and has not been evaluated: its type should nothing give it one.
    owed: Option<IntType>,
}

#[derive(Clone, Copy)]
enum Kind {
    Int(i128),
    Float(f64, f32),
    Unary(UnaryOp, u32),
    Binary(BinaryOp, u32, u32),
    /// The count has its own type, and may be known only at run time.
    Shift {
        op: BinaryOp,
        value: u32,
        count: (IntType, Scalar),
        checked: bool,
    },
}

impl Kind {
    fn left(self) -> Option<u32> {
        match self {
            Kind::Unary(_, left) | Kind::Binary(_, left, _) | Kind::Shift { value: left, .. } => Some(left),
            Kind::Int(_) | Kind::Float(..) => None,
        }
    }

    fn needs_integers(self) -> bool {
        match self {
            Kind::Binary(op, ..) => !operators::takes_floats(op),
            Kind::Unary(op, _) => op == UnaryOp::BitNot,
            Kind::Shift { .. } => true,
            Kind::Int(_) | Kind::Float(..) => false,
        }
    }
}

impl Checker<'_> {
    #[inline]
    fn node(&mut self, ty: Ty, kind: Kind, range: TextRange) -> Operand {
        let mark = kind.left().and_then(|_| self.b.mark());
        let right = if let Kind::Binary(.., right) = kind { Some(right) } else { None };
        let owed = kind.left().into_iter().chain(right).filter_map(|part| self.untyped[part as usize].owed.take());
        let owed = owed.last().filter(|_| ty == Ty::Integer);
        self.untyped.push(Node { kind, range, mark, owed });
        Operand::new(ty, Repr::Untyped(self.untyped.len() as u32 - 1))
    }

    #[inline]
    pub(super) fn integer_literal(&mut self, value: i128, range: TextRange) -> Operand {
        self.node(Ty::Integer, Kind::Int(value), range)
    }

    pub(super) fn float_literal(&mut self, double: f64, single: f32, range: TextRange) -> Operand {
        self.node(Ty::Float, Kind::Float(double, single), range)
    }

    /// `-` or `~` at `site`, in an expression that spans `whole`.
    pub(super) fn untyped_unary(
        &mut self,
        op: UnaryOp,
        operand: Operand,
        site: TextRange,
        whole: TextRange,
    ) -> Operand {
        let Repr::Untyped(node) = operand.repr else { return Operand::ERROR };
        match (op, self.untyped[node as usize].kind) {
            (UnaryOp::Neg, Kind::Int(value)) => self.integer_literal(value.saturating_neg(), whole),
            (UnaryOp::Neg, Kind::Float(double, single)) => self.float_literal(-double, -single, whole),
            _ => self.node(operand.ty, Kind::Unary(op, node), site),
        }
    }

    pub(super) fn untyped_binary(&mut self, op: BinaryOp, ty: Ty, nodes: [u32; 2], site: TextRange) -> Operand {
        self.node(ty, Kind::Binary(op, nodes[0], nodes[1]), site)
    }

    pub(super) fn untyped_shift(
        &mut self,
        op: BinaryOp,
        value: u32,
        count: (IntType, Scalar),
        site: TextRange,
        want: Want,
    ) -> Operand {
        if let Scalar::Run(_) = count.1 {
            self.untyped[value as usize].owed = Some(if let Some(Ty::Int(ty)) = want.ty() { ty } else { IntType::I32 });
        }
        self.node(Ty::Integer, Kind::Shift { op, value, count, checked: self.checked }, site)
    }

    /// Evaluates the trees whose other operand never came, as in `(1 << n) + @panic("")`, since their checks still run.
    pub(super) fn settle_the_rest(&mut self) {
        for node in 0..self.untyped.len() {
            if let Node { owed: Some(ty), mark: Some(_), .. } = self.untyped[node] {
                self.settle(node as u32, Ty::Int(ty));
            }
        }
    }

    /// The leftmost node under `node` that `descend` lets it reach, and the nodes above that, innermost first.
    fn left_spine(&self, mut node: u32, descend: impl Fn(Kind) -> bool) -> (u32, SmallVec<[Node; 2]>) {
        let mut above = SmallVec::<[Node; 2]>::new();
        while let Some(left) = Some(self.untyped[node as usize].kind).filter(|&kind| descend(kind)).and_then(Kind::left)
        {
            above.push(self.untyped[node as usize]);
            node = left;
        }
        above.reverse();
        (node, above)
    }

    /// Evaluates `node` in `ty`, which is a float type if there is a float in it.
    #[inline]
    pub(super) fn settle(&mut self, node: u32, ty: Ty) -> Operand {
        match self.fitting_literal(node, ty) {
            Some(constant) => Operand::scalar(ty, Scalar::Known(constant)),
            None => self.settle_tree(node, ty),
        }
    }

    /// The value of `node` in `ty`, if it is a single integer that fits.
    #[inline]
    pub(super) fn fitting_literal(&self, node: u32, ty: Ty) -> Option<Const> {
        let (Kind::Int(value), Ty::Int(int)) = (self.untyped[node as usize].kind, ty) else { return None };
        int.fits(value).then(|| int.constant(value))
    }

    fn settle_tree(&mut self, node: u32, ty: Ty) -> Operand {
        self.untyped[node as usize].owed = None;
        let (leftmost, above) = self.left_spine(node, |kind| !(ty.is_float() && kind.needs_integers()));
        let Node { kind, range, .. } = self.untyped[leftmost as usize];
        let float = |double: f64, single: f32| match ty {
            Ty::F32 => Operand::known(ty, Known::Scalar(Const::F32(single.to_bits()))),
            _ => Operand::known(ty, Known::Scalar(Const::F64(double.to_bits()))),
        };
        let mut result = match (kind, ty) {
            (Kind::Int(value), Ty::Int(int)) if int.fits(value) => Operand::int(int, value),
            (Kind::Int(value), Ty::Int(int)) => self.out_of_range(value, int, range),
            (Kind::Float(double, single), Ty::F32) if double.is_finite() && !single.is_finite() => {
                self.error(codes::LITERAL_RANGE, range, format!("{double:e} does not fit `f32`"))
            }
            (Kind::Float(double, single), _) => float(double, single),
            _ => match self.exact(leftmost) {
                Some(value) => float(value as f64, value as f32),
                None => {
                    let message = format!("expected `{}`, but `{}` gives an integer", self.spell(ty), self.text(range));
                    let help = format!("put the operation in parentheses, and convert it with `as {}`", self.spell(ty));
                    self.report(self.problem(codes::MISMATCH, range, message).with_help(help))
                }
            },
        };
        for Node { kind, range, mark, .. } in above {
            result = match kind {
                Kind::Unary(op, _) => self.at_mark(mark, |this| this.unary(op, result, range, range)),
                Kind::Binary(op, _, right) => {
                    let right = self.settle(right, ty);
                    self.at_mark(mark, |this| this.arithmetic(op, (result, range), (right, range), range))
                }
                Kind::Shift { op, count, checked, .. } => {
                    self.at_mark(mark, |this| this.shift(op, result, count, checked, range))
                }
                Kind::Int(_) | Kind::Float(..) => result,
            };
        }
        result
    }

    fn at_mark(&mut self, mark: Option<Mark>, operation: impl FnOnce(&mut Self) -> Operand) -> Operand {
        let before = self.b.body.value_count();
        let result = operation(self);
        if let Some(mark) = mark {
            self.b.move_to_mark(before, mark);
        }
        result
    }

    #[cold]
    pub(super) fn out_of_range(&mut self, value: i128, ty: IntType, range: TextRange) -> Operand {
        let error = self.problem(codes::LITERAL_RANGE, range, format!("{value} does not fit `{}`", ty.name()));
        self.report(error.with_note(format!("`{}` holds {} to {}", ty.name(), ty.min_value(), ty.max_value())))
    }

    /// The value of an integer tree as a plain number, unless that depends on its type or on the run, or a check fails.
    pub(super) fn exact(&self, node: u32) -> Option<i128> {
        let (leftmost, above) = self.left_spine(node, |_| true);
        let Kind::Int(first) = self.untyped[leftmost as usize].kind else { return None };
        above.into_iter().try_fold(first, |a, node| match node.kind {
            Kind::Unary(UnaryOp::Neg, _) => a.checked_neg(),
            Kind::Unary(..) => Some(!a),
            Kind::Binary(op, _, right) => {
                let b = self.exact(right)?;
                match op {
                    BinaryOp::Add => a.checked_add(b),
                    BinaryOp::Sub => a.checked_sub(b),
                    BinaryOp::Mul => a.checked_mul(b),
                    BinaryOp::Div => a.checked_div(b),
                    BinaryOp::Rem => a.checked_rem(b),
                    BinaryOp::BitAnd => Some(a & b),
                    BinaryOp::BitOr => Some(a | b),
                    BinaryOp::BitXor => Some(a ^ b),
                    _ => None,
                }
            }
            Kind::Shift { op, count: (ty, count), .. } => {
                let count = arith::known_int(self, ty, count).filter(|count| (0..127).contains(count))?;
                if op == BinaryOp::Shl { a.checked_mul(1 << count) } else { Some(a >> count) }
            }
            Kind::Int(_) | Kind::Float(..) => None,
        })
    }

    /// The value of an untyped `const`, unless it needs a type to have one.
    pub(super) fn untyped_constant(&mut self, node: u32, ty: Ty) -> Option<Constant> {
        match self.untyped[node as usize].kind {
            Kind::Float(double, single) => Some(Constant::Float(double, single)),
            _ if ty == Ty::Float => {
                let value = self.settle(node, Ty::F64).as_const()?.as_float()?;
                Some(Constant::Float(value, value as f32))
            }
            Kind::Unary(UnaryOp::BitNot, inner) => self.exact(inner).map(Constant::Complement),
            _ => self.exact(node).map(Constant::Integer),
        }
    }

    /// Gives an untyped operand the type that it has with no context.
    #[inline]
    pub(super) fn typed(&mut self, operand: Operand) -> Operand {
        if let Repr::Untyped(node) = operand.repr { self.settle(node, operand.ty.or_default()) } else { operand }
    }

    /// Gives an untyped integer the first type that holds its exact value, or else `fallback`.
    pub(super) fn typed_exactly(&mut self, operand: Operand, fallback: IntType) -> Operand {
        let (Repr::Untyped(node), Ty::Integer) = (&operand.repr, operand.ty) else { return operand };
        let exact = self.exact(*node);
        let types = [IntType::U32, IntType::I32, IntType::I64, IntType::U64];
        match exact.and_then(|value| Some((types.into_iter().find(|ty| ty.fits(value))?, value))) {
            Some((ty, value)) => Operand::int(ty, value),
            None => self.settle(*node, Ty::Int(if exact.is_some() { IntType::U64 } else { fallback })),
        }
    }
}
