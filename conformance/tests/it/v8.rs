//! The fixtures do on V8 what they do on wasmtime.

use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

use reed_conformance::fixture::Fixture;
use reed_conformance::{Frames, Transcript, in_parallel};
use reed_host::Project;
use reed_mir::spelling::Spelling;
use reed_mir::{PanicCode, sites};
use reed_run::{Failure, FailureKind, Stop};
use reedc_core::{Compiled, Mode, Options};
use serde::Deserialize;
use serde_json::{Value, json};
use wasmparser::types::{EntityType, Types};
use wasmparser::{FuncType, Parser, Payload, ValType, Validator, WasmFeatures};

use crate::{common, file, generated};

/// How a call ended, as `v8.mjs` says it.
#[derive(Deserialize)]
enum Ending {
    Values(Vec<String>),
    Exit(i32),
    Panic(i32, [String; 3]),
    Trap,
    Exception,
}

#[derive(Deserialize)]
struct Recording {
    endings: Vec<Ending>,
    stdout: String,
    stderr: String,
    log: Vec<i32>,
}

#[test]
#[ignore = "needs Node 25 or later"]
fn every_fixture_passes_on_v8() {
    let (folder, long_literal) = file("long_literal.reed", generated::long_array_literal());
    let fixtures = common::fixtures().into_iter().chain([long_literal]).map(|path| Fixture::read(&path).unwrap());
    let fixtures: Vec<_> = fixtures.filter(|fixture| !fixture.header.calls.is_empty()).collect();
    // Each mode on its own backend. The other pairs differ from these in nothing that an engine cares about.
    let failures = Mutex::new(Vec::new());
    in_parallel(Mode::ALL.into_iter(), None, |mode| {
        let found = run_on_v8(&fixtures, mode, &folder.path().join(mode.name()));
        failures.lock().unwrap().extend(found);
    });
    let failures = failures.into_inner().unwrap();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn run_on_v8(fixtures: &[Fixture], mode: Mode, folder: &Path) -> Vec<String> {
    let backends = common::backends();
    let backend = backends.iter().find(|backend| backend.name() == mode.default_backend()).unwrap_or(&backends[0]);
    std::fs::create_dir(folder).unwrap();
    let builds = fixtures.iter().map(|fixture| {
        let (project, input) =
            Project::open(&fixture.path, fixture.options(&Options { mode, ..Options::default() })).unwrap();
        let compiled = project.compiler().unwrap().with_backend(backend.clone()).compile(input).unwrap();
        let types = Validator::new_with_features(WasmFeatures::all()).validate_all(&compiled.bytes).unwrap();
        Build { fixture, compiled, types, checked: mode.is_checked() }
    });
    let builds: Vec<_> = builds.collect();
    let jobs: Vec<_> =
        builds.iter().enumerate().map(|(index, build)| build.job(&folder.join(format!("{index}.wasm")))).collect();
    let list = folder.join("jobs.json");
    std::fs::write(&list, json!(jobs).to_string()).unwrap();

    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/v8.mjs");
    let output = Command::new("node").args(["--no-warnings", script]).arg(list).output().expect("`node` is on PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let recordings: Vec<Result<Recording, String>> = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(recordings.len(), builds.len());
    let failures = builds.iter().zip(recordings).filter_map(|(build, recording)| {
        let fault = recording
            .and_then(|recording| build.fixture.judge(&build.transcript(recording), build.checked, Frames::None));
        Some(format!("{} in {mode}\n{}", build.fixture.path.display(), fault.err()?))
    });
    failures.collect()
}

struct Build<'a> {
    fixture: &'a Fixture,
    compiled: Compiled,
    types: Types,
    checked: bool,
}

impl Build<'_> {
    fn job(&self, wasm: &Path) -> Value {
        std::fs::write(wasm, &self.compiled.bytes).unwrap();
        let types = self.types.as_ref();
        let names = |list: &[ValType]| list.iter().map(ValType::to_string).collect::<Vec<_>>();
        let imports = types.core_imports().unwrap().map(|(module, name, ty)| {
            let ty = match ty {
                EntityType::Func(id) | EntityType::FuncExact(id) => {
                    json!({ "kind": "func", "results": types[id].unwrap_func().results().len() })
                }
                EntityType::Global(ty) => {
                    json!({ "kind": "global", "type": ty.content_type.to_string(), "mutable": ty.mutable })
                }
                EntityType::Memory(ty) => {
                    json!({ "kind": "memory", "initial": ty.initial, "maximum": ty.maximum, "shared": ty.shared })
                }
                EntityType::Table(ty) => json!({ "kind": "table", "element": "externref", "initial": ty.initial }),
                EntityType::Tag(id) => json!({ "kind": "tag", "parameters": names(types[id].unwrap_func().params()) }),
            };
            json!({ "module": module, "name": name, "type": ty })
        });
        let calls = self.fixture.calls(self.checked).flat_map(|(call, times, _)| {
            let (name, ty) = self.export(&call.name);
            let args: Vec<_> = names(ty.params()).into_iter().zip(&call.args).collect();
            vec![json!({ "name": name, "args": args }); times as usize]
        });
        let (imports, calls): (Vec<_>, Vec<_>) = (imports.collect(), calls.collect());
        json!({ "wasm": wasm, "imports": imports, "args": self.fixture.command_line(), "stdin": self.fixture.header.stdin, "calls": calls })
    }

    fn export<'a>(&self, name: &'a str) -> (&'a str, &FuncType) {
        let name = if name == "main" { reed_run::MAIN } else { name };
        match self.types.as_ref().core_exports().unwrap().find(|export| export.0 == name) {
            Some((_, EntityType::Func(id) | EntityType::FuncExact(id))) => (name, self.types[id].unwrap_func()),
            _ => panic!("{} exports no function `{name}`", self.fixture.path.display()),
        }
    }

    fn transcript(&self, Recording { endings, stdout, stderr, log }: Recording) -> Transcript {
        let failed = |kind, message| Err(Stop::Failed(Failure { kind, message, frames: Vec::new(), truncated: false }));
        let mut endings = endings.into_iter();
        let calls = self.fixture.calls(self.checked).map(|(call, times, _)| {
            let made = endings.by_ref().take(times as usize).map(|ending| match ending {
                Ending::Values(values) => {
                    Ok(values.iter().enumerate().map(|(index, text)| self.spell(&call.name, index, text)).collect())
                }
                Ending::Exit(status) => Err(Stop::Exit(status)),
                Ending::Trap => failed(FailureKind::Trap, String::new()),
                Ending::Exception => failed(FailureKind::Exception, String::new()),
                Ending::Panic(code, operands) => {
                    let operands = operands.map(|operand| operand.parse().unwrap());
                    failed(FailureKind::Panic, PanicCode::decode(code).unwrap().message(operands, &self.messages()))
                }
            });
            made.collect()
        });
        Transcript { endings: calls.collect(), stdout, stderr, log }
    }

    /// A result as Reed spells it, from JavaScript's spelling.
    fn spell(&self, export: &str, index: usize, text: &str) -> String {
        let spellings = self.compiled.program.spellings.iter().find(|spelling| spelling.name == export);
        match (self.export(export).1.results()[index], spellings.map(|spellings| &spellings.results[index])) {
            (ValType::F32, _) => format!("{:?}", text.parse::<f64>().unwrap() as f32),
            (ValType::F64, _) => format!("{:?}", text.parse::<f64>().unwrap()),
            (_, Some(Spelling::Bool)) if matches!(text, "0" | "1") => (text == "1").to_string(),
            (_, Some(Spelling::Int(ty))) => ty.carrier().wrap(text.parse().unwrap()).to_string(),
            _ => text.to_owned(),
        }
    }

    fn messages(&self) -> Vec<String> {
        let mut payloads = Parser::new(0).parse_all(&self.compiled.bytes).map(Result::unwrap);
        let messages = payloads.find_map(|payload| match payload {
            Payload::CustomSection(section) if section.name() == sites::MESSAGES_SECTION => {
                sites::read_messages(section.data())
            }
            _ => None,
        });
        messages.unwrap_or_default()
    }
}
