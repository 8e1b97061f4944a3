//! `reedc reduce`.

use crate::support::{Dir, Ran};

const PROGRAM: &str = "
struct Unused { value: i32 }
global Calls: mut u32 = 0;

func bystander(n: u32) -> u32 { Calls += 1; return n * 2; }

export func f(n: u32) -> u32 {
    var total: u32 = bystander(n);
    if total != 7 {
        if n > 1 { total += 100 / (n - 5); }
    }
    return total + Calls;
}
";

fn reduce(dir: &Dir, file: &str, test: &str, more: &[&str]) -> Ran {
    Ran::of(dir.command("reduce").args([file, "--test", test]).args(more), b"")
}

#[test]
fn every_format_shrinks_and_fails_the_same_way() {
    let dir = Dir::with(&[("bug.reed", PROGRAM)]);
    for extension in ["reed", "mir", "ron", "wasm"] {
        let (file, reduced) = (format!("bug.{extension}"), format!("bug.reduced.{extension}"));
        if extension != "reed" {
            dir.reedc(&format!("build bug.reed -o {file}")).ok();
        }
        let before = dir.read(&file);
        reduce(&dir, &file, "reedc run {} --invoke f 5", &[]).ok();
        dir.reedc(&format!("run {reduced} --invoke f 5")).fails(134, &["panic: division by zero"]);
        assert_eq!(dir.read(&file), before);
        assert!(dir.read(&reduced).len() * 2 < before.len(), "{reduced} has {} bytes", dir.read(&reduced).len());
    }
    assert!(!dir.text("bug.reduced.reed").contains("bystander"));
    assert!(dir.names().iter().all(|name| name.starts_with("bug.")), "{:?}", dir.names());
}

#[test]
fn a_wrong_result_shrinks() {
    let dir = Dir::with(&[(
        "it's.reed",
        PROGRAM.replace("total + Calls", "total + 255 as% u8 as u32 + (n as u8 * 60) as u32").as_str(),
    )]);
    let test =
        "a=$(reedc run {} --backend encoder --mode release-fast --invoke f 6) || exit 0; reedc run {} --invoke f 6";
    reduce(&dir, "it's.reed", test, &["-o", "small.reed", "--match", "overflow"]).ok();
    assert!(dir.read("small.reed").len() < 90, "{}", dir.text("small.reed"));
}

#[test]
fn a_command_that_hangs_is_stopped() {
    let dir = Dir::with(&[("bug.reed", "const Needle = 1;\n")]);
    reduce(&dir, "bug.reed", "if grep -q Needle bug.reed; then sleep 600; fi", &["--timeout", "1", "-o", "-"]).ok();
}

#[test]
fn a_useless_test_or_output_is_refused() {
    let dir = Dir::with(&[("bug.reed", PROGRAM)]);
    reduce(&dir, "bug.reed", "reedc check", &[]).fails(1, &["the test succeeds on `bug.reed`"]);
    reduce(&dir, "bug.reed", "no-such-program", &[]).fails(1, &["the test does not start"]);
    reduce(&dir, "bug.reed", "false", &["--match", "oops"]).fails(1, &["does not print `oops`"]);
    reduce(&dir, "bug.reed", "false", &["-o", "./bug.reed"]).fails(1, &["will not overwrite"]);
    assert_eq!((dir.names(), dir.text("bug.reed")), (vec!["bug.reed".to_owned()], PROGRAM.to_owned()));
}
