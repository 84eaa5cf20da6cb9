//! The way of a child from the user's function to its bucket.
//!
//! Most duplicates are of states that were generated a short while ago. A cache of recent
//! fingerprints drops those, so that they never reach the disk. It may forget anything, since the
//! exact test comes later.

use super::buckets::Buckets;
use super::plan::Plan;
use super::record::{Fingerprint, fingerprint, locate, push_record};
use crate::Limit;
use crate::census::external::Failure;
use crate::engine::memory::os::{prefer_huge_pages, prefetch};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// The fingerprints in one set of the cache. They fill one line of the processor's cache.
const WAYS: usize = 4;
/// The cache grows until it has room for this many layers, of the size of the newest.
const CACHED_LAYERS: u64 = 8;
/// Children are looked up this many at a time, so that their cache misses overlap.
const BATCH: usize = 64;

type Set = [[AtomicU64; 2]; WAYS];

/// Fingerprints of states that are in some layer, or are candidates for the next.
///
/// Threads share it without locks. So an entry may get its two halves from two fingerprints, but
/// such a mixture is no more likely to match a new state than any other entry is.
#[derive(Default)]
pub(super) struct Cache {
    /// One more set than is used, so that the sets can begin at the start of a line.
    words: Vec<AtomicU64>,
}

impl Cache {
    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.words[..])
    }

    /// Makes the cache large enough for a layer of this `width`. Growing empties it.
    pub(super) fn fit(&mut self, width: u64, plan: &Plan) -> Result<(), Limit> {
        let wanted = width.max(64).saturating_mul(CACHED_LAYERS * size_of::<Fingerprint>() as u64);
        let most = plan.cache_bytes / size_of::<Set>() * size_of::<Set>();
        if (self.bytes() as u64) < wanted.min(most as u64) {
            let bytes = wanted.saturating_mul(2).min(most as u64) as usize;
            self.words = Vec::new();
            let words = bytemuck::allocation::try_zeroed_vec(bytes / size_of::<u64>());
            self.words = words.map_err(|()| Limit::Memory)?;
            prefer_huge_pages(&mut self.words, false);
        }
        Ok(())
    }

    fn sets(&self) -> &[Set] {
        let skipped = self.words.as_ptr().addr().wrapping_neg() % size_of::<Set>();
        self.words[skipped / size_of::<u64>()..].as_chunks().0.as_chunks().0
    }
}

#[inline]
fn set_of(sets: &[Set], print: Fingerprint) -> &Set {
    &sets[locate(print << 64, sets.len()).0]
}

/// Adds `print` to its set in place of the oldest entry, unless it is there. Returns whether it is new.
#[inline]
fn insert(set: &Set, print: Fingerprint) -> bool {
    let halves = [print as u64, (print >> 64) as u64];
    let matches = |[low, high]: &[AtomicU64; 2]| {
        (low.load(Relaxed) ^ halves[0]) | (high.load(Relaxed) ^ halves[1]) == 0
    };
    if set.iter().fold(false, |is_found, entry| is_found | matches(entry)) {
        return false;
    }
    for half in 0..2 {
        (1..WAYS).for_each(|way| set[way - 1][half].store(set[way][half].load(Relaxed), Relaxed));
        set[WAYS - 1][half].store(halves[half], Relaxed);
    }
    true
}

/// The buffers of one thread's [`Children`], which are kept from one layer to the next.
#[derive(Default)]
pub(super) struct Batch {
    records: Vec<u8>,
    /// The fingerprint of each record, and where the record ends.
    entries: Vec<(Fingerprint, usize)>,
}

impl Batch {
    pub(super) fn bytes(&self) -> usize {
        self.records.capacity() + self.entries.capacity() * size_of::<(Fingerprint, usize)>()
    }
}

/// Takes the children that one thread generates.
pub(super) struct Children<'c, 'a> {
    plan: &'c Plan,
    sets: &'c [Set],
    batch: &'c mut Batch,
    buckets: &'c mut Buckets<'a>,
    /// A user's function cannot be stopped while it emits, so a failure waits here.
    failure: Option<Failure>,
}

impl<'c, 'a> Children<'c, 'a> {
    pub(super) fn new(
        plan: &'c Plan,
        cache: &'c Cache,
        batch: &'c mut Batch,
        buckets: &'c mut Buckets<'a>,
    ) -> Self {
        Self { plan, sets: cache.sets(), batch, buckets, failure: None }
    }

    /// Takes one child, and returns its fingerprint.
    #[inline]
    pub(super) fn push(&mut self, child: &[u8]) -> Fingerprint {
        let print = fingerprint(child);
        if child.len() > self.plan.state_bytes {
            self.failure.get_or_insert_with(|| self.plan.too_large(child.len()));
            return print;
        }
        prefetch(set_of(self.sets, print));
        let Batch { records, entries } = &mut *self.batch;
        push_record(records, child);
        entries.push((print, records.len()));
        if entries.len() == BATCH || records.len() >= self.plan.page_bytes {
            self.flush();
        }
        print
    }

    /// Moves the children that the cache does not know to their buckets.
    pub(super) fn flush(&mut self) {
        let Batch { records, entries } = &mut *self.batch;
        let mut start = 0;
        for (print, end) in entries.drain(..) {
            let record = &records[std::mem::replace(&mut start, end)..end];
            if insert(set_of(self.sets, print), print) && self.failure.is_none() {
                let bucket = locate(print, self.buckets.len()).0;
                self.failure = self.buckets.push(bucket, record).err();
            }
        }
        records.clear();
    }

    /// Fails if some child could not be stored.
    #[inline]
    pub(super) fn check(&mut self) -> Result<(), Failure> {
        self.failure.take().map_or(Ok(()), Err)
    }
}
