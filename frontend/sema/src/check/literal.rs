//! Literals of tuples, arrays, records, structs and unions.

use ast::{FieldInit, TypeKind};
use reed_mir::DataId;

use super::infer::{Inference, Pattern};
use super::report::{counted, enumerated};
use super::written::Named;
use super::*;

/// From this many known numbers on, a GC array is made from a data segment.
const MIN_SEGMENT_ITEMS: usize = 16;

impl Checker<'_> {
    /// A part of a literal, which has the type `wanted` if it can. A typed value converts later, with the whole.
    fn part(&mut self, id: ExprId, wanted: Option<Ty>, is_exact: bool) -> Operand {
        let Some(ty) = wanted else { return self.inferred(id) };
        let value = self.expr(id, if is_exact { Want::Exact(ty) } else { Want::Like(ty) });
        let is_open = value.ty.is_untyped()
            || matches!(value.note, Note::Within(..))
            || matches!(value.repr, Repr::Known(Known::Text(_)));
        if is_exact || value.ty == Ty::Null || (is_open && self.fits(&value, ty)) {
            self.coerce(value, ty, id)
        } else {
            self.typed(value)
        }
    }

    pub(super) fn tuple(&mut self, items: List<ExprId>, range: TextRange, want: Want) -> Operand {
        let wanted = if let Some(Ty::Tuple(types)) = want.ty() { self.p.list(types) } else { &[] };
        let (wanted, is_exact) =
            (if wanted.len() == items.len() { wanted } else { &[] }, matches!(want, Want::Exact(_)));
        if want == Want::Exact(Ty::Error) {
            return self.ignore(self.tree[items].iter().copied());
        }
        let parts =
            self.tree[items].iter().enumerate().map(|(index, &id)| self.part(id, wanted.get(index).copied(), is_exact));
        let parts: Vec<Operand> = parts.collect();
        let types: Tys = parts.iter().map(|part| part.ty).collect();
        if types.iter().any(|ty| ty.is_absent()) {
            return Operand::ERROR;
        }
        match self.limited(Ty::Tuple(self.p.intern_list(&types)), range) {
            Ty::Error => Operand::ERROR,
            ty if self.leaves(ty).len() > limits::VALUES => {
                self.error(codes::LIMIT, range, format!("a tuple holds at most {} WebAssembly values", limits::VALUES))
            }
            ty => self.compound(ty, parts),
        }
    }

    /// The elements of a fixed array, converted to one type.
    fn elements(&mut self, items: &[ExprId], range: TextRange, want: Want) -> Option<(Ty, Vec<Operand>)> {
        let mut ty = match want.ty() {
            Some(Ty::Fixed { element, .. } | Ty::Slice { element, .. }) => self.p.ty(element),
            Some(Ty::Error) => return self.ignore(items.iter().copied()).none(),
            _ => Ty::Never,
        };
        if ty != Ty::Never {
            return Some((ty, items.iter().map(|&id| self.expr_as(id, ty)).collect()));
        }
        let mut values = Vec::with_capacity(items.len());
        for &id in items {
            let value = self.expr(id, if ty.is_absent() || ty.is_untyped() { Want::Any } else { Want::Like(ty) });
            ty = self.join(ty, value.ty).unwrap_or(ty);
            values.push(value);
        }
        let ty = ty.or_default();
        if items.is_empty() || ty == Ty::Null {
            self.advise(
                codes::CANNOT_INFER,
                range,
                "the type of these elements is not known",
                "state the array's type",
            );
            return None;
        } else if ty.is_absent() || !self.require_storable(ty, items[0]) {
            return None;
        }
        Some((ty, values.into_iter().zip(items).map(|(value, &id)| self.coerce(value, ty, id)).collect()))
    }

    fn fixed_type(&mut self, element: Ty, len: u32, range: TextRange) -> Option<Ty> {
        let ty = self.limited(Ty::Fixed { len, element: self.p.intern(element) }, range);
        (ty != Ty::Error && self.fits_memory(ty, range)).then_some(ty)
    }

    pub(super) fn fixed_array(&mut self, items: List<ExprId>, range: TextRange, want: Want) -> Operand {
        let Some((element, values)) = self.elements(&self.tree[items], range, want) else { return Operand::ERROR };
        self.at(range);
        self.fixed_type(element, items.len() as u32, range).map_or(Operand::ERROR, |ty| self.compound(ty, values))
    }

    pub(super) fn repeat(&mut self, value: ExprId, count: ExprId, range: TextRange, want: Want) -> Operand {
        let (element, len) = (
            self.elements(&[value], range, want),
            self.known_integer(count, IntType::U32, "the length of a fixed array"),
        );
        let (Some((element, values)), Some(len)) = (element, len) else { return Operand::ERROR };
        let Some(ty) = self.fixed_type(element, len as u32, range) else { return Operand::ERROR };
        if values[0].is_known() || self.layout(ty).scalars == 0 {
            return if self.layout(ty).scalars == 0 { Operand::zero(ty) } else { self.compound(ty, values) };
        } else if !self.is_large(ty) {
            return self.compound(ty, vec![values[0].clone(); len as usize]);
        }
        self.at(range);
        let (address, len) = (self.temporary(ty), self.int(IntType::U32, len));
        self.fill_memory(address, len, &values[0]);
        Operand::one(ty, self.address_value(address)).noted(Note::Fresh)
    }

    /// A written type whose type arguments may be left out.
    fn open_type(&mut self, written: ast::TypeId) -> Named {
        let TypeKind::Path { segments, args } = self.tree[written].kind else {
            return Named::Type(self.written(written));
        };
        match self.type_path(segments) {
            named @ Named::Item(item) if args.is_empty() && self.p.item(item).generic_count() > 0 => named,
            named => Named::Type(self.applied(named, args, self.range(written))),
        }
    }

    /// The instance of `item` that these values make, and the values.
    fn infer_instance(
        &mut self,
        item: ItemId,
        parts: Vec<(Pattern, ExprId)>,
        range: TextRange,
        want: Want,
    ) -> (Ty, Vec<Operand>) {
        let mut inference = Inference::new(self.p, item);
        self.expect(&mut inference, Pattern::Own, want);
        let values = self.infer_from(&mut inference, parts.into_iter());
        (self.conclude(inference, range).map_or(Ty::Error, |args| self.named_type(item, args, range)), values)
    }

    /// `Type { fields }`, after `new` if there is a range for that.
    pub(super) fn braced(
        &mut self,
        written: ast::TypeId,
        fields: List<FieldInit>,
        new: Option<TextRange>,
        want: Want,
    ) -> Operand {
        let (given, range) = (&self.tree[fields], self.range(written));
        let (ty, evaluated) = match self.open_type(written) {
            Named::Type(ty) => (ty, None),
            Named::Item(id) => {
                let item = self.p.item(id);
                let (ItemKind::Struct { fields, .. } | ItemKind::Record { fields, .. }) = item.syntax.kind else {
                    self.applied(Named::Item(id), List::EMPTY, range);
                    return self.ignore(given.iter().map(|field| field.value));
                };
                let declared = |name| {
                    item.tree[fields].iter().find(|field| item.tree.symbol(field.name) == self.tree.symbol(name))
                };
                let part = |field: &FieldInit| {
                    let inherited = Pattern::Inherited(self.tree.symbol(field.name));
                    (declared(field.name).map_or(inherited, |it| Pattern::Written(it.ty)), field.value)
                };
                let (ty, values) = self.infer_instance(id, given.iter().map(part).collect(), range, want);
                (ty, Some(values))
            }
        };
        let decl = match (ty, new) {
            (Ty::Record(decl), None) => decl,
            (Ty::Bare(Heap::Struct(decl)), Some(_)) if !self.is_union(decl) => decl,
            _ => {
                self.not_braced(ty, range, new);
                return if evaluated.is_some() {
                    Operand::ERROR
                } else {
                    self.ignore(given.iter().map(|field| field.value))
                };
            }
        };
        let result = if new.is_some() { Ty::reference(Heap::Struct(decl)) } else { ty };
        let Some(values) = self.field_values(decl, given, evaluated, range) else { return Operand::missing(result) };
        self.at(new.unwrap_or(range));
        if new.is_some() { Operand::one(result, self.new_struct(decl, &values)) } else { self.compound(ty, values) }
    }

    #[cold]
    fn not_braced(&mut self, ty: Ty, range: TextRange, new: Option<TextRange>) {
        let (name, file) = (self.spell(ty), self.tree.file());
        let error = |message: String| self.problem(codes::WRONG_KIND, range, message);
        let error = match (ty, new) {
            (Ty::Error, _) => return,
            (Ty::Record(_), Some(new)) => error(format!("`{name}` is a record, which is a value and not allocated"))
                .with_fix("remove `new`", Span::new(file, new.start, range.start), ""),
            (Ty::Bare(Heap::Struct(decl)), _) if self.is_union(decl) => error(format!("`{name}` is a union"))
                .with_help(format!("make one of its cases: `new {name}.Case(...)`")),
            (Ty::Bare(Heap::Struct(_)), None) => error(format!("`{name}` is a struct, which is allocated")).with_fix(
                "add `new`",
                Span::new(file, range.start, range.start),
                "new ",
            ),
            (Ty::Bare(Heap::Array { .. }), _) => error(format!("`{name}` is an array type"))
                .with_help(format!("`new` takes it spelled out: `new {name} {{ ... }}`")),
            _ => error(format!("`{name}` is not a struct or a record")),
        };
        self.report(error);
    }

    /// The value of each field in the order of their declaration, after evaluating them as written.
    fn field_values(
        &mut self,
        decl: Decl,
        given: &[FieldInit],
        evaluated: Option<Vec<Operand>>,
        range: TextRange,
    ) -> Option<Vec<Operand>> {
        let declared = &self.fields(decl).list;
        let (mut values, mut evaluated) = (vec![None; declared.len()], evaluated.map(Vec::into_iter));
        let mut is_sound = true;
        for init in given {
            let field = self.field(decl, init.name);
            let ty = field.map_or(Ty::Error, |(_, field)| field.ty);
            let value =
                evaluated.as_mut().and_then(Iterator::next).unwrap_or_else(|| self.expr(init.value, Want::Exact(ty)));
            let value = self.coerce(value, ty, init.value);
            match field {
                Some((index, _)) if values[index].replace(value).is_none() => continue,
                Some(_) => {
                    self.error(codes::FIELDS, init.name, format!("the field `{}` is set twice", self.text(init.name)))
                }
                None => self.unknown_field(decl, init.name),
            };
            is_sound = false;
        }
        if is_sound && given.len() < declared.len() && !self.p.item_of(decl).syntax.has_errors {
            let unset = declared.iter().zip(&values).filter(|(_, value)| value.is_none());
            let names: Vec<String> =
                unset.map(|(field, _)| format!("`{}`", self.p.files.sources.slice(field.span))).collect();
            let message = format!("`{}` also needs {}", self.p.short_name(decl), enumerated(names.into_iter()));
            self.error(codes::FIELDS, range, message);
        }
        values.into_iter().collect()
    }

    pub(super) fn new_struct(&mut self, decl: Decl, fields: &[Operand]) -> Value {
        let mut scalars = Values::new();
        fields.iter().for_each(|field| self.push_scalars(field, &mut scalars));
        self.b.emit(Op::StructNew, Imm::Def(Defined::Struct(decl).id()), &scalars)
    }

    pub(super) fn new_case(&mut self, written: ast::NewCase, range: TextRange, want: Want) -> Operand {
        let union = self.open_type(written.union);
        match self.type_member(union, written.case) {
            Term::Case(union, index) => {
                return self.case_value(union, index, written.args, Some(range), self.range(written.case), want);
            }
            Term::Value(Operand { ty: Ty::Error, .. }) => {}
            _ => {
                _ = self.advise(
                    codes::WRONG_KIND,
                    written.case,
                    format!("`{}` is not a case of a union", self.text(written.case)),
                    "remove `new`",
                )
            }
        }
        self.ignore(self.tree[written.args].iter().copied())
    }

    /// Case number `index` of a union with its payload, after `new` if there is a range for that.
    pub(super) fn case_value(
        &mut self,
        union: Named,
        index: u32,
        args: List<ExprId>,
        new: Option<TextRange>,
        range: TextRange,
        want: Want,
    ) -> Operand {
        let (args, Some((id, _))) = (&self.tree[args], self.instance_of(union)) else { return Operand::ERROR };
        let item = self.p.item(id);
        let ItemKind::Union { cases, .. } = item.syntax.kind else { return Operand::ERROR };
        let (case, name) = (item.tree[cases][index as usize], self.text(range));
        if args.len() != case.payload.len() {
            let message =
                format!("`{name}` carries {}, but is given {}", counted(case.payload.len(), "value"), args.len());
            self.report(
                self.problem(codes::ARGUMENT_COUNT, range, message)
                    .with_secondary(item.tree.span(case.name), "declared here"),
            );
            return self.ignore(args.iter().copied());
        } else if new.is_none() && !args.is_empty() {
            let error = self.problem(codes::WRONG_KIND, range, format!("`{name}` has a payload, and so is allocated"));
            self.report(error.with_fix("add `new`", Span::new(self.tree.file(), range.start, range.start), "new "));
        }
        let (ty, mut evaluated) = match union {
            Named::Type(ty) => (ty, Vec::new().into_iter()),
            Named::Item(_) => {
                let parts = item.tree[case.payload].iter().map(|&ty| Pattern::Written(ty)).zip(args.iter().copied());
                let (ty, values) = self.infer_instance(id, parts.collect(), range, want);
                (ty, values.into_iter())
            }
        };
        let (Ty::Bare(Heap::Struct(union)) | Ty::Ref { heap: Heap::Struct(union), .. }) = ty else {
            return Operand::ERROR;
        };
        let (ty, Some(&case)) = (Ty::reference(Heap::Struct(union)), self.fields(union).cases.get(index as usize))
        else {
            return Operand::ERROR;
        };
        if args.is_empty() {
            return Operand::known(ty, Known::Case(case));
        }
        let mut values = vec![Operand::int(IntType::U32, index.into())];
        for (&arg, field) in args.iter().zip(self.fields(case).list.iter().skip(1)) {
            let value = evaluated.next().unwrap_or_else(|| self.expr(arg, Want::Exact(field.ty)));
            values.push(self.coerce(value, field.ty, arg));
        }
        self.at(new.unwrap_or(range));
        Operand::one(ty, self.new_struct(case, &values))
    }

    pub(super) fn new_array(
        &mut self,
        mutable: bool,
        written: ast::TypeId,
        len: ExprId,
        fill: Option<ExprId>,
        range: TextRange,
    ) -> Operand {
        let (element, count) = (self.element_type(written), self.integer(len));
        let fill = fill.map(|fill| self.expr_as(fill, element));
        if element.is_absent() {
            return Operand::ERROR;
        } else if fill.is_none() {
            self.require_zero(element, written, "give a value to fill the array with: `new [mut T; n](value)`");
        }
        let element = self.p.intern(element);
        let (ty, imm) = (Ty::reference(Heap::Array { mutable, element }), Imm::Def(Defined::Array(element).id()));
        let Some((count_ty, count)) = count else { return Operand::missing(ty) };
        self.at(range);
        let count = match self.overflow_of(&[count]) {
            Overflow::Check => arith::cast(self, Overflow::Check, count_ty, IntType::U32, count),
            _ => self.narrowed((count_ty, count)),
        };
        let count = self.outcome(Ty::U32, count, self.range(len));
        let count = self.value(&count);
        let array = match fill.filter(|fill| !matches!(&fill.repr, Repr::Known(known) if known.is_zero())) {
            Some(fill) => {
                let fill = self.value(&fill);
                self.b.emit(Op::ArrayNew, imm, &[fill, count])
            }
            None => self.b.emit(Op::ArrayNewDefault, imm, &[count]),
        };
        Operand::one(ty, array)
    }

    pub(super) fn new_array_of(&mut self, mutable: bool, element: Ty, items: &[ExprId], range: TextRange) -> Operand {
        let operands: Vec<Operand> = items.iter().map(|&id| self.expr_as(id, element)).collect();
        if element.is_absent() {
            return Operand::ERROR;
        }
        self.at(range);
        let (interned, len) = (self.p.intern(element), items.len() as u32);
        let (ty, id) = (Ty::reference(Heap::Array { mutable, element: interned }), Defined::Array(interned).id());
        if items.len() >= MIN_SEGMENT_ITEMS
            && !self.in_initializer
            && operands.iter().all(|item| item.as_const().is_some())
        {
            let constants = operands.iter().filter_map(Operand::as_const).map(Known::Scalar).collect();
            let image = self.image(Ty::Fixed { len, element: interned }, &Known::parts(constants));
            let (data, args) = (DataId::from_u32(self.p.intern_image(image)), [self.u32(0), self.u32(len)]);
            return Operand::one(ty, self.b.emit(Op::ArrayNewData, Imm::DefData(id, data), &args));
        } else if items.len() <= limits::FIELDS {
            let values: Vec<Value> = operands.iter().map(|item| self.value(item)).collect();
            return Operand::one(ty, self.b.emit(Op::ArrayNewFixed, Imm::Def(id), &values));
        }
        let args = [self.value(&operands[0]), self.u32(len)];
        let array = self.b.emit(Op::ArrayNew, Imm::Def(id), &args);
        for (item, index) in operands.iter().zip(0..).skip(1) {
            let args = [array, self.u32(index), self.value(item)];
            self.b.emit(Op::ArraySet, Imm::Def(id), &args);
        }
        Operand::one(ty, array)
    }
}
