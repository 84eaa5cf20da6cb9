//! One run of an external census: from its folder, if it has one, to its counts.

use super::disk::Disk;
use super::error::{ExternalError, Failure};
use super::folder::Folder;
use super::layers::{Context, ExternalLayers, Home};
use super::ledger::{Ledger, Record};
use super::lock::Lock;
use super::peers::Peers;
use super::resident::Resident;
use crate::runtime::budget::Budget;
use crate::runtime::workers::Workers;
use crate::sweep::blocks::PuzzleIndex;
use crate::sweep::blocks::parts::{Partition, Row};
use crate::sweep::{Extent, LayerSource, for_each_layer};
use std::path::Path;
use std::sync::Arc;

/// For each part: its record, the copies that a layer makes of it, and its share of the lists.
const BOOKKEEPING_BYTES: usize = 5 * size_of::<Record>();

/// A census that can be cut into parts.
pub(super) struct Job {
    pub(super) puzzle: PuzzleIndex,
    /// The puzzle and the starts, as text.
    pub(super) subject: String,
    /// A bound on the number of states.
    pub(super) most: Option<u64>,
}

/// Where a run keeps its states.
enum Place {
    Memory,
    /// A folder with nothing left to do, which is only read.
    Finished(Arc<Folder>),
    Locked {
        folder: Arc<Folder>,
        lock: Lock,
        is_new: bool,
    },
}

impl Job {
    fn usual_partition(&self) -> Result<Partition<'_>, ExternalError> {
        let index = &self.puzzle.index;
        Partition::new(index, Partition::usual_part_blocks(index)).ok_or(
            ExternalError::Unsupported {
                reason: "it has more blocks than this processor can number",
            },
        )
    }

    /// The folder holds two generations of every part while a layer is written.
    pub(super) fn disk_bytes(&self) -> Result<u128, ExternalError> {
        let partition = self.usual_partition()?;
        let part_bytes = partition.max_stored_rows() * size_of::<Row>() as u128;
        Ok(2 * partition.len() as u128 * (part_bytes + size_of::<Record>() as u128)
            + 2 * self.subject.len() as u128)
    }

    /// Runs to the end or a failure. Meanwhile `counts` gets each layer that is finished.
    pub(super) fn run(
        &mut self,
        folder: Option<&Path>,
        peers: &Peers<'_>,
        workers: &Workers,
        counts: &mut Vec<u64>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Failure> {
        // Processes that differ in any of this would wait for each other at different places.
        let settings = format!("{} {}", folder.is_some(), self.subject);
        if !peers.are_alike(crc32fast::hash(settings.as_bytes()).into())? {
            let reason = "differ in their puzzle, or in whether they have a folder";
            return Err(ExternalError::Mismatch { reason }.into());
        }
        self.make_tables(folder.is_some(), peers, budget)?;

        let mut partition = self.usual_partition()?;
        let mut ledger = Ledger::new(&partition);
        let mut place = match folder {
            Some(path) => enter(Folder::new(path, self.subject.clone()), &mut ledger, peers)?,
            None => Place::Memory,
        };
        if let Place::Locked { folder, .. } | Place::Finished(folder) = &place {
            partition = self.partition_of(&ledger).ok_or_else(|| folder.damaged_manifest())?;
        }
        // If a limit strikes before the first new layer, the old ones are still worth having.
        counts.extend(ledger.counts.iter().take(budget.max_depth.saturating_add(1)));
        let has_all_counts = counts.len() == ledger.counts.len();

        let cx = Context { partition, peers, workers, ledger: &mut ledger, is_active: Vec::new() };
        let home: Option<Box<dyn Home>> = match &mut place {
            Place::Memory => Some(Box::new(Resident::new(&cx, budget)?)),
            Place::Locked { folder, lock, is_new } => {
                take_over(folder, lock, *is_new, &cx, budget)?
            }
            Place::Finished(_) if has_all_counts => return Ok(()),
            Place::Finished(_) => None,
        };
        let mut layers = ExternalLayers::new(cx, home, budget)?;
        let extent = Extent::at_most(self.most);
        let swept = for_each_layer(&mut layers, extent, budget, |layers, depth, _| {
            if depth == counts.len() {
                counts.push(layers.front());
            }
            Ok(())
        });
        swept.map_err(|limit| layers.failure.take().unwrap_or(limit.into()))?;
        layers.complete(budget)
    }

    /// Books and makes what a run needs wherever its parts live.
    fn make_tables(
        &mut self,
        is_on_disk: bool,
        peers: &Peers<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Failure> {
        let partition = self.usual_partition()?;
        let bytes = self.puzzle.table_bytes() + partition.len() * BOOKKEEPING_BYTES;
        if bytes > budget.bytes_left() {
            // The refusal names all that is needed, so that a second try is not refused again.
            let part_bytes = if is_on_disk {
                Disk::least_bytes(&partition)
            } else {
                Resident::bytes(&partition, peers.size())
            };
            ExternalError::require(bytes as u128 + part_bytes, budget)?;
        }
        budget.reserve_bytes(bytes)?;
        self.puzzle.index.tabulate();
        Ok(())
    }

    /// The partition that `ledger` was written for, if it fits this puzzle.
    fn partition_of(&self, ledger: &Ledger) -> Option<Partition<'_>> {
        let partition = Partition::new(&self.puzzle.index, ledger.part_blocks)?;
        let fits = |record: &Record| {
            u128::from(record.rows[0]) + u128::from(record.rows[1]) <= partition.max_stored_rows()
        };
        let is_sound = ledger.parts.len() == partition.len() && ledger.parts.iter().all(fits);
        (is_sound || ledger.is_complete()).then_some(partition)
    }
}

