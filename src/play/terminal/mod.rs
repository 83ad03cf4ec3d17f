//! The game in a terminal, or through a pipe: one line in, and one screenful out.

mod screen;

use std::io::{BufRead, Read};

use itertools::Itertools;

use super::game::{Command, Game, Reply};
use super::offers::Offer;
use super::{Allowance, in_words};
use crate::diagnostic::Failure;
use crate::limits::Limits;
use crate::output::logic::entry;
use crate::output::{counted, grouped, heading, wrapped};
use crate::picture::{Artist, Styled};
pub use screen::{interact, restore};

const WORDS: [&str; 14] = [
    "hint", "next", "solve", "check", "undo", "redo", "reset", "scramble", "original", "possible", "moves", "rules",
    "help", "quit",
];
const HELP: &str = "\
Type a move, or several, or the number beside one. Tab completes.
  hint      the best thing to do now       undo      take back the last thing done
  next      do that                        redo      do it again after all
  solve     keep doing that                reset     go back to the start
  check     can this still be finished?    scramble  start somewhere random; `scramble 7` is repeatable
  possible  what the secret may be         original  leave the scramble
  moves     list all that you may enter    rules     what the puzzle is
  help      this                           quit      leave
Where a move has one of these names, write the command after a colon, as in `:undo`.";
const MOST_LISTED: usize = 24;
const MOST_POSSIBLE: usize = 20;
const LINE_WIDTH: usize = 78;
const LONGEST_LINE: u64 = 1 << 20;

/// What a line asks for.
enum Request {
    Game(Command<'static>),
    Hint,
    Solve,
    Say(String),
    Quit,
}

/// Reads commands until the input ends, and prints what each does.
pub fn transcribe(
    game: &mut Game,
    allowance: Allowance,
    mut input: impl BufRead,
    print: &dyn Fn(&Styled),
) -> Result<(), Failure> {
    let opening = game.begin(&allowance.limits());
    let opening = said(game, opening).0;
    print(&(Styled::from(heading(&game.puzzle) + &rules(game)) + frame(game, &opening, usize::MAX, true)));
    loop {
        let mut bytes = Vec::new();
        let length = input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes);
        match length.map_err(|error| super::refusal(format!("cannot read standard input: {error}")))? as u64 {
            0 => return Ok(()),
            LONGEST_LINE => return Err(super::refusal("this line is too long: the limit is 1 MiB")),
            _ => {}
        }
        let line = String::from_utf8_lossy(&bytes);
        let line = line.trim_start_matches('\u{feff}').trim();
        if line.is_empty() {
            continue;
        }
        print(&format!("\n> {line}\n").into());
        let (mut command, repeats) = match request(game, line) {
            Request::Game(command) => (command, false),
            Request::Solve => (Command::Next, true),
            Request::Hint => {
                let reply = hint(game, &allowance.limits());
                print(&format!("{}\n", said(game, reply).0).into());
                continue;
            }
            Request::Say(words) => {
                print(&format!("{words}\n").into());
                continue;
            }
            Request::Quit => return Ok(()),
        };
        loop {
            let is_question = matches!(command, Command::Check);
            let reply = game.obey(command, &allowance.limits());
            let (words, is_done) = said(game, reply);
            let goes_on = repeats && is_done && !game.is_won();
            print(&if is_done && !is_question {
                frame(game, &words, 1, !goes_on)
            } else {
                format!("{words}\n").into()
            });
            if !goes_on {
                break;
            }
            command = Command::Next;
        }
    }
}

/// A quick one if there is one. Asked again, it takes its time.
fn hint(game: &mut Game, limits: &Limits) -> Result<Reply, Failure> {
    let is_hurried = game.now().guide.is_none();
    let mut reply = game.obey(Command::Hint { is_hurried }, limits)?;
    if reply.hint.is_none() {
        reply = game.obey(Command::Hint { is_hurried: false }, limits)?;
    }
    let typed =
        reply.hint.as_ref().filter(|text| !reply.words.contains(*text)).map(|text| format!("\nThat is `{text}`."));
    let again = if reply.may_improve { "\nAsk again for a longer look." } else { "" };
    Ok(Reply { words: format!("{}{}{again}", reply.words, typed.unwrap_or_default()), ..reply })
}

fn rules(game: &Game) -> String {
    game.puzzle.introduction().iter().map(|paragraph| wrapped(paragraph, "")).collect()
}

/// The words of a reply, and whether the command was carried out.
fn said(game: &Game, reply: Result<Reply, Failure>) -> (String, bool) {
    match reply {
        Ok(reply) => (reply.words, true),
        Err(failure) => (in_words(&failure, &game.puzzle.program.project.sources), false),
    }
}

