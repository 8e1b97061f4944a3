//! `@wasm.name(...)`. The op table gives the immediates and types of most instructions; those on references take
//! their types from their operands, or as type arguments.

mod references;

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

/// Whether `@wasm.` can name this op.
pub fn is_instruction(op: Op) -> bool {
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
            term => self.wrong_kind(&term, id, "a table").none(),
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
}
