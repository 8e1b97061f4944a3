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
        // Blocks are large, so they are read once and in sequence. The walk then jumps about in these two lists.
        let (mut starts, mut targets) = (Vec::with_capacity(count + 1), Vec::with_capacity(2 * count));
        for data in body.blocks.values() {
            starts.push(targets.len() as u32);
            targets.extend(data.edges.iter().map(|edge| edge.target));
        }
        starts.push(targets.len() as u32);
        let successors = |block: Block| &targets[starts[block.index()] as usize..starts[block.index() + 1] as usize];

        let mut rank = vec![UNREACHABLE; count];
        let mut order = Vec::with_capacity(count);
        let mut tree = Vec::with_capacity(count);
        let mut stack = Vec::with_capacity(count.min(64));
        stack.push((0u32, successors(Block::ENTRY).iter()));
        tree.push((Block::ENTRY, 0));
        rank[0] = 0;
        while let Some((number, untried)) = stack.last_mut() {
            // Edges are tried last to first, which puts the first edge's target first in the reversed order.
            let Some(&target) = untried.next_back() else {
                order.push(tree[*number as usize].0);
                stack.pop();
                continue;
            };
            if std::mem::replace(&mut rank[target.index()], 0) == UNREACHABLE {
                tree.push((target, *number));
                stack.push((tree.len() as u32 - 1, successors(target).iter()));
            }
        }
        order.reverse();
        for (number, block) in (0..).zip(&order) {
            rank[block.index()] = number;
        }
        let edges = order.iter().flat_map(|&block| {
            (0..).zip(successors(block)).map(move |(edge, to)| (to.index(), Predecessor { block, edge }))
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
