//! `reedc checks`.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use reed_cli::{Result, Session, print};
use reedc_core::passes::checks::Outcome;
use reedc_core::{Mode, std_source};
use serde::Serialize;

#[derive(clap::Args)]
pub struct Args {
    /// The program, which is compiled as release-safe unless --mode says otherwise
    file: PathBuf,
    /// The form of the list
    #[arg(long, default_value = "text")]
    format: Format,
    /// List only the checks that are kept
    #[arg(long)]
    kept: bool,
    /// List the checks in the standard library too
    #[arg(long)]
    std: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Serialize)]
struct Row<'a> {
    file: &'a str,
    line: u32,
    column: u32,
    kind: &'static str,
    status: &'static str,
    reason: Option<&'static str>,
}

pub fn run(args: &Args, session: &Session) -> Result {
    let mode = session.args.mode.unwrap_or(Mode::ReleaseSafe);
    let (project, input) =
        reed_host::Project::open(&args.file, reedc_core::Options { mode, ..session.args.options() })?;
    let compiler = session.compiler(&project)?;
    let (program, outcomes) = Box::leak(Box::new(compiler.checks(compiler.lower(input)?)?));
    session.finish(program);
    outcomes.retain(|outcome| args.std || std_source(&outcome.check.place.file).is_none());
    let listed = outcomes.iter().filter(|outcome| !args.kept || outcome.removed.is_none());
    let rows = listed.map(|Outcome { check, removed }| Row {
        file: program.shown_path(&check.place.file),
        line: check.place.line,
        column: check.place.column,
        kind: check.kind.name(),
        status: if removed.is_some() { "removed" } else { "kept" },
        reason: *removed,
    });
    print(match args.format {
        Format::Text => text(rows) + &summary(outcomes),
        Format::Json => serde_json::to_string(&rows.collect::<Vec<_>>()).expect("rows are plain data") + "\n",
    })?;
    Ok(ExitCode::SUCCESS)
}

fn text<'a>(rows: impl Iterator<Item = Row<'a>>) -> String {
    let mut text = String::new();
    for Row { file, line, column, kind, status, reason } in rows {
        let _ = write!(text, "{file}:{line}:{column}: {kind}: {status}");
        text.extend(reason.into_iter().flat_map(|reason| [": ", reason]).chain(["\n"]));
    }
    text
}

fn summary(outcomes: &[Outcome]) -> String {
    let removed = outcomes.iter().filter(|outcome| outcome.removed.is_some()).count();
    format!("{removed} removed, {} kept\n", outcomes.len() - removed)
}
