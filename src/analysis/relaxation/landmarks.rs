//! A lower bound from *landmarks*: sets of moves, one of which every solution must use (Helmert and Domshlak's LM-cut).
//!
//! Join each operator's dearest need to what it gives. The operators that lead from the side of the state into what reaches the
//! goal for free are a landmark. The least of their costs is added to the bound and taken off them all, and so on until the
//! goal is free. If two errands each need a trip of their own, the first round finds one trip and the second the other.

use super::{GOAL, Relaxation, UNREACHED, Workspace};

/// In propositions that operators name. The landmarks that were found by then are a bound too.
const MOST_WORK: usize = 1 << 21;
const NEAR_GOAL: u8 = 1;
const NEAR_STATE: u8 = 2;

impl Relaxation {
    /// `None` for a dead end.
    pub fn bound(&self, state: &[u16], workspace: &mut Workspace) -> Option<u64> {
        self.begin(workspace);
        let mut bound = 0;
        for _ in 0..MOST_WORK / self.size.max(1) {
            self.spread(state, false, workspace);
            match workspace.costs[GOAL as usize] {
                UNREACHED => return None,
                0 => break,
                _ => {}
            }
            self.mark_goal_zone(workspace);
            self.find_cut(state, workspace);
            let Workspace { chosen, progress, .. } = workspace;
            let least =
                chosen.iter().map(|&operator| progress[operator as usize].cost).min().expect("the goal was reached");
            chosen.drain(..).for_each(|operator| progress[operator as usize].cost -= least);
            bound += u64::from(least);
        }
        Some(bound)
    }

    fn mark_goal_zone(&self, Workspace { marks, progress, stack, .. }: &mut Workspace) {
        marks.clear();
        marks.resize(self.users.len(), 0);
        stack.push(GOAL);
        while let Some(proposition) = stack.pop().map(|proposition| proposition as usize) {
            if std::mem::replace(&mut marks[proposition], NEAR_GOAL) == 0 {
                let givers = self.givers[proposition].iter().map(|&giver| progress[giver as usize]);
                stack.extend(givers.filter(|giver| giver.cost == 0 && giver.awaited == 0).map(|giver| giver.dearest));
            }
        }
    }

    fn find_cut(&self, state: &[u16], Workspace { marks, progress, stack, chosen, .. }: &mut Workspace) {
        stack.extend(self.holding(state).inspect(|&proposition| marks[proposition as usize] = NEAR_STATE));
        while let Some(proposition) = stack.pop() {
            let is_joined =
                |&&user: &&u32| progress[user as usize].awaited == 0 && progress[user as usize].dearest == proposition;
            for &user in self.users[proposition as usize].iter().filter(is_joined) {
                let gives = &self.operators[user as usize].gives;
                chosen.extend(gives.iter().any(|&given| marks[given as usize] == NEAR_GOAL).then_some(user));
                for &given in gives {
                    if marks[given as usize] == 0 {
                        marks[given as usize] = NEAR_STATE;
                        stack.push(given);
                    }
                }
            }
        }
    }
}
