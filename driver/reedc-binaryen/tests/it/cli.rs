//! The command line.

use std::fs;

use tempfile::TempDir;

use crate::*;

/// A folder that holds `unit.reed`.
fn folder_with(source: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("unit.reed"), source).unwrap();
    folder
}

fn files(folder: &TempDir) -> Vec<String> {
    let mut names: Vec<_> =
        folder.path().read_dir().unwrap().map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// The exit status and messages of a command that must write no file.
fn refusal(source: &str, arguments: &[&str]) -> (i32, String) {
    let folder = folder_with(source);
    let output = program(folder.path(), arguments);
    assert_eq!(files(&folder), ["unit.reed"]);
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn every_level_and_named_passes_keep_the_result() {
    let folder = folder_with(FIRST_UNIT);
    let build = |options: &[&str]| {
        succeeded(program(folder.path(), &[&["unit.reed"], options].concat()));
        let wasm = fs::read(folder.path().join("unit.wasm")).unwrap();
        assert_eq!(Running::new(&wasm).call("check", ()), 143, "{options:?}");
        wasm
    };
    let [none, _, _, _, _, smallest] = ["-O0", "-O1", "-O2", "-O3", "-Os", "-Oz"].map(|level| build(&[level]));
    assert_eq!(build(&[]), none);
    assert!(smallest.len() < none.len());
    assert!(build(&["--pass", "dce", "--pass", "strip-debug"]).len() < none.len());
    let stripped = build(&["-Oz", "--mode", "release-small"]);
    assert!(!stripped.windows(4).any(|text| text == b"name" || text == b"reed"));
}

#[test]
fn the_format_follows_the_option_or_the_extension() {
    let folder = folder_with(FIRST_UNIT);
    for options in [&["--emit", "wat"][..], &["--emit", "rust"], &["-o", "other.rs"], &["-o", "other.wat"]] {
        succeeded(program(folder.path(), &[&["unit.reed"], options].concat()));
    }
    assert_eq!(files(&folder), ["other.rs", "other.wat", "unit.reed", "unit.rs", "unit.wat"]);
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!((read("unit.rs"), read("unit.wat")), (read("other.rs"), read("other.wat")));
    assert_eq!(succeeded(program(folder.path(), &["unit.reed", "--emit=wat", "-o", "-"])), read("unit.wat"));
    assert_eq!(Running::new(&wat::parse_str(read("unit.wat")).unwrap()).call("scale", 5), 15);
}

#[test]
fn check_prints_the_surface_and_writes_nothing() {
    let folder = folder_with(
        r#"param Size: u32 = 16;
        const Ratio: f32 = 0.1;
        enum Color: u8 { Red, Green = 5 }
        struct Point { x: i32 }
        @inline pub func x(p: &Point) -> i32 { return p->x; }
        pub import func log(value: i32) from "env" "log";
        export func grow(by: u8) -> u32 { return Size + by; }"#,
    );
    let expected = r#"exports:
  "grow": func(u8) -> u32
pub functions:
  x: func(&Point) -> i32 (@inline)
  log: func(i32) (imported: no call builder)
compile-time values:
  Size: u32 = 64 (param)
  Ratio: f32 = 0.1
  Color.Red: Color = 0
  Color.Green: Color = 5
"#;
    assert_eq!(succeeded(program(folder.path(), &["unit.reed", "--check", "-D", "Size=64"])), expected);
    assert_eq!(files(&folder), ["unit.reed"]);
}

#[test]
fn tail_calls_finish_a_deep_recursion() {
    let folder = folder_with(
        "@noinline func odd(n: i32) -> i32 { if n == 0 { return 0; } return even(n - 1); }
        export func even(n: i32) -> i32 { if n == 0 { return 1; } return odd(n - 1); }",
    );
    succeeded(program(folder.path(), &["unit.reed", "--tail-calls", "-O2"]));
    assert_eq!(Running::new(&fs::read(folder.path().join("unit.wasm")).unwrap()).call("even", 10_000_000), 1);
}

#[test]
fn passes_are_listed_without_a_file() {
    let list = succeeded(program(Path::new("."), &["--list-passes"]));
    let names: Vec<_> = list.lines().map(|line| line.split(' ').next().unwrap()).collect();
    assert!(names.len() > 100 && names.is_sorted() && names.contains(&"merge-blocks"), "{list}");
}

#[test]
fn an_unknown_pass_is_refused_before_compiling() {
    let expected = "error: Binaryen has no pass `vacum`; did you mean `vacuum`?\n";
    assert_eq!(refusal("not Reed", &["unit.reed", "--pass", "vacum"]), (2, expected.into()));
}

#[test]
fn a_pass_that_would_end_the_process_is_an_error() {
    let (status, message) = refusal(FIRST_UNIT, &["unit.reed", "--pass", "rereloop"]);
    assert!(status == 1 && message.contains("the pass `rereloop` needs flat code"), "{message}");

    let gc = "struct Point { x: i32 } export func x(p: &Point) -> i32 { return p->x; }";
    let (status, message) = refusal(gc, &["unit.reed", "-O2", "--closed-world"]);
    assert!(status == 1 && message.contains("has a struct or array type, for --closed-world"), "{message}");
}

#[test]
fn bad_input_is_an_error_that_names_its_cause() {
    for (arguments, status, cause) in [
        (&["unit.reed"][..], 1, "unit.reed:1:26"),
        (&["absent.reed"], 1, "cannot read `absent.reed`"),
        (&["unit.reed", "-O9"], 2, "possible values: 0, 1, 2, 3, s, z"),
        (&["unit.reed", "--backend", "waffle"], 2, "only the `binaryen` backend"),
    ] {
        let (found, message) = refusal("func f() -> i32 { return missing; }", arguments);
        assert!(found == status && message.contains(cause), "{arguments:?}: {found} {message}");
    }
    let (status, message) = refusal(FIRST_UNIT, &["unit.reed", "--emit=rust", "-o", "unit.reed"]);
    assert!(status == 1 && message.contains("will not overwrite"), "{message}");
}
