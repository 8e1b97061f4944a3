//! Places the comments between two tokens.
//!
//! Comments that end a line stay after the token before them, or on a line of their own, as they were. The others stay
//! directly before the next token. Output keeps each comment in its class, which is what makes formatting idempotent.

use reed_diag::TextRange;

use super::printer::{Gap, Op};
use super::writer::Writer;
use crate::lexer::{comment_end, is_space};

#[derive(Clone, Copy)]
pub(super) struct Comment {
    range: TextRange,
    starts_line: bool,
    ends_line: bool,
    blank_before: bool,
}

impl Writer<'_> {
    /// Moves to the next token, and queues the comments before it.
    pub(super) fn read_gap(&mut self) {
        let (bytes, queued) = (self.text.as_bytes(), self.comments.len());
        let mut breaks = usize::from(self.at == 0);
        loop {
            while let Some(&byte) = bytes.get(self.at).filter(|&&byte| is_space(byte)) {
                breaks += usize::from(byte == b'\n');
                self.at += 1;
            }
            if self.comments.len() > queued
                && let Some(previous) = self.comments.back_mut()
            {
                previous.ends_line = breaks > 0 || self.at == bytes.len();
            }
            self.blank_before = breaks > 1;
            let Some(end) = comment_end(bytes, self.at) else { return };
            let range = TextRange::new(self.at as u32, end as u32);
            let starts_line = self.comments.back().map_or(breaks > 0, |previous| previous.ends_line);
            self.comments.push_back(Comment { range, starts_line, ends_line: false, blank_before: self.blank_before });
            (self.at, breaks) = (end, 0);
        }
    }

    /// How many comments there are up to the end of a line, if the next token does not come first.
    fn line_of_comments(&self) -> Option<usize> {
        self.comments.iter().position(|comment| comment.ends_line).map(|last| last + 1)
    }

    /// Whether a comment before the next token ends its line.
    pub(super) fn has_line_comment(&self) -> bool {
        self.line_of_comments().is_some()
    }

    fn write_line_of_comments(&mut self, count: usize) {
        for _ in 0..count {
            if let Some(comment) = self.comments.pop_front() {
                self.push(Op::Comment(comment.range));
            }
        }
        self.push(Op::CommentBreak);
        self.last = b' ';
    }

    /// Writes the comments that end the line of the last token.
    #[inline]
    pub(super) fn trailing_comments(&mut self) {
        if self.comments.front().is_some_and(|first| !first.starts_line)
            && let Some(count) = self.line_of_comments()
        {
            self.write_line_of_comments(count);
        }
    }

    /// Writes all the comments before the next token.
    #[inline]
    pub(super) fn leading_comments(&mut self) {
        if !self.comments.is_empty() {
            if self.has_line_comment() {
                self.whole_lines_of_comments();
                self.keep_blank_line();
            }
            self.inline_comments();
            if self.last == b'/' && !matches!(self.text.as_bytes()[self.at], b',' | b';' | b')' | b']') {
                self.push(Op::Space);
            }
        }
    }

    /// Writes the comments before a closing bracket that will start a line.
    pub(super) fn closing_comments(&mut self) {
        if let Some(last) = self.comments.back_mut() {
            last.ends_line = true;
            self.gap(Gap::Line);
            self.whole_lines_of_comments();
        }
    }

    fn whole_lines_of_comments(&mut self) {
        self.trailing_comments();
        while let Some(count) = self.line_of_comments() {
            self.push(Op::CommentBreak);
            self.keep_blank_line();
            self.write_line_of_comments(count);
            self.after_opener = false;
        }
    }

    /// Writes the comments before the next token, if none of them ends a line.
    pub(super) fn inline_comments(&mut self) {
        if !self.has_line_comment() {
            while let Some(comment) = self.comments.pop_front() {
                if !matches!(self.last, b' ' | b'(' | b'[') {
                    self.push(Op::Space);
                }
                self.copy(comment.range);
            }
        }
    }

    /// Keeps an empty line before the next comment or token, except next to the inside of a bracket.
    pub(super) fn keep_blank_line(&mut self) {
        let before_token = self.blank_before && !matches!(self.text.as_bytes().get(self.at), Some(b')' | b']' | b'}'));
        if !self.after_opener && self.comments.front().map_or(before_token, |comment| comment.blank_before) {
            self.push(Op::BlankLine);
        }
    }
}
