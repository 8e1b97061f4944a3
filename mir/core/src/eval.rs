//! The meaning of each scalar op, for compile-time evaluation and for constant folding.

use crate::*;

/// Why an op yields no constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A check fails.
    Panic(PanicKind),
    /// WebAssembly traps.
    Trap,
    /// The op is not one that can be evaluated.
    Unknown,
}

/// What a check that passes yields when it has no result.
const NOTHING: Const = Const::I32(0);

/// Applies `op` to constants. A check without a result yields zero, and a computed NaN is the canonical one.
pub fn eval(op: Op, imm: Imm, args: &[Const]) -> Result<Const, Fault> {
    use Const::*;
    if op.effects().is_check() {
        return check(op, imm, args);
    }
    match (op, args) {
        (Op::Select, &[then, otherwise, I32(condition)]) => Ok(if condition != 0 { then } else { otherwise }),
        (_, &[I32(a), I32(b)]) => binary_i32(op, a, b),
        (_, &[I64(a), I64(b)]) => binary_i64(op, a, b),
        (_, &[F32(a), F32(b)]) => binary_f32(op, f32::from_bits(a), f32::from_bits(b)),
        (_, &[F64(a), F64(b)]) => binary_f64(op, f64::from_bits(a), f64::from_bits(b)),
        (_, &[I32(a)]) => unary_i32(op, a),
        (_, &[I64(a)]) => unary_i64(op, a),
        (_, &[F32(a)]) => unary_f32(op, f32::from_bits(a)),
        (_, &[F64(a)]) => unary_f64(op, f64::from_bits(a)),
        _ => Err(Fault::Unknown),
    }
}

fn check(op: Op, imm: Imm, args: &[Const]) -> Result<Const, Fault> {
    use PanicKind::*;
    let int = |ty: IntType, index: usize| args.get(index).and_then(|&arg| ty.value_of(arg)).ok_or(Fault::Unknown);
    let require = |holds: bool, kind| if holds { Ok(NOTHING) } else { Err(Fault::Panic(kind)) };
    let fit = |ty: IntType, value: Option<i128>, kind| {
        value.filter(|&value| ty.fits(value)).map(|value| ty.constant(value)).ok_or(Fault::Panic(kind))
    };
    let length = IntType::U32;
    match (op, imm) {
        (Op::AddSafe, Imm::Int(ty)) => fit(ty, Some(int(ty, 0)? + int(ty, 1)?), IntegerOverflow),
        (Op::SubSafe, Imm::Int(ty)) => fit(ty, Some(int(ty, 0)? - int(ty, 1)?), IntegerOverflow),
        (Op::MulSafe, Imm::Int(ty)) => fit(ty, int(ty, 0)?.checked_mul(int(ty, 1)?), IntegerOverflow),
        (Op::IntCastSafe, Imm::IntPair(from, to)) => fit(to, Some(int(from, 0)?), CastOutOfRange),
        (Op::FloatCastSafe, Imm::Int(ty)) => {
            let value = args.first().and_then(|arg| arg.as_float()).ok_or(Fault::Unknown)?;
            fit(ty, (!value.is_nan()).then_some(value as i128), CastOutOfRange)
        }
        (Op::CheckDivisor, Imm::Int(ty)) => require(int(ty, 0)? != 0, DivisionByZero),
        (Op::CheckQuotient, Imm::Int(ty)) => {
            require(int(ty, 0)? != ty.min_value() || int(ty, 1)? != -1, IntegerOverflow)
        }
        (Op::CheckShift, Imm::Int(ty)) => require((0..int(length, 1)?).contains(&int(ty, 0)?), ShiftOutOfRange),
        (Op::CheckBounds, Imm::Int(ty)) => require((0..int(length, 1)?).contains(&int(ty, 0)?), IndexOutOfBounds),
        (Op::CheckSlice, Imm::IntPair(start, end)) => {
            require([0, int(start, 0)?, int(end, 1)?, int(length, 2)?].is_sorted(), SliceOutOfBounds)
        }
        (Op::Check, Imm::Panic(panic)) => {
            require(int(length, 0)? != 0, if let Panic::Kind(kind) = panic { kind } else { Explicit })
        }
        _ => Err(Fault::Unknown),
    }
}

