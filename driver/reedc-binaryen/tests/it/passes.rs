//! No pass ends the process.

use reedc_binaryen::{Error, compile_str_with, passes};

use crate::*;

/// Passes that must run on both units and keep their result. Some others change a module's meaning on purpose.
const COMMON: [&str; 7] =
    ["dce", "vacuum", "merge-blocks", "coalesce-locals", "inlining-optimizing", "gto", "heap2local"];

const GC_UNIT: &str = "
    struct Shape { id: i32 }
    struct Circle: Shape { radius: mut i32 }
    global Last: mut &?Shape = null;
    func size(shape: &Shape) -> i32 {
        if let circle: &Circle = shape { return circle->radius; }
        return shape->id;
    }
    export func check() -> i32 {
        let sizes = new [mut i32; 2];
        Last = new Circle { id: 1, radius: 40 };
        sizes[0] = size(Last!);
        sizes[1] = size(new Shape { id: 2 });
        return sizes[0] + sizes[1];
    }";

const EXCEPTIONS_UNIT: &str = "
    tag Failure(code: i32);
    global Cleanups: mut i32 = 0;
    func risky(n: i32) -> i32 {
        defer Cleanups += 2;
        return fail(n);
    }
    func fail(n: i32) -> i32 {
        if n > 0 { throw Failure(n); }
        return n;
    }
    export func check() -> i32 {
        try { return risky(40); } catch Failure(code) { return code + Cleanups; }
    }";

/// Runs each pass on the unit, and returns the names of those that ran.
fn run_every_pass(source: &str) -> Vec<&'static str> {
    let folder = tempfile::TempDir::new().unwrap();
    std::fs::write(folder.path().join("unit.reed"), source).unwrap();
    let mut ran = Vec::new();
    for name in passes().iter().map(|pass| &*pass.name) {
        let output = program(folder.path(), &["unit.reed", "--closed-world", "--low-memory-unused", "--pass", name]);
        let message = String::from_utf8_lossy(&output.stderr);
        match output.status.code() {
            Some(0) => ran.push(name),
            Some(1 | 2) if message.contains(&format!("the pass `{name}` needs ")) => continue,
            _ => panic!("{name}: {}: {message}", output.status),
        }
        let wasm = std::fs::read(folder.path().join("unit.wasm")).unwrap();
        wasmparser::validate(&wasm).unwrap_or_else(|error| panic!("{name}: {error}"));
        if COMMON.contains(&name) {
            assert_eq!(Running::new(&wasm).call("check", ()), 42, "{name}");
        }
    }
    assert!(COMMON.iter().all(|name| ran.contains(name)), "{ran:?}");
    ran
}

#[test]
fn every_pass_runs_on_gc_code_or_says_what_it_needs() {
    assert!(run_every_pass(GC_UNIT).len() > passes().len() * 3 / 4);
}

#[test]
fn every_pass_runs_on_exceptions_or_says_what_it_needs() {
    assert!(run_every_pass(EXCEPTIONS_UNIT).len() > passes().len() * 3 / 4);
}

#[test]
fn a_pass_that_can_never_run_is_refused_before_compiling() {
    let refusal = |pass: &str| {
        let error = compile_str_with("not Reed", &Options { passes: vec![pass.into()], ..Options::default() });
        let Err(Error::Module(error)) = error else { panic!("{error:?}") };
        error.to_string()
    };
    assert_eq!(refusal("merge-block"), "Binaryen has no pass `merge-block`; did you mean `merge-blocks`?");
    assert!(refusal("gto").contains("--closed-world"));
    assert!(refusal("set-globals").contains("--pass-arg set-globals@"));
}
