//! Source maps, with which a browser's debugger steps through the source.

use reed_diag::LineColumn;
use reedc_core::{Compiled, relative_url};
use sourcemap::SourceMapBuilder;
use wasm_encoder::{CustomSection, Encode, Section};

/// The module with a link to a map called `map_name` in its folder, and that map, which holds the source text too.
/// Only under [`Options::all_sites`](reedc_core::Options::all_sites) is every instruction in it.
pub fn with_source_map(compiled: &Compiled, map_name: &str) -> (Vec<u8>, Vec<u8>) {
    let mut builder = SourceMapBuilder::new(None);
    let mut previous = None;
    for site in &compiled.sites {
        let place = compiled.source_line(site).map(|(source, line)| (&*source.path, line, site.position.column));
        if std::mem::replace(&mut previous, place) == place {
            continue;
        }
        // A module is one line whose columns are byte offsets.
        let Some((path, line, column)) = place else {
            builder.add_raw(0, site.offset, 0, 0, None, None, false);
            continue;
        };
        let (id, file) = (builder.add_source(path), compiled.program.source_file(path));
        if !builder.has_source_contents(id) {
            builder.set_source_contents(id, file.map(|file| file.text()));
        }
        let in_utf16 = file.map(|file| file.utf16_position(file.offset(LineColumn { line, column })).character);
        let column = in_utf16.unwrap_or(column.saturating_sub(1));
        builder.add_raw(0, site.offset, line - 1, column, Some(id), None, false);
    }
    let mut map = Vec::new();
    builder.into_sourcemap().to_writer(&mut map).expect("a vector takes any data");

    let (mut module, mut url) = (compiled.bytes.clone(), Vec::new());
    relative_url(map_name).encode(&mut url);
    CustomSection { name: "sourceMappingURL".into(), data: url.into() }.append_to(&mut module);
    (module, map)
}
