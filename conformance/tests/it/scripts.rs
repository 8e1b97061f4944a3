//! The `.wast` runner, and the scripts that hold lifted code to WebAssembly's semantics.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use reed_conformance::{Suite, Tally, discover, in_parallel};
use reed_mir::{Artifact, Backend, BackendError, BackendOptions, Goal, Module};
use reedc_core::{Compiler, Input, Mode, Options};

use crate::{common, file};

fn suite(backends: Vec<Arc<dyn Backend>>, modes: &[Mode]) -> Suite {
    Suite { modes: modes.into(), options: Options { verify_ir: true, ..Options::default() }, ..Suite::new(backends) }
}

fn check_with(backend: Arc<dyn Backend>, mode: Mode, script: &str) -> Tally {
    let (_folder, path) = file("script.wast", script);
    suite(vec![backend], &[mode]).check(&path)
}

fn encoder() -> Arc<dyn Backend> {
    reedc_core::built_in_backend("encoder").unwrap()
}

/// Nothing fails, and only a backend that is not ours skips anything.
#[track_caller]
fn assert_conforms(tally: &Tally) {
    assert!(tally.failures.is_empty() && tally.passed > 0, "{tally}\n{}", tally.describe_failures());
    let skipped = tally.skipped.iter().find(|remark| reedc_core::built_in_backend(&remark.backend).is_some());
    assert!(skipped.is_none(), "{skipped:?}");
}

#[test]
fn official_suite() {
    let submodule = Path::new(env!("CARGO_MANIFEST_DIR")).join("spec");
    let scripts = match std::env::var_os("REED_SPEC_DIR").filter(|folder| !folder.is_empty()) {
        Some(folder) => discover(Path::new(&folder)).unwrap(),
        None => discover(&submodule).unwrap_or_default(),
    };
    // The suite keeps proposals and legacy features in folders of their own.
    let depth = scripts.iter().map(|path| path.components().count()).min();
    let scripts: Vec<PathBuf> = scripts.into_iter().filter(|path| Some(path.components().count()) == depth).collect();
    if scripts.is_empty() {
        // Written directly, since the harness hides what a passing test prints.
        let advice = "set REED_SPEC_DIR, or run `git submodule update --init --checkout conformance/spec`";
        return writeln!(std::io::stderr(), "The WebAssembly test suite was NOT run: {advice}.").unwrap();
    }
    let (suite, tally) = (suite(common::backends(), &[Mode::Debug, Mode::ReleaseFast]), Mutex::new(Tally::default()));
    in_parallel(scripts.iter(), None, |path| {
        let found = suite.check(path);
        tally.lock().unwrap().merge(found);
    });
    assert_conforms(&tally.into_inner().unwrap());
}

#[test]
fn lifted_code_keeps_exact_semantics() {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/exact.wast");
    assert_conforms(&suite(reedc_core::built_in_backends(), &Mode::ALL).check(&script));
}

#[test]
fn every_false_assertion_fails() {
    let module = r#"(module (func (export "i") (param i32) (result i32) (i32.div_u (i32.const 6) (local.get 0))) (func (export "f") (param f32) (result f32) (local.get 0)) (func (export "v") (result v128) (v128.const i32x4 1 2 3 4)) (func (export "r") (param externref) (result externref) (local.get 0)))"#;
    let falsehoods = [
        r#"(assert_return (invoke "i" (i32.const 2)) (i32.const 4))"#,
        r#"(assert_return (invoke "i" (i32.const 2)))"#,
        r#"(assert_return (invoke "i" (i32.const 0)) (i32.const 0))"#,
        r#"(assert_return (invoke "i" (i32.const 2)) (either (i32.const 1) (i32.const 2)))"#,
        r#"(assert_return (invoke "f" (f32.const -0)) (f32.const 0))"#,
        r#"(assert_return (invoke "f" (f32.const nan:0x1)) (f32.const nan:arithmetic))"#,
        r#"(assert_return (invoke "f" (f32.const nan:0x400001)) (f32.const nan:canonical))"#,
        r#"(assert_return (invoke "v") (v128.const i32x4 1 2 3 5))"#,
        r#"(assert_return (invoke "r" (ref.extern 1)) (ref.extern 2))"#,
        r#"(assert_return (invoke "r" (ref.extern 1)) (ref.null extern))"#,
        r#"(assert_return (invoke "absent"))"#,
        r#"(assert_return (invoke $absent "v"))"#,
        r#"(assert_trap (invoke "i" (i32.const 1)) "integer divide by zero")"#,
        r#"(assert_trap (invoke "i" (i32.const 0)) "integer overflow")"#,
        r#"(assert_exhaustion (invoke "i" (i32.const 0)) "call stack exhausted")"#,
        r#"(assert_exception (invoke "i" (i32.const 0)))"#,
        r#"(assert_unlinkable (module (import "spectest" "print" (func))) "unknown import")"#,
        r#"(assert_unlinkable (module (func $f unreachable) (start $f)) "unknown import")"#,
        r#"(assert_invalid (module (func)) "type mismatch")"#,
        r#"(assert_malformed (module quote "(func)") "unexpected token")"#,
        r#"(invoke "i" (i32.const 0))"#,
        "(module (func drop))",
    ];
    let tally = check_with(encoder(), Mode::Debug, &format!("{module}\n{}", falsehoods.join("\n")));
    assert_eq!(tally.to_string(), format!("0 passed, {} failed, 0 skipped", falsehoods.len()));
    assert!((2..).zip(&tally.failures).all(|(line, failure)| failure.text.starts_with(&format!("line {line}: "))));
}

