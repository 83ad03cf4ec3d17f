//! Draws the rules as a graph, with a vertex for each place, value, expression, step and move.
//!
//! Values that are copied or compared with each other lie in one *space*, and are renamed together. Those that are added,
//! ordered or tested are *numbers*, which keep their names. In `require a[0] == b; a[1] = b`, say, the values of `a[0]`,
//! `a[1]` and `b` are one space, and nothing in it tells one from another.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::analysis::UnionFind;
use crate::analysis::automorphism::{Graph, Vertex};
use crate::analysis::group::Permutation;
use crate::ir::{Binary, Expr, ExprId, Goal, Nary, PlaceId, Relabelling, Rules, Step, StepId};
use crate::limits::{Limits, Stop};

/// In vertices and ends of edges.
const LARGEST_GRAPH: usize = 3_000_000;
/// The space of numbers is named by this constant, which is in no other.
const NUMBERS: u32 = ExprId::FALSE.0;

#[derive(Clone, Copy, Hash)]
enum Role {
    Place,
    Value,
    Space,
    Number,
    Table,
    Entry,
    Option,
    Select,
    Binary,
    Nary,
    Alike,
    Write,
    Step,
    Test,
    Move,
    Goal,
    Never,
    Broken,
}

struct Drawing<'d> {
    rules: &'d Rules,
    graph: Graph,
    /// For each expression.
    spaces: Vec<u32>,
    space_vertices: FxHashMap<u32, Vertex>,
    values: FxHashMap<(u32, i64), Vertex>,
    tables: FxHashMap<(u32, u32, i64, &'d [i64]), Vertex>,
    exprs: FxHashMap<ExprId, Vertex>,
    steps: FxHashMap<StepId, Vertex>,
}

/// They generate all the automorphisms that were found, and none is proved.
pub fn automorphisms(rules: &Rules, limits: &Limits) -> Result<Vec<Relabelling>, Stop> {
    let steps = rules.steps.reachable(rules.moves.iter().map(|action| action.body));
    let mut drawing = Drawing::new(rules, &steps);
    let values = drawing.draw_places();
    let points = rules.places.len() + drawing.values.len();
    drawing.join_spaces(&values);
    for &step in &steps {
        limits.check()?;
        drawing.draw_step(step);
        if drawing.graph.size() > LARGEST_GRAPH {
            return Ok(Vec::new());
        }
    }
    drawing.draw_roots();
    let relabelling = |images: &Permutation| {
        let mut relabelling = Relabelling::identity(rules.places.iter().map(|place| place.domain.len()));
        for (source, old) in values.iter().enumerate() {
            let place = images[source] as usize;
            relabelling.source[place] = source as PlaceId;
            let position = |&value: &Vertex| values[place].iter().position(|&new| new == images[value as usize]);
            if !old.is_empty() {
                relabelling.table[place] =
                    old.iter().map(|value| Some(position(value)? as u16)).collect::<Option<_>>()?;
            }
        }
        Some(relabelling).filter(|relabelling| !relabelling.is_identity())
    };
    Ok(drawing.graph.automorphisms(points, limits)?.iter().filter_map(relabelling).collect())
}

