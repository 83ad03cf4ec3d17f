//! The result of `test`.

use itertools::Itertools;
use serde_json::{Value, json};

use super::stopped;
use crate::diagnostic::Sources;
use crate::driver::{Checked, Finding};

/// The word for each kind of finding, in the order in which a summary gives them.
const WORDS: [&str; 5] = ["passed", "failed", "broken", "unfinished", "skipped"];

fn word(finding: &Finding) -> &'static str {
    WORDS[match finding {
        Finding::Holds => 0,
        Finding::Fails { .. } => 1,
        Finding::Broken(_) => 2,
        Finding::Stopped(_) => 3,
        Finding::Skipped => 4,
    }]
}

/// One line for the file, and more for each expectation that does not hold.
pub fn file_text(name: &str, checked: &[Checked], sources: &Sources) -> String {
    let mut text = format!("{name}: {}\n", tally(checked));
    for Checked { span, finding } in checked {
        let details = match finding {
            Finding::Fails { found } => {
                found.iter().map(|(name, value)| format!("\n    found {name} = {value}")).join("")
            }
            Finding::Stopped(stop) => format!("\n    {}.", stopped(*stop)),
            _ => continue,
        };
        let quote = sources.text(*span).split_whitespace().join(" ");
        text +=
            &format!("  {} at line {}: {quote}{details}\n", word(finding).to_uppercase(), sources.position(*span).line);
    }
    text
}

pub fn tally(checked: &[Checked]) -> String {
    let counts = checked.iter().counts_by(|checked| word(&checked.finding));
    let part = |word: &&str| {
        Some(format!("{} {}", counts.get(word)?, if *word == "skipped" { "slow, skipped" } else { word }))
    };
    if checked.is_empty() { "no expectations".into() } else { WORDS.iter().filter_map(part).join(", ") }
}

pub fn json(checked: &[Checked], sources: &Sources) -> Value {
    let counts = checked.iter().counts_by(|checked| word(&checked.finding));
    let mut object: Value = WORDS.iter().map(|word| (*word, counts.get(word).copied().unwrap_or(0))).collect();
    let entry = |Checked { span, finding }: &Checked| {
        let file = sources.get(span.file).name.clone();
        let line = sources.position(*span).line;
        let mut entry = json!({"file": file, "line": line, "result": word(finding)});
        if let Finding::Fails { found } = finding {
            entry["found"] = found.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        }
        entry
    };
    object["expectations"] = checked.iter().map(entry).collect();
    object
}
