//! The names at the top of each file: its items, what it brings in by `use`, and the methods of its types.

use std::collections::hash_map::Entry;
use std::path::Path;

use reed_diag::{Diagnostic, FileId, Span, did_you_mean};
use reed_syntax::{self as ast, IdentId, ItemKind, List, Symbol, Tree, UseNames, UseSource, sym};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Item, ItemId, Program};
use crate::check::Report;
use crate::files::{Files, STD_MODULES};
use crate::{Candidate, Completion, NameKind, Occurrence, codes};

/// What a top-level name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Item(ItemId),
    File(FileId),
    /// A `use` that has yet to be followed, by its place in the list of those.
    Pending(usize),
    Error,
}

#[derive(Clone, Copy)]
pub(crate) struct Binding {
    pub target: Target,
    pub public: bool,
    pub span: Span,
}

impl Binding {
    pub fn item(&self) -> Option<ItemId> {
        if let Target::Item(item) = self.target { Some(item) } else { None }
    }
}

/// A name that a `use` takes from a file.
struct Use<'a> {
    tree: &'a Tree,
    from: FileId,
    name: IdentId,
    alias: IdentId,
}

/// Names that tell the files apart: `std.io`, `geometry`, and `geometry#2` for a second one.
pub(super) fn module_names(files: &Files) -> Vec<String> {
    let mut counts = FxHashMap::from_iter([("std".to_owned(), 1)]);
    let name = |(id, source): (FileId, &std::sync::Arc<reed_diag::SourceFile>)| {
        if let Some(path) = files.std_path(id) {
            return format!("std.{}", path.trim_end_matches(".reed").replace('/', "."));
        } else if id == FileId(0) {
            return String::new();
        }
        let stem = Path::new(source.path()).file_stem().unwrap_or_default().to_string_lossy().replace('.', "_");
        let count = counts.entry(stem.clone()).or_insert(0);
        *count += 1;
        if *count == 1 { stem } else { format!("{stem}#{count}") }
    };
    files.sources.iter().map(name).collect()
}

/// Adds to `error` the fix of writing the one of `names` that `wrong` is nearest to.
pub(crate) fn suggest<'n>(
    error: Diagnostic,
    wrong: &str,
    span: Span,
    names: impl IntoIterator<Item = &'n str>,
) -> Diagnostic {
    // Among more names than this, thousands of errors would take too long.
    const MAX_CANDIDATES: usize = 600;
    match did_you_mean(wrong, names.into_iter().take(MAX_CANDIDATES)) {
        Some(name) => error.with_fix(format!("did you mean `{name}`?"), span, name),
        None => error,
    }
}

impl<'a> Program<'a> {
    pub(super) fn declare_items(&mut self, report: &mut Report) {
        let files = self.files;
        let (mut uses, mut impls) = (Vec::new(), Vec::new());
        self.items.reserve(files.asts.iter().flat_map(|ast| &ast.trees).map(|tree| tree.items().len()).sum());
        for ast in &files.asts {
            let mut scope = FxHashMap::default();
            scope.reserve(ast.trees.iter().map(|tree| tree.items().len()).sum());
            self.scopes.push(scope);
            for (tree, syntax) in ast.items() {
                let id = self.add_item(tree, syntax, None);
                match syntax.kind {
                    ItemKind::Use { source, names } => self.declare_use(id, source, names, &mut uses, report),
                    ItemKind::Impl { generics, methods } => {
                        impls.push((id, generics, methods.len() as u32));
                        tree[methods].iter().for_each(|method| _ = self.add_item(tree, method, Some(generics)));
                    }
                    ItemKind::Export { .. } | ItemKind::Start | ItemKind::Test { .. } => {}
                    _ => self.bind(tree, syntax.name, Target::Item(id), syntax.public, report),
                }
            }
        }
        self.follow_uses(&uses, report);
        impls.into_iter().for_each(|(id, generics, count)| self.declare_methods(id, generics, count, report));
        for index in 0..self.items.len() {
            let Item { tree, syntax, .. } = self.items[index];
            if let ItemKind::Export { .. } = syntax.kind
                && let Some(item) =
                    self.scopes[tree.file().index()].get(&tree.symbol(syntax.name)).and_then(Binding::item)
            {
                self.items[item.0 as usize].faces_host = true;
            }
        }
    }

