//! Turns calls in tail position into tail calls.

use crate::util::{callee_signature, toggle_tail};
use reed_mir::*;

/// How many blocks that only pass the results on may lie between a call and its return.
const MAX_HOPS: usize = 1024;

pub(crate) fn run(module: &mut Module, context: &Context) {
    if !context.tail_calls || !context.features.has(Feature::TailCall) {
        return;
    }
    module.update_bodies(|module, func, body| {
        if frame_may_be_seen(body) {
            return;
        }
        let results = &module.func_signature(func).results;
        let mut changed = false;
        for block in body.blocks.keys() {
            let insts = &body.blocks[block].insts;
            let Some(at) = insts.iter().rev().skip(1).position(|&inst| body.op(inst) != Op::Pick) else { continue };
            let at = insts.len() - 2 - at;
            let call = insts[at];
            if !body.op(call).is_call() {
                continue;
            }
            let given = &callee_signature(module, body.imm(call)).results;
            let fits =
                given.len() == results.len() && given.iter().zip(results).all(|(&a, &b)| module.is_subtype(a, b));
            let is_result = |(index, &value): (usize, &Value)| match body.op(value) {
                Op::Pick => body.args(value) == [call] && body.imm(value) == Imm::Index(index as u32),
                _ => value == call,
            };
            if fits && returned(body, block).is_some_and(|values| values.iter().enumerate().all(is_result)) {
                let args = Values::from_slice(body.args(call));
                let tail = body.add(toggle_tail(body.op(call)), body.imm(call), &args, Type::Void, body.position(call));
                let data = &mut body.blocks[block];
                data.insts.splice(at.., [tail]);
                data.edges.clear();
                changed = true;
            }
        }
        if changed {
            Cfg::new(body).clear_unreachable(body);
        }
    });
}

/// Whether the address of a slot may go anywhere but into this function's own loads and stores.
fn frame_may_be_seen(body: &Body) -> bool {
    if body.slots.is_empty() {
        return false;
    }
    let mut derived = vec![false; body.value_count()];
    for &block in Cfg::new(body).order() {
        for &inst in &body.blocks[block].insts {
            let is_address = |&value: &Value| derived[value.index()] || body.op(value) == Op::SlotAddr;
            let args = body.args(inst);
            match body.op(inst) {
                Op::I32Add | Op::I32Sub => derived[inst.index()] = args.iter().any(is_address),
                Op::MemoryFill | Op::MemoryCopy => {}
                op if args.iter().skip(usize::from(op.access_size().is_some())).any(is_address) => return true,
                _ => {}
            }
        }
        let mut passed = body.blocks[block].edges.iter().flat_map(|edge| &edge.args);
        if passed.any(|&value| derived[value.index()] || body.op(value) == Op::SlotAddr) {
            return true;
        }
    }
    false
}

/// What the function returns, if after the terminator of `block` it does nothing else.
fn returned(body: &Body, mut block: Block) -> Option<Values> {
    let mut bound: Vec<(Value, Value)> = Vec::new();
    for _ in 0..MAX_HOPS {
        let meaning = |value: &Value| bound.iter().rev().find(|pair| pair.0 == *value).map_or(*value, |pair| pair.1);
        let last = body.terminator(block);
        match (body.op(last), &body.blocks[block].edges[..]) {
            (Op::Return, _) => return Some(body.args(last).iter().map(meaning).collect()),
            (Op::Jump, [edge]) if body.blocks[edge.target].insts.len() == 1 => {
                let args: Values = edge.args.iter().map(meaning).collect();
                block = edge.target;
                bound.extend(body.blocks[block].params.iter().copied().zip(args));
            }
            _ => return None,
        }
    }
    None
}
