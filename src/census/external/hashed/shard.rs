//! One range of fingerprints, and the work of the thread that has it.

use super::buckets::Buckets;
use super::children::{Batch, Cache, Children};
use super::log::Log;
use super::record::{Fingerprint, fingerprint};
use super::seen::Seen;
use super::sort::{Sifting, Sorter, load_of};
use super::spool::Storage;
use super::threads::{StateFn, Tick};
use crate::FileError;
use crate::census::external::{Failure, Ledger, PartRecord};
use std::ops::ControlFlow::{Break, Continue};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

/// The sample has all states of the first layers, as long as they are at most this many in all.
const WHOLLY_SAMPLED: u64 = 1 << 16;
/// In later layers, the sample has the states whose fingerprints are multiples of this.
const SAMPLE_STEP: u128 = 16;
/// A thread reports its progress after each group of this many states.
const STATES_PER_REPORT: u64 = 64;

/// The states whose moves are tested.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tested {
    None,
    Sample,
    All,
}

/// Two checksums of the moves: from the states of the sample, and from all states. A later run
/// computes one of them again, to see whether the space has changed. The order of moves is ignored.
#[derive(Clone, Copy, Default)]
pub(super) struct Digests(pub(super) [u64; 2]);

impl Digests {
    /// Returns the digests of the layers that were expanded while a part was written.
    pub(super) fn of(record: &PartRecord) -> Self {
        Self([record.details[2], record.details[3]])
    }

    pub(super) fn add_to(mut self, record: &mut PartRecord) {
        self.add(Self::of(record));
        record.details[2..].copy_from_slice(&self.0);
    }

    /// Adds the moves of one state. `children` is the sum of their fingerprints' low halves.
    #[inline]
    fn add_state(&mut self, print: Fingerprint, children: u64, is_sampled: bool) {
        let digest = children.wrapping_mul((print >> 64) as u64 | 1);
        self.add(Self([if is_sampled { digest } else { 0 }, digest]));
    }

    #[inline]
    pub(super) fn add(&mut self, other: Self) {
        self.0 = [0, 1].map(|at| self.0[at].wrapping_add(other.0[at]));
    }
}

/// Returns whether a state is in the sample, given the number of states up to and in its layer.
#[inline]
fn is_sampled(print: Fingerprint, states: u64) -> bool {
    states <= WHOLLY_SAMPLED || print.is_multiple_of(SAMPLE_STEP)
}

/// What a shard has counted in its last piece of work.
#[derive(Default)]
pub(super) struct Tally {
    /// The states that it has added to the layer, or read again.
    pub(super) states: u64,
    pub(super) generated: u64,
    /// The size of its candidates, by [`load_of`].
    pub(super) load: u64,
    pub(super) digests: Digests,
}

pub(super) struct Shard<'a> {
    storage: &'a Storage<'a>,
    index: usize,
    pub(super) log: Log<'a>,
    seen: Seen<'a>,
    sorter: Sorter,
    batch: Batch,
    /// The buffer in which a state is turned into bytes.
    scratch: Vec<u8>,
    pub(super) tally: Tally,
    /// The state that `find` has found.
    pub(super) found: Option<Vec<u8>>,
}

impl<'a> Shard<'a> {
    pub(super) fn new(storage: &'a Storage<'a>, index: usize, ledger: &Ledger) -> Self {
        Self {
            storage,
            index,
            log: Log::new(storage, index, ledger),
            seen: Seen::new(storage),
            sorter: Sorter::default(),
            batch: Batch::default(),
            scratch: Vec::new(),
            tally: Tally::default(),
            found: None,
        }
    }

    /// Returns the memory that it holds outside the pool.
    pub(super) fn bytes(&self) -> usize {
        let buffers = self.sorter.bytes() + self.batch.bytes() + self.scratch.capacity();
        self.log.bytes() + self.seen.bytes() + buffers
    }

    /// Makes `starts` the candidates for the first layer.
    pub(super) fn seed(
        &mut self,
        starts: &[Vec<u8>],
        cache: &Cache,
        buckets: &mut Buckets<'a>,
    ) -> Result<(), Failure> {
        let mut children = Children::new(&self.storage.plan, cache, &mut self.batch, buckets);
        starts.iter().for_each(|start| _ = children.push(start));
        children.flush();
        children.check()
    }

