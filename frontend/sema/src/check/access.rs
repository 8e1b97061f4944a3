//! Indexing, slicing, `*`, `&` and assignment.

use std::rc::Rc;

use ast::BinaryOp;

use super::place::Bounds;
use super::*;
use crate::types::TyId;

/// An integer with its type.
pub(super) type Integer = (IntType, Scalar);

impl Checker<'_> {
    /// An index, count or length, which may have any integer type.
    pub(super) fn integer(&mut self, id: ExprId) -> Option<Integer> {
        let value = self.expr(id, Want::Any);
        self.as_integer(value, id)
    }

    pub(super) fn as_integer(&mut self, value: Operand, node: impl Located) -> Option<Integer> {
        let value = self.typed_exactly(value, IntType::U32);
        match value.ty {
            Ty::Int(ty) => return Some((ty, self.scalar(&value))),
            ty if ty.is_absent() => {}
            ty => {
                _ = self.error(
                    codes::MISMATCH,
                    node,
                    format!("expected an integer, found `{}`", self.spell(ty.or_default())),
                )
            }
        }
        None
    }

    /// An index as WebAssembly takes it. If it is not checked, one that is out of range stays so, and traps.
    pub(super) fn narrowed(&mut self, (ty, index): Integer) -> Scalar {
        match self.checked || ty.bits() < 64 {
            true => arith::cast(self, Overflow::Wrap, ty, IntType::U32, index),
            false => arith::cast(self, Overflow::Saturate, IntType::U64, IntType::U32, index),
        }
    }

    fn bounds(&mut self, (ty, index): Integer, len: impl FnOnce(&mut Self) -> Scalar) -> Option<Bounds> {
        let len = self.checked.then(|| len(self))?;
        Some(Bounds { ty, index: self.run(index), len: self.run(len) })
    }

    pub(super) fn index(&mut self, base: Term, head: ExprId, index: ExprId, site: TextRange) -> Term {
        if let Some(Ty::Fixed { len, element }) = base.ty() {
            return self.index_fixed(base, len, self.p.ty(element), index, site);
        } else if let Term::Item(table) = base
            && let ItemKind::Table { .. } = self.p.item(table).syntax.kind
        {
            let Some(index) = self.integer(index) else { return Term::ERROR };
            let bounds = self.bounds(index, |this| Scalar::Run(this.table_len(table)));
            let index = self.narrowed(index);
            let location = Location::Entry { table, index: self.run(index) };
            return Place { bounds, ..Place::new(self.declared_type(table.into()), location, None, site) }.into();
        }
        let base = self.operand(base, head, Want::Any);
        let base = self.not_null(base, site);
        let Some(index) = self.integer(index).filter(|_| !base.ty.is_absent()) else { return Term::ERROR };
        self.at(site);
        let base = self.at_run_time(base);
        let Some(place) = self.element(&base, index, site) else {
            return self.wrong_kind(&base.into(), head, "an array, a slice, a pointer or a table").into();
        };
        let bounds =
            if let Ty::Pointer { .. } = base.ty { None } else { self.bounds(index, |this| this.length(&base)) };
        Place { bounds, ..place }.into()
    }

    /// An element of a GC array, slice or pointer, without a check.
    pub(super) fn element(&mut self, base: &Operand, index: Integer, site: TextRange) -> Option<Place> {
        let (mutable, element, location) = match base.ty {
            Ty::Ref { heap: Heap::Array { mutable, element }, .. } => {
                let index = self.narrowed(index);
                (mutable, element, Location::Element { array: self.value(base), element, index: self.run(index) })
            }
            Ty::Slice { mutable, element } | Ty::Pointer { mutable, target: element, .. } => {
                let start = self.start_address(base);
                (mutable, element, Location::Memory(self.element_address(start, index, self.p.ty(element))))
            }
            _ => return None,
        };
        Some(Place::new(self.p.ty(element), location, (!mutable).then_some(ReadOnly::Through(base.ty)), site))
    }

    /// Where a slice starts, or a pointer points.
    pub(super) fn start_address(&mut self, value: &Operand) -> Address {
        let known = match &value.repr {
            Repr::Known(slice @ Known::Parts(_)) => Some(slice.part(0)),
            Repr::Known(pointer) => Some(pointer),
            _ => None,
        };
        let address = match known {
            Some(&Known::Address(data, offset)) => Address::new(Base::Static(data)).plus(offset),
            _ => Address::of(self.values(value)[0]),
        };
        Address { frame: value.note == Note::Frame, ..address }
    }

    fn index_fixed(&mut self, mut base: Term, len: u32, element: Ty, index: ExprId, site: TextRange) -> Term {
        if let Term::Place(place) = &mut base {
            self.check_bounds(place);
        }
        let Some(index) = self.integer(index) else { return Term::ERROR };
        self.at(site);
        let known = arith::known_int(self, index.0, index.1);
        if let Some(index) = known.and_then(|index| u32::try_from(index).ok()).filter(|&index| index < len) {
            let Layout { size, scalars, .. } = self.layout(element);
            let (offset, first) = (index.wrapping_mul(size as u32), index.wrapping_mul(scalars as u32));
            return self.project(
                base,
                index as usize,
                Field { span: Span::default(), ty: element, mutable: true, offset, first },
            );
        } else if let Some(index) = known {
            self.fails(element, site, format!("index {index} outside array of length {len}"));
        }
        let mut place = match base {
            Term::Place(place) => place,
            Term::Value(value) => self.in_memory(value),
            _ => return Term::ERROR,
        };
        let start = match place.location {
            Location::Memory(address) => address,
            _ => {
                let temporary = self.temporary(place.ty);
                place.mirror = Some(Rc::new((place.clone(), temporary)));
                temporary
            }
        };
        let bounds = self.bounds(index, |this| this.int(IntType::U32, len.into()));
        let location = Location::Memory(self.element_address(start, index, element));
        Place { ty: element, location, bounds, at: site.start, ..place }.into()
    }

    /// The address of a place, for `&` or a slice.
    fn address(&mut self, place: &mut Place, range: TextRange) -> Option<Address> {
        let (what, help) = match place.location {
            Location::Memory(address) if place.mirror.is_none() => {
                self.check_bounds(place);
                self.flow.address_taken |= address.frame;
                return Some(address);
            }
            Location::Global(_) => ("a global", "declare it as a `static`, which is in linear memory"),
            Location::Field { .. } | Location::Memory(_) => ("a field of a struct", "copy it to a local first"),
            Location::Element { .. } => ("an element of a GC array", "copy it to a local first"),
            Location::Entry { .. } => ("an entry of a table", "pass its index instead"),
            _ if !self.require_storable(place.ty, range) => return None,
            _ => ("a part of a tuple with GC references", "copy it to a local first"),
        };
        self.advise(codes::NO_ADDRESS, range, format!("{what} has no address"), help);
        None
    }

    /// Whether each thread has a static at an address of its own.
    pub(super) fn is_per_thread(&self, data: reed_mir::StaticId) -> bool {
        let Origin::Decl(decl) = Origin::of(data.as_u32()) else { return false };
        self.p.options.layout.threads && matches!(self.p.item_of(decl).syntax.kind, ItemKind::ThreadLocal(_))
    }

    /// A pointer of type `ty` to `address`.
    fn pointer(&mut self, ty: Ty, address: Address) -> Operand {
        let pointer = match address.base {
            Base::Static(data) if !self.is_per_thread(data) => Operand::known(ty, Known::Address(data, address.offset)),
            _ => Operand::one(ty, self.address_value(address)),
        };
        pointer.noted(if address.frame { Note::Frame } else { Note::None })
    }

    pub(super) fn address_of(&mut self, operand: ExprId, range: TextRange) -> Operand {
        let term = self.term(operand, Want::Place);
        match term {
            Term::Place(mut place) if !matches!(place.read_only, Some(ReadOnly::Temporary)) => {
                let Some(address) = self.address(&mut place, range) else { return Operand::ERROR };
                let ty = Ty::Pointer {
                    nullable: false,
                    mutable: place.read_only.is_none(),
                    target: self.p.intern(place.ty),
                };
                if self.limited(ty, range) == ty { self.pointer(ty, address) } else { Operand::ERROR }
            }
            Term::Value(Operand { ty: Ty::Error | Ty::Never, .. }) => Operand::ERROR,
            Term::Func(_) => self.advise(
                codes::NO_ADDRESS,
                range,
                "a function has no address",
                "its name alone is a reference to it",
            ),
            Term::Value(_) | Term::Place(_) => {
                self.advise(codes::NO_ADDRESS, range, "a temporary value has no address", "bind it with `let` first")
            }
            _ => self.wrong_kind(&term, operand, "a place"),
        }
    }

    pub(super) fn dereference(&mut self, operand: ExprId, site: TextRange) -> Term {
        let pointer = self.expr(operand, Want::Any);
        if !matches!(pointer.ty, Ty::Pointer { .. }) {
            return self.wrong_kind(&pointer.into(), operand, "a pointer").into();
        }
        let pointer = self.not_null(pointer, site);
        self.pointee(&pointer, site)
    }

    pub(super) fn pointee(&mut self, pointer: &Operand, site: TextRange) -> Term {
        self.element(pointer, (IntType::U32, Scalar::Known(Const::I32(0))), site).map_or(Term::ERROR, Term::from)
    }

    fn slice_of(&mut self, ty: Ty, start: Address, len: Scalar) -> Operand {
        let pointer = self.pointer(Ty::U32, start);
        let note = pointer.note;
        self.compound(ty, vec![pointer, Operand::scalar(Ty::U32, len)]).noted(note)
    }

    /// The slice of all of a fixed array.
    pub(super) fn whole_slice(&mut self, mut place: Place, range: TextRange) -> Operand {
        let (Ty::Fixed { len, element }, Some(start)) = (place.ty, self.address(&mut place, range)) else {
            return Operand::ERROR;
        };
        self.slice_of(
            Ty::Slice { mutable: place.read_only.is_none(), element },
            start,
            Scalar::Known(Const::I32(len as i32)),
        )
    }

    /// The value of `term`, or its whole slice if it is a fixed array.
    pub(super) fn sliced(&mut self, term: Term, id: ExprId) -> Operand {
        let place = match term {
            Term::Place(place @ Place { ty: Ty::Fixed { .. }, .. }) => place,
            Term::Value(value @ Operand { ty: Ty::Fixed { .. }, .. }) => self.in_memory(value),
            _ => return self.operand(term, id, Want::Any),
        };
        self.whole_slice(place, self.range(id))
    }

    pub(super) fn slice(
        &mut self,
        base: Term,
        head: ExprId,
        ends: [Option<ExprId>; 2],
        inclusive: bool,
        site: TextRange,
    ) -> Operand {
        let fixed_len = if let Some(Ty::Fixed { len, .. }) = base.ty() { Some(len) } else { None };
        let base = self.sliced(base, head);
        let base = self.not_null(base, site);
        let [Some(start), Some(end)] = ends.map(|end| end.map_or(Some(None), |end| self.integer(end).map(Some))) else {
            return Operand::ERROR;
        };
        self.at(site);
        let start = start.unwrap_or((IntType::U32, Scalar::Known(Const::I32(0))));
        let one = (IntType::U8, Scalar::Known(Const::I32(1)));
        let end = end.map(|end| if inclusive { self.wide_sum(end, one) } else { end });
        let (Ty::Slice { element, .. }
        | Ty::Pointer { target: element, .. }
        | Ty::Ref { heap: Heap::Array { element, .. }, .. }) = base.ty
        else {
            return self.wrong_kind(&base.into(), head, "an array, a slice or a pointer");
        };
        let base = if let Ty::Ref { .. } = base.ty { self.at_run_time(base) } else { base };
        let (ty, end) = match (base.ty, end) {
            (Ty::Pointer { mutable, .. }, Some(end)) => (Ty::Slice { mutable, element }, end),
            (Ty::Pointer { .. }, None) => {
                return self.advise(
                    codes::OPERANDS,
                    site,
                    "a pointer has no length, so its slice needs an end",
                    "write `p[0..n]`",
                );
            }
            _ => {
                let len = match fixed_len {
                    Some(len) => self.int(IntType::U32, len.into()),
                    None => self.length(&base),
                };
                let end = end.unwrap_or((IntType::U32, len));
                self.check_slice(start, end, len, fixed_len.is_some(), site);
                (base.ty, end)
            }
        };
        let (first, last) = (self.narrowed(start), self.narrowed(end));
        let len = if self.known(first) == Some(Const::I32(0)) { last } else { self.op(Op::I32Sub, &[last, first]) };
        if let Ty::Ref { .. } = ty {
            return self.copy_of(&base, element, first, len, site);
        }
        let address = self.start_address(&base);
        let address = self.element_address(address, start, self.p.ty(element));
        self.slice_of(ty, address, len)
    }

    /// Checks that `start..end` lies within `len`, at compile time if that is the length of a fixed array.
    pub(super) fn check_slice(&mut self, start: Integer, end: Integer, len: Scalar, is_fixed: bool, site: TextRange) {
        let known = [start, end, (IntType::U32, len)].map(|(ty, value)| arith::known_int(self, ty, value));
        match known {
            [Some(start), Some(end), Some(len)] if [0, start, end, len].is_sorted() => {}
            [Some(start), Some(end), Some(len)] if is_fixed => {
                self.fails(Ty::Error, site, format!("slice {start}..{end} outside array of length {len}"));
            }
            _ if self.checked => {
                let args = [start.1, end.1, len].map(|scalar| self.run(scalar));
                if known[0] != Some(0) || args[1] != args[2] {
                    self.b.emit(Op::CheckSlice, Imm::IntPair(start.0, end.0), &args);
                }
            }
            _ => {}
        }
    }

    /// `a + b` in 64 bits, where it does not wrap.
    pub(super) fn wide_sum(&mut self, a: Integer, b: Integer) -> Integer {
        let ty = IntType::of(Type::I64, a.0.is_signed() || b.0.is_signed());
        let overflow = if a.0.bits().max(b.0.bits()) == 64 { Overflow::Saturate } else { Overflow::Wrap };
        let [a, b] = [a, b].map(|(from, value)| arith::cast(self, Overflow::Saturate, from, ty, value));
        (ty, arith::binary(self, arith::Binary::Add, overflow, ty, a, b))
    }

    /// A new GC array of `len` elements of `source`, from `first` on.
    fn copy_of(&mut self, source: &Operand, element: TyId, first: Scalar, len: Scalar, site: TextRange) -> Operand {
        let (ty, id) = (Ty::reference(Heap::Array { mutable: true, element }), Defined::Array(element).id());
        let (len, zero) = (self.run(len), self.u32(0));
        let copy = if let Ty::Ref { nullable: false, .. } = self.p.ty(element) {
            // There is no null to start from, but there is a first element unless the copy is empty.
            let (mut merge, mut empty) = (self.merge(Want::Exact(ty)), Label::default());
            self.jump_if(Scalar::Run(len), false, &mut empty);
            let filler =
                self.element(source, (IntType::U32, first), site).map_or(Operand::ERROR, |place| self.load(place));
            let args = [self.value(&filler), len];
            let filled = self.b.emit(Op::ArrayNew, Imm::Def(id), &args);
            self.arm(&mut merge, Operand::one(ty, filled), site);
            self.enter(empty);
            let none = self.b.emit(Op::ArrayNewFixed, Imm::Def(id), &[]);
            self.arm(&mut merge, Operand::one(ty, none), site);
            let copy = self.merged(merge, false);
            self.value(&copy)
        } else {
            self.b.emit(Op::ArrayNewDefault, Imm::Def(id), &[len])
        };
        let args = [copy, zero, self.value(source), self.run(first), len];
        self.b.emit(Op::ArrayCopy, Imm::DefPair(id, id), &args);
        Operand::one(ty, copy)
    }

    /// The value of an expression that is used before anything can change, so that a large one needs no copy.
    pub(super) fn borrowed_as(&mut self, id: ExprId, ty: Ty) -> Operand {
        let mut term = self.term(id, Want::Exact(ty));
        if let Term::Place(Place { location: Location::Memory(address), .. }) = &mut term {
            address.frozen |= self.is_large(ty);
        }
        let value = self.operand(term, id, Want::Exact(ty));
        self.coerce(value, ty, id)
    }

    /// The place that `target` names, for assigning to it.
    fn assignable(&mut self, target: ExprId) -> Option<Place> {
        match self.term(target, Want::Place) {
            Term::Place(place) => {
                place.read_only.into_iter().for_each(|reason| self.refuse_change(reason, target));
                return Some(place);
            }
            other => match (other.ty().filter(|ty| !ty.is_absent()), self.path_text(target)) {
                (Some(_), Some(path)) => _ = self.error(codes::IMMUTABLE, target, format!("`{path}` is a constant")),
                (Some(_), None) => self.refuse_change(ReadOnly::Temporary, target),
                _ => _ = self.wrong_kind(&other, target, "a place to assign to"),
            },
        }
        None
    }

    /// Likewise, but a tuple of places will do too.
    fn assignables(&mut self, target: ExprId) -> Option<Place> {
        let ExprKind::Tuple(items) = self.tree[target].kind else { return self.assignable(target) };
        let parts: Vec<Option<Place>> = self.tree[items].iter().map(|&item| self.assignables(item)).collect();
        let parts: Rc<[Place]> = parts.into_iter().collect::<Option<_>>()?;
        let (types, range): (Tys, _) = (parts.iter().map(|part| part.ty).collect(), self.range(target));
        let ty = self.limited(Ty::Tuple(self.p.intern_list(&types)), range);
        (ty != Ty::Error).then(|| Place::new(ty, Location::Each(parts), None, range))
    }

    pub(super) fn assign(&mut self, op: Option<BinaryOp>, target: ExprId, value: ExprId, id: ExprId) -> Operand {
        let Some(mut place) = (if op.is_none() { self.assignables(target) } else { self.assignable(target) }) else {
            self.ignore([value]);
            return Operand::UNIT;
        };
        let value = match op {
            None => self.borrowed_as(value, place.ty),
            Some(op) => {
                let (old, site) = (self.load_from(&mut place), self.site(id, op.spelling().len() + 1));
                let new = self.binary(op, (old, self.range(target)), value, site, Want::Exact(place.ty));
                self.coerce(new, place.ty, value)
            }
        };
        self.store(place, &value);
        Operand::UNIT
    }
}
