//! What the player may enter now.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Game;
use super::story::move_words;
use super::turns::Wanted;
use crate::driver::referee::{Record, Referee};
use crate::ir::{Arrival, Evaluator, ExprId, Landing, Move, StepId, Turn};
use crate::limits::Limits;
use crate::meaning::{GroundMove, State, Value};
use crate::reference::Call;
use crate::reference::Event;

/// Beyond this many plays, a move with secrets is listed without being tried, and judged when it is made.
const MOST_TRIALS: usize = 50_000;

pub struct Offer {
    /// As it is entered.
    pub text: String,
    /// For a choice or a report.
    pub said: Option<String>,
    pub call: Option<Call>,
    /// The values that it names.
    pub arguments: Vec<Value>,
    /// Without secrets: the state that it leads to.
    pub after: Option<State>,
}

impl Game {
    pub fn offers(&self) -> Vec<Offer> {
        let offer = |text, said, arguments| Offer { text, said, call: None, arguments, after: None };
        let choice = |(event, said): &(Event, Option<String>)| {
            let value = event.chosen()?;
            Some(offer(value.to_string(), said.clone(), vec![value.clone()]))
        };
        match &self.now().wanted {
            Wanted::Move => self.legal_moves(),
            Wanted::Choice(offers) => offers.iter().filter_map(choice).collect(),
            Wanted::Report(reports) => {
                reports.iter().map(|it| offer(it.outcome.text(), Some(it.words.clone()), Vec::new())).collect()
            }
            Wanted::Entry | Wanted::Nothing => Vec::new(),
        }
    }

    pub fn offer_words(&self, offer: &Offer) -> String {
        let program = &self.puzzle.program;
        match (&offer.call, &offer.said) {
            (Some(call), _) if offer.text == program.call_text(&call.action, call.power) => {
                move_words(program, &call.action, call.power, self.possible())
            }
            (None, None) => offer.arguments.iter().map(|value| program.plainly(value)).collect(),
            (_, said) => said.as_ref().unwrap_or(&offer.text).clone(),
        }
    }

    /// What the offers are, as a heading.
    pub fn offers_heading(&self) -> &'static str {
        match self.now().wanted {
            Wanted::Choice(_) => "Choices",
            Wanted::Report(_) => "Answers",
            _ => "Moves",
        }
    }

    /// How to write the moves that are too many to list.
    pub fn unlisted(&self) -> Vec<String> {
        let program = &self.puzzle.program;
        let form = |&id: &usize| {
            let parameters = &program.project.move_declaration(id)?.family.parameters;
            let names = parameters.iter().map(|parameter| parameter.pattern.text()).join(", ");
            Some(format!("{}({names})", program.project.globals[id].name.text))
        };
        program.unlisted.iter().filter(|_| self.wants_move()).filter_map(form).collect()
    }

    fn legal_moves(&self) -> Vec<Offer> {
        let program = &self.puzzle.program;
        let rules = &self.puzzle.rules;
        let by_name: FxHashMap<_, _> = program.moves.iter().map(|action| (program.move_text(action), action)).collect();
        let mut evaluator = Evaluator::new(&rules.exprs);
        let mut judge = Evaluator::new(&rules.exprs);
        evaluator.load(&self.possible()[0]);
        let mut offers = Vec::new();
        let mut ground = None;
        for (action, rule) in (0..).zip(&rules.moves) {
            if rule.power == 1 {
                ground = by_name.get(&rule.name).copied();
            }
            let Some(ground) = ground else { continue };
            let call = || Some(Call { action: ground.clone(), power: rule.power.into() });
            let offer =
                |text, after| Offer { text, said: None, call: call(), arguments: ground.arguments.to_vec(), after };
            if self.puzzle.is_hidden() {
                offers.extend(self.may_be_safe(rule, ground).then(|| offer(rule.name.clone(), None)));
                continue;
            }
            evaluator.landings(rules, rule.body, &mut |choices, landing| {
                let after = if let Landing::State(state) = landing { Some(state) } else { None };
                after.iter().for_each(|state| judge.load(state));
                if after.is_none() || rules.never == ExprId::FALSE || judge.arrival(rules) != Arrival::Forbidden {
                    offers.push(offer(rules.turn_text(&Turn { action, choices: choices.into() }), after));
                }
            });
        }
        offers
    }

    fn may_be_safe(&self, rule: &Move, ground: &GroundMove) -> bool {
        let rules = &self.puzzle.rules;
        let limits = Limits::default();
        if rules.moves.len().saturating_mul(self.possible().len()) > MOST_TRIALS
            || rules.never == ExprId::FALSE && !rules.steps.reachable([rule.body]).contains(&StepId::ILLEGAL)
        {
            return true;
        }
        let mut referee = Referee::new(&self.puzzle.program, &limits);
        let call = Call { action: ground.clone(), power: rule.power.into() };
        let origins = referee.origins(self.now().outcome.weighted(), &call);
        let record = Record { call: Some(call), text: String::new(), events: Vec::new(), previous: None };
        origins.and_then(|origins| referee.outcomes(&origins, &record)).is_ok()
    }
}
