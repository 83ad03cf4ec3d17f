//! Searches that are saved as they go, and counts of covers that are done in shards and merged.

mod merge;
mod proof;
mod record;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

pub use merge::{Merged, merge};
pub use proof::prove;
pub use record::{Record, Subject};

use super::{Outcome, Puzzle, Searcher, usage};
use crate::diagnostic::{Diagnostic, Failure};
use crate::host::Host;
use crate::ir::Class;
use crate::search::cover::{self, Job, Shard, Tally, fingerprint};

/// The time between saves doubles from the first of these to the second, so that even a short run gets somewhere.
const FIRST_INTERVAL: Duration = Duration::from_millis(10);
const LONGEST_INTERVAL: Duration = Duration::from_secs(2);

const COUNT_FIELD: &str = "checkpoint";
/// For each kind of checkpoint: the field that holds its record, and the option that it goes with.
pub const KINDS: [(&str, &str); 2] = [(COUNT_FIELD, "--count"), (proof::FIELD, "--optimal")];

/// Where a search keeps its progress.
pub trait Checkpoint {
    /// The record that an earlier run saved under this field, if there was one.
    fn load(&self, field: &str) -> Result<Option<Value>, Diagnostic>;

    fn save(&self, field: &str, record: Value) -> Result<(), Diagnostic>;

    /// The error for a checkpoint that cannot be resumed.
    fn refusal(&self, cause: &str) -> Diagnostic;
}

/// Says when to save.
struct Saving {
    host: Arc<dyn Host>,
    next: Duration,
    interval: Duration,
}

impl Saving {
    fn new(host: Arc<dyn Host>) -> Self {
        Self { next: host.now(), host, interval: FIRST_INTERVAL }
    }

    fn is_due(&mut self) -> bool {
        let now = self.host.now();
        let is_due = now >= self.next;
        if is_due {
            self.next = now + self.interval;
            self.interval = LONGEST_INTERVAL.min(2 * self.interval);
        }
        is_due
    }
}

/// The progress that an earlier run of the same count saved, if there was one.
fn resume_count(checkpoint: &dyn Checkpoint, subject: &Subject, shard: Shard) -> Result<Option<Tally>, Diagnostic> {
    let Some(stored) = checkpoint.load(COUNT_FIELD)? else { return Ok(None) };
    let record = Record::from_json(&stored).map_err(|cause| checkpoint.refusal(&cause))?;
    let other_shard = || (record.shard != shard).then(|| format!("it is of shard {}, not {shard}", record.shard));
    match record.subject.difference(subject).or_else(other_shard) {
        Some(difference) => Err(checkpoint.refusal(&difference)),
        None => Ok(Some(record.tally)),
    }
}

/// The outcome of one shard's count, and how far that came if it began. Only a whole count has `counts`.
pub fn count(
    puzzle: &Puzzle,
    searcher: &Searcher<'_>,
    distinct: bool,
    shard: Shard,
    checkpoint: Option<&dyn Checkpoint>,
) -> Result<(Outcome, Option<Record>), Failure> {
    let workshop = searcher.is_apart.then(|| puzzle.workshop()).transpose()?;
    if puzzle.rules.class != Class::Cover {
        let refusal = usage("with `--count`, `--checkpoint` and `--shard` are only for puzzles of the `cover` class")
            .note(format!("this puzzle is of the `{}` class", puzzle.rules.class));
        return Err(refusal
            .maybe_label(puzzle.rules.origins.not_cover, "this is more than taking and agreeing")
            .into());
    }
    puzzle.check_countable(distinct)?;
    let fingerprint = if searcher.is_apart { fingerprint::of_sifted_puzzle } else { fingerprint::of_puzzle };
    let subject = Subject {
        puzzle: fingerprint(searcher.problem, puzzle.start()),
        params: puzzle.params.iter().cloned().collect(),
        has_distinct: distinct,
        is_apart: searcher.is_apart,
    };
    let resumed = checkpoint.map(|store| resume_count(store, &subject, shard)).transpose()?.flatten();
    let record = |tally: &Tally| Record { subject: subject.clone(), shard, tally: tally.clone() };
    let save = |record: &Record| checkpoint.map_or(Ok(()), |store| store.save(COUNT_FIELD, record.to_json()));

    let mut timer = Saving::new(searcher.problem.limits.host.clone());
    let mut latest = resumed.as_ref().map(record);
    let mut saving = Ok(());

    let mut observer = |tally: &Tally| {
        let record = latest.insert(record(tally));
        if timer.is_due() {
            saving = save(record);
        }
        if saving.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let job = Job { shard, resumed, observer: &mut observer, workshop: workshop.as_ref() };
    let Some(counted) = cover::count_part(searcher.problem, puzzle.start(), distinct, job).transpose() else {
        let store = checkpoint.expect("only a resumed count can be refused");
        return Err(store.refusal("it comes from a puzc that splits the search differently").into());
    };
    saving?;
    let latest = counted.as_ref().ok().map(|counted| record(&counted.tally)).or(latest);
    latest.iter().try_for_each(save)?;
    let mut outcome = searcher.counted(puzzle, counted.map(cover::Counted::into_witnessed))?;
    outcome.counts.take_if(|_| shard != Shard::WHOLE);
    let whole = latest.as_ref().filter(|_| searcher.is_apart && outcome.counts.is_some());
    outcome.sifted = whole.map(|record| record.tally.sifted.clone());
    Ok((outcome, latest))
}
