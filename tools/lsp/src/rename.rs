//! Rename. The edited programs are compiled before the edits are offered, so a rename never changes what a name means.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use lsp_types::{PrepareRenameResponse, RenameParams, TextDocumentPositionParams, TextEdit, WorkspaceEdit};
use reed_diag::{SourceFile, Span, TextRange};
use reed_syntax::{Ident, Item, ItemKind, is_identifier};
use reedc_core::sema::{NameKind, Occurrence};
use reedc_core::std_source;

use crate::documents::Key;
use crate::names::{Definition, Names, ROOT, programs_with};
use crate::workspace::{Workspace, parse};
use crate::{Answer, convert};

pub(crate) fn prepare(workspace: &mut Workspace, params: TextDocumentPositionParams) -> Answer<PrepareRenameResponse> {
    let (file, offset) = workspace.cursor(&params)?;
    let names = workspace.names(&file);
    Ok(Some(PrepareRenameResponse::Range(convert::range(&file, renameable(&names, offset)?.span.range()))))
}

pub(crate) fn rename(workspace: &mut Workspace, params: RenameParams) -> Answer<WorkspaceEdit> {
    let (file, offset) = workspace.cursor(&params.text_document_position)?;
    let home = workspace.names(&file);
    let (name, new) = (renameable(&home, offset)?, params.new_name.as_str());
    if !is_identifier(new) || matches!(new, "_" | "self") {
        return Err(format!("`{new}` cannot be a name"));
    }
    let (old, is_alias) = (home.sources().slice(name.span), is_alias(&home, name));
    let programs = if is_alias { vec![Arc::clone(&home)] } else { programs_with(workspace, &home, name) };
    let mut plan = Plan { old, new, definition: home.definition(name), files: BTreeMap::new() };
    for program in &programs {
        let mentions = program.mentions(&plan.definition).filter(|mention| !is_alias || mention.span.file == ROOT);
        let mentions: Vec<_> = mentions.filter(|mention| program.sources().slice(mention.span) == old).collect();
        mentions.into_iter().try_for_each(|mention| plan.add(program, mention))?;
        if !is_alias {
            check_nothing_is_missed(program, name, old)?;
        }
    }
    plan.check_meaning_is_kept(workspace, &programs)?;
    let changes = plan.files.values().filter_map(|edits| {
        let edit = |(&range, text): (_, &String)| TextEdit::new(convert::range(&edits.file, range), text.clone());
        Some((workspace.documents.uri(edits.file.path())?, edits.replacements.iter().map(edit).collect()))
    });
    Ok(Some(WorkspaceEdit::new(changes.collect())))
}

fn renameable(names: &Names, offset: u32) -> Result<&Occurrence, String> {
    let name = names.at(offset).ok_or("there is no name here that can be renamed")?;
    let (text, path) = (names.sources().slice(name.span), names.sources()[name.definition.file].path());
    if text == "self" || !is_identifier(text) {
        Err(format!("`{text}` cannot be renamed"))
    } else if std_source(path).is_some() && (!is_alias(names, name) || path.ends_with(&format!("/{text}.reed"))) {
        Err(format!("`{text}` belongs to the standard library"))
    } else {
        Ok(name)
    }
}

/// Whether this is the name that a `use ... as` gave, which only its own file knows.
fn is_alias(names: &Names, name: &Occurrence) -> bool {
    names.sources().slice(name.span) != names.sources().slice(name.definition)
}

/// Refuses if the old name is also written where the compiler could not tell what it means.
fn check_nothing_is_missed(program: &Names, name: &Occurrence, old: &str) -> Result<(), String> {
    let is_local = matches!(name.kind, NameKind::Local | NameKind::Label);
    let is_searched = |file: &SourceFile| std_source(file.path()).is_none() && file.text().contains(old);
    for (id, file) in program.sources().iter().filter(|&(id, file)| is_searched(file) && (!is_local || id == ROOT)) {
        let ast = parse(file);
        let may_mention = |item: &&Item| {
            !matches!(item.kind, ItemKind::Use { .. }) && (!is_local || item.range.touches(name.span.start))
        };
        let items: Vec<_> = ast.items().map(|(_, item)| item).filter(may_mention).map(|item| item.range).collect();
        let mut written = ast.trees.iter().flat_map(|tree| tree.all::<Ident>()).map(|ident| ident.range);
        let is_doubtful = |range: &TextRange| {
            let before = &file.text()[..range.start as usize];
            let is_member = before.trim_ascii_end().ends_with('.') && !before.trim_ascii_end().ends_with("..")
                || before.ends_with("->");
            let is_built_in = before.ends_with('@') || old == "test" || is_member && matches!(old, "len" | "ptr");
            file.slice(*range) == old
                && !is_built_in
                && !(is_local && is_member)
                && items
                    .get(items.partition_point(|item| item.end < range.end))
                    .is_some_and(|item| item.touches(range.start))
                && program.starting_at(id, range.start).is_empty()
        };
        if let Some(range) = written.find(is_doubtful) {
            return Err(format!("cannot tell what `{old}` means at {}", place(program, range.in_file(id))));
        }
    }
    Ok(())
}

