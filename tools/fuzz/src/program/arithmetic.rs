//! Reed's arithmetic, worked out on 128-bit integers. It shares no code with the compiler.

use std::cmp::Ordering;

use super::tree::{Binary, Number, Overflow, Scalar, Unary};

/// A check that fails.
pub struct Failure {
    pub message: &'static str,
    /// The result where checks are dropped, if the language gives one.
    pub unchecked: Option<i128>,
}

const OVERFLOW: &str = "integer overflow";
const BAD_CAST: &str = "cast out of range";

pub fn unary(op: Unary, from: Scalar, to: Scalar, operand: Number) -> Result<Number, Failure> {
    match operand {
        Number::Int(x) if to == Scalar::F32 => Ok(Number::Float(f64::from(x as f32))),
        Number::Int(x) if to == Scalar::F64 => Ok(Number::Float(x as f64)),
        Number::Int(x) => int_unary(op, from, to, x).map(Number::Int),
        Number::Float(x) if to.is_int() => float_to_int(op, to, x).map(Number::Int),
        Number::Float(x) => Ok(match op {
            Unary::Negate => rounded(to, -x),
            Unary::Abs => rounded(to, x.abs()),
            Unary::Sqrt => rounded(to, x.sqrt()),
            Unary::Floor => rounded(to, x.floor()),
            _ => rounded(to, x),
        }),
    }
}

fn int_unary(op: Unary, from: Scalar, to: Scalar, x: i128) -> Result<i128, Failure> {
    let bits = (x & ((1 << from.bits()) - 1)) as u64;
    Ok(match op {
        Unary::Negate => fit(to, -x, Overflow::Checked, OVERFLOW)?,
        Unary::Abs => fit(to, x.abs(), Overflow::Checked, OVERFLOW)?,
        Unary::Cast(overflow) => fit(to, x, overflow, BAD_CAST)?,
        Unary::Not | Unary::Complement => to.wrap(!x),
        Unary::Clz => (bits.leading_zeros() + from.bits() - 64).into(),
        Unary::Ctz => bits.trailing_zeros().min(from.bits()).into(),
        Unary::Popcnt => bits.count_ones().into(),
        Unary::Sqrt | Unary::Floor | Unary::Bits => unreachable!("{op:?} takes a float"),
    })
}

fn float_to_int(op: Unary, to: Scalar, x: f64) -> Result<i128, Failure> {
    let (least, greatest) = to.limits();
    let nearest = (x as i128).clamp(least, greatest);
    match op {
        Unary::Bits => Ok(if x.is_nan() { 0 } else { x.to_bits().into() }),
        Unary::Cast(Overflow::Checked) if x.is_nan() || nearest != x as i128 => {
            Err(Failure { message: BAD_CAST, unchecked: Some(nearest) })
        }
        _ => Ok(nearest),
    }
}

/// `ty` is the type of the left operand.
pub fn binary(op: Binary, ty: Scalar, left: Number, right: Number) -> Result<Number, Failure> {
    let order = match (left, right) {
        (Number::Int(a), Number::Int(b)) => a.partial_cmp(&b),
        (Number::Float(a), Number::Float(b)) => a.partial_cmp(&b),
        _ => None,
    };
    let truth = |holds: fn(Ordering) -> bool| Ok(Number::Int(order.is_some_and(holds).into()));
    match (op, left, right) {
        (Binary::Eq, ..) => truth(Ordering::is_eq),
        (Binary::Ne, ..) => Ok(Number::Int(order.is_none_or(Ordering::is_ne).into())),
        (Binary::Lt, ..) => truth(Ordering::is_lt),
        (Binary::Le, ..) => truth(Ordering::is_le),
        (Binary::Gt, ..) => truth(Ordering::is_gt),
        (Binary::Ge, ..) => truth(Ordering::is_ge),
        (_, Number::Int(a), Number::Int(b)) => int_binary(op, ty, a, b).map(Number::Int),
        (_, Number::Float(a), Number::Float(b)) => Ok(rounded(ty, float_binary(op, a, b))),
        _ => unreachable!("{op:?} of an integer and a float"),
    }
}

fn int_binary(op: Binary, ty: Scalar, a: i128, b: i128) -> Result<i128, Failure> {
    let width = i128::from(ty.bits());
    let count = b.rem_euclid(width);
    let shifted = |result| match ty.wrap(result) {
        result if count == b => Ok(result),
        result => Err(Failure { message: "shift amount out of range", unchecked: Some(result) }),
    };
    match op {
        Binary::Add(overflow) => fit(ty, a + b, overflow, OVERFLOW),
        Binary::Sub(overflow) => fit(ty, a - b, overflow, OVERFLOW),
        // Only two `u64`s can pass 127 bits. Any larger value with the same low bits stands for their product.
        Binary::Mul(overflow) => {
            fit(ty, a.checked_mul(b).unwrap_or_else(|| ty.wrap(a.wrapping_mul(b)) + (1 << 64)), overflow, OVERFLOW)
        }
        Binary::Div | Binary::Rem if b == 0 => Err(Failure { message: "division by zero", unchecked: None }),
        Binary::Div if ty.wrap(a / b) != a / b => Err(Failure { message: OVERFLOW, unchecked: None }),
        Binary::Div => Ok(a / b),
        Binary::Rem => Ok(a % b),
        Binary::Shl => shifted(a << count),
        Binary::Shr => shifted(a >> count),
        Binary::Rotl => Ok(ty.wrap(a << count | (a & ((1 << width) - 1)) >> (width - count))),
        Binary::And => Ok(a & b),
        Binary::Or => Ok(a | b),
        Binary::Xor => Ok(a ^ b),
        Binary::Min => Ok(a.min(b)),
        Binary::Max => Ok(a.max(b)),
        _ => unreachable!("{op:?} is a comparison"),
    }
}

fn float_binary(op: Binary, a: f64, b: f64) -> f64 {
    match op {
        Binary::Add(_) => a + b,
        Binary::Sub(_) => a - b,
        Binary::Mul(_) => a * b,
        Binary::Div => a / b,
        Binary::Min | Binary::Max if a.is_nan() || b.is_nan() => f64::NAN,
        Binary::Min => std::cmp::min_by(a, b, f64::total_cmp),
        Binary::Max => std::cmp::max_by(a, b, f64::total_cmp),
        _ => unreachable!("{op:?} takes integers"),
    }
}

/// An `f64` has over twice the digits of an `f32`, so rounding its result again gives that of `f32` arithmetic.
fn rounded(ty: Scalar, value: f64) -> Number {
    Number::Float(if ty == Scalar::F32 { f64::from(value as f32) } else { value })
}

fn fit(ty: Scalar, exact: i128, overflow: Overflow, message: &'static str) -> Result<i128, Failure> {
    let ((least, greatest), wrapped) = (ty.limits(), ty.wrap(exact));
    match overflow {
        Overflow::Checked if wrapped != exact => Err(Failure { message, unchecked: Some(wrapped) }),
        Overflow::Saturating => Ok(exact.clamp(least, greatest)),
        _ => Ok(wrapped),
    }
}
