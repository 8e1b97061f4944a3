//! Dominance frontiers without a list for each block, since those are quadratic in the nesting of loops.
//!
//! A merge is in a block's frontier if an edge into it leaves the block's dominator subtree while its own immediate
//! dominator lies above that. With edges in preorder of their sources, a subtree's edges are a range, and a tree of
//! minima finds the ones that qualify in logarithmic time each.

use crate::{Block, Cfg, Dominators};
use std::ops::Range;

/// Finds iterated dominance frontiers.
#[derive(Clone, Debug)]
pub struct Frontiers<'a> {
    dominators: &'a Dominators,
    /// For each preorder number, the first edge that leaves that block or a later one.
    first_edge: Vec<u32>,
    targets: Vec<Block>,
    /// An implicit binary tree of minima. An edge's leaf is the preorder number after which a subtree has to start
    /// for the edge to count: that of its target's dominator, or of the previous edge to the same target.
    tree: Vec<u32>,
    /// The leaves that the current query has taken out, with their values.
    taken: Vec<(usize, u32)>,
    is_found: Vec<bool>,
    found: Vec<Block>,
}

impl<'a> Frontiers<'a> {
    /// Indexes the edges into merges.
    pub fn new(cfg: &Cfg, dominators: &'a Dominators) -> Frontiers<'a> {
        let number = |block: Block| dominators.span(block).start;
        let mut edges: Vec<(u32, u32, Block)> = Vec::new();
        for &merge in cfg.order().iter().filter(|&&block| cfg.predecessors(block).len() > 1) {
            let start = edges.len();
            edges.extend(cfg.predecessors(merge).iter().map(|from| (number(from.block), 0, merge)));
            edges[start..].sort_unstable();
            let mut previous = dominators.parent(merge).map_or(0, number);
            edges[start..].iter_mut().for_each(|edge| edge.1 = std::mem::replace(&mut previous, edge.0));
        }
        edges.retain(|&(source, after, _)| after < source);
        edges.sort_unstable_by_key(|&(source, ..)| source);

        let mut first_edge = Vec::with_capacity(cfg.order().len() + 1);
        (0..).zip(&edges).for_each(|(index, &(source, ..))| first_edge.resize(source as usize + 1, index));
        first_edge.resize(cfg.order().len() + 1, edges.len() as u32);
        let mut tree = vec![u32::MAX; edges.len()];
        tree.extend(edges.iter().map(|&(_, after, _)| after));
        (1..edges.len()).rev().for_each(|node| tree[node] = tree[2 * node].min(tree[2 * node + 1]));
        let (targets, is_found) = (edges.iter().map(|&(.., merge)| merge).collect(), vec![false; cfg.order().len()]);
        Frontiers { dominators, first_edge, targets, tree, taken: Vec::new(), is_found, found: Vec::new() }
    }

    /// The merges where values that are assigned in `blocks` meet others, in no particular order. Only those that
    /// `root` strictly dominates are followed.
    pub fn iterated(&mut self, blocks: impl IntoIterator<Item = Block>, root: Block) -> &[Block] {
        let Range { start, end } = self.dominators.span(root);
        let wanted = start + 1..end;
        self.found.clear();
        blocks.into_iter().filter(|&block| block != root).for_each(|block| self.take_frontier(block, &wanted));
        let mut next = 0;
        while let Some(&merge) = self.found.get(next) {
            self.take_frontier(merge, &wanted);
            next += 1;
        }
        self.found.iter().for_each(|&merge| self.is_found[self.dominators.span(merge).start as usize] = false);
        for (mut node, after) in self.taken.drain(..) {
            while node > 0 && self.tree[node] > after {
                self.tree[node] = after;
                node /= 2;
            }
        }
        &self.found
    }

    fn take_frontier(&mut self, block: Block, wanted: &Range<u32>) {
        let span = self.dominators.span(block);
        let leaf = |number: u32| self.targets.len() + self.first_edge[number as usize] as usize;
        let (mut left, mut right) = (leaf(span.start), leaf(span.end));
        while left < right {
            if left % 2 == 1 {
                self.take_below(left, span.start, wanted);
            }
            if right % 2 == 1 {
                self.take_below(right - 1, span.start, wanted);
            }
            (left, right) = (left.div_ceil(2), right / 2);
        }
    }

    /// Takes out the leaves under `node` that are less than `start`. The nodes above may keep too low a minimum,
    /// which the next visit corrects. It recurses no deeper than the tree.
    fn take_below(&mut self, node: usize, start: u32, wanted: &Range<u32>) {
        if self.tree[node] >= start {
            return;
        }
        let Some(edge) = node.checked_sub(self.targets.len()) else {
            self.take_below(2 * node, start, wanted);
            self.take_below(2 * node + 1, start, wanted);
            self.tree[node] = self.tree[2 * node].min(self.tree[2 * node + 1]);
            return;
        };
        self.taken.push((node, std::mem::replace(&mut self.tree[node], u32::MAX)));
        let number = self.dominators.span(self.targets[edge]).start;
        if wanted.contains(&number) && !std::mem::replace(&mut self.is_found[number as usize], true) {
            self.found.push(self.targets[edge]);
        }
    }
}
