//! A program on its way through the compiler, and the result.

use std::collections::HashMap;
use std::path::{Component, Path};
use std::sync::Arc;

use reed_diag::{Diagnostic, FileId, LineColumn, SourceFile, Span};
use reed_mir::spelling::ExportSpelling;
use reed_mir::{CodeSite, Finding, Module};
use reed_sema::Surface;

use crate::{Report, Timing, std_source};

/// A module, and what is known about its source.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The MIR. Its source paths are relative to the root file's folder, so that no output depends on where that is.
    pub module: Module,
    /// The warnings so far, and the files that were read.
    pub report: Report,
    /// The exports, `pub` functions, compile-time values and tests of Reed source; empty for other input.
    pub surface: Surface,
    /// How to read the values of exported functions, where WebAssembly's types do not say.
    pub spellings: Vec<ExportSpelling>,
    /// The stages so far, in order.
    pub timings: Vec<Timing>,
    /// The files by their paths in the module.
    pub(crate) files: HashMap<String, FileId>,
}

/// A finished compilation.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// The WebAssembly module.
    pub bytes: Vec<u8>,
    /// Where its instructions came from, in order of offset.
    pub sites: Vec<CodeSite>,
    /// The program as the backend got it.
    pub program: Program,
}

impl Program {
    /// The file that the module calls `path`, if this compilation read it.
    pub fn source_file(&self, path: &str) -> Option<&Arc<SourceFile>> {
        self.report.sources.get(*self.files.get(path)?)
    }

    /// The path that messages show for the file that the module calls `path`.
    pub fn shown_path<'a>(&'a self, path: &'a str) -> &'a str {
        self.source_file(path).map_or(path, |file| file.path())
    }

    /// Makes the module's source paths, which a frontend has just set, relative to the root file's folder.
    pub(crate) fn relocate_sources(&mut self) {
        let sources = &self.report.sources;
        let folder = sources.get(FileId(0)).and_then(|root| Path::new(root.path()).parent()).unwrap_or(Path::new(""));
        let relocate = |path: &str| if std_source(path).is_some() { path.to_owned() } else { relative(path, folder) };
        self.files = sources.iter().map(|(id, file)| (relocate(file.path()), id)).collect();
        for source in self.module.sources.values_mut() {
            source.path = relocate(&source.path);
        }
    }

    /// A finding as a diagnostic that marks its place, or names it if the source was not read.
    pub(crate) fn diagnostic(&self, finding: Finding) -> Diagnostic {
        let new = if finding.is_error { Diagnostic::error } else { Diagnostic::warning };
        let diagnostic = new(finding.code, finding.message);
        let Some(place) = finding.place else { return diagnostic };
        let Some(&id) = self.files.get(&place.file) else {
            return diagnostic.with_note(format!("at {}:{}:{}", place.file, place.line, place.column));
        };
        let offset = |column| self.report.sources[id].offset(LineColumn { line: place.line, column });
        diagnostic.at(Span::new(id, offset(place.column), offset(place.column.saturating_add(1))))
    }
}

/// `path` as seen from `folder`, with `/` between its parts.
fn relative(path: &str, folder: &Path) -> String {
    if Path::new(path).has_root() != folder.has_root() {
        return path.to_owned();
    }
    let (path, folder) = (parts(Path::new(path)), parts(folder));
    let shared = path.iter().zip(&folder).take_while(|(a, b)| a == b).count();
    let down = path[shared..].iter().map(|part| part.as_os_str().to_string_lossy());
    folder[shared..].iter().map(|_| "..".into()).chain(down).collect::<Vec<_>>().join("/")
}

/// The parts of a path, with `.` and `..` worked out.
fn parts(path: &Path) -> Vec<Component<'_>> {
    let mut parts = Vec::new();
    for part in path.components() {
        match (part, parts.last()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => parts.truncate(parts.len() - 1),
            _ => parts.push(part),
        }
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_seen_from_the_root_folder() {
        for (path, folder, expected) in [
            ("main.reed", "", "main.reed"),
            ("./main.reed", ".", "main.reed"),
            ("/home/a/app/main.reed", "/home/a/app", "main.reed"),
            ("app/util/text.reed", "./app", "util/text.reed"),
            ("lib/text.reed", "app/src", "../../lib/text.reed"),
            ("../../text.reed", "..", "../text.reed"),
            ("b/text.reed", "a/../b", "text.reed"),
            ("/opt/text.reed", "app", "/opt/text.reed"),
        ] {
            assert_eq!(relative(path, Path::new(folder)), expected);
        }
    }
}
