//! The arithmetic of chance, which knows nothing of puzzles: exact fractions, and Markov chains.

pub mod chain;
mod components;
mod number;

pub use components::{Components, dearest};
pub use dashu_int::UBig as Weight;
pub use dashu_ratio::RBig as Fraction;
pub use number::{Number, common_denominator, gcd, scaled};

/// What makes one strategy better than another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Question {
    /// Its cost when an adversary picks the secrets.
    #[default]
    Worst,
    /// Its expected cost when fair chance picks them. It must win with probability 1.
    Average,
    /// Its probability of winning, perhaps without any play costing more than some amount.
    Chance { within: Option<u64> },
}

impl Question {
    /// Searches make a *loss* least: a cost, or the probability of losing. This turns a loss into the figure that the
    /// user asked for, and back.
    pub fn figure(self, loss: &Fraction) -> Fraction {
        if self.is_chance() { Fraction::ONE - loss } else { loss.clone() }
    }

    pub fn is_chance(self) -> bool {
        matches!(self, Self::Chance { .. })
    }

    pub fn within(self) -> Option<u64> {
        if let Self::Chance { within } = self { within } else { None }
    }

    /// The question that is left once this much is spent.
    pub fn after(self, spent: u64) -> Self {
        match self {
            Self::Chance { within } => Self::Chance { within: within.map(|most| most.saturating_sub(spent)) },
            other => other,
        }
    }
}
