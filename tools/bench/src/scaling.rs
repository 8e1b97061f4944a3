//! What ten times the input costs, for each shape.

use wasmtime::{Result, ensure};

use crate::engine;
use crate::shapes::{self, Shape};
use crate::table::{self, count, megabytes, ratio, time};
use crate::timing::{in_turns, output, output_with_status, with_peak_memory};
use crate::tools::Tools;

/// The size at which each shape is also run. The engine needs minutes to compile the largest ones.
const RUN_SIZE: usize = 1000;
/// No engine accepts one function of this many lines.
const TOO_LARGE: usize = 1_000_000;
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

/// Prints the tables.
pub fn measure(tools: &Tools, options: &Options) -> Result<()> {
    let is_chosen =
        |shape: &&Shape| options.filter.is_empty() || options.filter.iter().any(|part| shape.name.contains(part));
    let shapes = shapes::ALL.iter().filter(is_chosen);
    let mut failures = 0;
    let mut print = |shape: &Shape, cells: Result<Vec<String>>| match cells {
        Ok(cells) => table::row(&cells),
        Err(error) => {
            eprintln!("{}: {error:#}", shape.name);
            failures += 1;
        }
    };
    let columns = ["Shape", "Size", "`debug`", "× time", "× memory", "`release-safe`", "× time", "× memory"];
    table::head("Ten times the input", &columns);
    shapes.clone().for_each(|shape| print(shape, row(tools, options, shape)));
    if options.lines >= TOO_LARGE {
        table::head("Refusing a function that is too large", &["Shape", "Size", "`debug`", "`release-safe`"]);
        shapes.filter(|shape| shape.most < TOO_LARGE).for_each(|shape| print(shape, refusal(tools, options, shape)));
    }
    ensure!(failures == 0, "{failures} shapes failed");
    Ok(())
}

fn cost_cell((seconds, peak): (f64, f64)) -> String {
    format!("{}, {}", time(seconds), megabytes(peak))
}

fn refusal(tools: &Tools, options: &Options, shape: &Shape) -> Result<Vec<String>> {
    let folder = tempfile::tempdir_in(tools.scratch())?;
    let ((source, _), module) = (shape.write(options.lines, folder.path())?, folder.path().join("shape.wasm"));
    let mut cells = vec![shape.name.replace('_', " "), count(options.lines)];
    for mode in MODES {
        let mut build = tools.build(&source, &module, mode, &options.backend);
        let complaint = output_with_status(&mut build, 1)?.stderr;
        ensure!(String::from_utf8_lossy(&complaint).contains("at most"), "the error names no limit");
        cells.push(cost_cell(with_peak_memory(&build, 1)?));
    }
    Ok(cells)
}

fn row(tools: &Tools, options: &Options, shape: &Shape) -> Result<Vec<String>> {
    let folder = tempfile::tempdir_in(tools.scratch())?;
    let module = folder.path().join("shape.wasm");
    let (source, expected) = shape.write(RUN_SIZE, folder.path())?;
    for mode in MODES {
        output(&mut tools.build(&source, &module, mode, &options.backend))?;
        engine::check(&module, shapes::INPUT, expected)?;
    }
    let size = options.lines.min(shape.most);
    let folders = [tempfile::tempdir_in(tools.scratch())?, folder];
    let sources = [shape.write(size / 10, folders[0].path())?.0, shape.write(size, folders[1].path())?.0];
    let mut cells = vec![shape.name.replace('_', " "), count(size)];
    for mode in MODES {
        let (modules, mut peaks) = (sources.each_ref().map(|source| source.with_extension("wasm")), [0.0; 2]);
        let times = in_turns(tools.runs, 2, |index| {
            let seconds;
            (seconds, peaks[index]) =
                with_peak_memory(&tools.build(&sources[index], &modules[index], mode, &options.backend), 0)?;
            Ok(seconds)
        })?;
        modules.iter().try_for_each(|module| engine::validate(module))?;
        cells.extend([cost_cell((times[1], peaks[1])), ratio(times[1] / times[0]), ratio(peaks[1] / peaks[0])]);
    }
    Ok(cells)
}
