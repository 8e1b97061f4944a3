//! The passes over the Reed MIR, and the pipelines that order them.
//!
//! [`Pipeline::standard`] is what a build mode runs. [`Pipeline::legalizing`] then replaces what WebAssembly does
//! not have, once for all backends.

mod bulk;
pub mod checks;
mod dead;
mod inline;
mod legalize;
mod loops;
mod multiply;
mod offsets;
mod pipeline;
mod promote;
mod propagate;
mod prove;
mod remainders;
mod select;
mod signs;
mod simplify;
mod tail_calls;
mod unused;
mod util;

pub use pipeline::{Observer, Pipeline, UnknownPass, all};
