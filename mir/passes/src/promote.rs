//! Turns stack slots and GC objects that nothing else can see into values.

mod objects;
mod slots;

use reed_mir::*;

pub(crate) fn run(module: &mut Module, _: &Context) {
    module.update_bodies(|module, _, body| promote(module, body));
}

/// Returns whether it changed anything.
pub(crate) fn promote(module: &Module, body: &mut Body) -> bool {
    slots::promote(body) | objects::promote(module, body)
}
