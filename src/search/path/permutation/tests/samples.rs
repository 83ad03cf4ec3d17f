//! Random small permutation puzzles, written straight into the IR, and a plain search to judge answers by.

use std::cmp::Reverse;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BinaryHeap};

use fastrand::Rng;
use itertools::Itertools;

use crate::analysis::symmetry::{Generator, Symmetries};
use crate::diagnostic::{Sources, Span};
use crate::ir::{
    Arrival, Class, Declaration, Evaluator, ExprId, Exprs, Goal, Landing, Move, Origins, Place, Relabelling, Rules,
    State, Step, Steps, Turn,
};
use crate::search::{Answer, Verdict};

pub struct Sample {
    pub rules: Rules,
    pub symmetries: Symmetries,
    pub solved: State,
    layout: Layout,
}

/// The ways in which files describe pieces that twist.
#[derive(Clone, Copy)]
enum Style {
    Stickers,
    Pairs,
    Apart,
}

#[derive(Clone, Copy)]
struct Layout {
    style: Style,
    slots: usize,
    twists: usize,
    /// Whether a last place switches each move between two effects.
    lever: bool,
}

/// For each slot, where its piece comes from and how far it is twisted on the way.
type Shuffle = Vec<(usize, usize)>;

impl Sample {
    pub fn random(rng: &mut Rng) -> Self {
        let twists = rng.usize(1..=3);
        let style = [Style::Stickers, Style::Pairs, Style::Apart][rng.usize(..3)];
        let layout = Layout { style, slots: rng.usize(3..=[7, 5, 4][twists - 1]), twists, lever: rng.usize(..5) == 0 };
        let slots = layout.slots;
        // Turning the ring by `period` slots is a symmetry, if the pieces are renamed to match.
        let period = rng.choice((1..=slots).filter(|&period| slots.is_multiple_of(period)).collect_vec()).unwrap();
        let kinds = if rng.bool() { slots } else { rng.usize(2..=slots) };
        let solved = layout.state(&(0..slots).map(|slot| (slot % kinds, 0)).collect_vec());

        let mut moves = Vec::new();
        let even = rng.bool();
        for _ in 0..rng.usize(1..=2) + usize::from(period == slots) {
            let cases = [layout.shuffle(rng, even), layout.shuffle(rng, even)];
            let cost = [1, 1, 1, 2, 3][rng.usize(..5)];
            let switches = rng.bool();
            let undoable = rng.bool();
            for by in (0..slots).step_by(period) {
                let turned = |case: &Shuffle| {
                    let sources = (0..slots).map(|slot| case[(slot + by) % slots]);
                    layout.relabelling(
                        &sources.map(|(from, twist)| ((from + slots - by) % slots, twist)).collect(),
                        0,
                        1,
                    )
                };
                let cases = cases.each_ref().map(turned);
                moves.extend(undoable.then(|| (cases.each_ref().map(Relabelling::inverse), switches, cost)));
                moves.push((cases, switches, cost));
            }
        }
        let ring = (0..slots).map(|slot| ((slot + slots - period) % slots, 0)).collect();
        let turn = layout.relabelling(&ring, period % kinds, kinds);

        let mut rules = blank_rules(&layout.sizes());
        for ([first, second], switches, cost) in moves {
            let mut writes = writes(&mut rules.exprs, &first);
            if layout.lever {
                let lever = rules.exprs.place(writes.len() as u32 - 1);
                for (write, other) in writes.iter_mut().zip(self::writes(&mut rules.exprs, &second)) {
                    write.1 = rules.exprs.choose(lever, other.1, write.1);
                }
                writes.last_mut().unwrap().1 = if switches { rules.exprs.not(lever) } else { lever };
            }
            add_move(&mut rules, writes, cost);
        }
        let read = if rng.usize(..3) == 0 { rng.usize(1..=solved.len()) } else { solved.len() };
        let mut goal = matches(&mut rules.exprs, &solved[..read]);
        if rng.usize(..4) == 0 {
            let other =
                matches(&mut rules.exprs, &layout.relabelling(&layout.shuffle(rng, false), 0, 1).apply(&solved));
            goal = rules.exprs.or([goal, other]);
        }
        rules.goal = Goal::Bell(goal);
        if rng.usize(..5) == 0 {
            let first = rules.exprs.place(0);
            rules.never = rules.exprs.is(first, solved[layout.state(&[(0, 0)]).len().min(2) - 1].max(1).into());
        }
        // The claim is often false, and the search must notice.
        let generator = Generator {
            claim: 0,
            relabelling: Some(turn),
            moves: Vec::new(),
            items: Vec::new(),
            holds_everywhere: true,
        };
        Self { rules, symmetries: Symmetries { generators: vec![generator], ..Symmetries::default() }, solved, layout }
    }

