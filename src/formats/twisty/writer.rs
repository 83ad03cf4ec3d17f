//! Writes a definition as `.puz`: a variable for each set, whose places hold a piece, or a piece and its twist.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::transformation::Transformation;
use super::{Definition, Set, Turn, is_rotation};
use crate::formats::page::{Names, Page, list, name, string};

/// What turns that are not searched are called, before their own names.
pub const SCRAMBLE_PREFIX: &str = "scramble_";

/// For each set and piece: the piece that it is renamed to, and the twist added.
type Renaming = Vec<BTreeMap<usize, (usize, usize)>>;

/// Past this size a rotation is taken as a generator without looking whether the others give it.
const SMALL_GROUP: usize = 240;

pub fn variable_name(set: &str) -> String {
    let name = name(set, "SET");
    let is_taken = ["half_turns", "slots", "slot", "by", "times", "names", "piece", "twist"].contains(&name.as_str());
    if is_taken { format!("{name}_set") } else { name }
}

impl Set {
    pub(super) fn has_twists(&self) -> bool {
        self.moduli.values().any(|&modulus| modulus > 1)
    }
}

impl Definition {
    pub fn to_puz(&self) -> String {
        let mut page = Page::titled(&self.title);
        self.comments.iter().for_each(|comment| page.comment("", if comment.is_empty() { " " } else { comment }));
        page.line(format!(
            "\nparam half_turns = {}   # does every power of a move count as one move?",
            self.half_turns
        ));
        self.sets.iter().for_each(|set| write_set(&mut page, set));
        if !self.blocks.is_empty() {
            self.write_blocks(&mut page);
        }
        page.blank();
        let mut names = Names::default();
        let (moves, others): (Vec<_>, Vec<_>) = self.turns.iter().partition(|turn| turn.is_searched());
        moves.iter().for_each(|turn| self.write_move(&mut page, turn, &mut names));
        if !others.is_empty() {
            page.line("\n# A scramble may use these, but a solution may not.");
        }
        others.iter().for_each(|turn| self.write_procedure(&mut page, turn, &mut names));
        page.blank();
        if self.blocks.is_empty() {
            self.write_symmetries(&mut page);
        }
        page.blank();
        self.write_bans(&mut page);
        page.blank();
        let mut solved = self.sets.iter().map(|set| format!("{0} == initial({0})", variable_name(&set.name)));
        page.line(format!("goal {}", solved.join("\n    and ")));
        page.0
    }

    fn write_move(&self, page: &mut Page, turn: &Turn, names: &mut Names) {
        if !self.blocks.is_empty() {
            return self.write_blocked_move(page, turn, names);
        }
        let declared = names.fresh(&turn.name, "m");
        let renamed = if declared == turn.name { String::new() } else { format!(", name = {}", string(&turn.name)) };
        // The compiler shows this line when it refuses the powers.
        let advice = match turn.transformation.order(&self.sets) {
            Some(_) => "",
            None => "   # its order needs `--set half_turns=false`",
        };
        page.line(format!("move {declared} with inverse, powers = half_turns{renamed} {{{advice}"));
        self.write_body(page, &turn.transformation, "    ");
        page.line("}");
    }

    fn write_procedure(&self, page: &mut Page, turn: &Turn, names: &mut Names) {
        page.line(format!("def {}(times) {{", names.fresh(&format!("{SCRAMBLE_PREFIX}{}", turn.name), "")));
        self.write_repeats(page, &turn.transformation);
        page.line("}");
    }

    /// Statements that do this `times` times, which may be negative.
    pub(super) fn write_repeats(&self, page: &mut Page, forward: &Transformation) {
        let loops = match forward.order(&self.sets) {
            Some(order) => vec![(format!("times % {order}"), forward.clone())],
            None => vec![("times".into(), forward.clone()), ("-times".into(), forward.inverse(&self.sets))],
        };
        for (count, transformation) in loops {
            page.line(format!("    for _ in 0..<{count} {{"));
            self.write_body(page, &transformation, "        ");
            page.line("    }");
        }
    }

    fn write_symmetries(&self, page: &mut Page) {
        let mut group = BTreeSet::from([Transformation::identity(&self.sets)]);
        let mut generators = Vec::new();
        for Turn { name, transformation, .. } in self.turns.iter().filter(|turn| is_rotation(&turn.name)) {
            if !group.contains(transformation) && self.write_symmetry(page, name, transformation) {
                generators.push(transformation);
                self.close(&mut group, &generators);
            }
        }
    }

    fn write_bans(&self, page: &mut Page) {
        let bans = self.banned.iter().map(|&(set, slot, piece)| ((set, slot), piece)).into_group_map();
        for ((set, slot), pieces) in bans.into_iter().sorted() {
            let part = if self.sets[set].has_twists() { ".0" } else { "" };
            page.line(format!("never {}[{}]{part} in {}", variable_name(&self.sets[set].name), slot + 1, list(pieces)));
        }
    }

    fn write_body(&self, page: &mut Page, transformation: &Transformation, indent: &str) {
        for (at, set) in self.sets.iter().enumerate() {
            let name = variable_name(&set.name);
            let numbers = |slots: &[usize]| slots.iter().map(|slot| slot + 1).join(", ");
            for cycle in transformation.cycles(at) {
                page.line(format!("{indent}rotate({name}[[{}]])", numbers(&cycle)));
            }
            let twisted =
                transformation.0[at].iter().enumerate().filter(|(_, (_, twist))| *twist > 0 && set.has_twists());
            for (twist, slots) in twisted.map(|(slot, (_, twist))| (twist, slot)).into_group_map().into_iter().sorted()
            {
                page.line(format!("{indent}twist_{name}([{}], {twist})", numbers(&slots)));
            }
        }
    }

