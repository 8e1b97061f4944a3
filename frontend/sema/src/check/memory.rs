//! Reads and writes values in linear memory.

use reed_mir::{Access, MemoryId, Slot, StaticId};

use super::*;

/// Up to this many bytes are zeroed by stores, since an engine makes a call for `memory.fill`.
const SHORT_FILL: u32 = 64;

#[derive(Clone, Copy, Debug)]
pub(super) struct Address {
    pub base: Base,
    pub offset: u32,
    /// Whether it is in one of the function's locals.
    pub frame: bool,
    /// Whether nothing changes what is there, so that a large value can be used without a copy.
    pub frozen: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Base {
    Slot(Slot),
    Static(StaticId),
    Value(Value),
}

impl Address {
    pub fn new(base: Base) -> Address {
        Address { base, offset: 0, frame: matches!(base, Base::Slot(_)), frozen: false }
    }

    pub fn of(value: Value) -> Address {
        Address::new(Base::Value(value))
    }

    pub fn plus(self, offset: u32) -> Address {
        Address { offset: self.offset.wrapping_add(offset), ..self }
    }
}

/// The ops that load and store a scalar.
fn access_ops(scalar: Ty) -> (Op, Op) {
    scalar.held_in().map_or_else(|| wasm_type(scalar).memory_ops(), IntType::memory_ops)
}

impl Checker<'_> {
    pub(super) fn slot(&mut self, ty: Ty, name: Option<IdentId>) -> Address {
        let Layout { size, align, .. } = self.layout(ty);
        let before = self.frame_bytes;
        self.needs_memory |= self.live();
        self.frame_bytes = before.saturating_add(size.saturating_add(align.into()));
        if before <= limits::BYTES && self.frame_bytes > limits::BYTES {
            let message = format!("the locals of `{}` are too large for a memory of 4 GiB", self.item.name());
            self.error(codes::LIMIT, name.unwrap_or(self.item.syntax.name), message);
        }
        Address::new(Base::Slot(self.b.slot(size as u32, align, name.map(|name| self.tree.name(name)))))
    }

    pub(super) fn temporary(&mut self, ty: Ty) -> Address {
        self.slot(ty, None)
    }

    pub(super) fn address_value(&mut self, address: Address) -> Value {
        match address.base {
            Base::Slot(slot) => self.b.body.floating(Op::SlotAddr, Imm::Slot(slot, address.offset)),
            Base::Static(data) => self.b.body.floating(Op::StaticAddr, Imm::Static(data, address.offset)),
            Base::Value(value) => arith::offset(&mut self.b, IntType::U32, value, address.offset.into()),
        }
    }

    /// `index * size`, wrapped to the width of an address.
    pub(super) fn scaled(&mut self, (ty, index): (IntType, Scalar), size: u32) -> Scalar {
        let index = arith::cast(self, Overflow::Wrap, ty, IntType::U32, index);
        match size {
            1 => index,
            _ if size.is_power_of_two() => {
                arith::with_constant(self, Op::I32Shl, IntType::U32, index, size.ilog2().into())
            }
            _ => arith::with_constant(self, Op::I32Mul, IntType::U32, index, size.into()),
        }
    }

    /// The address of element number `index` of those at `address`.
    pub(super) fn element_address(&mut self, address: Address, index: (IntType, Scalar), element: Ty) -> Address {
        let size = self.size(element);
        // An access adds its offset without wrapping, so a negative index has to go into the base.
        let total = arith::known_int(self, index.0, index.1).map(|index| index * i128::from(size));
        if let Some(offset) =
            total.filter(|&bytes| bytes >= 0).and_then(|bytes| u32::try_from(bytes + i128::from(address.offset)).ok())
        {
            return Address { offset, ..address };
        }
        let (start, bytes) = (self.address_value(address), self.scaled(index, size));
        let bytes = self.run(bytes);
        Address { base: Base::Value(self.b.op(Op::I32Add, &[start, bytes])), offset: 0, ..address }
    }

    fn access(&mut self, op: Op, address: Address, stored: Option<Value>) -> Value {
        let (base, offset) = match address.base {
            Base::Value(value) => (value, address.offset),
            _ => (self.address_value(address), 0),
        };
        let imm = Imm::Access(Access::natural(op, offset.into()));
        match stored {
            Some(value) => self.b.emit(op, imm, &[base, value]),
            None => self.b.emit(op, imm, &[base]),
        }
    }

    pub(super) fn load_scalar(&mut self, address: Address, scalar: Ty) -> Value {
        self.access(access_ops(scalar).0, address, None)
    }

    pub(super) fn store_scalar(&mut self, address: Address, scalar: Ty, value: Value) {
        self.access(access_ops(scalar).1, address, Some(value));
    }

