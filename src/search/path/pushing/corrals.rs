//! A *corral* is a region that tokens shut the walker out of. It shows dead ends, and pushes that may as well come first.
//!
//! Say that one of the tokens of its fence must move some time, and that whichever moves first can only go inwards, by a push
//! that is possible now. Then that push gets in the way of nothing that might come before it, so only such pushes need be
//! tried. If there is none, the position is lost. The fence grows by whatever keeps a push from being possible now.

use super::distances::Distances;
use super::flood::Flood;
use crate::analysis::pushing::{Cell, Floor, Push};

/// A position, with what the walker can reach.
#[derive(Clone, Copy)]
pub struct Scene<'s> {
    pub floor: &'s Floor,
    pub distances: &'s Distances,
    pub is_held: &'s [bool],
    pub reach: &'s Flood,
}

#[derive(Default)]
pub struct Corral {
    pub inside: Flood,
    pub fence: Vec<Cell>,
}

impl Corral {
    /// The region of this free cell, with the tokens beside it.
    pub fn enclose(&mut self, scene: Scene<'_>, cell: Cell) {
        self.inside.clear(scene.floor);
        self.fence.clear();
        self.add(scene, cell);
    }

    /// Takes in the token on a cell, or else its region.
    pub fn add(&mut self, Scene { floor, is_held, .. }: Scene<'_>, cell: Cell) {
        let mut add_token = |cell: Cell| {
            if is_held[cell as usize] && !self.fence.contains(&cell) {
                self.fence.push(cell);
            }
        };
        if is_held[cell as usize] {
            return add_token(cell);
        }
        let region = self.inside.extend(floor, is_held, cell);
        region.iter().flat_map(|&cell| &floor.neighbours[cell as usize]).copied().for_each(add_token);
    }

    /// Says whether some cheapest solution begins with one of the pushes that it gives, if walking is free.
    pub fn first_pushes(&mut self, scene: Scene<'_>, pushes: &mut Vec<Push>) -> bool {
        let Scene { floor, distances, is_held, reach } = scene;
        pushes.clear();
        let mut next = 0;
        while let Some(&token) = self.fence.get(next) {
            for push in floor.pushes[token as usize].iter().filter(|push| distances.allows(floor, push)) {
                let blocked = [push.to, push.end].into_iter().find(|&cell| cell != token && is_held[cell as usize]);
                match blocked {
                    Some(cell) if self.fence.contains(&cell) => {}
                    _ if !reach.has(push.stand) => self.add(scene, push.stand),
                    Some(cell) => self.add(scene, cell),
                    None if reach.has(push.to) || ![token, push.stand].contains(&push.end) => return false,
                    None => {
                        self.add(scene, push.to);
                        pushes.push(*push);
                    }
                }
            }
            next += 1;
        }
        let is_inside = |home: &Vec<Cell>| home.iter().all(|&cell| self.inside.has(cell));
        self.fence.iter().any(|&token| !distances.is_home(token)) || floor.homes.iter().any(is_inside)
    }
}
