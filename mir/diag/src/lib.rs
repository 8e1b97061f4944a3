//! Source files, spans and diagnostics as data, for every other crate of the Reed framework.
//!
//! A frontend declares its codes once with [`codes!`], adds its files to a [`SourceMap`], and returns
//! [`Diagnostic`]s. Whoever shows them picks [`render_human`] or [`render_json`].
//!
//! ```
//! use reed_diag::{Diagnostic, SourceFile, SourceMap, Span, render_human};
//!
//! reed_diag::codes! {
//!     UNKNOWN_NAME = "E0100", "unknown name", "Every name must be declared.";
//! }
//!
//! let mut sources = SourceMap::new();
//! let file = sources.add(SourceFile::new("demo.reed", "let x = y;\n"));
//! let error = Diagnostic::error(UNKNOWN_NAME, "cannot find `y`").with_primary(Span::new(file, 8, 9), "not declared");
//! assert!(render_human(&error, &sources, false).contains("demo.reed:1:9"));
//! ```

mod code;
mod diagnostic;
mod human;
mod json;
mod rank;
mod source;
mod span;
mod suggest;

pub use code::Code;
pub use diagnostic::{Diagnostic, Edit, Fix, Label, Severity};
pub use human::render_human;
pub use json::render_json;
pub use source::{LineColumn, MAX_SOURCE_BYTES, SourceError, SourceFile, SourceMap, Utf16Position};
pub use span::{FileId, Span, TextRange};
pub use suggest::did_you_mean;
