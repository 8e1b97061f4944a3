//! The program, the library and the generated Rust, judged by `rustc`, wasmparser and wasmtime.

mod cli;
mod fixtures;
mod generated;
mod library;
mod passes;
mod rustc;

use std::path::Path;
use std::process::{Command, Output};

use reedc_binaryen::{Export, ItemKind, Module, OptLevel, Options, Unit};
use wasmtime::{Config, Engine, Instance, Store, WasmParams, WasmResults};

const PROGRAM: &str = env!("CARGO_BIN_EXE_reedc-binaryen");

/// The first unit of `docs/embedding.md`.
const FIRST_UNIT: &str = include_str!("../embedder/unit.reed");

fn compile(source: &str, opt_level: OptLevel) -> Unit {
    reedc_binaryen::compile_str_with(source, &Options { opt_level, ..Options::default() }).unwrap()
}

fn export_function(module: &mut Module, name: &str) {
    module.add_export(&Export { name: name.into(), kind: ItemKind::Function, item: name.into() }).unwrap();
}

/// Runs the program in `folder`.
fn program(folder: &Path, arguments: &[&str]) -> Output {
    Command::new(PROGRAM).current_dir(folder).args(arguments).output().unwrap()
}

/// The standard output of a command that must have succeeded.
#[track_caller]
fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// A module without imports, on wasmtime.
struct Running(Store<()>, Instance);

impl Running {
    fn new(wasm: &[u8]) -> Running {
        let engine = Engine::new(Config::new().wasm_gc(true).wasm_function_references(true).wasm_exceptions(true));
        let engine = engine.unwrap();
        let mut store = Store::new(&engine, ());
        let instance = Instance::new(&mut store, &wasmtime::Module::new(&engine, wasm).unwrap(), &[]).unwrap();
        Running(store, instance)
    }

    fn try_call<P: WasmParams, R: WasmResults>(&mut self, name: &str, arguments: P) -> wasmtime::Result<R> {
        self.1.get_typed_func(&mut self.0, name).unwrap().call(&mut self.0, arguments)
    }

    fn call(&mut self, name: &str, arguments: impl WasmParams) -> i32 {
        self.try_call(name, arguments).unwrap()
    }
}

/// The name of the function in which a call trapped.
fn trapped_in(error: &wasmtime::Error) -> &str {
    error.downcast_ref::<wasmtime::WasmBacktrace>().unwrap().frames()[0].func_name().unwrap()
}
