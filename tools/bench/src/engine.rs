//! The one engine that runs every compiler's output.

use std::path::Path;

use reed_run::EngineOptions;
use rustix::time::{ClockId, clock_gettime};
use wasmtime::{Collector, Config, Engine, Instance, Module, OptLevel, Result, Store, TypedFunc, WasmResults, ensure};

fn engine(level: OptLevel) -> Result<Engine> {
    let mut config = Config::new();
    config.wasm_gc(true).wasm_function_references(true).wasm_exceptions(true).wasm_branch_hinting(true);
    config.collector(Collector::Copying).gc_heap_initial_size(EngineOptions::ROOMY_GC_HEAP).cranelift_opt_level(level);
    Engine::new(&config)
}

/// Fails unless the file is a module within the engine's limits.
pub fn validate(module: &Path) -> Result<()> {
    Module::validate(&engine(OptLevel::None)?, &std::fs::read(module)?)
}

/// Fails unless the module's `run(input)` gives `expected`.
pub fn check(module: &Path, input: u32, expected: u32) -> Result<()> {
    let (actual, _) = Runner::<u32>::load(module, OptLevel::None)?.call(input)?;
    ensure!(actual == expected, "{} gave {actual}, but the answer is {expected}", module.display());
    Ok(())
}

/// An instance of a module that imports nothing, and exports `run(u32) -> R`.
pub struct Runner<R> {
    store: Store<()>,
    run: TypedFunc<u32, R>,
}

impl<R: WasmResults> Runner<R> {
    /// Compiles and instantiates the file.
    pub fn load(module: &Path, level: OptLevel) -> Result<Self> {
        let mut store = Store::new(&engine(level)?, ());
        let module = Module::from_file(store.engine(), module)?;
        let run = Instance::new(&mut store, &module, &[])?.get_typed_func(&mut store, "run")?;
        Ok(Runner { store, run })
    }

    /// The result, and the seconds of processor time, which other load on the machine hardly changes.
    pub fn call(&mut self, input: u32) -> Result<(R, f64)> {
        let now = || {
            let time = clock_gettime(ClockId::ThreadCPUTime);
            time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
        };
        let start = now();
        let result = self.run.call(&mut self.store, input)?;
        Ok((result, now() - start))
    }
}
