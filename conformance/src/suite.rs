//! Crosses a fixture or script with backends and modes.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use reed_host::Project;
use reed_mir::Backend;
use reed_run::{Engine, EngineOptions, Stop};
use reedc_core::{Compiled, Compiler, Input, Mode, Options, Program, Report};

use crate::expect::equal;
use crate::fixture::Fixture;
use crate::guard::{CALL_STACK_BYTES, within};
use crate::shape::{self, Interface};
use crate::{Frames, Tally, Transcript};

/// The engine of every suite. Fixtures run briefly, so machine code that is ready soon beats fast code.
static ENGINE: LazyLock<Result<Engine, Stop>> = LazyLock::new(|| {
    Engine::new(&EngineOptions {
        interruptible: true,
        optimize: false,
        call_stack: CALL_STACK_BYTES,
        ..Default::default()
    })
});

/// The backends and modes that files are checked on.
#[derive(Clone)]
pub struct Suite {
    /// The backends. The first is the one whose imports and exports the others must have.
    pub backends: Vec<Arc<dyn Backend>>,
    /// The modes.
    pub modes: Vec<Mode>,
    /// The options that a fixture adds its own to.
    pub options: Options,
    /// The time that one call may take. A compilation, or all the calls of a fixture, may take four times as long.
    pub timeout: Duration,
}

/// What the builds of one fixture share.
#[derive(Default)]
struct Known {
    /// The interface from the first backend, in the current mode.
    interface: Option<(String, Interface)>,
    /// What each module did, as a checked build or not. One that two builds share is run once.
    transcripts: HashMap<(Vec<u8>, bool), Result<Transcript, String>>,
}

impl Suite {
    /// A suite of these backends in every mode.
    pub fn new(backends: Vec<Arc<dyn Backend>>) -> Suite {
        Suite { backends, modes: Mode::ALL.into(), options: Options::default(), timeout: Duration::from_secs(30) }
    }

    /// Checks a `.wast` script, or else a fixture, on each backend in each mode.
    pub fn check(&self, path: &Path) -> Tally {
        let mut tally = Tally::default();
        let is_script = path.extension().is_some_and(|extension| extension == "wast");
        let fixture = (!is_script).then(|| Fixture::read(path).map(Arc::new));
        let mut known = Known::default();
        for &mode in &self.modes {
            let options = Options { mode, ..self.options.clone() };
            let prepared = fixture.clone().map(|fixture| self.prepare(fixture?, &options));
            known.interface = None;
            for backend in &self.backends {
                let found = match &prepared {
                    None => self.check_script(path, backend, &options),
                    Some(Ok(Some(prepared))) => self.check_fixture(prepared, backend, &mut known).into(),
                    Some(Ok(None)) => Ok(()).into(),
                    Some(Err(fault)) => Err(fault.clone()).into(),
                };
                tally.merge(found.of(path, backend.name(), mode));
            }
        }
        tally
    }

    fn check_script(&self, path: &Path, backend: &Arc<dyn Backend>, options: &Options) -> Tally {
        let (path, backend, options, timeout) = (path.to_owned(), backend.clone(), options.clone(), self.timeout);
        let tally = self.guarded("the script", move || crate::wast::run(&path, &backend, &options, timeout));
        tally.unwrap_or_else(|fault| Err(fault).into())
    }

    /// Does all that comes before a backend. There is no program if the fixture has the errors that it expects.
    fn prepare(&self, fixture: Arc<Fixture>, options: &Options) -> Result<Option<Arc<Prepared>>, String> {
        let (path, options) = (fixture.path.clone(), fixture.options(options));
        let mode = options.mode;
        let outcome = self.guarded("the compiler", move || {
            let (project, input) = Project::open(&path, options)?;
            let program = legalized(&project.compiler()?, input)?;
            Ok::<_, Report>((project, program))
        })?;
        match outcome {
            Ok((project, program)) => Ok(Some(Arc::new(Prepared { fixture, project, program }))),
            Err(report) => fixture.judge_refusal(&report, mode).map(|()| None),
        }
    }

    fn check_fixture(
        &self,
        prepared: &Arc<Prepared>,
        backend: &Arc<dyn Backend>,
        known: &mut Known,
    ) -> Result<(), String> {
        let (fixture, options) = (&prepared.fixture, &prepared.project.options);
        let (job, emitter) = (prepared.clone(), backend.clone());
        let emit = move || job.project.compiler()?.with_backend(emitter).emit(job.program.clone());
        let compiled = match self.guarded("the backend", emit)? {
            Ok(compiled) => compiled,
            Err(report) => return fixture.judge_refusal(&report, options.mode),
        };
        fixture.judge_report(&compiled.program.report, options.mode)?;

        let shape = shape::validate(&compiled.bytes)?;
        // A unit for an embedder keeps its `pub` items, so what a fixture says of the module need not hold.
        if !options.embedding {
            fixture.judge_module(&compiled.bytes, &shape, options.mode)?;
        }
        let (first, interface) =
            known.interface.get_or_insert_with(|| (backend.name().to_owned(), shape.interface.clone()));
        equal(&format!("the imports, as on {first}"), &interface.imports, &shape.interface.imports)?;
        equal(&format!("the exports, as on {first}"), &interface.exports, &shape.interface.exports)?;
        if fixture.header.calls.is_empty() {
            return Ok(());
        }

        let checked = options.mode.is_checked();
        let transcript = known.transcripts.entry((compiled.bytes.clone(), checked));
        let transcript = transcript.or_insert_with(|| self.run(fixture.clone(), compiled, checked));
        fixture.judge(transcript.as_ref().map_err(Clone::clone)?, checked, frames(options, backend.name()))
    }

    fn run(&self, fixture: Arc<Fixture>, compiled: Compiled, checked: bool) -> Result<Transcript, String> {
        let timeout = self.timeout;
        let recorded = self.guarded("the run", move || {
            let executable = ENGINE.clone()?.load(&compiled.bytes)?.with_spellings(&compiled.program.spellings);
            Transcript::record(&fixture, &executable, checked, timeout)
        });
        recorded?.map_err(|stop| format!("the module does not start: {stop}"))
    }

    fn guarded<T: Send + 'static>(&self, what: &str, work: impl FnOnce() -> T + Send + 'static) -> Result<T, String> {
        within(self.timeout.saturating_mul(4), work).map_err(|fault| format!("{what} {fault}"))
    }
}

/// A fixture that is ready for any backend, in one mode.
struct Prepared {
    fixture: Arc<Fixture>,
    project: Project,
    program: Program,
}

/// Runs the stages that come before a backend.
pub(crate) fn legalized(compiler: &Compiler<'_>, input: Input) -> Result<Program, Report> {
    compiler.legalize(compiler.optimize(compiler.lower(input)?)?)
}

/// A tail call drops its caller's frame, and so may an optimiser that is not ours.
fn frames(options: &Options, backend: &str) -> Frames {
    let is_foreign = options.mode != Mode::Debug && reedc_core::built_in_backend(backend).is_none();
    match (options.strips(), options.tail_calls || is_foreign) {
        (true, _) => Frames::None,
        (false, true) => Frames::First,
        (false, false) => Frames::All,
    }
}
