//! The walk over expressions, and what a name stands for.

use ast::{BinaryOp, UnaryOp};
use reed_diag::FileId;

use super::call::Callee;
use super::written::Named;
use super::*;

/// What the context of an expression wants of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Want {
    Any,
    /// Only its effects.
    Nothing,
    /// A literal in it should have this type.
    Like(Ty),
    /// It will be converted to this type.
    Exact(Ty),
    /// It is assigned to, or its address is taken.
    Place,
    /// It is called.
    Callee,
}

impl Want {
    #[inline]
    pub fn ty(self) -> Option<Ty> {
        if let Want::Like(ty) | Want::Exact(ty) = self { Some(ty) } else { None }
    }

    /// What is wanted of an operand of arithmetic, if this is wanted of the result.
    #[inline]
    pub fn of_operand(self) -> Want {
        self.ty().filter(|ty| ty.is_number()).map_or(Want::Any, Want::Like)
    }
}

/// What an expression stands for, before it is used.
pub(super) enum Term {
    Value(Operand),
    Place(Place),
    Module(FileId),
    Type(Named),
    Func(Callee),
    /// A case of a union, by its number.
    Case(Named, u32),
    /// A memory, table or tag.
    Item(ItemId),
}

impl Term {
    pub const ERROR: Term = Term::Value(Operand::ERROR);

    /// The type, if it is a value or a place.
    #[inline]
    pub fn ty(&self) -> Option<Ty> {
        match self {
            Term::Value(Operand { ty, .. }) | Term::Place(Place { ty, .. }) => Some(*ty),
            _ => None,
        }
    }
}

impl From<Operand> for Term {
    #[inline]
    fn from(operand: Operand) -> Term {
        Term::Value(operand)
    }
}

