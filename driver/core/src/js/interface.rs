//! The imports and exports of a finished module, with the types that its source gave them.

use std::collections::HashMap;

use reed_mir::panic::RESERVED_PREFIX;
use reed_sema::{Extern, Shape, Signature, Surface};
use serde::Serialize;
use wasm_encoder::reencode;
use wasmparser::{CompositeInnerType, ExternalKind, FuncType, GlobalType, Parser, Payload, SubType, TypeRef};

use super::bridge;
use super::crossing::{Crossing, Crossings};

pub(super) use reed_mir::names::WASI;
/// The exports that the runtime calls itself.
const ENTRY_POINTS: [&str; 2] = [reed_mir::names::COMMAND, "_initialize"];

/// What the runtime is told of a module. `runtime/types.d.ts` has the same type, as `Description`.
#[derive(Serialize)]
pub(super) struct Interface<'a> {
    pub imports: Vec<Import<'a>>,
    pub exports: Vec<Export<'a>>,
    /// The memory that addresses refer to: the name of an export, or both names of an import.
    memory: Option<Vec<&'a str>>,
    /// The module that reaches into GC arrays, if one crosses.
    bridge: Option<Vec<u8>>,
    #[serde(skip)]
    pub is_command: bool,
}

#[derive(Serialize)]
pub(super) struct Import<'a> {
    pub module: &'a str,
    pub name: &'a str,
    pub item: Item,
}

#[derive(Serialize)]
pub(super) struct Export<'a> {
    pub name: &'a str,
    pub item: Item,
    #[serde(skip)]
    pub doc: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(super) enum Item {
    Function { params: Vec<(String, Crossing)>, result: Crossing },
    Global { value: Crossing, mutable: bool },
    Memory,
    Table,
    Tag,
}

/// The parts of a binary that say what its items are.
#[derive(Default)]
struct Outline<'a> {
    type_section: Option<wasmparser::TypeSectionReader<'a>>,
    types: Vec<SubType>,
    functions: Vec<u32>,
    globals: Vec<GlobalType>,
    memories: u32,
    imports: Vec<(&'a str, &'a str, ExternalKind, usize)>,
    exports: Vec<wasmparser::Export<'a>>,
}

impl<'a> Interface<'a> {
    pub fn of(wasm: &'a [u8], surface: &'a Surface) -> Result<Interface<'a>, reencode::Error> {
        let outline = Outline::read(wasm)?;
        let memory = outline.memory();
        let mut crossings = Crossings { types: &outline.types, has_memory: memory.is_some(), arrays: [].into() };

        let declared: HashMap<_, _> = surface.imports.iter().map(|it| ((&*it.module, &*it.name), &it.item)).collect();
        let imports = outline.imports.iter().map(|&(module, name, kind, index)| {
            let declared = declared.get(&(module, name)).copied().filter(|_| module != WASI);
            Import { module, name, item: outline.item(kind, index, declared, &mut crossings) }
        });
        let imports = imports.collect();

        let declared: HashMap<_, _> = surface.exports.iter().map(|export| (&*export.name, export)).collect();
        let is_public = |name: &str| !name.starts_with(RESERVED_PREFIX) && !ENTRY_POINTS.contains(&name);
        let exports = outline.exports.iter().filter(|export| is_public(export.name)).map(|export| {
            let declared = declared.get(export.name);
            let item = outline.item(export.kind, export.index as usize, declared.map(|it| &it.item), &mut crossings);
            Export { name: export.name, item, doc: declared.and_then(|export| export.doc.as_deref()) }
        });
        let exports = exports.collect();

        let section = outline.type_section.clone().filter(|_| !crossings.arrays.is_empty());
        let bridge = section.map(|section| bridge::build(section, &outline.types, &crossings.arrays)).transpose()?;
        let is_command = outline.exports.iter().any(|export| export.name == ENTRY_POINTS[0]);
        Ok(Interface { imports, exports, memory, bridge, is_command })
    }
}

