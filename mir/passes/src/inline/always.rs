//! Inlines the functions that ask for it, in every mode.

use super::splice::inline_calls;
use crate::util::{CallGraph, fail, size, tidy};
use reed_mir::*;
use rustc_hash::FxHashMap;

/// The number of instructions that a function may grow to.
const MAX_SIZE: usize = 2_000_000;

pub(crate) fn run(module: &mut Module, context: &Context) {
    let always: Vec<bool> = module.funcs.values().map(|f| f.inline == Inline::Always && f.body.is_some()).collect();
    if !always.contains(&true) {
        return;
    }
    let is_always = |func: FuncId| always[func.index()];
    let graph = CallGraph::new(module);
    let declared = |func: FuncId| {
        let body = module.funcs[func].body.as_ref()?;
        Place::of(module, body, body.declared_at?)
    };
    let mut callers = Vec::new();
    let mut growth = vec![0usize; module.funcs.len()];
    let mut sizes = vec![0usize; module.funcs.len()];
    for component in graph.components(is_always) {
        let func = *component.iter().min().expect("a component has a member");
        let name = &module.funcs[func].name;
        if is_always(func) && graph.is_cycle(&component) {
            let message = format!("`{name}` is always inlined, and calls itself through such functions alone");
            return fail(context, codes::INLINE_CYCLE, message, declared(func));
        }
        let inlined = graph.calls(func).direct.iter().filter(|&&callee| is_always(callee));
        growth[func.index()] = inlined.fold(0, |sum: usize, callee| sum.saturating_add(sizes[callee.index()]));
        if is_always(func) {
            sizes[func.index()] = growth[func.index()].saturating_add(module.funcs[func].body.as_ref().map_or(0, size));
        }
        // A function that is only ever inlined is about to be removed, and its own calls can stay.
        if growth[func.index()] > 0 && (!is_always(func) || graph.escapes[func.index()]) {
            if growth[func.index()] > MAX_SIZE {
                let message = format!("inlining would grow `{name}` past {MAX_SIZE} instructions");
                return fail(context, codes::INLINE_GROWTH, message, declared(func));
            }
            callers.push(func);
        }
    }
    // The callers' bodies are out of the module while they change, so those that are inlined too need a copy.
    let copies: FxHashMap<FuncId, Option<Body>> =
        callers.iter().filter(|&&func| is_always(func)).map(|&func| (func, module.funcs[func].body.clone())).collect();
    module.update_some_bodies(&callers, |module, _, body| {
        inline_calls(module, body, true, |_, _, _, callee| {
            copies.get(&callee).unwrap_or(&module.funcs[callee].body).as_ref().filter(|_| is_always(callee))
        });
        tidy(body);
    });
}
