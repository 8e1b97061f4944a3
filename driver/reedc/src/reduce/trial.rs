//! Runs the user's command on a candidate.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempPath;

/// What stands for the candidate's path in a command.
const PLACEHOLDER: &str = "{}";
/// How a line of standard error starts if it says what went wrong.
const COMPLAINTS: [&str; 6] = ["error", "panic", "trap", "uncaught", "timeout", "thread "];
const MAX_OUTPUT_BYTES: u64 = 16 << 20;

/// A shell command, and the file that it is run on. That is beside the original, so it finds the same other files.
pub struct Trial {
    script: String,
    path: TempPath,
}

/// How a command ended.
pub struct Ending {
    /// Nothing if it had to be stopped.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
    pub time: Duration,
}

impl Trial {
    /// The candidate's path takes the place of `{}` or of the original's path, or else follows the command.
    pub fn new(command: &str, original: &Path) -> io::Result<Trial> {
        let suffix = format!(".{}", original.extension().unwrap_or_default().display());
        let folder = reed_host::folder_of(original);
        let path = tempfile::Builder::new().prefix("reducing-").suffix(&suffix).tempfile_in(folder)?.into_temp_path();
        let name = original.to_string_lossy();
        let is_file =
            |word: &str| [PLACEHOLDER, &name].contains(&word.trim_start_matches("./").trim_matches(['"', '\'']));
        let is_break = |c: char| c.is_whitespace() || ";|&<>()".contains(c);
        let words = command.split_inclusive(is_break).flat_map(|part| {
            let (word, end) = part.split_at(part.trim_end_matches(is_break).len());
            [if is_file(word) || word == name { "\"$1\"" } else { word }, end]
        });
        let script: String = words.collect();
        Ok(Trial { script: if script == command { format!("{command} \"$1\"") } else { script }, path })
    }

    pub fn run(&self, contents: &[u8], limit: Duration) -> io::Result<Ending> {
        fs::write(&self.path, contents)?;
        let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let mut shell = Command::new("sh");
        shell.args(["-c", &self.script, "sh"]).arg(&self.path);
        shell.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut shell, 0);
        let (mut child, start) = (shell.spawn()?, Instant::now());
        let status = loop {
            match child.try_wait()? {
                None if start.elapsed() < limit => {
                    thread::sleep((start.elapsed() / 16).clamp(Duration::from_micros(500), Duration::from_millis(50)))
                }
                None => break stop(&mut child).map(|_| None)?,
                status => break status,
            }
        };
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let read = |file| read_back(file).map(|text| text.replace(&*name, PLACEHOLDER));
        Ok(Ending { status, stdout: read(stdout)?, stderr: read(stderr)?, time: start.elapsed() })
    }
}

impl Ending {
    /// The first line that says what went wrong.
    pub fn complaint(&self) -> Option<&str> {
        self.stderr.lines().find(|line| COMPLAINTS.iter().any(|start| line.starts_with(start)))
    }

    /// Whether the two have one status and, but for its numbers, one complaint.
    pub fn is_like(&self, other: &Ending) -> bool {
        let words = |ending: &Ending| {
            let words = ending
                .complaint()?
                .split(|c: char| !c.is_alphanumeric())
                .filter(|word| word.starts_with(char::is_alphabetic));
            Some(words.map(|word| word.trim_end_matches(char::is_numeric).to_owned()).collect::<Vec<_>>())
        };
        self.status == other.status && words(self) == words(other)
    }

    pub fn says(&self, text: &str) -> bool {
        self.stdout.contains(text) || self.stderr.contains(text)
    }
}

/// Ends the shell and all that it started, which is the process group that it leads.
fn stop(child: &mut Child) -> io::Result<ExitStatus> {
    Command::new("sh")
        .args(["-c", "kill -s KILL -- \"-$0\"", &child.id().to_string()])
        .stderr(Stdio::null())
        .status()?;
    child.kill()?;
    child.wait()
}

fn read_back(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
