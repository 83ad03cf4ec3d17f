//! Reads and writes values for the unknowns, as statements.

use itertools::Itertools;

use super::giving::spread;
use crate::diagnostic::{Code, Failure};
use crate::meaning::tree::{Block, Expr, Statement, StatementKind};
use crate::meaning::values::index;
use crate::meaning::{Evaluator, Fallible, Fault, PlaceId, Program, Value, Variable};

const LINE_WIDTH: usize = 76;

impl Program {
    /// The places that some statements give values to, each with the position of its value.
    pub fn entries(&self, block: &Block) -> Result<Vec<(PlaceId, u16)>, Failure> {
        let mut entries = Vec::new();
        for Statement { kind, span, .. } in block {
            let enter = |evaluator: &mut Evaluator| match kind {
                StatementKind::Assign { target, operator: None, value } => {
                    let places = unknowns(evaluator, target)?;
                    let given = evaluator.value(value)?;
                    enter(evaluator, &places, &given, &mut entries).map_err(|fault| fault.at(value.span))
                }
                _ => Err(Fault::new(Code::WrongSolution, "a solution only gives the unknowns their values")
                    .label("this does something else")
                    .help("write `NAME = VALUES` or `NAME[INDEX] = VALUE`")),
            };
            self.evaluate(None, enter).map_err(|fault| fault.into_failure(*span))?;
        }
        Ok(entries)
    }

    /// A statement for each unknown, on short indented lines. A grid has a line for each row.
    pub fn statements(&self, state: &[u16]) -> String {
        let visible = self.layout.variables.iter().filter(|variable| !variable.is_helper);
        visible.map(|variable| self.statement(variable, state)).collect()
    }

    fn statement(&self, variable: &Variable, state: &[u16]) -> String {
        let name = &variable.name;
        let Some(keys) = variable.value.contents().and_then(|places| places.keys()) else {
            return format!("  {name} = {}\n", self.layout.read(&variable.value, state));
        };
        let is_named = keys.iter().any(|key| matches!(key, Value::Member(..) | Value::Text(_)));
        let entry = |(key, place): (&Value, PlaceId)| {
            let value = self.layout.value(state, place);
            let row = key.contents().filter(|parts| !is_named && parts.len() == 2).map(|parts| parts[0].clone());
            let row = row.filter(|row| row.contents().is_none());
            (row, if is_named { format!("{key}: {value}") } else { value.to_string() })
        };
        let entries = keys.iter().zip(variable.places.clone()).map(entry).collect_vec();
        let mut lines = Vec::new();
        for row in entries.chunk_by(|a, b| a.0 == b.0) {
            lines.push(String::new());
            for (_, entry) in row {
                match lines.last_mut().filter(|line| line.is_empty() || line.len() + entry.len() < LINE_WIDTH) {
                    Some(line) => line.extend([entry, ", "]),
                    None => lines.push(format!("{entry}, ")),
                }
            }
        }
        match &lines[..] {
            [] | [_] => format!("  {name} = [{}]\n", entries.iter().map(|entry| &entry.1).join(", ")),
            _ => format!("  {name} = [\n    {}\n  ]\n", lines.iter().map(|line| line.trim_end()).join("\n    ")),
        }
    }
}

fn unknowns(evaluator: &mut Evaluator, target: &Expr) -> Fallible<Value> {
    let places = evaluator.eval(target)?;
    if places.has_places() || places.contents().is_some_and(|places| places.is_empty()) {
        return Ok(places);
    }
    Err(Fault::new(Code::WrongSolution, "only an unknown can be given a value")
        .label("this is not an unknown")
        .at(target.span))
}

fn enter(evaluator: &mut Evaluator, places: &Value, value: &Value, entries: &mut Vec<(PlaceId, u16)>) -> Fallible<()> {
    match (places, places.contents(), value) {
        (&Value::Place(place), ..) => entries.push((place, evaluator.world.layout.position(place, value)?)),
        (_, Some(_), Value::Map(map)) => {
            for (key, value) in map.keys().into_iter().flat_map(|keys| keys.iter()).zip(map.iter()) {
                let place = index::index(places, &[Some(key.clone())], evaluator.budget)?;
                enter(evaluator, &place, value, entries)?;
            }
        }
        (_, Some(several), Value::List(values)) => {
            for (place, value) in several.iter().zip(spread(values, several.len(), "places")?) {
                enter(evaluator, place, &value, entries)?;
            }
        }
        (_, Some(several), _) => several.iter().try_for_each(|place| enter(evaluator, place, value, entries))?,
        _ => return Err(places.is_not("an unknown")),
    }
    Ok(())
}
