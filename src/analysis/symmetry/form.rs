//! Expressions as they read after a relabelling, in a normal form that is stricter than the IR's.
//!
//! Two expressions with the same form are the same function. The form does not depend on the order in which equal
//! things were compared, nor on where a table was applied, since a relabelling changes both. For instance `same(a)` on
//! three places is `a[0] == a[1] and a[0] == a[2]`, and reads `a[2] == a[1] and a[2] == a[0]` after `reverse(a)`. Both
//! say that one set of places is equal, so both get the form that compares each of the set with its least member.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::UnionFind;
use crate::ir::{Binary, Expr, ExprId, Exprs, Nary, PlaceId, Relabelling};

/// A selection is spread over the values of what its index reads if they are this few.
const SPREAD: u64 = 256;
/// A thorough lens replaces an expression by its truth table if that has this few rows.
const TRUTH_TABLE: u64 = 1024;
/// Entries of large tables that may be built, in all.
const BUDGET: u64 = 20_000_000;
/// A value that is written is clamped to the domain first if its range is this many times wider.
const OVERHANG: u64 = 4;
/// Terms nearer to 0 than this can be shifted without overflow.
const LARGEST_SHIFT: i64 = 1 << 32;

/// A relabelling to look through, and the forms found so far.
pub struct Lens {
    forward: Relabelling,
    backward: Relabelling,
    /// The image of each item of a family.
    items: Vec<u32>,
    thorough: bool,
    forms: Vec<Option<ExprId>>,
    /// For each expression, whether it reads anything that the relabelling changes.
    is_touched: Vec<bool>,
}

pub struct Forms<'a> {
    written: &'a Exprs,
    pub exprs: Exprs,
    renamed: FxHashMap<ExprId, ExprId>,
    few_places: FxHashMap<ExprId, Option<SmallVec<[PlaceId; 4]>>>,
    /// The forms that are seen through any lens that does not touch them: plainly, and thoroughly.
    untouched: [Vec<Option<ExprId>>; 2],
    spent: u64,
}

impl Lens {
    pub fn relabelling(&self) -> &Relabelling {
        &self.forward
    }
}

impl<'a> Forms<'a> {
    pub fn new(written: &'a Exprs) -> Self {
        Self {
            written,
            exprs: written.clone(),
            renamed: Default::default(),
            few_places: Default::default(),
            untouched: [(); 2].map(|()| vec![None; written.len()]),
            spent: 0,
        }
    }

    pub fn lens(&self, forward: Relabelling, items: Vec<u32>, thorough: bool) -> Lens {
        let is_changed = forward
            .source
            .iter()
            .zip(&forward.table)
            .zip(0..)
            .map(|((&source, table), place)| source != place || !table.is_sorted());
        let is_changed = is_changed.collect_vec();
        let mut is_touched = Vec::with_capacity(self.written.len());
        for id in (0..self.written.len() as u32).map(ExprId) {
            is_touched.push(match self.written[id] {
                Expr::Place(place) => is_changed[place as usize],
                Expr::Member { .. } => true,
                _ => self.written.operands(id).any(|operand| is_touched[operand.0 as usize]),
            });
        }
        Lens {
            backward: forward.inverse(),
            forward,
            items,
            thorough,
            is_touched,
            forms: vec![None; self.written.len()],
        }
    }

    pub fn is_spent(&self) -> bool {
        self.spent > BUDGET
    }

    /// The expression that has, in the image of any state, the value that `id` has in that state.
    pub fn form(&mut self, lens: &mut Lens, id: ExprId) -> ExprId {
        if let Some(known) = *self.slot(lens, id) {
            return known;
        }
        let form = self.truth_table(lens, id).unwrap_or_else(|| self.rebuild(lens, id));
        *self.slot(lens, id).insert(form)
    }

    fn slot<'s>(&'s mut self, lens: &'s mut Lens, id: ExprId) -> &'s mut Option<ExprId> {
        let forms = if lens.is_touched[id.0 as usize] {
            &mut lens.forms
        } else {
            &mut self.untouched[usize::from(lens.thorough)]
        };
        &mut forms[id.0 as usize]
    }

    /// The image of one assignment, unless it changes nothing.
    pub fn write(&mut self, lens: &mut Lens, place: PlaceId, value: ExprId) -> Option<(PlaceId, ExprId)> {
        let place = lens.backward.source[place as usize];
        let mut value = self.form(lens, value);
        let table = &lens.forward.table[place as usize];
        if !table.is_sorted() {
            if self.exprs.range(value).size() > OVERHANG * table.len() as u64 {
                let last = self.exprs.constant(table.len() as i64 - 1);
                value = self.exprs.nary(Nary::Min, [value, last]);
                value = self.exprs.nary(Nary::Max, [value, ExprId::FALSE]);
            }
            value = self.mapped(value, &|x| table.get(x as usize).map_or(x, |&image| image.into()));
        }
        (value != self.exprs.place(place)).then_some((place, value))
    }

