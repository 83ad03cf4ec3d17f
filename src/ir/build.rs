//! Constructors that keep expressions in normal form.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::foldings::Folding;
use super::{Binary, Expr, ExprId, Exprs, Nary, Range};

/// Arithmetic on an operand with more values than this stays arithmetic, so that a move costs less than its domain.
const SMALL_RANGE: u64 = 1024;

/// A long table with no more values than this is mapped by its values.
const FEW_VALUES: u64 = 32;
const BOOLEAN: Range = Range { low: 0, high: 1 };

type Operands = SmallVec<[ExprId; 8]>;

impl Exprs {
    pub fn member(&mut self, subset: u32, item: u32) -> ExprId {
        self.intern(Expr::Member { subset, item }, BOOLEAN)
    }

    /// Whether a function of `id` is cheap to tabulate.
    pub fn is_small(&self, id: ExprId) -> bool {
        self.range(self.base(id)).size() <= SMALL_RANGE
    }

    /// Any function of one expression. It may be called for each value of `self.base(id)`, however many they are.
    pub fn map(&mut self, id: ExprId, mut function: impl FnMut(i64) -> i64) -> ExprId {
        let range = self.range(id);
        if !self.is_long(id) || range.size() > FEW_VALUES {
            return self.map_each(id, function);
        }
        let mut images = smallvec![0; range.size() as usize];
        self.values(id).iter().for_each(|&value| images[(value - range.low) as usize] = function(value));
        self.recalled(Folding::Map(id, images.clone()), |this| {
            this.map_each(id, |value| images[(value - range.low) as usize])
        })
    }

    fn map_each(&mut self, id: ExprId, mut function: impl FnMut(i64) -> i64) -> ExprId {
        let base = self.base(id);
        let table: SmallVec<[i64; 32]> = self.range(base).values().map(|x| function(self.at(id, x))).collect();
        self.table(base, &table)
    }

    /// `base` must not be a table, and `table` has an entry for each value in its range.
    pub fn table(&mut self, base: ExprId, table: &[i64]) -> ExprId {
        self.bytes += table.len() / 4;
        let (low, high) = table.iter().fold((i64::MAX, i64::MIN), |(low, high), &x| (low.min(x), high.max(x)));
        if low == high {
            return self.constant(low);
        }
        if table.iter().copied().eq(self.range(base).values()) {
            return base;
        }
        if table == [1, 0] && matches!(self[base], Expr::Nary(Nary::And | Nary::Or, _)) {
            return self.not(base);
        }
        self.intern(Expr::Table(base, table.into()), Range { low, high })
    }

    pub fn not(&mut self, condition: ExprId) -> ExprId {
        if let Some(&known) = self.negations.get(&condition) {
            return known;
        }
        let negation = match self[condition].clone() {
            Expr::Nary(operator @ (Nary::And | Nary::Or), operands) => {
                let negated: Operands = operands.iter().map(|&operand| self.not(operand)).collect();
                self.junction(operator == Nary::Or, negated)
            }
            _ => self.map(condition, |x| (x == 0).into()),
        };
        self.negations.insert(condition, negation);
        self.negations.entry(negation).or_insert(condition);
        negation
    }

    pub fn and(&mut self, conditions: impl IntoIterator<Item = ExprId>) -> ExprId {
        self.junction(true, conditions)
    }

    pub fn or(&mut self, conditions: impl IntoIterator<Item = ExprId>) -> ExprId {
        self.junction(false, conditions)
    }

    pub fn equal(&mut self, a: ExprId, b: ExprId) -> ExprId {
        self.binary(Binary::Equal, a, b)
    }

    /// Whether `id` has this value.
    pub fn is(&mut self, id: ExprId, value: i64) -> ExprId {
        let value = self.constant(value);
        self.equal(id, value)
    }

    pub fn choose(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId) -> ExprId {
        match self.as_constant(condition) {
            Some(0) => otherwise,
            Some(_) => then,
            None => self.select(condition, &[otherwise, then]),
        }
    }

