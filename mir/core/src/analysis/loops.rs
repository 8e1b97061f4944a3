//! The forest of natural loops. A cycle with several entries is not one, and is left out.

use crate::{Block, Cfg, Dominators, Groups};
use cranelift_entity::{EntityRef, PrimaryMap};

/// A loop. Inner loops have lower ids than the loops around them.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LoopId(u32);
cranelift_entity::entity_impl!(LoopId, "loop");

/// What is known about one loop.
#[derive(Clone, Copy, Debug)]
pub struct Loop {
    /// The block through which it is entered.
    pub header: Block,
    /// The loop around it.
    pub parent: Option<LoopId>,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// It and the loops inside it have the numbers `first..first + size` in a preorder of the forest.
    first: u32,
    size: u32,
}

impl Loop {
    /// Whether no loop is inside it.
    #[inline]
    pub fn is_innermost(&self) -> bool {
        self.size == 1
    }
}

/// The loops of a body.
#[derive(Clone, Debug)]
pub struct Loops {
    /// Every loop, inner before outer.
    pub all: PrimaryMap<LoopId, Loop>,
    innermost: Vec<Option<LoopId>>,
    own_blocks: Groups<Block>,
    by_number: Vec<LoopId>,
}

impl Loops {
    /// Finds the loops by walking back from each back edge, with a finished inner loop standing for all its blocks.
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Loops {
        let mut all: PrimaryMap<LoopId, Loop> = PrimaryMap::new();
        let mut innermost = vec![None; cfg.block_count()];
        let mut outermost: Vec<LoopId> = Vec::new();
        let mut work: Vec<Block> = Vec::new();
        let sources = |block: Block| cfg.predecessors(block).iter().map(|from| from.block);
        for &header in cfg.order().iter().rev().filter(|&&block| cfg.is_header(block)) {
            work.extend(sources(header).filter(|&latch| dominators.dominates(header, latch)));
            if work.is_empty() {
                continue;
            }
            let id = all.push(Loop { header, parent: None, depth: 1, first: 0, size: 1 });
            outermost.push(id);
            innermost[header.index()] = Some(id);
            while let Some(block) = work.pop() {
                let Some(mut inner) = innermost[block.index()] else {
                    innermost[block.index()] = Some(id);
                    work.extend(sources(block));
                    continue;
                };
                while outermost[inner.index()] != inner {
                    outermost[inner.index()] = outermost[outermost[inner.index()].index()];
                    inner = outermost[inner.index()];
                }
                if inner != id {
                    outermost[inner.index()] = id;
                    all[inner].parent = Some(id);
                    all[id].size += all[inner].size;
                    work.extend(sources(all[inner].header));
                }
            }
        }

        let mut by_number: Vec<LoopId> = all.keys().collect();
        let mut next_inside = vec![0; all.len()];
        let mut next_outside = 0;
        for id in all.keys().rev() {
            let next = all[id].parent.map_or(&mut next_outside, |parent| &mut next_inside[parent.index()]);
            all[id].first = *next;
            *next += all[id].size;
            all[id].depth = all[id].parent.map_or(1, |parent| all[parent].depth + 1);
            next_inside[id.index()] = all[id].first + 1;
            by_number[all[id].first as usize] = id;
        }
        let members = cfg.order().iter().filter_map(|&block| Some((innermost[block.index()]?.index(), block)));
        let own_blocks = Groups::new(all.len(), members);
        Loops { all, innermost, own_blocks, by_number }
    }

    /// The innermost loop that holds `block`. A block that was added later is in none.
    #[inline]
    pub fn of(&self, block: Block) -> Option<LoopId> {
        self.innermost.get(block.index()).copied().flatten()
    }

    /// The number of loops around `block`.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.of(block).map_or(0, |id| self.all[id].depth)
    }

    /// Whether `block` is in the loop, or in one inside it.
    #[inline]
    pub fn contains(&self, id: LoopId, block: Block) -> bool {
        let outer = &self.all[id];
        self.of(block).is_some_and(|inner| self.all[inner].first.wrapping_sub(outer.first) < outer.size)
    }

    /// The blocks that are in the loop but in no inner one, header first and in the order of the [`Cfg`].
    #[inline]
    pub fn own_blocks(&self, id: LoopId) -> &[Block] {
        self.own_blocks.get(id.index())
    }

    /// All blocks of the loop, header first.
    pub fn blocks(&self, id: LoopId) -> impl Iterator<Item = Block> + Clone {
        let nested = &self.by_number[self.all[id].first as usize..][..self.all[id].size as usize];
        nested.iter().flat_map(|&inner| self.own_blocks(inner).iter().copied())
    }
}
