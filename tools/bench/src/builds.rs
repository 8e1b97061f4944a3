//! How long builds take, beside the peers' and beside each other.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use wasmtime::{Result, ensure};

use crate::engine;
use crate::program::{INPUT, Language, Program};
use crate::table::{self, count, megabytes, ratio, time};
use crate::timing::{fastest, in_turns, output, with_peak_memory};
use crate::tools::{Tools, ZIG_LIBRARY, ZIG_SELF_HOSTED, ZIG_SIMD};

const ZIG_SAFE: [&[&str]; 3] = [&ZIG_LIBRARY, &ZIG_SIMD, &["-O", "ReleaseSafe"]];

fn size(module: &Path) -> Result<usize> {
    Ok(usize::try_from(fs::metadata(module)?.len())?)
}

fn with(mut command: Command, arguments: &[&str]) -> Command {
    command.args(arguments);
    command
}

/// A compiler's label, and its command to write a module.
type Entrant<'a> = (String, Box<dyn Fn(&Path) -> Result<Command> + 'a>);

fn entrant<'a>(label: &str, command: impl Fn(&Path) -> Result<Command> + 'a) -> Entrant<'a> {
    (label.into(), Box::new(command))
}

/// Prints a table of compilers on the generated program, in which the first one's time is the unit. Returns each one's
/// module if it gave the right result.
fn race(tools: &Tools, title: &str, program: &Program, entrants: &[Entrant]) -> Result<Vec<Option<Vec<u8>>>> {
    let module = |index: usize| tools.scratch().join(format!("program{index}.wasm"));
    let mut peaks = vec![0.0; entrants.len()];
    let times = in_turns(tools.runs, entrants.len(), |index| {
        let seconds;
        (seconds, peaks[index]) = with_peak_memory(&entrants[index].1(&module(index))?, 0)?;
        Ok(seconds)
    })?;
    table::head(title, &["Compiler", "Time", "× the first", "Peak memory", "Bytes", "Result"]);
    let row = |(index, (label, _)): (usize, &Entrant)| {
        let (bytes, verdict) = (fs::read(module(index))?, engine::check(&module(index), INPUT, program.result()));
        let right = verdict.inspect_err(|error| eprintln!("{label}: {}", error.root_cause())).is_ok();
        let (relative, result) = (ratio(times[index] / times[0]), if right { "right" } else { "wrong" });
        table::row(&[label, &time(times[index]), &relative, &megabytes(peaks[index]), &count(bytes.len()), result]);
        Ok(right.then_some(bytes))
    };
    entrants.iter().enumerate().map(row).collect()
}

/// The quickest builds that each compiler has.
pub fn debug(tools: &Tools, lines: usize) -> Result<()> {
    let program = Program::generate(lines);
    let source = |language| program.write(language, tools.scratch());
    let (reed, zig, typescript) = (source(Language::Reed)?, source(Language::Zig)?, source(Language::AssemblyScript)?);
    let build = |module: &Path, threads| Ok(with(tools.build(&reed, module, "debug", "encoder"), &["-j", threads]));
    let entrants = [
        entrant("`reedc build -j 2`", |module| build(module, "2")),
        entrant("`reedc build -j 1`", |module| build(module, "1")),
        entrant("`reedc build --backend waffle`", |module| Ok(tools.build(&reed, module, "debug", "waffle"))),
        entrant("`zig build-exe -fno-llvm`", |module| tools.zig(&zig, module, &[&ZIG_LIBRARY, &ZIG_SELF_HOSTED])),
        entrant("`asc`", |module| tools.asc(&typescript, module, &[])),
    ];
    let modules = race(tools, &format!("A debug build of {} lines", count(lines)), &program, &entrants)?;
    ensure!(modules[..3].iter().all(Option::is_some), "Reed's result is wrong");
    ensure!(modules[0] == modules[1], "the output depends on the number of threads");
    Ok(())
}

/// Optimised builds that keep their checks.
pub fn release(tools: &Tools, lines: usize) -> Result<()> {
    let program = Program::generate(lines);
    let (reed, zig) = (program.write(Language::Reed, tools.scratch())?, program.write(Language::Zig, tools.scratch())?);
    let entrants = [
        entrant("`reedc build --mode release-safe`", |module| {
            Ok(tools.build(&reed, module, "release-safe", "encoder"))
        }),
        entrant("`zig build-exe -O ReleaseSafe`", |module| tools.zig(&zig, module, &ZIG_SAFE)),
    ];
    let modules = race(tools, &format!("An optimised, checked build of {} lines", count(lines)), &program, &entrants)?;
    ensure!(modules[0].is_some(), "Reed's result is wrong");
    Ok(())
}

