//! Inlines where it pays, callees first, so that each decision sees a callee's simplified size.

use super::splice::inline_calls;
use crate::simplify::clean_up;
use crate::util::{CallGraph, Scene, State, direct_callee, size, tidy};
use reed_mir::*;

/// The callee sizes, in instructions, up to which a call is inlined.
struct Budget {
    anywhere: usize,
    in_loop: usize,
    only_call: usize,
}

const FOR_SPEED: Budget = Budget { anywhere: 10, in_loop: 64, only_call: 160 };
const FOR_SIZE: Budget = Budget { anywhere: 2, in_loop: 2, only_call: 400 };
/// A caller stops growing at this size, or at twice its own.
const MAX_CALLER: usize = 2_000;
/// What a function may grow by from calls to itself.
const MAX_RECURSION: usize = 192;
/// A larger frame stays with its function, where it is on the stack only during the call.
const MAX_FRAME: u32 = 256;

pub(crate) fn run(module: &mut Module, context: &Context) {
    let budget = if context.goal == Goal::Size { FOR_SIZE } else { FOR_SPEED };
    let graph = CallGraph::new(module);
    let state = State::new(module, &graph);
    let mut levels: Vec<Vec<FuncId>> = Vec::new();
    let mut level_of = vec![0; module.funcs.len()];
    let mut recursive = vec![false; module.funcs.len()];
    for component in graph.components(|_| true) {
        let callees = component.iter().flat_map(|&func| &graph.calls(func).direct);
        let Some(level) = callees.map(|callee| level_of[callee.index()] + 1).max() else { continue };
        levels.resize(levels.len().max(level + 1), Vec::new());
        let is_cycle = graph.is_cycle(&component);
        for func in component {
            (level_of[func.index()], recursive[func.index()]) = (level, is_cycle);
            levels[level].push(func);
        }
    }
    let mut sizes: Vec<usize> = module.funcs.values().map(inlinable_size).collect();
    let is_only_call = |func: FuncId| graph.call_counts[func.index()] == 1 && !graph.escapes[func.index()];
    for level in &levels {
        let absorbed = module.update_some_bodies(level, |module, func, body| {
            let (mut loops, mut absorbed) = (None, Vec::new());
            let mut room = MAX_CALLER.max(2 * size(body)) - size(body);
            let original = body.blocks.len();
            if body.placed().filter_map(|call| direct_callee(body, call)).any(|f| sizes[f.index()] <= budget.in_loop) {
                let cfg = Cfg::new(body);
                loops = Some(Loops::new(&cfg, &Dominators::new(&cfg)));
            }
            let changed = inline_calls(module, body, false, |body, block, call, callee| {
                let is_hot = block.index() < original && !body.blocks[block].cold && !module.funcs[callee].cold;
                // An object that only inlined code sees need not be allocated.
                let is_new = |&arg: &Value| matches!(body.op(arg), Op::StructNew | Op::StructNewDefault);
                let pays =
                    body.args(call).iter().any(is_new) || loops.as_ref().is_some_and(|loops| loops.depth(block) > 0);
                let limit = if is_only_call(callee) && is_hot {
                    budget.only_call
                } else if is_hot && pays {
                    budget.in_loop
                } else {
                    budget.anywhere.min(if is_hot { usize::MAX } else { FOR_SIZE.anywhere }) + body.args(call).len() / 2
                };
                let cost = sizes[callee.index()];
                let chosen = module.funcs[callee].body.as_ref().filter(|_| cost <= limit.min(room))?;
                Some(()).filter(|()| !recursive[callee.index()])?;
                room -= cost;
                absorbed.extend(is_only_call(callee).then_some(callee));
                Some(chosen)
            });
            // A chain of only calls is simplified once, at its top.
            if changed && is_only_call(func) && !recursive[func.index()] && size(body) <= budget.only_call {
                tidy(body);
            } else if changed {
                clean_up(&Scene { module, state: &state, context }, body);
            }
            if context.goal == Goal::Speed && recursive[func.index()] && module.funcs[func].inline != Inline::Never {
                inline_into_itself(module, func, body);
            }
            absorbed
        });
        // Nothing calls these any more. Down a long chain their bodies would add up to many times the program.
        for func in absorbed.into_iter().flatten() {
            module.funcs[func].body = Some(Builder::new(&module.func_signature(func).params).finish());
        }
        level.iter().for_each(|&func| sizes[func.index()] = inlinable_size(&module.funcs[func]));
    }
}

/// Halves the number of calls that a small recursion makes.
fn inline_into_itself(module: &Module, func: FuncId, body: &mut Body) {
    let calls = body.placed().filter(|&inst| direct_callee(body, inst) == Some(func)).count();
    if calls * size(body) <= MAX_RECURSION && body.slots.is_empty() {
        let copy = body.clone();
        inline_calls(module, body, false, |body, _, call, callee| {
            (callee == func && body.op(call) == Op::Call).then_some(&copy)
        });
        tidy(body);
    }
}

/// What inlining a function costs; the greatest number if it must not be.
fn inlinable_size(func: &Function) -> usize {
    let fits = |body: &&Body| body.slots.values().fold(0u32, |sum, slot| sum.saturating_add(slot.size)) <= MAX_FRAME;
    let body = func.body.as_ref().filter(fits).filter(|_| func.inline != Inline::Never);
    body.map_or(usize::MAX, |body| {
        body.placed().filter(|&inst| !matches!(body.op(inst), Op::Jump | Op::Return)).count()
    })
}
