//! The `encoder` backend, and the module assembly that other backends share.
//!
//! A backend hands [`assemble`] a closure that turns one body into a [`Listing`]. Everything else is done here:
//! numbering, the sections, names, branch hints, code sites and the limits of engines.

mod assemble;
mod branches;
mod function;
mod instruction;
mod limits;
mod listing;
mod literals;
mod names;
mod sections;
mod segments;
mod unit;
mod usage;
mod webs;

pub use assemble::{assemble, with_custom_sections};
pub use branches::{Hint, branch_hint, exit_to_take};
pub use listing::{Label, Listing, Mark};
pub use segments::{Segment, Segments};
pub use unit::Unit;
pub use usage::Usage;
pub use webs::Webs;

use reed_mir::{Artifact, Backend, BackendError, BackendOptions, Module};

/// The backend that writes WebAssembly straight from the MIR.
#[derive(Clone, Copy, Debug, Default)]
pub struct Encoder;

impl Backend for Encoder {
    fn name(&self) -> &str {
        "encoder"
    }

    fn emit(&self, module: &Module, options: &BackendOptions) -> Result<Artifact, BackendError> {
        assemble(module, options, function::compile)
    }
}

/// Makes `table` hold `count` copies of `value`, keeping its allocation.
fn refill<T: Clone>(table: &mut Vec<T>, count: usize, value: T) {
    table.clear();
    table.resize(count, value);
}
