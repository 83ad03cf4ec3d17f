//! Guesses what is left to do by solving the relaxation greedily, as the planner FF does (Hoffmann and Nebel). It is no bound.

use super::{GOAL, Relaxation, UNREACHED, Workspace};

impl Relaxation {
    /// How many moves a relaxed solution takes. `None` for a dead end.
    pub fn estimate(&self, state: &[u16], workspace: &mut Workspace) -> Option<u32> {
        self.begin(workspace);
        self.spread(state, true, workspace);
        let Workspace { costs, supporters, progress, marks, stack, .. } = workspace;
        if costs[GOAL as usize] == UNREACHED {
            return None;
        }
        marks.clear();
        marks.resize(costs.len(), 0);
        let mut moves = 0;
        stack.push(GOAL);
        while let Some(wanted) = stack.pop().map(|wanted| wanted as usize) {
            if costs[wanted] > 0 && std::mem::replace(&mut marks[wanted], 1) == 0 {
                let supporter = supporters[wanted] as usize;
                moves += u32::from(std::mem::take(&mut progress[supporter].cost) > 0);
                stack.extend(&self.operators[supporter].needs);
            }
        }
        Some(moves)
    }
}
