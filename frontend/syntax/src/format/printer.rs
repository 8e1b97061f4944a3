//! Picks line breaks, in the manner of Oppen's and Wadler's pretty printers.
//!
//! A group knows its width on one line, and a decision looks at most one line ahead, so the work is linear.

use reed_diag::TextRange;
use unicode_width::UnicodeWidthStr;

/// The columns that a line should stay within.
const MAX_WIDTH: usize = 100;
const INDENT: usize = 4;
/// Deeper lines are not indented further, so that the output stays in proportion to the input.
const MAX_INDENT: usize = 2 * MAX_WIDTH;

/// The width of a group that cannot be on one line.
pub(super) const UNBOUNDED: u32 = u32::MAX;

/// A layout instruction. Those that depend on a group depend on the innermost.
#[derive(Clone, Copy, Debug)]
pub(super) enum Op {
    /// Source text, and the width of its first line.
    Text {
        range: TextRange,
        width: u32,
        multiline: bool,
    },
    /// A comment among those that end a line. It takes no part in fitting.
    Comment(TextRange),
    Space,
    Comma,
    /// A comma if the group is broken.
    TrailingComma,
    /// A place for a line break.
    Gap(Gap),
    /// The line break that a comment needs. If the layout has none here, the next line is a continuation.
    CommentBreak,
    /// Makes the line break here an empty line.
    BlankLine,
    /// A space, or on a continuation line a break: what goes between a long condition and its `{`.
    Realign,
    /// Indents the lines up to `Dedent`, if the group is broken.
    Indent,
    Dedent,
    /// Starts a group that has this width on one line, and whose `Close` is at index `close`.
    Open {
        style: Style,
        width: u32,
        close: u32,
    },
    Close,
}

/// What stands between two parts of a group that is not broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gap {
    Nothing,
    Space,
    /// A space, also in a broken group while the next part fits the line.
    Fill,
    /// The group is always broken.
    Line,
}

impl Gap {
    pub(super) fn width(self) -> u32 {
        u32::from(self != Gap::Nothing)
    }
}

/// What a group does when it does not fit its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Style {
    /// It breaks.
    Plain,
    /// It leaves the breaking to the groups in it, if the first of their lines fits: `push(Point {`.
    Hug,
    /// It breaks if its contents then fit one line, and otherwise hugs: the value after `=`.
    Hang,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Flat,
    Hugging,
    Broken,
}

#[inline]
pub(super) fn width_of(text: &str) -> usize {
    if text.bytes().all(|byte| byte.is_ascii()) { text.len() } else { text.width() }
}

pub(super) struct Printer<'a> {
    source: &'a str,
    out: String,
    /// Of the open groups, innermost last. The file itself is a broken one.
    modes: Vec<Mode>,
    indent: usize,
    column: usize,
    /// The indentation that the current line got.
    line_indent: usize,
    /// White space is written only once text follows it.
    owed_breaks: usize,
    owed_space: bool,
    /// Whether a line that starts now continues a construct, and is indented once more.
    continues: bool,
    /// Whether the file has any text before this point.
    started: bool,
}

impl<'a> Printer<'a> {
    pub(super) fn new(source: &'a str, started: bool) -> Self {
        Self {
            source,
            out: String::new(),
            modes: vec![Mode::Broken],
            indent: 0,
            column: 0,
            line_indent: 0,
            owed_breaks: 0,
            owed_space: false,
            continues: false,
            started,
        }
    }

    /// The text so far. If it `ends_file`, its last line is ended too.
    pub(super) fn finish(mut self, ends_file: bool) -> String {
        if ends_file && self.started {
            self.out.push('\n');
        }
        self.out
    }

    /// Prints `ops`, in which every group is closed.
    pub(super) fn print(&mut self, ops: &[Op]) {
        for (index, &op) in ops.iter().enumerate() {
            let mode = self.modes[self.modes.len() - 1];
            let broken = mode == Mode::Broken;
            match op {
                Op::Text { range, width, multiline } => {
                    let text = &self.source[range.bytes()];
                    self.write(text, width as usize);
                    self.continues = true;
                    if multiline {
                        self.column = width_of(text.rsplit('\n').next().unwrap_or(text));
                    }
                }
                Op::Comment(range) => self.comment(&self.source[range.bytes()]),
                Op::Space => self.owed_space = true,
                Op::TrailingComma if !broken => {}
                Op::Comma | Op::TrailingComma => self.write(",", 1),
                Op::Gap(Gap::Fill) if self.owed_breaks == 0 && self.fill_fits(&ops[index + 1..]) => {
                    self.owed_space = true;
                }
                Op::Gap(_) if broken => self.break_line(),
                Op::Gap(gap) => self.owed_space |= gap != Gap::Nothing,
                Op::CommentBreak => self.owed_breaks = self.owed_breaks.max(1),
                Op::BlankLine => self.owed_breaks = 2,
                Op::Realign if mode != Mode::Flat && self.line_indent > self.indent => self.break_line(),
                Op::Realign => (self.owed_space, self.continues) = (true, false),
                Op::Indent => self.indent += INDENT * usize::from(broken),
                Op::Dedent => self.indent -= INDENT * usize::from(broken),
                Op::Open { .. } if mode == Mode::Flat => self.modes.push(mode),
                Op::Open { style, width, close } => {
                    let mode = self.choose(style, width as usize, &ops[index + 1..], &ops[close as usize + 1..]);
                    self.modes.push(mode);
                }
                Op::Close => _ = self.modes.pop(),
            }
        }
    }

