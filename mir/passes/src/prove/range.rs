//! What is known about one integer: its signed bounds, its unsigned bounds, and which bits can be set.

use reed_mir::{Body, IntType, Type, Value};

/// The numbers from `lo` to `hi`, inclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub lo: i128,
    pub hi: i128,
}

impl Interval {
    pub const fn new(lo: i128, hi: i128) -> Interval {
        Interval { lo, hi }
    }

    #[inline]
    pub fn of(ty: IntType) -> Interval {
        Interval::new(ty.min_value(), ty.max_value())
    }

    #[inline]
    pub fn within(self, other: Interval) -> bool {
        other.lo <= self.lo && self.hi <= other.hi
    }

    #[inline]
    pub fn fits(self, ty: IntType) -> bool {
        self.within(Interval::of(ty))
    }

    #[inline]
    pub fn meet(self, other: Interval) -> Option<Interval> {
        Some(Interval::new(self.lo.max(other.lo), self.hi.min(other.hi))).filter(|both| both.lo <= both.hi)
    }

    #[inline]
    pub fn join(self, other: Interval) -> Interval {
        Interval::new(self.lo.min(other.lo), self.hi.max(other.hi))
    }

    pub fn single(self) -> Option<i128> {
        (self.lo == self.hi).then_some(self.lo)
    }

    #[inline]
    pub fn plus(self, other: Interval) -> Interval {
        Interval::new(self.lo.saturating_add(other.lo), self.hi.saturating_add(other.hi))
    }

    #[inline]
    pub fn minus(self, other: Interval) -> Interval {
        Interval::new(self.lo.saturating_sub(other.hi), self.hi.saturating_sub(other.lo))
    }

    /// A bound that 128 bits cannot hold stays at their limit, which is outside every integer type.
    pub fn times(self, other: Interval) -> Interval {
        self.corners(other, i128::saturating_mul)
    }

    /// The values of a function that is monotonic in each operand.
    pub fn corners(self, other: Interval, apply: impl Fn(i128, i128) -> i128) -> Interval {
        let all =
            [apply(self.lo, other.lo), apply(self.lo, other.hi), apply(self.hi, other.lo), apply(self.hi, other.hi)];
        Interval::new(all.into_iter().fold(i128::MAX, i128::min), all.into_iter().fold(i128::MIN, i128::max))
    }

    /// The values that the numbers have after wrapping into `ty`.
    #[inline]
    fn wrapped(self, ty: IntType) -> Interval {
        let wrapped = Interval::new(ty.wrap(self.lo), ty.wrap(self.hi));
        let is_exact = self.lo > i128::MIN && self.hi < i128::MAX;
        if is_exact && self.hi.checked_sub(self.lo) == Some(wrapped.hi - wrapped.lo) {
            wrapped
        } else {
            Interval::of(ty)
        }
    }
}

/// A set of 32- or 64-bit values. It is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    signed: (i64, i64),
    unsigned: (u64, u64),
    bits: u64,
    wide: bool,
}

impl Range {
    /// Every value of an `i64`, or else of an `i32`.
    #[inline]
    pub fn full(ty: Type) -> Range {
        match ty {
            Type::I64 => Range { signed: (i64::MIN, i64::MAX), unsigned: (0, u64::MAX), bits: u64::MAX, wide: true },
            _ => Range {
                signed: (i32::MIN.into(), i32::MAX.into()),
                unsigned: (0, u32::MAX.into()),
                bits: u32::MAX.into(),
                wide: false,
            },
        }
    }

    /// What a value says by itself: a constant's number, or else all of its type.
    #[inline]
    pub fn of(body: &Body, value: Value) -> Range {
        let ty = body.ty(value);
        body.as_int(value).map_or(Range::full(ty), |constant| Range::constant(ty, constant))
    }

    #[inline]
    pub fn constant(ty: Type, value: i64) -> Range {
        let bits = value as u64 & Range::full(ty).bits;
        Range { signed: (value, value), unsigned: (bits, bits), bits, wide: ty == Type::I64 }
    }

    /// The values whose bits are those of these numbers.
    #[inline]
    pub fn wrapping(ty: Type, numbers: Interval) -> Range {
        let [signed, unsigned] = [true, false].map(|signed| numbers.wrapped(IntType::of(ty, signed)));
        Range::new(ty, signed, unsigned, if unsigned.lo == unsigned.hi { unsigned.lo as u64 } else { u64::MAX })
    }

    /// The values that have no bits but these.
    pub fn of_bits(ty: Type, bits: u64) -> Range {
        let all = Range::wrapping(ty, Interval::new(0, (bits & Range::full(ty).bits).into()));
        Range { bits: all.bits & bits, ..all }
    }

    #[inline]
    fn new(ty: Type, signed: Interval, unsigned: Interval, bits: u64) -> Range {
        let below_top = u64::MAX.checked_shr((unsigned.hi as u64).leading_zeros()).unwrap_or(0);
        Range {
            signed: (signed.lo as i64, signed.hi as i64),
            unsigned: (unsigned.lo as u64, unsigned.hi as u64),
            bits: bits & below_top,
            wide: ty == Type::I64,
        }
    }

    #[inline]
    pub fn ty(self) -> Type {
        if self.wide { Type::I64 } else { Type::I32 }
    }

    /// The numbers that the values stand for.
    #[inline]
    pub fn view(self, signed: bool) -> Interval {
        match signed {
            true => Interval::new(self.signed.0.into(), self.signed.1.into()),
            false => Interval::new(self.unsigned.0.into(), self.unsigned.1.into()),
        }
    }

    /// The numbers that the values stand for as operands of type `ty`, which they are known to fit.
    #[inline]
    pub fn typed(self, ty: IntType) -> Interval {
        let numbers = self.view(ty.is_signed());
        numbers.meet(Interval::of(ty)).unwrap_or(numbers)
    }

    /// The bits that can be set.
    #[inline]
    pub fn bits(self) -> u64 {
        self.bits
    }

    /// Whether both views agree.
    #[inline]
    pub fn is_natural(self) -> bool {
        self.signed.0 >= 0
    }

    /// The values that are in both, if there are any.
    pub fn meet(self, other: Range) -> Option<Range> {
        let ty = self.ty();
        let bits = self.bits & other.bits;
        let unsigned = self.view(false).meet(other.view(false))?.meet(Interval::new(0, bits.into()))?;
        let signed = self.view(true).meet(other.view(true))?.meet(unsigned.wrapped(IntType::of(ty, true)))?;
        let unsigned = unsigned.meet(signed.wrapped(IntType::of(ty, false)))?;
        Some(Range::new(ty, signed.meet(unsigned.wrapped(IntType::of(ty, true)))?, unsigned, bits))
    }

    /// The values whose number is in `numbers`, if there are any.
    #[inline]
    pub fn restricted(self, signed: bool, numbers: Interval) -> Option<Range> {
        let own = self.view(signed);
        if own.within(numbers) { Some(self) } else { self.meet(Range::wrapping(self.ty(), own.meet(numbers)?)) }
    }

    /// The values that are in either.
    pub fn join(self, other: Range) -> Range {
        let [signed, unsigned] = [true, false].map(|signed| self.view(signed).join(other.view(signed)));
        Range::new(self.ty(), signed, unsigned, self.bits | other.bits)
    }

    /// Whether the values are all non-zero, or all zero.
    pub fn truth(self) -> Option<bool> {
        (self.unsigned.0 > 0 || self.unsigned.1 == 0).then_some(self.unsigned.0 > 0)
    }
}
