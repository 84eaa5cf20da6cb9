//! Parts that live in files. Every process reads any front that it needs from the same folder.
//!
//! A layer writes new files, and removes those that it has outdated once the manifest is replaced.

use super::context::{CensusContext, Records, next_record, section_rows};
use super::part_file::{UnsyncedPart, read_part, write_part};
use crate::engine::interface::{Budget, SearchDirection, Workers};
use crate::puzzles::census::blocks::parts::{OpenPart, PartFront, Partition};
use crate::puzzles::upper_rooms::external::{Failure, Folder, PartRecord, max_open_files};
use crate::{ExternalError, FileError, Limit};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{panic, thread};

/// The buffers get this fraction of the memory, and there is at most one for this many parts. The
/// open parts get the rest, since the fronts are read once for each group of open parts.
const BUFFER_SHARE: u128 = 6;
/// The most parts that wait to be synced, each with an open file. They hold gigabytes.
const MAX_UNSYNCED: usize = 512;

pub(super) struct Disk<'a> {
    folder: &'a Folder,
    /// How many parts can be open at a time.
    pub(super) capacity: usize,
    open: Vec<OpenPart>,
    buffers: Vec<PartFront>,
    /// The files of the layer in progress, which no manifest names yet.
    unnamed: Vec<PathBuf>,
    unsynced: Mutex<Vec<UnsyncedPart>>,
    max_unsynced: usize,
}