fn flag(holds: bool) -> Const {
    Const::I32(holds.into())
}

macro_rules! integer_ops {
    ($name:ident, $wrap:ident, $signed:ty, $unsigned:ty, $add:ident $sub:ident $mul:ident $div_s:ident $div_u:ident
     $rem_s:ident $rem_u:ident $and:ident $or:ident $xor:ident $shl:ident $shr_s:ident $shr_u:ident $rotl:ident
     $rotr:ident $eq:ident $ne:ident $lt_s:ident $lt_u:ident $gt_s:ident $gt_u:ident $le_s:ident $le_u:ident
     $ge_s:ident $ge_u:ident) => {
        fn $name(op: Op, a: $signed, b: $signed) -> Result<Const, Fault> {
            let (ua, ub) = (a as $unsigned, b as $unsigned);
            Ok(Const::$wrap(match op {
                Op::$add => a.wrapping_add(b),
                Op::$sub => a.wrapping_sub(b),
                Op::$mul => a.wrapping_mul(b),
                Op::$div_s => a.checked_div(b).ok_or(Fault::Trap)?,
                Op::$div_u => ua.checked_div(ub).ok_or(Fault::Trap)? as $signed,
                Op::$rem_s => (b != 0).then(|| a.wrapping_rem(b)).ok_or(Fault::Trap)?,
                Op::$rem_u => ua.checked_rem(ub).ok_or(Fault::Trap)? as $signed,
                Op::$and => a & b,
                Op::$or => a | b,
                Op::$xor => a ^ b,
                Op::$shl => a.wrapping_shl(b as u32),
                Op::$shr_s => a.wrapping_shr(b as u32),
                Op::$shr_u => ua.wrapping_shr(b as u32) as $signed,
                Op::$rotl => a.rotate_left(b as u32),
                Op::$rotr => a.rotate_right(b as u32),
                Op::$eq => return Ok(flag(a == b)),
                Op::$ne => return Ok(flag(a != b)),
                Op::$lt_s => return Ok(flag(a < b)),
                Op::$lt_u => return Ok(flag(ua < ub)),
                Op::$gt_s => return Ok(flag(a > b)),
                Op::$gt_u => return Ok(flag(ua > ub)),
                Op::$le_s => return Ok(flag(a <= b)),
                Op::$le_u => return Ok(flag(ua <= ub)),
                Op::$ge_s => return Ok(flag(a >= b)),
                Op::$ge_u => return Ok(flag(ua >= ub)),
                _ => return Err(Fault::Unknown),
            }))
        }
    };
}

integer_ops!(binary_i32, I32, i32, u32, I32Add I32Sub I32Mul I32DivS I32DivU I32RemS I32RemU I32And I32Or I32Xor I32Shl
    I32ShrS I32ShrU I32Rotl I32Rotr I32Eq I32Ne I32LtS I32LtU I32GtS I32GtU I32LeS I32LeU I32GeS I32GeU);
integer_ops!(binary_i64, I64, i64, u64, I64Add I64Sub I64Mul I64DivS I64DivU I64RemS I64RemU I64And I64Or I64Xor I64Shl
    I64ShrS I64ShrU I64Rotl I64Rotr I64Eq I64Ne I64LtS I64LtU I64GtS I64GtU I64LeS I64LeU I64GeS I64GeU);

fn computed_f32(value: f32) -> Const {
    Const::F32(if value.is_nan() { 0x7FC0_0000 } else { value.to_bits() })
}

fn computed_f64(value: f64) -> Const {
    Const::F64(if value.is_nan() { 0x7FF8 << 48 } else { value.to_bits() })
}