    fn add_item(&mut self, tree: &'a Tree, syntax: &'a ast::Item, impl_generics: Option<List<IdentId>>) -> ItemId {
        let id = ItemId(self.items.len() as u32);
        let embedded = self.options.embedding && syntax.public && tree.file() == FileId(0);
        self.items.push(Item {
            tree,
            syntax,
            owner: impl_generics.map(|generics| (None, generics)),
            faces_host: syntax.exported || syntax.import.is_some() || embedded,
            instances: Default::default(),
            fact: Default::default(),
        });
        if let ItemKind::Memory(_) = syntax.kind {
            self.memories.push(id);
        }
        id
    }

    fn bind(&mut self, tree: &Tree, name: IdentId, target: Target, public: bool, report: &mut Report) {
        let (symbol, span) = (tree.symbol(name), tree.span(name));
        if matches!(symbol, sym::MISSING | sym::UNDERSCORE) {
            return;
        }
        match self.scopes[tree.file().index()].entry(symbol) {
            Entry::Vacant(entry) => _ = entry.insert(Binding { target, public, span }),
            Entry::Occupied(first) => report.duplicate(tree.name(name), span, first.get().span),
        }
        self.record_target(span, target, report);
    }

    fn declare_use(
        &mut self,
        id: ItemId,
        source: UseSource,
        names: UseNames,
        uses: &mut Vec<Use<'a>>,
        report: &mut Report,
    ) {
        let Item { tree, syntax, .. } = *self.item(id);
        let mut errors = Report::default();
        // What follows a file in a path is the one item that is taken from it.
        let (from, taken, last) = match source {
            UseSource::File(path) => (self.files.used.get(&tree.span(path.range)).copied(), None, None),
            UseSource::Path(path) => match (&tree[path], names) {
                (&[root, ..], _) if tree.symbol(root) != sym::STD => {
                    let message = format!("a path in `use` starts with `std`, not `{}`", tree.name(root));
                    let help = format!("name a file in quotes: `use \"{0}.reed\" as {0};`", tree.name(root));
                    errors.push(Diagnostic::error(codes::UNKNOWN_NAME, message).at(tree.span(root)).with_help(help));
                    (None, None, tree[path].last().copied())
                }
                (&[_], UseNames::Some(modules)) => {
                    for module in &tree[modules] {
                        let target = self.std_module(tree, module.name, report).map_or(Target::Error, Target::File);
                        self.bind(tree, module.alias.unwrap_or(module.name), target, syntax.public, report);
                    }
                    return;
                }
                (&[_, module], _) => (self.std_module(tree, module, report), None, Some(module)),
                (&[_, module, item], UseNames::Whole { .. }) => {
                    (self.std_module(tree, module, report), Some(item), Some(item))
                }
                (path, _) => {
                    let error = Diagnostic::error(codes::UNKNOWN_NAME, "this path names no module of `std`");
                    let error = error.at(tree.span(path[0]).to(tree.span(path[path.len() - 1])));
                    errors.push(error.with_help("write `use std.io;` or `use std.vec.{Vec};`"));
                    (None, None, path.last().copied())
                }
            },
        };
        if !syntax.has_errors {
            report.append(errors);
        }
        let mut take = |name: Option<IdentId>, alias: IdentId| {
            let target = match (from, name) {
                (Some(from), Some(name)) => {
                    uses.push(Use { tree, from, name, alias });
                    Target::Pending(uses.len() - 1)
                }
                (Some(from), None) => Target::File(from),
                (None, _) => Target::Error,
            };
            self.bind(tree, alias, target, syntax.public, report);
        };
        match names {
            UseNames::Whole { alias } => alias.or(last).into_iter().for_each(|alias| take(taken, alias)),
            UseNames::Some(names) => tree[names].iter().for_each(|n| take(Some(n.name), n.alias.unwrap_or(n.name))),
        }
    }

