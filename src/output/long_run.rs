//! The results of a count that has a checkpoint or is a shard, and of `merge`.

use std::path::Path;

use num_bigint::BigUint;
use serde_json::{Value, json};

use super::{counted, grouped, solve};
use crate::driver::long_run::{Merged, Record};
use crate::driver::{Outcome, Puzzle};
use crate::picture::{Artist, Styled};

pub struct Report<'a> {
    pub puzzle: &'a Puzzle,
    pub outcome: &'a Outcome,
    pub record: Option<&'a Record>,
    pub is_shard: bool,
    pub checkpoint: Option<&'a Path>,
    pub steps: bool,
}

impl Report<'_> {
    pub fn text(&self, artist: &Artist) -> Styled {
        let usual =
            || solve::text(self.puzzle, artist, self.outcome, solve::Style { steps: self.steps, is_brief: false });
        match (self.record, self.checkpoint) {
            (Some(record @ Record { subject, shard, tally }), _) if self.is_shard && record.is_finished() => format!(
                "Shard {shard} is finished. Its part of the count is {}.\n\
                 For the whole count, give `puzc merge` what each shard prints with `--format json`.\n",
                counts(&tally.solutions, subject.has_distinct.then_some(&tally.classes))
            )
            .into(),
            (Some(record @ Record { tally, .. }), Some(path)) if !record.is_finished() => {
                usual()
                    + format!(
                        "{} of {} are done, and saved in `{}`. The same command goes on from there.\n",
                        grouped(tally.done),
                        counted(tally.tasks, "task"),
                        path.display()
                    )
            }
            _ => usual(),
        }
    }

    pub fn json(&self) -> Value {
        let mut object = solve::json(self.puzzle, self.outcome, self.steps);
        if let Some(record) = self.record.filter(|_| self.is_shard) {
            object["shard"] = record.to_json();
        }
        object
    }
}

pub fn merged_text(merged: &Merged) -> String {
    format!("{}, from {}.\n", counts(&merged.solutions, merged.distinct.as_ref()), counted(merged.shards, "shard"))
}

pub fn merged_json(merged: &Merged) -> Value {
    let mut object = json!({
        "status": if merged.solutions.bits() == 0 { "unsolvable" } else { "solved" },
        "backend": "cover",
        "params": merged.params,
        "shards": merged.shards,
        "solutions": merged.solutions.to_string(),
    });
    if let Some(distinct) = &merged.distinct {
        object["distinct"] = json!(distinct.to_string());
    }
    object
}

fn counts(solutions: &BigUint, distinct: Option<&BigUint>) -> String {
    let distinct = distinct.map(|distinct| format!(", {} distinct under symmetry", grouped(distinct)));
    counted(solutions, "solution") + &distinct.unwrap_or_default()
}
