//! Moves on rows that are packed into a `u64` at one to three bits a place.
//!
//! The places that a move shifts equally far go together, by one mask and one shift. A rotation is
//! two such terms, and a swap three. Four moves share a vector.

use crate::perm::Perm;
use crate::rank::nibbles::VectorMoves;
use fearless_simd::{Level, dispatch, prelude::*, u64x4};

/// The most places that a word holds.
pub(super) const MAX_LEN: usize = u64::BITS as usize;

/// One term of each of four moves. A lane that has run out of terms has an empty mask.
#[derive(Clone, Copy, Debug, Default)]
struct Term {
    mask: [u64; 4],
    up: [u64; 4],
    down: [u64; 4],
}

/// A list of moves on packed rows whose signs are narrower than a nibble.
#[derive(Clone, Debug)]
pub(super) struct BitMoves {
    moves: usize,
    /// The terms of each four moves.
    terms: Vec<Vec<Term>>,
}

impl BitMoves {
    pub(super) fn new(moves: &[Perm], sign_bits: usize) -> Self {
        let terms_of = |four: &[Perm]| {
            let mut terms = Vec::new();
            for (lane, sources) in four.iter().enumerate() {
                // By the shift in places, plus `MAX_LEN`.
                let mut masks = [0u64; 2 * MAX_LEN];
                for (place, &source) in sources.iter().enumerate() {
                    let source = usize::from(source);
                    masks[MAX_LEN + place - source] |=
                        ((1 << sign_bits) - 1) << (sign_bits * source);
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
        };
        Self { moves: moves.len(), terms: moves.chunks(4).map(terms_of).collect() }
    }

    /// Writes the move with this index of each row.
    pub(super) fn apply_one(&self, level: Level, index: usize, rows: &[u64], moved: &mut [u64]) {
        let lane = index % 4;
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
}

impl VectorMoves for BitMoves {
    fn moves(&self) -> usize {
        self.moves
    }

    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, first: usize, row: u64, children: &mut [u64]) {
        let row = u64x4::splat(simd, row);
        for (terms, slot) in self.terms[first / 4..].iter().zip(children.as_chunks_mut().0) {
            let mut four = u64x4::splat(simd, 0);
            for term in terms {
                let kept = row & u64x4::simd_from(simd, term.mask);
                four |=
                    (kept << u64x4::simd_from(simd, term.up)) >> u64x4::simd_from(simd, term.down);
            }
            *slot = four.to_array();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Bytes;
    use crate::runtime::random::Random;

    #[test]
    fn every_back_end_moves_as_the_row_does() {
        let random = &mut Random::new(2);
        for (len, sign_bits, count) in [(64, 1, 5), (26, 1, 3), (32, 2, 37), (21, 3, 8), (2, 1, 1)]
        {
            let moves: Vec<_> = (0..count).map(|_| Perm::new(random.permutation(len))).collect();
            let row: Vec<_> = (0..len).map(|_| random.below(1 << sign_bits) as u8).collect();
            let pack = |row: &[u8]| {
                row.iter().rev().fold(0, |word, &sign| word << sign_bits | u64::from(sign))
            };
            let expected: Vec<_> =
                moves.iter().map(|step| pack(&Bytes::new(&row).permuted(step))).collect();
            let bit_moves = BitMoves::new(&moves, sign_bits);
            for level in crate::rank::tests::levels() {
                let mut children = Vec::new();
                bit_moves.apply_all(level, &[pack(&row); 2], &mut children);
                assert_eq!(children, expected.repeat(2), "{level:?}");
                for (index, &child) in expected.iter().enumerate() {
                    let mut moved = [0; 19];
                    bit_moves.apply_one(level, index, &[pack(&row); 19], &mut moved);
                    assert_eq!(moved, [child; 19], "{level:?}");
                }
                let first = (count - 1) / 4 * 4;
                assert_eq!(
                    bit_moves.apply_some(level, pack(&row), first, &mut [0; 32]),
                    &expected[first..]
                );
            }
        }
    }
}
