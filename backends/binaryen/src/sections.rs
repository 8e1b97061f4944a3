//! Edits to a module's sections on its way into and out of Binaryen.

use crate::ItemKind;
use reed_mir::{self as mir, Item};
use std::collections::VecDeque;
use std::ops::Range;
use wasm_encoder::{NameSection, Section};
use wasmparser::{BinaryReader, Imports, Parser, Payload, TypeRef};

const HEADER: usize = wasm_encoder::Module::HEADER.len();

/// Each section of a well-formed module, with the bytes that it spans, its id and size included.
fn sections(wasm: &[u8]) -> impl Iterator<Item = (Payload<'_>, Range<usize>)> {
    let mut start = HEADER;
    Parser::new(0).parse_all(wasm).flatten().filter_map(move |payload| {
        let end = payload.as_section()?.1.end;
        Some((payload, std::mem::replace(&mut start, end)..end))
    })
}

/// The module without the custom sections at its end, other than the names. Binaryen would rewrite some of them.
pub(crate) fn without_custom_sections(wasm: &[u8]) -> Vec<u8> {
    let (mut known_end, mut names) = (HEADER, 0..0);
    for (payload, span) in sections(wasm) {
        match payload {
            Payload::CustomSection(section) if section.name() == "name" => names = span,
            Payload::CustomSection(_) => {}
            _ => (known_end, names) = (span.end, 0..0),
        }
    }
    [&wasm[..known_end], &wasm[names]].concat()
}

/// The module with only those parts of its name section that Binaryen reads. It prints a warning for any other.
pub(crate) fn without_label_names(wasm: &[u8]) -> Vec<u8> {
    let mut result = wasm[..HEADER].to_vec();
    for (payload, span) in sections(wasm) {
        match payload {
            Payload::CustomSection(section) if section.name() == "name" => {
                let (mut reader, mut names) = (BinaryReader::new(section.data(), 0), NameSection::new());
                while let (Ok(id), Ok(mut part)) = (reader.read_u8(), reader.read_reader()) {
                    if let (0..=2 | 4..=11, Ok(bytes)) = (id, part.read_bytes(part.bytes_remaining())) {
                        names.raw(id, bytes);
                    }
                }
                names.append_to(&mut result);
            }
            _ => result.extend(&wasm[span]),
        }
    }
    result
}

/// The module without its data count section, which Binaryen writes whether or not the code needs it.
pub(crate) fn without_data_count(wasm: &[u8]) -> Option<Vec<u8>> {
    let (_, span) = sections(wasm).find(|(payload, _)| matches!(payload, Payload::DataCountSection { .. }))?;
    Some([&wasm[..span.start], &wasm[span.end..]].concat())
}

/// Binaryen groups imports by kind. Interleaving them as `source` does changes no index and no offset.
pub(crate) fn restore_import_order(wasm: &mut [u8], source: &mir::Module) -> Option<()> {
    let section = Parser::new(0).parse_all(wasm).find_map(|payload| match payload {
        Ok(Payload::ImportSection(section)) => Some(section),
        _ => None,
    })?;
    let end = section.range().end;
    let entries: Vec<_> = section.into_iter_with_offsets().collect::<Result<_, _>>().ok()?;
    let ends = entries.iter().skip(1).map(|&(start, _)| start).chain([end]);
    let mut by_kind: [VecDeque<&[u8]>; 5] = Default::default();
    for ((start, entry), end) in entries.iter().zip(ends) {
        let Imports::Single(_, import) = entry else { return None };
        let kind = match import.ty {
            TypeRef::Func(_) | TypeRef::FuncExact(_) => ItemKind::Function,
            TypeRef::Table(_) => ItemKind::Table,
            TypeRef::Memory(_) => ItemKind::Memory,
            TypeRef::Global(_) => ItemKind::Global,
            TypeRef::Tag(_) => ItemKind::Tag,
        };
        by_kind[kind as usize].push_back(&wasm[*start..end]);
    }
    let mut ordered: Vec<&[u8]> = Vec::new();
    for import in &source.imports {
        ordered.extend(by_kind[kind_of(import.item) as usize].pop_front());
    }
    // A pass that the user chose may have added imports.
    ordered.extend(by_kind.into_iter().flatten());
    let (start, ordered) = (entries.first()?.0, ordered.concat());
    wasm[start..end].copy_from_slice(&ordered);
    Some(())
}

fn kind_of(item: Item) -> ItemKind {
    match item {
        Item::Func(_) => ItemKind::Function,
        Item::Table(_) => ItemKind::Table,
        Item::Memory(_) => ItemKind::Memory,
        Item::Global(_) => ItemKind::Global,
        Item::Tag(_) => ItemKind::Tag,
    }
}
