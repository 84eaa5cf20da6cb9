//! Ranking and unranking, one row at a time and in batches, beside `lehmer`; other ranks and
//! steps, beside the textbook loops.

use crate::common::ranks::{LENGTHS, ROWS, Rows};
use crate::duel::{Arena, Side};
use lehmer::Lehmer;
use searchspace::rank::{self, Multiset};
use std::hint::black_box;

pub fn run(arena: &mut Arena) {
    permutations(arena);
    hands(arena);
    steps(arena, "8 signs", &[0, 1, 2, 3, 4, 5, 6, 7]);
    steps(arena, "a multiset", &[0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3]);
}

fn permutations(arena: &mut Arena) {
    for len in LENGTHS {
        let rows = Rows::random(len);
        let rank = |row| Lehmer::from_permutation(row).to_decimal() as u64;
        let peer = || Side("lehmer", ROWS, || rows.iter().map(rank).sum());
        arena.duel(&format!("rank {len}"), Side("ours", ROWS, rows.rank()), peer());
        arena.duel(&format!("rank {len}, batch"), Side("ours", ROWS, rows.rank_batch()), peer());

        let unrank = |&rank: &u64| {
            rows.sample(&Lehmer::from_decimal(rank as usize, black_box(len)).to_permutation())
        };
        let peer = || Side("lehmer", ROWS, || rows.ranks.iter().map(unrank).sum());
        arena.duel(&format!("unrank {len}"), Side("ours", ROWS, rows.unrank()), peer());
        arena.duel(
            &format!("unrank {len}, batch"),
            Side("ours", ROWS, rows.unrank_batch()),
            peer(),
        );
    }
}

fn hands(arena: &mut Arena) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut deck: Vec<u8> = (0..52).collect();
    let mut deal = || {
        random.shuffle(&mut deck);
        *deck.first_chunk().unwrap()
    };
    let hands: Vec<[u8; 7]> = (0..ROWS).map(|_| deal()).collect();
    let by_mask = |hand: &[u8; 7]| {
        let (mut dealt, mut rank) = (0u64, 0);
        for (place, &card) in hand.iter().enumerate() {
            let lower = (dealt & ((1 << card) - 1)).count_ones();
            rank = rank * (52 - place as u64) + u64::from(card) - u64::from(lower);
            dealt |= 1 << card;
        }
        rank
    };
    let ours = |hand: &[u8; 7]| rank::rank_partial(52, hand).unwrap();
    arena.duel(
        "rank 7 of 52",
        Side("ours", ROWS, || black_box(&hands).iter().map(ours).sum::<u64>()),
        Side("a loop", ROWS, || black_box(&hands).iter().map(by_mask).sum()),
    );
}

fn textbook_step(row: &mut [u8]) -> bool {
    let Some(pivot) = (1..row.len()).rfind(|&at| row[at - 1] < row[at]) else { return false };
    let mut next = row.len() - 1;
    while row[next] <= row[pivot - 1] {
        next -= 1;
    }
    row.swap(pivot - 1, next);
    row[pivot..].reverse();
    true
}

fn steps(arena: &mut Arena, name: &str, first: &[u8]) {
    fn sample(row: &[u8]) -> u64 {
        black_box(row)[row.len() - 2].into()
    }
    fn walk(first: &[u8], step: impl Fn(&mut [u8]) -> bool) -> u64 {
        let mut row = black_box(first).to_vec();
        let mut sum = sample(&row);
        while step(&mut row) {
            sum += sample(&row);
        }
        sum
    }
    let rows = Multiset::new(first).unwrap();
    let count = rows.count() as usize;
    let peer = || Side("a loop", count, || walk(first, textbook_step));
    let in_place = Side("ours", count, || walk(first, rank::next_permutation));
    arena.duel(&format!("rank order, {name}, in place"), in_place, peer());
    let iterator = Side("ours", count, || rows.permutations().map(|row| sample(&row)).sum());
    arena.duel(&format!("rank order, {name}, iterator"), iterator, peer());
}
