//! What ten times the input costs, for each shape.

use wasmtime::{Result, ensure};

use crate::engine;
use crate::shapes::{self, Shape};
use crate::table::{self, count, megabytes, ratio, time};
use crate::timing::{least, output, with_peak_memory};
use crate::tools::Tools;

/// The size at which each shape is also run. The engine needs minutes to compile the largest ones.
const RUN_SIZE: usize = 1000;
const MODES: [&str; 2] = ["debug", "release-safe"];

/// What to measure.
#[derive(clap::Args)]
pub struct Options {
    /// Only the shapes whose name contains one of these.
    filter: Vec<String>,
    /// The larger size, for the shapes that can reach it. The smaller is a tenth of it.
    #[arg(long, default_value_t = 1_000_000)]
    lines: usize,
    /// The backend.
    #[arg(long, default_value = "encoder")]
    backend: String,
}

/// Prints the table.
pub fn measure(tools: &Tools, options: &Options) -> Result<()> {
    let columns = ["Shape", "Size", "`debug`", "× time", "× memory", "`release-safe`", "× time", "× memory"];
    table::head("Ten times the input", &columns);
    let mut failures = 0;
    for shape in shapes::ALL {
        if options.filter.is_empty() || options.filter.iter().any(|part| shape.name.contains(part)) {
            match row(tools, options, shape) {
                Ok(cells) => table::row(&cells),
                Err(error) => {
                    eprintln!("{}: {error:#}", shape.name);
                    failures += 1;
                }
            }
        }
    }
    ensure!(failures == 0, "{failures} shapes failed");
    Ok(())
}

fn row(tools: &Tools, options: &Options, shape: &Shape) -> Result<Vec<String>> {
    let folder = tempfile::tempdir_in(tools.scratch())?;
    let module = folder.path().join("shape.wasm");
    let (source, expected) = shape.write(RUN_SIZE, folder.path())?;
    for mode in MODES {
        output(&mut tools.build(&source, &module, mode, &options.backend))?;
        engine::check(&module, shapes::INPUT, expected)?;
    }
    let costs = |size: usize| -> Result<Vec<(f64, f64)>> {
        let (source, _) = shape.write(size, folder.path())?;
        let cost = |mode: &&str| {
            let mut peak = 0.0;
            let seconds = least(tools.runs.min(2), || {
                let seconds;
                (seconds, peak) = with_peak_memory(&tools.build(&source, &module, mode, &options.backend))?;
                Ok(seconds)
            })?;
            engine::validate(&module)?;
            Ok((seconds, peak))
        };
        MODES.iter().map(cost).collect()
    };
    let size = options.lines.min(shape.most);
    let mut cells = vec![shape.name.replace('_', " "), count(size)];
    for (small, large) in costs(size / 10)?.into_iter().zip(costs(size)?) {
        let cost = format!("{}, {}", time(large.0), megabytes(large.1));
        cells.extend([cost, ratio(large.0 / small.0), ratio(large.1 / small.1)]);
    }
    Ok(cells)
}