/// All twelve combinations, and Binaryen in its own process beside Binaryen in the compiler's.
pub fn backends(tools: &Tools, lines: usize) -> Result<()> {
    let program = Program::generate(lines);
    let reed = &program.write(Language::Reed, tools.scratch())?;
    let build = |label: &str, mode, backend| entrant(label, move |module| Ok(tools.build(reed, module, mode, backend)));
    let combinations = ["debug", "release-safe", "release-fast", "release-small"].map(|mode| {
        ["encoder", "waffle", "binaryen"].map(|backend| build(&format!("`{mode}`, {backend}"), mode, backend))
    });
    let title = format!("Backends and modes, on {} lines", count(lines));
    let mut modules = race(tools, &title, &program, combinations.as_flattened())?;
    let direct = entrant("`reedc-binaryen -O2`", |module| {
        let mut command = tools.reedc_binaryen();
        command.arg(reed).args(["-O2", "--mode", "release-safe", "-o"]).arg(module);
        Ok(command)
    });
    let handed = build("`reedc build --backend binaryen`", "release-safe", "binaryen");
    modules.extend(race(tools, "Handing MIR to another process", &program, &[direct, handed])?);
    ensure!(modules.iter().all(Option::is_some), "a result is wrong");
    Ok(())
}

/// The smallest program.
pub fn hello(tools: &Tools) -> Result<()> {
    const MAIN: &str = "func main() { @print(\"Hello, world!\\n\"); }\n";
    const UNUSED: &str =
        "use std.io; use std.map; use std.math; use std.mem; use std.sort; use std.string; use std.vec;";
    const ZIG: &str = "const std = @import(\"std\");
        pub fn main(init: std.process.Init) !void {
            try std.Io.File.stdout().writeStreamingAll(init.io, \"Hello, world!\\n\");
        }";
    let file = |name: &str, text: &str| -> Result<PathBuf> {
        let path = tools.scratch().join(name);
        fs::write(&path, text)?;
        Ok(path)
    };
    let (plain, zig) = (file("hello.reed", MAIN)?, file("hello.zig", ZIG)?);
    let with_std = file("usage.reed", &format!("{MAIN}{UNUSED}"))?;
    let module = tools.scratch().join("hello.wasm");
    table::head("Hello-world", &["Build", "Time", "× the first", "Bytes", "Result"]);
    let mut unit = None;
    let mut enter = |label: &str, command: &dyn Fn() -> Result<Command>| -> Result<bool> {
        output(&mut command()?)?;
        let seconds = fastest(tools.runs, command)?;
        let right = output(&mut tools.reedc("run", &module)).is_ok_and(|run| run.stdout == b"Hello, world!\n");
        let relative = ratio(seconds / *unit.get_or_insert(seconds));
        table::row(&[label, &time(seconds), &relative, &count(size(&module)?), if right { "right" } else { "wrong" }]);
        Ok(right)
    };
    let wasi = ["-target", "wasm32-wasi", "-fstrip"];
    let mut right = enter("`debug`", &|| Ok(tools.build(&plain, &module, "debug", "encoder")))?;
    right &= enter("`debug`, naming all of `std`", &|| Ok(tools.build(&with_std, &module, "debug", "encoder")))?;
    enter("Zig, `-fno-llvm`", &|| tools.zig(&zig, &module, &[&wasi, &ZIG_SELF_HOSTED]))?;
    enter("Zig, `ReleaseSmall`", &|| tools.zig(&zig, &module, &[&wasi, &["-O", "ReleaseSmall"]]))?;
    right &= enter("`release-small`", &|| Ok(tools.build(&plain, &module, "release-small", "binaryen")))?;
    ensure!(right, "Reed's output is wrong");
    Ok(())
}

/// Reed as an optimiser of another compiler's output.
pub fn lift(tools: &Tools, modules: &[PathBuf]) -> Result<()> {
    let program = Program::generate(24_000);
    let zig = program.write(Language::Zig, tools.scratch())?;
    let generated = tools.cached((fs::read(&zig)?, ZIG_SAFE), |module| tools.zig(&zig, module, &ZIG_SAFE))?;
    let columns = ["Module", "Bytes", "`reedc`", "Its size", "`wasm-opt -O2`", "Its size", "`wasm-opt` / `reedc`"];
    table::head("A round trip through `release-fast`", &columns);
    let result = tools.scratch().join("lifted.wasm");
    let known = ("Zig's `ReleaseSafe` of 24,000 lines".to_owned(), &generated, Some(program.result()));
    let others = modules.iter().map(|path| (path.file_name().unwrap_or_default().display().to_string(), path, None));
    for (label, input, expected) in [known].into_iter().chain(others) {
        let trip = |command: &dyn Fn() -> Result<Command>| -> Result<(f64, String)> {
            let seconds = fastest(tools.runs, command)?;
            match expected {
                Some(expected) => engine::check(&result, INPUT, expected)?,
                None => engine::validate(&result)?,
            }
            Ok((seconds, format!("{:+.1}%", (size(&result)? as f64 / size(input)? as f64 - 1.0) * 100.0)))
        };
        let ours = trip(&|| Ok(tools.build(input, &result, "release-fast", "encoder")))?;
        let theirs = trip(&|| {
            let features =
                ["bulk-memory", "sign-ext", "nontrapping-float-to-int", "simd", "multivalue", "reference-types"];
            let mut command = tools.wasm_opt()?;
            command.arg(input).arg("-O2").args(features.map(|name| format!("--enable-{name}"))).arg("-o").arg(&result);
            Ok(command)
        })?;
        table::row(&[
            label,
            count(size(input)?),
            time(ours.0),
            ours.1,
            time(theirs.0),
            theirs.1,
            ratio(theirs.0 / ours.0),
        ]);
    }
    Ok(())
}
