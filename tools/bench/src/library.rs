//! The time of the calls that an embedder makes, on a small and a large program.

use std::process::Command;

use wasmtime::Result;
use wasmtime::error::Context;

use crate::engine;
use crate::program::{INPUT, Language, Program};
use crate::table::{self, count, time};
use crate::timing::{fastest, output};
use crate::tools::Tools;

/// Prints the table.
pub fn measure(tools: &Tools, lines: usize) -> Result<()> {
    let sizes = [lines / 100, lines];
    let (small, large) = (times(tools, sizes[0])?, times(tools, sizes[1])?);
    let [few, many] = sizes.map(|lines| format!("{} lines", count(lines)));
    table::head("Embedding", &["Call", &few, &many]);
    for ((name, small), (_, large)) in small.into_iter().zip(large) {
        table::row(&[name, time(small), time(large)]);
    }
    Ok(())
}

fn times(tools: &Tools, lines: usize) -> Result<Vec<(String, f64)>> {
    let program = Program::generate(lines);
    let source = program.write(Language::Reed, tools.scratch())?;
    let modules = ["compiled.wasm", "merged.wasm"].map(|name| tools.scratch().join(name));
    let mut best: Vec<(String, f64)> = Vec::new();
    for _ in 0..tools.runs.min(3) {
        let printed = output(Command::new(tools.beside_reedc("reed-bench-library")).arg(&source).args(&modules))?;
        for (index, line) in String::from_utf8(printed.stdout)?.lines().enumerate() {
            let (seconds, name) = line.split_once(' ').context("a line has no name")?;
            match (best.get_mut(index), seconds.parse()?) {
                (Some((_, least)), seconds) => *least = least.min(seconds),
                (None, seconds) => best.push((name.into(), seconds)),
            }
        }
    }
    modules.iter().try_for_each(|module| engine::check(module, INPUT, program.result()))?;
    let emit_rust = || {
        let mut command = tools.reedc_binaryen();
        command.arg(&source).args(["--emit", "rust", "-o"]).arg(tools.scratch().join("unit.rs"));
        Ok(command)
    };
    best.push(("`reedc-binaryen --emit rust`".into(), fastest(tools.runs, emit_rust)?));
    Ok(best)
}
