//! Small random cover problems with a planted symmetry, and their solutions by brute force.

use std::collections::BTreeSet;
use std::sync::Arc;

use fastrand::Rng;
use itertools::Itertools;

use crate::analysis::symmetry::{Generator, Symmetries};
use crate::ir::*;

/// Brute force gives up after this many multisets.
const MOST_MULTISETS: usize = 30_000;

pub struct Case {
    pub rules: Rules,
    pub symmetries: Symmetries,
    pub start: State,
}

/// Places come in rows, and the symmetries permute the columns. Each row is of one kind.
#[derive(Clone)]
struct Row {
    places: Vec<PlaceId>,
    is_coloured: bool,
    /// The positions that the goal allows.
    allowed: Vec<i64>,
}

impl Case {
    pub fn new(rng: &mut Rng) -> Self {
        let width = rng.usize(1..=4);
        let is_plain = rng.u8(..3) == 0;
        let mut places = Vec::new();
        let rows = (0..rng.u32(2..=if width == 1 { 9 } else { 4 })).map(|variable| {
            let (is_coloured, allowed) = random_kind(rng, is_plain);
            let domain: Arc<[String]> = (0..allowed.len()).map(|value| value.to_string()).collect();
            let first = places.len();
            let size = if rng.u8(..4) == 0 { 1 } else { width };
            places.extend((0..size).map(|i| Place {
                name: format!("p{variable}[{i}]"),
                domain: domain.clone(),
                variable,
            }));
            Row { places: (first as u32..places.len() as u32).collect(), is_coloured, allowed }
        });
        let rows = rows.collect_vec();
        let generators = random_symmetries(rng, &rows, &places, width);
        let (moves, images) = random_moves(rng, &rows, &generators, is_plain);
        let mut exprs = Exprs::new(places.iter().map(|place| place.domain.len()));
        let goal = random_goal(rng, &rows, &mut exprs, is_plain);
        let start = places.iter().map(|_| (rng.u8(..24) == 0).into()).collect();
        let generators = generators.into_iter().zip(images).map(|(relabelling, moves)| Generator {
            claim: 0,
            relabelling: Some(relabelling),
            moves,
            items: Vec::new(),
            holds_everywhere: true,
        });
        let rules = Rules {
            class: Class::Cover,
            logic: Default::default(),
            places,
            exprs,
            steps: Steps::default(),
            declarations: Vec::new(),
            moves,
            families: Vec::new(),
            labels: Vec::new(),
            never: ExprId::FALSE,
            broken: ExprId::FALSE,
            goal: Goal::Bell(goal),
            claims: Vec::new(),
            origins: Origins::default(),
            solid: None,
        };
        Self { rules, symmetries: Symmetries { generators: generators.collect(), ..Symmetries::default() }, start }
    }

    /// Nothing if there are too many legal multisets to try.
    pub fn solutions(&self) -> Option<BTreeSet<Vec<MoveId>>> {
        let mut evaluator = Evaluator::new(&self.rules.exprs);
        let mut solutions = BTreeSet::new();
        let mut pending = vec![(self.start.clone(), Vec::new())];
        for _ in 0..MOST_MULTISETS {
            let Some((state, moves)) = pending.pop() else { return Some(solutions) };
            evaluator.load(&state);
            if evaluator.arrival(&self.rules) == Arrival::Goal {
                solutions.insert(moves.clone());
            }
            for action in moves.last().copied().unwrap_or(0)..self.rules.moves.len() as MoveId {
                let demands = self.rules.moves[action as usize].demands.as_ref().unwrap();
                if !(demands.takes.is_empty() && moves.contains(&action)) {
                    pending.extend(self.after(&state, demands).map(|next| (next, [&moves[..], &[action]].concat())));
                }
            }
        }
        None
    }

    /// How each symmetry that fixes the start moves the moves.
    pub fn group(&self) -> Vec<Vec<MoveId>> {
        let identity = Relabelling::identity(self.rules.places.iter().map(|place| place.domain.len()));
        let mut elements = vec![(identity, (0..self.rules.moves.len() as MoveId).collect_vec())];
        let mut next = 0;
        while let Some((relabelling, moves)) = elements.get(next).cloned() {
            for generator in &self.symmetries.generators {
                let moves = moves.iter().map(|&action| generator.moves[action as usize]).collect();
                let product = (relabelling.then(generator.relabelling.as_ref().unwrap()), moves);
                if !elements.contains(&product) {
                    elements.push(product);
                }
            }
            next += 1;
        }
        elements.into_iter().filter(|(map, _)| map.apply(&self.start) == self.start).map(|(_, moves)| moves).collect()
    }

    fn after(&self, state: &[u16], demands: &Demands) -> Option<State> {
        let size = |place| self.rules.domain_size(place) as u16;
        if demands.takes.iter().any(|&place| state[place as usize] + 1 == size(place)) {
            return None;
        }
        let mut state = state.to_vec();
        for &place in &demands.takes {
            state[place as usize] = Some(state[place as usize] + 1).filter(|&next| next < size(place))?;
        }
        for &(place, colour) in &demands.agrees {
            state[place as usize] = [0, colour].contains(&state[place as usize]).then_some(colour)?;
        }
        Some(state)
    }
}

