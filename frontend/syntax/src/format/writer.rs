//! Steps through the tokens of the source, and turns them into layout instructions.

use std::collections::VecDeque;

use reed_diag::TextRange;

use super::comment::Comment;
use super::printer::{Gap, Op, Printer, Style, UNBOUNDED, width_of};
use crate::{IdentId, Tree};

pub(super) struct Writer<'a> {
    pub(super) tree: &'a Tree,
    pub(super) text: &'a str,
    /// Where the next token starts.
    pub(super) at: usize,
    /// The comments before that token that are not written yet.
    pub(super) comments: VecDeque<Comment>,
    /// Whether an empty line comes directly before that token.
    pub(super) blank_before: bool,
    /// The last byte written, or a space after any kind of gap.
    pub(super) last: u8,
    /// Whether no token or comment has had a line since an opening bracket.
    pub(super) after_opener: bool,
    ops: Vec<Op>,
    groups: Vec<Group>,
    /// The width of all `ops` on one line.
    width: usize,
    printer: Printer<'a>,
}

/// A group that is not closed yet.
struct Group {
    open: usize,
    style: Style,
    width_before: usize,
    multiline: bool,
}

impl<'a> Writer<'a> {
    /// A writer for the items of `tree`. `start` is 0, or the end of the item before them.
    pub(super) fn new(tree: &'a Tree, start: u32) -> Self {
        let text = tree.source().text();
        let mut writer = Self {
            tree,
            text,
            at: start as usize,
            comments: VecDeque::new(),
            blank_before: false,
            last: b' ',
            after_opener: false,
            ops: Vec::new(),
            groups: Vec::new(),
            width: 0,
            printer: Printer::new(text, start > 0),
        };
        writer.read_gap();
        writer
    }

    /// The text of the items, and if it `ends_file`, of the comments after them.
    pub(super) fn file(mut self, ends_file: bool) -> String {
        for item in self.tree.items() {
            self.new_line();
            self.item(item);
            self.printer.print(&self.ops);
            self.ops.clear();
        }
        if ends_file {
            self.closing_comments();
            self.printer.print(&self.ops);
        }
        self.printer.finish(ends_file)
    }

    /// Whether the next token starts with `text`.
    pub(super) fn sees(&self, text: &str) -> bool {
        self.text.as_bytes()[self.at..].starts_with(text.as_bytes())
    }

    /// Writes the next token, which is `text`.
    pub(super) fn put(&mut self, text: &str) {
        debug_assert!(self.sees(text), "the formatter expects `{text}` at offset {}", self.at);
        self.put_until((self.at + text.len()) as u32);
    }

    /// Writes the next token, which is `text`, and a space.
    pub(super) fn word(&mut self, text: &str) {
        self.put(text);
        self.space();
    }

    /// Writes the next token, which is `text`, between spaces.
    pub(super) fn spaced(&mut self, text: &str) {
        self.space();
        self.word(text);
    }

    pub(super) fn name(&mut self, name: IdentId) {
        self.put_until(self.tree[name].range.end);
    }

    /// Writes the next token, which ends at `end`.
    pub(super) fn put_until(&mut self, end: u32) {
        self.leading_comments();
        let range = self.skip(end as usize - self.at);
        self.copy(range);
    }

    /// Passes over the next token, which has `length` bytes. The comments on both its sides become one run.
    pub(super) fn skip(&mut self, length: usize) -> TextRange {
        let range = TextRange::new(self.at as u32, (self.at + length) as u32);
        self.at += length;
        self.read_gap();
        range
    }

    /// Passes over the next token if it is `text`.
    pub(super) fn skip_optional(&mut self, text: &str) -> bool {
        let found = self.sees(text);
        if found {
            self.skip(text.len());
        }
        found
    }

    /// Writes source text.
    pub(super) fn copy(&mut self, range: TextRange) {
        let text = &self.text[range.bytes()];
        let (first, last) = (text.as_bytes()[0], text.as_bytes()[text.len() - 1]);
        // `& &x`, `? ?T` and `1. ..2` would be other tokens without their space.
        if first == self.last && matches!(first, b'&' | b'?' | b'.') {
            self.push(Op::Space);
        }
        let line_end = if matches!(last, b'"' | b'#' | b'/') { text.find('\n') } else { None };
        let width = width_of(&text[..line_end.unwrap_or(text.len())]) as u32;
        self.push(Op::Text { range, width, multiline: line_end.is_some() });
        (self.last, self.after_opener) = (last, matches!(last, b'(' | b'[' | b'{'));
    }

    /// Adds an instruction, with no regard to comments.
    #[inline]
    pub(super) fn push(&mut self, op: Op) {
        match op {
            Op::Text { width, .. } => self.width += width as usize,
            Op::Space | Op::Realign => (self.width, self.last) = (self.width + 1, b' '),
            Op::Gap(gap) if gap != Gap::Nothing => (self.width, self.last) = (self.width + 1, b' '),
            Op::Comma => (self.width, self.last) = (self.width + 1, b','),
            _ => {}
        }
        let breaks = matches!(op, Op::Gap(Gap::Line) | Op::CommentBreak);
        if (breaks || matches!(op, Op::Text { multiline: true, .. }))
            && let Some(group) = self.groups.last_mut()
        {
            group.multiline = true;
            if breaks {
                group.style = Style::Plain;
            }
        }
        self.ops.push(op);
    }

    pub(super) fn space(&mut self) {
        self.trailing_comments();
        if self.last != b' ' {
            self.push(Op::Space);
        }
    }

    pub(super) fn gap(&mut self, gap: Gap) {
        self.trailing_comments();
        self.push(Op::Gap(gap));
    }

    /// Starts a line, after an empty one if the source has any here.
    pub(super) fn new_line(&mut self) {
        self.gap(Gap::Line);
        self.keep_blank_line();
    }

    /// The space before a `{`, `else` or `catch`.
    pub(super) fn realign(&mut self) {
        self.trailing_comments();
        self.push(Op::Realign);
    }

    /// Writes a group that starts with a token. The comments around it stay outside, so they do not break it.
    pub(super) fn group(&mut self, style: Style, contents: impl FnOnce(&mut Self)) {
        self.leading_comments();
        self.enclose(style, contents);
    }

    /// Writes what follows a `=`, `=>` or `:`.
    pub(super) fn hang(&mut self, contents: impl FnOnce(&mut Self)) {
        self.enclose(Style::Hang, |writer| {
            writer.indented(|writer| {
                writer.gap(Gap::Space);
                contents(writer);
            });
        });
    }

    pub(super) fn indented(&mut self, contents: impl FnOnce(&mut Self)) {
        self.push(Op::Indent);
        contents(self);
        self.push(Op::Dedent);
    }

    fn enclose(&mut self, style: Style, contents: impl FnOnce(&mut Self)) {
        self.groups.push(Group { open: self.ops.len(), style, width_before: self.width, multiline: false });
        self.ops.push(Op::Open { style, width: 0, close: 0 });
        contents(self);
        let group = self.groups.pop().expect("this call opened a group");
        let width = if group.multiline { UNBOUNDED } else { (self.width - group.width_before) as u32 };
        self.ops[group.open] = Op::Open { style: group.style, width, close: self.ops.len() as u32 };
        self.ops.push(Op::Close);
        if let Some(outer) = self.groups.last_mut() {
            outer.multiline |= group.multiline;
        }
    }
}