    /// `options` has an entry for each value in the range of `index`.
    pub fn select(&mut self, index: ExprId, options: &[ExprId]) -> ExprId {
        if options.iter().all(|&option| option == options[0]) {
            return options[0];
        }
        let base = self.base(index);
        let low = self.range(index).low;
        let on_base = |option| self.as_constant(option).is_some() || self.base(option) == base;
        if options.iter().all(|&option| on_base(option)) {
            let fold = |this: &mut Self| {
                let value = |x| {
                    let option = options[(this.at(index, x) - low) as usize];
                    this.as_constant(option).unwrap_or_else(|| this.at(option, x))
                };
                let table: Vec<i64> = this.range(base).values().map(value).collect();
                this.table(base, &table)
            };
            let is_kept = self.is_long(index) && options.len() as u64 <= FEW_VALUES;
            return if is_kept { self.recalled(Folding::Select(index, options.into()), fold) } else { fold(self) };
        }
        if let ([otherwise, then], 0) = (options, low)
            && let Some(junction) = self.select_as_junction(index, *then, *otherwise)
        {
            return junction;
        }
        let range = Range {
            low: options.iter().map(|&option| self.range(option).low).min().unwrap_or(0),
            high: options.iter().map(|&option| self.range(option).high).max().unwrap_or(0),
        };
        self.intern(Expr::Select(index, options.into()), range)
    }

    fn select_as_junction(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId) -> Option<ExprId> {
        let is_boolean = |id| self.range(id).low >= 0 && self.range(id).high <= 1;
        if !is_boolean(then) || !is_boolean(otherwise) {
            return None;
        }
        let (conjunction, negated, other) = match (then, otherwise) {
            (ExprId::TRUE, other) => (false, false, other),
            (ExprId::FALSE, other) => (true, true, other),
            (other, ExprId::TRUE) => (false, true, other),
            (other, ExprId::FALSE) => (true, false, other),
            _ => return None,
        };
        let condition = if negated { self.not(condition) } else { condition };
        Some(self.junction(conjunction, [condition, other]))
    }

    pub fn binary(&mut self, operator: Binary, a: ExprId, b: ExprId) -> ExprId {
        if let Some(table) = self.tabulate_pair(a, b, Folding::Binary(operator, a, b), |x, y| operator.apply(x, y)) {
            return table;
        }
        let x = self.range(a);
        let y = self.range(b);
        let range = match operator {
            Binary::Equal if a == b => return ExprId::TRUE,
            Binary::Equal if x.high < y.low || y.high < x.low => return ExprId::FALSE,
            Binary::Less if a == b || x.low >= y.high => return ExprId::FALSE,
            Binary::Less if x.high < y.low => return ExprId::TRUE,
            Binary::Equal | Binary::Less => BOOLEAN,
            Binary::Multiply => {
                let corners = [(x.low, y.low), (x.low, y.high), (x.high, y.low), (x.high, y.high)];
                let corners = corners.map(|(x, y)| i128::from(x) * i128::from(y));
                widen(corners.into_iter().min().unwrap_or(0), corners.into_iter().max().unwrap_or(0))
            }
            Binary::Divide if y.low == y.high && y.low > 0 => {
                Range { low: x.low.div_euclid(y.low), high: x.high.div_euclid(y.low) }
            }
            Binary::Divide => Range { low: x.low.min(0), high: x.high.max(0) },
            Binary::Remainder => Range { low: 0, high: y.high.max(1) - 1 },
        };
        if range.low == range.high {
            return self.constant(range.low);
        }
        if operator == Binary::Equal
            && let Some(plain) = self.equal_without_tables(a, b)
        {
            return plain;
        }
        let commutes = matches!(operator, Binary::Equal | Binary::Multiply);
        let (a, b) = if commutes && b < a { (b, a) } else { (a, b) };
        self.intern(Expr::Binary(operator, a, b), range)
    }

    /// `f(x) == f(y)` is `x == y` when `f` is one-to-one, which is how values of one domain are compared.
    fn equal_without_tables(&mut self, a: ExprId, b: ExprId) -> Option<ExprId> {
        let (Expr::Table(x, f), Expr::Table(y, g)) = (&self[a], &self[b]) else { return None };
        if f != g || self.range(*x) != self.range(*y) {
            return None;
        }
        let mut entries = f.to_vec();
        entries.sort_unstable();
        let x = *x;
        let y = *y;
        entries.windows(2).all(|pair| pair[0] != pair[1]).then(|| self.equal(x, y))
    }