/// Locks the folder, unless it is finished. Its manifest, if it has one, replaces `ledger`.
fn enter(folder: Folder, ledger: &mut Ledger, peers: &Peers<'_>) -> Result<Place, Failure> {
    let folder = Arc::new(folder);
    let finished = match folder.read_manifest()? {
        Some(found) if found.is_complete() && folder.part_files()?.is_empty() => Some(found),
        _ => None,
    };
    if peers.are_alike(finished.is_some().into())?
        && let Some(finished) = finished
    {
        *ledger = finished;
        return Ok(Place::Finished(folder));
    }

    let lock = if peers.rank() == 0 {
        peers.agree(Lock::for_first(&folder.path, peers.size() > 1))?
    } else {
        peers.meet()?;
        Lock::for_other(&folder.path)?
    };
    let found = folder.read_manifest()?;
    let words = found.as_ref().map(Ledger::to_words).unwrap_or_default();
    if !peers.are_alike(crc32fast::hash(bytemuck::cast_slice(&words)).into())? {
        return Err(ExternalError::NOT_SHARED.into());
    }
    let is_new = found.is_none();
    if let Some(found) = found {
        *ledger = found;
    }
    Ok(Place::Locked { folder, lock, is_new })
}

/// Checks the parts that are there, and only then changes the folder. `None` if it is complete.
fn take_over(
    folder: &Arc<Folder>,
    lock: &mut Lock,
    is_new: bool,
    cx: &Context<'_>,
    budget: &mut Budget<'_>,
) -> Result<Option<Box<dyn Home>>, Failure> {
    let mut disk =
        (!cx.ledger.is_complete()).then(|| Disk::new(folder.clone(), cx, budget)).transpose()?;
    if let Some(disk) = &mut disk {
        disk.verify(cx, budget)?;
    }
    cx.peers.meet()?;
    if cx.peers.rank() == 0 {
        if is_new { folder.begin(cx.ledger) } else { folder.remove_strays(cx.ledger) }?;
    }
    lock.keep();
    cx.peers.meet()?;
    Ok(disk.map(|disk| Box::new(disk) as _))
}
