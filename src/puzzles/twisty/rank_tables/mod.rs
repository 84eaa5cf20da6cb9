//! Moves on ranks, by tables, for the bitmap engine.
//!
//! A move changes each orbit's arrangement whatever the others are, and each orbit's twists too,
//! unless its pieces differ in their moduli. So the digits of a rank fall into *parts*, and a
//! child's rank is the sum of one term for each part. A part has a table, with a row of terms for
//! each value of its digits. Rows are filled when first used, so the cost follows the work.
//!
//! Ranks come in rising order, and a *run* of them differs only in the last digit. Within a run a
//! move is one look-up and one addition, and the children lie close together.

mod bands;

use super::ranking::{Digit, TwistyRanking};
use crate::engine::interface::sweep::{RankMoves, SeenRanks};
use crate::engine::interface::{Budget, StopFlag, Zeroed};
use crate::puzzles::group::{Transformation, add_twists};
use crate::{Limit, Ranking};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

/// The term of a move to an illegal position. It is more than any rank, and a sum of 64 such terms
/// fits a `u64`.
const ILLEGAL: u64 = 1 << 56;
/// Small parts are merged while their table has at most this many terms, which fit the cache.
const CACHED_TERMS: u64 = 1 << 15;
/// A part with fewer values than this would make runs short, and is merged up to a larger size.
const SHORT_RUN: u64 = 256;
/// The most terms of the table that results when a part with short runs is merged.
const MERGED_TERMS: u64 = 1 << 19;
/// A table of more terms than this counts as large.
const FEW_TERMS: u64 = 1 << 23;
/// A large table is built only if each of its rows serves at least this many ranks.
const MIN_REUSE: u64 = 8;
/// Children are handed on about this many at a time.
const CHILDREN: usize = 512;

/// The digits of one orbit that a move changes together.
struct Factor {
    orbit: usize,
    arrangement: Option<Digit>,
    twists: Option<Digit>,
}

impl Factor {
    fn digits(&self) -> impl Iterator<Item = Digit> {
        self.arrangement.into_iter().chain(self.twists)
    }

    fn values(&self) -> u64 {
        self.digits().map(|digit| digit.radix).product()
    }
}

#[derive(Default)]
struct Part {
    factors: Vec<Factor>,
    /// The digits of the factors, from the highest. Neighbouring digits are joined into one.
    digits: Vec<Digit>,
    /// A row is its index plus 1 once it is filled, and then a term for each move. A part that has
    /// no table works out a row whenever its digits change.
    table: Option<Zeroed<AtomicU64>>,
}

impl Part {
    fn values(&self) -> u64 {
        self.digits.iter().map(|digit| digit.radix).product()
    }

    fn prepend(&mut self, factor: Factor) {
        for digit in [factor.twists, factor.arrangement].into_iter().flatten() {
            match self.digits.first_mut() {
                Some(next) if next.weight * next.radix == digit.weight => next.radix *= digit.radix,
                _ => self.digits.insert(0, digit),
            }
        }
        self.factors.push(factor);
    }

    fn index(&self, rank: u64) -> u64 {
        self.digits.iter().fold(0, |index, it| index * it.radix + rank / it.weight % it.radix)
    }
}

pub(super) struct RankTables<'a> {
    ranking: TwistyRanking<'a>,
    moves: usize,
    /// The parts of a rank. The first part has the last digit.
    parts: Vec<Part>,
    /// For each move, what it does to the columns of a band. Empty until a step needs it.
    columns: Zeroed<u32>,
}

/// Returns the factors that have more than one value, in the order of their last digits.
fn factors(ranking: &TwistyRanking<'_>) -> Vec<Factor> {
    let (mut factors, mut twisted) = (Vec::new(), Vec::new());
    for (orbit, [arrangement, twists]) in ranking.digits().into_iter().enumerate() {
        let is_mixed = ranking.puzzle.layout.orbits[orbit].has_mixed_moduli();
        factors.push(Factor {
            orbit,
            arrangement: (!is_mixed).then_some(arrangement),
            twists: None,
        });
        let arrangement = is_mixed.then_some(arrangement);
        twisted.push(Factor { orbit, arrangement, twists: Some(twists) });
    }
    factors.into_iter().chain(twisted).filter(|factor| factor.values() > 1).collect()
}

