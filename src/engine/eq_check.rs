//! A spot check that the states which a search has merged are really interchangeable.
//!
//! It is tempting to leave a field such as the time out of `Eq`, so that only the cheapest way to a
//! place is kept. That is right if the cheapest way is also the earliest, and else gives false
//! proofs. No search can see such a field, but it can see its effects. So the check takes a state
//! that was kept and an equal one that was dropped, and plays the same moves from both.
//!
//! At first it only asks whether their moves differ, which they never do in a space that keeps its
//! promises. Once they have, it spends much more on looking for a dropped state that does better.
//!
//! It runs when the search has its proof. Only then is it known which states the search expands, and
//! a space need not have moves for any other, such as a goal.

use super::budget::Budget;
use super::random::Random;
use crate::Limit;
use std::hash::{Hash, Hasher};

/// The message of the panic when equal states turn out to differ.
pub(crate) const HIDDEN_FIELD: &str = "two equal states have different moves or costs: if `Eq` \
    ignores a field that matters, such as the time, compare that field too, and add a `dominance` \
    rule to drop the worse state";

/// A light check may expand one state for this many of the search's.
const LIGHT_SHARE: u64 = 64;
/// A thorough check may expand this many states, and `THOROUGH_FACTOR` for each of the search's.
const THOROUGH_BASE: u64 = 256;
const THOROUGH_FACTOR: u64 = 8;
/// The most that a check expands beyond the light one's share.
const MAX_THOROUGH: u64 = 1 << 16;
/// The most moves that are played from two equal states.
const MAX_STEPS: usize = 64;
/// The most lines of play that are followed from two equal states, until a difference is seen.
const MAX_LINES: usize = 4;
/// Looking for this many moves in a list of another order takes about as long as one expansion.
const SCANS_PER_EXPANSION: usize = 32;
/// About the most memory that the check takes for states.
const MAX_BYTES: usize = 256 << 10;

/// A state, and the cost of the way to it.
pub(crate) type Way<S, C> = (S, C);

/// What the check needs to know of a search.
pub(crate) trait Merger<S, C> {
    /// Emits the end of each move from a state that was reached at `g`, with its own g.
    fn moves(&self, state: &S, g: C, emit: &mut dyn FnMut(S, C));

    /// Returns whether the search loses nothing if it never reaches `state` at `g`.
    fn is_needless(&self, state: &S, g: C) -> bool;

    /// Returns whether the search itself might ask for the moves of `state`, reached at `g`.
    fn may_expand(&self, state: &S, g: C) -> bool;
}

/// The check of one run.
pub(crate) struct EqCheck {
    /// The states that it may expand however small the search is.
    base: u64,
    expanded: u64,
    has_seen_difference: bool,
    /// The size of the largest state so far, with its cost.
    way_bytes: usize,
    /// The most states in any one list.
    max_len: usize,
    random: Random,
}

impl EqCheck {
    /// Prepares a check of states like `sample`. It may expand `base` states in even the smallest
    /// search. Returns `None` if they have no room for a field that `Eq` ignores.
    #[inline]
    pub(crate) fn new<S: Hash>(sample: &S, base: u64) -> Option<Self> {
        (!is_hashed_whole(sample)).then(|| Self {
            base,
            expanded: 0,
            has_seen_difference: false,
            way_bytes: 0,
            max_len: usize::MAX,
            random: Random::new(0),
        })
    }

    /// Fits the lists to the free memory, and to states that own `heap_bytes`. Call it again as the
    /// states grow. Returns the most states in any one list.
    pub(crate) fn fit<S>(&mut self, heap_bytes: usize, budget: &Budget<'_>) -> usize {
        self.way_bytes = self.way_bytes.max(heap_bytes.saturating_add(size_of::<Way<S, u64>>()));
        // There are two lists of moves, and two of pairs.
        self.max_len = MAX_BYTES.min(budget.bytes_left() / 4) / 6 / self.way_bytes;
        self.max_len
    }

    /// Returns how many more pairs of equal states it wants, at this point of the search.
    ///
    /// As with overflow checks, a debug build pays for a thorough check of every space.
    pub(crate) fn wanted(&self, budget: &Budget<'_>) -> usize {
        let searched = budget.stats().expanded;
        let mut allowed = self.base + searched / LIGHT_SHARE;
        if self.has_seen_difference || cfg!(debug_assertions) {
            allowed += searched.saturating_mul(THOROUGH_FACTOR).min(MAX_THOROUGH) + THOROUGH_BASE;
        }
        allowed.saturating_sub(self.expanded).div_ceil(2).min(self.max_len as u64) as usize
    }

    pub(crate) fn has_seen_difference(&self) -> bool {
        self.has_seen_difference
    }

    /// Lists the moves of a state. Returns `false` if they are too many to hold.
    pub(crate) fn list<S, C: Copy>(
        &mut self,
        search: &dyn Merger<S, C>,
        (state, g): (&S, C),
        moves: &mut Vec<Way<S, C>>,
        budget: &mut Budget<'_>,
    ) -> Result<bool, Limit> {
        self.expanded += 1;
        moves.clear();
        let mut count = 0;
        search.moves(state, g, &mut |end, g| {
            count += 1;
            if count <= self.max_len {
                moves.push((end, g));
            }
        });
        budget.tick(1 + count)?;
        Ok(count <= self.max_len)
    }