impl Drop for Disk<'_> {
    /// Deletes an unfinished layer. It is of no use, and may be what has filled the disk.
    fn drop(&mut self) {
        lock(&self.unsynced).clear();
        self.unnamed.iter().for_each(|path| _ = self.folder.remove(path));
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Syncs `parts` until none is left, and looks at the limits between them.
fn sync_all(
    folder: &Folder,
    parts: &Mutex<Vec<UnsyncedPart>>,
    mut poll: impl FnMut() -> Result<(), Limit>,
) -> Result<(), Failure> {
    std::iter::from_fn(|| lock(parts).pop())
        .try_for_each(|part| part.sync(folder).and_then(|()| Ok(poll()?)))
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
    items.chunks_mut(buffers.len()).try_for_each(|batch| {
        workers.for_each_job(budget, batch.iter_mut().zip(&mut *buffers), |job, _| {
            work(job.0, job.1).unwrap_or_else(|own| _ = lock(&failure).get_or_insert(own));
        })?;
        lock(&failure).take().map_or(Ok(()), Err)
    })
}

fn damaged(folder: &Folder, part: usize, record: &PartRecord) -> Failure {
    Failure::at(&folder.part_path(part, record.depth))(FileError::Damaged)
}

impl<'a> Disk<'a> {
    /// Returns the memory for one open part and one buffer.
    pub(super) fn least_bytes(partition: &Partition<'_>) -> u128 {
        OpenPart::bytes(partition) + PartFront::bytes(partition)
    }

    /// Also reads all of this process's parts, so that damage shows before anything is changed.
    pub(super) fn new(
        folder: &'a Folder,
        cx: &CensusContext<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Failure> {
        let part_bytes = OpenPart::bytes(&cx.partition);
        let buffer_bytes = PartFront::bytes(&cx.partition);
        ExternalError::require(Self::least_bytes(&cx.partition), budget)?;
        let room = budget.bytes_left() as u128;
        let most = cx.own_parts().count().max(1) as u128;
        let buffers = (room / BUFFER_SHARE / buffer_bytes).clamp(1, most.div_ceil(BUFFER_SHARE));
        let capacity = ((room - buffers * buffer_bytes) / part_bytes).clamp(1, most) as usize;
        let mut buffers: Vec<_> = (0..buffers)
            .map(|_| PartFront::new(&cx.partition, budget))
            .collect::<Result<_, _>>()?;
        let records = &cx.ledger.parts;
        let mut parts: Vec<_> = cx.own_parts().filter(|&part| records[part].states > 0).collect();
        with_buffers(&mut parts, &mut buffers, cx.workers, budget, |&mut part, buffer| {
            read_part::<2>(folder, part, &records[part], &mut buffer.section)
        })?;
        let (open, unnamed, unsynced) = Default::default();
        Ok(Self {
            folder,
            capacity,
            open,
            buffers,
            unnamed,
            unsynced,
            // Most of the files that the process may open are left to the rest of the program.
            max_unsynced: MAX_UNSYNCED.min(max_open_files() / 8),
        })
    }

    /// Adds the next layer to `parts`, and returns the records of those that have gained states.
    /// Meanwhile a thread syncs the parts of the call before, so that the disk is kept busy.
    pub(super) fn advance(
        &mut self,
        parts: &[usize],
        cx: &CensusContext<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<Records, Failure> {
        let earlier = std::mem::take(&mut self.unsynced);
        let (folder, deadline) = (self.folder, budget.deadline().clone());
        let needs_helper = cx.peers.allow_threads() && !lock(&earlier).is_empty();
        thread::scope(|scope| {
            let help = || sync_all(folder, &earlier, || deadline.check());
            let helper = needs_helper.then(|| thread::Builder::new().spawn_scoped(scope, help));
            let records = self.pull(parts, cx, budget).and_then(|()| {
                let records = self.close(parts.len(), cx, budget)?;
                sync_all(folder, &earlier, || budget.poll()).map(|()| records)
            });
            lock(&earlier).clear();
            let Some(Ok(helper)) = helper else { return records };
            let synced = helper.join().unwrap_or_else(|payload| panic::resume_unwind(payload));
            records.and_then(|records| synced.map(|()| records))
        })
    }

    /// Opens `parts`, and pulls the newest layer of all parts into them.
    fn pull(
        &mut self,
        parts: &[usize],
        cx: &CensusContext<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Failure> {
        let (folder, CensusContext { partition, ledger, workers, .. }) = (self.folder, cx);
        while self.open.len() < parts.len() {
            self.open.push(cx.new_part(0, budget)?);
        }
        let targets = &mut self.open[..parts.len()];
        targets.iter_mut().zip(parts).for_each(|(open, &part)| open.part = part);
        with_buffers(targets, &mut self.buffers, workers, budget, |open, buffer| {
            let record = &ledger.parts[open.part];
            read_part::<2>(folder, open.part, record, &mut buffer.section)?;
            let front_rows = buffer.section.len().min(section_rows(record)[0] as usize);
            match open.load(partition, buffer.section.split_at(front_rows).into()) {
                Ok(states) if states == record.states => Ok(()),
                _ => Err(damaged(folder, open.part, record)),
            }
        })?;
        targets.iter_mut().for_each(|open| cx.seed(open));
        let mut sources = partition.neighbours(parts, SearchDirection::Backward, budget)?;
        sources.retain(|&part| cx.has_front(part));
        for batch in sources.chunks_mut(self.buffers.len()) {
            with_buffers(batch, &mut self.buffers, workers, budget, |&mut part, buffer| {
                read_part::<1>(folder, part, &ledger.parts[part], &mut buffer.section)?;
                buffer.index(partition).map_err(|_| damaged(folder, part, &ledger.parts[part]))
            })?;
            let mut fronts = vec![None; partition.len()];
            batch.iter().zip(&self.buffers).for_each(|(&part, buffer)| fronts[part] = Some(buffer));
            partition.pull(&fronts, &mut targets.iter_mut(), workers, budget)?;
        }
        Ok(())
    }

    /// Writes those of the first `count` open parts that have gained states.
    fn close(
        &mut self,
        count: usize,
        cx: &CensusContext<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<Records, Failure> {
        let Self { folder, open, buffers, unnamed, unsynced, max_unsynced, .. } = self;
        let (partition, ledger, records) = (&cx.partition, &cx.ledger, Mutex::new(Vec::new()));
        let written =
            with_buffers(&mut open[..count], buffers, cx.workers, budget, |open, buffer| {
                let gain = open.close(partition, buffer);
                if gain == 0 {
                    return Ok(());
                }
                let front_rows = buffer.section.len();
                open.append_rest(partition, buffer);
                let rows = [front_rows, buffer.section.len() - front_rows];
                let mut record = next_record(ledger, open.part, gain, rows);
                let file = write_part(folder, open.part, &mut record, &mut buffer.section)?;
                lock(&records).push((open.part, record));
                if lock(unsynced).len() >= *max_unsynced {
                    return file.sync(folder);
                }
                lock(unsynced).push(file);
                Ok(())
            });
        let records = std::mem::take(&mut *lock(&records));
        unnamed.extend(records.iter().map(|(part, record)| folder.part_path(*part, record.depth)));
        written.map(|()| records)
    }

    /// Makes the context's ledger the state of the folder. It has replaced the `outdated` records.
    pub(super) fn commit(
        &mut self,
        outdated: Records,
        cx: &CensusContext<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Failure> {
        sync_all(self.folder, &self.unsynced, || budget.poll())?;
        self.folder.publish(&cx.ledger, cx.peers, || self.unnamed.clear())?;
        for (part, old) in outdated {
            if old.states > 0 && cx.owns(part) {
                self.folder.remove(&self.folder.part_path(part, old.depth))?;
            }
        }
        Ok(())
    }
}
