//! The vector that stands for each value of the loop, in one round of the faster one.

use super::super::copies::Mapping;
use super::super::lanes;
use super::{Plan, Stream, splat};
use crate::prove::{Interval, Range, true_op, wrapping_op};
use crate::util::{Cursor, extreme, operands};
use reed_mir::arith::{Binary, Compare};
use reed_mir::*;
use rustc_hash::FxHashMap;

pub(super) struct Round<'a> {
    plan: &'a Plan<'a>,
    pub width: u32,
    params: Values,
    /// The values of the first lane, for addresses and counters.
    scalars: Mapping,
    vectors: FxHashMap<Value, Value>,
    masks: FxHashMap<Value, Value>,
}

impl<'a> Round<'a> {
    pub fn new(plan: &'a Plan, width: u32, params: &[Value]) -> Self {
        Round {
            plan,
            width,
            params: params.into(),
            scalars: plan.simple.bind(params),
            vectors: FxHashMap::default(),
            masks: FxHashMap::default(),
        }
    }

    /// Emits a load or a store. These keep their order; everything else is emitted when it is first needed.
    pub fn access(&mut self, c: &mut Cursor, stream: &Stream) -> Option<()> {
        let (inst, op) = (stream.inst, c.body.op(stream.inst));
        let Imm::Access(access) = c.body.imm(inst) else { return None };
        c.position = c.body.position(inst);
        let imm = Imm::Access(Access { align: 0, ..access });
        let address = self.plan.simple.compute(c, &mut self.scalars, c.body.args(inst)[0]);
        if op.effects().writes() {
            let mut value = self.vector(c, c.body.args(inst)[1])?;
            let (store, gather) = lanes::store(stream.size, self.width)?;
            if let Some(gather) = gather {
                value = c.emit(Op::I8x16Shuffle, Imm::Const(gather), &[value, value]);
            }
            c.emit(store, imm, &[address, value]);
        } else if stream.stride.is_none() {
            let ops =
                [(4, 32, Op::V128Load32Zero, Op::V128Load32Lane), (8, 64, Op::V128Load64Zero, Op::V128Load64Lane)];
            let (.., load, insert) =
                ops.into_iter().find(|&(size, width, ..)| (size, width) == (stream.size, self.width))?;
            let (simple, mut params, mut vector) =
                (self.plan.simple, self.params.clone(), c.emit(load, imm, &[address]));
            for lane in 1..128 / self.width {
                params = simple.advanced(c, &params, 1);
                let address = simple.compute(c, &mut simple.bind(&params), c.body.args(inst)[0]);
                vector =
                    c.emit(insert, Imm::Access(Access { align: 0, lane: lane as u8, ..access }), &[address, vector]);
            }
            self.vectors.insert(inst, vector);
        } else if stream.stride == Some(0) {
            let value = c.emit(op, imm, &[address]);
            self.vectors.insert(inst, splat(c, value, self.width)?);
        } else {
            let (load, extensions) = lanes::load(stream.size, op.name().ends_with("_s"), self.width)?;
            let loaded = c.emit(load, imm, &[address]);
            self.vectors.insert(inst, extensions.iter().fold(loaded, |value, &extend| c.op(extend, &[value])));
        }
        Some(())
    }

    pub fn range(&self, body: &Body, value: Value) -> Range {
        self.plan.range(body, value)
    }

    /// Whether a lane holds all of `value`, read with this sign.
    pub fn is_whole(&self, body: &Body, value: Value, signed: bool) -> bool {
        let half = 1i128 << (self.width - 1);
        let lane = if signed { Interval::new(-half, half - 1) } else { Interval::new(0, 2 * half - 1) };
        self.plan.range(body, value).view(signed).within(lane)
    }

    /// The sign with which lanes compare as all of these values do when they are read as `signed`.
    fn lane_sign(&self, body: &Body, values: &[Value], signed: bool) -> Option<bool> {
        let natural = values.iter().all(|&value| self.plan.range(body, value).is_natural());
        let mut signs = [true, false].into_iter().filter(|&sign| sign == signed || natural);
        signs.find(|&sign| values.iter().all(|&value| self.is_whole(body, value, sign)))
    }

