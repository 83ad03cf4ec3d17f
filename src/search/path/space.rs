//! What the searches that any form of state can use need to know of it. They are generic, so their loops are compiled
//! afresh for each form.

/// States, and the steps between them. A step that would be a fault in the puzzle is left out, so running out of steps
/// proves nothing where moves can fault.
pub trait Space: Sync {
    type State: Clone + Send + Sync;
    /// It may carry what was worked out in judging it.
    type Step: Clone + Send + Sync;
    /// What [`LowerBound::undo`] needs.
    type Undo;
    /// Working memory for one thread.
    type Scratch: Default;

    /// What making and judging one step costs, in the meter's units.
    fn step_work(&self) -> u64;

    /// Visits the steps that are worth trying, in a fixed order.
    fn steps(&self, state: &Self::State, scratch: &mut Self::Scratch, visit: impl FnMut(Self::Step));

    fn take(&self, state: &mut Self::State, step: &Self::Step) -> Self::Undo;
}

/// A cost that the rest of a solution cannot be below. A proof rests on it.
pub trait LowerBound: Space {
    /// What judging all the steps from one state costs, in the meter's units.
    fn node_work(&self) -> u64;

    /// It changes whenever the bound does.
    fn version(&self) -> u64;

    /// As [`Space::steps`]. A step whose cost and bound pass `left` may have too low a bound, and must not be taken.
    fn steps_within(&self, state: &Self::State, left: u64, scratch: &mut Self::Scratch, visit: impl FnMut(Self::Step));

    /// Whether states have so many steps that it pays to try the most promising first.
    fn is_bushy(&self) -> bool;

    fn lower_bound(&self, state: &Self::State) -> u64;

    /// The bound for the state that the step leads to.
    fn lower_bound_after(&self, state: &Self::State, step: &Self::Step) -> u64;

    /// Never 0.
    fn cost(&self, step: &Self::Step) -> u64;

    fn is_goal(&self, state: &Self::State) -> bool;

    fn undo(&self, state: &mut Self::State, undo: Self::Undo);
}

/// A guess at which states are nearer the goal. Nothing is proved by it.
pub trait Guide: Space {
    /// A state is not visited again within at least this many steps.
    const MEMORY: usize = usize::MAX;
    /// Whether [`Self::tie_break`] is worth its cost.
    const BREAKS_TIES: bool = false;

    /// For the state that the step leads to. Less is better.
    fn score(&self, state: &Self::State, step: &Self::Step, scratch: &mut Self::Scratch) -> u32;

    fn tie_break(&self, _: &Self::State, _: &mut Self::Scratch) -> u32 {
        0
    }

    /// A hash of the state that the step leads to. States that share one are taken for the same.
    fn fingerprint(&self, state: &Self::State, step: &Self::Step) -> u64;

    /// The last steps of a solution, if they are known from here.
    fn finish(&self, state: &Self::State, fingerprint: u64, scratch: &mut Self::Scratch) -> Option<Vec<Self::Step>>;

    /// How many layers in a row a beam of this width may go without a better score.
    fn patience(&self, width: usize) -> usize;

    /// The memory that one state takes.
    fn state_bytes(&self) -> usize {
        size_of::<Self::State>()
    }
}
