//! The language server. One thread answers every request from the parsed and resolved files, which take linear time.
//! Compiling, which may be slow, runs on other threads that each edit stops, and nothing waits for it for as long as a second.

mod check;
mod diagnostics;
mod navigation;
mod uri;
mod wire;
mod workspace;

use std::collections::VecDeque;
use std::io::{self, BufRead, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::TextEdit;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{completion, highlight, hover, positions};
use crate::syntax;
use wire::Incoming;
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
        match queue.pop_front_if(|incoming| due.is_none() || !wants_findings(incoming)) {
            Some(Incoming::Message(Message::Request(request))) => {
                Message::from(server.respond(request)).write(&mut output)?
            }
            Some(Incoming::Message(Message::Notification(notice))) if notice.method == "exit" => break,
            // A notification has no answer, even if it is malformed.
            Some(Incoming::Message(Message::Notification(notice))) if server.phase == Phase::Running => {
                drop(server.hear(notice))
            }
            Some(Incoming::Message(_)) => {}
            Some(Incoming::Malformed(code, message)) => wire::refuse(&mut output, code, &message)?,
            Some(Incoming::End) => break,
            None => {
                let wait = due.map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now()));
                match inbox.recv_timeout(wait) {
                    Ok(Event::Incoming(incoming)) => queue.push_back(incoming),
                    Ok(Event::Checked(checked)) => server.workspace.accept(checked),
                    Err(_) => {}
                }
            }
        }
    }
    Ok(server.phase == Phase::ShutDown)
}

/// Whether this request is better answered after compiling, and so waits until the diagnostics are due.
fn wants_findings(incoming: &Incoming) -> bool {
    let methods = ["textDocument/hover", "textDocument/codeAction", "shutdown"];
    matches!(incoming, Incoming::Message(Message::Request(request)) if methods.contains(&request.method.as_str()))
}

enum Event {
    Incoming(Incoming),
    Checked(check::Checked),
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

enum Unanswered {
    Method,
    Params(String),
    Panic,
}

struct Server {
    workspace: Workspace,
    phase: Phase,
}

fn listen(mut input: impl BufRead, events: &mpsc::Sender<Event>) {
    loop {
        let incoming = wire::read(&mut input);
        let is_last = matches!(incoming, Incoming::End);
        if events.send(Event::Incoming(incoming)).is_err() || is_last {
            return;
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
            (Phase::Running, _) => {
                let answer = catch_unwind(AssertUnwindSafe(|| self.answer(&method, &params)));
                match answer.unwrap_or(Err(Unanswered::Panic)) {
                    Ok(answer) => Response::new_ok(id, answer),
                    Err(Unanswered::Method) => {
                        refusal(ErrorCode::MethodNotFound, format!("`{method}` is not supported"))
                    }
                    Err(Unanswered::Params(error)) => refusal(ErrorCode::InvalidParams, error),
                    Err(Unanswered::Panic) => refusal(ErrorCode::InternalError, "this is a bug in puzc".into()),
                }
            }
        }
    }

    fn answer(&self, method: &str, params: &Value) -> Result<Value, Unanswered> {
        let workspace = &self.workspace;
        let about = |answer: &dyn Fn(&Document) -> Value| {
            Ok(workspace.document(&field(params, URI)?).map_or(Value::Null, answer))
        };
        let at_cursor = |answer: &dyn Fn(&Document, usize) -> Value| {
            let position = field(params, "/position")?;
            about(&|document| answer(document, positions::offset(document.source(), position)))
        };
        match method {
            "textDocument/hover" => {
                at_cursor(&|document, at| json!(hover::hover(&document.project, document.findings.as_ref(), at)))
            }
            "textDocument/completion" => at_cursor(&|document, at| json!(completion::complete(&document.project, at))),
            "textDocument/definition" => {
                at_cursor(&|document, at| json!(navigation::definition(workspace, document, at)))
            }
            "textDocument/references" => {
                let with_declaration = field(params, "/context/includeDeclaration")?;
                at_cursor(&|document, at| json!(navigation::references(workspace, document, at, with_declaration)))
            }
            "textDocument/codeAction" => {
                let range = field(params, "/range")?;
                about(&|document| json!(diagnostics::quick_fixes(workspace, document, range)))
            }
            "textDocument/documentSymbol" => about(&|document| json!(navigation::outline(document.source()))),
            "textDocument/semanticTokens/full" => {
                about(&|document| json!({"data": highlight::tokens(&document.project)}))
            }
            "textDocument/formatting" => about(&|document| json!(formatting(document))),
            _ => Err(Unanswered::Method),
        }
    }

    fn hear(&mut self, Notification { method, params }: Notification) -> Result<(), Unanswered> {
        let version = || field(&params, "/textDocument/version");
        match method.as_str() {
            "textDocument/didOpen" => {
                self.workspace.set(field(&params, URI)?, version()?, field(&params, "/textDocument/text")?);
            }
            "textDocument/didChange" => {
                let uri = field(&params, URI)?;
                if let Some(document) = self.workspace.document(&uri) {
                    let text = positions::edited(document.source(), field(&params, "/contentChanges")?);
                    self.workspace.set(uri, version()?, text);
                }
            }
            "textDocument/didClose" => self.workspace.close(&field(&params, URI)?),
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => self.workspace.reread_disk(),
            _ => {}
        }
        Ok(())
    }
}

const URI: &str = "/textDocument/uri";

/// Parameters are read one by one, since the structs of `lsp_types` refuse a URI with a raw `[`, `|` or `é`.
fn field<T: DeserializeOwned>(params: &Value, pointer: &str) -> Result<T, Unanswered> {
    T::deserialize(params.pointer(pointer).unwrap_or(&Value::Null))
        .map_err(|error| Unanswered::Params(format!("at `{pointer}`: {error}")))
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
