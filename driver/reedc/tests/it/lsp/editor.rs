//! An editor, as far as `reedc lsp` can tell: it speaks the protocol on the pipes of a real process.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

use crate::support::Dir;

/// Marks a place in a text that a test names.
pub const CURSOR: char = '‸';

pub struct Editor {
    pub dir: Dir,
    pub capabilities: Value,
    server: Child,
    input: ChildStdin,
    output: Receiver<Value>,
    next_id: u32,
    /// The open files by name, and their versions.
    buffers: HashMap<String, (String, u32)>,
    /// The last `publishDiagnostics` for each URI.
    published: HashMap<String, Value>,
}

impl Editor {
    /// Starts a server in a folder with these files, none of which is open.
    pub fn with(files: &[(&str, &str)]) -> Editor {
        let dir = Dir::with(files);
        let mut server = dir.command("lsp").spawn().unwrap();
        let (input, mut pipe) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut pipe)).try_for_each(|next| sender.send(next))
        });
        let (buffers, published, capabilities) = Default::default();
        let mut editor = Editor { dir, capabilities, server, input, output, next_id: 0, buffers, published };
        let answer = editor.ask("initialize", json!({ "capabilities": {}, "rootUri": editor.uri("") }));
        editor.capabilities = answer["capabilities"].clone();
        editor.tell("initialized", json!({}));
        editor
    }

    /// Starts a server with one unsaved file, `main.reed`.
    pub fn of(text: &str) -> Editor {
        let mut editor = Editor::with(&[]);
        editor.open("main.reed", text);
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        if name.contains(':') { name.into() } else { Url::from_file_path(self.dir.path(name)).unwrap().into() }
    }

    fn name(&self, uri: &str) -> String {
        let path = Url::parse(uri).unwrap().to_file_path().ok();
        path.and_then(|path| Some(path.strip_prefix(self.dir.path("")).ok()?.to_str()?.into())).unwrap_or(uri.into())
    }

    pub fn text(&self, name: &str) -> String {
        let path = || Url::parse(&self.uri(name)).unwrap().to_file_path().unwrap();
        self.buffers.get(name).map_or_else(|| std::fs::read_to_string(path()).unwrap(), |(text, _)| text.clone())
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let text = message.to_string();
        self.input.write_all(format!("Content-Length: {}\r\n\r\n{text}", text.len()).as_bytes()).unwrap();
    }

    fn receive(&mut self) -> Value {
        let message = self.output.recv_timeout(Duration::from_secs(60)).expect("the server answers");
        if message["method"] == "textDocument/publishDiagnostics" {
            self.published.insert(self.name(message["params"]["uri"].as_str().unwrap()), message["params"].clone());
        }
        message
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    /// The result of a request, or its error.
    pub fn try_ask(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        self.next_id += 1;
        self.send(json!({ "id": self.next_id, "method": method, "params": params }));
        loop {
            let mut message = self.receive();
            if message["id"] == self.next_id {
                return message.get_mut("result").map(Value::take).ok_or(message["error"].take());
            }
        }
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.try_ask(method, params).unwrap()
    }

    /// The parameters that name a file, and the place in it that [`CURSOR`] marks in `excerpt`.
    #[track_caller]
    pub fn at(&self, name: &str, excerpt: &str) -> Value {
        let text = self.text(name);
        let offset = text.find(&excerpt.replace(CURSOR, "")).expect(excerpt) + excerpt.find(CURSOR).unwrap_or(0);
        json!({ "textDocument": { "uri": self.uri(name) }, "position": position(&text, offset) })
    }

    /// Asks about a place in `main.reed`.
    #[track_caller]
    pub fn ask_at(&mut self, method: &str, excerpt: &str) -> Value {
        self.ask(&format!("textDocument/{method}"), self.at("main.reed", excerpt))
    }

    /// Asks about all of a file.
    pub fn ask_about(&mut self, method: &str, name: &str) -> Value {
        let text = self.text(name);
        let range = json!({ "start": position(&text, 0), "end": position(&text, text.len()) });
        let params = json!({
            "textDocument": { "uri": self.uri(name) },
            "range": range,
            "context": { "diagnostics": [] },
            "options": { "tabSize": 4, "insertSpaces": true },
        });
        self.ask(&format!("textDocument/{method}"), params)
    }

    pub fn open(&mut self, name: &str, text: &str) {
        self.buffers.insert(name.into(), (text.into(), 1));
        let document = json!({ "uri": self.uri(name), "languageId": "reed", "version": 1, "text": text });
        self.tell("textDocument/didOpen", json!({ "textDocument": document }));
    }

    /// Replaces the first `old` in an open file, as an incremental change.
    #[track_caller]
    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        let uri = self.uri(name);
        let (text, version) = self.buffers.get_mut(name).unwrap();
        let start = text.find(old).expect(old);
        let range = json!({ "start": position(text, start), "end": position(text, start + old.len()) });
        text.replace_range(start..start + old.len(), new);
        *version += 1;
        let document = json!({ "uri": uri, "version": *version });
        let params = json!({ "textDocument": document, "contentChanges": [{ "range": range, "text": new }] });
        self.tell("textDocument/didChange", params);
    }

    pub fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        self.tell("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    /// The diagnostics of a file, once the server has nothing left to check.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        // The server answers a request for hints, even a malformed one, only then.
        self.try_ask("textDocument/inlayHint", json!({})).unwrap_err();
        let Some(published) = self.published.get(name) else { return Vec::new() };
        assert!(self.buffers.get(name).is_none_or(|(_, version)| published["version"] == *version), "{published}");
        published["diagnostics"].as_array().unwrap().clone()
    }

    /// The text that each diagnostic of a file marks.
    pub fn marked(&mut self, name: &str) -> Vec<String> {
        self.diagnostics(name).iter().map(|diagnostic| self.slice(name, &diagnostic["range"])).collect()
    }

    pub fn slice(&self, name: &str, range: &Value) -> String {
        let text = self.text(name);
        text[offset(&text, &range["start"])..offset(&text, &range["end"])].into()
    }

    /// Each location as its file and its line, with [`CURSOR`] at its start.
    pub fn places(&self, locations: &Value) -> Vec<String> {
        let place = |location: &Value| {
            let (name, start) = (self.name(location["uri"].as_str().unwrap()), &location["range"]["start"]);
            let mut text = self.text(&name);
            text.insert(offset(&text, start), CURSOR);
            format!("{name}: {}", text.lines().nth(start["line"].as_u64().unwrap() as usize).unwrap().trim())
        };
        locations.as_array().unwrap().iter().map(place).collect()
    }

    /// The text of a file after some edits.
    pub fn edited(&self, name: &str, edits: &Value) -> String {
        let (old, mut new) = (self.text(name), self.text(name));
        for edit in edits.as_array().unwrap().iter().rev() {
            let range = offset(&old, &edit["range"]["start"])..offset(&old, &edit["range"]["end"]);
            new.replace_range(range, edit["newText"].as_str().unwrap());
        }
        new
    }

    /// The name and new text of each file that a workspace edit changes.
    pub fn changed(&self, edit: &Value) -> Vec<(String, String)> {
        let changes = edit["changes"].as_object().unwrap().iter();
        let mut files: Vec<_> =
            changes.map(|(uri, edits)| (self.name(uri), self.edited(&self.name(uri), edits))).collect();
        files.sort();
        files
    }

    /// Sends `exit`, and gives the server's exit status.
    pub fn exit(&mut self) -> Option<i32> {
        self.tell("exit", Value::Null);
        self.server.wait().unwrap().code()
    }
}

/// The server removes its temporary files when it is asked to leave.
impl Drop for Editor {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let _ = self.server.kill();
        } else if self.server.try_wait().unwrap().is_none() {
            self.ask("shutdown", Value::Null);
            assert_eq!(self.exit(), Some(0));
        }
    }
}

fn read_message(pipe: &mut BufReader<impl Read>) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        pipe.read_line(&mut header).ok().filter(|&length| length > 0)?;
    }
    let mut body = vec![0; header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
    pipe.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}

pub fn position(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({ "line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count() })
}

fn offset(text: &str, at: &Value) -> usize {
    let mut boundaries = (0..=text.len()).filter(|&offset| text.is_char_boundary(offset));
    let line_start = text.split_inclusive('\n').take(at["line"].as_u64().unwrap() as usize).map(str::len).sum();
    let found = |offset: &usize| {
        *offset >= line_start && text[line_start..*offset].encode_utf16().count() as u64 == at["character"]
    };
    boundaries.find(found).unwrap()
}
