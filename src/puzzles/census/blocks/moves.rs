//! The block move table: which blocks lie one move from which.
//!
//! A block's representative has both groups in rising order. So the orders that a move leaves them
//! in are the very permutations that it applies to the block's rows and bits.

use super::geometry::{BlockCoordinates, Geometry};
use crate::puzzles::census::{IN_PLACE, ModeGraph, ModeLink, Placement};
use std::sync::Arc;

/// Up to this many pairs of a block and a permutation are worked out ahead. Their table then takes
/// 256 KiB, which stays in the second-level cache, and a block's index fits 16 bits.
const MAX_TABULATED: u64 = 1 << 16;
/// The most moves that are all tried without a branch.
pub(super) const FEW_MOVES: usize = 4;

/// The moves back from a block that has few, with the last repeated as need be.
#[derive(Clone, Copy, Default)]
pub(super) struct CachedBlockMoves {
    pub(super) blocks: [u16; FEW_MOVES],
    pub(super) middles: [u8; FEW_MOVES],
    pub(super) lasts: [u8; FEW_MOVES],
    pub(super) labels: [u8; FEW_MOVES],
}

/// The block that a move leads to, and the permutations that it applies to the rows and the bits.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BlockMove {
    pub(super) mode: u32,
    pub(super) label: u32,
    pub(super) image: BlockCoordinates,
}

/// [`BlockCoordinates`] in four bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct TabulatedImage {
    pub(super) block_in_mode: u16,
    pub(super) middle: u8,
    pub(super) last: u8,
}

#[derive(Debug)]
pub(super) struct BlockMoveTable {
    pub(super) modes: Arc<ModeGraph>,
    /// By block of a mode, and then by permutation. Empty if there are too many.
    pub(super) images: Vec<TabulatedImage>,
}

#[inline(always)]
fn image(geometry: &Geometry, representative: &Placement, map: &Placement) -> BlockCoordinates {
    let mut placement = *representative;
    // The remainder spares a bounds check.
    let moved = |place: u8| map[usize::from(place) % map.len()];
    placement[..geometry.len].iter_mut().for_each(|place| *place = moved(*place));
    geometry.locate(&placement)
}

impl BlockMoveTable {
    pub(super) fn new(modes: Arc<ModeGraph>) -> Self {
        Self { modes, images: Vec::new() }
    }

    /// Returns the number of images once it is tabulated: 0 if they are too many.
    pub(super) fn table_len(&self, geometry: &Geometry) -> usize {
        let len = geometry.blocks_per_mode.checked_mul(self.modes.maps.len() as u64);
        len.filter(|&len| len <= MAX_TABULATED).unwrap_or(0) as usize
    }

    pub(super) fn table_bytes(&self, geometry: &Geometry) -> usize {
        self.table_len(geometry) * size_of::<TabulatedImage>()
    }

    pub(super) fn tabulate(&mut self, geometry: &Geometry) {
        let len = self.table_len(geometry);
        if len == self.images.len() {
            return;
        }
        self.images.reserve_exact(len);
        for block in 0..geometry.blocks_per_mode {
            let representative = geometry.representative(block);
            self.images.extend(self.modes.maps.iter().map(|map| {
                let BlockCoordinates { block_in_mode, middle, last } =
                    image(geometry, &representative, map);
                TabulatedImage { block_in_mode: block_in_mode as u16, middle, last }
            }));
        }
    }

    /// Returns the moves out of a block, in their order.
    #[inline(always)]
    pub(super) fn moves_from<'a>(
        &'a self,
        geometry: &'a Geometry,
        (mode, block_in_mode): (usize, u64),
    ) -> impl ExactSizeIterator<Item = BlockMove> + 'a {
        self.moves_along(geometry, block_in_mode, self.modes.links(mode))
    }

    /// Returns the block's moves along only some of the links of the block's mode.
    #[inline(always)]
    pub(super) fn moves_along<'a>(
        &'a self,
        geometry: &'a Geometry,
        block_in_mode: u64,
        links: &'a [ModeLink],
    ) -> impl ExactSizeIterator<Item = BlockMove> + 'a {
        let first = (block_in_mode as usize).saturating_mul(self.modes.maps.len());
        let tabulated = self.images.get(first..).unwrap_or_default();
        let representative =
            if tabulated.is_empty() { geometry.representative(block_in_mode) } else { IN_PLACE };
        links.iter().map(
            #[inline(always)]
            move |link| {
                let image = match tabulated.get(link.map as usize) {
                    Some(&TabulatedImage { block_in_mode, middle, last }) => {
                        BlockCoordinates { block_in_mode: block_in_mode.into(), middle, last }
                    }
                    None => image(geometry, &representative, &self.modes.maps[link.map as usize]),
                };
                BlockMove { mode: link.mode, label: link.label, image }
            },
        )
    }
}
