//! Parts that live in files. Every process reads any front that it needs from the same folder.

use super::error::{ExternalError, Failure};
use super::folder::{Folder, Sections};
use super::layers::{CensusContext, PartStore};
use super::ledger::PartRecord;
use super::syncer::Syncer;
use crate::FileError;
use crate::graph::SearchDirection;
use crate::perm::blocks::parts::{OpenPart, PartFront, Partition};
use crate::runtime::budget::Budget;
use crate::runtime::workers::Workers;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

/// Buffers get one byte of memory in this many, and at most one for so many parts. The open parts
/// get the rest, since the fronts are read once for each group of those.
const BUFFER_SHARE: u128 = 6;

pub(super) struct Disk {
    folder: Arc<Folder>,
    capacity: usize,
    /// Parts that are not open, kept for their memory.
    spare: Vec<OpenPart>,
    buffers: Vec<PartFront>,
    /// The files of the layer in progress, which no manifest names yet.
    unnamed: Vec<PathBuf>,
    syncer: Syncer,
}

impl Drop for Disk {
    /// Deletes an unfinished layer. It is of no use, and may be what has filled the disk.
    fn drop(&mut self) {
        self.syncer.abandon();
        self.unnamed.iter().for_each(|path| _ = self.folder.remove(path));
    }
}

/// Does `work` for each of `items` with a buffer of its own, on the run's threads.
fn with_buffers<T: Send>(
    items: &mut [T],
    buffers: &mut [PartFront],
    workers: &Workers,
    budget: &mut Budget<'_>,
    work: impl Fn(&mut T, &mut PartFront) -> Result<(), Failure> + Sync,
) -> Result<(), Failure> {
    let failure = Mutex::new(None);
    for batch in items.chunks_mut(buffers.len()) {
        workers.for_each_job(
            budget,
            batch.iter_mut().zip(&mut *buffers),
            |(item, buffer), _| {
                if let Err(own) = work(item, buffer) {
                    failure.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(own);
                }
            },
        )?;
        if let Some(failure) = failure.lock().unwrap_or_else(PoisonError::into_inner).take() {
            return Err(failure);
        }
    }
    Ok(())
}

impl Disk {
    /// Returns the memory for one open part and one buffer.
    pub(super) fn least_bytes(partition: &Partition<'_>) -> u128 {
        OpenPart::bytes(partition) + PartFront::bytes(partition)
    }

