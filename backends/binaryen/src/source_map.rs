//! Follows instructions through Binaryen, which moves code even when it runs no pass.
//!
//! The source map that goes in gives the instruction of site `n` the line `n + 1`, and all else line 0.

use reed_mir::CodeSite;
use sourcemap::vlq::{generate_vlq_segment, parse_vlq_segment};

/// The source map for sites in order of offset; empty if there are none.
pub(crate) fn encode(sites: &[CodeSite]) -> String {
    let mut segments = Vec::with_capacity(2 * sites.len());
    let mut previous = (0, 0);
    let mut map = |offset: i64, line: i64| {
        segments.extend(generate_vlq_segment(&[offset - previous.0, 0, line - previous.1, 0]));
        previous = (offset, line);
    };
    for (line, (index, site)) in (1..).zip(sites.iter().enumerate()) {
        map(site.offset.into(), line);
        if sites.get(index + 1).is_none_or(|next| next.offset > site.offset + 1) {
            map(i64::from(site.offset) + 1, 0);
        }
    }
    if segments.is_empty() {
        String::new()
    } else {
        format!(r#"{{"sources":["mir"],"mappings":"{}"}}"#, segments.join(","))
    }
}

/// The sites at their offsets in the module that Binaryen wrote with `map`. Some may be gone, and some repeated.
pub(crate) fn decode(map: &[u8], sites: &[CodeSite]) -> Vec<CodeSite> {
    let map = String::from_utf8_lossy(map);
    let mappings = map.rsplit('"').nth(1).unwrap_or_default();
    let (mut offset, mut line) = (0, 0);
    let mut moved: Vec<CodeSite> = Vec::new();
    for segment in mappings.split(',').filter_map(|segment| parse_vlq_segment(segment).ok()) {
        offset += segment[0];
        // Some expressions are written as no bytes at all, and the offset belongs to the one that follows.
        moved.pop_if(|last| i64::from(last.offset) == offset);
        if let Some(step) = segment.get(2) {
            line += step;
            let site = usize::try_from(line - 1).ok().and_then(|index| sites.get(index));
            moved.extend(site.map(|&site| CodeSite { offset: offset as u32, ..site }));
        }
    }
    moved
}
