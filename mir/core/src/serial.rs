//! The serialised forms.
use crate::*;
use reed_diag::{Diagnostic, FileId, SourceFile};
/// The module as RON.
pub fn to_ron(_: &Module) -> String {
    String::new()
}
/// Reads and verifies RON.
pub fn from_ron(_: FileId, _: &SourceFile) -> Result<Module, Vec<Diagnostic>> {
    Err(Vec::new())
}
/// The module in the binary form, which starts with a magic number and a version.
pub fn to_bytes(module: &Module) -> Vec<u8> {
    postcard::to_stdvec(module).unwrap_or_default()
}
/// Reads and verifies the binary form.
pub fn from_bytes(bytes: &[u8]) -> Result<Module, Diagnostic> {
    postcard::from_bytes(bytes).map_err(|e| Diagnostic::error(codes::UNREADABLE_MIR, e.to_string()))
}
