//! Moves whose parameters are subsets, kept as one body that reads `Expr::Member` instead of as a list.

use super::{ExprId, Rules, StepId};

/// All the ground moves of one declaration that have the same values for its other parameters. `weigh(k, left, right)`
/// is one family for each `k`; their bodies are the same step unless the body reads `k`.
#[derive(Clone, Debug, PartialEq)]
pub struct Family {
    /// Indexes `Rules::declarations`.
    pub declaration: u32,
    pub arguments: Vec<FamilyArgument>,
    /// What the subsets are drawn from, in `.puz` notation and in the order in which a subset lists them.
    pub items: Vec<String>,
    /// For each subset, the size that it must have, if any.
    pub sizes: Vec<Option<usize>>,
    /// The ways in which any one item may belong to the subsets, as masks with a bit for each subset, sorted.
    /// Two disjoint subsets give `[0b00, 0b01, 0b10]`.
    pub roles: Vec<u32>,
    /// The `where` clause. It reads only `Expr::Member`.
    pub condition: ExprId,
    pub cost: u64,
    pub body: StepId,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FamilyArgument {
    Fixed(String),
    Subset(u32),
}

/// One ground move of a family.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FamilyMove {
    /// Indexes `Rules::families`.
    pub family: u32,
    /// The role of each item.
    pub roles: Vec<u32>,
}

impl FamilyMove {
    pub fn name(&self, rules: &Rules) -> String {
        let family = &rules.families[self.family as usize];
        let argument = |argument: &FamilyArgument| match argument {
            FamilyArgument::Fixed(text) => text.clone(),
            FamilyArgument::Subset(subset) => {
                let members = family.items.iter().zip(&self.roles).filter(|(_, role)| *role >> subset & 1 == 1);
                format!("[{}]", members.map(|(item, _)| item.as_str()).collect::<Vec<_>>().join(", "))
            }
        };
        let arguments: Vec<String> = family.arguments.iter().map(argument).collect();
        format!("{}({})", rules.declarations[family.declaration as usize].name, arguments.join(", "))
    }
}
