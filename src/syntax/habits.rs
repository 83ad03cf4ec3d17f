//! Recognises the usual slips, and the habits of other languages, where the grammar is stuck, and gives our spelling.

use super::parser::Rule;
use super::stuck::{Stuck, form, shown};
use super::token::{DECLARATION_WORDS, Kind, STATEMENT_WORDS};
use crate::diagnostic::{Code, Diagnostic, did_you_mean};

pub fn recognise(stuck: &Stuck) -> Option<Diagnostic> {
    let start = match stuck.rule {
        _ if stuck.words.is_empty() => return None,
        Rule::whole_declaration => no_left_side(stuck).or_else(|| declaration(stuck)),
        Rule::whole_statement => no_left_side(stuck).or_else(|| statement(stuck)),
        _ => None,
    };
    start.or_else(|| moves(stuck)).or_else(|| value(stuck)).or_else(|| sign(stuck)).or_else(|| missing_separator(stuck))
}

/// The word that begins a declaration for which this one is a misspelling or another language's word.
pub fn declaration_word(word: &str) -> Option<&'static str> {
    Some(match word {
        "let" | "val" | "constant" | "define" => "const",
        "fn" | "fun" | "func" | "function" | "proc" | "procedure" => "def",
        "var" | "variable" => "state",
        "import" | "include" => "use",
        "action" | "operator" | "rule" => "move",
        "title" => "puzzle",
        "parameter" => "param",
        "assert" | "test" => "expect",
        "print" | "output" => "show",
        _ => return DECLARATION_WORDS.into_iter().find(|ours| *ours == word).or(did_you_mean(word, DECLARATION_WORDS)),
    })
}

/// Whether a statement that begins with this word is meant to bind the names that follow.
pub fn binds(word: &str) -> bool {
    matches!(word, "choose" | "secret" | "for") || statement_word(word) == Some("let")
}

/// A value stands where a statement should.
pub fn unused_value(stuck: &Stuck) -> Diagnostic {
    if let Some(error) = no_left_side(stuck).or_else(|| increment(stuck)) {
        return error;
    }
    let whole = stuck.span(0).to(stuck.span(stuck.words.len()));
    let mut depth = 0;
    let comparison = stuck.words.iter().position(|word| {
        depth += i32::from(word.kind == Kind::Open) - i32::from(word.kind == Kind::Close);
        depth == 0 && word.text == "=="
    });
    let error = Diagnostic::new(Code::Syntax, "a value is not a statement").label(whole, "nothing is done with it");
    match (comparison, stuck.text(0)) {
        (Some(at), _) => Diagnostic::new(Code::ForeignSyntax, "`==` does not assign")
            .label(stuck.span(at), "this compares, and nothing is done with the answer")
            .help("to assign, write `=`; to make it a condition of the move, put `require` in front")
            .fix(stuck.span(at), "="),
        (_, word) if stuck.words.len() == 1 && stuck.kind(0) == Some(Kind::Name) => foreign_statement(stuck)
            .unwrap_or(error.help(format!("to run a move write `do {word}`; a procedure, `{word}()`"))),
        _ => error.help("assign it, or put `require` or `observe` in front; a function is written `def f(x) = VALUE`"),
    }
}

fn statement_word(word: &str) -> Option<&'static str> {
    Some(match word {
        "var" | "val" | "const" | "int" | "local" => "let",
        "assert" | "ensure" | "precondition" => "require",
        "foreach" => "for",
        _ => return STATEMENT_WORDS.into_iter().find(|ours| *ours == word).or(did_you_mean(word, STATEMENT_WORDS)),
    })
}

fn error(stuck: &Stuck, index: usize, message: impl Into<String>, label: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::ForeignSyntax, message).label(stuck.span(index), label)
}

fn slip(stuck: &Stuck, index: usize, message: impl Into<String>, label: impl Into<String>) -> Diagnostic {
    Diagnostic { code: Code::Syntax, ..error(stuck, index, message, label) }
}

