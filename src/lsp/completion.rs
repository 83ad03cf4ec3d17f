//! Completion. The text is usually broken while it is typed, so the context is read from the tokens.

use itertools::Itertools;
use lsp_types::{CompletionItem, CompletionItemKind as Icon, Documentation};

use super::symbols::{Meaning, Symbols};
use crate::meaning::names::{LIBRARY, Symbol};
use crate::meaning::values::{Action, Builtin};
use crate::meaning::{Measure, Project, Value};
use crate::syntax::form;
use crate::syntax::token::{DECLARATION_WORDS, INNER_WORDS, Kind, STATEMENT_WORDS};

pub fn complete(project: &Project, offset: usize) -> Vec<CompletionItem> {
    let symbols = Symbols::of(project);
    let Some(context) = Context::at(project, &symbols, offset) else { return Vec::new() };
    let names = &project.names;
    let items = match (context.back(1), context.head) {
        ("use", "use") => {
            let quote = if context.is_in_string { "" } else { "\"" };
            LIBRARY.iter().map(|(name, _)| item(&format!("{quote}{name}{quote}"), Icon::MODULE, "")).collect()
        }
        _ if context.is_in_string => Vec::new(),
        _ if context.begins && context.open.is_empty() => keywords(&DECLARATION_WORDS),
        (".", _) => members(project, context.back(2)),
        ("secret", _) => declared(&names.symmetries),
        ("from", "expect") => {
            let starts = project.starts.iter().filter_map(|start| start.name.as_ref()).map(|name| name.text.as_str());
            starts.chain(["initial"]).map(|name| item(name, Icon::CONSTRUCTOR, "start")).collect()
        }
        ("with" | ",", head) if context.has_with && context.open.is_empty() => options(project, head),
        _ if context.statement == "do" && context.open.last() == Some(&"{") => declared(&names.moves),
        _ => values(project, &symbols, &context),
    };
    items.into_iter().unique_by(|item| (item.label.clone(), item.detail.clone())).collect()
}

/// What comes before the word that is being typed.
struct Context<'a> {
    symbols: &'a Symbols<'a>,
    /// The index of the token being typed, or of the next.
    at: usize,
    is_typing: bool,
    is_in_string: bool,
    /// The index of the declaration's first token, its first word, and that of the statement.
    start: usize,
    head: &'a str,
    statement: &'a str,
    /// Whether a declaration or statement would begin here.
    begins: bool,
    has_with: bool,
    open: Vec<&'a str>,
}

impl<'a> Context<'a> {
    /// `None` in a comment.
    fn at(project: &Project, symbols: &'a Symbols<'a>, offset: usize) -> Option<Self> {
        let tokens = &symbols.tokens;
        let source = &project.root;
        let after = tokens.partition_point(|(token, _)| token.start < offset);
        let typed = tokens[..after].last().map(|(token, _)| token).filter(|token| match token.kind {
            Kind::Name | Kind::Reserved | Kind::Comment | Kind::UnclosedString => offset <= token.end(),
            _ => offset < token.end(),
        });
        if typed.is_some_and(|token| token.kind == Kind::Comment) {
            return None;
        }
        let at = after - usize::from(typed.is_some());
        let start = (0..at).rfind(|&index| starts_declaration(symbols, index)).unwrap_or(0);
        let mut context = Self {
            symbols,
            at,
            is_typing: typed.is_some(),
            is_in_string: typed.is_some_and(|token| matches!(token.kind, Kind::String | Kind::UnclosedString)),
            start,
            head: symbols.text(start),
            statement: "",
            begins: true,
            has_with: false,
            open: Vec::new(),
        };
        let code = tokens[start..at].iter().map(|(token, _)| token).filter(|token| token.kind != Kind::Comment);
        let starts = code.clone().map(|token| token.start).skip(1).chain([typed.map_or(offset, |token| token.start)]);
        for (token, next) in code.zip(starts) {
            context.statement = if context.begins { token.text } else { context.statement };
            context.has_with |= token.text == "with";
            match token.kind {
                Kind::Open => context.open.push(token.text),
                Kind::Close => drop(context.open.pop()),
                _ => {}
            }
            let ends_line = source.line_of(token.end()) < source.line_of(next) && !token.needs_more();
            context.begins =
                matches!(token.text, ";" | "{") || ends_line && context.open.last().is_none_or(|open| *open == "{");
        }
        context.statement = if context.begins { "" } else { context.statement };
        Some(context)
    }

    fn back(&self, distance: usize) -> &'a str {
        self.symbols.text(self.at.wrapping_sub(distance))
    }
}

fn starts_declaration(symbols: &Symbols, index: usize) -> bool {
    let (token, role) = symbols.tokens[index];
    role.is_keyword() && DECLARATION_WORDS.contains(&token.text)
}

