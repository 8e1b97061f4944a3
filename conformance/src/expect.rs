//! Holds diagnostics, modules and transcripts to what a fixture expects.

use std::collections::BTreeSet;
use std::fmt::Debug;

use reed_diag::{Diagnostic, Severity};
use reed_run::{Failure, FailureKind, Stop};
use reedc_core::{Mode, Report};

use crate::fixture::{Expect, Fact, Fixture, Frame, Place, split_values};
use crate::shape::Shape;
use crate::{Ending, Transcript};

/// The most wrong calls that one failure shows.
const MAX_SHOWN: usize = 4;

/// How much of a panic's expected trace a build must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frames {
    /// Nothing, since it has no positions.
    None,
    /// The first frame. Calling frames may be missing, but must not be wrong.
    First,
    /// All of it.
    All,
}

impl Fixture {
    /// The same as [`judge_report`](Self::judge_report), for a compilation that gave no module.
    pub(crate) fn judge_refusal(&self, report: &Report, mode: Mode) -> Result<(), String> {
        if report.errors().next().is_none() {
            return Err("the compiler gave neither a module nor an error".to_owned());
        }
        self.judge_report(report, mode)
    }

    /// Compares the errors and warnings of a compilation with those that are expected.
    pub(crate) fn judge_report(&self, report: &Report, mode: Mode) -> Result<(), String> {
        let header = &self.header;
        // Warnings beside errors are incidental, and an optimiser may find more.
        let more_warnings = header.allow_warnings || !header.errors.is_empty() || mode != Mode::Debug;
        let mut unexpected: Vec<&Diagnostic> = report.diagnostics.iter().collect();
        let mut text = String::new();
        for (severity, expected) in [(Severity::Error, &header.errors), (Severity::Warning, &header.warnings)] {
            for (fragment, mark) in expected {
                let place = self.place(mark);
                let matches = |found: &&Diagnostic| {
                    found.severity == severity
                        && mentions(found, fragment)
                        && place.is_none_or(|place| is_at(found, report, place))
                };
                if let Some(index) = unexpected.iter().position(matches) {
                    unexpected.remove(index);
                } else {
                    let at = place.map(|place| format!(" at {place}")).unwrap_or_default();
                    text += &format!("missing {}{at} that says {fragment:?}\n", severity.name());
                }
            }
        }
        unexpected.retain(|found| found.is_error() || !more_warnings || !text.is_empty());
        if text.is_empty() && unexpected.is_empty() {
            return Ok(());
        }
        let shown = unexpected.iter().map(|found| reed_diag::render_human(found, &report.sources, false));
        Err(shown.fold(text, |text, diagnostic| text + "unexpected " + diagnostic.trim_end() + "\n"))
    }

    /// Compares a module with the facts that are stated of it.
    pub(crate) fn judge_module(&self, wasm: &[u8], shape: &Shape, mode: Mode) -> Result<(), String> {
        self.header.module.iter().try_for_each(|fact| judge_fact(fact, wasm, shape, mode))
    }

    /// Compares what the [`calls`](Self::calls) did with what they should.
    pub fn judge(&self, transcript: &Transcript, checked: bool, frames: Frames) -> Result<(), String> {
        let calls = self.calls(checked).zip(&transcript.endings).filter_map(|((call, _, expect), endings)| {
            let wrong = endings.iter().find(|ending| !self.allows(expect, ending, checked, frames))?;
            Some(mismatch(&format!("call {call}"), &self.describe(expect, checked), &describe_ending(wrong)))
        });
        let header = &self.header;
        let streams = [
            equal("stdout", &header.stdout, &transcript.stdout),
            equal("stderr", &header.stderr, &transcript.stderr),
            equal("log", &header.log, &transcript.log),
        ];
        let text: String = calls.take(MAX_SHOWN).chain(streams.into_iter().filter_map(Result::err)).collect();
        if text.is_empty() { Ok(()) } else { Err(text) }
    }

    fn allows(&self, expect: &Expect, ending: &Ending, checked: bool, frames: Frames) -> bool {
        match (expect.resolve(checked).map(|(_, expect)| expect), ending) {
            (Some(Expect::Any(choices)), _) => {
                choices.iter().any(|choice| self.allows(choice, ending, checked, frames))
            }
            (Some(Expect::Is(values)), Ok(results)) => split_values(values).eq(split_values(&results.join(", "))),
            (Some(Expect::Done | Expect::Exit(0)), Ok(results)) => results.is_empty(),
            (Some(Expect::Done), Err(Stop::Exit(status))) => *status == 0,
            (Some(Expect::Exit(expected)), Err(Stop::Exit(status))) => expected == status,
            (Some(Expect::Trap), Err(Stop::Failed(failure))) => failure.kind == FailureKind::Trap,
            (Some(Expect::Exception), Err(Stop::Failed(failure))) => failure.kind == FailureKind::Exception,
            (Some(Expect::Panic(message, trace)), Err(Stop::Failed(failure))) => {
                failure.kind == FailureKind::Panic
                    && failure.message == *message
                    && self.has_trace(failure, trace, frames)
            }
            _ => false,
        }
    }

