//! Tests of the runner and of `compare`, and conformance tests that no fixture file can express.

mod arithmetic;
#[path = "../common/mod.rs"]
mod common;
mod compare;
mod generated;
mod runner;
mod scripts;
mod threads;
mod v8;

use std::path::PathBuf;
use std::sync::Arc;

use reed_mir::{Artifact, Backend, BackendError, BackendOptions, Module};
use reedc_core::{Compiled, Compiler, Input, Mode, Options};
use tempfile::TempDir;

/// A file with this text, which lasts as long as its folder.
fn file(name: &str, text: impl AsRef<[u8]>) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, text).unwrap();
    (folder, path)
}

/// `source` on every backend in every mode, each with a name for messages.
fn builds(source: &str, options: &Options) -> impl Iterator<Item = (String, Mode, Compiled)> {
    Mode::ALL.into_iter().flat_map(move |mode| {
        common::backends().into_iter().map(move |backend| {
            let (name, options) = (format!("{} {mode}", backend.name()), Options { mode, ..options.clone() });
            (
                name,
                mode,
                Compiler::new(&options).with_backend(backend).compile(Input::reed("test.reed", source)).unwrap(),
            )
        })
    })
}

/// The encoder, with something done to its module as text.
struct Tampering(fn(String) -> String);

impl Tampering {
    /// The encoder, and then such a backend.
    fn beside_encoder(change: fn(String) -> String) -> Vec<Arc<dyn Backend>> {
        vec![reedc_core::built_in_backend("encoder").unwrap(), Arc::new(Tampering(change))]
    }
}

impl Backend for Tampering {
    fn name(&self) -> &str {
        "wrong"
    }

    fn emit(&self, module: &Module, options: &BackendOptions) -> Result<Artifact, BackendError> {
        let right = reedc_core::built_in_backend("encoder").unwrap().emit(module, options)?;
        let text = self.0(wasmprinter::print_bytes(&right.bytes).unwrap());
        Ok(Artifact { bytes: wat::parse_str(text).unwrap(), sites: Vec::new() })
    }
}
