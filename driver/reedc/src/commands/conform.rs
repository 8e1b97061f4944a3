//! `reedc conform`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use reed_cli::{Result, Session, print};
use reed_conformance::{Suite, Tally, discover, in_parallel};

use crate::execute::parse_duration;
use crate::matrix::{Matrix, progress_bar};

#[derive(clap::Args)]
pub struct Args {
    /// Fixtures, `.wast` scripts, or folders of them
    #[arg(default_value = "conformance/fixtures")]
    paths: Vec<PathBuf>,
    /// Fail a call that takes longer than this, such as 10, 1.5s, 500ms or 2m
    #[arg(long, value_name = "SECONDS", value_parser = parse_duration, default_value = "30")]
    timeout: Duration,
}

pub fn run(args: &Args, session: &Session) -> Result {
    let files = args.paths.iter().map(|path| Ok(discover(path)?)).collect::<Result<Vec<_>>>()?.concat();
    let Matrix { backends, modes, missing } = Matrix::new(session)?;
    let suite = Suite { backends, modes, options: session.args.options(), timeout: args.timeout };

    let bar = progress_bar(files.len());
    let results = Mutex::new(BTreeMap::new());
    in_parallel(files.iter().enumerate(), session.args.jobs, |(index, file)| {
        let tally = suite.check(file);
        results.lock().unwrap_or_else(PoisonError::into_inner).insert(index, tally);
        bar.inc(1);
    });
    bar.finish_and_clear();

    let mut total = Tally::default();
    results.into_inner().unwrap_or_else(PoisonError::into_inner).into_values().for_each(|tally| total.merge(tally));
    for name in missing {
        (0..files.len() * suite.modes.len()).for_each(|_| total.skip(format!("backend `{name}` is not installed")));
    }
    print(format!("{}{}{total}\n", total.describe_failures(), describe_skipped(&total)))?;
    Ok(if total.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// One line for each reason in each file.
fn describe_skipped(tally: &Tally) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    for remark in &tally.skipped {
        *counts.entry((&remark.path, &remark.backend, &remark.text)).or_default() += 1;
    }
    let lines = counts.into_iter().map(|((path, backend, text), count)| match backend.is_empty() {
        true => format!("skipped {count}: {text}\n"),
        false => format!("skipped {count} of {} on {backend}: {text}\n", path.display()),
    });
    lines.collect()
}
