//! The one table of operations. Everything that is known about an op derives from its row.

/// Calls a macro with the table of operations.
///
/// A row is `Variant "name" Immediate [operands => results] EFFECTS Feature;`, where `[..]` leaves the types to
/// [`typing`](crate::typing) and `Addr` is the address type of the op's memory or table.
///
/// In the first four groups `Variant` is also the name in `wasmparser::Operator` and `wasm_encoder::Instruction`, and
/// the group gives its fields: none, a `memarg`, a `memarg` and a `lane`, or a `lane`. The `indexed` ops are
/// WebAssembly's with other immediates. The `mir` ops are control flow, checks and symbolic addresses.
#[macro_export]
macro_rules! for_each_op {
    ($callback:ident) => {
        $callback! {
            plain {
                I32Eqz "i32.eqz" None [I32 => I32] PURE Core;
                I32Eq "i32.eq" None [I32 I32 => I32] COMMUTES Core;
                I32Ne "i32.ne" None [I32 I32 => I32] COMMUTES Core;
                I32LtS "i32.lt_s" None [I32 I32 => I32] PURE Core;
                I32LtU "i32.lt_u" None [I32 I32 => I32] PURE Core;
                I32GtS "i32.gt_s" None [I32 I32 => I32] PURE Core;
                I32GtU "i32.gt_u" None [I32 I32 => I32] PURE Core;
                I32LeS "i32.le_s" None [I32 I32 => I32] PURE Core;
                I32LeU "i32.le_u" None [I32 I32 => I32] PURE Core;
                I32GeS "i32.ge_s" None [I32 I32 => I32] PURE Core;
                I32GeU "i32.ge_u" None [I32 I32 => I32] PURE Core;
                I64Eqz "i64.eqz" None [I64 => I32] PURE Core;
                I64Eq "i64.eq" None [I64 I64 => I32] COMMUTES Core;
                I64Ne "i64.ne" None [I64 I64 => I32] COMMUTES Core;
                I64LtS "i64.lt_s" None [I64 I64 => I32] PURE Core;
                I64LtU "i64.lt_u" None [I64 I64 => I32] PURE Core;
                I64GtS "i64.gt_s" None [I64 I64 => I32] PURE Core;
                I64GtU "i64.gt_u" None [I64 I64 => I32] PURE Core;
                I64LeS "i64.le_s" None [I64 I64 => I32] PURE Core;
                I64LeU "i64.le_u" None [I64 I64 => I32] PURE Core;
                I64GeS "i64.ge_s" None [I64 I64 => I32] PURE Core;
                I64GeU "i64.ge_u" None [I64 I64 => I32] PURE Core;
                F32Eq "f32.eq" None [F32 F32 => I32] COMMUTES Core;
                F32Ne "f32.ne" None [F32 F32 => I32] COMMUTES Core;
                F32Lt "f32.lt" None [F32 F32 => I32] PURE Core;
                F32Gt "f32.gt" None [F32 F32 => I32] PURE Core;
                F32Le "f32.le" None [F32 F32 => I32] PURE Core;
                F32Ge "f32.ge" None [F32 F32 => I32] PURE Core;
                F64Eq "f64.eq" None [F64 F64 => I32] COMMUTES Core;
                F64Ne "f64.ne" None [F64 F64 => I32] COMMUTES Core;
                F64Lt "f64.lt" None [F64 F64 => I32] PURE Core;
                F64Gt "f64.gt" None [F64 F64 => I32] PURE Core;
                F64Le "f64.le" None [F64 F64 => I32] PURE Core;
                F64Ge "f64.ge" None [F64 F64 => I32] PURE Core;
                I32Clz "i32.clz" None [I32 => I32] PURE Core;
                I32Ctz "i32.ctz" None [I32 => I32] PURE Core;
                I32Popcnt "i32.popcnt" None [I32 => I32] PURE Core;
                I32Add "i32.add" None [I32 I32 => I32] COMMUTES Core;
                I32Sub "i32.sub" None [I32 I32 => I32] PURE Core;
                I32Mul "i32.mul" None [I32 I32 => I32] COMMUTES Core;
                I32DivS "i32.div_s" None [I32 I32 => I32] TRAPS Core;
                I32DivU "i32.div_u" None [I32 I32 => I32] TRAPS Core;
                I32RemS "i32.rem_s" None [I32 I32 => I32] TRAPS Core;
                I32RemU "i32.rem_u" None [I32 I32 => I32] TRAPS Core;
                I32And "i32.and" None [I32 I32 => I32] COMMUTES Core;
                I32Or "i32.or" None [I32 I32 => I32] COMMUTES Core;
                I32Xor "i32.xor" None [I32 I32 => I32] COMMUTES Core;
                I32Shl "i32.shl" None [I32 I32 => I32] PURE Core;
                I32ShrS "i32.shr_s" None [I32 I32 => I32] PURE Core;
                I32ShrU "i32.shr_u" None [I32 I32 => I32] PURE Core;
                I32Rotl "i32.rotl" None [I32 I32 => I32] PURE Core;
                I32Rotr "i32.rotr" None [I32 I32 => I32] PURE Core;
                I64Clz "i64.clz" None [I64 => I64] PURE Core;
                I64Ctz "i64.ctz" None [I64 => I64] PURE Core;
                I64Popcnt "i64.popcnt" None [I64 => I64] PURE Core;
                I64Add "i64.add" None [I64 I64 => I64] COMMUTES Core;
                I64Sub "i64.sub" None [I64 I64 => I64] PURE Core;
                I64Mul "i64.mul" None [I64 I64 => I64] COMMUTES Core;
                I64DivS "i64.div_s" None [I64 I64 => I64] TRAPS Core;
                I64DivU "i64.div_u" None [I64 I64 => I64] TRAPS Core;
                I64RemS "i64.rem_s" None [I64 I64 => I64] TRAPS Core;
                I64RemU "i64.rem_u" None [I64 I64 => I64] TRAPS Core;
                I64And "i64.and" None [I64 I64 => I64] COMMUTES Core;
                I64Or "i64.or" None [I64 I64 => I64] COMMUTES Core;
                I64Xor "i64.xor" None [I64 I64 => I64] COMMUTES Core;
                I64Shl "i64.shl" None [I64 I64 => I64] PURE Core;
                I64ShrS "i64.shr_s" None [I64 I64 => I64] PURE Core;
                I64ShrU "i64.shr_u" None [I64 I64 => I64] PURE Core;
                I64Rotl "i64.rotl" None [I64 I64 => I64] PURE Core;
                I64Rotr "i64.rotr" None [I64 I64 => I64] PURE Core;
                F32Abs "f32.abs" None [F32 => F32] PURE Core;
                F32Neg "f32.neg" None [F32 => F32] PURE Core;
                F32Ceil "f32.ceil" None [F32 => F32] PURE Core;
                F32Floor "f32.floor" None [F32 => F32] PURE Core;
                F32Trunc "f32.trunc" None [F32 => F32] PURE Core;
                F32Nearest "f32.nearest" None [F32 => F32] PURE Core;
                F32Sqrt "f32.sqrt" None [F32 => F32] PURE Core;
                F32Add "f32.add" None [F32 F32 => F32] PURE Core;
                F32Sub "f32.sub" None [F32 F32 => F32] PURE Core;
                F32Mul "f32.mul" None [F32 F32 => F32] PURE Core;
                F32Div "f32.div" None [F32 F32 => F32] PURE Core;
                F32Min "f32.min" None [F32 F32 => F32] PURE Core;
                F32Max "f32.max" None [F32 F32 => F32] PURE Core;
                F32Copysign "f32.copysign" None [F32 F32 => F32] PURE Core;
                F64Abs "f64.abs" None [F64 => F64] PURE Core;
                F64Neg "f64.neg" None [F64 => F64] PURE Core;
                F64Ceil "f64.ceil" None [F64 => F64] PURE Core;
                F64Floor "f64.floor" None [F64 => F64] PURE Core;
                F64Trunc "f64.trunc" None [F64 => F64] PURE Core;
                F64Nearest "f64.nearest" None [F64 => F64] PURE Core;
                F64Sqrt "f64.sqrt" None [F64 => F64] PURE Core;
                F64Add "f64.add" None [F64 F64 => F64] PURE Core;
                F64Sub "f64.sub" None [F64 F64 => F64] PURE Core;
                F64Mul "f64.mul" None [F64 F64 => F64] PURE Core;
                F64Div "f64.div" None [F64 F64 => F64] PURE Core;
                F64Min "f64.min" None [F64 F64 => F64] PURE Core;
                F64Max "f64.max" None [F64 F64 => F64] PURE Core;
                F64Copysign "f64.copysign" None [F64 F64 => F64] PURE Core;
                I32WrapI64 "i32.wrap_i64" None [I64 => I32] PURE Core;
                I32TruncF32S "i32.trunc_f32_s" None [F32 => I32] TRAPS Core;
                I32TruncF32U "i32.trunc_f32_u" None [F32 => I32] TRAPS Core;
                I32TruncF64S "i32.trunc_f64_s" None [F64 => I32] TRAPS Core;
                I32TruncF64U "i32.trunc_f64_u" None [F64 => I32] TRAPS Core;
                I64ExtendI32S "i64.extend_i32_s" None [I32 => I64] PURE Core;
                I64ExtendI32U "i64.extend_i32_u" None [I32 => I64] PURE Core;
                I64TruncF32S "i64.trunc_f32_s" None [F32 => I64] TRAPS Core;
                I64TruncF32U "i64.trunc_f32_u" None [F32 => I64] TRAPS Core;
                I64TruncF64S "i64.trunc_f64_s" None [F64 => I64] TRAPS Core;
                I64TruncF64U "i64.trunc_f64_u" None [F64 => I64] TRAPS Core;
                F32ConvertI32S "f32.convert_i32_s" None [I32 => F32] PURE Core;
                F32ConvertI32U "f32.convert_i32_u" None [I32 => F32] PURE Core;
                F32ConvertI64S "f32.convert_i64_s" None [I64 => F32] PURE Core;
                F32ConvertI64U "f32.convert_i64_u" None [I64 => F32] PURE Core;
                F32DemoteF64 "f32.demote_f64" None [F64 => F32] PURE Core;
                F64ConvertI32S "f64.convert_i32_s" None [I32 => F64] PURE Core;
                F64ConvertI32U "f64.convert_i32_u" None [I32 => F64] PURE Core;
                F64ConvertI64S "f64.convert_i64_s" None [I64 => F64] PURE Core;
                F64ConvertI64U "f64.convert_i64_u" None [I64 => F64] PURE Core;
                F64PromoteF32 "f64.promote_f32" None [F32 => F64] PURE Core;
                I32ReinterpretF32 "i32.reinterpret_f32" None [F32 => I32] PURE Core;
                I64ReinterpretF64 "i64.reinterpret_f64" None [F64 => I64] PURE Core;
                F32ReinterpretI32 "f32.reinterpret_i32" None [I32 => F32] PURE Core;
                F64ReinterpretI64 "f64.reinterpret_i64" None [I64 => F64] PURE Core;
                I32Extend8S "i32.extend8_s" None [I32 => I32] PURE SignExtension;
                I32Extend16S "i32.extend16_s" None [I32 => I32] PURE SignExtension;
                I64Extend8S "i64.extend8_s" None [I64 => I64] PURE SignExtension;
                I64Extend16S "i64.extend16_s" None [I64 => I64] PURE SignExtension;
                I64Extend32S "i64.extend32_s" None [I64 => I64] PURE SignExtension;
                I32TruncSatF32S "i32.trunc_sat_f32_s" None [F32 => I32] PURE SaturatingFloatToInt;
                I32TruncSatF32U "i32.trunc_sat_f32_u" None [F32 => I32] PURE SaturatingFloatToInt;
                I32TruncSatF64S "i32.trunc_sat_f64_s" None [F64 => I32] PURE SaturatingFloatToInt;
                I32TruncSatF64U "i32.trunc_sat_f64_u" None [F64 => I32] PURE SaturatingFloatToInt;
                I64TruncSatF32S "i64.trunc_sat_f32_s" None [F32 => I64] PURE SaturatingFloatToInt;
                I64TruncSatF32U "i64.trunc_sat_f32_u" None [F32 => I64] PURE SaturatingFloatToInt;
                I64TruncSatF64S "i64.trunc_sat_f64_s" None [F64 => I64] PURE SaturatingFloatToInt;
                I64TruncSatF64U "i64.trunc_sat_f64_u" None [F64 => I64] PURE SaturatingFloatToInt;
                I8x16Swizzle "i8x16.swizzle" None [V128 V128 => V128] PURE Simd;
                I8x16Splat "i8x16.splat" None [I32 => V128] PURE Simd;
                I16x8Splat "i16x8.splat" None [I32 => V128] PURE Simd;
                I32x4Splat "i32x4.splat" None [I32 => V128] PURE Simd;
                I64x2Splat "i64x2.splat" None [I64 => V128] PURE Simd;
                F32x4Splat "f32x4.splat" None [F32 => V128] PURE Simd;
                F64x2Splat "f64x2.splat" None [F64 => V128] PURE Simd;
                I8x16Eq "i8x16.eq" None [V128 V128 => V128] PURE Simd;
                I8x16Ne "i8x16.ne" None [V128 V128 => V128] PURE Simd;
                I8x16LtS "i8x16.lt_s" None [V128 V128 => V128] PURE Simd;
                I8x16LtU "i8x16.lt_u" None [V128 V128 => V128] PURE Simd;
                I8x16GtS "i8x16.gt_s" None [V128 V128 => V128] PURE Simd;
                I8x16GtU "i8x16.gt_u" None [V128 V128 => V128] PURE Simd;
                I8x16LeS "i8x16.le_s" None [V128 V128 => V128] PURE Simd;
                I8x16LeU "i8x16.le_u" None [V128 V128 => V128] PURE Simd;
                I8x16GeS "i8x16.ge_s" None [V128 V128 => V128] PURE Simd;
                I8x16GeU "i8x16.ge_u" None [V128 V128 => V128] PURE Simd;
                I16x8Eq "i16x8.eq" None [V128 V128 => V128] PURE Simd;
                I16x8Ne "i16x8.ne" None [V128 V128 => V128] PURE Simd;
                I16x8LtS "i16x8.lt_s" None [V128 V128 => V128] PURE Simd;
                I16x8LtU "i16x8.lt_u" None [V128 V128 => V128] PURE Simd;
                I16x8GtS "i16x8.gt_s" None [V128 V128 => V128] PURE Simd;
                I16x8GtU "i16x8.gt_u" None [V128 V128 => V128] PURE Simd;
                I16x8LeS "i16x8.le_s" None [V128 V128 => V128] PURE Simd;
                I16x8LeU "i16x8.le_u" None [V128 V128 => V128] PURE Simd;
                I16x8GeS "i16x8.ge_s" None [V128 V128 => V128] PURE Simd;
                I16x8GeU "i16x8.ge_u" None [V128 V128 => V128] PURE Simd;
                I32x4Eq "i32x4.eq" None [V128 V128 => V128] PURE Simd;
                I32x4Ne "i32x4.ne" None [V128 V128 => V128] PURE Simd;
                I32x4LtS "i32x4.lt_s" None [V128 V128 => V128] PURE Simd;
                I32x4LtU "i32x4.lt_u" None [V128 V128 => V128] PURE Simd;
                I32x4GtS "i32x4.gt_s" None [V128 V128 => V128] PURE Simd;
                I32x4GtU "i32x4.gt_u" None [V128 V128 => V128] PURE Simd;
                I32x4LeS "i32x4.le_s" None [V128 V128 => V128] PURE Simd;
                I32x4LeU "i32x4.le_u" None [V128 V128 => V128] PURE Simd;
                I32x4GeS "i32x4.ge_s" None [V128 V128 => V128] PURE Simd;
                I32x4GeU "i32x4.ge_u" None [V128 V128 => V128] PURE Simd;
                I64x2Eq "i64x2.eq" None [V128 V128 => V128] PURE Simd;
                I64x2Ne "i64x2.ne" None [V128 V128 => V128] PURE Simd;
                I64x2LtS "i64x2.lt_s" None [V128 V128 => V128] PURE Simd;
                I64x2GtS "i64x2.gt_s" None [V128 V128 => V128] PURE Simd;
                I64x2LeS "i64x2.le_s" None [V128 V128 => V128] PURE Simd;
                I64x2GeS "i64x2.ge_s" None [V128 V128 => V128] PURE Simd;
                F32x4Eq "f32x4.eq" None [V128 V128 => V128] PURE Simd;
                F32x4Ne "f32x4.ne" None [V128 V128 => V128] PURE Simd;
                F32x4Lt "f32x4.lt" None [V128 V128 => V128] PURE Simd;
                F32x4Gt "f32x4.gt" None [V128 V128 => V128] PURE Simd;
                F32x4Le "f32x4.le" None [V128 V128 => V128] PURE Simd;
                F32x4Ge "f32x4.ge" None [V128 V128 => V128] PURE Simd;
                F64x2Eq "f64x2.eq" None [V128 V128 => V128] PURE Simd;
                F64x2Ne "f64x2.ne" None [V128 V128 => V128] PURE Simd;
                F64x2Lt "f64x2.lt" None [V128 V128 => V128] PURE Simd;
                F64x2Gt "f64x2.gt" None [V128 V128 => V128] PURE Simd;
                F64x2Le "f64x2.le" None [V128 V128 => V128] PURE Simd;
                F64x2Ge "f64x2.ge" None [V128 V128 => V128] PURE Simd;
                V128Not "v128.not" None [V128 => V128] PURE Simd;
                V128And "v128.and" None [V128 V128 => V128] PURE Simd;
                V128AndNot "v128.andnot" None [V128 V128 => V128] PURE Simd;
                V128Or "v128.or" None [V128 V128 => V128] PURE Simd;
                V128Xor "v128.xor" None [V128 V128 => V128] PURE Simd;
                V128Bitselect "v128.bitselect" None [V128 V128 V128 => V128] PURE Simd;
                V128AnyTrue "v128.any_true" None [V128 => I32] PURE Simd;
                I8x16Abs "i8x16.abs" None [V128 => V128] PURE Simd;
                I8x16Neg "i8x16.neg" None [V128 => V128] PURE Simd;
                I8x16Popcnt "i8x16.popcnt" None [V128 => V128] PURE Simd;
                I8x16AllTrue "i8x16.all_true" None [V128 => I32] PURE Simd;
                I8x16Bitmask "i8x16.bitmask" None [V128 => I32] PURE Simd;
                I8x16NarrowI16x8S "i8x16.narrow_i16x8_s" None [V128 V128 => V128] PURE Simd;
                I8x16NarrowI16x8U "i8x16.narrow_i16x8_u" None [V128 V128 => V128] PURE Simd;
                I8x16Shl "i8x16.shl" None [V128 I32 => V128] PURE Simd;
                I8x16ShrS "i8x16.shr_s" None [V128 I32 => V128] PURE Simd;
                I8x16ShrU "i8x16.shr_u" None [V128 I32 => V128] PURE Simd;
                I8x16Add "i8x16.add" None [V128 V128 => V128] PURE Simd;
                I8x16AddSatS "i8x16.add_sat_s" None [V128 V128 => V128] PURE Simd;
                I8x16AddSatU "i8x16.add_sat_u" None [V128 V128 => V128] PURE Simd;
                I8x16Sub "i8x16.sub" None [V128 V128 => V128] PURE Simd;
                I8x16SubSatS "i8x16.sub_sat_s" None [V128 V128 => V128] PURE Simd;
                I8x16SubSatU "i8x16.sub_sat_u" None [V128 V128 => V128] PURE Simd;
                I8x16MinS "i8x16.min_s" None [V128 V128 => V128] PURE Simd;
                I8x16MinU "i8x16.min_u" None [V128 V128 => V128] PURE Simd;
                I8x16MaxS "i8x16.max_s" None [V128 V128 => V128] PURE Simd;
                I8x16MaxU "i8x16.max_u" None [V128 V128 => V128] PURE Simd;
                I8x16AvgrU "i8x16.avgr_u" None [V128 V128 => V128] PURE Simd;
                I16x8ExtAddPairwiseI8x16S "i16x8.extadd_pairwise_i8x16_s" None [V128 => V128] PURE Simd;
                I16x8ExtAddPairwiseI8x16U "i16x8.extadd_pairwise_i8x16_u" None [V128 => V128] PURE Simd;
                I16x8Abs "i16x8.abs" None [V128 => V128] PURE Simd;
                I16x8Neg "i16x8.neg" None [V128 => V128] PURE Simd;
                I16x8Q15MulrSatS "i16x8.q15mulr_sat_s" None [V128 V128 => V128] PURE Simd;
                I16x8AllTrue "i16x8.all_true" None [V128 => I32] PURE Simd;
                I16x8Bitmask "i16x8.bitmask" None [V128 => I32] PURE Simd;
                I16x8NarrowI32x4S "i16x8.narrow_i32x4_s" None [V128 V128 => V128] PURE Simd;
                I16x8NarrowI32x4U "i16x8.narrow_i32x4_u" None [V128 V128 => V128] PURE Simd;
                I16x8ExtendLowI8x16S "i16x8.extend_low_i8x16_s" None [V128 => V128] PURE Simd;
                I16x8ExtendHighI8x16S "i16x8.extend_high_i8x16_s" None [V128 => V128] PURE Simd;
                I16x8ExtendLowI8x16U "i16x8.extend_low_i8x16_u" None [V128 => V128] PURE Simd;
                I16x8ExtendHighI8x16U "i16x8.extend_high_i8x16_u" None [V128 => V128] PURE Simd;
                I16x8Shl "i16x8.shl" None [V128 I32 => V128] PURE Simd;
                I16x8ShrS "i16x8.shr_s" None [V128 I32 => V128] PURE Simd;
                I16x8ShrU "i16x8.shr_u" None [V128 I32 => V128] PURE Simd;
                I16x8Add "i16x8.add" None [V128 V128 => V128] PURE Simd;
                I16x8AddSatS "i16x8.add_sat_s" None [V128 V128 => V128] PURE Simd;
                I16x8AddSatU "i16x8.add_sat_u" None [V128 V128 => V128] PURE Simd;
                I16x8Sub "i16x8.sub" None [V128 V128 => V128] PURE Simd;
                I16x8SubSatS "i16x8.sub_sat_s" None [V128 V128 => V128] PURE Simd;
                I16x8SubSatU "i16x8.sub_sat_u" None [V128 V128 => V128] PURE Simd;
                I16x8Mul "i16x8.mul" None [V128 V128 => V128] PURE Simd;
                I16x8MinS "i16x8.min_s" None [V128 V128 => V128] PURE Simd;
                I16x8MinU "i16x8.min_u" None [V128 V128 => V128] PURE Simd;
                I16x8MaxS "i16x8.max_s" None [V128 V128 => V128] PURE Simd;
                I16x8MaxU "i16x8.max_u" None [V128 V128 => V128] PURE Simd;
                I16x8AvgrU "i16x8.avgr_u" None [V128 V128 => V128] PURE Simd;
                I16x8ExtMulLowI8x16S "i16x8.extmul_low_i8x16_s" None [V128 V128 => V128] PURE Simd;
                I16x8ExtMulHighI8x16S "i16x8.extmul_high_i8x16_s" None [V128 V128 => V128] PURE Simd;
                I16x8ExtMulLowI8x16U "i16x8.extmul_low_i8x16_u" None [V128 V128 => V128] PURE Simd;
                I16x8ExtMulHighI8x16U "i16x8.extmul_high_i8x16_u" None [V128 V128 => V128] PURE Simd;
                I32x4ExtAddPairwiseI16x8S "i32x4.extadd_pairwise_i16x8_s" None [V128 => V128] PURE Simd;
                I32x4ExtAddPairwiseI16x8U "i32x4.extadd_pairwise_i16x8_u" None [V128 => V128] PURE Simd;
                I32x4Abs "i32x4.abs" None [V128 => V128] PURE Simd;
                I32x4Neg "i32x4.neg" None [V128 => V128] PURE Simd;
                I32x4AllTrue "i32x4.all_true" None [V128 => I32] PURE Simd;
                I32x4Bitmask "i32x4.bitmask" None [V128 => I32] PURE Simd;
                I32x4ExtendLowI16x8S "i32x4.extend_low_i16x8_s" None [V128 => V128] PURE Simd;
                I32x4ExtendHighI16x8S "i32x4.extend_high_i16x8_s" None [V128 => V128] PURE Simd;
                I32x4ExtendLowI16x8U "i32x4.extend_low_i16x8_u" None [V128 => V128] PURE Simd;
                I32x4ExtendHighI16x8U "i32x4.extend_high_i16x8_u" None [V128 => V128] PURE Simd;
                I32x4Shl "i32x4.shl" None [V128 I32 => V128] PURE Simd;
                I32x4ShrS "i32x4.shr_s" None [V128 I32 => V128] PURE Simd;
                I32x4ShrU "i32x4.shr_u" None [V128 I32 => V128] PURE Simd;
                I32x4Add "i32x4.add" None [V128 V128 => V128] PURE Simd;
                I32x4Sub "i32x4.sub" None [V128 V128 => V128] PURE Simd;
                I32x4Mul "i32x4.mul" None [V128 V128 => V128] PURE Simd;
                I32x4MinS "i32x4.min_s" None [V128 V128 => V128] PURE Simd;
                I32x4MinU "i32x4.min_u" None [V128 V128 => V128] PURE Simd;
                I32x4MaxS "i32x4.max_s" None [V128 V128 => V128] PURE Simd;
                I32x4MaxU "i32x4.max_u" None [V128 V128 => V128] PURE Simd;
                I32x4DotI16x8S "i32x4.dot_i16x8_s" None [V128 V128 => V128] PURE Simd;
                I32x4ExtMulLowI16x8S "i32x4.extmul_low_i16x8_s" None [V128 V128 => V128] PURE Simd;
                I32x4ExtMulHighI16x8S "i32x4.extmul_high_i16x8_s" None [V128 V128 => V128] PURE Simd;
                I32x4ExtMulLowI16x8U "i32x4.extmul_low_i16x8_u" None [V128 V128 => V128] PURE Simd;
                I32x4ExtMulHighI16x8U "i32x4.extmul_high_i16x8_u" None [V128 V128 => V128] PURE Simd;
                I64x2Abs "i64x2.abs" None [V128 => V128] PURE Simd;
                I64x2Neg "i64x2.neg" None [V128 => V128] PURE Simd;
                I64x2AllTrue "i64x2.all_true" None [V128 => I32] PURE Simd;
                I64x2Bitmask "i64x2.bitmask" None [V128 => I32] PURE Simd;
                I64x2ExtendLowI32x4S "i64x2.extend_low_i32x4_s" None [V128 => V128] PURE Simd;
                I64x2ExtendHighI32x4S "i64x2.extend_high_i32x4_s" None [V128 => V128] PURE Simd;
                I64x2ExtendLowI32x4U "i64x2.extend_low_i32x4_u" None [V128 => V128] PURE Simd;
                I64x2ExtendHighI32x4U "i64x2.extend_high_i32x4_u" None [V128 => V128] PURE Simd;
                I64x2Shl "i64x2.shl" None [V128 I32 => V128] PURE Simd;
                I64x2ShrS "i64x2.shr_s" None [V128 I32 => V128] PURE Simd;
                I64x2ShrU "i64x2.shr_u" None [V128 I32 => V128] PURE Simd;
                I64x2Add "i64x2.add" None [V128 V128 => V128] PURE Simd;
                I64x2Sub "i64x2.sub" None [V128 V128 => V128] PURE Simd;
                I64x2Mul "i64x2.mul" None [V128 V128 => V128] PURE Simd;
                I64x2ExtMulLowI32x4S "i64x2.extmul_low_i32x4_s" None [V128 V128 => V128] PURE Simd;
                I64x2ExtMulHighI32x4S "i64x2.extmul_high_i32x4_s" None [V128 V128 => V128] PURE Simd;
                I64x2ExtMulLowI32x4U "i64x2.extmul_low_i32x4_u" None [V128 V128 => V128] PURE Simd;
                I64x2ExtMulHighI32x4U "i64x2.extmul_high_i32x4_u" None [V128 V128 => V128] PURE Simd;
                F32x4Ceil "f32x4.ceil" None [V128 => V128] PURE Simd;
                F32x4Floor "f32x4.floor" None [V128 => V128] PURE Simd;
                F32x4Trunc "f32x4.trunc" None [V128 => V128] PURE Simd;
                F32x4Nearest "f32x4.nearest" None [V128 => V128] PURE Simd;
                F32x4Abs "f32x4.abs" None [V128 => V128] PURE Simd;
                F32x4Neg "f32x4.neg" None [V128 => V128] PURE Simd;
                F32x4Sqrt "f32x4.sqrt" None [V128 => V128] PURE Simd;
                F32x4Add "f32x4.add" None [V128 V128 => V128] PURE Simd;
                F32x4Sub "f32x4.sub" None [V128 V128 => V128] PURE Simd;
                F32x4Mul "f32x4.mul" None [V128 V128 => V128] PURE Simd;
                F32x4Div "f32x4.div" None [V128 V128 => V128] PURE Simd;
                F32x4Min "f32x4.min" None [V128 V128 => V128] PURE Simd;
                F32x4Max "f32x4.max" None [V128 V128 => V128] PURE Simd;
                F32x4PMin "f32x4.pmin" None [V128 V128 => V128] PURE Simd;
                F32x4PMax "f32x4.pmax" None [V128 V128 => V128] PURE Simd;
                F64x2Ceil "f64x2.ceil" None [V128 => V128] PURE Simd;
                F64x2Floor "f64x2.floor" None [V128 => V128] PURE Simd;
                F64x2Trunc "f64x2.trunc" None [V128 => V128] PURE Simd;
                F64x2Nearest "f64x2.nearest" None [V128 => V128] PURE Simd;
                F64x2Abs "f64x2.abs" None [V128 => V128] PURE Simd;
                F64x2Neg "f64x2.neg" None [V128 => V128] PURE Simd;
                F64x2Sqrt "f64x2.sqrt" None [V128 => V128] PURE Simd;
                F64x2Add "f64x2.add" None [V128 V128 => V128] PURE Simd;
                F64x2Sub "f64x2.sub" None [V128 V128 => V128] PURE Simd;
                F64x2Mul "f64x2.mul" None [V128 V128 => V128] PURE Simd;
                F64x2Div "f64x2.div" None [V128 V128 => V128] PURE Simd;
                F64x2Min "f64x2.min" None [V128 V128 => V128] PURE Simd;
                F64x2Max "f64x2.max" None [V128 V128 => V128] PURE Simd;
                F64x2PMin "f64x2.pmin" None [V128 V128 => V128] PURE Simd;
                F64x2PMax "f64x2.pmax" None [V128 V128 => V128] PURE Simd;
                I32x4TruncSatF32x4S "i32x4.trunc_sat_f32x4_s" None [V128 => V128] PURE Simd;
                I32x4TruncSatF32x4U "i32x4.trunc_sat_f32x4_u" None [V128 => V128] PURE Simd;
                F32x4ConvertI32x4S "f32x4.convert_i32x4_s" None [V128 => V128] PURE Simd;
                F32x4ConvertI32x4U "f32x4.convert_i32x4_u" None [V128 => V128] PURE Simd;
                I32x4TruncSatF64x2SZero "i32x4.trunc_sat_f64x2_s_zero" None [V128 => V128] PURE Simd;
                I32x4TruncSatF64x2UZero "i32x4.trunc_sat_f64x2_u_zero" None [V128 => V128] PURE Simd;
                F64x2ConvertLowI32x4S "f64x2.convert_low_i32x4_s" None [V128 => V128] PURE Simd;
                F64x2ConvertLowI32x4U "f64x2.convert_low_i32x4_u" None [V128 => V128] PURE Simd;
                F32x4DemoteF64x2Zero "f32x4.demote_f64x2_zero" None [V128 => V128] PURE Simd;
                F64x2PromoteLowF32x4 "f64x2.promote_low_f32x4" None [V128 => V128] PURE Simd;
                I8x16RelaxedSwizzle "i8x16.relaxed_swizzle" None [V128 V128 => V128] PURE RelaxedSimd;
                I32x4RelaxedTruncF32x4S "i32x4.relaxed_trunc_f32x4_s" None [V128 => V128] PURE RelaxedSimd;
                I32x4RelaxedTruncF32x4U "i32x4.relaxed_trunc_f32x4_u" None [V128 => V128] PURE RelaxedSimd;
                I32x4RelaxedTruncF64x2SZero "i32x4.relaxed_trunc_f64x2_s_zero" None [V128 => V128] PURE RelaxedSimd;
                I32x4RelaxedTruncF64x2UZero "i32x4.relaxed_trunc_f64x2_u_zero" None [V128 => V128] PURE RelaxedSimd;
                F32x4RelaxedMadd "f32x4.relaxed_madd" None [V128 V128 V128 => V128] PURE RelaxedSimd;
                F32x4RelaxedNmadd "f32x4.relaxed_nmadd" None [V128 V128 V128 => V128] PURE RelaxedSimd;
                F64x2RelaxedMadd "f64x2.relaxed_madd" None [V128 V128 V128 => V128] PURE RelaxedSimd;
                F64x2RelaxedNmadd "f64x2.relaxed_nmadd" None [V128 V128 V128 => V128] PURE RelaxedSimd;
                I8x16RelaxedLaneselect "i8x16.relaxed_laneselect" None [V128 V128 V128 => V128] PURE RelaxedSimd;
                I16x8RelaxedLaneselect "i16x8.relaxed_laneselect" None [V128 V128 V128 => V128] PURE RelaxedSimd;
                I32x4RelaxedLaneselect "i32x4.relaxed_laneselect" None [V128 V128 V128 => V128] PURE RelaxedSimd;
                I64x2RelaxedLaneselect "i64x2.relaxed_laneselect" None [V128 V128 V128 => V128] PURE RelaxedSimd;
                F32x4RelaxedMin "f32x4.relaxed_min" None [V128 V128 => V128] PURE RelaxedSimd;
                F32x4RelaxedMax "f32x4.relaxed_max" None [V128 V128 => V128] PURE RelaxedSimd;
                F64x2RelaxedMin "f64x2.relaxed_min" None [V128 V128 => V128] PURE RelaxedSimd;
                F64x2RelaxedMax "f64x2.relaxed_max" None [V128 V128 => V128] PURE RelaxedSimd;
                I16x8RelaxedQ15mulrS "i16x8.relaxed_q15mulr_s" None [V128 V128 => V128] PURE RelaxedSimd;
                I16x8RelaxedDotI8x16I7x16S "i16x8.relaxed_dot_i8x16_i7x16_s" None [V128 V128 => V128] PURE RelaxedSimd;
                I32x4RelaxedDotI8x16I7x16AddS "i32x4.relaxed_dot_i8x16_i7x16_add_s" None [V128 V128 V128 => V128] PURE RelaxedSimd;
                RefEq "ref.eq" None [..] COMMUTES Gc;
                RefIsNull "ref.is_null" None [..] PURE ReferenceTypes;
                RefAsNonNull "ref.as_non_null" None [..] TRAPS FunctionReferences;
                RefI31 "ref.i31" None [..] PURE Gc;
                I31GetS "i31.get_s" None [..] TRAPS Gc;
                I31GetU "i31.get_u" None [..] TRAPS Gc;
                AnyConvertExtern "any.convert_extern" None [..] PURE Gc;
                ExternConvertAny "extern.convert_any" None [..] PURE Gc;
                ArrayLen "array.len" None [..] TRAPS Gc;
                AtomicFence "atomic.fence" None [=>] ATOMIC Threads;
            }
            memory {
                I32Load "i32.load" Access(4) [Addr => I32] LOAD Core;
                I64Load "i64.load" Access(8) [Addr => I64] LOAD Core;
                F32Load "f32.load" Access(4) [Addr => F32] LOAD Core;
                F64Load "f64.load" Access(8) [Addr => F64] LOAD Core;
                I32Load8S "i32.load8_s" Access(1) [Addr => I32] LOAD Core;
                I32Load8U "i32.load8_u" Access(1) [Addr => I32] LOAD Core;
                I32Load16S "i32.load16_s" Access(2) [Addr => I32] LOAD Core;
                I32Load16U "i32.load16_u" Access(2) [Addr => I32] LOAD Core;
                I64Load8S "i64.load8_s" Access(1) [Addr => I64] LOAD Core;
                I64Load8U "i64.load8_u" Access(1) [Addr => I64] LOAD Core;
                I64Load16S "i64.load16_s" Access(2) [Addr => I64] LOAD Core;
                I64Load16U "i64.load16_u" Access(2) [Addr => I64] LOAD Core;
                I64Load32S "i64.load32_s" Access(4) [Addr => I64] LOAD Core;
                I64Load32U "i64.load32_u" Access(4) [Addr => I64] LOAD Core;
                I32Store "i32.store" Access(4) [Addr I32 => ] STORE Core;
                I64Store "i64.store" Access(8) [Addr I64 => ] STORE Core;
                F32Store "f32.store" Access(4) [Addr F32 => ] STORE Core;
                F64Store "f64.store" Access(8) [Addr F64 => ] STORE Core;
                I32Store8 "i32.store8" Access(1) [Addr I32 => ] STORE Core;
                I32Store16 "i32.store16" Access(2) [Addr I32 => ] STORE Core;
                I64Store8 "i64.store8" Access(1) [Addr I64 => ] STORE Core;
                I64Store16 "i64.store16" Access(2) [Addr I64 => ] STORE Core;
                I64Store32 "i64.store32" Access(4) [Addr I64 => ] STORE Core;
                MemoryAtomicNotify "memory.atomic.notify" Access(4) [Addr I32 => I32] ATOMIC Threads;
                MemoryAtomicWait32 "memory.atomic.wait32" Access(4) [Addr I32 I64 => I32] ATOMIC Threads;
                MemoryAtomicWait64 "memory.atomic.wait64" Access(8) [Addr I64 I64 => I32] ATOMIC Threads;
                I32AtomicLoad "i32.atomic.load" Access(4) [Addr => I32] ATOMIC Threads;
                I64AtomicLoad "i64.atomic.load" Access(8) [Addr => I64] ATOMIC Threads;
                I32AtomicLoad8U "i32.atomic.load8_u" Access(1) [Addr => I32] ATOMIC Threads;
                I32AtomicLoad16U "i32.atomic.load16_u" Access(2) [Addr => I32] ATOMIC Threads;
                I64AtomicLoad8U "i64.atomic.load8_u" Access(1) [Addr => I64] ATOMIC Threads;
                I64AtomicLoad16U "i64.atomic.load16_u" Access(2) [Addr => I64] ATOMIC Threads;
                I64AtomicLoad32U "i64.atomic.load32_u" Access(4) [Addr => I64] ATOMIC Threads;
                I32AtomicStore "i32.atomic.store" Access(4) [Addr I32 => ] ATOMIC Threads;
                I64AtomicStore "i64.atomic.store" Access(8) [Addr I64 => ] ATOMIC Threads;
                I32AtomicStore8 "i32.atomic.store8" Access(1) [Addr I32 => ] ATOMIC Threads;
                I32AtomicStore16 "i32.atomic.store16" Access(2) [Addr I32 => ] ATOMIC Threads;
                I64AtomicStore8 "i64.atomic.store8" Access(1) [Addr I64 => ] ATOMIC Threads;
                I64AtomicStore16 "i64.atomic.store16" Access(2) [Addr I64 => ] ATOMIC Threads;
                I64AtomicStore32 "i64.atomic.store32" Access(4) [Addr I64 => ] ATOMIC Threads;
                I32AtomicRmwAdd "i32.atomic.rmw.add" Access(4) [Addr I32 => I32] ATOMIC Threads;
                I64AtomicRmwAdd "i64.atomic.rmw.add" Access(8) [Addr I64 => I64] ATOMIC Threads;
                I32AtomicRmw8AddU "i32.atomic.rmw8.add_u" Access(1) [Addr I32 => I32] ATOMIC Threads;
                I32AtomicRmw16AddU "i32.atomic.rmw16.add_u" Access(2) [Addr I32 => I32] ATOMIC Threads;
                I64AtomicRmw8AddU "i64.atomic.rmw8.add_u" Access(1) [Addr I64 => I64] ATOMIC Threads;
                I64AtomicRmw16AddU "i64.atomic.rmw16.add_u" Access(2) [Addr I64 => I64] ATOMIC Threads;
                I64AtomicRmw32AddU "i64.atomic.rmw32.add_u" Access(4) [Addr I64 => I64] ATOMIC Threads;
                I32AtomicRmwSub "i32.atomic.rmw.sub" Access(4) [Addr I32 => I32] ATOMIC Threads;
                I64AtomicRmwSub "i64.atomic.rmw.sub" Access(8) [Addr I64 => I64] ATOMIC Threads;
                I32AtomicRmw8SubU "i32.atomic.rmw8.sub_u" Access(1) [Addr I32 => I32] ATOMIC Threads;
                I32AtomicRmw16SubU "i32.atomic.rmw16.sub_u" Access(2) [Addr I32 => I32] ATOMIC Threads;
                I64AtomicRmw8SubU "i64.atomic.rmw8.sub_u" Access(1) [Addr I64 => I64] ATOMIC Threads;
                I64AtomicRmw16SubU "i64.atomic.rmw16.sub_u" Access(2) [Addr I64 => I64] ATOMIC Threads;
                I64AtomicRmw32SubU "i64.atomic.rmw32.sub_u" Access(4) [Addr I64 => I64] ATOMIC Threads;
                I32AtomicRmwAnd "i32.atomic.rmw.and" Access(4) [Addr I32 => I32] ATOMIC Threads;
                I64AtomicRmwAnd "i64.atomic.rmw.and" Access(8) [Addr I64 => I64] ATOMIC Threads;
                I32AtomicRmw8AndU "i32.atomic.rmw8.and_u" Access(1) [Addr I32 => I32] ATOMIC Threads;
                I32AtomicRmw16AndU "i32.atomic.rmw16.and_u" Access(2) [Addr I32 => I32] ATOMIC Threads;
                I64AtomicRmw8AndU "i64.atomic.rmw8.and_u" Access(1) [Addr I64 => I64] ATOMIC Threads;
                I64AtomicRmw16AndU "i64.atomic.rmw16.and_u" Access(2) [Addr I64 => I64] ATOMIC Threads;
                I64AtomicRmw32AndU "i64.atomic.rmw32.and_u" Access(4) [Addr I64 => I64] ATOMIC Threads;
                I32AtomicRmwOr "i32.atomic.rmw.or" Access(4) [Addr I32 => I32] ATOMIC Threads;
                I64AtomicRmwOr "i64.atomic.rmw.or" Access(8) [Addr I64 => I64] ATOMIC Threads;
                I32AtomicRmw8OrU "i32.atomic.rmw8.or_u" Access(1) [Addr I32 => I32] ATOMIC Threads;
                I32AtomicRmw16OrU "i32.atomic.rmw16.or_u" Access(2) [Addr I32 => I32] ATOMIC Threads;
                I64AtomicRmw8OrU "i64.atomic.rmw8.or_u" Access(1) [Addr I64 => I64] ATOMIC Threads;
                I64AtomicRmw16OrU "i64.atomic.rmw16.or_u" Access(2) [Addr I64 => I64] ATOMIC Threads;
                I64AtomicRmw32OrU "i64.atomic.rmw32.or_u" Access(4) [Addr I64 => I64] ATOMIC Threads;
                I32AtomicRmwXor "i32.atomic.rmw.xor" Access(4) [Addr I32 => I32] ATOMIC Threads;
                I64AtomicRmwXor "i64.atomic.rmw.xor" Access(8) [Addr I64 => I64] ATOMIC Threads;
                I32AtomicRmw8XorU "i32.atomic.rmw8.xor_u" Access(1) [Addr I32 => I32] ATOMIC Threads;
                I32AtomicRmw16XorU "i32.atomic.rmw16.xor_u" Access(2) [Addr I32 => I32] ATOMIC Threads;
                I64AtomicRmw8XorU "i64.atomic.rmw8.xor_u" Access(1) [Addr I64 => I64] ATOMIC Threads;
                I64AtomicRmw16XorU "i64.atomic.rmw16.xor_u" Access(2) [Addr I64 => I64] ATOMIC Threads;
                I64AtomicRmw32XorU "i64.atomic.rmw32.xor_u" Access(4) [Addr I64 => I64] ATOMIC Threads;
                I32AtomicRmwXchg "i32.atomic.rmw.xchg" Access(4) [Addr I32 => I32] ATOMIC Threads;
                I64AtomicRmwXchg "i64.atomic.rmw.xchg" Access(8) [Addr I64 => I64] ATOMIC Threads;
                I32AtomicRmw8XchgU "i32.atomic.rmw8.xchg_u" Access(1) [Addr I32 => I32] ATOMIC Threads;
                I32AtomicRmw16XchgU "i32.atomic.rmw16.xchg_u" Access(2) [Addr I32 => I32] ATOMIC Threads;
                I64AtomicRmw8XchgU "i64.atomic.rmw8.xchg_u" Access(1) [Addr I64 => I64] ATOMIC Threads;
                I64AtomicRmw16XchgU "i64.atomic.rmw16.xchg_u" Access(2) [Addr I64 => I64] ATOMIC Threads;
                I64AtomicRmw32XchgU "i64.atomic.rmw32.xchg_u" Access(4) [Addr I64 => I64] ATOMIC Threads;
                I32AtomicRmwCmpxchg "i32.atomic.rmw.cmpxchg" Access(4) [Addr I32 I32 => I32] ATOMIC Threads;
                I64AtomicRmwCmpxchg "i64.atomic.rmw.cmpxchg" Access(8) [Addr I64 I64 => I64] ATOMIC Threads;
                I32AtomicRmw8CmpxchgU "i32.atomic.rmw8.cmpxchg_u" Access(1) [Addr I32 I32 => I32] ATOMIC Threads;
                I32AtomicRmw16CmpxchgU "i32.atomic.rmw16.cmpxchg_u" Access(2) [Addr I32 I32 => I32] ATOMIC Threads;
                I64AtomicRmw8CmpxchgU "i64.atomic.rmw8.cmpxchg_u" Access(1) [Addr I64 I64 => I64] ATOMIC Threads;
                I64AtomicRmw16CmpxchgU "i64.atomic.rmw16.cmpxchg_u" Access(2) [Addr I64 I64 => I64] ATOMIC Threads;
                I64AtomicRmw32CmpxchgU "i64.atomic.rmw32.cmpxchg_u" Access(4) [Addr I64 I64 => I64] ATOMIC Threads;
                V128Load "v128.load" Access(16) [Addr => V128] LOAD Simd;
                V128Load8x8S "v128.load8x8_s" Access(8) [Addr => V128] LOAD Simd;
                V128Load8x8U "v128.load8x8_u" Access(8) [Addr => V128] LOAD Simd;
                V128Load16x4S "v128.load16x4_s" Access(8) [Addr => V128] LOAD Simd;
                V128Load16x4U "v128.load16x4_u" Access(8) [Addr => V128] LOAD Simd;
                V128Load32x2S "v128.load32x2_s" Access(8) [Addr => V128] LOAD Simd;
                V128Load32x2U "v128.load32x2_u" Access(8) [Addr => V128] LOAD Simd;
                V128Load8Splat "v128.load8_splat" Access(1) [Addr => V128] LOAD Simd;
                V128Load16Splat "v128.load16_splat" Access(2) [Addr => V128] LOAD Simd;
                V128Load32Splat "v128.load32_splat" Access(4) [Addr => V128] LOAD Simd;
                V128Load64Splat "v128.load64_splat" Access(8) [Addr => V128] LOAD Simd;
                V128Load32Zero "v128.load32_zero" Access(4) [Addr => V128] LOAD Simd;
                V128Load64Zero "v128.load64_zero" Access(8) [Addr => V128] LOAD Simd;
                V128Store "v128.store" Access(16) [Addr V128 => ] STORE Simd;
            }
            memory_lane {
                V128Load8Lane "v128.load8_lane" AccessLane(1) [Addr V128 => V128] LOAD Simd;
                V128Load16Lane "v128.load16_lane" AccessLane(2) [Addr V128 => V128] LOAD Simd;
                V128Load32Lane "v128.load32_lane" AccessLane(4) [Addr V128 => V128] LOAD Simd;
                V128Load64Lane "v128.load64_lane" AccessLane(8) [Addr V128 => V128] LOAD Simd;
                V128Store8Lane "v128.store8_lane" AccessLane(1) [Addr V128 => ] STORE Simd;
                V128Store16Lane "v128.store16_lane" AccessLane(2) [Addr V128 => ] STORE Simd;
                V128Store32Lane "v128.store32_lane" AccessLane(4) [Addr V128 => ] STORE Simd;
                V128Store64Lane "v128.store64_lane" AccessLane(8) [Addr V128 => ] STORE Simd;
            }
            lane {
                I8x16ExtractLaneS "i8x16.extract_lane_s" Lane(16) [V128 => I32] PURE Simd;
                I8x16ExtractLaneU "i8x16.extract_lane_u" Lane(16) [V128 => I32] PURE Simd;
                I8x16ReplaceLane "i8x16.replace_lane" Lane(16) [V128 I32 => V128] PURE Simd;
                I16x8ExtractLaneS "i16x8.extract_lane_s" Lane(8) [V128 => I32] PURE Simd;
                I16x8ExtractLaneU "i16x8.extract_lane_u" Lane(8) [V128 => I32] PURE Simd;
                I16x8ReplaceLane "i16x8.replace_lane" Lane(8) [V128 I32 => V128] PURE Simd;
                I32x4ExtractLane "i32x4.extract_lane" Lane(4) [V128 => I32] PURE Simd;
                I32x4ReplaceLane "i32x4.replace_lane" Lane(4) [V128 I32 => V128] PURE Simd;
                I64x2ExtractLane "i64x2.extract_lane" Lane(2) [V128 => I64] PURE Simd;
                I64x2ReplaceLane "i64x2.replace_lane" Lane(2) [V128 I64 => V128] PURE Simd;
                F32x4ExtractLane "f32x4.extract_lane" Lane(4) [V128 => F32] PURE Simd;
                F32x4ReplaceLane "f32x4.replace_lane" Lane(4) [V128 F32 => V128] PURE Simd;
                F64x2ExtractLane "f64x2.extract_lane" Lane(2) [V128 => F64] PURE Simd;
                F64x2ReplaceLane "f64x2.replace_lane" Lane(2) [V128 F64 => V128] PURE Simd;
            }
            indexed {
                Const "const" Const [..] FLOATING Core;
                Select "select" Type [..] PURE Core;
                I8x16Shuffle "i8x16.shuffle" Const [V128 V128 => V128] PURE Simd;
                Call "call" Func [..] CALL Core;
                CallRef "call_ref" Def [..] CALL FunctionReferences;
                CallIndirect "call_indirect" Indirect [..] CALL Core;
                GlobalGet "global.get" Global [..] GLOBAL_GET Core;
                GlobalSet "global.set" Global [..] GLOBAL_SET Core;
                MemorySize "memory.size" Memory [=> Addr] MEMORY_SIZE Core;
                MemoryGrow "memory.grow" Memory [Addr => Addr] STORE Core;
                MemoryFill "memory.fill" Memory [Addr I32 Addr =>] STORE BulkMemory;
                MemoryCopy "memory.copy" MemoryPair [..] STORE BulkMemory;
                MemoryInit "memory.init" MemoryData [Addr I32 I32 =>] STORE BulkMemory;
                DataDrop "data.drop" Data [=>] TABLE_SET BulkMemory;
                TableGet "table.get" Table [..] TABLE_GET ReferenceTypes;
                TableSet "table.set" Table [..] TABLE_SET ReferenceTypes;
                TableSize "table.size" Table [=> Addr] TABLE_SIZE ReferenceTypes;
                TableGrow "table.grow" Table [..] TABLE_SET ReferenceTypes;
                TableFill "table.fill" Table [..] TABLE_SET ReferenceTypes;
                TableCopy "table.copy" TablePair [..] TABLE_SET BulkMemory;
                TableInit "table.init" TableElem [Addr I32 I32 =>] TABLE_SET BulkMemory;
                ElemDrop "elem.drop" Elem [=>] TABLE_SET BulkMemory;
                RefNull "ref.null" Type [..] FLOATING ReferenceTypes;
                RefFunc "ref.func" Func [..] PURE ReferenceTypes;
                RefTest "ref.test" Type [..] PURE Gc;
                RefCast "ref.cast" Type [..] TRAPS Gc;
                StructNew "struct.new" Def [..] NEW Gc;
                StructNewDefault "struct.new_default" Def [..] NEW Gc;
                StructGet "struct.get" Field [..] FIELD_GET Gc;
                StructGetS "struct.get_s" Field [..] FIELD_GET Gc;
                StructGetU "struct.get_u" Field [..] FIELD_GET Gc;
                StructSet "struct.set" Field [..] FIELD_SET Gc;
                ArrayNew "array.new" Def [..] NEW_SIZED Gc;
                ArrayNewDefault "array.new_default" Def [..] NEW_SIZED Gc;
                ArrayNewFixed "array.new_fixed" Def [..] NEW Gc;
                ArrayNewData "array.new_data" DefData [..] NEW_SIZED Gc;
                ArrayNewElem "array.new_elem" DefElem [..] NEW_SIZED Gc;
                ArrayGet "array.get" Def [..] ELEMENT_GET Gc;
                ArrayGetS "array.get_s" Def [..] ELEMENT_GET Gc;
                ArrayGetU "array.get_u" Def [..] ELEMENT_GET Gc;
                ArraySet "array.set" Def [..] ELEMENT_SET Gc;
                ArrayFill "array.fill" Def [..] ELEMENT_SET Gc;
                ArrayCopy "array.copy" DefPair [..] ELEMENT_SET Gc;
                ArrayInitData "array.init_data" DefData [..] ELEMENT_SET Gc;
                ArrayInitElem "array.init_elem" DefElem [..] ELEMENT_SET Gc;
            }
            mir {
                /// Goes along the only edge.
                Jump "jump" None [=>] TERMINATOR Core;
                /// Takes the first edge if the operand is not zero, else the second.
                Branch "branch" None [I32 =>] TERMINATOR Core;
                /// Takes the edge that the operand numbers; the last edge also takes every larger number.
                Switch "switch" None [I32 =>] TERMINATOR Core;
                /// Returns the operands.
                Return "return" None [..] TERMINATOR Core;
                /// Traps.
                Unreachable "unreachable" None [=>] TERMINATOR Core;
                /// A tail call.
                ReturnCall "return_call" Func [..] TERMINATOR TailCall;
                /// A tail call of the last operand.
                ReturnCallRef "return_call_ref" Def [..] TERMINATOR TailCall;
                /// A tail call of the table entry that the last operand numbers.
                ReturnCallIndirect "return_call_indirect" Indirect [..] TERMINATOR TailCall;
                /// Throws the operands; its edges, if any, are handlers.
                Throw "throw" Tag [..] TERMINATOR Exceptions;
                /// Throws a caught exception again; its edges, if any, are handlers.
                ThrowRef "throw_ref" None [..] TERMINATOR Exceptions;
                /// Panics. Removed by `legalize`.
                Panic "panic" Panic [=>] TERMINATOR Core;
                /// A block parameter. It is listed in the block's `params`, never among its instructions.
                Param "param" None [..] PINNED Core;
                /// One result of a call with several. Picks directly follow their call; unused ones may be missing.
                Pick "pick" Index [..] PINNED Core;
                /// Stands for its operand until `Body::resolve_aliases` runs. Never seen between passes.
                Alias "alias" None [..] PINNED Core;
                /// An address inside a static. Removed by `legalize`.
                StaticAddr "static_addr" Static [=> I32] FLOATING Core;
                /// An address inside a stack slot. Removed by `legalize`.
                SlotAddr "slot_addr" Slot [=> I32] FLOATING Core;
                /// The first address above the statics and the stack. Removed by `legalize`.
                HeapBase "heap_base" None [=> I32] FLOATING Core;
                /// Adds numbers whose sum is known to fit the type where the op stands. Removed by `legalize`.
                AddExact "add_exact" Int [..] PINNED Core;
                /// Subtracts numbers whose difference is known to fit the type where the op stands. Removed by `legalize`.
                SubExact "sub_exact" Int [..] PINNED Core;
                /// Multiplies numbers whose product is known to fit the type where the op stands. Removed by `legalize`.
                MulExact "mul_exact" Int [..] PINNED Core;
                /// Yields its operand, which is known to be in the range of the type. Removed by `legalize`.
                Narrow "narrow" Int [I32 => I32] PINNED Core;
                /// Adds, or panics if the sum does not fit the type.
                AddSafe "add_safe" Int [..] CHECK Core;
                /// Subtracts, or panics if the difference does not fit the type.
                SubSafe "sub_safe" Int [..] CHECK Core;
                /// Multiplies, or panics if the product does not fit the type.
                MulSafe "mul_safe" Int [..] CHECK Core;
                /// Converts from the first integer type to the second, or panics if the value does not fit.
                IntCastSafe "intcast_safe" IntPair [..] CHECK Core;
                /// Truncates an `f32` or `f64` to the integer type, or panics if it is NaN or does not fit.
                FloatCastSafe "floatcast_safe" Int [..] CHECK Core;
                /// Casts a reference, or panics.
                CastSafe "cast_safe" Type [..] CHECK Gc;
                /// Gives its operand a non-nullable type, or panics.
                CheckNull "check_null" None [..] CHECK FunctionReferences;
                /// Panics if the operand is zero.
                CheckDivisor "check_divisor" Int [..] CHECK Core;
                /// Panics if the operands are the signed type's minimum and -1.
                CheckQuotient "check_quotient" Int [..] CHECK Core;
                /// Panics unless `0 <= count < width`. The count has the given type; the width is a `u32`.
                CheckShift "check_shift" Int [..] CHECK Core;
                /// Panics unless `0 <= index < length`. The index has the given type; the length is a `u32`.
                CheckBounds "check_bounds" Int [..] CHECK Core;
                /// Panics unless `0 <= start <= end <= length`. The bounds have the given types; the length is a `u32`.
                CheckSlice "check_slice" IntPair [..] CHECK Core;
                /// Panics if the operand is zero.
                Check "check" Panic [I32 =>] CHECK Core;
                /// What `legalize` makes of a check: if the first operand is not zero, calls a function that never returns
                /// with the other operands, of which the first is the constant number of the site.
                PanicIf "panic_if" Func [..] PANIC_IF Core;
            }
        }
    };
}
