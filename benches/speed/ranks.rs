//! Ranking and unranking, one row at a time and in batches, beside `lehmer`.

use crate::duel::{Arena, Side};
use lehmer::Lehmer;
use searchspace::puzzles::{Perestanovka, Rule};
use searchspace::rank;
use std::hint::black_box;

const ROWS: usize = 1024;

pub fn run(arena: &mut Arena) {
    for len in [12, 16] {
        let game = Perestanovka::new(len, Rule::Both).unwrap();
        let flat: Vec<u8> =
            game.random_rows(1).take(ROWS).flat_map(|row| row.signs().to_vec()).collect();
        let rows = || black_box(&flat).chunks(black_box(len));
        let ranks: Vec<u64> = rows().map(|row| rank::rank(row).unwrap()).collect();

        let peer =
            || rows().map(|row| Lehmer::from_permutation(row).to_decimal() as u64).sum::<u64>();
        let single = || rows().map(|row| rank::rank(row).unwrap()).sum();
        arena.duel(&format!("rank {len}"), Side("ours", ROWS, single), Side("lehmer", ROWS, peer));
        let mut out = vec![0; ROWS];
        let batch = || {
            rank::rank_batch(len, black_box(&flat), &mut out).map(|()| out.iter().sum()).unwrap()
        };
        arena.duel(
            &format!("rank {len}, batch"),
            Side("ours", ROWS, batch),
            Side("lehmer", ROWS, peer),
        );

        let sample = |row: &[u8]| u64::from(black_box(row)[len / 2]);
        let peer = || {
            ranks
                .iter()
                .map(|&rank| {
                    sample(&Lehmer::from_decimal(rank as usize, black_box(len)).to_permutation())
                })
                .sum::<u64>()
        };
        let mut out = vec![0; len];
        let single = || {
            ranks
                .iter()
                .map(|&rank| rank::unrank(rank, &mut out).map(|()| sample(&out)).unwrap())
                .sum()
        };
        arena.duel(
            &format!("unrank {len}"),
            Side("ours", ROWS, single),
            Side("lehmer", ROWS, peer),
        );
        let mut out = flat.clone();
        let batch = || {
            rank::unrank_batch(len, &ranks, &mut out)
                .map(|()| out.chunks(len).map(sample).sum())
                .unwrap()
        };
        arena.duel(
            &format!("unrank {len}, batch"),
            Side("ours", ROWS, batch),
            Side("lehmer", ROWS, peer),
        );
    }
}
