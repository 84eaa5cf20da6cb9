//! Ranking and unranking, one row at a time and in batches, beside `lehmer`.

use crate::common::ranks::{LENGTHS, ROWS, Rows};
use crate::duel::{Arena, Side};
use lehmer::Lehmer;
use std::hint::black_box;

pub fn run(arena: &mut Arena) {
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
