//! Moves on rows that are packed into a `u64`. Four moves share a vector.
//!
//! Nibbles are moved by a pair of byte shuffles. With one to three bits a sign, the places that a
//! move shifts equally far go together, by one mask and one shift. A rotation is two such terms, and
//! a swap three.

use crate::puzzles::group::Perm;
use crate::rank::lanes::CastLe;
use crate::rank::nibbles::LOW_NIBBLES;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x32, u64x2, u64x4};

/// The most places that a word holds.
pub(super) const MAX_LEN: usize = u64::BITS as usize;
pub(super) const NIBBLE: usize = 4;

/// One term of each of four moves. A lane that has run out of terms has an empty mask.
#[derive(Clone, Copy, Debug, Default)]
struct Term {
    mask: [u64; 4],
    up: [u64; 4],
    down: [u64; 4],
}

/// A list of moves. It has an entry for each four of them, in one of two forms.
#[derive(Debug)]
pub(super) struct WordMoves {
    count: usize,
    /// For nibbles: where the signs at even and at odd places come from.
    shuffles: Vec<[[u8; 32]; 2]>,
    /// For signs narrower than a nibble: the masks and shifts.
    terms: Vec<Vec<Term>>,
}

fn shuffles(four: &[Perm]) -> [[u8; 32]; 2] {
    let source = |lane: usize, parity: usize| {
        let place = lane % 8 * 2 + parity;
        four.get(lane / 8).and_then(|places| places.get(place)).copied().unwrap_or(place as u8)
    };
    [0, 1].map(|parity| std::array::from_fn(|lane| source(lane, parity)))
}

fn terms(four: &[Perm], sign_bits: usize) -> Vec<Term> {
    let mut terms = Vec::new();
    for (lane, sources) in four.iter().enumerate() {
        // By the shift in places, plus `MAX_LEN`.
        let mut masks = [0u64; 2 * MAX_LEN];
        for (place, &source) in sources.iter().enumerate() {
            let source = usize::from(source);
            masks[MAX_LEN + place - source] |= ((1 << sign_bits) - 1) << (sign_bits * source);
        }
        let used = masks.iter().enumerate().filter(|&(_, &mask)| mask != 0);
        for (at, (shift, &mask)) in used.enumerate() {
            terms.resize(terms.len().max(at + 1), Term::default());
            terms[at].mask[lane] = mask;
            terms[at].up[lane] = (sign_bits * shift.saturating_sub(MAX_LEN)) as u64;
            terms[at].down[lane] = (sign_bits * MAX_LEN.saturating_sub(shift)) as u64;
        }
    }
    terms
}

impl WordMoves {
    pub(super) fn new(moves: &[Perm], sign_bits: usize) -> Self {
        let (shuffles, terms) = match sign_bits {
            NIBBLE => (moves.chunks(4).map(shuffles).collect(), Vec::new()),
            _ => (Vec::new(), moves.chunks(4).map(|four| terms(four, sign_bits)).collect()),
        };
        Self { count: moves.len(), shuffles, terms }
    }

    /// Appends every move of every row to `children`.
    pub(super) fn apply_all(&self, level: Level, rows: &[u64], children: &mut Vec<u64>) {
        let start = children.len();
        let end = start + rows.len() * self.count;
        // The last vector of a row may spill over; the next row overwrites that.
        children.resize(end + 3, 0);
        let out = &mut children[start..];
        dispatch!(level, simd => for (index, &row) in rows.iter().enumerate() {
            self.apply(simd, 0, row, &mut out[index * self.count..]);
        });
        children.truncate(end);
    }

    /// Makes as many moves of `row` as fit `children`, from move `first`, a multiple of four, on.
    pub(super) fn apply_some(
        &self,
        level: Level,
        row: u64,
        first: usize,
        children: &mut [u64; 32],
    ) {
        dispatch!(level, simd => self.apply(simd, first, row, children));
    }