#[test]
fn a_malformed_script_fails_with_its_line() {
    let tally = check_with(encoder(), Mode::Debug, "(module)\n(assert_retrun)");
    assert!(tally.failures[0].text.starts_with("line 2: malformed script"), "{tally:?}");
}

/// A backend that refuses tables, and whose optimiser replaces one constant with another.
struct Flawed {
    name: &'static str,
    change: (&'static str, &'static str),
}

impl Backend for Flawed {
    fn name(&self) -> &str {
        self.name
    }

    fn emit(&self, module: &Module, options: &BackendOptions) -> Result<Artifact, BackendError> {
        if !module.tables.is_empty() {
            return Err(BackendError::Unsupported("tables".into()));
        }
        let text = wasmprinter::print_bytes(encoder().emit(module, options)?.bytes).unwrap();
        let text = if options.goal == Goal::Debug { text } else { text.replace(self.change.0, self.change.1) };
        Ok(Artifact { bytes: wat::parse_str(text).unwrap(), sites: Vec::new() })
    }
}

#[test]
fn a_refused_module_is_skipped_by_name_and_the_rest_goes_on() {
    let script = r#"
        (module (table 1 funcref) (func (export "size") (result i32) (table.size)))
        (register "first")
        (assert_return (invoke "size") (i32.const 1))
        (module (func (export "size") (import "first" "size") (result i32)))
        (assert_return (invoke "size") (i32.const 1))"#;
    let tally = check_with(Arc::new(Flawed { name: "picky", change: ("", "") }), Mode::Debug, script);
    assert_eq!(tally.to_string(), "1 passed, 0 failed, 2 skipped");
    assert!(tally.skipped.iter().all(|remark| remark.text.contains("cannot express tables")));
}

#[test]
fn only_binaryen_is_excused_and_only_for_its_known_liberties() {
    let script = r#"
        (module (func (export "f") (result f32) (f32.const nan:0x1)))
        (assert_return (invoke "f") (f32.const nan:0x1))"#;
    let check = |name, to| check_with(Arc::new(Flawed { name, change: ("nan:0x1", to) }), Mode::ReleaseFast, script);
    assert!(check("binaryen", "nan").skipped[0].text.contains("does not keep the bits of a NaN"));
    assert_eq!(check("binaryen", "1").to_string(), "0 passed, 1 failed, 0 skipped");
    assert_eq!(check("other", "nan").to_string(), "0 passed, 1 failed, 0 skipped");
}

#[test]
fn custom_sections_survive_and_a_side_module_starts_with_its_own() {
    let input = wat::parse_str(r#"(@custom "dylink.0" (before first) "") (@custom "note" "kept") (func (export "f"))"#)
        .unwrap();
    for backend in common::backends() {
        let options = Options::default();
        let output = Compiler::new(&options).with_backend(backend).compile(Input::Wasm(input.clone())).unwrap();
        assert!(output.bytes[8..].starts_with(b"\0\x09\x08dylink.0") && output.bytes.ends_with(b"\x04notekept"));
    }
}
