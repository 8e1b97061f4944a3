//! What a comparison found, as data. This is also the JSON form.

use serde::Serialize;

/// The comparison of backends on some programs.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// Whether every build of every program compiled, and none disagreed.
    pub agree: bool,
    /// The programs, in the order given.
    pub programs: Vec<Program>,
}

/// One program on every backend in every mode.
#[derive(Clone, Debug, Serialize)]
pub struct Program {
    /// Its file.
    pub file: String,
    /// What was run, such as `main()`; nothing for a library with no export to invoke.
    pub invocation: Option<String>,
    /// Its builds, by mode and then by backend.
    pub builds: Vec<Build>,
}

/// One program on one backend in one mode.
#[derive(Clone, Debug, Serialize)]
pub struct Build {
    /// The backend.
    pub backend: String,
    /// The mode.
    pub mode: String,
    /// How it stands to the other builds.
    pub verdict: Verdict,
    /// Why there is no valid module, if there is none.
    pub error: Option<String>,
    /// The module, if there is one.
    pub module: Option<Module>,
    /// What running it gave, if it was run.
    pub run: Option<Run>,
}

/// How a build stands to the others of its program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Its result and output are those of most builds.
    Agrees,
    /// Its result or output is not.
    Differs,
    /// The backend gave no valid module.
    Failed,
    /// There was nothing to run.
    NotRun,
    /// It drops a check that fails in the checked modes, so its result is not compared.
    Unchecked,
    /// The program's result changes from run to run, so it is not compared.
    Varies,
}

/// The cost and size of a module.
#[derive(Clone, Debug, Serialize)]
pub struct Module {
    /// The time to compile it, in seconds.
    pub compile_seconds: f64,
    /// That time by stage, in order.
    pub stages: Vec<Stage>,
    /// Its size.
    pub bytes: usize,
    /// Its size after gzip at the best level.
    pub gzipped_bytes: usize,
    /// The size of each section.
    pub sections: Vec<Part>,
    /// The largest function bodies, largest first.
    pub largest_functions: Vec<Part>,
    /// How many safety checks reached the backend.
    pub checks_kept: usize,
}

/// A stage of compilation.
#[derive(Clone, Debug, Serialize)]
pub struct Stage {
    /// Its name.
    pub name: String,
    /// Its time.
    pub seconds: f64,
}

/// A section or function.
#[derive(Clone, Debug, Serialize)]
pub struct Part {
    /// Its name.
    pub name: String,
    /// Its size.
    pub bytes: usize,
}

/// The runs of a module, each on a new instance.
#[derive(Clone, Debug, Serialize)]
pub struct Run {
    /// How the first run ended.
    pub result: String,
    /// The start of what the first run wrote to standard output.
    pub output: String,
    /// How many runs were timed.
    pub runs: usize,
    /// The median time of the call.
    pub median_seconds: f64,
    /// The median distance of a time from that median.
    pub spread_seconds: f64,
    /// The shortest time.
    pub min_seconds: f64,
    /// The longest time.
    pub max_seconds: f64,
}

impl Verdict {
    /// Whether it makes the comparison fail.
    pub fn is_fault(self) -> bool {
        matches!(self, Self::Differs | Self::Failed)
    }

    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Agrees => "yes",
            Self::Differs => "NO",
            Self::Failed => "FAILED",
            Self::NotRun => "not run",
            Self::Unchecked => "unchecked",
            Self::Varies => "varies",
        }
    }
}
