//! Leads an edge past a block that only chooses by what the edge passes it.

use crate::util::is_landing;
use reed_mir::*;

/// Returns whether any edge changed.
pub(super) fn thread_jumps(body: &mut Body) -> bool {
    let chooses_by_param = |body: &Body, block: Block| match body.blocks[block].insts[..] {
        [only] if matches!(body.op(only), Op::Branch | Op::Switch) && block != Block::ENTRY => {
            body.blocks[block].params.iter().position(|param| body.args(only) == [*param])
        }
        _ => None,
    };
    if body.blocks.keys().all(|block| chooses_by_param(body, block).is_none()) {
        return false;
    }
    let cfg = Cfg::new(body);
    let used_elsewhere = params_used_elsewhere(body, &cfg);
    let mut changed = false;
    // Going forward, the edges into a block are still where the graph says; those that were led to it stay as they are.
    for &block in cfg.order() {
        let Some(chooser) = chooses_by_param(body, block) else { continue };
        let data = &body.blocks[block];
        let escapes = data.params.iter().any(|param| used_elsewhere[param.index()]);
        if escapes || cfg.is_header(block) || is_landing(body, &cfg, block) {
            continue;
        }
        for from in cfg.predecessors(block) {
            let (data, args) = (&body.blocks[block], &body.edge(*from).args);
            let Some(choice) = body.as_int(args[chooser]) else { continue };
            let mut edge = match body.op(data.insts[0]) {
                Op::Branch => data.edges[usize::from(choice == 0)].clone(),
                _ => data.edges[(choice as u32 as usize).min(data.edges.len() - 1)].clone(),
            };
            for arg in &mut edge.args {
                *arg = data.params.iter().position(|param| param == arg).map_or(*arg, |index| args[index]);
            }
            *body.edge_mut(*from) = edge;
            changed = true;
        }
    }
    changed
}

/// For each parameter, whether a block other than its own uses it.
fn params_used_elsewhere(body: &Body, cfg: &Cfg) -> Vec<bool> {
    let mut homes = vec![Block::ENTRY; body.value_count()];
    let mut used = vec![false; body.value_count()];
    for &block in cfg.order() {
        let data = &body.blocks[block];
        data.params.iter().for_each(|param| homes[param.index()] = block);
        let operands = data.insts.iter().flat_map(|&inst| body.args(inst));
        for value in operands.chain(data.edges.iter().flat_map(|edge| &edge.args)) {
            used[value.index()] |= homes[value.index()] != block;
        }
    }
    used
}
