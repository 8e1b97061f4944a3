//! Runs passes: one loop gives their timings, dumps, verification and crash reports.

use std::panic::{AssertUnwindSafe, catch_unwind};

use reed_diag::{Diagnostic, did_you_mean};
use reed_mir::verify::{Level, verify};
use reed_mir::{Context, Crash, Module, Pass};
use reed_passes::Observer;

use crate::compiler::crashed;
use crate::timing::Stopwatch;
use crate::{Pipeline, Program, Report, Timing, codes};

/// The built-in passes with these names.
pub fn named_pipeline(names: &[impl AsRef<str>]) -> Result<Pipeline, Diagnostic> {
    Pipeline::named(names).map_err(|unknown| {
        let passes = reed_passes::all();
        let message = match did_you_mean(&unknown.name, passes.iter().map(|pass| pass.name())) {
            Some(near) => format!("{unknown}; did you mean `{near}`?"),
            None => format!("{unknown}; `reedc opt --list-passes` lists the passes"),
        };
        Diagnostic::error(codes::UNKNOWN_PASS, message)
    })
}

type Look<'a> = &'a (dyn Fn(&str, &Module) + Sync);

/// What is done with the module after each stage.
#[derive(Clone, Copy)]
pub(crate) struct Watch<'a> {
    pub observer: Option<Look<'a>>,
    pub verify: bool,
}

impl Watch<'_> {
    pub fn inspect(&self, stage: &str, module: &Module, level: Level) -> Result<(), Vec<Diagnostic>> {
        if let Some(observer) = self.observer {
            observer(stage, module);
        }
        let Some(Err(errors)) = self.verify.then(|| verify(module, level)) else { return Ok(()) };
        Err(errors.iter().map(|error| error.diagnostic().with_note(format!("found after stage `{stage}`"))).collect())
    }
}

pub(crate) fn run_passes(
    pipeline: &Pipeline,
    mut program: Program,
    context: &Context,
    watch: Watch<'_>,
) -> Result<Program, Report> {
    let mut run = Run { watch, timings: &mut program.timings, stopwatch: Stopwatch::start(), done: 0, errors: vec![] };
    let outcome = catch_unwind(AssertUnwindSafe(|| pipeline.run(&mut program.module, context, &mut run)));
    let Run { done, mut errors, .. } = run;
    if let Err(payload) = outcome {
        errors.push(crashed(&format!("pass `{}`", pipeline.passes()[done].name()), Crash::from_payload(payload)));
    }
    let findings: Vec<_> = context.take_findings().into_iter().map(|finding| program.diagnostic(finding)).collect();
    program.report.diagnostics.extend(findings.into_iter().chain(errors));
    if program.report.errors().next().is_some() { Err(program.report) } else { Ok(program) }
}

struct Run<'a> {
    watch: Watch<'a>,
    timings: &'a mut Vec<Timing>,
    stopwatch: Stopwatch,
    /// The number of passes that have ended.
    done: usize,
    errors: Vec<Diagnostic>,
}

impl Observer for Run<'_> {
    fn before(&mut self, _: &dyn Pass, _: &Module) {
        self.stopwatch = Stopwatch::start();
    }

    fn after(&mut self, pass: &dyn Pass, module: &Module) -> bool {
        self.timings.push(self.stopwatch.stop(pass.name()));
        self.errors = self.watch.inspect(pass.name(), module, Level::Valid).err().unwrap_or_default();
        self.done += 1;
        self.errors.is_empty()
    }
}
