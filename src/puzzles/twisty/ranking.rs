//! A dense numbering of all the positions of a twisty puzzle, reachable or not.
//!
//! A rank has a digit for each orbit's arrangement, and then one for each twist. A twist's radix
//! is its piece's modulus, so wild twists take no room, and their product is the same in every
//! position.

use super::layout::Orbit;
use super::{TwistyPuzzle, TwistyState};
use crate::Ranking;
use crate::rank::{self, Multiset};

#[derive(Clone, Debug)]
pub(super) struct Ranks {
    /// The ranking of the arrangements of each orbit.
    arrangements: Vec<Multiset>,
    twist_count: u64,
    count: u64,
}

impl Ranks {
    /// Builds the ranking. `None` if the positions cannot be counted in a `u64`.
    pub(super) fn new(puzzle: &TwistyPuzzle) -> Option<Self> {
        let goal = puzzle.goal.cells();
        let orbits = puzzle.layout.orbits.iter();
        let arrangements = orbits.map(|orbit| Multiset::new(&goal[orbit.slots.clone()]).ok());
        let arrangements: Vec<_> = arrangements.collect::<Option<_>>()?;
        let twist_count = radices(puzzle, goal).try_fold(1, u64::checked_mul)?;
        let count =
            arrangements.iter().map(Multiset::count).try_fold(twist_count, u64::checked_mul)?;
        Some(Self { arrangements, twist_count, count })
    }

    pub(super) fn prepare(&self) {
        self.arrangements.iter().for_each(Multiset::prepare);
    }
}

/// Returns the modulus of the piece in each slot that has a twist.
fn radices<'a>(puzzle: &'a TwistyPuzzle, kinds: &'a [u8]) -> impl DoubleEndedIterator<Item = u64> {
    let twisted = puzzle.layout.orbits.iter().filter(|orbit| orbit.modulus > 1);
    twisted.flat_map(move |orbit| moduli(orbit, &kinds[orbit.slots.clone()]))
}

fn moduli(orbit: &Orbit, kinds: &[u8]) -> impl DoubleEndedIterator<Item = u64> {
    kinds.iter().map(|&kind| orbit.kinds[usize::from(kind)].modulus.into())
}

pub(super) struct TwistyRanking<'a> {
    pub(super) puzzle: &'a TwistyPuzzle,
    pub(super) ranks: &'a Ranks,
}

/// A digit of a rank.
#[derive(Clone, Copy)]
pub(super) struct Digit {
    pub(super) weight: u64,
    pub(super) radix: u64,
}

impl TwistyRanking<'_> {
    /// Returns for each orbit the digit of its arrangement, and its twists as one digit.
    pub(super) fn digits(&self) -> Vec<[Digit; 2]> {
        let mut weights = [self.ranks.count, self.ranks.twist_count];
        let orbits = self.puzzle.layout.orbits.iter().zip(&self.ranks.arrangements);
        let digits = orbits.map(|(orbit, arrangements)| {
            let kinds = &self.puzzle.goal.cells()[orbit.slots.clone()];
            let radices = [arrangements.count(), moduli(orbit, kinds).product()];
            [0, 1].map(|which| {
                weights[which] /= radices[which];
                Digit { weight: weights[which], radix: radices[which] }
            })
        });
        digits.collect()
    }

    /// Ranks the arrangement of the orbit with this index.
    #[inline]
    pub(super) fn rank_kinds(&self, orbit: usize, kinds: &[u8]) -> u64 {
        if self.puzzle.layout.orbits[orbit].has_distinct_pieces() {
            rank::scalar::rank(kinds)
        } else {
            self.ranks.arrangements[orbit].rank_arrangement(kinds)
        }
    }
}

impl Ranking<TwistyState> for TwistyRanking<'_> {
    fn count(&self) -> u64 {
        self.ranks.count
    }

    /// An illegal position has a number too, but `rank` never returns that number.
    fn uses_every_rank(&self) -> bool {
        self.puzzle.illegal.is_empty()
    }

    /// Ranks a state. One of another puzzle gets a rank that is out of range.
    fn rank(&self, state: &TwistyState) -> u64 {
        let cells = state.cells();
        if !self.puzzle.holds(cells) {
            return u64::MAX;
        }
        let layout = &self.puzzle.layout;
        let mut whole = 0;
        for (index, orbit) in layout.orbits.iter().enumerate() {
            let digit = self.rank_kinds(index, &cells[orbit.slots.clone()]);
            whole = whole * self.ranks.arrangements[index].count() + digit;
        }
        let twists = radices(self.puzzle, cells).zip(&cells[layout.len()..]);
        twists.fold(whole, |whole, (radix, &twist)| whole * radix + u64::from(twist))
    }

    fn unrank(&self, whole: u64) -> TwistyState {
        let layout = &self.puzzle.layout;
        let mut state = self.puzzle.goal.clone();
        let (kinds, twists) = state.cells_mut().split_at_mut(layout.len());
        let mut rest = whole / self.ranks.twist_count;
        for (orbit, arrangements) in layout.orbits.iter().zip(&self.ranks.arrangements).rev() {
            let digit = rest % arrangements.count();
            rest /= arrangements.count();
            let kinds = &mut kinds[orbit.slots.clone()];
            if orbit.has_distinct_pieces() {
                rank::scalar::unrank(digit, kinds);
            } else {
                arrangements.unrank(digit, kinds).expect("the digit is below the count");
            }
        }
        let mut rest = whole % self.ranks.twist_count;
        for (twist, radix) in twists.iter_mut().rev().zip(radices(self.puzzle, kinds).rev()) {
            *twist = (rest % radix) as u8;
            rest /= radix;
        }
        state
    }
}
