//! One test for each fixture, backend and mode, and one for each fixture's round trips through text.

mod common;

use std::path::Path;
use std::process::ExitCode;
use std::sync::{Arc, LazyLock};

use libtest_mimic::{Arguments, Failed, Trial};
use reed_conformance::Suite;
use reed_conformance::fixture::Fixture;
use reed_host::Project;
use reed_mir::{Module, serial, text};
use reedc_core::{Input, Mode, Options};
use wasmparser::{Parser, Payload};

fn main() -> ExitCode {
    let options = Options { verify_ir: true, ..Options::default() };
    let suite = Suite { options, ..Suite::new(common::backends()) };
    // The builds of a fixture share their work, which the first of its tests does.
    let checks = common::fixtures().into_iter().map(|path| {
        let (suite, name) = (suite.clone(), name_of(&path));
        (name, Arc::new(LazyLock::new(move || suite.check(&path))))
    });
    let checks: Vec<_> = checks.collect();

    let mut trials = Vec::new();
    for (mode, backend) in Mode::ALL.iter().flat_map(|&mode| suite.backends.iter().map(move |backend| (mode, backend)))
    {
        for (name, tally) in &checks {
            let (tally, backend) = (tally.clone(), backend.name().to_owned());
            trials.push(Trial::test(format!("{name}::{backend}::{mode}"), move || {
                let mut remarks = tally.failures.iter().chain(&tally.skipped);
                remarks
                    .find(|remark| remark.backend == backend && remark.mode == mode)
                    .map_or(Ok(()), |remark| Err(remark.into()))
            }));
        }
    }
    let compiled = common::fixtures().into_iter().filter_map(|path| Fixture::read(&path).ok());
    for fixture in compiled.filter(|fixture| fixture.header.errors.is_empty()) {
        trials.push(Trial::test(format!("{}::round_trips", name_of(&fixture.path)), move || {
            [Mode::Debug, Mode::ReleaseSafe].into_iter().try_for_each(|mode| round_trips(&fixture, mode))
        }));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn name_of(path: &Path) -> String {
    let path = path.strip_prefix(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures")).unwrap().with_extension("");
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("::")
}

/// MIR text and RON read back to the same text and the same module bytes, and `--emit wat` to the same code.
fn round_trips(fixture: &Fixture, mode: Mode) -> Result<(), Failed> {
    let options = fixture.options(&Options { mode, all_sites: true, ..Options::default() });
    let (project, input) = Project::open(&fixture.path, options)?;
    let compiler = project.compiler()?;
    let lowered = compiler.lower(input)?;
    let optimized = compiler.optimize(lowered.clone())?;
    let compiled = compiler.emit(compiler.legalize(optimized.clone())?)?;

    let bare = Options { defines: Default::default(), ..project.options.clone() };
    let compiler = reedc_core::Compiler::new(&bare);
    let finish = |program| compiler.emit(compiler.legalize(program)?).map(|compiled| compiled.bytes);
    let stages = [("lowered", &lowered.module), ("optimised", &optimized.module), ("final", &compiled.program.module)];
    for (stage, module) in &stages[usize::from(mode == Mode::Debug)..] {
        let expected = (*stage != "final").then(|| finish(compiler.lower((*module).clone())?)).transpose()?;
        for (file, print) in [("copy.mir", text::print as fn(&Module) -> String), ("copy.ron", serial::to_ron)] {
            let read = compiler.lower(Input::from_file(file, print(module).into_bytes())?)?;
            let (written, again) = (text::print(module), text::print(&read.module));
            if again != written {
                let lines = written.lines().zip(again.lines()).find(|(before, after)| before != after);
                return Err(format!("{file} of the {stage} MIR in {mode} prints differently: {lines:#?}").into());
            }
            if expected.is_some() && expected != Some(finish(read)?) {
                return Err(format!("{file} of the {stage} MIR in {mode} compiles to other bytes").into());
            }
        }
    }

    let reassembled = wat::parse_str(compiled.to_wat()?)?;
    if standard_sections(&reassembled) != standard_sections(&compiled.bytes) {
        return Err(format!("the WebAssembly text in {mode} assembles to other code").into());
    }
    Ok(())
}

/// An assembler adds a data count section only where one is needed, so that is left out too.
fn standard_sections(wasm: &[u8]) -> Vec<(u8, &[u8])> {
    let payloads = Parser::new(0).parse_all(wasm).map(Result::unwrap);
    let standard =
        payloads.filter(|payload| !matches!(payload, Payload::CustomSection(_) | Payload::DataCountSection { .. }));
    standard.filter_map(|payload| payload.as_section()).map(|(id, range)| (id, &wasm[range])).collect()
}