    pub fn vector(&mut self, c: &mut Cursor, value: Value) -> Option<Value> {
        let fits = match c.body.ty(value) {
            Type::I32 => self.width <= 32,
            Type::F32 => self.width == 32,
            ty => self.width == 64 && matches!(ty, Type::I64 | Type::F64),
        };
        if let Some(&vector) = self.vectors.get(&value).filter(|_| fits) {
            return Some(vector);
        }
        let vector = fits.then(|| self.compute(c, value))??;
        self.vectors.insert(value, vector);
        Some(vector)
    }

    fn apply(&mut self, c: &mut Cursor, op: Op, args: &[Value]) -> Option<Value> {
        let args: Values = args.iter().map(|&arg| self.vector(c, arg)).collect::<Option<_>>()?;
        Some(c.op(op, &args))
    }

    fn compute(&mut self, c: &mut Cursor, value: Value) -> Option<Value> {
        use Op::*;
        let (simple, width, ty, op) = (self.plan.simple, self.width, c.body.ty(value), c.body.op(value));
        let args = Values::from_slice(c.body.args(value));
        let named = |name: &str| lanes::named(ty, width, name);
        if simple.is_invariant(value) {
            return splat(c, value, width);
        }
        if let Some(stride) = (ty == Type::I32).then(|| simple.stride_of(c.body, value)).flatten() {
            let first = simple.compute(c, &mut self.scalars, value);
            let steps = c.constant(lanes::constant(width, |lane| lane.wrapping_mul(stride as u32).into()));
            let first = splat(c, first, width)?;
            return Some(c.op(named("add")?, &[first, steps]));
        }
        if let Some(op) = true_op(op).or(wrapping_op(op)) {
            // Engines have to emulate a product of 64-bit lanes.
            let name = Some(lanes::bare_name(op.op(IntType::I32))).filter(|_| op != Binary::Mul || width < 64)?;
            return self.apply(c, named(name)?, &args);
        }
        match op {
            Narrow | IntCastSafe if c.body.ty(args[0]) == ty => self.vector(c, args[0]),
            I32And | I64And => self.apply(c, V128And, &args),
            I32Or | I64Or => self.apply(c, V128Or, &args),
            I32Xor | I64Xor => self.apply(c, V128Xor, &args),
            I32Shl | I64Shl | I32ShrU | I64ShrU | I32ShrS | I64ShrS => {
                let signed = matches!(op, I32ShrS | I64ShrS);
                let is_whole = matches!(op, I32Shl | I64Shl) || self.is_whole(c.body, args[0], signed);
                let count = c.body.as_int(args[1]).filter(|count| is_whole && (0..width.into()).contains(count))?;
                let shifted = self.vector(c, args[0])?;
                Some(shift(c, named(lanes::bare_name(op))?, shifted, count as u32))
            }
            I32Extend8S | I32Extend16S => {
                let spare = width.saturating_sub(if op == I32Extend8S { 8 } else { 16 });
                let bits = self.vector(c, args[0])?;
                Some([named("shl")?, named("shr_s")?].into_iter().fold(bits, |bits, op| shift(c, op, bits, spare)))
            }
            I32DivU | I32DivS => {
                let (divisor, signed) = (c.body.as_int(args[1]).filter(|&divisor| divisor > 0)?, op == I32DivS);
                self.divide(c, args[0], divisor, signed).or_else(|| self.divide_as_floats(c, args[0], divisor, signed))
            }
            Select => self.select(c, value),
            F32ConvertI32S => self.apply(c, F32x4ConvertI32x4S, &args),
            F32ConvertI32U => self.apply(c, F32x4ConvertI32x4U, &args),
            I32TruncSatF32S => self.apply(c, I32x4TruncSatF32x4S, &args),
            _ if (F32Abs..=F64Max).contains(&op) => self.apply(c, named(lanes::bare_name(op))?, &args),
            _ if is_test(op) => {
                let mask = self.mask(c, value)?;
                Some(c.op(named("neg")?, &[mask]))
            }
            _ => None,
        }
    }

