//! Runs a `.wast` script: each module is lifted, optimised and emitted, and the assertions are made of the output.

mod session;
mod values;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use reed_diag::SourceFile;
use reed_mir::{Artifact, Backend, BackendError, BackendOptions, Goal, Module};
use reedc_core::{Compiler, Options};
use wast::lexer::Lexer;
use wast::parser::{ParseBuffer, parse};

use crate::Tally;
use session::Session;

/// The one backend with an optimiser that does not promise WebAssembly's exact semantics.
const INEXACT_BACKEND: &str = "binaryen";

/// Why a directive did not pass.
#[derive(Clone, Debug)]
enum Miss {
    /// The output does not do what the script says.
    Failed(String),
    /// A failure of a kind that an inexact optimiser causes on purpose, and that liberty.
    Deviated(String, &'static str),
    /// The directive could not be tried.
    Skipped(String),
    /// The directive is about a module that the backend refused. The text is the same for all of those.
    Refused(String),
}

/// What became of one directive.
struct Outcome {
    line: u32,
    is_assertion: bool,
    result: Result<(), Miss>,
}

/// Runs one script on one backend. The code of each directive may run for `timeout`.
pub(crate) fn run(path: &Path, backend: &Arc<dyn Backend>, options: &Options, timeout: Duration) -> Tally {
    let mut tally = Tally::default();
    match outcomes(path, backend, options, timeout) {
        Err(cause) => tally.fail(cause),
        Ok(outcomes) => {
            for Outcome { line, is_assertion, result } in outcomes {
                match result {
                    Ok(()) => tally.passed += usize::from(is_assertion),
                    Err(Miss::Failed(why) | Miss::Deviated(why, _)) => tally.fail(format!("line {line}: {why}")),
                    Err(Miss::Skipped(why)) => tally.skip(format!("line {line}: {why}")),
                    Err(Miss::Refused(why)) => tally.skip(why),
                }
            }
        }
    }
    tally
}

fn outcomes(
    path: &Path,
    backend: &Arc<dyn Backend>,
    options: &Options,
    timeout: Duration,
) -> Result<Vec<Outcome>, String> {
    let unreadable = |cause: &dyn std::fmt::Display| format!("cannot read the script: {cause}");
    let bytes = std::fs::read(path).map_err(|cause| unreadable(&cause))?;
    let script = SourceFile::from_bytes(path.to_string_lossy(), bytes).map_err(|cause| unreadable(&cause))?;
    let mut outcomes = play(&script, backend.clone(), options, timeout)?;

    // A deviation is Binaryen's own doing only if the very same MIR passes when its optimiser is off.
    let deviates = outcomes.iter().any(|outcome| matches!(outcome.result, Err(Miss::Deviated(..))));
    if deviates && backend.name() == INEXACT_BACKEND && options.mode.goal() != Goal::Debug {
        let controls = play(&script, Arc::new(Unoptimized(backend.clone())), options, timeout)?;
        for (outcome, control) in outcomes.iter_mut().zip(controls) {
            if let (Err(Miss::Deviated(change, liberty)), Ok(())) = (&outcome.result, control.result) {
                outcome.result = Err(Miss::Skipped(format!("Binaryen's optimiser {liberty}: {change}")));
            }
        }
    }
    Ok(outcomes)
}

fn play(
    script: &SourceFile,
    backend: Arc<dyn Backend>,
    options: &Options,
    timeout: Duration,
) -> Result<Vec<Outcome>, String> {
    let line = |span: wast::token::Span| script.line_column(span.offset() as u32).line;
    let malformed = |error: wast::Error| format!("line {}: malformed script: {}", line(error.span()), error.message());
    let mut lexer = Lexer::new(script.text());
    lexer.allow_confusing_unicode(true);
    let tokens = ParseBuffer::new_with_lexer(lexer).map_err(malformed)?;
    let directives = parse::<wast::Wast>(&tokens).map_err(malformed)?.directives;
    let mut session = Session::new(Compiler::new(options).with_backend(backend), timeout)?;
    let outcome = |directive: wast::WastDirective| {
        let line = line(directive.span());
        Outcome { line, is_assertion: session::is_assertion(&directive), result: session.perform(directive, line) }
    };
    Ok(directives.into_iter().map(outcome).collect())
}

/// A backend with its own optimiser turned off.
struct Unoptimized(Arc<dyn Backend>);

impl Backend for Unoptimized {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn emit(&self, module: &Module, options: &BackendOptions) -> Result<Artifact, BackendError> {
        self.0.emit(module, &BackendOptions { goal: Goal::Debug, ..*options })
    }
}
