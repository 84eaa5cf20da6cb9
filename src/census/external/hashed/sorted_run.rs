//! A sorted run: fingerprints in rising order, in a spool.
//!
//! A few of them stay in memory as *fences*. Fingerprints are spread evenly, so interpolation
//! between two fences tells where a candidate would lie, and one short read mostly settles it.
//! Candidates that lie close together share their reads.

use super::record::{Fingerprint, locate};
use super::spool::{Spool, Storage, first_items};
use super::threads::Tick;
use crate::census::external::Failure;

const PRINT_BYTES: u64 = size_of::<Fingerprint>() as u64;
/// A look-up reads this many fingerprints on each side of the place that it has estimated.
const MARGIN: u64 = 32;
/// Skipping fewer fingerprints than this takes longer than reading them.
const MIN_SKIPPED: u64 = 512;
/// The least distance between two fences. Closer ones would save no reading.
const MIN_FENCE_STEP: u64 = 32;
/// The fences of a run take at most a page divided by this.
const FENCE_SHARE: usize = 4;

/// A state that may be new.
#[derive(Clone, Copy, Default)]
pub(super) struct Candidate {
    pub(super) print: Fingerprint,
    /// Where its record begins and ends in the sorter's memory.
    pub(super) record: [u32; 2],
    pub(super) is_old: bool,
}

/// An index of a run, and about where in the shard's range the fingerprints there lie.
#[derive(Clone, Copy)]
struct Bound {
    index: u64,
    place: f64,
}

pub(super) struct SortedRun<'a> {
    storage: &'a Storage<'a>,
    spool: Spool<'a>,
    len: u64,
    /// Fence i is the high half of the place of the fingerprint at `(i + 1) * fence_step`.
    fences: Vec<u32>,
    fence_step: u64,
    /// The number of candidates that it has held, with more weight on the latest look-ups.
    pub(super) hits: usize,
}

impl<'a> SortedRun<'a> {
    pub(super) fn new(storage: &'a Storage<'a>) -> Self {
        let spool = Spool::new(storage);
        Self { storage, spool, len: 0, fences: Vec::new(), fence_step: MIN_FENCE_STEP, hits: 0 }
    }

    pub(super) fn len(&self) -> u64 {
        self.len
    }

    /// Returns the memory that it holds outside the pool.
    pub(super) fn bytes(&self) -> usize {
        self.spool.bytes() + self.fences.capacity() * size_of::<u32>()
    }

    /// Returns the number of fingerprints in a page.
    fn page_len(&self) -> u64 {
        self.storage.plan.page_bytes as u64 / PRINT_BYTES
    }

    /// Returns how far through the shard's range a fingerprint lies, from 0 to 2⁶⁴.
    fn place(&self, print: Fingerprint) -> u64 {
        locate(print, self.storage.plan.all_shards).1
    }

    /// Adds fingerprints that are greater than all before, in rising order.
    #[inline]
    pub(super) fn append(&mut self, prints: &[Fingerprint]) -> Result<(), Failure> {
        let first = self.len;
        self.len += prints.len() as u64;
        while self.next_fence() < self.len {
            self.add_fence(prints[(self.next_fence() - first) as usize]);
        }
        self.spool.append(bytemuck::cast_slice(prints))
    }

    /// Returns the index of the fingerprint that will give the next fence.
    #[inline]
    fn next_fence(&self) -> u64 {
        (self.fences.len() as u64 + 1) * self.fence_step
    }

    /// Adds a fence. If that fills their memory, every other one is dropped.
    fn add_fence(&mut self, print: Fingerprint) {
        self.fences.push((self.place(print) >> 32) as u32);
        if size_of_val(&self.fences[..]) >= self.storage.plan.page_bytes / FENCE_SHARE {
            let mut is_kept = [false, true].into_iter().cycle();
            self.fences.retain(|_| is_kept.next() == Some(true));
            self.fence_step *= 2;
        }
    }

