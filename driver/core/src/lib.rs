//! The Reed compiler as a library: options, modes and the pipeline. It does no I/O, and builds for `wasm32`.
//!
//! [`compile`] turns source text, or a [`Module`](mir::Module) from a frontend of your own, into WebAssembly:
//!
//! ```
//! use reedc_core::{Input, Mode, Options};
//!
//! let input = Input::reed("twice.reed", "export func twice(x: i32) -> i32 { return x * 2; }");
//! let options = Options { mode: Mode::ReleaseSafe, ..Options::default() };
//! let compiled = reedc_core::compile(input, &options)?;
//! assert!(compiled.bytes.starts_with(b"\0asm"));
//! # Ok::<(), reedc_core::Report>(())
//! ```
//!
//! A [`Compiler`] also takes your own passes, backend and files, and runs the stages one at a time.

mod backend;
pub mod codes;
mod compiler;
mod frontend;
mod input;
mod js;
mod options;
mod pipeline;
mod program;
mod report;
mod spelling;
mod timing;
mod validate;
mod wat;
mod workers;

pub use backend::{built_in_backend, built_in_backends};
pub use compiler::{Compiler, FINAL_STAGE, LOWERED_STAGE};
pub use input::{Input, Language};
pub use js::{JsBindings, relative_url};
pub use options::{Mode, Options};
pub use pipeline::named_pipeline;
pub use program::{Compiled, Program};
pub use reed_diag as diag;
pub use reed_mir as mir;
pub use reed_passes::{self as passes, Pipeline};
pub use reed_sema::{self as sema, Loader, std_source};
pub use report::Report;
pub use timing::Timing;
pub use workers::Workers;

/// Compiles a program of one file with the passes and the backend of its mode.
pub fn compile(input: impl Into<Input>, options: &Options) -> Result<Compiled, Report> {
    Compiler::new(options).compile(input)
}
