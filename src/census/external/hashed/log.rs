//! The states of one shard, layer after layer. With a folder, these are the checkpoint.
//!
//! A run writes one new part for each shard. The earlier layers stay in the parts of earlier runs,
//! which may have had another number of shards. In a part, each layer is its records in rising order
//! of fingerprint, then an [`END`], and then the offset at which the layer began.

use super::record::{END, Records, fingerprint, locate};
use super::spool::{Spool, Storage, first_items};
use super::threads::Tick;
use crate::FileError;
use crate::census::external::{Failure, Folder, Ledger, PartRecord};
use std::fs::File;
use std::ops::{ControlFlow, Range};

/// The size of the offset that ends a layer.
const TRAILER_BYTES: u64 = 8;
/// The first read of a layer has this size, so that a thin layer costs little. Later ones grow.
const FIRST_READ_BYTES: usize = 256;

/// A callback for each state of a layer. It may end the reading.
pub(super) type Visit<'v> = dyn FnMut(&[u8]) -> Result<ControlFlow<()>, Failure> + 'v;

/// The layers of a part, and the one at which the last reading ended.
struct Cursor {
    depths: Range<usize>,
    depth: usize,
    offset: u64,
}

/// A part that an earlier run has written.
struct OldPart {
    index: usize,
    record: PartRecord,
    cursor: Cursor,
    /// Whether it has the same range of fingerprints as the shard that reads it.
    is_same_range: bool,
}

pub(super) struct Log<'a> {
    storage: &'a Storage<'a>,
    shard: usize,
    /// Those that hold some of this shard's range, in order of depth and then of range.
    old_parts: Vec<OldPart>,
    /// The last of them that was read, and its index.
    open: Option<(usize, Spool<'a>)>,
    window: Vec<u8>,
    spool: Spool<'a>,
    cursor: Cursor,
    /// Records wait here, so that their checksum is computed in long pieces.
    pending: Vec<u8>,
    checksum: crc32fast::Hasher,
    /// The states in the layer in progress.
    gain: u64,
    /// The new part, as of its last finished layer.
    pub(super) record: PartRecord,
    /// How much of its file a manifest may name.
    kept_len: u64,
}

/// Returns the length of a part. The other details of its record are its CRC-32, and two digests.
fn len_of(record: &PartRecord) -> u64 {
    record.details[0]
}

impl<'a> Log<'a> {
    /// Creates the log of a shard, in a run that goes on from `ledger`.
    pub(super) fn new(storage: &'a Storage<'a>, shard: usize, ledger: &Ledger) -> Self {
        let (shards, layers) = (storage.plan.all_shards, ledger.counts.len());
        let cursor = |depths: Range<usize>| Cursor { depth: depths.start, depths, offset: 0 };
        // A complete census ends with an empty layer, which has no count.
        let end = layers.saturating_add(ledger.engine_word as usize);
        let (mut old_parts, mut first) = (Vec::new(), 0);
        for group in ledger.parts.chunk_by(|a, b| a.depth == b.depth) {
            let next = ledger.parts.get(first + group.len());
            let depths = group[0].depth as usize..next.map_or(end, |next| next.depth as usize);
            let overlapping =
                shard * group.len() / shards..((shard + 1) * group.len()).div_ceil(shards);
            old_parts.extend(overlapping.filter(|&at| group[at].states > 0).map(|at| OldPart {
                index: first + at,
                record: group[at],
                cursor: cursor(depths.clone()),
                is_same_range: group.len() == shards,
            }));
            first += group.len();
        }
        let path = storage.folder.map(|folder| folder.part_path(first + shard, layers as u64));
        Self {
            storage,
            shard,
            old_parts,
            open: None,
            window: Vec::new(),
            spool: Spool::for_part(storage, path),
            cursor: cursor(layers..layers),
            pending: Vec::new(),
            checksum: crc32fast::Hasher::new(),
            gain: 0,
            record: PartRecord { depth: layers as u64, ..PartRecord::default() },
            kept_len: 0,
        }
    }

    /// Returns the memory that it holds outside the pool.
    pub(super) fn bytes(&self) -> usize {
        self.window.capacity() + self.pending.capacity() + self.spool.bytes()
    }

