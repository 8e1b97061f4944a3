//! The run time and size of the programs in `kernels/`, each written in three languages.

use std::fs;
use std::path::{Path, PathBuf};

use wasmtime::error::Context;
use wasmtime::{OptLevel, Result, ensure};

use crate::engine::Runner;
use crate::table::{self, count, ratio, time};
use crate::timing::output;
use crate::tools::{Tools, ZIG_LIBRARY, ZIG_SIMD};

/// Where a kernel's Reed version keeps its data.
#[derive(Clone, Copy, PartialEq)]
enum Data {
    Linear,
    Gc,
}

struct Kernel {
    name: &'static str,
    data: Data,
    /// The argument of `run`, which no compiler gets to see.
    size: u32,
}

const fn kernel(name: &'static str, data: Data, size: u32) -> Kernel {
    Kernel { name, data, size }
}

/// The kernels that the optimiser was tuned on.
const TUNED: &[Kernel] = &[
    kernel("sieve", Data::Linear, 1_000_000),
    kernel("matrix", Data::Linear, 200),
    kernel("checksum", Data::Linear, 262_144),
    kernel("quicksort", Data::Linear, 200_000),
    kernel("edit_distance", Data::Linear, 600),
    kernel("blur", Data::Linear, 500),
    kernel("number_theory", Data::Linear, 50_000),
    kernel("nbody", Data::Linear, 32),
    kernel("statistics", Data::Linear, 50_000),
    kernel("stack_machine", Data::Linear, 1_000_000),
    kernel("queens", Data::Linear, 11),
    kernel("compress", Data::Linear, 200_000),
    kernel("clusters", Data::Linear, 20_000),
    kernel("schedule", Data::Linear, 20_000),
    kernel("trees", Data::Gc, 11),
    kernel("hash_table", Data::Gc, 10_000),
    kernel("expression", Data::Gc, 11),
    kernel("shortest_paths", Data::Gc, 10_000),
    kernel("life", Data::Gc, 200),
    kernel("particles", Data::Gc, 1000),
];

/// Kernels that were written afterwards, and show how well the tuning carries over.
const HELD_OUT: &[Kernel] = &[
    kernel("runs", Data::Linear, 200_000),
    kernel("knapsack", Data::Linear, 20_000),
    kernel("elimination", Data::Linear, 200),
    kernel("search_tree", Data::Gc, 5000),
];

/// What to measure.
#[derive(clap::Args)]
pub struct Options {
    /// Only the kernels whose name contains one of these.
    filter: Vec<String>,
    /// The backend of the timed Reed builds.
    #[arg(long, default_value = "encoder")]
    backend: String,
    /// The backend of release-small.
    #[arg(long, default_value = "binaryen")]
    small_backend: String,
    /// Leaves out the sizes.
    #[arg(long)]
    no_sizes: bool,
    /// Keeps every module in this folder, to look at.
    #[arg(long)]
    keep: Option<PathBuf>,
}

/// One way to compile a kernel.
#[derive(Clone, Copy)]
enum Build<'a> {
    Reed { mode: &'a str, backend: &'a str },
    Zig(&'a str),
    AssemblyScript,
}

/// A table of one figure for each build, and quotients of those.
struct Comparison<'a> {
    title: &'a str,
    builds: &'a [(&'a str, Build<'a>)],
    /// A heading, and the builds whose figures are its numerator and denominator.
    quotients: &'a [(&'a str, usize, usize)],
    figures: fn(&Tools, &Kernel, &[PathBuf]) -> Result<Vec<f64>>,
    show: fn(f64) -> String,
}

/// Prints the tables.
pub fn measure(tools: &Tools, options: &Options) -> Result<()> {
    let safe = ("`release-safe`", Build::Reed { mode: "release-safe", backend: &options.backend });
    let zig_safe = ("Zig Safe", Build::Zig("ReleaseSafe"));
    let speed = Comparison {
        title: "Run time",
        builds: &[
            safe,
            ("`release-fast`", Build::Reed { mode: "release-fast", backend: &options.backend }),
            zig_safe,
            ("Zig Fast", Build::Zig("ReleaseFast")),
            ("AssemblyScript", Build::AssemblyScript),
        ],
        quotients: &[("Zig Safe / safe", 2, 0), ("AS / safe", 4, 0), ("safe / fast", 0, 1)],
        figures: run_times,
        show: time,
    };
    let size = Comparison {
        title: "Bytes",
        builds: &[
            ("`release-small`", Build::Reed { mode: "release-small", backend: &options.small_backend }),
            ("Zig Small", Build::Zig("ReleaseSmall")),
            safe,
            zig_safe,
            ("AssemblyScript", Build::AssemblyScript),
        ],
        quotients: &[("small / Zig Small", 0, 1), ("safe / Zig Safe", 2, 3)],
        figures: |_, _, modules| modules.iter().map(|module| Ok(fs::metadata(module)?.len() as f64)).collect(),
        show: |bytes| count(bytes as usize),
    };
    let wanted =
        |kernel: &&Kernel| options.filter.is_empty() || options.filter.iter().any(|part| kernel.name.contains(part));
    ensure!(TUNED.iter().chain(HELD_OUT).any(|kernel| wanted(&kernel)), "no kernel has such a name");
    let mut failures = 0;
    for comparison in [speed, size].iter().take(if options.no_sizes { 1 } else { 2 }) {
        for (group, kernels) in [("kernels", TUNED), ("kernels written after tuning", HELD_OUT)] {
            let kernels: Vec<_> = kernels.iter().filter(wanted).collect();
            if !kernels.is_empty() {
                failures += comparison.print(tools, options, group, &kernels);
            }
        }
    }
    ensure!(failures == 0, "{failures} rows are missing, so the means are not comparable");
    Ok(())
}

