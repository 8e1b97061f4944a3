//! The built-in backends, and the last stage of a compilation.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use reed_diag::Diagnostic;
use reed_mir::sites::CheckSites;
use reed_mir::{Artifact, Backend, BackendError, BackendOptions, Crash, CustomSection, Features, spelling};
use wasm_encoder::Section;

use crate::compiler::crashed;
use crate::timing::Stopwatch;
use crate::{Compiled, Mode, Options, Program, Report, codes, validate};

/// The backends that this library links.
pub fn built_in_backends() -> Vec<Arc<dyn Backend>> {
    vec![Arc::new(reed_encoder::Encoder), Arc::new(reed_waffle::Waffle)]
}

/// The built-in backend of this name.
pub fn built_in_backend(name: &str) -> Option<Arc<dyn Backend>> {
    built_in_backends().into_iter().find(|backend| backend.name() == name)
}

pub(crate) fn of_mode(mode: Mode) -> Result<Arc<dyn Backend>, Diagnostic> {
    let name = mode.default_backend();
    built_in_backend(name).ok_or_else(|| {
        Diagnostic::error(codes::MISSING_BACKEND, format!("`{mode}` uses backend `{name}`, which is not built in"))
            .with_help("hand that or another backend to `Compiler::with_backend`")
    })
}

pub(crate) fn emit(backend: &dyn Backend, mut program: Program, options: &Options) -> Result<Compiled, Report> {
    let &Options { mode, features, all_sites, verify_ir, .. } = options;
    let (name, goal, strip) = (backend.name(), mode.goal(), options.strips());
    if strip {
        program.module.custom_sections.retain(|section| section.name != spelling::SECTION);
    }
    if let Some(start) = program.module.start.take_if(|_| options.export_start) {
        program
            .module
            .exports
            .push(reed_mir::Export { name: reed_mir::names::HOST_START.into(), item: reed_mir::Item::Func(start) });
    }
    let stopwatch = Stopwatch::start();
    let settings = BackendOptions { goal, checked: mode.is_checked(), features, strip, all_sites };
    let (emitted, checks) = rayon::join(
        || catch_unwind(AssertUnwindSafe(|| backend.emit(&program.module, &settings))),
        || (!strip).then(|| CheckSites::new(&program.module)),
    );
    let Artifact { mut bytes, sites } = match emitted {
        Ok(Ok(artifact)) => artifact,
        Ok(Err(error)) => return Err(program.report.with([refusal(name, &error)])),
        Err(payload) => {
            return Err(program.report.with([crashed(&format!("backend `{name}`"), Crash::from_payload(payload))]));
        }
    };
    program.timings.push(stopwatch.stop("backend"));

    // The tests vouch for the built-in backends, so a release build does not spend the user's time on their output.
    let is_trusted = built_in_backend(name).is_some() && !verify_ir && !cfg!(debug_assertions);
    if !is_trusted || features != Features::default() {
        let stopwatch = Stopwatch::start();
        if let Err(errors) = validate::output(&bytes, features, &program, name) {
            return Err(program.report.with(errors));
        }
        program.timings.push(stopwatch.stop("validate"));
    }

    if let Some(checks) = checks {
        let stopwatch = Stopwatch::start();
        let table = checks.with_code(&sites, goal);
        if !table.is_empty() {
            let CustomSection { name, bytes: data } = table.into_section();
            wasm_encoder::CustomSection { name: name.into(), data: data.into() }.append_to(&mut bytes);
        }
        program.timings.push(stopwatch.stop("sites"));
    }
    Ok(Compiled { bytes, sites, program })
}

fn refusal(name: &str, error: &BackendError) -> Diagnostic {
    let (code, message) = match error {
        BackendError::TooLarge(message) => return Diagnostic::error(codes::TOO_LARGE, message),
        BackendError::Unsupported(what) => (codes::BACKEND_UNSUPPORTED, format!("cannot express {what}")),
        BackendError::Failed(cause) => (codes::BACKEND_FAILED, format!("failed: {cause}")),
    };
    let mut lines = message.lines();
    let error = Diagnostic::error(code, format!("backend `{name}` {}", lines.next().unwrap_or_default()));
    let error = lines.fold(error, Diagnostic::with_note);
    if name == Mode::Debug.default_backend() {
        error
    } else {
        error.with_help("`--backend encoder` takes every module")
    }
}
