//! The `encoder` backend, and the module assembly that other backends share.

use reed_mir::{Artifact, Backend, BackendError, BackendOptions, Module};

/// The backend that writes WebAssembly straight from the MIR.
#[derive(Clone, Copy, Debug, Default)]
pub struct Encoder;

impl Backend for Encoder {
    fn name(&self) -> &str {
        "encoder"
    }

    fn emit(&self, _: &Module, _: &BackendOptions) -> Result<Artifact, BackendError> {
        Err(BackendError::Unsupported("functions".into()))
    }
}
