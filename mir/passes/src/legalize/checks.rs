//! Expands each check into plain ops and a `panic_if`.

use crate::util::{Cursor, int_type, operands, unpin};
use reed_mir::arith::{self, Binary, Compare, Overflow};
use reed_mir::*;

/// Which function a failed check calls: one for each kind and list of operand types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Failure {
    pub kind: PanicKind,
    pub operands: [Option<IntType>; 3],
}

/// A `panic_if` that has neither its function nor its site number yet.
pub(super) struct Site {
    pub inst: Value,
    /// The constant that is to hold its number.
    pub number: Value,
    pub failure: Failure,
    pub message: Option<TextId>,
}

/// The sites of one body, and the number of the first.
#[derive(Default)]
pub(super) struct Sites {
    pub all: Vec<Site>,
    pub first: u32,
}

impl Sites {
    /// Makes a `panic_if` that is not yet in any block.
    pub fn add(&mut self, c: &mut Cursor, failed: Value, panic: Panic, operands: &[(IntType, Value)]) -> Value {
        let (kind, message) = match panic {
            Panic::Kind(kind) => (kind, None),
            Panic::Text(text) => (PanicKind::Explicit, Some(text)),
        };
        let mut failure = Failure { kind, operands: [None; 3] };
        let number = c.body.add(Op::Const, Imm::Const(Const::I32(0)), &[], Type::I32, Position::NONE);
        let mut args = Values::from_slice(&[failed, number]);
        for (slot, &(ty, value)) in failure.operands.iter_mut().zip(operands) {
            *slot = Some(ty.carrier());
            args.push(value);
        }
        if kind == PanicKind::Explicit {
            failure.operands[0] = Some(IntType::U32);
            args.push(failed);
        }
        let inst = c.body.add(Op::PanicIf, Imm::None, &args, Type::Void, c.position);
        self.all.push(Site { inst, number, failure, message });
        inst
    }
}

/// What a check usually adds: a result, a condition, a site number and a `panic_if`.
const VALUES_PER_CHECK: usize = 4;

/// Expands a body's `checks`. The sites come in the order of the graph, so that they do not depend on the blocks' ids.
pub(super) fn expand(body: &mut Body, cfg: &Cfg, checks: usize, features: Features) -> Sites {
    body.reserve(checks * VALUES_PER_CHECK);
    let sites = Sites { all: Vec::with_capacity(checks), first: 0 };
    let mut expander = Expander { sites, features, aliased: false };
    let mut cursor = Cursor::new(body);
    for &block in cfg.order() {
        cursor.rewrite(block, |c, inst| !c.body.op(inst).needs_legalizing() || expander.expand(c, inst));
    }
    if !features.has(Feature::SignExtension) {
        cursor.rewrite_all(extend_by_shifts);
    }
    if expander.aliased {
        body.resolve_aliases();
    }
    expander.sites
}

struct Expander {
    sites: Sites,
    features: Features,
    aliased: bool,
}

impl Expander {
    /// Returns whether `inst`, which it may have changed, stays.
    fn expand(&mut self, c: &mut Cursor, inst: Value) -> bool {
        c.body.resolve_args(inst);
        let (op, imm) = (c.body.op(inst), c.body.imm(inst));
        let Some(kind) = PanicKind::of(c.body, inst) else {
            let stays = unpin(c.body, inst);
            self.aliased |= !stays;
            return stays;
        };
        let start = c.insts.len();
        let mut shown: &[(IntType, Value)] = &[];
        let (index_and_length, bounds_and_length);
        let (failed, result) = match (op, imm) {
            (Op::Panic, _) => (c.int(IntType::I32, 1), None),
            (Op::Check, _) => (c.op(Op::I32Eqz, &operands::<1>(c.body, inst)), None),
            (Op::CheckBounds | Op::CheckShift, Imm::Int(ty)) => {
                let [index, length] = operands(c.body, inst);
                index_and_length = [(ty, index), (IntType::U32, length)];
                if op == Op::CheckBounds {
                    shown = &index_and_length;
                }
                (exceeds(c, Compare::Ge, ty, index, IntType::U32, length), None)
            }
            (Op::CheckSlice, Imm::IntPair(start_ty, end_ty)) => {
                let [start, end, length] = operands(c.body, inst);
                bounds_and_length = [(start_ty, start), (end_ty, end), (IntType::U32, length)];
                shown = &bounds_and_length;
                (slice_fails(c, bounds_and_length), None)
            }
            _ => self.test_value(c, inst),
        };
        let panic = if let Imm::Panic(panic) = imm { panic } else { Panic::Kind(kind) };
        if c.body.as_int(failed) != Some(0) {
            // Directly after its condition, which leaves a later result next to its use.
            let after = c.insts[start..].iter().position(|&inst| inst == failed).map_or(start, |at| start + at + 1);
            let site = self.sites.add(c, failed, panic, shown);
            c.insts.insert(after, site);
        }
        if op == Op::Panic {
            c.body.replace(inst, Op::Unreachable, Imm::None, &[]);
        } else if let Some(result) = result
            && !take_over(c, start, inst, result)
        {
            c.body.alias(inst, result);
            self.aliased = true;
        }
        op == Op::Panic
    }

