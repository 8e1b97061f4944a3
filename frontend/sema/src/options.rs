//! What a caller tells the frontend: how to read files, and how to compile them.

use std::sync::Arc;

use reed_diag::SourceFile;
use reed_mir::{Features, Layout};

/// Supplies the files that `use` names. Any function of the same signature is one.
pub trait Loader {
    /// The file at `path`, or why it cannot be read.
    ///
    /// `path` is the one written in the `use`, joined to the folder of the [path](SourceFile::path) of the file that
    /// names it, with `.` and `..` worked out. Answers that have the same path are one module.
    fn load(&self, path: &str) -> Result<Arc<SourceFile>, String>;
}

impl<F: Fn(&str) -> Result<Arc<SourceFile>, String>> Loader for F {
    fn load(&self, path: &str) -> Result<Arc<SourceFile>, String> {
        self(path)
    }
}

/// The loader of a program that is one file.
#[derive(Clone, Copy, Debug)]
pub struct NoFiles;

impl Loader for NoFiles {
    fn load(&self, _: &str) -> Result<Arc<SourceFile>, String> {
        Err("this program has no other files".into())
    }
}

/// How to compile. The default keeps the safety checks.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Leaves out the safety checks, except under `@checked` and `@proven`.
    pub unchecked: bool,
    /// Names and values for `param`s, as text. Of two for one name the later counts.
    pub defines: Vec<(String, String)>,
    /// Values for those `param`s that the program has and [`defines`](Self::defines) leaves alone.
    pub defaults: Vec<(String, String)>,
    /// Becomes [`Module::layout`](reed_mir::Module::layout). Under `threads` the first memory is shared and imported.
    pub layout: Layout,
    /// The WebAssembly features that the source may need.
    pub features: Features,
    /// Keeps the root file's `pub` items, for an embedder.
    pub embedding: bool,
    /// Exports a function for each `test` block of the user's files, instead of making `main` the entry point.
    pub tests: bool,
    /// Fills [`Compilation::index`](crate::Compilation::index).
    pub index: bool,
}
