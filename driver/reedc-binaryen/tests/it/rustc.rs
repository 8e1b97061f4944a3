//! Builds Rust programs against the libraries that Cargo made for this test. A second Cargo would rebuild Binaryen.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A command that compiles `source` to `output` with `library`, and takes any warning of `rustc` or Clippy as an error.
pub fn compiler(source: &Path, library: &str, output: &Path) -> Command {
    let libraries = env::current_exe().unwrap().parent().unwrap().to_owned();
    let mut command = Command::new(tool("clippy-driver"));
    command.args(["--edition=2024", "--deny=warnings", "-Cstrip=symbols"]).arg(source).arg("-o").arg(output);
    command.arg(format!("-Ldependency={}", libraries.display()));
    command.arg(format!("--extern={library}={}", newest(&libraries, library).display()));
    command
}

/// A program of the toolchain that built this test.
pub fn tool(name: &str) -> PathBuf {
    Path::new(env!("CARGO")).with_file_name(name)
}

/// The folder also holds builds of older sources.
fn newest(folder: &Path, library: &str) -> PathBuf {
    let prefix = format!("lib{library}-");
    let builds = folder.read_dir().unwrap().map(Result::unwrap).filter(|entry| {
        entry.file_name().to_str().is_some_and(|name| name.starts_with(&prefix) && name.ends_with(".rlib"))
    });
    builds.max_by_key(|entry| entry.metadata().unwrap().modified().unwrap()).unwrap().path()
}
