//! Decides where each block is written, after Ramsey's "Beyond Relooper" (2022).
//!
//! A block that one edge enters is written where that edge is taken. Any other is a *follower*: it is written after
//! its dominator, which is wrapped in a `block` for it. The main exits of a loop follow the whole loop instead. A
//! block that would only pass control on is not written at all.

use super::Input;
use super::locals::Locals;
use super::ranges::Literal;
use super::schedule::Schedule;
use crate::refill;
use reed_mir::*;

/// An exit that dominates more blocks than this is never written inside its loop.
const MAX_INNER_EXIT: usize = 4;

/// Where a branch can lead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target {
    /// Forward to a follower.
    Start(Block),
    /// Back to a loop's header.
    Repeat(Block),
    /// Out of the function.
    Return,
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    /// Where a branch to the block leads; `None` if it is written at its only edge.
    target: Option<Target>,
    /// The last follower of the block, and of its loop.
    last_followers: [Option<Block>; 2],
    /// The follower before this one.
    previous: Option<Block>,
}

#[derive(Debug, Default)]
pub(super) struct Nesting {
    nodes: Vec<Node>,
}

impl Nesting {
    pub(super) fn compute(&mut self, input: Input, schedule: &Schedule, locals: &Locals) {
        let graph = input.graph;
        refill(&mut self.nodes, input.body.blocks.len(), Node::default());
        for &block in graph.order[1..].iter().rev() {
            let own = is_follower(input, schedule, block).then_some(Target::Start(block));
            self.nodes[block.index()].target = self.bypass(input, schedule, locals, block).or(own);
        }
        for &block in &graph.order[1..] {
            let Some(parent) = graph.dominators.parent(block) else { continue };
            if self.nodes[block.index()].target == Some(Target::Start(block)) {
                let last = match graph.loop_without(parent, block) {
                    Some(id) => &mut self.nodes[graph.loops.all[id].header.index()].last_followers[1],
                    None => &mut self.nodes[parent.index()].last_followers[0],
                };
                self.nodes[block.index()].previous = last.replace(block);
            }
        }
    }

    /// Where control goes from a block that does nothing, if that place has a label.
    fn bypass(&self, input: Input, schedule: &Schedule, locals: &Locals, block: Block) -> Option<Target> {
        let Input { body, graph, .. } = input;
        let piece = schedule.piece(block);
        let is_return_from_call = piece.lands && !is_follower(input, schedule, block);
        if !piece.steps.is_empty() || !piece.stacked.is_empty() || is_return_from_call || graph.cfg.is_header(block) {
            return None;
        }
        match (body.op(body.terminator(block)), &body.blocks[block].edges[..]) {
            (Op::Return, _) => Some(Target::Return),
            (Op::Jump, [edge]) if copies(input, schedule, locals, block, edge).next().is_none() => {
                self.target(input, block, edge)
            }
            _ => None,
        }
    }

    /// Where to branch for an edge; `None` if its target is written right there.
    #[inline]
    pub(super) fn target(&self, Input { graph, .. }: Input, from: Block, edge: &Edge) -> Option<Target> {
        if graph.leads_back(from, edge.target) {
            Some(Target::Repeat(edge.target))
        } else {
            self.nodes[edge.target.index()].target
        }
    }

    /// The followers of a block, or of the loop that it heads, last first.
    #[inline]
    pub(super) fn followers(&self, block: Block, of_loop: bool) -> impl Iterator<Item = Block> {
        let last = self.nodes[block.index()].last_followers[usize::from(of_loop)];
        std::iter::successors(last, |follower| self.nodes[follower.index()].previous)
    }
}

fn is_follower(input: Input, schedule: &Schedule, block: Block) -> bool {
    let Input { body, graph, .. } = input;
    let sources = graph.cfg.predecessors(block);
    if sources.get(1).is_some_and(|second| !graph.leads_back(second.block, block)) {
        return true;
    }
    let Predecessor { block: source, edge } = sources[0];
    let edges = &body.blocks[source].edges;
    if schedule.piece(block).lands {
        return edges[edge as usize].catch.is_some();
    }
    match body.op(body.terminator(source)) {
        Op::Branch => {
            let Some(id) = graph.loop_without(source, block) else { return false };
            let stay = edges[1 - edge as usize].target;
            let is_test =
                graph.leads_back(source, stay) || is_latch(input, stay) || source == graph.loops.all[id].header;
            (is_test && !body.blocks[block].cold) || graph.weight(block) > MAX_INNER_EXIT
        }
        op => op == Op::Switch,
    }
}

/// Whether the block only jumps back to a header.
fn is_latch(Input { body, graph, .. }: Input, block: Block) -> bool {
    let BlockData { insts, edges, .. } = &body.blocks[block];
    insts.len() == 1 && matches!(&edges[..], [only] if graph.leads_back(block, only.target))
}

/// The arguments that an edge has to copy from a local or a constant, each with the local that it goes to.
#[inline]
pub(super) fn copies<'a>(
    Input { body, usage, .. }: Input<'a>,
    schedule: &Schedule,
    locals: &'a Locals,
    from: Block,
    edge: &'a Edge,
) -> impl DoubleEndedIterator<Item = (Value, u32)> + use<'a> {
    let result = schedule.piece(edge.target).result;
    edge.args.iter().zip(&body.blocks[edge.target].params).enumerate().filter_map(move |(index, (&arg, &param))| {
        let to = locals.of(param).filter(|_| result != Some(index))?;
        let is_needed = match locals.of(arg) {
            Some(source) => source != to,
            None => usage.home(arg).is_none() && !locals.is_preset(Literal { from, value: arg, to: param }),
        };
        is_needed.then_some((arg, to))
    })
}
