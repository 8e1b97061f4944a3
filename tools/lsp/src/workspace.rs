//! The user's files, open or on disk, and the compiler's view of them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use lsp_types::{TextDocumentPositionParams, Uri};
use reed_diag::{FileId, SourceFile};
use reed_host::{Config, Disk, read_source};
use reed_syntax::{Ast, Interner};
use reedc_core::{Compiler, Loader, Mode, Options, Report, std_source};
use walkdir::{DirEntry, WalkDir};

use crate::convert;
use crate::documents::{Documents, Key};
use crate::names::Names;

#[derive(Default)]
pub(crate) struct Workspace {
    pub(crate) documents: Documents,
    folders: BTreeSet<String>,
    /// By root file, since the last change to any file.
    names: HashMap<String, Arc<Names>>,
    /// Counts those changes.
    pub(crate) revision: u64,
}

/// The files of one compilation: the editor's text where it has any, else the disk's.
pub(crate) struct Files {
    unsaved: HashMap<Key, Arc<SourceFile>>,
    disk: Disk,
    /// Every file that was asked for, even in vain.
    wanted: Mutex<HashSet<Key>>,
}

impl Workspace {
    pub(crate) fn set_folder(&mut self, uri: &Uri, present: bool) {
        let path = self.documents.path(uri);
        if present {
            self.folders.insert(path);
        } else {
            self.folders.remove(&path);
        }
    }

    /// Drops what was worked out from the files as they were.
    pub(crate) fn forget(&mut self) {
        self.names.clear();
        self.revision += 1;
    }

    pub(crate) fn files(&self) -> Files {
        let unsaved = self.documents.iter().map(|(key, document)| (key.clone(), Arc::clone(&document.file))).collect();
        Files { unsaved, disk: Disk::default(), wanted: Mutex::default() }
    }

    pub(crate) fn file(&self, uri: &Uri) -> Result<Arc<SourceFile>, String> {
        let path = self.documents.path(uri);
        self.files().load(&path).map_err(|cause| format!("cannot read `{path}`: {cause}"))
    }

    /// The file and offset of a request.
    pub(crate) fn cursor(&self, at: &TextDocumentPositionParams) -> Result<(Arc<SourceFile>, u32), String> {
        let file = self.file(&at.text_document.uri)?;
        let offset = convert::offset(&file, at.position);
        Ok((file, offset))
    }

    /// The names of the program whose root is `file`.
    pub(crate) fn names(&mut self, file: &Arc<SourceFile>) -> Arc<Names> {
        let files = self.files();
        Arc::clone(self.names.entry(file.path().into()).or_insert_with(|| Arc::new(files.names(file))))
    }

    /// The user's open files, and the Reed files in the editor's folders, outside hidden and generated ones.
    pub(crate) fn all_files(&self) -> BTreeMap<Key, Arc<SourceFile>> {
        let is_wanted = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !(name.starts_with('.') || name == "target" || name == "node_modules")
        };
        let entries = self.folders.iter().flat_map(|folder| WalkDir::new(folder).into_iter().filter_entry(is_wanted));
        let paths = entries.flatten().map(DirEntry::into_path);
        let paths =
            paths.filter(|path| path.extension().is_some_and(|extension| extension == "reed") && path.is_file());
        let saved = paths.filter_map(|path| read_source(&path).ok()).map(|file| (Key::of(file.path()), Arc::new(file)));
        saved.chain(self.files().unsaved).filter(|(_, file)| std_source(file.path()).is_none()).collect()
    }
}

impl Files {
    /// Has `file` stand in for the one with its path.
    pub(crate) fn replace(&mut self, file: Arc<SourceFile>) {
        self.unsaved.insert(Key::of(file.path()), file);
    }

    /// Calls `work` with a compiler for these files, and the error in the `reed.ron` of `root` if there is one.
    ///
    /// `pub` items count as used, so that a library is compiled like a program.
    pub(crate) fn compile<T>(
        &self,
        root: &SourceFile,
        mode: Mode,
        work: impl FnOnce(&Compiler, Option<Report>) -> T,
    ) -> T {
        let mut options = Options { mode, embedding: true, ..Options::default() };
        let path = Path::new(root.path());
        let config = if path.is_absolute() { Config::find(path) } else { Ok(Config::default()) };
        let error = config.map(|config| config.apply(&mut options)).err();
        work(&Compiler::new(&options).with_loader(self), error)
    }

    pub(crate) fn names(&self, root: &Arc<SourceFile>) -> Names {
        let (index, report) = self.compile(root, Mode::Debug, |compiler, _| compiler.index(Arc::clone(root)));
        Names::new(index, report)
    }

    pub(crate) fn into_wanted(self) -> HashSet<Key> {
        self.wanted.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Loader for Files {
    fn load(&self, path: &str) -> Result<Arc<SourceFile>, String> {
        let key = Key::of(path);
        let unsaved = self.unsaved.get(&key).cloned();
        self.wanted.lock().unwrap_or_else(PoisonError::into_inner).insert(key);
        match unsaved {
            Some(file) => Ok(file),
            None if Path::new(path).is_absolute() => self.disk.load(path),
            None => Err("save this file first, so that it has a folder".into()),
        }
    }
}

/// The tree of one file, apart from any program.
pub(crate) fn parse(file: &Arc<SourceFile>) -> Ast {
    reed_syntax::parse(FileId(0), file, &mut Interner::new())
}
