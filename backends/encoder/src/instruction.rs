//! The WebAssembly instruction of each op, derived from the op table.

use crate::Unit;
use reed_mir::*;
use wasm_encoder::{Encode, Ieee32, Ieee64, Instruction, MemArg};

macro_rules! define_regular {
    (
        plain { $($plain:ident $_pn:literal $_pi:ident [$($_ps:tt)*] $_pe:ident $_pf:ident;)* }
        memory { $($memory:ident $_mn:literal $_mi:ident($_mz:literal) [$($_ms:tt)*] $_me:ident $_mf:ident;)* }
        memory_lane { $($both:ident $_bn:literal $_bi:ident($_bz:literal) [$($_bs:tt)*] $_be:ident $_bf:ident;)* }
        lane { $($lane:ident $_ln:literal $_li:ident($_lz:literal) [$($_ls:tt)*] $_le:ident $_lf:ident;)* }
        $($_rest:tt)*
    ) => {
        /// The instruction of an op in one of the table's four regular groups.
        #[inline]
        fn regular(unit: &Unit, op: Op, imm: Imm) -> Option<Instruction<'static>> {
            Some(match imm {
                Imm::None => match op {
                    $(Op::$plain => Instruction::$plain,)*
                    _ => return None,
                },
                Imm::Access(Access { memory, offset, align, lane }) => {
                    let memarg = MemArg { offset, align: align.into(), memory_index: unit.memories.index(memory) };
                    match op {
                        $(Op::$memory => Instruction::$memory(memarg),)*
                        $(Op::$both => Instruction::$both { memarg, lane },)*
                        _ => return None,
                    }
                }
                Imm::Index(lane) => match op {
                    $(Op::$lane => Instruction::$lane(lane as u8),)*
                    _ => return None,
                },
                _ => return None,
            })
        }
    };
}

for_each_op!(define_regular);

/// Appends an op that has `arity` operands. For `panic_if` that is only its call.
#[inline]
pub(crate) fn encode(unit: &Unit, op: Op, imm: Imm, arity: usize, sink: &mut Vec<u8>) -> Result<(), BackendError> {
    let feature = op.info().feature;
    if !unit.options.features.has(feature) {
        return Err(BackendError::Unsupported(format!("`{}` without the `{}` feature", op.name(), feature.name())));
    }
    let instruction = regular(unit, op, imm).or_else(|| irregular(unit, op, imm, arity));
    instruction.ok_or_else(|| not_legal(op))?.encode(sink);
    Ok(())
}

#[cold]
fn not_legal(op: Op) -> BackendError {
    BackendError::Unsupported(format!("`{}`, which `legalize` removes", op.name()))
}

