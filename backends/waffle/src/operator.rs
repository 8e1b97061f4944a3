//! The ops that waffle has an operator for.

use reed_encoder::Unit;
use reed_mir::*;
use waffle::wasmparser::{MemArg, Operator as Wasm};
use waffle::{Operator, entity::EntityRef as _};

macro_rules! define_regular {
    (
        plain { $($plain:ident $_pn:literal $_pi:ident [$($_ps:tt)*] $_pe:ident $_pf:ident;)* }
        memory { $($memory:ident $_mn:literal $_mi:ident($_mz:literal) [$($_ms:tt)*] $_me:ident $_mf:ident;)* }
        memory_lane { $($both:ident $_bn:literal $_bi:ident($_bz:literal) [$($_bs:tt)*] $_be:ident $_bf:ident;)* }
        lane { $($lane:ident $_ln:literal $_li:ident($_lz:literal) [$($_ls:tt)*] $_le:ident $_lf:ident;)* }
        $($_rest:tt)*
    ) => {
        /// The op of an operator that has no immediate.
        pub(crate) fn plain_op(operator: &Wasm) -> Option<Op> {
            match operator {
                $(Wasm::$plain => Some(Op::$plain),)*
                _ => None,
            }
        }

        /// The operator of an op in one of the table's four regular groups. Waffle's offsets have 32 bits.
        fn regular(unit: &Unit, op: Op, imm: Imm) -> Option<Wasm<'static>> {
            Some(match imm {
                Imm::None => match op {
                    $(Op::$plain => Wasm::$plain,)*
                    _ => return None,
                },
                Imm::Access(Access { memory, offset, align, lane }) if u32::try_from(offset).is_ok() => {
                    let memarg = MemArg { align, max_align: align, offset, memory: unit.memory_index(memory) };
                    match op {
                        $(Op::$memory => Wasm::$memory { memarg },)*
                        $(Op::$both => Wasm::$both { memarg, lane },)*
                        _ => return None,
                    }
                }
                Imm::Index(lane) => match op {
                    $(Op::$lane => Wasm::$lane { lane: lane as u8 },)*
                    _ => return None,
                },
                _ => return None,
            })
        }
    };
}

for_each_op!(define_regular);

/// Waffle's own operator for an instruction or constant, unless a placeholder has to stand for it.
pub(crate) fn native(unit: &Unit, body: &Body, value: Value) -> Option<Operator> {
    let (op, imm) = (body.op(value), body.imm(value));
    let is_pure = op.effects().is_pure();
    // Only a placeholder can be found again for its site. Waffle treats all impure operators alike, so the code is
    // the same with and without sites.
    let has_site = !is_pure && unit.options.wants_site(op) && body.position(value).is_known();
    if has_site || !unit.options.features.has(op.info().feature) {
        return None;
    }
    let global = |id| waffle::Global::new(unit.global_index(id) as usize);
    let operator = match (op, imm) {
        (Op::Const, Imm::Const(Const::I32(value))) => Operator::I32Const { value: value.cast_unsigned() },
        (Op::Const, Imm::Const(Const::I64(value))) => Operator::I64Const { value: value.cast_unsigned() },
        (Op::Const, Imm::Const(Const::F32(value))) => Operator::F32Const { value },
        (Op::Const, Imm::Const(Const::F64(value))) => Operator::F64Const { value },
        (Op::Const, Imm::Const(Const::V128(bytes))) => Operator::V128Const { value: u128::from_le_bytes(bytes) },
        (Op::I8x16Shuffle, Imm::Const(Const::V128(lanes))) => Operator::I8x16Shuffle { lanes },
        (Op::Select, Imm::Type(ty)) if ty.heap().is_none() => Operator::Select,
        (Op::GlobalGet, Imm::Global(id)) => Operator::GlobalGet { global_index: global(id) },
        (Op::GlobalSet, Imm::Global(id)) => Operator::GlobalSet { global_index: global(id) },
        _ => Operator::try_from(&regular(unit, op, imm)?).ok()?,
    };
    // Waffle moves and merges what it takes to be pure, so the op table has the last word on that.
    (is_pure || !operator.is_pure()).then_some(operator)
}
