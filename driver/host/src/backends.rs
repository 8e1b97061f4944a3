//! Finds backends, and runs those that are programs.

use std::collections::BTreeMap;
use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Arc;

use reed_diag::{Diagnostic, did_you_mean};
use reed_mir::{Artifact, Backend, BackendError, BackendOptions, Module};
use reedc_core::{Report, built_in_backend, built_in_backends, codes};

use crate::protocol;

const PROGRAM_PREFIX: &str = "reedc-";
/// The most lines of a failed program's standard error that an error quotes.
const MAX_QUOTED_LINES: usize = 20;

/// The backend of this name: a built-in one, or the program `reedc-NAME` beside the running program or on `PATH`.
pub fn find_backend(name: &str) -> Result<Arc<dyn Backend>, Report> {
    if let Some(backend) = built_in_backend(name) {
        return Ok(backend);
    }
    match BackendProgram::find(name) {
        Some(program) => Ok(Arc::new(program)),
        None => Err(missing(name).into()),
    }
}

/// The built-in backends, then the [`backend_programs`].
pub fn installed_backends() -> Vec<Arc<dyn Backend>> {
    let programs = backend_programs().into_iter().map(|program| Arc::new(program) as Arc<dyn Backend>);
    built_in_backends().into_iter().chain(programs).collect()
}

/// Every backend program that [`find_backend`] would find, in order of name.
pub fn backend_programs() -> Vec<BackendProgram> {
    let entries = search_folders().into_iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let programs = entries.filter_map(|entry| {
        let file = entry.file_name();
        let name = file.to_str()?.strip_prefix(PROGRAM_PREFIX)?.strip_suffix(env::consts::EXE_SUFFIX)?;
        let program = BackendProgram::find(name).filter(|_| built_in_backend(name).is_none())?;
        Some((program.name.clone(), program))
    });
    programs.collect::<BTreeMap<_, _>>().into_values().collect()
}

fn search_folders() -> Vec<PathBuf> {
    let own = env::current_exe().ok().and_then(|program| program.parent().map(Path::to_owned));
    own.into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap_or_default())).collect()
}

fn missing(name: &str) -> Diagnostic {
    let error = Diagnostic::error(codes::MISSING_BACKEND, format!("backend `{name}` is not installed"))
        .with_note(format!("there is no program `{PROGRAM_PREFIX}{name}` beside this one or on `PATH`"));
    let installed = installed_backends();
    let known = installed.iter().map(|backend| backend.name()).chain(["binaryen"]);
    let error = match did_you_mean(name, known) {
        _ if name == "binaryen" => error.with_help(
            "install it with `cargo install --locked --path driver/reedc-binaryen` in Reed's source folder, which \
             needs cmake and a C++ compiler",
        ),
        Some(near) => error.with_help(format!("did you mean `{near}`?")),
        None => error.with_help(format!("install `{PROGRAM_PREFIX}{name}` in either place")),
    };
    error.with_help("or pass `--backend encoder`, which is built in")
}

/// A backend in another process, which is spoken to in the [`protocol`].
#[derive(Clone, Debug)]
pub struct BackendProgram {
    /// The name for `--backend`.
    pub name: String,
    /// The program.
    pub path: PathBuf,
}

impl BackendProgram {
    /// The program `reedc-NAME`. A name holds only letters, digits, `-` and `_`, so it is never a path.
    pub fn find(name: &str) -> Option<BackendProgram> {
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_');
        let folders = env::join_paths(search_folders()).ok().filter(|_| is_name)?;
        let path = which::which_in_global(format!("{PROGRAM_PREFIX}{name}"), Some(folders)).ok()?.next()?;
        Some(BackendProgram { name: name.to_owned(), path })
    }

    /// Sends a request. Its three streams are served at once, since any of them may fill up.
    fn exchange(&self, request: impl FnOnce() -> Vec<u8> + Send) -> std::io::Result<Output> {
        let mut command = Command::new(&self.path);
        command.arg(protocol::ARGUMENT).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn()?;
        let stdin = child.stdin.take();
        std::thread::scope(|scope| {
            // A program that stops reading says why in its reply or its status.
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(&request())));
            child.wait_with_output()
        })
    }
}

impl Backend for BackendProgram {
    fn name(&self) -> &str {
        &self.name
    }

    fn emit(&self, module: &Module, options: &BackendOptions) -> Result<Artifact, BackendError> {
        let failed = |cause: String| BackendError::Failed(format!("`{}` {cause}", self.path.display()));
        let output = self.exchange(|| protocol::write_request(module, options));
        let Output { status, stdout, stderr } = output.map_err(|cause| failed(format!("cannot be run: {cause}")))?;
        let cause = match protocol::read_reply(&stdout) {
            Err(fault @ protocol::Fault::Version(_)) => fault.to_string(),
            _ if status.code().is_none() => format!("crashed with {status}"),
            Ok(reply) if status.success() || reply.is_err() => return reply,
            Err(fault) if status.success() => fault.to_string(),
            _ => format!("ended with {status}"),
        };
        let stderr = String::from_utf8_lossy(&stderr);
        let quoted: String = stderr.trim().lines().take(MAX_QUOTED_LINES).flat_map(|line| ["\n", line]).collect();
        Err(failed(cause + &quoted))
    }
}
