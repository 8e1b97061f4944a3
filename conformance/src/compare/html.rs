//! A report as one HTML page with no script and nothing to fetch. The template engine escapes every value.

use minijinja::{Environment, Value, context};

use super::report::{Build, Module, Program, Report};
use super::tables::{self, Shares, Table};

/// How many shares of a chart get a colour of their own; the smaller ones are drawn as one.
const COLOURS: usize = 6;

pub(super) fn page(report: &Report) -> String {
    let programs: Vec<_> = report.programs.iter().map(program).collect();
    let page = context! { programs, agree => report.agree, conclusion => tables::conclusion(report) };
    Environment::new().render_named_str("page.html", include_str!("page.html"), page).expect("the template is valid")
}

fn program(program: &Program) -> Value {
    let charts = [
        stacked_chart(program, "Compile time", tables::stages, |module| tables::duration(module.compile_seconds)),
        stacked_chart(program, "Size", tables::sections, |module| format!("{} B", module.bytes)),
        run_chart(program),
    ];
    context! {
        heading => tables::heading(program),
        charts => Vec::from(charts),
        tables => tables::of(program).into_iter().map(table).collect::<Vec<_>>(),
        faults => program.builds.iter().map(|build| build.verdict.is_fault()).collect::<Vec<_>>(),
    }
}

fn table(Table { title, columns, rows }: Table) -> Value {
    let columns = columns.into_iter().map(|column| context! { name => column.name, numeric => column.numeric });
    context! { title, rows, columns => columns.collect::<Vec<_>>() }
}

fn stacked_chart(program: &Program, title: &str, shares: Shares, total: fn(&Module) -> String) -> Value {
    let sum = |module, counts: &dyn Fn(&str) -> bool| -> f64 {
        shares(module).iter().filter(|share| counts(share.0)).map(|share| share.1).sum()
    };
    let weight = |name: &str| tables::modules(program).map(|(_, module)| sum(module, &|n| n == name)).sum::<f64>();
    let mut names = tables::share_names(program, shares);
    names.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    let has_rest = names.len() > COLOURS;
    names.truncate(COLOURS);

    let longest = tables::modules(program).map(|(_, module)| sum(module, &|_| true)).fold(0.0, f64::max);
    let bars = tables::modules(program).map(|(build, module)| {
        let named = names.iter().map(|&name| sum(module, &|n| n == name));
        let amounts = named.chain(has_rest.then(|| sum(module, &|n| !names.contains(&n))));
        let widths: Vec<_> = amounts.map(|amount| percent(amount, longest)).collect();
        bar(build, total(module), widths, None)
    });
    let legend = names.iter().map(|name| tables::visible(name)).chain(has_rest.then(|| "other".to_owned()));
    context! { title, legend => legend.collect::<Vec<_>>(), bars => bars.collect::<Vec<_>>() }
}

fn run_chart(program: &Program) -> Value {
    let runs = || program.builds.iter().filter_map(|build| Some((build, build.run.as_ref()?)));
    // One run that was held up should not flatten every bar.
    let longest = runs().map(|(_, run)| run.max_seconds.min(run.median_seconds * 1.5)).fold(0.0, f64::max);
    let bars = runs().map(|(build, run)| {
        let range =
            [run.min_seconds, run.max_seconds.min(longest) - run.min_seconds].map(|time| percent(time, longest));
        bar(build, tables::duration(run.median_seconds), vec![percent(run.median_seconds, longest)], Some(range))
    });
    context! { title => "Run time", legend => vec!["median; the line spans all runs"], bars => bars.collect::<Vec<_>>() }
}

fn bar(build: &Build, value: String, widths: Vec<String>, range: Option<[String; 2]>) -> Value {
    let (mode, backend) = (build.mode.clone(), tables::visible(&build.backend));
    context! { mode, backend, value, widths, range => range.map(Vec::from) }
}

fn percent(part: f64, whole: f64) -> String {
    format!("{:.2}%", if whole > 0.0 { part / whole * 100.0 } else { 0.0 })
}
