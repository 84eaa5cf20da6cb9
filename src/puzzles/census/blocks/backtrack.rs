//! One step back along a sweep from a single state, as a table takes to find a path.

use super::index::{BitAddress, BlockIndex};
use super::moves::{CachedBlockMoves, FEW_MOVES};
use std::hint::select_unpredictable;

/// Up to this many blocks have their moves cached, in 80 KiB. A larger table's look-ups miss the
/// processor's caches, and then trying every move costs more than it saves.
const MAX_CACHED_BLOCKS: u128 = 1 << 12;

/// A predecessor of a state in the sweep.
pub(crate) struct Predecessor {
    pub(crate) address: BitAddress,
    /// The move that leads back to it.
    pub(crate) label: u32,
    /// How many predecessors come before it.
    pub(crate) passed: usize,
}

impl BlockIndex {
    /// Returns the first predecessor of `address` whose position passes `is_wanted`.
    #[inline(always)]
    pub(crate) fn backtrack(
        &self,
        address: BitAddress,
        is_wanted: impl Fn(u64) -> bool,
    ) -> Option<Predecessor> {
        let cached = self.cached_moves.get_or_init(|| self.cache_moves().unwrap_or_default());
        let Some(CachedBlockMoves { blocks, middles, lasts, labels }) = cached.get(address.block)
        else {
            return self.backtrack_uncached(address, is_wanted);
        };
        // Trying them all costs less than mispredicting which one it is. The choice is packed into
        // one word, so that it takes one conditional move.
        let mut found = u64::MAX;
        for index in (0..FEW_MOVES).rev() {
            let next = self.follow(address, blocks[index].into(), middles[index], lasts[index]);
            let packed =
                (next.block as u64) << 24 | (index << 16 | next.row << 8 | next.bit) as u64;
            found = select_unpredictable(is_wanted(self.position(next)), packed, found);
        }
        let [bit, row, passed, ..] = found.to_le_bytes().map(usize::from);
        let address = BitAddress { block: (found >> 24) as usize, row, bit };
        Some(Predecessor { address, label: (*labels.get(passed)?).into(), passed })
    }

    #[inline(never)]
    fn backtrack_uncached(
        &self,
        address: BitAddress,
        is_wanted: impl Fn(u64) -> bool,
    ) -> Option<Predecessor> {
        let moves = self.backward.moves_from(&self.geometry, self.split(address.block));
        moves.enumerate().find_map(|(passed, step)| {
            let address =
                self.follow(address, self.block_after(step), step.image.middle, step.image.last);
            is_wanted(self.position(address)).then_some(Predecessor {
                address,
                label: step.label,
                passed,
            })
        })
    }

    /// Applies a block move to a state's address. The remainders spare bounds checks.
    #[inline(always)]
    fn follow(&self, address: BitAddress, block: usize, middle: u8, last: u8) -> BitAddress {
        let rows = &self.row_tables.maps[usize::from(middle)].images;
        let bits = &self.bit_tables.maps[usize::from(last)];
        BitAddress {
            block,
            row: rows[address.row % rows.len()].into(),
            bit: bits[address.bit % bits.len()].into(),
        }
    }

    /// Tabulates each block's moves back. `None` unless the blocks are few, and each has few moves.
    fn cache_moves(&self) -> Option<Vec<CachedBlockMoves>> {
        let cache = |block| {
            let (mode, block_in_mode) = self.split(block);
            if !(1..=FEW_MOVES).contains(&self.backward.modes.links(mode).len()) {
                return None;
            }
            let mut cached = CachedBlockMoves::default();
            for (index, step) in
                self.backward.moves_from(&self.geometry, (mode, block_in_mode)).enumerate()
            {
                cached.blocks[index..].fill(self.block_after(step) as u16);
                cached.middles[index..].fill(step.image.middle);
                cached.lasts[index..].fill(step.image.last);
                cached.labels[index..].fill(step.label.try_into().ok()?);
            }
            Some(cached)
        };
        let blocks = Some(self.blocks()).filter(|&blocks| blocks <= MAX_CACHED_BLOCKS)?;
        (0..blocks as usize).map(cache).collect()
    }
}
