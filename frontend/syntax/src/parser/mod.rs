//! A recursive-descent parser that always yields a tree.
//!
//! A large file is cut where an item seems to end, and the pieces are lexed and parsed in parallel. A piece that starts
//! between items and parses without error also ends between items, so by induction every cut up to the first piece with
//! an error was right. From that piece on, the file is parsed as one. The cuts depend on the text alone.

mod control;
mod cursor;
mod expr;
mod item;
mod recover;
mod stmt;
mod ty;

use std::sync::Arc;

use rayon::prelude::*;
use reed_diag::{Diagnostic, FileId, SourceFile, TextRange};

use self::cursor::Parser;
use crate::lexer::is_space;
use crate::{Ast, Interner, Tree};

/// How deeply brackets, blocks, types and prefix operators may nest.
///
/// Parsing to this depth takes about 2 MiB of stack in an optimised build, and 32 MiB is enough for any build.
pub const MAX_NESTING: u32 = 2048;

/// The size from which a piece ends at the next chance: small enough that its tokens and nodes stay in the cache.
const PIECE_BYTES: usize = 48 * 1024;

/// Parses a file, on the current `rayon` pool if it is large, and adds its names to `names`.
pub fn parse(file: FileId, source: &Arc<SourceFile>, names: &mut Interner) -> Ast {
    join(parse_pieces(file, source), names)
}

/// Parses several files in parallel, with the same result as [`parse`] on each in turn.
pub fn parse_files(files: &[(FileId, Arc<SourceFile>)], names: &mut Interner) -> Vec<Ast> {
    let files: Vec<_> = files.par_iter().map(|(file, source)| parse_pieces(*file, source)).collect();
    files.into_iter().map(|pieces| join(pieces, names)).collect()
}

/// A tree whose symbols are still its own.
struct Piece {
    tree: Tree,
    names: Interner,
    diagnostics: Vec<Diagnostic>,
}

fn parse_pieces(file: FileId, source: &Arc<SourceFile>) -> Vec<Piece> {
    let parse_range = |range| Parser::new(file, source, range).piece();
    let ranges = cut(source.text());
    if let [whole] = ranges[..] {
        return vec![parse_range(whole)];
    }
    let mut pieces: Vec<Piece> = ranges.par_iter().with_max_len(1).copied().map(parse_range).collect();
    if let Some(doubtful) = pieces[..ranges.len() - 1].iter().position(|piece| !piece.diagnostics.is_empty()) {
        pieces.truncate(doubtful);
        pieces.push(parse_range(TextRange::new(ranges[doubtful].start, source.end())));
    }
    pieces
}

/// Cuts after lines that are not indented and end in `}` or `;`.
fn cut(text: &str) -> Vec<TextRange> {
    let bytes = text.as_bytes();
    let mut ranges = Vec::new();
    let mut start = 0;
    loop {
        let from = bytes.len().min(start + PIECE_BYTES);
        let breaks = || memchr::memchr_iter(b'\n', &bytes[from..]).map(|at| from + at + 1);
        let ends_item = |line: &[u8]| matches!(line, [.., b'}' | b';', b'\n']) && !is_space(line[0]) && line[0] != b'/';
        let last_line = breaks().zip(breaks().skip(1)).find(|&(start, end)| ends_item(&bytes[start..end]));
        let end = last_line.map_or(bytes.len(), |(_, end)| end);
        ranges.push(TextRange::new(start as u32, end as u32));
        if end == bytes.len() {
            return ranges;
        }
        start = end;
    }
}

/// Gives the pieces the symbols of `names`, in source order so that the numbering does not depend on timing.
fn join(pieces: Vec<Piece>, names: &mut Interner) -> Ast {
    let mut ast = Ast { trees: Vec::with_capacity(pieces.len()), diagnostics: Vec::new() };
    for mut piece in pieces {
        let symbols = names.absorb(&piece.names);
        for ident in &mut piece.tree.arenas.idents {
            ident.symbol = symbols[ident.symbol.index()];
        }
        ast.trees.push(piece.tree);
        ast.diagnostics.append(&mut piece.diagnostics);
    }
    ast.diagnostics.sort_by_key(Diagnostic::span);
    ast
}
