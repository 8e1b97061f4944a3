//! Both sides of the protocol between `reedc` and a backend program, as `docs/backends.md` describes it.
//!
//! A [`Backend`] becomes such a program with a `main` that calls [`serve`]:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     let backend = reedc_core::built_in_backend("encoder").expect("it is built in");
//!     reed_host::protocol::serve(&*backend)
//! }
//! ```

use std::fmt;
use std::io::{self, Read, Write};
use std::process::ExitCode;

use reed_mir::{Artifact, Backend, BackendError, BackendOptions, Feature, Features, Goal, Module, serial};
use reedc_core::Workers;
use serde::{Deserialize, Serialize};

/// The one argument that a backend program is started with.
pub const ARGUMENT: &str = "--reed-backend";
/// The version of the protocol. The MIR in a request has a version of its own.
pub const VERSION: u32 = 1;
/// What stands before the version on the first line of a request or reply.
const GREETING: &str = "reed-backend ";

/// Whether this process was started as a backend program.
pub fn is_requested() -> bool {
    std::env::args_os().skip(1).eq([ARGUMENT])
}

/// Answers the request on standard input.
pub fn serve(backend: &dyn Backend) -> ExitCode {
    let mut request = Vec::new();
    let served = io::stdin().read_to_end(&mut request).and_then(|_| {
        let workers = Workers::new(None);
        workers.expect_input(request.len());
        let reply = workers.run(|| {
            let (module, options) = read_request(&request)?;
            let reply = backend.emit(&module, &options);
            // The process is about to end, which frees it faster.
            std::mem::forget(module);
            reply
        });
        io::stdout().write_all(&write_reply(&reply)).and_then(|()| io::stdout().flush())
    });
    if served.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The second line of a request.
#[derive(Serialize, Deserialize)]
struct Settings {
    goal: Goal,
    checked: bool,
    disabled: Vec<String>,
    strip: bool,
    all_sites: bool,
}

pub(crate) fn write_request(module: &Module, options: &BackendOptions) -> Vec<u8> {
    let BackendOptions { goal, checked, features, strip, all_sites } = *options;
    let disabled = Feature::OPTIONAL.iter().filter(|&&feature| !features.has(feature));
    let disabled = disabled.map(|feature| feature.name().to_owned()).collect();
    let settings = serde_json::json!(Settings { goal, checked, disabled, strip, all_sites });
    [format!("{GREETING}{VERSION}\n{settings}\n").into_bytes(), serial::to_bytes(module)].concat()
}

fn read_request(request: &[u8]) -> Result<(Module, BackendOptions), BackendError> {
    let failed = |cause: &dyn fmt::Display| BackendError::Failed(format!("it cannot read the request: {cause}"));
    let (settings, mir) = open(request).map_err(|fault| failed(&format_args!("its sender {fault}")))?;
    let Settings { goal, checked, disabled, strip, all_sites } =
        serde_json::from_str(settings).map_err(|e| failed(&e))?;
    let features =
        disabled.iter().filter_map(|name| Feature::from_name(name)).fold(Features::default(), Features::without);
    let module = serial::from_bytes(mir).map_err(|error| failed(&error.message))?;
    Ok((module, BackendOptions { goal, checked, features, strip, all_sites }))
}

fn write_reply(reply: &Result<Artifact, BackendError>) -> Vec<u8> {
    let start = |status: &str, rest: &[u8]| [format!("{GREETING}{VERSION}\n{status}\n").as_bytes(), rest].concat();
    match reply {
        Ok(Artifact { bytes, sites }) => {
            postcard::to_extend(sites, start(&format!("ok {}", bytes.len()), bytes)).expect("a vector takes any data")
        }
        Err(BackendError::Unsupported(what)) => start("unsupported", what.as_bytes()),
        Err(BackendError::TooLarge(message)) => start("too-large", message.as_bytes()),
        Err(BackendError::Failed(message)) => start("failed", message.as_bytes()),
    }
}

pub(crate) fn read_reply(reply: &[u8]) -> Result<Result<Artifact, BackendError>, Fault> {
    let (status, rest) = open(reply)?;
    let error = match status {
        "unsupported" => BackendError::Unsupported,
        "too-large" => BackendError::TooLarge,
        "failed" => BackendError::Failed,
        _ => return read_artifact(status, rest).map(Ok).ok_or(Fault::Damaged),
    };
    Ok(Err(error(String::from_utf8_lossy(rest).trim_end().to_owned())))
}

fn read_artifact(status: &str, rest: &[u8]) -> Option<Artifact> {
    let (bytes, sites) = rest.split_at_checked(status.strip_prefix("ok ")?.trim().parse().ok()?)?;
    let sites = if sites.is_empty() { Vec::new() } else { postcard::from_bytes(sites).ok()? };
    Some(Artifact { bytes: bytes.to_vec(), sites })
}

/// Checks a message's first line, and returns its second line and the rest.
fn open(message: &[u8]) -> Result<(&str, &[u8]), Fault> {
    let mut lines = message.splitn(3, |&byte| byte == b'\n');
    let mut line = || std::str::from_utf8(lines.next()?).ok();
    match line().and_then(|line| line.strip_prefix(GREETING)?.parse().ok()) {
        Some(VERSION) => Ok((line().ok_or(Fault::Damaged)?, lines.next().unwrap_or_default())),
        Some(other) => Err(Fault::Version(other)),
        None => Err(Fault::Foreign),
    }
}

/// What is wrong with a message. `Display` says it of the sender.
pub(crate) enum Fault {
    Foreign,
    Version(u32),
    Damaged,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::Foreign => f.write_str("does not speak the backend protocol"),
            Fault::Version(other) => write!(f, "speaks version {other} of the backend protocol, not version {VERSION}"),
            Fault::Damaged => f.write_str("sent a message that is cut short or damaged"),
        }
    }
}

#[cfg(test)]
mod tests {
    use reed_mir::{CodeSite, FuncId, Op, Position};

    use super::*;

    #[test]
    fn a_request_reads_back_unless_its_version_differs() {
        let module = Module { name: "two\nlines".into(), ..Module::default() };
        let features = Features::default().without(Feature::FunctionReferences);
        let options = BackendOptions { goal: Goal::Size, checked: true, features, strip: false, all_sites: true };
        let mut request = write_request(&module, &options);
        assert_eq!(read_request(&request).map(|(module, options)| (module.name, options)), Ok((module.name, options)));
        request[GREETING.len()] = b'0';
        assert!(read_request(&request).unwrap_err().to_string().contains("speaks version 0"));
    }

    #[test]
    fn every_reply_reads_back() {
        let site = CodeSite { offset: 9, func: FuncId::from_u32(2), op: Op::Call, position: Position::new(3, 4) };
        for reply in [
            Ok(Artifact { bytes: b"\0asm\n".to_vec(), sites: vec![site] }),
            Err(BackendError::Unsupported("one".into())),
            Err(BackendError::TooLarge("two".into())),
            Err(BackendError::Failed("three\nlines".into())),
        ] {
            assert_eq!(read_reply(&write_reply(&reply)).ok(), Some(reply));
        }
    }
}
