//! Compiles Reed to a Binaryen module, to merge into a module of your own. `docs/embedding.md` is the guide.
//!
//! ```
//! use reedc_binaryen::{Export, ItemKind, Module, OptLevel};
//!
//! let unit = reedc_binaryen::compile_str("pub func helper(a: i32, b: i32) -> i32 { return a * b + 1; }")?;
//! let mut host = Module::new();
//! unit.merge_into(&mut host)?;
//! host.add_export(&Export { name: "run".into(), kind: ItemKind::Function, item: "helper".into() })?;
//! host.optimize(OptLevel::O2)?;
//! assert!(host.to_bytes()?.starts_with(b"\0asm"));
//! # Ok::<(), reedc_binaryen::Error>(())
//! ```

mod options;
mod rust;
mod summary;
mod unit;

use std::path::Path;

use reed_host::Project;
use reedc_core::{Compiler, Input, Report};

pub use options::Options;
pub use reed_binaryen::{
    Error as ModuleError, Export, Item, ItemKind, Limits, MergeError, MergeOptions, Merged, Module, OptLevel, PassInfo,
    PassOptions, passes,
};
pub use reedc_core::sema::{ComptimeValue, Constant, PublicFunction};
pub use unit::{Unit, UnitExport};

/// Why there is no unit.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The source has errors, or a pass cannot handle what it compiles to.
    #[error(transparent)]
    Compile(#[from] Report),
    /// The options name a pass that cannot run, or an operation on a module was refused.
    #[error(transparent)]
    Module(#[from] ModuleError),
}

/// Compiles a unit of one file in `debug` mode, and runs no Binaryen pass.
pub fn compile_str(source: &str) -> Result<Unit, Error> {
    compile_str_with(source, &Options::default())
}

/// Compiles a unit of one file.
pub fn compile_str_with(source: &str, options: &Options) -> Result<Unit, Error> {
    let options = options.embedding();
    let compiler = Compiler::new(&options.compiler).with_backend(options.backend()?);
    Ok(Unit::new(compiler.compile(Input::reed("unit.reed", source))?, &options)?)
}

/// Compiles the unit whose root file is `path`, with the `reed.ron` beside or above it.
pub fn compile_file(path: impl AsRef<Path>, options: &Options) -> Result<Unit, Error> {
    let options = options.embedding();
    let backend = options.backend()?;
    let (project, input) = Project::open(path.as_ref(), options.compiler.clone())?;
    let compiled = project.compiler()?.with_backend(backend).compile(input)?;
    Ok(Unit::new(compiled, &options)?)
}
