//! The sizes of patterns for one goal, their prices, and the tables in use.
//!
//! A [`WorkAccount`] says when the next size is worth building. Work and prices are counted in
//! expansions.

use super::automaton::{BYTES_PER_SEQUENCE, MAX_CELLS, slide_automaton};
use super::cache::PatternFile;
use super::regions::set_count;
use super::{AdditivePatterns, partition};
use crate::engine::interface::subtree::{CellHeuristic, SubtreeSearch};
use crate::engine::interface::{Budget, CanonicalSequences, Instant, Workers};
use crate::puzzles::solve::TableCache;
use crate::puzzles::solve::account::WorkAccount;
use crate::puzzles::{Board, LinearConflicts, SlidingPuzzle};
use crate::rank::{MAX_LEN, partial_count};
use crate::{Error, Limit};
use std::time::Duration;

/// The smallest pattern that is built. Smaller ones are no better than linear conflicts.
const MIN_TILES: usize = 4;
/// The part of a build's price that does not depend on its size.
const FIXED_PRICE: u64 = 5_000;
/// The work of building one entry of a table. An expansion is 16 to 40 of these units, by the size
/// of the board.
const WORK_OF_ENTRY: u64 = 8;
/// The work of preparing one set of cells that a pattern's tiles can fill, in the same units.
const WORK_OF_SET: u64 = 400;
/// Loading this many entries from a file takes as long as one expansion.
const ENTRIES_LOADED_PER_EXPANSION: u64 = 64;
/// The automaton is built from one sequence for each this much of the tables' price. That adds a
/// few percent to the time of a build.
const PRICE_PER_SEQUENCE: u64 = 256;

/// No forecast pays for a build whose price is more than this many times the work so far.
const MAX_PRICE_FACTOR: u64 = 8;

/// One size of patterns.
struct PatternSize {
    tiles: usize,
    entries: u64,
    build_price: u64,
    file: Option<PatternFile>,
    is_stored: bool,
    /// Whether it is built or loaded for the first problem that has no time limit, so that the
    /// cache always has it.
    is_first_cached: bool,
    /// The greatest memory limit that was too low for it.
    refused_under: u64,
}

impl PatternSize {
    /// `None` if the patterns are too large to number.
    fn new(cells: usize, tiles: usize) -> Option<Self> {
        let (mut entries, mut sets) = (0u64, 0);
        for first in (0..cells - 1).step_by(tiles) {
            let size = tiles.min(cells - 1 - first);
            entries = entries.saturating_add(partial_count(cells, size).ok()?);
            u32::try_from(entries).ok()?;
            sets += set_count(cells, size) as u64;
        }
        let work_of_expansion = cells.clamp(16, 40) as u64;
        let work = entries * WORK_OF_ENTRY + sets * WORK_OF_SET;
        let build_price = FIXED_PRICE + work / work_of_expansion;
        let (file, is_stored, is_first_cached) = (None, false, false);
        Some(Self {
            tiles,
            entries,
            build_price,
            file,
            is_stored,
            is_first_cached,
            refused_under: 0,
        })
    }
}

struct Tables {
    size: usize,
    patterns: AdditivePatterns,
    automaton: Option<CanonicalSequences>,
}

pub(super) struct PatternSchedule {
    pub(super) goal: Board,
    conflicts: LinearConflicts,
    sizes: Vec<PatternSize>,
    tables: Option<Tables>,
    /// The expansions of the searches, over all problems.
    account: WorkAccount,
    /// The time that those since the last build have taken.
    spent_time: Duration,
}

