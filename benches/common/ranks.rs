//! Random rows, ranked and unranked one at a time and in batches. Each way returns a checksum.

use searchspace::puzzles::{Perestanovka, Rule};
use searchspace::rank;
use std::hint::black_box;

pub const LENGTHS: [usize; 3] = [12, 16, 20];
pub const ROWS: usize = 1024;

pub struct Rows {
    len: usize,
    flat: Vec<u8>,
    pub ranks: Vec<u64>,
}

impl Rows {
    pub fn random(len: usize) -> Self {
        let game = Perestanovka::new(len, Rule::Both).unwrap();
        let flat: Vec<u8> =
            game.random_rows(1).take(ROWS).flat_map(|row| row.signs().to_vec()).collect();
        let ranks = flat.chunks(len).map(|row| rank::rank(row).unwrap()).collect();
        Self { len, flat, ranks }
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        black_box(&self.flat).chunks(black_box(self.len))
    }

    /// What an unranked row adds to the checksum.
    #[inline]
    pub fn sample(&self, row: &[u8]) -> u64 {
        u64::from(black_box(row)[self.len / 2])
    }

    pub fn rank(&self) -> impl FnMut() -> u64 {
        || self.iter().map(|row| rank::rank(row).unwrap()).sum()
    }

    pub fn rank_batch(&self) -> impl FnMut() -> u64 {
        let mut out = vec![0; ROWS];
        move || {
            rank::rank_batch(self.len, black_box(&self.flat), &mut out).unwrap();
            out.iter().sum()
        }
    }

    pub fn unrank(&self) -> impl FnMut() -> u64 {
        let mut out = vec![0; self.len];
        move || {
            let sample = |&rank| rank::unrank(rank, &mut out).map(|()| self.sample(&out)).unwrap();
            self.ranks.iter().map(sample).sum()
        }
    }

    pub fn unrank_batch(&self) -> impl FnMut() -> u64 {
        let mut out = self.flat.clone();
        move || {
            rank::unrank_batch(self.len, &self.ranks, &mut out).unwrap();
            out.chunks(self.len).map(|row| self.sample(row)).sum()
        }
    }
}
