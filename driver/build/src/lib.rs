//! Compiles a Reed unit to Rust from a Cargo build script.
//!
//! It runs the `reedc-binaryen` program, because linking that would build Binaryen a second time.
//!
//! ```no_run
//! // build.rs
//! fn main() -> Result<(), reedc_build::Error> {
//!     reedc_build::Build::new("src/runtime.reed").define("BufferSize", 4096).arg("-O2").compile()?;
//!     Ok(())
//! }
//! ```
//!
//! The crate then has `mod runtime { include!(concat!(env!("OUT_DIR"), "/runtime.rs")); }`.

use std::env;
use std::ffi::OsString;
use std::fmt;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The environment variable that names the program, if it is not `reedc-binaryen` on `PATH`.
pub const PROGRAM_VARIABLE: &str = "REEDC_BINARYEN";

/// One unit to compile.
#[derive(Clone, Debug)]
pub struct Build {
    source: PathBuf,
    output: PathBuf,
    arguments: Vec<OsString>,
}

impl Build {
    /// Compiles `source`, which is relative to the package's folder, to `<stem>.rs` in `OUT_DIR`.
    pub fn new(source: impl Into<PathBuf>) -> Build {
        let source = source.into();
        let output = Path::new(source.file_name().unwrap_or_default()).with_extension("rs");
        Build { source, output, arguments: Vec::new() }
    }

    /// Writes to another file in `OUT_DIR`.
    pub fn output(&mut self, name: impl Into<PathBuf>) -> &mut Build {
        self.output = name.into();
        self
    }

    /// Sets a `param`.
    pub fn define(&mut self, name: &str, value: impl fmt::Display) -> &mut Build {
        self.arg("-D").arg(format!("{name}={value}"))
    }

    /// Passes any other argument, such as `-O2` or `--mode=release-safe`.
    pub fn arg(&mut self, argument: impl Into<OsString>) -> &mut Build {
        self.arguments.push(argument.into());
        self
    }

    /// Writes the Rust file and returns its path. Cargo is told to show the compiler's warnings, and to run the script
    /// again when a source file or the compiler changes.
    pub fn compile(&self) -> Result<PathBuf, Error> {
        println!("cargo::rerun-if-env-changed={PROGRAM_VARIABLE}");
        let output = Path::new(&env::var_os("OUT_DIR").ok_or(Error::NotInBuildScript)?).join(&self.output);
        let program = program();
        let mut command = Command::new(&program);
        command.args(&self.arguments).args(["--emit=rust", "--list-sources", "-o"]).arg(&output);
        let result =
            command.arg("--").arg(&self.source).output().map_err(|cause| Error::Program(program.clone(), cause))?;

        let messages = String::from_utf8_lossy(&result.stderr);
        if !result.status.success() {
            return Err(Error::Compile(format!("{messages}({} ended with {})", program.display(), result.status)));
        }
        for line in messages.lines() {
            println!("cargo::warning={line}");
        }
        println!("cargo::rerun-if-changed={}", program.display());
        for source in String::from_utf8_lossy(&result.stdout).lines() {
            println!("cargo::rerun-if-changed={source}");
        }
        Ok(output)
    }
}

/// The program's path, as Cargo needs it to notice an update.
fn program() -> PathBuf {
    let default = || format!("reedc-binaryen{}", env::consts::EXE_SUFFIX).into();
    let name = env::var_os(PROGRAM_VARIABLE).filter(|name| !name.is_empty()).map_or_else(default, PathBuf::from);
    let folders = env::var_os("PATH").filter(|_| name.components().count() == 1).unwrap_or_default();
    env::split_paths(&folders).map(|folder| folder.join(&name)).find(|path| path.is_file()).unwrap_or(name)
}

/// Why a unit was not compiled.
#[non_exhaustive]
pub enum Error {
    /// Cargo has not set `OUT_DIR`.
    NotInBuildScript,
    /// The program at this path could not be started.
    Program(PathBuf, io::Error),
    /// The program failed, with these messages.
    Compile(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::NotInBuildScript => f.write_str("OUT_DIR is not set: call `compile` from a build script"),
            Error::Program(path, cause) => write!(
                f,
                "cannot run `{}`: {cause}; install it with `cargo install --path driver/reedc-binaryen` in a checkout of \
                 Reed, or set {PROGRAM_VARIABLE} to its path",
                path.display()
            ),
            Error::Compile(messages) => write!(f, "the Reed unit did not compile\n{messages}"),
        }
    }
}

/// The same as `Display`, so that `unwrap` and a `main` that returns it show something readable.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
