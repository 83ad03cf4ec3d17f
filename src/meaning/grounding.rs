//! Lists the ground moves, symmetries and pieces that a declaration with parameters stands for.

use std::sync::Arc;

use itertools::Itertools;

use super::tree::{Binder, Expr, ExprKind, Family, GlobalId, MoveDeclaration, Name, Statement, StatementKind};
use super::values::{Builtin, combinatorics};
use super::{Evaluator, Fallible, Fault, Layout, MOST_ITEMS, Value, grouped};
use crate::diagnostic::Code;

#[derive(Clone, Debug)]
pub struct GroundMove {
    pub origin: Origin,
    pub arguments: Arc<[Value]>,
    /// From the `name` option.
    pub name: Option<Arc<str>>,
    pub cost: u64,
    pub inverse: bool,
    pub powers: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Move(GlobalId),
    /// Indexes `Board::placements`.
    Placement(usize),
}

#[derive(Clone, Debug)]
pub struct GroundSymmetry {
    pub declaration: GlobalId,
    pub arguments: Vec<Value>,
}

/// The pool and the size, if this is a call of `subsets`.
pub fn subsets_arguments(expr: &Expr) -> Option<(&Expr, Option<&Expr>)> {
    match &expr.kind {
        ExprKind::Builtin(Builtin::Subsets, arguments) => Some((&arguments[0], arguments.get(1))),
        _ => None,
    }
}

impl Family {
    /// Says which parameter values a fault happened with.
    pub fn blame(&self, fault: Fault, arguments: &[Value], layout: &Layout) -> Fault {
        if arguments.is_empty() || fault.code() == Some(Code::ReadsState) {
            return fault;
        }
        let setting = |(binder, value): (&Binder, &Value)| {
            let value = if value.has_places() { layout.notation(value) } else { value.brief() };
            format!("`{} = {value}`", binder.pattern.text())
        };
        let when = format!("when {}", self.parameters.iter().zip(arguments).map(setting).join(", "));
        fault.edit(|mistake| {
            if let Some(label) = mistake.diagnostic.labels.first_mut() {
                label.text = if label.text.is_empty() { when } else { format!("{} {when}", label.text) };
            }
        })
    }
}

