//! Between the compiler's data and the protocol's.

use lsp_types::{MarkupContent, MarkupKind, Position, Range};
use reed_diag::{SourceFile, TextRange, Utf16Position};

pub(crate) fn offset(file: &SourceFile, Position { line, character }: Position) -> u32 {
    file.utf16_offset(Utf16Position { line, character })
}

pub(crate) fn text_range(file: &SourceFile, range: Range) -> TextRange {
    let (start, end) = (offset(file, range.start), offset(file, range.end));
    TextRange::new(start.min(end), start.max(end))
}

pub(crate) fn position(file: &SourceFile, offset: u32) -> Position {
    let Utf16Position { line, character } = file.utf16_position(offset);
    Position { line, character }
}

pub(crate) fn range(file: &SourceFile, range: TextRange) -> Range {
    Range::new(position(file, range.start), position(file, range.end))
}

pub(crate) fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

/// Reed code in Markdown, in a fence that nothing in the code can close.
pub(crate) fn code_block(code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}reed\n{code}\n{fence}")
}
