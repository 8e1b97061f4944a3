//! What a compiled module looks like from outside: whether it is valid, and its interface.

use std::collections::BTreeSet;

use reed_mir::panic::RESERVED_PREFIX;
use wasmparser::types::{EntityType, TypesRef};
use wasmparser::{ValType, Validator, WasmFeatures};

/// A valid module's interface.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Interface {
    /// The name, as `module.name`, and type of each import.
    pub imports: BTreeSet<(String, String)>,
    /// The name and type of each export.
    pub exports: BTreeSet<(String, String)>,
}

/// A valid module.
pub(crate) struct Shape {
    pub interface: Interface,
    /// How many memories it defines or imports.
    pub memories: u32,
}

/// Validates a module as WebAssembly 3.0 with atomics.
pub(crate) fn validate(wasm: &[u8]) -> Result<Shape, String> {
    let mut validator = Validator::new_with_features(WasmFeatures::WASM3);
    let types = validator.validate_all(wasm).map_err(|error| format!("the module is not valid: {error}"))?;
    let types = types.as_ref();
    let imports = types.core_imports().into_iter().flatten();
    let exports = types.core_exports().into_iter().flatten();
    let interface = Interface {
        imports: imports.map(|(module, name, ty)| (format!("{module}.{name}"), spell(types, ty))).collect(),
        exports: exports.map(|(name, ty)| (name.to_owned(), spell(types, ty))).collect(),
    };
    Ok(Shape { interface, memories: types.memory_count() })
}

impl Interface {
    /// The names of the exports that the program asked for.
    pub fn declared_exports(&self) -> impl Iterator<Item = &str> {
        self.exports.iter().map(|(name, _)| name.as_str()).filter(|name| !name.starts_with(RESERVED_PREFIX))
    }
}

/// A type without the numbers of defined types, which differ among backends.
fn spell(types: TypesRef<'_>, entity: EntityType) -> String {
    let value = |ty: &ValType| match ty {
        ValType::Ref(ty) if ty.is_concrete_type_ref() && ty.is_nullable() => "(ref null _)".to_owned(),
        ValType::Ref(ty) if ty.is_concrete_type_ref() => "(ref _)".to_owned(),
        ty => ty.to_string(),
    };
    let values = |list: &[ValType]| list.iter().map(value).collect::<Vec<_>>().join(", ");
    match entity {
        EntityType::Func(id) | EntityType::FuncExact(id) => {
            let ty = types[id].unwrap_func();
            format!("func({}) -> ({})", values(ty.params()), values(ty.results()))
        }
        EntityType::Tag(id) => format!("tag({})", values(types[id].unwrap_func().params())),
        EntityType::Global(ty) => format!("global {}{}", if ty.mutable { "mut " } else { "" }, value(&ty.content_type)),
        EntityType::Table(ty) => format!("table({}, {:?}) {}", ty.initial, ty.maximum, value(&ty.element_type.into())),
        EntityType::Memory(ty) => format!("memory({}, {:?}, shared: {})", ty.initial, ty.maximum, ty.shared),
    }
}