/// The error with the fix of writing `ours` for the word at this index, if the text parses then.
fn respelt(stuck: &Stuck, index: usize, ours: &str, error: Diagnostic) -> Diagnostic {
    if stuck.is_mended_by(stuck.span(index), ours) { error.fix(stuck.span(index), ours) } else { error }
}

fn no_left_side(stuck: &Stuck) -> Option<Diagnostic> {
    let first = stuck.words.first().filter(|first| first.starts_line && stuck.at == 0)?;
    let sign = first.text;
    let is_doubled = sign == "-" && stuck.text(1) == "-" && stuck.words[1].start == first.end();
    if is_doubled && stuck.rule == Rule::whole_declaration
        || sign == "%" && stuck.kind(1) == Some(Kind::Name) && stuck.kind(2) == Some(Kind::Name)
    {
        let marker = stuck.span(0).to(stuck.span(usize::from(is_doubled)));
        let message = format!("`{}` does not start a comment", stuck.source_text(marker));
        return Some(
            Diagnostic::new(Code::ForeignSyntax, message)
                .label(marker, "read as arithmetic")
                .help("write `# note`")
                .fix(marker, "#"),
        );
    }
    let above = stuck.input.words_in(0..first.start).last().filter(|above| above.ends_value())?;
    if first.kind != Kind::Operator && !matches!(sign, "in" | ",") {
        return None;
    }
    let next = stuck.words.get(1).map_or(first.end(), |next| next.start);
    let gap = stuck.source_text(stuck.between(above.end()..first.start));
    let whole = if stuck.rule == Rule::whole_declaration { "declaration" } else { "statement" };
    let error = slip(stuck, 0, format!("`{sign}` has no left side"), format!("the {whole} ended above"));
    let space = if sign == "," { "" } else { " " };
    Some(
        error
            .help(format!("end that line with `{sign}`"))
            .fix(stuck.between(above.end()..next), format!("{space}{sign}{gap}")),
    )
}

fn declaration(stuck: &Stuck) -> Option<Diagnostic> {
    let (head, found) = (stuck.text(0), stuck.text(stuck.at));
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
            slip(stuck, stuck.at, format!("`{name}` has no initial value"), "the declaration ends here")
                .help("add `= VALUE`, or `= secret` if the player is not told")
        }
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
        ("goal" | "never" | "board" | "puzzle" | "show", "=" | ":") if stuck.at == 1 => {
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
    let (last, others) = DECLARATION_WORDS.split_last().unwrap_or((&"", &[]));
    unknown("not expected here").help(format!("a declaration begins with `{}` or `{last}`", others.join("`, `")))
}

fn annotation(stuck: &Stuck) -> Diagnostic {
    error(stuck, stuck.at, "only a `state` has a domain after `:`", "kinds of value are not declared")
        .help("leave out the `:` and what it says")
}

fn statement(stuck: &Stuck) -> Option<Diagnostic> {
    let head = stuck.text(0);
    if let Some(error) = foreign_statement(stuck).or_else(|| increment(stuck)) {
        return Some(error);
    }
    let is_after_name = stuck.at == 1 && stuck.kind(0) == Some(Kind::Name);
    if let Some(ours) = statement_word(head).filter(|ours| is_after_name && stuck.is_mended_by(stuck.span(0), ours)) {
        let error = slip(stuck, 0, format!("`{head}` does not begin a statement"), format!("did you mean `{ours}`?"));
        return Some(error.help(format!("write `{}`", form(ours)?)).fix(stuck.span(0), ours));
    }
    Some(match (head, stuck.text(stuck.at)) {
        _ if is_after_name && DECLARATION_WORDS.contains(&head) => {
            slip(stuck, 0, format!("`{head}` cannot stand inside a block"), "this begins a declaration")
                .help("move it outside the braces")
        }
        ("let", _) if stuck.text(1) == "mut" && stuck.at == 2 => {
            error(stuck, 1, "a name given by `let` cannot change", "there is no `mut`")
                .help("leave out `mut`; what changes during play is declared with `state`")
                .fix(stuck.after(0).to(stuck.after(1)), "")
        }
        ("let", ":") if stuck.at == 2 => annotation(stuck),
        ("for", _) if stuck.text(1) == "(" && stuck.opener() == Some(1) => {
            error(stuck, 1, "`for` takes no brackets and no counter", "it walks through a list")
                .help("write `for i in 0..<n { STATEMENTS }`")
        }
        (_, ",") if stuck.opener().is_none() && stuck.kind(0) != Some(Kind::Reserved) => {
            error(stuck, stuck.at, "several places or values must be a list", "outside brackets")
                .help("write `[a, b] = [b, a]`, or `swap(a, b)`")
        }
        _ if stuck.kind(0) == Some(Kind::Name) && stuck.is_mended_by(stuck.span(0), &format!("do {head}")) => {
            if stuck.words.iter().take(2).any(|word| word.text == "(") && stuck.text(stuck.at) != "'" {
                return None;
            }
            slip(stuck, 0, "moves are run with `do`", "this looks like a move")
                .help(format!("write `do {head} ...`"))
                .fix(stuck.span(0), format!("do {head}"))
        }
        _ => return None,
    })
}

