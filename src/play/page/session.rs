//! What the page is looking at: the file as last saved, the settings made on the page, and the game.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Action;
use super::table::Table;
use crate::diagnostic::{Failure, Sources, render};
use crate::driver::{self, Cases, Setup};
use crate::host::Host;
use crate::limits::Limits;
use crate::meaning::Project;
use crate::picture::Artist;
use crate::play::game::Reply;
use crate::play::record::Played;
use crate::play::turns::Turns;
use crate::play::{in_words, refusal};

const BOOKMARK_VERSION: u32 = 1;
/// How many changes of the settings can be undone.
const MOST_EARLIER: usize = 20;

pub struct Session {
    path: PathBuf,
    /// From the command line.
    setup: Setup,
    settings: Settings,
    sources: Arc<Sources>,
    project: Option<Arc<Project>>,
    table: Result<Table, Failure>,
    earlier: Vec<(Settings, Table)>,
}

#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
struct Settings {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    params: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<String>,
    /// Statements that stand in for the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scramble: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    coach: bool,
}

/// All that is needed to come back to a game. Links store it, so its fields are kept for ever.
#[derive(Deserialize, Serialize)]
pub struct Bookmark {
    version: u32,
    #[serde(flatten)]
    settings: Settings,
    #[serde(default)]
    played: Vec<Played>,
}

impl Session {
    /// A file with mistakes is served too, so that it can be mended while the page is open.
    pub fn new(host: Arc<dyn Host>, path: PathBuf, setup: Setup, is_coaching: bool, limits: &Limits) -> Self {
        let settings = Settings { coach: is_coaching, ..Settings::default() };
        let table = Err(Failure::Invalid(Vec::new()));
        let mut session =
            Self { path, setup, settings, sources: Arc::default(), project: None, table, earlier: Vec::new() };
        session.reload(host, limits);
        session
    }

    pub fn reload(&mut self, host: Arc<dyn Host>, limits: &Limits) {
        self.open(host, limits);
        self.apply_settings(limits);
    }

    /// Reads all that the file and the command line ask for. The page's settings are not applied yet.
    pub fn open(&mut self, host: Arc<dyn Host>, limits: &Limits) {
        self.sources = Arc::new(Sources::on(host));
        self.earlier.clear();
        let project = driver::load(&self.sources, &self.path);
        self.project = project.as_ref().ok().cloned();
        self.table = project.and_then(|_| Ok(self.compile(&self.plain_settings(), &[], limits)?.0));
        if let Ok(Table { game, .. }) = &self.table {
            game.picture(&Artist::new(&game.puzzle.program, limits));
        }
    }

    /// Those that no longer compile are dropped.
    pub fn apply_settings(&mut self, limits: &Limits) {
        if self.table.is_ok() && self.settings != self.plain_settings() {
            match self.compile(&self.settings, &[], limits) {
                Ok((table, _)) => self.table = Ok(table),
                Err(_) => self.settings = self.plain_settings(),
            }
        }
    }

    /// The warnings and errors of the last load.
    pub fn diagnostics(&self) -> String {
        let diagnostics = match &self.table {
            Ok(table) => &table.game.puzzle.warnings,
            Err(Failure::Invalid(diagnostics)) => diagnostics,
            Err(failure) => return in_words(failure, &self.sources),
        };
        diagnostics.iter().map(|diagnostic| render(diagnostic, &self.sources, false) + "\n").collect()
    }

    /// Gives all that the page shows afterwards.
    pub fn act(&mut self, action: Action, limits: &Limits) -> Value {
        let reply = self.obey(action, limits);
        let mut view = json!({"title": self.path.display().to_string(), "rules": [], "game": null, "position": self.bookmark(limits)});
        let mut diagnostics = self.diagnostics();
        if let Ok(table) = &mut self.table {
            let program = table.game.puzzle.program.clone();
            let artist = Artist::new(&program, &Limits::default());
            view["title"] = json!(table.game.puzzle.title());
            view["rules"] = table.game.puzzle.introduction().into();
            view["game"] = table.show(&artist, reply.as_ref().ok().and_then(|reply| reply.hint.as_deref()));
            view["game"]["canUndo"] = json!(table.game.can_undo() || !self.earlier.is_empty());
            view["game"]["scrambled"] = json!(
                table.game.scramble().is_some() || self.settings.state.is_some() || self.settings.scramble.is_some()
            );
            diagnostics += &in_words(&artist.warnings().into(), &self.sources);
        }
        view["diagnostics"] = json!(diagnostics);
        view["refused"] = json!(reply.is_err());
        let reply = reply.unwrap_or_else(|failure| in_words(&failure, &self.sources).as_str().into());
        view["message"] = json!(reply.words);
        view["hint"] = json!(reply.hint);
        view["mayImprove"] = json!(reply.may_improve);
        view
    }

