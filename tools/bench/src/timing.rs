//! The time and memory of other programs.

use std::process::{Command, Output, Stdio};
use std::time::Instant;

use wasmtime::error::Context;
use wasmtime::{Result, ensure};

/// A command is not repeated once it has used this many seconds, so slow peers do not hold up a measurement.
const PATIENCE: f64 = 4.0;
/// The seconds for which a contender is repeated in one turn, and after which it gets no further turn.
const TURN: f64 = 0.3;
const ALLOWANCE: f64 = 10.0;

/// Runs `command`, which must succeed.
pub fn output(command: &mut Command) -> Result<Output> {
    output_with_status(command, 0)
}

/// Runs `command`, which must exit with `status`.
pub fn output_with_status(command: &mut Command, status: i32) -> Result<Output> {
    let output = command.stdin(Stdio::null()).output().with_context(|| format!("cannot run {command:?}"))?;
    let complaint = || String::from_utf8_lossy(&output.stderr).lines().take(12).collect::<Vec<_>>().join("\n");
    ensure!(output.status.code() == Some(status), "{command:?} ended with {}\n{}", output.status, complaint());
    Ok(output)
}

/// The least of up to `runs` results of `attempt`, which gives seconds.
pub fn least(runs: u32, mut attempt: impl FnMut() -> Result<f64>) -> Result<f64> {
    let start = Instant::now();
    let mut best = f64::INFINITY;
    for _ in 0..runs {
        best = best.min(attempt()?);
        if start.elapsed().as_secs_f64() > PATIENCE {
            break;
        }
    }
    Ok(best)
}

/// For each of `count` contenders, the least seconds that `attempt` gives. They take `rounds` turns each, so that a slow
/// spell of the machine falls on all of them. One that has used up its time sits out the remaining rounds.
pub fn in_turns(rounds: u32, count: usize, mut attempt: impl FnMut(usize) -> Result<f64>) -> Result<Vec<f64>> {
    let mut records = vec![(f64::INFINITY, 0.0); count];
    for _ in 0..rounds {
        for (contender, (best, spent)) in records.iter_mut().enumerate().filter(|(_, record)| record.1 < ALLOWANCE) {
            let end = *spent + TURN;
            while *spent < end {
                let seconds = attempt(contender)?;
                (*best, *spent) = (best.min(seconds), *spent + seconds);
            }
        }
    }
    Ok(records.into_iter().map(|(best, _)| best).collect())
}

/// The wall-clock seconds that `work` takes.
pub fn seconds<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let start = Instant::now();
    let _result = work()?;
    Ok(start.elapsed().as_secs_f64())
}

/// The least wall-clock seconds of up to `runs` commands from `make`, which must succeed.
pub fn fastest(runs: u32, mut make: impl FnMut() -> Result<Command>) -> Result<f64> {
    least(runs, || {
        let mut command = make()?;
        seconds(|| output(&mut command))
    })
}

/// The seconds and the most bytes of resident memory that `command` takes. It must exit with `status`.
///
/// GNU `time` starts it, since Linux would count this process's own peak toward that of a direct child.
pub fn with_peak_memory(command: &Command, status: i32) -> Result<(f64, f64)> {
    let report = tempfile::NamedTempFile::new()?;
    let mut wrapped = Command::new("time");
    wrapped
        .args(["--quiet", "--format=%M", "--output"])
        .arg(report.path())
        .arg(command.get_program())
        .args(command.get_args());
    let seconds = seconds(|| output_with_status(&mut wrapped, status))?;
    Ok((seconds, std::fs::read_to_string(report.path())?.trim().parse::<f64>()? * 1024.0))
}
