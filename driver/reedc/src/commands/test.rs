//! `reedc test`.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use reed_cli::{Result, Session, print};
use reed_run::{Executable, Instance, Stop};
use reedc_core::Program;
use reedc_core::sema::Test;

use crate::execute::{SandboxArgs, cannot_run, trace};

#[derive(clap::Args)]
pub struct Args {
    /// The program. The tests of the files that it uses run too
    file: PathBuf,
    /// Run only the tests whose names contain this
    filter: Option<String>,
    /// The same as FILTER
    #[arg(long = "filter", value_name = "FILTER", conflicts_with = "filter")]
    named_filter: Option<String>,
    /// List the tests, and run none
    #[arg(long)]
    list: bool,
    /// Show the output of tests that pass, too
    #[arg(long)]
    show_output: bool,
    #[command(flatten)]
    sandbox: SandboxArgs,
}

pub fn run(args: &Args, session: &Session) -> Result {
    let (_, compiled) = session.compile(&args.file, |options| options.tests = true)?;
    let all = &compiled.program.surface.tests;
    let filter = args.filter.as_deref().or(args.named_filter.as_deref());
    let tests: Vec<&Test> = all.iter().filter(|test| test.name.contains(filter.unwrap_or_default())).collect();
    if let (Some(filter), []) = (filter, &tests[..]) {
        return Err(cannot_run(format!("no test has `{filter}` in its name; `--list` shows the names")));
    }
    if args.list {
        print(tests.iter().flat_map(|test| [&test.name, "\n"]).collect::<String>())?;
        return Ok(ExitCode::SUCCESS);
    }
    let executable = args.sandbox.load(&compiled.bytes, session)?;
    let mut failed = 0;
    for test in &tests {
        print(format!("test {} ... ", test.name))?;
        let (output, failure) = run_test(test, &executable, &compiled.program, args, session)?;
        let mut text = String::from(if failure.is_some() { "FAILED\n" } else { "ok\n" });
        if failure.is_some() || args.show_output {
            for line in output.iter().chain(&failure).flat_map(|part| part.lines()) {
                let _ = writeln!(text, "    {line}");
            }
        }
        print(text)?;
        failed += usize::from(failure.is_some());
    }
    print(format!("{} passed, {failed} failed, {} skipped\n", tests.len() - failed, all.len() - tests.len()))?;
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// What a test wrote on its two streams, and why it failed. It has an instance of its own, so no other affects it.
fn run_test(
    test: &Test,
    executable: &Executable,
    program: &Program,
    args: &Args,
    session: &Session,
) -> Result<([String; 2], Option<String>)> {
    let sandbox = args.sandbox.sandbox(&args.file);
    let (result, output) = args.sandbox.supervise(session.terminal, || match Instance::new(executable, &sandbox) {
        Ok(mut instance) => (instance.call(&test.export, &[]), [instance.take_stdout(), instance.take_stderr()]),
        Err(stop) => (Err(stop), Default::default()),
    })?;
    let failure = match result {
        Ok(_) => None,
        Err(Stop::Refused(cause)) => return Err(cannot_run(cause)),
        Err(Stop::Failed(failure)) => Some(trace(&failure, &args.file, Some(program))),
        Err(stop) => Some(format!("the test ended early: {stop}")),
    };
    Ok((output.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()), failure))
}