/// The space of each expression. A constant is in whichever space uses it.
fn spaces(rules: &Rules, steps: &[StepId]) -> Vec<u32> {
    let exprs = &rules.exprs;
    let mut spaces = UnionFind::new(exprs.len());
    let mut join = |space: u32, id: ExprId| {
        if !matches!(exprs[id], Expr::Const(_)) {
            spaces.union(space, id.0);
        }
    };
    let mut roots = vec![rules.never, rules.broken];
    roots.extend(crate::analysis::goals::condition(rules));
    roots.iter().for_each(|&condition| join(NUMBERS, condition));
    for step in steps.iter().map(|&step| &rules.steps[step]) {
        roots.extend(step.exprs());
        match step {
            Step::End(writes) | Step::Orbit { writes, .. } => {
                writes.iter().for_each(|&(place, value)| join(exprs.place(place).0, value));
            }
            Step::Observe { .. } => {}
            _ => step.exprs().into_iter().for_each(|condition| join(NUMBERS, condition)),
        }
    }
    if let Goal::Known(sight) = &rules.goal {
        roots.extend(&sight.parts);
    }
    for id in exprs.reachable(roots) {
        match &exprs[id] {
            Expr::Relation(..) => unreachable!("only the logic class has relations"),
            Expr::Const(_) | Expr::Place(_) | Expr::Member { .. } | Expr::Table(..) => {}
            Expr::Select(_, options) => options.iter().for_each(|&option| join(id.0, option)),
            Expr::Binary(Binary::Equal, a, b) => {
                join(NUMBERS, id);
                if exprs.as_constant(*a).is_none() {
                    join(a.0, *b);
                }
            }
            Expr::Nary(Nary::First, conditions) => conditions.iter().for_each(|&condition| join(NUMBERS, condition)),
            Expr::Binary(..) | Expr::Nary(..) => exprs.operands(id).chain([id]).for_each(|part| join(NUMBERS, part)),
        }
    }
    let numbers = spaces.find(NUMBERS);
    (0..exprs.len() as u32)
        .map(|id| spaces.find(id))
        .map(|space| if space == numbers { NUMBERS } else { space })
        .collect()
}

impl<'d> Drawing<'d> {
    fn new(rules: &'d Rules, steps: &[StepId]) -> Self {
        Self {
            rules,
            graph: Graph::default(),
            spaces: spaces(rules, steps),
            space_vertices: FxHashMap::default(),
            values: FxHashMap::default(),
            tables: FxHashMap::default(),
            exprs: FxHashMap::default(),
            steps: FxHashMap::default(),
        }
    }

    /// Makes the first vertices: the places, and then their values. Gives those of each place, unless they are numbers.
    fn draw_places(&mut self) -> Vec<Vec<Vertex>> {
        let exprs = &self.rules.exprs;
        let places = (0..self.rules.places.len() as PlaceId).map(|place| exprs.place(place)).collect_vec();
        for &place in &places {
            let vertex = self.graph.vertex((Role::Place, exprs.range(place).high));
            self.exprs.insert(place, vertex);
        }
        let mut values = Vec::new();
        for place in places {
            let space = self.space(place);
            let positions = exprs.range(place).values().filter(|_| space != NUMBERS);
            let vertex = |value| {
                *self.values.entry((space, value)).or_insert_with(|| self.graph.vertex((Role::Value, Role::Place)))
            };
            values.push(positions.map(vertex).collect());
        }
        values
    }

    fn join_spaces(&mut self, values: &[Vec<Vertex>]) {
        for (place, _) in values.iter().enumerate().filter(|(_, values)| !values.is_empty()) {
            let space = self.space_vertex(self.space(self.rules.exprs.place(place as PlaceId)));
            self.graph.edge(place as Vertex, space, Role::Space);
        }
        for ((space, _), value) in self.values.clone().into_iter().sorted() {
            let space = self.space_vertex(space);
            self.graph.edge(value, space, Role::Value);
        }
    }

    fn draw_roots(&mut self) {
        let rules = self.rules;
        for action in &rules.moves {
            let vertex = self.graph.vertex((Role::Move, action.cost));
            self.graph.edge(vertex, self.steps[&action.body], Role::Step);
        }
        let goal = match &rules.goal {
            Goal::Bell(goal) | Goal::Certain(goal) => std::slice::from_ref(goal),
            Goal::Known(sight) => &sight.parts[..],
        };
        for (role, parts) in [(Role::Goal, goal), (Role::Never, &[rules.never]), (Role::Broken, &[rules.broken])] {
            let vertex = self.graph.vertex(role);
            parts.iter().for_each(|&part| self.link(vertex, part, NUMBERS, role));
        }
    }

