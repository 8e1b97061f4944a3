//! Diagnostics as JSON, one object a line.

use serde::Serialize;

use crate::{Diagnostic, SourceMap, Span};

/// Renders a diagnostic as one line of JSON, with no line break at its end.
///
/// The object has `severity`, `code`, `message`, `labels`, `notes`, `help` and `fixes`. It, each label and each edit of
/// a fix have `file`, `line`, `column`, `end_line` and `end_column`, unless the cause is not in a file. Lines and
/// columns start at 1, columns count characters, and the end is exclusive.
pub fn render_json(diagnostic: &Diagnostic, sources: &SourceMap) -> String {
    let locate = |span| Location::of(span, sources);
    let labels = diagnostic.labels.iter();
    let fixes = diagnostic.fixes.iter().map(|fix| {
        let edits = fix.edits.iter().map(|edit| Edit { location: locate(edit.span), replacement: &edit.replacement });
        Fix { message: &fix.message, edits: edits.collect() }
    });
    let record = Record {
        severity: diagnostic.severity.name(),
        code: diagnostic.code.id,
        message: &diagnostic.message,
        location: diagnostic.span().and_then(locate),
        labels: labels.map(|l| Label { location: locate(l.span), message: &l.message, primary: l.primary }).collect(),
        notes: &diagnostic.notes,
        help: &diagnostic.help,
        fixes: fixes.collect(),
    };
    serde_json::to_string(&record).expect("records of strings and numbers serialise")
}

#[derive(Serialize)]
struct Record<'a> {
    severity: &'a str,
    code: &'a str,
    message: &'a str,
    #[serde(flatten)]
    location: Option<Location<'a>>,
    labels: Vec<Label<'a>>,
    notes: &'a [String],
    help: &'a [String],
    fixes: Vec<Fix<'a>>,
}

#[derive(Serialize)]
struct Label<'a> {
    #[serde(flatten)]
    location: Option<Location<'a>>,
    message: &'a str,
    primary: bool,
}

#[derive(Serialize)]
struct Fix<'a> {
    message: &'a str,
    edits: Vec<Edit<'a>>,
}

#[derive(Serialize)]
struct Edit<'a> {
    #[serde(flatten)]
    location: Option<Location<'a>>,
    replacement: &'a str,
}

#[derive(Serialize)]
struct Location<'a> {
    file: &'a str,
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
}

impl<'a> Location<'a> {
    fn of(span: Span, sources: &'a SourceMap) -> Option<Self> {
        let file = sources.get(span.file)?;
        let (start, end) = (file.line_column(span.start), file.line_column(span.end));
        Some(Self {
            file: file.path(),
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
        })
    }
}
