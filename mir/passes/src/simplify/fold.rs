//! Constant folding, and the identities of integer arithmetic. Floats have next to none.

use super::{Walk, objects};
use crate::loops::Form;
use crate::util::{Cursor, int_type, operands};
use reed_mir::arith::{self, Binary, Compare, Overflow, by_width};
use reed_mir::*;
use smallvec::SmallVec;

/// What became of an instruction.
pub(super) enum Folded {
    Same,
    /// It was rewritten in place.
    Changed,
    /// It has no result, and does nothing.
    Gone,
    To(Value),
}

impl From<Option<Folded>> for Folded {
    fn from(folded: Option<Folded>) -> Folded {
        folded.unwrap_or(Folded::Same)
    }
}

pub(super) fn change(body: &mut Body, inst: Value, op: Op, imm: Imm, args: &[Value]) -> Option<Folded> {
    body.replace(inst, op, imm, args);
    Some(Folded::Changed)
}

pub(super) fn fold(walk: &mut Walk, c: &mut Cursor, inst: Value) -> Folded {
    let (op, body) = (c.body.op(inst), &mut *c.body);
    if let Some(folded) = constant(body, inst) {
        return folded;
    }
    match op {
        Op::Select => select(walk, body, inst),
        Op::Check => {
            let condition = body.args(inst)[0];
            walk.truth(body, condition).filter(|&holds| holds).map(|_| Folded::Gone)
        }
        Op::CheckQuotient => body.as_int(body.args(inst)[1]).filter(|&divisor| divisor != -1).map(|_| Folded::Gone),
        Op::AddSafe | Op::SubSafe | Op::MulSafe | Op::AddExact | Op::SubExact | Op::MulExact => typed(c, inst),
        _ if op.info().imm == ImmKind::None && op.info().signature.is_some() || op == Op::Narrow => {
            match *body.args(inst) {
                [a] => unary(body, inst, a),
                [a, b] if matches!(body.ty(a), Type::I32 | Type::I64) => binary(c, inst, a, b),
                [a, b] => divide_by_power(body, inst, a, b),
                _ => None,
            }
        }
        _ => objects::fold(walk, c, inst),
    }
    .into()
}

fn constant(body: &mut Body, inst: Value) -> Option<Folded> {
    let args = body.args(inst);
    if args.is_empty() || args.iter().any(|&arg| body.op(arg) != Op::Const) {
        return None;
    }
    let args: SmallVec<[Const; 3]> = args.iter().map(|&arg| body.as_const(arg)).collect::<Option<_>>()?;
    let op = match Binary::of_exact(body.op(inst)) {
        Some(op) => op.op(int_type(body, inst)),
        None if body.op(inst) == Op::Narrow => return Some(Folded::To(body.args(inst)[0])),
        None => body.op(inst),
    };
    // The bits of a computed NaN are the engine's to choose, and it should choose them alike in every mode.
    let result = eval(op, body.imm(inst), &args).ok().filter(|result| !result.as_float().is_some_and(f64::is_nan))?;
    Some(if body.ty(inst) == Type::Void { Folded::Gone } else { Folded::To(body.constant(result)) })
}

/// The value that a condition really tests, and whether it tests for zero.
pub(super) fn plain_condition(body: &Body, mut condition: Value) -> (Value, bool) {
    let mut inverted = false;
    loop {
        match (body.op(condition), body.args(condition)) {
            (Op::I32Eqz, &[inner]) => (condition, inverted) = (inner, !inverted),
            (Op::I32Ne, &[inner, zero]) if body.as_int(zero) == Some(0) => condition = inner,
            _ => return (condition, inverted),
        }
    }
}

fn select(walk: &Walk, body: &mut Body, inst: Value) -> Option<Folded> {
    let [then, otherwise, original] = operands(body, inst);
    let (condition, inverted) = plain_condition(body, original);
    if condition != original {
        let args = if inverted { [otherwise, then, condition] } else { [then, otherwise, condition] };
        return change(body, inst, Op::Select, body.imm(inst), &args);
    }
    if let Some(truth) = walk.truth(body, condition).or((then == otherwise).then_some(true)) {
        return Some(Folded::To(if truth { then } else { otherwise }));
    }
    match (body.as_const(then)?, body.as_const(otherwise)?) {
        (Const::I32(1), Const::I32(0)) if is_flag(body, condition) => Some(Folded::To(condition)),
        (Const::I64(1), Const::I64(0)) if is_flag(body, condition) => {
            change(body, inst, Op::I64ExtendI32U, Imm::None, &[condition])
        }
        (Const::I32(0), Const::I32(1)) => change(body, inst, Op::I32Eqz, Imm::None, &[condition]),
        _ => None,
    }
}

