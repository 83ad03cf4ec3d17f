//! The syntax tree. Chains of operators, `else if`s and suffixes are flat, so its depth is bounded by the limit on
//! brackets. A `Broken` node stands where a syntax error was reported, so that checking can go on without echoes.

use crate::diagnostic::Span;

/// An identifier, in Unicode NFC.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// A string literal's value: no quotes, `\n` for line ends, common indentation dropped.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    pub value: String,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    pub span: Span,
    pub kind: DeclarationKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DeclarationKind {
    Title(Text),
    Use {
        path: Text,
        with: Vec<Setting>,
    },
    Param {
        name: Name,
        allowed: Option<Expr>,
        default: Expr,
    },
    Const {
        name: Name,
        value: Expr,
    },
    Enum {
        name: Name,
        members: Vec<Name>,
    },
    Function {
        name: Name,
        parameters: Vec<Pattern>,
        body: Expr,
    },
    Procedure {
        name: Name,
        parameters: Vec<Pattern>,
        body: Block,
    },
    /// `initial` is `None` for `secret`.
    State {
        name: Name,
        indices: Vec<Index>,
        domain: Expr,
        initial: Option<Expr>,
    },
    Start {
        name: Option<Name>,
        with: Vec<Setting>,
        body: Block,
    },
    Move {
        family: Family,
        options: Vec<Setting>,
        body: Block,
    },
    Never {
        condition: Expr,
        options: Vec<Setting>,
    },
    Unknown {
        name: Name,
        indices: Vec<Index>,
        domain: Expr,
        options: Vec<Setting>,
    },
    Rule {
        condition: Expr,
        clauses: Vec<Clause>,
        options: Vec<Setting>,
    },
    Clue {
        name: Name,
        indices: Vec<Index>,
        value: Expr,
        condition: Option<Expr>,
        options: Vec<Setting>,
    },
    Objective {
        is_maximum: bool,
        value: Expr,
    },
    Goal {
        kind: GoalKind,
        value: Expr,
    },
    Symmetry {
        family: Family,
        body: Block,
    },
    Board {
        cells: Expr,
        options: Vec<Setting>,
    },
    Piece {
        family: Family,
        shape: Expr,
        options: Vec<Setting>,
    },
    Show {
        value: Expr,
        options: Vec<Setting>,
    },
    Expect {
        slow: bool,
        condition: Expr,
        with: Vec<Setting>,
        from: Option<Name>,
    },
    /// `keyword` is its first word, and `names` is what it seems to declare.
    Broken {
        keyword: String,
        names: Vec<Name>,
    },
}

/// `NAME(x in XS, ...) where COND`
#[derive(Clone, Debug, PartialEq)]
pub struct Family {
    pub name: Name,
    pub parameters: Vec<Binder>,
    pub condition: Option<Expr>,
}

/// One item after `with`: `name = value`, or a bare flag.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub name: Name,
    pub value: Option<Expr>,
}

/// One index of a state variable: `XS` or `x in XS`.
#[derive(Clone, Debug, PartialEq)]
pub struct Index {
    pub pattern: Option<Pattern>,
    pub items: Expr,
}

/// `x in XS`
#[derive(Clone, Debug, PartialEq)]
pub struct Binder {
    pub pattern: Pattern,
    pub items: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    Name(Name),
    Tuple(Vec<Pattern>, Span),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GoalKind {
    Bell,
    Certain,
    Known,
}

pub type Block = Vec<Statement>;

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub span: Span,
    pub kind: StatementKind,
    /// Only `require`, `observe` and `choose` have any.
    pub options: Vec<Setting>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StatementKind {
    Let {
        pattern: Pattern,
        value: Expr,
    },
    /// `operator` is `Add` for `+=` and `Subtract` for `-=`.
    Assign {
        target: Expr,
        operator: Option<Operator>,
        value: Expr,
    },
    If {
        branches: Vec<(Expr, Block)>,
        otherwise: Option<Block>,
    },
    For {
        binder: Binder,
        body: Block,
    },
    Require(Expr),
    Assume(Expr),
    Observe(Vec<Expr>),
    Choose {
        binder: Binder,
        condition: Option<Expr>,
    },
    Secret {
        binder: Binder,
        condition: Option<Expr>,
    },
    SecretSymmetry(Name),
    Win,
    Do(Vec<MoveCall>),
    /// A procedure, or a built-in statement such as `swap`.
    Call {
        name: Name,
        arguments: Vec<Expr>,
    },
    /// `names` is what it seems to bind.
    Broken {
        names: Vec<Name>,
    },
}

/// `name(arguments)2'[choices]`. In `R2` the digits are part of `name`, because a declared name beats a power.
#[derive(Clone, Debug, PartialEq)]
pub struct MoveCall {
    pub span: Span,
    pub name: Name,
    pub arguments: Vec<Expr>,
    pub power: Option<u32>,
    pub inverse: bool,
    pub choices: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Integer(i64),
    Bool(bool),
    Text(String),
    Name(Name),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    Map(Vec<(Expr, Expr)>),
    /// A list, or with a `key` a map. The bare form in `all(x for x in xs)` is the same node.
    Comprehension {
        key: Option<Box<Expr>>,
        value: Box<Expr>,
        clauses: Vec<Clause>,
    },
    If {
        branches: Vec<(Expr, Expr)>,
        otherwise: Box<Expr>,
    },
    Call {
        name: Name,
        arguments: Vec<Expr>,
    },
    Access {
        base: Box<Expr>,
        suffixes: Vec<Suffix>,
    },
    /// A run of signs or of `not`s is folded to one or two nodes.
    Negate(Box<Expr>),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// Operators of one precedence, grouped to the left.
    Chain {
        first: Box<Expr>,
        rest: Vec<(Operator, Expr)>,
    },
    /// `a ** b ** c`, grouped to the right.
    Power(Vec<Expr>),
    /// `a < b <= c`
    Compare {
        first: Box<Expr>,
        rest: Vec<(Comparison, Expr)>,
    },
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

#[derive(Clone, Debug, PartialEq)]
pub enum Clause {
    For(Binder),
    If(Expr),
}

/// Its span runs over the suffix alone, with its brackets or dot.
#[derive(Clone, Debug, PartialEq)]
pub enum Suffix {
    /// `[a, *]`, where `*` is `None`.
    Index(Vec<Option<Expr>>, Span),
    /// `.0`
    Field(usize, Span),
    /// `.up`
    Member(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Join,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}