fn foreign_statement(stuck: &Stuck) -> Option<Diagnostic> {
    let at = if matches!(stuck.text(stuck.at), "elif" | "elsif" | "elseif") { stuck.at } else { 0 };
    let word = stuck.text(at);
    let (label, help) = match word {
        _ if matches!(stuck.text(at + 1), "=" | "+=" | "-=" | "[") => return None,
        "elif" | "elsif" | "elseif" => ("not a word of the language", "write `else if`"),
        "while" | "loop" | "repeat" | "until" => {
            ("every loop has a known end", "write `for i in 0..<n { if CONDITION { ... } }`")
        }
        "return" => (
            "a block has no value",
            "a function is written `def f(x) = VALUE`; to leave early, put the rest in an `if`",
        ),
        "break" | "continue" => ("a loop always runs to its end", "put the rest of the loop in an `if`"),
        "match" | "switch" | "case" => {
            ("not a word of the language", "write `if a { ... } else if b { ... }`, or look it up in a map")
        }
        "pass" | "skip" => ("not a word of the language", "leave the block empty: `{ }`"),
        _ => return None,
    };
    let error = error(stuck, at, format!("there is no `{word}`"), label).help(help);
    Some(if word.starts_with("el") { error.fix(stuck.span(at), "else if") } else { error })
}

/// `x++` and `x--`.
fn increment(stuck: &Stuck) -> Option<Diagnostic> {
    let is_last = |index: usize| stuck.words.get(index + 1).is_none_or(|next| next.starts_line);
    let (first, last) = (1..stuck.words.len()).find_map(|index| match (stuck.text(index), stuck.text(index + 1)) {
        _ if stuck.words[index - 1].end() != stuck.words[index].start => None,
        ("++", _) if is_last(index) => Some((index, index)),
        ("-", "-") if is_last(index + 1) => Some((index, index + 1)),
        _ => None,
    })?;
    if stuck.kind(0) != Some(Kind::Name) || stuck.words[..first].iter().any(|word| word.text == "=") {
        return None;
    }
    let span = stuck.span(first).to(stuck.span(last));
    let (message, ours) =
        if first == last { ("`++` does not add one", " += 1") } else { ("`--` does not subtract one", " -= 1") };
    let place = stuck.source_text(stuck.span(0).to(stuck.span(first - 1)));
    let error = Diagnostic::new(Code::ForeignSyntax, message).label(span, "this needs a right side");
    Some(error.help(format!("write `{place}{ours}`")).fix(span, ours))
}

