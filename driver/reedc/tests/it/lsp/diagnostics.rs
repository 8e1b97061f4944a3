//! Diagnostics, quick fixes and hints.

use serde_json::json;

use super::editor::Editor;
use super::{GEOMETRY, project};

const NONE: [&str; 0] = [];

#[test]
fn errors_come_and_go_with_edits_after_wide_characters() {
    let mut editor = project();
    assert_eq!(editor.marked("main.reed"), NONE);
    editor.replace("main.reed", "x: 1", "x: unknown");
    assert_eq!(editor.marked("main.reed"), ["unknown"]);
    assert_eq!(editor.diagnostics("main.reed")[0]["severity"], 1);
    editor.replace("main.reed", "😀", "😀😀\\n");
    editor.replace("main.reed", "unknown", "5");
    editor.replace("main.reed", "let y", "let unused = 1;\n    let y");
    assert_eq!(editor.marked("main.reed"), ["unused"]);
    assert_eq!(editor.diagnostics("main.reed")[0]["severity"], 2);
    editor.close("main.reed");
    assert_eq!(editor.diagnostics("main.reed").len(), 0);
}

#[test]
fn a_windows_file_has_the_same_marks() {
    let mut editor = Editor::of("\u{feff}const A = one;\r\nconst B = two;\r\n");
    assert_eq!(editor.marked("main.reed"), ["one", "two"]);
    editor.replace("main.reed", "one", "1;\r\nconst C = three");
    assert_eq!(editor.marked("main.reed"), ["three", "two"]);
}

#[test]
fn the_editors_text_of_a_used_file_counts_until_it_is_closed() {
    let mut editor = project();
    editor.open("geometry.reed", &GEOMETRY.replace("func sum", "func total"));
    assert_eq!(editor.marked("main.reed"), ["sum"]);
    editor.close("geometry.reed");
    assert_eq!(editor.marked("main.reed"), NONE);
}

#[test]
fn a_change_on_disk_shows_in_a_file_that_is_not_open() {
    let mut editor = project();
    for (text, marked) in [(GEOMETRY.replace("* scale", "* scale * oops"), &["oops"][..]), (GEOMETRY.into(), &[])] {
        editor.dir.write("geometry.reed", text);
        editor.tell("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
        assert_eq!(editor.marked("geometry.reed"), marked);
    }
}

#[test]
fn files_need_not_exist_on_disk() {
    let mut editor = Editor::of("use \"a b/[é].reed\".{One};\nconst Two = One + 1;");
    assert_eq!(editor.marked("main.reed"), ["\"a b/[é].reed\""]);
    editor.dir.write("a b/[é].reed", "pub const One = one;");
    editor.tell("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert_eq!(editor.marked("a b/[é].reed"), ["one"]);
    editor.replace("main.reed", "a b/[é]", "new");
    editor.open("new.reed", "pub const One = 1;");
    editor.open("untitled:Untitled-1", "use std.vec.{Vec};\nconst A = b;");
    assert_eq!((editor.marked("main.reed").len(), editor.marked("a b/[é].reed").len()), (0, 0));
    assert!(editor.marked("untitled:Untitled-1").contains(&"b".into()));
}

#[test]
fn an_error_in_the_standard_library_is_shown_at_its_cause() {
    let mut editor = Editor::of("use std.vec.{Vec};\nfunc main() {\n    _ = Vec::<(i32, i32)>.empty();\n}\n");
    let errors = editor.diagnostics("main.reed");
    assert!(!errors.is_empty() && errors.iter().all(|error| error["range"]["start"]["line"] == 2), "{errors:?}");
}

#[test]
fn the_params_of_reed_ron_apply() {
    let mut editor = Editor::with(&[("reed.ron", "(params: { \"At\": 7 })")]);
    editor.open("main.reed", "param At: u32 = 0;\nstatic Cells: [2]u8;\nexport func f() -> u8 { return Cells[At]; }");
    assert_eq!(
        editor.diagnostics("main.reed")[0]["message"].as_str().unwrap().lines().next(),
        Some("index 7 outside array of length 2")
    );
    editor.dir.write("reed.ron", "(");
    editor.tell("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert!(editor.diagnostics("main.reed")[0]["message"].as_str().unwrap().contains("reed.ron"));
}

#[test]
fn a_fix_is_a_code_action() {
    let mut editor = Editor::of("struct P { x: i32 }\nexport func é(p: &P) -> i32 { return p.x; }");
    let actions = editor.ask_about("codeAction", "main.reed");
    let fixed = "struct P { x: i32 }\nexport func é(p: &P) -> i32 { return p->x; }";
    assert_eq!(editor.changed(&actions[0]["edit"]), [("main.reed".into(), fixed.into())]);
}

#[test]
fn hints_mark_the_checks_that_an_optimised_build_keeps() {
    let mut editor = Editor::of(
        "pub func é(a: &[u32], at: u32) -> u32 {\n    var sum = a[at];\n    for i in 0..a.len { sum = sum + a[i]; }\n    return sum;\n}",
    );
    let hints = editor.ask_about("inlayHint", "main.reed");
    let insert = |hint: &serde_json::Value| json!({ "range": { "start": hint["position"], "end": hint["position"] }, "newText": format!("«{}»", hint["label"].as_str().unwrap()) });
    assert_eq!(
        editor.edited("main.reed", &hints.as_array().unwrap().iter().map(insert).collect()),
        "pub func é(a: &[u32], at: u32) -> u32 {\n    var sum = a«bounds?»[at];\n    for i in 0..a.len { sum = sum «overflow?»+ a[i]; }\n    return sum;\n}",
    );
    editor.replace("main.reed", "pub", "@proven pub");
    assert_eq!(editor.marked("main.reed"), ["[", "+"]);
    editor.replace("main.reed", "a[at]", "at");
    editor.replace("main.reed", "sum + ", "sum +% ");
    assert_eq!(editor.marked("main.reed"), NONE);
    assert_eq!(editor.ask_about("inlayHint", "main.reed"), json!([]));
}
