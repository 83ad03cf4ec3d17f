//! Why a move is not legal: what the file says, or else the places that stand in its way.

use itertools::Itertools;

use super::turns::Turns;
use crate::diagnostic::{Failure, Span};
use crate::driver::referee::{Record, Weighted, beyond};
use crate::ir::{Evaluator, Expr, ExprId, Exprs, Nary, PlaceId, Step, StepId};
use crate::meaning::{Origin, Value};
use crate::reference::{Choice, End, Telling};

const MOST_NAMED: usize = 4;

impl Turns<'_> {
    /// A clause, as in "the wolf would eat the goat". Nothing if the move is legal in all these states.
    pub fn obstacle(&mut self, origins: &[Weighted], record: &Record) -> Result<Option<String>, Failure> {
        for (origin, _) in origins {
            for play in self.referee.narrated(origin, record, Choice::Nothing, Telling::Strict)? {
                let Some(span) = self.referee.obstacle(&play.end)?.filter(|_| beyond(record, &play.events).is_some())
                else {
                    continue;
                };
                let said = match &play.end {
                    End::State(state) => self.forbidding_words(span, state),
                    _ => play.narration.and_then(|mut narration| narration.refusals.pop()?.1),
                };
                let places = self.in_the_way(origin, record, &play.end);
                let is_known =
                    |&place: &PlaceId| origins.iter().all(|(other, _)| other[place as usize] == origin[place as usize]);
                let is_sure = places.iter().all(is_known);
                return Ok(Some(match said {
                    Some(said) if is_sure => said,
                    _ if !is_sure => {
                        format!("it could go wrong, as you do not know {}", self.names(&places, |name, _| name))
                    }
                    _ => self.plain_obstacle(record, &places, origin, &play.end),
                }));
            }
        }
        Ok(None)
    }

    fn forbidding_words(&self, never: Span, state: &[u16]) -> Option<String> {
        let program = &self.puzzle.program;
        let says = program.project.sayings.get(&never)?;
        program.evaluate(Some(state), |evaluator| evaluator.checked(says, Value::string)).ok()
    }

    fn plain_obstacle(&self, record: &Record, places: &[PlaceId], origin: &[u16], end: &End) -> String {
        let program = &self.puzzle.program;
        let (state, verb) = end.state().map_or((origin, "is"), |state| (state, "would be"));
        match (record.call.as_ref().map(|call| call.action.origin), &program.board) {
            (Some(Origin::Placement(at)), Some(board)) => {
                let overlaps = board.placements[at].cells.iter().any(|&(cell, _)| origin[cell as usize] == 1);
                if overlaps { "another piece is in the way" } else { "that piece is on the board already" }.into()
            }
            _ if places.is_empty() => "the rules never allow it".into(),
            _ => {
                let holding =
                    |name, place| format!("{name} {verb} {}", program.plainly(&program.layout.value(state, place)));
                format!("{} {}", if end.state().is_some() { "then" } else { "here" }, self.names(places, holding))
            }
        }
    }

    fn names(&self, places: &[PlaceId], describe: impl Fn(String, PlaceId) -> String) -> String {
        let named =
            places.iter().take(MOST_NAMED).map(|&place| describe(self.puzzle.program.layout.place_name(place), place));
        let mut parts = named.chain((places.len() > MOST_NAMED).then(|| "so on".into())).collect_vec();
        let last = parts.pop().unwrap_or_default();
        if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) }
    }

    /// The places that decide the test which the move fails, read from its compiled form.
    fn in_the_way(&self, origin: &[u16], record: &Record, end: &End) -> Vec<PlaceId> {
        let rules = &self.puzzle.rules;
        let mut evaluator = Evaluator::new(&rules.exprs);
        evaluator.load(end.state().map_or(origin, |state| state));
        let mut deciding = Vec::from_iter(end.state().map(|_| rules.never));
        let mut step = rules
            .moves
            .iter()
            .find(|rule| rule.name == record.text)
            .filter(|_| deciding.is_empty())
            .map(|rule| rule.body);
        while let Some(at) = step.filter(|&at| at != StepId::ILLEGAL) {
            step = match rules.steps[at] {
                Step::Test { condition, then, otherwise } => {
                    deciding = vec![condition];
                    Some(if evaluator.holds(condition) { then } else { otherwise })
                }
                Step::Observe { then, .. } => Some(then),
                _ => None,
            };
        }
        responsible(&rules.exprs, &mut evaluator, deciding)
    }
}

/// The places that are enough to give these expressions their values.
fn responsible(exprs: &Exprs, evaluator: &mut Evaluator, mut waiting: Vec<ExprId>) -> Vec<PlaceId> {
    let mut met = rustc_hash::FxHashSet::default();
    let mut places = Vec::new();
    while let Some(id) = waiting.pop() {
        let value = evaluator.value(id);
        match &exprs[id] {
            _ if !met.insert(id) => {}
            Expr::Place(place) => places.push(*place),
            Expr::Nary(operator @ (Nary::And | Nary::Or), operands) if (value != 0) == (*operator == Nary::Or) => {
                waiting.extend(operands.iter().find(|&&operand| evaluator.holds(operand) == (value != 0)));
            }
            Expr::Select(index, options) => {
                waiting.extend([*index, options[(evaluator.value(*index) - exprs.range(*index).low) as usize]]);
            }
            _ => waiting.extend(exprs.operands(id)),
        }
    }
    places.sort_unstable();
    places
}
