//! Emitting at a point that the builder has already passed.

use crate::*;

/// A point between two instructions, from [`Builder::mark`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark {
    block: Block,
    index: u32,
    /// Orders the marks at one point.
    number: u32,
}

impl Builder {
    /// Marks the place of the next instruction, for code that runs here but cannot be chosen yet, such as an
    /// operation whose type comes from a later operand. Dead code has no marks.
    #[inline]
    pub fn mark(&mut self) -> Option<Mark> {
        let block = self.current?;
        self.marks += 1;
        let index = self.body.blocks[block].insts.len() + self.pending.len();
        Some(Mark { block, index: index as u32, number: self.marks })
    }

    /// Moves what has been emitted since the body had `value_count` values to `mark`. It must lie in the current
    /// block, and use only values that the mark can see.
    #[inline]
    pub fn move_to_mark(&mut self, value_count: usize, mark: Mark) {
        let kept = self.pending.iter().rposition(|inst| (inst.as_u32() as usize) < value_count).map_or(0, |at| at + 1);
        self.late.extend(self.pending.drain(kept..).map(|inst| (mark, inst)));
    }

    pub(super) fn place_late(&mut self) {
        self.late.sort_by_key(|&(mark, _)| mark);
        for late in self.late.chunk_by(|a, b| a.0.block == b.0.block) {
            let insts = &mut self.body.blocks[late[0].0.block].insts;
            let (old, mut copied) = (std::mem::take(insts), 0);
            for &(mark, inst) in late {
                insts.extend_from_slice(&old[copied..mark.index as usize]);
                insts.push(inst);
                copied = mark.index as usize;
            }
            insts.extend_from_slice(&old[copied..]);
        }
    }
}
