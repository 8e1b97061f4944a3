//! Custom sections: names and branch hints move into the MIR, code offsets are dropped, and the rest are copied.

use crate::Parsed;
use crate::types::TypeMap;
use cranelift_entity::{EntityRef, PrimaryMap};
use reed_diag::Diagnostic;
use reed_mir::{Composite, CustomSection, Module, codes, sites};
use rustc_hash::FxHashMap;
use wasmparser::{BranchHintSectionReader, KnownCustom, Name, NameMap, NameSectionReader, Payload};

/// What custom sections say about code, by function index.
#[derive(Default)]
pub struct Extras<'a> {
    /// Names by local index.
    pub locals: FxHashMap<u32, FxHashMap<u32, &'a str>>,
    /// Whether a branch is likely to be taken, by its offset in the function.
    pub hints: FxHashMap<u32, FxHashMap<usize, bool>>,
    pub notices: Vec<Diagnostic>,
}

/// Reads the custom sections of a module whose items are all there.
pub fn read<'a>(module: &mut Module, types: &TypeMap, sections: &[Payload<'a>]) -> Extras<'a> {
    let mut extras = Extras::default();
    let mut dropped = Vec::new();
    for section in sections {
        let Payload::CustomSection(section) = section else { continue };
        let name = section.name();
        let read = match section.as_known() {
            KnownCustom::Name(names) => read_names(module, types, &mut extras, names),
            KnownCustom::BranchHints(hints) => read_hints(&mut extras, hints),
            _ if holds_code_offsets(name) => {
                dropped.push(format!("`{}`", name.escape_debug()));
                continue;
            }
            _ => {
                module.custom_sections.push(CustomSection { name: name.into(), bytes: section.data().into() });
                continue;
            }
        };
        // Engines run a module whatever its custom sections hold.
        if let Err(error) = read {
            let message = format!("dropped the malformed part of the custom section `{name}`: {}", error.message());
            extras.notices.push(Diagnostic::warning(codes::SECTION_DROPPED, message));
        }
    }
    if !dropped.is_empty() {
        let message = format!("dropped the custom sections that describe the code by offset: {}", dropped.join(", "));
        extras.notices.push(Diagnostic::warning(codes::SECTION_DROPPED, message));
    }
    extras
}

fn holds_code_offsets(name: &str) -> bool {
    [".debug_", "reloc.", "metadata.code."].iter().any(|prefix| name.starts_with(prefix))
        || ["linking", "sourceMappingURL", "external_debug_info", sites::SITES_SECTION].contains(&name)
}

fn read_hints(extras: &mut Extras, section: BranchHintSectionReader) -> Parsed<()> {
    for func in section {
        let func = func?;
        let hints = func.hints.into_iter().map(|hint| hint.map(|hint| (hint.func_offset as usize, hint.taken)));
        extras.hints.insert(func.func, hints.collect::<Parsed<_>>()?);
    }
    Ok(())
}

fn read_names<'a>(
    module: &mut Module,
    types: &TypeMap,
    extras: &mut Extras<'a>,
    names: NameSectionReader<'a>,
) -> Parsed<()> {
    for subsection in names {
        match subsection? {
            Name::Module { name, .. } => module.name = name.into(),
            Name::Function(names) => name_items(names, &mut module.funcs, |item| &mut item.name)?,
            Name::Table(names) => name_items(names, &mut module.tables, |item| &mut item.name)?,
            Name::Memory(names) => name_items(names, &mut module.memories, |item| &mut item.name)?,
            Name::Global(names) => name_items(names, &mut module.globals, |item| &mut item.name)?,
            Name::Element(names) => name_items(names, &mut module.elems, |item| &mut item.name)?,
            Name::Data(names) => name_items(names, &mut module.data, |item| &mut item.name)?,
            Name::Tag(names) => name_items(names, &mut module.tags, |item| &mut item.name)?,
            Name::Type(names) => each_name(names, |index, name| {
                offer(types.get(index).map(|ty| &mut module.types[ty].name), name);
            })?,
            Name::Field(by_type) => {
                for names in by_type {
                    let names = names?;
                    let composite = types.get(names.index).map(|ty| &mut module.types[ty].composite);
                    let Some(Composite::Struct(fields)) = composite else { continue };
                    each_name(names.names, |index, name| {
                        offer(fields.get_mut(index as usize).map(|it| &mut it.name), name)
                    })?;
                }
            }
            Name::Local(by_func) => {
                for names in by_func {
                    let names = names?;
                    let locals = extras.locals.entry(names.index).or_default();
                    each_name(names.names, |index, name| _ = locals.insert(index, name))?;
                }
            }
            Name::Label(_) | Name::Unknown { .. } => {}
        }
    }
    Ok(())
}

fn name_items<K: EntityRef, V>(
    names: NameMap,
    items: &mut PrimaryMap<K, V>,
    field: fn(&mut V) -> &mut String,
) -> Parsed<()> {
    let items = items.values_mut().into_slice();
    each_name(names, |index, name| offer(items.get_mut(index as usize).map(field), name))
}

fn each_name<'a>(names: NameMap<'a>, mut visit: impl FnMut(u32, &'a str)) -> Parsed<()> {
    names.into_iter().try_for_each(|naming| naming.map(|naming| visit(naming.index, naming.name)))
}

/// The first name counts, which matters where equivalent types have become one.
fn offer(place: Option<&mut String>, name: &str) {
    if let Some(place) = place.filter(|place| place.is_empty()) {
        name.clone_into(place);
    }
}