    /// Whether a check whose message has no operands fails, and its result.
    fn test_value(&self, c: &mut Cursor, inst: Value) -> (Value, Option<Value>) {
        let [a] = operands(c.body, inst);
        match (c.body.op(inst), c.body.imm(inst)) {
            (Op::IntCastSafe, Imm::IntPair(from, to)) => {
                let failed = arith::out_of_range(c, from, a, to.min_value(), to.max_value());
                (failed, Some(arith::cast(c, Overflow::Wrap, from.carrier(), to.carrier(), a)))
            }
            (Op::FloatCastSafe, Imm::Int(to)) => {
                let from = c.body.ty(a);
                let fits = arith::float_fits(c, from, to, a);
                (c.op(Op::I32Eqz, &[fits]), Some(c.op(self.truncation(from, to), &[a])))
            }
            (Op::CastSafe, imm) => {
                let passes = c.emit(Op::RefTest, imm, &[a]);
                (c.op(Op::I32Eqz, &[passes]), Some(c.emit(Op::RefCast, imm, &[a])))
            }
            (Op::CheckNull, _) => {
                (c.op(Op::RefIsNull, &[a]), Some(c.inst(Op::RefAsNonNull, Imm::None, &[a], c.body.ty(inst))))
            }
            (Op::CheckDivisor, Imm::Int(ty)) => match c.body.as_int(a) {
                Some(divisor) => (c.int(IntType::I32, (divisor == 0).into()), None),
                None => (arith::in_range(c, ty, a, 0, 0), None),
            },
            (Op::CheckQuotient, Imm::Int(ty)) => {
                let [_, b] = operands(c.body, inst);
                let both = [(a, ty.min_value()), (b, -1)].map(|(x, bad)| arith::in_range(c, ty, x, bad, bad));
                (c.op(Op::I32And, &both), None)
            }
            (op, _) => {
                let op = Binary::of_check(op).expect("every other check has been matched");
                let [_, b] = operands(c.body, inst);
                let (result, failed) = arith::overflowing(c, op, int_type(c.body, inst), a, b);
                (failed, Some(result))
            }
        }
    }

    /// The value has been checked, so the signed 32-bit conversion serves every narrower type.
    fn truncation(&self, from: Type, to: IntType) -> Op {
        use Op::*;
        let choices = match to {
            IntType::I64 => [I64TruncF32S, I64TruncF64S, I64TruncSatF32S, I64TruncSatF64S],
            IntType::U64 => [I64TruncF32U, I64TruncF64U, I64TruncSatF32U, I64TruncSatF64U],
            IntType::U32 => [I32TruncF32U, I32TruncF64U, I32TruncSatF32U, I32TruncSatF64U],
            _ => [I32TruncF32S, I32TruncF64S, I32TruncSatF32S, I32TruncSatF64S],
        };
        choices[usize::from(from == Type::F64) + 2 * usize::from(self.features.has(Feature::SaturatingFloatToInt))]
    }
}

/// Makes `check` compute `result` in its place, if that was emitted from `start` on, so that no use has to change.
fn take_over(c: &mut Cursor, start: usize, check: Value, result: Value) -> bool {
    let Some(at) = c.insts[start..].iter().position(|&inst| inst == result) else { return false };
    c.body.copy_over(check, result);
    c.insts[start + at] = check;
    for &later in &c.insts[start + at + 1..] {
        c.body.args_mut(later).iter_mut().filter(|arg| **arg == result).for_each(|arg| *arg = check);
    }
    true
}

/// Whether `value` is negative or `value how limit`, where the limit is not negative.
fn exceeds(c: &mut Cursor, how: Compare, ty: IntType, value: Value, limit_ty: IntType, limit: Value) -> Value {
    let known_limit = arith::known_int(c, limit_ty, limit);
    if let (Some(value), Some(limit)) = (arith::known_int(c, ty, value), known_limit) {
        return c.int(IntType::I32, (value < 0 || how.holds(value, limit)).into());
    }
    // Read as unsigned, a negative number is above any limit that leaves the top bit clear.
    let small_limit = known_limit.map_or(limit_ty != IntType::U32, |limit| IntType::I32.fits(limit));
    let narrow = ty.bits() <= 32 && limit_ty.bits() <= 32 && (!ty.is_signed() || small_limit);
    let common = if narrow { IntType::U32 } else { IntType::U64 };
    let pair = [(ty, value), (limit_ty, limit)].map(|(ty, x)| arith::cast(c, Overflow::Wrap, ty.carrier(), common, x));
    c.op(how.op(common), &pair)
}

fn slice_fails(c: &mut Cursor, [(start_ty, start), (end_ty, end), (_, length)]: [(IntType, Value); 3]) -> Value {
    let past_length = exceeds(c, Compare::Gt, end_ty, end, IntType::U32, length);
    if c.body.as_int(start) == Some(0) {
        return past_length;
    }
    let backward = exceeds(c, Compare::Gt, start_ty, start, end_ty, end);
    c.op(Op::I32Or, &[past_length, backward])
}

fn extend_by_shifts(c: &mut Cursor, inst: Value) -> bool {
    let (ty, bits) = match c.body.op(inst) {
        Op::I32Extend8S => (IntType::I32, 24),
        Op::I32Extend16S => (IntType::I32, 16),
        Op::I64Extend8S => (IntType::I64, 56),
        Op::I64Extend16S => (IntType::I64, 48),
        Op::I64Extend32S => (IntType::I64, 32),
        _ => return true,
    };
    let ([value], count) = (operands(c.body, inst), c.int(ty, bits));
    let raised = c.op(arith::by_width(ty, Op::I32Shl, Op::I64Shl), &[value, count]);
    c.body.replace(inst, arith::by_width(ty, Op::I32ShrS, Op::I64ShrS), Imm::None, &[raised, count]);
    true
}
