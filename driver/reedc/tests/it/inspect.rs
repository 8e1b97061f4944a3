//! Looking inside a compilation: `--verbose-ir`, `--time-passes`, `opt` and `checks`.

use serde_json::{Value, json};

use crate::support::{Dir, POKE, assert_contains};

#[test]
fn verbose_ir_shows_the_checks_and_then_what_they_became() {
    let dir = Dir::with(&[("demo.reed", POKE)]);
    let lowered = dir.reedc("check --verbose-ir demo.reed --ir-func poke").fails(0, &["add_safe.u32", "check_bounds"]);
    insta::assert_snapshot!("lowered", lowered);
    let last = dir.reedc("check demo.reed --verbose-ir=final --ir-func poke").fails(0, &["__reed_panic_"]);
    assert!(!last.contains("add_safe") && !last.contains("check_bounds"));
    insta::assert_snapshot!("final", last);
}

#[test]
fn verbose_ir_takes_any_stage_of_the_build() {
    let dir = Dir::with(&[("demo.reed", POKE)]);
    dir.reedc("check demo.reed --verbose-ir=all").fails(0, &["Stage: lowered", "Stage: legalize", "Stage: final"]);
    assert!(!dir.reedc("check demo.reed --verbose-ir=unused").fails(0, &["Stage: unused"]).contains("Stage: final"));
    dir.reedc("check demo.reed --verbose-ir=nothing").fails(2, &["no stage `nothing`", "legalize"]);
    let dump = dir.reedc("check demo.reed --verbose-ir").fails(0, &["func poke(", "func main(", "standard library"]);
    assert!(!dump.contains("func std.runtime.flush("));
    dir.reedc("check demo.reed --ir-func std.runtime.flush").fails(0, &["func std.runtime.flush("]);
    dir.reedc("check demo.reed --ir-func nobody").fails(0, &["no function `nobody`"]);
    dir.reedc("check demo.reed --time-passes").fails(0, &["frontend", "legalize", "backend", "total"]);
}

#[test]
fn opt_runs_the_named_passes_and_its_output_runs() {
    let source =
        "@inline func inner(x: i32) -> i32 { return x + 1; }\nexport func outer(x: i32) -> i32 { return inner(x); }";
    let dir = Dir::with(&[("o.reed", source)]);
    assert_contains(&dir.reedc("opt o.reed --passes unused --func outer").ok(), &["call"]);
    assert!(!dir.reedc("opt o.reed --passes inline-always,unused --func outer").ok().contains("call"));
    dir.reedc("opt o.reed --passes inline-always -o o.mir").ok();
    assert_eq!(dir.reedc("run o.mir --invoke outer 2").ok(), "3\n");
    assert_contains(&dir.reedc("opt o.mir --emit dot").ok(), &["digraph"]);
    dir.reedc("opt o.reed --passes unusde").fails(2, &["did you mean `unused`?"]);
}

#[test]
fn every_listed_pass_runs_alone() {
    let dir = Dir::with(&[("demo.reed", POKE)]);
    let listed = dir.reedc("opt --list-passes").ok();
    assert_contains(&listed, &["legalize"]);
    for line in listed.lines() {
        dir.reedc(&format!("opt demo.reed --passes {}", line.split(' ').next().unwrap())).ok();
    }
}

#[test]
fn checks_lists_each_with_what_became_of_it() {
    let source = "\
export func masked(a: &[u8], i: u32) -> u8 {
    if i < a.len { return a[i]; }
    return a[i & 3];
}
";
    let dir = Dir::with(&[("src/c.reed", source)]);
    let mut rows: Value = serde_json::from_str(&dir.reedc("checks src/c.reed --format json").ok()).unwrap();
    assert!(rows[0]["reason"].take().is_string());
    let row = |line, column, status| {
        let (file, kind) = ("src/c.reed", "index_out_of_bounds");
        json!({ "file": file, "line": line, "column": column, "kind": kind, "status": status, "reason": null })
    };
    assert_eq!(rows, json!([row(2, 28, "removed"), row(3, 13, "kept")]));
    let kept = dir.reedc("checks src/c.reed --kept").ok();
    assert_eq!(kept, "src/c.reed:3:13: index_out_of_bounds: kept\n1 removed, 1 kept\n");
    assert!(dir.reedc("checks src/c.reed --mode debug").ok().ends_with("0 removed, 2 kept\n"));
}
