//! Literals, clauses, and the gates that define one literal by others. Equal gates are one.

use std::ops::Not;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A variable, and in the lowest bit whether it is negated. Variable 0 is true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lit(pub u32);

pub type Lits = SmallVec<[Lit; 8]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Gate {
    And,
    Choice,
    Parity,
    Majority,
}

pub struct Clauses {
    literals: Vec<Lit>,
    ends: Vec<usize>,
    /// For each variable, its value if a clause has just that one literal.
    fixed: Vec<Option<bool>>,
    gates: FxHashMap<(Gate, SmallVec<[Lit; 4]>), Lit>,
}

/// With more literals than this, "at most one" goes through a chain of new variables.
const MOST_IN_PAIRS: usize = 26;

impl Lit {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub fn constant(truth: bool) -> Self {
        if truth { Self::TRUE } else { Self::FALSE }
    }

    #[inline]
    pub fn variable(self) -> usize {
        self.0 as usize / 2
    }

    #[inline]
    pub fn is_positive(self) -> bool {
        self.0.is_multiple_of(2)
    }
}

impl Not for Lit {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl Default for Clauses {
    fn default() -> Self {
        Self { literals: vec![Lit::TRUE], ends: vec![0, 1], fixed: vec![Some(true)], gates: FxHashMap::default() }
    }
}

impl Clauses {
    pub fn variables(&self) -> usize {
        self.fixed.len()
    }

    pub fn len(&self) -> usize {
        self.ends.len() - 1
    }

    /// Here and in a solver that has them all.
    pub fn bytes(&self) -> usize {
        const PER_CLAUSE: usize = 40;
        const PER_VARIABLE: usize = 200;
        3 * size_of_val(&self.literals[..]) + PER_CLAUSE * self.len() + PER_VARIABLE * self.variables()
    }

    /// All but the first so many.
    pub fn after(&self, skipped: usize) -> impl Iterator<Item = &[Lit]> {
        self.ends[skipped..].windows(2).map(|ends| &self.literals[ends[0]..ends[1]])
    }

    pub fn fresh(&mut self) -> Lit {
        self.fixed.push(None);
        Lit(2 * (self.fixed.len() as u32 - 1))
    }

    /// A constant, if the literal is known to be one.
    #[inline]
    pub fn settled(&self, lit: Lit) -> Lit {
        self.fixed[lit.variable()].map_or(lit, |value| Lit::constant(value == lit.is_positive()))
    }

    pub fn add(&mut self, clause: impl IntoIterator<Item = Lit>) {
        let start = self.literals.len();
        for lit in clause {
            match self.settled(lit) {
                Lit::TRUE => return self.literals.truncate(start),
                Lit::FALSE => {}
                _ => self.literals.push(lit),
            }
        }
        if let [only] = self.literals[start..] {
            self.fixed[only.variable()] = Some(only.is_positive());
        }
        self.ends.push(self.literals.len());
    }

    pub fn at_most_one(&mut self, lits: &[Lit], when: Lit) {
        let lits: Lits = lits.iter().copied().filter(|&lit| self.settled(lit) != Lit::FALSE).collect();
        if lits.len() <= MOST_IN_PAIRS {
            for (at, &later) in lits.iter().enumerate() {
                lits[..at].iter().for_each(|&earlier| self.add([!when, !earlier, !later]));
            }
            return;
        }
        let mut some = Lit::FALSE;
        for lit in lits {
            self.add([!when, !some, !lit]);
            some = self.or([some, lit]);
        }
    }

    pub fn and(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        let mut lits: SmallVec<[Lit; 4]> =
            lits.into_iter().map(|lit| self.settled(lit)).filter(|&lit| lit != Lit::TRUE).collect();
        lits.sort_unstable();
        lits.dedup();
        match lits[..] {
            [] => Lit::TRUE,
            [only] => only,
            _ if lits[0] == Lit::FALSE || lits.windows(2).any(|pair| pair[0] == !pair[1]) => Lit::FALSE,
            _ => self.gate(Gate::And, &lits, |clauses, all| {
                lits.iter().for_each(|&lit| clauses.add([!all, lit]));
                clauses.add(lits.iter().map(|&lit| !lit).chain([all]));
            }),
        }
    }

    pub fn or(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        !self.and(lits.into_iter().map(Not::not))
    }

    pub fn choice(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        match [condition, then, otherwise].map(|lit| self.settled(lit)) {
            [Lit::TRUE, then, _] => then,
            [Lit::FALSE, _, otherwise] => otherwise,
            [_, then, otherwise] if then == otherwise => then,
            [_, Lit::TRUE, _] => self.or([condition, otherwise]),
            [_, Lit::FALSE, _] => self.and([!condition, otherwise]),
            [_, _, Lit::TRUE] => self.or([!condition, then]),
            [_, _, Lit::FALSE] => self.and([condition, then]),
            inputs => self.gate(Gate::Choice, &inputs, |clauses, chosen| {
                for (is_taken, option) in [(condition, then), (!condition, otherwise)] {
                    clauses.add([!is_taken, !option, chosen]);
                    clauses.add([!is_taken, option, !chosen]);
                }
                clauses.add([!then, !otherwise, chosen]);
                clauses.add([then, otherwise, !chosen]);
            }),
        }
    }

    /// The sum and the carry of three bits.
    pub fn full_adder(&mut self, inputs: [Lit; 3]) -> (Lit, Lit) {
        let mut inputs = inputs.map(|lit| self.settled(lit));
        inputs.sort_unstable();
        let [a, b, c] = inputs;
        if a.variable() == 0 {
            let odd = self.choice(b, !c, c);
            return if a == Lit::TRUE { (!odd, self.or([b, c])) } else { (odd, self.and([b, c])) };
        }
        let sum = self.gate(Gate::Parity, &inputs, |clauses, odd| {
            for values in 0..8u32 {
                let differs = |at: usize| Lit(inputs[at].0 ^ (values >> at & 1));
                clauses.add([
                    differs(0),
                    differs(1),
                    differs(2),
                    if values.count_ones() % 2 == 1 { odd } else { !odd },
                ]);
            }
        });
        let carry = self.gate(Gate::Majority, &inputs, |clauses, most| {
            for [x, y] in [[a, b], [a, c], [b, c]] {
                clauses.add([!x, !y, most]);
                clauses.add([x, y, !most]);
            }
        });
        (sum, carry)
    }

    fn gate(&mut self, gate: Gate, inputs: &[Lit], define: impl FnOnce(&mut Self, Lit)) -> Lit {
        let key = (gate, inputs.into());
        if let Some(&output) = self.gates.get(&key) {
            return output;
        }
        let output = self.fresh();
        self.gates.insert(key, output);
        define(self, output);
        output
    }
}
