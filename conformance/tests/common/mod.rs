//! What both test programs use.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use reed_host::BackendProgram;
use reed_mir::Backend;

/// The built-in backends, and under `REED_TEST_BINARYEN` the `reedc-binaryen` that cargo has built.
pub fn backends() -> Vec<Arc<dyn Backend>> {
    let mut backends = reedc_core::built_in_backends();
    if env::var_os("REED_TEST_BINARYEN").is_some_and(|value| value == "1") {
        let tests = env::current_exe().unwrap();
        let path = tests.ancestors().nth(2).unwrap().join("reedc-binaryen").with_extension(env::consts::EXE_EXTENSION);
        assert!(path.is_file(), "REED_TEST_BINARYEN needs {}: run `cargo build -p reedc-binaryen`", path.display());
        backends.push(Arc::new(BackendProgram { name: "binaryen".to_owned(), path }));
    }
    backends
}

/// Every fixture.
pub fn fixtures() -> Vec<PathBuf> {
    reed_conformance::discover(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures")).unwrap()
}
