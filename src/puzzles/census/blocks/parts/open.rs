//! A part in memory as a plain bitmap, while its next layer is pulled into it.

use super::section::{SectionWriter, UnreadEntry, for_each_entry};
use super::{BitRow, MalformedSection, PartFront, Partition};
use crate::Limit;
use crate::engine::interface::bits::{mask, ones};
use crate::engine::interface::{Budget, Workers, Zeroed};
use crate::puzzles::census::blocks::kernel::{FULL, Permuter};
use crate::puzzles::census::blocks::orders::{ORDERS, RowMap};
use fearless_simd::{Level, Simd, dispatch};

/// The size of a job: up to half a megabyte of blocks, which takes well under a millisecond.
const BLOCKS_PER_JOB: usize = 256;

pub(crate) struct OpenPart {
    pub(crate) part: usize,
    /// The states that have been seen, those pulled in since the last `close` included.
    rows: Zeroed<BitRow>,
    /// How many states each row had at the last `close`, which tells the rows that are new.
    row_counts: Zeroed<u8>,
    /// How many states each block had at the last `close`.
    block_counts: Zeroed<u16>,
    /// Whether anything has been pulled into each block since.
    is_touched: Zeroed<bool>,
}

/// Some blocks of an open part.
struct PartJob<'a> {
    first_block: usize,
    rows: &'a mut [BitRow],
    block_counts: &'a [u16],
    is_touched: &'a mut [bool],
}

/// A block with something new, one move behind the block `target` of a job.
struct PartSource<'a> {
    target: usize,
    entry: UnreadEntry<'a>,
    middle: u8,
    last: u8,
}

#[inline(always)]
fn count(row: &BitRow) -> u8 {
    (row[0].count_ones() + row[1].count_ones()) as u8
}

impl OpenPart {
    pub(crate) fn bytes(partition: &Partition<'_>) -> u128 {
        let block_bytes = partition.index.rows * (size_of::<BitRow>() + 1) + size_of::<u16>() + 1;
        partition.part_blocks as u128 * block_bytes as u128
    }

    /// Creates an empty part.
    pub(crate) fn new(
        partition: &Partition<'_>,
        part: usize,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        let blocks = partition.part_blocks as u64;
        let rows = blocks * partition.index.rows as u64;
        Ok(Self {
            part,
            rows: Zeroed::new(rows, budget)?,
            row_counts: Zeroed::new(rows, budget)?,
            block_counts: Zeroed::new(blocks, budget)?,
            is_touched: Zeroed::new(blocks, budget)?,
        })
    }

    /// Makes the thread that drops this part free it, even in a run that is out of time.
    pub(crate) fn free_in_place(&mut self) {
        self.rows.keep();
        self.row_counts.keep();
        self.block_counts.keep();
        self.is_touched.keep();
    }

    /// Replaces its states by those of two sections. Returns how many states they hold.
    pub(crate) fn load(
        &mut self,
        partition: &Partition<'_>,
        sections: [&[BitRow]; 2],
    ) -> Result<u64, MalformedSection> {
        let len = partition.index.rows;
        for (block, filled) in self.block_counts.iter_mut().enumerate() {
            if std::mem::take(filled) != 0 {
                self.rows[block * len..][..len].fill([0; 2]);
                self.row_counts[block * len..][..len].fill(0);
            }
        }
        let blocks = partition.blocks_of(self.part).len();
        for section in sections {
            for_each_entry(section, blocks, len, |block, _, entry| {
                let rows = &mut self.rows[block * len..][..len];
                if entry.rows.len() == len {
                    rows.copy_from_slice(entry.rows);
                } else {
                    ones(entry.listed).zip(entry.rows).for_each(|(row, &bits)| rows[row] = bits);
                    ones(entry.full).for_each(|row| rows[row] = FULL);
                }
                self.is_touched[block] = true;
            })?;
        }
        let mut used = 0;
        let states = dispatch!(Level::new(), _ => self.recount(len, #[inline(always)] |_, rows, _| {
            used = rows.iter().fold(used, |used, row| used | row[1]);
        }));
        if used & !FULL[1] == 0 { Ok(states) } else { Err(MalformedSection) }
    }

    pub(crate) fn add_roots(&mut self, partition: &Partition<'_>) {
        let blocks = partition.blocks_of(self.part);
        for address in
            partition.index.root_addresses().filter(|address| blocks.contains(&address.block))
        {
            let block = address.block - blocks.start;
            self.rows[block * partition.index.rows + address.row][address.bit / 64] |=
                1 << (address.bit % 64);
            self.is_touched[block] = true;
        }
    }

    /// Counts the touched blocks again, and calls `visit(block, rows, changed)` for each. Returns
    /// how many states they have gained.
    #[inline(always)]
    fn recount(&mut self, len: usize, mut visit: impl FnMut(usize, &[BitRow], u128)) -> u64 {
        let mut gain = 0;
        for (block, is_touched) in self.is_touched.iter_mut().enumerate() {
            if !std::mem::take(is_touched) {
                continue;
            }
            let rows = &self.rows[block * len..][..len];
            let counts = &mut self.row_counts[block * len..][..len];
            let mut new = [0; ORDERS];
            new.iter_mut().zip(rows).for_each(|(new, row)| *new = count(row));
            let changed =
                mask::<u128>(new[..len].iter().zip(&*counts).map(|(new, old)| new != old));
            counts.copy_from_slice(&new[..len]);
            let filled: u16 = counts.iter().map(|&count| u16::from(count)).sum();
            gain += u64::from(filled - std::mem::replace(&mut self.block_counts[block], filled));
            visit(block, rows, changed);
        }
        gain
    }

    /// Ends a layer, and puts the rows that have changed in `front`. Returns how many states are new.
    pub(crate) fn close(&mut self, partition: &Partition<'_>, front: &mut PartFront) -> u64 {
        let len = partition.index.rows;
        front.section.clear();
        let mut writer = SectionWriter::default();
        let gain = dispatch!(Level::new(), _ => self.recount(len, #[inline(always)] |block, rows, changed| {
            let full = changed & mask::<u128>(rows.iter().map(|row| *row == FULL));
            let listed = changed & !full;
            // A whole block is pulled about three times as fast, row for row. Old states do no harm.
            if 3 * listed.count_ones() as usize > 2 * len {
                writer.add(&mut front.section, block, rows, (1 << len) - 1, 0);
            } else {
                writer.add(&mut front.section, block, rows, listed, full);
            }
        }));
        front.index(partition).expect("the section has just been written");
        gain
    }

    /// Appends to `front`, just closed, the section with all the rows that it lacks.
    pub(crate) fn append_rest(&self, partition: &Partition<'_>, front: &mut PartFront) {
        let len = partition.index.rows;
        let mut writer = SectionWriter::default();
        for (block, _) in self.block_counts.iter().enumerate().filter(|&(_, &filled)| filled != 0) {
            let written = front
                .locate(block)
                .map(UnreadEntry::read)
                .map_or(0, |entry| entry.listed | entry.full);
            if written.count_ones() as usize == len {
                continue;
            }
            let counts = &self.row_counts[block * len..][..len];
            let full =
                !written & mask::<u128>(counts.iter().map(|&count| usize::from(count) == ORDERS));
            let listed = !written & !full & mask::<u128>(counts.iter().map(|&count| count != 0));
            writer.add(&mut front.section, block, &self.rows[block * len..][..len], listed, full);
        }
    }
}

