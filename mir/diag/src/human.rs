//! Diagnostics for people, drawn by `annotate-snippets`.
//!
//! That library's work grows with the text it is handed, so it gets excerpts of bounded size, never a whole file.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Patch, Renderer, Snippet};

use crate::{Diagnostic, FileId, Fix, Label, Severity, SourceFile, SourceMap, Span};

/// The most text in one excerpt of whole lines.
const MAX_EXCERPT_BYTES: usize = 2000;
/// A longer line is shown through a window.
const MAX_LINE_BYTES: usize = 400;
/// The text kept on each side of a span's start in a window.
const WINDOW_MARGIN: usize = 48;

/// Renders a diagnostic with its source lines, ending in a line break. `color` adds ANSI styles.
pub fn render_human(diagnostic: &Diagnostic, sources: &SourceMap, color: bool) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let mut main = Group::with_title(level.primary_title(&diagnostic.message).id(diagnostic.code.id))
        .elements(marked_source(&diagnostic.labels, sources))
        .elements(diagnostic.notes.iter().map(|note| Level::NOTE.message(note)))
        .elements(diagnostic.help.iter().map(|help| Level::HELP.message(help)));
    let mut patches = Vec::new();
    for fix in &diagnostic.fixes {
        match patch(fix, sources) {
            Some(snippet) => patches.push(Level::HELP.secondary_title(&fix.message).element(snippet)),
            None => main = main.element(Level::HELP.message(&fix.message)),
        }
    }
    patches.insert(0, main);
    let renderer = if color { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&patches) + "\n"
}

/// The labels in their excerpts, starting with that of the primary label. Near neighbours share one.
fn marked_source<'a>(labels: &'a [Label], sources: &'a SourceMap) -> Vec<Element<'a>> {
    let mut excerpts: Vec<(Excerpt<'a>, Vec<&Label>)> = Vec::new();
    let (primary, secondary) = (labels.iter().filter(|l| l.primary), labels.iter().filter(|l| !l.primary));
    for label in primary.chain(secondary) {
        let Some(excerpt) = Excerpt::around(label.span, sources) else { continue };
        match excerpts.iter_mut().find_map(|(other, labels)| other.absorb(&excerpt).then_some(labels)) {
            Some(labels) => labels.push(label),
            None => excerpts.push((excerpt, vec![label])),
        }
    }
    let mut elements = Vec::new();
    for (excerpt, labels) in excerpts {
        let snippet = excerpt.snippet().annotations(labels.iter().map(|label| {
            let kind = if label.primary { AnnotationKind::Primary } else { AnnotationKind::Context };
            kind.span(excerpt.relative(label.span)).label(Some(label.message.as_str()).filter(|text| !text.is_empty()))
        }));
        if excerpt.is_window {
            // The library would count the column from the window's edge.
            let at = excerpt.file.line_column(labels[0].span.start);
            let origin = Origin::path(excerpt.file.path()).line(at.line as usize).char_column(at.column as usize);
            elements.extend([origin.into(), snippet.into()]);
        } else {
            elements.push(snippet.path(excerpt.file.path()).into());
        }
    }
    elements
}

/// The lines of a fix as they would become, unless they are too much to show.
fn patch<'a>(fix: &'a Fix, sources: &'a SourceMap) -> Option<Snippet<'a, Patch<'a>>> {
    let span = fix.edits.iter().map(|edit| edit.span).reduce(Span::to)?;
    let excerpt = Excerpt::around(span, sources).filter(|e| !e.is_window && span.end as usize <= e.bytes.end)?;
    let patches = fix.edits.iter().map(|edit| Patch::new(excerpt.relative(edit.span), edit.replacement.as_str()));
    Some(excerpt.snippet().patches(patches))
}

/// A bounded piece of a file: whole lines, or a window on one long line.
struct Excerpt<'a> {
    id: FileId,
    file: &'a SourceFile,
    bytes: Range<usize>,
    is_window: bool,
}

impl<'a> Excerpt<'a> {
    /// All the lines of `span` if they are few, else its first line, else a window on its start.
    fn around(span: Span, sources: &'a SourceMap) -> Option<Self> {
        let file = sources.get(span.file)?;
        let line_of = |offset| file.line_range(file.line_column(offset).line).map(|range| range.bytes());
        let (first, last) = (line_of(span.start)?, line_of(span.end.max(span.start))?);
        let is_window = first.len() > MAX_LINE_BYTES;
        let bytes = if is_window {
            let start = (span.start as usize).min(first.end);
            let from = file.text().floor_char_boundary(start.saturating_sub(WINDOW_MARGIN).max(first.start));
            from..file.text().floor_char_boundary((start + WINDOW_MARGIN).min(first.end))
        } else if last.end - first.start > MAX_EXCERPT_BYTES {
            first
        } else {
            first.start..last.end
        };
        Some(Self { id: span.file, file, bytes, is_window })
    }

    /// Grows to cover `other`, if the result is still small.
    fn absorb(&mut self, other: &Self) -> bool {
        let both = self.bytes.start.min(other.bytes.start)..self.bytes.end.max(other.bytes.end);
        let fits = self.id == other.id && !self.is_window && !other.is_window && both.len() <= MAX_EXCERPT_BYTES;
        if fits {
            self.bytes = both;
        }
        fits
    }

    fn snippet<T: Clone>(&self) -> Snippet<'a, T> {
        let line = self.file.line_column(self.bytes.start as u32).line;
        Snippet::source(&self.file.text()[self.bytes.clone()]).line_start(line as usize)
    }

    /// The part of `span` that is inside the excerpt, counted from the excerpt's start.
    fn relative(&self, span: Span) -> Range<usize> {
        let inside = |offset: u32| {
            self.file.text().floor_char_boundary((offset as usize).clamp(self.bytes.start, self.bytes.end))
        };
        inside(span.start) - self.bytes.start..inside(span.end.max(span.start)) - self.bytes.start
    }
}
