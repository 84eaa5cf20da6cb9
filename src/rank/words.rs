//! Ranks for rows of repeated signs that are packed into a `u64`, a few bits a place, place 0 lowest.
//!
//! The rank of a row is the number of rows with a smaller *head*, plus the rank of the *tail* among
//! the arrangements of its own signs. Neither term depends on the other part, so each is one look-up
//! by the part's bits. A row that is too long for two tables has a middle, which goes piece by
//! piece.

use super::Multiset;
use super::multiset::Offsets;
use fearless_simd::{Level, dispatch};

/// The most bits of a head or a tail. The entries in use then fit the second-level cache.
const MAX_PART_BITS: usize = 18;
/// The most values of a head or a tail. Their tables are then filled in a few milliseconds.
const MAX_PART_VALUES: u64 = 1 << 16;
/// The most entries in the table for the middle of a row, which then takes 1 MiB.
const MAX_MIDDLE_ENTRIES: usize = 1 << 17;
/// Ranks are cut into about this many runs for each head, so that few runs hold two heads.
const RUNS_PER_HEAD: u64 = 4;

#[derive(Clone, Debug)]
pub(crate) struct WordRanks {
    sign_bits: usize,
    /// The bits at which the middle and the tail begin.
    middle_start: usize,
    tail_start: usize,
    offsets: Offsets,
    /// By a head's bits, the first rank with that head.
    head_ranks: Vec<u64>,
    middle: Option<Middle>,
    /// By a tail's bits, its rank among the arrangements of its signs.
    tail_ranks: Vec<u32>,
    /// The heads in rising order, and then a sentinel that no rank reaches.
    heads: Vec<Head>,
    /// For each run of ranks, the head of its first.
    head_of_run: Vec<u32>,
    run_shift: u32,
    /// The tails with the same signs lie together, in rising order.
    tails: Vec<u32>,
    /// For each multiset, where its tails begin.
    first_tails: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Head {
    first_rank: u64,
    word: u32,
    /// The signs that are left, as an index into [`Offsets`].
    leaves: u32,
}

/// The first few signs of some arrangement.
#[derive(Clone, Copy, Default)]
struct Prefix {
    word: u32,
    /// The first rank of a row with this prefix.
    rank: u64,
    /// Its own signs, as an index into [`Offsets`].
    signs: usize,
}

/// Returns every prefix of `len` signs, in rising order.
fn prefixes(counts: &[u16], offsets: &Offsets, sign_bits: usize, len: usize) -> Vec<Prefix> {
    let mut all = vec![Prefix::default()];
    for place in 0..len {
        let longer = |prefix: Prefix| {
            let signs = offsets.strides.iter().zip(counts).enumerate();
            let unused = signs.filter(move |&(_, (&stride, &count))| {
                prefix.signs / stride % (usize::from(count) + 1) < count.into()
            });
            unused.map(move |(sign, (&stride, _))| Prefix {
                word: prefix.word | (sign as u32) << (place * sign_bits),
                rank: prefix.rank + offsets.below[offsets.all_signs() - prefix.signs + sign],
                signs: prefix.signs + stride,
            })
        };
        all = all.into_iter().flat_map(longer).collect();
    }
    all
}

impl WordRanks {
    /// Builds the tables for a row of two signs or more. `None` if they are of too many kinds for a
    /// table of offsets.
    pub(crate) fn new(multiset: &Multiset, sign_bits: usize) -> Option<Self> {
        let counts = multiset.counts();
        let offsets = Offsets::new(counts)?;
        let len: usize = counts.iter().map(|&count| usize::from(count)).sum();
        let most = MAX_PART_VALUES.ilog((counts.len() as u64).max(2)) as usize;
        let most = most.min(MAX_PART_BITS / sign_bits);
        let head_len = most.min(len.div_ceil(2));
        let tail_len = most.min(len - head_len);
        let mut ranks = Self {
            sign_bits,
            middle_start: head_len * sign_bits,
            tail_start: (len - tail_len) * sign_bits,
            head_ranks: vec![0; 1 << (head_len * sign_bits)],
            middle: None,
            tail_ranks: vec![0; 1 << (tail_len * sign_bits)],
            heads: Vec::new(),
            head_of_run: Vec::new(),
            run_shift: 0,
            tails: Vec::new(),
            first_tails: vec![0; offsets.below.len()],
            offsets,
        };
        ranks.enter_heads(&prefixes(counts, &ranks.offsets, sign_bits, head_len), multiset.count());
        ranks.enter_tails(prefixes(counts, &ranks.offsets, sign_bits, tail_len));
        ranks.middle = (head_len + tail_len < len).then(|| Middle::new(&ranks, counts));
        Some(ranks)
    }

