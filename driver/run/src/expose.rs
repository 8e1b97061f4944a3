//! Gives the host a handle on a module's start function and tags, by exporting them.
//!
//! A start function that fails leaves no instance to read the panic from, so the host calls it instead. A tag must be
//! exported for the host to tell which one an exception has.

use std::borrow::Cow;
use std::ops::Range;

use wasm_encoder::{Encode, ExportKind, RawSection, Section, SectionId};
use wasmparser::{Parser, Payload, TypeRef};

/// The export that the start function becomes.
pub(crate) const START: &str = reed_mir::names::HOST_START;

/// The export that a tag becomes.
pub(crate) fn tag(index: u32) -> String {
    format!("__reed_host_tag_{index}")
}

/// A module with more exports.
pub(crate) struct Exposed<'a> {
    pub wasm: Cow<'a, [u8]>,
    pub tags: u32,
    /// How far the code has moved.
    pub shift: isize,
}

pub(crate) fn expose(wasm: &[u8]) -> wasmparser::Result<Exposed<'_>> {
    let (mut tags, mut start) = (0, None);
    let (mut count, mut entries) = (0, 0..0);
    // The export and start sections, which are neighbours but for custom sections. The engine needs none of those.
    let mut replaced: Option<Range<usize>> = None;
    let mut section_start = wasm_encoder::Module::HEADER.len();
    for payload in Parser::new(0).parse_all(wasm) {
        let payload = payload?;
        let Some((_, contents)) = payload.as_section() else { continue };
        match payload {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    tags += u32::from(matches!(import?.ty, TypeRef::Tag(_)));
                }
            }
            Payload::TagSection(defined) => defined.into_iter().try_for_each(|tag| tag.map(|_| tags += 1))?,
            Payload::ExportSection(exports) => {
                (count, entries) = (exports.count(), exports.original_position()..contents.end);
                replaced = Some(section_start..contents.end);
            }
            Payload::StartSection { func, .. } => {
                start = Some(func);
                replaced = Some(replaced.map_or(section_start, |exports| exports.start)..contents.end);
            }
            Payload::CodeSectionStart { .. } => break,
            _ => {}
        }
        section_start = contents.end;
    }
    let Some(replaced) = replaced.filter(|_| tags > 0 || start.is_some()) else {
        return Ok(Exposed { wasm: wasm.into(), tags: 0, shift: 0 });
    };

    let mut exports = Vec::new();
    count.saturating_add(tags + u32::from(start.is_some())).encode(&mut exports);
    exports.extend(&wasm[entries]);
    let start = start.map(|func| (START.to_owned(), ExportKind::Func, func));
    for (name, kind, index) in (0..tags).map(|index| (tag(index), ExportKind::Tag, index)).chain(start) {
        name.encode(&mut exports);
        kind.encode(&mut exports);
        index.encode(&mut exports);
    }
    let mut exposed = wasm[..replaced.start].to_vec();
    RawSection { id: SectionId::Export.into(), data: &exports }.append_to(&mut exposed);
    let shift = exposed.len() as isize - replaced.end as isize;
    exposed.extend(&wasm[replaced.end..]);
    Ok(Exposed { wasm: exposed.into(), tags, shift })
}