impl PatternSchedule {
    pub(super) fn new(puzzle: &SlidingPuzzle, goal: &[u8], cache: Option<&TableCache>) -> Self {
        const FITS: &str = "the goal is a board of this puzzle";
        let goal = puzzle.board(goal).expect(FITS);
        let (cells, default) = (puzzle.grid.len(), partition::default_size(&puzzle.grid));
        let counts = MIN_TILES..=(cells - 1).max(default).min(MAX_LEN);
        let mut sizes: Vec<_> = counts.map_while(|tiles| PatternSize::new(cells, tiles)).collect();
        // Patterns below the default size are built about as quickly as they are saved, so they get
        // no file.
        for size in sizes.iter_mut().filter(|size| size.tiles >= default) {
            let tiles = Some(size.tiles).filter(|&tiles| tiles != default);
            size.file = cache.map(|cache| PatternFile::new(cache, &goal, tiles));
            size.is_stored = size.file.as_ref().is_some_and(|file| file.path.exists());
            size.is_first_cached = cache.is_some() && tiles.is_none();
        }
        let conflicts = puzzle.linear_conflicts(&goal).expect(FITS);
        Self {
            goal,
            conflicts,
            sizes,
            tables: None,
            account: WorkAccount::default(),
            spent_time: Duration::ZERO,
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.conflicts.bytes() + size_of_val(&self.sizes[..]) + self.table_bytes()
    }

    fn table_bytes(&self) -> usize {
        self.tables.as_ref().map_or(0, |Tables { patterns, automaton, .. }| {
            let automaton = automaton.as_ref().map_or(0, |it| size_of_val(&it.transitions[..]));
            patterns.0.entries.len() + patterns.0.deltas.bytes() + automaton
        })
    }

    /// Returns the size of the patterns in use; 0 for none.
    pub(super) fn tiles(&self) -> usize {
        self.tables.as_ref().map_or(0, |tables| self.sizes[tables.size].tiles)
    }

    /// Returns a search under the best estimate at hand. Each bound that it is given must be a
    /// proved lower bound.
    pub(super) fn search<'a>(&'a self, starts: &'a [&'a [u8]]) -> Box<dyn SubtreeSearch + 'a> {
        let Some(Tables { patterns, automaton, .. }) = &self.tables else {
            return self.conflicts.subtree_search(&[], starts);
        };
        let batched = automaton.as_ref().and_then(|it| patterns.0.search_in_batches(it, starts));
        batched.unwrap_or_else(|| patterns.0.subtree_search(&[], starts))
    }

    pub(super) fn spend(&mut self, expansions: u64, time: Duration) {
        self.account.add(expansions);
        self.spent_time += time;
    }

    /// Returns the index of the cheapest larger size that the limits allow, and its price.
    fn next(&self, budget: &Budget<'_>) -> Option<(usize, u64)> {
        let time_left = budget.deadline().time_left();
        let priced = self.sizes.iter().enumerate().map(|(index, size)| match size {
            PatternSize { is_first_cached: true, .. } if time_left.is_none() => (index, 0),
            PatternSize { is_stored: true, .. } => {
                (index, size.entries / ENTRIES_LOADED_PER_EXPANSION)
            }
            _ => (index, size.build_price),
        });
        // A build that the deadline cuts short is lost, and may cost a problem its answer. A build
        // that is far from due is judged later, when the pace of the searches is known.
        let has_time = |price: u64| {
            let needed =
                self.spent_time.as_secs_f64() * price as f64 / self.account.balance() as f64;
            price > self.account.balance().saturating_mul(MAX_PRICE_FACTOR)
                || time_left.is_none_or(|left| 1.5 * needed <= left.as_secs_f64())
        };
        let is_allowed = |&(index, price): &(usize, u64)| {
            let PatternSize { tiles, entries, refused_under, .. } = self.sizes[index];
            tiles > self.tiles()
                && budget.max_bytes() > refused_under.max(entries)
                && price <= budget.max_expanded()
                && has_time(price)
        };
        priced.filter(is_allowed).rev().min_by_key(|&(_, price)| price)
    }

    /// Moves to larger patterns, if the searches so far and `forecast` more expansions pay for
    /// them. Returns how many expansions may follow before the next call.
    pub(super) fn upgrade(
        &mut self,
        puzzle: &SlidingPuzzle,
        mut forecast: u64,
        workers: &Workers,
        budget: &mut Budget<'_>,
    ) -> Result<u64, Limit> {
        while let Some((size, price)) = self.next(budget) {
            if self.account.affordable(forecast) < price {
                return Ok(price - self.account.balance());
            }
            match self.build(puzzle, size, workers, budget) {
                Ok(tables) => {
                    budget.release(self.table_bytes());
                    self.tables = Some(tables);
                    self.account.clear();
                    (self.spent_time, forecast) = (Duration::ZERO, 0);
                    budget.reserve_bytes(self.table_bytes())?;
                }
                Err(Error::Stopped(limit)) if limit != Limit::Memory => {
                    self.account.clear();
                    self.spent_time = Duration::ZERO;
                    return Err(limit);
                }
                Err(_) => self.sizes[size].refused_under = budget.max_bytes(),
            }
        }
        Ok(u64::MAX)
    }

    /// Drops the patterns, because they have left a search no memory. Returns whether there were
    /// any.
    pub(super) fn drop_tables(&mut self, budget: &mut Budget<'_>) -> bool {
        budget.release(self.table_bytes());
        let Some(tables) = self.tables.take() else { return false };
        self.sizes[tables.size].refused_under = budget.max_bytes();
        true
    }

    /// Builds or loads the tables of one size, and leaves nothing reserved.
    fn build(
        &self,
        puzzle: &SlidingPuzzle,
        size: usize,
        workers: &Workers,
        budget: &mut Budget<'_>,
    ) -> Result<Tables, Error> {
        let PatternSize { tiles, build_price, ref file, .. } = self.sizes[size];
        let builder = AdditivePatterns::builder(puzzle, &self.goal).max_tiles(tiles);
        let build = |budget: &mut Budget<'_>| {
            let sequences = (build_price / PRICE_PER_SEQUENCE) as usize;
            let sequences = sequences.min(budget.bytes_left() / 4 / BYTES_PER_SEQUENCE);
            let automaton = (puzzle.grid.len() <= MAX_CELLS)
                .then(|| slide_automaton(&puzzle.grid, sequences, budget))
                .transpose()?;
            let patterns = match file {
                Some(file) => file.load_or_build(&builder, workers, budget)?,
                None => builder.build_within(workers, budget)?,
            };
            Ok(Tables { size, patterns, automaton })
        };
        // The states and the depths of a pattern's sweep are not those of the problem.
        let began = Instant::now();
        let tables = budget.uncounted(build);
        budget.stats_mut().table_time += began.elapsed();
        tables
    }
}
