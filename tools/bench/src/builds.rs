//! How long builds take, beside the peers' and beside each other.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use wasmtime::{Result, ensure};

use crate::engine;
use crate::program::{INPUT, Language, Program};
use crate::table::{self, count, megabytes, ratio, time};
use crate::timing::{fastest, output, with_peak_memory};
use crate::tools::{Tools, ZIG_LIBRARY, ZIG_SELF_HOSTED, ZIG_SIMD};

const ZIG_SAFE: [&[&str]; 3] = [&ZIG_LIBRARY, &ZIG_SIMD, &["-O", "ReleaseSafe"]];

fn size(module: &Path) -> Result<usize> {
    Ok(usize::try_from(fs::metadata(module)?.len())?)
}

fn with(mut command: Command, arguments: &[&str]) -> Command {
    command.args(arguments);
    command
}

/// A table of compilers on the generated program. The first row's time is the unit of the others'.
struct Race<'a> {
    tools: &'a Tools,
    expected: u32,
    module: PathBuf,
    unit: Option<f64>,
}

impl<'a> Race<'a> {
    fn start(tools: &'a Tools, title: &str, program: &Program) -> Self {
        table::head(title, &["Compiler", "Time", "× the first", "Peak memory", "Bytes", "Result"]);
        Race { tools, expected: program.result(), module: tools.scratch().join("program.wasm"), unit: None }
    }

    /// Adds a row for the command that writes the module. Returns whether the module gave the right result.
    fn enter(&mut self, label: &str, command: impl Fn(&Path) -> Result<Command>) -> Result<bool> {
        let (first, peak) = with_peak_memory(&command(&self.module)?, 0)?;
        // A build of many seconds is steady enough, and too slow to repeat.
        let seconds = if first > 10.0 { first } else { fastest(self.tools.runs, || command(&self.module))? };
        let verdict = engine::check(&self.module, INPUT, self.expected);
        let right = verdict.inspect_err(|error| eprintln!("{label}: {}", error.root_cause())).is_ok();
        let relative = ratio(seconds / *self.unit.get_or_insert(seconds));
        let result = if right { "right" } else { "wrong" };
        table::row(&[label, &time(seconds), &relative, &megabytes(peak), &count(size(&self.module)?), result]);
        Ok(right)
    }
}

/// The quickest builds that each compiler has.
pub fn debug(tools: &Tools, lines: usize) -> Result<()> {
    let program = Program::generate(lines);
    let source = |language| program.write(language, tools.scratch());
    let (reed, zig, typescript) = (source(Language::Reed)?, source(Language::Zig)?, source(Language::AssemblyScript)?);
    let mut race = Race::start(tools, &format!("A debug build of {} lines", count(lines)), &program);
    let build = |module: &Path, threads| Ok(with(tools.build(&reed, module, "debug", "encoder"), &["-j", threads]));
    ensure!(race.enter("`reedc build -j 2`", |module| build(module, "2"))?, "Reed's result is wrong");
    let parallel = fs::read(&race.module)?;
    race.enter("`reedc build -j 1`", |module| build(module, "1"))?;
    ensure!(fs::read(&race.module)? == parallel, "the output depends on the number of threads");
    let waffle = |module: &Path| Ok(tools.build(&reed, module, "debug", "waffle"));
    ensure!(race.enter("`reedc build --backend waffle`", waffle)?, "Reed's result is wrong");
    race.enter("`zig build-exe -fno-llvm`", |module| tools.zig(&zig, module, &[&ZIG_LIBRARY, &ZIG_SELF_HOSTED]))?;
    race.enter("`asc`", |module| tools.asc(&typescript, module, &[]))?;
    Ok(())
}

/// Optimised builds that keep their checks.
pub fn release(tools: &Tools, lines: usize) -> Result<()> {
    let program = Program::generate(lines);
    let (reed, zig) = (program.write(Language::Reed, tools.scratch())?, program.write(Language::Zig, tools.scratch())?);
    let mut race = Race::start(tools, &format!("An optimised, checked build of {} lines", count(lines)), &program);
    let build = |module: &Path| Ok(tools.build(&reed, module, "release-safe", "encoder"));
    ensure!(race.enter("`reedc build --mode release-safe`", build)?, "Reed's result is wrong");
    race.enter("`zig build-exe -O ReleaseSafe`", |module| tools.zig(&zig, module, &ZIG_SAFE))?;
    Ok(())
}

/// All twelve combinations, and Binaryen in its own process beside Binaryen in the compiler's.
pub fn backends(tools: &Tools, lines: usize) -> Result<()> {
    let program = Program::generate(lines);
    let reed = program.write(Language::Reed, tools.scratch())?;
    let mut race = Race::start(tools, &format!("Backends and modes, on {} lines", count(lines)), &program);
    let mut right = true;
    for mode in ["debug", "release-safe", "release-fast", "release-small"] {
        for backend in ["encoder", "waffle", "binaryen"] {
            right &=
                race.enter(&format!("`{mode}`, {backend}"), |module| Ok(tools.build(&reed, module, mode, backend)))?;
        }
    }
    let mut race = Race::start(tools, "Handing MIR to another process", &program);
    right &= race.enter("`reedc-binaryen -O2`", |module| {
        let mut command = tools.reedc_binaryen();
        command.arg(&reed).args(["-O2", "--mode", "release-safe", "-o"]).arg(module);
        Ok(command)
    })?;
    let handed = |module: &Path| Ok(tools.build(&reed, module, "release-safe", "binaryen"));
    right &= race.enter("`reedc build --backend binaryen`", handed)?;
    ensure!(right, "a result is wrong");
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