fn moves(stuck: &Stuck) -> Option<Diagnostic> {
    let at = stuck.at;
    if stuck.text(0) != "do" && stuck.rule != Rule::whole_move || stuck.opener().is_some() || at == 0 {
        return None;
    }
    Some(match stuck.kind(at)? {
        Kind::Integer if stuck.text(at - 1) == "'" => {
            let ours = format!("{}'", stuck.text(at));
            slip(stuck, at, "a power comes before `'`", "too late")
                .help(format!("write `{ours}`"))
                .fix(stuck.span(at - 1).to(stuck.span(at)), ours)
        }
        _ if stuck.text(at) == "," && stuck.rule != Rule::whole_move => {
            let error = slip(stuck, at, "moves are separated by spaces", "not needed").help("leave out the commas");
            error.fix(stuck.span(at), if stuck.after(at).end == stuck.span(at + 1).start { " " } else { "" })
        }
        _ => return None,
    })
}

fn value(stuck: &Stuck) -> Option<Diagnostic> {
    let (at, found) = (stuck.at, stuck.text(stuck.at));
    let opener = stuck.opener().map_or("", |opener| stuck.text(opener));
    let is_followed_by = |text| stuck.words[at..].iter().any(|word| word.text == text);
    Some(match found {
        _ if stuck.expects(Rule::else_word) && !stuck.expects(Rule::EOI) => {
            slip(stuck, at - 1, "an `if` that gives a value needs an `else`", "what is the value otherwise?")
                .help("add `else { VALUE }`")
        }
        "{" if stuck.expects_value() && at > 0 && !matches!(stuck.text(at - 1), "if" | "in" | "where") => {
            error(stuck, at, "braces do not make a value", "a value is expected here")
                .help("a list is written `[a, b]`, and a map `[key: value]`")
        }
        "if" if stuck.follows_value() && is_followed_by("else") && !is_followed_by("{") => {
            error(stuck, at, "`if` comes before its values", "after a value").help("write `if c { a } else { b }`")
        }
        "if" if stuck.follows_value() && stuck.expects(Rule::where_word) => respelt(
            stuck,
            at,
            "where",
            error(stuck, at, "`if` does not filter here", "after the values").help("write `where`"),
        ),
        "where" if stuck.expects(Rule::if_word) && !opener.is_empty() => respelt(
            stuck,
            at,
            "if",
            error(stuck, at, "a comprehension filters with `if`", "not `where`").help("write `if`"),
        ),
        "for" if opener == "(" && stuck.follows_value() => {
            slip(stuck, at, "this comprehension needs `[ ]`", "only a call's one argument may go without")
                .help("write `[f(x) for x in xs]`")
        }
        ":" if opener == "[" && stuck.text(at - 1) == "[" && stuck.text(at + 1) == "]" => {
            error(stuck, at, "`[:]` is not a value", "no map is empty, and nothing is sliced with `:`")
                .help("a whole variable is just its name, and an empty list is `[]`")
        }
        ":" if opener == "["
            && stuck.opener().is_some_and(|opener| opener > 0 && stuck.words[opener - 1].ends_value()) =>
        {
            let error = error(stuck, at, "`:` does not slice", "inside an index").help("write a range: `xs[1..<3]`");
            respelt(stuck, at, "..<", error)
        }
        "(" if at > 2 && stuck.text(at - 2) == "." && stuck.kind(at - 1) == Some(Kind::Name) => {
            let name = stuck.text(at - 1);
            error(stuck, at - 1, "there are no methods", "called after a dot")
                .help(format!("write `{name}(x)`, not `x.{name}()`"))
        }
        "secret" if stuck.expects_value() => slip(stuck, at, "`secret` is not a value", "a value is expected here")
            .help("write `secret x in VALUES`, and then use `x`"),
        "not" if stuck.expects_value() => {
            slip(stuck, at, format!("`not` cannot follow `{}`", stuck.text(at - 1)), "it binds more loosely")
                .help("put it in brackets: `(not a)`")
        }
        _ if stuck.kind(at) == Some(Kind::Reserved) && stuck.expects_name() && !stuck.words[at].starts_line => {
            let is_used_as_name = matches!(stuck.text(at + 1), "=" | ":" | "(" | "[" | "," | ")" | "{" | "}" | "in");
            return is_used_as_name.then(|| {
                slip(stuck, at, format!("`{found}` is a reserved word"), "it cannot be a name")
                    .help("choose another name")
            });
        }
        _ => return None,
    })
}

