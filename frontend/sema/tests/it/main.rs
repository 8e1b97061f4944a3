//! Tests of the frontend by itself. What programs do when they run is tested by the fixtures in `conformance`.

mod diagnostics;
mod index;
mod limits;
mod modules;
mod surface;

use std::sync::Arc;

use reed_diag::{SourceFile, render_human};
use reed_mir::Module;
use reed_sema::{Compilation, Options, STACK_BYTES};

/// Compiles files given as (path, text), the root first, on this many threads.
fn compile_files(files: &[(&str, &str)], options: &Options, threads: usize) -> Compilation {
    let load = |path: &str| {
        let (path, text) = files.iter().find(|(known, _)| *known == path).ok_or("no such file")?;
        Ok(Arc::new(SourceFile::new(*path, *text)))
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build().unwrap();
    pool.install(|| reed_sema::compile(load(files[0].0).unwrap(), &load, options))
}

fn compile(source: &str, options: &Options) -> Compilation {
    compile_files(&[("main.reed", source)], options, 2)
}

fn rendered(compilation: &Compilation) -> String {
    let render = |diagnostic| render_human(diagnostic, &compilation.sources, false).trim_end().to_owned();
    compilation.diagnostics.iter().map(render).collect::<Vec<_>>().join("\n\n")
}

/// The module of a program that has no errors, which has to be valid MIR.
fn verified(compilation: &Compilation) -> &Module {
    let module = compilation.module.as_ref().unwrap_or_else(|| panic!("{}", rendered(compilation)));
    reed_mir::verify::verify(module, reed_mir::verify::Level::Valid).unwrap();
    module
}