    /// Multiplies by a rounded-up reciprocal, where the dividend is small enough for that to be exact. A negative
    /// one is divided without its sign.
    fn divide(&mut self, c: &mut Cursor, dividend: Value, divisor: i64, signed: bool) -> Option<Value> {
        let (width, divisor) = (self.width, i128::from(divisor));
        let numbers =
            Some(self.plan.range(c.body, dividend).view(signed)).filter(|_| self.is_whole(c.body, dividend, signed))?;
        let most = numbers.hi.max(-numbers.lo);
        let factor = |count: u32| ((1i128 << count) + divisor - 1) / divisor;
        let is_exact = |&count: &u32| most * (factor(count) * divisor - (1 << count)) < 1 << count;
        let count = (0..width).find(is_exact).filter(|&count| most * factor(count) < 1 << width)?;
        let named = |name: &str| lanes::named(Type::I32, width, name);
        let dividend = self.vector(c, dividend)?;
        let mut product = if numbers.lo < 0 { c.op(named("abs")?, &[dividend]) } else { dividend };
        if factor(count) != 1 {
            let factor = c.constant(lanes::constant(width, |_| factor(count) as u64));
            product = c.op(named("mul")?, &[product, factor]);
        }
        let quotient = shift(c, named("shr_u")?, product, count);
        if numbers.lo >= 0 {
            return Some(quotient);
        }
        let sign = shift(c, named("shr_s")?, dividend, width - 1);
        let flipped = c.op(Op::V128Xor, &[quotient, sign]);
        Some(c.op(named("sub")?, &[flipped, sign]))
    }

    /// A quotient that is not whole is at least `1 / divisor` from one, which rounding cannot bridge below 2^23.
    fn divide_as_floats(&mut self, c: &mut Cursor, dividend: Value, divisor: i64, signed: bool) -> Option<Value> {
        let exact = Interval::new(-(1 << 23), 1 << 23);
        let is_exact =
            self.width == 32 && divisor <= 1 << 23 && self.range(c.body, dividend).view(signed).within(exact);
        let dividend = is_exact.then(|| self.apply(c, Op::F32x4ConvertI32x4S, &[dividend]))??;
        let divisor = c.constant(lanes::constant(32, |_| (divisor as f32).to_bits().into()));
        let quotient = c.op(Op::F32x4Div, &[dividend, divisor]);
        Some(c.op(Op::I32x4TruncSatF32x4S, &[quotient]))
    }

    fn select(&mut self, c: &mut Cursor, value: Value) -> Option<Value> {
        let [then, otherwise, condition] = operands(c.body, value);
        if let Some((is_least, ty)) = extreme(c.body, value)
            && let Some(signed) = self.lane_sign(c.body, &[then, otherwise], ty.is_signed())
            && let Some(op) = lanes::extreme(is_least, signed, self.width)
        {
            return self.apply(c, op, &[then, otherwise]);
        }
        let args = [self.vector(c, then)?, self.vector(c, otherwise)?, self.mask(c, condition)?];
        Some(c.op(Op::V128Bitselect, &args))
    }

    /// All ones in the lanes in which `condition` is not zero.
    pub fn mask(&mut self, c: &mut Cursor, condition: Value) -> Option<Value> {
        if let Some(&mask) = self.masks.get(&condition) {
            return Some(mask);
        }
        let (op, args) = (c.body.op(condition), Values::from_slice(c.body.args(condition)));
        let is_own_test = is_test(op) && !self.plan.simple.is_invariant(condition);
        let (how, signed, compared) = match Compare::of(op).filter(|_| is_own_test) {
            Some((how, ty)) => (how, ty.is_signed(), [args[0], args[1]]),
            None if is_own_test && args.len() == 2 => {
                return self.apply(c, lanes::named(c.body.ty(args[0]), self.width, lanes::bare_name(op))?, &args);
            }
            None if is_own_test => (Compare::Eq, true, [args[0], c.body.zero(c.body.ty(args[0]))]),
            None => (Compare::Ne, true, [condition, c.body.zero(Type::I32)]),
        };
        let op = lanes::comparison(how, self.lane_sign(c.body, &compared, signed)?, self.width)?;
        let mask = self.apply(c, op, &compared)?;
        self.masks.insert(condition, mask);
        Some(mask)
    }
}

fn is_test(op: Op) -> bool {
    (Op::I32Eqz..=Op::F64Ge).contains(&op)
}

fn shift(c: &mut Cursor, op: Op, vector: Value, count: u32) -> Value {
    if count == 0 { vector } else { arith::with_constant(c, op, IntType::I32, vector, count.into()) }
}
