//! What is worked out once and kept: for the rules, and for all starts that have the same pieces.

use std::cell::OnceCell;

use itertools::Itertools;

use super::cells::allowed_values;
use super::deepening::{self, Deepening, Outcome, Proof};
use super::membership::{self, Membership};
use super::patterns::Patterns;
use super::pieces::{Colour, Colouring, Palette, Pieces};
use super::sequences::Sequences;
use super::target::{Allowed, Target};
use super::tokens::Tokens;
use crate::analysis::goals;
use crate::analysis::group::{Group, Permutation, orbits};
use crate::ir::{ExprId, PlaceId, State};
use crate::limits::Stop;
use crate::search::Problem;

const MOST_GOALS: usize = 50_000;

pub struct Mechanism<'a> {
    pub problem: Problem<'a>,
    pub pieces: Pieces,
    pub costs: Vec<u64>,
    /// What `never` allows, if it only keeps some values out of some places.
    legal: Option<Allowed>,
    sequences: OnceCell<Sequences>,
}

/// The lazy parts hold `Some(None)` once they are known not to apply.
pub struct Setting {
    pub palette: Palette,
    pub group: Group,
    pub target: Option<Option<Target>>,
    pub tokens: Option<Option<Tokens>>,
    pub deepening: Option<Deepening>,
    pub patterns: Option<Patterns>,
}

impl<'a> Mechanism<'a> {
    pub fn new(problem: Problem<'a>, pieces: Pieces) -> Self {
        let rules = problem.rules;
        let legal = (rules.never != ExprId::FALSE).then(|| {
            let mut exprs = rules.exprs.clone();
            let allowed = exprs.not(rules.never);
            allowed_values(rules, &exprs, allowed)
        });
        let costs = rules.moves.iter().map(|action| action.cost).collect();
        Self { problem, pieces, costs, legal: legal.flatten(), sequences: OnceCell::new() }
    }

    /// Whether no state is forbidden.
    pub fn is_free(&self) -> bool {
        self.problem.rules.never == ExprId::FALSE
    }

    pub fn unit(&self) -> Option<u64> {
        deepening::unit(&self.costs)
    }

    pub fn sequences(&self) -> &Sequences {
        self.sequences.get_or_init(|| Sequences::learn(&self.pieces.moves, &self.costs, !self.is_free()))
    }

    /// The sets of places that only exchange their contents.
    fn pools(&self) -> Vec<Vec<PlaceId>> {
        let (cells, places) = (&self.pieces.cells, self.problem.rules.places.len());
        let (mut sources, mut renamed) = (Vec::new(), vec![false; places]);
        for action in &cells.moves {
            for mode in action.iter().zip(0..).collect_vec().chunks(cells.in_each_mode()) {
                let mut images = vec![0; places];
                for &(&image, cell) in mode {
                    let ((from, before), (to, after)) = (cells.meaning(cell), cells.meaning(image));
                    images[from as usize] = to;
                    renamed[from as usize] |= before != after;
                }
                sources.push(Permutation::from(images));
            }
        }
        orbits(places, &sources).into_iter().filter(|pool| pool.iter().all(|&place| !renamed[place as usize])).collect()
    }
}