fn values(project: &Project, symbols: &Symbols, context: &Context) -> Vec<CompletionItem> {
    let names = &project.names;
    let built_in = |name, usage, doc: &str| CompletionItem {
        documentation: Some(Documentation::String(doc.into())),
        ..item(name, Icon::FUNCTION, usage)
    };
    // Any word of this declaration that is nothing else is taken for a local name.
    let declaration =
        (context.start + 2..symbols.tokens.len()).take_while(|&index| !starts_declaration(symbols, index));
    let locals = declaration.filter(|&index| {
        let (token, role) = symbols.tokens[index];
        let is_word = token.kind == Kind::Name && !role.is_keyword() && !(context.is_typing && index == context.at);
        is_word && matches!(symbols.meaning(index), None | Some(Meaning::Local(_)))
    });
    let mut items: Vec<_> = locals.map(|index| item(symbols.text(index), Icon::VARIABLE, "")).collect();
    items.extend(declared(&names.values).into_iter().chain(declared(&names.calls)));
    if context.begins {
        items.extend(Action::ALL.iter().map(|known| built_in(known.name(), known.usage(), known.doc())));
        items.extend(keywords(&STATEMENT_WORDS));
    }
    items.extend(Builtin::ALL.iter().map(|known| built_in(known.name(), known.usage(), known.doc())));
    items.extend(names.built_in.keys().map(|name| item(name, Icon::ENUM_MEMBER, "")));
    items.extend(keywords(&INNER_WORDS).into_iter().chain(keywords(&["if", "for"])));
    match context.head {
        "expect" => items.extend(
            Measure::NAMES
                .iter()
                .map(|(name, _)| item(name, Icon::PROPERTY, "result"))
                .chain([built_in(
                    "ratio",
                    "ratio(a, b)",
                    "The exact fraction a / b, to compare with `average` or `chance`.",
                )])
                .chain(keywords(&["slow", "from"])),
        ),
        "goal" if context.back(1) == "goal" => items.extend(keywords(&["certain", "known"])),
        "state" if context.back(1) == "=" => items.extend(keywords(&["secret"])),
        _ => {}
    }
    items
}

fn options(project: &Project, head: &str) -> Vec<CompletionItem> {
    let options: Vec<&str> = match head {
        "move" => vec!["cost", "inverse", "powers", "name"],
        "board" => vec!["grid", "optional", "step", "turn"],
        "piece" => vec!["copies", "turn", "at", "group"],
        "show" => vec!["at", "colours", "labels"],
        _ => project.params().map(|id| project.globals[id].name.text.as_str()).collect(),
    };
    options.into_iter().map(|name| item(name, Icon::PROPERTY, "")).collect()
}

fn members(project: &Project, enumeration: &str) -> Vec<CompletionItem> {
    let Some((Symbol::Enum(list), _)) = project.names.values.get(enumeration) else { return Vec::new() };
    let members = list.contents().into_iter().flat_map(|members| members.iter());
    let name = |value: &Value| if let Value::Member(member, _) = value { Some(member.name.clone()) } else { None };
    members.filter_map(name).map(|name| item(&name, Icon::ENUM_MEMBER, enumeration)).collect()
}

fn declared<'a, T: 'a>(table: impl IntoIterator<Item = (&'a String, &'a (Symbol, T))>) -> Vec<CompletionItem> {
    let items = table.into_iter().map(|(name, (symbol, _))| match symbol {
        Symbol::Param(_) => item(name, Icon::CONSTANT, "param"),
        Symbol::Const(_) => item(name, Icon::CONSTANT, "const"),
        Symbol::State(_) => item(name, Icon::VARIABLE, "state"),
        Symbol::Clue(_) => item(name, Icon::VARIABLE, "clue"),
        Symbol::Function(..) | Symbol::Procedure(..) => item(name, Icon::FUNCTION, "def"),
        Symbol::Move(..) => item(name, Icon::METHOD, "move"),
        Symbol::Symmetry(_) => item(name, Icon::METHOD, "symmetry"),
        Symbol::Enum(_) => item(name, Icon::ENUM, "enum"),
        Symbol::Members(_) => item(name, Icon::ENUM_MEMBER, ""),
        Symbol::Broken => item(name, Icon::TEXT, ""),
    });
    items.collect()
}

fn keywords(words: &[&str]) -> Vec<CompletionItem> {
    words.iter().map(|word| item(word, Icon::KEYWORD, &form(word).unwrap_or("").replace('`', ""))).collect()
}

fn item(label: &str, icon: Icon, detail: &str) -> CompletionItem {
    let detail = (!detail.is_empty()).then(|| detail.to_owned());
    CompletionItem { label: label.into(), kind: Some(icon), detail, ..Default::default() }
}
