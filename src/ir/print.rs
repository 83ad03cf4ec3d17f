//! The IR as text, for `puzc explain --ir`. Each expression and step is printed once, before those that use it.

use std::fmt::{Display, Formatter, Result};

use itertools::Itertools;

use super::{Alternative, Class, Expr, ExprId, FamilyArgument, Goal, Relation, Rules, Sight, Step, StepId, Writes};

impl Display for Rules {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let bodies = self.moves.iter().map(|action| action.body).chain(self.families.iter().map(|family| family.body));
        let steps = self.steps.reachable(bodies);
        writeln!(out, "places")?;
        for (domain, places) in &self.places.iter().chunk_by(|place| &place.domain) {
            writeln!(out, "  {}: {{{}}}", places.map(|place| &place.name).join(" "), domain.join(", "))?;
        }
        writeln!(out, "expressions (a place stands for the position of its value, from 0)")?;
        for id in self.exprs.reachable(self.roots(&steps)) {
            if let Some(definition) = self.definition(id) {
                writeln!(out, "  e{} = {definition}", id.0)?;
            }
        }
        writeln!(out, "steps")?;
        for &id in steps.iter().filter(|&&id| id > StepId::TRAP) {
            writeln!(out, "  s{} = {}", id.0, self.step(id))?;
        }
        writeln!(out, "moves")?;
        for action in &self.moves {
            writeln!(out, "  {} costs {}: {}", action.name, action.cost, self.target(action.body))?;
        }
        for family in &self.families {
            let mut arguments = family.arguments.iter().map(|argument| match argument {
                FamilyArgument::Fixed(text) => text.clone(),
                FamilyArgument::Subset(subset) => format!("subset{subset}"),
            });
            let name = &self.declarations[family.declaration as usize].name;
            let condition = self.operand(family.condition);
            let body = self.target(family.body);
            writeln!(out, "  {name}({}) where {condition} costs {}: {body}", arguments.join(", "), family.cost)?;
        }
        for claim in &self.claims {
            writeln!(out, "symmetry {}: {}", claim.name, self.writes(&claim.writes))?;
        }
        for constraint in &self.logic.constraints {
            writeln!(out, "{} {}", if constraint.is_clue { "clue" } else { "rule" }, self.operand(constraint.holds))?;
        }
        if let Some(objective) = self.logic.objective {
            writeln!(
                out,
                "{} {}",
                if objective.is_maximum { "maximise" } else { "minimise" },
                self.operand(objective.value)
            )?;
        }
        for (word, condition) in [("never", self.never), ("broken", self.broken)] {
            if condition != ExprId::FALSE {
                writeln!(out, "{word} {}", self.operand(condition))?;
            }
        }
        match &self.goal {
            _ if self.class == Class::Logic => Ok(()),
            Goal::Bell(goal) => writeln!(out, "goal {}", self.operand(*goal)),
            Goal::Certain(goal) => writeln!(out, "goal certain {}", self.operand(*goal)),
            Goal::Known(sight) => writeln!(out, "goal known {}", self.sight(sight)),
        }
    }
}

impl Rules {
    fn roots(&self, steps: &[StepId]) -> Vec<ExprId> {
        let mut roots = vec![self.never, self.broken];
        roots.extend(self.goal.exprs());
        roots.extend(self.logic.constraints.iter().map(|constraint| constraint.holds));
        roots.extend(self.logic.objective.map(|objective| objective.value));
        roots.extend(steps.iter().flat_map(|&id| self.steps[id].exprs()));
        roots.extend(self.families.iter().map(|family| family.condition));
        roots.extend(self.claims.iter().flat_map(|claim| claim.writes.iter().map(|&(_, value)| value)));
        roots
    }

    fn operand(&self, id: ExprId) -> String {
        match self.exprs[id] {
            Expr::Const(value) => value.to_string(),
            Expr::Place(place) => self.places[place as usize].name.clone(),
            Expr::Member { subset, item } => format!("subset{subset}[{item}]"),
            _ => format!("e{}", id.0),
        }
    }

    fn definition(&self, id: ExprId) -> Option<String> {
        let operands = || self.exprs.operands(id).map(|operand| self.operand(operand)).join(", ");
        Some(match &self.exprs[id] {
            Expr::Const(_) | Expr::Place(_) | Expr::Member { .. } => return None,
            Expr::Table(_, table) => format!("table({}) {table:?}", operands()),
            Expr::Select(..) => format!("select({})", operands()),
            Expr::Relation(relation, _) => match &**relation {
                Relation::Runs(lengths) => format!("runs({}) {lengths:?}", operands()),
                Relation::Connected(graph) => format!("connected({}) {:?}", operands(), graph.links),
                Relation::Reaches(graph, [from, to]) => {
                    format!("reaches({}) {from} {to} {:?}", operands(), graph.links)
                }
            },
            Expr::Binary(operator, ..) => format!("{}({})", format!("{operator:?}").to_lowercase(), operands()),
            Expr::Nary(operator, _) => format!("{}({})", format!("{operator:?}").to_lowercase(), operands()),
        })
    }

    fn target(&self, id: StepId) -> String {
        if id > StepId::TRAP { format!("s{}", id.0) } else { self.step(id) }
    }

    fn step(&self, id: StepId) -> String {
        match &self.steps[id] {
            Step::End(writes) => self.writes(writes),
            Step::Win => "win".into(),
            Step::Illegal => "illegal".into(),
            Step::Trap => "fault".into(),
            Step::Test { condition, then, otherwise } => {
                format!("if {} then {} else {}", self.operand(*condition), self.target(*then), self.target(*otherwise))
            }
            Step::Observe { sight, then } => format!("observe {} then {}", self.sight(sight), self.target(*then)),
            Step::Choose { site, alternatives } => format!("choose at {site} {}", self.alternatives(alternatives)),
            Step::Secret { alternatives } => format!("secret {}", self.alternatives(alternatives)),
            Step::Orbit { writes, symmetry, then } => {
                let claims = self.claims.iter().filter(|claim| claim.declaration == *symmetry);
                let group = claims.map(|claim| &claim.name).join(", ");
                format!("{} then any of <{group}> then {}", self.writes(writes), self.target(*then))
            }
        }
    }

    fn alternatives(&self, alternatives: &[Alternative]) -> String {
        let mut texts = alternatives.iter().map(|Alternative { label, offered, times, then }| {
            let condition =
                if *offered == ExprId::TRUE { String::new() } else { format!(" if {}", self.operand(*offered)) };
            let times = if *times == ExprId::TRUE { String::new() } else { format!(" * {}", self.operand(*times)) };
            format!("{}{times}{condition}: {}", self.labels[*label as usize], self.target(*then))
        });
        format!("{{{}}}", texts.join("; "))
    }

    fn writes(&self, writes: &Writes) -> String {
        let assignment =
            |&(place, value)| format!("{} <- {}", self.operand(self.exprs.place(place)), self.operand(value));
        format!("{{{}}}", writes.iter().map(assignment).join(", "))
    }

    fn sight(&self, sight: &Sight) -> String {
        format!("({})", sight.parts.iter().map(|&part| self.operand(part)).join(", "))
    }
}

impl Goal {
    pub fn exprs(&self) -> &[ExprId] {
        match self {
            Self::Bell(goal) | Self::Certain(goal) => std::slice::from_ref(goal),
            Self::Known(sight) => &sight.parts,
        }
    }
}
