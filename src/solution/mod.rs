//! Answers as users store them. They hold only text in `.puz` notation, so that the search that writes one and the
//! interpreter that checks it share nothing else.

mod strategy;

pub use strategy::{Branch, Plan, Strategy, StrategyStep};
