//! A compiled unit.

use std::collections::HashMap;

use reed_mir::panic::RESERVED_PREFIX;
use reed_mir::{self as mir, Features};
use reedc_core::sema::Extern;
use reedc_core::{Compiled, Report};

use crate::{ComptimeValue, ItemKind, MergeOptions, Merged, Module, ModuleError, Options, PublicFunction};

/// A Reed program as a Binaryen module, with what it offers in Reed's own terms.
#[derive(Clone, Debug)]
pub struct Unit {
    module: Module,
    wasm: Vec<u8>,
    exports: Vec<UnitExport>,
    functions: Vec<PublicFunction>,
    values: Vec<ComptimeValue>,
    warnings: Report,
    pub(crate) features: Features,
}

/// Something that a unit exports.
#[derive(Clone, Debug, PartialEq)]
pub struct UnitExport {
    /// The name that a host sees.
    pub name: String,
    /// What it is.
    pub kind: ItemKind,
    /// Its name inside the module.
    pub item: String,
    /// Its type in Reed's spelling, such as `func(i32) -> i32`.
    pub signature: String,
    /// Its type, if Reed source declares it.
    pub declared: Option<Extern>,
}

impl Unit {
    /// Loads what a compiler made with the [`backend`](Options::backend) of `options`.
    pub fn new(Compiled { bytes, program, .. }: Compiled, options: &Options) -> Result<Unit, ModuleError> {
        let module = Module::read_with(&bytes, options.compiler.features)?;
        let declared: HashMap<_, _> = program.surface.exports.iter().map(|export| (&export.name, export)).collect();
        let in_mir: HashMap<_, _> = program.module.exports.iter().map(|export| (&export.name, export.item)).collect();
        let exports = module.exports().into_iter().filter(|export| !export.name.starts_with(RESERVED_PREFIX));
        let exports = exports.map(|crate::Export { name, kind, item }| {
            let declared = declared.get(&name);
            let undeclared = || in_mir.get(&name).map_or(kind.to_string(), |&item| spell(&program.module, item));
            let signature = declared.map_or_else(undeclared, |export| export.spelling.clone());
            UnitExport { declared: declared.map(|export| export.item.clone()), name, kind, item, signature }
        });
        Ok(Unit {
            exports: exports.collect(),
            module,
            wasm: bytes,
            functions: program.surface.functions,
            values: program.surface.values,
            warnings: program.report,
            features: options.compiler.features,
        })
    }

    /// The module in binary form, as it was compiled.
    pub fn wasm(&self) -> &[u8] {
        &self.wasm
    }

    /// The module.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// The module, to rename or optimise before a merge.
    pub fn into_module(self) -> Module {
        self.module
    }

    /// The exports, less those that the compiler reserves for reporting panics.
    pub fn exports(&self) -> &[UnitExport] {
        &self.exports
    }

    /// The root file's `pub` functions and methods.
    pub fn functions(&self) -> &[PublicFunction] {
        &self.functions
    }

    /// What each `param`, `const` and enum member ended up as.
    pub fn comptime_values(&self) -> &[ComptimeValue] {
        &self.values
    }

    /// The compiler's warnings, and the files that it read.
    pub fn warnings(&self) -> &Report {
        &self.warnings
    }

    /// Copies the unit into `host`, without its exports. A refusal names what collides, and changes nothing.
    /// [`Module::merge`] takes options.
    pub fn merge_into(&self, host: &mut Module) -> Result<Merged, ModuleError> {
        host.merge(&self.module, &MergeOptions::default())
    }

    /// The Rust module that `--emit rust` writes.
    pub fn to_rust(&self) -> String {
        crate::rust::generate(self)
    }

    /// The list of exports, `pub` functions and compile-time values that `--check` prints.
    pub fn summary(&self) -> String {
        crate::summary::describe(self)
    }
}

/// The type of an item that has no declaration in Reed.
fn spell(module: &mir::Module, item: mir::Item) -> String {
    let name = |ty: mir::Type| {
        let sign = if ty == ty.nullable() { "&?" } else { "&" };
        match ty.heap() {
            None => format!("{ty:?}").to_lowercase(),
            Some(mir::HeapType::Def(id)) if module.types[id].name.is_empty() => format!("{sign}{id}"),
            Some(mir::HeapType::Def(id)) => format!("{sign}{}", module.types[id].name),
            Some(heap) => format!("{sign}{heap:?}").to_lowercase(),
        }
    };
    let list = |types: &[mir::Type]| types.iter().copied().map(name).collect::<Vec<_>>().join(", ");
    let limits = |mir::Limits { min, max, .. }| max.map_or(format!("({min})"), |max| format!("({min}, {max})"));
    match item {
        mir::Item::Func(id) => {
            let mir::Signature { params, results } = module.func_signature(id);
            match &results[..] {
                [] => format!("func({})", list(params)),
                &[result] => format!("func({}) -> {}", list(params), name(result)),
                results => format!("func({}) -> ({})", list(params), list(results)),
            }
        }
        mir::Item::Global(id) => {
            format!("global {}{}", if module.globals[id].mutable { "mut " } else { "" }, name(module.globals[id].ty))
        }
        mir::Item::Memory(id) => format!("memory{}", limits(module.memories[id].limits)),
        mir::Item::Table(id) => format!("table{}: {}", limits(module.tables[id].limits), name(module.tables[id].ty)),
        mir::Item::Tag(id) => format!("tag({})", list(&module.signature(module.tags[id].ty).params)),
    }
}
