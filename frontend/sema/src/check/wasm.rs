//! `@wasm.name(...)`. The op table gives the immediates and types of most instructions; those on references take
//! their types from their operands, or as type arguments.

use ast::BuiltinCall;
use reed_mir::{Access, DataId, ImmKind, MemoryId, TableId};

use super::*;

/// Instructions that are not rows of the op table, and that Reed has other ways to say.
const CONTROL: [&str; 17] = [
    "block",
    "loop",
    "if",
    "else",
    "end",
    "br",
    "br_if",
    "br_table",
    "br_on_null",
    "br_on_non_null",
    "br_on_cast",
    "br_on_cast_fail",
    "try_table",
    "local.get",
    "local.set",
    "local.tee",
    "return",
];

/// The arguments of one instruction that have yet to be taken.
struct Arguments<'t> {
    rest: &'t [ExprId],
    types: &'t [Ty],
    site: TextRange,
}

/// The Reed type of an instruction's result.
fn reed_type(ty: Type) -> Ty {
    match ty {
        Type::I32 | Type::I64 => Ty::Int(IntType::of(ty, true)),
        Type::F32 => Ty::F32,
        Type::F64 => Ty::F64,
        Type::V128 => Ty::V128,
        _ => Ty::UNIT,
    }
}

fn is_instruction(op: Op) -> bool {
    op < Op::Jump && !op.is_call() && op != Op::Const
}

