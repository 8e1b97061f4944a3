//! The files that the editor has open, and the mapping between URIs and the compiler's paths.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fs, io};

use lsp_types::{DidChangeTextDocumentParams, Location, TextDocumentItem, Uri};
use reed_diag::{SourceFile, TextRange};
use reed_host::real_path;
use reedc_core::sema::{STD_FOLDER, std_source};
use tempfile::TempDir;
use url::Url;

use crate::convert;

/// What identifies a file, by whichever path or link it is named.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key(PathBuf);

impl Key {
    pub(crate) fn of(path: &str) -> Key {
        Key(if Path::new(path).is_absolute() { real_path(path.as_ref()) } else { path.into() })
    }
}

pub(crate) struct Document {
    pub(crate) uri: Uri,
    pub(crate) version: i32,
    pub(crate) file: Arc<SourceFile>,
    /// Whether the editor's lines end in CRLF.
    pub(crate) crlf: bool,
    /// Whether the editor's text starts with a byte order mark. It counts as a column, so `file` has a space there.
    pub(crate) marked: bool,
}

impl Document {
    fn replace(&mut self, range: TextRange, mut new: &str) {
        let (before, after) = (&self.file.text()[..range.start as usize], &self.file.text()[range.end as usize..]);
        self.crlf = new.contains("\r\n") || self.crlf && !new.contains('\n');
        let mut mark = "";
        if range.start == 0 {
            let unmarked = new.strip_prefix('\u{feff}');
            self.marked = unmarked.is_some() || self.marked && range.end == 0 && new.is_empty();
            (mark, new) = unmarked.map_or((mark, new), |rest| (" ", rest));
        }
        self.file = Arc::new(SourceFile::new(self.file.path(), [before, mark, new, after].concat()));
    }
}

#[derive(Default)]
pub(crate) struct Documents {
    open: BTreeMap<Key, Document>,
    /// Read-only copies of the standard library's files, made as the editor is sent to them.
    std_copies: OnceLock<io::Result<TempDir>>,
}

impl Documents {
    pub(crate) fn open(&mut self, item: TextDocumentItem) -> Key {
        let file = Arc::new(SourceFile::new(self.path(&item.uri), ""));
        let key = Key::of(file.path());
        let mut document = Document { uri: item.uri, version: item.version, file, crlf: false, marked: false };
        document.replace(TextRange::default(), &item.text);
        self.open.insert(key.clone(), document);
        key
    }

    pub(crate) fn change(&mut self, params: DidChangeTextDocumentParams) -> Option<Key> {
        let key = self.key(&params.text_document.uri);
        let document = self.open.get_mut(&key)?;
        document.version = params.text_document.version;
        for change in params.content_changes {
            let whole = TextRange::new(0, document.file.end());
            document
                .replace(change.range.map_or(whole, |range| convert::text_range(&document.file, range)), &change.text);
        }
        Some(key)
    }

    pub(crate) fn close(&mut self, uri: &Uri) -> Key {
        let key = self.key(uri);
        self.open.remove(&key);
        key
    }

    pub(crate) fn get(&self, key: &Key) -> Option<&Document> {
        self.open.get(key)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Key, &Document)> {
        self.open.iter()
    }

    pub(crate) fn key(&self, uri: &Uri) -> Key {
        Key::of(&self.path(uri))
    }

    /// The compiler's path for a URI. A buffer that is no file goes by its URI.
    pub(crate) fn path(&self, uri: &Uri) -> String {
        let url = Url::parse(uri.as_str()).ok().filter(|url| url.scheme() == "file");
        let Some(path) = url.and_then(|url| url.to_file_path().ok()) else { return uri.to_string() };
        let copies = self.std_copies.get().and_then(|copies| copies.as_ref().ok());
        match copies.and_then(|copies| real_path(&path).strip_prefix(real_path(copies.path())).map(Path::to_owned).ok())
        {
            Some(inside) => format!("{STD_FOLDER}{}", inside.to_string_lossy().replace('\\', "/")),
            None => path.to_string_lossy().into_owned(),
        }
    }

    /// The URI under which the editor has, or can open, the file at the compiler's `path`.
    pub(crate) fn uri(&self, path: &str) -> Option<Uri> {
        if let Some(document) = self.get(&Key::of(path)) {
            return Some(document.uri.clone());
        }
        let path = match path.strip_prefix(STD_FOLDER).zip(std_source(path)) {
            Some((name, text)) => self.std_copy(name, text).ok()?,
            None => path.into(),
        };
        // `Url` leaves these as they are, and `Uri` refuses them.
        let escape = |url: String, sign: char| url.replace(sign, &format!("%{:02X}", sign as u32));
        "[]^|".chars().fold(String::from(Url::from_file_path(path).ok()?), escape).parse().ok()
    }

    pub(crate) fn location(&self, file: &SourceFile, range: TextRange) -> Option<Location> {
        Some(Location::new(self.uri(file.path())?, convert::range(file, range)))
    }

    fn std_copy(&self, name: &str, text: &str) -> io::Result<PathBuf> {
        let folder = self.std_copies.get_or_init(|| TempDir::with_prefix("reed-std-"));
        let path = folder.as_ref().map_err(io::Error::kind)?.path().join(name);
        if !path.exists() {
            path.parent().map(fs::create_dir_all).transpose()?;
            fs::write(&path, text)?;
            let mut permissions = fs::metadata(&path)?.permissions();
            permissions.set_readonly(true);
            fs::set_permissions(&path, permissions)?;
        }
        Ok(path)
    }
}