/// One word or sign in place of another.
fn sign(stuck: &Stuck) -> Option<Diagnostic> {
    let (at, found) = (stuck.at, stuck.text(stuck.at));
    let span = stuck.span(at);
    if found == "=" && stuck.follows_value() && stuck.is_mended_by(span, "==") {
        let is_short = |index| matches!(stuck.kind(index), Some(Kind::Name | Kind::Integer));
        let (left, right) = (stuck.text(at - 1), stuck.text(at + 1));
        let help = if is_short(at - 1) && is_short(at + 1) {
            format!("write `{left} == {right}`")
        } else {
            "write `==`".into()
        };
        return Some(error(stuck, at, "`=` does not compare", "this assigns").help(help).fix(span, "=="));
    }
    let is_option = stuck.expects(Rule::assign) && stuck.expects(Rule::comma);
    if matches!(found, ":" | "then" | "do") && stuck.expects(Rule::open_brace) && !is_option {
        let error = error(stuck, at, format!("`{found}` does not open a block"), "expected `{`");
        return Some(error.help("put the body between `{` and `}`"));
    }
    let ours = match found {
        "" => return None,
        "AND" | "And" => "and",
        "OR" | "Or" => "or",
        "mod" | "MOD" => "%",
        "div" => "/",
        "xor" => "!=",
        "is" if stuck.text(at + 1) != "not" => "==",
        "to" => "..=",
        ":" if stuck.text(0) == "param" && stuck.words[at..].iter().any(|word| word.text == "=") => "in",
        "==" | ":" if stuck.expects(Rule::assign) && stuck.is_mended_by(span, "=") => "=",
        "in" | "=" if stuck.expects(Rule::colon) => ":",
        ":" | "=" | "of" | "from" | "IN" if stuck.expects(Rule::in_word) && !stuck.follows_value() => "in",
        "when" | "if" if stuck.expects(Rule::where_word) => "where",
        ";" if stuck.expects(Rule::comma) => ",",
        _ if stuck.kind(at) == Some(Kind::Name) => did_you_mean(found, ["where", "with", "else", "from"])?,
        _ => return None,
    };
    // A word takes the place of a sign that may touch its neighbours.
    let is_word = ours.starts_with(char::is_alphabetic) || found == ":";
    let left = if is_word && at > 0 && stuck.after(at - 1).end == span.start { " " } else { "" };
    let right = if is_word && stuck.span(at + 1).start == span.end { " " } else { "" };
    let replacement = format!("{left}{ours}{right}");
    stuck.is_mended_by(span, &replacement).then(|| {
        error(stuck, at, format!("expected `{ours}`, found `{found}`"), "not how it is written here")
            .help(format!("write `{ours}`"))
            .fix(span, replacement)
    })
}

fn missing_separator(stuck: &Stuck) -> Option<Diagnostic> {
    let found = stuck.words.get(stuck.at).filter(|_| stuck.at > 0)?;
    let end = stuck.after(stuck.at - 1);
    let gap = stuck.between(end.start as usize..found.start);
    if stuck.expects(Rule::comma) && found.starts_value() && (found.starts_line || stuck.is_mended_by(gap, ",")) {
        let error = slip(stuck, stuck.at, format!("missing `,` before {}", shown(found)), "this begins another item");
        return Some(error.help("separate the items with commas").fix(end, ","));
    }
    let begins_another = match stuck.rule {
        Rule::whole_declaration => DECLARATION_WORDS.contains(&found.text),
        Rule::whole_statement => {
            STATEMENT_WORDS.contains(&found.text)
                || found.kind == Kind::Name && matches!(stuck.text(stuck.at + 1), "=" | "+=" | "-=" | "(" | "[")
        }
        _ => false,
    };
    (begins_another && stuck.expects(Rule::EOI) && stuck.at > 1).then(|| {
        slip(stuck, stuck.at, format!("missing `;` before `{}`", found.text), "this begins something new")
            .help("start a new line, or put `;` between the two")
            .fix(end, ";")
    })
}
