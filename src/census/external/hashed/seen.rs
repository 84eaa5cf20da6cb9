//! The fingerprints of all states that one shard has found.
//!
//! They lie in sorted *runs*, as in a log-structured merge tree. Each layer adds a run, and runs of
//! about the same length are merged, so there are only a few. A Bloom filter clears most new states
//! without a look at any run. For the other candidates, a wide layer reads each run from end to end,
//! and a thin layer reads only a little of it.

use super::record::{Fingerprint, locate_within};
use super::sorted_run::{Candidate, SortedRun};
use super::spool::Storage;
use super::threads::Tick;
use crate::Limit;
use crate::census::external::Failure;
use smallvec::SmallVec;

/// The newest run is merged into the one before it, until that is at least this many times as long.
const MERGE_RATIO: u64 = 4;
/// The filter grows when it has fewer bits than this for each state.
const MIN_FILTER_BITS: u64 = 12;

/// A Bloom filter with all bits of a fingerprint in one word. The words are in the order of the
/// fingerprints, so sorted candidates pass through it without cache misses.
struct Filter {
    words: Vec<u64>,
    all_shards: usize,
}

impl Filter {
    /// Returns the word for a fingerprint, and the four bits in it.
    #[inline]
    fn locate(&mut self, print: Fingerprint) -> (&mut u64, u64) {
        let bit = |shift: u32| 1 << (print as u64 >> shift & 63);
        let word = locate_within(print, self.all_shards, self.words.len());
        (&mut self.words[word], bit(8) | bit(14) | bit(20) | bit(26))
    }

    #[inline]
    fn add(&mut self, print: Fingerprint) {
        let (word, bits) = self.locate(print);
        *word |= bits;
    }

    #[inline]
    fn may_contain(&mut self, print: Fingerprint) -> bool {
        let (word, bits) = self.locate(print);
        *word & bits == bits
    }
}

pub(super) struct Seen<'a> {
    storage: &'a Storage<'a>,
    /// The longest and oldest first.
    runs: Vec<SortedRun<'a>>,
    /// The run of the layer in progress.
    newest: SortedRun<'a>,
    filter: Filter,
    /// The indexes of the candidates that are not yet known to be old or new.
    doubtful: Vec<u32>,
    /// Room for two pieces of runs, and for what merging them gives.
    windows: [Vec<Fingerprint>; 3],
}

impl<'a> Seen<'a> {
    pub(super) fn new(storage: &'a Storage<'a>) -> Self {
        Self {
            storage,
            runs: Vec::new(),
            newest: SortedRun::new(storage),
            filter: Filter { words: vec![0], all_shards: storage.plan.all_shards },
            doubtful: Vec::new(),
            windows: Default::default(),
        }
    }

    /// Returns the memory that it holds outside the pool.
    pub(super) fn bytes(&self) -> usize {
        let windows: usize = self.windows.iter().map(Vec::capacity).sum();
        self.runs.iter().map(SortedRun::bytes).sum::<usize>()
            + size_of_val(&self.filter.words[..])
            + self.doubtful.capacity() * size_of::<u32>()
            + windows * size_of::<Fingerprint>()
    }

    /// Adds a state of the layer in progress. They must come in rising order.
    #[inline]
    pub(super) fn add(&mut self, print: Fingerprint) -> Result<(), Failure> {
        self.filter.add(print);
        self.newest.append(&[print])
    }

    /// Marks the candidates that are in an earlier layer. They must be distinct, in rising order.
    pub(super) fn mark_old(
        &mut self,
        candidates: &mut [Candidate],
        tick: &mut Tick<'_>,
    ) -> Result<(), Failure> {
        let Self { runs, filter, doubtful, windows: [window, ..], .. } = self;
        doubtful.clear();
        doubtful.reserve_exact(candidates.len());
        let indexes = 0..candidates.len() as u32;
        doubtful.extend(indexes.filter(|&at| filter.may_contain(candidates[at as usize].print)));
        // A candidate is in at most one run, so those that have lately held the most come first.
        // Among equals that is the newest, since most duplicates are of recent states.
        let mut runs = SmallVec::<[_; 16]>::from_iter(runs.iter_mut().rev());
        runs.sort_by_key(|run| std::cmp::Reverse(run.hits));
        for run in runs {
            let before = doubtful.len();
            run.mark_old(candidates, doubtful, window, tick)?;
            doubtful.retain(|&at| !candidates[at as usize].is_old);
            run.hits = run.hits / 2 + (before - doubtful.len());
        }
        Ok(())
    }

    /// Ends the layer in progress.
    pub(super) fn finish_layer(&mut self, tick: &mut Tick<'_>) -> Result<(), Failure> {
        if self.newest.len() == 0 {
            return Ok(());
        }
        let mut run = std::mem::replace(&mut self.newest, SortedRun::new(self.storage));
        while let Some(older) = self.runs.pop_if(|older| older.len() < MERGE_RATIO * run.len()) {
            run = older.merge(&run, &mut self.windows, tick)?;
        }
        self.runs.push(run);
        self.grow_filter(tick)
    }

    /// Makes a larger filter from the runs, if the old one is getting full and there is memory.
    fn grow_filter(&mut self, tick: &mut Tick<'_>) -> Result<(), Failure> {
        let states = self.runs.iter().map(SortedRun::len).sum::<u64>();
        let most = (self.storage.plan.filter_bytes / size_of::<u64>()) as u64;
        let wanted = states * MIN_FILTER_BITS / 64;
        if self.filter.words.len() as u64 >= wanted.min(most) {
            return Ok(());
        }
        let words = if 8 * wanted < most { 4 * wanted } else { most };
        self.filter.words = Vec::new();
        let words = bytemuck::allocation::try_zeroed_vec(words as usize);
        self.filter.words = words.map_err(|()| Limit::Memory)?;
        for run in &self.runs {
            let mut next = 0;
            while let piece @ [_, ..] = run.read(next, run.len(), &mut self.windows[0])? {
                piece.iter().for_each(|&print| self.filter.add(print));
                next += piece.len() as u64;
                tick(piece.len() / 16)?;
            }
        }
        Ok(())
    }
}
