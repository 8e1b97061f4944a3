//! The stages of a compilation: frontend, passes, legalisation and backend.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use reed_diag::{Diagnostic, SourceFile};
use reed_mir::verify::Level;
use reed_mir::{Backend, Context, Crash, Module};
use reed_passes::checks::{self, Outcome};
use reed_sema::{Compilation, Index, NoFiles};

use crate::pipeline::{Watch, run_passes};
use crate::timing::Stopwatch;
use crate::{Compiled, Input, Loader, Options, Pipeline, Program, Report, Workers, backend, codes, frontend};

/// The stage after the frontend.
pub const LOWERED_STAGE: &str = "lowered";
/// The stage that a backend is handed.
pub const FINAL_STAGE: &str = "final";

type Observer<'a> = Box<dyn Fn(&str, &Module) + Send + Sync + 'a>;

/// Compiles programs with one set of options, and with your own files, passes or backend.
///
/// [`compile`](Self::compile) is [`lower`](Self::lower), [`optimize`](Self::optimize), [`legalize`](Self::legalize)
/// and [`emit`](Self::emit) in turn. A Rust panic in any of them becomes an error that names the stage and function.
pub struct Compiler<'a> {
    options: &'a Options,
    loader: &'a (dyn Loader + Sync),
    pipeline: Pipeline,
    backend: Option<Arc<dyn Backend>>,
    observer: Option<Observer<'a>>,
    workers: Workers,
}

impl<'a> Compiler<'a> {
    /// A compiler for programs of one file, with the passes and the backend of the mode.
    pub fn new(options: &'a Options) -> Compiler<'a> {
        Compiler {
            options,
            loader: &NoFiles,
            pipeline: Pipeline::standard(options.mode.goal()),
            backend: None,
            observer: None,
            workers: Workers::new(options.jobs),
        }
    }

    /// Has `loader` supply the files that `use` names.
    #[must_use]
    pub fn with_loader(self, loader: &'a (dyn Loader + Sync)) -> Compiler<'a> {
        Compiler { loader, ..self }
    }

    /// Runs these passes before legalisation. To add to the mode's own, start from [`Pipeline::standard`].
    #[must_use]
    pub fn with_pipeline(self, pipeline: Pipeline) -> Compiler<'a> {
        Compiler { pipeline, ..self }
    }

    /// Uses this backend.
    #[must_use]
    pub fn with_backend(self, backend: Arc<dyn Backend>) -> Compiler<'a> {
        Compiler { backend: Some(backend), ..self }
    }