    /// Plays up to `depth` moves from two equal states, of which the first costs no more.
    ///
    /// # Panics
    /// If the dropped one has a move that the search needs, and the kept one cannot match it.
    pub(crate) fn compare<S: Clone + Eq, C: Copy + PartialOrd>(
        &mut self,
        search: &dyn Merger<S, C>,
        [kept, dropped]: [Way<S, C>; 2],
        depth: usize,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        if depth == 0 || !search.may_expand(&dropped.0, dropped.1) {
            return Ok(());
        }
        if !self.has_seen_difference {
            // If both cost the same, any difference in their moves shows as one in the totals.
            let pair = [kept.clone(), (dropped.0.clone(), kept.1)];
            self.has_seen_difference = self.finds_gap(search, pair, depth, budget)?;
        }
        if self.has_seen_difference && self.finds_gap(search, [kept, dropped], depth, budget)? {
            return Err(budget.broken_promise(HIDDEN_FIELD));
        }
        Ok(())
    }

    /// Follows both states through the same moves, depth first and in a random order. Until a
    /// difference has been seen, it looks for any. After that, only for one that favours the second.
    fn finds_gap<S: Clone + Eq, C: Copy + PartialOrd>(
        &mut self,
        search: &dyn Merger<S, C>,
        pair: [Way<S, C>; 2],
        depth: usize,
        budget: &mut Budget<'_>,
    ) -> Result<bool, Limit> {
        let (mut pairs, mut own, mut rivals) = (vec![(pair, depth)], Vec::new(), Vec::new());
        let (mut steps, wants_any) = (MAX_STEPS, !self.has_seen_difference);
        let mut lines = if wants_any { MAX_LINES } else { steps };
        while steps > 0
            && lines > 0
            && self.wanted(budget) > 0
            && let Some(([first, second], depth)) = pairs.pop()
        {
            steps -= 1;
            if !self.list(search, (&first.0, first.1), &mut rivals, budget)?
                || !self.list(search, (&second.0, second.1), &mut own, budget)?
            {
                break;
            }
            if wants_any && rivals.len() != own.len() {
                return Ok(true);
            }
            let (waiting, mut scans) = (pairs.len(), 0);
            for (place, (end, g)) in own.drain(..).enumerate() {
                let has_room = steps > 0 && depth > 1 && pairs.len() < self.max_len;
                let is_as_cheap = |other: C| if wants_any { other == g } else { other <= g };
                let is_match = |rival: &&Way<S, C>| is_as_cheap(rival.1) && rival.0 == end;
                // Most spaces keep one order, so the match is likely to be in the same place.
                let rival = rivals.get(place).filter(is_match).or_else(|| {
                    scans += 1;
                    rivals.iter().find(is_match)
                });
                match rival {
                    Some(rival) if has_room && search.may_expand(&end, g) => {
                        pairs.push(([rival.clone(), (end, g)], depth - 1));
                    }
                    None if wants_any || !search.is_needless(&end, g) => return Ok(true),
                    _ => {}
                }
            }
            self.expanded += (scans / SCANS_PER_EXPANSION) as u64;
            budget.tick(scans / SCANS_PER_EXPANSION * rivals.len())?;
            lines -= usize::from(pairs.len() == waiting);
            self.random.shuffle(&mut pairs[waiting..]);
        }
        Ok(false)
    }
}

/// Returns whether the hash of `value` reads as many bytes as it has. An optimised build works
/// that out when it compiles, so a search on numbers and tuples of them has no check in it.
#[inline]
pub(crate) fn is_hashed_whole<S: Hash>(value: &S) -> bool {
    if std::mem::needs_drop::<S>() {
        return false;
    }
    let mut counter = FieldBytes::default();
    value.hash(&mut counter);
    counter.bytes + counter.trailing_words == size_of::<S>()
}

/// Adds up the sizes of the fields that are hashed. If in doubt, it counts too little.
#[derive(Default)]
struct FieldBytes {
    bytes: usize,
    /// The size of the `usize`s since the last other item. If one follows, they may be the lengths of
    /// arrays, which are not stored.
    trailing_words: usize,
}

impl Hasher for FieldBytes {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.bytes += bytes.len();
        self.trailing_words = 0;
    }

    #[inline]
    fn write_usize(&mut self, _: usize) {
        self.trailing_words += size_of::<usize>();
    }

    /// Counts one byte: an enum hashes its tag as an `isize`, but stores it in a byte.
    #[inline]
    fn write_isize(&mut self, _: isize) {
        self.write_u8(0);
    }

    fn finish(&self) -> u64 {
        self.bytes as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Only the first field is hashed.
    struct Hiding<A, B>(A, B);

    impl<A: Hash, B> Hash for Hiding<A, B> {
        fn hash<H: Hasher>(&self, hasher: &mut H) {
            self.0.hash(hasher);
        }
    }

    #[test]
    fn only_states_with_room_for_a_hidden_field_are_checked() {
        assert!(is_hashed_whole(&7u32) && is_hashed_whole(&(1usize, 2usize)));
        assert!(is_hashed_whole(&([0u8; 9], 3u8)) && is_hashed_whole(&(1u8, Some(2u8))));
        assert!(!is_hashed_whole(&Hiding((1u64, 2u32), 3u32)));
        assert!(!is_hashed_whole(&Hiding([false; 8], 0u64)));
        assert!(!is_hashed_whole(&Hiding([[0u8; 4]; 4], 0u64)));
        assert!(!is_hashed_whole(&Hiding(vec![0u8; 24], 0u64)));
    }
}
