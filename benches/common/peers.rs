//! The puzzles in the form that suits `pathfinding` best: a state is one `u64` of nibbles, and
//! listing its successors allocates nothing.

use pathfinding::prelude::bfs_bidirectional;

pub fn pack(signs: &[u8]) -> u64 {
    signs.iter().rev().fold(0, |row, &sign| row << 4 | u64::from(sign))
}

/// A sliding board of `W` by `H`, up to 16 cells.
pub struct Sliding<const W: u32, const H: u32>;

impl<const W: u32, const H: u32> Sliding<W, H> {
    #[inline]
    pub fn successors(&board: &u64) -> impl Iterator<Item = u64> + use<W, H> {
        const ONES: u64 = 0x1111_1111_1111_1111;
        let blank = (board.wrapping_sub(ONES) & !board & ONES << 3).trailing_zeros() / 4;
        let (mut boards, mut count) = ([0; 4], 0);
        let mut slide = |cell: u32| {
            let tile = board >> (4 * cell) & 15;
            boards[count] = board ^ tile << (4 * cell) ^ tile << (4 * blank);
            count += 1;
        };
        if blank >= W {
            slide(blank - W);
        }
        if blank < W * (H - 1) {
            slide(blank + W);
        }
        if !blank.is_multiple_of(W) {
            slide(blank - 1);
        }
        if blank % W < W - 1 {
            slide(blank + 1);
        }
        (0..count).map(move |index| boards[index])
    }

    /// The Manhattan distance to the solved board, from a table.
    pub fn manhattan() -> impl Fn(&u64) -> u32 {
        let distance = |cell: u32, tile: u32| match tile.checked_sub(1) {
            Some(home) => ((cell / W).abs_diff(home / W) + (cell % W).abs_diff(home % W)) as u8,
            None => 0,
        };
        let table: [[u8; 16]; 16] = std::array::from_fn(|cell| {
            std::array::from_fn(|tile| distance(cell as u32, tile as u32))
        });
        move |board| {
            (0..(W * H) as usize)
                .map(|cell| u32::from(table[cell][(board >> (4 * cell) & 15) as usize]))
                .sum()
        }
    }
}

/// Perestanovka with `N` signs, under the forward rule.
pub struct Forward<const N: u32>;

impl<const N: u32> Forward<N> {
    #[inline]
    pub fn successors(&row: &u64) -> impl Iterator<Item = u64> + use<N> {
        (0..N - 1).map(move |place| {
            let (before, pair) = (row & ((1 << (4 * place)) - 1), row >> (4 * place));
            pair & 15
                | before << 4
                | pair >> 8 << (4 * place + 4)
                | (pair >> 4 & 15) << (4 * (N - 1))
        })
    }

    #[inline]
    pub fn predecessors(&row: &u64) -> impl Iterator<Item = u64> + use<N> {
        let (pair, rest) =
            (row & 15 | row >> (4 * (N - 1)) << 4, row >> 4 & ((1 << (4 * (N - 2))) - 1));
        (0..N - 1).map(move |place| {
            rest & ((1 << (4 * place)) - 1)
                | pair << (4 * place)
                | rest >> (4 * place) << (4 * place + 8)
        })
    }
}

/// A shortest path in Perestanovka with 13 signs, by `pathfinding`'s bidirectional search.
pub fn perestanovka_path(start: &u64, goal: &u64) -> Option<Vec<u64>> {
    /// The peer wants one type of iterator for both ways.
    #[inline]
    fn array(mut rows: impl Iterator<Item = u64>) -> [u64; 12] {
        std::array::from_fn(|_| rows.next().unwrap_or(0))
    }
    let forward = |row: &u64| array(Forward::<13>::successors(row));
    let backward = |row: &u64| array(Forward::<13>::predecessors(row));
    bfs_bidirectional(start, goal, forward, backward)
}

#[inline]
pub fn pancake_flips<const N: u32>(&row: &u64) -> impl Iterator<Item = u64> + use<N> {
    const LOW: u64 = 0x0f0f_0f0f_0f0f_0f0f;
    let reversed = ((row & LOW) << 4 | row >> 4 & LOW).swap_bytes();
    (2..N + 1).map(move |count| reversed >> (64 - 4 * count) | row >> (4 * count) << (4 * count))
}
