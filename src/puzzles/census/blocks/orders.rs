//! The orders of up to five signs, and tables for composing them.

use crate::rank::{FACTORIALS, scalar};
use std::sync::OnceLock;

/// The number of signs whose order picks a bit. Five is the most whose orders fit a vector lane.
pub(crate) const GROUP_LEN: usize = 5;
/// The number of orders of a group, and so of states in a row.
pub(super) const ORDERS: usize = 120;
/// The bits that a row takes.
pub(super) const ROW_BITS: u64 = 128;

/// An order: sign `i` of a group is on the `order[i]`th lowest of the group's places.
pub(super) type Perm5 = [u8; GROUP_LEN];

/// Composes two orders: `inner`, then `outer`.
fn compose(outer: Perm5, inner: Perm5) -> Perm5 {
    inner.map(|at| outer[usize::from(at)])
}

/// Returns the lexicographic rank of the relative order of up to five distinct values.
#[inline(always)]
pub(super) fn order_rank(values: &[u8]) -> usize {
    values.iter().enumerate().fold(0, |rank, (at, value)| {
        rank * (values.len() - at) + values[at + 1..].iter().filter(|&later| later < value).count()
    })
}

/// Returns the order of `len` signs with this rank; the other entries stay put.
fn unrank(len: usize, rank: usize) -> Perm5 {
    let mut order = [0, 1, 2, 3, 4];
    scalar::unrank(rank as u64, &mut order[..len]);
    order
}

/// The rows of a block, for a middle group of one size.
pub(super) struct RowTables {
    pub(super) orders: Vec<Perm5>,
    /// For each order by rank, what composing with it does to the rows.
    pub(super) maps: Vec<RowMap>,
}

pub(super) struct RowMap {
    pub(super) images: [u8; 128],
    pub(super) preimages: [u8; 128],
}

impl RowTables {
    /// Returns the shared tables. When halved, two orders that differ in their last two entries
    /// share a row.
    pub(super) fn get(len: usize, is_halved: bool) -> &'static Self {
        static ALL: [[OnceLock<RowTables>; 2]; GROUP_LEN + 1] =
            [const { [const { OnceLock::new() }; 2] }; GROUP_LEN + 1];
        ALL[len][usize::from(is_halved)].get_or_init(|| {
            let shift = usize::from(is_halved);
            let orders: Vec<_> =
                (0..FACTORIALS[len] as usize).map(|rank| unrank(len, rank)).collect();
            let map_of = |&outer: &Perm5| {
                let mut map = RowMap { images: [0; 128], preimages: [0; 128] };
                for row in 0..orders.len() >> shift {
                    let image = order_rank(&compose(outer, orders[row << shift])[..len]) >> shift;
                    map.images[row] = image as u8;
                    map.preimages[image] = row as u8;
                }
                map
            };
            Self { maps: orders.iter().map(map_of).collect(), orders }
        })
    }
}

/// A rearrangement of a row's bits: a byte shuffle, then swaps of nibbles, pairs and bits. It
/// fills one cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct BitShuffle {
    pub(super) bytes: [u8; 16],
    /// The lower bit of each two that trade places, 4, 2 and 1 apart.
    pub(super) swaps: [[u8; 16]; 3],
}

/// The bits of a row.
///
/// Each byte is a coset of a subgroup of eight orders, and its nibbles and pairs are cosets of
/// smaller ones. Composing with any order keeps cosets together, which is why a [`BitShuffle`] is
/// enough. Saved tables depend on this numbering.
pub(super) struct BitTables {
    pub(super) orders: [Perm5; ORDERS],
    /// The bit of each order, by rank.
    pub(super) of_rank: [u8; ORDERS],
    /// For each order by rank, the bit that it takes each bit to.
    pub(super) maps: Vec<[u8; 128]>,
    /// For each order by rank, the shuffle that gives each bit the value of its image.
    pub(super) shuffles: Vec<BitShuffle>,
    /// A mask of the bits whose orders are odd.
    pub(super) odd_orders: u128,
}

impl BitTables {
    pub(super) fn get() -> &'static Self {
        static BITS: OnceLock<BitTables> = OnceLock::new();
        BITS.get_or_init(Self::new)
    }

    fn new() -> Self {
        /// The generators of a dihedral group of order 8. The first one generates a subgroup of
        /// order 2, and the first two a subgroup of order 4.
        const GENERATORS: [Perm5; 3] = [[1, 0, 2, 3, 4], [0, 1, 3, 2, 4], [2, 3, 0, 1, 4]];
        let mut orders = [Perm5::default(); ORDERS];
        let mut of_rank = [u8::MAX; ORDERS];
        let mut next = 0;
        for rank in 0..ORDERS {
            if of_rank[rank] == u8::MAX {
                for bit in 0..8 {
                    let used = (0..3).rev().filter(|&at| bit >> at & 1 == 1);
                    orders[next] = used
                        .fold(unrank(GROUP_LEN, rank), |order, at| compose(order, GENERATORS[at]));
                    of_rank[order_rank(&orders[next])] = next as u8;
                    next += 1;
                }
            }
        }
        let map = |rank| {
            let outer = unrank(GROUP_LEN, rank);
            std::array::from_fn(|bit| {
                orders
                    .get(bit)
                    .map_or(bit as u8, |&order| of_rank[order_rank(&compose(outer, order))])
            })
        };
        let maps: Vec<_> = (0..ORDERS).map(map).collect();
        let odd_bits = (0..ORDERS).filter(|&bit| scalar::is_odd(&orders[bit]));
        let odd_orders = odd_bits.map(|bit| 1 << bit).sum();
        Self { orders, of_rank, odd_orders, shuffles: maps.iter().map(shuffle).collect(), maps }
    }
}

fn shuffle(map: &[u8; 128]) -> BitShuffle {
    let mut shuffle = BitShuffle::default();
    for (bit, &source) in map.iter().enumerate() {
        shuffle.bytes[bit / 8] = source / 8;
        for (swaps, distance) in shuffle.swaps.iter_mut().zip([4, 2, 1]) {
            if bit & distance == 0 && usize::from(source) & distance != 0 {
                swaps[bit / 8] |= 1 << (bit % 8);
            }
        }
    }
    shuffle
}

/// Returns every order of the last group, in the sequence that a `StateRun` refers to.
pub(crate) fn last_orders() -> &'static [Perm5; ORDERS] {
    &BitTables::get().orders
}
