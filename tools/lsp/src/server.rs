//! The message loop.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::panic::{AssertUnwindSafe, catch_unwind};

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as note, Notification as _};
use lsp_types::request::{self, Request as _};
use reedc_core::Workers;
use reedc_core::mir::Crash;
use serde_json::{Value, json};

use crate::diagnostics::Diagnostics;
use crate::hints::Hints;
use crate::workspace::Workspace;
use crate::{completion, formatting, highlighting, hover, navigation, rename, signature, symbols};

type Refusal = (ErrorCode, String);

pub(crate) struct Server {
    connection: Connection,
    /// Messages that have arrived, so that work which a later one makes pointless can be skipped.
    queue: VecDeque<Message>,
    workspace: Workspace,
    diagnostics: Diagnostics,
    hints: Hints,
    shut_down: bool,
}

fn capabilities() -> Value {
    json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": { "openClose": true, "change": lsp_types::TextDocumentSyncKind::INCREMENTAL, "save": true },
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        "completionProvider": { "triggerCharacters": [".", ">", "@"] },
        "definitionProvider": true,
        "documentFormattingProvider": true,
        "documentHighlightProvider": true,
        "documentSymbolProvider": true,
        "hoverProvider": true,
        "inlayHintProvider": true,
        "referencesProvider": true,
        "renameProvider": { "prepareProvider": true },
        "semanticTokensProvider": { "legend": { "tokenTypes": highlighting::LEGEND, "tokenModifiers": [] }, "full": true },
        "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
        "workspaceSymbolProvider": true,
        "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
    })
}

impl Server {
    /// Answers `initialize`.
    pub(crate) fn start(connection: Connection) -> io::Result<Server> {
        let refused = |error: lsp_server::ProtocolError| {
            if error.channel_is_disconnected() { left_early() } else { io::Error::other(error) }
        };
        let (id, params) = connection.initialize_start().map_err(refused)?;
        let about = json!({ "name": "reedc", "version": env!("CARGO_PKG_VERSION") });
        connection
            .initialize_finish(id, json!({ "capabilities": capabilities(), "serverInfo": about }))
            .map_err(refused)?;

        let mut workspace = Workspace::default();
        let folders = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        for uri in folders.chain([&params["rootUri"]]).filter_map(|uri| uri.as_str()?.parse().ok()) {
            workspace.set_folder(&uri, true);
        }
        let sender = connection.sender.clone();
        let hints = Hints::start(move |response| _ = sender.send(response.into()))?;
        let (queue, diagnostics) = Default::default();
        let server = Server { connection, queue, workspace, diagnostics, hints, shut_down: false };
        if params["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true {
            let watchers = ["**/*.reed", "**/reed.ron"].map(|pattern| json!({ "globPattern": pattern }));
            let method = note::DidChangeWatchedFiles::METHOD;
            let watch = json!({ "id": method, "method": method, "registerOptions": { "watchers": watchers } });
            let params = json!({ "registrations": [watch] });
            server.send(Request::new(0.into(), request::RegisterCapability::METHOD.into(), params));
        }
        Ok(server)
    }

    /// Handles messages in order, and checks changed programs whenever none is waiting.
    pub(crate) fn run(mut self, workers: &Workers) -> io::Result<()> {
        loop {
            self.queue.extend(self.connection.receiver.try_iter());
            let can_wait = |next: &Message| matches!(next, Message::Request(request) if is_decoration(&request.method));
            if self.queue.iter().all(can_wait) && !self.shut_down && self.check_next() {
                continue;
            }
            let message = self.queue.pop_front().or_else(|| self.connection.receiver.recv().ok());
            match message.ok_or_else(left_early)? {
                Message::Request(request) => {
                    if let Some(response) = workers.run(|| self.respond(request)) {
                        self.send(response);
                    }
                }
                Message::Notification(notification) if notification.method == note::Exit::METHOD => {
                    return if self.shut_down { Ok(()) } else { Err(left_early()) };
                }
                Message::Notification(notification) => {
                    let method = notification.method.clone();
                    if let Err(cause) = self.notice(notification) {
                        let message = format!("ignored a malformed `{method}`: {cause}");
                        let params = lsp_types::LogMessageParams { typ: lsp_types::MessageType::ERROR, message };
                        self.send(Notification::new(note::LogMessage::METHOD.into(), params));
                    }
                }
                Message::Response(_) => {}
            }
        }
    }

    /// If the editor is gone, the next read says so.
    fn send(&self, message: impl Into<Message>) {
        let _ = self.connection.sender.send(message.into());
    }

    /// Publishes the diagnostics of one changed program, if there is one.
    fn check_next(&mut self) -> bool {
        let Some(updates) = self.diagnostics.check_next(&self.workspace) else { return false };
        for update in updates {
            self.send(Notification::new(note::PublishDiagnostics::METHOD.into(), update));
        }
        true
    }

