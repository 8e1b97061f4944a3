//! `reedc fmt`.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use rayon::prelude::*;
use reed_cli::{Result, STANDARD_STREAM, Session, print};
use reed_diag::{Diagnostic, MAX_SOURCE_BYTES, SourceFile};
use reedc_core::{Report, Workers, codes};
use walkdir::{DirEntry, WalkDir};

#[derive(clap::Args)]
pub struct Args {
    /// Reed files, folders to search for them, or - for standard input to standard output
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Change nothing; list the files that would change, and fail if there are any
    #[arg(long)]
    check: bool,
}

pub fn run(args: &Args, session: &Session) -> Result {
    let files: Vec<_> = args.paths.iter().flat_map(|path| sources_in(path)).collect();
    let workers = Workers::new(session.args.jobs);
    let format = |file: std::result::Result<PathBuf, Report>| file.and_then(|file| format(file, args.check, &workers));
    let outcomes: Vec<_> = workers.run(|| files.into_par_iter().map(format).collect());
    let mut status = ExitCode::SUCCESS;
    for outcome in outcomes {
        match outcome {
            Ok(Outcome::Done) => continue,
            Ok(Outcome::Text(text)) => {
                print(text)?;
                continue;
            }
            Ok(Outcome::Differs(path)) => print(format!("{}\n", path.display()))?,
            Err(report) => session.terminal.report(&report),
        }
        status = ExitCode::FAILURE;
    }
    Ok(status)
}

enum Outcome {
    Done,
    /// What standard input became.
    Text(String),
    /// A file that `--check` finds fault with.
    Differs(PathBuf),
}

/// The path itself, or the Reed files under it, leaving out hidden folders.
fn sources_in(path: &Path) -> Vec<std::result::Result<PathBuf, Report>> {
    let is_reed = |path: &Path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("reed"));
    if path.is_file() && !is_reed(path) {
        let message = format!("cannot format `{}`: only `.reed` files have a formatter", path.display());
        return vec![Err(Diagnostic::error(codes::UNKNOWN_LANGUAGE, message).into())];
    }
    if path == Path::new(STANDARD_STREAM) || !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_shown);
    let files = entries.filter_map(|entry| match entry {
        Ok(entry) => (entry.file_type().is_file() && is_reed(entry.path())).then(|| Ok(entry.into_path())),
        Err(cause) => Some(Err(Report::unreadable(path.display(), cause))),
    });
    files.collect()
}

fn format(path: PathBuf, check: bool, workers: &Workers) -> std::result::Result<Outcome, Report> {
    let is_stream = path == Path::new(STANDARD_STREAM);
    let name = if is_stream { "<stdin>".into() } else { path.to_string_lossy() };
    let old = if is_stream { read_stdin() } else { reed_host::read_bytes(&path) };
    let old = old.map_err(|cause| Report::unreadable(&name, cause))?;
    workers.expect_input(old.len());
    let file = SourceFile::from_bytes(&*name, old.clone()).map_err(|cause| Report::unreadable(&name, cause))?;
    let (file, mut report) = (Arc::new(file), Report::default());
    let new = reed_syntax::format(report.sources.add(file.clone()), &file).map_err(|errors| report.with(errors))?;
    Ok(match (check, new.as_bytes() == old) {
        (false, _) if is_stream => Outcome::Text(new),
        (_, true) => Outcome::Done,
        (true, false) => Outcome::Differs(name.into_owned().into()),
        (false, false) => reed_host::write_atomically(&path, new.as_bytes()).map(|()| Outcome::Done)?,
    })
}

fn read_stdin() -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::stdin().take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}
