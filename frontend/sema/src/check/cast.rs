//! `as`, `is`, `!` and `??`, and the tests that `if let` makes.

use ast::CastOp;

use super::access::Integer;
use super::operators::Side;
use super::*;

const I31_RANGE: (i128, i128) = (-(1 << 30), (1 << 30) - 1);

impl Checker<'_> {
    pub(super) fn cast(&mut self, op: CastOp, value: Operand, written: ast::TypeId, id: ExprId) -> Operand {
        let (to, site) = (self.value_type(written), self.site(id, if op == CastOp::Checked { 2 } else { 3 }));
        if value.ty.is_absent() || to.is_absent() {
            return Operand::missing(to);
        }
        let value = match (&value.repr, value.ty) {
            (&Repr::Untyped(node), Ty::Float) => self.settle(node, if to == Ty::F32 { to } else { Ty::F64 }),
            _ => self.typed_exactly(value, to.held_in().unwrap_or(IntType::I32)),
        };
        if matches!(value.repr, Repr::Missing) && value.ty.is_absent() {
            return Operand::missing(to);
        }
        self.at(site);
        let from = value.ty;
        let plain = op == CastOp::Checked;
        let result = match (from, to) {
            (Ty::Int(ty), _) => {
                let integer = (ty, self.scalar(&value));
                self.cast_integer(op, integer, to)
            }
            (Ty::Bool | Ty::Enum(..) | Ty::Pointer { .. }, Ty::Int(_)) => {
                let mut bits = self.scalar(&value);
                // The prover sees a `bool` as a byte, unless this shows it the range.
                if self.proven && from == Ty::Bool {
                    bits = arith::with_constant(self, Op::I32And, IntType::U32, bits, 1);
                }
                self.cast_integer(op, (from.held_in().unwrap_or(IntType::U32), bits), to)
            }
            (Ty::F32 | Ty::F64, Ty::Int(int)) if op != CastOp::Wrap => {
                let float = self.scalar(&value);
                let checked = plain && self.overflow_of(&[float]) == Overflow::Check;
                Some(arith::float_to_int(self, checked, wasm_type(from), int, float))
            }
            (Ty::F64, Ty::F32) if plain => {
                let float = self.scalar(&value);
                Some(self.op(Op::F32DemoteF64, &[float]))
            }
            (Ty::Ref { heap, .. }, Ty::Int(_)) if self.is_heap_subtype(Heap::I31, heap) => {
                let small = self.downcast(&value, Ty::reference(Heap::I31));
                let integer = (IntType::I32, Scalar::Run(self.b.op(Op::I31GetS, &[small])));
                self.cast_integer(op, integer, to)
            }
            (Ty::Pointer { .. }, Ty::Pointer { .. }) if plain => return Operand { ty: to, ..value },
            _ if plain && self.fits(&value, to) => return self.coerce(value, to, id),
            (Ty::Ref { .. }, Ty::Ref { .. }) if plain && self.can_narrow(from, to) => {
                return if self.is_testable(from, to, written) {
                    Operand::one(to, self.downcast(&value, to))
                } else {
                    Operand::missing(to)
                };
            }
            _ => None,
        };
        match result {
            Some(result) => self.outcome(to, result, site),
            None => self.bad_cast(op, from, to, site),
        }
    }

    fn cast_integer(&mut self, op: CastOp, (from, value): Integer, to: Ty) -> Option<Scalar> {
        let overflow = match op {
            CastOp::Checked => self.overflow_of(&[value]),
            CastOp::Wrap => Overflow::Wrap,
            CastOp::Saturate => Overflow::Saturate,
        };
        let plain = op == CastOp::Checked;
        Some(match to {
            Ty::Int(int) => arith::cast(self, overflow, from, int, value),
            Ty::Pointer { .. } => arith::cast(self, overflow, from, IntType::U32, value),
            Ty::F32 | Ty::F64 if plain => arith::int_to_float(self, from, wasm_type(to), value),
            Ty::Enum(item, repr) if plain => {
                if overflow == Overflow::Check {
                    let is_member = self.is_member((from, value), item);
                    self.require(is_member, PanicKind::CastOutOfRange, value);
                }
                arith::cast(self, Overflow::Wrap, from, repr, value)
            }
            Ty::Ref { heap: Heap::I31, .. } => {
                let (low, high) = I31_RANGE;
                if overflow == Overflow::Check {
                    let fits = arith::in_range(self, from, value, low, high);
                    self.require(fits, PanicKind::CastOutOfRange, value);
                }
                let saturates = overflow == Overflow::Saturate;
                let mut bits =
                    arith::cast(self, if saturates { overflow } else { Overflow::Wrap }, from, IntType::I32, value);
                if saturates {
                    let [low, high] = [low, high].map(|bound| self.int(IntType::I32, bound));
                    bits = arith::max(self, IntType::I32, bits, low);
                    bits = arith::min(self, IntType::I32, bits, high);
                }
                self.op(Op::RefI31, &[bits])
            }
            _ => return None,
        })
    }

    /// Panics unless `holds`. That is a compile error only if `operand`, which it was computed from, is known.
    fn require(&mut self, holds: Scalar, kind: PanicKind, operand: Scalar) {
        if self.known(holds) != Some(Const::I32(1)) {
            let holds = if let Scalar::Run(_) = operand { Scalar::Run(self.run(holds)) } else { holds };
            self.emit(Op::Check, Imm::Panic(Panic::Kind(kind)), &[holds]);
        }
    }

    fn is_member(&mut self, (ty, value): Integer, item: ItemId) -> Scalar {
        let runs = self.enumeration(item).map_or(&[][..], |members| &members.runs);
        let mut found = None;
        for &(low, high) in runs {
            let inside = arith::in_range(self, ty, value, low, high);
            found = Some(found.map_or(inside, |earlier| self.op(Op::I32Or, &[earlier, inside])));
        }
        found.unwrap_or(Scalar::Known(Const::I32(0)))
    }

    #[cold]
    fn bad_cast(&mut self, op: CastOp, from: Ty, to: Ty, site: TextRange) -> Operand {
        let message = format!("`{}` cannot convert `{}` to `{}`", self.text(site), self.spell(from), self.spell(to));
        let help = match (op, from, to) {
            (CastOp::Wrap, Ty::F32 | Ty::F64, Ty::Int(_)) => Some("a float does not wrap; `as|` saturates it"),
            (CastOp::Wrap | CastOp::Saturate, ..) => Some("only a cast to an integer wraps or saturates; write `as`"),
            (_, Ty::Int(_), Ty::Bool) => Some("compare it: `!= 0`"),
            (_, Ty::Bool | Ty::Enum(..), _) => Some("cast it to an integer first"),
            (_, Ty::Ref { .. }, Ty::Ref { .. }) => {
                Some("neither is a subtype of the other, so the cast could never succeed")
            }
            _ => None,
        };
        let mut error = self.problem(codes::BAD_CAST, site, message);
        error.help.extend(help.map(String::from));
        self.report(error);
        Operand::missing(to)
    }

    /// Whether a reference of type `from` could turn out to be a `to`.
    fn can_narrow(&mut self, from: Ty, to: Ty) -> bool {
        let (from, to) = (from.with_null(false), to.with_null(false));
        self.is_subtype(to, from) || self.is_subtype(from, to)
    }

    /// Whether a test at run time can tell a `to` among the values of `from`. It cannot tell `mut`.
    pub(super) fn is_testable(&mut self, from: Ty, to: Ty, node: impl Located) -> bool {
        let mut inner = to;
        while let Ty::Ref { heap: Heap::Array { mutable, element }, .. } = inner {
            if mutable && !self.is_subtype(from.with_null(false), to) {
                let message =
                    format!("a downcast gives a read-only view of an array, without `mut`, not `{}`", self.spell(to));
                self.advise(codes::BAD_CAST, node, message, "keep the array in a struct, and cast to that");
                return false;
            }
            inner = self.p.ty(element);
        }
        true
    }

    /// A reference as one of type `to`, with a check if this code has them.
    fn downcast(&mut self, value: &Operand, to: Ty) -> Value {
        let reference = self.value(value);
        if self.is_subtype(value.ty, to) {
            reference
        } else if self.is_subtype(value.ty.with_null(false), to) {
            if self.checked {
                let null = Scalar::Run(self.b.op(Op::RefIsNull, &[reference]));
                let present = self.op(Op::I32Eqz, &[null]);
                self.require(present, PanicKind::InvalidCast, null);
            }
            self.b.inst(Op::RefAsNonNull, Imm::None, &[reference], wasm_type(value.ty).non_null())
        } else {
            self.b.emit(if self.checked { Op::CastSafe } else { Op::RefCast }, Imm::Type(wasm_type(to)), &[reference])
        }
    }

    pub(super) fn is(&mut self, value: Operand, written: ast::TypeId, site: TextRange) -> Operand {
        let (to, value) = (self.value_type(written), self.typed_exactly(value, IntType::I32));
        self.at(site);
        let holds = match (value.ty, to) {
            (Ty::Int(ty), Ty::Enum(item, _)) => {
                let integer = (ty, self.scalar(&value));
                self.is_member(integer, item)
            }
            (Ty::Ref { heap: from, .. }, Ty::Ref { heap, .. }) if from.top() == heap.top() => {
                self.is_testable(value.ty, to, written);
                self.instance_test(&value, to)
            }
            (from, _) => {
                if !from.is_absent() && !to.is_absent() {
                    let message =
                        format!("`is` cannot test `{}` for `{}`", self.spell(from.or_default()), self.spell(to));
                    self.advise(
                        codes::BAD_CAST,
                        site,
                        message,
                        "it tests a reference for a subtype, or an integer for an enum's member",
                    );
                }
                return Operand::missing(Ty::Bool);
            }
        };
        Operand::scalar(Ty::Bool, holds)
    }

    fn instance_test(&mut self, value: &Operand, to: Ty) -> Scalar {
        if self.is_subtype(value.ty, to) {
            Scalar::Run(self.u32(1))
        } else if self.is_subtype(value.ty.with_null(false), to) {
            let null = self.is_null(value);
            self.op(Op::I32Eqz, &[null])
        } else {
            let reference = self.value(value);
            Scalar::Run(self.b.emit(Op::RefTest, Imm::Type(wasm_type(to)), &[reference]))
        }
    }

    /// Whether `!`, `??` and `if let` apply to a value of this type. In generic code they apply to all.
    fn may_be_null(&mut self, ty: Ty, site: TextRange) -> bool {
        let applies = ty.nullability().is_some() || self.is_generic();
        if !applies && !ty.is_absent() {
            let message =
                format!("only a reference or pointer can be null, and this is `{}`", self.spell(ty.or_default()));
            self.error(codes::OPERANDS, site, message);
        }
        applies && !ty.is_absent()
    }

    /// A value that has just been found not to be null.
    fn present(&mut self, value: Operand, op: Op) -> Operand {
        let ty = value.ty.with_null(false);
        if !matches!(value.ty, Ty::Ref { nullable: true, .. })
            || matches!(&value.repr, Repr::Known(known) if !known.is_zero())
        {
            return Operand { ty, ..value };
        }
        let reference = self.value(&value);
        Operand::one(ty, self.b.inst(op, Imm::None, &[reference], wasm_type(ty)))
    }

    pub(super) fn unwrap(&mut self, value: Operand, site: TextRange) -> Operand {
        if !self.may_be_null(value.ty, site) {
            return Operand::ERROR;
        }
        self.at(site);
        if value.ty.nullability().is_some()
            && matches!(&value.repr, Repr::Known(known) if known.is_zero())
            && !self.is_generic()
        {
            return self.fails(value.ty.with_null(false), site, PanicKind::NullReference.template().into());
        } else if self.checked
            && matches!(value.ty, Ty::Pointer { nullable: true, .. })
            && !matches!(&value.repr, Repr::Known(known) if !known.is_zero())
        {
            let address = self.value(&value);
            self.b.emit(Op::Check, Imm::Panic(Panic::Kind(PanicKind::NullReference)), &[address]);
        }
        self.present(value, if self.checked { Op::CheckNull } else { Op::RefAsNonNull })
    }

    /// Goes on with `value` as a `to`, or as its non-null self, and goes to `otherwise` if it is not one.
    pub(super) fn narrow(
        &mut self,
        value: Operand,
        to: Option<Ty>,
        range: TextRange,
        otherwise: &mut Label,
    ) -> Operand {
        let value = self.typed(value);
        let (from, to) = (value.ty, to.unwrap_or(value.ty.with_null(false)));
        self.at(range);
        if !self.may_be_null(from, range) || to.is_absent() {
            let unknown = Scalar::Run(self.u32(0));
            self.jump_if(unknown, false, otherwise);
            return Operand::missing(if to == from { Ty::Error } else { to });
        } else if from.nullability() != Some(true) && self.is_subtype(from, to) {
            return self.coerce(value, to, range);
        }
        let value = self.at_run_time(value);
        if matches!((from, to), (Ty::Ref { .. }, Ty::Ref { .. }))
            && !self.is_subtype(from.with_null(false), to)
            && self.can_narrow(from, to)
        {
            self.is_testable(from, to, range);
            let holds = self.instance_test(&value, to);
            self.jump_if(holds, false, otherwise);
            let reference = self.value(&value);
            return Operand::one(to, self.b.emit(Op::RefCast, Imm::Type(wasm_type(to)), &[reference]));
        } else if from.nullability().is_none() || to.nullability() == Some(true) {
            return self.coerce(value, to, range);
        }
        let null = self.is_null(&value);
        self.jump_if(null, true, otherwise);
        let value = self.present(value, Op::RefAsNonNull);
        self.coerce(value, to, range)
    }

    pub(super) fn coalesce(&mut self, (value, range): Side, fallback: ExprId, site: TextRange, want: Want) -> Operand {
        if !self.may_be_null(value.ty, site) {
            return self.ignore([fallback]);
        }
        let (mut merge, mut null) = (self.merge(want.ty().map_or(Want::Any, Want::Like)), Label::default());
        let value = self.narrow(value, None, range, &mut null);
        let like = Want::Like(value.ty);
        self.arm(&mut merge, value, range);
        self.enter(null);
        let other = if self.skips() { Operand::NEVER } else { self.expr(fallback, like) };
        self.arm(&mut merge, other, self.range(fallback));
        self.merged(merge, false)
    }
}
