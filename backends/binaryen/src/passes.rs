//! Optimisation levels, Binaryen's passes, and what each pass needs.

use crate::Error;
use crate::features::{uses, validate};
use reed_binaryen_sys::{Ir, Job, Output, Rehearsal};
use reed_mir::{Feature, Features};
use std::sync::LazyLock;

/// How much to optimise, as `wasm-opt` spells it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum OptLevel {
    /// `-O0`: no pass runs.
    #[default]
    None,
    /// `-O1`: quick passes only.
    O1,
    /// `-O2`: most passes, inlining included.
    O2,
    /// `-O3`: slow passes too.
    O3,
    /// `-Os`: as `-O2`, preferring small code.
    Os,
    /// `-Oz`: the smallest code.
    Oz,
}

/// Options that passes read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PassOptions {
    /// Tunes the passes that look at it; `run_passes_with` runs no pipeline on its account.
    pub level: OptLevel,
    /// Promises that nothing outside the module looks into its GC objects or calls its function references.
    pub closed_world: bool,
    /// Promises that the first 1,024 bytes of memory are never used.
    pub low_memory_unused: bool,
    /// The keys and values that `wasm-opt` takes as `--pass-arg KEY@VALUE`.
    pub arguments: Vec<(String, String)>,
}

impl PassOptions {
    pub(crate) fn job<'a>(&'a self, passes: &'a [&'a str]) -> Job<'a> {
        let (optimize_level, shrink_level) = match self.level {
            OptLevel::None => (0, 0),
            OptLevel::O1 => (1, 0),
            OptLevel::O2 => (2, 0),
            OptLevel::O3 => (3, 0),
            OptLevel::Os => (2, 1),
            OptLevel::Oz => (2, 2),
        };
        let PassOptions { closed_world, low_memory_unused, ref arguments, .. } = *self;
        Job { passes, arguments, optimize_level, shrink_level, closed_world, low_memory_unused }
    }
}

/// One of Binaryen's passes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PassInfo {
    /// The name that `wasm-opt` takes after `--`.
    pub name: String,
    /// Binaryen's own description.
    pub description: String,
}

/// Every pass, in order of name.
pub fn passes() -> &'static [PassInfo] {
    static PASSES: LazyLock<Vec<PassInfo>> = LazyLock::new(|| {
        reed_binaryen_sys::pass_catalog()
            .into_iter()
            .map(|(name, description)| PassInfo { name, description })
            .collect()
    });
    &PASSES
}

/// Refuses a pass that does not exist, or that can run on no module with these options.
pub fn check_passes(names: &[&str], options: &PassOptions) -> Result<(), Error> {
    for &name in names {
        if !passes().iter().any(|pass| pass.name == name) {
            let known = passes().iter().map(|pass| &*pass.name);
            let suggestion = reed_diag::did_you_mean(name.trim_start_matches('-'), known).map(str::to_owned);
            return Err(Error::UnknownPass { name: name.to_owned(), suggestion });
        }
        if let Some(needs) = missing_option(name, options) {
            return Err(Error::PassNeeds { pass: name.to_owned(), needs });
        }
    }
    Ok(())
}

fn missing_option(pass: &str, options: &PassOptions) -> Option<String> {
    let argument = |key: &str, value: &str| {
        let given = options.arguments.iter().any(|(given, _)| given == key);
        (!given).then(|| format!("an argument: --pass-arg {key}@{value}"))
    };
    match pass {
        "abstract-type-refining"
        | "cfp"
        | "gsi"
        | "gto"
        | "remove-unused-types"
        | "signature-pruning"
        | "signature-refining"
        | "type-merging"
        | "type-refining"
        | "unsubtyping" => (!options.closed_world)
            .then(|| "--closed-world, the promise that no code outside the module uses its GC types".to_owned()),
        "optimize-added-constants" | "optimize-added-constants-propagate" => (!options.low_memory_unused)
            .then(|| "--low-memory-unused, the promise that addresses below 1024 are never used".to_owned()),
        "extract-function" => argument(pass, "FUNCTION"),
        "extract-function-index" => argument(pass, "INDEX"),
        "no-full-inline" | "no-inline" | "no-partial-inline" => argument(pass, "PATTERN"),
        "separate-data-segments" => {
            argument(pass, "FILE").or_else(|| argument("separate-data-segments-global-base", "ADDRESS"))
        }
        "set-globals" => argument(pass, "NAME=VALUE,..."),
        "poppify" => {
            Some("to be run by `wasm-opt` itself: no other operation accepts the form that it leaves".to_owned())
        }
        _ => None,
    }
}

/// Finds out, without risk to the process, whether `job` finishes on `module` and leaves it valid.
pub(crate) fn rehearse(module: &Ir, job: &Job) -> Result<(), Error> {
    let (pass, message) = match module.rehearse(job) {
        Rehearsal::Finished(wasm) => match validate(&wasm, Features::default()) {
            Ok(()) => return Ok(()),
            Err(error) => {
                (job.passes.last().copied().unwrap_or_default().to_owned(), format!("the result is not valid: {error}"))
            }
        },
        Rehearsal::Died { pass, message } => (pass, message),
        Rehearsal::Impossible if cfg!(windows) => return Ok(()),
        Rehearsal::Impossible => {
            let needs = "a process of its own to be tried in, and the system would not start one".to_owned();
            return Err(Error::PassNeeds { pass: job.passes.join(", "), needs });
        }
    };
    let pass = if pass == Job::DEFAULT_PIPELINE { "-O".to_owned() } else { pass };
    Err(Error::PassNeeds { pass, needs: explain(module, &message) })
}

/// What a pass that failed with `message` needs.
fn explain(module: &Ir, message: &str) -> String {
    if message.contains("IR must be flat") {
        return "flat code: run the pass `flatten` just before it".to_owned();
    }
    if message.contains("the world is not closed") {
        return "a module in which no import, export or `pub` function has a struct or array type, for --closed-world"
            .to_owned();
    }
    let wasm = module.write(Output::default()).0;
    let used: Vec<_> =
        Feature::OPTIONAL.iter().filter(|&&feature| uses(&wasm, feature)).map(|feature| feature.name()).collect();
    let needs = if used.is_empty() {
        "a module of the shape that it was written for".to_owned()
    } else {
        format!("a module that uses only features it knows, and this one uses {}", used.join(", "))
    };
    format!("{needs} ({})", summarize(message))
}

/// The gist of Binaryen's last words, without the path of its source file.
fn summarize(message: &str) -> String {
    if let Some((_, fatal)) = message.rsplit_once("Fatal: ") {
        return fatal.lines().next().unwrap_or_default().to_owned();
    }
    let first = message.lines().next().unwrap_or("Binaryen crashed");
    match first.split_once("Assertion ") {
        Some((_, condition)) => format!("Binaryen's assertion {}", condition.trim_end_matches('.')),
        None if first.starts_with("UNREACHABLE") => "Binaryen met a case that it does not handle".to_owned(),
        None => first.to_owned(),
    }
}