    fn enter_heads(&mut self, heads: &[Prefix], count: u64) {
        for head in heads {
            let leaves = (self.offsets.all_signs() - head.signs) as u32;
            self.head_ranks[head.word as usize] = head.rank;
            self.heads.push(Head { first_rank: head.rank, word: head.word, leaves });
        }
        self.heads.push(Head { first_rank: u64::MAX, word: 0, leaves: 0 });
        self.run_shift =
            count.div_ceil(RUNS_PER_HEAD * heads.len() as u64).next_power_of_two().ilog2();
        let mut head = 0;
        for run in 0..=(count - 1) >> self.run_shift {
            head = self.head_from(head, run << self.run_shift);
            self.head_of_run.push(head as u32);
        }
    }

    fn enter_tails(&mut self, mut tails: Vec<Prefix>) {
        tails.sort_by_key(|tail| tail.signs);
        for alike in tails.chunk_by(|a, b| a.signs == b.signs) {
            self.first_tails[alike[0].signs] = self.tails.len() as u32;
            for (tail, rank) in alike.iter().zip(0..) {
                self.tail_ranks[tail.word as usize] = rank;
                self.tails.push(tail.word);
            }
        }
    }

    /// Returns the index of the head of `rank`, which is `index` or later.
    #[inline(always)]
    fn head_from(&self, mut index: usize, rank: u64) -> usize {
        while self.heads[index + 1].first_rank <= rank {
            index += 1;
        }
        index
    }

    pub(crate) fn rank_all(&self, level: Level, rows: &[u64], ranks: &mut [u64]) {
        // Dispatching lets the compiler use the quicker shifts. The tables are bound inside, or
        // they would be read again for each row.
        dispatch!(level, _ => {
            let Self { middle_start, tail_start, .. } = *self;
            let head_ranks = &self.head_ranks[..];
            let tail_ranks = &self.tail_ranks[..];
            let head_of = |row: u64| (row & ((1 << middle_start) - 1)) as usize;
            for (rank, &row) in ranks.iter_mut().zip(rows) {
                *rank = head_ranks[head_of(row)] + u64::from(tail_ranks[(row >> tail_start) as usize]);
            }
            if let Some(middle) = &self.middle {
                for (rank, &row) in ranks.iter_mut().zip(rows) {
                    let signs = (row & ((1 << tail_start) - 1)) >> middle_start;
                    *rank += middle.offset(middle.head_leaves[head_of(row)] as usize, signs);
                }
            }
        });
    }

    /// Returns the row of a rank that is in range.
    #[inline]
    pub(crate) fn unrank(&self, rank: u64) -> u64 {
        self.row_under(self.heads[self.head_of(rank)], rank)
    }

    /// Unranks many rows. It is quickest if the ranks rise, since most then have the head of the
    /// last.
    pub(crate) fn unrank_all(&self, level: Level, ranks: &[u64], rows: &mut [u64]) {
        dispatch!(level, _ => {
            let tail_start = self.tail_start;
            let has_middle = self.middle.is_some();
            let mut head = self.heads[0];
            // The tails that go with `head`.
            let mut tails: &[u32] = &[];
            for (row, &rank) in rows.iter_mut().zip(ranks) {
                if has_middle {
                    *row = self.unrank(rank);
                    continue;
                }
                if rank.wrapping_sub(head.first_rank) >= tails.len() as u64 {
                    let index = self.head_of(rank);
                    head = self.heads[index];
                    let count = self.heads[index + 1].first_rank - head.first_rank;
                    tails = &self.tails[self.first_tails[head.leaves as usize] as usize..];
                    tails = &tails[..count.min(tails.len() as u64) as usize];
                }
                let tail = tails[(rank - head.first_rank) as usize];
                *row = u64::from(head.word) | u64::from(tail) << tail_start;
            }
        });
    }

    #[inline(always)]
    fn head_of(&self, rank: u64) -> usize {
        self.head_from(self.head_of_run[(rank >> self.run_shift) as usize] as usize, rank)
    }

