//! Finds fixtures and scripts.

use std::path::{Path, PathBuf};

use reedc_core::Report;
use walkdir::{DirEntry, WalkDir};

/// A folder of this name holds files that fixtures `use`.
const SUPPORT_FOLDER: &str = "support";

/// `path` if it is a file, or else the `.reed` and `.wast` files below it, in order of name.
pub fn discover(path: &Path) -> Result<Vec<PathBuf>, Report> {
    let is_searched = |entry: &DirEntry| entry.depth() == 0 || entry.file_name() != SUPPORT_FOLDER;
    let mut files = Vec::new();
    for entry in WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_searched) {
        let entry = entry.map_err(|error| {
            let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
            Report::unreadable(error.path().unwrap_or(path).display(), cause)
        })?;
        let is_test = entry.path().extension().is_some_and(|extension| extension == "reed" || extension == "wast");
        if is_test && entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    if files.is_empty() {
        return Err(Report::unreadable(path.display(), "it is no `.reed` or `.wast` file, and holds none"));
    }
    Ok(files)
}
