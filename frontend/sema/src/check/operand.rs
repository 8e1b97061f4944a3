//! The value of an expression, and how it becomes MIR values.

use super::*;

#[derive(Clone, Debug)]
pub(super) struct Operand {
    pub ty: Ty,
    pub repr: Repr,
    pub note: Note,
}

#[derive(Clone, Debug)]
pub(super) enum Repr {
    /// A node of [`Checker::untyped`].
    Untyped(u32),
    Known(Known),
    /// The only leaf.
    One(Value),
    /// The leaves, when there are none or several.
    Many(Values),
    /// After an error, or in dead code.
    Missing,
}

/// What is known of an operand besides its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Note {
    None,
    /// An `i32` within these bounds, which converts to any type that holds them.
    Within(i32, i32),
    /// The direct result of the `<<` at this offset.
    Shifted(u32),
    /// It holds the address of one of the function's locals.
    Frame,
    /// A large value in a slot that nothing else refers to, and that a variable may take over.
    Fresh,
}

/// One WebAssembly value, at compile time or at run time.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Scalar {
    Known(Const),
    Run(Value),
}

impl Operand {
    pub const ERROR: Operand = Operand::missing(Ty::Error);
    pub const NEVER: Operand = Operand::missing(Ty::Never);
    pub const UNIT: Operand = Operand::known(Ty::UNIT, Known::Zero);

    #[inline]
    pub const fn new(ty: Ty, repr: Repr) -> Operand {
        Operand { ty, repr, note: Note::None }
    }

    pub const fn missing(ty: Ty) -> Operand {
        Operand::new(ty, Repr::Missing)
    }

    #[inline]
    pub const fn known(ty: Ty, known: Known) -> Operand {
        Operand::new(ty, Repr::Known(known))
    }

    #[inline]
    pub fn one(ty: Ty, value: Value) -> Operand {
        Operand::new(ty, Repr::One(value))
    }

    #[inline]
    pub fn many(ty: Ty, values: Values) -> Operand {
        Operand::new(ty, if let [value] = values[..] { Repr::One(value) } else { Repr::Many(values) })
    }

    #[inline]
    pub fn scalar(ty: Ty, scalar: Scalar) -> Operand {
        match scalar {
            Scalar::Known(constant) => Operand::known(ty, Known::Scalar(constant)),
            Scalar::Run(value) => Operand::one(ty, value),
        }
    }

    pub fn int(ty: IntType, value: i128) -> Operand {
        Operand::known(Ty::Int(ty), Known::Scalar(ty.constant(value)))
    }

    pub fn bool(value: bool) -> Operand {
        Operand::known(Ty::Bool, Known::Scalar(Const::I32(value.into())))
    }

    /// Zero, `false` or null, or a compound value of those.
    pub fn zero(ty: Ty) -> Operand {
        let scalar = Const::zero(wasm_type(ty)).filter(|_| !ty.is_compound());
        Operand::known(ty, scalar.map_or(Known::Zero, Known::Scalar))
    }

    /// A part of a known value.
    pub fn known_part(ty: Ty, known: &Known) -> Operand {
        if let Known::Zero = known { Operand::zero(ty) } else { Operand::known(ty, known.clone()) }
    }

    #[inline]
    pub fn noted(self, note: Note) -> Operand {
        Operand { note, ..self }
    }

    /// What a function that gives an `Option` gives after the error that this stands in for.
    pub fn none<T>(self) -> Option<T> {
        None
    }

    /// The note that passes from this operand to an address that is derived from it.
    pub fn frame_note(&self) -> Note {
        if self.note == Note::Frame { Note::Frame } else { Note::None }
    }

    #[inline]
    pub fn is_known(&self) -> bool {
        matches!(self.repr, Repr::Known(_))
    }

    #[inline]
    pub fn as_const(&self) -> Option<Const> {
        if let Repr::Known(Known::Scalar(constant)) = self.repr { Some(constant) } else { None }
    }

    pub fn as_int(&self) -> Option<i128> {
        self.ty.held_in()?.value_of(self.as_const()?)
    }
}

