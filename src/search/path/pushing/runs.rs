//! Everywhere that one token can be pushed to while the others stay still.

use smallvec::SmallVec;

use super::cuts::Cuts;
use crate::analysis::pushing::{Cell, Floor, Push};

#[derive(Default)]
pub struct Runs {
    pub cuts: Cuts,
    /// In order of their numbers of pushes.
    pub arrivals: Vec<Arrival>,
    /// For each cell, the leaders that it has been reached with.
    seen: Vec<SmallVec<[Cell; 4]>>,
}

#[derive(Clone, Copy)]
pub struct Arrival {
    pub push: Push,
    /// Of the walker's region afterwards.
    pub leader: Cell,
    /// Of all the pushes of the run.
    pub cost: u64,
    previous: Option<u32>,
}

impl Runs {
    /// Begins with these pushes of one token, which must be possible.
    pub fn begin(&mut self, floor: &Floor, is_held: &mut [bool], pushes: &[Push]) {
        let token = pushes[0].from as usize;
        is_held[token] = false;
        self.cuts.survey(floor, is_held);
        is_held[token] = true;
        let arrival = |&push: &Push| Arrival {
            push,
            leader: self.cuts.leader(floor, push.to, push.end),
            cost: push.cost.into(),
            previous: None,
        };
        self.arrivals.clear();
        self.arrivals.extend(pushes.iter().map(arrival));
    }

    /// Goes on from those, by any pushes that are possible and wanted.
    pub fn extend(&mut self, floor: &Floor, is_held: &[bool], is_wanted: impl Fn(&Push) -> bool) {
        let Self { cuts, arrivals, seen } = self;
        let token = arrivals[0].push.from;
        let is_free = |cell: Cell| cell == token || !is_held[cell as usize];
        seen.resize(floor.cells(), SmallVec::new());
        arrivals.iter().for_each(|arrival| seen[arrival.push.to as usize].push(arrival.leader));
        let mut next = 0;
        while let Some(&Arrival { push: last, leader: region, cost, .. }) = arrivals.get(next) {
            for &push in &floor.pushes[last.to as usize] {
                if !is_free(push.to) || !is_free(push.end) || cuts.leader(floor, last.to, push.stand) != region {
                    continue;
                }
                let leader = cuts.leader(floor, push.to, push.end);
                if !seen[push.to as usize].contains(&leader) && is_wanted(&push) {
                    seen[push.to as usize].push(leader);
                    arrivals.push(Arrival {
                        push,
                        leader,
                        cost: cost + u64::from(push.cost),
                        previous: Some(next as u32),
                    });
                }
            }
            next += 1;
        }
        arrivals.iter().for_each(|arrival| seen[arrival.push.to as usize].clear());
    }

    /// The pushes of a run, last first.
    pub fn trail(&self, last: &Arrival) -> impl Iterator<Item = Push> {
        let arrivals = std::iter::successors(Some(*last), |arrival| Some(self.arrivals[arrival.previous? as usize]));
        arrivals.map(|arrival| arrival.push)
    }
}

/// The pushes of the token on this cell that are possible if the walker can get to the cells that `can_stand` accepts.
pub fn possible<'p>(
    floor: &'p Floor,
    is_held: &'p [bool],
    token: Cell,
    can_stand: impl Fn(Cell) -> bool + 'p,
) -> impl Iterator<Item = Push> + 'p {
    let is_free = move |cell: Cell| cell == token || !is_held[cell as usize];
    floor.pushes[token as usize]
        .iter()
        .copied()
        .filter(move |push| can_stand(push.stand) && is_free(push.to) && is_free(push.end))
}
