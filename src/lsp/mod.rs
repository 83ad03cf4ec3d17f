//! The language server. One thread answers every request from the parsed and resolved files, which take linear time.
//! Compiling, which may be slow, runs on other threads that each edit stops, and nothing waits for it for as long as a second.

mod check;
mod completion;
mod diagnostics;
mod highlight;
mod hover;
mod navigation;
mod positions;
mod symbols;
mod workspace;

use std::collections::VecDeque;
use std::io::{self, BufRead, ErrorKind, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::{
    CodeActionParams, DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
    DocumentSymbolParams, ReferenceParams, TextDocumentPositionParams, TextEdit, Uri,
};
use serde_json::{Value, from_value, json};

use crate::syntax;
use workspace::{Document, Workspace};

/// Serves until the editor says to exit or goes away. Tells whether it asked for a shutdown first.
pub fn serve(input: impl BufRead + Send + 'static, mut output: impl Write) -> io::Result<bool> {
    let (events, inbox) = mpsc::channel();
    let mut server = Server { workspace: Workspace::new(events.clone()), phase: Phase::Starting };
    std::thread::Builder::new().spawn(move || listen(input, &events))?;
    let mut queue = VecDeque::new();
    loop {
        for report in server.workspace.take_reports() {
            Message::from(Notification::new("textDocument/publishDiagnostics".into(), report)).write(&mut output)?;
        }
        let due = server.workspace.next_due();
        // `None` in the queue is the end of the input.
        match queue.pop_front_if(|message| due.is_none() || !wants_findings(message)) {
            Some(Some(Message::Request(request))) => Message::from(server.respond(request)).write(&mut output)?,
            Some(Some(Message::Notification(notice))) if notice.method == "exit" => break,
            // A notification has no answer, even if it is malformed.
            Some(Some(Message::Notification(notice))) if server.phase == Phase::Running => drop(server.hear(notice)),
            Some(Some(_)) => {}
            Some(None) => break,
            None => match inbox
                .recv_timeout(due.map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now())))
            {
                Ok(Event::Message(message)) => queue.push_back(message),
                Ok(Event::Checked(checked)) => server.workspace.accept(checked),
                Err(_) => {}
            },
        }
    }
    Ok(server.phase == Phase::ShutDown)
}

/// Whether this request is better answered after compiling, and so waits until the diagnostics are due.
fn wants_findings(message: &Option<Message>) -> bool {
    let methods = ["textDocument/hover", "textDocument/codeAction", "shutdown"];
    matches!(message, Some(Message::Request(request)) if methods.contains(&request.method.as_str()))
}

enum Event {
    Message(Option<Message>),
    Checked(check::Checked),
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

struct Server {
    workspace: Workspace,
    phase: Phase,
}

fn listen(mut input: impl BufRead, events: &mpsc::Sender<Event>) {
    loop {
        match Message::read(&mut input) {
            Ok(Some(message)) => drop(events.send(Event::Message(Some(message)))),
            Err(error) if error.kind() == ErrorKind::InvalidData => {}
            Ok(None) | Err(_) => return drop(events.send(Event::Message(None))),
        }
    }
}

impl Server {
    fn respond(&mut self, Request { id, method, params }: Request) -> Response {
        let refusal = |code: ErrorCode, message: String| Response::new_err(id.clone(), code as i32, message);
        match (self.phase, method.as_str()) {
            (Phase::Starting, "initialize") => {
                self.phase = Phase::Running;
                Response::new_ok(id, introduction())
            }
            (Phase::Starting, _) => refusal(ErrorCode::ServerNotInitialized, "send `initialize` first".into()),
            (Phase::ShutDown, _) | (_, "initialize") => {
                refusal(ErrorCode::InvalidRequest, format!("too late for `{method}`"))
            }
            (Phase::Running, "shutdown") => {
                self.phase = Phase::ShutDown;
                Response::new_ok(id, ())
            }
            (Phase::Running, _) => match catch_unwind(AssertUnwindSafe(|| self.answer(&method, params))) {
                Ok(Ok(Some(answer))) => Response::new_ok(id, answer),
                Ok(Ok(None)) => refusal(ErrorCode::MethodNotFound, format!("`{method}` is not supported")),
                Ok(Err(error)) => refusal(ErrorCode::InvalidParams, error.to_string()),
                Err(_) => refusal(ErrorCode::InternalError, "this is a bug in puzc".into()),
            },
        }
    }

