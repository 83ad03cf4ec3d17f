//! Random rules on a few unknowns, with every shape of expression that has an encoding of its own.

use fastrand::Rng;
use itertools::Itertools;

use super::{chance, one_of};

pub fn program(seed: u64) -> String {
    let rng = &mut Rng::with_seed(seed);
    let (numbers, wide) = match rng.u32(..12) {
        0 => ("1..=2", "0..=1100"),
        1..4 => ("[-3, 0, 2]", "[1, 900, 70001]"),
        _ => (one_of(rng, &["0..=2", "1..=3", "-1..=1"]), "0..=2"),
    };
    let flags = if wide == "0..=1100" { "box(1, 1)" } else { one_of(rng, &["box(2, 2)", "box(1, 4)", "box(2, 2)"]) };
    let length = if wide == "0..=1100" { 1 } else { 3 };
    let mut lines = vec![
        format!("const grid = {flags}"),
        "const pairs = [(p, q) for p in grid for q in grid if p < q][0..<min(4, len(grid) - 1 + len(grid) / 4)]".into(),
        format!("unknown x[0..<{length}]: {numbers}"),
        "unknown b[grid]: bool".into(),
        format!("unknown w: {wide}{}", if chance(rng, 30) { " with helper" } else { "" }),
    ];
    let mut writer = Writer { rng, length };
    for _ in 0..writer.rng.usize(1..5) {
        lines.push(match writer.rng.u32(..6) {
            0 => format!("rule x[i] != {} for i in 0..<{length} if {}", writer.number(1), writer.truth(1)),
            1 => format!("rule {} for p in grid if b[p]", writer.truth(1)),
            _ => format!("rule {}", writer.truth(3)),
        });
    }
    if chance(writer.rng, 30) {
        lines.push(format!("{} {}", one_of(writer.rng, &["minimise", "maximise"]), writer.number(2)));
    }
    if chance(writer.rng, 50) {
        lines.push(format!(
            "clue told[i in 0..<{length}] = x[i] + {} where {} or b[0, 0]",
            writer.number(1),
            writer.truth(1)
        ));
        lines.push(format!("start {{ told[0] = {} }}", writer.rng.i32(0..4)));
    }
    if chance(writer.rng, 35) {
        lines.push(
            one_of(writer.rng, &["symmetry s { reverse(x) }", "symmetry s { reverse(b) }", "symmetry s { rotate(x) }"])
                .into(),
        );
    }
    lines.join("\n") + "\n"
}

struct Writer<'r> {
    rng: &'r mut Rng,
    length: usize,
}

impl Writer<'_> {
    fn number(&mut self, depth: u32) -> String {
        let Some(less) = depth.checked_sub(1) else {
            let place = format!("x[{}]", self.rng.usize(..self.length));
            let constant = self.rng.i32(0..4).to_string();
            return one_of(self.rng, &[&place, &place, &constant, "w", "count(b)", "sum(x)"]).into();
        };
        let [a, b] = [(); 2].map(|()| self.number(less));
        match self.rng.u32(..14) {
            0..3 => format!("({a} {} {b})", one_of(self.rng, &["+", "-", "+ 3 *"])),
            3 => format!("(x[0] * {b})"),
            4 => format!("({a} {} (x[0] + {}))", one_of(self.rng, &["/", "%"]), self.rng.u32(..5)),
            5 => format!("{}({a}, {b})", one_of(self.rng, &["min", "max"])),
            6 => format!("abs({a})"),
            7 => format!("(if {} {{ {a} }} else {{ {b} }})", self.truth(less)),
            8 => format!("x[abs({a}) % {}]", self.length + 1),
            9 => format!("{}(v for v in x if v != {a})", one_of(self.rng, &["sum", "product", "max"])),
            10 => "len(region((0, 0), [p for p in grid if b[p]]))".into(),
            11 => one_of(self.rng, &["len(runs(b))", "max([0] ++ runs(b))", "index_of(x, 1)", "product(x)"]).into(),
            _ => a,
        }
    }

    fn truth(&mut self, depth: u32) -> String {
        let less = depth.saturating_sub(1);
        match self.rng.u32(if depth == 0 { 0..8 } else { 0..20 }) {
            0 => "b[0, 0]".into(),
            1 => format!("runs(b) == {}", one_of(self.rng, &["[]", "[1]", "[2]", "[1, 1]", "[2, 1]"])),
            2 => one_of(self.rng, &["connected(p for p in grid if b[p])", "connected(p for p in grid if not b[p])"])
                .into(),
            3 => one_of(self.rng, &["distinct(x)", "same(x)", "any(b)", "distinct(v for v in x if v != 0)"]).into(),
            4 => "is_loop(e for e in [(0, 1), (1, 2), (2, 0), (2, 3), (3, 0)] if b[grid[(e.0 + 2 * e.1) % len(grid)]])"
                .into(),
            5 => "connected(grid, [e for e in pairs if b[e.0] != b[e.1]])".into(),
            6..14 => {
                let sign = one_of(self.rng, &["==", "!=", "<", "<=", ">=", "!="]);
                format!("{} {sign} {}", self.number(less), self.number(less))
            }
            14 => format!("distinct([{}])", (0..3).map(|_| self.number(less.min(1))).join(", ")),
            15 => format!("(not ({}))", self.truth(less)),
            _ => format!(
                "(({}) {} ({}))",
                self.truth(less),
                one_of(self.rng, &["or", "or", "and", "=="]),
                self.truth(less)
            ),
        }
    }
}