impl Setting {
    /// The setting for this start, which is the kept one if that has the same pieces, and the start's colouring.
    pub fn enter<'s>(
        kept: &'s mut Option<Self>,
        mechanism: &Mechanism<'_>,
        start: &[u16],
    ) -> Result<(&'s mut Self, Colouring), Stop> {
        let pieces = &mechanism.pieces;
        kept.take_if(|setting| setting.palette.colouring(pieces, start).is_none());
        let colouring =
            |palette: &Palette| palette.colouring(pieces, start).expect("the palette has the start's colours");
        let setting = match kept {
            Some(setting) => setting,
            None => {
                let palette = Palette::of(pieces, start);
                let group = membership::group(pieces, &colouring(&palette), mechanism.problem.limits)?;
                kept.insert(Self { palette, group, target: None, tokens: None, deepening: None, patterns: None })
            }
        };
        let colouring = colouring(&setting.palette);
        Ok((setting, colouring))
    }

    pub fn target(&mut self, mechanism: &Mechanism<'_>, start: &[Colour]) -> Result<Option<&Target>, Stop> {
        if self.target.is_none() {
            let (rules, pieces) = (mechanism.problem.rules, &mechanism.pieces);
            let wanted = goals::condition(rules).and_then(|goal| allowed_values(rules, &rules.exprs, goal));
            // Under a control, most ways to fill the slots would be no state at all.
            let wanted = wanted.filter(|_| pieces.cells.control.is_none());
            let masked = wanted
                .and_then(|wanted| Target::masked(pieces, &self.palette, start, &wanted, mechanism.legal.as_ref()));
            self.target = Some(match masked {
                Some(target) => Some(target),
                None => self.list_goals(mechanism, start)?.map(|goals| Target::listed(pieces, &self.palette, &goals)),
            });
        }
        Ok(self.target.as_ref().and_then(Option::as_ref))
    }

    /// The goals in the palette's own colours, if they are few enough.
    pub fn plain_goals(&self, mechanism: &Mechanism<'_>, start: &[Colour]) -> Result<Option<Vec<Colouring>>, Stop> {
        Ok(self
            .list_goals(mechanism, start)?
            .map(|goals| Target::listed(&mechanism.pieces, &self.palette, &goals).goals))
    }

    /// An element of the group that takes the start to a goal, or why there is none. `None` if the goals are unknown.
    pub fn route(
        &mut self,
        mechanism: &Mechanism<'_>,
        start: &[Colour],
    ) -> Result<Option<Result<Permutation, String>>, Stop> {
        self.target(mechanism, start)?;
        let Some(Some(target)) = &self.target else { return Ok(None) };
        let start = target.merge(start);
        let membership = Membership::new(&mechanism.pieces, &self.group, &start);
        let mut obstacles = Vec::new();
        for goal in &target.goals {
            mechanism.problem.limits.check()?;
            match membership.carrier(goal, mechanism.problem.limits)? {
                Ok(element) => return Ok(Some(Ok(element))),
                Err(obstacle) => obstacles.push(obstacle),
            }
        }
        let words = |obstacle: &membership::Obstacle| obstacle.words(mechanism.problem.rules, &mechanism.pieces);
        let reasons = obstacles.iter().sorted().dedup().map(words).collect_vec();
        Ok(Some(Err(match &reasons[..] {
            [] => "No goal is made of these pieces. Moves never change a piece, nor take it off its own track, nor \
                   touch what stands still."
                .to_owned(),
            [reason] => reason.clone(),
            [reason, ..] => format!(
                "The group of the moves reaches none of the {} goals. For some of them: {reason}",
                obstacles.len()
            ),
        })))
    }

    /// `None` if the goals are unknown, or `never` is more than a ban on some spots.
    pub fn tokens(&mut self, mechanism: &Mechanism<'_>, start: &[Colour]) -> Result<Option<&Tokens>, Stop> {
        if self.tokens.is_none() {
            self.target(mechanism, start)?;
            let (pieces, legal) = (&mechanism.pieces, mechanism.legal.as_ref());
            let target = self.target.iter().flatten().find(|_| mechanism.is_free() || legal.is_some());
            self.tokens = Some(target.and_then(|target| {
                let mut tokens = Tokens::aiming_at(pieces, &self.palette, &target.merge(start), target, legal)?;
                let relabellings =
                    mechanism.problem.symmetries.generators.iter().flat_map(|generator| &generator.relabelling);
                let symmetries =
                    relabellings.filter_map(|relabelling| pieces.cells.permutation(relabelling)).collect_vec();
                tokens.adopt(pieces, &self.palette, start, target, &mechanism.costs, &symmetries);
                Some(tokens)
            }));
        }
        Ok(self.tokens.as_ref().and_then(Option::as_ref))
    }

    /// `None` if deepening does not apply.
    pub fn deepen(
        &mut self,
        mechanism: &Mechanism<'_>,
        start: &[Colour],
        proof: &mut Proof,
        budget: u64,
    ) -> Result<Option<Outcome>, Stop> {
        self.tokens(mechanism, start)?;
        let (Some(Some(target)), Some(Some(tokens)), Some(unit)) = (&self.target, &self.tokens, mechanism.unit())
        else {
            return Ok(None);
        };
        let limits = mechanism.problem.limits;
        let deepening = match &mut self.deepening {
            Some(deepening) => deepening,
            None => self.deepening.insert(Deepening::new(&mechanism.pieces, tokens, &mechanism.costs, unit, limits)?),
        };
        let start = tokens.position(&target.merge(start));
        let outcome = deepening.search((tokens, mechanism.sequences()), &start, proof, budget, limits);
        // A stop may have left a layer half made.
        self.deepening.take_if(|_| outcome.is_err());
        outcome.map(Some)
    }

    fn list_goals(&self, mechanism: &Mechanism<'_>, start: &[Colour]) -> Result<Option<Vec<State>>, Stop> {
        let Problem { rules, limits, .. } = mechanism.problem;
        let start = self.palette.state(&mechanism.pieces, start, rules.places.len());
        goals::list(rules, &mechanism.pools(), &start, MOST_GOALS, limits)
    }
}
