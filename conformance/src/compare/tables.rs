//! A report as tables of plain text, which the terminal, Markdown and HTML forms all show.

use super::report::{Build, Module, Program, Report, Verdict};

/// A titled table.
pub(super) struct Table {
    pub title: &'static str,
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<String>>,
}

pub(super) struct Column {
    pub name: String,
    pub numeric: bool,
}

/// The most characters of a result, an output or a name that a cell shows.
const CELL_LIMIT: usize = 60;

/// One sentence on the whole report.
pub(super) fn conclusion(report: &Report) -> String {
    let builds = || report.programs.iter().flat_map(|program| &program.builds);
    let count = |verdict| builds().filter(|build| build.verdict == verdict).count();
    let total = builds().count();
    match (count(Verdict::Differs), count(Verdict::Failed), count(Verdict::Agrees)) {
        (0, 0, 0) => "No results were compared.".to_owned(),
        (0, 0, agree) if agree == total => format!("All {total} builds agree."),
        (0, 0, agree) => format!("{agree} of {total} builds were compared, and they agree."),
        (differ, failed, _) => {
            format!("The backends disagree: of {total} builds, {differ} differ and {failed} failed.")
        }
    }
}

/// A program's file, and what was run.
pub(super) fn heading(program: &Program) -> String {
    match &program.invocation {
        Some(call) => visible(&format!("{}: {call}", program.file)),
        None => visible(&program.file),
    }
}

/// The tables of one program, the summary first.
pub(super) fn of(program: &Program) -> Vec<Table> {
    let tables = [
        summary(program),
        faults(program),
        breakdown(program, "Compile time by stage (ms)", stages, |time| format!("{:.2}", time * 1e3)),
        breakdown(program, "Size by section (bytes)", sections, |bytes| bytes.to_string()),
        largest_functions(program),
    ];
    tables.into_iter().filter(|table| !table.rows.is_empty()).collect()
}

/// Named amounts that add up to a module's time or size.
pub(super) type Shares = fn(&Module) -> Vec<(&str, f64)>;

/// The passes are too many for a table, so they count as one. JSON has each.
pub(super) fn stages(module: &Module) -> Vec<(&str, f64)> {
    let stages = module.stages.iter().map(|stage| match stage.name.as_str() {
        name @ ("frontend" | "legalize" | "backend" | "sites") => (name, stage.seconds),
        _ => ("passes", stage.seconds),
    });
    stages.collect()
}

pub(super) fn sections(module: &Module) -> Vec<(&str, f64)> {
    module.sections.iter().map(|section| (section.name.as_str(), section.bytes as f64)).collect()
}

/// The builds that gave a module.
pub(super) fn modules(program: &Program) -> impl Iterator<Item = (&Build, &Module)> {
    program.builds.iter().filter_map(|build| Some((build, build.module.as_ref()?)))
}

/// The names of the shares of all builds, each after the one that precedes it in its own build.
pub(super) fn share_names(program: &Program, shares: Shares) -> Vec<&str> {
    let mut names = Vec::new();
    for (_, module) in modules(program) {
        let mut next = 0;
        for (name, _) in shares(module) {
            let at = names.iter().position(|&known| known == name).unwrap_or_else(|| {
                names.insert(next, name);
                next
            });
            next = at + 1;
        }
    }
    names
}

/// A time in the unit that suits it.
pub(super) fn duration(seconds: f64) -> String {
    match seconds {
        1.0.. => format!("{seconds:.2} s"),
        1e-3.. => format!("{:.2} ms", seconds * 1e3),
        _ => format!("{:.1} µs", seconds * 1e6),
    }
}

/// Text with control characters escaped, so that it stays on its line and cannot steer a terminal.
pub(super) fn visible(text: &str) -> String {
    let escape = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(escape).collect()
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(CELL_LIMIT) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

impl Table {
    /// A table whose first two columns name a build.
    fn by_build(title: &'static str, numbers: &[&str], texts: &[&str]) -> Self {
        let groups = [(&["mode", "backend"][..], false), (numbers, true), (texts, false)];
        let columns = groups
            .into_iter()
            .flat_map(|(names, numeric)| names.iter().map(move |name| Column { name: visible(name), numeric }));
        Self { title, columns: columns.collect(), rows: Vec::new() }
    }

    fn push(&mut self, build: &Build, cells: impl IntoIterator<Item = String>) {
        let cells = [build.mode.clone(), build.backend.clone()].into_iter().chain(cells);
        self.rows.push(cells.map(|cell| visible(&cell)).collect());
    }
}

fn summary(program: &Program) -> Table {
    let numbers = ["compile", "bytes", "gzipped", "checks", "run", "spread"];
    let mut table = Table::by_build("Summary", &numbers, &["agrees", "result"]);
    for build in &program.builds {
        let module = build.module.as_ref().map(|module| {
            let [bytes, gzipped, checks] =
                [module.bytes, module.gzipped_bytes, module.checks_kept].map(|n| n.to_string());
            [duration(module.compile_seconds), bytes, gzipped, checks]
        });
        let run = build.run.as_ref().map(|run| {
            let spread = run.spread_seconds / run.median_seconds.max(f64::MIN_POSITIVE);
            [duration(run.median_seconds), format!("±{:.0}%", spread * 100.0), shortened(&run.result)]
        });
        let [time, spread, result] = run.unwrap_or_default();
        let rest = [time, spread, build.verdict.label().to_owned(), result];
        table.push(build, module.unwrap_or_default().into_iter().chain(rest));
    }
    table
}

/// The builds that failed or differ, after one that agrees for contrast.
fn faults(program: &Program) -> Table {
    let mut table = Table::by_build("Disagreements", &[], &["agrees", "result", "output"]);
    let faulty = || program.builds.iter().filter(|build| build.verdict.is_fault());
    let any_differs = faulty().any(|build| build.verdict == Verdict::Differs);
    let usual = program.builds.iter().find(|build| any_differs && build.verdict == Verdict::Agrees);
    for build in usual.into_iter().chain(faulty()) {
        let (result, output) = match &build.run {
            Some(run) => (run.result.clone(), shortened(&run.output)),
            None => (build.error.clone().unwrap_or_default(), String::new()),
        };
        table.push(build, [build.verdict.label().to_owned(), result, output]);
    }
    table
}

fn breakdown(program: &Program, title: &'static str, shares: Shares, spell: fn(f64) -> String) -> Table {
    let names = share_names(program, shares);
    let mut table = Table::by_build(title, &names, &[]);
    for (build, module) in modules(program) {
        let shares = shares(module);
        let total = |name| shares.iter().filter(|share| share.0 == name).map(|share| share.1).reduce(|a, b| a + b);
        table.push(build, names.iter().map(|&name| total(name).map(spell).unwrap_or_default()));
    }
    table
}

fn largest_functions(program: &Program) -> Table {
    let mut table = Table::by_build("Largest functions (bytes)", &[], &["functions"]);
    for (build, module) in modules(program) {
        let parts = module.largest_functions.iter().map(|part| format!("{} ({})", shortened(&part.name), part.bytes));
        table.push(build, [parts.collect::<Vec<_>>().join(", ")]);
    }
    table
}