    fn fill_fits(&self, rest: &[Op]) -> bool {
        self.next_column() + 1 + self.reach(rest) <= MAX_WIDTH
    }

    /// The mode of a group whose contents start `inside`, and which `after` follows.
    fn choose(&mut self, style: Style, width: usize, inside: &[Op], after: &[Op]) -> Mode {
        let (column, whole) = (self.next_column(), width.saturating_add(self.reach(after)));
        if column.saturating_add(whole) <= MAX_WIDTH {
            return Mode::Flat;
        }
        // A hanging group starts with a space, which a break replaces.
        let fits_below = |width: usize| width.saturating_add(self.indent + INDENT - 1) <= MAX_WIDTH;
        if style == Style::Plain || style == Style::Hang && fits_below(whole) {
            return Mode::Broken;
        }
        self.modes.push(Mode::Hugging);
        let head = self.reach(inside);
        self.modes.pop();
        let break_helps = style == Style::Hug || head + self.indent + INDENT - 1 <= MAX_WIDTH;
        if column + head > MAX_WIDTH && break_helps { Mode::Broken } else { Mode::Hugging }
    }

    /// The width of `ops` up to the first place where a line can break. It stops counting beyond a line's width.
    fn reach(&self, ops: &[Op]) -> usize {
        let (mut outer, mut entered, mut total) = (self.modes.len() - 1, 0, 0);
        for &op in ops {
            let can_break = entered > 0 || self.modes[outer] == Mode::Broken;
            match op {
                Op::Text { width, multiline: true, .. } => return total + width as usize,
                Op::Text { width, .. } => total += width as usize,
                Op::Comment(_) | Op::CommentBreak => break,
                Op::Gap(_) if can_break => break,
                Op::Gap(gap) => total += gap.width() as usize,
                Op::Space | Op::Comma | Op::Realign => total += 1,
                Op::TrailingComma => total += usize::from(can_break),
                Op::Open { .. } => entered += 1,
                Op::Close if entered > 0 => entered -= 1,
                Op::Close => outer -= 1,
                Op::BlankLine | Op::Indent | Op::Dedent => {}
            }
            if total > MAX_WIDTH {
                break;
            }
        }
        total
    }

    fn break_line(&mut self) {
        (self.owed_breaks, self.continues) = (self.owed_breaks.max(1), false);
    }

    /// The column at which the next text will start.
    fn next_column(&self) -> usize {
        if self.owed_breaks > 0 {
            self.indent + INDENT * usize::from(self.continues)
        } else {
            self.column + usize::from(self.owed_space)
        }
    }

    #[inline]
    fn write(&mut self, text: &str, width: usize) {
        self.column = self.next_column();
        if self.started && self.owed_breaks > 0 {
            self.out.push_str(&"\n\n"[..self.owed_breaks]);
            self.out.extend(std::iter::repeat_n(' ', self.column.min(MAX_INDENT)));
            self.line_indent = self.column;
        } else if self.started && self.owed_space {
            self.out.push(' ');
        }
        self.out.push_str(text);
        self.column += width;
        (self.owed_breaks, self.owed_space, self.started) = (0, false, true);
    }

    /// The later lines of a comment stay as they are, unless all start with `*`, which then lines up with the first.
    fn comment(&mut self, text: &str) {
        self.owed_space = true;
        match text.split_once('\n') {
            Some((first, rest)) if rest.lines().all(|line| line.trim_ascii_start().starts_with('*')) => {
                self.write(first.trim_ascii_end(), 0);
                for line in rest.lines() {
                    self.out.push('\n');
                    self.out.extend(std::iter::repeat_n(' ', self.line_indent.min(MAX_INDENT) + 1));
                    self.out.push_str(line.trim_ascii());
                }
            }
            _ => self.write(text.trim_ascii_end(), 0),
        }
    }
}
