//! Names, compile-time values and types of the Reed language, and its lowering to MIR.
//!
//! A compilation has four stages: `files` reads and parses, `program` names the items, `schedule` has `check` turn
//! each into MIR, in parallel and under provisional ids, and `link` numbers what is reachable.
//!
//! ```
//! use std::sync::Arc;
//! use reed_diag::SourceFile;
//! use reed_sema::{NoFiles, Options, compile};
//!
//! let source = SourceFile::new("demo.reed", "export func twice(x: i32) -> i32 { return x * 2; }");
//! let compilation = compile(Arc::new(source), &NoFiles, &Options::default());
//! assert_eq!(compilation.surface.exports[0].spelling, "func(i32) -> i32");
//! assert_eq!(compilation.module.unwrap().funcs.len(), 1);
//! ```

mod check;
pub mod codes;
mod describe;
mod files;
mod index;
mod intern;
pub mod limits;
mod link;
mod options;
mod program;
mod schedule;
mod surface;
mod types;

use std::sync::Arc;

use reed_diag::{Diagnostic, SourceFile, SourceMap};

pub use check::is_instruction;
pub use files::{STD_FOLDER, std_source};
pub use index::*;
pub use options::*;
pub use surface::*;

/// Everything that the frontend makes of a program.
#[derive(Debug)]
pub struct Compilation {
    /// The module, unless there was an error.
    pub module: Option<reed_mir::Module>,
    /// Every file that was read, the root first. [`std_source`] tells the standard library's from the user's.
    pub sources: SourceMap,
    /// Errors and warnings, in source order.
    pub diagnostics: Vec<Diagnostic>,
    /// What the unit offers, in Reed's own terms. Empty if there was an error.
    pub surface: Surface,
    /// What editors ask about. Empty without [`Options::index`].
    pub index: Index,
}

/// Parses, checks and lowers the program whose first file is `root`.
///
/// The work runs on rayon's current pool, whose threads need [`STACK_BYTES`] of stack for the deepest nesting allowed.
pub fn compile(root: Arc<SourceFile>, loader: &dyn Loader, options: &Options) -> Compilation {
    let mut report = check::Report::default();
    let files = files::Files::load(root, loader, &mut report.diagnostics);
    let program = program::Program::new(&files, options, &mut report);
    let interface = link::Interface::new(&program, &mut report);
    let definitions = schedule::check_all(&program, &interface, &mut report);

    program.suggest_names(&mut report);

    let mut linked = None;
    if !report.has_errors() {
        linked = Some(link::link(&program, &interface, definitions, &mut report.diagnostics));
    }
    let (module, surface) = linked.filter(|_| !report.has_errors()).unzip();
    let (diagnostics, index) = report.finish();
    Compilation { module, sources: files.sources.clone(), diagnostics, surface: surface.unwrap_or_default(), index }
}

/// The stack that a thread needs to check the most deeply nested program, in an unoptimised build too.
pub const STACK_BYTES: usize = 64 << 20;
