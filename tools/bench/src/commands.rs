//! The time of every other command, on the generated program.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use wasmtime::{Result, ensure};

use crate::program::{INPUT, Language, Program};
use crate::table::{self, count, ratio, time};
use crate::timing::{least, output_with_status, seconds};
use crate::tools::Tools;

/// Prints the table.
pub fn measure(tools: &Tools, lines: usize) -> Result<()> {
    let program = Program::generate(lines);
    let text = program.spell(Language::Reed);
    let result = program.result().to_string();
    let input = INPUT.to_string();
    fs::write(tools.scratch().join("program.reed"), &text)?;
    fs::write(tools.scratch().join("format.reed"), &text)?;
    fs::write(
        tools.scratch().join("tests.reed"),
        format!("{text}test \"all\" {{ @assert(run({input}) == {result}); }}\n"),
    )?;
    fs::write(tools.scratch().join("errors.reed"), text.replace("return (total", "return (totl"))?;
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    for path in ["docs/examples/json.reed", "docs/examples/primes.reed", "conformance/fixtures"] {
        let name = path.rsplit('/').next().unwrap_or(path);
        symlink(repository.join(path), tools.scratch().join(name))?;
    }

    // The arguments, the exit status, and a text that the output must hold. Some rows read what earlier ones wrote.
    let rows: &[(&[&str], i32, &str)] = &[
        (&["build", "program.reed"], 0, ""),
        (&["check", "program.reed"], 0, ""),
        (&["check", "errors.reed"], 1, "totl"),
        (&["fmt", "format.reed"], 0, ""),
        (&["checks", "program.reed"], 0, "removed"),
        (&["build", "program.reed", "--emit", "wat", "-o", "-"], 0, "struct.get"),
        (&["build", "program.reed", "--verbose-ir"], 0, "add_safe"),
        (&["build", "program.reed", "-o", "program.mir"], 0, ""),
        (&["build", "program.reed", "-o", "program.ron"], 0, ""),
        (&["build", "program.mir", "-o", "again.wasm"], 0, ""),
        (&["build", "program.ron", "-o", "again.wasm"], 0, ""),
        (&["build", "program.wasm", "-o", "again.wasm"], 0, ""),
        (&["opt", "program.reed", "--passes", "legalize"], 0, "update0"),
        (&["run", "program.reed", "--invoke", "run", &input], 0, &result),
        (&["run", "program.reed", "--no-cache", "--invoke", "run", &input], 0, &result),
        (&["test", "tests.reed"], 0, "1 passed"),
        (&["build", "json.reed"], 0, ""),
        (&["build", "json.reed", "--mode", "release-safe"], 0, ""),
        (&["compare", "primes.reed"], 0, "waffle"),
        (&["conform", "fixtures", "--backend", "encoder", "--mode", "debug"], 0, " 0 failed"),
    ];
    table::head(&format!("Commands, on {} lines", count(lines)), &["`reedc`", "Time", "× the first"]);
    let mut unit = None;
    for &(arguments, status, expected) in rows {
        let label = arguments.join(" ");
        let attempt = || {
            let mut command = tools.bare_reedc();
            command.args(arguments).current_dir(tools.scratch()).env("REED_CACHE_DIR", tools.scratch().join("cache"));
            let mut printed = Vec::new();
            let elapsed = seconds(|| {
                let output = output_with_status(&mut command, status)?;
                printed = vec![output.stdout, output.stderr];
                Ok(())
            })?;
            let found = printed.iter().any(|bytes| String::from_utf8_lossy(bytes).contains(expected));
            ensure!(found, "`reedc {label}` did not print `{expected}`");
            Ok(elapsed)
        };
        // The first run fills the cache of machine code, so it does not count toward the time allowed.
        let best = attempt()?.min(least(tools.runs, attempt)?);
        table::row(&[format!("`{label}`"), time(best), ratio(best / *unit.get_or_insert(best))]);
    }
    Ok(())
}
