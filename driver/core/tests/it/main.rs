//! The library, with a caller's own files, passes and backend.

use std::sync::{Arc, Mutex};

use reedc_core::diag::SourceFile;
use reedc_core::mir::{Artifact, Backend, BackendError, BackendOptions, Context, Goal, Module, Pass};
use reedc_core::{Compiler, Input, Mode, Options, Pipeline, compile};

fn twice() -> Input {
    Input::reed("twice.reed", "export func twice(x: i32) -> i32 { return x * 2; }")
}

struct Custom(fn(&mut Module));

impl Pass for Custom {
    fn name(&self) -> &str {
        "custom"
    }

    fn run(&self, module: &mut Module, _: &Context) {
        self.0(module);
    }
}

fn ending_in(pass: fn(&mut Module)) -> Pipeline {
    let mut pipeline = Pipeline::standard(Goal::Debug);
    pipeline.push(Arc::new(Custom(pass)));
    pipeline
}

#[test]
fn the_observer_sees_every_stage_with_a_pass_of_ones_own() {
    let (options, seen) = (Options::default(), Mutex::new(Vec::new()));
    let compiler = Compiler::new(&options)
        .with_pipeline(ending_in(|module| module.exports[0].name = "renamed".into()))
        .with_observer(|stage, _| seen.lock().unwrap().push(stage.to_owned()));
    let compiled = compiler.compile(twice()).unwrap();
    assert!(compiled.to_wat().unwrap().contains("(export \"renamed\""));
    assert!(compiler.stages().contains(&"custom".to_owned()));
    assert_eq!(*seen.lock().unwrap(), compiler.stages());
}

#[test]
fn a_crash_names_the_pass_and_the_function() {
    let options = Options::default();
    let pipeline = ending_in(|module| drop(module.update_bodies::<()>(|_, _, _| panic!("no luck"))));
    let report = Compiler::new(&options).with_pipeline(pipeline).compile(twice()).unwrap_err();
    assert_eq!(report.diagnostics[0].message, "pass `custom` crashed in function `twice`: no luck");
}

#[test]
fn verification_names_the_pass_that_broke_the_module() {
    let options = Options { verify_ir: true, ..Options::default() };
    let pipeline = ending_in(|module| module.exports.push(module.exports[0].clone()));
    let report = Compiler::new(&options).with_pipeline(pipeline).compile(twice()).unwrap_err();
    assert!(report.to_string().contains("after stage `custom`"), "{report}");
}

#[test]
fn a_mode_whose_backend_is_not_built_in_takes_ones_own() {
    struct Refuses;
    impl Backend for Refuses {
        fn name(&self) -> &str {
            "own"
        }

        fn emit(&self, _: &Module, options: &BackendOptions) -> Result<Artifact, BackendError> {
            Err(BackendError::Unsupported(format!("{:?}", options.goal)))
        }
    }
    let options = Options { mode: Mode::ReleaseSmall, ..Options::default() };
    assert!(compile(twice(), &options).unwrap_err().to_string().contains("`binaryen`, which is not built in"));
    let report = Compiler::new(&options).with_backend(Arc::new(Refuses)).compile(twice()).unwrap_err();
    assert_eq!(report.diagnostics[0].message, "backend `own` cannot express Size");
}

#[test]
fn files_come_from_the_loader_and_are_named_from_the_root() {
    let options = Options::default();
    let load = |path: &str| Ok(Arc::new(SourceFile::new(path, "pub func one() -> i32 { return 1; }")));
    let root =
        Input::reed("app/main.reed", "use \"../lib.reed\" as lib;\nexport func f() -> i32 { return lib.one(); }");
    let program = Compiler::new(&options).with_loader(&load).lower(root).unwrap();
    let paths: Vec<&str> = program.module.sources.values().map(|source| source.path.as_str()).collect();
    assert_eq!(paths, ["main.reed", "../lib.reed"]);
    assert_eq!(program.shown_path("../lib.reed"), "lib.reed");
}