fn place(program: &Names, span: Span) -> String {
    let file = &program.sources()[span.file];
    let at = file.line_column(span.start);
    format!("{}:{}:{}", file.path(), at.line, at.column)
}

struct Plan<'a> {
    old: &'a str,
    new: &'a str,
    definition: Definition,
    files: BTreeMap<Key, Edits>,
}

struct Edits {
    file: Arc<SourceFile>,
    replacements: BTreeMap<TextRange, String>,
}

impl Plan<'_> {
    fn add(&mut self, program: &Names, mention: &Occurrence) -> Result<(), String> {
        let (Self { old, new, .. }, Span { file: id, start, .. }) = (&*self, mention.span);
        let file = program.sources().get(id).filter(|file| std_source(file.path()).is_none());
        let file = file.ok_or_else(|| {
            format!("the standard library needs the name `{old}`, at {}", place(program, mention.span))
        })?;
        let is_field = mention.kind == NameKind::Field;
        let is_shorthand =
            program.starting_at(id, start).iter().any(|other| (other.kind == NameKind::Field) != is_field);
        let text = match (is_shorthand, is_field) {
            (true, true) => format!("{new}: {old}"),
            (true, false) => format!("{old}: {new}"),
            (false, _) => (*new).to_owned(),
        };
        let edits = Edits { file: Arc::clone(file), replacements: BTreeMap::new() };
        self.files
            .entry(program.keys[id.index()].clone())
            .or_insert(edits)
            .replacements
            .insert(mention.span.range(), text);
        Ok(())
    }

    /// Refuses if a program gets more errors, or if the definition gains or loses a mention.
    fn check_meaning_is_kept(&self, workspace: &Workspace, programs: &[Arc<Names>]) -> Result<(), String> {
        let mut files = workspace.files();
        let edited: BTreeMap<&Key, Edited> = self.files.iter().map(|(key, edits)| (key, edits.apply())).collect();
        edited.values().for_each(|edited| files.replace(Arc::clone(&edited.file)));
        let Definition { key, start } = self.definition.clone();
        let moved = Definition { start: edited.get(&key).map_or(start, |edited| edited.moved(start)), key };
        for before in programs {
            let root = edited.get(&before.keys[0]).map(|edited| &edited.file).or(before.sources().get(ROOT));
            let Some(after) = root.map(|root| files.names(root)) else { continue };
            if after.report.errors().count() > before.report.errors().count() {
                let known: BTreeSet<_> = before.report.errors().map(|error| &error.message).collect();
                let fresh = after.report.errors().min_by_key(|error| known.contains(&error.message));
                return Err(format!(
                    "renaming to `{}` would cause an error: {}",
                    self.new,
                    fresh.map_or("", |error| &error.message)
                ));
            }
            let old_starts = |program: &Names, definition, restore: bool| -> BTreeSet<(Key, u32)> {
                let start = |span: Span| {
                    let key = program.keys[span.file.index()].clone();
                    let start =
                        edited.get(&key).filter(|_| restore).map_or(span.start, |edited| edited.restored(span.start));
                    (key, start)
                };
                program.mentions(definition).map(|mention| start(mention.span)).collect()
            };
            if old_starts(before, &self.definition, false) != old_starts(&after, &moved, true) {
                return Err(format!("renaming to `{}` would hide, or be hidden by, another `{0}`", self.new));
            }
        }
        Ok(())
    }
}

/// A file after its edits.
struct Edited {
    file: Arc<SourceFile>,
    /// Each replaced range, and the range of its replacement.
    ranges: Vec<(TextRange, TextRange)>,
}

impl Edits {
    fn apply(&self) -> Edited {
        let (mut text, mut ranges, mut copied) = (String::new(), Vec::new(), 0);
        for (&range, replacement) in &self.replacements {
            text += &self.file.text()[copied..range.start as usize];
            ranges.push((range, TextRange::new(text.len() as u32, (text.len() + replacement.len()) as u32)));
            text += replacement;
            copied = range.end as usize;
        }
        Edited { file: Arc::new(SourceFile::new(self.file.path(), text + &self.file.text()[copied..])), ranges }
    }
}

impl Edited {
    /// Where the name that started at `offset` starts now.
    fn moved(&self, offset: u32) -> u32 {
        let earlier = &self.ranges[..self.ranges.partition_point(|(old, _)| old.end <= offset)];
        earlier.last().map_or(offset, |(old, new)| offset - old.end + new.end)
    }

    /// Where the name that starts at `offset` started before.
    fn restored(&self, offset: u32) -> u32 {
        match self.ranges[..self.ranges.partition_point(|(_, new)| new.start <= offset)].last() {
            Some((old, new)) if offset < new.end => old.start,
            Some((old, new)) => offset - new.end + old.end,
            None => offset,
        }
    }
}
