//! Blocks and statements.

use ast::{Binding, Let, StmtKind};

use super::locals::Role;
use super::*;

impl Checker<'_> {
    pub(super) fn block(&mut self, id: BlockId, want: Want) -> Operand {
        let (block, mark, defers, was_live) = (self.tree[id], self.locals.mark(), self.flow.defers.len(), self.live());
        for statement in &self.tree[block.stmts] {
            if self.skips() {
                break;
            }
            self.warn_if_unreachable(
                statement.range,
                if let StmtKind::Expr { expr, .. } = statement.kind { Some(expr) } else { None },
            );
            self.statement(statement);
        }
        let mut value = match block.tail {
            _ if self.skips() => Operand::NEVER,
            Some(tail) => {
                self.warn_if_unreachable(self.range(tail), Some(tail));
                self.value_or_effect(tail, want)
            }
            None => Operand::UNIT,
        };
        if self.flow.defers.len() > defers {
            value = self.run_defers(defers, value, want, id);
        }
        self.end_scope(mark);
        let has_ended = self.flow.reach != Reach::Open || (was_live && !self.live());
        if value.ty == Ty::UNIT && has_ended { Operand::NEVER } else { value }
    }

    /// Where the value of a block is written, or else its end.
    pub(super) fn value_range(&self, id: BlockId) -> TextRange {
        let block = self.tree[id];
        block.tail.map_or(TextRange::new(block.range.end.saturating_sub(1), block.range.end), |tail| self.range(tail))
    }

    #[inline]
    fn warn_if_unreachable(&mut self, range: TextRange, expr: Option<ExprId>) {
        if self.flow.reach != Reach::Ended {
            return;
        }
        self.flow.reach = Reach::Warned;
        let says_so = |expr: ExprId| match self.tree[expr].kind {
            ExprKind::Builtin(call) => self.tree.symbol(self.tree[call].name) == sym::UNREACHABLE,
            _ => false,
        };
        if !expr.is_some_and(says_so) {
            self.warn(Diagnostic::warning(codes::UNREACHABLE, "unreachable code").at(self.tree.span(range)));
        }
    }

    #[inline]
    pub(super) fn value_or_effect(&mut self, id: ExprId, want: Want) -> Operand {
        match want {
            Want::Nothing | Want::Exact(Ty::UNIT) => self.effect(id),
            Want::Place | Want::Callee => self.expr(id, Want::Any),
            _ => self.expr(id, want),
        }
    }

    /// Evaluates an expression for its effects.
    pub(super) fn effect(&mut self, id: ExprId) -> Operand {
        let value = self.expr(id, Want::Nothing);
        let is_call = matches!(self.tree[id].kind, ExprKind::Call { .. } | ExprKind::Builtin(_) | ExprKind::Wasm(_));
        if value.ty != Ty::UNIT && !value.ty.is_absent() && !is_call {
            self.unused_value(id, value.ty);
        }
        Operand::UNIT
    }

    #[cold]
    fn unused_value(&mut self, id: ExprId, ty: Ty) {
        let error =
            self.problem(codes::UNUSED_VALUE, id, format!("this `{}` is not used", self.spell(ty.or_default())));
        let span = self.tree.span(id);
        self.report(match self.tree[id].kind {
            ExprKind::Binary { op: ast::BinaryOp::Eq, .. } => {
                error.with_fix("to assign, write `=`", self.tree.span(self.site(id, 2)), "=")
            }
            _ if matches!(ty, Ty::Ref { heap: Heap::Func(_), .. }) => {
                error.with_help("to call it, add its arguments in `()`")
            }
            _ => error.with_fix("discard it with `_ =`", Span { end: span.start, ..span }, "_ = "),
        });
    }

    fn statement(&mut self, statement: &ast::Stmt) {
        match statement.kind {
            StmtKind::Expr { expr, .. } => _ = self.effect(expr),
            StmtKind::Let(ref declared) => self.let_statement(declared),
            StmtKind::Const { name, constant } => {
                let constant = self.constant_value(constant);
                self.declare_constant(name, constant);
            }
            StmtKind::Defer(expr) => self.defer(expr),
        }
    }

    fn let_statement(&mut self, declared: &Let) {
        let ty = declared.ty.map(|ty| self.value_type(ty));
        let value = match (declared.value, ty, declared.otherwise) {
            (Some(value), _, Some(otherwise)) => self.let_else(value, ty, otherwise),
            (Some(value), Some(ty), None) => self.expr_as(value, ty),
            (Some(value), None, None) => self.inferred(value),
            (None, ..) => match (ty, declared.ty) {
                (Some(ty), Some(written)) if self.require_zero(ty, written, "give the variable a value") => {
                    Operand::zero(ty)
                }
                _ => Operand::missing(ty.unwrap_or(Ty::Error)),
            },
        };
        let role = if declared.mutable { Role::Var } else { Role::Let };
        if let Binding::Name(name) = self.tree[declared.binding] {
            return self.declare(name, value, role);
        }
        let mut bindings = Vec::new();
        self.destructure(self.tree[declared.binding], value, &mut bindings);
        self.declare_all(bindings, role);
    }

    /// The value of an expression whose type has to come from itself.
    pub(super) fn inferred(&mut self, id: ExprId) -> Operand {
        let value = self.expr(id, Want::Any);
        if value.ty == Ty::Null {
            return self.advise(
                codes::CANNOT_INFER,
                id,
                "the type of this `null` is not known",
                "state it, such as `: &?Node`",
            );
        }
        self.typed(value)
    }

    fn let_else(&mut self, id: ExprId, ty: Option<Ty>, otherwise: BlockId) -> Operand {
        let (value, mut absent) = (self.expr(id, Want::Any), Label::default());
        let value = self.narrow(value, ty, self.range(id), &mut absent);
        let (present, reach) = (self.b.suspend(), self.flow.reach);
        self.enter(absent);
        if !self.block(otherwise, Want::Nothing).ty.is_absent() {
            let help = "end it with `return`, `break`, `continue`, `throw` or `@panic`, or use `??`";
            self.advise(codes::ELSE_FALLS_THROUGH, otherwise, "the `else` of a `let` has to leave", help);
        }
        self.b.unreachable();
        present.into_iter().for_each(|block| self.b.switch_to(block));
        self.flow.reach = reach;
        value
    }

    fn destructure(&mut self, binding: Binding, value: Operand, bindings: &mut Vec<(IdentId, Operand)>) {
        let (elements, range) = match binding {
            Binding::Name(name) => return bindings.push((name, value)),
            Binding::Tuple { elements, range } => (&self.tree[elements], range),
        };
        let parts = match value.ty {
            Ty::Tuple(types) if self.p.list(types).len() == elements.len() => self.split(&value, types),
            ty => {
                if !ty.is_absent() {
                    let message = format!(
                        "this takes apart a tuple of {}, but the value is `{}`",
                        elements.len(),
                        self.spell(ty)
                    );
                    self.error(codes::MISMATCH, range, message);
                }
                vec![Operand::ERROR; elements.len()]
            }
        };
        elements.iter().zip(parts).for_each(|(&element, part)| self.destructure(element, part, bindings));
    }
}
