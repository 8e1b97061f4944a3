//! Exact comparisons between integers of any two types.

use super::{Overflow, by_width, cast, known_int, offset, with_constant};
use crate::{Emit, IntType, Op};

/// A comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants are the usual operators")]
pub enum Compare {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

macro_rules! comparisons {
    ($($compare:ident: $i32:ident $u32:ident $i64:ident $u64:ident;)*) => {
        impl Compare {
            /// The WebAssembly op for two values of type `ty`.
            #[inline]
            pub fn op(self, ty: IntType) -> Op {
                match (self, ty.is_signed()) {
                    $((Compare::$compare, true) => by_width(ty, Op::$i32, Op::$i64),
                    (Compare::$compare, false) => by_width(ty, Op::$u32, Op::$u64),)*
                }
            }

            /// What an integer comparison op asks, and in which type. Equality is taken as signed.
            #[inline]
            #[allow(unreachable_patterns, reason = "equality has one op for both signs")]
            pub fn of(op: Op) -> Option<(Compare, IntType)> {
                Some(match op {
                    $(Op::$i32 => (Compare::$compare, IntType::I32),
                    Op::$u32 => (Compare::$compare, IntType::U32),
                    Op::$i64 => (Compare::$compare, IntType::I64),
                    Op::$u64 => (Compare::$compare, IntType::U64),)*
                    _ => return None,
                })
            }
        }
    };
}

comparisons! {
    Eq: I32Eq I32Eq I64Eq I64Eq;
    Ne: I32Ne I32Ne I64Ne I64Ne;
    Lt: I32LtS I32LtU I64LtS I64LtU;
    Le: I32LeS I32LeU I64LeS I64LeU;
    Gt: I32GtS I32GtU I64GtS I64GtU;
    Ge: I32GeS I32GeU I64GeS I64GeU;
}

impl Compare {
    /// The comparison that holds exactly when this one does not.
    #[inline]
    pub fn negated(self) -> Compare {
        [Self::Ne, Self::Eq, Self::Ge, Self::Gt, Self::Le, Self::Lt][self as usize]
    }

    /// The same comparison with its operands exchanged.
    #[inline]
    pub fn swapped(self) -> Compare {
        [Self::Eq, Self::Ne, Self::Gt, Self::Ge, Self::Lt, Self::Le][self as usize]
    }

    /// Whether it holds for these numbers.
    #[inline]
    pub fn holds(self, a: i128, b: i128) -> bool {
        [a == b, a != b, a < b, a <= b, a > b, a >= b][self as usize]
    }
}

/// Compares the numbers that `a` and `b` stand for.
#[inline]
pub fn compare<E: Emit>(e: &mut E, how: Compare, a_ty: IntType, a: E::Value, b_ty: IntType, b: E::Value) -> E::Value {
    if a_ty == b_ty { e.op(how.op(a_ty), &[a, b]) } else { compare_mixed(e, how, a_ty, a, b_ty, b) }
}

fn compare_mixed<E: Emit>(e: &mut E, how: Compare, a_ty: IntType, a: E::Value, b_ty: IntType, b: E::Value) -> E::Value {
    let fits =
        |ty: IntType, own: IntType, value| known_int(e, own, value).map_or(ty.holds(own), |value| ty.fits(value));
    let candidates = [IntType::U32, IntType::I32, IntType::U64, IntType::I64];
    let common = candidates.into_iter().find(|&ty| fits(ty, a_ty, a) && fits(ty, b_ty, b));
    if common.is_none() && !a_ty.is_signed() {
        return compare_mixed(e, how.swapped(), b_ty, b, a_ty, a);
    }
    let ty = common.unwrap_or(IntType::U64);
    let operands = [cast(e, Overflow::Wrap, a_ty, ty, a), cast(e, Overflow::Wrap, b_ty, ty, b)];
    let result = e.op(how.op(ty), &operands);
    if common.is_some() {
        return result;
    }
    // A signed value against a `u64`: a negative one is less than anything.
    let (sign, join) = if how.holds(-1, 0) { (Compare::Lt, Op::I32Or) } else { (Compare::Ge, Op::I32And) };
    let sign = with_constant(e, sign.op(a_ty), a_ty, a, 0);
    e.op(join, &[result, sign])
}

/// Whether `low <= value <= high`, in one comparison.
pub fn in_range<E: Emit>(e: &mut E, ty: IntType, value: E::Value, low: i128, high: i128) -> E::Value {
    range_test(e, ty, value, low, high, true)
}

/// Whether `value < low || value > high`, in one comparison.
pub fn out_of_range<E: Emit>(e: &mut E, ty: IntType, value: E::Value, low: i128, high: i128) -> E::Value {
    range_test(e, ty, value, low, high, false)
}

fn range_test<E: Emit>(e: &mut E, ty: IntType, value: E::Value, low: i128, high: i128, inside: bool) -> E::Value {
    let (low, high) = (low.max(ty.min_value()), high.min(ty.max_value()));
    if low > high || (low, high) == (ty.min_value(), ty.max_value()) {
        return e.int(IntType::I32, ((low <= high) == inside).into());
    }
    let (how, ty, value, bound) = if low == high {
        (Compare::Eq, ty, value, low)
    } else if low == ty.min_value() {
        (Compare::Le, ty, value, high)
    } else if high == ty.max_value() {
        (Compare::Ge, ty, value, low)
    } else {
        (Compare::Le, IntType::of(ty.repr(), false), offset(e, ty, value, -low), high - low)
    };
    match if inside { how } else { how.negated() } {
        Compare::Eq if bound == 0 => e.op(by_width(ty, Op::I32Eqz, Op::I64Eqz), &[value]),
        how => with_constant(e, how.op(ty), ty, value, bound),
    }
}

/// The lesser of two integers.
pub fn min<E: Emit>(e: &mut E, ty: IntType, a: E::Value, b: E::Value) -> E::Value {
    let is_less = e.op(Compare::Lt.op(ty), &[a, b]);
    e.select(ty.repr(), is_less, a, b)
}

/// The greater of two integers.
pub fn max<E: Emit>(e: &mut E, ty: IntType, a: E::Value, b: E::Value) -> E::Value {
    let is_greater = e.op(Compare::Gt.op(ty), &[a, b]);
    e.select(ty.repr(), is_greater, a, b)
}
