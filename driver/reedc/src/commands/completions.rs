//! `reedc completions`.

use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;
use reed_cli::{Result, print};

#[derive(clap::Args)]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn run(args: &Args) -> Result {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "reedc", &mut script);
    print(script)?;
    Ok(ExitCode::SUCCESS)
}