/// Folds what is known and emits the rest, so the helpers of [`arith`] serve both.
impl Emit for Checker<'_> {
    type Value = Scalar;

    #[inline]
    fn emit(&mut self, op: Op, imm: Imm, args: &[Scalar]) -> Scalar {
        if args.iter().all(|arg| matches!(arg, Scalar::Known(_)))
            && let Some(folded) = self.fold(op, imm, args)
        {
            return Scalar::Known(folded);
        }
        Scalar::Run(match *args {
            [a] => {
                let a = self.run(a);
                self.b.emit(op, imm, &[a])
            }
            [a, b] => {
                let args = [self.run(a), self.run(b)];
                self.b.emit(op, imm, &args)
            }
            _ => {
                let args: Values = args.iter().map(|&arg| self.run(arg)).collect();
                self.b.emit(op, imm, &args)
            }
        })
    }

    #[inline]
    fn constant(&mut self, constant: Const) -> Scalar {
        Scalar::Known(constant)
    }

    #[inline]
    fn known(&self, value: Scalar) -> Option<Const> {
        if let Scalar::Known(constant) = value { Some(constant) } else { None }
    }
}

impl Checker<'_> {
    fn fold(&mut self, op: Op, imm: Imm, args: &[Scalar]) -> Option<Const> {
        let constants: SmallVec<[Const; 3]> = args.iter().filter_map(|&arg| self.known(arg)).collect();
        match reed_mir::eval(op, imm, &constants) {
            Ok(constant) => Some(constant),
            Err(fault @ Fault::Panic(_)) => {
                self.fault.get_or_insert(fault);
                Const::zero(reed_mir::typing::result(op, imm)).or(Some(Const::I32(0)))
            }
            Err(Fault::Trap | Fault::Unknown) => None,
        }
    }

    /// The result of an operation at `site`, or an error if one of its checks failed on known operands.
    #[inline]
    pub(super) fn outcome(&mut self, ty: Ty, result: Scalar, site: TextRange) -> Operand {
        match self.fault.take() {
            Some(Fault::Panic(PanicKind::IntegerOverflow)) => {
                self.fails(ty, site, format!("integer overflow: the result does not fit `{}`", self.spell(ty)))
            }
            Some(Fault::Panic(PanicKind::CastOutOfRange)) => {
                self.fails(ty, site, format!("cast out of range: the value is not one of `{}`", self.spell(ty)))
            }
            Some(Fault::Panic(PanicKind::ShiftOutOfRange)) => {
                self.fails(ty, site, format!("shift amount out of range for `{}`", self.spell(ty)))
            }
            Some(Fault::Panic(kind)) => self.fails(ty, site, kind.template().into()),
            _ => Operand::scalar(ty, result),
        }
    }

    /// Reports a check that fails whenever it is reached, unless it never is.
    #[cold]
    pub(super) fn fails(&mut self, ty: Ty, site: TextRange, message: String) -> Operand {
        if self.live() {
            self.report(
                Diagnostic::error(codes::CHECK_FAILS, message).with_primary(self.tree.span(site), "this always panics"),
            );
        }
        Operand::missing(ty)
    }

    #[inline]
    pub(super) fn run(&mut self, scalar: Scalar) -> Value {
        match scalar {
            Scalar::Known(constant) => self.b.body.constant(constant),
            Scalar::Run(value) => value,
        }
    }

    #[inline]
    pub(super) fn u32(&mut self, value: u32) -> Value {
        self.b.body.constant(Const::I32(value as i32))
    }

    /// A typed operand that is one leaf.
    #[inline]
    pub(super) fn scalar(&mut self, operand: &Operand) -> Scalar {
        operand.as_const().map_or_else(|| Scalar::Run(self.value(operand)), Scalar::Known)
    }

    /// A typed operand that is one leaf, as a MIR value.
    #[inline]
    pub(super) fn value(&mut self, operand: &Operand) -> Value {
        match operand.repr {
            Repr::One(value) => value,
            Repr::Known(Known::Scalar(constant)) => self.b.body.constant(constant),
            _ => self.values(operand).first().copied().unwrap_or_else(|| self.u32(0)),
        }
    }

    /// The leaves of a typed operand.
    #[inline]
    pub(super) fn values(&mut self, operand: &Operand) -> Values {
        let mut values = Values::new();
        self.push_values(operand, &mut values);
        values
    }

    #[inline]
    pub(super) fn push_values(&mut self, operand: &Operand, values: &mut Values) {
        match &operand.repr {
            Repr::One(value) => values.push(*value),
            Repr::Many(many) => values.extend_from_slice(many),
            Repr::Known(known) => self.push_known(operand.ty, known, values),
            Repr::Untyped(_) | Repr::Missing => {
                self.leaves(operand.ty).into_iter().for_each(|leaf| values.push(self.b.body.zero(wasm_type(leaf))));
            }
        }
    }

    fn push_known(&mut self, ty: Ty, known: &Known, values: &mut Values) {
        let value = match known {
            Known::Scalar(constant) => self.b.body.constant(*constant),
            Known::Address(data, offset) => self.b.body.floating(Op::StaticAddr, Imm::Static(*data, *offset)),
            Known::Func(func) => self.b.inst(Op::RefFunc, Imm::Func(func.func()), &[], self.exact_type(*func)),
            Known::Case(case) => {
                let union = wasm_type(Ty::reference(Heap::Struct(self.p.part(*case, Part::Whole))));
                self.b.inst(Op::GlobalGet, Imm::Global(reed_mir::GlobalId::from_u32(case.0)), &[], union)
            }
            Known::Text(text) if ty.is_compound() => {
                let data = Origin::Image(self.p.intern_text(text)).data();
                values.push(self.b.body.floating(Op::StaticAddr, Imm::Static(data, 0)));
                self.u32(text.len() as u32)
            }
            Known::Text(text) => self.string(text),
            Known::Zero if !ty.is_compound() => self.b.body.zero(wasm_type(ty)),
            _ if self.is_large(ty) => {
                let address = self.known_address(ty, known);
                self.address_value(address)
            }
            _ if ty == Ty::UNIT || self.layout(ty).scalars == 0 => return,
            _ => {
                let mut index = 0..;
                return self.for_each_part(ty, |this, part, _| {
                    this.push_known(part, known.part(index.next().unwrap_or(0)), values);
                });
            }
        };
        values.push(value);
    }

    /// The type of a reference to a function whose signature has been asked for.
    fn exact_type(&self, func: Decl) -> Type {
        match self.p.fact(func).get() {
            Some(&Fact::Signature(signature)) => wasm_type(Ty::reference(Heap::Func(signature))),
            _ => Type::Ref(HeapType::Func),
        }
    }

    /// A string literal as a `str`.
    fn string(&mut self, text: &[u8]) -> Value {
        if self.in_initializer && text.len() <= limits::FIELDS {
            let bytes: Vec<Value> = text.iter().map(|&byte| self.u32(byte.into())).collect();
            return self.b.emit(Op::ArrayNewFixed, Imm::Def(Defined::Array(crate::types::TyId::U8).id()), &bytes);
        }
        let getter = Origin::Image(self.p.intern_text(text)).func();
        self.b.inst(Op::Call, Imm::Func(getter), &[], wasm_type(Ty::STR))
    }

    /// The same value, no longer known at compile time.
    pub(super) fn at_run_time(&mut self, operand: Operand) -> Operand {
        if !operand.is_known() || operand.ty == Ty::Null {
            return operand;
        }
        Operand::many(operand.ty, self.values(&operand)).noted(operand.note)
    }

    /// A tuple, record or fixed array of these parts.
    pub(super) fn compound(&mut self, ty: Ty, parts: Vec<Operand>) -> Operand {
        if parts.iter().any(|part| matches!(part.repr, Repr::Missing)) {
            return Operand::missing(ty);
        } else if parts.iter().all(Operand::is_known) {
            let items = parts
                .into_iter()
                .filter_map(|part| if let Repr::Known(known) = part.repr { Some(known) } else { None });
            return Operand::known(ty, Known::parts(items.collect()));
        } else if self.is_large(ty) {
            let (address, mut parts) = (self.temporary(ty), parts.iter());
            self.for_each_part(ty, |this, _, offset| {
                parts.next().into_iter().for_each(|part| this.write(address.plus(offset), part));
            });
            return Operand::one(ty, self.address_value(address)).noted(Note::Fresh);
        }
        let mut values = Values::new();
        parts.iter().for_each(|part| self.push_values(part, &mut values));
        let escapes = parts.iter().any(|part| part.note == Note::Frame);
        Operand::many(ty, values).noted(if escapes { Note::Frame } else { Note::None })
    }

    /// The parts of a tuple.
    pub(super) fn split(&mut self, tuple: &Operand, types: ListId) -> Vec<Operand> {
        let (types, mut first) = (self.p.list(types), 0);
        let part = |(index, &ty): (usize, &Ty)| {
            let part = self.part_of(tuple, index, ty, first);
            first += self.leaves(ty).len();
            part
        };
        types.iter().enumerate().map(part).collect()
    }

    /// Part number `index` of an operand that is not large, whose leaves start at `first`.
    pub(super) fn part_of(&mut self, whole: &Operand, index: usize, ty: Ty, first: usize) -> Operand {
        match &whole.repr {
            Repr::Known(known) => Operand::known_part(ty, known.part(index)),
            Repr::Missing => Operand::missing(ty),
            _ => {
                let count = self.leaves(ty).len();
                Operand::many(ty, self.values(whole)[first..][..count].into())
            }
        }
    }
}
