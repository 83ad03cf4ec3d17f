//! Says why a claim is false, in states and moves that the reader can try.

use itertools::Itertools;

use super::behaviour::{Branch, Digest, Unfinished, finished};
use super::trial::{Flaw, Origin, Trial, list_ends};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Move, MoveId, Place, Rules, State};
use crate::limits::Stop;

/// Longer lists of values, moves and outcomes are cut short.
const SHOWN: usize = 40;

pub fn explain(trial: &mut Trial, claim: usize, flaw: Flaw) -> Result<Diagnostic, Stop> {
    let rules = trial.rules;
    let words = finished(Example { rules, trial, claim }.describe(flaw))?;
    let (label, notes) = words.unwrap_or_else(|| ("does not map the moves to the moves".into(), Vec::new()));
    let claim = &rules.claims[claim];
    let error = Diagnostic::new(Code::FalseSymmetry, format!("`{}` is not a symmetry", claim.name));
    Ok(notes.into_iter().fold(error.label(claim.span, label), Diagnostic::note).help("fix or remove it"))
}

struct Example<'a, 't> {
    rules: &'a Rules,
    trial: &'t mut Trial<'a>,
    claim: usize,
}

/// The label and the notes.
type Words = (String, Vec<String>);

impl Example<'_, '_> {
    fn describe(&mut self, flaw: Flaw) -> Result<Words, Unfinished> {
        Ok(match flaw {
            Flaw::Illegal(at) => ("cannot be applied to every state".into(), vec![self.whence("it fails on", at)]),
            Flaw::Merges(a, b) => ("maps two states to the same one".into(), self.both(a, b)?),
            Flaw::Splits(a, b) => {
                ("separates two states that the `secret` of every move mixes up".into(), self.both(a, b)?)
            }
            Flaw::Known(a, b) => {
                let (first, second) = (self.trial.state(a).clone(), self.trial.state(b).clone());
                let label = if self.trial.answer(&first)? == self.trial.answer(&second)? {
                    "gives different answers to two states that had the same one"
                } else {
                    "gives the same answer to two states that had different ones"
                };
                (label.into(), self.both(a, b)?)
            }
            Flaw::Never(at) => ("maps an allowed state to one that `never` forbids".into(), self.mapping(at)?),
            Flaw::Goal(at) => {
                let (state, image) = (self.trial.state(at).clone(), self.image(at)?);
                let label = match (self.trial.answer(&state)?.as_deref(), self.trial.answer(&image)?) {
                    (None, _) | (_, None) => "the goal or `never` faults in only one of a state and its image",
                    (Some("true"), _) => "maps a goal to a state that is not one",
                    _ => "maps a state that is not a goal to one that is",
                };
                (label.into(), self.mapping(at)?)
            }
            Flaw::Unpaired { action, sample, through, plain } => self.unpaired(action, &sample, &through, &plain)?,
        })
    }

    fn unpaired(
        &mut self,
        action: MoveId,
        sample: &[usize],
        through: &[Digest],
        plain: &[Digest],
    ) -> Result<Words, Unfinished> {
        let moves = &self.rules.moves;
        let (this, wanted) = (&moves[action as usize], through[action as usize]);
        let having =
            |digests: &[Digest]| digests.iter().positions(|&one| one == wanted).map(|at| &moves[at]).collect_vec();
        let (sources, targets) = (having(through), having(plain));
        if targets.is_empty() {
            return self.unmatched(action, sample);
        }
        if let Some(other) = targets.iter().find(|other| other.cost != this.cost && sources.len() == targets.len()) {
            let label = format!(
                "turns `{}` into `{}`, which costs {} and not {}",
                this.name, other.name, other.cost, this.cost
            );
            return Ok((label, Vec::new()));
        }
        let names = |moves: &[&Move]| cut(moves.iter().map(|one| format!("`{}`", one.name)), ", ");
        let note = "moves that do the same still count as different solutions, so each needs an image of its own";
        Ok((format!("cannot pair {} with {}", names(&sources), names(&targets)), vec![note.into()]))
    }

    /// Goes through the states until no move is left that could be the image of `action`.
    fn unmatched(&mut self, action: MoveId, sample: &[usize]) -> Result<Words, Unfinished> {
        let name = &self.rules.moves[action as usize].name;
        let mut candidates = (0..self.rules.moves.len() as MoveId).collect_vec();
        for &at in sample {
            let fitting = self.fitting(action, &candidates, &[at])?;
            if fitting.is_empty() {
                let mut notes = self.mapping(at)?;
                let (state, image) = (self.trial.state(at).clone(), self.image(at)?);
                notes.push(format!("in the first, `{name}` {}", self.effect(action, &state, None)?));
                let needed = self.effect(action, &state, Some(&image))?;
                notes.push(if self.fitting(action, &(0..self.rules.moves.len() as MoveId).collect_vec(), &[at])?.is_empty() {
                    format!("so in the second it needs a move that {needed}, and there is none")
                } else {
                    let (nearest, effect) = (candidates[0], self.effect(candidates[0], &image, None)?);
                    let nearest = &self.rules.moves[nearest as usize].name;
                    format!("so in the second it needs a move that {needed}; `{nearest}` fits elsewhere, but here it {effect}")
                });
                return Ok((format!("turns `{name}` into no move"), notes));
            }
            candidates = fitting;
        }
        let nearest = candidates[0];
        let label = format!("turns `{name}` into no move that tells and offers the player as much");
        for [&a, &b] in sample.iter().take(200).array_combinations() {
            if self.fitting(action, &[nearest], &[a, b])?.is_empty() {
                let mut notes = self.both(a, b)?;
                let (states, images) =
                    ([a, b].map(|at| self.trial.state(at).clone()), [self.image(a)?, self.image(b)?]);
                for (played, [first, second], which) in [(action, states, "states"), (nearest, images, "images")] {
                    let (first, second) = (self.effect(played, &first, None)?, self.effect(played, &second, None)?);
                    let played = &self.rules.moves[played as usize].name;
                    notes.push(format!(
                        "of the two {which}, in the first `{played}` {first}; in the second it {second}"
                    ));
                }
                return Ok((label, notes));
            }
        }
        Ok((label, vec![format!("`{}` comes nearest", self.rules.moves[nearest as usize].name)]))
    }

