//! A set of byte offsets that counts its members below any offset in constant time.

/// One bit an offset, and for each 64 offsets the number of members before them.
#[derive(Debug)]
pub(crate) struct Rank {
    /// Ends with the block of the last member, so an empty set costs nothing.
    blocks: Vec<Block>,
    total: u32,
}

#[derive(Clone, Copy, Debug)]
struct Block {
    members: u64,
    before: u32,
}

impl Rank {
    /// The set of `offsets`, which ascend.
    pub(crate) fn new(offsets: impl IntoIterator<Item = usize>) -> Self {
        let mut blocks = Vec::new();
        let mut total = 0;
        for offset in offsets {
            blocks.resize(offset / 64 + 1, Block { members: 0, before: total });
            blocks[offset / 64].members |= 1 << (offset % 64);
            total += 1;
        }
        Self { blocks, total }
    }

    #[inline]
    pub(crate) fn count_below(&self, offset: u32) -> u32 {
        match self.blocks.get(offset as usize / 64) {
            Some(block) => block.before + (block.members & ((1 << (offset % 64)) - 1)).count_ones(),
            None => self.total,
        }
    }

    #[inline]
    pub(crate) fn count_between(&self, start: u32, end: u32) -> u32 {
        self.count_below(end) - self.count_below(start)
    }
}
