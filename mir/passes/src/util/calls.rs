//! Which function calls which.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use reed_mir::*;

/// What one function does with others.
#[derive(Clone, Default)]
pub(crate) struct Calls {
    /// The target of each direct call, tail calls included.
    pub direct: Vec<FuncId>,
    /// Whether it calls through a reference or a table.
    pub indirect: bool,
}

/// The direct calls of a module.
pub(crate) struct CallGraph {
    calls: Vec<Calls>,
    /// For each function, whether anything but a direct call can run it.
    pub escapes: Vec<bool>,
    /// For each function, the number of direct calls to it.
    pub call_counts: Vec<u32>,
}

/// The function that `inst` calls directly, if it does.
#[inline]
pub(crate) fn direct_callee(body: &Body, inst: Value) -> Option<FuncId> {
    match body.op(inst) {
        Op::Call | Op::ReturnCall => match body.imm(inst) {
            Imm::Func(func) => Some(func),
            _ => None,
        },
        _ => None,
    }
}

impl CallGraph {
    pub fn new(module: &Module) -> CallGraph {
        let count = module.funcs.len();
        let mut graph = CallGraph {
            calls: vec![Calls::default(); count],
            escapes: module.funcs.values().map(|func| func.keep).collect(),
            call_counts: vec![0; count],
        };
        let mut escaped: Vec<FuncId> = module.start.into_iter().chain(module.panic_handler).collect();
        for (func, (calls, named)) in module.map_bodies(|_, body| scan(body)) {
            calls.direct.iter().for_each(|callee| graph.call_counts[callee.index()] += 1);
            graph.calls[func.index()] = calls;
            escaped.extend(named);
        }
        let exported = module.exports.iter().filter_map(|export| match export.item {
            Item::Func(func) => Some(func),
            _ => None,
        });
        let inits = module.globals.values().filter_map(|global| global.init.as_ref());
        let inits = inits.chain(module.tables.values().filter_map(|table| table.init.as_ref()));
        let inits = inits.chain(module.elems.values().flat_map(|segment| &segment.items));
        let stored = inits.flatten().filter_map(|step| match step.imm {
            Imm::Func(func) => Some(func),
            _ => None,
        });
        escaped.into_iter().chain(exported).chain(stored).for_each(|func| graph.escapes[func.index()] = true);
        graph
    }

    pub fn calls(&self, func: FuncId) -> &Calls {
        &self.calls[func.index()]
    }

    /// The groups of functions that reach each other by calls to `counted` functions, callees first.
    pub fn components(&self, counted: impl Fn(FuncId) -> bool) -> Vec<Vec<FuncId>> {
        let mut graph = DiGraph::<(), ()>::with_capacity(self.calls.len(), 0);
        self.calls.iter().for_each(|_| _ = graph.add_node(()));
        for (caller, calls) in self.calls.iter().enumerate() {
            for callee in calls.direct.iter().filter(|&&callee| counted(callee)) {
                graph.add_edge(NodeIndex::new(caller), NodeIndex::new(callee.index()), ());
            }
        }
        let funcs = |nodes: Vec<NodeIndex>| nodes.into_iter().map(|node| FuncId::new(node.index())).collect();
        kosaraju_scc(&graph).into_iter().map(funcs).collect()
    }

    /// Whether the functions of a component call themselves.
    pub fn is_cycle(&self, component: &[FuncId]) -> bool {
        component.len() > 1 || self.calls(component[0]).direct.contains(&component[0])
    }

    /// Gives each function the `|` of its own entry and those of all that it reaches by direct calls.
    pub fn propagate<T: Copy + Default + std::ops::BitOr<Output = T>>(&self, facts: &mut [T]) {
        for component in self.components(|_| true) {
            let reached = component.iter().flat_map(|func| self.calls(*func).direct.iter().chain([func]));
            let all = reached.fold(T::default(), |all, func| all | facts[func.index()]);
            component.iter().for_each(|func| facts[func.index()] = all);
        }
    }
}

/// A body's calls, and the functions that it names otherwise.
fn scan(body: &Body) -> (Calls, Vec<FuncId>) {
    let (mut calls, mut named) = (Calls::default(), Vec::new());
    for inst in body.placed() {
        match body.op(inst) {
            Op::Call | Op::ReturnCall => calls.direct.extend(direct_callee(body, inst)),
            Op::CallRef | Op::CallIndirect | Op::ReturnCallRef | Op::ReturnCallIndirect => calls.indirect = true,
            Op::RefFunc | Op::PanicIf => {
                if let Imm::Func(func) = body.imm(inst) {
                    named.push(func);
                }
            }
            _ => {}
        }
    }
    (calls, named)
}