impl<'a> RankTables<'a> {
    /// Takes at most half of the free memory, and does without the tables that need more.
    pub(super) fn new(ranking: TwistyRanking<'a>, budget: &mut Budget<'_>) -> Option<Self> {
        let (moves, count) = (ranking.puzzle.turns().len(), ranking.count());
        if moves == 0 || !(2..ILLEGAL).contains(&count) {
            return None;
        }
        let width = moves as u64 + 1;
        let mut parts = vec![Part::default()];
        for factor in factors(&ranking).into_iter().rev() {
            let values = parts.last()?.values();
            let most = if values < SHORT_RUN { MERGED_TERMS } else { CACHED_TERMS };
            let merged = values * factor.values();
            // One part for the whole rank would have no table.
            if values > 1 && (merged > most / width || merged == count) {
                parts.push(Part::default());
            }
            parts.last_mut()?.prepend(factor);
        }
        let mut room = (budget.bytes_left() / 2 / size_of::<u64>()) as u64;
        for part in &mut parts {
            let least_reuse = if part.values() > FEW_TERMS / width { MIN_REUSE } else { 2 };
            if part.values() <= (room / width).min(count / least_reuse) {
                room -= part.values() * width;
                part.table = Zeroed::new(part.values() * width, budget).ok();
            }
        }
        Some(Self { ranking, moves, parts, columns: Zeroed::default() })
    }

