//! Diagnostics, and the quick fixes that come with them.
//!
//! A file shows the errors of every open program that it is part of, since an error in a generic function appears only
//! where that is instantiated.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::sync::Arc;

use lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, DiagnosticRelatedInformation, DiagnosticSeverity,
    NumberOrString, PublishDiagnosticsParams, TextEdit, Uri, WorkspaceEdit,
};
use reed_diag::{Diagnostic, FileId, SourceFile, SourceMap, Span, TextRange};
use reedc_core::{Input, Language, Mode, Report, std_source};

use crate::documents::{Documents, Key};
use crate::workspace::Workspace;
use crate::{Answer, convert};

/// The most diagnostics of one program, errors first. Editors slow down with more, and nobody reads them.
const MAX_DIAGNOSTICS: usize = 1000;

#[derive(Default)]
pub(crate) struct Diagnostics {
    /// By root file.
    programs: BTreeMap<Key, Checked>,
    /// The roots to check, the last one edited first.
    stale: VecDeque<Key>,
}

#[derive(Default)]
struct Checked {
    /// The files that the program asked for.
    inputs: HashSet<Key>,
    shown: BTreeMap<Key, (Uri, Vec<Shown>)>,
}

struct Shown {
    diagnostic: lsp_types::Diagnostic,
    fixes: Vec<(String, WorkspaceEdit)>,
}

impl Diagnostics {
    /// Notes that the editor has opened, edited or closed a file.
    pub(crate) fn file_changed(&mut self, key: Key) {
        let users = self.programs.iter().filter(|(_, program)| program.inputs.contains(&key)).map(|(root, _)| root);
        let users: Vec<Key> = users.filter(|root| !self.stale.contains(root)).cloned().collect();
        self.stale.extend(users);
        self.stale.retain(|root| *root != key);
        self.stale.push_front(key);
    }

    pub(crate) fn disk_changed(&mut self) {
        let fresh: Vec<Key> = self.programs.keys().filter(|root| !self.stale.contains(root)).cloned().collect();
        self.stale.extend(fresh);
    }

    /// Checks one stale program, if there is any, and gives the news for each file that it concerns.
    pub(crate) fn check_next(&mut self, workspace: &Workspace) -> Option<Vec<PublishDiagnosticsParams>> {
        let root = self.stale.pop_front()?;
        let old = self.programs.remove(&root).unwrap_or_default();
        let mut concerned: BTreeMap<Key, Uri> = old.shown.into_iter().map(|(key, (uri, _))| (key, uri)).collect();
        if let Some(document) = workspace.documents.get(&root).filter(|open| std_source(open.file.path()).is_none()) {
            let mut new = check(workspace, &document.file);
            new.shown.entry(root.clone()).or_insert((document.uri.clone(), Vec::new()));
            concerned.extend(new.shown.iter().map(|(key, (uri, _))| (key.clone(), uri.clone())));
            self.programs.insert(root, new);
        }
        let publish = |(key, uri): (Key, Uri)| PublishDiagnosticsParams {
            uri,
            diagnostics: self.shown_in(&key).map(|shown| shown.diagnostic.clone()).collect(),
            version: workspace.documents.get(&key).map(|document| document.version),
        };
        Some(concerned.into_iter().map(publish).collect())
    }

    /// What the programs that are up to date say of a file, each thing once.
    fn shown_in(&self, key: &Key) -> impl Iterator<Item = &Shown> {
        let current = self.programs.iter().filter(|(root, _)| !self.stale.contains(root));
        let mut seen = HashSet::new();
        let all = current.filter_map(move |(_, program)| program.shown.get(key)).flat_map(|(_, shown)| shown);
        all.filter(move |&shown| seen.insert((shown.diagnostic.range, &shown.diagnostic.message)))
    }

    /// The fixes for the lines in question. A stale program offers none, as its positions may be off.
    pub(crate) fn quick_fixes(&self, workspace: &Workspace, params: CodeActionParams) -> Answer<CodeActionResponse> {
        let key = workspace.documents.key(&params.text_document.uri);
        let (first, last) = (params.range.start.line, params.range.end.line);
        let near = self
            .shown_in(&key)
            .filter(|shown| shown.diagnostic.range.start.line <= last && first <= shown.diagnostic.range.end.line);
        let actions = near.flat_map(|shown| {
            shown.fixes.iter().map(|(title, edit)| CodeAction {
                title: title.clone(),
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![shown.diagnostic.clone()]),
                edit: Some(edit.clone()),
                ..CodeAction::default()
            })
        });
        Ok(Some(actions.map(Into::into).collect()))
    }
}

