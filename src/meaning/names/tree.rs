//! Declarations with their names resolved. Locals are slots in the frame of the declaration that binds them.

use std::sync::Arc;

use crate::diagnostic::Span;
use crate::meaning::values::{Action, Builtin};
use crate::meaning::{Measure, Value};
pub use crate::syntax::ast::{Comparison, GoalKind, Name, Operator};

/// Indexes `Project::globals`.
pub type GlobalId = usize;

/// Anything with a name that other declarations can depend on.
#[derive(Debug)]
pub struct Global {
    pub name: Name,
    pub kind: GlobalKind,
    /// The globals that it names, in order.
    pub uses: Vec<GlobalId>,
}

#[derive(Debug)]
pub enum GlobalKind {
    /// `preset` is the default that a `use` gave it.
    Param {
        allowed: Option<Snippet>,
        default: Arc<Snippet>,
        preset: Option<Arc<Snippet>>,
    },
    Const(Expr),
    Function {
        parameters: Vec<Pattern>,
        body: Expr,
    },
    Procedure {
        parameters: Vec<Pattern>,
        body: Block,
    },
    State(StateDeclaration),
    Clue(ClueDeclaration),
    Move(MoveDeclaration),
    Symmetry {
        family: Family,
        body: Block,
    },
    /// Its mistake has been reported.
    Broken,
}

#[derive(Debug)]
pub struct StateDeclaration {
    pub indices: Indices,
    pub domain: Expr,
    /// `None` for `secret`, and for an `unknown`.
    pub initial: Option<Expr>,
    /// The options of an `unknown`.
    pub unknown: Option<Options>,
    /// Whether the domain, and the initial value, use a named index.
    pub domain_varies: bool,
    pub initial_varies: bool,
}

/// Each with the name that it binds, if it has one.
pub type Indices = Vec<(Option<Pattern>, Expr)>;

#[derive(Debug)]
pub struct ClueDeclaration {
    pub indices: Indices,
    pub value: Expr,
    pub condition: Option<Expr>,
    pub options: Options,
}

#[derive(Debug)]
pub struct Rule {
    pub condition: Expr,
    pub clauses: Vec<Clause>,
    pub says: Option<Expr>,
    /// Whether `says` names something that a clause binds.
    pub says_which: bool,
}

#[derive(Debug)]
pub struct Objective {
    pub span: Span,
    pub is_maximum: bool,
    pub value: Expr,
}

#[derive(Debug)]
pub struct MoveDeclaration {
    pub family: Family,
    pub options: Options,
    pub body: Block,
}

#[derive(Debug)]
pub struct Family {
    pub parameters: Vec<Binder>,
    pub condition: Option<Expr>,
}

/// What follows `with`. A bare flag has the value `true`.
#[derive(Debug, Default)]
pub struct Options(pub Vec<(Name, Expr)>);

impl Options {
    pub fn get(&self, name: &str) -> Option<&Expr> {
        self.0.iter().find(|(known, _)| known.text == name).map(|(_, value)| value)
    }
}

/// An expression that stands alone, with the globals that must be worked out before it.
#[derive(Debug)]
pub struct Snippet {
    pub expr: Expr,
    pub uses: Vec<GlobalId>,
}

/// Parameters and the values given to them.
pub type Presets = Vec<(GlobalId, Arc<Snippet>)>;

#[derive(Debug)]
pub struct Start {
    /// `None` for a start without a name.
    pub name: Option<Name>,
    pub span: Span,
    pub with: Presets,
    pub body: Block,
}

#[derive(Debug)]
pub struct Goal {
    pub kind: GoalKind,
    pub span: Span,
    pub value: Expr,
}

#[derive(Debug)]
pub struct Board {
    pub span: Span,
    pub cells: Expr,
    pub options: Options,
}

#[derive(Debug)]
pub struct Piece {
    pub name: Name,
    pub family: Family,
    pub shape: Expr,
    pub options: Options,
}

#[derive(Debug)]
pub struct Show {
    pub span: Span,
    pub value: Expr,
    pub options: Options,
    /// The globals that it names.
    pub uses: Vec<GlobalId>,
}

