//! What a checkpoint and the result of a shard both hold. Users store these, so the form is versioned.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use num_bigint::BigUint;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::ir::MoveId;
use crate::search::cover::apart::Sifted;
use crate::search::cover::{Shard, Tally};
use crate::search::digest;
use crate::solution::Level;

const VERSION: u64 = 1;
/// Adds the field `apart`. A count without it is still written as version 1.
const APART_VERSION: u64 = 2;

/// How far one shard of one count has come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub subject: Subject,
    pub shard: Shard,
    pub tally: Tally,
}

/// What is counted, or solved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subject {
    /// A digest of the rules and the start.
    pub puzzle: u64,
    pub params: BTreeMap<String, String>,
    pub has_distinct: bool,
    pub is_apart: bool,
}

/// The fields as they are stored. Numbers that can pass 2^53 are strings.
#[derive(Serialize, Deserialize)]
struct Stored {
    version: u64,
    index: u32,
    count: u32,
    puzzle: String,
    params: BTreeMap<String, String>,
    split: String,
    tasks: usize,
    done: usize,
    solutions: String,
    distinct: Option<String>,
    example: Option<Vec<MoveId>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    apart: Option<StoredApart>,
    /// Of the other fields, so that it survives reformatting.
    checksum: String,
}

#[derive(Serialize, Deserialize)]
struct StoredApart {
    distinct: String,
    level: Option<Vec<u32>>,
    hardest: Option<Vec<MoveId>>,
}

impl Record {
    pub fn is_finished(&self) -> bool {
        self.tally.done == self.tally.tasks
    }

    pub fn to_json(&self) -> Value {
        let Self { subject, shard, tally } = self;
        let mut stored = Stored {
            version: if subject.is_apart { APART_VERSION } else { VERSION },
            index: shard.index,
            count: shard.count,
            puzzle: hexadecimal(subject.puzzle),
            params: subject.params.clone(),
            split: hexadecimal(tally.split),
            tasks: tally.tasks,
            done: tally.done,
            solutions: tally.solutions.to_string(),
            distinct: subject.has_distinct.then(|| tally.classes.to_string()),
            example: tally.example.clone(),
            apart: subject.is_apart.then(|| StoredApart::of(&tally.sifted)),
            checksum: String::new(),
        };
        stored.checksum = checksum(&stored);
        serde_json::json!(stored)
    }

    /// The error says what is wrong with "it".
    pub fn from_json(value: &Value) -> Result<Self, String> {
        if value["version"] == APART_VERSION && value["apart"].is_null() {
            return Err(format!("it is damaged (version {APART_VERSION} of the format has a field `apart`)"));
        }
        let stored = unseal(value, APART_VERSION, |stored: &mut Stored| &mut stored.checksum)?;
        stored.into_record().ok_or_else(|| "it is damaged (a number is out of range)".into())
    }
}

impl Subject {
    /// How this differs from what was expected, if it does.
    pub fn difference(&self, expected: &Self) -> Option<String> {
        let mut shared = self.params.iter().filter_map(|(name, own)| Some((name, own, expected.params.get(name)?)));
        if let Some((name, own, other)) = shared.find(|(_, own, other)| own != other) {
            return Some(format!("it has `{name} = {own}`, not `{name} = {other}`"));
        }
        if self.is_apart != expected.is_apart {
            return Some(format!("it was counted {} `--apart`", if self.is_apart { "with" } else { "without" }));
        }
        (self != expected).then(|| {
            "it is of another puzzle, or has another start, other moves or, for a count, other symmetries".into()
        })
    }
}

impl Stored {
    fn into_record(self) -> Option<Record> {
        let subject = Subject {
            puzzle: u64::from_str_radix(&self.puzzle, 16).ok()?,
            params: self.params,
            has_distinct: self.distinct.is_some(),
            is_apart: self.apart.is_some(),
        };
        let tally = Tally {
            split: u64::from_str_radix(&self.split, 16).ok()?,
            tasks: self.tasks,
            done: self.done,
            solutions: self.solutions.parse().ok()?,
            classes: self.distinct.map_or(Some(BigUint::ZERO), |distinct| distinct.parse().ok())?,
            example: self.example,
            sifted: self.apart.map_or(Some(Sifted::default()), StoredApart::into_sifted)?,
            nodes: 0,
        };
        let shard = Shard::new(self.index, self.count)?;
        (tally.done <= tally.tasks).then_some(Record { subject, shard, tally })
    }
}

impl StoredApart {
    fn of(sifted: &Sifted) -> Self {
        let (level, hardest) = sifted.hardest.clone().map(|(Level(level), Reverse(moves))| (level, moves)).unzip();
        Self { distinct: sifted.classes.to_string(), level, hardest }
    }

    fn into_sifted(self) -> Option<Sifted> {
        let hardest = self.level.map(Level).zip(self.hardest.map(Reverse));
        Some(Sifted { classes: self.distinct.parse().ok()?, hardest })
    }
}

/// Reads a record of at most this version, and tests its checksum. The error says what is wrong with "it".
pub(super) fn unseal<T: Serialize + DeserializeOwned>(
    value: &Value,
    latest: u64,
    seal: impl Fn(&mut T) -> &mut String,
) -> Result<T, String> {
    if let Some(version) = value["version"].as_u64().filter(|&version| version > latest) {
        return Err(format!("it has version {version} of the format, and this puzc reads none after {latest}"));
    }
    let mut stored = T::deserialize(value).map_err(|error| format!("it is damaged ({error})"))?;
    if std::mem::take(seal(&mut stored)) != checksum(&stored) {
        return Err("it is damaged (its checksum is wrong)".into());
    }
    Ok(stored)
}

/// Of a record whose field of that name is empty.
pub(super) fn checksum(stored: &impl Serialize) -> String {
    hexadecimal(digest::hash(serde_json::json!(stored).to_string().into_bytes()))
}

pub(super) fn hexadecimal(number: u64) -> String {
    format!("{number:016x}")
}
