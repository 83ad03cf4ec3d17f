//! The game on a screen of its own, with single keys, completion, and thinking that a key can cancel.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute, queue};
use itertools::Itertools;

use super::{Request, WORDS, frame, hint, is_numbered, offers, request, rules, said};
use crate::diagnostic::{Failure, harmless};
use crate::host::on_deep_stack;
use crate::limits::Limits;
use crate::output::heading;
use crate::picture::Styled;
use crate::play::Allowance;
use crate::play::game::{Command, Game, Reply};

const TICK: Duration = Duration::from_millis(20);
const PAUSE: Duration = Duration::from_millis(450);
const RECENT_MOVES: usize = 8;
const KEYS: &str = "Tab completes   ? hint   Enter next step   Ctrl-Z undo   help   Ctrl-D quits";

static IS_TAKEN_OVER: AtomicBool = AtomicBool::new(false);

struct Screen<'a> {
    allowance: Allowance,
    has_colour: bool,
    /// Set by a signal.
    is_ending: &'a AtomicBool,
    /// Keys that were pressed during thinking.
    waiting: VecDeque<KeyEvent>,
    shown: String,
}

/// Gives the terminal back as it was. Every way out of the program must call this.
pub fn restore() {
    if IS_TAKEN_OVER.swap(false, Relaxed) {
        // A terminal that has gone needs no restoring.
        let _ = (terminal::disable_raw_mode(), execute!(io::stdout(), LeaveAlternateScreen));
    }
}

/// Plays until the player leaves. It fails as `Interrupted` after Ctrl-C or a signal.
pub fn interact(game: &mut Game, allowance: Allowance, has_colour: bool, is_ending: &AtomicBool) -> io::Result<()> {
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        restore();
        report_panic(panic);
    }));
    IS_TAKEN_OVER.store(true, Relaxed);
    let mut screen = Screen { allowance, has_colour, is_ending, waiting: VecDeque::new(), shown: String::new() };
    let taken = terminal::enable_raw_mode().and_then(|()| execute!(io::stdout(), EnterAlternateScreen));
    let ended = taken.and_then(|()| screen.play(game));
    restore();
    ended
}

