//! How a command ends.

use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use reed_diag::Diagnostic;
use reed_mir::Crash;
use reedc_core::{Report, codes};

use crate::Terminal;

/// The exit status once nobody reads the output, which shells also show for a program that `SIGPIPE` ends.
pub const CLOSED_PIPE_STATUS: u8 = 141;
const USAGE_STATUS: u8 = 2;

/// The result of a command, or of a step of one.
pub type Result<T = ExitCode> = std::result::Result<T, Error>;

/// Why a command gave up.
#[derive(Debug)]
pub enum Error {
    /// The input is at fault: exit status 1.
    Report(Report),
    /// The command line is at fault: exit status 2.
    Usage(String),
    /// Nobody reads the output any more, so nothing is said.
    ClosedPipe,
}

impl From<Report> for Error {
    fn from(report: Report) -> Error {
        Error::Report(report)
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Error {
        Error::Report(diagnostic.into())
    }
}

/// Runs a command, shows its error, and gives the exit status. A crash of the compiler is an error like any other,
/// unless `RUST_BACKTRACE` asks for Rust's own report as well.
pub fn run(terminal: Terminal, command: impl FnOnce() -> Result) -> ExitCode {
    if std::env::var_os("RUST_BACKTRACE").is_none_or(|wanted| wanted == "0") {
        panic::set_hook(Box::new(|_| {}));
    }
    let result = panic::catch_unwind(AssertUnwindSafe(command)).unwrap_or_else(|payload| {
        let message = format!("the compiler crashed: {}", Crash::from_payload(payload).message);
        Err(Diagnostic::error(codes::INTERNAL, message).into())
    });
    match result {
        Ok(status) => status,
        Err(Error::Report(report)) => {
            terminal.report(&report);
            ExitCode::FAILURE
        }
        Err(Error::Usage(message)) => {
            terminal.note(&format!("error: {message}\n"));
            USAGE_STATUS.into()
        }
        Err(Error::ClosedPipe) => CLOSED_PIPE_STATUS.into(),
    }
}