    fn has_trace(&self, failure: &Failure, expected: &[Frame], frames: Frames) -> bool {
        let is = |(expected, found): (&Frame, &reed_run::Frame)| {
            self.place(&expected.mark) == place_of(found).as_ref()
                && expected.function.as_ref().is_none_or(|name| *name == found.function)
        };
        let found = &failure.frames;
        match (frames, expected.split_first().zip(found.split_first())) {
            (Frames::None, _) => true,
            (_, None) => expected.is_empty(),
            (Frames::All, _) => expected.len() <= found.len() && expected.iter().zip(found).all(is),
            (Frames::First, Some(((first, callers), (innermost, outer)))) => {
                // The fixture may name only the start of the trace, so frames are compared until its list runs out.
                let mut callers = callers.iter();
                let is_known = |frame| callers.len() == 0 || callers.any(|caller| is((caller, frame)));
                is((first, innermost)) && outer.iter().all(is_known)
            }
        }
    }

    fn describe(&self, expect: &Expect, checked: bool) -> String {
        match expect.resolve(checked).map(|(_, expect)| expect) {
            Some(Expect::Is(values)) => values.clone(),
            Some(Expect::Exit(status)) => format!("exit status {status}"),
            Some(Expect::Trap) => "a trap".to_owned(),
            Some(Expect::Exception) => "an uncaught exception".to_owned(),
            Some(Expect::Any(choices)) => {
                choices.iter().map(|choice| self.describe(choice, checked)).collect::<Vec<_>>().join(", or ")
            }
            Some(Expect::Panic(message, trace)) => {
                let frames =
                    trace.iter().map(|frame| describe_frame(self.place(&frame.mark), frame.function.as_deref()));
                format!("panic: {message}{}", frames.collect::<String>())
            }
            _ => "no result".to_owned(),
        }
    }
}

fn judge_fact(fact: &Fact, wasm: &[u8], shape: &Shape, mode: Mode) -> Result<(), String> {
    let same_names = |what, expected: &[String], found: BTreeSet<&str>| {
        equal(what, &expected.iter().map(String::as_str).collect(), &found)
    };
    let imports = || shape.interface.imports.iter().map(|(name, _)| name.as_str()).collect();
    match fact {
        Fact::NoImports => same_names("imports", &[], imports()),
        Fact::Imports(names) => same_names("imports", names, imports()),
        Fact::Exports(names) => same_names("exports", names, shape.interface.declared_exports().collect()),
        Fact::NoMemory => equal("memories", &0, &shape.memories),
        Fact::Has(fragment) | Fact::Lacks(fragment) => {
            let text = wasmprinter::print_bytes(wasm).map_err(|error| error.to_string())?;
            equal(
                &format!("the module's text has {fragment:?}"),
                &matches!(fact, Fact::Has(_)),
                &text.contains(fragment),
            )
        }
        Fact::MaxBytes(limit) if wasm.len() > *limit => {
            Err(mismatch("bytes", &format!("at most {limit}"), &wasm.len().to_string()))
        }
        Fact::Debug(fact) if mode == Mode::Debug => judge_fact(fact, wasm, shape, mode),
        Fact::MaxBytes(_) | Fact::Debug(_) => Ok(()),
    }
}

/// Whether `fragment` is the diagnostic's code, or is in any of its words.
fn mentions(diagnostic: &Diagnostic, fragment: &str) -> bool {
    let labels = diagnostic.labels.iter().map(|label| &label.message);
    let fixes =
        diagnostic.fixes.iter().flat_map(|fix| fix.edits.iter().map(|edit| &edit.replacement).chain([&fix.message]));
    let mut words = labels.chain(fixes).chain(&diagnostic.notes).chain(&diagnostic.help);
    diagnostic.to_string().contains(fragment) || words.any(|text| text.contains(fragment))
}

/// Whether `place` is within the text that the diagnostic marks as its fault.
fn is_at(diagnostic: &Diagnostic, report: &Report, place: &Place) -> bool {
    diagnostic.span().is_some_and(|span| {
        let file = &report.sources[span.file];
        let offset = file.offset(reed_diag::LineColumn { line: place.line, column: place.column });
        let range = span.range();
        Place::new(file.path(), place.line, place.column) == *place
            && (range.start..range.end.max(range.start + 1)).contains(&offset)
    })
}

fn place_of(frame: &reed_run::Frame) -> Option<Place> {
    frame.location.as_ref().map(|at| Place::new(&at.source.path, at.line, at.column))
}

fn describe_ending(ending: &Ending) -> String {
    match ending {
        Ok(results) if results.is_empty() => "no result".to_owned(),
        Ok(results) => results.join(", "),
        Err(Stop::Failed(Failure { kind, message, frames, .. })) => {
            let frames =
                frames.iter().take(8).map(|frame| describe_frame(place_of(frame).as_ref(), Some(&frame.function)));
            format!("{kind}: {message}{}", frames.collect::<String>())
        }
        Err(stop) => stop.to_string(),
    }
}

fn describe_frame(place: Option<&Place>, function: Option<&str>) -> String {
    let (place, function) = (place.map(|place| format!(" at {place}")), function.map(|name| format!(" in {name}")));
    format!("\n           {}{}", place.unwrap_or_default(), function.unwrap_or_default())
}

pub(crate) fn equal<T: PartialEq + Debug>(what: &str, expected: &T, actual: &T) -> Result<(), String> {
    if expected == actual { Ok(()) } else { Err(mismatch(what, &format!("{expected:?}"), &format!("{actual:?}"))) }
}

fn mismatch(what: &str, expected: &str, actual: &str) -> String {
    format!("{what}\n  expected: {expected}\n  actual:   {actual}\n")
}
