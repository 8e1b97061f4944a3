//! What `run` and `test` share: a program's grants and limits, the engine, and traces.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, panic, process, thread};

use reed_cli::{Error, Result, Session, Terminal, parse_size};
use reed_diag::{Diagnostic, SourceFile};
use reed_mir::Source;
use reed_run::{Engine, EngineOptions, Executable, Failure, FailureKind, Sandbox};
use reedc_core::{Program, Workers, codes, std_source};

/// The exit status after `--timeout`, which is that of `timeout(1)`.
pub const TIMEOUT_STATUS: u8 = 124;
/// The native stack for a program's calls.
const CALL_STACK_BYTES: usize = 32 << 20;
/// The native stack for the host's own calls, below and above those.
const HOST_STACK_BYTES: usize = 4 << 20;
/// How long after its timeout a program that has not stopped must be waiting in the host.
const GRACE: Duration = Duration::from_secs(1);
/// A smaller module compiles in about the time that a look in the cache takes.
const MIN_CACHED_BYTES: usize = 1024;
/// About how many bytes of source we compile in the time that the engine takes for one byte of a module.
const ENGINE_COST: usize = 16;

#[derive(clap::Args)]
#[command(next_help_heading = "Sandbox")]
pub struct SandboxArgs {
    /// Let the program read and write under this folder, which it knows as NAME if that is given
    #[arg(long, value_name = "DIR[::NAME]")]
    dir: Vec<String>,
    /// Give the program this environment variable, with its present value if none is given
    #[arg(long, value_name = "NAME[=VALUE]")]
    env: Vec<String>,
    /// Stop the program after this long, such as 10, 1.5s, 500ms or 2m
    #[arg(long, value_name = "SECONDS", value_parser = parse_duration)]
    timeout: Option<Duration>,
    /// Limit its memories, GC heap and tables to this many bytes together, such as 64M
    #[arg(long, value_name = "N", value_parser = parse_size)]
    max_memory: Option<u64>,
    /// Neither read nor write the cache of machine code
    #[arg(long)]
    no_cache: bool,
}

impl SandboxArgs {
    /// The sandbox of the program in `file`.
    pub fn sandbox(&self, file: &Path) -> Sandbox {
        let dirs = self.dir.iter().map(|dir| dir.split_once("::").unwrap_or((dir, dir)));
        let env = self.env.iter().filter_map(|variable| match variable.split_once('=') {
            Some((name, value)) => Some((name.to_owned(), value.to_owned())),
            None => Some((variable.clone(), env::var_os(variable)?.to_string_lossy().into_owned())),
        });
        Sandbox {
            args: vec![file.file_name().unwrap_or_default().to_string_lossy().into_owned()],
            env: env.collect(),
            dirs: dirs.map(|(folder, name)| (folder.into(), name.to_owned())).collect(),
            timeout: self.timeout,
            max_memory: self.max_memory,
            ..Sandbox::default()
        }
    }

    /// Compiles a module to machine code.
    pub fn load(&self, wasm: &[u8], session: &Session) -> Result<Executable> {
        let options = EngineOptions {
            interruptible: self.timeout.is_some(),
            call_stack: CALL_STACK_BYTES,
            gc_heap: if self.max_memory.is_none() { EngineOptions::ROOMY_GC_HEAP } else { 0 },
            cache: (!self.no_cache && wasm.len() >= MIN_CACHED_BYTES).then(cache_folder).flatten(),
            ..EngineOptions::default()
        };
        let workers = Workers::new(session.args.jobs);
        workers.expect_input(wasm.len().saturating_mul(ENGINE_COST));
        workers.run(|| Engine::new(&options)?.load(wasm)).map_err(cannot_run)
    }

    /// Runs a program's code on a thread with the stack that it needs. The engine cannot interrupt code that waits for
    /// input, a clock or a lock, so the process ends if that outlasts the timeout.
    pub fn supervise<R: Send>(&self, terminal: Terminal, code: impl FnOnce() -> R + Send) -> Result<R> {
        thread::scope(|scope| {
            let (running, ended) = mpsc::channel::<()>();
            let thread = thread::Builder::new().stack_size(CALL_STACK_BYTES + HOST_STACK_BYTES);
            let thread = thread.spawn_scoped(scope, move || {
                let _running = running;
                code()
            });
            let thread = thread.map_err(cannot_run)?;
            if let Some(limit) = self.timeout
                && ended.recv_timeout(limit.saturating_add(GRACE)) == Err(RecvTimeoutError::Timeout)
            {
                terminal.note(&format!("{}: still waiting after {limit:?}\n", FailureKind::Timeout));
                process::exit(TIMEOUT_STATUS.into());
            }
            Ok(thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
        })
    }
}

/// The error for a module that cannot be started.
pub fn cannot_run(cause: impl ToString) -> Error {
    Diagnostic::error(codes::CANNOT_RUN, cause.to_string()).into()
}

/// The trace of a failure of the program in `file`. The source of a module that was built earlier is looked for beside
/// that file and in the current folder.
pub fn trace(failure: &Failure, file: &Path, program: Option<&Program>) -> String {
    failure.render(&|source: &Source| {
        if let Some(read) = program.and_then(|program| program.source_file(&source.path)) {
            return Some(read.clone());
        }
        if let Some(text) = std_source(&source.path) {
            return Some(Arc::new(SourceFile::new(&source.path, text)));
        }
        let paths = [file.with_file_name(&source.path), PathBuf::from(&source.path)];
        let found = paths.iter().filter(|path| path.is_file()).filter_map(|path| reed_host::read_source(path).ok());
        found.min_by_key(|found| found.content_hash() as u32 != source.hash).map(Arc::new)
    })
}

/// The engine clears strangers out of its folder, so it gets one of its own inside the user's.
fn cache_folder() -> Option<PathBuf> {
    let chosen = env::var_os("REED_CACHE_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let usual = || Some(directories_next::BaseDirs::new()?.cache_dir().join("reed"));
    Some(chosen.or_else(usual)?.join("machine-code"))
}

/// Reads a time such as `10`, `1.5s`, `500ms` or `2m`.
pub fn parse_duration(text: &str) -> std::result::Result<Duration, String> {
    let units = [("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("h", 3600.0), ("", 1.0)];
    let seconds =
        units.iter().find_map(|(unit, seconds)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * seconds));
    let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).filter(|time| !time.is_zero());
    duration.ok_or_else(|| "expected a time above zero, such as 10, 1.5s, 500ms or 2m".into())
}