/// The bits that can be set in an `i32`, going by its own op alone.
pub(super) fn possible_bits(body: &Body, value: Value) -> u32 {
    let (op, args) = (body.op(value), body.args(value));
    let second = || body.as_int(args[1]).map(|constant| constant as u32);
    match op {
        Op::Const => body.as_int(value).map_or(u32::MAX, |constant| constant as u32),
        Op::I32Load8U => 0xFF,
        Op::I32Load16U | Op::ArrayGetU | Op::StructGetU => 0xFFFF,
        Op::I32And => second().unwrap_or(u32::MAX),
        Op::I32ShrU => second().map_or(u32::MAX, |count| u32::MAX.wrapping_shr(count)),
        Op::Narrow | Op::AddSafe | Op::SubSafe | Op::MulSafe | Op::AddExact | Op::SubExact | Op::MulExact => {
            Some(int_type(body, value)).filter(|ty| !ty.is_signed()).map_or(u32::MAX, |ty| ty.max_value() as u32)
        }
        Op::I32Eqz | Op::I64Eqz | Op::RefIsNull | Op::RefTest | Op::RefEq => 1,
        _ if Compare::of(op).is_some() || (Op::F32Eq..=Op::F64Ge).contains(&op) => 1,
        _ => u32::MAX,
    }
}

/// Whether an `i32` is evidently 0 or 1.
pub(crate) fn is_flag(body: &Body, value: Value) -> bool {
    let is_plain = |value: Value| possible_bits(body, value) == 1;
    let is_pair = |value: Value| {
        matches!(body.op(value), Op::I32And | Op::I32Or) && body.args(value).iter().all(|&arg| is_plain(arg))
    };
    is_plain(value)
        || (matches!(body.op(value), Op::I32And | Op::I32Or)
            && body.args(value).iter().all(|&arg| is_plain(arg) || is_pair(arg)))
}

/// Whether an `i32` is evidently in the range of a narrow type.
pub(super) fn is_narrow(body: &Body, value: Value, ty: IntType) -> bool {
    match body.op(value) {
        Op::I32Load8S | Op::I32Extend8S => ty.is_signed(),
        Op::I32Load16S | Op::I32Extend16S => ty == IntType::I16,
        Op::Narrow | Op::AddSafe | Op::SubSafe | Op::MulSafe if ty.holds(int_type(body, value)) => true,
        _ => ty.fits(possible_bits(body, value).into()),
    }
}

fn unary(body: &mut Body, inst: Value, a: Value) -> Option<Folded> {
    let inner = body.args(a).first().copied();
    match (body.op(inst), body.op(a)) {
        (Op::Narrow, Op::I32Load8U | Op::I32Load8S | Op::I32Load16U | Op::I32Load16S | Op::I32And | Op::Narrow) => {
            is_narrow(body, a, int_type(body, inst)).then_some(Folded::To(a))
        }
        (Op::I32Extend8S, _) => is_narrow(body, a, IntType::I8).then_some(Folded::To(a)),
        (Op::I32Extend16S, _) => is_narrow(body, a, IntType::I16).then_some(Folded::To(a)),
        (Op::I32Eqz, Op::I32Eqz) => inner.filter(|&inner| possible_bits(body, inner) == 1).map(Folded::To),
        (Op::I32Eqz, op) => {
            let (how, ty) = Compare::of(op)?;
            change(body, inst, how.negated().op(ty), Imm::None, &operands::<2>(body, a))
        }
        (Op::I32WrapI64, Op::I64ExtendI32S | Op::I64ExtendI32U)
        | (Op::I32ReinterpretF32, Op::F32ReinterpretI32)
        | (Op::I64ReinterpretF64, Op::F64ReinterpretI64)
        | (Op::F32ReinterpretI32, Op::I32ReinterpretF32)
        | (Op::F64ReinterpretI64, Op::I64ReinterpretF64) => inner.map(Folded::To),
        (Op::I64Eqz, Op::I64ExtendI32S | Op::I64ExtendI32U) => change(body, inst, Op::I32Eqz, Imm::None, &[inner?]),
        _ => None,
    }
}

