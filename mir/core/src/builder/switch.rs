//! Lowers a multi-way choice to jump tables for its dense parts and a binary search between them.

use crate::arith::{self, Compare};
use crate::*;

/// Values from `low` to `high`, inclusive, go to `target`.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// The least value.
    pub low: i128,
    /// The greatest value.
    pub high: i128,
    /// A block without parameters.
    pub target: Block,
}

/// A table pays from this many cases on.
const MIN_TABLE_CASES: usize = 4;
/// A table has at most this many entries for each case.
const ENTRIES_PER_CASE: i128 = 8;
/// V8 refuses a `br_table` with more than 65,520 entries.
const MAX_TABLE_ENTRIES: i128 = 65_000;

impl Builder {
    /// Ends the block with a choice on `value`, of type `ty`. The cases must not overlap; they are sorted in place.
    pub fn switch(&mut self, value: Value, ty: IntType, cases: &mut [Case], default: Block) {
        cases.sort_unstable_by_key(|case| case.low);
        self.dispatch(value, ty, cases, default);
    }

    /// Recurses on halves, so no deeper than the logarithm of the number of cases.
    fn dispatch(&mut self, value: Value, ty: IntType, cases: &[Case], default: Block) {
        let (Some(first), Some(last)) = (cases.first(), cases.last()) else { return self.jump(default, &[]) };
        let entries = last.high - first.low + 1;
        if cases.len() < MIN_TABLE_CASES {
            for case in cases {
                let matches = arith::in_range(self, ty, value, case.low, case.high);
                let next = if case.low == last.low { default } else { self.block() };
                self.branch(matches, case.target, next);
                if next != default {
                    self.switch_to(next);
                }
            }
        } else if entries <= MAX_TABLE_ENTRIES.min(cases.len() as i128 * ENTRIES_PER_CASE) {
            self.table(value, ty, cases, default);
        } else {
            let (below, above) = cases.split_at(cases.len() / 2);
            let pivot = self.int(ty, above[0].low);
            let is_below = arith::compare(self, Compare::Lt, ty, value, ty, pivot);
            let (left, right) = (self.block(), self.block());
            self.branch(is_below, left, right);
            for (block, half) in [(left, below), (right, above)] {
                self.switch_to(block);
                self.dispatch(value, ty, half, default);
            }
        }
    }

    fn table(&mut self, value: Value, ty: IntType, cases: &[Case], default: Block) {
        // A few spare entries are cheaper than a subtraction.
        let base = if (0..=2).contains(&cases[0].low) { 0 } else { cases[0].low };
        let mut targets = Vec::new();
        for case in cases {
            targets.resize((case.low - base) as usize, default);
            targets.resize((case.high - base + 1) as usize, case.target);
        }
        let mut index = arith::offset(self, ty, value, -base);
        if ty.repr() == Type::I64 {
            let in_table = arith::in_range(self, IntType::U64, index, 0, targets.len() as i128);
            let next = self.block();
            self.branch(in_table, next, default);
            self.switch_to(next);
            index = self.op(Op::I32WrapI64, &[index]);
        }
        self.terminate(Op::Switch, Imm::None, &[index], targets.into_iter().chain([default]).map(Edge::from));
    }
}
