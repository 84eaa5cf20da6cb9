//! The orders of up to five signs, and tables for composing them.

use crate::rank::{FACTORIALS, scalar};
use std::sync::OnceLock;

/// The number of signs whose order picks a bit.
pub(crate) const GROUP: usize = 5;
pub(super) const ORDERS: usize = 120;

pub(super) type Order = [u8; GROUP];

/// `inner`, then `outer`.
fn compose(outer: Order, inner: Order) -> Order {
    inner.map(|at| outer[usize::from(at)])
}

/// The lexicographic rank of the relative order of up to five distinct values.
#[inline(always)]
pub(super) fn order_rank(values: &[u8]) -> usize {
    values.iter().enumerate().fold(0, |rank, (at, value)| {
        rank * (values.len() - at) + values[at + 1..].iter().filter(|&later| later < value).count()
    })
}

/// The order of `len` signs with this rank; the other entries stay put.
fn unrank(len: usize, rank: usize) -> Order {
    let mut order = [0, 1, 2, 3, 4];
    scalar::unrank(rank as u64, &mut order[..len]);
    order
}

/// The rows of a block, for a middle group of one size.
pub(super) struct Rows {
    pub(super) orders: Vec<Order>,
    /// For each order by rank: the row that it takes each row to, and the row that it takes there.
    pub(super) maps: Vec<[[u8; 128]; 2]>,
}

impl Rows {
    /// When halved, two orders that differ in their last two entries share a row.
    pub(super) fn get(len: usize, is_halved: bool) -> &'static Self {
        static ALL: [[OnceLock<Rows>; 2]; GROUP + 1] =
            [const { [const { OnceLock::new() }; 2] }; GROUP + 1];
        ALL[len][usize::from(is_halved)].get_or_init(|| {
            let shift = usize::from(is_halved);
            let orders: Vec<_> =
                (0..FACTORIALS[len] as usize).map(|rank| unrank(len, rank)).collect();
            let maps_of = |&outer: &Order| {
                let mut maps = [[0; 128]; 2];
                for row in 0..orders.len() >> shift {
                    let image = order_rank(&compose(outer, orders[row << shift])[..len]) >> shift;
                    (maps[0][row], maps[1][image]) = (image as u8, row as u8);
                }
                maps
            };
            Self { maps: orders.iter().map(maps_of).collect(), orders }
        })
    }
}

/// A rearrangement of a row's bits: a byte shuffle, then swaps of nibbles, pairs and bits.
#[derive(Clone, Copy, Default)]
pub(super) struct Pattern {
    pub(super) bytes: [u8; 16],
    /// The lower bit of each two that trade places, 4, 2 and 1 apart.
    pub(super) swaps: [[u8; 16]; 3],
}

/// The bits of a row.
///
/// Each byte is a coset of a subgroup of eight orders, and its nibbles and pairs are cosets of
/// smaller ones. Composing with any order keeps cosets together, which is why a [`Pattern`] is
/// enough. Saved tables depend on this numbering.
pub(super) struct Bits {
    pub(super) orders: [Order; ORDERS],
    /// The bit of each order, by rank.
    pub(super) of_rank: [u8; ORDERS],
    /// For each order by rank, the bit that it takes each bit to.
    pub(super) maps: Vec<[u8; 128]>,
    /// For each order by rank, the pattern that gives each bit the value of its image.
    pub(super) patterns: Vec<Pattern>,
}

impl Bits {
    pub(super) fn get() -> &'static Self {
        static BITS: OnceLock<Bits> = OnceLock::new();
        BITS.get_or_init(Self::new)
    }

    fn new() -> Self {
        const GENERATORS: [Order; 3] = [[1, 0, 2, 3, 4], [0, 1, 3, 2, 4], [2, 3, 0, 1, 4]];
        let (mut orders, mut of_rank, mut next) =
            ([Order::default(); ORDERS], [u8::MAX; ORDERS], 0);
        for rank in 0..ORDERS {
            if of_rank[rank] == u8::MAX {
                for bit in 0..8 {
                    let used = (0..3).rev().filter(|&at| bit >> at & 1 == 1);
                    orders[next] =
                        used.fold(unrank(GROUP, rank), |order, at| compose(order, GENERATORS[at]));
                    of_rank[order_rank(&orders[next])] = next as u8;
                    next += 1;
                }
            }
        }
        let map = |rank| {
            let outer = unrank(GROUP, rank);
            std::array::from_fn(|bit| {
                orders
                    .get(bit)
                    .map_or(bit as u8, |&order| of_rank[order_rank(&compose(outer, order))])
            })
        };
        let maps: Vec<_> = (0..ORDERS).map(map).collect();
        Self { orders, of_rank, patterns: maps.iter().map(pattern).collect(), maps }
    }
}

fn pattern(map: &[u8; 128]) -> Pattern {
    let mut pattern = Pattern::default();
    for (bit, &source) in map.iter().enumerate() {
        pattern.bytes[bit / 8] = source / 8;
        for (swaps, distance) in pattern.swaps.iter_mut().zip([4, 2, 1]) {
            if bit & distance == 0 && usize::from(source) & distance != 0 {
                swaps[bit / 8] |= 1 << (bit % 8);
            }
        }
    }
    pattern
}

/// The order that a bit stands for: sign `i` of the last group is on its `order[i]`th lowest place.
pub(crate) fn bit_order() -> &'static [Order; ORDERS] {
    &Bits::get().orders
}