    /// The table of `function(a, b)`, if both depend on one small base or on nothing.
    fn tabulate_pair(
        &mut self,
        a: ExprId,
        b: ExprId,
        folding: Folding,
        function: impl Fn(i64, i64) -> i64,
    ) -> Option<ExprId> {
        match (self.as_constant(a), self.as_constant(b)) {
            (Some(x), Some(y)) => Some(self.constant(function(x, y))),
            (Some(x), None) => self.is_small(b).then(|| self.map(b, |y| function(x, y))),
            (None, Some(y)) => self.is_small(a).then(|| self.map(a, |x| function(x, y))),
            (None, None) => (self.base(a) == self.base(b) && self.is_small(a)).then(|| {
                let fold = |this: &mut Self| {
                    let base = this.base(a);
                    let values = this.range(base).values();
                    let table: Vec<i64> = values.map(|x| function(this.at(a, x), this.at(b, x))).collect();
                    this.table(base, &table)
                };
                if self.is_long(a) { self.recalled(folding, fold) } else { fold(self) }
            }),
        }
    }

    pub fn nary(&mut self, operator: Nary, operands: impl IntoIterator<Item = ExprId>) -> ExprId {
        match operator {
            Nary::And => self.junction(true, operands),
            Nary::Or => self.junction(false, operands),
            Nary::First => self.first(operands.into_iter().collect()),
            Nary::Sum | Nary::Min | Nary::Max => self.fold(operator, operands),
        }
    }

    /// Flattens nested uses of an associative operator, and merges the operands that share a small base.
    fn gather(&mut self, operator: Nary, operands: impl IntoIterator<Item = ExprId>) -> Operands {
        let mut flat = Operands::new();
        for operand in operands {
            match &self[operand] {
                Expr::Nary(inner, operands) if *inner == operator => flat.extend_from_slice(operands),
                _ => flat.push(operand),
            }
        }
        flat.sort_unstable_by_key(|&operand| (self.base(operand), operand));
        if operator != Nary::Sum {
            flat.dedup();
        }
        let mut merged = Operands::new();
        for operand in flat {
            let both = merged.last().filter(|&&last| self.base(last) == self.base(operand)).copied();
            let apply = |x, y| operator.apply([x, y].into_iter());
            match both.and_then(|last| self.tabulate_pair(last, operand, Folding::Nary(operator, last, operand), apply))
            {
                Some(both) => *merged.last_mut().expect("it was just read") = both,
                None => merged.push(operand),
            }
        }
        merged
    }

    fn junction(&mut self, conjunction: bool, conditions: impl IntoIterator<Item = ExprId>) -> ExprId {
        let (operator, neutral) = if conjunction { (Nary::And, 1) } else { (Nary::Or, 0) };
        let mut operands = self.gather(operator, conditions);
        operands.retain(|&mut operand| self.as_constant(operand) != Some(neutral));
        operands.sort_unstable();
        let clashes = |operand| self.negations.get(operand).is_some_and(|not| operands.binary_search(not).is_ok());
        if operands.iter().any(|operand| self.as_constant(*operand).is_some() || clashes(operand)) {
            return self.constant(1 - neutral);
        }
        match operands[..] {
            [] => self.constant(neutral),
            [only] => only,
            _ => self.intern(Expr::Nary(operator, operands[..].into()), BOOLEAN),
        }
    }

    fn fold(&mut self, operator: Nary, operands: impl IntoIterator<Item = ExprId>) -> ExprId {
        let mut operands = self.gather(operator, operands);
        let constants: SmallVec<[i64; 4]> = operands.iter().filter_map(|&operand| self.as_constant(operand)).collect();
        let constant = operator.apply(constants.iter().copied());
        operands.retain(|&mut operand| self.as_constant(operand).is_none());
        if operands.is_empty() {
            return self.constant(constant);
        }
        // The constant stays outside as a table where it can, so that sums of the same terms share one node.
        let variable = self.combine(operator, operands.clone());
        if constants.is_empty() || (operator == Nary::Sum && constant == 0) {
            return variable;
        }
        if self.is_small(variable) {
            return self.map(variable, |x| operator.apply([x, constant].into_iter()));
        }
        operands.push(self.constant(constant));
        self.combine(operator, operands)
    }

