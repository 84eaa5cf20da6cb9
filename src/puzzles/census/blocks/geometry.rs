//! How the arrangements of one mode fall into blocks, rows and bits.

use super::orders::{GROUP_LEN, order_rank};
use crate::puzzles::census::{IN_PLACE, Placement};
use crate::rank::{FACTORIALS, MAX_LEN, rank_distinct, unrank_partial};

/// A block of a mode, and the ranks of the orders of the middle and the last group.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BlockCoordinates {
    pub(super) block_in_mode: u64,
    pub(super) middle: u8,
    pub(super) last: u8,
}

#[derive(Debug)]
pub(super) struct Geometry {
    /// The number of signs, which is at least five: a shorter row is padded with signs that never
    /// move.
    pub(super) len: usize,
    pub(super) first_len: usize,
    pub(super) middle_len: usize,
    pub(super) blocks_per_mode: u64,
    /// The choices of the middle group's places among the free ones, as masks in rising order.
    masks: Vec<u16>,
    mask_indexes: Vec<u8>,
}

impl Geometry {
    pub(super) fn new(len: usize) -> Self {
        assert!(len <= MAX_LEN);
        let len = len.max(GROUP_LEN);
        let middle_len = (len - GROUP_LEN).min(GROUP_LEN);
        let all_masks = 0..1u16 << (middle_len + GROUP_LEN);
        let masks: Vec<u16> =
            all_masks.clone().filter(|mask| mask.count_ones() as usize == middle_len).collect();
        let mut indexes = vec![0; all_masks.len()];
        masks.iter().zip(0..).for_each(|(&mask, index)| indexes[usize::from(mask)] = index);
        Self {
            len,
            first_len: len - GROUP_LEN - middle_len,
            middle_len,
            blocks_per_mode: FACTORIALS[len] / FACTORIALS[middle_len] / FACTORIALS[GROUP_LEN],
            masks,
            mask_indexes: indexes,
        }
    }

    #[inline(always)]
    pub(super) fn locate(&self, placement: &Placement) -> BlockCoordinates {
        let (first, rest) = placement[..self.len].split_at(self.first_len);
        let (middle, last) = rest.split_at(self.middle_len);
        let taken = first.iter().fold(0u32, |taken, &place| taken | 1 << place);
        let among_free = |place: u8| u32::from(place) - (taken & ((1 << place) - 1)).count_ones();
        let mask = middle.iter().fold(0, |mask, &place| mask | 1 << among_free(place));
        BlockCoordinates {
            block_in_mode: rank_distinct(self.len, first) * self.masks.len() as u64
                + u64::from(self.mask_indexes[mask]),
            // A known length lets the comparisons unroll.
            middle: if middle.len() == GROUP_LEN {
                order_rank(&middle[..GROUP_LEN])
            } else {
                order_rank(middle)
            } as u8,
            last: order_rank(&last[..GROUP_LEN]) as u8,
        }
    }

    /// Returns the first arrangement of a block: each group in rising order on its places.
    #[inline]
    pub(super) fn representative(&self, block_in_mode: u64) -> Placement {
        let mut placement = IN_PLACE;
        let choices = self.masks.len() as u64;
        let first = &mut placement[..self.first_len];
        unrank_partial(self.len, block_in_mode / choices, first).expect("the block exists");
        let taken = first.iter().fold(0u32, |taken, &place| taken | 1 << place);
        let mask = self.masks[(block_in_mode % choices) as usize];
        // The next sign to place of the last group, and of the middle one.
        let mut next = [self.first_len + self.middle_len, self.first_len];
        for (index, place) in
            (0..self.len as u8).filter(|place| taken >> place & 1 == 0).enumerate()
        {
            let sign = &mut next[usize::from(mask >> index & 1)];
            placement[*sign] = place;
            *sign += 1;
        }
        placement
    }
}