    /// Returns the terms of a part, at the `index` that it has in `rank`.
    #[inline(always)]
    fn terms<'r>(
        &self,
        part: &'r Part,
        (index, rank): (u64, u64),
        spare: &'r [AtomicU64],
    ) -> &'r [AtomicU64] {
        let width = self.moves + 1;
        let row = part.table.as_ref().map_or(spare, |it| &it[index as usize * width..][..width]);
        // Threads that fill a row at the same time write the same values.
        if row[0].load(Ordering::Acquire) != index + 1 {
            self.fill(part, rank, &row[1..]);
            row[0].store(index + 1, Ordering::Release);
        }
        &row[1..]
    }

    #[inline(never)]
    fn fill(&self, part: &Part, rank: u64, terms: &[AtomicU64]) {
        let state = self.ranking.unrank(rank);
        let kinds = &mut [0; 256];
        for (term, turn) in terms.iter().zip(self.ranking.puzzle.turns()) {
            let of = |factor| self.term(factor, &turn.transformation, state.cells(), kinds);
            term.store(part.factors.iter().map(of).sum(), Ordering::Relaxed);
        }
    }

    /// Returns what a factor adds to the rank of the state that `step` makes of `cells`.
    #[inline(always)]
    fn term(&self, factor: &Factor, step: &Transformation, cells: &[u8], room: &mut [u8]) -> u64 {
        let puzzle = self.ranking.puzzle;
        let orbit = &puzzle.layout.orbits[factor.orbit];
        let (slots, kinds) = (orbit.slots.clone(), &mut room[..orbit.slots.len()]);
        for (kind, &source) in kinds.iter_mut().zip(&step.sources[slots.clone()]) {
            *kind = cells[usize::from(source)];
        }
        let mut term = 0;
        if let Some(digit) = factor.arrangement {
            let mut rules = puzzle.illegal.iter().filter(|rule| slots.contains(&rule.slot));
            if rules.any(|rule| rule.is_banned[usize::from(kinds[rule.slot - slots.start])]) {
                return ILLEGAL;
            }
            term += digit.weight * self.ranking.rank_kinds(factor.orbit, kinds);
        }
        if let Some(digit) = factor.twists.filter(|digit| digit.radix > 1) {
            let twists = &cells[puzzle.layout.len()..];
            let value = slots.zip(&*kinds).fold(0, |value, (slot, &kind)| {
                let radix = orbit.kinds[usize::from(kind)].modulus;
                let twist = add_twists(twists[step.source(slot)], step.twists[slot], orbit.modulus);
                // Most pieces are wild or have the orbit's modulus, and need no division.
                let twist = twist * u8::from(radix > 1);
                let twist = if twist < radix { twist } else { twist % radix };
                value * u64::from(radix) + u64::from(twist)
            });
            term += digit.weight * value;
        }
        term
    }

    fn run_len(&self) -> u64 {
        self.parts[0].digits.last().map_or(1, |digit| digit.radix)
    }

    /// Returns a row for each part, which it uses if it has no table.
    fn spare_rows(&self) -> Vec<AtomicU64> {
        (0..self.parts.len() * (self.moves + 1)).map(|_| AtomicU64::new(0)).collect()
    }

    /// Adds up, for each move, the terms of all parts but that of the last digit.
    #[inline]
    fn sum_others(&self, rank: u64, spare: &[AtomicU64], sums: &mut [u64]) {
        sums.fill(0);
        for (part, spare) in self.parts.iter().zip(spare.chunks(self.moves + 1)).skip(1) {
            let terms = self.terms(part, (part.index(rank), rank), spare);
            for (sum, term) in sums.iter_mut().zip(terms) {
                *sum += term.load(Ordering::Relaxed);
            }
        }
    }

    /// Calls `visit` with each rank and two terms for each move, whose sum is the child's rank.
    #[inline(always)]
    fn for_each(&self, ranks: &[u64], mut visit: impl FnMut(u64, &[u64], &[AtomicU64])) {
        let (last, run_len) = (&self.parts[0], self.run_len());
        let (spare, sums) = (self.spare_rows(), &mut vec![0; self.moves][..]);
        let (mut run, mut first_index) = (0..0, 0);
        for &rank in ranks {
            if !run.contains(&rank) {
                let first = rank - rank % run_len;
                (run, first_index) = (first..first + run_len, last.index(first));
                self.sum_others(rank, &spare, sums);
            }
            let index = first_index + (rank - run.start);
            visit(rank, sums, self.terms(last, (index, rank), &spare[..=self.moves]));
        }
    }
}

impl RankMoves for RankTables<'_> {
    fn moves(&self) -> usize {
        self.moves
    }

    fn children(&self, parents: &[u64], emit: &mut dyn FnMut(&[u64])) {
        let (mut children, mut len) = (vec![0; CHILDREN + self.moves], 0);
        self.for_each(parents, |parent, sums, terms| {
            for ((child, sum), term) in children[len..].iter_mut().zip(sums).zip(terms) {
                let rank = sum + term.load(Ordering::Relaxed);
                *child = if rank < ILLEGAL { rank } else { parent };
            }
            len += self.moves;
            if len >= CHILDREN {
                emit(&children[..std::mem::take(&mut len)]);
            }
        });
        emit(&children[..len]);
    }

    fn next_to_seen(&self, ranks: &[u64], seen: SeenRanks<'_>) -> Vec<u64> {
        let mut found = Vec::with_capacity(ranks.len());
        self.for_each(ranks, |rank, sums, terms| {
            if sums
                .iter()
                .zip(terms)
                .any(|(sum, term)| seen.has(sum + term.load(Ordering::Relaxed)))
            {
                found.push(rank);
            }
        });
        found
    }

    fn prepare_bands(
        &mut self,
        states: u64,
        threads: usize,
        budget: &mut Budget<'_>,
    ) -> Result<Option<usize>, Limit> {
        self.tabulate_columns(states, threads, budget)
    }

    fn bands_next_to_seen(
        &self,
        bands: Range<usize>,
        seen: SeenRanks<'_>,
        stop: &StopFlag,
        emit: &mut dyn FnMut(usize, &[u64]),
    ) {
        self.move_bands(bands, seen, stop, emit);
    }
}
