//! A function's loops, and the regular shape that the loop passes want them in.

use crate::util::Cursor;
use reed_mir::*;

/// The analyses of one function's graph.
pub(crate) struct Nest {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
    pub is_reducible: bool,
    homes: Vec<Option<Block>>,
}

/// An innermost loop with one way in and one way round, and no handlers.
pub(crate) struct Shape {
    pub id: LoopId,
    /// The block that jumps to the header from outside.
    pub preheader: Block,
    pub header: Block,
    /// The block with the back edge.
    pub latch: Block,
    /// Every block, the header first and each after its dominators.
    pub blocks: Vec<Block>,
}

impl Nest {
    pub fn new(body: &Body) -> Nest {
        Nest::of_graph(body, Cfg::new(body))
    }

    fn of_graph(body: &Body, cfg: Cfg) -> Nest {
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        let mut homes = vec![None; if loops.all.is_empty() { 0 } else { body.value_count() }];
        for &block in cfg.order().iter().filter(|_| !loops.all.is_empty()) {
            let data = &body.blocks[block];
            data.params.iter().chain(&data.insts).for_each(|value| homes[value.index()] = Some(block));
        }
        Nest { is_reducible: dominators.is_reducible(&cfg), cfg, dominators, loops, homes }
    }

    /// Gives each loop a preheader and a single back edge. `None` if there is no loop to work on.
    pub fn prepared(body: &mut Body) -> Option<Nest> {
        // Every cycle has an edge that does not lead to a higher id.
        body.blocks.iter().find(|(block, data)| data.edges.iter().any(|edge| edge.target <= *block))?;
        let cfg = Cfg::new(body);
        cfg.order().iter().find(|&&block| cfg.is_header(block))?;
        let before = body.blocks.len();
        for &header in cfg.order().iter().filter(|&&block| cfg.is_header(block)) {
            let sources = cfg.predecessors(header);
            let (entries, back) =
                sources.split_at(sources.partition_point(|from| cfg.rank(from.block) < cfg.rank(header)));
            if entries.len() > 1 || body.op(body.terminator(entries[0].block)) != Op::Jump {
                funnel(body, entries, header);
            }
            if back.len() > 1 {
                funnel(body, back, header);
            }
        }
        Some(if body.blocks.len() == before { Nest::of_graph(body, cfg) } else { Nest::new(body) })
            .filter(|nest| nest.is_reducible)
    }

    /// The block that defines a value, if the function has loops. Constants and newer values have none.
    #[inline]
    pub fn home(&self, value: Value) -> Option<Block> {
        *self.homes.get(value.index())?
    }

    pub fn rehome(&mut self, value: Value, block: Block) {
        self.homes[value.index()] = Some(block);
    }

    #[inline]
    pub fn is_invariant(&self, id: LoopId, value: Value) -> bool {
        self.home(value).is_none_or(|home| !self.loops.contains(id, home))
    }

    /// The block before a loop of a [`prepared`](Self::prepared) function.
    pub fn preheader(&self, id: LoopId) -> Block {
        self.cfg.predecessors(self.loops.all[id].header)[0].block
    }

    /// The shape of a loop of a [`prepared`](Self::prepared) function, if it has one and is not cold.
    pub fn shape(&self, body: &Body, id: LoopId) -> Option<Shape> {
        let (data, blocks) = (self.loops.all[id], self.loops.own_blocks(id));
        let &[entry, back] = self.cfg.predecessors(data.header) else { return None };
        let is_plain =
            data.is_innermost() && !body.blocks[data.header].cold && !blocks.iter().any(|&b| body.has_handlers(b));
        is_plain.then(|| Shape {
            id,
            preheader: entry.block,
            header: data.header,
            latch: back.block,
            blocks: blocks.to_vec(),
        })
    }

    pub fn innermost(&self, body: &Body) -> impl Iterator<Item = Shape> + use<> {
        self.loops.all.keys().filter_map(|id| self.shape(body, id)).collect::<Vec<_>>().into_iter()
    }
}

/// Leads these edges to `target` through one new block.
fn funnel(body: &mut Body, sources: &[Predecessor], target: Block) {
    let block = body.add_block();
    body.blocks[block].cold = body.blocks[target].cold;
    let args: Values = match sources {
        &[only] => std::mem::take(&mut body.edge_mut(only).args),
        _ => {
            body.blocks[target].params.clone().into_iter().map(|param| body.add_param(block, body.ty(param))).collect()
        }
    };
    sources.iter().for_each(|&from| body.edge_mut(from).target = block);
    Cursor::new(body).jump(block, target, &args);
}

impl Shape {
    pub fn entry<'a>(&self, body: &'a Body) -> &'a Edge {
        &body.blocks[self.preheader].edges[0]
    }

    pub fn back<'a>(&self, body: &'a Body) -> &'a Edge {
        body.blocks[self.latch]
            .edges
            .iter()
            .find(|edge| edge.target == self.header)
            .expect("the latch has the back edge")
    }

    pub fn insts(&self, body: &Body) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(|&block| body.blocks[block].insts.iter().copied())
    }

    pub fn size(&self, body: &Body) -> usize {
        self.blocks.iter().map(|&block| body.blocks[block].insts.len()).sum()
    }
}
