//! `test`.

use crate::support::Dir;

const TESTS: &str = r#"global Count: mut i32 = 0;
test "first counts" { Count += 1; @print("quiet\n"); @assert(Count == 1); }
test "fails" { @print("shown\n"); @assert(Count == 7); }
test "second counts" { Count += 1; @assert(Count == 1); }
"#;

#[test]
fn a_panic_fails_one_test_with_its_output_and_trace() {
    let ran = Dir::with(&[("t.reed", TESTS)]).reedc("test t.reed");
    assert_eq!(ran.status, Some(1));
    let start =
        "test first counts ... ok\ntest fails ... FAILED\n    shown\n    panic: assertion failed\n    t.reed:3:";
    assert!(ran.stdout.starts_with(start), "{}", ran.stdout);
    assert!(ran.stdout.ends_with("^\ntest second counts ... ok\n2 passed, 1 failed, 0 skipped\n"), "{}", ran.stdout);
}

#[test]
fn a_filter_picks_tests_by_name() {
    let dir = Dir::with(&[("t.reed", TESTS)]);
    assert_eq!(dir.reedc("test t.reed counts --list").ok(), "first counts\nsecond counts\n");
    let shown = dir.reedc("test t.reed --filter first --show-output --mode release-fast").ok();
    assert_eq!(shown, "test first counts ... ok\n    quiet\n1 passed, 0 failed, 2 skipped\n");
    dir.reedc("test t.reed third").fails(1, &["no test has `third`"]);
}

#[test]
fn an_endless_test_fails_alone() {
    let dir = Dir::with(&[("t.reed", "test \"spins\" { loop {} }\ntest \"ends\" {}\n")]);
    let ran = dir.reedc("test t.reed --timeout 1");
    assert!(ran.stdout.contains("timeout") && ran.stdout.ends_with("1 passed, 1 failed, 0 skipped\n"), "{ran:?}");
}
