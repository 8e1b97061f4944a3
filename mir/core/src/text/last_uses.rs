//! Finds the uses after which a value is dead, by walking back from each use to the definition.

use crate::*;

/// The walks stop after this many edges for each use, which keeps a huge function linear. The values that are left
/// get marks only if they stay in one block.
const EDGES_PER_USE: usize = 200;

/// For each operand and edge argument, in the order of `cfg`, whether it is a last use.
pub(super) fn last_uses(body: &Body, cfg: &Cfg) -> Vec<bool> {
    let mut homes = vec![None; body.value_count()];
    let mut uses: Vec<(Value, Block)> = Vec::new();
    for &block in cfg.order() {
        let data = &body.blocks[block];
        data.params.iter().chain(&data.insts).for_each(|value| homes[value.index()] = Some(block));
        let operands = data.insts.iter().flat_map(|&inst| body.args(inst));
        uses.extend(operands.chain(data.edges.iter().flat_map(|edge| &edge.args)).map(|&value| (value, block)));
    }
    let known = (0u32..).zip(&uses).filter(|(_, (value, _))| value.index() < homes.len());
    let by_value = Groups::new(homes.len(), known.map(|(number, &(value, block))| (value.index(), (number, block))));

    let mut marks = vec![false; uses.len()];
    let mut budget = uses.len() * EDGES_PER_USE;
    // Each holds the last value that was found to be live there.
    let mut live_in = vec![usize::MAX; body.blocks.len()];
    let mut live_out = live_in.clone();
    let mut work = Vec::new();
    for (value, home) in homes.into_iter().enumerate().filter_map(|(value, home)| Some((value, home?))) {
        work.extend(by_value.get(value).iter().map(|&(_, block)| block).filter(|&block| block != home));
        if budget == 0 && !work.is_empty() {
            work.clear();
            continue;
        }
        while let Some(block) = work.pop() {
            if block != home && std::mem::replace(&mut live_in[block.index()], value) != value {
                budget = budget.saturating_sub(cfg.predecessors(block).len());
                for from in cfg.predecessors(block) {
                    live_out[from.block.index()] = value;
                    work.push(from.block);
                }
            }
        }
        for in_block in by_value.get(value).chunk_by(|a, b| a.1 == b.1) {
            let (number, block) = in_block[in_block.len() - 1];
            marks[number as usize] = live_out[block.index()] != value;
        }
    }
    marks
}