    /// The steps that follow it must have been drawn.
    fn draw_step(&mut self, id: StepId) {
        let rules = self.rules;
        let step = &rules.steps[id];
        let vertex = self.graph.vertex((Role::Step, std::mem::discriminant(step)));
        self.steps.insert(id, vertex);
        match step {
            Step::Test { .. } => return self.draw_tests(vertex, id),
            Step::End(writes) | Step::Orbit { writes, .. } => {
                for &(place, value) in writes {
                    let write = self.graph.vertex(Role::Write);
                    self.graph.edge(vertex, write, Role::Write);
                    self.graph.edge(write, place, Role::Place);
                    self.link(write, value, self.space(rules.exprs.place(place)), Role::Value);
                }
            }
            Step::Choose { alternatives, .. } | Step::Secret { alternatives } => {
                for alternative in alternatives {
                    let option = self.graph.vertex(Role::Option);
                    self.graph.edge(vertex, option, Role::Option);
                    self.graph.edge(option, self.steps[&alternative.then], Role::Step);
                    self.link(option, alternative.offered, NUMBERS, Role::Test);
                }
                return;
            }
            _ => {
                let parts = step.exprs().into_iter().filter(|&part| rules.exprs.as_constant(part).is_none());
                parts.for_each(|part| self.link(vertex, part, NUMBERS, Role::Value));
            }
        }
        step.successors().for_each(|next| self.graph.edge(vertex, self.steps[&next], Role::Step));
    }

    /// A run of `require`s is one test, whatever their order. Only the first of the run is used by anything.
    fn draw_tests(&mut self, vertex: Vertex, mut id: StepId) {
        while let Step::Test { condition, then, otherwise } = self.rules.steps[id] {
            let conjuncts = self.rules.exprs.conjuncts(condition);
            conjuncts.into_iter().for_each(|part| self.link(vertex, part, NUMBERS, Role::Test));
            let goes_on = matches!(self.rules.steps[then], Step::Test { otherwise: exit, .. } if exit == otherwise);
            if !goes_on {
                self.graph.edge(vertex, self.steps[&then], true);
                self.graph.edge(vertex, self.steps[&otherwise], false);
                return;
            }
            id = then;
        }
    }

    /// Draws an edge to an expression, or if that is a constant, to its value in this space.
    fn link(&mut self, from: Vertex, id: ExprId, space: u32, label: impl std::hash::Hash) {
        let to = match self.rules.exprs[id] {
            Expr::Const(value) => self.value(space, value),
            _ => self.expr(id),
        };
        self.graph.edge(from, to, label);
    }

    fn expr(&mut self, id: ExprId) -> Vertex {
        if let Some(&known) = self.exprs.get(&id) {
            return known;
        }
        let exprs = &self.rules.exprs;
        let vertex = match &exprs[id] {
            Expr::Table(..) => self.graph.vertex(Role::Entry),
            Expr::Binary(operator, ..) => self.graph.vertex((Role::Binary, operator)),
            Expr::Nary(operator, _) => self.graph.vertex((Role::Nary, operator)),
            _ => self.graph.vertex(Role::Select),
        };
        self.exprs.insert(id, vertex);
        match &exprs[id] {
            Expr::Relation(..) => unreachable!("only the logic class has relations"),
            Expr::Const(_) | Expr::Place(_) | Expr::Member { .. } => {}
            Expr::Table(operand, table) => {
                let table = self.table(*operand, self.space(id), table);
                self.graph.edge(vertex, table, Role::Table);
                self.link(vertex, *operand, NUMBERS, Role::Value);
            }
            Expr::Select(index, options) => {
                self.link(vertex, *index, NUMBERS, Role::Select);
                let keys = exprs.range(*index).values();
                keys.zip(options.iter())
                    .for_each(|(key, &option)| self.option(vertex, (self.space(*index), key), option, self.space(id)));
            }
            Expr::Nary(Nary::First, conditions) => {
                (0..)
                    .zip(conditions.iter())
                    .for_each(|(key, &part)| self.option(vertex, (self.space(id), key), part, NUMBERS));
            }
            Expr::Binary(operator, a, b) => {
                let commutes = matches!(operator, Binary::Equal | Binary::Multiply);
                let space = self.space(if exprs.as_constant(*a).is_some() { *b } else { *a });
                self.link(vertex, *a, space, false);
                self.link(vertex, *b, space, !commutes);
            }
            Expr::Nary(operator, operands) => self.draw_operands(vertex, *operator, operands),
        }
        vertex
    }