/// Runs the frontend, and the passes of a debug build, which find the checks that `@proven` forbids.
fn check(workspace: &Workspace, root: &Arc<SourceFile>) -> Checked {
    let files = workspace.files();
    let (mut report, config_error) = files.compile(root, Mode::Debug, |compiler, config_error| {
        let lowered = compiler.lower(Input::Text(Language::Reed, Arc::clone(root)));
        let program = lowered.and_then(|program| compiler.optimize(program));
        (program.map_or_else(|report| report, |program| program.report), config_error)
    });
    if report.sources.is_empty() {
        report.sources.add(Arc::clone(root));
    }
    let unplaced = config_error.into_iter().flat_map(|error| error.diagnostics);
    report.diagnostics.extend(unplaced.map(|error| Diagnostic { labels: Vec::new(), ..error }));
    Checked { shown: by_file(report, &workspace.documents), inputs: files.into_wanted() }
}

fn by_file(Report { mut diagnostics, sources }: Report, documents: &Documents) -> BTreeMap<Key, (Uri, Vec<Shown>)> {
    diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
    let mut converter = Converter { sources: &sources, documents, uris: HashMap::new() };
    let mut files: HashMap<FileId, Vec<Shown>> = HashMap::new();
    for diagnostic in diagnostics.iter().take(MAX_DIAGNOSTICS) {
        let span = converter.home(diagnostic);
        files.entry(span.file).or_default().push(converter.shown(diagnostic, span));
    }
    files
        .into_iter()
        .filter_map(|(id, shown)| Some((Key::of(sources[id].path()), (converter.uri(id)?, shown))))
        .collect()
}

struct Converter<'a> {
    sources: &'a SourceMap,
    documents: &'a Documents,
    uris: HashMap<FileId, Option<Uri>>,
}

impl Converter<'_> {
    fn uri(&mut self, id: FileId) -> Option<Uri> {
        self.uris.entry(id).or_insert_with(|| self.documents.uri(self.sources[id].path())).clone()
    }

    fn range(&self, span: Span) -> lsp_types::Range {
        convert::range(&self.sources[span.file], span.range())
    }

    /// Where a diagnostic is shown: at its fault, or else as near as the user's own files come.
    fn home(&self, diagnostic: &Diagnostic) -> Span {
        let mut spans = diagnostic.span().into_iter().chain(diagnostic.labels.iter().map(|label| label.span));
        let own = spans.find(|span| std_source(self.sources[span.file].path()).is_none());
        own.unwrap_or(TextRange::default().in_file(crate::names::ROOT))
    }

    fn shown(&mut self, diagnostic: &Diagnostic, home: Span) -> Shown {
        let (mut lines, mut related) = (vec![diagnostic.message.clone()], Vec::new());
        for label in &diagnostic.labels {
            if label.span == home {
                lines.extend(Some(label.message.clone()).filter(|message| !message.is_empty()));
            } else if let Some(uri) = self.uri(label.span.file) {
                let location = lsp_types::Location::new(uri, self.range(label.span));
                let message = if label.message.is_empty() { &diagnostic.message } else { &label.message };
                related.push(DiagnosticRelatedInformation { location, message: message.clone() });
            }
        }
        lines.extend(diagnostic.notes.iter().map(|note| format!("note: {note}")));
        let advice = diagnostic.help.iter().chain(diagnostic.fixes.iter().map(|fix| &fix.message));
        lines.extend(advice.map(|help| format!("help: {help}")));
        let fixes = diagnostic.fixes.iter().filter_map(|fix| {
            let mut changes = Vec::new();
            for edit in fix.edits.iter().filter(|edit| edit.span.file == home.file) {
                changes.push(TextEdit::new(self.range(edit.span), edit.replacement.clone()));
            }
            let edit = WorkspaceEdit::new([(self.uri(home.file)?, changes.clone())].into());
            (changes.len() == fix.edits.len()).then(|| (fix.message.clone(), edit))
        });
        let fixes = fixes.collect();
        let diagnostic = lsp_types::Diagnostic {
            range: self.range(home),
            severity: Some(if diagnostic.is_error() { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING }),
            code: Some(NumberOrString::String(diagnostic.code.id.into())),
            source: Some("reedc".into()),
            message: lines.join("\n"),
            related_information: (!related.is_empty()).then_some(related),
            ..lsp_types::Diagnostic::default()
        };
        Shown { diagnostic, fixes }
    }
}
