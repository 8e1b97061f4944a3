//! The Reed MIR: an SSA intermediate representation with WebAssembly's types and explicit safety checks.
//!
//! A frontend fills a [`Module`], building each [`Body`] with a [`Builder`] and the helpers in [`arith`]. A [`Pass`]
//! rewrites the module, and a [`Backend`] turns it into WebAssembly.

mod analysis;
pub mod arith;
mod backend;
mod body;
mod builder;
pub mod codes;
mod crash;
mod eval;
mod features;
mod ids;
mod imm;
mod module;
pub mod names;
mod op;
pub mod panic;
mod parallel;
mod pass;
mod references;
mod scalar;
pub mod serial;
pub mod sites;
pub mod spelling;
pub mod text;
mod types;
pub mod typing;
pub mod verify;

pub use analysis::*;
pub use arith::Emit;
pub use backend::*;
pub use body::*;
pub use builder::*;
pub use cranelift_entity::EntityRef;
pub use crash::*;
pub use eval::*;
pub use features::*;
pub use ids::*;
pub use imm::*;
pub use module::*;
pub use op::*;
pub use panic::{Panic, PanicCode, PanicKind};
pub use parallel::*;
pub use pass::*;
pub use references::*;
pub use scalar::*;
pub use types::*;

/// The version of MIR text and RON that this release reads and writes.
pub const FORMAT_VERSION: u32 = 1;