    /// `None` for a method that is not served.
    fn answer(&self, method: &str, params: Value) -> serde_json::Result<Option<Value>> {
        let workspace = &self.workspace;
        let at_cursor = |cursor: TextDocumentPositionParams, answer: &dyn Fn(&Document, usize) -> Value| {
            self.about(&cursor.text_document.uri, |document| {
                answer(document, positions::offset(document.source(), cursor.position))
            })
        };
        // These requests all name a document in the same way, and nothing else in them matters.
        let whole = |params| from_value::<DocumentSymbolParams>(params).map(|params| params.text_document.uri);
        Ok(Some(match method {
            "textDocument/hover" => at_cursor(from_value(params)?, &|document, at| json!(hover::hover(document, at))),
            "textDocument/completion" => {
                at_cursor(from_value(params)?, &|document, at| json!(completion::complete(document, at)))
            }
            "textDocument/definition" => {
                at_cursor(from_value(params)?, &|document, at| json!(navigation::definition(workspace, document, at)))
            }
            "textDocument/references" => {
                let ReferenceParams { text_document_position, context, .. } = from_value(params)?;
                at_cursor(text_document_position, &|document, at| {
                    json!(navigation::references(workspace, document, at, context.include_declaration))
                })
            }
            "textDocument/codeAction" => {
                let CodeActionParams { text_document, range, .. } = from_value(params)?;
                self.about(&text_document.uri, |document| json!(diagnostics::quick_fixes(workspace, document, range)))
            }
            "textDocument/documentSymbol" => {
                self.about(&whole(params)?, |document| json!(navigation::outline(document.source())))
            }
            "textDocument/semanticTokens/full" => {
                self.about(&whole(params)?, |document| json!({"data": highlight::tokens(document)}))
            }
            "textDocument/formatting" => self.about(&whole(params)?, |document| json!(formatting(document))),
            _ => return Ok(None),
        }))
    }

    fn about(&self, uri: &Uri, answer: impl FnOnce(&Document) -> Value) -> Value {
        self.workspace.document(uri).map_or(Value::Null, answer)
    }

    fn hear(&mut self, Notification { method, params }: Notification) -> serde_json::Result<()> {
        match method.as_str() {
            "textDocument/didOpen" => {
                let DidOpenTextDocumentParams { text_document: opened } = from_value(params)?;
                self.workspace.set(opened.uri, opened.version, opened.text);
            }
            "textDocument/didChange" => {
                let DidChangeTextDocumentParams { text_document: changed, content_changes } = from_value(params)?;
                if let Some(document) = self.workspace.document(&changed.uri) {
                    let text = positions::edited(document.source(), content_changes);
                    self.workspace.set(changed.uri, changed.version, text);
                }
            }
            "textDocument/didClose" => {
                self.workspace.close(&from_value::<DidCloseTextDocumentParams>(params)?.text_document.uri)
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => self.workspace.reread_disk(),
            _ => {}
        }
        Ok(())
    }
}

fn introduction() -> Value {
    json!({
        "serverInfo": {"name": "puzc", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": {"openClose": true, "change": 1, "save": true},
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "completionProvider": {"triggerCharacters": ["."]},
            "codeActionProvider": {"codeActionKinds": ["quickfix"]},
            "documentSymbolProvider": true,
            "documentFormattingProvider": true,
            "semanticTokensProvider": {
                "legend": {"tokenTypes": highlight::TYPES, "tokenModifiers": highlight::MODIFIERS},
                "full": true,
            },
        },
    })
}

/// `None` for a file with syntax errors.
fn formatting(document: &Document) -> Option<Vec<TextEdit>> {
    let source = document.source();
    let formatted = syntax::format(source).ok()?;
    let edit = (formatted != source.text).then(|| TextEdit::new(positions::range(source, source.whole()), formatted));
    Some(Vec::from_iter(edit))
}