    #[inline(always)]
    fn row_under(&self, head: Head, rank: u64) -> u64 {
        let mut row = u64::from(head.word);
        let mut rank = rank - head.first_rank;
        let mut left = head.leaves as usize;
        let mut shift = self.middle_start;
        while shift < self.tail_start {
            row |= (self.offsets.take_sign(&mut left, &mut rank) as u64) << shift;
            shift += self.sign_bits;
        }
        let tail = self.tails[self.first_tails[left] as usize + rank as usize];
        row | u64::from(tail) << self.tail_start
    }
}

/// A table like [`Offsets`] for a piece of several signs at a time. A multiset's number here is its
/// index there, divided by the number of kinds.
#[derive(Clone, Debug)]
struct Middle {
    /// By a head's bits, the multiset that it leaves.
    head_leaves: Vec<u32>,
    pieces: usize,
    piece_bits: usize,
    /// By a piece's bits, how far its signs move the number of a multiset.
    strides: Vec<usize>,
    /// By a multiset and a piece's bits, the arrangements that begin with a smaller piece.
    below: Vec<u64>,
}

impl Middle {
    fn new(ranks: &WordRanks, counts: &[u16]) -> Self {
        let WordRanks { offsets, sign_bits, .. } = ranks;
        let kinds = counts.len();
        let multisets = offsets.below.len() / kinds;
        let most_bits = (MAX_MIDDLE_ENTRIES / multisets).ilog2().min(u8::BITS) as usize;
        let piece_len = (most_bits / sign_bits).max(1);
        let piece_bits = piece_len * sign_bits;
        let signs_of = |piece: usize| {
            let signs =
                (0..piece_len).map(move |place| (piece >> (place * sign_bits)) % (1 << sign_bits));
            signs.take_while(|&sign| sign < kinds)
        };
        // An entry whose signs the multiset lacks is never read, but for the zeros that fill up the
        // last piece, which add nothing.
        let below = |entry: usize| {
            let mut left = (entry >> piece_bits) * kinds;
            let mut below = 0u64;
            for sign in signs_of(entry % (1 << piece_bits)) {
                below = below.wrapping_add(offsets.below[left + sign]);
                left = left.saturating_sub(offsets.strides[sign]);
            }
            below
        };
        let stride = |piece| signs_of(piece).map(|sign| offsets.strides[sign] / kinds).sum();
        let mut head_leaves = vec![0; ranks.head_ranks.len()];
        for head in &ranks.heads[..ranks.heads.len() - 1] {
            head_leaves[head.word as usize] = head.leaves / kinds as u32;
        }
        Self {
            head_leaves,
            pieces: (ranks.tail_start - ranks.middle_start).div_ceil(piece_bits),
            piece_bits,
            strides: (0..1 << piece_bits).map(stride).collect(),
            below: (0..multisets << piece_bits).map(below).collect(),
        }
    }

    /// Returns the arrangements of the multiset `left` that begin with less than `signs`.
    #[inline(always)]
    fn offset(&self, mut left: usize, mut signs: u64) -> u64 {
        let mut offset = 0;
        for _ in 0..self.pieces {
            let piece = signs as usize & ((1 << self.piece_bits) - 1);
            offset += self.below[left << self.piece_bits | piece];
            left = left.wrapping_sub(self.strides[piece]);
            signs >>= self.piece_bits;
        }
        offset
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::random::Random;

    #[test]
    fn words_rank_as_their_rows_do() {
        let random = &mut Random::new(1);
        // Without a middle and with one, for every width of a sign.
        let cases: [(&[usize], usize); 9] = [
            (&[2], 1),
            (&[1, 2], 1),
            (&[7, 6], 1),
            (&[61, 3], 1),
            (&[3, 3, 2], 2),
            (&[1, 28, 3], 2),
            (&[2, 2, 1, 2, 1], 3),
            (&[17, 1, 1, 1, 1], 3),
            (&[1, 1, 8, 1, 1, 1, 1, 1, 1], 4),
        ];
        for (counts, sign_bits) in cases {
            let signs = counts.iter().zip(0..).flat_map(|(&count, sign)| vec![sign; count]);
            let mut row: Vec<u8> = signs.collect();
            let multiset = Multiset::new(&row).unwrap();
            let words = WordRanks::new(&multiset, sign_bits).unwrap();
            let count = multiset.count();
            let some = (0..500).map(|_| random.below(count as usize) as u64);
            for rank in some.chain([0, count - 1]) {
                multiset.unrank(rank, &mut row).unwrap();
                let word =
                    row.iter().rev().fold(0, |word, &sign| word << sign_bits | u64::from(sign));
                let (mut ranks, mut rows, level) = ([0], [0; 3], Level::new());
                words.rank_all(level, &[word], &mut ranks);
                words.unrank_all(level, &[rank / 2, rank.saturating_sub(1), rank], &mut rows);
                assert_eq!(rows[2], word);
                assert_eq!((ranks[0], words.unrank(rank)), (rank, word), "{row:?}");
            }
        }
    }
}
