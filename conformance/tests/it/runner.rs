//! The runner catches every kind of fault, and each alone.

use std::time::Duration;

use reed_conformance::{Suite, Tally, discover};
use reedc_core::Mode;

use crate::{Tampering, file};

const XOR: &str = "//! calls: [(\"f(6, 3)\", Is(\"5\"))],\nexport func f(a: i32, b: i32) -> i32 { return a ^ b; }\n";

fn check(suite: &Suite, text: &str) -> Tally {
    suite.check(&file("it's.reed", text).1)
}

fn encoder_in_debug() -> Suite {
    Suite { modes: vec![Mode::Debug], ..Suite::new(vec![reedc_core::built_in_backend("encoder").unwrap()]) }
}

/// Checks that only the tampering backend fails, in every mode, and gives the text of that.
fn blames_wrong_backend(suite: &Suite) -> String {
    let tally = check(suite, XOR);
    assert_eq!(tally.to_string(), "4 passed, 4 failed, 0 skipped", "{}", tally.describe_failures());
    assert!(tally.failures.iter().all(|failure| failure.backend == "wrong"));
    tally.describe_failures()
}

#[test]
fn a_wrong_result_is_shown_with_the_command_that_repeats_it() {
    let text = blames_wrong_backend(&Suite::new(Tampering::beside_encoder(|wat| wat.replace("i32.xor", "i32.or"))));
    assert!(text.contains("it's.reed on wrong in debug\n  call f(6, 3)\n    expected: 5\n    actual:   7\n"), "{text}");
    assert!(text.contains("it's.reed\" --backend wrong --mode debug\n"), "{text}");
    assert!(text.contains("also:   wrong release-safe, wrong release-fast, wrong release-small\n"), "{text}");
}

#[test]
fn an_invalid_module_fails() {
    let text = blames_wrong_backend(&Suite::new(Tampering::beside_encoder(|wat| wat.replace("i32.xor", "i64.xor"))));
    assert!(text.contains("type mismatch"), "{text}");
}

#[test]
fn another_export_fails() {
    let change = |wat: String| wat.replace("(export \"f\"", "(export \"g\" (func 0)) (export \"f\"");
    let text = blames_wrong_backend(&Suite::new(Tampering::beside_encoder(change)));
    assert!(text.contains("the exports, as on encoder"), "{text}");
}

#[test]
fn a_crashing_backend_fails_alone() {
    let text = blames_wrong_backend(&Suite::new(Tampering::beside_encoder(|_| panic!("out of registers"))));
    assert!(text.contains("out of registers"), "{text}");
}

#[test]
fn a_hanging_backend_fails_alone() {
    let hang = |wat| {
        std::thread::sleep(Duration::from_secs(3600));
        wat
    };
    let suite =
        Suite { backends: Tampering::beside_encoder(hang), timeout: Duration::from_secs(1), ..encoder_in_debug() };
    let tally = check(&suite, XOR);
    assert_eq!((tally.passed, &*tally.failures[0].text), (1, "the backend has not ended after 4s"));
}

#[test]
fn endless_code_fails_alone() {
    let backends = Tampering::beside_encoder(|wat| wat.replace("i32.xor", "i32.xor (loop (br 0))"));
    let tally = check(&Suite { backends, timeout: Duration::from_secs(1), ..encoder_in_debug() }, XOR);
    assert_eq!(tally.passed, 1);
    assert!(tally.failures[0].text.contains("timeout"), "{}", tally.describe_failures());
}

#[test]
fn every_kind_of_expectation_can_fail() {
    let program = "
        import func log(x: i32) from \"host\" \"log\";
        export func add(x: u8) -> u8 { return x + 1; }
        //                                      ^ plus
        //                                    ^ elsewhere
        export func talk() { @print(\"hi\"); log(1); }";
    for (header, shown) in [
        (r#"calls: [("add(1)", Is("3"))]"#, "expected: 3"),
        (r#"calls: [("add(1)", Done)]"#, "actual:   2"),
        (r#"calls: [("add(1)", Exit(0))]"#, "actual:   2"),
        (r#"calls: [("add(255)", Trap)]"#, "expected: a trap"),
        (r#"calls: [("add(255)", Any([Exception, Is("0")]))]"#, "expected: an uncaught exception, or 0"),
        (r#"calls: [("add(255)", Panic("division by zero", ["plus"]))]"#, "actual:   panic: integer overflow"),
        (r#"calls: [("add(255)", Panic("integer overflow", ["elsewhere"]))]"#, "it's.reed:3:47"),
        (r#"calls: [("add(255)", Panic("integer overflow", ["plus in talk"]))]"#, "in talk"),
        (r#"calls: [("add(255)", Panic("integer overflow", ["plus", "plus"]))]"#, "call add(255)"),
        (r#"calls: [("add(1)", Checks(Trap, Is("2")))]"#, "expected: a trap"),
        (r#"calls: [("nothing()", Done)]"#, "exports no function `nothing`"),
        (r#"calls: [("talk()", Done)], log: [1]"#, "stdout\n  expected: \"\"\n  actual:   \"hi\""),
        (r#"calls: [("talk()", Times(2, Done))], stdout: "hihi", log: [1]"#, "actual:   [1, 1]"),
        (r#"module: [NoImports]"#, "host.log"),
        (r#"module: [NoMemory]"#, "memories"),
        (r#"module: [Exports(["add"])]"#, "talk"),
        (r#"module: [Has("i64.rotl")]"#, "i64.rotl"),
        (r#"module: [Debug(Lacks("i32.add"))]"#, "i32.add"),
        (r#"module: [MaxBytes(10)]"#, "at most 10"),
        (r#"errors: [("overflow", "plus")]"#, "missing error at it's.reed:3:49"),
        (r#"warnings: [("unused", "")]"#, "missing warning"),
        (r#"calls: [("add(255)", Panic("integer overflow", ["lost"]))]"#, "has no mark `// ^ lost`"),
        (r#"cals: []"#, "header is not valid"),
        (r#"strip: true"#, "it expects nothing"),
        (r#"disable: "smid", module: [NoMemory]"#, "`smid`, which is no feature"),
    ] {
        let tally = check(&encoder_in_debug(), &format!("//! {header},{program}"));
        assert!(tally.failures.first().is_some_and(|failure| failure.text.contains(shown)), "{header}: {tally:#?}");
    }
}

#[test]
fn diagnostics_must_be_those_expected() {
    for (text, shown) in [
        ("//! module: [NoMemory],\nfunc f() { nothing(); }", "unexpected error"),
        ("//! module: [NoMemory],\nexport func f() { let spare = 1; }", "unexpected warning"),
        ("//! errors: [(\"one\", \"\")],\nfunc f() { one(); two(); }", "unexpected error"),
        ("//! errors: [(\"one\", \"here\")],\nfunc f() { one(); }\n//< here", "missing error at it's.reed:2:1"),
    ] {
        let tally = check(&encoder_in_debug(), text);
        assert!(tally.failures.first().is_some_and(|failure| failure.text.contains(shown)), "{text}: {tally:#?}");
    }
}

#[test]
fn a_path_with_no_fixture_is_an_error() {
    let (folder, path) = file("notes.txt", "");
    for path in [folder.path(), &path, &path.with_extension("reed")] {
        assert!(discover(path).unwrap_err().to_string().contains("cannot read"));
    }
}
