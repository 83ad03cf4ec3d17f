//! A search for the best solution that is saved as it goes. Users store its record, so the form is versioned.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::record::{Subject, checksum, hexadecimal, unseal};
use super::{Checkpoint, Saving};
use crate::diagnostic::{Diagnostic, Failure};
use crate::driver::{Outcome, Puzzle, Searcher, usage};
use crate::ir::{Class, LabelId, MoveId, Rules, Turn};
use crate::search::{Bookmark, Journal, Standing, digest, path};

const VERSION: u64 = 1;
pub(super) const FIELD: &str = "optimal";

/// The fields as they are stored. Numbers that can pass 2^53 are strings.
#[derive(Serialize, Deserialize)]
struct Stored {
    version: u64,
    puzzle: String,
    params: BTreeMap<String, String>,
    lower_bound: String,
    best: Option<Best>,
    method: String,
    pass: Option<Pass>,
    checksum: String,
}

#[derive(Serialize, Deserialize)]
struct Best {
    cost: String,
    /// The number of each move, and then those of its choices.
    moves: Vec<Vec<u32>>,
}

#[derive(Serialize, Deserialize)]
struct Pass {
    sizing: [String; 2],
    split: String,
    done: usize,
    cut: Option<String>,
}

pub fn prove(puzzle: &Puzzle, searcher: &Searcher<'_>, checkpoint: Rc<dyn Checkpoint>) -> Result<Outcome, Failure> {
    if puzzle.backend != Class::Path {
        let refusal = usage("`--checkpoint` with `--optimal` is only for the `path` backend");
        return Err(refusal.note(format!("this puzzle has the `{}` backend", puzzle.backend)).into());
    }
    let subject = Subject {
        puzzle: digest::of_puzzle(&puzzle.rules, puzzle.start()),
        params: puzzle.params.iter().cloned().collect(),
        has_distinct: false,
        is_apart: false,
    };
    let read = |stored| standing(&stored, &subject, &puzzle.rules).map_err(|cause| checkpoint.refusal(&cause));
    let standing = checkpoint.load(FIELD)?.map(read).transpose()?.unwrap_or_default();
    let save = Rc::new(move |standing: &Standing<Vec<Turn>>| checkpoint.save(FIELD, to_json(standing, &subject)));
    save(&standing)?;

    let latest = Rc::new(RefCell::new(standing.clone()));
    let watcher = {
        let (save, latest) = (save.clone(), latest.clone());
        let saving = RefCell::new(Saving::new(searcher.problem.limits.host.clone()));
        Rc::new(move |standing: &Standing<Vec<Turn>>| {
            latest.borrow_mut().clone_from(standing);
            if saving.borrow_mut().is_due() {
                // A full disk need not end the search. The last save reports it, if it lasts.
                let _ = save(standing);
            }
        })
    };
    let answer = path::Solver::new(searcher.problem).prove(puzzle.start(), Journal { standing, watcher });
    let unsaved: Option<Diagnostic> = save(&latest.borrow()).err();
    let mut outcome = searcher.checked(puzzle, answer)?;
    outcome.warnings.extend(unsaved);
    Ok(outcome)
}

fn to_json(standing: &Standing<Vec<Turn>>, subject: &Subject) -> Value {
    let numbers = |turn: &Turn| [&[turn.action], &turn.choices[..]].concat();
    let best =
        |(turns, cost): &(Vec<Turn>, u64)| Best { cost: cost.to_string(), moves: turns.iter().map(numbers).collect() };
    let pass = |Bookmark { version, split, tasks_done, cut }| Pass {
        sizing: version.map(|number| number.to_string()),
        split: hexadecimal(split),
        done: tasks_done,
        cut: cut.map(|cut| cut.to_string()),
    };
    let mut stored = Stored {
        version: VERSION,
        puzzle: hexadecimal(subject.puzzle),
        params: subject.params.clone(),
        lower_bound: standing.lower_bound.to_string(),
        best: standing.solution.as_ref().map(best),
        method: standing.leader.clone(),
        pass: standing.bookmark.map(pass),
        checksum: String::new(),
    };
    stored.checksum = checksum(&stored);
    serde_json::json!(stored)
}

/// The error says what is wrong with "it".
fn standing(value: &Value, expected: &Subject, rules: &Rules) -> Result<Standing<Vec<Turn>>, String> {
    let stored: Stored = unseal(value, VERSION, |stored: &mut Stored| &mut stored.checksum)?;
    let out_of_range = || "it is damaged (a number is out of range)".to_owned();
    let puzzle = u64::from_str_radix(&stored.puzzle, 16).map_err(|_| out_of_range())?;
    match (Subject { puzzle, params: stored.params.clone(), has_distinct: false, is_apart: false }).difference(expected)
    {
        Some(difference) => Err(difference),
        None => stored.into_standing(rules).ok_or_else(out_of_range),
    }
}

impl Stored {
    fn into_standing(self, rules: &Rules) -> Option<Standing<Vec<Turn>>> {
        let turn = |numbers: &Vec<u32>| {
            let (&action, choices) = numbers.split_first()?;
            let are_known = choices.iter().all(|&label| label < rules.labels.len() as LabelId);
            (are_known && action < rules.moves.len() as MoveId).then(|| Turn { action, choices: choices.to_vec() })
        };
        let mut standing =
            Standing { lower_bound: self.lower_bound.parse().ok()?, leader: self.method, ..Standing::default() };
        if let Some(Best { cost, moves }) = self.best {
            standing.solution = Some((moves.iter().map(turn).collect::<Option<_>>()?, cost.parse().ok()?));
        }
        if let Some(Pass { sizing: [first, second], split, done, cut }) = self.pass {
            standing.bookmark = Some(Bookmark {
                version: [first.parse().ok()?, second.parse().ok()?],
                split: u64::from_str_radix(&split, 16).ok()?,
                tasks_done: done,
                cut: cut.map(|cut| cut.parse()).transpose().ok()?,
            });
        }
        Some(standing)
    }
}