impl Partition<'_> {
    /// Pulls into `targets` every state that is one move on from those in `fronts`, which has an
    /// entry for each part.
    pub(crate) fn pull(
        &self,
        fronts: &[Option<&PartFront>],
        targets: &mut dyn Iterator<Item = &mut OpenPart>,
        workers: &Workers,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let mut jobs = Vec::new();
        for open in targets {
            let blocks = self.blocks_of(open.part);
            let rows = open.rows.chunks_mut(BLOCKS_PER_JOB * self.index.rows);
            let counts = open.block_counts[..blocks.len()].chunks(BLOCKS_PER_JOB);
            let flags = open.is_touched.chunks_mut(BLOCKS_PER_JOB);
            let pieces = blocks.step_by(BLOCKS_PER_JOB).zip(rows).zip(counts.zip(flags));
            jobs.extend(pieces.map(|((first_block, rows), (block_counts, is_touched))| PartJob {
                first_block,
                rows,
                block_counts,
                is_touched,
            }));
        }
        let level = Level::new();
        workers.for_each_job(budget, jobs.into_iter(), |job, _| {
            dispatch!(level, simd => self.run(simd, &self.sources(fronts, &job), job));
        })
    }

    /// Lists the sources of a job first, so that each can be fetched before it is needed.
    #[inline(always)]
    fn sources<'f>(
        &self,
        fronts: &[Option<&'f PartFront>],
        job: &PartJob<'_>,
    ) -> Vec<PartSource<'f>> {
        let index = self.index;
        let mut sources = Vec::new();
        // The moves of the current unit that come from a part in `fronts`, and those parts.
        let mut links = Vec::new();
        let mut parts = Vec::new();
        for (target, &filled) in job.block_counts.iter().enumerate() {
            let block = job.first_block + target;
            let (mode, block_in_mode) = index.split(block);
            if target == 0 || block.is_multiple_of(self.unit_blocks) {
                links.clear();
                parts.clear();
                let steps = index.backward.moves_from(&index.geometry, (mode, block_in_mode));
                for (step, &link) in steps.zip(index.backward.modes.links(mode)) {
                    let part = index.block_after(step) / self.part_blocks;
                    if let Some(front) = fronts[part] {
                        links.push(link);
                        parts.push((front, part * self.part_blocks));
                    }
                }
            }
            if links.is_empty() || usize::from(filled) == index.block_capacity() {
                continue;
            }
            // A `zip` would move the work into a call that lacks the vector level's instructions.
            let steps = index.backward.moves_along(&index.geometry, block_in_mode, &links);
            for (position, step) in steps.enumerate() {
                let (front, first) = parts[position];
                if let Some(entry) = front.locate(index.block_after(step) - first) {
                    sources.push(PartSource {
                        target,
                        entry,
                        middle: step.image.middle,
                        last: step.image.last,
                    });
                }
            }
        }
        sources
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, sources: &[PartSource<'_>], job: PartJob<'_>) {
        let len = self.index.rows;
        for (position, source) in sources.iter().enumerate() {
            let target = &mut job.rows[source.target * len..][..len];
            job.is_touched[source.target] = true;
            let entry = source.entry.read();
            let RowMap { images, preimages } =
                &self.index.row_tables.maps[usize::from(source.middle)];
            let permuter =
                Permuter::new(simd, &self.index.bit_tables.shuffles[usize::from(source.last)]);
            if entry.rows.len() == len {
                let upcoming =
                    sources.get(position + 2).and_then(|next| next.entry.rows_ahead(len));
                permuter.pull_all(entry.rows, images, target, upcoming.unwrap_or(entry.rows));
                continue;
            }
            for (row, &bits) in ones(entry.listed).zip(entry.rows) {
                permuter.pull_one(bits, &mut target[usize::from(preimages[row])]);
            }
            for row in ones(entry.full) {
                target[usize::from(preimages[row])] = FULL;
            }
        }
    }
}
