//! The block engine as an [`ExternalCensus`](crate::ExternalCensus) runs it.
//!
//! The engine's bitmap is cut into parts. One loop, in `layers`, works on them wherever they live:
//! in memory (`resident`) or in files (`disk`), and either way on any number of processes.

mod context;
mod disk;
mod layers;
mod part_file;
mod resident;
#[cfg(test)]
mod tests;

use crate::engine::interface::Budget;
use crate::engine::interface::sweep::BlockEngine;
use crate::puzzles::census::blocks::PuzzleIndex;
use crate::puzzles::census::blocks::parts::{BitRow, Partition};
use crate::puzzles::upper_rooms::external::{
    BlockCensus, Failure, Job, Ledger, PartRecord, check_depth,
};
use crate::{ExternalError, FileError};
use context::{CensusContext, section_rows};
use disk::Disk;
use layers::{Store, sweep};
use resident::Resident;

/// The memory for each part's record, the copies that a layer makes of it, and the lists of parts.
const BOOKKEEPING_BYTES: usize = 5 * size_of::<PartRecord>();

impl BlockCensus for PuzzleIndex {
    /// The folder holds two generations of every part while a layer is written.
    fn disk_bytes(&self) -> Result<u128, ExternalError> {
        let partition = self.usual_partition()?;
        let part_bytes = partition.max_stored_rows() * size_of::<BitRow>() as u128;
        Ok(2 * partition.len() as u128 * (part_bytes + size_of::<PartRecord>() as u128))
    }

    fn least_bytes(&self, job: Job<'_>) -> Option<u128> {
        let partition = self.usual_partition().ok()?;
        let part_bytes = match job.folder {
            Some(_) => Disk::least_bytes(&partition),
            None => Resident::bytes(&partition, job.peers.size()),
        };
        Some(self.fixed_bytes(&partition) as u128 + part_bytes)
    }

    fn run(
        &self,
        job: Job<'_>,
        counts: &mut Vec<u64>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Failure> {
        let Job { peers, workers, .. } = job;
        let partition = self.usual_partition()?;
        if self.fixed_bytes(&partition) > budget.bytes_left() {
            // The refusal names all that is needed, so that a second try is not refused again.
            ExternalError::require(self.least_bytes(job).unwrap_or_default(), budget)?;
        }
        budget.reserve_bytes(self.fixed_bytes(&partition))?;
        let Some(folder) = job.folder else {
            let cx = CensusContext::new(partition, peers, workers, empty_ledger(&partition));
            let store = Store::Resident(Resident::new(&cx, budget)?);
            return sweep(job, cx, store, counts, budget);
        };
        let (mut lock, found) = folder.enter(peers)?;
        let ledger = found.unwrap_or_else(|| empty_ledger(&partition));
        let partition =
            self.partition_of(&ledger).ok_or_else(|| folder.refusal(FileError::Damaged))?;
        counts.clone_from(&ledger.counts);
        let cx = CensusContext::new(partition, peers, workers, ledger);
        let is_complete = cx.ledger.parts.is_empty();
        let disk = (!is_complete).then(|| Disk::new(folder, &cx, budget)).transpose()?;
        folder.take_over(&mut lock, &cx.ledger, peers)?;
        match disk {
            Some(disk) => sweep(job, cx, Store::Disk(disk), counts, budget),
            None => check_depth(counts, budget),
        }
    }
}

/// Creates the ledger of a census with no layers. Its engine word is the blocks in a part.
fn empty_ledger(partition: &Partition<'_>) -> Ledger {
    let parts = vec![PartRecord::default(); partition.len()];
    Ledger { engine_word: partition.part_blocks() as u64, counts: Vec::new(), parts }
}

impl PuzzleIndex {
    fn usual_partition(&self) -> Result<Partition<'_>, ExternalError> {
        let reason = "it has more blocks than this processor can number";
        Partition::new(&self.index, Partition::usual_part_blocks(&self.index))
            .ok_or(ExternalError::Unsupported { reason })
    }

    /// Returns the memory that a run needs wherever its parts live.
    fn fixed_bytes(&self, partition: &Partition<'_>) -> usize {
        self.table_bytes() + partition.len() * BOOKKEEPING_BYTES
    }

    /// Returns the partition that `ledger` was written for, if it fits this puzzle.
    fn partition_of(&self, ledger: &Ledger) -> Option<Partition<'_>> {
        let partition = Partition::new(&self.index, ledger.engine_word)?;
        let fits = |record: &PartRecord| {
            section_rows(record).map(u128::from).iter().sum::<u128>() <= partition.max_stored_rows()
        };
        let is_sound = ledger.parts.len() == partition.len() && ledger.parts.iter().all(fits);
        (is_sound || ledger.parts.is_empty()).then_some(partition)
    }
}