    pub(super) fn read(&mut self, address: Address, ty: Ty) -> Operand {
        if !ty.is_compound() {
            return Operand::one(ty, self.load_scalar(address, ty));
        }
        let mut values = Values::new();
        for (leaf, offset) in self.flatten(ty, true) {
            let mut from = address.plus(offset);
            if leaf.is_compound() && !address.frozen {
                from = self.temporary(leaf);
                self.copy_value(from, address.plus(offset), leaf);
            }
            values.push(if leaf.is_compound() { self.address_value(from) } else { self.load_scalar(from, leaf) });
        }
        Operand::many(ty, values).noted(if !address.frozen && self.is_large(ty) { Note::Fresh } else { Note::None })
    }

    pub(super) fn write(&mut self, address: Address, value: &Operand) {
        let ty = value.ty;
        if !ty.is_compound() {
            let value = self.value(value);
            return self.store_scalar(address, ty, value);
        }
        match (&value.repr, ty) {
            (Repr::Missing, _) => {}
            (Repr::Known(Known::Zero), _) => self.zero_fill(address, ty),
            (Repr::Known(Known::Parts(parts)), Ty::Fixed { len, element }) if parts.items.len() == 1 => {
                let len = self.int(IntType::U32, len.into());
                self.fill_memory(address, len, &Operand::known_part(self.p.ty(element), &parts.items[0]));
            }
            (Repr::Known(known @ Known::Parts(_)), Ty::Record(_) | Ty::Tuple(_)) => {
                let mut index = 0..;
                self.for_each_part(ty, |this, part, offset| {
                    this.write(address.plus(offset), &Operand::known_part(part, known.part(index.next().unwrap_or(0))));
                });
            }
            _ => {
                for ((leaf, offset), value) in self.flatten(ty, true).into_iter().zip(self.values(value)) {
                    match leaf.is_compound() {
                        true => self.copy_value(address.plus(offset), Address::of(value), leaf),
                        false => self.store_scalar(address.plus(offset), leaf, value),
                    }
                }
            }
        }
    }

    pub(super) fn copy_value(&mut self, to: Address, from: Address, ty: Ty) {
        let size = self.size(ty);
        let size = self.u32(size);
        self.copy_bytes(to, from, size);
    }

    pub(super) fn copy_bytes(&mut self, to: Address, from: Address, size: Value) {
        let args = [self.address_value(to), self.address_value(from), size];
        self.b.emit(Op::MemoryCopy, Imm::MemoryPair(MemoryId::MAIN, MemoryId::MAIN), &args);
    }

    fn fill_bytes(&mut self, address: Address, byte: Value, size: Scalar) {
        let args = [self.address_value(address), byte, self.run(size)];
        self.b.emit(Op::MemoryFill, Imm::Memory(MemoryId::MAIN), &args);
    }

    fn zero_fill(&mut self, address: Address, ty: Ty) {
        // Stores of the scalars themselves let the optimiser keep a small value out of memory.
        if !self.is_large(ty) && self.layout(ty).scalars <= crate::MAX_FLAT_VALUES.into() {
            for (scalar, offset) in self.flatten(ty, false) {
                let zero = self.b.body.zero(wasm_type(scalar));
                self.store_scalar(address.plus(offset), scalar, zero);
            }
            return;
        }
        let size = self.size(ty);
        if size > SHORT_FILL {
            let (zero, size) = (self.u32(0), self.int(IntType::U32, size.into()));
            return self.fill_bytes(address, zero, size);
        }
        let zero = self.b.body.zero(Type::I64);
        for offset in (0..size).step_by(8) {
            self.store_scalar(address.plus(offset.min(size - 8)), Ty::Int(IntType::U64), zero);
        }
    }

    /// Writes `count` copies of `value` from `address` on.
    pub(super) fn fill_memory(&mut self, address: Address, count: Scalar, value: &Operand) {
        let size = self.size(value.ty);
        let is_zero = matches!(&value.repr, Repr::Known(known) if known.is_zero());
        let few = arith::known_int(self, IntType::U32, count).filter(|&count| count <= crate::MAX_FLAT_VALUES.into());
        if let Some(count) = few.filter(|_| !value.ty.is_compound()) {
            (0..count as u32).for_each(|index| self.write(address.plus(index * size), value));
        } else if is_zero || (size == 1 && !value.ty.is_compound()) {
            let byte = if is_zero { self.u32(0) } else { self.value(value) };
            let bytes = self.scaled((IntType::U32, count), size);
            self.fill_bytes(address, byte, bytes);
        } else if size > 0 {
            self.count_up(count, |this, index| {
                let at = this.element_address(address, (IntType::U32, Scalar::Run(index)), value.ty);
                this.write(at, value);
            });
        }
    }
}