    /// A form that keeps only which states a form tells apart: its values are numbered as they first appear.
    pub fn nameless(&mut self, form: ExprId) -> ExprId {
        if let Some(&known) = self.renamed.get(&form) {
            return known;
        }
        let mut numbers = FxHashMap::default();
        let nameless = if matches!(self.exprs[form], Expr::Nary(Nary::Or, _)) {
            self.exprs.not(form)
        } else if self.number_values(form, &mut numbers, &mut Default::default()) {
            self.mapped(form, &|x| numbers[&x])
        } else {
            form
        };
        self.renamed.insert(form, nameless);
        nameless
    }

    fn number_values(
        &self,
        form: ExprId,
        numbers: &mut FxHashMap<i64, i64>,
        visited: &mut rustc_hash::FxHashSet<ExprId>,
    ) -> bool {
        if let Expr::Select(_, options) = &self.exprs[form] {
            return !visited.insert(form) || options.iter().all(|&option| self.number_values(option, numbers, visited));
        }
        let base = self.exprs.base(form);
        if !self.exprs.is_small(form) && !matches!(self.exprs[base], Expr::Place(_)) {
            return false;
        }
        for x in self.exprs.range(base).values() {
            let next = numbers.len() as i64;
            numbers.entry(self.exprs.at(form, x)).or_insert(next);
        }
        true
    }

    fn rebuild(&mut self, lens: &mut Lens, id: ExprId) -> ExprId {
        let written = self.written;
        match &written[id] {
            Expr::Const(_) => id,
            Expr::Place(place) => {
                let image = self.exprs.place(lens.backward.source[*place as usize]);
                let table = &lens.backward.table[*place as usize];
                self.mapped(image, &|x| table[x as usize].into())
            }
            Expr::Relation(..) => unreachable!("only the logic class has relations"),
            Expr::Member { subset, item } => {
                self.exprs.member(*subset, lens.items.get(*item as usize).copied().unwrap_or(*item))
            }
            Expr::Table(operand, table) => {
                let range = written.range(*operand);
                let operand = self.form(lens, *operand);
                self.mapped(operand, &|x| table[(x.clamp(range.low, range.high) - range.low) as usize])
            }
            Expr::Select(index, options) => {
                let range = written.range(*index);
                let index = self.form(lens, *index);
                let option = |x: i64| options[(x.clamp(range.low, range.high) - range.low) as usize];
                let options = self.exprs.range(index).values().map(|x| self.form(lens, option(x))).collect_vec();
                self.select(index, &options)
            }
            Expr::Binary(operator, a, b) => {
                let a = self.form(lens, *a);
                let b = self.form(lens, *b);
                self.exprs.binary(*operator, a, b)
            }
            Expr::Nary(operator, operands) => {
                let operands: SmallVec<[_; 16]> = operands.iter().map(|&operand| self.form(lens, operand)).collect();
                let form = self.exprs.nary(*operator, operands);
                if lens.thorough { self.balanced(form) } else { self.starred(form) }
            }
        }
    }

    /// `function(form)`, with the table applied inside any selections.
    fn mapped(&mut self, form: ExprId, function: &impl Fn(i64) -> i64) -> ExprId {
        self.mapped_within(form, function, &mut FxHashMap::default())
    }

    fn mapped_within(
        &mut self,
        form: ExprId,
        function: &impl Fn(i64) -> i64,
        done: &mut FxHashMap<ExprId, ExprId>,
    ) -> ExprId {
        let Expr::Select(index, options) = &self.exprs[form] else {
            if !self.exprs.is_small(form) {
                self.spent += self.exprs.range(self.exprs.base(form)).size();
            }
            return self.exprs.map(form, function);
        };
        if let Some(&known) = done.get(&form) {
            return known;
        }
        let index = *index;
        let options = options.clone();
        let options = options.iter().map(|&option| self.mapped_within(option, function, done)).collect_vec();
        let mapped = self.select(index, &options);
        done.insert(form, mapped);
        mapped
    }

    /// Selects on the base of the index, and tells each option which value the base has.
    fn select(&mut self, index: ExprId, options: &[ExprId]) -> ExprId {
        let base = self.exprs.base(index);
        let low = self.exprs.range(index).low;
        let range = self.exprs.range(base);
        if range.size() > SPREAD {
            return self.exprs.select(index, options);
        }
        let option = |x: i64| {
            let option = options[(self.exprs.at(index, x) - low) as usize];
            match &self.exprs[option] {
                Expr::Select(inner, options) if *inner == base => options[(x - range.low) as usize],
                _ if self.exprs.base(option) == base => self.exprs.constant(self.exprs.at(option, x)),
                _ => option,
            }
        };
        let options = range.values().map(option).collect_vec();
        self.exprs.select(base, &options)
    }

