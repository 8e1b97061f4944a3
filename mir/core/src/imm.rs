//! Immediates: the operands of an instruction that are known at compile time.

use crate::*;
use serde::{Deserialize, Serialize};

/// The immediate of a load, store or atomic op.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Access {
    /// The memory.
    pub memory: MemoryId,
    /// Added to the address, without wrapping.
    pub offset: u64,
    /// The base-2 logarithm of the promised alignment.
    pub align: u8,
    /// The lane, for the ops that load or store one; otherwise 0.
    pub lane: u8,
}

impl Access {
    /// A naturally aligned access by `op` to the main memory.
    #[inline]
    pub fn natural(op: Op, offset: u64) -> Access {
        Access { memory: MemoryId::MAIN, offset, align: op.access_size().map_or(0, u32::ilog2) as u8, lane: 0 }
    }
}

/// An instruction's immediate. The op's [`ImmKind`] says which variant it has. In a pair, the destination is first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Imm {
    /// No immediate.
    None,
    /// A constant, or the lanes of a shuffle.
    Const(Const),
    /// The integer type of a check.
    Int(IntType),
    /// The two integer types of a check, in operand-then-result order.
    IntPair(IntType, IntType),
    /// A lane or result number.
    Index(u32),
    /// A memory access.
    Access(Access),
    /// Why the op panics.
    Panic(Panic),
    /// The type that is selected, tested or cast to; for `ref.null`, its nullable type.
    Type(Type),
    /// A struct, array or function type.
    Def(TypeId),
    /// A struct type and a field number.
    Field(TypeId, u32),
    /// Two array types.
    DefPair(TypeId, TypeId),
    /// An array type and a data segment.
    DefData(TypeId, DataId),
    /// An array type and an element segment.
    DefElem(TypeId, ElemId),
    /// A function.
    Func(FuncId),
    /// The function type and table of an indirect call.
    Indirect(TypeId, TableId),
    /// A global.
    Global(GlobalId),
    /// A tag.
    Tag(TagId),
    /// A table.
    Table(TableId),
    /// Two tables.
    TablePair(TableId, TableId),
    /// A table and an element segment.
    TableElem(TableId, ElemId),
    /// An element segment.
    Elem(ElemId),
    /// A memory.
    Memory(MemoryId),
    /// Two memories.
    MemoryPair(MemoryId, MemoryId),
    /// A memory and a data segment.
    MemoryData(MemoryId, DataId),
    /// A data segment.
    Data(DataId),
    /// A static and an offset from its start.
    Static(StaticId, u32),
    /// A stack slot and an offset from its start.
    Slot(Slot, u32),
}

impl Imm {
    /// Whether an op with this kind of immediate can carry it.
    pub fn is_of_kind(self, kind: ImmKind) -> bool {
        macro_rules! same_name {
            ($($variant:ident)*) => {
                match (self, kind) {
                    $((Imm::$variant { .. }, ImmKind::$variant { .. }) => true,)*
                    (Imm::Index(_), ImmKind::Lane(_)) | (Imm::Access(_), ImmKind::AccessLane(_)) => true,
                    _ => false,
                }
            };
        }
        same_name!(None Const Int IntPair Index Access Panic Type Def Field DefPair DefData DefElem Func Indirect
            Global Tag Table TablePair TableElem Elem Memory MemoryPair MemoryData Data Static Slot)
    }
}