    pub(super) fn new(
        folder: Arc<Folder>,
        cx: &CensusContext<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Failure> {
        let part_bytes = OpenPart::bytes(&cx.partition);
        let buffer_bytes = PartFront::bytes(&cx.partition);
        ExternalError::require(Self::least_bytes(&cx.partition), budget)?;
        let room = budget.bytes_left() as u128;
        let most = cx.own_parts().count().max(1) as u128;
        let buffers = (room / BUFFER_SHARE / buffer_bytes).clamp(1, most.div_ceil(BUFFER_SHARE));
        let capacity = ((room - buffers * buffer_bytes) / part_bytes).min(most) as usize;
        let buffers = (0..buffers).map(|_| cx.new_front(budget)).collect::<Result<_, _>>()?;
        let syncer = Syncer::new(folder.clone());
        Ok(Self { folder, capacity, spare: Vec::new(), buffers, unnamed: Vec::new(), syncer })
    }

    /// Reads all of this process's parts, so that damage shows before anything is changed.
    pub(super) fn verify(
        &mut self,
        cx: &CensusContext<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Failure> {
        let records = &cx.ledger.parts;
        let mut parts: Vec<_> = cx.own_parts().filter(|&part| records[part].states > 0).collect();
        with_buffers(&mut parts, &mut self.buffers, cx.workers, budget, |&mut part, buffer| {
            self.folder.read_part(part, &records[part], Sections::Both, &mut buffer.section)
        })
    }
}

fn damaged(folder: &Folder, part: usize, record: &PartRecord) -> Failure {
    Failure::at(&folder.part_path(part, record.depth))(FileError::Damaged)
}

impl PartStore for Disk {
    fn capacity(&self) -> usize {
        self.capacity
    }

    fn open(
        &mut self,
        parts: &[usize],
        cx: &CensusContext<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<Vec<OpenPart>, Failure> {
        // The disk works on the last group of parts while this one is pulled.
        if !self.unnamed.is_empty() && cx.peers.allow_threads() {
            self.syncer.start()?;
        }
        let mut open = Vec::new();
        for &part in parts {
            let mut slot = self.spare.pop().map_or_else(|| cx.new_part(part, budget), Ok)?;
            slot.part = part;
            open.push(slot);
        }
        let (partition, records) = (&cx.partition, &cx.ledger.parts);
        with_buffers(&mut open, &mut self.buffers, cx.workers, budget, |slot, buffer| {
            let (part, record) = (slot.part, &records[slot.part]);
            let mut sections = (&[][..], &[][..]);
            if record.states > 0 {
                self.folder.read_part(part, record, Sections::Both, &mut buffer.section)?;
                sections = buffer.section.split_at(record.rows[0] as usize);
            }
            match slot.load(partition, sections.into()) {
                Ok(states) if states == record.states => Ok(()),
                _ => Err(damaged(&self.folder, part, record)),
            }
        })?;
        Ok(open)
    }

    fn pull(
        &mut self,
        targets: &mut [OpenPart],
        cx: &CensusContext<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Failure> {
        let (partition, ledger) = (&cx.partition, &*cx.ledger);
        let parts = targets.iter().map(|target| target.part);
        let mut sources = partition.neighbours(parts, SearchDirection::Backward, budget)?;
        sources.retain(|&part| ledger.has_front(part));
        for batch in sources.chunks_mut(self.buffers.len()) {
            with_buffers(batch, &mut self.buffers, cx.workers, budget, |&mut part, buffer| {
                let record = &ledger.parts[part];
                self.folder.read_part(part, record, Sections::PartFront, &mut buffer.section)?;
                buffer.index(partition).map_err(|_| damaged(&self.folder, part, record))
            })?;
            let mut fronts = vec![None; partition.len()];
            batch.iter().zip(&self.buffers).for_each(|(&part, buffer)| fronts[part] = Some(buffer));
            partition.pull(&fronts, targets, cx.workers, budget)?;
        }
        Ok(())
    }

    fn close(
        &mut self,
        parts: Vec<OpenPart>,
        cx: &CensusContext<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<Vec<(usize, PartRecord)>, Failure> {
        let (partition, ledger) = (&cx.partition, &*cx.ledger);
        let mut closing: Vec<_> = parts.into_iter().map(|open| (open, None)).collect();
        let written = with_buffers(
            &mut closing,
            &mut self.buffers,
            cx.workers,
            budget,
            |(open, record), buffer| {
                let gain = open.close(partition, buffer);
                if gain == 0 {
                    return Ok(());
                }
                let front_rows = buffer.section.len();
                open.append_rest(partition, buffer);
                let rows = [front_rows, buffer.section.len() - front_rows];
                let mut next = ledger.next_record(open.part, gain, rows);
                let file = self.folder.write_part(open.part, &mut next, &mut buffer.section)?;
                *record = Some(next);
                self.syncer.add(file)
            },
        );
        let mut records = Vec::new();
        for (open, record) in closing {
            if let Some(record) = record {
                self.unnamed.push(self.folder.part_path(open.part, record.depth));
                records.push((open.part, record));
            }
            self.spare.push(open);
        }
        written?;
        Ok(records)
    }

    fn commit(
        &mut self,
        outdated: &[(usize, PartRecord)],
        cx: &CensusContext<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Failure> {
        self.syncer.finish(budget)?;
        self.folder.sync_names()?;
        cx.peers.meet()?;
        // From here on a manifest may name them, even if writing it seems to fail.
        self.unnamed.clear();
        if cx.peers.rank() == 0 {
            self.folder.write_manifest(cx.ledger)?;
        }
        cx.peers.meet()?;
        for (part, old) in outdated {
            if old.states > 0 && cx.peers.owns(*part) {
                self.folder.remove(&self.folder.part_path(*part, old.depth))?;
            }
        }
        Ok(())
    }
}
