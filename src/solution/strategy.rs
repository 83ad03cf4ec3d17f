//! A decision graph. Against an adversary every jump goes forward, so it always ends.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Strategy {
    /// What to do about whatever the `start` block observes.
    pub start: Plan,
    pub steps: Vec<StrategyStep>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StrategyStep {
    /// The move, without choices.
    pub action: String,
    /// The worst-case cost from this step on, if that has a bound.
    pub left: Option<u64>,
    pub then: Plan,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Plan {
    /// Waits for the next observation. A missing one is the empty string.
    See {
        branches: Vec<Branch>,
        otherwise: Option<Box<Plan>>,
    },
    /// Waits for the next `choose`, ignoring observations on the way.
    Choose {
        value: String,
        then: Box<Plan>,
    },
    /// Goes on with this index into `steps`, which users see counted from 1.
    Go(usize),
    Done {
        answer: Option<String>,
    },
    /// If the move has not won, the play is lost.
    GiveUp,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Branch {
    pub when: Vec<String>,
    pub then: Plan,
}

/// What a `See` plan sees when this `choose` asks before anything is observed.
pub fn asked(site: u32) -> String {
    format!("asked {site}")
}

impl Strategy {
    /// The moves with their choices, if the strategy never branches.
    pub fn as_moves(&self) -> Option<Vec<String>> {
        let mut moves = Vec::new();
        let (_, mut end) = self.start.unbranched()?;
        while let Plan::Go(next) = end {
            let step = self.steps.get(*next).filter(|_| moves.len() < self.steps.len())?;
            let choices;
            (choices, end) = step.then.unbranched()?;
            moves.push(if choices.is_empty() {
                step.action.clone()
            } else {
                format!("{}[{}]", step.action, choices.join(", "))
            });
        }
        (*end != Plan::GiveUp).then_some(moves)
    }

    /// The first version of the format that can hold it: 2 if it goes back or gives up.
    pub fn format_version(&self) -> u64 {
        let mut is_plain = true;
        for (next, plan) in [&self.start].into_iter().chain(self.steps.iter().map(|step| &step.then)).enumerate() {
            plan.for_each_end(&mut |end| {
                is_plain &= !matches!(*end, Plan::Go(step) if step < next) && *end != Plan::GiveUp
            });
        }
        if is_plain { 1 } else { 2 }
    }
}

impl Plan {
    /// The branch of a `See` for the first of these that has one, or else for `else`.
    pub fn branch(&self, observations: &[&str]) -> Option<&Self> {
        let Self::See { branches, otherwise } = self else { return None };
        let listing = |seen: &&str| branches.iter().find(|branch| branch.when.iter().any(|when| when == seen));
        observations.iter().find_map(listing).map(|branch| &branch.then).or(otherwise.as_deref())
    }

    /// The same plan, with each step that it goes to renumbered.
    pub fn renumbered(&self, number: &mut impl FnMut(usize) -> usize) -> Self {
        match self {
            Self::See { branches, otherwise } => {
                let branch =
                    |Branch { when, then }: &Branch| Branch { when: when.clone(), then: then.renumbered(number) };
                let branches = branches.iter().map(branch).collect();
                Self::See { branches, otherwise: otherwise.as_ref().map(|plan| Box::new(plan.renumbered(number))) }
            }
            Self::Choose { value, then } => {
                Self::Choose { value: value.clone(), then: Box::new(then.renumbered(number)) }
            }
            Self::Go(step) => Self::Go(number(*step)),
            end => end.clone(),
        }
    }

    /// Calls `visit` with each `Go`, `Done` and `GiveUp`, in the order in which they are written.
    pub fn for_each_end<'a>(&'a self, visit: &mut impl FnMut(&'a Plan)) {
        match self {
            Self::See { branches, otherwise } => {
                let plans = branches.iter().map(|branch| &branch.then).chain(otherwise.as_deref());
                plans.for_each(|plan| plan.for_each_end(visit));
            }
            Self::Choose { then, .. } => then.for_each_end(visit),
            end => visit(end),
        }
    }

    /// The choices on the way and the end, if there is only one way.
    fn unbranched(&self) -> Option<(Vec<&str>, &Plan)> {
        let mut choices = Vec::new();
        let mut plan = self;
        loop {
            match plan {
                Self::See { .. } => return None,
                Self::Choose { value, then } => {
                    choices.push(value.as_str());
                    plan = then;
                }
                end => return Some((choices, end)),
            }
        }
    }
}
