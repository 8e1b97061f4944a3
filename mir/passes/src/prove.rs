//! Removes the checks and decides the branches that ranges and relations between values settle.
//!
//! Every function is walked twice. The first walk also finds what holds round each loop, what each function returns,
//! and what each private one is passed; the second starts from that.

mod bounds;
mod cheapen;
mod claims;
mod facts;
mod guard;
mod joins;
mod linear;
mod range;
mod rules;
mod transfer;
mod version;
mod walk;

pub(crate) use range::{Interval, Range};
pub(crate) use rules::remove_check;
pub(crate) use transfer::{arithmetic, transfer, true_op, wrapping_op};
pub(crate) use version::run as version_loops;

use crate::loops::Nest;
use crate::simplify::{clean_up, simplify};
use crate::util::{CallGraph, Scene, State, compact, fail};
use reed_mir::*;
use std::sync::Mutex;
use walk::{Prover, Setting};

/// The ranges of functions' integer parameters and single results, where they are known.
#[derive(Default)]
pub(crate) struct Signatures {
    params: Vec<Vec<Option<Range>>>,
    results: Vec<Option<Range>>,
}

impl Signatures {
    fn params(&self, func: FuncId) -> &[Option<Range>] {
        self.params.get(func.index()).map_or(&[], Vec::as_slice)
    }

    fn result(&self, func: FuncId) -> Option<Range> {
        *self.results.get(func.index())?
    }
}

pub(crate) fn run(module: &mut Module, context: &Context) {
    let graph = CallGraph::new(module);
    let (unknown, state) = (Signatures::default(), State::new(module, &graph));
    let first = module.update_bodies(|module, func, body| {
        let mut prover = Prover::new(body, Nest::new(body));
        prover.walk(&Setting { module, context, func, signatures: &unknown }, body, |_, _, _, _| ());
        // What a tail call returns has not been seen.
        let is_whole = !body.placed().any(|inst| body.op(inst).is_tail_call());
        prover.result = prover.result.filter(|_| is_whole);
        (func, prover)
    });

    let params = module.funcs.keys().map(|func| vec![None; module.func_signature(func).params.len()]).collect();
    let mut signatures = Signatures { params, results: vec![None; module.funcs.len()] };
    let mut provers: Vec<Mutex<Option<Prover>>> = module.funcs.keys().map(|_| Mutex::new(None)).collect();
    for (func, prover) in first {
        signatures.results[func.index()] = prover.result;
        for &(callee, index, range) in prover.arguments.iter().filter(|passed| !graph.escapes[passed.0.index()]) {
            let all = &mut signatures.params[callee.index()][index];
            *all = Some(all.map_or(range, |all| all.join(range)));
        }
        provers[func.index()] = Mutex::new(Some(prover));
    }
    module.update_bodies(|module, func, body| {
        let Some(mut prover) = provers[func.index()].lock().ok().and_then(|mut prover| prover.take()) else { return };
        let says_something = |range: &Range| *range != Range::full(range.ty());
        let results = graph.calls(func).direct.iter().map(|&callee| signatures.result(callee));
        let mut learned = signatures.params(func).iter().copied().chain(results).flatten();
        let has_checks = || body.placed().any(|inst| body.op(inst).effects().is_check());
        if !prover.nest.loops.all.is_empty() || (learned.any(|range| says_something(&range)) && has_checks()) {
            prover.walk(&Setting { module, context, func, signatures: &signatures }, body, |_, _, _, _| ());
        }
        for &check in prover.failing.iter().filter(|&&check| !is_assertion(body, check)) {
            let (message, place) =
                (describe(body, check, "always fails"), Place::of(module, body, body.position(check)));
            context.report(Finding { code: codes::ALWAYS_FAILS, is_error: false, message, place });
        }
        prover.answers.pass_in(body, &prover.nest.cfg);
        clean_up(&Scene { module, state: &state, context }, body);
    });
}

/// Reports each check in a `proven` function that cannot be removed by looking at that function alone.
pub(crate) fn require(module: &mut Module, context: &Context) {
    let mut proven = module.bodies().filter(|(func, _)| module.funcs[*func].proven).peekable();
    if proven.peek().is_none() {
        return;
    }
    // A copy is simplified under settings of its own, so that the verdict is the same in every mode.
    let (state, quiet, signatures) = (State::local(module), Context::default(), Signatures::default());
    let scene = Scene { module, state: &state, context: &quiet };
    for (func, body) in proven {
        let body = &mut body.clone();
        compact(body);
        for _ in 0..2 {
            clean_up(&scene, body);
            let mut prover = Prover::new(body, Nest::new(body));
            let setting = Setting { module, context: &quiet, func, signatures: &signatures };
            (0..2).for_each(|_| prover.walk(&setting, body, |_, _, _, _| ()));
        }
        simplify(&scene, body);
        for check in body.placed().filter(|&inst| body.op(inst).effects().is_check() && !is_assertion(body, inst)) {
            let message = describe(body, check, &format!("cannot be proved to pass in `{}`", module.funcs[func].name));
            fail(context, codes::UNPROVEN, message, Place::of(module, body, body.position(check)));
        }
    }
}

/// An assertion says what its author expects, and is meant to be tested.
fn is_assertion(body: &Body, check: Value) -> bool {
    matches!(PanicKind::of(body, check), Some(PanicKind::AssertionFailed | PanicKind::Explicit))
}

fn describe(body: &Body, check: Value, what: &str) -> String {
    let message = PanicKind::of(body, check).map_or("", PanicKind::template);
    format!("the check for \"{}\" {what}", message.split(':').next().unwrap_or(message))
}
