//! `reedc compare`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use reed_cli::{Result, STANDARD_STREAM, Session, print};
use reed_conformance::compare::{self, Comparison, Report};

use crate::execute::parse_duration;
use crate::matrix::{Matrix, progress_bar};

#[derive(clap::Args)]
pub struct Args {
    /// The programs
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Call this export with these arguments, and not `main`
    #[arg(long, num_args = 1.., value_names = ["NAME", "ARG"])]
    invoke: Vec<String>,
    /// The form of the report [default: as the output's extension says, or else table]
    #[arg(long)]
    format: Option<Format>,
    /// Write the report here, and not on standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Give the programs this file as standard input
    #[arg(long, value_name = "FILE")]
    stdin: Option<PathBuf>,
    /// Compile and run each build this many times, or as many as fit in three seconds
    #[arg(long, value_name = "N", default_value = "5")]
    runs: NonZeroUsize,
    /// Stop a run after this long, such as 10, 1.5s, 500ms or 2m
    #[arg(long, value_name = "SECONDS", value_parser = parse_duration, default_value = "60")]
    timeout: Duration,
    /// The programs' arguments
    #[arg(last = true, value_name = "ARG")]
    args: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Tables for a terminal
    Table,
    /// One JSON object
    Json,
    /// Markdown
    Md,
    /// One page with charts, which needs no other file
    Html,
}

pub fn run(args: &Args, session: &Session) -> Result {
    let output = args.output.as_deref().filter(|&path| path != Path::new(STANDARD_STREAM));
    for file in &args.files {
        let (project, _) = session.open(file)?;
        output.map(|path| project.protect(path)).transpose()?;
    }
    let Matrix { backends, modes, missing } = Matrix::new(session)?;
    for name in missing {
        session.terminal.note(&format!("note: backend `{name}` is not installed, so it is not compared\n"));
    }
    let read = |path: &Path| {
        reed_host::read_bytes(path).map_err(|cause| reedc_core::Report::unreadable(path.display(), cause))
    };
    let comparison = Comparison {
        backends,
        modes,
        options: session.args.options(),
        invoke: args.invoke.clone(),
        args: args.args.clone(),
        stdin: args.stdin.as_deref().map(read).transpose()?.unwrap_or_default(),
        runs: args.runs.get(),
        timeout: args.timeout,
    };

    let bar = progress_bar(args.files.len() * comparison.backends.len() * comparison.modes.len());
    let programs: Result<Vec<_>> = args.files.iter().map(|file| Ok(comparison.program(file, || bar.inc(1))?)).collect();
    bar.finish_and_clear();
    let report = Report::new(programs?);

    let by_extension = || clap::ValueEnum::from_str(output?.extension()?.to_str()?, true).ok();
    let text = report.render(match args.format.or_else(by_extension) {
        Some(Format::Table) | None => compare::Format::Table,
        Some(Format::Json) => compare::Format::Json,
        Some(Format::Md) => compare::Format::Markdown,
        Some(Format::Html) => compare::Format::Html,
    });
    match output {
        Some(path) => reed_host::write_atomically(path, text.as_bytes())?,
        None => print(text)?,
    }
    Ok(if report.agree { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
