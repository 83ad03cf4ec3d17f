//! A step's plan with its values worked out, and how the events of a play lead through it.

use rustc_hash::FxHashMap;

use crate::diagnostic::{Code, Diagnostic, Failure};
use crate::meaning::Value;
use crate::reference::{Choice, Event, Notation};
use crate::solution::{Branch, Plan, Written, asked};

pub(super) enum Rule {
    See {
        by_observation: FxHashMap<String, usize>,
        branches: Vec<Rule>,
        otherwise: Option<Box<Rule>>,
    },
    Choose(Value, Box<Rule>),
    /// The number that the plan's `Go` held.
    Exit(u32),
    Done(Option<Value>),
    GiveUp,
}

/// The plan with its jumps numbered from 0, and the step that each leads to. Steps that differ only in where they
/// lead then have equal plans.
pub(super) fn with_exits(plan: &Plan, targets: &mut Vec<usize>) -> Plan {
    plan.renumbered(&mut |step| {
        targets.push(step);
        targets.len() - 1
    })
}

impl Rule {
    pub fn new(plan: &Plan, written: &Written, notation: &mut Notation<'_>) -> Result<Self, Failure> {
        let span = |text: &String| written.spans.get(text).copied();
        Ok(match plan {
            Plan::See { branches, otherwise } => {
                let mut by_observation = FxHashMap::default();
                let mut rules = Vec::new();
                for Branch { when, then } in branches {
                    for text in when {
                        let is_plain = text.is_empty() || text.starts_with("asked ");
                        let seen = if is_plain { text.clone() } else { notation.observation(text, span(text))? };
                        if by_observation.insert(seen, rules.len()).is_some_and(|other| other != rules.len()) {
                            let error = Diagnostic::new(Code::WrongSolution, "one observation has two branches");
                            return Err(error
                                .maybe_label(span(text), "this is the same value as an earlier one")
                                .into());
                        }
                    }
                    rules.push(Self::new(then, written, notation)?);
                }
                let otherwise = otherwise.as_ref().map(|plan| Self::new(plan, written, notation)).transpose()?;
                Self::See { by_observation, branches: rules, otherwise: otherwise.map(Box::new) }
            }
            Plan::Choose { value, then } => {
                Self::Choose(notation.value(value, span(value))?, Box::new(Self::new(then, written, notation)?))
            }
            Plan::GiveUp => Self::GiveUp,
            Plan::Go(exit) => Self::Exit(*exit as u32),
            Plan::Done { answer } => {
                Self::Done(answer.as_ref().map(|text| notation.value(text, span(text))).transpose()?)
            }
        })
    }

    /// The answer to a `choose` that asks after these events.
    pub fn choice(&self, events: &[Event], site: u32) -> Choice {
        match self.after(events).map(|rule| rule.when_asked(site)) {
            Ok(Self::Choose(value, _)) => Choice::This(value.clone()),
            _ => Choice::Nothing,
        }
    }

    /// The `Exit`, `Done` or `GiveUp` that a whole move with these events reaches, or what is wrong with the plan.
    pub fn end(&self, events: &[Event]) -> Result<&Self, String> {
        let mut rule = self.after(events)?;
        while let Self::See { .. } = rule {
            rule = rule.branch(&[""]).ok_or("there is no branch for seeing nothing")?;
        }
        match rule {
            Self::Choose(value, _) => Err(format!("nothing asks for the choice `{value}`")),
            end => Ok(end),
        }
    }

    /// What is left of the plan after these events.
    pub fn after(&self, events: &[Event]) -> Result<&Self, String> {
        events.iter().try_fold(self, |rule, event| match (event, rule) {
            (Event::Saw(seen), Self::See { .. }) => {
                // A person may well write `see nothing` for an enum member of that name.
                let spellings = [seen.as_str(), if seen == "nothing" { "" } else { seen }];
                rule.branch(&spellings).ok_or_else(|| format!("there is no branch for seeing `{seen}`"))
            }
            (Event::Chose { site, .. }, _) => match rule.when_asked(*site) {
                Self::Choose(_, then) => Ok(&**then),
                other => Ok(other),
            },
            _ => Ok(rule),
        })
    }

    /// A plan that waits for an observation may meet a `choose` first, which is something to see too.
    fn when_asked(&self, site: u32) -> &Self {
        let mut rule = self;
        while let Self::See { .. } = rule
            && let Some(branch) = rule.branch(&[&asked(site), ""])
        {
            rule = branch;
        }
        rule
    }

    /// The branch for the first of these that has one, or else for `else`.
    fn branch(&self, observations: &[&str]) -> Option<&Self> {
        let Self::See { by_observation, branches, otherwise } = self else { return None };
        let listed = observations.iter().find_map(|&seen| by_observation.get(seen));
        listed.map(|&branch| &branches[branch]).or(otherwise.as_deref())
    }
}
