//! `compare` finds disagreement, and only that, and keeps users' text out of its markup.

use reed_conformance::compare::{Comparison, Format, Report, Verdict};
use reedc_core::Mode;

use crate::{Tampering, common, file};

const XOR: &str = "export func f(a: i32, b: i32) -> i32 { return a ^ b; }";

fn compare(comparison: Comparison, source: &str, invoke: &[&str]) -> Report {
    let comparison = Comparison { invoke: invoke.iter().map(|&word| word.to_owned()).collect(), runs: 2, ..comparison };
    Report::new(vec![comparison.program(&file("demo.reed", source).1, || {}).unwrap()])
}

fn verdicts(report: &Report) -> Vec<Verdict> {
    report.programs[0].builds.iter().map(|build| build.verdict).collect()
}

fn encoder() -> Comparison {
    Comparison::new(vec![reedc_core::built_in_backend("encoder").unwrap()])
}

#[test]
fn the_real_backends_agree_and_are_measured() {
    let report =
        compare(Comparison::new(common::backends()), "export func f(a: u8) -> u8 { return a * 3; }", &["f", "70"]);
    assert!(report.agree);
    assert_eq!(report.programs[0].builds.len(), 4 * common::backends().len());
    for build in &report.programs[0].builds {
        let (module, run) = (build.module.as_ref().unwrap(), build.run.as_ref().unwrap());
        assert_eq!((build.verdict, &*run.result), (Verdict::Agrees, "210"));
        assert_eq!(module.checks_kept, usize::from(Mode::from_name(&build.mode).unwrap().is_checked()));
        let contents: usize = module.sections.iter().map(|section| section.bytes).sum();
        assert!((8 + 2 * module.sections.len()..=8 + 3 * module.sections.len()).contains(&(module.bytes - contents)));
        assert!(module.stages.iter().any(|stage| stage.name == "backend"));
        assert!(run.min_seconds <= run.median_seconds && run.median_seconds <= run.max_seconds);
    }
}

#[test]
fn a_wrong_backend_is_caught() {
    let backends = Tampering::beside_encoder(|wat| wat.replace("i32.xor", "i32.or"));
    let report = compare(Comparison::new(backends), XOR, &["f", "6", "3"]);
    assert!(!report.agree);
    assert_eq!(verdicts(&report), [Verdict::Agrees, Verdict::Differs].repeat(4));
    for format in [Format::Table, Format::Markdown, Format::Html] {
        assert!(report.render(format).contains("The backends disagree: of 8 builds, 4 differ and 0 failed."));
    }
}

#[test]
fn wrong_output_is_caught() {
    let backends = Tampering::beside_encoder(|wat| wat.replace("hello", "jello"));
    let report = compare(Comparison::new(backends), "func main() { @print(\"hello\"); }", &[]);
    assert_eq!(verdicts(&report), [Verdict::Agrees, Verdict::Differs].repeat(4));
}

#[test]
fn a_broken_backend_fails_even_if_nothing_is_run() {
    for change in [(|wat| wat.replace("i32.xor", "i64.xor")) as fn(String) -> String, |_| panic!("broken")] {
        let report = compare(Comparison::new(Tampering::beside_encoder(change)), XOR, &[]);
        assert_eq!(verdicts(&report), [Verdict::NotRun, Verdict::Failed].repeat(4));
    }
}

#[test]
fn a_dropped_check_is_no_disagreement() {
    let report = compare(encoder(), "export func f(a: u8) -> u8 { return a * 3; }", &["f", "100"]);
    assert_eq!(verdicts(&report), [Verdict::Agrees, Verdict::Agrees, Verdict::Unchecked, Verdict::Unchecked]);
    let report = compare(encoder(), "export func f(a: u8) { @assert(a < 9); }", &["f", "100"]);
    assert_eq!(verdicts(&report), [Verdict::Agrees; 4]);
}

#[test]
fn a_random_result_is_no_disagreement() {
    let source = r#"
        import func random(at: *mut u64, len: u32) -> i32 from "wasi_snapshot_preview1" "random_get";
        export func f() -> u64 { var bits: u64 = 0; random(&bits, 8); return bits; }"#;
    assert_eq!(verdicts(&compare(encoder(), source, &["f"])), [Verdict::Varies; 4]);
}

#[test]
fn the_users_own_mistakes_are_errors() {
    let attempt = |source, name: &str| {
        let comparison = Comparison { invoke: vec![name.to_owned()], ..encoder() };
        comparison.program(&file("demo.reed", source).1, || {}).unwrap_err().to_string()
    };
    assert!(attempt("func f() { nothing(); }", "f").contains("nothing"));
    assert!(attempt(XOR, "g").contains("exports no function `g`"));
}

#[test]
fn users_text_stays_text() {
    let name = "<b>|*x*\u{1b}[2J\n";
    let source = r#"export func f as "<b>|*x*\u{1b}[2J\n"; func f() { @panic("</td><script>[a](b)"); }"#;
    let report = compare(encoder(), source, &[name]);
    let [table, json, markdown, html] =
        [Format::Table, Format::Json, Format::Markdown, Format::Html].map(|format| report.render(format));
    assert!(table.contains(r"<b>|*x*\u{1b}[2J\n()") && !table.contains('\u{1b}'), "{table}");
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json["programs"][0]["invocation"], format!("{name}()"));
    assert!(markdown.contains(r"\<b\>\|\*x\*") && markdown.contains(r"\<script\>\[a\](b)"), "{markdown}");
    assert!(html.contains("&lt;script&gt;") && !html.contains("<script") && !html.contains("<b>"), "{html}");
}
