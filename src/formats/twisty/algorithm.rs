//! Moves that are defined as sequences of others, in any order: `R U2 R'`, `(R U)3`, `[A: B]` and `[A, B]`.

use super::transformation::Transformation;
use super::{Definition, Turn, power, split_power};
use crate::diagnostic::{Diagnostic, Span};
use crate::formats::wrong;

const DEEPEST: usize = 100;

pub struct Derived {
    pub name: String,
    pub algorithm: String,
    pub is_alias: bool,
    pub span: Span,
}

enum Stuck {
    /// It uses a move that has not been worked out yet.
    Waiting,
    Wrong(String),
}

impl Definition {
    pub(super) fn derive(&mut self, mut waiting: Vec<Derived>) -> Result<(), Diagnostic> {
        while !waiting.is_empty() {
            let (before, mut at) = (waiting.len(), 0);
            while let Some(derived) = waiting.get(at) {
                let mut reader = Reader { definition: self, waiting: &waiting, rest: &derived.algorithm };
                match reader.sequence(0).and_then(|whole| reader.expect("").map(|()| whole)) {
                    Err(Stuck::Waiting) => at += 1,
                    Err(Stuck::Wrong(why)) => {
                        return Err(wrong(format!("cannot work out the move `{}`", derived.name), derived.span, why));
                    }
                    Ok(transformation) => {
                        let Derived { name, is_alias, span, .. } = waiting.remove(at);
                        self.add(Turn { name, is_alias, transformation }, span)?;
                    }
                }
            }
            if waiting.len() == before {
                return Err(wrong(
                    format!("the move `{}` depends on itself", waiting[0].name),
                    waiting[0].span,
                    "or on one that does",
                ));
            }
        }
        Ok(())
    }

    pub(super) fn add(&mut self, turn: Turn, span: Span) -> Result<(), Diagnostic> {
        const MOST_TURNS: usize = 1000;
        const HIGHEST_ORDER: usize = 1024;
        let name = &turn.name;
        if self.turns.len() == MOST_TURNS {
            return Err(wrong(format!("too many moves: the limit is {MOST_TURNS}"), span, "this is one more"));
        }
        if name.is_empty()
            || name.contains(|letter: char| letter.is_whitespace() || letter.is_control() || letter == '"')
        {
            return Err(wrong(
                format!("`{name}` cannot be the name of a move"),
                span,
                "a name is one word, without `\"`",
            ));
        }
        if self.turns.iter().any(|other| other.name == *name) {
            return Err(wrong(format!("the move `{name}` is defined twice"), span, "again here"));
        }
        if turn.transformation.powers(&self.sets, HIGHEST_ORDER - 1).is_none() {
            return Err(wrong(
                format!("`{name}` has too many powers: the limit is order {HIGHEST_ORDER}"),
                span,
                "defined here",
            ));
        }
        self.turns.push(turn);
        Ok(())
    }
}

struct Reader<'a> {
    definition: &'a Definition,
    waiting: &'a [Derived],
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn take(&mut self, mark: &str) -> bool {
        self.rest.trim_start().strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    /// The empty mark is the end.
    fn expect(&mut self, mark: &str) -> Result<(), Stuck> {
        let is_there = if mark.is_empty() { self.rest.trim().is_empty() } else { self.take(mark) };
        if is_there { Ok(()) } else { Err(Stuck::Wrong("its brackets do not match".into())) }
    }

    fn word(&mut self) -> &'a str {
        let end = self.rest.find(|letter: char| letter.is_whitespace() || "()[]:,".contains(letter));
        let word;
        (word, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        word
    }

    fn sequence(&mut self, depth: usize) -> Result<Transformation, Stuck> {
        if depth > DEEPEST {
            return Err(Stuck::Wrong(format!("it has more than {DEEPEST} levels of brackets")));
        }
        let (sets, turns) = (&self.definition.sets, &self.definition.turns);
        let mut whole = Transformation::identity(sets);
        loop {
            let (part, times) = if let Some(group) = self.group(depth)? {
                let suffix = self.word();
                (group, power(suffix).ok_or_else(|| Stuck::Wrong(format!("`{suffix}` is not a power")))?)
            } else {
                self.rest = self.rest.trim_start();
                let word = self.word();
                if word.is_empty() {
                    return Ok(whole);
                }
                let known = |name: &str| turns.iter().find(|turn| turn.name == name);
                let is_name = |name: &str| known(name).is_some() || self.waiting.iter().any(|it| it.name == name);
                let (name, times) =
                    split_power(word, is_name).ok_or_else(|| Stuck::Wrong(format!("`{word}` is no move")))?;
                (known(name).ok_or(Stuck::Waiting)?.transformation.clone(), times)
            };
            whole = whole.then(&part.power(times, sets), sets);
        }
    }

    fn group(&mut self, depth: usize) -> Result<Option<Transformation>, Stuck> {
        let sets = &self.definition.sets;
        if self.take("(") {
            let inside = self.sequence(depth + 1)?;
            return self.expect(")").map(|()| Some(inside));
        }
        if !self.take("[") {
            return Ok(None);
        }
        let first = self.sequence(depth + 1)?;
        let is_commutator = self.take(",");
        if !is_commutator {
            self.expect(":")?;
        }
        let second = self.sequence(depth + 1)?;
        self.expect("]")?;
        let conjugate = first.then(&second, sets).then(&first.inverse(sets), sets);
        Ok(Some(if is_commutator { conjugate.then(&second.inverse(sets), sets) } else { conjugate }))
    }
}
