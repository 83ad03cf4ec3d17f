//! Writes a random whole program from a seed. Each is small enough to solve by brute force.

mod cover;
mod hidden;
mod pieces;
mod ring;
pub mod rules;

use fastrand::Rng;
use itertools::Itertools;

/// A name that may be changed is written with `@` before it.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub declarations: Vec<String>,
    /// Claims that were written with no regard for whether they hold. Those in `declarations` are true.
    pub guesses: Vec<String>,
}

pub fn program(seed: u64) -> Program {
    let rng = &mut Rng::with_seed(seed);
    match rng.u32(..20) {
        0..5 => ring::program(rng, false),
        5..9 => ring::program(rng, true),
        9..12 => pieces::permuting(rng),
        12 => pieces::sliding(rng),
        13 => pieces::guarded(rng),
        14..16 => cover::takes(rng),
        16..18 => cover::board(rng),
        18 => hidden::table(rng),
        _ => hidden::questions(rng),
    }
}

impl Program {
    pub fn text(&self) -> String {
        self.declarations.iter().chain(&self.guesses).join("\n").replace('@', "") + "\n"
    }

    /// The same puzzle with other names, and its declarations in another order.
    pub fn disguised(&self, seed: u64) -> String {
        let mut lines = self.declarations.iter().chain(&self.guesses).collect_vec();
        Rng::with_seed(seed).shuffle(&mut lines);
        let text = lines.iter().join("\n\n");
        let (head, names) = text.split_once('@').unwrap_or((&text, ""));
        let renamed = |part: &str| format!("{}_{part}", (b'z' - part.as_bytes()[0] % 26) as char);
        names.split('@').filter(|part| !part.is_empty()).map(renamed).fold(head.to_owned(), |text, part| text + &part)
    }

    /// The same puzzle, but with only the claims that a `secret` names.
    pub fn unclaimed(&self) -> Self {
        let is_needed = |declaration: &&String| {
            let name = declaration.strip_prefix("symmetry ").and_then(|rest| rest.split([' ', '(']).next());
            name.is_none_or(|name| self.declarations.iter().any(|other| other.contains(&format!("secret {name}"))))
        };
        Self { declarations: self.declarations.iter().filter(is_needed).cloned().collect(), guesses: Vec::new() }
    }

    fn add(&mut self, declaration: impl Into<String>) {
        self.declarations.push(declaration.into());
    }
}

fn chance(rng: &mut Rng, percent: u32) -> bool {
    rng.u32(..100) < percent
}

fn one_of<T: Clone>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())].clone()
}

/// Different numbers below `bound`, in random order.
fn some_of(rng: &mut Rng, bound: usize, count: usize) -> Vec<usize> {
    let mut all = (0..bound).collect_vec();
    rng.shuffle(&mut all);
    all.truncate(count);
    all
}

/// The `with` part of a move. Only weighted puzzles have costs.
fn options(rng: &mut Rng, weighted: bool, flag: &str) -> String {
    let cost = if weighted { format!("cost = {}", one_of(rng, &[0, 1, 1, 2, 2, 3, 7])) } else { String::new() };
    let options = [flag, &cost].into_iter().filter(|option| !option.is_empty()).join(", ");
    if options.is_empty() { options } else { format!(" with {options}") }
}