#[inline]
fn irregular(unit: &Unit, op: Op, imm: Imm, arity: usize) -> Option<Instruction<'static>> {
    use Instruction as I;
    let func = |id| unit.funcs.index(id);
    let memory = |id| unit.memories.index(id);
    let table = |id| unit.tables.index(id);
    let heap = |ty| unit.ref_type(ty).heap_type;
    Some(match (op, imm) {
        (Op::Const, Imm::Const(Const::I32(value))) => I::I32Const(value),
        (Op::Const, Imm::Const(Const::I64(value))) => I::I64Const(value),
        (Op::Const, Imm::Const(Const::F32(bits))) => I::F32Const(Ieee32::new(bits)),
        (Op::Const, Imm::Const(Const::F64(bits))) => I::F64Const(Ieee64::new(bits)),
        (Op::Const, Imm::Const(Const::V128(bytes))) => I::V128Const(i128::from_le_bytes(bytes)),
        (Op::I8x16Shuffle, Imm::Const(Const::V128(lanes))) => I::I8x16Shuffle(lanes),
        (Op::Select, Imm::Type(ty)) if ty.heap().is_some() => I::TypedSelect(unit.val_type(ty)),
        (Op::Select, _) => I::Select,

        (Op::Call | Op::PanicIf, Imm::Func(id)) => I::Call(func(id)),
        (Op::ReturnCall, Imm::Func(id)) => I::ReturnCall(func(id)),
        (Op::CallRef, Imm::Def(ty)) => I::CallRef(ty.as_u32()),
        (Op::ReturnCallRef, Imm::Def(ty)) => I::ReturnCallRef(ty.as_u32()),
        (Op::CallIndirect, Imm::Indirect(ty, id)) => {
            I::CallIndirect { type_index: ty.as_u32(), table_index: table(id) }
        }
        (Op::ReturnCallIndirect, Imm::Indirect(ty, id)) => {
            I::ReturnCallIndirect { type_index: ty.as_u32(), table_index: table(id) }
        }
        (Op::Throw, Imm::Tag(id)) => I::Throw(unit.tags.index(id)),
        (Op::ThrowRef, _) => I::ThrowRef,
        (Op::Unreachable, _) => I::Unreachable,

        (Op::GlobalGet, Imm::Global(id)) => I::GlobalGet(unit.globals.index(id)),
        (Op::GlobalSet, Imm::Global(id)) => I::GlobalSet(unit.globals.index(id)),
        (Op::MemorySize, Imm::Memory(id)) => I::MemorySize(memory(id)),
        (Op::MemoryGrow, Imm::Memory(id)) => I::MemoryGrow(memory(id)),
        (Op::MemoryFill, Imm::Memory(id)) => I::MemoryFill(memory(id)),
        (Op::MemoryCopy, Imm::MemoryPair(to, from)) => I::MemoryCopy { dst_mem: memory(to), src_mem: memory(from) },
        (Op::MemoryInit, Imm::MemoryData(id, data)) => I::MemoryInit { mem: memory(id), data_index: data.as_u32() },
        (Op::DataDrop, Imm::Data(data)) => I::DataDrop(data.as_u32()),
        (Op::TableGet, Imm::Table(id)) => I::TableGet(table(id)),
        (Op::TableSet, Imm::Table(id)) => I::TableSet(table(id)),
        (Op::TableSize, Imm::Table(id)) => I::TableSize(table(id)),
        (Op::TableGrow, Imm::Table(id)) => I::TableGrow(table(id)),
        (Op::TableFill, Imm::Table(id)) => I::TableFill(table(id)),
        (Op::TableCopy, Imm::TablePair(to, from)) => I::TableCopy { dst_table: table(to), src_table: table(from) },
        (Op::TableInit, Imm::TableElem(id, elem)) => I::TableInit { table: table(id), elem_index: elem.as_u32() },
        (Op::ElemDrop, Imm::Elem(elem)) => I::ElemDrop(elem.as_u32()),

        (Op::RefNull, Imm::Type(ty)) => I::RefNull(heap(ty)),
        (Op::RefFunc, Imm::Func(id)) => I::RefFunc(func(id)),
        (Op::RefTest, Imm::Type(ty @ Type::Ref(_))) => I::RefTestNonNull(heap(ty)),
        (Op::RefTest, Imm::Type(ty)) => I::RefTestNullable(heap(ty)),
        (Op::RefCast, Imm::Type(ty @ Type::Ref(_))) => I::RefCastNonNull(heap(ty)),
        (Op::RefCast, Imm::Type(ty)) => I::RefCastNullable(heap(ty)),

        (_, Imm::Field(ty, field_index)) => {
            let struct_type_index = ty.as_u32();
            match op {
                Op::StructGet => I::StructGet { struct_type_index, field_index },
                Op::StructGetS => I::StructGetS { struct_type_index, field_index },
                Op::StructGetU => I::StructGetU { struct_type_index, field_index },
                _ => I::StructSet { struct_type_index, field_index },
            }
        }
        (Op::StructNew, Imm::Def(ty)) => I::StructNew(ty.as_u32()),
        (Op::StructNewDefault, Imm::Def(ty)) => I::StructNewDefault(ty.as_u32()),
        (Op::ArrayNew, Imm::Def(ty)) => I::ArrayNew(ty.as_u32()),
        (Op::ArrayNewDefault, Imm::Def(ty)) => I::ArrayNewDefault(ty.as_u32()),
        (Op::ArrayNewFixed, Imm::Def(ty)) => {
            I::ArrayNewFixed { array_type_index: ty.as_u32(), array_size: arity as u32 }
        }
        (Op::ArrayGet, Imm::Def(ty)) => I::ArrayGet(ty.as_u32()),
        (Op::ArrayGetS, Imm::Def(ty)) => I::ArrayGetS(ty.as_u32()),
        (Op::ArrayGetU, Imm::Def(ty)) => I::ArrayGetU(ty.as_u32()),
        (Op::ArraySet, Imm::Def(ty)) => I::ArraySet(ty.as_u32()),
        (Op::ArrayFill, Imm::Def(ty)) => I::ArrayFill(ty.as_u32()),
        (Op::ArrayCopy, Imm::DefPair(to, from)) => {
            I::ArrayCopy { array_type_index_dst: to.as_u32(), array_type_index_src: from.as_u32() }
        }
        (Op::ArrayNewData, Imm::DefData(ty, data)) => {
            I::ArrayNewData { array_type_index: ty.as_u32(), array_data_index: data.as_u32() }
        }
        (Op::ArrayInitData, Imm::DefData(ty, data)) => {
            I::ArrayInitData { array_type_index: ty.as_u32(), array_data_index: data.as_u32() }
        }
        (Op::ArrayNewElem, Imm::DefElem(ty, elem)) => {
            I::ArrayNewElem { array_type_index: ty.as_u32(), array_elem_index: elem.as_u32() }
        }
        (Op::ArrayInitElem, Imm::DefElem(ty, elem)) => {
            I::ArrayInitElem { array_type_index: ty.as_u32(), array_elem_index: elem.as_u32() }
        }
        _ => return None,
    })
}
