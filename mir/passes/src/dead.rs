//! Removes the instructions and block parameters that nothing observable depends on.

use crate::util::{cannot_trap, is_landing, retain_params};
use reed_mir::*;

pub(crate) fn run(module: &mut Module, _: &Context) {
    module.update_bodies(|module, _, body| sweep(module, body));
}

pub(crate) fn sweep(module: &Module, body: &mut Body) {
    let cfg = Cfg::new(body);
    cfg.clear_unreachable(body);
    let mut homes = vec![(Block::ENTRY, 0u32); body.value_count()];
    let mut live = vec![false; body.value_count()];
    let mut work = Vec::new();
    let mut mark = |value: Value, work: &mut Vec<Value>| {
        if !std::mem::replace(&mut live[value.index()], true) {
            work.push(value);
        }
    };
    let exact = module.traps == Traps::Exact;
    for &block in cfg.order() {
        let data = &body.blocks[block];
        if !is_landing(body, &cfg, block) {
            (0..).zip(&data.params).for_each(|(index, param)| homes[param.index()] = (block, index));
        }
        for &inst in &data.insts {
            if body.op(inst).effects().is_observable() || (exact && !cannot_trap(module, body, inst)) {
                mark(inst, &mut work);
            }
        }
    }
    while let Some(value) = work.pop() {
        body.args(value).iter().for_each(|&arg| mark(arg, &mut work));
        if body.op(value) == Op::Param {
            let (block, index) = homes[value.index()];
            for from in cfg.predecessors(block) {
                mark(body.edge(*from).args[index as usize], &mut work);
            }
        }
    }
    for &block in cfg.order() {
        body.blocks[block].insts.retain(|inst| live[inst.index()]);
    }
    for &block in &cfg.order()[1..] {
        if !is_landing(body, &cfg, block) {
            retain_params(body, &cfg, block, |_, param| live[param.index()]);
        }
    }
}
