//! The table of passes, and the order in which each goal runs them.

use crate::*;
use reed_mir::{Context, Goal, Module, Pass, Traps};
use std::fmt;
use std::sync::Arc;

/// A row of the table.
#[derive(Clone, Copy)]
struct BuiltIn {
    name: &'static str,
    description: &'static str,
    run: fn(&mut Module, &Context),
    skips_exact_traps: bool,
}

impl Pass for BuiltIn {
    fn name(&self) -> &str {
        self.name
    }

    fn description(&self) -> &str {
        self.description
    }

    fn run(&self, module: &mut Module, context: &Context) {
        if !(self.skips_exact_traps && module.traps == Traps::Exact) {
            (self.run)(module, context);
        }
    }
}

macro_rules! table {
    ($($name:literal $run:path, $description:literal;)*) => {
        const TABLE: &[BuiltIn] = &[$(BuiltIn { name: $name, description: $description, run: $run, skips_exact_traps: false }),*];
    };
}

table! {
    "proven" prove::require, "reports the checks that cannot be proved in a function that asks for that";
    "tail-calls" tail_calls::run, "under --tail-calls, turns calls in tail position into tail calls";
    "inline-always" inline::always, "replaces every call to an always-inlined function";
    "unused" unused::run, "removes the items that nothing reaches";
    "simplify" simplify::run, "folds constants, numbers values, removes repeated loads and takes known branches";
    "dead" dead::run, "removes the instructions and parameters that nothing depends on";
    "promote" promote::run, "turns stack slots and objects that do not escape into values";
    "propagate" propagate::run, "carries constants through globals and into private functions";
    "inline" inline::by_cost, "inlines small functions, calls in loops and only calls";
    "prove" prove::run, "removes the checks and branches that ranges and relations settle";
    "hoist" loops::hoist::run, "moves what does not change out of loops";
    "peel" loops::peel::run, "writes out short loops, and a first or last round that differs from the others";
    "version" prove::version_loops, "guards a copy of a loop that needs no checks";
    "blend" loops::blend::run, "makes a loop that changes some elements store all, so that it needs no branch";
    "select" select::run, "replaces short branches with select";
    "carry" loops::carry::run, "passes a value on to the next round of a loop, which would load it again";
    "strength" loops::strength::run, "gives an address that needs a product a counter of its own";
    "widen" loops::widen::run, "turns simple loops into bulk ops or SIMD, or unrolls them";
    "rotate" loops::rotate::run, "moves the test of a loop to its bottom";
    "bulk" bulk::run, "writes out short copies and fills";
    "place" legalize::place_statics, "gives statics their addresses";
    "offsets" offsets::run, "moves constant parts of addresses into loads and stores";
    "signs" signs::run, "checks squares, and signed sums of known direction, with one comparison";
    "multiply" multiply::run, "gives checked 64-bit products a short way for small operands";
    "remainders" remainders::run, "gets a remainder from the quotient of the same numbers";
    "legalize" legalize::run, "expands checks, lays out memory and the shadow stack, and makes loops reducible";
}

const DEBUG: &str = "proven tail-calls inline-always unused";

// Code with exact traps comes from another compiler's optimiser, and is not to grow. It skips the steps in brackets.
const SPEED: &str = "proven tail-calls inline-always [unused] simplify [promote] [propagate] [inline] unused
    [propagate] [simplify] [prove] [hoist] [peel] [version] [blend] [select] [carry] [strength] [widen] [rotate]
    [unused] [bulk] [place] [signs] [simplify] [offsets] [multiply] [remainders] [dead]";
const SIZE: &str = "proven tail-calls inline-always [unused] simplify [promote] propagate inline unused
    [propagate] [simplify] prove select [unused] [bulk] [place] simplify [offsets] [dead]";

/// Every built-in pass.
pub fn all() -> Vec<Arc<dyn Pass>> {
    TABLE.iter().map(|&pass| Arc::new(pass) as Arc<dyn Pass>).collect()
}

fn find(name: &str) -> Result<BuiltIn, UnknownPass> {
    TABLE.iter().copied().find(|pass| pass.name == name).ok_or_else(|| UnknownPass { name: name.into() })
}

/// A name that no built-in pass has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownPass {
    /// The name.
    pub name: String,
}

impl fmt::Display for UnknownPass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "there is no pass `{}`", self.name)
    }
}

impl std::error::Error for UnknownPass {}

/// Watches a pipeline run, to time, dump or verify. `()` watches nothing.
pub trait Observer {
    /// Called before each pass.
    fn before(&mut self, _pass: &dyn Pass, _module: &Module) {}

    /// Called after each pass. The pipeline goes on if it returns true.
    fn after(&mut self, _pass: &dyn Pass, _module: &Module) -> bool {
        true
    }
}

impl Observer for () {}

/// Passes in the order in which they run.
#[derive(Clone, Default)]
pub struct Pipeline {
    passes: Vec<Arc<dyn Pass>>,
}

impl Pipeline {
    /// What a goal runs before legalisation.
    pub fn standard(goal: Goal) -> Pipeline {
        Pipeline::listed(match goal {
            Goal::Debug => DEBUG,
            Goal::Speed => SPEED,
            Goal::Size => SIZE,
        })
    }

    /// What has to run last, before any backend.
    pub fn legalizing() -> Pipeline {
        Pipeline::listed("legalize")
    }

    fn listed(steps: &str) -> Pipeline {
        let step = |step: &str| {
            let pass = find(step.trim_matches(['[', ']'])).expect("the lists name rows of the table");
            Arc::new(BuiltIn { skips_exact_traps: step.starts_with('['), ..pass }) as Arc<dyn Pass>
        };
        Pipeline { passes: steps.split_whitespace().map(step).collect() }
    }

    /// The built-in passes with these names.
    pub fn named(names: &[impl AsRef<str>]) -> Result<Pipeline, UnknownPass> {
        let passes = names.iter().map(|name| Ok(Arc::new(find(name.as_ref())?) as Arc<dyn Pass>));
        Ok(Pipeline { passes: passes.collect::<Result<_, _>>()? })
    }

    /// Adds a pass at the end.
    pub fn push(&mut self, pass: Arc<dyn Pass>) {
        self.passes.push(pass);
    }

    /// Adds a pass before the one at `index`.
    pub fn insert(&mut self, index: usize, pass: Arc<dyn Pass>) {
        self.passes.insert(index, pass);
    }

    /// The passes, in order.
    pub fn passes(&self) -> &[Arc<dyn Pass>] {
        &self.passes
    }

    /// Runs the passes until one reports an error to `context` or the observer stops them.
    pub fn run(&self, module: &mut Module, context: &Context, observer: &mut dyn Observer) {
        for pass in &self.passes {
            observer.before(&**pass, module);
            pass.run(module, context);
            if context.failed() || !observer.after(&**pass, module) {
                break;
            }
        }
    }
}

impl fmt::Debug for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.passes.iter().map(|pass| pass.name())).finish()
    }
}
