//! The instructions on references, tables, globals, structs and arrays, whose types the op table leaves open.

use super::*;

impl Checker<'_> {
    /// The one type argument, which is a reference.
    fn reference_argument(&mut self, args: &Arguments) -> Option<(Ty, Heap)> {
        self.count_is(1, args.types.len(), "type argument", args.site).then_some(())?;
        let ty @ Ty::Ref { heap, .. } = args.types[0] else {
            self.error(codes::INVALID_TYPE, args.site, format!("`{}` is not a reference", self.spell(args.types[0])));
            return None;
        };
        Some((ty, heap))
    }

    /// Takes the next argument, which is any reference, and gives its type.
    fn push_reference(&mut self, args: &mut Arguments, values: &mut Values) -> Option<(Ty, Heap)> {
        let id = self.next(args)?;
        let value = self.expr(id, Want::Any);
        let ty @ Ty::Ref { heap, .. } = value.ty else {
            return self.wrong_kind(&value.into(), id, "a reference").none();
        };
        self.push_values(&value, values);
        Some((ty, heap))
    }

    pub(super) fn on_references(&mut self, op: Op, args: &mut Arguments) -> Option<Operand> {
        let (mut values, nullable) = (Values::new(), |heap| Ty::Ref { nullable: true, heap });
        let (imm, result) = match op {
            Op::Select => return self.select_instruction(args),
            Op::GlobalGet | Op::GlobalSet => return self.global_instruction(op, args),
            Op::RefNull => return Some(Operand::zero(self.reference_argument(args)?.0.with_null(true))),
            Op::RefFunc => {
                let id = self.next(args)?;
                return match self.term(id, Want::Any) {
                    Term::Func(callee) => Some(self.function_value(callee, Want::Any)),
                    term => Some(self.wrong_kind(&term, id, "a function")),
                };
            }
            Op::RefIsNull => (Imm::None, self.push_reference(args, &mut values).map(|_| Ty::I32)?),
            Op::RefAsNonNull => (Imm::None, self.push_reference(args, &mut values)?.0.with_null(false)),
            Op::RefEq => (
                Imm::None,
                (0..2).try_for_each(|_| self.push_typed(nullable(Heap::Eq), args, &mut values)).map(|()| Ty::I32)?,
            ),
            Op::RefI31 => {
                (Imm::None, self.push_numbers([Type::I32], args, &mut values).map(|()| Ty::reference(Heap::I31))?)
            }
            Op::I31GetS | Op::I31GetU => {
                (Imm::None, self.push_typed(nullable(Heap::I31), args, &mut values).map(|()| Ty::I32)?)
            }
            Op::AnyConvertExtern | Op::ExternConvertAny => {
                let (from, to) =
                    if op == Op::AnyConvertExtern { (Heap::Extern, Heap::Any) } else { (Heap::Any, Heap::Extern) };
                let id = self.next(args)?;
                let value = self.expr(id, Want::Any);
                let nullable = value.ty.nullability() != Some(false);
                let value = self.coerce(value, Ty::Ref { nullable, heap: from }, id);
                self.push_values(&value, &mut values);
                (Imm::None, Ty::Ref { nullable, heap: to })
            }
            Op::RefTest | Op::RefCast => {
                let (ty, heap) = self.reference_argument(args)?;
                self.push_typed(nullable(heap.top()), args, &mut values)?;
                self.is_testable(nullable(heap.top()), ty, args.site);
                (Imm::Type(wasm_type(ty)), if op == Op::RefTest { Ty::I32 } else { ty })
            }
            Op::TableGet | Op::TableSet | Op::TableGrow | Op::TableFill | Op::TableCopy => {
                self.on_table(op, args, &mut values)?
            }
            Op::StructNew | Op::StructNewDefault | Op::StructGet | Op::StructGetS | Op::StructGetU | Op::StructSet => {
                self.on_struct(op, args, &mut values)?
            }
            Op::ArrayNewElem | Op::ArrayInitElem => return self.no_element_segments(args),
            _ => self.on_array(op, args, &mut values)?,
        };
        Some(self.finish_instruction(op, imm, &values, result, args))
    }

    fn select_instruction(&mut self, args: &mut Arguments) -> Option<Operand> {
        let [a, b] = [self.next(args)?, self.next(args)?]
            .map(|id| (self.expr(id, args.types.first().map_or(Want::Any, |&ty| Want::Like(ty))), self.range(id)));
        let (ty, a, b) = self.unify(self.text(args.site), a, b, args.site)?;
        let mut values = smallvec![self.run(a), self.run(b)];
        self.push_numbers([Type::I32], args, &mut values)?;
        Some(self.finish_instruction(Op::Select, Imm::Type(wasm_type(ty)), &values, ty, args))
    }

    fn global_instruction(&mut self, op: Op, args: &mut Arguments) -> Option<Operand> {
        let id = self.next(args)?;
        let place = match self.term(id, Want::Any) {
            Term::Place(place @ Place { location: Location::Global(_), .. }) => place,
            term => return Some(self.wrong_kind(&term, id, "a global")),
        };
        if op == Op::GlobalGet {
            return Some(self.load(place));
        }
        place.read_only.into_iter().for_each(|reason| self.refuse_change(reason, id));
        let value = self.next(args)?;
        let value = self.expr_as(value, place.ty);
        self.store(place, &value);
        Some(Operand::UNIT)
    }

    fn on_table(&mut self, op: Op, args: &mut Arguments, values: &mut Values) -> Option<(Imm, Ty)> {
        let (table, element) = self.table(args)?;
        if op == Op::TableCopy {
            let (source, entries) = self.table(args)?;
            self.require_subtype(entries, element, args)?;
            self.push_numbers([Type::I32; 3], args, values)?;
            return Some((Imm::TablePair(table, source), Ty::UNIT));
        }
        let (before, after, result) = match op {
            Op::TableGet => (1, None, element),
            Op::TableSet => (1, Some(0), Ty::UNIT),
            Op::TableGrow => (0, Some(1), Ty::I32),
            _ => (1, Some(1), Ty::UNIT),
        };
        self.push_around(before, after.map(|after| (element, after)), args, values)?;
        Some((Imm::Table(table), result))
    }

    /// Takes `before` integers, and then perhaps a value of some type and so many more integers.
    fn push_around(
        &mut self,
        before: usize,
        rest: Option<(Ty, usize)>,
        args: &mut Arguments,
        values: &mut Values,
    ) -> Option<()> {
        self.push_numbers(vec![Type::I32; before], args, values)?;
        let Some((ty, after)) = rest else { return Some(()) };
        self.push_typed(ty, args, values)?;
        self.push_numbers(vec![Type::I32; after], args, values)
    }

    fn require_subtype(&mut self, from: Ty, to: Ty, args: &Arguments) -> Option<()> {
        let fits = self.is_subtype(from, to);
        if !fits && !from.is_absent() && !to.is_absent() {
            self.error(
                codes::MISMATCH,
                args.site,
                format!("cannot copy `{}` to `{}`", self.spell(from), self.spell(to)),
            );
        }
        fits.then_some(())
    }

    /// Reports that the instruction does not apply to `ty`, unless it `holds` that it does.
    fn applies(&mut self, holds: bool, ty: Ty, args: &Arguments) -> Option<()> {
        if !holds {
            self.bad_operand(self.text(args.site), ty, args.site);
        }
        holds.then_some(())
    }

    /// The result of reading a `ty` with `op`, which has to be the plain one of `ops` exactly if that is not packed.
    fn read_type(&mut self, op: Op, plain: Op, ty: Ty, args: &Arguments) -> Option<Ty> {
        let is_packed = ty.held_in().is_some_and(|int| int.bits() < 32);
        self.applies(!ty.is_compound() && is_packed != (op == plain), ty, args)?;
        Some(if is_packed { Ty::I32 } else { ty })
    }

    fn on_struct(&mut self, op: Op, args: &mut Arguments, values: &mut Values) -> Option<(Imm, Ty)> {
        let is_new = matches!(op, Op::StructNew | Op::StructNewDefault);
        let field = if is_new { None } else { Some(self.next(args)?) };
        let (ty, heap) = if is_new { self.reference_argument(args)? } else { self.push_reference(args, values)? };
        let decl = if let Heap::Struct(decl) = heap { Some(decl).filter(|&decl| !self.is_union(decl)) } else { None };
        self.applies(decl.is_some(), ty, args)?;
        let (decl, id) = (decl?, Defined::Struct(decl?).id());
        let Some(field) = field else {
            for field in &self.fields(decl).list {
                match op {
                    Op::StructNew => self.push_typed(field.ty, args, values)?,
                    _ => self.require_zero(field.ty, args.site, "use `struct.new`").then_some(())?,
                }
            }
            return Some((Imm::Def(id), ty.with_null(false)));
        };
        let ExprKind::Name(name) = self.tree[field].kind else {
            self.error(codes::WRONG_KIND, field, "expected the name of a field");
            return None;
        };
        let (_, found) = self.field(decl, name).or_else(|| self.unknown_field(decl, name).none())?;
        if op != Op::StructSet {
            return Some((Imm::Field(id, found.first), self.read_type(op, Op::StructGet, found.ty, args)?));
        } else if !found.mutable {
            self.refuse_change(ReadOnly::Field(found.span), field);
        }
        self.applies(!found.ty.is_compound(), found.ty, args)?;
        self.push_typed(found.ty, args, values)?;
        Some((Imm::Field(id, found.first), Ty::UNIT))
    }

    fn on_array(&mut self, op: Op, args: &mut Arguments, values: &mut Values) -> Option<(Imm, Ty)> {
        let data = if matches!(op, Op::ArrayNewData | Op::ArrayInitData) { Some(self.segment(args)?) } else { None };
        let is_new = op.effects().allocates();
        let (ty, heap) = if is_new { self.reference_argument(args)? } else { self.push_reference(args, values)? };
        let Heap::Array { mutable, element: interned } = heap else { return self.applies(false, ty, args).and(None) };
        let (id, element) = (Defined::Array(interned).id(), self.p.ty(interned));
        if op.effects().writes() && !mutable {
            self.refuse_change(ReadOnly::Through(ty), args.site);
        }
        let mut imm = data.map_or(Imm::Def(id), |data| Imm::DefData(id, data));
        self.applies(data.is_none() || element.is_number() || element == Ty::V128, ty, args)?;
        match op {
            Op::ArrayLen => return Some((Imm::None, Ty::I32)),
            Op::ArrayNew => self.push_around(0, Some((element, 1)), args, values)?,
            Op::ArrayNewDefault => {
                self.require_zero(element, args.site, "use `array.new`");
                self.push_around(1, None, args, values)?;
            }
            Op::ArrayNewFixed => {
                let count = args.rest.len().min(limits::FIELDS);
                (0..count).try_for_each(|_| self.push_typed(element, args, values))?;
            }
            Op::ArrayNewData => self.push_around(2, None, args, values)?,
            Op::ArrayInitData => self.push_around(3, None, args, values)?,
            Op::ArraySet => self.push_around(1, Some((element, 0)), args, values)?,
            Op::ArrayFill => self.push_around(1, Some((element, 1)), args, values)?,
            Op::ArrayCopy => {
                self.push_around(1, None, args, values)?;
                let (source, heap) = self.push_reference(args, values)?;
                let Heap::Array { element: from, .. } = heap else {
                    return self.applies(false, source, args).and(None);
                };
                self.require_subtype(self.p.ty(from), element, args)?;
                self.push_around(2, None, args, values)?;
                imm = Imm::DefPair(id, Defined::Array(from).id());
            }
            _ => {
                self.push_around(1, None, args, values)?;
                return Some((imm, self.read_type(op, Op::ArrayGet, element, args)?));
            }
        }
        Some((imm, if is_new { ty.with_null(false) } else { Ty::UNIT }))
    }
}