    /// Writes the move with this index of each row.
    pub(super) fn apply_one(&self, level: Level, index: usize, rows: &[u64], moved: &mut [u64]) {
        let lane = index % 4;
        if self.terms.is_empty() {
            return dispatch!(level, simd => for (child, &row) in moved.iter_mut().zip(rows) {
                let mut four = [0; 4];
                self.apply(simd, index - lane, row, &mut four);
                *child = four[lane];
            });
        }
        moved.fill(0);
        // The compiler makes vectors of the inner loop.
        dispatch!(level, _ => for term in &self.terms[index / 4] {
            let [mask, up, down] = [term.mask[lane], term.up[lane], term.down[lane]];
            if mask == 0 {
                break;
            }
            for (child, row) in moved.iter_mut().zip(rows) {
                *child |= (row & mask) << up >> down;
            }
        });
    }

    /// Writes whole vectors of children of `row` while they fit, from move `first` on.
    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, first: usize, row: u64, children: &mut [u64]) {
        let (slots, _) = children.as_chunks_mut();
        if self.terms.is_empty() {
            let word = u64x2::splat(simd, row);
            let even: u8x16<S> = (word & LOW_NIBBLES).cast_le();
            let odd: u8x16<S> = ((word >> 4) & LOW_NIBBLES).cast_le();
            let low = u8x32::block_splat(even.zip_low(odd));
            let high: u8x32<S> = (low.cast_le::<u64x4<S>>() << 4).cast_le();
            for ([even, odd], slot) in self.shuffles[first / 4..].iter().zip(slots) {
                let four =
                    low.swizzle_dyn_within_blocks(*even) | high.swizzle_dyn_within_blocks(*odd);
                *slot = four.cast_le::<u64x4<S>>().to_array();
            }
        } else {
            let row = u64x4::splat(simd, row);
            for (terms, slot) in self.terms[first / 4..].iter().zip(slots) {
                let mut four = u64x4::splat(simd, 0);
                for term in terms {
                    let kept = row & u64x4::simd_from(simd, term.mask);
                    four |= (kept << u64x4::simd_from(simd, term.up))
                        >> u64x4::simd_from(simd, term.down);
                }
                *slot = four.to_array();
            }
        }
    }
}

#[test]
fn every_back_end_moves_as_the_row_does() {
    let random = &mut crate::engine::interface::Random::new(2);
    let narrow = [(64, 1, 5usize), (26, 1, 3), (32, 2, 37), (21, 3, 8), (2, 1, 1)];
    let nibbles = (1..=16).flat_map(|len| (0..10).map(move |count| (len, NIBBLE, count)));
    for (len, sign_bits, count) in nibbles.chain(narrow) {
        let moves: Vec<_> = (0..count).map(|_| Perm::new(random.permutation(len))).collect();
        let rows =
            [(); 2].map(|()| (0..len).map(|_| random.below(1 << sign_bits) as u64).collect());
        let pack = |row: &Vec<u64>, places: &[u8]| {
            places.iter().rev().fold(0, |word, &at| word << sign_bits | row[usize::from(at)])
        };
        let words = rows.each_ref().map(|row| pack(row, &Vec::from_iter(0..len as u8)));
        let expected = rows.map(|row| Vec::from_iter(moves.iter().map(|step| pack(&row, step))));
        let all = WordMoves::new(&moves, sign_bits);
        for level in crate::rank::tests::levels() {
            let mut children = Vec::new();
            all.apply_all(level, &words, &mut children);
            assert_eq!(children, expected.concat(), "{level:?}");
            for (index, &child) in expected[0].iter().enumerate() {
                let mut moved = [0; 19];
                all.apply_one(level, index, &[words[0]; 19], &mut moved);
                assert_eq!(moved, [child; 19], "{level:?}");
            }
            let (first, mut some) = (count.saturating_sub(1) / 4 * 4, [0; 32]);
            all.apply_some(level, words[0], first, &mut some);
            assert_eq!(some[..count - first], expected[0][first..], "{level:?}");
        }
    }
}