impl Checker<'_> {
    pub(super) fn instruction(&mut self, call: BuiltinCall, range: TextRange) -> Operand {
        let (name, site) = (self.tree.name(call.name), TextRange::new(range.start, self.range(call.name).end));
        let types = self.type_arguments(call.type_args);
        let mut args = Arguments { rest: &self.tree[call.args], types: &types, site };
        let result = match (name, Op::from_name(name).filter(|&op| is_instruction(op))) {
            _ if types.contains(&Ty::Error) => None,
            ("nop", _) => Some(Operand::UNIT),
            ("drop", _) => self.next(&mut args).map(|id| (self.inferred(id), Operand::UNIT).1),
            ("v128.const", _) => {
                self.lanes(args.rest.len(), None, &mut args).map(|lanes| Operand::known(Ty::V128, Known::Scalar(lanes)))
            }
            ("i32.const", _) => self.literal(Type::I32, &mut args),
            ("i64.const", _) => self.literal(Type::I64, &mut args),
            ("f32.const", _) => self.literal(Type::F32, &mut args),
            ("f64.const", _) => self.literal(Type::F64, &mut args),
            (_, Some(op)) if op.info().signature.is_some() || op == Op::MemoryCopy => self.numeric(op, &mut args),
            (_, Some(op)) => self.on_references(op, &mut args),
            _ => self.unknown_instruction(call.name),
        };
        if let (Some(_), Some(&extra)) = (&result, args.rest.first()) {
            self.error(codes::ARGUMENT_COUNT, extra, format!("`{}` takes no more arguments", self.text(site)));
        }
        self.ignore(args.rest.iter().copied());
        result.unwrap_or(Operand::ERROR)
    }

    /// Type arguments, where `Point` and `[mut u8]` stand for references to them.
    fn type_arguments(&mut self, written: List<ast::TypeId>) -> Tys {
        let types = self.tree[written].iter().map(|&ty| self.written(ty));
        types.map(|ty| if let Ty::Bare(heap) = ty { Ty::reference(heap) } else { ty }).collect()
    }

    #[cold]
    fn unknown_instruction(&mut self, name: IdentId) -> Option<Operand> {
        let text = self.text(name);
        let is_control = CONTROL.contains(&text)
            || Op::from_name(text).is_some_and(|op| op.is_call() || op.effects().is_terminator());
        let names = Op::ALL.iter().filter(|&&op| is_instruction(op)).map(|op| op.name());
        self.report(match is_control {
            true => self.problem(
                codes::UNKNOWN_BUILTIN,
                name,
                format!("`{text}` is written in Reed itself, not with `@wasm`"),
            ),
            false => {
                let error =
                    self.problem(codes::UNKNOWN_BUILTIN, name, format!("WebAssembly has no instruction `{text}`"));
                suggest(error, text, self.tree.span(name), names)
            }
        });
        None
    }

    fn next(&mut self, args: &mut Arguments) -> Option<ExprId> {
        let next = args.rest.split_off_first().copied();
        if next.is_none() {
            self.error(codes::ARGUMENT_COUNT, args.site, format!("`{}` needs more arguments", self.text(args.site)));
        }
        next
    }

    /// The next argument as a number of type `ty`. An integer may have either sign, and an address may be a pointer.
    fn number(&mut self, ty: Type, args: &mut Arguments) -> Option<Operand> {
        let (id, signed) = (self.next(args)?, reed_type(ty));
        let (value, unsigned) = (self.expr(id, Want::Like(signed)), Ty::Int(IntType::of(ty, false)));
        let is_unsigned = match (&value.repr, value.ty) {
            (&Repr::Untyped(node), _) => self.exact(node).is_some_and(|number| number >= 0),
            (_, own) => own == unsigned || (ty == Type::I32 && matches!(own, Ty::Pointer { .. } | Ty::Bool)),
        };
        let value = match value.ty {
            _ if !is_unsigned || !matches!(signed, Ty::Int(_)) => self.coerce(value, signed, id),
            Ty::Integer => self.coerce(value, unsigned, id),
            _ => value,
        };
        Some(Operand { ty: signed, ..value })
    }

    fn push_numbers(
        &mut self,
        types: impl IntoIterator<Item = Type>,
        args: &mut Arguments,
        values: &mut Values,
    ) -> Option<()> {
        types.into_iter().try_for_each(|ty| self.number(ty, args).map(|number| self.push_values(&number, values)))
    }

    fn push_typed(&mut self, ty: Ty, args: &mut Arguments, values: &mut Values) -> Option<()> {
        let id = self.next(args)?;
        let value = self.expr_as(id, ty);
        self.push_scalars(&value, values);
        Some(())
    }

    fn literal(&mut self, ty: Type, args: &mut Arguments) -> Option<Operand> {
        let id = args.rest.first().copied();
        let number = self.number(ty, args)?;
        Some(Operand::known(reed_type(ty), self.require_known(number, id?, "a constant")?))
    }

    /// A vector of `count` compile-time integers, each below `limit` if there is one.
    fn lanes(&mut self, count: usize, limit: Option<u8>, args: &mut Arguments) -> Option<Const> {
        if ![2, 4, 8, 16].contains(&count) {
            self.error(codes::ARGUMENT_COUNT, args.site, "a vector has 2, 4, 8 or 16 lanes");
            return None;
        }
        let (mut bytes, bits) = ([0; 16], 128 / count as u32);
        for lane in bytes.chunks_mut(16 / count) {
            let number = match limit {
                Some(limit) => self.lane(limit, args)?.into(),
                None => {
                    let id = self.next(args)?;
                    let (ty, value) = self.integer(id)?;
                    self.require_known(Operand::scalar(Ty::Int(ty), value), id, "a lane of a constant")?;
                    let number = arith::known_int(self, ty, value)?;
                    if !(-(1 << (bits - 1))..1 << bits).contains(&number) {
                        self.error(codes::LITERAL_RANGE, id, format!("{number} does not fit a lane of {bits} bits"));
                    }
                    number
                }
            };
            lane.copy_from_slice(&i128::to_le_bytes(number)[..16 / count]);
        }
        Some(Const::V128(bytes))
    }

    fn lane(&mut self, count: u8, args: &mut Arguments) -> Option<u8> {
        let id = self.next(args)?;
        let lane = self.known_integer(id, IntType::I64, "a lane number")?;
        if !(0..count.into()).contains(&lane) {
            self.error(codes::LITERAL_RANGE, id, format!("there is no lane {lane}: the lanes are 0 to {}", count - 1));
        }
        Some(lane as u8)
    }

    /// The item that the next argument names, if it is a plain path. Nothing is evaluated.
    fn peek_item(&self, args: &Arguments) -> Option<ItemId> {
        let scope = |file: reed_diag::FileId, name| self.p.scopes[file.index()].get(&self.tree.symbol(name));
        let top = |name| scope(self.tree.file(), name).filter(|_| !self.locals.has(self.tree.symbol(name)));
        match self.tree[*args.rest.first()?].kind {
            ExprKind::Name(name) => top(name)?.item(),
            ExprKind::Dot { base, name } => {
                let ExprKind::Name(module) = self.tree[base].kind else { return None };
                let Target::File(file) = top(module)?.target else { return None };
                scope(file, name)?.item()
            }
            _ => None,
        }
    }

    /// The memory that the next argument names, or else the first.
    fn memory(&mut self, args: &mut Arguments) -> MemoryId {
        let Some(index) = self.peek_item(args).and_then(|item| self.p.memories.binary_search(&item).ok()) else {
            return MemoryId::MAIN;
        };
        self.next(args).into_iter().for_each(|id| _ = self.term(id, Want::Any));
        MemoryId::from_u32(index as u32)
    }

    fn table(&mut self, args: &mut Arguments) -> Option<(TableId, Ty)> {
        let id = self.next(args)?;
        match self.term(id, Want::Any) {
            Term::Item(item) if matches!(self.p.item(item).syntax.kind, ItemKind::Table { .. }) => {
                Some((TableId::from_u32(item.0), self.declared_type(item.into())))
            }
            term => (self.wrong_kind(&term, id, "a table"), None).1,
        }
    }

    /// The data segment that holds the string which the next argument is. Other uses of that string do not share it.
    fn segment(&mut self, args: &mut Arguments) -> Option<DataId> {
        let id = self.next(args)?;
        let text = self.expr_as(id, Ty::STR);
        let Known::Text(text) = self.require_known(text, id, "a data segment")? else { return None };
        let image = crate::program::Image { bytes: text.to_vec(), size: text.len() as u32, ..Default::default() };
        Some(DataId::from_u32(self.p.intern_image(image)))
    }

    fn no_element_segments(&mut self, args: &Arguments) -> Option<Operand> {
        self.advise(
            codes::UNKNOWN_BUILTIN,
            args.site,
            "Reed has no element segments to name",
            "keep the references in a table",
        );
        None
    }

    /// An instruction whose operands are all numbers.
    fn numeric(&mut self, op: Op, args: &mut Arguments) -> Option<Operand> {
        self.count_is(0, args.types.len(), "type argument", args.site).then_some(())?;
        let imm = match op.info().imm {
            ImmKind::Lane(count) => Imm::Index(self.lane(count, args)?.into()),
            ImmKind::Const => Imm::Const(self.lanes(16, Some(32), args)?),
            ImmKind::Access(_) => Imm::Access(Access { memory: self.memory(args), ..Access::natural(op, 0) }),
            ImmKind::AccessLane(size) => Imm::Access(Access {
                memory: self.memory(args),
                lane: self.lane(16 / size, args)?,
                ..Access::natural(op, 0)
            }),
            ImmKind::Memory => Imm::Memory(self.memory(args)),
            ImmKind::MemoryPair => {
                let to = self.memory(args);
                let names_another = self.peek_item(args).is_some_and(|item| self.p.memories.contains(&item));
                Imm::MemoryPair(to, if names_another { self.memory(args) } else { to })
            }
            ImmKind::MemoryData => Imm::MemoryData(self.memory(args), self.segment(args)?),
            ImmKind::Data => Imm::Data(self.segment(args)?),
            ImmKind::Table => Imm::Table(self.table(args)?.0),
            ImmKind::Elem | ImmKind::TableElem => return self.no_element_segments(args),
            _ => Imm::None,
        };
        let (params, mut values) =
            (op.info().signature.map_or(&[reed_mir::Operand::Addr; 3][..], |(params, _)| params), Values::new());
        self.push_numbers(params.iter().map(|param| param.ty(Type::I32)), args, &mut values)?;
        Some(self.finish_instruction(op, imm, &values, reed_type(reed_mir::typing::result(op, imm)), args))
    }

    fn finish_instruction(&mut self, op: Op, imm: Imm, values: &[Value], result: Ty, args: &Arguments) -> Operand {
        self.at(args.site);
        let value = self.b.inst(op, imm, values, if result == Ty::UNIT { Type::Void } else { wasm_type(result) });
        if result == Ty::UNIT { Operand::UNIT } else { Operand::one(result, value) }
    }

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
            return (self.wrong_kind(&value.into(), id, "a reference"), None).1;
        };
        self.push_values(&value, values);
        Some((ty, heap))
    }

    fn on_references(&mut self, op: Op, args: &mut Arguments) -> Option<Operand> {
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
        let (_, found) = self.field(decl, name).or_else(|| (self.unknown_field(decl, name), None).1)?;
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
