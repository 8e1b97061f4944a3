//! The programs under measurement, and where their files go.

use std::ffi::OsStr;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use wasmtime::Result;
use wasmtime::error::Context;

use crate::timing::output;

const ZIG: &str = "ziglang==0.16.0";
const ASSEMBLYSCRIPT: &str = "assemblyscript@0.28.20";
const BINARYEN: &str = "binaryen=121";

/// Zig's options for a module that only exports functions.
pub const ZIG_LIBRARY: [&str; 5] = ["-target", "wasm32-freestanding", "-fno-entry", "-rdynamic", "-fstrip"];
/// Lets Zig use SIMD.
pub const ZIG_SIMD: [&str; 2] = ["-mcpu", "generic+simd128"];
/// Zig's fastest way to compile: its own backend and linker.
pub const ZIG_SELF_HOSTED: [&str; 2] = ["-fno-llvm", "-fno-lld"];

/// Makes the command lines of Reed and its peers.
pub struct Tools {
    reedc: PathBuf,
    cache: PathBuf,
    scratch: TempDir,
    /// How many times each thing is timed.
    pub runs: u32,
}

impl Tools {
    /// Tools that measure the compiler at `reedc`.
    pub fn new(reedc: &Path, runs: u32) -> Result<Tools> {
        let folders = directories_next::BaseDirs::new().context("there is no home folder")?;
        Ok(Tools {
            reedc: std::path::absolute(reedc)?,
            cache: folders.cache_dir().join("reed"),
            scratch: TempDir::new()?,
            runs,
        })
    }

    /// A folder that is deleted at the end of the run.
    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// `reedc VERB FILE`.
    pub fn reedc(&self, verb: &str, file: impl AsRef<OsStr>) -> Command {
        let mut command = self.bare_reedc();
        command.arg(verb).arg(file);
        command
    }

    /// `reedc`, with no arguments.
    pub fn bare_reedc(&self) -> Command {
        Command::new(&self.reedc)
    }

    /// `reedc build` in a mode, on a backend.
    pub fn build(&self, source: &Path, module: &Path, mode: &str, backend: &str) -> Command {
        let mut command = self.reedc("build", source);
        command.args(["--mode", mode, "--backend", backend, "-o"]).arg(module);
        command
    }

    /// `reedc-binaryen`, with no arguments.
    pub fn reedc_binaryen(&self) -> Command {
        Command::new(self.beside_reedc("reedc-binaryen"))
    }

    /// Another program of the same build.
    pub fn beside_reedc(&self, name: &str) -> PathBuf {
        self.reedc.with_file_name(name)
    }

    /// `zig build-exe`, with nothing cached of this source, but with Zig's own library as earlier runs left it.
    pub fn zig(&self, source: &Path, module: &Path, options: &[&[&str]]) -> Result<Command> {
        let zig = self.installed("zig", "ziglang/zig", &["python3", "-m", "pip", "install", ZIG, "--target"])?;
        let mut command = Command::new(zig);
        command.arg("build-exe").arg(source).args(options.concat()).arg(format!("-femit-bin={}", module.display()));
        command.arg("--cache-dir").arg(TempDir::new_in(self.scratch())?.keep());
        command.arg("--global-cache-dir").arg(self.cache.join("zig-cache"));
        Ok(command)
    }

    /// AssemblyScript's `asc`.
    pub fn asc(&self, source: &Path, module: &Path, options: &[&str]) -> Result<Command> {
        let install = ["npm", "install", ASSEMBLYSCRIPT, "--prefix"];
        let mut command = Command::new(self.installed("assemblyscript", "node_modules/.bin/asc", &install)?);
        command.arg(source).args(["--use", "abort="]).args(options).arg("-o").arg(module);
        Ok(command)
    }

    /// The native `wasm-opt`.
    pub fn wasm_opt(&self) -> Result<Command> {
        let install = ["micromamba", "create", "--yes", "--channel", "conda-forge", BINARYEN, "--prefix"];
        Ok(Command::new(self.installed("wasm-opt", "bin/wasm-opt", &install)?))
    }

    /// A peer's module, which `command` builds only if none is kept for this `key`.
    pub fn cached(&self, key: impl Hash, command: impl FnOnce(&Path) -> Result<Command>) -> Result<PathBuf> {
        let mut hasher = DefaultHasher::new();
        (key, ZIG, ASSEMBLYSCRIPT).hash(&mut hasher);
        let folder = self.cache.join("bench");
        let module = folder.join(format!("{:016x}.wasm", hasher.finish()));
        if !module.exists() {
            fs::create_dir_all(&folder)?;
            let staging = TempDir::new_in(&folder)?;
            let fresh = staging.path().join("module.wasm");
            output(&mut command(&fresh)?)?;
            fs::rename(fresh, &module)?;
        }
        Ok(module)
    }

    /// The path of `program` in the cache's `folder`, which becomes the last argument of `install` if it is missing.
    fn installed(&self, folder: &str, program: &str, install: &[&str]) -> Result<PathBuf> {
        let folder = self.cache.join(folder);
        if !folder.join(program).exists() {
            eprintln!("installing into {}", folder.display());
            output(Command::new(install[0]).args(&install[1..]).arg(&folder).current_dir(self.scratch()))?;
        }
        Ok(folder.join(program))
    }
}
