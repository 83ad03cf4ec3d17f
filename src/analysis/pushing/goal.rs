//! Reads the goal as homes for tokens. Nothing may be left out, as a search stops where the homes are filled.

use itertools::Itertools;

use super::reading::{Encoding, Kind, Spot, Walker};
use crate::analysis::cases::Guard;
use crate::analysis::goals;
use crate::ir::{Expr, ExprId, Nary, PlaceId, Rules};

/// Tokens that the goal does not tell apart.
pub struct Class {
    pub kinds: Vec<Kind>,
    pub banned: Vec<Spot>,
    pub required: Vec<Spot>,
}

pub fn classes(rules: &Rules, encoding: &Encoding) -> Option<Vec<Class>> {
    let mut exprs = rules.exprs.clone();
    let goal = goals::spelt_out(&mut exprs, goals::condition(rules)?);
    let goal = Guard::of(&mut exprs, goal);
    let is_met = |(place, allowed): &(PlaceId, std::sync::Arc<[bool]>)| {
        encoding.walker != Walker::Place(*place)
            && (!encoding.is_constant(*place) || allowed[encoding.start[*place as usize] as usize])
    };
    if !goal.tests.iter().all(is_met) {
        return None;
    }
    if let Some(blank) = encoding.blank {
        return of_contents(&goal, encoding, blank).filter(|_| goal.rest == ExprId::TRUE);
    }
    // Each of the other parts must say that one of some tokens is on some spot.
    let mut demands = Vec::new();
    for part in exprs.conjuncts(goal.rest) {
        let Expr::Nary(Nary::Or, options) = &exprs[part] else { return None };
        let fact = |&option: &ExprId| {
            let (place, table) = exprs.as_place_table(option)?;
            Some((place, table.iter().positions(|&holds| holds != 0).exactly_one().ok()? as Spot))
        };
        let (tokens, spots): (Vec<Kind>, Vec<Spot>) = options.iter().map(fact).collect::<Option<_>>()?;
        demands.push((tokens.into_iter().sorted().collect_vec(), spots.into_iter().all_equal_value().ok()?));
    }
    of_positions(&goal, encoding, &demands)
}

fn of_contents(goal: &Guard, encoding: &Encoding, blank: u16) -> Option<Vec<Class>> {
    let class = |&kind: &Kind| Class { kinds: vec![kind], banned: Vec::new(), required: Vec::new() };
    let mut classes = encoding.kinds.iter().map(class).collect_vec();
    for (spot, allowed) in goal.tests.iter().filter(|test| !encoding.is_constant(test.0)) {
        let may_be_blank = allowed[blank as usize];
        if matches!(encoding.walker, Walker::Value(walker) if allowed[walker as usize] != may_be_blank) {
            return None;
        }
        let (welcome, others): (Vec<_>, Vec<_>) =
            classes.iter_mut().partition(|class| allowed[class.kinds[0] as usize]);
        others.into_iter().for_each(|class| class.banned.push(*spot));
        if !may_be_blank {
            welcome.into_iter().exactly_one().ok()?.required.push(*spot);
        }
    }
    Some(classes)
}

fn of_positions(goal: &Guard, encoding: &Encoding, demands: &[(Vec<Kind>, Spot)]) -> Option<Vec<Class>> {
    let terms = |&token: &Kind| {
        let banned = goal.test(token).unwrap_or_default().iter().positions(|allowed| !allowed).map(|spot| spot as Spot);
        let required = demands.iter().filter(|(tokens, _)| tokens.contains(&token)).map(|&(_, spot)| spot);
        (banned.collect_vec(), required.sorted().dedup().collect_vec())
    };
    let alike = encoding.kinds.iter().copied().into_group_map_by(terms).into_iter().sorted();
    let classes = alike.map(|((banned, required), kinds)| Class { kinds, banned, required }).collect_vec();
    demands.iter().all(|(tokens, _)| classes.iter().any(|class| class.kinds == *tokens)).then_some(classes)
}