    fn combine(&mut self, operator: Nary, mut operands: Operands) -> ExprId {
        if let [only] = operands[..] {
            return only;
        }
        operands.sort_unstable();
        let lows = operands.iter().map(|&operand| self.range(operand).low);
        let highs = operands.iter().map(|&operand| self.range(operand).high);
        let range = match operator {
            Nary::Sum => widen(lows.map(i128::from).sum(), highs.map(i128::from).sum()),
            _ => Range { low: operator.apply(lows), high: operator.apply(highs) },
        };
        if range.low == range.high {
            return self.constant(range.low);
        }
        self.intern(Expr::Nary(operator, operands[..].into()), range)
    }

    fn first(&mut self, mut conditions: Vec<ExprId>) -> ExprId {
        if let Some(certain) = conditions.iter().position(|&condition| condition == ExprId::TRUE) {
            conditions.truncate(certain);
        }
        let open: Operands = conditions.iter().copied().filter(|&condition| condition != ExprId::FALSE).collect();
        let Some(base) = open.first().map(|&condition| self.base(condition)) else {
            return self.constant(conditions.len() as i64);
        };
        if self.is_small(base) && open.iter().all(|&condition| self.base(condition) == base) {
            let first = |x| Nary::First.apply(conditions.iter().map(|&condition| self.at(condition, x)));
            let table: Vec<i64> = self.range(base).values().map(first).collect();
            return self.table(base, &table);
        }
        let range = Range { low: 0, high: conditions.len() as i64 };
        self.intern(Expr::Nary(Nary::First, conditions.into()), range)
    }

    /// Rebuilds `root` with some expressions replaced, and simplifies it. `replaced` starts with the replacements,
    /// each within the range of what it replaces, and remembers the work done, so share it between related calls.
    pub fn substitute(&mut self, root: ExprId, replaced: &mut FxHashMap<ExprId, ExprId>) -> ExprId {
        let mut stack = vec![root];
        while let Some(&id) = stack.last() {
            if replaced.contains_key(&id) {
                stack.pop();
                continue;
            }
            let waiting = stack.len();
            match &self[id] {
                // Only the options that the new index can reach are worth rebuilding.
                Expr::Select(index, _) if !replaced.contains_key(index) => stack.push(*index),
                Expr::Select(index, options) => {
                    let reached = self.reached_options(*index, replaced[index], options);
                    stack.extend(reached.filter(|option| !replaced.contains_key(option)));
                }
                _ => stack.extend(self.operands(id).filter(|operand| !replaced.contains_key(operand))),
            }
            if stack.len() == waiting {
                let rebuilt = self.rebuild(id, replaced);
                replaced.insert(id, rebuilt);
            }
        }
        replaced[&root]
    }

    /// A rebuilt index may have a looser range than the old one, but never takes a value outside it.
    fn reached_options(&self, old: ExprId, new: ExprId, options: &[ExprId]) -> impl Iterator<Item = ExprId> {
        let old = self.range(old);
        self.range(new).values().map(move |x| options[(x.clamp(old.low, old.high) - old.low) as usize])
    }

    fn rebuild(&mut self, id: ExprId, replaced: &FxHashMap<ExprId, ExprId>) -> ExprId {
        if self.operands(id).all(|operand| replaced.get(&operand) == Some(&operand)) {
            return id;
        }
        match self[id].clone() {
            Expr::Const(_) | Expr::Place(_) | Expr::Member { .. } => id,
            Expr::Table(operand, table) => {
                let old = self.range(operand);
                self.map(replaced[&operand], |x| table[(x.clamp(old.low, old.high) - old.low) as usize])
            }
            Expr::Select(index, options) => {
                let reached = self.reached_options(index, replaced[&index], &options);
                let options: Vec<ExprId> = reached.map(|option| replaced[&option]).collect();
                self.select(replaced[&index], &options)
            }
            Expr::Binary(operator, a, b) => self.binary(operator, replaced[&a], replaced[&b]),
            Expr::Nary(operator, operands) => self.nary(operator, operands.iter().map(|operand| replaced[operand])),
            Expr::Relation(relation, operands) => {
                self.relation((*relation).clone(), operands.iter().map(|operand| replaced[operand]).collect())
            }
        }
    }
}

/// Arithmetic that may wrap can give anything.
fn widen(low: i128, high: i128) -> Range {
    match (i64::try_from(low), i64::try_from(high)) {
        (Ok(low), Ok(high)) => Range { low, high },
        _ => Range { low: i64::MIN, high: i64::MAX },
    }
}
