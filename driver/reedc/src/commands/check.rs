//! `reedc check`.

use std::path::PathBuf;
use std::process::ExitCode;

use reed_cli::{Error, Result, Session};

#[derive(clap::Args)]
pub struct Args {
    /// The programs: .reed, .mir, .ron, .wasm, .wat or .pas
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

/// Passes and backends find errors too, such as a limit of engines, so every stage runs.
pub fn run(args: &Args, session: &Session) -> Result {
    let mut status = ExitCode::SUCCESS;
    for file in &args.files {
        match session.compile(file, |_| {}) {
            Ok(_) => {}
            Err(Error::Report(report)) => {
                session.terminal.report(&report);
                status = ExitCode::FAILURE;
            }
            Err(other) => return Err(other),
        }
    }
    Ok(status)
}