    /// Within a conjunction, compares each of some equal things with the least of them. Likewise for its negation.
    pub fn starred(&mut self, form: ExprId) -> ExprId {
        let Expr::Nary(operator @ (Nary::And | Nary::Or), operands) = &self.exprs[form] else { return form };
        let operator = *operator;
        let when_equal = i64::from(operator == Nary::And);
        let equality = |operand: ExprId| match self.exprs[self.exprs.base(operand)] {
            Expr::Binary(Binary::Equal, a, b) if self.exprs.at(operand, 1) == when_equal => Some((a, b)),
            _ => None,
        };
        if operands.iter().filter_map(|&operand| equality(operand)).nth(1).is_none() {
            return form;
        }
        let mut others = operands.iter().copied().filter(|&operand| equality(operand).is_none()).collect_vec();
        let pairs = operands.iter().filter_map(|&operand| equality(operand)).collect_vec();
        let terms = pairs.iter().flat_map(|&(a, b)| [a, b]).sorted().dedup().collect_vec();
        let number = |term| terms.partition_point(|&other| other < term) as u32;
        let mut classes = UnionFind::new(terms.len());
        for (a, b) in pairs {
            classes.union(number(a), number(b));
        }
        for &term in &terms {
            let least = terms[classes.find(number(term)) as usize];
            if least != term {
                let equal = self.exprs.equal(least, term);
                others.push(if when_equal == 1 { equal } else { self.exprs.not(equal) });
            }
        }
        self.exprs.nary(operator, others)
    }

    /// Shifts each term of a sum to start from 0, and turns the sum so that its first term rises. A count and the
    /// count of the rest then have one base.
    fn balanced(&mut self, form: ExprId) -> ExprId {
        let sum = self.exprs.base(form);
        let Expr::Nary(Nary::Sum, terms) = self.exprs[sum].clone() else { return self.starred(form) };
        let exprs = &mut self.exprs;
        let modest = |id| exprs.is_small(id) && exprs.range(id).low.saturating_abs() < LARGEST_SHIFT;
        if !modest(sum) || !terms.iter().all(|&term| modest(term)) {
            return form;
        }
        let values = |exprs: &Exprs, id| exprs.range(exprs.base(id)).values().map(|x| exprs.at(id, x)).collect_vec();
        let leading = values(exprs, terms.iter().copied().min_by_key(|&term| exprs.base(term)).unwrap_or(sum));
        let sign = leading.iter().map(|x| (x - leading[0]).signum()).find(|&sign| sign != 0).unwrap_or(1);
        let shifts = terms.iter().map(|&term| values(exprs, term)[0]).collect_vec();
        let terms =
            terms.iter().zip(&shifts).map(|(&term, shift)| exprs.map(term, |x| sign * (x - shift))).collect_vec();
        let outer = values(exprs, form);
        let range = exprs.range(sum);
        let shift = shifts.iter().sum::<i64>();
        let sum = exprs.nary(Nary::Sum, terms);
        exprs.map(sum, |x| outer[((sign * x + shift).clamp(range.low, range.high) - range.low) as usize])
    }

    /// A function of a few places, as a table indexed by all of them. Plain comparisons are left for [`Self::starred`].
    fn truth_table(&mut self, lens: &Lens, id: ExprId) -> Option<ExprId> {
        let written = self.written;
        let compares_places = matches!(written[written.base(id)], Expr::Binary(Binary::Equal, a, b)
            if matches!((&written[a], &written[b]), (Expr::Place(_), Expr::Place(_))));
        if !lens.thorough || compares_places {
            return None;
        }
        let mut places = self.few_places(id).filter(|places| places.len() > 1)?;
        places.sort_unstable_by_key(|&place| lens.backward.source[place as usize]);
        let mut strides = FxHashMap::default();
        let mut terms = Vec::new();
        let mut rows = 1;
        for place in places {
            let image = self.exprs.place(lens.backward.source[place as usize]);
            terms.push(self.exprs.map(image, |x| x * rows as i64));
            strides.insert(place, rows);
            rows *= lens.backward.table[place as usize].len();
        }
        let order = written.reachable([id]);
        let mut values = FxHashMap::default();
        self.spent += (rows * order.len()) as u64;
        let row = |row: usize| {
            let position = |place: PlaceId| {
                let table = &lens.backward.table[place as usize];
                table[row / strides[&place] % table.len()].into()
            };
            for &node in &order {
                let value = written.apply(node, position, |operand| values[&operand]);
                values.insert(node, value);
            }
            values[&id]
        };
        let table = (0..rows).map(row).collect_vec();
        let index = self.exprs.nary(Nary::Sum, terms);
        Some(self.exprs.map(index, |row| table[row as usize]))
    }

    fn few_places(&mut self, id: ExprId) -> Option<SmallVec<[PlaceId; 4]>> {
        if let Some(known) = self.few_places.get(&id) {
            return known.clone();
        }
        let written = self.written;
        let places = match written[id] {
            Expr::Place(place) => Some([place].into_iter().collect()),
            Expr::Member { .. } => None,
            _ => written.operands(id).try_fold(SmallVec::<[PlaceId; 4]>::new(), |places, operand| {
                let all: SmallVec<_> = places.into_iter().merge(self.few_places(operand)?).dedup().collect();
                let sizes = all.iter().map(|&place| written.range(written.place(place)).size());
                (sizes.fold(1, u64::saturating_mul) <= TRUTH_TABLE).then_some(all)
            }),
        };
        self.few_places.insert(id, places.clone());
        places
    }
}