    /// Taken apart and put together anyhow.
    pub fn reassembled(&self, rng: &mut Rng) -> State {
        let shuffles = (0..3).map(|_| self.layout.relabelling(&self.layout.shuffle(rng, false), 0, 1));
        shuffles.fold(self.solved.clone(), |state, shuffle| shuffle.apply(&state))
    }
}

impl Layout {
    fn sizes(self) -> Vec<usize> {
        let sizes = match self.style {
            Style::Stickers => vec![self.slots * self.twists; self.slots * self.twists],
            Style::Pairs => vec![self.slots * self.twists; self.slots],
            Style::Apart => [vec![self.slots; self.slots], vec![self.twists; self.slots]].concat(),
        };
        sizes.into_iter().chain(self.lever.then_some(2)).collect()
    }

    /// From each slot's piece and twist.
    fn state(self, pieces: &[(usize, usize)]) -> State {
        let face = |&(piece, twist): &(usize, usize), side: usize| piece * self.twists + (twist + side) % self.twists;
        let values: Vec<usize> = match self.style {
            Style::Stickers => {
                pieces.iter().flat_map(|piece| (0..self.twists).map(move |side| face(piece, side))).collect()
            }
            Style::Pairs => pieces.iter().map(|piece| face(piece, 0)).collect(),
            Style::Apart => pieces.iter().map(|piece| piece.0).chain(pieces.iter().map(|piece| piece.1)).collect(),
        };
        values.into_iter().chain(self.lever.then_some(0)).map(|value| value as u16).collect()
    }

    fn shuffle(self, rng: &mut Rng, even: bool) -> Shuffle {
        let mut slots = (0..self.slots).collect_vec();
        rng.shuffle(&mut slots);
        let cycle = &slots[..if even { 3 } else { rng.usize(2..=self.slots) }];
        let mut shuffle = (0..self.slots).map(|slot| (slot, 0)).collect_vec();
        cycle.iter().circular_tuple_windows().for_each(|(&from, &to)| shuffle[to].0 = from);
        shuffle[cycle[0]].1 = rng.usize(..self.twists);
        shuffle[cycle[1]].1 = if even { self.twists - shuffle[cycle[0]].1 } else { 0 };
        shuffle
    }

    /// Also renames the first `kinds` pieces, `by` further round.
    fn relabelling(self, shuffle: &Shuffle, by: usize, kinds: usize) -> Relabelling {
        let twists = self.twists;
        let renamed = |piece: usize| if piece < kinds { (piece + by) % kinds } else { piece };
        let table = |size: usize, image: &dyn Fn(usize) -> usize| (0..size).map(|value| image(value) as u16).collect();
        let faces = |twist: usize| {
            table(self.slots * twists, &|face| renamed(face / twists) * twists + (face + twist) % twists)
        };
        let mut all = Relabelling::identity(self.sizes());
        let mut set =
            |place: usize, source: usize, table| (all.source[place], all.table[place]) = (source as u32, table);
        for (slot, &(from, twist)) in shuffle.iter().enumerate() {
            match self.style {
                Style::Stickers => (0..twists)
                    .for_each(|side| set(slot * twists + side, from * twists + (side + twist) % twists, faces(0))),
                Style::Pairs => set(slot, from, faces(twist)),
                Style::Apart => {
                    set(slot, from, table(self.slots, &renamed));
                    set(self.slots + slot, self.slots + from, table(twists, &|old| (old + twist) % twists));
                }
            }
        }
        all
    }
}

