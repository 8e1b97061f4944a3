//! Diagnostics together with the files that they point into.

use std::fmt;

use reed_diag::{Diagnostic, SourceMap, render_human};

use crate::codes;

/// What a compilation has to say. As an error it holds at least one error, and any warnings.
#[derive(Clone, Default)]
pub struct Report {
    /// The errors and warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// Every file that was read, the root first.
    pub sources: SourceMap,
}

impl Report {
    /// The error for an input that cannot be read.
    pub fn unreadable(path: impl fmt::Display, cause: impl fmt::Display) -> Report {
        Diagnostic::error(codes::UNREADABLE_INPUT, format!("cannot read `{path}`: {cause}")).into()
    }

    /// The diagnostics that stop the build.
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error())
    }

    /// This report with more diagnostics.
    #[must_use]
    pub fn with(mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) -> Report {
        self.diagnostics.extend(diagnostics);
        self
    }
}

impl From<Diagnostic> for Report {
    fn from(diagnostic: Diagnostic) -> Report {
        Report::default().with([diagnostic])
    }
}

/// Every diagnostic with its source lines, without colour.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostics.iter().try_for_each(|diagnostic| f.write_str(&render_human(diagnostic, &self.sources, false)))
    }
}

/// The same as `Display`, so that `unwrap` and a `main` that returns it show something readable.
impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Report {}