    fn notice(&mut self, Notification { method, params }: Notification) -> serde_json::Result<()> {
        let (workspace, diagnostics) = (&mut self.workspace, &mut self.diagnostics);
        match method.as_str() {
            note::DidOpenTextDocument::METHOD => {
                let opened: lsp_types::DidOpenTextDocumentParams = serde_json::from_value(params)?;
                diagnostics.file_changed(workspace.documents.open(opened.text_document));
            }
            note::DidChangeTextDocument::METHOD => {
                if let Some(key) = workspace.documents.change(serde_json::from_value(params)?) {
                    diagnostics.file_changed(key);
                }
            }
            note::DidCloseTextDocument::METHOD => {
                let closed: lsp_types::DidCloseTextDocumentParams = serde_json::from_value(params)?;
                diagnostics.file_changed(workspace.documents.close(&closed.text_document.uri));
            }
            note::DidChangeWorkspaceFolders::METHOD => {
                let lsp_types::DidChangeWorkspaceFoldersParams { event } = serde_json::from_value(params)?;
                event.removed.iter().for_each(|folder| workspace.set_folder(&folder.uri, false));
                event.added.iter().for_each(|folder| workspace.set_folder(&folder.uri, true));
            }
            note::DidSaveTextDocument::METHOD | note::DidChangeWatchedFiles::METHOD => diagnostics.disk_changed(),
            _ => return Ok(()),
        }
        workspace.forget();
        Ok(())
    }

    /// `None` if the response will come from another thread.
    fn respond(&mut self, request: Request) -> Option<Response> {
        let Request { id, method, params } = request;
        let later = |method: &'static str| self.queue.iter().filter_map(move |next| params_of(next, method));
        let result = if self.shut_down {
            Err((ErrorCode::InvalidRequest, "the server has shut down".into()))
        } else if later(note::Cancel::METHOD).any(|cancel| cancel["id"] == json!(id)) {
            Err((ErrorCode::RequestCanceled, "cancelled".into()))
        } else if is_decoration(&method) && later(note::DidChangeTextDocument::METHOD).count() > 0 {
            Err((ErrorCode::ContentModified, "the text has changed".into()))
        } else if method == request::InlayHintRequest::METHOD {
            let ask = |params| self.hints.ask(&self.workspace, id.clone(), params).map_err(failed);
            Err(serde_json::from_value(params).map_err(invalid).and_then(ask).err()?)
        } else {
            catch_unwind(AssertUnwindSafe(|| self.dispatch(&method, params))).unwrap_or_else(|payload| {
                Err((ErrorCode::InternalError, format!("`{method}` crashed: {}", Crash::from_payload(payload).message)))
            })
        };
        Some(match result {
            Ok(value) => Response { id, response_result: Ok(value) },
            Err((code, message)) => Response::new_err(id, code as i32, message),
        })
    }

    fn dispatch(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        let workspace = &mut self.workspace;
        macro_rules! handlers {
            ($($request:ident => $handler:expr,)*) => {
                match method {
                    $(request::$request::METHOD => handle::<request::$request>(workspace, params, $handler),)*
                    request::Shutdown::METHOD => {
                        self.shut_down = true;
                        Ok(Value::Null)
                    }
                    _ => Err((ErrorCode::MethodNotFound, format!("unknown method `{method}`"))),
                }
            };
        }
        handlers! {
            CodeActionRequest => |workspace, params| self.diagnostics.quick_fixes(workspace, params),
            Completion => completion::complete,
            DocumentHighlightRequest => navigation::highlights,
            DocumentSymbolRequest => symbols::of_document,
            Formatting => formatting::format,
            GotoDefinition => navigation::definition,
            HoverRequest => hover::hover,
            PrepareRenameRequest => rename::prepare,
            References => navigation::references,
            Rename => rename::rename,
            SemanticTokensFullRequest => highlighting::tokens,
            SignatureHelpRequest => signature::help,
            WorkspaceSymbolRequest => symbols::of_workspace,
        }
    }
}

fn handle<R: request::Request>(
    workspace: &mut Workspace,
    params: Value,
    handler: impl FnOnce(&mut Workspace, R::Params) -> Result<R::Result, String>,
) -> Result<Value, Refusal> {
    let params = serde_json::from_value(params).map_err(invalid)?;
    handler(workspace, params).map(|result| json!(result)).map_err(failed)
}

fn invalid(cause: serde_json::Error) -> Refusal {
    (ErrorCode::InvalidParams, cause.to_string())
}

fn failed(reason: String) -> Refusal {
    (ErrorCode::RequestFailed, reason)
}

/// Whether editors send this request by themselves after each edit, so that diagnostics should not wait for it.
fn is_decoration(method: &str) -> bool {
    matches!(
        method,
        request::InlayHintRequest::METHOD
            | request::SemanticTokensFullRequest::METHOD
            | request::DocumentHighlightRequest::METHOD
            | request::CodeActionRequest::METHOD
    )
}

fn params_of<'a>(message: &'a Message, method: &str) -> Option<&'a Value> {
    match message {
        Message::Notification(notification) if notification.method == method => Some(&notification.params),
        _ => None,
    }
}

fn left_early() -> io::Error {
    io::Error::new(ErrorKind::UnexpectedEof, "the editor left without `shutdown` and `exit`")
}
