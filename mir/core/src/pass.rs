//! The interface between the driver and a pass.

use crate::{Body, Features, Module, PanicKind, Position, Value};
use serde::{Deserialize, Serialize};
use std::sync::{Mutex, PoisonError};

/// A transformation of a module. It is handed valid MIR and leaves valid MIR.
pub trait Pass: Send + Sync {
    /// The name for `--passes`, `--verbose-ir` and timings.
    fn name(&self) -> &str;

    /// One line that says what it does.
    fn description(&self) -> &str {
        ""
    }

    /// Runs the pass. [`Module::update_bodies`] makes it parallel. A problem with the program goes to
    /// [`Context::report`].
    fn run(&self, module: &mut Module, context: &Context);
}

/// What to optimise for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Goal {
    /// Compile time and faithful traces.
    #[default]
    Debug,
    /// Run time.
    Speed,
    /// Code size.
    Size,
}

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    /// The path of the file.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

impl Place {
    /// Where `position` points, if it is known.
    pub fn of(module: &Module, body: &Body, position: Position) -> Option<Place> {
        let scope = body.scopes.get(position.scope).filter(|_| position.is_known())?;
        let file = module.sources.get(scope.source)?.path.clone();
        Some(Place { file, line: position.line, column: position.column })
    }
}

/// An error or warning about the program that a pass found.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The diagnostic's code; see [`codes`](crate::codes).
    pub code: &'static reed_diag::Code,
    /// Whether it stops the compilation.
    pub is_error: bool,
    /// What is wrong.
    pub message: String,
    /// Where, if that is known.
    pub place: Option<Place>,
}

/// A check that a pass removed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Removal {
    /// Where the check was written.
    pub place: Place,
    /// What it guarded against.
    pub kind: PanicKind,
    /// Why it cannot fail.
    pub reason: &'static str,
}

/// The settings that passes work under, and the place for what they find.
#[derive(Debug, Default)]
pub struct Context {
    /// What to optimise for.
    pub goal: Goal,
    /// The features that passes may introduce.
    pub features: Features,
    /// Whether the output gets no names and no positions.
    pub strip: bool,
    /// Whether calls in tail position become tail calls.
    pub tail_calls: bool,
    /// Whether to record each removed check.
    pub log_removals: bool,
    /// What [`report`](Self::report) has collected.
    pub findings: Mutex<Vec<Finding>>,
    /// What [`removed`](Self::removed) has collected.
    pub removals: Mutex<Vec<Removal>>,
}

impl Context {
    /// Reports an error or warning.
    pub fn report(&self, finding: Finding) {
        self.findings.lock().unwrap_or_else(PoisonError::into_inner).push(finding);
    }

    /// Whether an error has been reported.
    pub fn failed(&self) -> bool {
        self.findings.lock().unwrap_or_else(PoisonError::into_inner).iter().any(|finding| finding.is_error)
    }

    /// Hands over the findings, without repeats and in an order that does not depend on threads.
    pub fn take_findings(&self) -> Vec<Finding> {
        let mut findings = std::mem::take(&mut *self.findings.lock().unwrap_or_else(PoisonError::into_inner));
        findings.sort_by(|a, b| (&a.place, &a.message).cmp(&(&b.place, &b.message)));
        findings.dedup_by(|a, b| (&a.place, &a.message) == (&b.place, &b.message));
        findings
    }

    /// Records that `check`, which is still in its check form, is being removed.
    #[inline]
    pub fn removed(&self, module: &Module, body: &Body, check: Value, reason: &'static str) {
        if self.log_removals
            && let Some(kind) = PanicKind::of(body, check)
            && let Some(place) = Place::of(module, body, body.position(check))
        {
            self.removals.lock().unwrap_or_else(PoisonError::into_inner).push(Removal { place, kind, reason });
        }
    }
}
