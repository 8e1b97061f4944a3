//! Runs what the `waffle` backend emits, and what the `encoder` that it builds on emits, on wasmtime.

mod extremes;
mod placeholders;
mod random;

use reed_mir::{Artifact, Backend, BackendOptions, Module};
use wasmtime::{Config, Engine, Instance, OptLevel, Store};

const BACKENDS: [&dyn Backend; 2] = [&reed_encoder::Encoder, &reed_waffle::Waffle];

fn lift(wat: &str) -> Module {
    reed_lift::lift(&wat::parse_str(wat).unwrap()).unwrap().module
}

fn emit(backend: &dyn Backend, module: &Module, options: &BackendOptions) -> Artifact {
    let artifact = backend.emit(module, options).unwrap();
    if let Err(error) = wasmparser::validate(&artifact.bytes) {
        panic!("{} wrote an invalid module: {error}", backend.name());
    }
    artifact
}

fn instantiate(bytes: &[u8]) -> (Store<()>, Instance) {
    let mut config = Config::new();
    config.wasm_gc(true).wasm_function_references(true).wasm_exceptions(true).cranelift_opt_level(OptLevel::None);
    let mut store = Store::new(&Engine::new(&config).unwrap(), ());
    let module = wasmtime::Module::new(store.engine(), bytes).unwrap();
    let instance = Instance::new(&mut store, &module, &[]).unwrap();
    (store, instance)
}

/// Checks on both backends what the export `run` gives for each argument.
fn check_results(module: &Module, cases: &[(i32, i32)]) {
    for backend in BACKENDS {
        let (mut store, instance) = instantiate(&emit(backend, module, &BackendOptions::default()).bytes);
        let run = instance.get_typed_func::<i32, i32>(&mut store, "run").unwrap();
        for &(argument, expected) in cases {
            assert_eq!(run.call(&mut store, argument).unwrap(), expected, "{} on {argument}", backend.name());
        }
    }
}
