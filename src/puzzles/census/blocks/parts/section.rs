//! Some rows of a part as one run of memory, which is what goes to a file or another process.
//!
//! Each block that has any gets a header, and empty and full rows take no room. So a thin layer is
//! a list, and a dense one is the bitmap. `docs/formats.md` specifies it.

use super::{BitRow, Partition};
use crate::Limit;
use crate::engine::interface::Budget;
use crate::engine::interface::os::prefetch;

const ROW_MASK: u128 = (1 << 120) - 1;
const SKIP_SHIFT: u32 = 120;
const MAX_SKIP: usize = 127;
const HAS_FULL_ROWS: u128 = 1 << 127;

fn bits(row: BitRow) -> u128 {
    u128::from(row[0]) | u128::from(row[1]) << 64
}

fn row_of(bits: u128) -> BitRow {
    [bits as u64, (bits >> 64) as u64]
}

/// One block's rows in a section.
#[derive(Clone, Copy)]
pub(super) struct SectionEntry<'a> {
    /// A bit for each row that is in `rows`, and for each that is full.
    pub(super) listed: u128,
    pub(super) full: u128,
    pub(super) rows: &'a [BitRow],
}

/// The error for rows that are not a section of this part.
#[derive(Debug)]
pub(crate) struct MalformedSection;

/// Appends blocks to a section, in rising order.
#[derive(Default)]
pub(super) struct SectionWriter {
    next_block: usize,
}

impl SectionWriter {
    /// Adds the `listed` ones of a block's `rows`, and notes the `full` ones.
    #[inline]
    pub(super) fn add(
        &mut self,
        section: &mut Vec<BitRow>,
        block: usize,
        rows: &[BitRow],
        listed: u128,
        full: u128,
    ) {
        if listed | full == 0 {
            return;
        }
        let mut skip = block - self.next_block;
        while skip > MAX_SKIP {
            section.push(row_of((MAX_SKIP as u128) << SKIP_SHIFT));
            skip -= MAX_SKIP + 1;
        }
        let flag = if full == 0 { 0 } else { HAS_FULL_ROWS };
        section.push(row_of(listed | (skip as u128) << SKIP_SHIFT | flag));
        section.extend((full != 0).then(|| row_of(full)));
        if listed.count_ones() as usize == rows.len() {
            section.extend_from_slice(rows);
        } else {
            section.extend(crate::engine::interface::bits::ones(listed).map(|row| rows[row]));
        }
        self.next_block = block + 1;
    }
}

/// Returns the entry whose header is first in `rest`, and how many rows it takes in all.
#[inline(always)]
fn entry(rest: &[BitRow]) -> Option<(SectionEntry<'_>, usize)> {
    let header = bits(*rest.first()?);
    let listed = header & ROW_MASK;
    let (full, first) = if header & HAS_FULL_ROWS == 0 { (0, 1) } else { (bits(*rest.get(1)?), 2) };
    let end = first + listed.count_ones() as usize;
    Some((SectionEntry { listed, full, rows: rest.get(first..end)? }, end))
}

/// Calls `visit(block, offset, entry)` for each entry of a section of a part with this many
/// `blocks`, each of this many `rows`.
#[inline]
pub(super) fn for_each_entry(
    section: &[BitRow],
    blocks: usize,
    rows: usize,
    mut visit: impl FnMut(usize, usize, SectionEntry<'_>),
) -> Result<(), MalformedSection> {
    let mut offset = 0;
    let mut block = 0;
    while offset < section.len() {
        let (entry, len) = entry(&section[offset..]).ok_or(MalformedSection)?;
        block += (bits(section[offset]) >> SKIP_SHIFT) as usize & MAX_SKIP;
        if block >= blocks || (entry.listed | entry.full) >> rows != 0 {
            return Err(MalformedSection);
        }
        visit(block, offset, entry);
        block += 1;
        offset += len;
    }
    Ok(())
}

/// The section with a part's newest layer, ready to be looked up by block.
#[derive(Default)]
pub(crate) struct PartFront {
    pub(crate) section: Vec<BitRow>,
    /// For each block, 1 plus the offset of its entry; 0 if it has none.
    offsets: Vec<usize>,
}

impl PartFront {
    /// Returns the memory that a front takes, with room for both sections of a part.
    pub(crate) fn bytes(partition: &Partition<'_>) -> u128 {
        partition.max_stored_rows() * size_of::<BitRow>() as u128
            + partition.part_blocks as u128 * size_of::<usize>() as u128
    }

    /// Creates an empty front that will never have to grow.
    pub(crate) fn new(partition: &Partition<'_>, budget: &mut Budget<'_>) -> Result<Self, Limit> {
        let rows = partition.max_stored_rows().try_into().map_err(|_| Limit::Memory)?;
        let mut front = Self::default();
        budget.grow(&mut front.section, rows)?;
        budget.grow(&mut front.offsets, partition.part_blocks).map(|()| front)
    }

    /// Finds the entries of `section`, which has just been filled.
    pub(crate) fn index(&mut self, partition: &Partition<'_>) -> Result<(), MalformedSection> {
        self.offsets.clear();
        self.offsets.resize(partition.part_blocks, 0);
        let (blocks, rows) = (partition.part_blocks, partition.index.rows);
        for_each_entry(&self.section, blocks, rows, |block, at, _| self.offsets[block] = at + 1)
    }

    /// Returns the section from a block's entry on, if it has one. Its header starts to load.
    #[inline(always)]
    pub(super) fn locate(&self, block: usize) -> Option<UnreadEntry<'_>> {
        let rest = &self.section[self.offsets[block].checked_sub(1)?..];
        prefetch(rest.as_ptr());
        Some(UnreadEntry(rest))
    }
}

/// An entry that has not been read yet.
#[derive(Clone, Copy)]
pub(super) struct UnreadEntry<'a>(&'a [BitRow]);

impl<'a> UnreadEntry<'a> {
    #[inline(always)]
    pub(super) fn read(self) -> SectionEntry<'a> {
        entry(self.0).expect("`Front::index` has checked the entry").0
    }

    /// Memory worth fetching before the entry is read, if there are that many rows.
    #[inline(always)]
    pub(super) fn rows_ahead(self, count: usize) -> Option<&'a [BitRow]> {
        self.0.get(1..=count)
    }
}
