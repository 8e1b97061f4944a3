//! Where variables live, and how they are read, written and indexed.

use reed_diag::Span;
use reed_mir::{
    Access, Emit, GlobalId, Imm, IntType, MemoryId, Op, Panic, PanicKind, Slot, StaticId, Type, Value, arith,
};

use crate::lexer::Token;
use crate::scope::Symbol;
use crate::types::Ty;
use crate::{Compiler, Result, codes, fail};

/// A variable, or part of one.
#[derive(Clone)]
pub struct Place {
    pub ty: Ty,
    pub home: Home,
    pub writable: bool,
}

#[derive(Clone, Copy)]
pub enum Home {
    Static(StaticId),
    Slot(Slot),
    Address(Value),
    Global(GlobalId),
}

impl Compiler<'_> {
    /// The address of a place, unless it is a WebAssembly global.
    pub fn address(&mut self, home: Home) -> std::result::Result<Value, GlobalId> {
        match home {
            Home::Static(id) => Ok(self.builder.inst(Op::StaticAddr, Imm::Static(id, 0), &[], Type::I32)),
            Home::Slot(slot) => Ok(self.builder.inst(Op::SlotAddr, Imm::Slot(slot, 0), &[], Type::I32)),
            Home::Address(address) => Ok(address),
            Home::Global(id) => Err(id),
        }
    }

    pub fn load(&mut self, place: &Place) -> Value {
        match (self.address(place.home), place.ty.access()) {
            (Err(global), _) => self.builder.inst(Op::GlobalGet, Imm::Global(global), &[], place.ty.repr()),
            (Ok(address), Some((load, _))) => {
                self.builder.emit(load, Imm::Access(Access::natural(load, 0)), &[address])
            }
            (Ok(address), None) => address,
        }
    }

    pub fn store(&mut self, place: &Place, value: Value) {
        match (self.address(place.home), place.ty.access()) {
            (Err(global), _) => self.builder.emit(Op::GlobalSet, Imm::Global(global), &[value]),
            (Ok(to), Some((_, store))) => {
                self.builder.emit(store, Imm::Access(Access::natural(store, 0)), &[to, value])
            }
            (Ok(to), None) => {
                let size = self.int(IntType::U32, place.ty.size().into());
                self.builder.emit(Op::MemoryCopy, Imm::MemoryPair(MemoryId::MAIN, MemoryId::MAIN), &[to, value, size])
            }
        };
    }

    /// A new variable of the routine, which starts as `value`, or else as zero.
    pub fn local(&mut self, name: &str, ty: Ty, value: Option<Value>) -> Place {
        let slot = self.builder.slot(ty.size(), ty.align(), Some(name));
        let place = Place { ty, home: Home::Slot(slot), writable: true };
        if value.is_some() || place.ty.access().is_some() {
            let value = value.unwrap_or_else(|| self.builder.body.zero(place.ty.repr()));
            self.store(&place, value);
        } else {
            let args = [self.load(&place), self.int(IntType::U8, 0), self.int(IntType::U32, place.ty.size().into())];
            self.builder.emit(Op::MemoryFill, Imm::Memory(MemoryId::MAIN), &args);
        }
        place
    }

    pub fn variable(&mut self, name: Token, to_write: bool) -> Result<Place> {
        let place = match self.scopes.find(name)? {
            Symbol::Variable(place) => Some(place),
            Symbol::Routine(routine) => self.own_result(&routine),
            _ => None,
        };
        match place {
            Some(place) if to_write && !place.writable => {
                fail(codes::TYPE, name.span, format!("`{}` is read-only", name.text))
            }
            Some(place) => Ok(place),
            None => fail(codes::TYPE, name.span, format!("`{}` is not a variable", name.text)),
        }
    }

    /// The variable `name`, with each `[INDEX, ...]` and `^` after it.
    pub fn place(&mut self, name: Token, to_write: bool) -> Result<Place> {
        let mut place = self.variable(name, false)?;
        while let Some((sign, at)) = self.tokens.eat_any(&["[", "^"]) {
            if sign == "^" {
                place = self.dereference(&place, at)?;
                continue;
            }
            place = self.element(&place, at)?;
            while let Some((_, at)) = self.tokens.eat_any(&[","]) {
                place = self.element(&place, at)?;
            }
            self.tokens.expect("]")?;
        }
        if to_write && !place.writable { self.variable(name, true) } else { Ok(place) }
    }

    fn dereference(&mut self, place: &Place, at: Span) -> Result<Place> {
        let Ty::Pointer(Some(target)) = &place.ty else {
            return fail(codes::TYPE, at, format!("`^` needs a typed pointer, not `{}`", place.ty));
        };
        let address = self.load(place);
        self.locate(at);
        if self.checked {
            self.emit(Op::Check, Imm::Panic(Panic::Kind(PanicKind::NullReference)), &[address]);
        }
        Ok(Place { ty: (**target).clone(), home: Home::Address(address), writable: true })
    }

    fn element(&mut self, array: &Place, at: Span) -> Result<Place> {
        let Ty::Array { low, len, element } = &array.ty else {
            return fail(codes::TYPE, at, format!("`{}` is not an array", array.ty));
        };
        let index = self.expression_of(&Ty::Int(IntType::I64))?;
        let index = arith::offset(self, IntType::I64, index, -i128::from(*low));
        self.locate(at);
        if self.checked {
            let len = self.int(IntType::U32, (*len).into());
            self.emit(Op::CheckBounds, Imm::Int(IntType::I64), &[index, len]);
        }
        let index = self.op(Op::I32WrapI64, &[index]);
        let offset = arith::with_constant(self, Op::I32Mul, IntType::U32, index, element.size().into());
        let start = self.load(array);
        let address = self.op(Op::I32Add, &[start, offset]);
        Ok(Place { ty: (**element).clone(), home: Home::Address(address), writable: array.writable })
    }
}
