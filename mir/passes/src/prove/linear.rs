//! Sums of numbers with constant factors, over the true integers.

use super::range::Interval;
use reed_mir::Value;
use smallvec::SmallVec;

/// A number that a sum can mention.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Atom {
    /// What a value stands for when it is read as signed, or not.
    Value(Value, bool),
    /// A product or quotient that a loop's guard computes.
    Derived(u32),
}

/// Factors and constants stay below these, so that no sum over 64-bit numbers overflows 128 bits.
const MAX_FACTOR: u64 = 1 << 44;
const MAX_CONSTANT: u128 = 1 << 110;
const MAX_TERMS: usize = 6;

/// Terms keep the order in which they came, so that nothing depends on the numbering of values.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Linear {
    pub terms: SmallVec<[(Atom, i64); 4]>,
    pub constant: i128,
}

impl Clone for Linear {
    /// One copy of memory, where the derived one goes term by term.
    #[inline]
    fn clone(&self) -> Linear {
        Linear { terms: SmallVec::from_slice(&self.terms), constant: self.constant }
    }
}

impl From<i128> for Linear {
    fn from(constant: i128) -> Linear {
        Linear { terms: SmallVec::new(), constant }
    }
}

impl From<Atom> for Linear {
    fn from(atom: Atom) -> Linear {
        Linear { terms: SmallVec::from_slice(&[(atom, 1)]), constant: 0 }
    }
}

impl Linear {
    /// `self + factor * other`, unless that is too large to work with.
    pub fn plus(mut self, factor: i128, other: &Linear) -> Option<Linear> {
        let factor = i64::try_from(factor).ok()?;
        self.constant +=
            other.constant.checked_mul(factor.into()).filter(|part| part.unsigned_abs() <= MAX_CONSTANT)?;
        for &(atom, own) in &other.terms {
            let known = self.terms.iter().position(|term| term.0 == atom);
            let sum = factor.checked_mul(own)?.checked_add(known.map_or(0, |at| self.terms[at].1))?;
            match known {
                _ if sum.unsigned_abs() > MAX_FACTOR => return None,
                Some(at) if sum == 0 => _ = self.terms.remove(at),
                Some(at) => self.terms[at].1 = sum,
                None if sum == 0 => {}
                None => self.terms.push((atom, sum)),
            }
        }
        (self.terms.len() <= MAX_TERMS && self.constant.unsigned_abs() <= MAX_CONSTANT).then_some(self)
    }

    pub fn minus(self, other: &Linear) -> Option<Linear> {
        self.plus(-1, other)
    }

    pub fn times(&self, factor: i128) -> Option<Linear> {
        Linear::default().plus(factor, self)
    }

    pub fn offset(mut self, amount: i128) -> Linear {
        self.constant += amount;
        self
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn factor_of(&self, atom: Atom) -> i64 {
        self.terms.iter().find(|term| term.0 == atom).map_or(0, |term| term.1)
    }

    /// The sum's values, given each atom's.
    #[inline]
    pub fn interval(&self, of: impl Fn(Atom) -> Interval) -> Interval {
        self.terms.iter().fold(Interval::new(self.constant, self.constant), |sum, &(atom, factor)| {
            let (numbers, factor) = (of(atom), i128::from(factor));
            let (low, high) = if factor > 0 { (numbers.lo, numbers.hi) } else { (numbers.hi, numbers.lo) };
            Interval::new(sum.lo + factor * low, sum.hi + factor * high)
        })
    }
}
