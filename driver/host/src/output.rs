//! Writes output files, whole or not at all.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use reed_diag::Diagnostic;
use reedc_core::{Report, codes};

use crate::disk::{folder_of, plainly, real_path};

/// Replaces a file in one step, so that a failure leaves the old one. Its permissions stay, and so does a link to it.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Report> {
    replace(path, bytes).map_err(|cause| {
        let message = format!("cannot write `{}`: {}", path.display(), plainly(cause));
        Diagnostic::error(codes::UNWRITABLE_OUTPUT, message).into()
    })
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    match &old {
        // A device or pipe is written to, never replaced.
        Some(old) if !old.is_file() => return fs::write(path, bytes),
        Some(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        _ => {}
    }
    let target = real_path(path);
    // Made as any new file is, since `tempfile`'s own permissions shut out other users.
    let create = |path: &Path| fs::File::create_new(path);
    let new = tempfile::Builder::new().prefix(".reed-").make_in(folder_of(&target), create);
    let mut new = new.map_err(|error| match error.kind() {
        ErrorKind::NotFound if !folder_of(path).is_dir() => {
            io::Error::other(format!("there is no directory `{}`", folder_of(path).display()))
        }
        _ => error,
    })?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file_mut().write_all(bytes)?;
    new.persist(target).map(drop).map_err(|failure| failure.error)
}
