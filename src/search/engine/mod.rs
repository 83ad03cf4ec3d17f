//! How methods share a search.
//!
//! A backend draws up a [`Plan`]: the [`Method`]s that what is known of the puzzle licenses, and for each other method
//! the obstacle. `solve` runs that plan and `explain` prints it. The methods take turns against one [`Meter`], and
//! improve one [`Incumbent`].

mod explanation;
mod incumbent;
mod journal;
mod meter;
mod plan;
mod schedule;
#[cfg(test)]
mod tests;

pub use explanation::{Account, Admission, Explanation, Refusal};
pub use incumbent::Incumbent;
pub use journal::{Bookmark, Journal, Standing};
pub use meter::{End, Meter};
pub use plan::{MethodRun, Pace, Plan, Role};

use crate::limits::Stop;

/// One way to attack one start. `T` is the tables that a backend's methods share and keep from start to start, and
/// `S` is its form of solution.
pub trait Method<T, S> {
    /// Goes on from where the last turn ended. [`End::OutOfWork`] asks for another turn; work that was not spent is
    /// added to that one, so a method may wait for a step that it cannot pause. `Ok` and [`End::OutOfRoom`] retire the
    /// method, and the rest go on.
    fn turn(&mut self, tables: &mut T, meter: &mut Meter<'_>, best: &mut Incumbent<S>) -> Result<(), End>;

    /// What it does and why it applies, in a puzzler's words.
    fn account(&self, tables: &mut T) -> Result<Account, Stop>;
}