fn request(game: &Game, line: &str) -> Request {
    let offers = offers(game);
    let rules = &game.puzzle.rules;
    let is_entry = offers.iter().any(|text| text == line) || rules.moves.iter().any(|action| action.name == line);
    let words = line.strip_prefix(':').unwrap_or(line).split_whitespace().collect_vec();
    Request::Game(match words[..] {
        _ if is_entry => Command::Enter(line.into()),
        ["hint" | "?"] => return Request::Hint,
        ["check"] => Command::Check,
        ["redo"] => Command::Redo,
        ["original"] => Command::Original,
        ["rules"] => return Request::Say(self::rules(game)),
        ["next"] => Command::Next,
        ["undo"] => Command::Undo,
        ["reset"] => Command::Reset,
        ["scramble"] => Command::Scramble(fastrand::u64(..)),
        ["scramble", seed] if let Ok(seed) = seed.parse() => Command::Scramble(seed),
        ["solve"] => return Request::Solve,
        ["quit" | "exit"] => return Request::Quit,
        ["help"] => return Request::Say(HELP.into()),
        ["possible"] => return Request::Say(possible(game)),
        ["moves"] => return Request::Say(listing(game, usize::MAX)),
        _ => {
            let number = line.parse::<usize>().ok().filter(|_| is_numbered(game, &offers));
            let numbered = number.and_then(|number| offers.get(number.checked_sub(1)?));
            Command::Enter(numbered.map_or(line, String::as_str).into())
        }
    })
}

fn offers(game: &Game) -> Vec<String> {
    game.offers().into_iter().map(|offer| offer.text).collect()
}

/// Choices and answers are often numbers themselves, and a move may be named like one.
fn is_numbered(game: &Game, offers: &[String]) -> bool {
    game.wants_move() && !offers.iter().any(|text| text.starts_with(|letter: char| letter.is_ascii_digit()))
}

/// The picture, the last `recent` moves, where the game stands, and what may be entered.
fn frame(game: &Game, words: &str, recent: usize, has_offers: bool) -> Styled {
    let artist = Artist::new(&game.puzzle.program, &Limits::default());
    let picture = game.picture(&artist);
    let mut text = Styled::from("\n".to_owned()) + picture.text();
    let meanings = picture
        .panels
        .iter()
        .flat_map(|panel| panel.meanings.iter().map(|(words, at)| (&panel.items[*at].label, words)));
    let key = meanings.filter(|(label, words)| !words.to_uppercase().starts_with(label.as_str()));
    let key = key.map(|(label, words)| format!("{label} {words}")).join(", ");
    if !key.is_empty() && !game.puzzle.is_hidden() {
        text += format!("  {key}\n");
    }
    let story = game.story();
    let warnings = in_words(&artist.warnings().into(), &game.puzzle.program.project.sources);
    let listing = if has_offers && !game.is_won() { listing(game, MOST_LISTED) } else { String::new() };
    let lines = story[story.len().saturating_sub(recent)..].iter().cloned();
    let lines = lines.chain([warnings, game.status(), listing, words.into()]).filter(|line| !line.is_empty());
    text += format!("\n{}\n", lines.format("\n"));
    text
}

fn listing(game: &Game, most: usize) -> String {
    if let Some(&place) = game.puzzle.rules.logic.visible.first() {
        let name = &game.puzzle.rules.places[place as usize].name;
        return format!("Enter a value as in `{}`, or rub one out with `clear {name}`.", entry(&game.puzzle, place, 0));
    }
    let has_numbers = is_numbered(game, &offers(game));
    let offers = game.offers();
    let entry = |(number, offer): (usize, &Offer)| {
        let words = game.offer_words(offer);
        let is_typed = offer
            .call
            .as_ref()
            .is_some_and(|call| call.action.inverse || call.action.powers || game.puzzle.program.board.is_some());
        match has_numbers {
            true if is_typed => format!("{number}) {}", offer.text),
            true => format!("{number}) {words}"),
            false if offer.said.is_some() && words != offer.text => format!("{} ({words})", offer.text),
            false => offer.text.clone(),
        }
    };
    let shown = if offers.len() > most { 3 } else { most };
    let mut entries = (1..).zip(&offers).take(shown).map(entry).chain(game.unlisted()).collect_vec();
    if offers.len() > most {
        entries.push(format!("and {} more, which `moves` lists", grouped(offers.len() - shown)));
    }
    if entries.is_empty() {
        entries.push("none".into());
    }
    let mut lines = vec![format!("{}:", game.offers_heading())];
    for entry in entries {
        match lines.last_mut().filter(|line| line.len() + entry.len() + 3 <= LINE_WIDTH || line.ends_with(':')) {
            Some(line) => line.extend(["   ", &entry]),
            None => lines.push(format!("   {entry}")),
        }
    }
    lines.join("\n")
}

fn possible(game: &Game) -> String {
    let states = game.possible();
    let mut lines = vec![format!("{} possible:", counted(states.len(), "state"))];
    lines.extend(states.iter().take(MOST_POSSIBLE).map(|state| format!("  {}", game.puzzle.state_text(state))));
    if states.len() > MOST_POSSIBLE {
        lines.push(format!("  and {} more", grouped(states.len() - MOST_POSSIBLE)));
    }
    lines.join("\n")
}
