//! Removes the blocks, edges and parameters that say nothing.

use reed_mir::*;

/// Drops unreachable blocks and parameters with one value, skips empty blocks and joins straight runs of blocks.
/// Aliases are resolved, those that the body had too.
pub(crate) fn tidy(body: &mut Body) {
    if body.blocks.len() > 1 {
        let cfg = Cfg::new(body);
        cfg.clear_unreachable(body);
        drop_constant_params(body, &cfg);
        join_blocks(body, &cfg);
        if skip_empty_blocks(body, &cfg) {
            let cfg = Cfg::new(body);
            cfg.clear_unreachable(body);
            join_blocks(body, &cfg);
        }
    }
    body.resolve_aliases();
}

/// Whether a call or throw with handlers leads to the block, which then has to stay as it is.
#[inline]
pub(crate) fn is_landing(body: &Body, cfg: &Cfg, block: Block) -> bool {
    cfg.predecessors(block).first().is_some_and(|from| body.has_handlers(from.block))
}

/// Keeps the parameters of `block` that `keep` accepts, and their arguments.
pub(crate) fn retain_params(body: &mut Body, cfg: &Cfg, block: Block, keep: impl Fn(&Body, Value) -> bool) {
    if body.blocks[block].params.iter().all(|&param| keep(body, param)) {
        return;
    }
    let kept: Vec<bool> = body.blocks[block].params.iter().map(|&param| keep(body, param)).collect();
    let retain = |values: &mut Values| {
        let mut kept = kept.iter();
        values.retain(|_| kept.next() == Some(&true));
    };
    retain(&mut body.blocks[block].params);
    cfg.predecessors(block).iter().for_each(|&from| retain(&mut body.edge_mut(from).args));
}

/// Loops can hide a constant parameter behind another for any number of rounds; these settle ordinary nests.
const PARAM_ROUNDS: usize = 4;

fn drop_constant_params(body: &mut Body, cfg: &Cfg) {
    for _ in 0..PARAM_ROUNDS {
        let (mut in_loop, mut again) = (false, false);
        for &block in &cfg.order()[1..] {
            if body.blocks[block].params.is_empty() || is_landing(body, cfg, block) {
                continue;
            }
            for index in 0..body.blocks[block].params.len() {
                let param = body.blocks[block].params[index];
                if let Some(only) = only_argument(body, cfg, block, index) {
                    body.alias(param, only);
                    again |= in_loop;
                }
            }
            retain_params(body, cfg, block, |body, param| body.op(param) == Op::Param);
            in_loop |= cfg.is_header(block) && !body.blocks[block].params.is_empty();
        }
        if !again {
            break;
        }
    }
}

fn only_argument(body: &mut Body, cfg: &Cfg, block: Block, index: usize) -> Option<Value> {
    let param = body.blocks[block].params[index];
    let mut only = None;
    for from in cfg.predecessors(block) {
        let arg = body.resolve(body.edge(*from).args[index]);
        if arg != param && *only.get_or_insert(arg) != arg {
            return None;
        }
    }
    only
}

/// Appends to each block that ends in a jump the target that nothing else leads to.
fn join_blocks(body: &mut Body, cfg: &Cfg) {
    for &block in cfg.order() {
        while let Some(&last) = body.blocks[block].insts.last()
            && body.op(last) == Op::Jump
            && cfg.predecessors(body.blocks[block].edges[0].target).len() == 1
        {
            let edge = body.blocks[block].edges.remove(0);
            let mut next = std::mem::take(&mut body.blocks[edge.target]);
            next.params.iter().zip(edge.args).for_each(|(&param, arg)| body.alias(param, arg));
            let data = &mut body.blocks[block];
            data.insts.pop();
            data.insts.append(&mut next.insts);
            data.edges = next.edges;
            data.cold |= next.cold && block != Block::ENTRY;
        }
    }
}

/// Leads edges past blocks that only jump on, and makes a choice between equal edges a jump.
fn skip_empty_blocks(body: &mut Body, cfg: &Cfg) -> bool {
    let mut changed = false;
    for &block in cfg.order().iter().rev() {
        if body.blocks[block].insts.is_empty() || body.has_handlers(block) {
            continue;
        }
        for index in 0..body.blocks[block].edges.len() {
            let target = body.blocks[block].edges[index].target;
            let data = &body.blocks[target];
            if let ([only], true) = (&data.insts[..], data.params.is_empty() && data.cold == body.blocks[block].cold)
                && body.op(*only) == Op::Jump
                && data.edges[0].target != target
            {
                body.blocks[block].edges[index] = data.edges[0].clone();
                changed = true;
            }
        }
        let edges = &body.blocks[block].edges;
        if edges.len() > 1 && edges[1..].iter().all(|edge| *edge == edges[0]) {
            take_edge(body, block, 0);
            changed = true;
        }
    }
    changed
}

/// Makes the branch or switch that ends `block` a jump along one of its edges.
pub(crate) fn take_edge(body: &mut Body, block: Block, index: usize) {
    body.replace(body.terminator(block), Op::Jump, Imm::None, &[]);
    let edges = &mut body.blocks[block].edges;
    edges.swap(0, index);
    edges.truncate(1);
}
