//! The runner on hand-written modules.

use std::time::Duration;

use reed_run::wasmtime::{Caller, Val};
use reed_run::{Engine, EngineOptions, Executable, Failure, FailureKind, Instance, Sandbox, State, Stop, call_back};

const NO_ARGS: &[&str] = &[];

fn load(wat: &str) -> Executable {
    let engine = Engine::new(&EngineOptions { interruptible: true, ..EngineOptions::default() }).unwrap();
    engine.load(&wat::parse_str(wat).unwrap()).unwrap()
}

fn instance(wat: &str) -> Instance {
    Instance::new(&load(wat), &Sandbox::default()).unwrap()
}

#[track_caller]
fn failure<T: std::fmt::Debug>(result: Result<T, Stop>) -> Failure {
    match result {
        Err(Stop::Failed(failure)) => failure,
        other => panic!("not a failure: {other:?}"),
    }
}

#[test]
fn a_trap_names_its_functions() {
    let mut instance = instance(r#"(func $inner unreachable) (func call $inner) (func $outer (export "f") call 1)"#);
    let trace = failure(instance.call("f", &[])).to_string();
    assert_eq!(trace, "trap: wasm `unreachable` instruction executed\nin inner\nin function 1\nin outer");
}

#[test]
fn a_panic_is_read_once() {
    let mut instance = instance(
        r#"(global $code (export "__reed_panic") (mut i32) (i32.const 0))
        (global (export "__reed_a") i64 (i64.const -1))
        (global (export "__reed_b") i64 (i64.const 5))
        (func (export "panics") (global.set $code (i32.const 21)) unreachable)
        (func (export "traps") unreachable)"#,
    );
    assert_eq!(failure(instance.call("panics", &[])).to_string(), "panic: index out of bounds: index -1, len 5");
    assert_eq!(failure(instance.call("traps", &[])).kind, FailureKind::Trap);
}

#[test]
fn an_exception_is_named_though_its_tag_is_not_exported() {
    let mut instance = instance(
        r#"(tag $Other (param i32 f64)) (tag $Failure (param i32 f64))
        (func (export "f") (throw $Failure (i32.const -3) (f64.const 1)))"#,
    );
    for _ in 0..2 {
        let Failure { kind, message, .. } = failure(instance.call("f", &[]));
        assert_eq!((kind, &*message), (FailureKind::Exception, "Failure(-3, 1.0)"));
    }
}

#[test]
fn the_start_function_runs_once_and_then_initialize() {
    let mut instance = instance(
        r#"(global $g (mut i32) (i32.const 1))
        (func $start (global.set $g (i32.add (global.get $g) (i32.const 1))))
        (func (export "_initialize") (global.set $g (i32.mul (global.get $g) (i32.const 10))))
        (func (export "get") (result i32) global.get $g)
        (start $start)"#,
    );
    assert_eq!(instance.invoke("get", NO_ARGS).unwrap(), ["20"]);
    assert_eq!(instance.invoke("get", NO_ARGS).unwrap(), ["20"]);
    assert_eq!(failure(self::instance("(func unreachable) (start 0)").start()).kind, FailureKind::Trap);
}

#[test]
fn the_stack_base_is_restored_wherever_a_trap_crosses_an_import() {
    let executable = load(
        r#"(import "env" "host" (func $host (param i32)))
        (global $base (export "__reed_stack_base") (mut i32) (i32.const 1000))
        (func (export "base") (result i32) global.get $base)
        (func (export "descend") (param $depth i32) (result i32)
            (if (i32.eqz (local.get $depth)) (then unreachable))
            (global.set $base (i32.sub (global.get $base) (i32.const 100)))
            (call $host (local.get $depth))
            (global.set $base (i32.add (global.get $base) (i32.const 100)))
            global.get $base)"#,
    );
    // Only the import at depth 3 goes on after the trap.
    let host = |mut caller: Caller<'_, State>, depth: i32| -> reed_run::wasmtime::Result<()> {
        match call_back(&mut caller, "descend", &[Val::I32(depth - 1)]) {
            Err(stop) if depth != 3 => Err(stop.into()),
            _ => Ok(()),
        }
    };
    let define =
        |linker: &mut reed_run::wasmtime::Linker<State>, _: &mut _| linker.func_wrap("env", "host", host).map(drop);
    let mut instance = Instance::with_imports(&executable, &Sandbox::default(), define).unwrap();
    assert_eq!(instance.invoke("descend", &["4"]).unwrap(), ["1000"]);
    assert_eq!(failure(instance.invoke("descend", &["2"])).kind, FailureKind::Trap);
    assert_eq!(instance.invoke("base", NO_ARGS).unwrap(), ["1000"]);
}

#[test]
fn each_call_has_the_whole_timeout() {
    let executable = load(r#"(func (export "spin") (loop br 0)) (func (export "quick") (result i32) i32.const 1)"#);
    let sandbox = Sandbox { timeout: Some(Duration::from_millis(200)), ..Sandbox::default() };
    let mut instance = Instance::new(&executable, &sandbox).unwrap();
    assert_eq!(failure(instance.call("spin", &[])).kind, FailureKind::Timeout);
    assert_eq!(instance.invoke("quick", NO_ARGS).unwrap(), ["1"]);
}

#[test]
fn the_memory_limit_is_for_all_memories_together_and_for_a_shared_one() {
    let sandbox = Sandbox { max_memory: Some(10 << 16), ..Sandbox::default() };
    let grow = r#"(func (export "grow") (param i32) (result i32) (memory.grow (local.get 0)))"#;
    for (memories, room) in [("(memory 1) (memory 4)", 5), (r#"(import "env" "memory" (memory 1 100 shared))"#, 9)] {
        let mut instance = Instance::new(&load(&format!("{memories} {grow}")), &sandbox).unwrap();
        assert_eq!(instance.invoke("grow", &[(room + 1).to_string()]).unwrap(), ["-1"]);
        assert_eq!(instance.invoke("grow", &[room.to_string()]).unwrap(), ["1"]);
    }
}

#[test]
fn objects_are_shown_even_in_a_cycle() {
    let mut instance = instance(
        r#"(type $node (struct (field i8) (field (mut (ref null $node)))))
        (type $row (array (mut f32))) (type $rows (array (mut (ref $row))))
        (func (export "same") (param (ref $rows) v128 anyref) (result (ref $rows) v128 anyref)
            local.get 0 local.get 1 local.get 2)
        (func (export "ring") (result (ref $node)) (local $n (ref $node))
            (struct.set $node 1 (local.tee $n (struct.new $node (i32.const -1) (ref.null $node))) (local.get $n))
            local.get $n)"#,
    );
    let same = instance.invoke("same", &["[[1, 2.5,], []]", "0xff", "-7"]).unwrap();
    assert_eq!(same, ["[[1.0, 2.5], []]", "0x000000000000000000000000000000ff", "-7"]);
    assert_eq!(instance.invoke("ring", NO_ARGS).unwrap(), [format!("{}...{}", "{-1, ".repeat(8), "}".repeat(8))]);
}

#[test]
fn what_is_no_module_is_refused() {
    let engine = Engine::new(&EngineOptions::default()).unwrap();
    let whole = wat::parse_str(r#"(tag) (func (export "f")) (start 0)"#).unwrap();
    for bytes in [&b""[..], b"(module)", &whole[..whole.len() - 1], &whole[..24]] {
        assert!(matches!(engine.load(bytes), Err(Stop::Refused(cause)) if cause.contains("not valid")));
    }
}
