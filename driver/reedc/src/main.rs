//! The Reed compiler.

mod commands;
mod execute;
mod matrix;
mod reduce;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;
use reed_cli::{CompileArgs, Terminal, TerminalArgs};

use crate::commands::Command;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Compiles Reed, MIR, Pascal and WebAssembly to WebAssembly
#[derive(Parser)]
#[command(name = "reedc", version, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    compile: CompileArgs,
    #[command(flatten)]
    terminal: TerminalArgs,
}

fn main() -> ExitCode {
    let Cli { command, compile, terminal } = Cli::parse_from(attach_invoke_values(std::env::args_os()));
    let terminal = Terminal::new(terminal);
    reed_cli::run(terminal, || command.run(compile, terminal))
}

/// Writes each value after `--invoke` as `--invoke=VALUE`, or clap would take `-inf` and `-0x10` for options.
fn attach_invoke_values(args: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let is_value = |arg: &str| match arg.strip_prefix('-') {
        Some(rest) => rest.starts_with(|c: char| c.is_ascii_digit() || c == '.') || rest.parse::<f64>().is_ok(),
        None => true,
    };
    let mut args = args.peekable();
    let mut attached = Vec::new();
    while let Some(arg) = args.next_if(|arg| arg != "--") {
        let invokes = arg.to_str().is_some_and(|arg| arg == "--invoke" || arg.starts_with("--invoke="));
        let values = std::iter::from_fn(|| args.next_if(|arg| invokes && arg.to_str().is_some_and(is_value)));
        let values: Vec<OsString> = values.map(|value| format!("--invoke={}", value.display()).into()).collect();
        if arg != "--invoke" || values.is_empty() {
            attached.push(arg);
        }
        attached.extend(values);
    }
    attached.into_iter().chain(args).collect()
}