    /// Reads the fingerprints from `start` up to `end`, or as many of them as fit a page.
    pub(super) fn read<'w>(
        &self,
        start: u64,
        end: u64,
        window: &'w mut Vec<Fingerprint>,
    ) -> Result<&'w [Fingerprint], Failure> {
        let window = first_items(window, (end - start).min(self.page_len()) as usize);
        self.spool.read(start * PRINT_BYTES, bytemuck::cast_slice_mut(window))?;
        Ok(window)
    }

    /// Returns one run with the fingerprints of both. `windows` is room to work in.
    pub(super) fn merge(
        &self,
        other: &Self,
        windows: &mut [Vec<Fingerprint>; 3],
        tick: &mut Tick<'_>,
    ) -> Result<Self, Failure> {
        let [left_window, right_window, output] = windows;
        let mut merged = Self { hits: self.hits + other.hits, ..Self::new(self.storage) };
        // For each run, the fingerprints that are read and not yet merged, and the next to read.
        let (mut left, mut left_next): (&[Fingerprint], _) = (&[], 0);
        let (mut right, mut right_next): (&[Fingerprint], _) = (&[], 0);
        loop {
            if left.is_empty() {
                left = self.read(left_next, self.len, left_window)?;
                left_next += left.len() as u64;
            }
            if right.is_empty() {
                right = other.read(right_next, other.len, right_window)?;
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
            merged.append(piece)?;
            tick(piece.len() / 16)?;
        }
    }

    /// Returns the nearest fences around `print`, or the ends of the run. If the run holds it, its
    /// index is at least the first and below the second.
    fn fences_around(&self, print: Fingerprint) -> (Bound, Bound) {
        let key = (self.place(print) >> 32) as u32;
        let below = self.fences.partition_point(|&fence| fence < key);
        let above = below + self.fences[below..].iter().take_while(|&&fence| fence == key).count();
        let bound = |at: usize| {
            let place = (u64::from(*self.fences.get(at)?) << 32) as f64;
            Some(Bound { index: (at as u64 + 1) * self.fence_step, place })
        };
        (
            below.checked_sub(1).and_then(bound).unwrap_or(Bound { index: 0, place: 0.0 }),
            bound(above).unwrap_or(Bound { index: self.len, place: u64::MAX as f64 }),
        )
    }

    /// Marks those of the `doubtful` candidates that it holds. They must come in rising order.
    pub(super) fn mark_old(
        &self,
        candidates: &mut [Candidate],
        mut doubtful: &[u32],
        window: &mut Vec<Fingerprint>,
        tick: &mut Tick<'_>,
    ) -> Result<(), Failure> {
        let margin = MARGIN.min(self.page_len() / 2);
        let place = |print| self.place(print) as f64;
        // The reads so far have shown that the first doubtful candidate lies between these.
        let (mut read_low, mut read_high) = (Bound { index: 0, place: 0.0 }, None);
        while let (Some(&first), Some(&last)) = (doubtful.first(), doubtful.last()) {
            let [first, last] = [first, last].map(|at| candidates[at as usize].print);
            let (low, high) = self.fences_around(first);
            let low = if low.index > read_low.index { low } else { read_low };
            let high = read_high.unwrap_or(high);
            if low.index >= high.index {
                (doubtful, read_high) = (&doubtful[1..], None);
                continue;
            }
            let density = (high.index - low.index) as f64 / (high.place - low.place).max(1.0);
            let near = low.index.saturating_add(((place(first) - low.place) * density) as u64);
            let near = near.min(high.index - 1);
            let to_last = ((place(last) - place(first)) / u64::MAX as f64 * self.len as f64) as u64;
            let ahead = if to_last < MIN_SKIPPED * doubtful.len() as u64 { to_last } else { 0 };
            let start = near.saturating_sub(margin).max(low.index);
            let end = ((near + margin).min(high.index) + ahead).min(self.len);
            let prints = self.read(start, end, window)?;
            tick(1 + prints.len() / 64)?;

            let (least, greatest) = (prints[0], prints[prints.len() - 1]);
            if first < least && start > low.index {
                read_high = Some(Bound { index: start, place: place(least) });
                continue;
            }
            let here = doubtful.partition_point(|&at| candidates[at as usize].print <= greatest);
            let mut finder = Finder::new(prints);
            for &at in &doubtful[..here] {
                let candidate = &mut candidates[at as usize];
                candidate.is_old = finder.contains(candidate.print);
            }
            read_low = Bound { index: start + prints.len() as u64, place: place(greatest) };
            if here > 0 {
                (doubtful, read_high) = (&doubtful[here..], None);
            }
        }
        Ok(())
    }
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
