//! The text form.
use crate::*;
use reed_diag::{Diagnostic, FileId, SourceFile};
/// The whole module.
pub fn print(_: &Module) -> String {
    String::new()
}
/// One function.
pub fn print_function(_: &Module, _: FuncId) -> String {
    String::new()
}
/// A function's graph for Graphviz.
pub fn dot(_: &Module, _: FuncId) -> String {
    String::new()
}
/// Reads and verifies a module.
pub fn parse(_: FileId, _: &SourceFile) -> Result<Module, Vec<Diagnostic>> {
    Err(Vec::new())
}
/// Like [`parse`], for text that is in no file. The error is the rendered diagnostics.
pub fn parse_str(_: &str) -> Result<Module, String> {
    Err(String::new())
}