/// A power of two has an exact reciprocal, so a product with that rounds as the quotient does.
fn divide_by_power(body: &mut Body, inst: Value, a: Value, b: Value) -> Option<Folded> {
    let is_power = |value: f64| value.is_normal() && value.to_bits() << 12 == 0;
    let divisor = body.as_const(b)?.as_float().filter(|&divisor| is_power(divisor))?;
    let (op, reciprocal) = match body.op(inst) {
        Op::F32Div => (Op::F32Mul, Const::F32((divisor.recip() as f32).to_bits())),
        Op::F64Div => (Op::F64Mul, Const::F64(divisor.recip().to_bits())),
        _ => return None,
    };
    let factor = reciprocal.as_float().is_some_and(is_power).then(|| body.constant(reciprocal))?;
    change(body, inst, op, Imm::None, &[a, factor])
}

/// The checked and the exact ops.
fn typed(c: &mut Cursor, inst: Value) -> Option<Folded> {
    let (op, ty, [a, b]) = (c.body.op(inst), int_type(c.body, inst), operands(c.body, inst));
    let binary = Binary::of_check(op).or(Binary::of_exact(op))?;
    if binary != Binary::Sub && c.known(a).is_some() && c.known(b).is_none() {
        return change(c.body, inst, op, Imm::Int(ty), &[b, a]);
    }
    if binary == Binary::Sub && a == b {
        return Some(Folded::To(c.int(ty, 0)));
    }
    match (binary, arith::known_int(c, ty, b)?) {
        (Binary::Add | Binary::Sub, 0) | (Binary::Mul, 1) => Some(Folded::To(a)),
        (Binary::Mul, 0) => Some(Folded::To(b)),
        (Binary::Add, amount) if op == Op::AddExact && matches!(c.body.op(a), Op::StaticAddr | Op::SlotAddr) => {
            offset_address(c.body, a, amount as u32)
        }
        (_, outer) if Binary::of_exact(op).is_some() && c.body.op(a) == op && c.body.imm(a) == Imm::Int(ty) => {
            let [base, inner] = operands(c.body, a);
            let inner = arith::known_int(c, ty, inner)?;
            let both = if binary == Binary::Mul { inner.checked_mul(outer)? } else { inner + outer };
            let both = ty.fits(both).then(|| c.int(ty, both))?;
            change(c.body, inst, op, Imm::Int(ty), &[base, both])
        }
        _ => None,
    }
}

fn offset_address(body: &mut Body, address: Value, amount: u32) -> Option<Folded> {
    let imm = match body.imm(address) {
        Imm::Static(id, offset) => Imm::Static(id, offset.wrapping_add(amount)),
        Imm::Slot(slot, offset) => Imm::Slot(slot, offset.wrapping_add(amount)),
        _ => return None,
    };
    Some(Folded::To(body.floating(body.op(address), imm)))
}

