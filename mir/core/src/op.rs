//! Operations, and what the table says about each.

mod effects;
mod table;

pub use effects::{Effects, Region};

use crate::{Feature, IntType, Type};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::sync::LazyLock;

/// Which variant of [`Imm`](crate::Imm) an op carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "most variants are named after the `Imm` variant")]
pub enum ImmKind {
    None,
    Const,
    Int,
    IntPair,
    Index,
    /// `Imm::Index`: one of this many lanes.
    Lane(u8),
    /// `Imm::Access` of this many bytes.
    Access(u8),
    /// `Imm::Access` to a lane of this many bytes.
    AccessLane(u8),
    Panic,
    Type,
    Def,
    Field,
    DefPair,
    DefData,
    DefElem,
    Func,
    Indirect,
    Global,
    Tag,
    Table,
    TablePair,
    TableElem,
    Elem,
    Memory,
    MemoryPair,
    MemoryData,
    Data,
    Static,
    Slot,
}

/// An operand or result type in the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the numeric types are WebAssembly's")]
pub enum Operand {
    I32,
    I64,
    F32,
    F64,
    V128,
    /// An address in the op's memory or table.
    Addr,
}

impl Operand {
    /// The type, where addresses have type `address`.
    #[inline]
    pub fn ty(self, address: Type) -> Type {
        match self {
            Operand::I32 => Type::I32,
            Operand::I64 => Type::I64,
            Operand::F32 => Type::F32,
            Operand::F64 => Type::F64,
            Operand::V128 => Type::V128,
            Operand::Addr => address,
        }
    }
}

/// One row of the table.
#[derive(Debug)]
pub struct OpInfo {
    /// The name in MIR text, which for WebAssembly's ops is their name in WAT.
    pub name: &'static str,
    /// What the op does, a line an entry; empty for WebAssembly's own.
    pub doc: &'static [&'static str],
    /// The immediate.
    pub imm: ImmKind,
    /// Operand and result types, unless [`typing`](crate::typing) has to work them out.
    pub signature: Option<(&'static [Operand], &'static [Operand])>,
    /// What it reads, writes and may do.
    pub effects: Effects,
    /// The feature that it needs.
    pub feature: Feature,
}

macro_rules! signature {
    (..) => { None };
    ($($param:ident)* => $($result:ident)*) => { Some((&[$(Operand::$param),*], &[$(Operand::$result),*])) };
}

macro_rules! define_ops {
    ($($group:ident { $(
        $(#[doc = $doc:literal])*
        $op:ident $name:literal $imm:ident $(($size:literal))? [$($signature:tt)*] $effects:ident $feature:ident;
    )* })*) => {
        /// What an instruction does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u16)]
        pub enum Op {
            $($(#[doc = concat!("`", $name, "`.")] $(#[doc = $doc])* $op,)*)*
        }

        impl Op {
            /// Every op, in table order.
            pub const ALL: &[Op] = &[$($(Op::$op,)*)*];
        }

        static INFO: [OpInfo; Op::ALL.len()] = [$($(OpInfo {
            name: $name,
            doc: &[$($doc),*],
            imm: ImmKind::$imm $(($size))?,
            signature: signature!($($signature)*),
            effects: Effects::$effects,
            feature: Feature::$feature,
        },)*)*];
    };
}

crate::for_each_op!(define_ops);

impl Op {
    /// The op's row of the table.
    #[inline]
    pub fn info(self) -> &'static OpInfo {
        &INFO[self as usize]
    }

    /// The name in MIR text.
    pub fn name(self) -> &'static str {
        self.info().name
    }

    /// The op of this name.
    pub fn from_name(name: &str) -> Option<Op> {
        static BY_NAME: LazyLock<FxHashMap<&str, Op>> =
            LazyLock::new(|| Op::ALL.iter().map(|&op| (op.name(), op)).collect());
        BY_NAME.get(name).copied()
    }

    /// What it reads, writes and may do.
    #[inline]
    pub fn effects(self) -> Effects {
        self.info().effects
    }

    /// Whether it is a call that returns to its caller.
    #[inline]
    pub fn is_call(self) -> bool {
        matches!(self, Op::Call | Op::CallRef | Op::CallIndirect)
    }

    /// Whether it can have handlers, as a call or a throw can.
    #[inline]
    pub fn takes_handlers(self) -> bool {
        self.is_call() || matches!(self, Op::Throw | Op::ThrowRef)
    }

    /// Whether only the MIR has it, so that `legalize` has to replace it.
    #[inline]
    pub fn needs_legalizing(self) -> bool {
        use Op::*;
        matches!(self, Panic | StaticAddr | SlotAddr | HeapBase | AddExact | SubExact | MulExact | Narrow)
            || self.effects().is_check()
    }

    /// Whether it is a tail call.
    #[inline]
    pub fn is_tail_call(self) -> bool {
        matches!(self, Op::ReturnCall | Op::ReturnCallRef | Op::ReturnCallIndirect)
    }

    /// The number of bytes that a load, store or atomic op touches.
    #[inline]
    pub fn access_size(self) -> Option<u32> {
        match self.info().imm {
            ImmKind::Access(size) | ImmKind::AccessLane(size) => Some(size.into()),
            _ => None,
        }
    }
}

/// Stored files name ops, so that they outlive changes to the table; the backend protocol numbers them.
impl Serialize for Op {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            self.name().serialize(serializer)
        } else {
            (*self as u16).serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Op {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Op, D::Error> {
        if deserializer.is_human_readable() {
            let name = String::deserialize(deserializer)?;
            Op::from_name(&name).ok_or_else(|| de::Error::custom(format!("unknown op `{name}`")))
        } else {
            let number = usize::from(u16::deserialize(deserializer)?);
            Op::ALL.get(number).copied().ok_or_else(|| de::Error::custom(format!("unknown op number {number}")))
        }
    }
}

impl Type {
    /// The ops that load and store a number or a vector of this type.
    pub fn memory_ops(self) -> (Op, Op) {
        match self {
            Type::I64 => (Op::I64Load, Op::I64Store),
            Type::F32 => (Op::F32Load, Op::F32Store),
            Type::F64 => (Op::F64Load, Op::F64Store),
            Type::V128 => (Op::V128Load, Op::V128Store),
            _ => (Op::I32Load, Op::I32Store),
        }
    }
}

impl IntType {
    /// The ops that load and store an integer of this type.
    pub fn memory_ops(self) -> (Op, Op) {
        match self {
            IntType::I8 => (Op::I32Load8S, Op::I32Store8),
            IntType::U8 => (Op::I32Load8U, Op::I32Store8),
            IntType::I16 => (Op::I32Load16S, Op::I32Store16),
            IntType::U16 => (Op::I32Load16U, Op::I32Store16),
            _ => self.repr().memory_ops(),
        }
    }
}
