//! ksolve's `Block`: pieces that are joined, so that a move must take all of them or none.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::writer::variable_name;
use super::{Definition, LARGEST, Turn};
use crate::diagnostic::Diagnostic;
use crate::formats::page::{Names, Page, list, string};
use crate::formats::words::Line;
use crate::formats::wrong;

impl Definition {
    /// Reads one block, up to its `End`.
    pub(super) fn join<'a>(
        &mut self,
        heading: &Line,
        lines: &mut impl Iterator<Item = Line<'a>>,
    ) -> Result<(), Diagnostic> {
        let [] = heading.arguments("Block")?;
        let mut next =
            || lines.next().ok_or_else(|| wrong("this block has no `End`", heading.span, "the file ends first"));
        let mut joined = BTreeSet::new();
        loop {
            let name = next()?;
            if name.text == "End" {
                break;
            }
            let set = self.sets.iter().position(|set| set.name == name.text);
            let set = set.ok_or_else(|| wrong("expected the name of a set, or `End`", name.span, "found this"))?;
            for word in next()?.words {
                let piece = word.number("a piece", 1..=LARGEST)?;
                match self.sets[set].solved.iter().filter(|&&(own, _)| own == piece).count() {
                    1 => joined.insert((set, piece)),
                    0 => {
                        return Err(wrong(
                            format!("`{}` has no piece {piece}", name.text),
                            word.span,
                            "not in the solved state",
                        ));
                    }
                    _ => {
                        return Err(wrong(
                            "a piece that has a twin cannot be joined",
                            word.span,
                            "which of them is meant?",
                        ));
                    }
                };
            }
        }
        for other in self.blocks.extract_if(.., |other| !other.is_disjoint(&joined)).collect_vec() {
            joined.extend(other);
        }
        self.blocks.push(joined);
        Ok(())
    }

    pub(super) fn write_blocks(&self, page: &mut Page) {
        page.line("\n# The block that each piece is part of, or 0. A move takes all of a block or none of it.");
        for (at, set) in self.sets.iter().enumerate().filter(|&(at, _)| self.is_joined(at)) {
            let block =
                |piece| self.blocks.iter().position(|block| block.contains(&(at, piece))).map_or(0, |at| at + 1);
            let blocks = list(set.moduli.keys().map(|&piece| format!("{piece}: {}", block(piece))));
            let name = variable_name(&set.name);
            let part = if set.has_twists() { ".0" } else { "" };
            page.line(format!("const block_of_{name}_piece = {blocks}"));
            page.line(format!(
                "def blocks_of_{name}(slots) = [block_of_{name}_piece[slot{part}] for slot in {name}[slots]]"
            ));
        }
        let sizes = list(self.blocks.iter().zip(1..).map(|(block, number)| format!("({number}, {})", block.len())));
        page.line(format!(
            "def parts_no_block(blocks_taken) = all(count(own_block == a_block for own_block in blocks_taken) in [0, its_size] for (a_block, its_size) in {sizes})"
        ));
    }

    /// The language gives powers only to a move that is always legal, so they are a parameter.
    pub(super) fn write_blocked_move(&self, page: &mut Page, turn: &Turn, names: &mut Names) {
        let Turn { name, transformation, .. } = turn;
        let order = transformation.order(&self.sets);
        let middle = (2..order.map_or(0, |order| order - 1)).map(|power| (power as i64, format!("{name}{power}")));
        let inverse = order.is_none_or(|order| order > 2).then(|| (-1, format!("{name}'")));
        let is_free =
            |(_, text): &(i64, String)| self.turns.iter().all(|other| !other.is_searched() || other.name != *text);
        let powers = [(1, name.clone())].into_iter().chain(middle.chain(inverse).filter(is_free)).collect_vec();
        page.line(format!(
            "move {}(times in {}) where half_turns or times < 2 with name = {}[times] {{",
            names.fresh(name, "m"),
            list(powers.iter().map(|(power, _)| power)),
            list(powers.iter().map(|(power, text)| format!("{power}: {}", string(text)))),
        ));
        page.line(format!("    require parts_no_block({})", self.taken(turn)));
        self.write_repeats(page, transformation);
        page.line("}");
    }

    fn is_joined(&self, set: usize) -> bool {
        self.blocks.iter().flatten().any(|&(own, _)| own == set)
    }

    /// The blocks of the pieces that a move takes.
    fn taken(&self, turn: &Turn) -> String {
        let of_set = |(at, slots): (usize, &Vec<(usize, usize)>)| {
            let is_taken =
                |&slot: &usize| slots[slot] != (slot, 0) || self.spins.contains(&(turn.name.clone(), at, slot));
            let taken = (0..slots.len()).filter(is_taken).map(|slot| slot + 1).collect_vec();
            let name = variable_name(&self.sets[at].name);
            (self.is_joined(at) && !taken.is_empty()).then(|| format!("blocks_of_{name}({})", list(taken)))
        };
        let parts = turn.transformation.0.iter().enumerate().filter_map(of_set).join(" ++ ");
        if parts.is_empty() { "[]".into() } else { parts }
    }
}
