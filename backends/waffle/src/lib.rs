//! The `waffle` backend.

use reed_mir::{Artifact, Backend, BackendError, BackendOptions, Module};

/// The backend that sends every function through waffle.
#[derive(Clone, Copy, Debug, Default)]
pub struct Waffle;

impl Backend for Waffle {
    fn name(&self) -> &str {
        "waffle"
    }

    fn emit(&self, _: &Module, _: &BackendOptions) -> Result<Artifact, BackendError> {
        Err(BackendError::Unsupported("functions".into()))
    }
}
