//! The game as a page, served on loopback. One thread owns the game, so the rest stay free to cancel what it does.

mod files;
mod http;
mod site;

use std::io;
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use include_dir::{Dir, include_dir};
use serde_json::Value;

use super::Allowance;
use super::page::Action;
use crate::host::on_deep_stack;
use crate::limits::Limits;
use http::{Request, Response};
pub use site::Site;

static ASSETS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/play/page/assets");

const MOST_CONNECTIONS: usize = 64;
/// How often the files are looked at.
const WATCH_INTERVAL: Duration = Duration::from_millis(200);

struct Server {
    port: u16,
    actions: Sender<(Action, Sender<String>)>,
    /// Stops what the game's thread is doing now.
    cancel: Mutex<Arc<AtomicBool>>,
    /// How many times the files have been loaded again.
    loads: AtomicUsize,
    /// How many times the game may have changed.
    changes: AtomicUsize,
    /// The last view, and whether the game's thread is at work on the next.
    latest: Mutex<(Value, bool)>,
    connections: AtomicUsize,
}

/// Serves until a signal sets `is_ending`.
pub fn serve(listener: TcpListener, mut site: Site, allowance: Allowance, is_ending: &AtomicBool) -> io::Result<()> {
    let (actions, waiting) = mpsc::channel::<(Action, Sender<String>)>();
    let server = Arc::new(Server {
        port: listener.local_addr()?.port(),
        actions,
        cancel: Mutex::default(),
        loads: AtomicUsize::default(),
        changes: AtomicUsize::default(),
        latest: Mutex::default(),
        connections: AtomicUsize::default(),
    });
    let shared = server.clone();
    std::thread::Builder::new().spawn(move || listener.incoming().flatten().for_each(|stream| shared.admit(stream)))?;
    let host = allowance.run.host.clone();
    let play = move || {
        loop {
            let asked = waiting.recv_timeout(WATCH_INTERVAL);
            let limits = allowance.limits();
            *server.cancel.lock().unwrap_or_else(PoisonError::into_inner) = limits.interrupted.clone();
            match asked {
                // A page that has gone needs no answer.
                Ok((action, answer)) => drop(answer.send(server.act(&mut site, action, &limits))),
                Err(RecvTimeoutError::Timeout) => {
                    if site.follow_files(&limits) {
                        server.loads.fetch_add(1, Relaxed);
                        server.changes.fetch_add(1, Relaxed);
                    }
                }
                Err(RecvTimeoutError::Disconnected) => return,
            }
            // A program keeps the limits that it was compiled under, so a late cancel must not reach them.
            *server.cancel.lock().unwrap_or_else(PoisonError::into_inner) = Arc::default();
            limits.interrupted.store(false, Relaxed);
        }
    };
    let game = std::thread::Builder::new().spawn(move || on_deep_stack(&*host, play))?;
    while !is_ending.load(Relaxed) {
        if game.is_finished() {
            return game.join().map_err(|panic| std::panic::resume_unwind(panic));
        }
        std::thread::sleep(WATCH_INTERVAL / 4);
    }
    Err(io::ErrorKind::Interrupted.into())
}

impl Server {
    fn act(&self, site: &mut Site, action: Action, limits: &Limits) -> String {
        let is_change = !matches!(action, Action::Look);
        self.latest.lock().unwrap_or_else(PoisonError::into_inner).1 = is_change;
        let mut view = site.session.act(action, limits);
        view["loads"] = self.loads.load(Relaxed).into();
        view["changes"] = (self.changes.fetch_add(is_change.into(), Relaxed) + usize::from(is_change)).into();
        let text = view.to_string();
        *self.latest.lock().unwrap_or_else(PoisonError::into_inner) = (view, false);
        text
    }

    /// What a page that is opened while the game thinks is shown at once.
    fn view_while_thinking(&self) -> Option<String> {
        let (mut view, is_thinking) = self.latest.lock().unwrap_or_else(PoisonError::into_inner).clone();
        view.as_object_mut().filter(|_| is_thinking)?.insert("thinking".into(), true.into());
        Some(view.to_string())
    }

    fn admit(self: &Arc<Self>, mut stream: TcpStream) {
        if self.connections.load(Relaxed) >= MOST_CONNECTIONS {
            return;
        }
        self.connections.fetch_add(1, Relaxed);
        let server = self.clone();
        let converse = move || {
            let response = Request::read(&mut stream).map_or_else(|refusal| refusal, |request| server.answer(&request));
            // There is nobody to tell that the browser has stopped listening.
            let _ = response.send(stream);
            server.connections.fetch_sub(1, Relaxed);
        };
        if std::thread::Builder::new().spawn(converse).is_err() {
            self.connections.fetch_sub(1, Relaxed);
        }
    }

    fn answer(&self, request: &Request) -> Response {
        // Another site's page can reach loopback too: by its own name, if it rebinds that, or from its own origin.
        let is_own = |host: &str| ["127.0.0.1", "localhost"].iter().any(|name| host == format!("{name}:{}", self.port));
        let own_origin = request.host.as_ref().filter(|host| is_own(host)).map(|host| format!("http://{host}"));
        let needs_origin = request.origin.is_some() || request.method != "GET";
        if own_origin.is_none() || needs_origin && request.origin != own_origin {
            return Response::refusal("403 Forbidden");
        }
        match (request.method.as_str(), request.path.as_str()) {
            ("GET", "/") => Response::of("text/html", include_str!("../page/assets/index.html")),
            ("GET", path)
                if let Some(text) =
                    ASSETS.get_file(path.trim_start_matches('/')).and_then(|file| file.contents_utf8()) =>
            {
                let kinds = [(".css", "text/css"), (".js", "text/javascript")];
                Response::of(kinds.iter().find(|kind| path.ends_with(kind.0)).map_or("text/html", |kind| kind.1), text)
            }
            ("GET", "/changes") => Response::of("application/json", self.changes.load(Relaxed).to_string()),
            ("GET", "/loads") => Response::of("application/json", self.loads.load(Relaxed).to_string()),
            ("POST", "/cancel") => {
                self.cancel.lock().unwrap_or_else(PoisonError::into_inner).store(true, Relaxed);
                Response::of("application/json", "null")
            }
            ("POST", "/act") => {
                let Ok(action) = serde_json::from_slice(&request.body) else {
                    return Response::refusal("400 Bad Request");
                };
                if let Some(view) = matches!(action, Action::Look).then(|| self.view_while_thinking()).flatten() {
                    return Response::of("application/json", view);
                }
                let (answer, answered) = mpsc::channel();
                match self.actions.send((action, answer)).ok().and_then(|()| answered.recv().ok()) {
                    Some(view) => Response::of("application/json", view),
                    None => Response::refusal("503 Service Unavailable"),
                }
            }
            _ => Response::refusal("404 Not Found"),
        }
    }
}
