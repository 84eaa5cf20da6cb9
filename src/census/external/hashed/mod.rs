//! Breadth-first search from disk, for any space whose states can be turned into bytes.
//!
//! The method is delayed duplicate detection: Korf, "Best-first frontier search with delayed
//! duplicate detection" (2004). A state is known by a fingerprint of 128 bits. The fingerprints are
//! cut into equal ranges, the *shards*, and each thread of each process has one. A layer takes three
//! steps:
//!
//! 1. Each shard expands its states of the last layer. The children that a cache has not just seen
//!    are the *candidates*, and go into buckets by their fingerprints (`children`, `buckets`).
//! 2. The processes send each other the buckets that they do not own (`exchange`).
//! 3. Each shard sorts its buckets one by one (`sort`), drops the states of earlier layers (`seen`,
//!    `sorted_run`), and appends the rest to its states (`log`).
//!
//! All of this data lies in spools, which stay in memory as long as they fit (`spool`, `plan`). Only
//! the states are part of the checkpoint. A later run computes the rest from them (`resume`).

mod buckets;
mod children;
mod exchange;
mod log;
mod plan;
mod record;
mod resume;
mod search;
mod seen;
mod shard;
mod sort;
mod sorted_run;
mod spool;
#[cfg(test)]
mod tests;
mod threads;

pub(super) use search::Model;
pub(super) use threads::Function;

use super::{Failure, Job, Ledger};
use crate::engine::budget::Budget;
use plan::Plan;
use record::fingerprint;
use search::Search;
use spool::Storage;

/// Returns a checksum of some distinct `states`, whatever their order.
pub(super) fn digest(states: &[Vec<u8>]) -> u128 {
    states.iter().fold(0, |sum, state| sum.wrapping_add(fingerprint(state)))
}

/// Returns the text by which a folder names a `space` and its `starts`, which are distinct.
pub(super) fn subject(space: &str, starts: &[Vec<u8>]) -> String {
    format!("states\nstarts {} {:032x}\n{space}", starts.len(), digest(starts))
}

/// Adds layers until one has a goal or is empty. Leaves the sizes of the finished layers in `counts`,
/// and returns the states of a shortest path if there is one.
pub(super) fn run(
    job: Job<'_>,
    model: &Model<'_>,
    counts: &mut Vec<u64>,
    budget: &mut Budget<'_>,
) -> Result<Option<Vec<Vec<u8>>>, Failure> {
    let storage = Storage::new(Plan::new(job, budget)?, job.folder);
    let (mut lock, ledger) = job.folder.map(|folder| folder.enter(job.peers)).transpose()?.unzip();
    let ledger: Ledger = ledger.flatten().unwrap_or_default();
    budget.reserve_bytes(ledger.counts.capacity() * size_of::<u64>())?;
    let mut search = Search::new(job, model, &storage, ledger);
    if let Some((folder, lock)) = job.folder.zip(lock.as_mut()) {
        if let Err(failure) = search.resume(folder, budget) {
            // Layers that are not yet tested may be those of another space with the same name.
            if model.is_unchanged {
                *counts = std::mem::take(&mut search.ledger.counts);
            }
            return Err(failure);
        }
        search.reserve(budget)?;
        folder.take_over(lock, &search.ledger, job.peers)?;
        if job.peers.rank() == 0 {
            search.trim_parts(folder)?;
        }
    }
    let result = finish(&mut search, budget);
    *counts = std::mem::take(&mut search.ledger.counts);
    if let Ok(Some(path)) = &result {
        counts.truncate(path.len());
    }
    result
}

fn finish(
    search: &mut Search<'_>,
    budget: &mut Budget<'_>,
) -> Result<Option<Vec<Vec<u8>>>, Failure> {
    let job = search.job;
    let swept = if search.goal.is_some() { Ok(()) } else { job.sweep(search, budget) };
    // After a limit the processes go on together, to save the layers that they have finished.
    let limit = job.peers.agree_on_limit(swept)?;
    search.checkpoint()?;
    match limit {
        Some(limit) if search.goal.is_none() => Err(limit.into()),
        _ => search.path(budget),
    }
}
