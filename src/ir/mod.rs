//! The compiled puzzle: numbered places, ground moves as decision graphs, and expressions over places.
//!
//! A place holds a *position* in its domain, never a value. Names and values survive only as text to print.

mod build;
mod expr;
mod family;
mod foldings;
mod print;
mod relabelling;
mod relation;
mod run;
mod sight;
mod solid;
mod step;

use std::sync::Arc;

pub use expr::{Binary, Expr, ExprId, Exprs, Nary, Range};
pub use family::{Family, FamilyArgument, FamilyMove};
pub use relabelling::Relabelling;
pub use relation::{Graph, Relation};
pub use run::{Arrival, Evaluator, Landing};
pub use sight::{Format, Sight};
pub use solid::{Body, Solid};
pub use step::{Alternative, Step, StepId, Steps, Writes};

use crate::diagnostic::Span;
use crate::odds::Fraction;

pub type PlaceId = u32;
pub type MoveId = u32;
pub type LabelId = u32;

/// For each place, the position of its value in its domain.
pub type State = Vec<u16>;

/// Everything about a puzzle but where it starts. Searches of equal rules can share their tables.
#[derive(Clone, Debug, PartialEq)]
pub struct Rules {
    pub class: Class,
    pub places: Vec<Place>,
    pub exprs: Exprs,
    pub steps: Steps,
    /// The `move` and `piece` declarations.
    pub declarations: Vec<Declaration>,
    /// In the language's order: as declared, each ground move followed by its powers.
    pub moves: Vec<Move>,
    /// Moves that are too many to list. Only the belief class has any.
    pub families: Vec<Family>,
    /// Values that `choose` and `secret` pick, in `.puz` notation.
    pub labels: Vec<String>,
    /// Holds in the states that no move may end in.
    pub never: ExprId,
    /// Holds where working out `never` or the goal is a fault. Nearly always `ExprId::FALSE`.
    pub broken: ExprId,
    pub goal: Goal,
    /// The declared symmetries, one for each choice of their parameters. They are claims until analysis proves them.
    pub claims: Vec<Claim>,
    pub origins: Origins,
    /// For a board of cubes, unless it is wider than `Solid::WIDEST`.
    pub solid: Option<Solid>,
    /// Empty but in the logic class.
    pub logic: Logic,
}

/// What the places of a logic puzzle must hold.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Logic {
    /// One for each rule and clue, and for the objective. None holds where working it out is a fault.
    pub constraints: Vec<Constraint>,
    pub objective: Option<Objective>,
    /// The places that tell solutions apart: all but the helpers.
    pub visible: Vec<PlaceId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constraint {
    pub holds: ExprId,
    pub is_clue: bool,
    /// Of its declaration.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Objective {
    pub value: ExprId,
    pub is_maximum: bool,
    /// Indexes `Logic::constraints`.
    pub constraint: usize,
}

/// One possible start: what the player saw on the way, and the state. States that are already goals are included.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Start {
    pub seen: Vec<String>,
    pub state: State,
    /// How likely it is, in proportion to the others.
    pub weight: Fraction,
}

/// Fixes what is counted. Optimisation never changes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Belief,
    Cover,
    Logic,
    Path,
}

impl std::fmt::Display for Class {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self {
            Self::Belief => "belief",
            Self::Cover => "cover",
            Self::Logic => "logic",
            Self::Path => "path",
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// As in `ball[1, 0]`.
    pub name: String,
    /// Its values in `.puz` notation. Places with the same domain share the allocation.
    pub domain: Arc<[String]>,
    /// Which state variable it belongs to.
    pub variable: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    pub name: String,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    /// As printed and read, with its power but without choices.
    pub name: String,
    /// Indexes `Rules::declarations`.
    pub declaration: u32,
    /// 1 for the ground move itself, -1 for `R'`, 2 for `R2`. Powers follow their ground move in `Rules::moves`.
    pub power: i32,
    pub cost: u64,
    pub body: StepId,
    /// Present if the move only takes and agrees, as all do in the cover class. `body` says the same.
    pub demands: Option<Demands>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Demands {
    /// Sorted. A place is listed once for each step that it takes.
    pub takes: Vec<PlaceId>,
    /// Sorted, without repeats; no position is 0. A place listed with two positions makes the move illegal.
    pub agrees: Vec<(PlaceId, u16)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    /// A puzzle won only by `win` has `Bell(ExprId::FALSE)`.
    Bell(ExprId),
    Certain(ExprId),
    Known(Sight),
}

/// A map from states to states that is claimed to be a symmetry.
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    /// With its arguments: `recolour(2)`.
    pub name: String,
    /// Which `symmetry` declaration it comes from. `Step::Orbit` names one of these.
    pub declaration: u32,
    pub span: Span,
    pub writes: Writes,
    /// Holds where the block is illegal or faults. Nearly always `ExprId::FALSE`.
    pub fails: ExprId,
    /// For an isometry of a board, which needs no proof: the image of each move. Placements with equal effect may
    /// differ in piece or colours, so this cannot be worked out from `writes`.
    pub moves: Option<Vec<MoveId>>,
}

/// Where parts of the rules were written, for explanations.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origins {
    pub goal: Option<Span>,
    pub never: Option<Span>,
    /// The first `secret`, in a state declaration or a statement.
    pub secret: Option<Span>,
    /// The state variables that are declared `= secret`.
    pub secret_variables: Vec<u32>,
    pub has_start_block: bool,
    /// The first statement or declaration that keeps the puzzle out of the cover class.
    pub not_cover: Option<Span>,
}

/// One ground move with the answers to its `choose`s.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Turn {
    pub action: MoveId,
    pub choices: Vec<LabelId>,
}

impl From<State> for Start {
    fn from(state: State) -> Self {
        Self { seen: Vec::new(), state, weight: Fraction::ONE }
    }
}

impl From<MoveId> for Turn {
    fn from(action: MoveId) -> Self {
        Self { action, choices: Vec::new() }
    }
}

impl Rules {
    /// The move of which this is a power, or itself.
    pub fn ground_move(&self, action: MoveId) -> Option<MoveId> {
        (0..=action).rfind(|&id| self.moves[id as usize].power == 1)
    }

    pub fn domain_size(&self, place: PlaceId) -> usize {
        self.places[place as usize].domain.len()
    }

    /// A turn as the user would type it.
    pub fn turn_text(&self, turn: &Turn) -> String {
        let name = &self.moves[turn.action as usize].name;
        if turn.choices.is_empty() {
            return name.clone();
        }
        let choices: Vec<&str> = turn.choices.iter().map(|&label| self.labels[label as usize].as_str()).collect();
        format!("{name}[{}]", choices.join(", "))
    }
}
