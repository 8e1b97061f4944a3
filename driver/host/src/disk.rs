//! Reads input files.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use reed_diag::{MAX_SOURCE_BYTES, SourceError, SourceFile};
use reedc_core::{Input, Loader, Report};

/// Loads the files of one program, each once, by however many paths and links it is named.
#[derive(Debug, Default)]
pub struct Disk {
    /// By real path.
    files: Mutex<HashMap<PathBuf, Arc<SourceFile>>>,
}

impl Disk {
    /// Reads a program's root file, as its extension says.
    pub fn read_root(&self, path: &Path) -> Result<Input, Report> {
        let bytes = read_bytes(path).map_err(|cause| Report::unreadable(path.display(), cause))?;
        let input = Input::from_file(&path.to_string_lossy(), bytes)?;
        if let Input::Text(_, file) = &input {
            self.files().insert(real_path(path), file.clone());
        }
        Ok(input)
    }

    /// The paths of the source files that have been read, in no order.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.files().values().map(|file| file.path().into()).collect()
    }

    fn files(&self) -> MutexGuard<'_, HashMap<PathBuf, Arc<SourceFile>>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Loader for Disk {
    fn load(&self, path: &str) -> Result<Arc<SourceFile>, String> {
        let real = real_path(path.as_ref());
        if let Some(file) = self.files().get(&real) {
            return Ok(file.clone());
        }
        let file = Arc::new(read_source(path.as_ref()).map_err(|cause| cause.to_string())?);
        Ok(self.files().entry(real).or_insert(file).clone())
    }
}

/// The contents of a file of at most [`MAX_SOURCE_BYTES`].
pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path).map_err(plainly)?;
    let metadata = file.metadata()?;
    if metadata.is_dir() {
        return Err(plainly(ErrorKind::IsADirectory.into()));
    }
    let limit = MAX_SOURCE_BYTES as u64;
    if metadata.len() <= limit {
        // A pipe or device has no length, and may have no end.
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        if file.take(limit + 1).read_to_end(&mut bytes)? <= MAX_SOURCE_BYTES {
            return Ok(bytes);
        }
    }
    Err(io::Error::new(ErrorKind::FileTooLarge, SourceError::TooLarge))
}

/// The text of a file.
pub fn read_source(path: &Path) -> io::Result<SourceFile> {
    let file = SourceFile::from_bytes(path.to_string_lossy(), read_bytes(path)?);
    file.map_err(|cause| io::Error::new(ErrorKind::InvalidData, cause))
}

/// The common causes in plain words.
pub(crate) fn plainly(error: io::Error) -> io::Error {
    let words = match error.kind() {
        ErrorKind::NotFound => "no such file or directory",
        ErrorKind::IsADirectory => "it is a directory, not a file",
        ErrorKind::PermissionDenied => "permission denied",
        _ => return error,
    };
    io::Error::new(error.kind(), words)
}

/// The path without links and dots, as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    let in_real_folder = || Some(fs::canonicalize(folder_of(path)).ok()?.join(path.file_name()?));
    fs::canonicalize(path).ok().or_else(in_real_folder).unwrap_or_else(|| path.to_owned())
}

/// The folder that `path` is in, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
