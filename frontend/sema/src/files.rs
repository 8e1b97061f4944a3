//! Reads and parses the root file, every file that it reaches by `use`, and the parts of the runtime that they need.

use std::sync::Arc;

use reed_diag::{Diagnostic, FileId, SourceFile, SourceMap, Span};
use reed_syntax::{Ast, BuiltinCall, Interner, ItemKind, UseNames, UseSource, parse_files, sym};
use rustc_hash::FxHashMap;

use crate::{Loader, codes};

const STD: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/std.rs"));
/// How the paths of the standard library start.
pub const STD_FOLDER: &str = "<std>/";

/// The modules that `use std.NAME` reaches.
pub(crate) const STD_MODULES: [&str; 7] = ["io", "map", "math", "mem", "sort", "string", "vec"];

/// The text of a file of the standard library, by the path that diagnostics and traces show, such as `<std>/io.reed`.
pub fn std_source(path: &str) -> Option<&'static str> {
    let name = path.strip_prefix(STD_FOLDER)?;
    STD.iter().find(|(known, _)| *known == name).map(|(_, text)| *text)
}

/// The parsed files of a program, the root first.
pub(crate) struct Files {
    pub sources: SourceMap,
    pub asts: Vec<Ast>,
    pub names: Interner,
    /// The file that each `use "path"` names, by the span of its path.
    pub used: FxHashMap<Span, FileId>,
    by_path: FxHashMap<String, FileId>,
}

impl Files {
    pub fn load(root: Arc<SourceFile>, loader: &dyn Loader, diagnostics: &mut Vec<Diagnostic>) -> Files {
        let (sources, asts, names, used, by_path) = Default::default();
        let mut files = Files { sources, asts, names, used, by_path };
        files.by_path.insert(join("", root.path()), FileId(0));
        files.add(root);
        files.add_std("runtime/equal");
        while files.asts.len() < files.sources.len() {
            let unread = (files.asts.len()..files.sources.len()).map(|index| FileId(index as u32));
            let wave: Vec<_> = unread.map(|id| (id, Arc::clone(files.source(id)))).collect();
            for mut ast in parse_files(&wave, &mut files.names) {
                diagnostics.append(&mut ast.diagnostics);
                files.follow_uses(&ast, loader, diagnostics);
                files.add_runtime(&ast);
                files.asts.push(ast);
            }
        }
        files
    }

    pub fn source(&self, file: FileId) -> &Arc<SourceFile> {
        self.sources.get(file).expect("ids come from the map")
    }

    /// The path of a file of the standard library within its folder.
    pub fn std_path(&self, file: FileId) -> Option<&str> {
        self.source(file).path().strip_prefix(STD_FOLDER).filter(|_| file != FileId(0))
    }

    /// The file of the standard library with a name such as `runtime/equal`, if it was read.
    pub fn std_file(&self, name: &str) -> Option<FileId> {
        self.by_path.get(&format!("{STD_FOLDER}{name}.reed")).copied()
    }

    fn add(&mut self, source: Arc<SourceFile>) -> FileId {
        let id = self.sources.add(Arc::clone(&source));
        self.by_path.insert(source.path().to_owned(), id);
        id
    }

    fn add_std(&mut self, name: &str) {
        // A module that does not exist is reported where its name is resolved.
        _ = self.find(format!("{STD_FOLDER}{name}.reed"), &crate::NoFiles);
    }

    fn find(&mut self, path: String, loader: &dyn Loader) -> Result<FileId, String> {
        if let Some(&id) = self.by_path.get(&path) {
            return Ok(id);
        }
        let source = match std_source(&path) {
            Some(text) => Arc::new(SourceFile::new(path.clone(), text)),
            None => loader.load(&path)?,
        };
        let id = self.by_path.get(source.path()).copied().unwrap_or_else(|| self.add(source));
        self.by_path.insert(path, id);
        Ok(id)
    }

    fn follow_uses(&mut self, ast: &Ast, loader: &dyn Loader, diagnostics: &mut Vec<Diagnostic>) {
        for (tree, item) in ast.items() {
            match item.kind {
                ItemKind::Use { source: UseSource::File(path), .. } => {
                    let (written, span) = (path.value(tree), tree.span(path.range));
                    match self.find(join(tree.source().path(), written), loader) {
                        Ok(file) => _ = self.used.insert(span, file),
                        Err(_) if item.has_errors => {}
                        Err(cause) => {
                            let error = Diagnostic::error(codes::UNREADABLE_FILE, format!("cannot use `{written}`"));
                            diagnostics.push(error.with_primary(span, cause));
                        }
                    }
                }
                ItemKind::Use { source: UseSource::Path(path), names } if tree.symbol(tree[path][0]) == sym::STD => {
                    let listed = if let UseNames::Some(names) = names { &tree[names] } else { &[][..] };
                    let named = tree[path].get(1).copied();
                    let modules = named.into_iter().chain(listed.iter().filter(|_| named.is_none()).map(|n| n.name));
                    for module in modules.map(|name| tree.name(name)).filter(|name| STD_MODULES.contains(name)) {
                        self.add_std(module);
                    }
                }
                _ => {}
            }
        }
    }

    /// Adds the files that the built-ins in `ast`, or its `main`, may be lowered to calls into.
    fn add_runtime(&mut self, ast: &Ast) {
        let mut console = ast.items().any(|(tree, item)| tree.symbol(item.name) == sym::MAIN && tree.file().0 == 0);
        let (mut builder, mut values) = (false, false);
        for tree in &ast.trees {
            for call in tree.all::<BuiltinCall>() {
                match tree.symbol(call.name) {
                    sym::PRINT | sym::EPRINT => console = true,
                    sym::FORMAT => builder = true,
                    _ => continue,
                }
                values |= call.args.len() > 1;
            }
        }
        let parts =
            [(console, "runtime"), (builder, "runtime/builder"), (values, "runtime/format"), (values, "runtime/float")];
        parts.into_iter().filter(|&(needed, _)| needed).for_each(|(_, name)| self.add_std(name));
    }
}

/// `path` as seen from the folder of the file `from`, with `.` and `..` worked out.
fn join(from: &str, path: &str) -> String {
    let folder = if path.starts_with('/') { "" } else { from.trim_end_matches(|c| !std::path::is_separator(c)) };
    let whole = format!("{folder}{path}");
    let mut parts: Vec<&str> = Vec::new();
    for (index, part) in whole.split(std::path::is_separator).enumerate() {
        match part {
            "" if index > 0 => {}
            "." => {}
            ".." if parts.last().is_some_and(|last| !matches!(*last, "" | "..")) => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
