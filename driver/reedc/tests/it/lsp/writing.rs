//! Completion, signature help and formatting.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::editor::{CURSOR, Editor};
use super::project;
use crate::support::repository;

/// Types `line`, with the cursor in it, near the end of `main`, and asks there.
fn typing(line: &str, method: &str) -> Value {
    let mut editor = project();
    editor.replace(
        "main.reed",
        "    colors.push",
        &format!("    {}\n    let later = 1;\n    colors.push", line.replace(CURSOR, "")),
    );
    editor.ask_at(method, &format!("{line}\n    let later"))
}

fn labels(items: &Value) -> Vec<&str> {
    items.as_array().into_iter().flatten().map(|item| item["label"].as_str().unwrap()).collect()
}

#[test]
fn members_are_completed_in_unfinished_code() {
    for (line, expected) in [
        ("größe->‸", &["x", "y"][..]),
        ("let n = 1 + größe->x‸", &["x", "y"]),
        ("if größe.‸", &["sum"]),
        ("area(größe, Color.G‸re", &["Green", "Red"]),
        ("geo.‸", &["Point", "area"]),
        ("let p: &geo.‸", &["Point", "area"]),
        ("y.‸", &[]),
        ("// größe->‸", &[]),
        ("@print(\"größe->‸\");", &[]),
        ("let f = 1.‸", &[]),
    ] {
        let items = typing(line, "completion");
        let mut found = labels(&items);
        found.sort();
        assert_eq!(found, expected, "after {line}");
    }
    let items = typing("colors.pu‸", "completion");
    let push = items.as_array().unwrap().iter().find(|item| item["label"] == "push").unwrap();
    assert!(push["documentation"]["value"].as_str().unwrap().contains("Adds an element"), "{push}");
    assert_eq!(
        [&push["textEdit"]["range"]["start"]["character"], &push["textEdit"]["range"]["end"]["character"]],
        [11, 13]
    );
}

#[test]
fn names_in_scope_come_nearest_first() {
    let items = typing("{ let gone = 1; } for i in 0..2 { let (a, b) = (i, ‸", "completion");
    assert_eq!(labels(&items)[..10], ["i", "colors", "größe", "y", "Point", "area", "geo", "Vec", "Color", "main"]);
    assert!(
        labels(&items).contains(&"u32") && labels(&items).contains(&"switch") && !labels(&items).contains(&"later")
    );
    assert!(items[2]["detail"].as_str().unwrap().contains("&Point"));
    let items = Editor::of("const A = 1;\npub str\n").ask_at("completion", "str‸");
    assert!(labels(&items).contains(&"struct") && !labels(&items).contains(&"A"));
}

#[test]
fn the_built_ins_of_the_manual_are_completed() {
    let manual = std::fs::read_to_string(repository().join("docs/language.md")).unwrap();
    let after_signs =
        manual.split('@').skip(1).filter_map(|rest| rest.split(|c: char| !c.is_alphabetic() && c != '_').next());
    let documented: BTreeSet<_> = after_signs.filter(|name| !name.is_empty()).collect();
    assert_eq!(BTreeSet::from_iter(labels(&typing("@‸", "completion"))), documented);
    let items = typing("@wasm.i32x4.‸", "completion");
    let add = items.as_array().unwrap().iter().find(|item| item["label"] == "i32x4.add").unwrap();
    assert_eq!(add["detail"], "@wasm.i32x4.add(v128, v128) -> v128");
    assert_eq!(add["textEdit"]["range"]["start"]["character"], "    @wasm.".len());
}

#[test]
fn the_greater_than_sign_triggers_only_after_an_arrow() {
    let mut editor = Editor::of("struct S { a: i32 }\nfunc f(s: &S) -> bool { s->; 1 > }");
    for (excerpt, count) in [("s->‸", 1), (") ->‸", 0), ("1 >‸", 0)] {
        let mut params = editor.at("main.reed", excerpt);
        params["context"] = json!({ "triggerKind": 2, "triggerCharacter": ">" });
        assert_eq!(labels(&editor.ask("textDocument/completion", params)).len(), count);
    }
}

#[test]
fn signature_help_marks_the_current_argument() {
    for (line, expected) in [
        ("area(‸", "corner: &Point"),
        ("geo.area(new Point { x: 1, y: 2 }, (1 + ‸", "scale: i32"),
        ("area(größe, @rotl(1, ‸", "count"),
        ("@print(\"{} {}\", 1, ‸", "values..."),
        ("colors.insert(‸", "index: u32"),
    ] {
        let help = typing(line, "signatureHelp");
        let signature = &help["signatures"][0];
        let label = &signature["parameters"][help["activeParameter"].as_u64().expect(line) as usize]["label"];
        let range = label[0].as_u64().unwrap() as usize..label[1].as_u64().unwrap() as usize;
        assert_eq!(&signature["label"].as_str().unwrap()[range], expected);
    }
    assert_eq!(typing("area(größe, 1); ‸", "signatureHelp"), Value::Null);
}

#[test]
fn formatting_keeps_the_editors_line_endings() {
    for (mark, end) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let saved = |text: &str| format!("{mark}{}", text.replace('\n', end));
        let mut editor = Editor::of(&saved("// 😀\nfunc é( ){é();}\n// 😀\n"));
        let edits = editor.ask_about("formatting", "main.reed");
        assert_eq!(editor.edited("main.reed", &edits), saved("// 😀\nfunc é() {\n    é();\n}\n// 😀\n"));
    }
    assert_eq!(Editor::of("const A = 1;\n").ask_about("formatting", "main.reed"), json!([]));
    assert_eq!(Editor::of("const A=").ask_about("formatting", "main.reed"), Value::Null);
}
