//! A move with too many ways to list is put together from its arguments: a peg or a letter at a time, or a set by ticks.

use itertools::Itertools;
use serde::Serialize;

use crate::meaning::tree::{Binder, GlobalId};
use crate::meaning::{Evaluator, Fallible, Origin, Program, Value, subsets_arguments};

#[derive(Serialize)]
pub struct Form {
    pub name: String,
    pub fields: Vec<Field>,
    /// The text before each field, and after the last.
    pub joints: Vec<String>,
    /// Its one argument is a row of pegs or letters.
    pub is_guess: bool,
}

#[derive(Serialize)]
pub struct Field {
    pub name: String,
    /// Each as it is typed, and as it is shown.
    pub options: Vec<(String, String)>,
    /// Any number of the options are taken, in a list.
    pub is_set: bool,
    /// It need not be asked for: it is the size of the set in this field.
    pub size_of: Option<usize>,
}

pub fn form(program: &Program, id: GlobalId) -> Option<Form> {
    let parameters = &program.project.move_declaration(id)?.family.parameters;
    let listed = program.moves.iter().filter(|action| action.origin == Origin::Move(id)).collect_vec();
    let columns: Vec<Vec<Value>> = match program.unlisted.contains(&id) {
        true => program
            .evaluate(None, |evaluator| parameters.iter().map(|binder| pool(evaluator, binder)).collect())
            .ok()?,
        false => {
            let column = |(at, binder): (usize, &Binder)| {
                let values = listed.iter().map(|action| &action.arguments[at]);
                let is_set = subsets_arguments(&binder.items).is_some();
                values
                    .flat_map(|value| {
                        value.contents().filter(|_| is_set).map_or(std::slice::from_ref(value), |set| set)
                    })
                    .unique()
                    .cloned()
                    .collect()
            };
            parameters.iter().enumerate().map(column).collect()
        }
    };
    let name = &program.project.globals[id].name.text;
    let options = |values: &[Value]| {
        values.iter().map(|value| (program.layout.notation(value), program.plainly(value))).collect_vec()
    };
    if let ([binder], [column]) = (&parameters[..], &columns[..])
        && subsets_arguments(&binder.items).is_none()
        && let Some(form) = guess(program, name, column)
    {
        return Some(form);
    }
    let size_of = |name: &str| {
        let size = |binder: &Binder| {
            subsets_arguments(&binder.items).and_then(|it| it.1).map(|size| program.project.sources.text(size.span))
        };
        parameters.iter().position(|binder| size(binder).as_deref() == Some(name))
    };
    let field = |(binder, values): (&Binder, Vec<Value>)| {
        let name = binder.pattern.text();
        Field {
            options: options(&values),
            is_set: subsets_arguments(&binder.items).is_some(),
            size_of: size_of(&name),
            name,
        }
    };
    let fields = parameters.iter().zip(columns).map(field).collect_vec();
    Some(Form {
        name: name.replace('_', " "),
        joints: joints(format!("{name}("), ", ", ")", fields.len()),
        fields,
        is_guess: false,
    })
}

/// The pegs or the letters of a value.
pub fn pegs(value: &Value) -> Vec<Value> {
    match value {
        Value::Text(letters) => letters.iter().map(|letter| letter.to_string().as_str().into()).collect(),
        _ => value.contents().map(|parts| parts.to_vec()).unwrap_or_default(),
    }
}

fn guess(program: &Program, name: &str, rows: &[Value]) -> Option<Form> {
    let length = rows.iter().map(|row| pegs(row).len()).all_equal_value().ok().filter(|&length| length > 0)?;
    let all = rows.iter().flat_map(pegs).unique().collect_vec();
    let (open, between, close) = match rows[0] {
        Value::Text(_) if all.iter().all(|letter| program.plainly(letter).chars().all(char::is_alphanumeric)) => {
            ("\"", "", "\"")
        }
        Value::List(_) => ("[", ", ", "]"),
        Value::Tuple(_) if length > 1 => ("(", ", ", ")"),
        _ => return None,
    };
    let typed = |peg: &Value| if between.is_empty() { program.plainly(peg) } else { program.layout.notation(peg) };
    let options = all
        .iter()
        .map(|peg| (typed(peg), program.plainly(peg)))
        .sorted_by_key(|it| (it.1.len(), it.1.clone()))
        .collect_vec();
    let field = |_| Field { name: String::new(), options: options.clone(), is_set: false, size_of: None };
    let joints = joints(format!("{name}({open}"), between, &format!("{close})"), length);
    Some(Form { name: name.replace('_', " "), fields: (0..length).map(field).collect(), joints, is_guess: true })
}

fn joints(first: String, between: &str, last: &str, fields: usize) -> Vec<String> {
    [first].into_iter().chain((1..fields).map(|_| between.into())).chain([last.into()]).collect()
}

/// What a parameter may be, or have in it. It is then bound so as to leave the most to those after it.
fn pool(evaluator: &mut Evaluator, binder: &Binder) -> Fallible<Vec<Value>> {
    let set = subsets_arguments(&binder.items);
    let items = evaluator.items(set.map_or(&binder.items, |set| set.0))?;
    let widest = items.first().filter(|_| set.is_none()).cloned().unwrap_or_else(|| Value::list(Vec::new()));
    evaluator.bind(&binder.pattern, widest)?;
    Ok(items.to_vec())
}
