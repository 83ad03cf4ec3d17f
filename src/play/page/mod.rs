//! The game as a page: what it may ask, and what it is shown. `assets` has the page itself, which holds no rules.

mod action;
mod palette;
mod session;
mod table;
mod view;

pub use action::Action;
pub use session::Session;
