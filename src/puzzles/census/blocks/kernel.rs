//! The vector loops that pull one block into another.

use super::orders::{BitShuffle, ORDERS};
use crate::engine::interface::bits::ones;
use crate::engine::interface::os::prefetch;
use crate::rank::lanes::CastLe;
use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x32, u64x2, u64x4};

/// A row of a block: a bit for each of 120 states, and 8 that stay 0.
pub(crate) type BitRow = [u64; 2];

pub(super) const FULL: BitRow = [u64::MAX, u64::MAX >> (128 - ORDERS)];

/// A [`BitShuffle`] in registers, for two rows at a time.
#[derive(Clone, Copy)]
pub(super) struct Permuter<S: Simd> {
    simd: S,
    bytes: u8x32<S>,
    swaps: [u64x4<S>; 3],
}

impl<S: Simd> Permuter<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, shuffle: &BitShuffle) -> Self {
        let [nibbles, pairs, bits] = shuffle.swaps;
        Self {
            simd,
            bytes: twice(simd, shuffle.bytes),
            swaps: [
                twice(simd, nibbles).cast_le(),
                twice(simd, pairs).cast_le(),
                twice(simd, bits).cast_le(),
            ],
        }
    }

    #[inline(always)]
    fn apply(&self, first: BitRow, second: BitRow) -> u64x4<S> {
        let rows: u8x32<S> = join(self.simd, first, second).cast_le();
        let mut rows: u64x4<S> = rows.swizzle_dyn_within_blocks(self.bytes).cast_le();
        // Delta swaps: the bits under the mask trade places with those `distance` higher.
        for (mask, distance) in self.swaps.into_iter().zip([4, 2, 1]) {
            let differing = ((rows >> distance) ^ rows) & mask;
            rows ^= differing ^ (differing << distance);
        }
        rows
    }

    /// Pulls every row: `target[row] |= shuffle(source[map[row]])`. Meanwhile fetches `upcoming`.
    #[inline(always)]
    pub(super) fn pull_all(
        &self,
        source: &[BitRow],
        map: &[u8; 128],
        target: &mut [BitRow],
        upcoming: &[BitRow],
    ) {
        let (fours, rest) = target.as_chunks_mut::<4>();
        let done = 4 * fours.len();
        for ((four, map), upcoming) in
            fours.iter_mut().zip(map.as_chunks::<4>().0).zip(upcoming.as_chunks::<4>().0)
        {
            prefetch(upcoming);
            for (two, map) in four.as_chunks_mut::<2>().0.iter_mut().zip(map.as_chunks::<2>().0) {
                self.pull_two(source[usize::from(map[0])], source[usize::from(map[1])], two);
            }
        }
        for (row, &from) in rest.iter_mut().zip(&map[done..]) {
            self.pull_one(source[usize::from(from)], row);
        }
    }

    /// Pulls every row of a short block, in an unrolled loop.
    #[inline(always)]
    pub(super) fn pull_few<const ROWS: usize>(
        &self,
        source: &[BitRow; ROWS],
        map: &[u8; 128],
        target: &mut [BitRow; ROWS],
    ) {
        // The minimum spares a bounds check.
        let row = |at: usize| source[usize::from(map[at]).min(ROWS - 1)];
        let (twos, rest) = target.as_chunks_mut::<2>();
        for (at, two) in twos.iter_mut().enumerate() {
            self.pull_two(row(2 * at), row(2 * at + 1), two);
        }
        if let [last] = rest {
            self.pull_one(row(ROWS - 1), last);
        }
    }

    #[inline(always)]
    fn pull_two(&self, first: BitRow, second: BitRow, target: &mut [BitRow; 2]) {
        let old = u64x4::from_slice(self.simd, target.as_flattened());
        (old | self.apply(first, second)).store_slice(target.as_flattened_mut());
    }

    #[inline(always)]
    pub(super) fn pull_one(&self, source: BitRow, target: &mut BitRow) {
        let (pulled, _) = self.apply(source, source).split();
        *target = (pulled | u64x2::simd_from(self.simd, *target)).to_array();
    }
}

#[inline(always)]
fn twice<S: Simd>(simd: S, bytes: [u8; 16]) -> u8x32<S> {
    u8x32::block_splat(u8x16::simd_from(simd, bytes))
}

#[inline(always)]
fn join<S: Simd>(simd: S, first: BitRow, second: BitRow) -> u64x4<S> {
    u64x2::simd_from(simd, first).combine(u64x2::simd_from(simd, second))
}

/// Returns a bit for each row that is not full.
#[inline(always)]
pub(super) fn open_rows(rows: &[BitRow]) -> u128 {
    let mut halves = [0u64; 2];
    for (mask, rows) in halves.iter_mut().zip(rows.chunks(64)) {
        for row in rows.iter().rev() {
            *mask = *mask << 1 | u64::from(row[0] & (row[1] | !FULL[1]) != u64::MAX);
        }
    }
    u128::from(halves[0]) | u128::from(halves[1]) << 64
}

/// Returns the rows among `touched` in which `new` has more than `old`, and how many bits more in
/// all.
#[inline(always)]
pub(super) fn gains(old: &[BitRow], new: &[BitRow], touched: u128) -> (u128, u32) {
    let gain = |old: &BitRow, new: &BitRow| {
        (old[0] ^ new[0]).count_ones() + (old[1] ^ new[1]).count_ones()
    };
    let mut halves = [0u64; 2];
    let mut total = 0;
    // Past a third of the rows, a straight pass costs less than finding each one.
    if 3 * touched.count_ones() as usize > old.len() {
        for (mask, (old, new)) in halves.iter_mut().zip(old.chunks(64).zip(new.chunks(64))) {
            for (old, new) in old.iter().zip(new).rev() {
                let gain = gain(old, new);
                total += gain;
                *mask = *mask << 1 | u64::from(gain != 0);
            }
        }
    } else {
        for row in ones(touched) {
            let gain = gain(&old[row], &new[row]);
            total += gain;
            halves[row / 64] |= u64::from(gain != 0) << (row % 64);
        }
    }
    (u128::from(halves[0]) | u128::from(halves[1]) << 64, total)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::interface::Random;
    use crate::puzzles::census::blocks::orders::BitTables;

    #[test]
    fn every_back_end_moves_each_bit_to_its_place() {
        let bits = BitTables::get();
        let mut random = Random::new(5);
        let mut random_row =
            || [random.below(usize::MAX) as u64, random.below(usize::MAX) as u64 & FULL[1]];
        let bit = |row: BitRow, at: usize| row[at / 64] >> (at % 64) & 1;
        let map = std::array::from_fn(|row| (6 - row % 7) as u8);
        for level in crate::rank::tests::levels() {
            for (shuffle, images) in bits.shuffles.iter().zip(&bits.maps) {
                let source = [(); 7].map(|()| random_row());
                let old = [(); 7].map(|()| random_row());
                let mut new = old;
                fearless_simd::dispatch!(level, simd => Permuter::new(simd, shuffle).pull_all(&source, &map, &mut new, &source));
                for (row, at) in (0..7).flat_map(|row| (0..128).map(move |at| (row, at))) {
                    let expected = bit(old[row], at) | bit(source[6 - row], images[at].into());
                    assert_eq!(bit(new[row], at), expected, "{level:?}");
                }
            }
        }
    }
}