impl Evaluator<'_> {
    /// Calls `visit`, with the parameters bound, for each choice of them that passes `where`.
    pub(super) fn ground(
        &mut self,
        family: &Family,
        arguments: &mut Vec<Value>,
        visit: &mut dyn FnMut(&mut Self, &[Value]) -> Fallible<()>,
    ) -> Fallible<()> {
        let layout = &self.world.layout;
        let Some(binder) = family.parameters.get(arguments.len()) else {
            let visited = self.passes(family).and_then(|passes| if passes { visit(self, arguments) } else { Ok(()) });
            return visited.map_err(|fault| family.blame(fault, arguments, layout));
        };
        let items = self
            .items(&binder.items)
            .map_err(|fault| family.blame(before_play(fault, "a parameter"), arguments, layout))?;
        self.budget.spend(items.len())?;
        for item in items.iter().unique() {
            self.bind(&binder.pattern, item.clone())?;
            arguments.push(item.clone());
            self.ground(family, arguments, visit)?;
            arguments.pop();
        }
        Ok(())
    }

    fn passes(&mut self, family: &Family) -> Fallible<bool> {
        let Some(condition) = &family.condition else { return Ok(true) };
        self.truth(condition, "a `where`").map_err(|fault| before_play(fault, "this `where`"))
    }

    /// Adds the ground moves of one declaration.
    pub(super) fn list_moves(
        &mut self,
        id: GlobalId,
        declaration: &MoveDeclaration,
        moves: &mut Vec<GroundMove>,
    ) -> Fallible<()> {
        let name = &self.world.project.globals[id].name;
        let mut is_full = false;
        let listed = self.ground(&declaration.family, &mut Vec::new(), &mut |this, arguments| {
            is_full = moves.len() == MOST_ITEMS;
            if is_full {
                return Err(Fault::Echo);
            }
            moves.push(this.ground_move(id, declaration, arguments)?);
            Ok(())
        });
        match listed {
            Err(_) if is_full => {
                let size = self.estimate(&declaration.family.parameters).ok().filter(|&size| size > MOST_ITEMS as u128);
                let size = size.map_or("this passes it".into(), |size| format!("about {} choices", grouped(size)));
                Err(too_many_moves(name)
                    .label(size)
                    .help("give it fewer parameters, and make the rest `choose`s or separate moves"))
            }
            Err(Fault::Error(mistake)) if mistake.diagnostic.code == Code::PastLimit => {
                let is_subsets = |binder: &Binder| {
                    subsets_arguments(&binder.items).is_some() && Some(binder.items.span) == mistake.diagnostic.span()
                };
                let is_subsets = declaration.family.parameters.iter().any(is_subsets);
                Err(Fault::Error(mistake).edit(|mistake| {
                    if let (true, Fault::Error(other)) = (is_subsets, too_many_moves(name)) {
                        mistake.diagnostic.message = other.diagnostic.message;
                        mistake.diagnostic.labels[0].text =
                            mistake.diagnostic.labels[0].text.replace("items", "subsets");
                    }
                }))
            }
            _ => listed,
        }
    }

    /// The ground move with these arguments, checked against the declaration without listing the others.
    pub(super) fn check_move(
        &mut self,
        id: GlobalId,
        declaration: &MoveDeclaration,
        wanted: &[Value],
    ) -> Fallible<Option<GroundMove>> {
        let mut arguments = Vec::new();
        for (binder, wanted) in declaration.family.parameters.iter().zip(wanted) {
            let Some(item) = self.find_among(&binder.items, wanted, true)? else { return Ok(None) };
            self.bind(&binder.pattern, item.clone())?;
            arguments.push(item);
        }
        self.passes(&declaration.family)?.then(|| self.ground_move(id, declaration, &arguments)).transpose()
    }

    fn ground_move(
        &mut self,
        id: GlobalId,
        declaration: &MoveDeclaration,
        arguments: &[Value],
    ) -> Fallible<GroundMove> {
        let options = &declaration.options;
        let mut flag = |name| options.get(name).map_or(Ok(false), |flag| self.truth(flag, "a flag"));
        let mut flags = || Ok((flag("inverse")?, flag("powers")?));
        let (inverse, powers) = flags().map_err(|fault| before_play(fault, "a flag"))?;
        let cost = options.get("cost").map(|cost| self.checked(cost, move_cost)).transpose();
        let cost = cost.map_err(|fault| before_play(fault, "a cost"))?.unwrap_or(1);
        let name = options.get("name").map(|name| self.checked(name, move_name)).transpose();
        let name = name.map_err(|fault| before_play(fault, "a name"))?;
        Ok(GroundMove { origin: Origin::Move(id), arguments: arguments.into(), name, cost, inverse, powers })
    }

    /// Whether a move's parameters are subsets, and so many that it is better not listed.
    pub(super) fn suits_a_family(&mut self, declaration: &MoveDeclaration) -> bool {
        let parameters = &declaration.family.parameters;
        let is_plain = declaration.options.0.iter().all(|(option, _)| ["cost", "says"].contains(&&*option.text));
        // A move that picks or hides is seldom symmetric in all its items, and finding that out is dear.
        let picks = |statement: &Statement| {
            matches!(statement.kind, StatementKind::Pick { .. } | StatementKind::SecretSymmetry(_))
        };
        let most = if declaration.body.iter().any(picks) { MOST_ITEMS as u128 } else { self.budget.most_listed() };
        is_plain
            && parameters.iter().any(|binder| subsets_arguments(&binder.items).is_some())
            && self.estimate(parameters).is_ok_and(|size| size > most)
    }

    /// The number of choices of these parameters, supposing that all subsets of one size, and all items of a long list,
    /// leave as many choices for the later ones.
    fn estimate(&mut self, parameters: &[Binder]) -> Fallible<u128> {
        const SHORT_LIST: usize = 64;
        let Some((binder, rest)) = parameters.split_first() else { return Ok(1) };
        let samples: Vec<(Value, u128)> = match subsets_arguments(&binder.items) {
            Some((pool, size)) => {
                let pool = self.items(pool)?;
                let size = size.map(|size| self.checked(size, Value::size)).transpose()?;
                let sample = Value::list(pool[..size.unwrap_or(pool.len() / 2).min(pool.len())].to_vec());
                vec![(sample, combinatorics::subset_count(pool.len(), size))]
            }
            None => {
                let items = self.items(&binder.items)?;
                let share = if items.len() > SHORT_LIST || rest.len() > 2 { items.len().max(1) } else { 1 };
                items.iter().skip(share / 2).step_by(share).map(|item| (item.clone(), share as u128)).collect()
            }
        };
        samples.into_iter().try_fold(0u128, |total, (sample, weight)| {
            self.bind(&binder.pattern, sample)?;
            Ok(total.saturating_add(weight.saturating_mul(self.estimate(rest)?)))
        })
    }
}

pub fn too_many_moves(name: &Name) -> Fault {
    let message = format!("`{}` has too many ground moves: the limit is {}", name.text, grouped(MOST_ITEMS));
    Fault::new(Code::PastLimit, message)
}

/// Words a reading of the state for a part of a move's heading.
fn before_play(fault: Fault, subject: &str) -> Fault {
    if fault.code() != Some(Code::ReadsState) {
        return fault;
    }
    let help = match subject {
        "this `where`" => "put `require` in the body",
        "a parameter" => "list every value, and put `require` in the body; or use `choose`",
        _ => "make one move for each case, and put `require` in each",
    };
    fault.help(help).edit(|mistake| mistake.diagnostic.message = format!("{subject} cannot read state"))
}

/// So that the total cost of any solution that fits in memory fits in 64 bits.
const DEAREST: i64 = u32::MAX as i64;

pub fn move_cost(cost: &Value) -> Fallible<u64> {
    match cost.int()? {
        cost @ 0..=DEAREST => Ok(cost as u64),
        cost @ ..0 => Err(Fault::new(Code::WrongValue, "a cost cannot be negative").label(format!("this is {cost}"))),
        cost => Err(Fault::new(Code::PastLimit, format!("this cost is too high: the limit is {}", grouped(DEAREST)))
            .label(format!("this is {}", grouped(cost)))),
    }
}

fn move_name(name: &Value) -> Fallible<Arc<str>> {
    let text = name.string()?;
    if text.is_empty() || text.contains(|letter: char| letter.is_whitespace() || letter.is_control()) {
        return Err(Fault::new(Code::WrongValue, "a move's name must be one word")
            .label(format!("this is `{}`", name.brief()))
            .help("use anything but white space"));
    }
    Ok(text.into())
}
