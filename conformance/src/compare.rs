//! Builds and runs programs on several backends in several modes, and reports their costs and whether they agree.

mod html;
mod measure;
mod report;
mod sizes;
mod tables;
mod text;
mod verdict;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use reed_mir::Backend;
use reedc_core::{Mode, Options};

pub use report::{Build, Module, Part, Program, Report, Run, Stage, Verdict};

/// What to compare programs on, and how to run them.
#[derive(Clone)]
pub struct Comparison {
    /// The backends.
    pub backends: Vec<Arc<dyn Backend>>,
    /// The modes.
    pub modes: Vec<Mode>,
    /// The options of every build.
    pub options: Options,
    /// An export and its arguments. If this is empty, a command runs `main` and a library is not run.
    pub invoke: Vec<String>,
    /// A command's arguments, after its name.
    pub args: Vec<String>,
    /// Standard input.
    pub stdin: Vec<u8>,
    /// How many times each build is compiled and run, for the median.
    pub runs: usize,
    /// The time that one run may take.
    pub timeout: Duration,
}

/// A form of a [`Report`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Tables for a terminal.
    Table,
    /// JSON.
    Json,
    /// Markdown.
    Markdown,
    /// One HTML page with charts.
    Html,
}

impl Comparison {
    /// A comparison of these backends in every mode.
    pub fn new(backends: Vec<Arc<dyn Backend>>) -> Comparison {
        let (options, invoke, args, stdin) = Default::default();
        Comparison {
            backends,
            modes: Mode::ALL.into(),
            options,
            invoke,
            args,
            stdin,
            runs: 5,
            timeout: Duration::from_secs(60),
        }
    }

    /// Compares the builds of one program, one after the other so that none disturbs another's time, and calls
    /// `progress` after each. An error is the program's or the invocation's, never a backend's.
    pub fn program(&self, path: &Path, mut progress: impl FnMut()) -> Result<Program, reedc_core::Report> {
        let mut measured = Vec::new();
        for &mode in &self.modes {
            for backend in &self.backends {
                measured.push(self.measure(path, mode, backend)?);
                progress();
            }
        }
        let invocation =
            measured.iter().any(|each| each.behaviour.is_some()).then(|| match self.invoke.split_first() {
                Some((name, args)) => format!("{name}({})", args.join(", ")),
                None => format!("main({})", self.args.join(", ")),
            });
        Ok(Program { file: path.display().to_string(), invocation, builds: verdict::judge(measured) })
    }
}

impl Report {
    /// The report on these programs.
    pub fn new(programs: Vec<Program>) -> Report {
        let agree = programs.iter().flat_map(|program| &program.builds).all(|build| !build.verdict.is_fault());
        Report { agree, programs }
    }

    /// The report as text, in which nothing from a user's program is markup.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Table => text::terminal(self),
            Format::Json => format!("{:#}\n", serde_json::json!(self)),
            Format::Markdown => text::markdown(self),
            Format::Html => html::page(self),
        }
    }
}
