//! What someone who is typing waits for: the language server, and the playground's download.

use std::io::{BufReader, Write};
use std::path::Path;
use std::process::Stdio;

use flate2::{Compression, write::GzEncoder};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use wasmtime::error::Context;
use wasmtime::{Result, bail, ensure};

use crate::program::{Language, Program};
use crate::table::{self, count, ratio, time};
use crate::timing::{fastest, least, seconds};
use crate::tools::Tools;

/// The time from an edit that makes an error to its diagnostic, over the real protocol.
pub fn diagnostics(tools: &Tools, lines: usize) -> Result<()> {
    let program = Program::generate(lines);
    let path = program.write(Language::Reed, tools.scratch())?;
    let check = fastest(tools.runs, || Ok(tools.reedc("check", &path)))?;

    let mut server = tools.bare_reedc().arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut input = server.stdin.take().context("the server has no input")?;
    let mut replies = BufReader::new(server.stdout.take().context("the server has no output")?);
    let mut send = |method: &str, id: Option<i32>, params: Value| {
        let message: Message = match id {
            Some(id) => Request::new(id.into(), method.into(), params).into(),
            None => Notification::new(method.into(), params).into(),
        };
        message.write(&mut input)
    };
    let mut published = || -> Result<String> {
        while let Some(message) = Message::read(&mut replies)? {
            if let Message::Notification(note) = message
                && note.method == "textDocument/publishDiagnostics"
            {
                return Ok(note.params["diagnostics"].to_string());
            }
        }
        bail!("the server ended early")
    };

    let uri = format!("file://{}", path.display());
    send("initialize", Some(1), json!({ "capabilities": {} }))?;
    send("initialized", None, json!({}))?;
    let document = json!({ "uri": uri, "languageId": "reed", "version": 0, "text": program.spell(Language::Reed) });
    send("textDocument/didOpen", None, json!({ "textDocument": document }))?;
    ensure!(published()? == "[]", "the server found fault with the program");
    let mut version = 0;
    let edit = least(tools.runs, || {
        version += 1;
        let name = format!("missing{version}");
        let position = json!({ "line": 1, "character": 0 });
        let change = json!({ "range": { "start": position, "end": position }, "text": format!("_ = {name};\n") });
        let params = json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": [change] });
        seconds(|| {
            send("textDocument/didChange", None, params)?;
            ensure!(published()?.contains(&name), "the server missed the new error");
            Ok(())
        })
    })?;
    send("shutdown", Some(2), Value::Null)?;
    send("exit", None, Value::Null)?;
    server.wait()?;

    table::head("The language server", &["Lines", "`reedc check`", "Edit to diagnostics", "Ratio"]);
    table::row(&[count(lines), time(check), time(edit), ratio(edit / check)]);
    Ok(())
}

/// The size of the compiler that the playground downloads.
pub fn playground(module: &Path) -> Result<()> {
    crate::engine::validate(module)?;
    let bytes = std::fs::read(module)?;
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(&bytes)?;
    table::head("The playground", &["File", "Bytes", "Gzipped"]);
    table::row(&["The compiler", &count(bytes.len()), &count(encoder.finish()?.len())]);
    Ok(())
}
