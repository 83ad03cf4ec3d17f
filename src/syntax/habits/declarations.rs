//! Slips in a declaration.

use super::{annotation, error, respelt, slip};
use crate::diagnostic::{Code, Diagnostic, did_you_mean};
use crate::syntax::parser::Rule;
use crate::syntax::stuck::{Stuck, form, shown};
use crate::syntax::token::{DECLARATION_WORDS, Kind, STATEMENT_WORDS};

pub fn declaration(stuck: &Stuck) -> Option<Diagnostic> {
    let head = stuck.text(0);
    let found = stuck.text(stuck.at);
    if stuck.at == 0 {
        return Some(unknown_declaration(stuck));
    }
    let name = stuck.text(1);
    let is_outermost = stuck.opener().is_none();
    Some(match (head, found) {
        ("state", "=" | "") if stuck.expects(Rule::colon) && is_outermost => {
            slip(stuck, 1, format!("`{name}` has no domain"), "which values can it hold?").help(format!(
                "list them after a colon, as in `state {name}: 0..=9 = 0` or `state {name}: bool = false`"
            ))
        }
        ("state", "") if stuck.expects(Rule::assign) => {
            slip(stuck, stuck.at, format!("`{name}` has no initial value"), "the declaration ends here").help(
                "add `= VALUE`, or `= secret` if the player is not told; for a value to be found, write `unknown`",
            )
        }
        ("unknown", "=" | "") if stuck.expects(Rule::colon) && is_outermost => {
            slip(stuck, 1, format!("`{name}` has no domain"), "which values can it hold?")
                .help(format!("list them after a colon, as in `unknown {name}: 1..=9` or `unknown {name}: bool`"))
        }
        ("unknown", "=") if is_outermost => {
            slip(stuck, stuck.at, "an unknown has no initial value", "the solver finds it")
                .help("leave it out; to fix a value, write a `rule` or give a `clue`")
        }
        ("rule", "{") if is_outermost => slip(stuck, stuck.at, "a rule has no block", "a rule is one condition")
            .help("write `rule CONDITION`; or for something that a player does, `move NAME { STATEMENTS }`"),
        ("rule", "where") if is_outermost => respelt(
            stuck,
            stuck.at,
            "if",
            slip(stuck, stuck.at, "a rule takes `if`, not `where`", "its clauses are a comprehension's")
                .help(format!("write `{}`", form(head)?)),
        ),
        ("param", "") if stuck.expects(Rule::assign) => {
            slip(stuck, stuck.at, format!("`{name}` has no default"), "the declaration ends here").help("add `= VALUE`")
        }
        ("use", _) if stuck.at == 1 && stuck.kind(1) == Some(Kind::Name) => {
            let end = stuck.words.iter().position(|word| word.text == "with").unwrap_or(stuck.words.len());
            let path = stuck.span(1).to(stuck.span(end - 1));
            let ours = format!("\"{}\"", stuck.source_text(path));
            let error = Diagnostic::new(Code::ForeignSyntax, "the path after `use` must be a string");
            error.label(path, "not in quotes").help(format!("write `use {ours}`")).fix(path, ours)
        }
        ("goal" | "never" | "board" | "puzzle" | "show" | "rule", "=" | ":") if stuck.at == 1 => {
            error(stuck, 1, format!("`{head}` takes no `{found}`"), "not needed")
                .help(format!("write `{}`", form(head)?))
                .fix(
                    stuck.after(0).to(stuck.after(1)),
                    if stuck.after(1).end == stuck.span(2).start { " " } else { "" },
                )
        }
        ("const", ":") if stuck.at == 2 => annotation(stuck),
        ("def", ":") if !is_outermost && !stuck.follows_value() => annotation(stuck),
        ("move" | "symmetry" | "piece", "," | ")") if stuck.expects(Rule::in_word) && !stuck.follows_value() => {
            let parameter = stuck.text(stuck.at - 1);
            slip(stuck, stuck.at - 1, format!("a parameter of a {head} needs its values"), "what does it range over?")
                .help(format!("write `{} in VALUES`", if parameter == ")" { "(a, b)" } else { parameter }))
        }
        ("move" | "symmetry" | "piece", "where") if stuck.words[..stuck.at].iter().any(|word| word.text == "with") => {
            slip(stuck, stuck.at, "`where` must come before `with`", "too late")
                .help(format!("write `{}`", form(head)?))
        }
        _ => return None,
    })
}

/// The word that begins a declaration for which this one is a misspelling or another language's word.
pub fn declaration_word(word: &str) -> Option<&'static str> {
    Some(match word {
        "let" | "val" | "constant" | "define" => "const",
        "fn" | "fun" | "func" | "function" | "proc" | "procedure" => "def",
        "var" | "variable" => "state",
        "import" | "include" => "use",
        "action" | "operator" => "move",
        "constraint" | "constrain" => "rule",
        "unknowns" | "find" => "unknown",
        "title" => "puzzle",
        "parameter" => "param",
        "assert" | "test" => "expect",
        "print" | "output" => "show",
        _ => return DECLARATION_WORDS.into_iter().find(|ours| *ours == word).or(did_you_mean(word, DECLARATION_WORDS)),
    })
}

fn unknown_declaration(stuck: &Stuck) -> Diagnostic {
    let head = stuck.text(0);
    let unknown =
        |label: &str| slip(stuck, 0, format!("{} does not begin a declaration", shown(&stuck.words[0])), label);
    if stuck.kind(0) == Some(Kind::Name) && stuck.text(1) == "=" {
        let error = unknown("a new name needs a word before it");
        let error =
            error.help(format!("write `const {head} = ...`; to set a state variable, put this in `start {{ }}`"));
        return respelt(stuck, 0, &format!("const {head}"), error);
    }
    if let Some(ours) = declaration_word(head).filter(|_| head == "let" || !STATEMENT_WORDS.contains(&head)) {
        let help = format!("write `{}`", form(ours).unwrap_or(ours));
        return respelt(stuck, 0, ours, unknown(&format!("did you mean `{ours}`?")).help(help));
    }
    if STATEMENT_WORDS.contains(&head) || matches!(stuck.text(1), "(" | "[" | "+=" | "-=") {
        return slip(stuck, 0, "a statement cannot stand outside a block", "only declarations stand here")
            .help("put it between the braces of a `move`, a `start` or a `def`");
    }
    let words: Vec<&str> = DECLARATION_WORDS.into_iter().filter(|word| !word.ends_with("ize")).collect();
    let (last, others) = words.split_last().unwrap_or((&"", &[]));
    unknown("not expected here").help(format!("a declaration begins with `{}` or `{last}`", others.join("`, `")))
}
