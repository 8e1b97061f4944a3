//! Finds the op and immediate of each operator that is one MIR instruction.

use crate::types::TypeMap;
use reed_mir::{Access, Const, DataId, ElemId, FuncId, GlobalId, Imm, MemoryId, Op, TableId, TagId, Type};
use wasmparser::{MemArg, Operator};

fn access(memarg: MemArg, lane: u8) -> Imm {
    Imm::Access(Access { memory: MemoryId::from_u32(memarg.memory), offset: memarg.offset, align: memarg.align, lane })
}

macro_rules! define_regular {
    (
        plain { $($plain:ident $_a:literal $_b:ident $_c:tt $_d:ident $_e:ident;)* }
        memory { $($memory:ident $_f:literal $_g:ident $_h:tt $_i:tt $_j:ident $_k:ident;)* }
        memory_lane { $($memory_lane:ident $_l:literal $_m:ident $_n:tt $_o:tt $_p:ident $_q:ident;)* }
        lane { $($lane:ident $_r:literal $_s:ident $_t:tt $_u:tt $_v:ident $_w:ident;)* }
        $($_others:tt)*
    ) => {
        /// The operators whose rows in the table say all about them.
        #[inline]
        fn regular(operator: &Operator) -> Option<(Op, Imm)> {
            Some(match *operator {
                $(Operator::$plain => (Op::$plain, Imm::None),)*
                $(Operator::$memory { memarg } => (Op::$memory, access(memarg, 0)),)*
                $(Operator::$memory_lane { memarg, lane } => (Op::$memory_lane, access(memarg, lane)),)*
                $(Operator::$lane { lane } => (Op::$lane, Imm::Index(lane.into())),)*
                _ => return None,
            })
        }
    };
}

reed_mir::for_each_op!(define_regular);

/// The instruction for a validated operator other than control flow, `drop`, a plain `select` and those on locals.
#[inline]
pub fn translate(operator: &Operator, types: &TypeMap) -> (Op, Imm) {
    use Operator as W;
    let constant = |constant| (Op::Const, Imm::Const(constant));
    let reference = |nullable, heap| Imm::Type(Type::reference(nullable, types.heap(heap)));
    let def = |index| Imm::Def(types.id(index));
    let field = |ty, index| Imm::Field(types.id(ty), index);
    let func = |index| Imm::Func(FuncId::from_u32(index));
    let (memory, table, data, elem) = (MemoryId::from_u32, TableId::from_u32, DataId::from_u32, ElemId::from_u32);
    // The rows before the semicolon are operators whose ops have the same names.
    macro_rules! translate {
        ($([$($name:ident)+] $fields:tt => $imm:expr,)* ; $($other:pat => $instruction:expr,)*) => {
            match *operator {
                $($(W::$name $fields => (Op::$name, $imm),)+)*
                $($other => $instruction,)*
            }
        };
    }
    translate! {
        [Call ReturnCall RefFunc] { function_index } => func(function_index),
        [CallRef ReturnCallRef] { type_index } => def(type_index),
        [CallIndirect ReturnCallIndirect] { type_index, table_index } => {
            Imm::Indirect(types.id(type_index), table(table_index))
        },
        [Throw] { tag_index } => Imm::Tag(TagId::from_u32(tag_index)),
        [GlobalGet GlobalSet] { global_index } => Imm::Global(GlobalId::from_u32(global_index)),
        [MemorySize MemoryGrow MemoryFill] { mem } => Imm::Memory(memory(mem)),
        [MemoryCopy] { dst_mem, src_mem } => Imm::MemoryPair(memory(dst_mem), memory(src_mem)),
        [MemoryInit] { data_index, mem } => Imm::MemoryData(memory(mem), data(data_index)),
        [DataDrop] { data_index } => Imm::Data(data(data_index)),
        [TableGet TableSet TableSize TableGrow TableFill] { table: index } => Imm::Table(table(index)),
        [TableCopy] { dst_table, src_table } => Imm::TablePair(table(dst_table), table(src_table)),
        [TableInit] { elem_index, table: index } => Imm::TableElem(table(index), elem(elem_index)),
        [ElemDrop] { elem_index } => Imm::Elem(elem(elem_index)),
        [RefNull] { hty } => reference(true, hty),
        [StructNew StructNewDefault] { struct_type_index } => def(struct_type_index),
        [StructGet StructGetS StructGetU StructSet] { struct_type_index, field_index } => {
            field(struct_type_index, field_index)
        },
        [ArrayNew ArrayNewDefault ArrayGet ArrayGetS ArrayGetU ArraySet ArrayFill] { array_type_index } => {
            def(array_type_index)
        },
        [ArrayNewFixed] { array_type_index, .. } => def(array_type_index),
        [ArrayNewData ArrayInitData] { array_type_index, array_data_index } => {
            Imm::DefData(types.id(array_type_index), data(array_data_index))
        },
        [ArrayNewElem ArrayInitElem] { array_type_index, array_elem_index } => {
            Imm::DefElem(types.id(array_type_index), elem(array_elem_index))
        },
        [ArrayCopy] { array_type_index_dst, array_type_index_src } => {
            Imm::DefPair(types.id(array_type_index_dst), types.id(array_type_index_src))
        },
        [I8x16Shuffle] { lanes } => Imm::Const(Const::V128(lanes)),
        ;
        W::I32Const { value } => constant(Const::I32(value)),
        W::I64Const { value } => constant(Const::I64(value)),
        W::F32Const { value } => constant(Const::F32(value.bits())),
        W::F64Const { value } => constant(Const::F64(value.bits())),
        W::V128Const { value } => constant(Const::V128(*value.bytes())),
        W::TypedSelect { ty } => (Op::Select, Imm::Type(types.value(ty))),
        W::RefTestNonNull { hty } => (Op::RefTest, reference(false, hty)),
        W::RefTestNullable { hty } => (Op::RefTest, reference(true, hty)),
        W::RefCastNonNull { hty } => (Op::RefCast, reference(false, hty)),
        W::RefCastNullable { hty } => (Op::RefCast, reference(true, hty)),
        W::ThrowRef => (Op::ThrowRef, Imm::None),
        W::Unreachable => (Op::Unreachable, Imm::None),
        _ => regular(operator).expect("the op table covers every operator that validation admits"),
    }
}