impl<'a> Outline<'a> {
    fn read(wasm: &'a [u8]) -> wasmparser::Result<Outline<'a>> {
        let mut outline = Outline::default();
        for payload in Parser::new(0).parse_all(wasm) {
            match payload? {
                Payload::TypeSection(section) => {
                    outline.type_section = Some(section.clone());
                    for group in section {
                        outline.types.extend(group?.into_types());
                    }
                }
                Payload::ImportSection(section) => {
                    for import in section.into_imports() {
                        outline.import(import?);
                    }
                }
                Payload::FunctionSection(section) => {
                    section.into_iter().try_for_each(|ty| ty.map(|ty| outline.functions.push(ty)))?;
                }
                Payload::GlobalSection(section) => {
                    section.into_iter().try_for_each(|global| global.map(|global| outline.globals.push(global.ty)))?;
                }
                Payload::MemorySection(section) => outline.memories += section.count(),
                Payload::ExportSection(section) => outline.exports = section.into_iter().collect::<Result<_, _>>()?,
                Payload::CodeSectionStart { .. } => break,
                _ => {}
            }
        }
        Ok(outline)
    }

    fn import(&mut self, wasmparser::Import { module, name, ty }: wasmparser::Import<'a>) {
        let (kind, index) = match ty {
            TypeRef::Func(ty) | TypeRef::FuncExact(ty) => {
                self.functions.push(ty);
                (ExternalKind::Func, self.functions.len() - 1)
            }
            TypeRef::Global(ty) => {
                self.globals.push(ty);
                (ExternalKind::Global, self.globals.len() - 1)
            }
            TypeRef::Memory(_) => {
                self.memories += 1;
                (ExternalKind::Memory, 0)
            }
            TypeRef::Table(_) => (ExternalKind::Table, 0),
            TypeRef::Tag(_) => (ExternalKind::Tag, 0),
        };
        self.imports.push((module, name, kind, index));
    }

    /// The memory exported as `memory`, or else the only one.
    fn memory(&self) -> Option<Vec<&'a str>> {
        let is_alone = self.memories == 1;
        let mut exported = self.exports.iter().filter(|export| export.kind == ExternalKind::Memory);
        let exported = exported.find(|export| is_alone || export.name == "memory").map(|export| vec![export.name]);
        let imported = self.imports.iter().find(|import| is_alone && import.2 == ExternalKind::Memory);
        exported.or(imported.map(|import| vec![import.0, import.1]))
    }

    fn item(&self, kind: ExternalKind, index: usize, declared: Option<&Extern>, crossings: &mut Crossings) -> Item {
        match kind {
            ExternalKind::Func | ExternalKind::FuncExact => {
                let CompositeInnerType::Func(ty) = &self.types[self.functions[index] as usize].composite_type.inner
                else {
                    unreachable!("a function of a valid module has a function type")
                };
                match declared {
                    Some(Extern::Func(signature)) => declared_function(signature, ty, crossings),
                    _ => plain_function(ty),
                }
            }
            ExternalKind::Global => {
                let GlobalType { content_type, mutable, .. } = self.globals[index];
                let value = match declared {
                    Some(Extern::Global { ty, .. }) => crossings.of(&ty.shape, &mut [content_type].into_iter()),
                    _ => Crossing::plain(content_type),
                };
                Item::Global { value, mutable }
            }
            ExternalKind::Memory => Item::Memory,
            ExternalKind::Table => Item::Table,
            ExternalKind::Tag => Item::Tag,
        }
    }
}

fn declared_function(signature: &Signature, ty: &FuncType, crossings: &mut Crossings) -> Item {
    let (values, mut params) = (&mut ty.params().iter().copied(), Vec::new());
    let result = match &signature.result.shape {
        shape @ Shape::Indirect { .. } => {
            params.push(("$result".to_owned(), crossings.of(shape, values)));
            Crossing::Tuple { items: Vec::new() }
        }
        shape => crossings.of(shape, &mut ty.results().iter().copied()),
    };
    params.extend(signature.params.iter().map(|param| (param.name.clone(), crossings.of(&param.ty.shape, values))));
    Item::Function { params, result }
}

fn plain_function(ty: &FuncType) -> Item {
    let params = ty.params().iter().enumerate().map(|(index, &ty)| (format!("arg{index}"), Crossing::plain(ty)));
    let result = match ty.results() {
        &[only] => Crossing::plain(only),
        results => Crossing::Tuple { items: results.iter().copied().map(Crossing::plain).collect() },
    };
    Item::Function { params: params.collect(), result }
}
