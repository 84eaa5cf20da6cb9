//! The blocks cut into *parts*, for a sweep that does not hold them all at once.
//!
//! Fix the mode and the places of the first few signs, and the blocks that are left lie side by
//! side: call them a *unit*. A move sends a whole unit onto one other unit, so a unit's next layer
//! needs only the newest layer of a few others. A part is one unit, or a run of small ones. This is
//! structured duplicate detection (Zhou and Hansen, 2004), with the block engine inside each part.

mod open;
mod section;

pub(crate) use super::kernel::BitRow;
pub(crate) use open::OpenPart;
pub(crate) use section::{MalformedSection, PartFront};

use super::index::BlockIndex;
use crate::Limit;
use crate::engine::interface::{Budget, SearchDirection};
use std::ops::Range;

/// A part of this size is still read in one long run, and is a small share of any memory.
const LARGE_PART_BYTES: u64 = 8 << 20;
/// No part needs to be smaller than this for the sake of memory.
const SMALL_PART_BYTES: u64 = 1 << 20;
/// The number of parts to aim for. It spreads evenly over a few dozen processes.
const MANY_PARTS: u64 = 128;
/// Even a tiny puzzle is cut into about this many, so that a few processes all have some.
const FEW_PARTS: u64 = 8;
/// A layer passes over each part that it touches. So in a deep space, the modes of one part span
/// only about this many layers.
const MODE_LAYERS_PER_PART: u64 = 32;
/// The most parts. Each is a file, and a line in every process's list.
const MAX_PARTS: u64 = 1 << 16;

#[derive(Clone, Copy)]
pub(crate) struct Partition<'a> {
    index: &'a BlockIndex,
    blocks: usize,
    unit_blocks: usize,
    part_blocks: usize,
}

/// Returns the blocks in a unit when 0, 1, 2 and more signs are fixed, and last a single block.
fn unit_sizes(index: &BlockIndex) -> impl Iterator<Item = u64> {
    let geometry = &index.geometry;
    let sizes = (0..=geometry.first_len).scan(geometry.blocks_per_mode, |size, fixed| {
        Some(std::mem::replace(size, *size / (geometry.len - fixed) as u64))
    });
    sizes.chain([1])
}

impl<'a> Partition<'a> {
    /// Returns the usual size of a part, in blocks. It depends on the puzzle alone.
    pub(crate) fn usual_part_blocks(index: &BlockIndex) -> u64 {
        let blocks = u64::try_from(index.blocks()).unwrap_or(u64::MAX);
        let block_bytes = (index.rows * size_of::<BitRow>()) as u64;
        let depth = index.backward.modes.depth().max(1) as u64;
        let wanted = (blocks / MANY_PARTS)
            .clamp(SMALL_PART_BYTES / block_bytes, LARGE_PART_BYTES / block_bytes)
            .min(blocks / FEW_PARTS)
            .min(blocks.saturating_mul(MODE_LAYERS_PER_PART) / depth)
            .max(1);
        let least = blocks.div_ceil(MAX_PARTS);
        let unit = unit_sizes(index).find(|&size| size <= wanted).unwrap_or(1);
        if unit < least
            && let Some(larger) = unit_sizes(index).filter(|&size| size >= least).last()
        {
            return larger;
        }
        // A run of units has more neighbours than one, so only those of under a quarter are joined.
        let units = if unit == 1 || 4 * unit < wanted { wanted / unit } else { 1 };
        unit * units.max(least.div_ceil(unit))
    }

    /// Cuts the blocks into parts. `None` if there would be too many parts, or more blocks than can
    /// be counted.
    pub(crate) fn new(index: &'a BlockIndex, part_blocks: u64) -> Option<Self> {
        let blocks = usize::try_from(index.blocks()).ok()?;
        let part_blocks =
            usize::try_from(part_blocks).ok().filter(|len| (1..=blocks).contains(len))?;
        let unit_blocks =
            unit_sizes(index).find(|&size| (part_blocks as u64).is_multiple_of(size))?;
        let partition = Self { index, blocks, unit_blocks: unit_blocks as usize, part_blocks };
        (partition.len() as u64 <= MAX_PARTS).then_some(partition)
    }

    pub(crate) fn len(&self) -> usize {
        self.blocks.div_ceil(self.part_blocks)
    }

    pub(crate) fn part_blocks(&self) -> usize {
        self.part_blocks
    }

    fn blocks_of(&self, part: usize) -> Range<usize> {
        part * self.part_blocks..self.blocks.min((part + 1) * self.part_blocks)
    }

    /// Returns the most states that a part can hold.
    pub(crate) fn capacity(&self, part: usize) -> u64 {
        self.blocks_of(part).len() as u64 * self.index.block_capacity() as u64
    }

    /// Returns the most rows that a part's two sections take: each has a header for each block.
    pub(crate) fn max_stored_rows(&self) -> u128 {
        self.part_blocks as u128 * (self.index.rows as u128 + 2)
    }

    /// Returns the parts that hold a root, in rising order.
    pub(crate) fn root_parts(&self) -> Vec<usize> {
        let mut has_root = vec![false; self.len()];
        self.index.root_addresses().for_each(|root| has_root[root.block / self.part_blocks] = true);
        (0..self.len()).filter(|&part| has_root[part]).collect()
    }

    /// Returns the parts that lie one move from any of `parts`, in rising order.
    pub(crate) fn neighbours(
        &self,
        parts: &[usize],
        direction: SearchDirection,
        budget: &mut Budget<'_>,
    ) -> Result<Vec<usize>, Limit> {
        let mut is_listed = vec![false; self.len()];
        let mut neighbours = Vec::new();
        for &part in parts {
            budget.poll()?;
            self.for_each_neighbour(part, direction, |next| {
                if !std::mem::replace(&mut is_listed[next], true) {
                    neighbours.push(next);
                }
            });
        }
        neighbours.sort_unstable();
        Ok(neighbours)
    }

    /// Calls `visit` for each part that lies one move from `part`, perhaps several times.
    pub(crate) fn for_each_neighbour(
        &self,
        part: usize,
        direction: SearchDirection,
        mut visit: impl FnMut(usize),
    ) {
        let moves = match direction {
            SearchDirection::Forward => &self.index.forward,
            SearchDirection::Backward => &self.index.backward,
        };
        for first in self.blocks_of(part).step_by(self.unit_blocks) {
            for step in moves.moves_from(&self.index.geometry, self.index.split(first)) {
                visit(self.index.block_after(step) / self.part_blocks);
            }
        }
    }
}
