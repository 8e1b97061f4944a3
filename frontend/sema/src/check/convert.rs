//! Subtyping and the implicit conversions.

use super::*;

impl Checker<'_> {
    /// Converts `operand` to `to`, or reports that the expression at `node` has another type.
    #[inline]
    pub(super) fn coerce(&mut self, operand: Operand, to: Ty, node: impl Located) -> Operand {
        if operand.ty == to { operand } else { self.convert(operand, to, self.range(node)) }
    }

    fn convert(&mut self, operand: Operand, to: Ty, range: TextRange) -> Operand {
        let from = operand.ty;
        if from.is_absent() || to.is_absent() {
            return Operand::missing(to);
        } else if !self.fits(&operand, to) {
            self.mismatch(&operand, to, range);
            return Operand::missing(to);
        }
        match (&operand.repr, from, to) {
            (&Repr::Untyped(node), ..) => match self.settle(node, to) {
                settled if settled.ty == to => settled,
                _ => Operand::missing(to),
            },
            (Repr::Missing, ..) => Operand::missing(to),
            (_, Ty::Null, _) => Operand::zero(to),
            (_, Ty::Int(narrow), Ty::Int(wide)) => {
                if let Note::Shifted(at) = operand.note {
                    let (from, to) = (narrow.name(), wide.name());
                    let message =
                        format!("the result of `<<` has type `{from}`, and has lost bits that `{to}` would hold");
                    let help =
                        format!("cast the left operand with `as {to}` to keep them, or the result to let them go");
                    self.advise(codes::WIDENED_SHIFT, range.to(TextRange::new(at, at + 2)), message, help);
                }
                let value = self.scalar(&operand);
                Operand::scalar(to, arith::cast(self, Overflow::Wrap, narrow, wide, value))
            }
            (_, Ty::F32, Ty::F64) => {
                let value = self.scalar(&operand);
                Operand::scalar(to, self.op(Op::F64PromoteF32, &[value]))
            }
            (_, Ty::Tuple(types), Ty::Tuple(wanted)) => {
                let parts = self.split(&operand, types).into_iter().zip(self.p.list(wanted));
                let parts = parts.map(|(part, &ty)| self.coerce(part, ty, range)).collect();
                self.compound(to, parts).noted(operand.frame_note())
            }
            (_, Ty::Fixed { .. }, Ty::Slice { .. }) => {
                let place = self.in_memory(operand);
                let slice = self.whole_slice(place, range);
                self.coerce(slice, to, range)
            }
            _ => Operand { ty: to, ..operand },
        }
    }

    /// Whether `operand` converts to `to` by itself.
    pub(super) fn fits(&mut self, operand: &Operand, to: Ty) -> bool {
        match (operand.ty, to, operand.note) {
            (_, Ty::Int(ty), Note::Within(low, high)) => ty.fits(low.into()) && ty.fits(high.into()),
            (Ty::STR, Ty::BYTES, _) => matches!(operand.repr, Repr::Known(Known::Text(_)) | Repr::Missing),
            (Ty::Fixed { element, .. }, Ty::Slice { element: wanted, .. }, _) => element == wanted,
            (from, ..) => self.converts(from, to),
        }
    }

    /// Whether every value of `from` converts to `to` by itself.
    pub(super) fn converts(&mut self, from: Ty, to: Ty) -> bool {
        match (from, to) {
            (Ty::Integer, _) if to.is_number() || to == Ty::Float => true,
            (Ty::Float, Ty::F32 | Ty::F64) | (Ty::F32, Ty::F64) => true,
            (Ty::Null, _) if to.nullability() == Some(true) => true,
            (Ty::Int(from), Ty::Int(to)) => to.holds(from),
            (Ty::Tuple(from), Ty::Tuple(to)) => self.pairwise(from, to, Self::converts),
            _ => self.is_subtype(from, to),
        }
    }

    fn pairwise(&mut self, a: ListId, b: ListId, holds: fn(&mut Self, Ty, Ty) -> bool) -> bool {
        let (a, b) = (self.p.list(a), self.p.list(b));
        a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| holds(self, a, b))
    }

    /// Whether a value of `sub` is one of `sup` as it stands.
    pub(super) fn is_subtype(&mut self, sub: Ty, sup: Ty) -> bool {
        let keeps_null = sub.nullability() != Some(true) || sup.nullability() == Some(true);
        match (sub, sup) {
            (Ty::Ref { heap: sub, .. }, Ty::Ref { heap: sup, .. }) => keeps_null && self.is_heap_subtype(sub, sup),
            (Ty::Pointer { mutable, target, .. }, Ty::Pointer { mutable: writes, target: wanted, .. })
            | (Ty::Slice { mutable, element: target }, Ty::Slice { mutable: writes, element: wanted }) => {
                keeps_null && target == wanted && (mutable || !writes)
            }
            (Ty::Tuple(sub), Ty::Tuple(sup)) => self.pairwise(sub, sup, Self::is_subtype),
            _ => sub == sup,
        }
    }

    pub(super) fn is_heap_subtype(&mut self, sub: Heap, sup: Heap) -> bool {
        match (sub, sup) {
            _ if sub == sup => true,
            (_, Heap::Any) => sub.top() == Heap::Any,
            (_, Heap::Eq) => sub.is_eq(),
            (Heap::Struct(sub), Heap::Struct(sup)) => self.ancestor(sub, |decl| decl == sup).is_some(),
            (Heap::Array { element, .. }, Heap::Array { mutable: false, element: view }) => {
                // The elements have one WebAssembly type, so the view can only take `mut` off them.
                match (self.p.ty(element), self.p.ty(view)) {
                    (
                        Ty::Ref { nullable, heap: a @ Heap::Array { .. } },
                        Ty::Ref { nullable: n, heap: b @ Heap::Array { .. } },
                    ) => nullable == n && self.is_heap_subtype(a, b),
                    _ => element == view,
                }
            }
            _ => false,
        }
    }

    /// The nearest of `decl` and its supertypes that is `wanted`.
    pub(super) fn ancestor(&mut self, decl: Decl, wanted: impl Fn(Decl) -> bool) -> Option<Decl> {
        let mut decl = decl;
        while !wanted(decl) {
            decl = self.fields(decl).parent?;
        }
        Some(decl)
    }

    /// The least type that both convert to, short of `&eq` and `&any`.
    pub(super) fn join(&mut self, a: Ty, b: Ty) -> Option<Ty> {
        if a.is_absent() || b.is_absent() {
            return Some(if a == Ty::Never || b == Ty::Error { b } else { a });
        }
        let nullable = [a, b].iter().any(|&ty| ty == Ty::Null || ty.nullability() == Some(true));
        let (a, b) = (a.with_null(nullable), b.with_null(nullable));
        match (a, b) {
            _ if self.converts(b, a) => Some(a),
            _ if self.converts(a, b) => Some(b),
            (Ty::Ref { heap: Heap::Struct(mut shared), .. }, Ty::Ref { heap: Heap::Struct(other), .. }) => {
                while self.ancestor(other, |decl| decl == shared).is_none() {
                    shared = self.fields(shared).parent?;
                }
                Some(Ty::Ref { nullable, heap: Heap::Struct(shared) })
            }
            (Ty::Tuple(a), Ty::Tuple(b)) if self.p.list(a).len() == self.p.list(b).len() => {
                let pairs = self.p.list(a).iter().zip(self.p.list(b));
                let types = pairs.map(|(&a, &b)| self.join(a, b)).collect::<Option<Tys>>()?;
                Some(Ty::Tuple(self.p.intern_list(&types)))
            }
            _ => None,
        }
    }

    #[cold]
    fn mismatch(&mut self, operand: &Operand, to: Ty, range: TextRange) {
        let (from, wanted, span) = (operand.ty, self.spell(to), self.tree.span(range));
        let found = match from {
            Ty::Integer => "an integer".into(),
            Ty::Float => "a float".into(),
            Ty::UNIT => "no value".into(),
            _ => format!("`{}`", self.spell(from)),
        };
        let error = self.problem(codes::MISMATCH, range, format!("expected `{wanted}`, found {found}"));
        let after = Span { start: span.end, ..span };
        let is_simple = !self.text(range).contains(' ');
        let cast = |error: Diagnostic, advice: &str| match is_simple {
            true => error.with_fix(format!("{advice} with `as {wanted}`"), after, format!(" as {wanted}")),
            false => error.with_help(format!("{advice} with `as {wanted}`")),
        };
        let error = match (from, to) {
            (Ty::Int(_) | Ty::Float | Ty::F32 | Ty::F64, Ty::Int(_)) => cast(error, "check that it fits"),
            (Ty::Int(_) | Ty::F64, Ty::F32 | Ty::F64) | (Ty::Bool | Ty::Enum(..), Ty::Int(_)) => {
                cast(error, "convert it")
            }
            (Ty::Int(_) | Ty::Integer, Ty::Bool) => error.with_help("compare it: `!= 0`"),
            (Ty::Null, _) if to.nullability().is_some() => {
                error.with_help(format!("only `{}` can be null", self.spell(to.with_null(true))))
            }
            _ if from.nullability() == Some(true) && to == Ty::Bool => error.with_help("compare it: `!= null`"),
            _ if from.nullability() == Some(true) && self.converts(from.with_null(false), to) => {
                Diagnostic { code: codes::MAYBE_NULL, ..error }.with_fix(
                    "it may be null: unwrap it with `!`",
                    after,
                    "!",
                )
            }
            (Ty::Pointer { mutable: false, .. }, Ty::Pointer { mutable: true, .. })
            | (Ty::Slice { mutable: false, .. }, Ty::Slice { mutable: true, .. })
            | (
                Ty::Ref { heap: Heap::Array { mutable: false, .. }, .. },
                Ty::Ref { heap: Heap::Array { mutable: true, .. }, .. },
            ) => error.with_note("what is read-only does not become `mut`"),
            (Ty::Ref { .. }, Ty::Ref { .. }) if self.is_subtype(to, from) => cast(error, "downcast it"),
            (Ty::STR, Ty::BYTES) => {
                error.with_note("only a literal can be either; `@copy` moves a `str` into linear memory")
            }
            _ => error,
        };
        self.report(error);
    }
}