    fn obey(&mut self, action: Action, limits: &Limits) -> Result<Reply, Failure> {
        let mut settings = self.settings.clone();
        let own_start = Settings { state: None, scramble: None, ..settings.clone() };
        let mut played = Vec::new();
        match (action, &mut self.table) {
            (Action::Set { name, value }, _) => {
                settings = own_start;
                settings.params.insert(name, value);
            }
            (Action::Start { name }, _) => settings = Settings { start: Some(name), ..own_start },
            (Action::Scramble { moves: Some(moves) }, _) => settings = Settings { scramble: Some(moves), ..own_start },
            (Action::Original, _) if settings != own_start => settings = own_start,
            (Action::Painted, Ok(table)) => settings = Settings { state: table.painting(), ..own_start },
            (Action::Coach { on }, _) => settings.coach = on,
            (Action::Defaults, _) => settings = self.plain_settings(),
            (Action::Restore { position }, _) if position.version == BOOKMARK_VERSION => {
                (settings, played) = (position.settings, position.played)
            }
            (Action::Restore { .. }, _) => return Err(refusal("this position was saved by a later version of puzc")),
            (Action::Undo, Ok(table))
                if !table.game.can_undo()
                    && let Some(earlier) = self.earlier.pop() =>
            {
                (self.settings, *table) = earlier;
                return Ok(Reply::default());
            }
            (action, Ok(table)) => return table.act(action, limits),
            (_, Err(_)) => return Ok(Reply::default()),
        }
        // Settings that do not compile leave the game as it was.
        let (table, reply) = self.compile(&settings, &played, limits)?;
        let settings = std::mem::replace(&mut self.settings, settings);
        if let Ok(mut table) = std::mem::replace(&mut self.table, Ok(table)) {
            table.canvas = None;
            self.earlier.push((settings, table));
            self.earlier.drain(..self.earlier.len().saturating_sub(MOST_EARLIER));
        }
        Ok(reply)
    }

    fn plain_settings(&self) -> Settings {
        Settings { coach: self.settings.coach, ..Settings::default() }
    }

    fn bookmark(&self, limits: &Limits) -> Bookmark {
        let mut bookmark = Bookmark { version: BOOKMARK_VERSION, settings: self.settings.clone(), played: Vec::new() };
        if let Ok(Table { game, .. }) = &self.table {
            bookmark.played = Turns::new(&game.puzzle, game.is_coaching, limits).written_down(game.now());
            if let Some(state) = game.scramble() {
                bookmark.settings =
                    Settings { state: Some(game.puzzle.state_text(state)), scramble: None, ..bookmark.settings };
            }
        }
        bookmark
    }

    fn compile(&self, settings: &Settings, played: &[Played], limits: &Limits) -> Result<(Table, Reply), Failure> {
        let mut setup = self.setup.clone();
        setup.sets.extend(settings.params.iter().map(|(name, value)| format!("{name}={value}")));
        setup.set_files.retain(|text| text.split_once('=').is_none_or(|(name, _)| !settings.params.contains_key(name)));
        let project = self.project.clone().ok_or(Failure::Invalid(Vec::new()))?;
        // The program keeps the limits that it was compiled under, for as long as it is played.
        let lasting = limits.with_time(None);
        if settings.start.is_some() {
            setup = Setup { start: settings.start.clone(), state: None, scramble: None, random: None, ..setup };
        }
        if settings.state.is_some() || settings.scramble.is_some() {
            // A start may set parameters, and they must outlast it.
            let own = Cases::new(project.clone(), &setup, &lasting)?.only()?;
            let set_by_start = own
                .program
                .start
                .iter()
                .flat_map(|&start| &project.starts[start].with)
                .map(|(param, _)| &project.globals[*param].name.text);
            let kept = set_by_start.filter_map(|name| own.program.params().find(|param| param.0 == name));
            setup.sets.extend(
                kept.map(|(name, value)| format!("{name}={}", value.string().unwrap_or_else(|_| value.to_string()))),
            );
            setup = Setup {
                start: None,
                state: settings.state.clone(),
                scramble: settings.scramble.clone(),
                random: None,
                ..setup
            };
        }
        Table::new(Cases::new(project, &setup, &lasting)?.only()?, settings.coach, played, limits)
    }
}
