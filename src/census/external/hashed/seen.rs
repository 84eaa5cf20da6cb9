//! The fingerprints of all states that one shard has found.
//!
//! They lie in sorted *runs*, as in a log-structured merge tree. Each layer adds a run, and runs of
//! about the same length are merged, so there are only a few. A Bloom filter clears most new states
//! without a look at any run. The other candidates are looked up by interpolation, since
//! fingerprints are spread evenly. So a wide layer reads each run from end to end, and a thin layer
//! reads only a little of it.

use super::record::{Fingerprint, locate, locate_within};
use super::spool::{Spool, Storage, first_items};
use super::threads::Tick;
use crate::Limit;
use crate::census::external::Failure;

/// The size of a fingerprint in a run.
const PRINT_BYTES: u64 = size_of::<Fingerprint>() as u64;
/// The newest run is merged into the one before it, until that is at least this many times as long.
const MERGE_RATIO: u64 = 4;
/// A look-up reads this many fingerprints on each side of the place that it has estimated.
const MARGIN: u64 = 32;
/// Skipping fewer fingerprints than this takes longer than reading them.
const MIN_SKIPPED: u64 = 512;
/// The filter grows when it has fewer bits than this for each state.
const MIN_FILTER_BITS: u64 = 12;

/// A state that may be new.
#[derive(Clone, Copy, Default)]
pub(super) struct Candidate {
    pub(super) print: Fingerprint,
    /// Where its record begins and ends in the sorter's memory.
    pub(super) record: [u32; 2],
    pub(super) is_old: bool,
}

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
    runs: Vec<Spool<'a>>,
    /// The run of the layer in progress.
    newest: Spool<'a>,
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
            newest: Spool::new(storage),
            filter: Filter { words: vec![0], all_shards: storage.plan.all_shards },
            doubtful: Vec::new(),
            windows: Default::default(),
        }
    }

    /// Returns the memory that it holds outside the pool.
    pub(super) fn bytes(&self) -> usize {
        let windows: usize = self.windows.iter().map(Vec::capacity).sum();
        self.runs.iter().map(Spool::bytes).sum::<usize>()
            + size_of_val(&self.filter.words[..])
            + self.doubtful.capacity() * size_of::<u32>()
            + windows * size_of::<Fingerprint>()
    }

    /// Adds a state of the layer in progress. They must come in rising order.
    #[inline]
    pub(super) fn add(&mut self, print: Fingerprint) -> Result<(), Failure> {
        self.filter.add(print);
        self.newest.append(&print.to_ne_bytes())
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
        // Most duplicates are of recent states, so the newest run comes first.
        for run in runs.iter().rev() {
            if doubtful.is_empty() {
                break;
            }
            look_up(Run { spool: run, storage: self.storage }, candidates, doubtful, window, tick)?;
            doubtful.retain(|&at| !candidates[at as usize].is_old);
        }
        Ok(())
    }

    /// Ends the layer in progress.
    pub(super) fn finish_layer(&mut self, tick: &mut Tick<'_>) -> Result<(), Failure> {
        if self.newest.len() == 0 {
            return Ok(());
        }
        let mut run = std::mem::replace(&mut self.newest, Spool::new(self.storage));
        while let Some(older) = self.runs.pop_if(|older| older.len() < MERGE_RATIO * run.len()) {
            run = self.merge([&older, &run], tick)?;
        }
        self.runs.push(run);
        self.grow_filter(tick)
    }

    fn merge(&mut self, runs: [&Spool<'a>; 2], tick: &mut Tick<'_>) -> Result<Spool<'a>, Failure> {
        let [a, b] = runs.map(|spool| Run { spool, storage: self.storage });
        let [a_window, b_window, output] = &mut self.windows;
        let mut merged = Spool::new(self.storage);
        // For each run, the fingerprints that are read and not yet merged, and the next to read.
        let (mut left, mut left_next): (&[Fingerprint], _) = (&[], 0);
        let (mut right, mut right_next): (&[Fingerprint], _) = (&[], 0);
        loop {
            if left.is_empty() {
                left = a.read(left_next, a.len(), a_window)?;
                left_next += left.len() as u64;
            }
            if right.is_empty() {
                right = b.read(right_next, b.len(), b_window)?;
                right_next += right.len() as u64;
            }
            let piece = match (left.is_empty(), right.is_empty()) {
                (true, true) => return Ok(merged),
                (true, false) => std::mem::take(&mut right),
                (false, true) => std::mem::take(&mut left),
                (false, false) => {
                    let output = first_items(output, left.len() + right.len());
                    let (mut i, mut j) = (0, 0);
                    while let (Some(&x), Some(&y)) = (left.get(i), right.get(j)) {
                        output[i + j] = x.min(y);
                        (i, j) = (i + usize::from(x < y), j + usize::from(x >= y));
                    }
                    (left, right) = (&left[i..], &right[j..]);
                    &output[..i + j]
                }
            };
            merged.append(bytemuck::cast_slice(piece))?;
            tick(piece.len() / 16)?;
        }
    }

    /// Makes a larger filter from the runs, if the old one is getting full and there is memory.
    fn grow_filter(&mut self, tick: &mut Tick<'_>) -> Result<(), Failure> {
        let states = self.runs.iter().map(Spool::len).sum::<u64>() / PRINT_BYTES;
        let most = (self.storage.plan.filter_bytes / size_of::<u64>()) as u64;
        let wanted = states * MIN_FILTER_BITS / 64;
        if self.filter.words.len() as u64 >= wanted.min(most) {
            return Ok(());
        }
        let words = if 8 * wanted < most { 4 * wanted } else { most };
        self.filter.words = Vec::new();
        let words = bytemuck::allocation::try_zeroed_vec(words as usize);
        self.filter.words = words.map_err(|()| Limit::Memory)?;
        for spool in &self.runs {
            let (run, mut next) = (Run { spool, storage: self.storage }, 0);
            while let piece @ [_, ..] = run.read(next, run.len(), &mut self.windows[0])? {
                piece.iter().for_each(|&print| self.filter.add(print));
                next += piece.len() as u64;
                tick(piece.len() / 16)?;
            }
        }
        Ok(())
    }
}

