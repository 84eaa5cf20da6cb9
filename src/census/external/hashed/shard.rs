//! One range of fingerprints, and the work of the thread that has it.

use super::buckets::Buckets;
use super::children::{Batch, Cache, Children};
use super::digests::Digests;
use super::log::Log;
use super::record::fingerprint;
use super::seen::Seen;
use super::sort::{Sifting, Sorter, load_of};
use super::spool::Storage;
use super::threads::{StateFn, Tick};
use crate::FileError;
use crate::census::external::{Failure, Ledger};
use std::ops::ControlFlow::{Break, Continue};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

/// A thread reports its progress after each group of this many states.
const STATES_PER_REPORT: u64 = 64;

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
            tally.digests.add_state(fingerprint(state), sum, states);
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
    /// first `tested_layers`. If the run `goes_on`, it also notes all their states as seen.
    pub(super) fn replay(
        &mut self,
        counts: &[u64],
        tested_layers: usize,
        moves: &dyn StateFn,
        goes_on: bool,
        tick: &mut Tick<'_>,
    ) -> Result<(), Failure> {
        let (mut tally, mut states) = (Tally::default(), 0);
        for (depth, count) in counts.iter().enumerate() {
            states += count;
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
                if depth < tested_layers {
                    let mut sum = 0u64;
                    moves(state, &mut self.scratch, &mut |child| {
                        sum = sum.wrapping_add(fingerprint(child) as u64);
                    })?;
                    tally.digests.add_state(print, sum, states);
                }
                Ok(Continue(tick(1)?))
            })?;
            self.seen.finish_layer(tick)?;
        }
        self.tally = tally;
        Ok(())
    }
}
