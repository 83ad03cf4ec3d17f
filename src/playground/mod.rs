//! The WebAssembly module of the playground. A worker of the site hands it one request at a time, as JSON.

mod browser;
mod commands;
mod editing;
mod exports;
mod game;
mod memory;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use crate::limits::Limits;
use browser::Browser;

#[derive(Deserialize)]
struct Request {
    file: File,
    seconds: u32,
    megabytes: u16,
    #[serde(flatten)]
    task: Task,
}

/// The one file that a puzzle has here, beside the standard library.
#[derive(Clone, PartialEq, Deserialize)]
struct File {
    name: PathBuf,
    text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Task {
    Edit(editing::Question),
    Run(commands::Command),
    Play(Value),
}

/// What one worker keeps between requests.
#[derive(Default)]
struct Engine {
    editor: editing::Editor,
    player: game::Player,
}

impl Engine {
    fn answer(&mut self, request: &[u8]) -> serde_json::Result<Value> {
        let Request { file, seconds, megabytes, task } = serde_json::from_slice(request)?;
        let bytes = usize::from(megabytes).saturating_mul(1 << 20);
        memory::allow(bytes);
        let host = Arc::new(Browser::holding([(file.name.clone(), file.text.clone().into_bytes())]));
        let limits = Limits::on(host, 1, bytes, Some(Duration::from_secs(seconds.into())));
        Ok(match task {
            Task::Edit(question) => self.editor.answer(file, question, &limits),
            Task::Run(command) => serde_json::to_value(commands::run(&file, &command, limits))?,
            Task::Play(action) => self.player.act(file, serde_json::from_value(action)?, &limits),
        })
    }
}