fn random_kind(rng: &mut Rng, is_plain: bool) -> (bool, Vec<i64>) {
    match rng.u8(..if is_plain { 7 } else { 14 }) {
        0..=4 => (false, vec![0, 1]),
        5..=7 => (false, vec![1, 1]),
        8..=10 => (false, (0..rng.u8(3..=4)).map(|_| rng.i64(0..=1)).chain([1]).skip(1).collect()),
        11 | 12 => (true, vec![1, 1, 1]),
        _ => (true, vec![0, 1, 1]),
    }
}

/// Some of: a turn of the columns, their mirror, an exchange of two of them, and an exchange of the colours.
fn random_symmetries(rng: &mut Rng, rows: &[Row], places: &[Place], width: usize) -> Vec<Relabelling> {
    let relabelling = |kind: u8| {
        let mut relabelling = Relabelling::identity(places.iter().map(|place| place.domain.len()));
        for row in rows {
            for (column, &place) in row.places.iter().enumerate() {
                let source = [column + 1, width - 1 - column, column ^ usize::from(column < 2), column][kind as usize];
                relabelling.source[place as usize] = row.places[source % row.places.len()];
                if kind == 3 && row.is_coloured {
                    relabelling.table[place as usize] = [0, 2, 1].into();
                }
            }
        }
        relabelling
    };
    (0..4).filter(|_| rng.bool()).map(relabelling).collect()
}

/// The moves, and the image of each under each generator. Some have equal effects.
fn random_moves(
    rng: &mut Rng,
    rows: &[Row],
    generators: &[Relabelling],
    is_plain: bool,
) -> (Vec<Move>, Vec<Vec<MoveId>>) {
    let mut moves = Vec::<Move>::new();
    let mut images = vec![Vec::new(); generators.len()];
    let is_crowded = rng.u8(..12) == 0;
    let dearest = rng.choice([0, 1, 3, 20, 1 << 40]).unwrap();
    let wanted = if is_crowded { rng.usize(100..700) } else { rng.usize(1..30) };
    while moves.len() < wanted {
        let mut demands = Demands::default();
        let fewest = if is_crowded { 4 } else { is_plain.into() };
        for _ in 0..rng.u8(1..=3) + fewest - u8::from(rng.u8(..8) == 0) {
            let row = &rows[rng.usize(..rows.len())];
            let place = row.places[rng.usize(..row.places.len())];
            if row.is_coloured {
                demands.agrees.push((place, rng.u16(1..=2)));
            } else if !demands.takes.contains(&place) || rng.u8(..4) == 0 {
                demands.takes.push(place);
            }
        }
        let mut orbit = vec![image(&demands, None)];
        let mut next = 0;
        while let Some(demands) = orbit.get(next).cloned() {
            for (generator, images) in generators.iter().zip(&mut images) {
                let moved = image(&demands, Some(&generator.inverse()));
                if !orbit.contains(&moved) {
                    orbit.push(moved.clone());
                }
                images.push((moves.len() + orbit.iter().position(|other| *other == moved).unwrap()) as MoveId);
            }
            next += 1;
        }
        let cost = if dearest == 0 { 1 } else { rng.u64(0..=dearest) };
        for demands in orbit {
            let name = format!("m{}", moves.len());
            moves.push(Move { name, declaration: 0, power: 1, cost, body: StepId::ILLEGAL, demands: Some(demands) });
        }
    }
    (moves, images)
}

/// In normal form. `inverse` says where each place goes; the tables here are their own inverses.
fn image(demands: &Demands, inverse: Option<&Relabelling>) -> Demands {
    let place = |place: PlaceId| inverse.map_or(place, |inverse| inverse.source[place as usize]);
    let colour =
        |at: PlaceId, colour: u16| inverse.map_or(colour, |inverse| inverse.table[at as usize][colour as usize]);
    Demands {
        takes: demands.takes.iter().map(|&at| place(at)).sorted().collect(),
        agrees: demands.agrees.iter().map(|&(at, value)| (place(at), colour(at, value))).sorted().dedup().collect(),
    }
}

fn random_goal(rng: &mut Rng, rows: &[Row], exprs: &mut Exprs, is_plain: bool) -> ExprId {
    let each = |exprs: &mut Exprs, row: &Row, function: &dyn Fn(i64) -> i64| {
        row.places.iter().map(|&place| exprs.map(exprs.place(place), function)).collect_vec()
    };
    let mut conjuncts = Vec::new();
    for row in rows {
        conjuncts.extend(each(exprs, row, &|position| row.allowed[position as usize]));
    }
    while !is_plain && rng.u8(..3) == 0 {
        let [row, other] = [(); 2].map(|()| &rows[rng.usize(..rows.len())]);
        let weight = rng.i64(-2..=2);
        let limit = exprs.constant(rng.i64(-3..=4));
        let terms = each(exprs, row, &|position| weight * if row.is_coloured { position.min(1) } else { position });
        let changed = each(exprs, other, &|p| (p > 0).into());
        let unchanged = each(exprs, other, &|p| (p == 0).into());
        let sum = exprs.nary(Nary::Sum, terms);
        let count = exprs.nary(Nary::Sum, changed.clone());
        conjuncts.push(match rng.u8(..7) {
            0 => exprs.or(changed),
            1 => exprs.or(unchanged),
            2 => exprs.equal(sum, limit),
            3 => exprs.binary(Binary::Less, sum, limit),
            4 => exprs.binary(Binary::Less, limit, sum),
            5 => exprs.equal(sum, count),
            _ => {
                let either = [exprs.and(changed), exprs.binary(Binary::Less, count, sum)];
                exprs.or(either)
            }
        });
    }
    exprs.and(conjuncts)
}
