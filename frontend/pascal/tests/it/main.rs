//! Pascal programs, compiled and run. Each `.out` file is what Free Pascal 3.2.2 (`fpc -Mobjfpc`) makes its program print.

mod errors;
mod wasm_globals;

use reed_run::{Engine, EngineOptions, Executable, Instance, Sandbox, Stop};
use reedc_core::{Compiler, Input, Mode, Options, Report, built_in_backend};

fn compile(source: &str, mode: Mode, backend: &str) -> Result<Vec<u8>, Report> {
    let options = Options { mode, verify_ir: true, ..Options::default() };
    let compiler = Compiler::new(&options).with_backend(built_in_backend(backend).unwrap());
    Ok(compiler.compile(Input::from_file("test.pas", source.into())?)?.bytes)
}

fn load(source: &str, mode: Mode, backend: &str) -> Executable {
    let engine = Engine::new(&EngineOptions { optimize: false, ..EngineOptions::default() }).unwrap();
    engine.load(&compile(source, mode, backend).unwrap()).unwrap()
}

/// What the program printed, and how it ended.
fn run(source: &str, mode: Mode, backend: &str) -> (String, Result<(), Stop>) {
    let mut instance = Instance::new(&load(source, mode, backend), &Sandbox::default()).unwrap();
    let ending = instance.call("main", &[]).map(drop);
    (String::from_utf8(instance.take_stdout()).unwrap(), ending)
}

#[test]
fn programs_print_what_free_pascal_prints() {
    for (source, expected) in [
        (include_str!("../programs/numbers.pas"), include_str!("../programs/numbers.out")),
        (include_str!("../programs/primes.pas"), include_str!("../programs/primes.out")),
        (include_str!("../programs/routines.pas"), include_str!("../programs/routines.out")),
    ] {
        for (mode, backend) in Mode::ALL.into_iter().zip(["encoder", "encoder", "waffle", "encoder"]) {
            let (output, ending) = run(source, mode, backend);
            ending.unwrap();
            assert_eq!(output, expected, "{mode}");
        }
    }
}

#[test]
fn a_file_saved_on_windows_compiles_to_the_same_module() {
    let source = include_str!("../programs/primes.pas");
    let saved = format!("\u{feff}{}", source.replace('\n', "\r\n"));
    assert_eq!(compile(&saved, Mode::Debug, "encoder").unwrap(), compile(source, Mode::Debug, "encoder").unwrap());
}

#[test]
fn long_output_and_odd_reals_are_written() {
    let source = "var i: Integer; zero: Real; begin for i := 1 to 5000 do Write('ab'); Write(1/zero:5, -1/zero:5, zero/zero:4) end.";
    assert_eq!(run(source, Mode::Debug, "encoder").0, "ab".repeat(5000) + " +Inf -Inf Nan");
}

const OUT_OF_BOUNDS: &str = "program Demo;
var a: array[1..5] of Byte;
procedure Poke(i: Integer);
begin
  a[i + 1] := 100
end;
begin
  WriteLn('before');
  Poke(5)
end.";

#[test]
fn a_panic_has_a_trace_and_keeps_earlier_output() {
    for mode in [Mode::Debug, Mode::ReleaseSafe] {
        let (output, ending) = run(OUT_OF_BOUNDS, mode, "encoder");
        let expected = "panic: index out of bounds: index 5, len 5\ntest.pas:5:4: in Poke\ntest.pas:9:3: in Demo";
        assert_eq!((&*output, ending.unwrap_err().to_string().trim_end()), ("before\n", expected), "{mode}");
    }
}

#[test]
fn a_host_that_does_not_print_panics_gets_the_message_on_stderr() {
    let mut instance = Instance::new(&load(OUT_OF_BOUNDS, Mode::Debug, "encoder"), &Sandbox::default()).unwrap();
    let (raw, store) = instance.wasmtime();
    raw.get_global(&mut *store, reed_mir::panic::QUIET_GLOBAL).unwrap().set(store, 0.into()).unwrap();
    instance.call("main", &[]).unwrap_err();
    assert_eq!(instance.take_stderr(), b"panic: index out of bounds: index 5, len 5\ntest.pas:5:4\n");
}

#[test]
fn each_kind_of_fault_panics_unless_checks_are_off() {
    for (statement, message, unchecked) in [
        ("b := n + 255; Write(b)", "cast out of range", Some("0")),
        ("Write(9223372036854775807 + n)", "integer overflow", Some("-9223372036854775808")),
        ("Write(Trunc(n * 1e30))", "cast out of range", Some("9223372036854775807")),
        ("Write(7 div (n - 1))", "division by zero", None),
        ("p^ := 1", "null reference", None),
    ] {
        let source = format!("var n: Integer = 1; b: Byte; p: ^Byte; begin {statement} end.");
        let failure = run(&source, Mode::Debug, "encoder").1.unwrap_err().to_string();
        assert!(failure.starts_with(&format!("panic: {message}\n")), "{statement}: {failure}");
        if let Some(expected) = unchecked {
            assert_eq!(run(&source, Mode::ReleaseFast, "encoder").0, expected);
        }
    }
}
