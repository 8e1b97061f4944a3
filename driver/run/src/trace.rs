//! A failure and its frames, as data and as text.

use std::collections::HashMap;
use std::fmt::{self, Write};
use std::sync::Arc;

use reed_diag::SourceFile;
use reed_mir::{Source, sites};
use unicode_width::UnicodeWidthChar;

/// A longer source line is shown only around its caret.
const MAX_LINE_CHARS: usize = 160;
/// The most frames in a cycle of recursion that is shown once.
const MAX_CYCLE: usize = 8;

/// How a program went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// A check failed.
    Panic,
    /// The engine or the host stopped it.
    Trap,
    /// An exception left it.
    Exception,
    /// It ran past [`Sandbox::timeout`](crate::Sandbox::timeout).
    Timeout,
}

/// What went wrong, and where. `Display` gives the trace without source lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// How it went wrong.
    pub kind: FailureKind,
    /// The panic's or trap's message, or the exception.
    pub message: String,
    /// The calls under way, innermost first, inlined ones included.
    pub frames: Vec<Frame>,
    /// Whether there may have been more calls than the engine records.
    pub truncated: bool,
}

/// A call under way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The function's name.
    pub function: String,
    /// How far it had come, if the module says.
    pub location: Option<Location>,
}

/// A position in a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file. Its path is relative to the folder of the program's root file.
    pub source: Source,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1, in characters.
    pub column: u32,
}

/// Finds the file that a module names. A trace shows its path, and its lines if it has not changed since the build.
pub type Sources<'a> = dyn Fn(&Source) -> Option<Arc<SourceFile>> + 'a;

impl Failure {
    /// The message, then each frame with its source line and a caret. It ends in a line break.
    pub fn render(&self, sources: &Sources<'_>) -> String {
        let mut text = format!("{}: {}\n", self.kind, self.message);
        let mut files = HashMap::new();
        let mut rest = &self.frames[..];
        while !rest.is_empty() {
            let (length, rounds) = recursion(rest).unwrap_or((1, 1));
            for Frame { function, location } in &rest[..length] {
                let Some(Location { source, line, column }) = location else {
                    let _ = writeln!(text, "in {function}");
                    continue;
                };
                let file = files.entry(&source.path).or_insert_with(|| sources(source)).as_deref();
                let _ =
                    writeln!(text, "{}:{line}:{column}: in {function}", file.map_or(&*source.path, SourceFile::path));
                match file {
                    Some(file) if file.content_hash() as u32 != source.hash => {
                        text.push_str("    (the file has changed since the build)\n")
                    }
                    Some(file) => quote(&mut text, file.line_text(*line).unwrap_or_default(), *column),
                    None => {}
                }
            }
            if rounds > 1 {
                let frames = if length == 1 { "this frame".to_owned() } else { format!("these {length} frames") };
                let _ = writeln!(text, "({frames} {} more times)", rounds - 1);
            }
            rest = &rest[length * rounds..];
        }
        if self.truncated {
            text.push_str("(outer frames are not recorded)\n");
        }
        text
    }
}

/// The length of the cycle that `frames` start with, and its number of rounds, if that is too many to show.
fn recursion(frames: &[Frame]) -> Option<(usize, usize)> {
    let rounds = |length| frames.chunks_exact(length).take_while(|round| *round == &frames[..length]).count();
    (1..=MAX_CYCLE).map(|length| (length, rounds(length))).find(|&(_, rounds)| rounds > 4)
}

/// Writes a line, and under it a caret that tabs and wide characters do not displace.
fn quote(text: &mut String, line: &str, column: u32) {
    let before = column.saturating_sub(1) as usize;
    let skipped = if before < MAX_LINE_CHARS { 0 } else { before - MAX_LINE_CHARS / 2 };
    let mut chars = line.chars().skip(skipped).map(|c| if c.is_control() && c != '\t' { ' ' } else { c });
    let shown: String = chars.by_ref().take(MAX_LINE_CHARS).collect();
    let (opening, closing) = (if skipped > 0 { "..." } else { "" }, if chars.next().is_some() { "..." } else { "" });
    let _ = writeln!(text, "{opening}{shown}{closing}");
    for c in opening.chars().chain(shown.chars().take(before - skipped)) {
        let (blank, width) = if c == '\t' { (c, 1) } else { (' ', c.width().unwrap_or(0)) };
        text.extend(std::iter::repeat_n(blank, width));
    }
    text.push_str("^\n");
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.render(&|_| None).trim_end())
    }
}

impl fmt::Display for FailureKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            FailureKind::Panic => "panic",
            FailureKind::Trap => "trap",
            FailureKind::Exception => "uncaught exception",
            FailureKind::Timeout => "timeout",
        })
    }
}

impl From<sites::Frame<'_>> for Frame {
    fn from(sites::Frame { function, source, line, column }: sites::Frame<'_>) -> Frame {
        Frame { function: function.to_owned(), location: Some(Location { source: source.clone(), line, column }) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quoted(line: &str, column: u32) -> String {
        let mut text = String::new();
        quote(&mut text, line, column);
        text
    }

    #[test]
    fn the_caret_follows_tabs_and_wide_characters() {
        assert_eq!(quoted("\t数 = a[i];", 7), "\t数 = a[i];\n\t      ^\n");
    }

    #[test]
    fn a_long_line_is_cut_around_the_caret() {
        let line = format!("{}!{}", "a".repeat(1000), "b".repeat(1000));
        let expected = format!("...{}!{}...\n{}^\n", "a".repeat(80), "b".repeat(79), " ".repeat(83));
        assert_eq!(quoted(&line, 1001), expected);
    }

    #[test]
    fn deep_recursion_is_shown_once() {
        let names = ["leaf"].into_iter().chain(["even", "odd"].repeat(20)).chain(["main"]);
        let frames = names.map(|name| Frame { function: name.into(), location: None }).collect();
        let failure = Failure { kind: FailureKind::Trap, message: "stop".into(), frames, truncated: false };
        assert_eq!(
            failure.to_string(),
            "trap: stop\nin leaf\nin even\nin odd\n(these 2 frames 19 more times)\nin main"
        );
    }
}
