//! Recognises the search for the place of a least or greatest element, which is better off with its branch.
//!
//! That place seldom changes, so the branch is predicted. With a `select`, each round would wait for the load of the
//! round before.

use reed_mir::*;

/// How many instructions lie between a condition and the index of what it compares.
const MAX_DEPTH: u32 = 6;

/// Whether `condition` chooses between `kept`, which it loads through, and something unrelated, for `param` of
/// `merge`, which is `kept` again in the next round.
pub(super) fn tracks_place(
    body: &Body,
    condition: Value,
    merge: Block,
    param: Value,
    [kept, other]: [Value; 2],
) -> bool {
    let passes_back =
        |edge: &Edge| body.blocks[edge.target].params.iter().zip(&edge.args).any(|pair| pair == (&kept, &param));
    (param == kept || body.blocks[merge].edges.iter().any(passes_back))
        && !depends(body, other, kept, false, MAX_DEPTH)
        && depends(body, condition, kept, true, MAX_DEPTH)
}

fn depends(body: &Body, value: Value, on: Value, through_load: bool, depth: u32) -> bool {
    if value == on {
        return !through_load;
    }
    let through_load = through_load && !body.op(value).effects().reads();
    depth > 0 && body.args(value).iter().take(2).any(|&arg| depends(body, arg, on, through_load, depth - 1))
}
