//! Streams solutions in a fixed order, in memory that does not grow with their number.

use std::ops::ControlFlow::{self, Break, Continue};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::apart::Workshop;
use super::model::OptionId;
use super::tree::Flow;
use super::tuning::{SearchTree, least_tasks, report};
use crate::analysis::group::Permutation;
use crate::ir::MoveId;
use crate::limits::Limits;
use crate::search::engine::End;

/// A task sends its solutions in batches that double up to this many moves, so that the first comes at once.
const LARGEST_BATCH: usize = 2048;

enum Message {
    Solutions(Vec<Vec<MoveId>>),
    Finished(Flow, u64),
}

/// Gives `sink` one solution of each class under the tree's group, and then its images under `spread`. With a
/// workshop, packings that are locked are left out.
pub fn list(
    tree: &SearchTree<'_>,
    spread: &[Permutation],
    workshop: Option<&Workshop<'_>>,
    limits: &Limits,
    sink: &mut dyn FnMut(&[MoveId]) -> ControlFlow<()>,
) -> Flow {
    let model = &tree.prepared.model;
    let split = tree.split(least_tasks(workshop.is_some()), limits)?;
    let mut done = 0;
    let mut nodes = 0;
    let ended = tree.run(
        &split.prefixes,
        &split.tasks,
        limits,
        |searcher, root, meter, send| {
            let mut batch = Vec::new();
            let mut size = 1;
            let mut sifting = meter.beside();
            let flow = searcher.search(meter, &mut |solution: &[OptionId]| {
                if root.symmetry_of(solution, limits)?.is_none() {
                    return Ok(());
                }
                if let Some(workshop) = workshop
                    && workshop.level(&model.moves(solution), &mut sifting)?.is_none()
                {
                    return Ok(());
                }
                for image in orbit(solution, spread) {
                    batch.push(model.moves(&image));
                    if batch.len() >= size {
                        size = (2 * size).min(LARGEST_BATCH / (image.len() + 1));
                        if !send(Message::Solutions(std::mem::take(&mut batch))) {
                            return Err(End::Unwanted);
                        }
                    }
                }
                Ok(())
            });
            send(Message::Solutions(batch));
            send(Message::Finished(flow, meter.nodes));
        },
        |message| match message {
            Message::Solutions(batch) => batch.iter().try_for_each(|solution| {
                limits.check().map_or_else(|stop| Break(stop.into()), Continue)?;
                sink(solution).map_break(|()| End::Unwanted)
            }),
            Message::Finished(flow, more) => {
                done += 1;
                nodes += more;
                report(limits, "listing", nodes, done, split.tasks.len());
                flow.map_or_else(Break, Continue)
            }
        },
    );
    ended.break_value().map_or(Ok(()), Err)
}

fn orbit(solution: &[OptionId], generators: &[Permutation]) -> IndexSet<Vec<OptionId>, FxBuildHasher> {
    let sorted = |mut options: Vec<OptionId>| {
        options.sort_unstable();
        options
    };
    let mut orbit: IndexSet<_, _> = [sorted(solution.to_vec())].into_iter().collect();
    let mut next = 0;
    while next < orbit.len() {
        for generator in generators {
            orbit.insert(sorted(orbit[next].iter().map(|&option| generator.image(option)).collect()));
        }
        next += 1;
    }
    orbit
}
