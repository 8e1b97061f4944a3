//! Seeded fuzzing of the Reed compiler. A seed gives the same input on every machine.
//!
//! - [`programs`]: random Reed programs, held to results that an interpreter of their own works out.
//! - [`modules`]: `wasm-smith` modules, which must behave after a round trip as they did before.
//! - [`parsers`]: damaged inputs, which must get diagnostics and never crash the compiler.

pub mod modules;
pub mod parsers;
mod program;
pub mod programs;

pub use program::Program;

/// An input that the compiler gets wrong.
#[derive(Debug)]
pub struct Finding {
    /// The extension of the input's format.
    pub extension: &'static str,
    /// The input.
    pub contents: Vec<u8>,
    /// What goes wrong.
    pub description: String,
}
