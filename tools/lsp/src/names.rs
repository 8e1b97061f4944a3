//! Looks names up in the index of one program.

use std::sync::Arc;

use reed_diag::{FileId, SourceMap, Span, TextRange};
use reedc_core::Report;
use reedc_core::sema::{Candidate, Index, NameKind, Occurrence};

use crate::documents::Key;
use crate::workspace::Workspace;

/// The root file's id in its program.
pub(crate) const ROOT: FileId = FileId(0);

pub(crate) struct Names {
    index: Index,
    pub(crate) report: Report,
    /// By file id.
    pub(crate) keys: Vec<Key>,
}

/// Where a name is defined, in terms that all programs share.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Definition {
    pub(crate) key: Key,
    pub(crate) start: u32,
}

impl Names {
    pub(crate) fn new(index: Index, report: Report) -> Names {
        let keys = report.sources.iter().map(|(_, file)| Key::of(file.path())).collect();
        Names { index, report, keys }
    }

    pub(crate) fn sources(&self) -> &SourceMap {
        &self.report.sources
    }

    /// The meanings of the name that starts at `start`: two in the shorthand `x` for `x: x`, or one for each
    /// instantiation of a generic function.
    pub(crate) fn starting_at(&self, file: FileId, start: u32) -> &[Occurrence] {
        let before =
            |start| self.index.occurrences.partition_point(|name| (name.span.file, name.span.start) < (file, start));
        &self.index.occurrences[before(start)..before(start + 1)]
    }

    /// The meanings of the name that a cursor in the root file touches.
    pub(crate) fn all_at(&self, offset: u32) -> &[Occurrence] {
        let names = &self.index.occurrences;
        let nearest = names[..names.partition_point(|name| name.span.file == ROOT && name.span.start <= offset)].last();
        nearest
            .filter(|name| name.span.range().touches(offset))
            .map_or(&[], |name| self.starting_at(ROOT, name.span.start))
    }

    /// The main meaning of that name, which in a shorthand is the value rather than the field.
    pub(crate) fn at(&self, offset: u32) -> Option<&Occurrence> {
        self.all_at(offset).iter().min_by_key(|name| name.kind == NameKind::Field)
    }

    /// What could stand in place of the unknown name at `range` of the root file.
    pub(crate) fn candidates(&self, range: TextRange) -> Option<&[Candidate]> {
        let completion = self.index.completions.iter().find(|completion| completion.span == range.in_file(ROOT))?;
        Some(&completion.candidates)
    }

    pub(crate) fn definition(&self, name: &Occurrence) -> Definition {
        Definition { key: self.keys[name.definition.file.index()].clone(), start: name.definition.start }
    }

    /// The mentions of `definition`, itself included.
    pub(crate) fn mentions(&self, definition: &Definition) -> impl Iterator<Item = &Occurrence> {
        let matches = |span: Span| span.start == definition.start && self.keys[span.file.index()] == definition.key;
        self.index.occurrences.iter().filter(move |name| matches(name.definition))
    }

    /// The comment on a definition.
    pub(crate) fn documentation(&self, definition: Span) -> Option<String> {
        reed_syntax::doc_comment(&self.sources()[definition.file], definition.start)
    }
}

/// Programs that together hold every mention of `name`, which `home` has, in the workspace.
pub(crate) fn programs_with(workspace: &mut Workspace, home: &Arc<Names>, name: &Occurrence) -> Vec<Arc<Names>> {
    let mut programs = vec![Arc::clone(home)];
    if matches!(name.kind, NameKind::Local | NameKind::Label) {
        return programs;
    }
    let spelling = home.sources().slice(name.definition);
    let mut covered: std::collections::HashSet<Key> = home.keys.iter().cloned().collect();
    for (key, file) in workspace.all_files() {
        // A file's own program is a part of any program that the file is in.
        if !covered.contains(&key) && file.text().contains(spelling) {
            let program = workspace.names(&file);
            covered.extend(program.keys.iter().cloned());
            programs.push(program);
        }
    }
    programs.retain(|program| program.keys.contains(&home.keys[name.definition.file.index()]));
    programs
}
