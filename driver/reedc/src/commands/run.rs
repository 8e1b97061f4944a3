//! `reedc run`.

use std::path::PathBuf;
use std::process::ExitCode;

use reed_cli::{Error, Result, Session, print};
use reed_run::{Executable, FailureKind, Instance, MAIN, Stdio, Stop};
use reedc_core::{Program, Report};

use crate::execute::{SandboxArgs, TIMEOUT_STATUS, cannot_run, trace};

/// The exit status after a panic, trap or uncaught exception, which is that of a native program that aborts.
const FAILURE_STATUS: u8 = 134;

#[derive(clap::Args)]
pub struct Args {
    /// The program: .reed, .mir, .ron, .wasm, .wat or .pas. A .wasm runs as it is, unless a compiler option is given
    file: PathBuf,
    /// Call this export and not `main`, and print its results
    #[arg(long, num_args = 1.., value_names = ["NAME", "ARG"])]
    invoke: Vec<String>,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARG")]
    args: Vec<String>,
    #[command(flatten)]
    sandbox: SandboxArgs,
}

pub fn run(args: &Args, session: &Session) -> Result {
    let (executable, program) = load(args, session)?;
    let (name, arguments) = match args.invoke.split_first() {
        Some((name, arguments)) => (name.as_str(), arguments),
        None if executable.is_command() => (MAIN, &[][..]),
        None => return Err(no_main(&executable)),
    };
    let mut sandbox = args.sandbox.sandbox(&args.file);
    sandbox.args.extend_from_slice(&args.args);
    sandbox.stdio = Stdio::Inherit;
    let instance = || Instance::new(&executable, &sandbox).map(|instance| Box::leak(Box::new(instance)));
    match args.sandbox.supervise(session.terminal, || instance()?.invoke(name, arguments))? {
        Ok(results) => print(results.iter().flat_map(|result| [result, "\n"]).collect::<String>())?,
        // Only the low eight bits of a status reach a parent process, and failure must not look like success.
        Err(Stop::Exit(status)) if status != 0 && status as u8 == 0 => return Ok(ExitCode::FAILURE),
        Err(Stop::Exit(status)) => return Ok((status as u8).into()),
        Err(Stop::Refused(cause)) => return Err(cannot_run(cause)),
        Err(Stop::ClosedPipe) => return Err(Error::ClosedPipe),
        Err(Stop::Failed(failure)) => {
            session.terminal.note(&trace(&failure, &args.file, program));
            return Ok(if failure.kind == FailureKind::Timeout { TIMEOUT_STATUS } else { FAILURE_STATUS }.into());
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// A binary runs as it is unless the user asks for compilation, since that would drop its site table.
fn load(args: &Args, session: &Session) -> Result<(Executable, Option<&'static Program>)> {
    let is_binary = args.file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wasm"));
    if is_binary && !session.args.asks_to_compile() {
        let wasm = reed_host::read_bytes(&args.file).map_err(|cause| Report::unreadable(args.file.display(), cause))?;
        return Ok((args.sandbox.load(&wasm, session)?, None));
    }
    let (_, compiled) = session.compile(&args.file, |_| {})?;
    Ok((
        args.sandbox.load(&compiled.bytes, session)?.with_spellings(&compiled.program.spellings),
        Some(&compiled.program),
    ))
}

fn no_main(executable: &Executable) -> Error {
    let advice = executable.functions().next().map(|name| format!("; to call an export, pass `--invoke {name}`"));
    cannot_run(format!("the program has no `main`{}", advice.unwrap_or_default()))
}
