//! The names that a project declares. Values, calls, moves and symmetries are looked up apart.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::tree::{GlobalId, Name};
use crate::diagnostic::{Code, Diagnostic, Span, did_you_mean};
use crate::meaning::Value;
use crate::meaning::values::{Member, WORDS};

/// What a name stands for.
#[derive(Clone, Debug)]
pub enum Symbol {
    Param(GlobalId),
    Const(GlobalId),
    /// Also an `unknown`.
    State(GlobalId),
    Clue(GlobalId),
    /// With the number of its parameters, as for procedures and moves.
    Function(GlobalId, usize),
    Procedure(GlobalId, usize),
    Move(GlobalId, usize),
    Symmetry(GlobalId),
    /// The list of its members.
    Enum(Value),
    /// One member, or several enums' members of this name.
    Members(Vec<Value>),
    /// Declared by something with a syntax error.
    Broken,
}

/// One namespace: each name with its meaning and where it is declared.
pub type Table = BTreeMap<String, (Symbol, Span)>;

#[derive(Debug, Default)]
pub struct Names {
    pub values: Table,
    pub calls: Table,
    pub moves: Table,
    pub symmetries: Table,
    /// `bool`, and the words that options take. Any declaration hides these.
    pub built_in: BTreeMap<String, Value>,
    /// A board's own variables, which `--state` names. Any declaration hides these too.
    pub board: BTreeMap<String, GlobalId>,
    /// Whether a used file could not be read, so that unknown names are not worth reporting.
    pub is_incomplete: bool,
}

impl Names {
    pub(super) fn new() -> Self {
        let mut built_in = BTreeMap::from([("bool".into(), Value::list(vec![false.into(), true.into()]))]);
        for (option, words) in WORDS {
            let words: Vec<String> = words.iter().map(|&word| word.into()).collect();
            built_in.extend(words.iter().cloned().zip(members(option, &words, |_| false)));
        }
        Self { built_in, ..Self::default() }
    }
}

/// `is_shared` says which names need their enum's name before them.
pub(super) fn members(enumeration: &str, names: &[String], is_shared: impl Fn(&str) -> bool) -> Vec<Value> {
    let (enumeration, siblings): (Arc<str>, Arc<[String]>) = (enumeration.into(), names.into());
    let member = |(position, name): (usize, &String)| {
        let notation = if is_shared(name) { format!("{enumeration}.{name}") } else { name.clone() };
        let enumeration = enumeration.clone();
        let siblings = siblings.clone();
        Value::Member(Arc::new(Member { name: name.clone(), notation, position, enumeration, siblings }), false)
    };
    names.iter().enumerate().map(member).collect()
}

/// `what` is empty, or a word and a space: "move ".
pub(super) fn declared_twice(what: &str, again: &Name, first: Span) -> Diagnostic {
    Diagnostic::new(Code::DeclaredTwice, format!("{what}`{}` is declared twice", again.text))
        .label(again.span, "again here")
        .label(first, "first here")
        .help("rename one")
}

/// `what` is "name", "move" and so on.
pub(crate) fn unknown<'a>(what: &str, name: &Name, known: impl IntoIterator<Item = &'a str>) -> Diagnostic {
    let code = if what == "move" { Code::UnknownMove } else { Code::UnknownName };
    let error = Diagnostic::new(code, format!("unknown {what} `{}`", name.text)).label(name.span, "not declared");
    match did_you_mean(&name.text, known) {
        Some(similar) => error.help(format!("a similar name is `{similar}`")).fix(name.span, similar),
        None => error,
    }
}