    /// A rotation is a symmetry once the pieces are renamed to match, if it keeps the moves and the banned states.
    fn write_symmetry(&self, page: &mut Page, rotation: &str, transformation: &Transformation) -> bool {
        let renaming = self.renaming(transformation).filter(|renaming| self.keeps_bans(transformation, renaming));
        let Some(renaming) = renaming.filter(|_| self.keeps_moves(transformation, true)) else {
            page.comment("", &format!("The rotation {rotation} is not a symmetry of these moves and this goal."));
            return false;
        };
        let condition = if self.keeps_moves(transformation, false) { "" } else { " where half_turns" };
        page.line(format!("symmetry {0}{condition} {{\n    {SCRAMBLE_PREFIX}{0}(1)", name(rotation, "")));
        for (set, names) in self.sets.iter().zip(renaming) {
            let name = variable_name(&set.name);
            if set.has_twists() {
                let names = names.iter().map(|(piece, (new, twist))| format!("{piece}: ({new}, {twist})"));
                page.line(format!("    rename_{name}({})", list(names)));
            } else {
                page.line(format!(
                    "    relabel({name}, {})",
                    list(names.iter().map(|(piece, (new, _))| format!("{piece}: {new}")))
                ));
            }
        }
        page.line("}");
        true
    }

    /// What makes the rotated solved state the solved state again.
    fn renaming(&self, rotation: &Transformation) -> Option<Renaming> {
        let rename = |(set, slots): (&Set, &Vec<(usize, usize)>)| {
            let mut names = BTreeMap::new();
            for (&(source, added), &(wanted, twist)) in slots.iter().zip(&set.solved) {
                let (piece, had) = set.solved[source];
                let modulus = Some(set.moduli[&piece]).filter(|&modulus| modulus == set.moduli[&wanted])?;
                let name = (wanted, (twist + 2 * set.twists - had - added) % modulus);
                (*names.entry(piece).or_insert(name) == name).then_some(())?;
            }
            names.values().map(|name| name.0).all_unique().then_some(names)
        };
        self.sets.iter().zip(&rotation.0).map(rename).collect()
    }

    fn keeps_bans(&self, rotation: &Transformation, renaming: &Renaming) -> bool {
        let goes_to = rotation.inverse(&self.sets);
        self.banned.iter().all(|&(set, slot, piece)| {
            renaming[set]
                .get(&piece)
                .is_none_or(|(piece, _)| self.banned.contains(&(set, goes_to.0[set][slot].0, *piece)))
        })
    }

    fn keeps_moves(&self, rotation: &Transformation, half_turns: bool) -> bool {
        let mut moves = Vec::new();
        for Turn { transformation, .. } in self.turns.iter().filter(|turn| turn.is_searched()) {
            // A move with too many powers to list is only ever searched in quarter turns.
            match half_turns.then(|| transformation.powers(&self.sets)).flatten() {
                Some(powers) => moves.extend(powers),
                None => moves.extend([transformation.clone(), transformation.inverse(&self.sets)].into_iter().dedup()),
            }
        }
        moves.sort();
        let back = rotation.inverse(&self.sets);
        let turned = moves.iter().map(|turn| back.then(turn, &self.sets).then(rotation, &self.sets));
        turned.sorted().eq(moves.iter().cloned())
    }

    fn close(&self, group: &mut BTreeSet<Transformation>, generators: &[&Transformation]) {
        let mut waiting = group.iter().cloned().collect_vec();
        while let Some(element) = waiting.pop().filter(|_| group.len() < SMALL_GROUP) {
            let products = generators.iter().map(|generator| element.then(generator, &self.sets));
            waiting.extend(products.filter(|product| group.insert(product.clone())));
        }
    }
}

fn write_set(page: &mut Page, set: &Set) {
    let name = variable_name(&set.name);
    let size = set.solved.len();
    let numbers = |numbers: Vec<usize>| {
        if numbers.iter().copied().eq(1..=numbers.len()) { format!("1..={}", numbers.len()) } else { list(numbers) }
    };
    let pieces = numbers(set.moduli.keys().copied().collect());
    let solved = numbers(set.solved.iter().map(|slot| slot.0).collect());
    page.blank();
    if !set.has_twists() {
        return page.line(format!("state {name}[1..={size}]: {pieces} = {solved}"));
    }
    let twists = match set.moduli.values().all_equal_value() {
        Ok(modulus) => modulus.to_string(),
        Err(_) => {
            let moduli = set.moduli.iter().map(|(piece, modulus)| format!("{piece}: {modulus}"));
            page.line(format!(
                "# How many twists of each piece can be told apart.\nconst {name}_twists = {}",
                list(moduli)
            ));
            format!("{name}_twists[piece]")
        }
    };
    let solved = match set.solved.iter().all(|slot| slot.1 == 0) {
        true => format!("[(piece, 0) for piece in {solved}]"),
        false => list(set.solved.iter().map(|(piece, twist)| format!("({piece}, {twist})"))),
    };
    page.line(format!("const {name}_values = [(piece, twist) for piece in {pieces} for twist in 0..<{twists}]"));
    page.line(format!("state {name}[1..={size}]: {name}_values = {solved}"));
    page.line(format!("def twisted_{name}((piece, twist), by) = (piece, (twist + by) % {twists})"));
    page.line(format!(
        "def twist_{name}(slots, by) {{ for slot in {name}[slots] {{ slot = twisted_{name}(slot, by) }} }}"
    ));
    page.line(format!("def rename_{name}(names) {{ relabel({name}, [slot: twisted_{name}(names[slot.0], slot.1) for slot in {name}_values]) }}"));
}
