//! The passes over the Reed MIR, and the pipelines that order them.
//!
//! [`Pipeline::standard`] is what a build mode runs. [`Pipeline::legalizing`] then replaces what WebAssembly does
//! not have, once for all backends.

pub mod checks;
mod inline;
mod legalize;
mod pipeline;
mod tail_calls;
mod unused;
mod util;

pub use pipeline::{Observer, Pipeline, UnknownPass, all};
