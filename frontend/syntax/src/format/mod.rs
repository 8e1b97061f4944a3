//! The formatter.
//!
//! A walk of the tree ([`item`], [`expr`], [`control`], [`ty`]) steps through the source's own tokens with a
//! [`Writer`], which carries the comments between them along. That gives a flat list of layout instructions, from which
//! the [`Printer`](printer::Printer) picks the line breaks. Only optional commas and empty statements come or go.

mod comment;
mod control;
mod expr;
mod item;
mod list;
mod printer;
mod ty;
mod writer;

use std::sync::Arc;

use rayon::prelude::*;
use reed_diag::{Diagnostic, FileId, SourceFile};

use self::writer::Writer;
use crate::{Interner, parse};

/// The file in the standard layout, with the byte order mark and line endings that it was saved with; or its syntax
/// errors.
///
/// Like [`parse`], it works on the current `rayon` pool, and needs the stack that [`MAX_NESTING`](crate::MAX_NESTING)
/// states.
pub fn format(file: FileId, source: &Arc<SourceFile>) -> Result<String, Vec<Diagnostic>> {
    let ast = parse(file, source, &mut Interner::new());
    if !ast.diagnostics.is_empty() {
        return Err(ast.diagnostics);
    }
    // Each tree's text starts where the last item before it ends, so a comment there has one owner.
    let mut end = 0;
    let mut parts = Vec::new();
    for tree in &ast.trees {
        parts.push((tree, end, parts.len() + 1 == ast.trees.len()));
        end = tree.items().last().map_or(end, |item| item.range.end);
    }
    let write = |&(tree, start, is_last)| Writer::new(tree, start).file(is_last);
    let texts: Vec<String> = parts.par_iter().with_max_len(1).map(write).collect();
    Ok(source.as_saved(texts.concat()))
}
