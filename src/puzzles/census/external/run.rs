//! One run of an external census: from its folder, if it has one, to its counts.

use super::disk::Disk;
use super::error::{ExternalError, Failure};
use super::folder::Folder;
use super::layers::{CensusContext, Store, sweep};
use super::ledger::{Ledger, PartRecord};
use super::lock::FolderLock;
use super::peers::Peers;
use super::resident::Resident;
use crate::engine::budget::Budget;
use crate::engine::graph::BlockEngine;
use crate::engine::workers::Workers;
use crate::puzzles::census::blocks::PuzzleIndex;
use crate::puzzles::census::blocks::parts::{BitRow, Partition};

/// For each part: its record, the copies that a layer makes of it, and its share of the lists.
const BOOKKEEPING_BYTES: usize = 5 * size_of::<PartRecord>();

/// A census that can be cut into parts.
pub(super) struct CensusJob<'a> {
    pub(super) puzzle: &'a PuzzleIndex,
    /// A bound on the number of states.
    pub(super) most: Option<u64>,
}

fn usual_partition(puzzle: &PuzzleIndex) -> Result<Partition<'_>, ExternalError> {
    let reason = "it has more blocks than this processor can number";
    Partition::new(&puzzle.index, Partition::usual_part_blocks(&puzzle.index))
        .ok_or(ExternalError::Unsupported { reason })
}

/// Bounds the folder's size. It holds two generations of every part while a layer is written.
pub(super) fn disk_bytes(puzzle: &PuzzleIndex, subject: &str) -> Result<u128, ExternalError> {
    let partition = usual_partition(puzzle)?;
    let part_bytes = partition.max_stored_rows() * size_of::<BitRow>() as u128;
    Ok(2 * partition.len() as u128 * (part_bytes + size_of::<PartRecord>() as u128)
        + 2 * subject.len() as u128)
}

/// Gives `counts` the layers that the folder has, which are worth having even if a limit strikes
/// before the first new one. Returns whether nothing is left to do.
///
/// It only reads. What is wrong with the folder is left for the run to report.
pub(super) fn recall(
    folder: &Folder,
    peers: &Peers<'_>,
    counts: &mut Vec<u64>,
    budget: &Budget<'_>,
) -> Result<bool, Failure> {
    let found = folder.read_manifest().ok().flatten();
    let is_shared = peers.are_alike(checksum(found.as_ref()))?;
    let Some(ledger) = found.filter(|_| is_shared) else { return Ok(false) };
    *counts = wanted_counts(&ledger, budget);
    let has_work = !ledger.is_complete() || !folder.part_files()?.is_empty();
    if peers.greatest(has_work.into())? > 0 {
        return Ok(false);
    }
    check_complete(&ledger, budget).map(|()| true)
}

/// Fails if the limit on depth leaves out some layers of a complete census.
fn check_complete(ledger: &Ledger, budget: &Budget<'_>) -> Result<(), Failure> {
    let is_cut = ledger.counts.len() > budget.max_depth().saturating_add(1);
    if is_cut { Err(budget.depth_limit().into()) } else { Ok(()) }
}

fn wanted_counts(ledger: &Ledger, budget: &Budget<'_>) -> Vec<u64> {
    ledger.counts.iter().copied().take(budget.max_depth().saturating_add(1)).collect()
}

fn checksum(ledger: Option<&Ledger>) -> u64 {
    crc32fast::hash(bytemuck::cast_slice(&ledger.map(Ledger::to_words).unwrap_or_default())).into()
}

impl CensusJob<'_> {
    /// Runs to the end or a failure. Meanwhile `counts` gets each layer that is finished.
    pub(super) fn run(
        &self,
        folder: Option<Folder>,
        peers: &Peers<'_>,
        workers: &Workers,
        counts: &mut Vec<u64>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Failure> {
        let partition = usual_partition(self.puzzle)?;
        self.reserve_tables(&partition, folder.is_some(), peers, budget)?;
        let Some(folder) = &folder else {
            let cx = CensusContext::new(partition, peers, workers, Ledger::new(&partition));
            let store = Store::Resident(Resident::new(&cx, budget)?);
            return sweep(cx, store, self.most, counts, budget);
        };
        let (mut lock, found) = enter(folder, peers)?;
        let is_new = found.is_none();
        let ledger = found.unwrap_or_else(|| Ledger::new(&partition));
        let partition = self.partition_of(&ledger).ok_or_else(|| folder.damaged_manifest())?;
        *counts = wanted_counts(&ledger, budget);
        let cx = CensusContext::new(partition, peers, workers, ledger);
        // The folder is changed only once all processes have found their parts sound.
        let disk =
            (!cx.ledger.is_complete()).then(|| Disk::new(folder, &cx, budget)).transpose()?;
        peers.meet()?;
        if peers.rank() == 0 {
            if is_new { folder.begin(&cx.ledger) } else { folder.remove_strays(&cx.ledger) }?;
        }
        lock.keep();
        peers.meet()?;
        match disk {
            Some(disk) => sweep(cx, Store::Disk(disk), self.most, counts, budget),
            None => check_complete(&cx.ledger, budget),
        }
    }

    /// Reserves what a run needs wherever its parts live.
    fn reserve_tables(
        &self,
        partition: &Partition<'_>,
        is_on_disk: bool,
        peers: &Peers<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Failure> {
        let bytes = self.puzzle.table_bytes() + partition.len() * BOOKKEEPING_BYTES;
        if bytes > budget.bytes_left() {
            // The refusal names all that is needed, so that a second try is not refused again.
            let part_bytes = if is_on_disk {
                Disk::least_bytes(partition)
            } else {
                Resident::bytes(partition, peers.size())
            };
            ExternalError::require(bytes as u128 + part_bytes, budget)?;
        }
        Ok(budget.reserve_bytes(bytes)?)
    }

    /// Returns the partition that `ledger` was written for, if it fits this puzzle.
    fn partition_of(&self, ledger: &Ledger) -> Option<Partition<'_>> {
        let partition = Partition::new(&self.puzzle.index, ledger.part_blocks)?;
        let fits = |record: &PartRecord| {
            u128::from(record.rows[0]) + u128::from(record.rows[1]) <= partition.max_stored_rows()
        };
        let is_sound = ledger.parts.len() == partition.len() && ledger.parts.iter().all(fits);
        (is_sound || ledger.is_complete()).then_some(partition)
    }
}

/// Locks the folder, and reads its manifest if it has one.
fn enter(folder: &Folder, peers: &Peers<'_>) -> Result<(FolderLock, Option<Ledger>), Failure> {
    let lock = if peers.rank() == 0 {
        // Another census's folder is refused as such, even if it is in use or cannot be written.
        folder.read_manifest()?;
        peers.agree(FolderLock::for_first(&folder.path, peers.size() > 1))?
    } else {
        peers.meet()?;
        FolderLock::for_other(&folder.path)?
    };
    let found = folder.read_manifest()?;
    if !peers.are_alike(checksum(found.as_ref()))? {
        return Err(ExternalError::NOT_SHARED.into());
    }
    Ok((lock, found))
}