/// A spool of fingerprints in rising order.
#[derive(Clone, Copy)]
struct Run<'r> {
    spool: &'r Spool<'r>,
    storage: &'r Storage<'r>,
}

impl Run<'_> {
    fn len(self) -> u64 {
        self.spool.len() / PRINT_BYTES
    }

    /// Returns the number of fingerprints in a page.
    fn page_len(self) -> u64 {
        self.storage.plan.page_bytes as u64 / PRINT_BYTES
    }

    /// Reads the fingerprints from `start` up to `end`, or as many of them as fit a page.
    fn read(
        self,
        start: u64,
        end: u64,
        window: &mut Vec<Fingerprint>,
    ) -> Result<&[Fingerprint], Failure> {
        let window = first_items(window, (end - start).min(self.page_len()) as usize);
        self.spool.read(start * PRINT_BYTES, bytemuck::cast_slice_mut(window))?;
        Ok(window)
    }

    /// Returns how far through the shard's range a fingerprint lies, from 0 to 2⁶⁴.
    fn place(self, print: Fingerprint) -> f64 {
        locate(print, self.storage.plan.all_shards).1 as f64
    }
}

/// Marks those of the `doubtful` candidates that `run` holds.
fn look_up(
    run: Run<'_>,
    candidates: &mut [Candidate],
    mut doubtful: &[u32],
    window: &mut Vec<Fingerprint>,
    tick: &mut Tick<'_>,
) -> Result<(), Failure> {
    let margin = MARGIN.min(run.page_len() / 2);
    // The next candidate lies between two indexes of the run. Each comes with its place in the range.
    let whole = (run.len(), u64::MAX as f64);
    let (mut low, mut high) = ((0, 0.0), whole);
    while let (Some(&first), Some(&last)) = (doubtful.first(), doubtful.last()) {
        if low.0 == high.0 {
            (doubtful, high) = (&doubtful[1..], whole);
            continue;
        }
        let [first, last] = [first, last].map(|at| candidates[at as usize].print);
        let density = (high.0 - low.0) as f64 / (high.1 - low.1).max(1.0);
        let estimate = |print| low.0.saturating_add(((run.place(print) - low.1) * density) as u64);
        let [near, far] = [first, last].map(|print| estimate(print).min(high.0 - 1));
        let is_dense = far - near < MIN_SKIPPED * doubtful.len() as u64;
        let start = near.saturating_sub(margin).max(low.0);
        let end = (if is_dense { far } else { near } + margin).min(high.0);
        let prints = run.read(start, end, window)?;
        tick(1 + prints.len() / 64)?;
        let (least, greatest) = (prints[0], prints[prints.len() - 1]);
        if first < least && start > low.0 {
            high = (start, run.place(least));
            continue;
        }
        let here = doubtful.partition_point(|&at| candidates[at as usize].print <= greatest);
        let mut finder = Finder::new(prints);
        for &at in &doubtful[..here] {
            let candidate = &mut candidates[at as usize];
            candidate.is_old = finder.contains(candidate.print);
        }
        low = (start + prints.len() as u64, run.place(greatest));
        if here > 0 {
            (doubtful, high) = (&doubtful[here..], whole);
        }
    }
    Ok(())
}

/// Looks for fingerprints in a piece of a run. They must come in rising order, and none may be
/// greater than the last of the piece.
struct Finder<'p> {
    /// The part of the piece that is still to be searched. It is never empty.
    prints: &'p [Fingerprint],
    /// The fingerprints for each step of their high half, times 2⁶⁴.
    density: u64,
}

impl<'p> Finder<'p> {
    fn new(prints: &'p [Fingerprint]) -> Self {
        let span = ((prints[prints.len() - 1] - prints[0]) >> 64) as u64;
        Self { prints, density: (u64::MAX / span.max(1)).saturating_mul(prints.len() as u64) }
    }

    /// The estimate is off by only a few places, so a walk from there beats a binary search.
    #[inline]
    fn contains(&mut self, print: Fingerprint) -> bool {
        let distance = print.saturating_sub(self.prints[0]) >> 64;
        let estimate = (distance * u128::from(self.density)) >> 64;
        let mut at = estimate.min(self.prints.len() as u128 - 1) as usize;
        while at > 0 && self.prints[at] > print {
            at -= 1;
        }
        while self.prints[at] < print {
            at += 1;
        }
        self.prints = &self.prints[at..];
        self.prints[0] == print
    }
}