impl Comparison<'_> {
    /// Returns how many kernels failed.
    fn print(&self, tools: &Tools, options: &Options, group: &str, kernels: &[&Kernel]) -> usize {
        let headings = self.builds.iter().map(|build| build.0).chain(self.quotients.iter().map(|quotient| quotient.0));
        table::head(&format!("{}: {group}", self.title), &["Kernel"].into_iter().chain(headings).collect::<Vec<_>>());
        let mut rows = Vec::new();
        for kernel in kernels {
            let modules = self.builds.iter().map(|&(_, build)| compile(tools, options, kernel, build));
            match modules.collect::<Result<Vec<_>>>().and_then(|modules| (self.figures)(tools, kernel, &modules)) {
                Ok(figures) => {
                    self.row(
                        &format!("{}{}", kernel.name, if kernel.data == Data::Gc { " (GC)" } else { "" }),
                        &figures,
                    );
                    rows.push((kernel.data, figures));
                }
                Err(error) => eprintln!("{}: {error:#}", kernel.name),
            }
        }
        for (label, only) in [("linear memory", Some(Data::Linear)), ("GC", Some(Data::Gc)), ("all", None)] {
            let chosen: Vec<_> = rows.iter().filter(|(data, _)| only.is_none_or(|only| only == *data)).collect();
            if chosen.len() > 1 {
                let mean = |i: usize| (chosen.iter().map(|row| row.1[i].ln()).sum::<f64>() / chosen.len() as f64).exp();
                let means: Vec<_> = (0..self.builds.len()).map(mean).collect();
                self.row(&format!("**Geometric mean, {label}**"), &means);
            }
        }
        kernels.len() - rows.len()
    }

    fn row(&self, label: &str, figures: &[f64]) {
        let mut cells = vec![label.to_owned()];
        cells.extend(figures.iter().map(|&figure| (self.show)(figure)));
        cells.extend(self.quotients.iter().map(|&(_, above, below)| ratio(figures[above] / figures[below])));
        table::row(&cells);
    }
}

fn compile(tools: &Tools, options: &Options, kernel: &Kernel, build: Build) -> Result<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("kernels");
    let source = |extension| folder.join(kernel.name).with_extension(extension);
    let texts = |extension| -> Result<_> {
        Ok((fs::read(source(extension))?, fs::read(folder.join("random").with_extension(extension))?))
    };
    let destination = options.keep.as_deref().unwrap_or(tools.scratch());
    fs::create_dir_all(destination)?;
    let (label, built) = match build {
        Build::Reed { mode, backend } => {
            let module = destination.join(format!("{}.{mode}.wasm", kernel.name));
            output(&mut tools.build(&source("reed"), &module, mode, backend))?;
            return Ok(module);
        }
        Build::Zig(mode) => {
            let simd: &[&str] = if mode == "ReleaseSmall" { &[] } else { &ZIG_SIMD };
            let flags = [&ZIG_LIBRARY, simd, &["-O", mode]];
            (mode, tools.cached((texts("zig")?, flags), |module| tools.zig(&source("zig"), module, &flags))?)
        }
        Build::AssemblyScript => {
            ("asc", tools.cached(texts("ts")?, |module| tools.asc(&source("ts"), module, &["-O3"]))?)
        }
    };
    let module = destination.join(format!("{}.{label}.wasm", kernel.name));
    fs::copy(built, &module)?;
    Ok(module)
}

/// The fastest call of each module. They take turns, after a call to warm up, and every checksum must be the same.
fn run_times(tools: &Tools, kernel: &Kernel, modules: &[PathBuf]) -> Result<Vec<f64>> {
    let mut runners =
        modules.iter().map(|module| Runner::<u64>::load(module, OptLevel::Speed)).collect::<Result<Vec<_>>>()?;
    let expected = runners.last_mut().context("there is no build")?.call(kernel.size)?.0;
    let mut best = vec![f64::INFINITY; modules.len()];
    for round in 0..=tools.runs {
        for ((runner, module), best) in runners.iter_mut().zip(modules).zip(&mut best) {
            let (checksum, seconds) = runner.call(kernel.size).with_context(|| module.display().to_string())?;
            ensure!(checksum == expected, "{} gave {checksum}, and AssemblyScript {expected}", module.display());
            if round > 0 {
                *best = best.min(seconds);
            }
        }
    }
    Ok(best)
}
