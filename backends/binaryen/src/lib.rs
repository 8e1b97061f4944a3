//! A safe Binaryen [`Module`], and the [`Binaryen`] backend of the Reed MIR.
//!
//! Binaryen ends the process on most mistakes. Everything here returns an [`Error`] instead, and may be used from
//! several threads.

mod backend;
mod error;
mod features;
mod module;
mod passes;
mod readable;
mod sections;
mod source_map;

pub use backend::{Binaryen, Translation};
pub use error::Error;
pub use features::binaryen_features;
pub use module::Module;
pub use passes::{OptLevel, PassInfo, PassOptions, check_passes, passes};
pub use reed_binaryen_sys::{Export, Item, ItemKind, Limits, MergeError, MergeOptions, Merged};
