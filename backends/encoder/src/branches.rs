//! What makes a branch fast in an engine's machine code.

use crate::Unit;
use reed_mir::*;

/// Whether a condition is expected to hold, if that is known.
pub type Hint = Option<bool>;

/// The hint for the `branch` that ends `block`: there is one where code that is not cold has one cold way out.
pub fn branch_hint(body: &Body, block: Block) -> Hint {
    let cold = [0, 1].map(|edge| body.blocks[body.blocks[block].edges[edge].target].cold);
    (cold[0] != cold[1] && !body.blocks[block].cold).then_some(cold[1])
}

/// The edge of the `branch` that ends `block` which leaves its loop while the other stays, if speed is the goal.
///
/// That edge should be the one that is taken when the condition holds, unless the other is a mere `br_if`. Wasmtime
/// puts the code for a condition that holds after all the code for one that does not, which would split the loop.
pub fn exit_to_take(unit: &Unit, body: &Body, loops: &Loops, block: Block) -> Option<usize> {
    let id = loops.of(block).filter(|_| unit.options.goal == Goal::Speed)?;
    body.blocks[block].edges.iter().position(|edge| !loops.contains(id, edge.target))
}
