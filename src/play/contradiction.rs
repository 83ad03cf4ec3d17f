//! Finds the earlier reports that a new one cannot be true with, by replaying the game without one after another.

use itertools::Itertools;

use super::turns::Position;
use crate::diagnostic::Failure;
use crate::driver::Puzzle;
use crate::driver::referee::{Record, Referee};
use crate::meaning::State;
use crate::odds::Fraction;
use crate::reference::{Choice, End, Event};

/// Beyond this many plays, no report is singled out.
const MOST_PLAYS: usize = 1_000_000;

/// `fits` says whether a play's further observations are those reported.
pub fn explain(
    puzzle: &Puzzle,
    referee: &mut Referee,
    now: &Position,
    report: &str,
    fits: &dyn Fn(&str) -> bool,
) -> Result<String, Failure> {
    let records = now.record.all();
    let lines = now.line.all();
    let mut trusted = (0..records.len() - 1).filter(|&at| !sights(&records[at].events).is_empty()).collect_vec();
    if puzzle.starts.len().saturating_mul(records.len() * (trusted.len() + 1)) <= MOST_PLAYS {
        for doubted in trusted.clone() {
            let others = trusted.iter().copied().filter(|&at| at != doubted).collect_vec();
            if !is_possible(puzzle, referee, &records, &others, fits)? {
                trusted = others;
            }
        }
    }
    if trusted.is_empty() {
        return Ok(format!("`{report}` cannot happen here, whatever the secret is"));
    }
    let named = |&at: &usize| if at == 0 { lines[0].text() } else { format!("move {at} ({})", lines[at].text()) };
    let earlier = trusted.iter().map(named).join(" and ");
    Ok(format!("`{report}` contradicts {earlier}: no secret fits them all. If an earlier answer was wrong, undo it"))
}

fn is_possible(
    puzzle: &Puzzle,
    referee: &mut Referee,
    records: &[&Record],
    trusted: &[usize],
    fits: &dyn Fn(&str) -> bool,
) -> Result<bool, Failure> {
    let starts = puzzle.starts.iter().filter(|start| !trusted.contains(&0) || start.seen == sights(&records[0].events));
    let mut states: Vec<State> = starts.map(|start| start.state.clone()).collect();
    for (at, record) in records.iter().enumerate() {
        let Some(call) = &record.call else { continue };
        let told = sights(&record.events);
        let mut next = Vec::new();
        let evenly = states.into_iter().map(|state| (state, Fraction::ONE)).collect();
        for (origin, _) in referee.origins(evenly, call)? {
            for play in referee.plays(&origin, record, Choice::Nothing)? {
                let seen = sights(&play.events);
                if at + 1 == records.len() {
                    let won = matches!(play.end, End::Won(_)).then_some("won");
                    let news = seen.strip_prefix(&told[..]);
                    if news.is_some_and(|news| fits(&news.iter().copied().chain(won).join("; "))) {
                        return Ok(true);
                    }
                } else if !trusted.contains(&at) || seen == told {
                    match play.end {
                        End::State(state) => next.push(state),
                        // To doubt a report is to allow that the move won.
                        End::Won(_) if !trusted.contains(&at) => next.push(origin.clone()),
                        _ => {}
                    }
                }
            }
        }
        states = next.into_iter().unique().collect();
    }
    Ok(false)
}

fn sights(events: &[Event]) -> Vec<&str> {
    events.iter().filter_map(Event::sight).collect()
}
