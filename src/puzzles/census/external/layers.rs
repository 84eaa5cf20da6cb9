//! How the block engine finds one layer, wherever its parts live.
//!
//! For each layer, a process takes as many of its parts as fit in memory, pulls into them the
//! newest layer of the parts one move behind, a batch at a time, and puts them back. Parts that are
//! full, or have nothing new behind them, are skipped. Then all processes add up what they found.

use super::context::{CensusContext, Records};
use super::disk::Disk;
use super::resident::Resident;
use crate::Limit;
use crate::engine::interface::{Budget, SearchDirection};
use crate::puzzles::upper_rooms::external::{ExternalLayers, Failure, Job, PartRecord};

/// Where a process's parts are between layers.
pub(super) enum Store<'a> {
    Resident(Resident),
    Disk(Disk<'a>),
}

struct BlockLayers<'a> {
    cx: CensusContext<'a>,
    store: Store<'a>,
}

/// Adds layers until no state is left, and leaves the sizes of those that are finished in `counts`.
pub(super) fn sweep<'a>(
    job: Job<'_>,
    cx: CensusContext<'a>,
    store: Store<'a>,
    counts: &mut Vec<u64>,
    budget: &mut Budget<'_>,
) -> Result<(), Failure> {
    let mut layers = BlockLayers { cx, store };
    let result = job.sweep(&mut layers, budget).and_then(|()| {
        // A complete census needs no parts.
        let outdated = std::mem::take(&mut layers.cx.ledger.parts).into_iter().enumerate();
        layers.commit(outdated.collect(), budget)
    });
    *counts = layers.cx.ledger.counts;
    result
}

impl BlockLayers<'_> {
    /// Returns the parts that the next layer can add to, in rising order.
    fn active_parts(&self, budget: &mut Budget<'_>) -> Result<Vec<usize>, Limit> {
        let CensusContext { partition, ledger, front_parts, .. } = &self.cx;
        if ledger.counts.is_empty() {
            return Ok(partition.root_parts());
        }
        let mut active = partition.neighbours(front_parts, SearchDirection::Forward, budget)?;
        active.retain(|&part| ledger.parts[part].states < partition.capacity(part));
        Ok(active)
    }

    fn commit(&mut self, outdated: Records, budget: &mut Budget<'_>) -> Result<(), Failure> {
        let Store::Disk(disk) = &mut self.store else { return Ok(()) };
        disk.commit(outdated, &self.cx, budget)
    }
}

impl ExternalLayers for BlockLayers<'_> {
    fn counts(&self) -> &[u64] {
        &self.cx.ledger.counts
    }

    /// It works from lists of parts, since a deep space has many parts and few in each layer.
    fn add_layer(&mut self, budget: &mut Budget<'_>) -> Result<(), Failure> {
        let active = self.active_parts(budget)?;
        if active.is_empty() {
            return Ok(());
        }
        let Self { cx, store } = self;
        active.iter().for_each(|&part| cx.is_active[part] = true);
        let own: Vec<_> = active.iter().copied().filter(|&part| cx.owns(part)).collect();
        let mut words = vec![[0; PartRecord::WORDS]; active.len()];
        let mut groups =
            own.chunks(if let Store::Disk(disk) = store { disk.capacity } else { usize::MAX });
        // All processes take the same number of turns, since even one with no active part has
        // fronts to send.
        while cx.peers.any(groups.len() > 0)? {
            let group = groups.next().unwrap_or_default();
            let gained = match store {
                Store::Resident(resident) => resident.advance(group, cx, budget)?,
                Store::Disk(disk) => disk.advance(group, cx, budget)?,
            };
            for (part, record) in gained {
                words[active.partition_point(|&other| other < part)] = record.to_words();
            }
        }
        // Only its owner has written a part's record, so the sum is that record.
        cx.peers.sum(words.as_flattened_mut())?;
        let (mut outdated, mut gain) = (Vec::new(), 0);
        for (&part, new) in active.iter().zip(words.iter().map(PartRecord::from_words)) {
            cx.is_active[part] = false;
            if new.states > 0 {
                let old = std::mem::replace(&mut cx.ledger.parts[part], new);
                gain += new.states - old.states;
                outdated.push((part, old));
            }
        }
        cx.front_parts = outdated.iter().map(|&(part, _)| part).collect();
        if gain > 0 {
            cx.ledger.counts.push(gain);
            self.commit(outdated, budget).inspect_err(|_| _ = self.cx.ledger.counts.pop())?;
        }
        Ok(())
    }
}
