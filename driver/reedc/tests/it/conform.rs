//! `reedc conform` and `reedc compare`.

use crate::support::{Dir, Ran, assert_contains};

const PROGRAM: &str = "export func f(x: i32) -> i32 { return x * 2; }\n";

#[test]
fn conform_counts_and_sets_the_exit_status() {
    let fixture = |result| format!("//! calls: [(\"f(2)\", Is(\"{result}\"))],\n{PROGRAM}");
    let dir = Dir::with(&[("right.reed", &fixture(4)), ("wrong.reed", &fixture(5))]);
    assert_eq!(dir.reedc("conform right.reed --backend waffle").ok(), "4 passed, 0 failed, 0 skipped\n");
    let Ran { status, stdout, .. } = dir.reedc("conform . --backend encoder --mode debug");
    assert_eq!(status, Some(1));
    assert_contains(&stdout, &["expected: 5", "repeat: reedc conform ./wrong.reed --backend encoder --mode debug"]);
    assert!(stdout.ends_with("\n1 passed, 1 failed, 0 skipped\n"), "{stdout}");
    dir.reedc("conform missing").fails(1, &["cannot read `missing`"]);
}

#[test]
fn compare_writes_the_format_of_its_output_and_spares_its_input() {
    let dir = Dir::with(&[("demo.reed", PROGRAM)]);
    assert_contains(
        &dir.reedc("compare demo.reed --backend encoder --invoke f -21").ok(),
        &["-42", "All 4 builds agree."],
    );
    dir.reedc("compare demo.reed --backend encoder -o report.html").ok();
    assert!(dir.text("report.html").starts_with("<!doctype html>"));
    dir.reedc("compare demo.reed -o demo.reed").fails(1, &["will not overwrite"]);
}