    fn std_module(&self, tree: &Tree, name: IdentId, report: &mut Report) -> Option<FileId> {
        let (text, span) = (tree.name(name), tree.span(name));
        if let Some(file) = self.files.std_file(text).filter(|_| STD_MODULES.contains(&text)) {
            self.record_target(span, Target::File(file), report);
            return Some(file);
        }
        let candidate = |name: &str| Candidate {
            name: name.into(),
            kind: NameKind::Module,
            detail: format!("std.{name}"),
            definition: None,
        };
        if self.options.index {
            report.completions.push(Completion { span, candidates: STD_MODULES.map(candidate).into() });
        }
        if tree.symbol(name) != sym::MISSING {
            let error = Diagnostic::error(codes::UNKNOWN_NAME, format!("`std` has no module `{text}`")).at(span);
            let error = error.with_note(format!("it has `{}`", STD_MODULES.join("`, `")));
            report.push(suggest(error, text, span, STD_MODULES));
        }
        None
    }

    /// Settles every pending name. A chain of `pub use`s is walked once, and all its links are settled together.
    fn follow_uses(&mut self, uses: &[Use], report: &mut Report) {
        let mut settled: Vec<Option<Target>> = vec![None; uses.len()];
        let mut chain = Vec::new();
        for first in 0..uses.len() {
            let mut target = Target::Pending(first);
            while let Target::Pending(index) = target {
                let Use { tree, from, name, .. } = uses[index];
                target = settled[index].unwrap_or_else(|| {
                    settled[index] = Some(Target::Error);
                    chain.push(index);
                    let next = self.member(from, tree, name, report);
                    if let Target::Pending(next) = next
                        && settled[next] == Some(Target::Error)
                        && chain.contains(&next)
                    {
                        let message = format!("`{}` is only ever used from itself", tree.name(name));
                        report.push(Diagnostic::error(codes::CYCLE, message).at(tree.span(name)));
                    }
                    next
                });
            }
            for index in chain.drain(..) {
                settled[index] = Some(target);
                let Use { tree, name, alias, .. } = uses[index];
                let scope = &mut self.scopes[tree.file().index()];
                if let Some(binding) = scope.get_mut(&tree.symbol(alias)).filter(|b| b.target == Target::Pending(index))
                {
                    binding.target = target;
                }
                [name, alias].into_iter().for_each(|name| self.record_target(tree.span(name), target, report));
            }
        }
    }

    /// What `name`, written in `tree`, stands for in the file `from`.
    pub fn member(&self, from: FileId, tree: &Tree, name: IdentId, report: &mut Report) -> Target {
        let (text, span) = (tree.name(name), tree.span(name));
        let (scope, path) = (&self.scopes[from.index()], self.files.source(from).path());
        let module = || if self.is_std(from) { &self.module_names[from.index()] } else { path };
        let Some(binding) = scope.get(&tree.symbol(name)) else {
            let public = || scope.iter().filter(|(_, binding)| binding.public);
            if self.options.index {
                let candidates = public().filter_map(|(&name, binding)| self.candidate(name, binding.target)).collect();
                report.completions.push(Completion { span, candidates });
            }
            if tree.symbol(name) != sym::MISSING {
                let error = Diagnostic::error(codes::UNKNOWN_NAME, format!("cannot find `{text}` in `{}`", module()));
                report.push(suggest(
                    error.at(span),
                    text,
                    span,
                    public().map(|(&name, _)| self.files.names.resolve(name)),
                ));
            }
            return Target::Error;
        };
        if !binding.public && from != tree.file() {
            report.push(self.private(text, span, binding.span));
        }
        self.record_target(span, binding.target, report);
        binding.target
    }

    pub fn private(&self, name: &str, span: Span, declared: Span) -> Diagnostic {
        let error = Diagnostic::error(codes::PRIVATE, format!("`{name}` is private to its file")).at(span);
        error.with_secondary(declared, "declared here without `pub`")
    }