    /// Adds the record of a state to the layer in progress.
    #[inline]
    pub(super) fn push(&mut self, record: &[u8]) -> Result<(), Failure> {
        self.gain += 1;
        self.pending.extend_from_slice(record);
        if self.pending.len() < self.storage.plan.page_bytes / 8 { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> Result<(), Failure> {
        self.checksum.update(&self.pending);
        self.spool.append(&self.pending)?;
        self.pending.clear();
        Ok(())
    }

    /// Writes the end of the layer in progress, and returns the number of its states.
    pub(super) fn close_layer(&mut self) -> Result<u64, Failure> {
        self.pending.push(END);
        self.pending.extend(len_of(&self.record).to_le_bytes());
        self.flush().map(|()| self.gain)
    }

    /// Counts the closed layer as finished, once all shards have closed it.
    pub(super) fn finish_layer(&mut self) {
        self.record.states += std::mem::take(&mut self.gain);
        self.record.details[0] = self.spool.len();
        self.record.details[1] = self.checksum.clone().finalize().into();
        self.cursor.depths.end += 1;
    }

    /// Waits until the finished layers are on the disk. A part without states needs no file.
    pub(super) fn sync(&mut self) -> Result<(), Failure> {
        if self.record.states > 0 { self.spool.sync() } else { Ok(()) }
    }

    /// Notes that a manifest may name the finished layers.
    pub(super) fn keep(&mut self) {
        self.kept_len = if self.record.states > 0 { len_of(&self.record) } else { 0 };
    }

    /// Visits this shard's states at `depth`, in rising order of fingerprint.
    pub(super) fn read_layer(
        &mut self,
        depth: usize,
        visit: &mut Visit<'_>,
    ) -> Result<(), Failure> {
        let Self { storage, window, open, .. } = self;
        let Some(folder) = storage.folder.filter(|_| !self.cursor.depths.contains(&depth)) else {
            let len = len_of(&self.record);
            return self.cursor.read(&self.spool, len, depth, (storage, window), visit).map(drop);
        };
        let first = self.old_parts.partition_point(|part| part.cursor.depths.end <= depth);
        let parts = self.old_parts[first..].iter_mut();
        for part in parts.take_while(|part| part.cursor.depths.start <= depth) {
            let len = len_of(&part.record);
            let spool = match open {
                Some((index, spool)) if *index == part.index => spool,
                _ => {
                    let path = folder.part_path(part.index, part.record.depth);
                    &open.insert((part.index, Spool::open(storage, path, len)?)).1
                }
            };
            let is_own = |state: &[u8]| {
                part.is_same_range
                    || locate(fingerprint(state), storage.plan.all_shards).0 == self.shard
            };
            let visit = &mut |state: &[u8]| {
                if is_own(state) { visit(state) } else { Ok(ControlFlow::Continue(())) }
            };
            if part.cursor.read(spool, len, depth, (storage, window), visit)?.is_break() {
                break;
            }
        }
        Ok(())
    }
}

impl Drop for Log<'_> {
    /// Deletes what no manifest names. It is of no use, and may be what has filled the disk.
    fn drop(&mut self) {
        if self.spool.len() > self.kept_len {
            _ = self.spool.truncate(self.kept_len);
        }
    }
}

impl Cursor {
    /// Visits one layer of a part whose finished layers take `len` bytes. That is quick for the
    /// layer after the last one read, for the one before it, and for the part's first and last.
    fn read(
        &mut self,
        spool: &Spool<'_>,
        len: u64,
        depth: usize,
        (storage, window): (&Storage<'_>, &mut Vec<u8>),
        visit: &mut Visit<'_>,
    ) -> Result<ControlFlow<()>, Failure> {
        let (plan, damaged) = (&storage.plan, || spool.failure(FileError::Damaged));
        if depth == self.depths.start {
            (self.depth, self.offset) = (depth, 0);
        } else if depth > self.depth {
            (self.depth, self.offset) = (self.depths.end, len);
        }
        while self.depth > depth {
            let mut start = [0; TRAILER_BYTES as usize];
            let trailer = self.offset.checked_sub(TRAILER_BYTES).filter(|_| self.offset <= len);
            spool.read(trailer.ok_or_else(damaged)?, &mut start)?;
            (self.depth, self.offset) = (self.depth - 1, u64::from_le_bytes(start));
        }
        let (mut offset, mut wanted) = (self.offset, FIRST_READ_BYTES);
        loop {
            let piece = first_items(window, len.saturating_sub(offset).min(wanted as u64) as usize);
            spool.read(offset, piece)?;
            let mut records = Records(piece);
            for state in &mut records {
                if visit(state)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            let used = piece.len() - records.0.len();
            offset += used as u64;
            if records.0.first() == Some(&END) {
                (self.depth, self.offset) = (depth + 1, offset + 1 + TRAILER_BYTES);
                return Ok(ControlFlow::Continue(()));
            }
            if used == 0 && piece.len() < wanted {
                return Err(damaged());
            }
            if used == 0 && wanted > plan.page_bytes + plan.state_bytes {
                return Err(plan.too_large(2 * wanted));
            }
            if used == 0 || wanted < plan.page_bytes {
                wanted *= 2;
            }
        }
    }
}

/// Tests a part of an earlier run against its checksum.
pub(super) fn check_part(
    storage: &Storage<'_>,
    folder: &Folder,
    (index, record): (usize, &PartRecord),
    tick: &mut Tick<'_>,
) -> Result<(), Failure> {
    let len = len_of(record);
    let spool = Spool::open(storage, folder.part_path(index, record.depth), len)?;
    let (mut checksum, mut page) = (crc32fast::Hasher::new(), vec![0; storage.plan.page_bytes]);
    for offset in (0..len).step_by(page.len()) {
        let piece = first_items(&mut page, (len - offset).min(storage.plan.page_bytes as u64) as _);
        spool.read(offset, piece)?;
        checksum.update(piece);
        tick(piece.len() / 256)?;
    }
    let is_sound = u64::from(checksum.finalize()) == record.details[1];
    if is_sound { Ok(()) } else { Err(spool.failure(FileError::Damaged)) }
}

/// Cuts off what a killed run has written to a part after its last checkpoint.
pub(super) fn trim_part(folder: &Folder, index: usize, record: &PartRecord) -> Result<(), Failure> {
    let path = folder.part_path(index, record.depth);
    if path.metadata().map_err(Failure::at(&path))?.len() == len_of(record) {
        return Ok(());
    }
    folder.change(&path, || File::options().write(true).open(&path)?.set_len(len_of(record)))
}
