//! `reedc reduce`.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use indicatif::ProgressBar;
use reed_cli::{Error, Result, STANDARD_STREAM, Session, print};

use crate::execute::{cannot_run, parse_duration};
use crate::reduce::shrink;
use crate::reduce::subject::Subject;
use crate::reduce::trial::{Ending, Trial};

/// The statuses with which a shell says that it could not start a command.
const NOT_STARTED: [i32; 2] = [126, 127];

#[derive(clap::Args)]
pub struct Args {
    /// The input that fails. It is left as it is
    file: PathBuf,
    /// A shell command that fails on it. Each candidate takes the place of `{}` or of FILE, or else follows the command
    #[arg(long, value_name = "CMD")]
    test: String,
    /// Keep a candidate only if the command prints this [default: it has the same exit status and first error]
    #[arg(long = "match", value_name = "TEXT")]
    text: Option<String>,
    /// Where the smallest failing input so far is kept [default: <stem>.reduced.<extension>]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Stop the command after this long, which counts as a way to fail
    #[arg(long, value_name = "SECONDS", value_parser = parse_duration, default_value = "60")]
    timeout: Duration,
}

pub fn run(args: &Args, session: &Session) -> Result {
    let subject = Subject::open(session, &args.file)?;
    let extension = format!("reduced.{}", args.file.extension().unwrap_or_default().display());
    let output = Session::output_path(&args.file, args.output.as_deref(), &extension);
    let failed = |cause| cannot_run(format!("cannot run the test beside `{}`: {cause}", args.file.display()));
    let trial = Trial::new(&args.test, &args.file).map_err(failed)?;
    let original = subject.encode(&subject.text).ok_or_else(|| cannot_run("the input does not read back from text"))?;
    let first = trial.run(&original, args.timeout).map_err(failed)?;
    check_failure(args, &first)?;

    // The frontend rules out most candidates sooner than the command can, unless it is what ends the process.
    let compiler = subject.project.compiler()?;
    let ends_by_itself =
        first.status.is_some_and(|status| status.code().is_some()) && !first.says("overflowed its stack");
    let first_error = |bytes: &[u8]| ends_by_itself.then(|| subject.first_error(&compiler, bytes.to_vec()));
    let wanted_error = first_error(&original);
    let is_input = |input: &PathBuf| {
        input.canonicalize().is_ok_and(|input| output.canonicalize().is_ok_and(|output| input == output))
    };
    if subject.project.inputs().iter().any(is_input) {
        subject.project.protect(&output)?;
    }
    let to_stdout = output.as_os_str() == STANDARD_STREAM;
    let save = |bytes: &[u8]| if to_stdout { Ok(()) } else { reed_host::write_atomically(&output, bytes) };
    save(&original)?;

    // Many candidates loop for ever, so none gets much longer than the original took.
    let limit = args.timeout.min(first.time * 5 + Duration::from_millis(200));
    let (mut smallest, mut runs, spinner) = (original.clone(), 1, ProgressBar::new_spinner());
    let (mut rejected, hasher) = (HashSet::new(), RandomState::new());
    shrink(&subject.text, subject.fillers, |text| {
        let Some(bytes) = subject.encode(text).filter(|bytes| !rejected.contains(&hasher.hash_one(bytes))) else {
            return Ok(false);
        };
        let fails = bytes == smallest
            || (first_error(&bytes) == wanted_error && {
                runs += 1;
                let ending = trial.run(&bytes, limit).map_err(failed)?;
                args.text
                    .as_ref()
                    .map_or(ending.is_like(&first), |text| ending.status == first.status && ending.says(text))
            });
        if fails {
            save(&bytes)?;
            smallest = bytes;
        } else {
            rejected.insert(hasher.hash_one(&bytes));
        }
        spinner.set_message(format!("{} bytes after {runs} runs", smallest.len()));
        Ok::<_, Error>(fails)
    })?;
    spinner.finish_and_clear();

    if to_stdout {
        print(&smallest)?;
    }
    let (from, to) = (original.len(), smallest.len());
    session.terminal.note(&format!("{}: {from} bytes reduced to {to} in {runs} runs\n", output.display()));
    Ok(ExitCode::SUCCESS)
}

fn check_failure(args: &Args, ending: &Ending) -> Result<()> {
    let file = args.file.display();
    Err(cannot_run(match (ending.status, &args.text) {
        (Some(status), _) if status.success() => {
            format!("the test succeeds on `{file}`, so there is no failure to keep")
        }
        (Some(status), _) if status.code().is_some_and(|code| NOT_STARTED.contains(&code)) => {
            format!("the test does not start: {}", ending.stderr.trim())
        }
        (_, Some(text)) if !ending.says(text) => format!("the test fails on `{file}`, but does not print `{text}`"),
        _ => return Ok(()),
    }))
}
