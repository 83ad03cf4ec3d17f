//! The results of a count that has a checkpoint or is a shard, and of `merge`.

use std::path::Path;

use num_bigint::BigUint;
use serde_json::{Value, json};

use super::{apart, counted, grouped, solve};
use crate::driver::long_run::{Merged, Record};
use crate::driver::{Outcome, Puzzle};
use crate::picture::{Artist, Styled};
use crate::search::cover::apart::Sifted;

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
            || apart::text(self.puzzle, artist, self.outcome, solve::Style { steps: self.steps, is_brief: false });
        match (self.record, self.checkpoint) {
            (Some(record @ Record { subject, shard, tally }), _) if self.is_shard && record.is_finished() => format!(
                "Shard {shard} is finished. Its part of the count is {}.\n{}\
                 For the whole count, give `puzc merge` what each shard prints with `--format json`.\n",
                counts(&tally.solutions, subject.has_distinct.then_some(&tally.classes)),
                sifted_text(subject.is_apart.then_some(&tally.sifted))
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
        let mut object = apart::json(self.puzzle, self.outcome, self.steps);
        if let Some(record) = self.record.filter(|_| self.is_shard) {
            object["shard"] = record.to_json();
        }
        object
    }
}

pub fn merged_text(merged: &Merged) -> String {
    format!("{}, from {}.\n", counts(&merged.solutions, merged.distinct.as_ref()), counted(merged.shards, "shard"))
        + &sifted_text(merged.sifted.as_ref())
}

pub fn merged_json(merged: &Merged) -> Value {
    let mut object = json!({
        "status": if merged.is_unsolvable() { "unsolvable" } else { "solved" },
        "backend": "cover",
        "params": merged.params,
        "shards": merged.shards,
        "solutions": merged.solutions.to_string(),
    });
    if let Some(distinct) = &merged.distinct {
        object["distinct"] = json!(distinct.to_string());
    }
    if let Some(sifted) = &merged.sifted {
        object["apart"] = json!(sifted.classes.to_string());
        if let Some(level) = sifted.level() {
            object["level"] = json!(level.to_string());
        }
    }
    object
}

fn sifted_text(sifted: Option<&Sifted>) -> String {
    let Some(sifted) = sifted else { return String::new() };
    let hardest = sifted.level().map(|level| format!(", the hardest at level {level}")).unwrap_or_default();
    format!("{} by sliding{hardest}. {}\n", apart::coming_apart(sifted), apart::NO_ROTATIONS)
}

fn counts(solutions: &BigUint, distinct: Option<&BigUint>) -> String {
    let distinct = distinct.map(|distinct| format!(", {} distinct under symmetry", grouped(distinct)));
    counted(solutions, "solution") + &distinct.unwrap_or_default()
}
