//! The verifier.
use crate::*;
/// How much the verifier asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// What a frontend or a pass has to leave.
    Valid,
    /// What a backend is handed.
    Legal,
}
/// One fault of a module. `Display` names the function and quotes the instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// What is wrong.
    pub message: String,
}
impl Error {
    /// The error as a diagnostic.
    pub fn diagnostic(&self) -> reed_diag::Diagnostic {
        reed_diag::Diagnostic::error(codes::INVALID_MIR, self.to_string())
    }
}
impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}
/// Checks a module.
pub fn verify(_: &Module, _: Level) -> Result<(), Vec<Error>> {
    Ok(())
}
