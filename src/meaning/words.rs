//! A move in a person's words.

use itertools::Itertools;

use super::tree::{Binder, Pattern};
use super::{GroundMove, Origin, Program, Value};

impl Program {
    /// What the move `says`. Nothing if it says nothing, or if it reads the state and none is given.
    pub fn move_saying(&self, action: &GroundMove, power: i64, state: Option<&[u16]>) -> Option<String> {
        let Origin::Move(id) = action.origin else { return None };
        let declaration = self.project.move_declaration(id)?;
        let says = declaration.options.get("says")?;
        let patterns = declaration.family.parameters.iter().map(|binder| &binder.pattern);
        let bindings = patterns.zip(action.arguments.iter().cloned()).collect_vec();
        let words = self.evaluate_with(&bindings, state, |evaluator| evaluator.checked(says, Value::string)).ok()?;
        let times = match power.abs() {
            1 => String::new(),
            2 => " twice".into(),
            times => format!(" {times} times"),
        };
        Some(format!("{words}{times}{}", if power < 0 { ", the other way" } else { "" }))
    }

    /// Its name and its arguments without brackets, as in "pour from 0 to 1". A parameter of a letter or two is left out.
    pub fn move_phrase(&self, action: &GroundMove, power: i64) -> String {
        match (action.origin, &self.board) {
            (Origin::Placement(at), Some(board)) => {
                let piece = &board.pieces[board.placements[at].piece];
                format!(
                    "lay {}",
                    if piece.arguments.is_empty() { &piece.name } else { &self.declared_name(action.origin).text }
                )
            }
            (Origin::Move(id), _) if action.name.is_none() && power == 1 => {
                let parameters =
                    self.project.move_declaration(id).iter().flat_map(|it| &it.family.parameters).collect_vec();
                let argument = |(binder, value): (&&Binder, &Value)| match &binder.pattern {
                    Pattern::Slot(_, name) if name.text.len() > 2 || name.text == "to" => {
                        format!("{} {}", name.text, self.plainly(value))
                    }
                    _ => self.plainly(value),
                };
                let arguments = match &action.arguments[..] {
                    [only] => self.plainly(only),
                    several => parameters.iter().zip(several).map(argument).join(", "),
                };
                format!("{} {arguments}", self.declared_name(action.origin).text.replace('_', " ")).trim_end().into()
            }
            _ => self.call_text(action, power),
        }
    }

    /// A value without quotes, and a list without brackets.
    pub fn plainly(&self, value: &Value) -> String {
        match value {
            Value::Text(letters) => letters.iter().collect(),
            Value::List(items) if items.is_empty() => "none".into(),
            Value::List(items) if items.iter().all(|item| !matches!(item, Value::List(_))) => {
                items.iter().map(|item| self.plainly(item)).join(" ")
            }
            _ => self.layout.notation(value),
        }
    }
}
