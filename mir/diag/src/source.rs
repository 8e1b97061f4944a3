//! Source files and positions in them.
//!
//! A file's text is normalised once: no byte order mark, and `\n` for `\r\n` or `\r`. Every offset refers to that
//! text, so nothing downstream can tell how the file was saved.

use std::fmt;
use std::ops::Index;
use std::sync::Arc;

use crate::rank::Rank;
use crate::{FileId, Span, TextRange};

/// The largest source file: 1 GiB.
pub const MAX_SOURCE_BYTES: usize = 1 << 30;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// A position as people read it. Both numbers start at 1, and the column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LineColumn {
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

/// A position as editors send it. Both numbers start at 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Utf16Position {
    /// The line.
    pub line: u32,
    /// The UTF-16 code units before the position on its line.
    pub character: u32,
}

/// Why some bytes are not a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceError {
    /// There are more than [`MAX_SOURCE_BYTES`].
    TooLarge,
    /// They stop being UTF-8 at this position.
    InvalidUtf8(LineColumn),
}

impl fmt::Display for SourceError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => f.write_str("the file is larger than the limit of 1 GiB"),
            Self::InvalidUtf8(at) => write!(f, "invalid UTF-8 at line {}, column {}", at.line, at.column),
        }
    }
}

impl std::error::Error for SourceError {}

/// A file's path and normalised text, indexed so that any offset becomes a position in constant time.
#[derive(Debug)]
pub struct SourceFile {
    path: String,
    text: String,
    saved_with_mark: bool,
    saved_with_crlf: bool,
    line_starts: Vec<u32>,
    line_breaks: Rank,
    /// Every byte of a character but its first.
    continuation_bytes: Rank,
    /// The characters that take two UTF-16 code units.
    surrogate_pairs: Rank,
}

impl SourceFile {
    /// A file with this text. `path` is only ever shown.
    ///
    /// # Panics
    ///
    /// If the text has 4 GiB or more. [`SourceFile::from_bytes`] is for input of unknown size.
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Self {
        let mut text = text.into();
        assert!(u32::try_from(text.len()).is_ok(), "offsets in a source file have 32 bits");
        let saved_with_mark = text.starts_with(BYTE_ORDER_MARK);
        if saved_with_mark {
            text.remove(0);
        }
        let has_return = text.contains('\r');
        let saved_with_crlf = has_return && text.contains("\r\n");
        if has_return {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        let after_breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1);
        let line_starts: Vec<u32> = std::iter::once(0).chain(after_breaks).collect();
        Self {
            path: path.into(),
            saved_with_mark,
            saved_with_crlf,
            line_breaks: Rank::new(line_starts[1..].iter().map(|&start| start as usize - 1)),
            continuation_bytes: Rank::new(non_ascii_bytes(&text).filter(|&at| text.as_bytes()[at] < 0xC0)),
            surrogate_pairs: Rank::new(non_ascii_bytes(&text).filter(|&at| text.as_bytes()[at] >= 0xF0)),
            line_starts,
            text,
        }
    }