    fn declare_methods(&mut self, id: ItemId, generics: List<IdentId>, count: u32, report: &mut Report) {
        let Item { tree, syntax, .. } = *self.item(id);
        let Some(owner) = self.top_level(tree, syntax.name, report) else { return };
        let (name, span, wanted) = (tree.name(syntax.name), tree.span(syntax.name), self.item(owner).generic_count());
        if self.kind_of(owner).1 != NameKind::Type || matches!(self.item(owner).syntax.kind, ItemKind::Alias { .. }) {
            let message = format!("`impl` takes a struct, union, record or enum, which `{name}` is not");
            return report.push(Diagnostic::error(codes::WRONG_KIND, message).at(span));
        } else if wanted != generics.len() {
            let message = format!("`{name}` has {wanted} type parameters, but this `impl` names {}", generics.len());
            return report.push(Diagnostic::error(codes::ARGUMENT_COUNT, message).at(span));
        }
        for method in (1..=count).map(|index| ItemId(id.0 + index)) {
            self.items[method.0 as usize].owner = Some((Some(owner), generics));
            let name = self.item(method).syntax.name;
            let first = *self.methods.entry(owner).or_default().entry(tree.symbol(name)).or_insert(method);
            if first != method && tree.symbol(name) != sym::MISSING {
                report.duplicate(tree.name(name), tree.span(name), self.item(first).span());
            }
            self.record_target(tree.span(name), Target::Item(method), report);
        }
    }

    /// The item that `impl`, `export` or `start` names.
    pub fn top_level(&self, tree: &Tree, name: IdentId, report: &mut Report) -> Option<ItemId> {
        let (text, span, scope) = (tree.name(name), tree.span(name), &self.scopes[tree.file().index()]);
        let target = scope.get(&tree.symbol(name)).map(|binding| binding.target);
        match target {
            Some(Target::Item(item)) => {
                self.record_target(span, Target::Item(item), report);
                return Some(item);
            }
            Some(Target::File(_)) => {
                report
                    .push(Diagnostic::error(codes::WRONG_KIND, format!("`{text}` is a module, not an item")).at(span));
            }
            None if tree.symbol(name) != sym::MISSING => {
                let error = Diagnostic::error(codes::UNKNOWN_NAME, format!("cannot find `{text}`")).at(span);
                report.push(error);
                report.unknown_names.push(span);
            }
            _ => {}
        }
        None
    }

    /// Suggests a top-level name for the first of the unknown names that have no advice yet. A file may have very
    /// many names, so this waits until it is known which errors come first.
    pub fn suggest_names(&self, report: &mut Report) {
        const MAX_SUGGESTIONS: usize = 100;
        let unknown: FxHashSet<Span> = report.unknown_names.drain(..).collect();
        let is_bare =
            |error: &Diagnostic| error.code == codes::UNKNOWN_NAME && error.fixes.is_empty() && error.help.is_empty();
        let errors = report.diagnostics.iter_mut().filter(|error| is_bare(error));
        for (span, error) in
            errors.filter_map(|error| Some((*unknown.get(&error.span()?)?, error))).take(MAX_SUGGESTIONS)
        {
            let names = self.scopes[span.file.index()].keys().map(|&name| self.files.names.resolve(name));
            let wrong = self.files.sources.slice(span);
            *error = suggest(error.clone(), wrong, span, did_you_mean(wrong, names));
        }
    }

    /// A target as an editor offers it.
    pub fn candidate(&self, name: Symbol, target: Target) -> Option<Candidate> {
        let (kind, detail, definition) = match target {
            Target::Item(item) => (self.kind_of(item).1, self.header(item), self.item(item).span()),
            Target::File(file) => (NameKind::Module, self.files.source(file).path().to_owned(), Span::new(file, 0, 0)),
            Target::Pending(_) | Target::Error => return None,
        };
        Some(Candidate { name: self.files.names.resolve(name).into(), kind, detail, definition: Some(definition) })
    }

    /// Notes for editors that the name at `span` stands for `target`.
    #[inline]
    pub fn record_target(&self, span: Span, target: Target, report: &mut Report) {
        if self.options.index
            && !self.is_std(span.file)
            && let Some(Candidate { kind, detail, definition: Some(definition), .. }) =
                self.candidate(sym::MISSING, target)
        {
            report.occurrences.push(Occurrence { span, definition, kind, detail });
        }
    }
}