    /// Those candidates that do in the images of these states what `action` does in them.
    fn fitting(&mut self, action: MoveId, candidates: &[MoveId], at: &[usize]) -> Result<Vec<MoveId>, Unfinished> {
        let states = at.iter().map(|&at| self.trial.state(at).clone()).collect_vec();
        let images: Vec<State> = at.iter().map(|&at| self.image(at)).try_collect()?;
        let (player, body) = (&mut self.trial.player, |action: MoveId| self.rules.moves[action as usize].body);
        let wanted = player.digests(body(action), &states, &[Some(self.claim)])?;
        let fit = |&other: &MoveId| Ok((player.digests(body(other), &images, &[None])? == wanted).then_some(other));
        candidates.iter().map(fit).flatten_ok().collect()
    }

    /// What a move does in a state. Given the state's image: what that would be there.
    fn effect(&mut self, action: MoveId, state: &State, image: Option<&State>) -> Result<String, Unfinished> {
        let branches = self.trial.player.play(self.rules.moves[action as usize].body, state)?;
        let mut outcomes = Vec::new();
        for branch in branches {
            let (mut ends, mut words) = (Vec::new(), Vec::new());
            match &branch {
                Branch::Win => words.push("wins".to_owned()),
                Branch::Fault => words.push("faults".to_owned()),
                Branch::End { seen, .. } | Branch::Ask { seen, .. } if !seen.is_empty() && image.is_none() => {
                    words.push(format!("shows `{}`", seen.join(", ")));
                }
                _ => {}
            }
            list_ends(vec![branch], &[], &mut ends);
            let mut changes = Vec::new();
            for (_, end) in ends {
                let mapped = if image.is_some() { self.trial.player.image(self.claim, &end)? } else { None };
                changes.push(changes_text(self.rules, image.unwrap_or(state), mapped.as_ref().unwrap_or(&end)));
            }
            words.extend(Some(cut(changes.into_iter().unique(), " or ")).filter(|text| !text.is_empty()));
            outcomes.push(words.join(" and "));
        }
        Ok(if outcomes.is_empty() { "is illegal".into() } else { cut(outcomes.into_iter().unique(), ", or ") })
    }

    fn image(&mut self, at: usize) -> Result<State, Unfinished> {
        let state = self.trial.state(at).clone();
        Ok(self.trial.player.image(self.claim, &state)?.unwrap_or(state))
    }

    fn mapping(&mut self, at: usize) -> Result<Vec<String>, Unfinished> {
        let image = self.image(at)?;
        Ok(vec![self.whence("it maps", at), format!("to `{}`", state_text(self.rules, &image))])
    }

    fn both(&mut self, a: usize, b: usize) -> Result<Vec<String>, Unfinished> {
        Ok([self.mapping(a)?, self.mapping(b)?].concat())
    }

    fn whence(&self, lead: &str, at: usize) -> String {
        let (mut route, mut step) = (Vec::new(), at);
        loop {
            let (from, word) = match &self.trial.states[step] {
                Origin::Start => break,
                Origin::Turn(from, turn) => (*from, self.rules.turn_text(turn)),
                Origin::Claim(from, claim) => (*from, self.rules.claims[*claim].name.clone()),
            };
            route.push(word);
            step = from;
        }
        let several = self.trial.states.get_index(1).is_some_and(|(_, origin)| matches!(origin, Origin::Start));
        let start = if several { "a possible start" } else { "the start" };
        let route = match route.len() {
            0 => start.to_owned(),
            1..=SHOWN => format!("reached by `{}` from {start}", route.iter().rev().join(" ")),
            steps => format!("reached in {steps} steps from {start}"),
        };
        format!("{lead} `{}` ({route})", state_text(self.rules, self.trial.state(at)))
    }
}

fn state_text(rules: &Rules, state: &[u16]) -> String {
    let variables = rules.places.iter().zip(state).chunk_by(|(place, _)| place.variable);
    let text = |(_, places): (u32, _)| {
        let places: Vec<(&Place, &u16)> = Vec::from_iter(places);
        let values = cut(places.iter().map(|&(place, &position)| &place.domain[position as usize]), ", ");
        match places[0].0.name.split_once('[') {
            Some((name, _)) => format!("{name} = [{values}]"),
            None => format!("{} = {values}", places[0].0.name),
        }
    };
    variables.into_iter().map(text).join("; ")
}

fn changes_text(rules: &Rules, before: &[u16], after: &[u16]) -> String {
    if before == after {
        return "changes nothing".into();
    }
    let changed = itertools::izip!(&rules.places, before, after).filter(|(_, old, new)| old != new);
    format!(
        "sets `{}`",
        cut(changed.map(|(place, _, &new)| format!("{} = {}", place.name, place.domain[new as usize])), "; ")
    )
}

fn cut(mut items: impl Iterator<Item = impl std::fmt::Display>, separator: &str) -> String {
    let shown = items.by_ref().take(SHOWN).join(separator);
    if items.next().is_some() { format!("{shown}{separator}…") } else { shown }
}
