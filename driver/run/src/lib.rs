//! Runs WebAssembly modules on wasmtime, with WASI, and turns their panics into source traces.
//!
//! An [`Engine`] compiles an [`Executable`], of which each [`Instance`] runs in its own [`Sandbox`]:
//!
//! ```
//! use reed_run::{Engine, EngineOptions, Instance, Sandbox};
//!
//! let wasm = wat::parse_str(r#"(func (export "half") (param f64) (result f64) (f64.div (local.get 0) (f64.const 2)))"#)?;
//! let executable = Engine::new(&EngineOptions::default())?.load(&wasm)?;
//! let mut instance = Instance::new(&executable, &Sandbox::default())?;
//! assert_eq!(instance.invoke("half", &["3"])?, ["1.5"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! An instance stays usable after a panic, a trap or an uncaught exception.

mod engine;
mod executable;
mod expose;
mod instance;
mod limit;
mod sandbox;
mod stop;
mod stream;
mod trace;
mod value;

pub use engine::{Engine, EngineOptions};
pub use executable::Executable;
pub use instance::{Instance, State, call_back};
pub use sandbox::{Sandbox, Stdio};
pub use stop::Stop;
pub use trace::{Failure, FailureKind, Frame, Location, Sources};
pub use value::list_items;
pub use wasmtime;

/// The export that runs a command.
pub const MAIN: &str = reed_mir::names::COMMAND;
