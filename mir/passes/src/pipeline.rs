//! The table of passes, and the order in which each goal runs them.

use crate::*;
use reed_mir::{Context, Goal, Module, Pass};
use std::fmt;
use std::sync::Arc;

/// A row of the table.
#[derive(Clone, Copy)]
struct BuiltIn {
    name: &'static str,
    description: &'static str,
    run: fn(&mut Module, &Context),
}

impl Pass for BuiltIn {
    fn name(&self) -> &str {
        self.name
    }

    fn description(&self) -> &str {
        self.description
    }

    fn run(&self, module: &mut Module, context: &Context) {
        (self.run)(module, context);
    }
}

macro_rules! table {
    ($($name:literal $run:path, $description:literal;)*) => {
        const TABLE: &[BuiltIn] = &[$(BuiltIn { name: $name, description: $description, run: $run }),*];
    };
}

table! {
    "tail-calls" tail_calls::run, "under --tail-calls, turns calls in tail position into tail calls";
    "inline-always" inline::always, "replaces every call to an always-inlined function";
    "unused" unused::run, "removes the items that nothing reaches";
    "legalize" legalize::run, "expands checks, lays out memory and the shadow stack, and makes loops reducible";
}

const DEBUG: &str = "tail-calls inline-always unused";
const SPEED: &str = DEBUG;
const SIZE: &str = DEBUG;

/// Every built-in pass.
pub fn all() -> Vec<Arc<dyn Pass>> {
    TABLE.iter().map(|&pass| Arc::new(pass) as Arc<dyn Pass>).collect()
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

    fn listed(names: &str) -> Pipeline {
        Pipeline::named(&names.split_whitespace().collect::<Vec<_>>()).expect("the lists name rows of the table")
    }

    /// The built-in passes with these names.
    pub fn named(names: &[impl AsRef<str>]) -> Result<Pipeline, UnknownPass> {
        let find = |name: &str| match TABLE.iter().find(|pass| pass.name == name) {
            Some(&pass) => Ok(Arc::new(pass) as Arc<dyn Pass>),
            None => Err(UnknownPass { name: name.into() }),
        };
        Ok(Pipeline { passes: names.iter().map(|name| find(name.as_ref())).collect::<Result<_, _>>()? })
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
