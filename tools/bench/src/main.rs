//! Measures Reed beside its peers, checks every result, and prints Markdown tables.

mod builds;
mod commands;
mod editor;
mod engine;
mod kernels;
mod library;
mod page;
mod program;
mod scaling;
mod shapes;
mod table;
mod timing;
mod tools;

use std::fs;
use std::path::PathBuf;

use clap::{Parser, Subcommand};
use wasmtime::Result;

use program::{Language, Program};
use tools::Tools;

/// Measures Reed beside its peers. Zig, AssemblyScript and wasm-opt are installed under the user's cache folder
/// when first needed.
#[derive(Parser)]
struct Arguments {
    /// The compiler to measure: an optimised build, with `reedc-binaryen` and `reed-bench-library` beside it.
    #[arg(long, global = true, default_value = "target/release/reedc")]
    reedc: PathBuf,
    /// How many times each thing is timed. The fastest counts.
    #[arg(long, global = true, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    #[command(subcommand)]
    measurement: Measurement,
}

#[derive(Subcommand)]
enum Measurement {
    /// A debug build of the generated program, against Zig and AssemblyScript, and on one thread against two.
    Debug {
        /// The length of the generated program.
        #[arg(long, default_value_t = 100_000)]
        lines: usize,
    },
    /// A release-safe build of the generated program, against Zig's ReleaseSafe.
    Release {
        /// The length of the generated program.
        #[arg(long, default_value_t = 24_000)]
        lines: usize,
    },
    /// Hello-world: build time against Zig, size, and the cost of unused parts of std.
    Hello,
    /// Every backend in every mode, and the cost of handing MIR to another process.
    Backends {
        /// The length of the generated program.
        #[arg(long, default_value_t = 10_000)]
        lines: usize,
    },
    /// The round trip of a module through release-fast, against wasm-opt -O2.
    Lift {
        /// Modules to measure besides Zig's build of the generated program. They are validated, but not run.
        modules: Vec<PathBuf>,
    },
    /// Run time and size of the kernels.
    Kernels(kernels::Options),
    /// Time and memory for ten times the input, in many shapes.
    Scaling(scaling::Options),
    /// The other commands, on the generated program.
    Commands {
        /// The length of the generated program.
        #[arg(long, default_value_t = 100_000)]
        lines: usize,
    },
    /// The library calls, `merge_into` and `--emit rust`, on the generated program and on a hundredth of it.
    Library {
        /// The length of the generated program.
        #[arg(long, default_value_t = 100_000)]
        lines: usize,
    },
    /// Diagnostics from the language server after an edit, against `reedc check`.
    Editor {
        /// The length of the generated program.
        #[arg(long, default_value_t = 20_000)]
        lines: usize,
    },
    /// The gzipped size of the playground's compiler.
    Playground {
        /// The compiler, built for wasm32.
        module: PathBuf,
    },
    /// Takes every measurement that the performance page shows, and writes the tables into it.
    All {
        /// Only the measurements of these names.
        only: Vec<String>,
        /// The page.
        #[arg(long, default_value = "docs/performance.md")]
        page: PathBuf,
    },
    /// Writes the generated program in all three languages, and every scaling shape, into a folder.
    Generate {
        /// Where to write.
        folder: PathBuf,
        /// The length of each program.
        #[arg(long, default_value_t = 100_000)]
        lines: usize,
    },
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let tools = &Tools::new(&arguments.reedc, arguments.runs)?;
    match arguments.measurement {
        Measurement::Debug { lines } => builds::debug(tools, lines),
        Measurement::Release { lines } => builds::release(tools, lines),
        Measurement::Hello => builds::hello(tools),
        Measurement::Backends { lines } => builds::backends(tools, lines),
        Measurement::Lift { modules } => builds::lift(tools, &modules),
        Measurement::Kernels(options) => kernels::measure(tools, &options),
        Measurement::Scaling(options) => scaling::measure(tools, &options),
        Measurement::Commands { lines } => commands::measure(tools, lines),
        Measurement::Library { lines } => library::measure(tools, lines),
        Measurement::Editor { lines } => editor::diagnostics(tools, lines),
        Measurement::Playground { module } => editor::playground(&module),
        Measurement::All { page, only } => {
            let runs = arguments.runs.to_string();
            page::update(
                &page,
                &only,
                &["--reedc".as_ref(), arguments.reedc.as_ref(), "--runs".as_ref(), runs.as_ref()],
            )
        }
        Measurement::Generate { folder, lines } => {
            fs::create_dir_all(&folder)?;
            let program = Program::generate(lines);
            for language in [Language::Reed, Language::Zig, Language::AssemblyScript] {
                program.write(language, &folder)?;
            }
            println!("program: run({}) is {}", program::INPUT, program.result());
            for shape in shapes::ALL {
                let (_, result) = shape.write(lines.min(shape.most), &folder)?;
                println!("{}: run({}) is {result}", shape.name, shapes::INPUT);
            }
            Ok(())
        }
    }
}
