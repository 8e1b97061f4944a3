//! Carries constants between functions: globals that are never set, and arguments that never differ.

use crate::util::{CallGraph, Cursor, direct_callee};
use reed_mir::*;

/// What the calls seen so far pass for a parameter.
#[derive(Clone, Copy, PartialEq)]
enum Passed {
    Nothing,
    One(Op, Imm),
    Many,
}

pub(crate) fn run(module: &mut Module, _: &Context) {
    freeze_globals(module);
    let graph = CallGraph::new(module);
    let mut passed: Vec<Vec<Passed>> = (module.funcs.keys())
        .map(|func| {
            let start = if graph.escapes[func.index()] { Passed::Many } else { Passed::Nothing };
            vec![start; module.func_signature(func).params.len()]
        })
        .collect();
    for (_, arguments) in module.map_bodies(arguments) {
        for (callee, index, argument) in arguments {
            let seen = &mut passed[callee.index()][index];
            *seen = if *seen == Passed::Nothing || *seen == argument { argument } else { Passed::Many };
        }
    }
    module.update_bodies(|module, func, body| {
        let mut cursor = Cursor::new(body);
        let mut changed = false;
        for (index, &passed) in passed[func.index()].iter().enumerate() {
            let Passed::One(op, imm) = passed else { continue };
            let value = match imm {
                Imm::Func(func) => cursor.inst(op, imm, &[], Type::Ref(HeapType::Def(module.funcs[func].ty))),
                _ => cursor.body.floating(op, imm),
            };
            let param = cursor.body.params()[index];
            let unused = cursor.body.add(Op::Param, Imm::None, &[], cursor.body.ty(param), Position::NONE);
            cursor.body.blocks[Block::ENTRY].params[index] = unused;
            cursor.body.alias(param, value);
            changed = true;
        }
        if changed {
            cursor.prepend_to(Block::ENTRY);
            body.resolve_aliases();
        }
    });
}

/// What each direct call passes. A function that hands a parameter on to itself passes nothing new.
fn arguments(func: FuncId, body: &Body) -> Vec<(FuncId, usize, Passed)> {
    let mut arguments = Vec::new();
    for (call, callee) in body.placed().filter_map(|inst| Some((inst, direct_callee(body, inst)?))) {
        for (index, &arg) in body.args(call).iter().enumerate() {
            let passed = match body.op(arg) {
                op @ (Op::Const | Op::StaticAddr | Op::RefFunc) => Passed::One(op, body.imm(arg)),
                _ if callee == func && body.params()[index] == arg => continue,
                _ => Passed::Many,
            };
            arguments.push((callee, index, passed));
        }
    }
    arguments
}

/// Makes the globals immutable that neither the code nor the host can set.
fn freeze_globals(module: &mut Module) {
    let mut is_set: Vec<bool> = module.globals.values().map(|global| global.init.is_none()).collect();
    let sets = module.map_bodies(|_, body| {
        body.placed().filter(|&inst| body.op(inst) == Op::GlobalSet).map(|inst| body.imm(inst)).collect::<Vec<_>>()
    });
    for imm in sets.into_iter().flat_map(|(_, sets)| sets) {
        if let Imm::Global(global) = imm {
            is_set[global.index()] = true;
        }
    }
    for export in &module.exports {
        if let Item::Global(global) = export.item {
            is_set[global.index()] = true;
        }
    }
    // Code that is merged in later can name any global.
    if module.funcs.values().all(|func| !func.keep) {
        module.globals.values_mut().zip(is_set).for_each(|(global, is_set)| global.mutable &= is_set);
    }
}
