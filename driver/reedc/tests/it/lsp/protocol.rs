//! Starting, stopping, and messages that are wrong.

use serde_json::{Value, json};

use super::editor::{Editor, position};
use super::{MAIN, project};
use crate::support::{Dir, Ran};

#[test]
fn the_status_says_whether_shutdown_came_before_exit() {
    let mut editor = Editor::with(&[]);
    assert_eq!(editor.capabilities["renameProvider"]["prepareProvider"], true);
    assert_eq!(editor.ask("shutdown", Value::Null), Value::Null);
    assert_eq!(editor.try_ask("workspace/symbol", json!({ "query": "" })).unwrap_err()["code"], -32600);
    assert_eq!(editor.exit(), Some(0));
    assert_eq!(Editor::with(&[]).exit(), Some(1));
}

#[test]
fn a_closed_or_garbled_input_ends_the_server() {
    let dir = Dir::with(&[]);
    Ran::of(&mut dir.command("lsp --stdio"), b"").fails(1, &["the editor left"]);
    Ran::of(&mut dir.command("lsp"), b"Content-Length: 2\r\n\r\n[[").fails(1, &["malformed"]);
}

#[test]
fn wrong_messages_get_errors_and_the_server_goes_on() {
    let mut editor = Editor::of("const A = 1;");
    assert_eq!(editor.try_ask("textDocument/unheardOf", json!({})).unwrap_err()["code"], -32601);
    assert_eq!(editor.try_ask("textDocument/hover", json!({ "position": 1 })).unwrap_err()["code"], -32602);
    editor.tell("textDocument/didChange", json!({ "textDocument": 1 }));
    editor.tell("$/cancelRequest", json!({ "id": 1 }));
    let hover =
        |name| json!({ "textDocument": { "uri": editor.uri(name) }, "position": { "line": 99, "character": 99 } });
    let (missing, beyond) = (hover("missing.reed"), hover("main.reed"));
    let error = editor.try_ask("textDocument/hover", missing).unwrap_err();
    assert!(error["message"].as_str().unwrap().contains("no such file"), "{error}");
    assert_eq!(editor.ask("textDocument/hover", beyond), Value::Null);
}

#[test]
fn every_request_is_answered_while_a_program_is_typed() {
    let mut editor = project();
    editor.replace("main.reed", MAIN, "\t");
    let mut typed = 0;
    for word in MAIN.split_inclusive(|c: char| !c.is_alphanumeric()) {
        editor.replace("main.reed", "\t", &format!("{word}\t"));
        typed += word.len();
        let mut params = editor.at("main.reed", "");
        params["position"] = position(MAIN, typed);
        for method in ["completion", "hover", "signatureHelp", "documentSymbol"] {
            editor.ask(&format!("textDocument/{method}"), params.clone());
        }
        assert!(editor.diagnostics("main.reed").iter().all(|diagnostic| diagnostic["code"] != "E0999"));
    }
    assert_eq!(editor.text("main.reed").trim_end(), MAIN.trim_end());
    assert_eq!(editor.marked("main.reed"), [""; 0]);
}

#[test]
fn deep_nesting_is_a_diagnostic() {
    let mut editor = Editor::of(&format!("const A = {}", "(".repeat(100_000)));
    assert_eq!(editor.diagnostics("main.reed")[0]["code"], "E0010");
    assert_eq!(editor.ask_about("documentSymbol", "main.reed")[0]["name"], "A");
}