impl Checker<'_> {
    /// The value of an expression.
    pub(super) fn expr(&mut self, id: ExprId, want: Want) -> Operand {
        // Most expressions are one of these, which can only be values and so need no `Term`.
        match self.tree[id].kind {
            ExprKind::Int(value) => self.integer_literal(value.into(), self.range(id)),
            ExprKind::Binary { .. } => self.infix(id, want),
            ExprKind::Name(name) if let Some(operand) = self.plain_local(name) => operand,
            _ => self.term_value(id, want),
        }
    }

    #[inline(never)]
    fn term_value(&mut self, id: ExprId, want: Want) -> Operand {
        let term = self.term(id, want);
        self.operand(term, id, want)
    }

    /// Walks down a chain of infix operations and back up, without recursion.
    fn infix(&mut self, mut id: ExprId, mut want: Want) -> Operand {
        let floor = self.spine.len();
        while let ExprKind::Binary { op, lhs, .. } = self.tree[id].kind
            && !matches!(op, BinaryOp::And | BinaryOp::Or)
        {
            self.spine.push((id, want));
            (id, want) = (lhs, if op.is_comparison() { Want::Any } else { want.of_operand() });
        }
        self.demands.depth += 1;
        let mut value = match self.tree[id].kind {
            ExprKind::Binary { op, .. } => self.logical(op, id),
            _ => self.expr(id, want),
        };
        while self.spine.len() > floor {
            (id, want) = self.spine.pop().expect("the spine is above its floor");
            let ExprKind::Binary { op, lhs, rhs } = self.tree[id].kind else { unreachable!("only these were pushed") };
            value = self.binary(op, (value, self.range(lhs)), rhs, self.site(id, op.spelling().len()), want);
        }
        self.demands.depth -= 1;
        value
    }

    /// The value of an expression, converted to `ty`.
    pub(super) fn expr_as(&mut self, id: ExprId, ty: Ty) -> Operand {
        let value = self.expr(id, Want::Exact(ty));
        self.coerce(value, ty, id)
    }

    /// Evaluates expressions whose context is in error, for the sake of their own errors.
    pub(super) fn ignore(&mut self, exprs: impl IntoIterator<Item = ExprId>) -> Operand {
        exprs.into_iter().for_each(|expr| _ = self.term(expr, Want::Exact(Ty::Error)));
        Operand::ERROR
    }

    /// Walks down a chain of postfix operations and back up, without recursion.
    pub(super) fn term(&mut self, mut id: ExprId, mut want: Want) -> Term {
        let floor = self.spine.len();
        loop {
            let kind = &self.tree[id].kind;
            let Some(head) = kind.head() else { break };
            let of_head = match *kind {
                ExprKind::Binary { .. } => break,
                ExprKind::Call { .. } => Want::Callee,
                ExprKind::Instantiate { .. } if want == Want::Callee => want,
                ExprKind::Dot { .. } | ExprKind::TupleIndex { .. } if want == Want::Place => want,
                _ => Want::Any,
            };
            self.spine.push((id, want));
            (id, want) = (head, of_head);
        }
        self.demands.depth += 1;
        let mut term = self.primary(id, want);
        while self.spine.len() > floor {
            let head = id;
            (id, want) = self.spine.pop().expect("the spine is above its floor");
            term = self.operation(term, head, id, want);
        }
        self.demands.depth -= 1;
        term
    }

    /// Applies the operation `id` to `term`, which its `head` stands for.
    fn operation(&mut self, term: Term, head: ExprId, id: ExprId, want: Want) -> Term {
        match self.tree[id].kind {
            ExprKind::Dot { name, .. } => self.dot(term, head, name, self.site(id, 1), want),
            ExprKind::TupleIndex { index, .. } => self.tuple_index(term, head, index, id),
            ExprKind::Instantiate { args, .. } => self.instantiate(term, args, id),
            ExprKind::Call { args, .. } => self.call(term, id, head, args, want).into(),
            ExprKind::Index { index, .. } => self.index(term, head, index, self.tail(id)),
            ExprKind::Slice { start, end, inclusive, .. } => {
                self.slice(term, head, [start, end], inclusive, self.tail(id)).into()
            }
            ref kind => {
                let value = self.operand(term, head, Want::Any);
                Term::Value(match *kind {
                    ExprKind::Arrow { name, .. } => return self.arrow(value, name, self.site(id, 2)),
                    ExprKind::Cast { op, ty, .. } => self.cast(op, value, ty, id),
                    ExprKind::Is { ty, .. } => self.is(value, ty, self.site(id, 2)),
                    _ => self.unwrap(value, self.site(id, 1)),
                })
            }
        }
    }

    fn primary(&mut self, id: ExprId, want: Want) -> Term {
        let ast::Expr { ref kind, range, .. } = self.tree[id];
        Term::Value(match *kind {
            ExprKind::Name(name) => return self.name(name, want),
            ExprKind::Int(_) | ExprKind::Binary { .. } => self.expr(id, want),
            ExprKind::Paren(inner) => return self.term(inner, want),
            ExprKind::Unary { op: UnaryOp::Deref, operand } => return self.dereference(operand, self.site(id, 1)),
            ExprKind::Unary { op: UnaryOp::AddressOf, operand } => self.address_of(operand, range),
            ExprKind::Unary { op, operand } => {
                let value = self.expr(operand, want.of_operand());
                self.unary(op, value, self.site(id, 1), range)
            }
            ExprKind::Assign { op, place, value } => self.assign(op, place, value, id),
            ExprKind::Block(block) => self.block(block, want),
            ExprKind::If { branches, otherwise } => self.if_chain(branches, otherwise, want),
            _ => self.rare_primary(id, want),
        })
    }

    /// Apart from [`primary`](Self::primary), to keep the stack frames of deeply nested code small.
    fn rare_primary(&mut self, id: ExprId, want: Want) -> Operand {
        let ast::Expr { ref kind, range, .. } = self.tree[id];
        match *kind {
            ExprKind::Float { double, single } => self.float_literal(double, single, range),
            ExprKind::Bool(value) => Operand::bool(value),
            ExprKind::Null => Operand::known(Ty::Null, Known::Zero),
            ExprKind::Str(bytes) => Operand::known(Ty::STR, Known::Text(self.tree[bytes].into())),
            ExprKind::Tuple(items) => self.tuple(items, range, want),
            ExprKind::Array(items) => self.fixed_array(items, range, want),
            ExprKind::Repeat { value, count } => self.repeat(value, count, range, want),
            ExprKind::Record { ty, fields } => self.braced(ty, fields, None, want),
            ExprKind::NewStruct { ty, fields } => self.braced(ty, fields, Some(range), want),
            ExprKind::NewCase(case) => self.new_case(self.tree[case], range, want),
            ExprKind::NewArray { mutable, element, len, fill } => self.new_array(mutable, element, len, fill, range),
            ExprKind::NewArrayOf { mutable, element, items } => {
                let element = self.element_type(element);
                self.new_array_of(mutable, element, &self.tree[items], range)
            }
            ExprKind::Builtin(call) => self.builtin(self.tree[call], range, want),
            ExprKind::Wasm(call) => self.instruction(self.tree[call], range),
            ExprKind::Discard(value) => {
                let value = self.expr(value, Want::Any);
                self.typed(value);
                Operand::UNIT
            }
            ExprKind::Checks { checked, body } => {
                let outer = std::mem::replace(&mut self.checked, checked);
                let value = self.block(body, want);
                self.checked = outer;
                value
            }
            ExprKind::Switch { value, arms } => self.switch(value, arms, range, want),
            ExprKind::While { label, branch } => self.while_loop(label, self.tree[branch]),
            ExprKind::Loop { label, body } => self.endless_loop(label, body),
            ExprKind::For { label, for_loop } => self.for_loop(label, self.tree[for_loop]),
            ExprKind::Try { body, catches } => self.try_catch(body, catches, want),
            ExprKind::Break(label) => self.leave_loop(label, true, range),
            ExprKind::Continue(label) => self.leave_loop(label, false, range),
            ExprKind::Return(value) => self.return_statement(value, range),
            ExprKind::Become(call) => self.tail_call(call, range),
            ExprKind::Throw(thrown) => self.throw(thrown, range),
            _ => Operand::ERROR,
        }
    }

    fn name(&mut self, name: IdentId, want: Want) -> Term {
        if let Some(local) = self.local(name, want) {
            return local;
        } else if let Some(ty) = self.generic_type(name) {
            return Term::Type(Named::Type(ty));
        }
        match self.top_level(name) {
            Some(target) => self.target(target, name),
            None => Self::built_in_type(self.tree.symbol(name))
                .map_or_else(|| self.unknown_name(name).into(), |ty| Term::Type(Named::Type(ty))),
        }
    }

    #[cold]
    fn unknown_name(&mut self, name: IdentId) -> Operand {
        let (text, span) = (self.tree.name(name), self.tree.span(name));
        let error = self.problem(codes::UNKNOWN_NAME, name, format!("cannot find `{text}`"));
        let error = match text {
            "self" => error.with_help("a method names `self` as its first parameter"),
            "_" => error.with_help("`_` discards a value, and has none to give"),
            "print" | "println" => error.with_fix("printing is a built-in", span, "@print"),
            _ if builtin::names().any(|known| known == text) => {
                error.with_fix("it is a built-in", span, format!("@{text}"))
            }
            _ => {
                self.report.unknown_names.push(span);
                let names = self.locals.names(self.tree);
                self.with_std_advice(suggest(error, text, span, names), text)
            }
        };
        self.report(error)
    }

    /// What a top-level name stands for, where it is mentioned as `name`.
    pub(super) fn target(&mut self, target: Target, name: IdentId) -> Term {
        let id = match target {
            Target::Item(id) => id,
            Target::File(file) => return Term::Module(file),
            Target::Pending(_) | Target::Error => return Term::ERROR,
        };
        let (item, range) = (self.p.item(id), self.range(name));
        match item.syntax.kind {
            ItemKind::Func(_) => Term::Func(Callee::new(id, Some(ListId::EMPTY), name)),
            ItemKind::Const(_) | ItemKind::Param(_) => match self.fact(id.into()) {
                Fact::Constant(constant) => self.constant_operand(constant, range).into(),
                _ => Term::ERROR,
            },
            ItemKind::Global(variable) | ItemKind::Static(variable) | ItemKind::ThreadLocal(variable) => {
                let location = match item.syntax.kind {
                    ItemKind::Global(_) => Location::Global(id),
                    _ => {
                        let base = Base::Static(Origin::Decl(id.into()).data());
                        Location::Memory(Address { frozen: !variable.mutable, ..Address::new(base) })
                    }
                };
                let read_only = (!variable.mutable).then_some(ReadOnly::Item(id));
                Place::new(self.declared_type(id.into()), location, read_only, range).into()
            }
            ItemKind::Memory(_) | ItemKind::Table { .. } | ItemKind::Tag { .. } => Term::Item(id),
            _ if item.generic_count() > 0 => Term::Type(Named::Item(id)),
            _ => Term::Type(Named::Type(self.named_type(id, ListId::EMPTY, range))),
        }
    }

    /// The value that `term`, which `id` stands for, has.
    #[inline]
    pub(super) fn operand(&mut self, term: Term, id: ExprId, want: Want) -> Operand {
        match term {
            Term::Value(value) => value,
            Term::Place(place) if matches!((place.ty, want.ty()), (Ty::Fixed { .. }, Some(Ty::Slice { .. }))) => {
                self.whole_slice(place, self.range(id))
            }
            Term::Place(place) => self.load(place),
            _ => self.named_operand(term, id, want),
        }
    }

    fn named_operand(&mut self, term: Term, id: ExprId, want: Want) -> Operand {
        match term {
            Term::Func(callee) => self.function_value(callee, want),
            Term::Case(union, index) => self.case_value(union, index, List::EMPTY, None, self.range(id), want),
            _ => self.wrong_kind(&term, id, "a value"),
        }
    }

    /// Reports that `id`, which stands for `term`, is not what is `wanted`.
    #[cold]
    pub(super) fn wrong_kind(&mut self, term: &Term, id: ExprId, wanted: &str) -> Operand {
        let found = match *term {
            Term::Value(Operand { ty, .. }) | Term::Place(Place { ty, .. }) | Term::Type(Named::Type(ty))
                if ty.is_absent() =>
            {
                return Operand::ERROR;
            }
            Term::Value(Operand { ty, .. }) | Term::Place(Place { ty, .. }) => {
                format!("a value of type `{}`", self.spell(ty.or_default()))
            }
            Term::Module(_) => "a module".into(),
            Term::Type(_) => "a type".into(),
            Term::Func(_) => "a function".into(),
            Term::Case(..) => "a case of a union".into(),
            Term::Item(item) => self.p.kind_of(item).0.into(),
        };
        let message = match self.path_text(id) {
            Some(path) => format!("`{path}` is {found}, not {wanted}"),
            None => format!("expected {wanted}, found {found}"),
        };
        let error = self.problem(codes::WRONG_KIND, id, message);
        let has_get = term.ty().is_some_and(|ty| self.has_method(ty, "get"));
        self.report(match term {
            _ if has_get && wanted.starts_with("an array") => {
                error.with_help("reach its elements with methods such as `get`")
            }
            Term::Type(Named::Type(Ty::Bare(Heap::Struct(decl)))) if !self.is_union(*decl) => {
                error.with_help(format!("make one with `new {} {{ ... }}`", self.text(id)))
            }
            _ => error,
        })
    }

    /// The text of an expression that is a name, or a name in a module or type.
    pub(super) fn path_text(&self, id: ExprId) -> Option<&str> {
        let first = if let ExprKind::Dot { base, .. } = self.tree[id].kind { base } else { id };
        matches!(self.tree[first].kind, ExprKind::Name(_)).then(|| self.text(id))
    }
}
