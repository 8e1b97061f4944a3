//! The dominator tree, by the Semi-NCA algorithm (Georgiadis, 2005), without recursion.

use crate::{Block, Cfg};
use cranelift_entity::EntityRef;
use std::ops::Range;

#[derive(Clone, Copy, Debug)]
struct Node {
    parent: Block,
    /// The subtree is `preorder[start..end]`.
    start: u32,
    end: u32,
}

/// Which blocks lie on every path to which. Only reachable blocks may be asked about.
#[derive(Clone, Debug)]
pub struct Dominators {
    nodes: Vec<Node>,
    preorder: Vec<Block>,
}

impl Dominators {
    /// Computes the tree.
    pub fn new(cfg: &Cfg) -> Dominators {
        let mut nodes = vec![Node { parent: Block::ENTRY, start: 0, end: 1 }; cfg.block_count()];
        for (&(block, _), parent) in cfg.tree.iter().zip(immediate_dominators(cfg)) {
            nodes[block.index()].parent = cfg.tree[parent as usize].0;
        }
        // `end` first counts the subtree, and is then the next free number while the children take theirs.
        for block in cfg.order()[1..].iter().rev() {
            let Node { parent, end: size, .. } = nodes[block.index()];
            nodes[parent.index()].end += size;
        }
        let mut preorder = vec![Block::ENTRY; cfg.order().len()];
        nodes[0].end = 1;
        for &block in &cfg.order()[1..] {
            let Node { parent, end: size, .. } = nodes[block.index()];
            let start = nodes[parent.index()].end;
            nodes[parent.index()].end += size;
            nodes[block.index()] = Node { parent, start, end: start + 1 };
            preorder[start as usize] = block;
        }
        Dominators { nodes, preorder }
    }

    /// The immediate dominator of any block but the entry.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        (block != Block::ENTRY).then(|| self.nodes[block.index()].parent)
    }

    /// Whether every path to `block` passes `dominator`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        self.span(dominator).contains(&self.nodes[block.index()].start)
    }

    /// The blocks in preorder of the tree, with children in the order of the [`Cfg`].
    #[inline]
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// The part of [`preorder`](Self::preorder) that `block` dominates.
    #[inline]
    pub fn span(&self, block: Block) -> Range<u32> {
        let node = self.nodes[block.index()];
        node.start..node.end
    }

    /// The blocks that `block` immediately dominates, in the order of the [`Cfg`].
    pub fn children(&self, block: Block) -> impl Iterator<Item = Block> {
        let Range { start, end } = self.span(block);
        let at = move |number: u32| (number < end).then(|| self.preorder[number as usize]);
        std::iter::successors(at(start + 1), move |&child| at(self.span(child).end))
    }

    /// Whether every loop has one entry.
    pub fn is_reducible(&self, cfg: &Cfg) -> bool {
        cfg.order().iter().all(|&block| {
            let mut back = cfg.predecessors(block).iter().filter(|from| cfg.rank(from.block) >= cfg.rank(block));
            back.all(|from| self.dominates(block, from.block))
        })
    }
}

/// Each block's immediate dominator, with both as depth-first preorder numbers.
fn immediate_dominators(cfg: &Cfg) -> Vec<u32> {
    #[derive(Clone, Copy)]
    struct Link {
        ancestor: u32,
        /// The least semidominator on the compressed path to `ancestor`.
        least: u32,
        semi: u32,
    }
    let mut number = vec![0u32; cfg.block_count()];
    let mut links = Vec::with_capacity(cfg.tree.len());
    for (own, &(block, ancestor)) in (0..).zip(&cfg.tree) {
        number[block.index()] = own;
        links.push(Link { ancestor, least: own, semi: own });
    }
    let mut path = Vec::new();
    for current in (1..links.len()).rev() {
        let mut semi = cfg.tree[current].1;
        for predecessor in cfg.predecessors(cfg.tree[current].0) {
            let from = number[predecessor.block.index()] as usize;
            let mut top = from;
            while top > current && links[top].ancestor as usize > current {
                path.push(top);
                top = links[top].ancestor as usize;
            }
            while let Some(below) = path.pop() {
                links[below].least = links[below].least.min(links[top].least);
                links[below].ancestor = links[top].ancestor;
                top = below;
            }
            semi = semi.min(links[from].least);
        }
        links[current].semi = semi;
        links[current].least = semi;
    }
    let mut dominators: Vec<u32> = cfg.tree.iter().map(|&(_, parent)| parent).collect();
    for current in 1..dominators.len() {
        while dominators[current] > links[current].semi {
            dominators[current] = dominators[dominators[current] as usize];
        }
    }
    dominators
}
