//! Compiles and runs one build of a program.

use std::collections::HashSet;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use flate2::Compression;
use flate2::write::GzEncoder;
use reed_diag::Diagnostic;
use reed_host::Project;
use reed_mir::{Backend, Op, Place};
use reed_run::{Engine, EngineOptions, Executable, FailureKind, Instance, MAIN, Sandbox, Stdio, Stop};
use reedc_core::{Compiled, Mode, Options, Report, codes};

use super::Comparison;
use super::report::{Build, Module, Part, Run, Stage, Verdict};
use crate::guard::within;
use crate::suite::legalized;
use crate::{Ending, shape};

/// Nothing is repeated for the sake of its median once that has taken this long.
const REPEAT_BUDGET: Duration = Duration::from_secs(3);
/// A backend that takes longer has hung.
const COMPILE_LIMIT: Duration = Duration::from_secs(3600);
/// In a shorter run, the first touch of new machine code shows.
const WARM_UP_BELOW_SECONDS: f64 = 0.1;
const CALL_STACK_BYTES: usize = 8 << 20;
const LARGEST_FUNCTIONS: usize = 3;
const OUTPUT_CHARS: usize = 400;

/// A build that has no verdict yet.
pub(super) struct Measured {
    pub build: Build,
    pub mode: Mode,
    pub behaviour: Option<Behaviour>,
    /// Whether a later run behaved differently.
    pub varies: bool,
}

/// All that a run shows.
#[derive(Clone, PartialEq)]
pub(super) struct Behaviour {
    pub ending: Ending,
    pub output: [Vec<u8>; 2],
}

impl Comparison {
    pub(super) fn measure(&self, path: &Path, mode: Mode, backend: &Arc<dyn Backend>) -> Result<Measured, Report> {
        let (name, verdict) = (backend.name().to_owned(), Verdict::NotRun);
        let build =
            Build { backend: name, mode: mode.name().to_owned(), verdict, error: None, module: None, run: None };
        let mut measured = Measured { build, mode, behaviour: None, varies: false };
        let (job, root, backend) = (self.clone(), path.to_owned(), backend.clone());
        let compiled = within(COMPILE_LIMIT, move || job.compile(&root, mode, &backend));
        let compiled = compiled.unwrap_or_else(|fault| Ok(Err(format!("the compiler {fault}"))))?;
        let fault = match compiled.and_then(|compiled| Ok((describe(&compiled)?, compiled))) {
            Ok((module, compiled)) => {
                measured.build.module = Some(module);
                let (job, root) = (self.clone(), path.to_owned());
                match within(self.timeout.saturating_mul(3).saturating_add(COMPILE_LIMIT / 60), move || {
                    job.run(&root, &compiled)
                }) {
                    Ok(Ok(Some((run, behaviour, varies)))) => {
                        (measured.build.run, measured.behaviour, measured.varies) =
                            (Some(run), Some(behaviour), varies);
                        None
                    }
                    Ok(Ok(None)) => None,
                    Ok(Err(stop)) => return Err(Diagnostic::error(codes::CANNOT_RUN, stop.to_string()).into()),
                    Err(fault) => Some(format!("the run {fault}")),
                }
            }
            Err(fault) => Some(fault),
        };
        measured.build.error = fault;
        Ok(measured)
    }

    /// The compilation of median time, or the backend's error.
    fn compile(&self, path: &Path, mode: Mode, backend: &Arc<dyn Backend>) -> Result<Result<Compiled, String>, Report> {
        let (project, input) = Project::open(path, Options { mode, ..self.options.clone() })?;
        let compiler = project.compiler()?.with_backend(backend.clone());
        let (mut last, mut timings) = (None, Vec::new());
        for _ in self.rounds() {
            match compiler.emit(legalized(&compiler, input.clone())?) {
                Ok(compiled) => timings.push(last.insert(compiled).program.timings.clone()),
                Err(report) if report.errors().any(|error| error.code == codes::DISABLED_FEATURE) => {
                    return Err(report);
                }
                Err(report) => {
                    return Ok(Err(report.errors().map(|error| error.message.as_str()).collect::<Vec<_>>().join("; ")));
                }
            }
        }
        let mut compiled = last.expect("there is at least one round");
        timings.sort_by_key(|stages| stages.iter().map(|stage| stage.duration).sum::<Duration>());
        compiled.program.timings = timings.swap_remove(timings.len() / 2);
        Ok(Ok(compiled))
    }

