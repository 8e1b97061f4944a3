//! Puts a copy of a callee in the place of a call.

use crate::util::*;
use reed_mir::*;
use std::iter::Peekable;
use std::vec::IntoIter;

/// Inlines each direct call for which `choose`, given the call's first block, the call and the callee, returns a
/// body. With `nested`, the calls in the copies are offered too. Leaves aliases, and blocks to [`tidy`].
pub(super) fn inline_calls<'a>(
    module: &Module,
    body: &mut Body,
    nested: bool,
    mut choose: impl FnMut(&Body, Block, Value, FuncId) -> Option<&'a Body>,
) -> bool {
    let mut changed = false;
    let mut pending: Vec<Block> = body.blocks.keys().rev().collect();
    while let Some(first) = pending.pop() {
        let mut insts = std::mem::take(&mut body.blocks[first].insts).into_iter().peekable();
        let mut edges = std::mem::take(&mut body.blocks[first].edges);
        let mut block = first;
        while let Some(inst) = insts.next() {
            let Some((func, callee)) =
                direct_callee(body, inst).and_then(|func| Some((func, choose(body, first, inst, func)?)))
            else {
                body.blocks[block].insts.push(inst);
                continue;
            };
            changed = true;
            let entry = copy_body(callee, body, Some(body.position(inst)));
            let cold = body.blocks[block].cold || module.funcs[func].cold;
            body.blocks.values_mut().into_slice()[entry.index()..].iter_mut().for_each(|copy| copy.cold |= cold);
            let copies = (entry.index()..body.blocks.len()).map(Block::new);
            let args = Values::from_slice(body.args(inst));
            Cursor::new(body).jump(block, entry, &args);
            if body.op(inst) == Op::Call {
                let handled = insts.peek().is_none();
                block = if handled { edges[0].target } else { body.add_block() };
                copies.clone().for_each(|copy| return_to(module, body, copy, block));
                if handled {
                    // The landing blocks become ordinary ones, to which the copy's own landing blocks lead.
                    let handlers: Vec<Edge> = edges.drain(..).skip(1).collect();
                    copies.for_each(|copy| add_handlers(module, body, copy, &handlers));
                } else {
                    body.blocks[block].cold = body.blocks[first].cold;
                    receive_results(body, inst, &module.func_signature(func).results, &mut insts, block);
                }
            }
            if nested {
                pending.extend((entry.index()..body.blocks.len()).map(Block::new).filter(|&copy| copy != block));
            }
        }
        if !edges.is_empty() {
            body.blocks[block].edges = edges;
        }
    }
    changed
}

/// Makes the results of `call` parameters of `next`, and takes the picks of them from the instructions that follow.
fn receive_results(body: &mut Body, call: Value, types: &[Type], rest: &mut Peekable<IntoIter<Value>>, next: Block) {
    let results: Values = types.iter().map(|&ty| body.add_param(next, ty)).collect();
    if let [result] = results[..] {
        body.alias(call, result);
    }
    while let Some(pick) = rest.next_if(|&inst| body.op(inst) == Op::Pick) {
        let Imm::Index(index) = body.imm(pick) else { unreachable!("a pick numbers a result") };
        body.alias(pick, results[index as usize]);
    }
}

/// Makes a copied block that leaves its function jump to `next` instead. A tail call becomes a plain one.
fn return_to(module: &Module, body: &mut Body, block: Block, next: Block) {
    let last = body.terminator(block);
    let (op, imm, mut values) = (body.op(last), body.imm(last), Values::from_slice(body.args(last)));
    if op != Op::Return && !op.is_tail_call() {
        return;
    }
    body.blocks[block].insts.pop();
    let mut cursor = Cursor::new(body);
    cursor.position = cursor.body.position(last);
    if op.is_tail_call() {
        let results = &callee_signature(module, imm).results;
        let call = cursor.inst(toggle_tail(op), imm, &values, Type::of_results(results));
        values = match results[..] {
            [_] => Values::from_slice(&[call]),
            _ => (0..).zip(results).map(|(index, &ty)| cursor.inst(Op::Pick, Imm::Index(index), &[call], ty)).collect(),
        };
    }
    cursor.jump(block, next, &values);
}

/// Sends what the calls and the throw of a copied block raise to `handlers`, after any handlers of their own.
fn add_handlers(module: &Module, body: &mut Body, first: Block, handlers: &[Edge]) {
    let mut insts = std::mem::take(&mut body.blocks[first].insts).into_iter().peekable();
    let edges = std::mem::take(&mut body.blocks[first].edges);
    let mut block = first;
    while let Some(inst) = insts.next() {
        let (op, imm) = (body.op(inst), body.imm(inst));
        if insts.peek().is_none() {
            body.blocks[block].insts.push(inst);
            body.blocks[block].edges = edges;
            if op.takes_handlers() {
                append_handlers(body, block, handlers);
            }
            return;
        }
        if !op.is_call() {
            body.blocks[block].insts.push(inst);
            continue;
        }
        let args = Values::from_slice(body.args(inst));
        let call = body.add(op, imm, &args, Type::Void, body.position(inst));
        let next = body.add_block();
        body.blocks[next].cold = body.blocks[first].cold;
        body.blocks[block].insts.push(call);
        body.blocks[block].edges.push(next.into());
        append_handlers(body, block, handlers);
        receive_results(body, inst, &callee_signature(module, imm).results, &mut insts, next);
        block = next;
    }
}

fn append_handlers(body: &mut Body, block: Block, handlers: &[Edge]) {
    let catches_all =
        |body: &Body| body.blocks[block].edges.iter().filter_map(|edge| edge.catch).any(|c| c.tag.is_none());
    for handler in handlers {
        if catches_all(body) {
            break;
        }
        let landing = body.add_block();
        let params = body.blocks[handler.target].params.clone();
        let caught: Values = params.iter().map(|&param| body.add_param(landing, body.ty(param))).collect();
        Cursor::new(body).jump(landing, handler.target, &caught);
        body.blocks[block].edges.push(Edge { catch: handler.catch, ..landing.into() });
    }
}