macro_rules! float_ops {
    ($binary:ident $unary:ident, $wrap:ident, $computed:ident, $float:ty, $add:ident $sub:ident $mul:ident $div:ident
     $min:ident $max:ident $copysign:ident $eq:ident $ne:ident $lt:ident $gt:ident $le:ident $ge:ident, $abs:ident
     $neg:ident $ceil:ident $floor:ident $trunc:ident $nearest:ident $sqrt:ident) => {
        fn $binary(op: Op, a: $float, b: $float) -> Result<Const, Fault> {
            Ok(match op {
                Op::$add => $computed(a + b),
                Op::$sub => $computed(a - b),
                Op::$mul => $computed(a * b),
                Op::$div => $computed(a / b),
                Op::$min | Op::$max if a.is_nan() || b.is_nan() => $computed(<$float>::NAN),
                Op::$min => $computed(std::cmp::min_by(a, b, <$float>::total_cmp)),
                Op::$max => $computed(std::cmp::max_by(a, b, <$float>::total_cmp)),
                Op::$copysign => Const::$wrap(a.copysign(b).to_bits()),
                Op::$eq => flag(a == b),
                Op::$ne => flag(a != b),
                Op::$lt => flag(a < b),
                Op::$gt => flag(a > b),
                Op::$le => flag(a <= b),
                Op::$ge => flag(a >= b),
                _ => return Err(Fault::Unknown),
            })
        }

        fn $unary(op: Op, a: $float) -> Result<Const, Fault> {
            Ok(match op {
                Op::$abs => Const::$wrap(a.abs().to_bits()),
                Op::$neg => Const::$wrap((-a).to_bits()),
                Op::$ceil => $computed(a.ceil()),
                Op::$floor => $computed(a.floor()),
                Op::$trunc => $computed(a.trunc()),
                Op::$nearest => $computed(a.round_ties_even()),
                Op::$sqrt => $computed(a.sqrt()),
                Op::I32ReinterpretF32 => Const::I32(a.to_bits() as i32),
                Op::I64ReinterpretF64 => Const::I64(a.to_bits() as i64),
                _ => return convert_float(op, a.into()),
            })
        }
    };
}

float_ops!(binary_f32 unary_f32, F32, computed_f32, f32, F32Add F32Sub F32Mul F32Div F32Min F32Max F32Copysign F32Eq
    F32Ne F32Lt F32Gt F32Le F32Ge, F32Abs F32Neg F32Ceil F32Floor F32Trunc F32Nearest F32Sqrt);
float_ops!(binary_f64 unary_f64, F64, computed_f64, f64, F64Add F64Sub F64Mul F64Div F64Min F64Max F64Copysign F64Eq
    F64Ne F64Lt F64Gt F64Le F64Ge, F64Abs F64Neg F64Ceil F64Floor F64Trunc F64Nearest F64Sqrt);

fn convert_float(op: Op, a: f64) -> Result<Const, Fault> {
    let exact = |ty: IntType| (!a.is_nan() && ty.fits(a as i128)).then(|| ty.constant(a as i128)).ok_or(Fault::Trap);
    match op {
        Op::F32DemoteF64 => Ok(computed_f32(a as f32)),
        Op::F64PromoteF32 => Ok(computed_f64(a)),
        Op::I32TruncF32S | Op::I32TruncF64S => exact(IntType::I32),
        Op::I32TruncF32U | Op::I32TruncF64U => exact(IntType::U32),
        Op::I64TruncF32S | Op::I64TruncF64S => exact(IntType::I64),
        Op::I64TruncF32U | Op::I64TruncF64U => exact(IntType::U64),
        Op::I32TruncSatF32S | Op::I32TruncSatF64S => Ok(Const::I32(a as i32)),
        Op::I32TruncSatF32U | Op::I32TruncSatF64U => Ok(Const::I32(a as u32 as i32)),
        Op::I64TruncSatF32S | Op::I64TruncSatF64S => Ok(Const::I64(a as i64)),
        Op::I64TruncSatF32U | Op::I64TruncSatF64U => Ok(Const::I64(a as u64 as i64)),
        _ => Err(Fault::Unknown),
    }
}

