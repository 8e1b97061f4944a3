//! The order of the reachable blocks, and their predecessors.

use crate::{Block, BlockData, Body, Groups};
use cranelift_entity::EntityRef;

/// An edge into a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Predecessor {
    /// The block that it leaves.
    pub block: Block,
    /// Its number among that block's edges.
    pub edge: u32,
}

const UNREACHABLE: u32 = u32::MAX;

/// The reachable part of a body's graph.
#[derive(Clone, Debug)]
pub struct Cfg {
    order: Vec<Block>,
    rank: Vec<u32>,
    /// Depth-first preorder, with the preorder number of each block's parent.
    pub(super) tree: Vec<(Block, u32)>,
    predecessors: Groups<Predecessor>,
}

impl Cfg {
    /// Walks the graph from the entry.
    pub fn new(body: &Body) -> Cfg {
        let count = body.blocks.len();
        let mut rank = vec![UNREACHABLE; count];
        let mut order = Vec::with_capacity(count);
        let mut tree = Vec::with_capacity(count);
        // Edges are tried last to first, which puts the first edge's target first in the reversed order.
        let mut stack = vec![(0u32, body.blocks[Block::ENTRY].edges.len())];
        tree.push((Block::ENTRY, 0));
        rank[0] = 0;
        while let Some((number, untried)) = stack.last_mut() {
            let block = tree[*number as usize].0;
            if *untried == 0 {
                order.push(block);
                stack.pop();
                continue;
            }
            *untried -= 1;
            let target = body.blocks[block].edges[*untried].target;
            if std::mem::replace(&mut rank[target.index()], 0) == UNREACHABLE {
                tree.push((target, *number));
                stack.push((tree.len() as u32 - 1, body.blocks[target].edges.len()));
            }
        }
        order.reverse();
        for (number, block) in (0..).zip(&order) {
            rank[block.index()] = number;
        }
        let edges = order.iter().flat_map(|&block| {
            (0..).zip(&body.blocks[block].edges).map(move |(edge, to)| (to.target.index(), Predecessor { block, edge }))
        });
        let predecessors = Groups::new(count, edges);
        Cfg { order, rank, tree, predecessors }
    }

    /// The reachable blocks in reverse postorder: each comes after its dominators.
    #[inline]
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// A reachable block's index in [`order`](Self::order).
    #[inline]
    pub fn rank(&self, block: Block) -> u32 {
        self.rank[block.index()]
    }

    /// The number of blocks that the body had, reachable or not.
    #[inline]
    pub fn block_count(&self) -> usize {
        self.rank.len()
    }

    /// Whether the entry leads to the block.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.rank(block) != UNREACHABLE
    }

    /// The edges from reachable blocks into `block`, in the order of those blocks.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Predecessor] {
        self.predecessors.get(block.index())
    }

    /// Whether an edge leads back to `block`. In a reducible graph that makes it a loop header.
    #[inline]
    pub fn is_header(&self, block: Block) -> bool {
        self.predecessors(block).last().is_some_and(|last| self.rank(last.block) >= self.rank(block))
    }

    /// Empties the blocks that cannot be reached. The ids of the others stay, so this stays valid.
    pub fn clear_unreachable(&self, body: &mut Body) {
        if self.order.len() < body.blocks.len() {
            for (_, data) in body.blocks.iter_mut().filter(|(block, _)| !self.is_reachable(*block)) {
                *data = BlockData::default();
            }
        }
    }
}
