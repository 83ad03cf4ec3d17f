//! Adds up the results of shards, once it is sure that they are the parts of one count, each once.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;
use num_bigint::BigUint;
use serde_json::Value;

use super::record::Record;
use crate::diagnostic::{Code, Diagnostic, Failure, Sources};
use crate::driver::read_source;
use crate::host::Host;
use crate::search::cover::apart::Sifted;

/// At most this many runs of numbers are named in one message.
const MOST_NAMED: usize = 30;

pub struct Merged {
    pub params: BTreeMap<String, String>,
    pub shards: u32,
    pub solutions: BigUint,
    pub distinct: Option<BigUint>,
    pub sifted: Option<Sifted>,
}

impl Merged {
    pub fn is_unsolvable(&self) -> bool {
        self.sifted.as_ref().map_or(&self.solutions, |sifted| &sifted.classes).bits() == 0
    }
}

/// A file may hold the results of several shards, one after another.
pub fn merge(host: &Arc<dyn Host>, paths: &[PathBuf]) -> Result<Merged, Failure> {
    let mut parts = Vec::new();
    let mut errors = Vec::new();
    for path in paths {
        match read_source(&Sources::on(host.clone()), path) {
            Ok(source) => read_results(&source.name, &source.text, &mut parts, &mut errors),
            Err(error) => errors.push(Diagnostic { labels: Vec::new(), ..error }),
        }
    }
    // The count that most of the parts belong to is taken to be the one that is meant.
    let identity = |record: &Record| (record.subject.puzzle, record.shard.count, record.tally.split);
    let sizes = parts.iter().counts_by(|(_, record)| identity(record));
    let Some((_, model)) = parts.iter().rev().max_by_key(|(_, record)| sizes[&identity(record)]) else {
        return Err(errors.into());
    };

    let mut found: BTreeMap<u32, Vec<(&str, &Record)>> = BTreeMap::new();
    for (file, record) in &parts {
        match difference(record, model) {
            Some(cause) => errors.push(error(format!("shard {} in `{file}` is foreign: {cause}", record.shard))),
            None => found.entry(record.shard.index).or_default().push((file, record)),
        }
    }
    let count = model.shard.count;
    for (index, copies) in &found {
        let files = copies.iter().map(|(file, _)| format!("`{file}`")).join(" and ");
        if copies.len() > 1 {
            errors.push(error(format!("shard {index}/{count} is repeated, in {files}")).help("give each shard once"));
        } else if !copies[0].1.is_finished() {
            errors.push(error(format!("shard {index}/{count} in {files} is not finished")).help(RERUN));
        }
    }
    errors.extend(missing(found.keys().copied(), count));
    if !errors.is_empty() {
        return Err(errors.into());
    }
    let tallies = || parts.iter().map(|(_, record)| &record.tally);
    let mut sifted = Sifted::default();
    tallies().for_each(|tally| sifted.add(tally.sifted.clone()));
    Ok(Merged {
        params: model.subject.params.clone(),
        shards: count,
        solutions: tallies().map(|tally| &tally.solutions).sum(),
        distinct: model.subject.has_distinct.then(|| tallies().map(|tally| &tally.classes).sum()),
        sifted: model.subject.is_apart.then_some(sifted),
    })
}

const RERUN: &str = "run it to its end, with `puzc solve --count --shard I/N --format json`";

fn read_results(file: &str, text: &str, parts: &mut Vec<(String, Record)>, errors: &mut Vec<Diagnostic>) {
    let mut refuse = |cause: &str| {
        let help = "`merge` reads what `puzc solve --count --shard I/N --format json` prints when it finishes";
        errors.push(error(format!("`{file}` is not the result of a shard: {cause}")).help(help));
    };
    if text.trim().is_empty() {
        refuse("it is empty");
    }
    for value in serde_json::Deserializer::from_str(text).into_iter::<Value>() {
        let record = match value {
            Ok(value) if value["shard"].is_object() => Record::from_json(&value["shard"]),
            Ok(value) if value["stopped"].is_string() => Err("the run was stopped before it began to count".into()),
            Ok(_) => Err("it has no field `shard`".into()),
            Err(error) => Err(format!("it is not JSON ({error})")),
        };
        match record {
            Ok(record) => parts.push((file.into(), record)),
            Err(cause) => return refuse(&cause),
        }
    }
}

fn difference(record: &Record, model: &Record) -> Option<String> {
    record.subject.difference(&model.subject).or_else(|| {
        if record.shard.count != model.shard.count {
            return Some(format!("the count was split into {} shards", model.shard.count));
        }
        (record.tally.split != model.tally.split)
            .then(|| "it comes from a puzc that splits the search differently".into())
    })
}

/// `present` is sorted.
fn missing(present: impl Iterator<Item = u32>, count: u32) -> Option<Diagnostic> {
    let bounds = [0].into_iter().chain(present).chain([count + 1]);
    let gaps =
        bounds.tuple_windows().map(|(before, after)| before + 1..after).filter(|gap| !gap.is_empty()).collect_vec();
    let names = gaps.iter().take(MOST_NAMED).map(|gap| match gap.len() {
        ..=3 => gap.clone().join(", "),
        _ => format!("{} to {}", gap.start, gap.end - 1),
    });
    let names = names.chain((gaps.len() > MOST_NAMED).then(|| "and more".into())).join(", ");
    match gaps.iter().map(|gap| gap.len()).sum::<usize>() {
        0 => None,
        1 => Some(error(format!("shard {names} of {count} is missing")).help(RERUN)),
        _ => Some(error(format!("shards {names} of {count} are missing")).help(RERUN.replacen("it", "each", 1))),
    }
}

fn error(message: String) -> Diagnostic {
    Diagnostic::new(Code::WrongShards, message)
}
