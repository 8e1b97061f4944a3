//! Compiles the editor's text into what the page shows.

use std::sync::Mutex;

use reedc_core::diag::{Diagnostic, FileId, LineColumn, SourceFile, render_human};
use reedc_core::passes::checks::Outcome;
use reedc_core::{Compiler, Mode, Options, Report, built_in_backend, mir};
use serde::{Deserialize, Serialize};

const FILE: &str = "main.reed";

#[derive(Deserialize)]
pub struct Request {
    source: String,
    mode: Mode,
    backend: String,
    product: Product,
}

/// What is wanted besides diagnostics and checks.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Product {
    None,
    Program,
    Wat,
    Mir,
}

#[derive(Default, Serialize)]
pub struct Response {
    problems: Vec<Problem>,
    checks: Vec<Check>,
    /// The bytes of the module, if there is no error.
    size: Option<usize>,
    program: Option<Program>,
    wat: Option<String>,
    stages: Vec<Stage>,
}

/// A line and a UTF-16 column, both from 0.
type Position = (u32, u32);

#[derive(Serialize)]
struct Problem {
    severity: &'static str,
    message: String,
    rendered: String,
    range: Option<(Position, Position)>,
}

#[derive(Serialize)]
struct Check {
    at: Position,
    kind: &'static str,
    /// Why it is not needed.
    removed: Option<&'static str>,
}

#[derive(Serialize)]
struct Program {
    wasm: Vec<u8>,
    bindings: String,
}

#[derive(Serialize)]
struct Stage {
    name: String,
    /// `None` if the stage changed nothing.
    text: Option<String>,
}

pub fn answer(request: &Request) -> Response {
    let mut response = Response::default();
    let report = compile(request, &mut response).unwrap_or_else(|report| report);
    response.problems = report.diagnostics.iter().map(|diagnostic| problem(diagnostic, &report)).collect();
    response
}

fn compile(request: &Request, response: &mut Response) -> Result<Report, Report> {
    let &Request { mode, product, .. } = request;
    let options = Options { mode, all_sites: product == Product::Wat, export_start: true, ..Options::default() };
    let stages = Mutex::new(Vec::new());
    let backend = built_in_backend(&request.backend).expect("the page offers only built-in backends");
    let mut compiler = Compiler::new(&options).with_backend(backend);
    if product == Product::Mir {
        compiler = compiler.with_observer(|name, module| record(&mut stages.lock().unwrap(), name, module));
    }
    let (program, outcomes) = compiler.checks(compiler.lower_reed(SourceFile::new(FILE, &*request.source).into())?)?;
    let file = &program.report.sources[FileId(0)];
    let own = outcomes.iter().filter(|outcome| outcome.check.place.file == FILE);
    response.checks = own.map(|outcome| check(outcome, file)).collect();

    let compiled = compiler.emit(compiler.legalize(program)?)?;
    response.size = Some(compiled.bytes.len());
    match product {
        Product::None => {}
        Product::Wat => response.wat = Some(compiled.to_wat()?),
        Product::Mir => response.stages = std::mem::take(&mut stages.lock().unwrap()),
        Product::Program => {
            response.program = Some(Program { bindings: compiled.to_js("main.wasm")?.module, wasm: compiled.bytes });
        }
    }
    Ok(compiled.program.report)
}

fn record(stages: &mut Vec<Stage>, name: &str, module: &mir::Module) {
    let text = mir::text::print(module);
    let changed = stages.iter().rev().find_map(|stage| stage.text.as_ref()) != Some(&text);
    stages.push(Stage { name: name.to_owned(), text: changed.then_some(text) });
}

fn position(file: &SourceFile, offset: u32) -> Position {
    let position = file.utf16_position(offset);
    (position.line, position.character)
}

fn check(Outcome { check, removed }: &Outcome, file: &SourceFile) -> Check {
    let offset = file.offset(LineColumn { line: check.place.line, column: check.place.column });
    Check { at: position(file, offset), kind: check.kind.name(), removed: *removed }
}

fn problem(diagnostic: &Diagnostic, Report { sources, .. }: &Report) -> Problem {
    let span = diagnostic.span().filter(|span| span.file == FileId(0));
    let labels = diagnostic.labels.iter().filter(|label| label.primary).map(|label| &label.message);
    let lines = [&diagnostic.message].into_iter().chain(labels).chain(&diagnostic.notes).chain(&diagnostic.help);
    Problem {
        severity: if diagnostic.is_error() { "error" } else { "warning" },
        message: lines.map(String::as_str).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n"),
        rendered: render_human(diagnostic, sources, false),
        range: span.map(|span| (position(&sources[span.file], span.start), position(&sources[span.file], span.end))),
    }
}