impl Screen<'_> {
    fn play(&mut self, game: &mut Game) -> io::Result<()> {
        let mut words = self.think(game, Game::begin)?.0;
        loop {
            self.compose(game, &words);
            let Some(line) = self.read_line(game)? else { return Ok(()) };
            words = match request(game, &line) {
                Request::Game(command) => self.think(game, |game, limits| game.obey(command, limits))?.0,
                Request::Solve => self.solve(game)?,
                Request::Hint => self.think(game, hint)?.0,
                Request::Say(words) => words,
                Request::Quit => return Ok(()),
            };
        }
    }

    fn solve(&mut self, game: &mut Game) -> io::Result<String> {
        loop {
            let (words, is_done) = self.think(game, |game, limits| game.obey(Command::Next, limits))?;
            if !is_done || game.is_won() {
                return Ok(words);
            }
            self.compose(game, "Solving. Any key pauses.");
            self.draw("")?;
            if self.key(Some(PAUSE))?.is_some() {
                return Ok("Paused. Enter makes the next step, and `solve` goes on.".into());
            }
        }
    }

    fn think(
        &mut self,
        game: &mut Game,
        work: impl FnOnce(&mut Game, &Limits) -> Result<Reply, Failure> + Send,
    ) -> io::Result<(String, bool)> {
        let limits = self.allowance.limits();
        let reply = std::thread::scope(|scope| {
            let think = || on_deep_stack(&*limits.host, || work(game, &limits));
            let worker = std::thread::Builder::new().spawn_scoped(scope, think)?;
            let watched = self.watch(&limits, || worker.is_finished());
            limits.interrupted.store(true, Relaxed);
            watched.map(|()| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })?;
        Ok(said(game, reply))
    }

    fn watch(&mut self, limits: &Limits, is_finished: impl Fn() -> bool) -> io::Result<()> {
        let began = Instant::now();
        let mut has_said = false;
        while !is_finished() {
            match self.poll()? {
                Some(key) if key.code == KeyCode::Esc || is_control(key, 'c') => {
                    limits.interrupted.store(true, Relaxed)
                }
                key => self.waiting.extend(key),
            }
            if began.elapsed() > 10 * TICK && !std::mem::replace(&mut has_said, true) {
                self.draw("Thinking. Esc cancels.")?;
            }
        }
        Ok(())
    }

    /// `None` is the end of the input.
    fn read_line(&mut self, game: &Game) -> io::Result<Option<String>> {
        let offers = offers(game);
        let has_keys = is_numbered(game, &offers) && offers.len() <= 9;
        let known = offers.iter().cloned().chain(game.unlisted()).chain(WORDS.map(String::from)).collect_vec();
        // What was typed before completion began to cycle, and how far it has gone.
        let mut line = String::new();
        let mut cycle = None::<(String, usize)>;
        loop {
            if self.waiting.is_empty() {
                self.draw(&line)?;
            }
            let Some(key) = self.key(None)? else { continue };
            let cycling = cycle.take();
            if let Some(action) = direction(key.code, &offers).filter(|_| line.is_empty()) {
                return Ok(Some(action));
            }
            match key.code {
                _ if is_control(key, 'c') => return Err(io::ErrorKind::Interrupted.into()),
                _ if is_control(key, 'd') && line.is_empty() => return Ok(None),
                _ if is_control(key, 'z') => return Ok(Some(":undo".into())),
                _ if is_control(key, 'u') || key.code == KeyCode::Esc => line.clear(),
                _ if is_control(key, 'j') || key.code == KeyCode::Enter => {
                    return Ok(Some(if line.trim().is_empty() { ":next".into() } else { line.trim().into() }));
                }
                _ if is_control(key, 'h') || key.code == KeyCode::Backspace => drop(line.pop()),
                KeyCode::Char('?') if line.is_empty() => return Ok(Some(":hint".into())),
                KeyCode::Char(digit @ '1'..='9') if line.is_empty() && has_keys => return Ok(Some(digit.into())),
                KeyCode::Char(letter) if key.modifiers != KeyModifiers::CONTROL => line.push(letter),
                KeyCode::Tab | KeyCode::Down => cycle = complete(&mut line, cycling, &known, false),
                KeyCode::BackTab | KeyCode::Up => cycle = complete(&mut line, cycling, &known, true),
                _ => {}
            }
        }
    }

    /// Without a time to wait, it gives `None` only when the screen must be drawn again.
    fn key(&mut self, wait: Option<Duration>) -> io::Result<Option<KeyEvent>> {
        let began = Instant::now();
        let size = terminal::size().ok();
        while self.waiting.is_empty() && wait.map_or_else(|| terminal::size().ok() == size, |it| began.elapsed() < it) {
            let key = self.poll()?;
            self.waiting.extend(key);
        }
        Ok(self.waiting.pop_front())
    }

    fn poll(&self) -> io::Result<Option<KeyEvent>> {
        if self.is_ending.load(Relaxed) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        Ok(event::poll(TICK)?.then(event::read).transpose()?.as_ref().and_then(Event::as_key_press_event))
    }

    fn compose(&mut self, game: &Game, words: &str) {
        let recent = if game.puzzle.is_hidden() { RECENT_MOVES } else { 1 };
        let text = Styled::from(heading(&game.puzzle) + &rules(game))
            + frame(game, words, recent, true)
            + format!("\n{KEYS}\n");
        self.shown = text.render(self.has_colour);
    }

    fn draw(&self, line: &str) -> io::Result<()> {
        let mut bytes = Vec::new();
        queue!(bytes, cursor::MoveTo(0, 0))?;
        for row in self.shown.lines() {
            queue!(bytes, Clear(ClearType::CurrentLine))?;
            write!(bytes, "{row}\r\n")?;
        }
        queue!(bytes, Clear(ClearType::FromCursorDown))?;
        write!(bytes, "> {}", harmless(line))?;
        io::stdout().write_all(&bytes).and_then(|()| io::stdout().flush())
    }
}

fn is_control(key: KeyEvent, letter: char) -> bool {
    key.code == KeyCode::Char(letter) && key.modifiers == KeyModifiers::CONTROL
}

/// The move that is named for the way an arrow points.
fn direction(key: KeyCode, offers: &[String]) -> Option<String> {
    let way = match key {
        KeyCode::Left => "left",
        KeyCode::Right => "right",
        KeyCode::Up => "up",
        KeyCode::Down => "down",
        _ => return None,
    };
    offers.iter().find(|name| name.eq_ignore_ascii_case(way) || name.eq_ignore_ascii_case(&way[..1])).cloned()
}

/// Adds what all that begin so have in common. If that is nothing, it goes through them in turn.
fn complete(
    line: &mut String,
    cycle: Option<(String, usize)>,
    known: &[String],
    is_back: bool,
) -> Option<(String, usize)> {
    let stem = cycle.as_ref().map_or(line.clone(), |(stem, _)| stem.clone());
    let fitting = known.iter().filter(|text| text.starts_with(&stem)).collect_vec();
    let first = fitting.first()?;
    let count = fitting.len();
    let is_shared = |&end: &usize| first.get(..end).is_some_and(|start| fitting.iter().all(|it| it.starts_with(start)));
    if let Some(end) = (stem.len() + 1..=first.len()).rfind(is_shared) {
        *line = first[..end].into();
        return None;
    }
    let at = match cycle {
        Some((_, at)) => (at + if is_back { count - 1 } else { 1 }) % count,
        None => usize::from(is_back) * (count - 1),
    };
    line.clone_from(fitting[at]);
    Some((stem, at))
}
