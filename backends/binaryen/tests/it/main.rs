//! The safe module on WebAssembly text, judged by wasmtime and wasmparser.

mod exceptions;
mod guards;
mod merge;
mod module;

use reed_binaryen::{Export, ItemKind, Module, OptLevel};
use wasmtime::{Config, Engine, Instance, Linker, Store};

const LEVELS: [OptLevel; 6] = [OptLevel::None, OptLevel::O1, OptLevel::O2, OptLevel::O3, OptLevel::Os, OptLevel::Oz];

fn parse(text: &str) -> Module {
    Module::read(&wat::parse_str(text).unwrap()).unwrap()
}

fn export_function(module: &mut Module, name: &str) {
    module.add_export(&Export { name: name.into(), kind: ItemKind::Function, item: name.into() }).unwrap();
}

/// A module on wasmtime. It may import `env.double`.
struct Running(Store<()>, Instance);

impl Running {
    fn new(module: &Module) -> Running {
        let engine =
            Engine::new(Config::new().wasm_gc(true).wasm_function_references(true).wasm_exceptions(true)).unwrap();
        let compiled = wasmtime::Module::new(&engine, module.to_bytes().unwrap()).unwrap();
        let (mut linker, mut store) = (Linker::new(&engine), Store::new(&engine, ()));
        linker.func_wrap("env", "double", |value: i32| value * 2).unwrap();
        let instance = linker.instantiate(&mut store, &compiled).unwrap();
        Running(store, instance)
    }

    fn try_call(&mut self, name: &str, argument: i32) -> wasmtime::Result<i32> {
        self.1.get_typed_func::<i32, i32>(&mut self.0, name).unwrap().call(&mut self.0, argument)
    }

    fn call(&mut self, name: &str, argument: i32) -> i32 {
        self.try_call(name, argument).unwrap()
    }
}