fn binary(c: &mut Cursor, inst: Value, a: Value, b: Value) -> Option<Folded> {
    use Op::*;
    let (op, ty) = (c.body.op(inst), IntType::of(c.body.ty(a), true));
    if let Some((how, ty)) = Compare::of(op) {
        return comparison(c, inst, how, ty, [a, b]);
    }
    if op.effects().commutes() && c.known(a).is_some() && c.known(b).is_none() {
        return change(c.body, inst, op, Imm::None, &[b, a]);
    }
    let Some(k) = c.body.as_int(b).map(i128::from) else {
        let zero_left = c.body.as_int(a) == Some(0);
        return match op {
            I32Sub | I64Sub | I32Xor | I64Xor if a == b => Some(Folded::To(c.int(ty, 0))),
            I32And | I64And | I32Or | I64Or if a == b => Some(Folded::To(a)),
            // Such as the length of a slice from `i * 4` to `(i + 1) * 4`.
            I32Sub if let Some(distance) = Form::of(c.body, a).distance_from(&Form::of(c.body, b)) => {
                Some(Folded::To(c.int(ty, distance.into())))
            }
            I32Sub | I64Sub if c.body.op(a) == Binary::Add.op(ty) => match operands(c.body, a) {
                [rest, same] | [same, rest] if same == b => Some(Folded::To(rest)),
                _ => None,
            },
            I32Shl | I64Shl | I32ShrU | I64ShrU | I32ShrS | I64ShrS if zero_left => Some(Folded::To(a)),
            _ => None,
        };
    };
    let unsigned = IntType::of(ty.repr(), false).wrap(k) as u64;
    let with = |c: &mut Cursor, op: Op, value: Value, constant: i128| {
        let constant = c.int(ty, constant);
        change(c.body, inst, op, Imm::None, &[value, constant])
    };
    let shift = i128::from(unsigned.trailing_zeros());
    match (op, k) {
        (I32Add | I64Add | I32Sub | I64Sub | I32Or | I64Or | I32Xor | I64Xor, 0)
        | (I32Shl | I64Shl | I32ShrS | I64ShrS | I32ShrU | I64ShrU | I32Rotl | I64Rotl | I32Rotr | I64Rotr, 0)
        | (I32Mul | I64Mul | I32DivS | I64DivS | I32DivU | I64DivU, 1)
        | (I32And | I64And, -1) => Some(Folded::To(a)),
        (I32Mul | I64Mul | I32And | I64And, 0) | (I32Or | I64Or, -1) => Some(Folded::To(b)),
        (I32Add, _) if matches!(c.body.op(a), StaticAddr | SlotAddr) => offset_address(c.body, a, k as u32),
        (I32And, _) if u64::from(possible_bits(c.body, a)) & !unsigned == 0 => Some(Folded::To(a)),
        (I32Xor, 1) if Compare::of(c.body.op(a)).is_some() => change(c.body, inst, I32Eqz, Imm::None, &[a]),
        (I32Sub | I64Sub, _) if k.abs() < 64 => with(c, Binary::Add.op(ty), a, -k),
        (I32Mul | I64Mul, _) if unsigned.is_power_of_two() => with(c, by_width(ty, I32Shl, I64Shl), a, shift),
        (I32DivU | I64DivU, _) if unsigned.is_power_of_two() => with(c, by_width(ty, I32ShrU, I64ShrU), a, shift),
        (I32RemU | I64RemU, _) if unsigned.is_power_of_two() => with(c, Binary::And.op(ty), a, k - 1),
        _ if c.body.op(a) == op => {
            let [base, inner] = operands(c.body, a);
            let inner = c.known(inner)?;
            let both = match op {
                _ if op.effects().commutes() => eval(op, Imm::None, &[inner, ty.constant(k)]).ok()?.as_int()?.into(),
                I32Shl | I64Shl | I32ShrU | I64ShrU | I32ShrS | I64ShrS => {
                    let width = i128::from(ty.bits());
                    Some(i128::from(inner.as_int()?).rem_euclid(width) + k.rem_euclid(width))
                        .filter(|&sum| sum < width)?
                }
                _ => return None,
            };
            with(c, op, base, both)
        }
        _ => None,
    }
}

fn comparison(c: &mut Cursor, inst: Value, how: Compare, ty: IntType, [a, b]: [Value; 2]) -> Option<Folded> {
    let answer = |c: &mut Cursor, holds: bool| Some(Folded::To(c.int(IntType::I32, holds.into())));
    if a == b {
        return answer(c, how.holds(0, 0));
    }
    if c.known(a).is_some() {
        return change(c.body, inst, how.swapped().op(ty), Imm::None, &[b, a]);
    }
    let known = arith::known_int(c, ty, b);
    // Numbers that were both extended from 32 bits compare as they did before.
    if let (Op::I64ExtendI32S | Op::I64ExtendI32U, &[narrow_a]) = (c.body.op(a), c.body.args(a)) {
        let from = IntType::of(Type::I32, c.body.op(a) == Op::I64ExtendI32S);
        let narrow_b = match known {
            Some(known) => from.fits(known).then(|| arith::cast(c, Overflow::Wrap, ty, from, b)),
            None => (c.body.op(b) == c.body.op(a)).then(|| c.body.args(b)[0]),
        };
        if let Some(narrow_b) = narrow_b.filter(|_| ty.holds(from)) {
            return change(c.body, inst, how.op(from), Imm::None, &[narrow_a, narrow_b]);
        }
    }
    let known = known?;
    match how {
        Compare::Lt | Compare::Ge if known == ty.min_value() => answer(c, how == Compare::Ge),
        Compare::Gt | Compare::Le if known == ty.max_value() => answer(c, how == Compare::Le),
        Compare::Eq if known == 0 => change(c.body, inst, by_width(ty, Op::I32Eqz, Op::I64Eqz), Imm::None, &[a]),
        Compare::Ne if known == 0 && ty.bits() == 32 && possible_bits(c.body, a) == 1 => Some(Folded::To(a)),
        _ => None,
    }
}
