//! The name section.

use crate::listing::Code;
use crate::{Unit, limits};
use reed_mir::Composite;
use wasm_encoder::{IndirectNameMap, NameMap, NameSection, Section};

/// Appends the section, unless nothing has a name.
pub(crate) fn append(unit: &Unit, codes: &[Code], bytes: &mut Vec<u8>) {
    let module = unit.module;
    let mut section = NameSection::new();
    macro_rules! subsection {
        ($kind:ident, $names:expr) => {
            if let Some(names) = $names {
                section.$kind(&names);
            }
        };
    }
    if !module.name.is_empty() {
        section.module(shortened(&module.name));
    }
    let fields = (0..).zip(module.types.values()).filter_map(|(index, def)| match &def.composite {
        Composite::Struct(fields) => Some((index, in_order(fields.iter().map(|field| &field.name))?)),
        _ => None,
    });
    let locals = unit.funcs.defined().iter().zip(codes);
    let locals = locals.filter_map(|(&id, code)| Some((unit.funcs.index(id), code.local_names.clone()?)));
    subsection!(functions, in_order(unit.funcs.all().iter().map(|&id| &module.funcs[id].name)));
    subsection!(locals, nested(locals));
    subsection!(types, in_order(module.types.values().map(|def| &def.name)));
    subsection!(tables, in_order(unit.tables.all().iter().map(|&id| &module.tables[id].name)));
    subsection!(memories, in_order(unit.memories.all().iter().map(|&id| &module.memories[id].name)));
    subsection!(globals, in_order(unit.globals.all().iter().map(|&id| &module.globals[id].name)));
    subsection!(elements, in_order(module.elems.values().map(|segment| &segment.name)));
    subsection!(data, in_order(module.data.values().map(|segment| &segment.name)));
    subsection!(fields, nested(fields));
    subsection!(tags, in_order(unit.tags.all().iter().map(|&id| &module.tags[id].name)));
    if !section.as_custom().data.is_empty() {
        section.append_to(bytes);
    }
}

/// The map of the names that are not empty, numbered from 0.
pub(crate) fn in_order(names: impl Iterator<Item = impl AsRef<str>>) -> Option<NameMap> {
    let mut map = NameMap::new();
    for (index, name) in (0..).zip(names).filter(|(_, name)| !name.as_ref().is_empty()) {
        map.append(index, shortened(name.as_ref()));
    }
    (!map.is_empty()).then_some(map)
}

fn nested(maps: impl Iterator<Item = (u32, NameMap)>) -> Option<IndirectNameMap> {
    let mut all: Option<IndirectNameMap> = None;
    maps.for_each(|(index, names)| all.get_or_insert_default().append(index, &names));
    all
}

fn shortened(name: &str) -> &str {
    &name[..name.floor_char_boundary(limits::NAME_BYTES.most)]
}
