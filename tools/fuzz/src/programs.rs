//! Checks generated programs, and shrinks those that fail.

use std::time::Duration;

use reed_conformance::{Remark, Suite, Tally};

use crate::{Finding, Program};

/// Checks the program of this seed. A finding is a fixture, shrunk if `shrink` says so.
pub fn check(suite: &Suite, seed: u64, shrink: bool) -> Result<(), Finding> {
    let mut program = Program::generate(seed);
    let mut tally = run(suite, &program);
    let Some(first) = tally.failures.first().cloned() else { return Ok(()) };
    if shrink {
        let backends = suite.backends.iter().filter(|backend| backend.name() == first.backend).cloned().collect();
        let narrow = Suite { backends, modes: vec![first.mode], timeout: Duration::from_secs(2), ..suite.clone() };
        program
            .shrink(|candidate| run(&narrow, candidate).failures.iter().any(|failure| kind(failure) == kind(&first)));
        tally = Some(run(suite, &program)).filter(|again| !again.failures.is_empty()).unwrap_or(tally);
    }
    let builds: Vec<_> = tally.failures.iter().map(|failure| format!("{} {}", failure.backend, failure.mode)).collect();
    let description = format!("fails on {}\n{}", builds.join(", "), tally.failures[0].text);
    Err(Finding { extension: "reed", contents: program.fixture().into_bytes(), description })
}

fn run(suite: &Suite, program: &Program) -> Tally {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let path = folder.path().join("program.reed");
    std::fs::write(&path, program.fixture()).expect("the temporary folder is writable");
    suite.check(&path)
}

/// The start of a failure without its numbers, so that a wrong result does not shrink into a compile error.
fn kind(failure: &Remark) -> String {
    let start = failure.text.split(['(', '\n']).next().unwrap_or_default();
    start.chars().filter(|c| c.is_alphabetic()).take(60).collect()
}