pub fn blank_rules(sizes: &[usize]) -> Rules {
    let place = |(number, &size): (usize, &usize)| Place {
        name: format!("p[{number}]"),
        domain: (0..size).map(|value| value.to_string()).collect(),
        variable: 0,
    };
    let source = Sources::default().add("sample.puz", None, "");
    Rules {
        class: Class::Path,
        logic: Default::default(),
        places: sizes.iter().enumerate().map(place).collect(),
        exprs: Exprs::new(sizes.iter().copied()),
        steps: Steps::default(),
        declarations: vec![Declaration { name: "m".to_owned(), span: Span::new(source.id, 0..0) }],
        moves: Vec::new(),
        families: Vec::new(),
        labels: Vec::new(),
        never: ExprId::FALSE,
        broken: ExprId::FALSE,
        goal: Goal::Bell(ExprId::FALSE),
        claims: Vec::new(),
        origins: Origins::default(),
        solid: None,
    }
}

pub fn writes(exprs: &mut Exprs, relabelling: &Relabelling) -> Vec<(u32, ExprId)> {
    let values = relabelling.source.iter().zip(&relabelling.table);
    (0..).zip(values.map(|(&source, table)| exprs.map(exprs.place(source), |old| table[old as usize].into()))).collect()
}

pub fn add_move(rules: &mut Rules, mut writes: Vec<(u32, ExprId)>, cost: u64) {
    writes.retain(|&(place, value)| value != rules.exprs.place(place));
    let body = rules.steps.add(Step::End(writes.into()));
    rules.moves.push(Move {
        name: format!("m{}", rules.moves.len()),
        declaration: 0,
        power: 1,
        cost,
        body,
        demands: None,
    });
}

/// Whether the first places hold these values.
pub fn matches(exprs: &mut Exprs, values: &[u16]) -> ExprId {
    let tests = values.iter().zip(0..).map(|(&value, place)| exprs.is(exprs.place(place), value.into())).collect_vec();
    exprs.and(tests)
}

pub fn arrival(rules: &Rules, state: &[u16]) -> Arrival {
    let mut evaluator = Evaluator::new(&rules.exprs);
    evaluator.load(state);
    evaluator.arrival(rules)
}

/// `None` if the move ends in a forbidden state.
pub fn play(rules: &Rules, state: &[u16], action: usize) -> Option<State> {
    let mut evaluator = Evaluator::new(&rules.exprs);
    let mut next = None;
    evaluator.load(state);
    evaluator.landings(rules, rules.moves[action].body, &mut |_, landing| next = Some(landing));
    let Some(Landing::State(next)) = next else { return None };
    (arrival(rules, &next) != Arrival::Forbidden).then_some(next)
}

/// The least cost of reaching each state.
pub fn distances(rules: &Rules, start: &[u16], cost: impl Fn(&Move) -> u64) -> BTreeMap<State, u64> {
    let mut found = BTreeMap::new();
    let mut waiting = BinaryHeap::from([(Reverse(0), start.to_vec())]);
    while let Some((Reverse(distance), state)) = waiting.pop() {
        if let Entry::Vacant(entry) = found.entry(state.clone()) {
            for (number, action) in rules.moves.iter().enumerate() {
                waiting.extend(play(rules, &state, number).map(|next| (Reverse(distance + cost(action)), next)));
            }
            entry.insert(distance);
        }
    }
    found
}

pub fn least_cost(rules: &Rules, distances: &BTreeMap<State, u64>) -> Option<u64> {
    distances.iter().filter(|(state, _)| arrival(rules, state) == Arrival::Goal).map(|(_, &cost)| cost).min()
}

/// Replays a solution, checks every claim against the `best` cost, and gives the solution's own.
pub fn judge(rules: &Rules, start: &[u16], answer: &Answer<Vec<Turn>>, best: Option<u64>) -> Option<u64> {
    assert!(answer.lower_bound <= best.unwrap_or(u64::MAX), "{answer:?} but {best:?}");
    match &answer.verdict {
        Verdict::Solved { solution, cost } => {
            let end = solution.iter().fold(start.to_vec(), |state, turn| {
                assert_eq!(arrival(rules, &state), Arrival::Open);
                play(rules, &state, turn.action as usize).expect("a legal move")
            });
            assert_eq!(arrival(rules, &end), Arrival::Goal);
            assert_eq!(*cost, solution.iter().map(|turn| rules.moves[turn.action as usize].cost).sum::<u64>());
            return Some(*cost);
        }
        Verdict::Unsolvable { .. } => assert_eq!(best, None),
        Verdict::Unknown => {}
    }
    None
}
