//! Where a module's bytes go.

use std::collections::HashMap;

use wasmparser::{KnownCustom, Name, Parser, Payload, TypeRef};

/// The sizes of a module's parts, in bytes and in the module's order.
#[derive(Default)]
pub(super) struct Sizes {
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
pub(super) fn sizes(wasm: &[u8]) -> wasmparser::Result<Sizes> {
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