    /// Things that a conjunction makes equal are drawn as one set, whichever of them it compares. Likewise its negation.
    fn draw_operands(&mut self, vertex: Vertex, operator: Nary, operands: &[ExprId]) {
        let exprs = &self.rules.exprs;
        let equality = |&operand: &ExprId| match (&exprs[exprs.base(operand)], operator) {
            (&Expr::Binary(Binary::Equal, a, b), Nary::And) if exprs.at(operand, 1) == 1 => Ok([a, b]),
            (&Expr::Binary(Binary::Equal, a, b), Nary::Or) if exprs.at(operand, 1) == 0 => Ok([a, b]),
            _ => Err(operand),
        };
        let (pairs, others): (Vec<_>, Vec<_>) = operands.iter().map(equality).partition_result();
        others.into_iter().for_each(|operand| self.link(vertex, operand, NUMBERS, Role::Value));
        let terms = pairs.iter().flatten().copied().sorted().dedup().collect_vec();
        let number = |term: ExprId| terms.partition_point(|&other| other < term) as u32;
        let mut sets = UnionFind::new(terms.len());
        pairs.iter().for_each(|&[a, b]| _ = sets.union(number(a), number(b)));
        for (_, set) in terms.iter().copied().into_group_map_by(|&term| sets.find(number(term))).into_iter().sorted() {
            let alike = self.graph.vertex(Role::Alike);
            self.graph.edge(vertex, alike, Role::Alike);
            let space = set.iter().map(|&term| self.space(term)).max().unwrap_or(NUMBERS);
            set.into_iter().for_each(|term| self.link(alike, term, space, Role::Value));
        }
    }

    /// Draws that the value `key` picks an expression.
    fn option(&mut self, from: Vertex, (key_space, key): (u32, i64), option: ExprId, space: u32) {
        if key_space == NUMBERS {
            return self.link(from, option, space, (Role::Option, key));
        }
        let pair = self.graph.vertex(Role::Option);
        let key = self.value(key_space, key);
        self.graph.edge(from, pair, Role::Option);
        self.graph.edge(pair, key, Role::Select);
        self.link(pair, option, space, Role::Value);
    }

    fn table(&mut self, operand: ExprId, results: u32, table: &'d [i64]) -> Vertex {
        let keys = self.space(operand);
        let low = self.rules.exprs.range(operand).low;
        if let Some(&known) = self.tables.get(&(keys, results, low, table)) {
            return known;
        }
        let is_numeric = (keys, results) == (NUMBERS, NUMBERS);
        let vertex = self.graph.vertex((Role::Table, is_numeric.then_some((low, table))));
        self.tables.insert((keys, results, low, table), vertex);
        for (key, &result) in (low..).zip(table).filter(|_| !is_numeric) {
            let key = self.value(keys, key);
            if results != NUMBERS {
                let entry = self.graph.vertex((Role::Table, Role::Entry));
                let result = self.value(results, result);
                self.graph.edge(vertex, entry, Role::Entry);
                self.graph.edge(entry, key, Role::Select);
                self.graph.edge(entry, result, Role::Value);
            } else if result != 0 {
                self.graph.edge(vertex, key, result);
            }
        }
        vertex
    }

    fn value(&mut self, space: u32, value: i64) -> Vertex {
        if let Some(&known) = self.values.get(&(space, value)) {
            return known;
        }
        let vertex =
            if space == NUMBERS { self.graph.vertex((Role::Number, value)) } else { self.graph.vertex(Role::Value) };
        let space_vertex = self.space_vertex(space);
        self.graph.edge(vertex, space_vertex, Role::Value);
        self.values.insert((space, value), vertex);
        vertex
    }

    fn space(&self, id: ExprId) -> u32 {
        if matches!(self.rules.exprs[id], Expr::Const(_)) { NUMBERS } else { self.spaces[id.0 as usize] }
    }

    fn space_vertex(&mut self, space: u32) -> Vertex {
        *self.space_vertices.entry(space).or_insert_with(|| self.graph.vertex((Role::Space, space == NUMBERS)))
    }
}
