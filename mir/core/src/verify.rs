//! The verifier: the rules that passes and backends rely on, which `docs/mir.md` lists.
//!
//! It takes any module at all, so it works in layers, and each layer runs only if the one that it stands on holds:
//! the ids in items, the items, a body's storage, the ids in its code, and then the code.

mod code;
mod ids;
mod immediates;
mod items;
mod types;

pub(crate) use ids::missing_item;

use crate::text::{Labels, Listing};
use crate::*;
use std::fmt;

/// How much the verifier asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// What a frontend or a pass has to leave.
    Valid,
    /// What a backend is handed.
    Legal,
}

/// One fault of a module. `Display` names the function and quotes the instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// What is wrong, and where, with values and blocks numbered as [`text::print`] numbers them.
    pub message: String,
    /// The function whose code is at fault.
    pub func: Option<FuncId>,
    /// The instruction or block parameter that is at fault.
    pub value: Option<Value>,
}

impl Error {
    /// The error as a diagnostic.
    pub fn diagnostic(&self) -> reed_diag::Diagnostic {
        reed_diag::Diagnostic::error(codes::INVALID_MIR, self.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// The most errors that one run gives.
const MAX_ERRORS: usize = 50;

/// What is wrong with one item or instruction.
type Verdict = Result<(), String>;

/// Gives up with a formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}
use require;

/// A fault in a body, and the block and the value that have it.
struct Fault {
    place: Option<(Block, Option<Value>)>,
    problem: String,
}

/// Checks a module, and gives its first faults in order. Blocks that the entry does not lead to count as garbage.
pub fn verify(module: &Module, level: Level) -> Result<(), Vec<Error>> {
    let labels = Labels::new(module);
    verify_items(&labels, level)?;
    let faults = module.map_bodies(|func, body| {
        let faults = ids::check_body(module, body);
        if faults.is_empty() { code::check(&labels, func, body, level) } else { faults }
    });
    let faulty = faults.into_iter().filter(|(_, faults)| !faults.is_empty());
    outcome(faulty.flat_map(|(func, faults)| describe(&labels, func, faults)))
}

/// Checks all but the bodies.
pub(crate) fn verify_items(labels: &Labels, level: Level) -> Result<(), Vec<Error>> {
    let report =
        |messages: Vec<String>| outcome(messages.into_iter().map(|message| Error { message, func: None, value: None }));
    report(ids::check_items(labels))?;
    report(types::check_order(labels))?;
    report(types::check_uses(labels))?;
    report(items::check(labels, level))
}

fn outcome(errors: impl Iterator<Item = Error>) -> Result<(), Vec<Error>> {
    let errors: Vec<Error> = errors.take(MAX_ERRORS).collect();
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

fn describe(labels: &Labels, func: FuncId, faults: Vec<Fault>) -> Vec<Error> {
    let body = labels.module.funcs[func].body.as_ref().filter(|_| faults[0].place.is_some());
    let listing = body.map(|body| Listing::new(labels, func, body));
    let function = labels.describe(func);
    let error = |Fault { place, problem }| {
        let message = match place.zip(listing.as_ref()) {
            Some(((block, value), listing)) => format!("in {function}, {}: {problem}", listing.quote(block, value)),
            None => format!("in {function}: {problem}"),
        };
        Error { message, func: Some(func), value: place.and_then(|(_, value)| value) }
    };
    faults.into_iter().take(MAX_ERRORS).map(error).collect()
}
