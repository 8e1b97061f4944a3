//! What passed, and what did not.

use std::fmt;
use std::path::{Path, PathBuf};

use reedc_core::Mode;

/// The count of results. A fixture counts once for each backend and mode, and so does each assertion of a script.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// How many passed.
    pub passed: usize,
    /// Those that failed.
    pub failures: Vec<Remark>,
    /// Those that a backend could not attempt.
    pub skipped: Vec<Remark>,
}

/// Why something failed or was skipped. `Display` adds the command that repeats it.
#[derive(Clone, Debug, Default)]
pub struct Remark {
    /// The fixture or script.
    pub path: PathBuf,
    /// The backend.
    pub backend: String,
    /// The mode.
    pub mode: Mode,
    /// What was expected and what happened, in any number of lines.
    pub text: String,
}

impl Tally {
    /// Counts a failure.
    pub fn fail(&mut self, text: impl Into<String>) {
        self.failures.push(Remark { text: text.into(), ..Remark::default() });
    }

    /// Counts something that was not attempted.
    pub fn skip(&mut self, text: impl Into<String>) {
        self.skipped.push(Remark { text: text.into(), ..Remark::default() });
    }

    /// Adds another's results.
    pub fn merge(&mut self, other: Tally) {
        self.passed += other.passed;
        self.failures.extend(other.failures);
        self.skipped.extend(other.skipped);
    }

    /// This tally, as that of one file on one backend in one mode.
    pub(crate) fn of(mut self, path: &Path, backend: &str, mode: Mode) -> Tally {
        for remark in self.failures.iter_mut().chain(&mut self.skipped) {
            (remark.path, remark.backend, remark.mode) = (path.to_owned(), backend.to_owned(), mode);
        }
        self
    }

    /// The failures as text. Those of a file that read the same are shown once, with every backend and mode.
    pub fn describe_failures(&self) -> String {
        let mut text = String::new();
        for of_file in self.failures.chunk_by(|a, b| a.path == b.path) {
            let mut groups: Vec<Vec<&Remark>> = Vec::new();
            let mut by_text = std::collections::HashMap::new();
            for remark in of_file {
                let group = *by_text.entry(&remark.text).or_insert(groups.len());
                groups.resize(groups.len().max(group + 1), Vec::new());
                groups[group].push(remark);
            }
            for group in groups {
                let others: Vec<_> =
                    group[1..].iter().map(|other| format!("{} {}", other.backend, other.mode)).collect();
                text += &format!("FAILED {}\n", group[0]);
                if !others.is_empty() {
                    text += &format!("  also:   {}\n", others.join(", "));
                }
                text.push('\n');
            }
        }
        text
    }
}

impl From<Result<(), String>> for Tally {
    fn from(result: Result<(), String>) -> Tally {
        let mut tally = Tally::default();
        match result {
            Ok(()) => tally.passed += 1,
            Err(text) => tally.fail(text),
        }
        tally
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} passed, {} failed, {} skipped", self.passed, self.failures.len(), self.skipped.len())
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Remark { path, backend, mode, text } = self;
        writeln!(f, "{} on {backend} in {mode}", path.display())?;
        text.lines().try_for_each(|line| writeln!(f, "  {line}"))?;
        let path = if path.to_string_lossy().starts_with('-') { Path::new(".").join(path) } else { path.clone() };
        let words = ["reedc", "conform", &path.to_string_lossy(), "--backend", backend, "--mode", mode.name()]
            .map(str::to_owned);
        write!(f, "  repeat: {}", shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default())
    }
}
