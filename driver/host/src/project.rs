//! A program on disk, with the `reed.ron` that governs it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use reed_diag::Diagnostic;
use reed_mir::{Backend, Goal};
use reedc_core::{Compiler, Input, Options, Pipeline, Report, codes, named_pipeline};

use crate::disk::real_path;
use crate::{Config, Disk, find_backend, write_atomically};

/// Outputs never have these extensions, so a file with one is somebody's source.
const SOURCE_EXTENSIONS: [&str; 2] = ["reed", "pas"];

/// The files and settings of one build.
#[derive(Debug)]
pub struct Project {
    /// The root file.
    pub root: PathBuf,
    /// The options, with the params of `reed.ron`.
    pub options: Options,
    /// The nearest `reed.ron`.
    pub config: Config,
    disk: Disk,
}

impl Project {
    /// Reads a root file and the `reed.ron` beside or above it.
    pub fn open(root: &Path, mut options: Options) -> Result<(Project, Input), Report> {
        let disk = Disk::default();
        let input = disk.read_root(root)?;
        let config = Config::find(root)?;
        config.apply(&mut options);
        Ok((Project { root: root.to_owned(), options, config, disk }, input))
    }

    /// A compiler that reads `use`d files from disk and runs the mode's passes. It has no backend program until it is
    /// given [`backend`](Self::backend).
    pub fn compiler(&self) -> Result<Compiler<'_>, Report> {
        let compiler = Compiler::new(&self.options).with_loader(&self.disk);
        let Some(names) = self.config.passes(self.options.mode) else { return Ok(compiler) };
        // What `debug` runs is what the language requires, such as `@inline` and `@proven`.
        let mut pipeline = Pipeline::standard(Goal::Debug);
        named_pipeline(names)?.passes().iter().for_each(|pass| pipeline.push(pass.clone()));
        Ok(compiler.with_pipeline(pipeline))
    }

    /// The backend called `name`, or else the mode's.
    pub fn backend(&self, name: Option<&str>) -> Result<Arc<dyn Backend>, Report> {
        find_backend(name.unwrap_or(self.config.backend(self.options.mode)))
    }

    /// Every file that has been read: the root, then the others in order of path.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let mut paths = self.disk.paths();
        paths.extend(self.config.path().map(Path::to_owned));
        paths.retain(|path| path.as_os_str() != &*self.root.to_string_lossy());
        paths.sort();
        paths.insert(0, self.root.clone());
        paths
    }

    /// Whether `path` is the root file, by any name.
    pub fn is_root(&self, path: &Path) -> bool {
        real_path(path) == real_path(&self.root)
    }

    /// Refuses `path` as an output if it is one of the [`inputs`](Self::inputs) or is named like source.
    pub fn protect(&self, path: &Path) -> Result<(), Report> {
        let target = real_path(path);
        let extension = target.extension().unwrap_or_default();
        let what = if self.inputs().iter().any(|input| real_path(input) == target) {
            "an input"
        } else if SOURCE_EXTENSIONS.iter().any(|source| extension.eq_ignore_ascii_case(source)) {
            "the name of a source file"
        } else {
            return Ok(());
        };
        let message = format!("will not overwrite `{}`, which is {what}", path.display());
        Err(Diagnostic::error(codes::OVERWRITES_INPUT, message).with_help("name another output with `-o`").into())
    }

    /// Writes an output that [`protect`](Self::protect) allows, whole or not at all.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), Report> {
        self.protect(path)?;
        write_atomically(path, bytes)
    }

    /// The Make rule that says what `target` was built from. Each file but the root also gets an empty rule, so that
    /// deleting it does not stop `make`.
    pub fn make_rule(&self, target: &Path) -> String {
        let escape = |path: &Path| {
            let path = path.to_string_lossy().replace('$', "$$");
            [" ", "#", ":"].iter().fold(path, |path, special| path.replace(special, &format!("\\{special}")))
        };
        let inputs: Vec<String> = self.inputs().iter().map(|input| escape(input)).collect();
        let empty_rules: String = inputs[1..].iter().map(|input| format!("\n{input}:\n")).collect();
        format!("{}: {}\n{empty_rules}", escape(target), inputs.join(" "))
    }
}