    /// A file with these bytes, if they are UTF-8 and within the size limit.
    pub fn from_bytes(path: impl Into<String>, bytes: Vec<u8>) -> Result<Self, SourceError> {
        if bytes.len() > MAX_SOURCE_BYTES {
            return Err(SourceError::TooLarge);
        }
        String::from_utf8(bytes).map(|text| Self::new(path, text)).map_err(|error| {
            let valid = Self::new("", String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]));
            SourceError::InvalidUtf8(valid.line_column(valid.end()))
        })
    }

    /// The path that messages show.
    #[inline]
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The normalised text.
    #[inline]
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text of `range`.
    #[inline]
    pub fn slice(&self, range: TextRange) -> &str {
        &self.text[range.bytes()]
    }

    /// The offset after the last byte.
    #[inline]
    pub fn end(&self) -> u32 {
        self.text.len() as u32
    }

    /// Gives normalised `text` the byte order mark and line endings of this file, for tools that write it back.
    pub fn as_saved(&self, mut text: String) -> String {
        if self.saved_with_mark {
            text.insert(0, BYTE_ORDER_MARK);
        }
        if self.saved_with_crlf { text.replace('\n', "\r\n") } else { text }
    }

    /// A hash of the normalised text that is the same on every machine. It notices edits, but is not cryptographic.
    pub fn content_hash(&self) -> u64 {
        let mix = |hash: u64, word: [u8; 8]| {
            (hash ^ u64::from_le_bytes(word)).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29)
        };
        let (words, rest) = self.text.as_bytes().as_chunks();
        let mut last = [0; 8];
        last[..rest.len()].copy_from_slice(rest);
        mix(mix(words.iter().copied().fold(0, mix), last), u64::from(self.end()).to_le_bytes())
    }

    /// The position of `offset`.
    #[inline]
    pub fn line_column(&self, offset: u32) -> LineColumn {
        let offset = offset.min(self.end());
        let line = self.line_breaks.count_below(offset);
        let start = self.line_starts[line as usize];
        LineColumn { line: line + 1, column: offset - start - self.continuation_bytes.count_between(start, offset) + 1 }
    }

    /// The bytes of a line, counted from 1, without its line break.
    pub fn line_range(&self, line: u32) -> Option<TextRange> {
        let start = *self.line_starts.get(line.checked_sub(1)? as usize)?;
        Some(TextRange::new(start, self.line_starts.get(line as usize).map_or(self.end(), |next| next - 1)))
    }

    /// The text of a line, counted from 1, without its line break.
    pub fn line_text(&self, line: u32) -> Option<&str> {
        self.line_range(line).map(|range| self.slice(range))
    }

    /// The offset of a position, or of the end of its line or of the file if it lies beyond.
    pub fn offset(&self, position: LineColumn) -> u32 {
        self.first_in_line(position.line, |offset| self.line_column(offset).column >= position.column)
    }

    /// The position of `offset` in UTF-16 code units.
    pub fn utf16_position(&self, offset: u32) -> Utf16Position {
        let LineColumn { line, column } = self.line_column(offset);
        let pairs = self.surrogate_pairs.count_between(self.line_starts[line as usize - 1], offset);
        Utf16Position { line: line - 1, character: column - 1 + pairs }
    }

    /// The offset of a UTF-16 position, or of the end of its line or of the file if it lies beyond.
    pub fn utf16_offset(&self, position: Utf16Position) -> u32 {
        let line = position.line.saturating_add(1);
        self.first_in_line(line, |offset| self.utf16_position(offset).character >= position.character)
    }

    /// Finds by bisection the first character boundary of `line` that has `reached` a column.
    fn first_in_line(&self, line: u32, reached: impl Fn(u32) -> bool) -> u32 {
        let Some(TextRange { mut start, mut end }) = self.line_range(line) else { return self.end() };
        while start < end {
            let middle = self.text.floor_char_boundary(start.midpoint(end) as usize);
            if reached(middle as u32) {
                end = middle as u32;
            } else {
                start = self.text.ceil_char_boundary(middle + 1) as u32;
            }
        }
        start
    }
}

/// The offsets of the bytes that are not ASCII, skipping plain stretches a block at a time.
fn non_ascii_bytes(text: &str) -> impl Iterator<Item = usize> {
    const BLOCK: usize = 256;
    let blocks = text.as_bytes().chunks(BLOCK).enumerate().filter(|(_, block)| !block.is_ascii());
    blocks.flat_map(|(n, block)| (0..block.len()).filter(|&at| !block[at].is_ascii()).map(move |at| n * BLOCK + at))
}

/// The files of one compilation. Clones share the files.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    files: Vec<Arc<SourceFile>>,
}

impl SourceMap {
    /// A map with no files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file. Ids count up from 0.
    pub fn add(&mut self, file: impl Into<Arc<SourceFile>>) -> FileId {
        self.files.push(file.into());
        FileId(self.files.len() as u32 - 1)
    }

    /// The file with this id, if there is one.
    #[inline]
    pub fn get(&self, id: FileId) -> Option<&Arc<SourceFile>> {
        self.files.get(id.index())
    }

    /// The files, in the order of their ids.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (FileId, &Arc<SourceFile>)> {
        self.files.iter().enumerate().map(|(index, file)| (FileId(index as u32), file))
    }

    /// The number of files, which is also the next file's id.
    pub fn len(&self) -> usize {
        self.files.len()
    }

    /// Whether there are no files.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// The text of `span`.
    pub fn slice(&self, span: Span) -> &str {
        self[span.file].slice(span.range())
    }
}

impl Index<FileId> for SourceMap {
    type Output = SourceFile;

    #[inline]
    fn index(&self, id: FileId) -> &SourceFile {
        &self.files[id.index()]
    }
}