    /// Shows `observer` the name and the result of each of the [`stages`](Self::stages).
    #[must_use]
    pub fn with_observer(self, observer: impl Fn(&str, &Module) + Send + Sync + 'a) -> Compiler<'a> {
        Compiler { observer: Some(Box::new(observer)), ..self }
    }

    /// The stages that leave MIR, in order: [`LOWERED_STAGE`], each pass, and [`FINAL_STAGE`].
    pub fn stages(&self) -> Vec<String> {
        let legalizing = Pipeline::legalizing();
        let passes = self.pipeline.passes().iter().chain(legalizing.passes()).map(|pass| pass.name());
        [LOWERED_STAGE].into_iter().chain(passes).chain([FINAL_STAGE]).map(str::to_owned).collect()
    }

    /// Runs every stage.
    pub fn compile(&self, input: impl Into<Input>) -> Result<Compiled, Report> {
        let input = input.into();
        self.workers.run(|| self.emit(self.legalize(self.optimize(self.lower(input)?)?)?))
    }

    /// Runs the frontend.
    pub fn lower(&self, input: impl Into<Input>) -> Result<Program, Report> {
        let input = input.into();
        self.run_frontend(input.size(), |loader| frontend::lower(input, loader, self.options))
    }

    /// Runs the Reed frontend. A program that calls this in place of [`lower`](Self::lower) links no other frontend.
    pub fn lower_reed(&self, root: Arc<SourceFile>) -> Result<Program, Report> {
        self.run_frontend(root.text().len(), |loader| frontend::lower_reed(root, loader, self.options))
    }

    fn run_frontend(
        &self,
        size: usize,
        frontend: impl FnOnce(&dyn Loader) -> Result<Program, Report> + Send,
    ) -> Result<Program, Report> {
        let stopwatch = Stopwatch::start();
        self.workers.expect_input(size);
        let load = |path: &str| -> Result<Arc<SourceFile>, String> {
            self.loader.load(path).inspect(|file| self.workers.expect_input(file.text().len()))
        };
        self.workers.run(|| {
            let lowered = catch_unwind(AssertUnwindSafe(|| frontend(&load)));
            let mut program = lowered.map_err(|payload| crashed("the frontend", Crash::from_payload(payload)))??;
            program.timings.push(stopwatch.stop("frontend"));
            match self.watch().inspect(LOWERED_STAGE, &program.module, Level::Valid) {
                Ok(()) => Ok(program),
                Err(errors) => Err(program.report.with(errors)),
            }
        })
    }

    /// Runs the Reed frontend for what editors ask about names, which it knows in a program with errors too.
    pub fn index(&self, root: Arc<SourceFile>) -> (Index, Report) {
        self.workers.expect_input(root.text().len());
        let options = reed_sema::Options { index: true, ..frontend::sema_options(self.options) };
        let Compilation { index, diagnostics, sources, .. } =
            self.workers.run(|| reed_sema::compile(root, self.loader, &options));
        (index, Report { diagnostics, sources })
    }

    /// Runs the passes.
    pub fn optimize(&self, program: Program) -> Result<Program, Report> {
        self.workers.run(|| run_passes(&self.pipeline, program, &self.context(), self.watch()))
    }

    /// Replaces what WebAssembly does not have.
    pub fn legalize(&self, program: Program) -> Result<Program, Report> {
        self.workers.run(|| {
            let program = run_passes(&Pipeline::legalizing(), program, &self.context(), self.watch())?;
            match self.watch().inspect(FINAL_STAGE, &program.module, Level::Legal) {
                Ok(()) => Ok(program),
                Err(errors) => Err(program.report.with(errors)),
            }
        })
    }

    /// Hands a legalised program to the backend, and adds the site table.
    pub fn emit(&self, program: Program) -> Result<Compiled, Report> {
        match self.backend.clone().map_or_else(|| backend::of_mode(self.options.mode), Ok) {
            Ok(backend) => self.workers.run(|| backend::emit(&*backend, program, self.options)),
            Err(error) => Err(program.report.with([error])),
        }
    }

    /// Like [`optimize`](Self::optimize), and says what became of each safety check, in source order.
    pub fn checks(&self, program: Program) -> Result<(Program, Vec<Outcome>), Report> {
        self.workers.run(|| {
            let (written, context) = (checks::list(&program.module), Context { log_removals: true, ..self.context() });
            let program = run_passes(&self.pipeline, program, &context, self.watch())?;
            let outcomes = checks::report(written, &program.module, &context);
            Ok((program, outcomes))
        })
    }

    fn context(&self) -> Context {
        let &Options { mode, features, tail_calls, .. } = self.options;
        Context { goal: mode.goal(), features, strip: self.options.strips(), tail_calls, ..Context::default() }
    }

    fn watch(&self) -> Watch<'_> {
        Watch { observer: self.observer.as_deref().map(|observer| observer as _), verify: self.options.verify_ir }
    }
}

/// The error for a Rust panic in `stage`.
pub(crate) fn crashed(stage: &str, Crash { function, message }: Crash) -> Diagnostic {
    let place = function.map(|name| format!(" in function `{name}`")).unwrap_or_default();
    Diagnostic::error(codes::INTERNAL, format!("{stage} crashed{place}: {message}"))
}