    /// The first run can be stopped, which slows it. Once it is known to end, the others are timed without that.
    fn run(&self, path: &Path, compiled: &Compiled) -> Result<Option<(Run, Behaviour, bool)>, Stop> {
        let load = |interruptible| {
            let engine = Engine::new(&EngineOptions {
                interruptible,
                call_stack: CALL_STACK_BYTES,
                gc_heap: EngineOptions::ROOMY_GC_HEAP,
                ..EngineOptions::default()
            })?;
            Ok::<_, Stop>(engine.load(&compiled.bytes)?.with_spellings(&compiled.program.spellings))
        };
        let stoppable = load(true)?;
        if self.invoke.is_empty() && !stoppable.is_command() {
            return Ok(None);
        }
        let (first, time) = self.run_once(path, &stoppable)?;
        let (mut times, mut varies) = (Vec::new(), false);
        if matches!(&first.ending, Err(Stop::Failed(failure)) if failure.kind == FailureKind::Timeout) {
            times.push(time);
        } else {
            let executable = load(false)?;
            if time < WARM_UP_BELOW_SECONDS {
                self.run_once(path, &executable)?;
            }
            for _ in self.rounds() {
                let (behaviour, time) = self.run_once(path, &executable)?;
                varies |= !behaviour.matches(&first);
                times.push(time);
            }
        }
        let median_seconds = median(&mut times);
        let spread_seconds = median(&mut times.iter().map(|time| (time - median_seconds).abs()).collect::<Vec<_>>());
        let run = Run {
            result: first.result(),
            output: String::from_utf8_lossy(&first.output[0]).chars().take(OUTPUT_CHARS).collect(),
            runs: times.len(),
            median_seconds,
            spread_seconds,
            min_seconds: times[0],
            max_seconds: times[times.len() - 1],
        };
        Ok(Some((run, first, varies)))
    }

    fn run_once(&self, path: &Path, executable: &Executable) -> Result<(Behaviour, f64), Stop> {
        let program = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let sandbox = Sandbox {
            args: [program].into_iter().chain(self.args.iter().cloned()).collect(),
            stdio: Stdio::Capture(self.stdin.clone()),
            timeout: Some(self.timeout),
            ..Sandbox::default()
        };
        let mut instance = Instance::new(executable, &sandbox)?;
        let (name, args) = self.invoke.split_first().map_or((MAIN, &[][..]), |(name, args)| (name, args));
        let start = Instant::now();
        let ending = match instance.invoke(name, args) {
            Err(refusal @ Stop::Refused(_)) => return Err(refusal),
            Ok(results) if results.is_empty() && self.invoke.is_empty() => Err(Stop::Exit(0)),
            ending => ending,
        };
        let time = start.elapsed().as_secs_f64();
        Ok((Behaviour { ending, output: [instance.take_stdout(), instance.take_stderr()] }, time))
    }

    /// One round, and more while there is time.
    fn rounds(&self) -> impl Iterator<Item = usize> {
        let start = Instant::now();
        (0..self.runs.max(1)).take_while(move |&round| round == 0 || start.elapsed() < REPEAT_BUDGET)
    }
}

/// Sorts `numbers`, of which there is at least one.
fn median(numbers: &mut [f64]) -> f64 {
    numbers.sort_by(f64::total_cmp);
    numbers[numbers.len() / 2].midpoint(numbers[(numbers.len() - 1) / 2])
}

fn describe(compiled: &Compiled) -> Result<Module, String> {
    shape::validate(&compiled.bytes)?;
    let mut sizes = super::sizes::sizes(&compiled.bytes).map_err(|error| error.to_string())?;
    sizes.functions.sort_by_key(|&(_, bytes)| std::cmp::Reverse(bytes));
    sizes.functions.truncate(LARGEST_FUNCTIONS);
    let parts = |sizes: Vec<(String, usize)>| sizes.into_iter().map(|(name, bytes)| Part { name, bytes }).collect();
    let mut gzip = GzEncoder::new(Vec::new(), Compression::best());
    let gzipped = gzip.write_all(&compiled.bytes).and_then(|()| gzip.finish()).map_err(|error| error.to_string())?;
    let mut stages: Vec<Stage> = Vec::new();
    for timing in &compiled.program.timings {
        match stages.iter_mut().find(|stage| stage.name == timing.stage) {
            Some(stage) => stage.seconds += timing.duration.as_secs_f64(),
            None => stages.push(Stage { name: timing.stage.clone(), seconds: timing.duration.as_secs_f64() }),
        }
    }
    Ok(Module {
        compile_seconds: stages.iter().map(|stage| stage.seconds).sum(),
        stages,
        bytes: compiled.bytes.len(),
        gzipped_bytes: gzipped.len(),
        sections: parts(sizes.sections),
        largest_functions: parts(sizes.functions),
        checks_kept: checks_kept(&compiled.program.module),
    })
}

/// The places in the source that can still panic. The copies that inlining and unrolling make count once.
fn checks_kept(module: &reed_mir::Module) -> usize {
    let places = module.bodies().flat_map(|(_, body)| {
        let checks = body.placed().filter(|&inst| body.op(inst) == Op::PanicIf);
        checks.map(|inst| {
            Place::of(module, body, body.position(inst)).map(|place| (place.file, place.line, place.column))
        })
    });
    places.collect::<HashSet<_>>().len()
}
