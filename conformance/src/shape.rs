//! What a compiled module looks like from outside: whether it is valid, its interface, and where its bytes go.

use std::collections::{BTreeSet, HashMap};

use reed_mir::panic::RESERVED_PREFIX;
use wasmparser::types::{EntityType, TypesRef};
use wasmparser::{KnownCustom, Name, Parser, Payload, TypeRef, ValType, Validator, WasmFeatures};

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
    let mut validator = Validator::new_with_features(WasmFeatures::WASM3 | WasmFeatures::THREADS);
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

/// The sizes of a module's parts, in bytes and in the module's order.
#[derive(Default)]
pub(crate) struct Sizes {
    /// The content of each section. A custom section goes by its own name.
    pub sections: Vec<(String, usize)>,
    /// The body of each function.
    pub functions: Vec<(String, usize)>,
}

const SECTION_NAMES: [&str; 14] = [
    "custom",
    "type",
    "import",
    "function",
    "table",
    "memory",
    "global",
    "export",
    "start",
    "element",
    "code",
    "data",
    "data count",
    "tag",
];

/// Measures a module.
pub(crate) fn sizes(wasm: &[u8]) -> wasmparser::Result<Sizes> {
    let mut sections = Vec::new();
    let mut bodies = Vec::new();
    let mut names = HashMap::new();
    let mut imported = 0;
    for payload in Parser::new(0).parse_all(wasm) {
        let payload = payload?;
        if let Some((id, range)) = payload.as_section() {
            let name = match &payload {
                Payload::CustomSection(section) => section.name(),
                _ => SECTION_NAMES.get(usize::from(id)).unwrap_or(&"unknown"),
            };
            sections.push((name.to_owned(), range.len()));
        }
        match payload {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    imported += u32::from(matches!(import?.ty, TypeRef::Func(_) | TypeRef::FuncExact(_)));
                }
            }
            Payload::CodeSectionEntry(body) => bodies.push(body.range().len()),
            Payload::CustomSection(section) => {
                let KnownCustom::Name(subsections) = section.as_known() else { continue };
                for subsection in subsections.into_iter().map_while(Result::ok) {
                    if let Name::Function(map) = subsection {
                        names.extend(map.into_iter().map_while(Result::ok).map(|entry| (entry.index, entry.name)));
                    }
                }
            }
            _ => {}
        }
    }
    let name = |index| names.get(&index).map_or_else(|| format!("function {index}"), |&name| name.to_owned());
    Ok(Sizes { sections, functions: (imported..).map(name).zip(bodies).collect() })
}
