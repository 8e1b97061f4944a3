//! The steps that commands share, from opening a file to writing what became of it.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use reed_host::{Project, write_atomically};
use reedc_core::{Compiled, Compiler, Input, Options, Program};

use crate::{CompileArgs, Error, Result, Terminal, dump, print};

/// The path that stands for standard input or output.
pub const STANDARD_STREAM: &str = "-";

/// One run of a program, with the options of its command line.
#[derive(Debug)]
pub struct Session {
    /// How to compile.
    pub args: CompileArgs,
    /// Where messages go.
    pub terminal: Terminal,
}

impl Session {
    /// Reads a root file and its `reed.ron`.
    pub fn open(&self, file: &Path) -> Result<(Project, Input)> {
        Ok(Project::open(file, self.args.options())?)
    }

    /// The project's compiler, which dumps the MIR as asked. It has no backend program.
    pub fn compiler<'a>(&'a self, project: &'a Project) -> Result<Compiler<'a>> {
        self.observe(project.compiler()?)
    }

    /// `compiler`, made to dump the MIR as asked.
    pub fn observe<'a>(&'a self, compiler: Compiler<'a>) -> Result<Compiler<'a>> {
        dump::observe(compiler, &self.args, self.terminal)
    }

    /// Compiles a file to WebAssembly with the options as `adjust` leaves them, and [`finish`](Self::finish)es. The
    /// result is never freed, since the end of the process does that faster.
    pub fn compile(&self, file: &Path, adjust: impl FnOnce(&mut Options)) -> Result<(Project, &'static Compiled)> {
        let (mut project, input) = self.open(file)?;
        adjust(&mut project.options);
        let backend = project.backend(self.args.backend.as_deref())?;
        let compiled = Box::leak(Box::new(self.compiler(&project)?.with_backend(backend).compile(input)?));
        self.finish(&compiled.program);
        Ok((project, compiled))
    }

    /// Shows a compilation's warnings, and its timings if they were asked for.
    pub fn finish(&self, program: &Program) {
        self.terminal.report(&program.report);
        if self.args.time_passes {
            self.terminal.timings(&program.timings);
        }
    }

    /// Where output with this extension goes: to `chosen`, or to the root file's stem in the current folder.
    pub fn output_path(file: &Path, chosen: Option<&Path>, extension: &str) -> PathBuf {
        chosen.map_or_else(|| Path::new(file.file_name().unwrap_or_default()).with_extension(extension), Path::to_owned)
    }

    /// Writes output of the format with this extension to its [`output_path`](Self::output_path), which may be
    /// [`STANDARD_STREAM`]. It replaces an input only if that is the root file, `chosen` by name and of the same format.
    pub fn write(project: &Project, chosen: Option<&Path>, extension: &str, bytes: &[u8]) -> Result<()> {
        let path = Session::output_path(&project.root, chosen, extension);
        if path == Path::new(STANDARD_STREAM) {
            if extension == "wasm" && io::stdout().is_terminal() {
                return Err(Error::Usage("will not write a binary to a terminal; pass `--emit wat` for text".into()));
            }
            return print(bytes);
        }
        let same_format = project.root.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
        if chosen.is_some() && same_format && project.is_root(&path) {
            return Ok(write_atomically(&path, bytes)?);
        }
        Ok(project.write(&path, bytes)?)
    }
}