    /// Puts the children of its states at `depth` into `buckets`. That is the last layer so far, and
    /// all layers together have this number of `states`.
    pub(super) fn expand(
        &mut self,
        (depth, states): (usize, u64),
        (cache, buckets): (&Cache, &mut Buckets<'a>),
        moves: &dyn StateFn,
        expanded: &AtomicU64,
        tick: &mut Tick<'_>,
    ) -> Result<(), Failure> {
        let mut children = Children::new(&self.storage.plan, cache, &mut self.batch, buckets);
        let (mut tally, mut done) = (Tally::default(), 0u64);
        self.log.read_layer(depth, &mut |state| {
            let mut sum = 0u64;
            moves(state, &mut self.scratch, &mut |child| {
                sum = sum.wrapping_add(children.push(child) as u64);
                tally.generated += 1;
            })?;
            children.check()?;
            let print = fingerprint(state);
            tally.digests.add_state(print, sum, is_sampled(print, states));
            done += 1;
            if done.is_multiple_of(STATES_PER_REPORT) {
                expanded.fetch_add(STATES_PER_REPORT, Relaxed);
            }
            Ok(Continue(tick(1)?))
        })?;
        self.tally = tally;
        children.flush();
        children.check()
    }

    /// Writes its share of the next layer: those of its candidates in `sources` that are new.
    pub(super) fn sift(
        &mut self,
        sources: &[Buckets<'_>],
        tick: &mut Tick<'_>,
    ) -> Result<(), Failure> {
        let Self { storage, sorter, seen, log, .. } = self;
        let mut sifting = Sifting { storage, sorter, seen, log };
        let ranges = sources[0].len();
        let each = ranges / storage.plan.all_shards;
        for bucket in self.index * each..(self.index + 1) * each {
            self.tally.load += load_of(sources, bucket);
            sifting.add_bucket(sources, (bucket, ranges), tick)?;
        }
        self.tally.states = log.close_layer()?;
        seen.finish_layer(tick)
    }

    /// Finds its first state at `depth` for which `function` emits `wanted`, or emits anything if
    /// that is `None`. `lowest` is the lowest shard that has found one, and those above it give up.
    pub(super) fn find(
        &mut self,
        depth: usize,
        (function, wanted): (&dyn StateFn, Option<&[u8]>),
        lowest: &AtomicUsize,
        tick: &mut Tick<'_>,
    ) -> Result<(), Failure> {
        self.found = None;
        self.log.read_layer(depth, &mut |state| {
            tick(1)?;
            let mut is_found = false;
            function(state, &mut self.scratch, &mut |emitted| {
                is_found |= wanted.is_none_or(|wanted| wanted == emitted);
            })?;
            if is_found {
                self.found = Some(state.to_vec());
                lowest.fetch_min(self.index, Relaxed);
            }
            Ok(if lowest.load(Relaxed) <= self.index { Break(()) } else { Continue(()) })
        })
    }

    /// Reads the layers of earlier runs, whose sizes are `counts`. It computes the digests of the
    /// first `expanded` of them. If the run `goes_on`, it also notes all their states as seen.
    pub(super) fn replay(
        &mut self,
        (counts, expanded): (&[u64], usize),
        (moves, tested): (&dyn StateFn, Tested),
        goes_on: bool,
        tick: &mut Tick<'_>,
    ) -> Result<(), Failure> {
        let (mut tally, mut states) = (Tally::default(), 0);
        for (depth, count) in counts.iter().enumerate() {
            states += count;
            let tested = if depth < expanded { tested } else { Tested::None };
            let mut previous = None;
            self.log.read_layer(depth, &mut |state| {
                let print = fingerprint(state);
                if previous.replace(print) >= Some(print) {
                    return Err(self.storage.failure(None, FileError::Damaged));
                }
                tally.states += 1;
                if goes_on {
                    self.seen.add(print)?;
                }
                let is_sampled = is_sampled(print, states);
                if tested == Tested::All || (tested == Tested::Sample && is_sampled) {
                    let mut sum = 0u64;
                    moves(state, &mut self.scratch, &mut |child| {
                        sum = sum.wrapping_add(fingerprint(child) as u64);
                    })?;
                    tally.digests.add_state(print, sum, is_sampled);
                }
                Ok(Continue(tick(1)?))
            })?;
            self.seen.finish_layer(tick)?;
        }
        self.tally = tally;
        Ok(())
    }
}
