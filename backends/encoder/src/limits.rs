//! The limits of the WebAssembly JavaScript interface, of V8 and of wasmtime, whichever is lowest.

use reed_mir::*;
use std::fmt::Display;

/// The most of something that every engine loads.
#[derive(Clone, Copy)]
pub(crate) struct Limit {
    pub(crate) most: usize,
    things: &'static str,
}

const fn limit(most: usize, things: &'static str) -> Limit {
    Limit { most, things }
}

pub(crate) const MODULE_BYTES: Limit = limit(1 << 30, "bytes");
pub(crate) const BODY_BYTES: Limit = limit(7_654_321, "bytes of code");
pub(crate) const LOCALS: Limit = limit(50_000, "locals");
pub(crate) const TABLE_ENTRIES: Limit = limit(65_520, "entries in one jump table");
pub(crate) const HANDLERS: Limit = limit(10_000, "handlers on one call");
pub(crate) const FIXED_ARRAY: Limit = limit(10_000, "items");
pub(crate) const NAME_BYTES: Limit = limit(100_000, "bytes");

impl Limit {
    /// Refuses `count` things in `owner` if that is too many.
    #[inline]
    pub(crate) fn check(self, owner: impl Display, count: usize) -> Result<(), BackendError> {
        if count <= self.most { Ok(()) } else { Err(self.exceeded(owner, count)) }
    }

    #[cold]
    pub(crate) fn exceeded(self, owner: impl Display, count: usize) -> BackendError {
        let Limit { most, things } = self;
        BackendError::TooLarge(format!("{owner} has {count} {things}, and WebAssembly engines accept at most {most}"))
    }
}

/// Checks everything but the code.
pub(crate) fn check_module(module: &Module) -> Result<(), BackendError> {
    for (count, limit) in [
        (module.types.len(), limit(1_000_000, "types")),
        (module.funcs.len(), limit(1_000_000, "functions")),
        (module.imports.len(), limit(1_000_000, "imports")),
        (module.exports.len(), limit(1_000_000, "exports")),
        (module.globals.len(), limit(1_000_000, "globals")),
        (module.tags.len(), limit(1_000_000, "tags")),
        (module.data.len(), limit(100_000, "data segments")),
        (module.elems.len(), limit(100_000, "element segments")),
        (module.tables.len(), limit(100, "tables")),
        (module.memories.len(), limit(100, "memories")),
    ] {
        limit.check("the module", count)?;
    }
    for segment in module.elems.values() {
        limit(10_000_000, "items").check("an element segment", segment.items.len())?;
    }
    for import in &module.imports {
        NAME_BYTES.check("the name of an import", import.module.len().max(import.name.len()))?;
    }
    for export in &module.exports {
        NAME_BYTES.check("the name of an export", export.name.len())?;
    }
    check_types(module)
}

fn check_types(module: &Module) -> Result<(), BackendError> {
    let mut depths: Vec<usize> = Vec::with_capacity(module.types.len());
    for (id, def) in &module.types {
        let owner = std::fmt::from_fn(|f| match module.funcs.values().find(|func| func.ty == id) {
            Some(func) => write!(f, "function `{}`", func.name),
            None if def.name.is_empty() => write!(f, "type {}", id.as_u32()),
            None => write!(f, "type `{}`", def.name),
        });
        depths.push(def.supertype.map_or(0, |supertype| depths[supertype.index()] + 1));
        limit(63, "supertypes").check(&owner, depths[id.index()])?;
        match &def.composite {
            Composite::Func(signature) => {
                limit(1_000, "parameters").check(&owner, signature.params.len())?;
                limit(1_000, "results").check(&owner, signature.results.len())?;
            }
            Composite::Struct(fields) => limit(10_000, "fields").check(&owner, fields.len())?,
            Composite::Array(_) => {}
        }
    }
    Ok(())
}
