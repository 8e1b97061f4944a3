//! Collects diagnostics, and the names that editors ask about.

use rustc_hash::FxHashSet;

use super::*;
use crate::{Candidate, Completion, Index, Occurrence};

/// What checking has to say, besides the code that it makes.
#[derive(Default)]
pub(crate) struct Report {
    pub diagnostics: Vec<Diagnostic>,
    /// The names that were not found at the top of their file, for [`Program::suggest_names`].
    pub unknown_names: Vec<Span>,
    pub occurrences: Vec<Occurrence>,
    pub completions: Vec<Completion>,
}

impl Report {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    pub fn duplicate(&mut self, name: &str, span: Span, first: Span) {
        let error = Diagnostic::error(codes::DUPLICATE_NAME, format!("`{name}` is declared twice")).at(span);
        self.push(error.with_secondary(first, "first declared here"));
    }

    pub fn append(&mut self, mut other: Report) {
        self.diagnostics.append(&mut other.diagnostics);
        self.unknown_names.append(&mut other.unknown_names);
        self.occurrences.append(&mut other.occurrences);
        self.completions.append(&mut other.completions);
    }

    pub fn is_empty(&self) -> bool {
        self.diagnostics.is_empty() && self.occurrences.is_empty() && self.completions.is_empty()
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Sorts everything by position. Where the instances of a generic repeat each other, the first one counts.
    pub fn finish(mut self) -> (Vec<Diagnostic>, Index) {
        self.diagnostics.sort_by_key(Diagnostic::span);
        let mut seen = FxHashSet::default();
        self.diagnostics.retain(|found| found.span().is_none_or(|span| seen.insert((span, found.message.clone()))));
        self.occurrences.sort();
        self.occurrences.dedup();
        self.completions.iter_mut().for_each(|completion| completion.candidates.sort());
        self.completions.sort();
        self.completions.dedup_by_key(|completion| completion.span);
        (self.diagnostics, Index { occurrences: self.occurrences, completions: self.completions })
    }
}

/// `1 argument`, `2 arguments`.
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a`, `a and b`, `a, b and c`, or the first few and a count of the rest.
pub(super) fn enumerated(items: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 4;
    let rest = items.len().saturating_sub(SHOWN);
    let mut words: Vec<String> = items.take(SHOWN).chain((rest > 0).then(|| format!("{rest} more"))).collect();
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} and {last}", words.join(", ")) }
}

impl<'p> Checker<'p> {
    /// An error at `node`, to add to and then [`report`](Self::report).
    #[cold]
    pub(super) fn problem(&self, code: &'static Code, node: impl Located, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, message).at(self.tree.span(node))
    }

    /// Records a diagnostic, and gives the operand that stands in for what is wrong.
    #[cold]
    pub(super) fn report(&mut self, diagnostic: Diagnostic) -> Operand {
        self.report.push(diagnostic);
        Operand::ERROR
    }

    #[cold]
    pub(super) fn error(&mut self, code: &'static Code, node: impl Located, message: impl Into<String>) -> Operand {
        self.report(self.problem(code, node, message))
    }

    /// Reports an error with one piece of advice.
    #[cold]
    pub(super) fn advise(
        &mut self,
        code: &'static Code,
        node: impl Located,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Operand {
        self.report(self.problem(code, node, message).with_help(help))
    }

    /// Warnings come from the user's own text, and from a generic's template rather than from each instance.
    #[cold]
    pub(super) fn warn(&mut self, warning: Diagnostic) {
        if !self.p.is_std(self.tree.file()) && (self.is_template() || !self.is_generic()) {
            self.report.push(warning);
        }
    }

    /// What there is to report, less what would be noise.
    pub fn take_report(&mut self) -> Report {
        let mut report = std::mem::take(&mut self.report);
        let own = self.tree.span(self.item.syntax.range);
        if self.item.syntax.has_errors {
            report.diagnostics.retain(|found| found.span().is_some_and(|span| span.file != own.file));
        } else if self.is_template() {
            let of_names =
                [codes::UNKNOWN_NAME, codes::DUPLICATE_NAME, codes::PRIVATE, codes::UNKNOWN_BUILTIN, codes::NO_LOOP];
            report.diagnostics.retain(|found| !found.is_error() || of_names.contains(&found.code));
        }
        if report.has_errors() {
            report.diagnostics.retain(Diagnostic::is_error);
        }
        report
    }

    pub(super) fn spell(&self, ty: Ty) -> String {
        self.p.spell(ty)
    }

    pub(super) fn text(&self, node: impl Located) -> &'p str {
        self.tree.source().slice(self.range(node))
    }

    #[inline]
    pub(super) fn indexing(&self) -> bool {
        self.p.options.index && !self.p.is_std(self.tree.file())
    }

    /// Notes for editors that `name` stands for something of type `ty`.
    #[inline]
    pub(super) fn mention(&mut self, name: IdentId, definition: Span, kind: NameKind, ty: Ty) {
        if self.indexing() {
            let detail = self.detail(self.tree.name(name), ty);
            self.report.occurrences.push(Occurrence { span: self.tree.span(name), definition, kind, detail });
        }
    }

    #[inline]
    pub(super) fn mention_item(&mut self, name: IdentId, target: Target) {
        self.p.record_target(self.tree.span(name), target, &mut self.report);
    }

    fn detail(&self, name: &str, ty: Ty) -> String {
        if ty.is_absent() { name.to_owned() } else { format!("{name}: {}", self.spell(ty)) }
    }

    pub(super) fn candidate(&self, name: &str, definition: Option<Span>, kind: NameKind, ty: Ty) -> Candidate {
        Candidate { name: name.to_owned(), kind, detail: self.detail(name, ty), definition }
    }

    /// Reports that `name` is none of `candidates`, and offers them to editors.
    #[cold]
    pub(super) fn unknown_member(&mut self, name: IdentId, message: String, candidates: Vec<Candidate>) -> Operand {
        let span = self.tree.span(name);
        let names = candidates.iter().map(|candidate| candidate.name.as_str());
        let mut error = suggest(self.problem(codes::UNKNOWN_MEMBER, name, message), self.tree.name(name), span, names);
        if error.fixes.is_empty() && !candidates.is_empty() {
            let mut names: Vec<String> = candidates.iter().map(|candidate| format!("`{}`", candidate.name)).collect();
            names.sort();
            error = error.with_note(format!(
                "there {} {}",
                if names.len() == 1 { "is" } else { "are" },
                enumerated(names.into_iter())
            ));
        }
        if self.indexing() {
            self.report.completions.push(Completion { span, candidates });
        }
        self.report(error)
    }
}
