//! `reedc lsp`.

use std::process::ExitCode;

use reed_cli::{Result, Session};

#[derive(clap::Args)]
pub struct Args {
    /// Use standard input and output, as it always does; some editors pass this
    #[arg(long)]
    stdio: bool,
}

pub fn run(session: &Session) -> Result {
    let Err(cause) = reed_lsp::serve_stdio() else { return Ok(ExitCode::SUCCESS) };
    session.terminal.note(&format!("error: {cause}\n"));
    Ok(ExitCode::FAILURE)
}
