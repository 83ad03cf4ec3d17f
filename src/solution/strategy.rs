//! A decision graph. Every jump goes forward, so it always ends.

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
    /// The worst-case cost from this step on.
    pub left: u64,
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
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Branch {
    pub when: Vec<String>,
    pub then: Plan,
}
