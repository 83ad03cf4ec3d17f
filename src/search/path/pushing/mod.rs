//! The searches for a walker that pushes things. The states that walking joins are one *position*, and a step is a push.

mod astar;
mod clusters;
mod corrals;
mod cuts;
mod distances;
mod expander;
mod finder;
mod flood;
mod frozen;
mod order;
mod runs;

#[cfg(test)]
mod tests;
mod turns;

pub use astar::PushingAStar;
pub use finder::PushingFinder;

use super::UNLICENSED;