#[derive(Debug)]
pub struct Expectation {
    pub span: Span,
    pub slow: bool,
    pub condition: Expr,
    /// The results that it names.
    pub measures: Vec<Measure>,
    pub with: Presets,
    pub from: Option<Name>,
}

#[derive(Debug)]
pub struct Binder {
    pub pattern: Pattern,
    pub items: Expr,
}

#[derive(Debug)]
pub enum Pattern {
    Slot(usize, Name),
    Tuple(Vec<Pattern>, Span),
}

impl Pattern {
    pub fn span(&self) -> Span {
        match self {
            Self::Slot(_, name) => name.span,
            Self::Tuple(_, span) => *span,
        }
    }

    /// `i`, or `(r, c)`.
    pub fn text(&self) -> String {
        match self {
            Self::Slot(_, name) => name.text.clone(),
            Self::Tuple(parts, _) => format!("({})", parts.iter().map(Self::text).collect::<Vec<_>>().join(", ")),
        }
    }

    pub fn first_slot(&self) -> Option<usize> {
        match self {
            Self::Slot(slot, _) => Some(*slot),
            Self::Tuple(parts, _) => parts.iter().find_map(Self::first_slot),
        }
    }
}

pub type Block = Vec<Statement>;

#[derive(Debug)]
pub struct Statement {
    pub span: Span,
    pub kind: StatementKind,
}

#[derive(Debug)]
pub enum StatementKind {
    Let(Pattern, Expr),
    Assign {
        target: Expr,
        operator: Option<Operator>,
        value: Expr,
    },
    If {
        branches: Vec<(Expr, Block)>,
        otherwise: Block,
    },
    For(Binder, Block),
    Require(Expr),
    Assume(Expr),
    Observe(Vec<Expr>),
    /// `choose`, or with `secret` the adversary's pick. `site` numbers the statement.
    Pick {
        secret: bool,
        site: u32,
        binder: Binder,
        condition: Option<Expr>,
    },
    SecretSymmetry(GlobalId),
    Win,
    /// One move; `do a b` is two statements.
    Do(MoveCall),
    Call(GlobalId, Vec<Expr>),
    Act(Action, Vec<Expr>),
    Broken,
}

#[derive(Debug)]
pub struct MoveCall {
    pub declaration: GlobalId,
    pub arguments: Vec<Expr>,
    /// Negative for an inverse.
    pub power: i64,
    pub choices: Vec<Expr>,
}

#[derive(Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Debug)]
pub enum ExprKind {
    Value(Value),
    Local(usize),
    Global(GlobalId),
    Measure(Measure),
    /// `chance(N)` and `ratio(a, b)`, which only an `expect` has.
    ChanceWithin(Box<Expr>),
    Ratio(Vec<Expr>),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    Map(Vec<(Expr, Expr)>),
    Comprehension(Box<Comprehension>),
    If {
        branches: Vec<(Expr, Expr)>,
        otherwise: Box<Expr>,
    },
    Builtin(Builtin, Vec<Expr>),
    Call(GlobalId, Vec<Expr>),
    Access(Box<Expr>, Vec<Suffix>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    /// `and` if `all`, otherwise `or`.
    Junction {
        all: bool,
        operands: Vec<Expr>,
    },
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    Power(Vec<Expr>),
    Compare(Box<Expr>, Vec<(Comparison, Expr)>),
    In {
        item: Box<Expr>,
        items: Box<Expr>,
        negated: bool,
    },
    Range {
        from: Box<Expr>,
        to: Box<Expr>,
        inclusive: bool,
    },
    Broken,
}

#[derive(Debug)]
pub struct Comprehension {
    pub key: Option<Expr>,
    pub value: Expr,
    pub clauses: Vec<Clause>,
}

#[derive(Debug)]
pub enum Clause {
    For(Binder),
    If(Expr),
}

#[derive(Debug)]
pub enum Suffix {
    /// `None` is `*`.
    Index(Vec<Option<Expr>>, Span),
    Field(usize, Span),
}
