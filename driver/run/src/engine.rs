//! wasmtime, set up for everything that the compiler emits.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use wasmtime::{Cache, CacheConfig, Collector, Config, OptLevel, WasmFeatures};

use crate::{Executable, Stop};

/// The most engine frames in a trace.
pub(crate) const MAX_FRAMES: NonZeroUsize = NonZeroUsize::new(100).unwrap();

/// How an [`Engine`] compiles and runs code.
#[derive(Clone, Debug)]
pub struct EngineOptions {
    /// Lets [`Sandbox::timeout`](crate::Sandbox::timeout) stop the code, which makes loops and calls a little slower.
    pub interruptible: bool,
    /// Optimises the machine code. Without this it is ready sooner.
    pub optimize: bool,
    /// The bytes of native stack for WebAssembly's calls. The calling thread must have more than that.
    pub call_stack: usize,
    /// The bytes that a GC heap starts with. wasmtime grows one only when it is half full after a collection, so a
    /// small one is collected very often. They count against [`Sandbox::max_memory`](crate::Sandbox::max_memory).
    pub gc_heap: u64,
    /// A folder that keeps machine code between runs, under a SHA-256 of the module and the settings. The engine
    /// deletes any other file in it. A folder that cannot be made is not used.
    pub cache: Option<PathBuf>,
}

impl EngineOptions {
    /// A [`gc_heap`](Self::gc_heap) for programs whose memory is not limited. Only what they use of it is resident.
    pub const ROOMY_GC_HEAP: u64 = 16 << 20;
}

impl Default for EngineOptions {
    fn default() -> EngineOptions {
        EngineOptions { interruptible: false, optimize: true, call_stack: 1 << 20, gc_heap: 0, cache: None }
    }
}

/// Compiles modules to machine code. Clones share it.
#[derive(Clone, Debug)]
pub struct Engine {
    engine: wasmtime::Engine,
}

impl Engine {
    /// How often running code looks at its deadline: the length of an epoch.
    pub const TICK: Duration = Duration::from_millis(10);

    /// An engine for WebAssembly 3.0 and atomics.
    pub fn new(options: &EngineOptions) -> Result<Engine, Stop> {
        let mut config = Config::new();
        config
            .wasm_features(WasmFeatures::WASM3, true)
            .shared_memory(true)
            .wasm_branch_hinting(true)
            .collector(Collector::Copying)
            .gc_heap_initial_size(options.gc_heap)
            .cranelift_opt_level(if options.optimize { OptLevel::Speed } else { OptLevel::None })
            .epoch_interruption(options.interruptible)
            .max_wasm_stack(options.call_stack)
            .async_stack_size(options.call_stack)
            .wasm_backtrace_max_frames(Some(MAX_FRAMES));
        config.cache(options.cache.as_ref().and_then(|folder| {
            let mut cache = CacheConfig::new();
            cache.with_directory(std::path::absolute(folder).ok()?);
            Cache::new(cache).ok()
        }));
        let engine = wasmtime::Engine::new(&config).map_err(Stop::refused)?;
        if options.interruptible {
            let weak = engine.weak();
            let tick = move || {
                while weak.upgrade().map(|engine| engine.increment_epoch()).is_some() {
                    thread::sleep(Engine::TICK);
                }
            };
            thread::Builder::new().name("reed-clock".into()).spawn(tick).map_err(Stop::refused)?;
        }
        Ok(Engine { engine })
    }

    /// Validates and compiles a module.
    pub fn load(&self, wasm: &[u8]) -> Result<Executable, Stop> {
        Executable::new(&self.engine, wasm)
    }

    /// The engine itself. If it is interruptible, a store made by hand must set its own epoch deadline.
    pub fn wasmtime(&self) -> &wasmtime::Engine {
        &self.engine
    }
}
