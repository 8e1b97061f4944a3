//! The analyses of the graph, and an order of the blocks in which every loop is in one piece.

use reed_mir::*;

pub(super) struct Graph {
    pub(super) cfg: Cfg,
    pub(super) dominators: Dominators,
    pub(super) loops: Loops,
    /// The reachable blocks. Only an edge to a loop's header from inside it leads back.
    pub(super) order: Vec<Block>,
    numbers: Vec<u32>,
    /// The number of blocks in each loop.
    sizes: Vec<u32>,
}

impl Graph {
    pub(super) fn new(body: &Body) -> Result<Graph, BackendError> {
        let cfg = Cfg::new(body);
        let dominators = Dominators::new(&cfg);
        if !dominators.is_reducible(&cfg) {
            return Err(BackendError::Unsupported("a loop with several entries, which `legalize` removes".into()));
        }
        let loops = Loops::new(&cfg, &dominators);
        let mut sizes = vec![0; loops.all.len()];
        for (id, data) in &loops.all {
            sizes[id.index()] += loops.own_blocks(id).len() as u32;
            if let Some(parent) = data.parent {
                sizes[parent.index()] += sizes[id.index()];
            }
        }

        // Reverse postorder, except that a header reserves the places of its whole loop.
        let mut order = vec![Block::ENTRY; cfg.order().len()];
        let mut numbers = vec![0; cfg.block_count()];
        let mut next = vec![0; loops.all.len() + 1];
        let cursor = |id: Option<LoopId>| id.map_or(0, |id| id.index() + 1);
        for &block in cfg.order() {
            let own = loops.of(block);
            if let Some(id) = own.filter(|&id| loops.all[id].header == block) {
                let outer = cursor(loops.all[id].parent);
                next[cursor(own)] = next[outer];
                next[outer] += sizes[id.index()];
            }
            numbers[block.index()] = next[cursor(own)];
            order[next[cursor(own)] as usize] = block;
            next[cursor(own)] += 1;
        }
        Ok(Graph { cfg, dominators, loops, order, numbers, sizes })
    }

    /// A block's place in `order`.
    #[inline]
    pub(super) fn number(&self, block: Block) -> u32 {
        self.numbers[block.index()]
    }

    #[inline]
    pub(super) fn leads_back(&self, from: Block, to: Block) -> bool {
        self.number(to) <= self.number(from)
    }

    /// The outermost loop that holds `block` but not `other`.
    #[inline]
    pub(super) fn loop_without(&self, block: Block, other: Block) -> Option<LoopId> {
        let around = std::iter::successors(self.loops.of(block), |&id| self.loops.all[id].parent);
        around.take_while(|&id| !self.loops.contains(id, other)).last()
    }

    pub(super) fn last_block(&self, id: LoopId) -> Block {
        self.order[(self.number(self.loops.all[id].header) + self.sizes[id.index()] - 1) as usize]
    }

    /// The number of blocks that `block` dominates.
    pub(super) fn weight(&self, block: Block) -> usize {
        self.dominators.span(block).len()
    }
}