fn unary_i32(op: Op, a: i32) -> Result<Const, Fault> {
    Ok(match op {
        Op::I32Eqz => flag(a == 0),
        Op::I32Clz => Const::I32(a.leading_zeros() as i32),
        Op::I32Ctz => Const::I32(a.trailing_zeros() as i32),
        Op::I32Popcnt => Const::I32(a.count_ones() as i32),
        Op::I32Extend8S => Const::I32((a as i8).into()),
        Op::I32Extend16S => Const::I32((a as i16).into()),
        Op::I64ExtendI32S => Const::I64(a.into()),
        Op::I64ExtendI32U => Const::I64((a as u32).into()),
        Op::F32ConvertI32S => computed_f32(a as f32),
        Op::F32ConvertI32U => computed_f32(a as u32 as f32),
        Op::F64ConvertI32S => computed_f64(a.into()),
        Op::F64ConvertI32U => computed_f64((a as u32).into()),
        Op::F32ReinterpretI32 => Const::F32(a as u32),
        _ => return Err(Fault::Unknown),
    })
}

fn unary_i64(op: Op, a: i64) -> Result<Const, Fault> {
    Ok(match op {
        Op::I64Eqz => flag(a == 0),
        Op::I64Clz => Const::I64(a.leading_zeros().into()),
        Op::I64Ctz => Const::I64(a.trailing_zeros().into()),
        Op::I64Popcnt => Const::I64(a.count_ones().into()),
        Op::I64Extend8S => Const::I64((a as i8).into()),
        Op::I64Extend16S => Const::I64((a as i16).into()),
        Op::I64Extend32S => Const::I64((a as i32).into()),
        Op::I32WrapI64 => Const::I32(a as i32),
        Op::F32ConvertI64S => computed_f32(a as f32),
        Op::F32ConvertI64U => computed_f32(a as u64 as f32),
        Op::F64ConvertI64S => computed_f64(a as f64),
        Op::F64ConvertI64U => computed_f64(a as u64 as f64),
        Op::F64ReinterpretI64 => Const::F64(a as u64),
        _ => return Err(Fault::Unknown),
    })
}

/// Runs the helpers of [`arith`] on constants, so that a frontend's compile-time results are its run-time results.
///
/// ```
/// use reed_mir::arith::{self, Binary, Overflow};
/// use reed_mir::{Const, Evaluator, Fault, IntType, PanicKind};
///
/// let add = |overflow| Evaluator::run(|e| arith::binary(e, Binary::Add, overflow, IntType::U8, Const::I32(200), Const::I32(100)));
/// assert_eq!(add(Overflow::Wrap), Ok(Const::I32(44)));
/// assert_eq!(add(Overflow::Check), Err(Fault::Panic(PanicKind::IntegerOverflow)));
/// ```
#[derive(Debug, Default)]
pub struct Evaluator {
    fault: Option<Fault>,
}

impl Evaluator {
    /// What `compute` yields, or the first fault on its way.
    pub fn run<R>(compute: impl FnOnce(&mut Evaluator) -> R) -> Result<R, Fault> {
        let mut evaluator = Evaluator::default();
        let result = compute(&mut evaluator);
        evaluator.fault.map_or(Ok(result), Err)
    }
}

impl Emit for Evaluator {
    type Value = Const;

    fn emit(&mut self, op: Op, imm: Imm, args: &[Const]) -> Const {
        eval(op, imm, args).unwrap_or_else(|fault| {
            self.fault.get_or_insert(fault);
            Const::zero(typing::result(op, imm)).unwrap_or(NOTHING)
        })
    }

    fn constant(&mut self, constant: Const) -> Const {
        constant
    }

    fn known(&self, value: Const) -> Option<Const> {
        Some(value)
    }
}
