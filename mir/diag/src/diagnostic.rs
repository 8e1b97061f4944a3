//! Errors and warnings as data.

use std::fmt;

use crate::{Code, Span};

/// Whether a diagnostic stops the build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// The program is refused.
    Error,
    /// The program compiles, but probably holds a mistake.
    Warning,
}

impl Severity {
    /// `error` or `warning`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

/// Source text that a diagnostic marks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    /// What is marked.
    pub span: Span,
    /// What is said of it. May be empty.
    pub message: String,
    /// Whether this is the fault itself rather than its context.
    pub primary: bool,
}

/// One replacement in source text. An empty span inserts; an empty replacement deletes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    /// What is replaced.
    pub span: Span,
    /// What takes its place.
    pub replacement: String,
}

/// A repair that an editor can apply.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fix {
    /// What the repair does, as advice.
    pub message: String,
    /// Replacements that do not overlap.
    pub edits: Vec<Edit>,
}

/// An error or a warning.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    /// Whether it stops the build.
    pub severity: Severity,
    /// Its kind.
    pub code: &'static Code,
    /// One lower-case line that makes sense without the source.
    pub message: String,
    /// The marked source text. Empty when the cause is not in a file.
    pub labels: Vec<Label>,
    /// Facts that explain it.
    pub notes: Vec<String>,
    /// Advice in words.
    pub help: Vec<String>,
    /// Advice as edits.
    pub fixes: Vec<Fix>,
}

impl Diagnostic {
    /// An error with no labels yet.
    pub fn error(code: &'static Code, message: impl Into<String>) -> Self {
        let (labels, notes, help, fixes) = Default::default();
        Self { severity: Severity::Error, code, message: message.into(), labels, notes, help, fixes }
    }

    /// A warning with no labels yet.
    pub fn warning(code: &'static Code, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message) }
    }

    /// Marks the fault itself, without words.
    #[must_use]
    pub fn at(self, span: Span) -> Self {
        self.with_primary(span, "")
    }

    /// Marks the fault itself.
    #[must_use]
    pub fn with_primary(mut self, span: Span, message: impl Into<String>) -> Self {
        self.labels.push(Label { span, message: message.into(), primary: true });
        self
    }

    /// Marks context, in any file.
    #[must_use]
    pub fn with_secondary(mut self, span: Span, message: impl Into<String>) -> Self {
        self.labels.push(Label { span, message: message.into(), primary: false });
        self
    }

    /// Adds a fact.
    #[must_use]
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Adds advice in words.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help.push(help.into());
        self
    }

    /// Adds a repair of one edit.
    #[must_use]
    pub fn with_fix(mut self, message: impl Into<String>, span: Span, replacement: impl Into<String>) -> Self {
        self.fixes.push(Fix { message: message.into(), edits: vec![Edit { span, replacement: replacement.into() }] });
        self
    }

    /// Whether it stops the build.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Where it is reported: at its first primary label, or else its first label.
    pub fn span(&self) -> Option<Span> {
        self.labels.iter().find(|label| label.primary).or(self.labels.first()).map(|label| label.span)
    }
}

/// The first line of the human form: `error[E0001]: message`.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]: {}", self.severity.name(), self.code, self.message)
    }
}

impl std::error::Error for Diagnostic {}
