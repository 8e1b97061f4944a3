//! What several passes share: editing and copying code, tidying graphs, and the call graph.

mod calls;
mod copy;
mod cursor;
mod inspect;
mod state;
mod tidy;

pub(crate) use calls::*;
pub(crate) use copy::*;
pub(crate) use cursor::*;
pub(crate) use inspect::*;
pub(crate) use state::*;
pub(crate) use tidy::*;

use reed_mir::{Context, Finding, Module, Place};

/// Reports an error that stops the compilation.
pub(crate) fn fail(context: &Context, code: &'static reed_diag::Code, message: String, place: Option<Place>) {
    context.report(Finding { code, is_error: true, message, place });
}

/// What a pass needs to know while it works on one body.
pub(crate) struct Scene<'a> {
    pub module: &'a Module,
    pub state: &'a State,
    pub context: &'a Context,
}
