//! Waffle finds dominators by walking up from every predecessor of a merge, which is quadratic after a long
//! `else if` chain. So the edges into such a merge are gathered by a tree of small merges first.

use waffle::{Block, BlockTarget, FunctionBody, Terminator};

const FAN_IN: usize = 8;

/// Leads the `edges` into `merge`, each a block and the number of its successor, through new blocks. Edges that are
/// neighbours in the list should be close in the graph. The caller recomputes the lists of edges.
pub(crate) fn funnel(body: &mut FunctionBody, merge: Block, mut edges: Vec<(Block, usize)>) {
    let types: Vec<_> = body.blocks[merge].params.iter().map(|&(ty, _)| ty).collect();
    while edges.len() > FAN_IN {
        let gather = |group: &[(Block, usize)]| {
            let block = body.add_block();
            let args = types.iter().map(|&ty| body.add_blockparam(block, ty)).collect();
            body.blocks[block].terminator = Terminator::Br { target: BlockTarget { block: merge, args } };
            for &(from, number) in group {
                body.blocks[from].terminator.update_target(number, |target| target.block = block);
            }
            (block, 0)
        };
        edges = edges.chunks(FAN_IN).map(gather).collect();
    }
}
