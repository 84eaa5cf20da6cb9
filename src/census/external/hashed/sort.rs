//! Turns the buckets of one shard into its share of a layer.
//!
//! It loads one bucket at a time, sorts it by fingerprint, and drops duplicates and old states. A
//! bucket that is too large for the memory is first cut into smaller ones.

use super::buckets::Buckets;
use super::log::Log;
use super::record::{Records, fingerprint, locate_within};
use super::seen::Seen;
use super::sorted_run::Candidate;
use super::spool::{Storage, first_items};
use super::threads::Tick;
use crate::Limit;
use crate::census::external::Failure;

/// The memory for sorting one record, beside the record itself.
const CANDIDATE_BYTES: u64 = 2 * (size_of::<Candidate>() + size_of::<u32>()) as u64;

#[derive(Default)]
pub(super) struct Sorter {
    records: Vec<u8>,
    unsorted: Vec<Candidate>,
    sorted: Vec<Candidate>,
    bin_ends: Vec<u32>,
}

/// The work of one shard on one layer.
pub(super) struct Sifting<'s, 'a> {
    pub(super) storage: &'a Storage<'a>,
    pub(super) sorter: &'s mut Sorter,
    pub(super) seen: &'s mut Seen<'a>,
    pub(super) log: &'s mut Log<'a>,
}

/// Returns half of the memory that sorting a bucket may take, in all `sources` together. One half
/// is for the records and one for the candidates, and this is the greater.
pub(super) fn load_of(sources: &[Buckets<'_>], bucket: usize) -> u64 {
    let sizes = sources.iter().map(|source| source.size(bucket));
    let (bytes, records) =
        sizes.fold((0, 0), |sum, size| (sum.0 + size.bytes, sum.1 + size.records));
    bytes.max(records * CANDIDATE_BYTES)
}

impl<'a> Sifting<'_, 'a> {
    /// Adds the new states in one bucket of all `sources` to the layer. The bucket is one of `ranges`
    /// equal ranges of fingerprints.
    pub(super) fn add_bucket(
        &mut self,
        sources: &[Buckets<'_>],
        (bucket, ranges): (usize, usize),
        tick: &mut Tick<'_>,
    ) -> Result<(), Failure> {
        let load = load_of(sources, bucket);
        if load > self.storage.plan.sort_bytes as u64 / 2 {
            let smaller = [self.cut(sources, (bucket, ranges), load, tick)?];
            let ranges = ranges.checked_mul(smaller[0].len()).ok_or(Limit::Memory)?;
            return (0..smaller[0].len())
                .try_for_each(|bucket| self.add_bucket(&smaller, (bucket, ranges), tick));
        }
        if load == 0 {
            return Ok(());
        }
        let (records, candidates) = self.sorter.sort(sources, bucket, ranges)?;
        tick(candidates.len())?;
        self.seen.mark_old(candidates, tick)?;
        for &Candidate { print, record: [start, end], is_old } in &*candidates {
            if !is_old {
                self.seen.add(print)?;
                self.log.push(&records[start as usize..end as usize])?;
            }
        }
        Ok(())
    }

    /// Cuts a bucket into smaller ones. Their buffers take the place of the sorter's memory.
    fn cut(
        &mut self,
        sources: &[Buckets<'_>],
        (bucket, ranges): (usize, usize),
        load: u64,
        tick: &mut Tick<'_>,
    ) -> Result<Buckets<'a>, Failure> {
        *self.sorter = Sorter::default();
        let count = self.storage.plan.buckets_for(load, 1);
        let mut smaller = Buckets::new(self.storage);
        smaller.reset(count);
        // No cut separates the copies of one state. But once it has a bucket to itself, they follow
        // each other there, and all but the first are dropped.
        let mut last_prints = vec![None; count];
        let mut distribute = |block: &mut Vec<u8>| {
            let mut records = Records(block);
            while let (before, Some(state)) = (records.0, records.next()) {
                let print = fingerprint(state);
                let index = locate_within(print, ranges, count);
                if last_prints[index].replace(print) != Some(print) {
                    smaller.push(index, &before[..before.len() - records.0.len()])?;
                }
            }
            tick(block.len() / 64)?;
            block.clear();
            Ok(())
        };
        let block = &mut Vec::new();
        sources.iter().try_for_each(|source| source.read(bucket, block, &mut distribute))?;
        smaller.free_buffers().map(|()| smaller)
    }
}

impl Sorter {
    pub(super) fn bytes(&self) -> usize {
        self.records.capacity()
            + (self.unsorted.capacity() + self.sorted.capacity()) * size_of::<Candidate>()
            + self.bin_ends.capacity() * size_of::<u32>()
    }

    /// Loads a bucket. Returns its records, and its distinct states in rising order of fingerprint.
    fn sort(
        &mut self,
        sources: &[Buckets<'_>],
        bucket: usize,
        ranges: usize,
    ) -> Result<(&[u8], &mut [Candidate]), Failure> {
        let sizes = || sources.iter().map(|source| source.size(bucket));
        self.records.clear();
        self.records.reserve_exact(sizes().map(|size| size.bytes as usize).sum());
        for source in sources {
            source.read(bucket, &mut self.records, &mut |_| Ok(()))?;
        }

        // Fingerprints are spread evenly, so one pass of a counting sort leaves little to do.
        let len = sizes().map(|size| size.records as usize).sum();
        let bin_of = |print| locate_within(print, ranges, len);
        let unsorted = first_items(&mut self.unsorted, len);
        let bin_ends = first_items(&mut self.bin_ends, len);
        bin_ends.fill(0);
        let (mut records, mut start) = (Records(&self.records), 0);
        for candidate in &mut *unsorted {
            let print = fingerprint(records.next().unwrap_or_default());
            let end = (self.records.len() - records.0.len()) as u32;
            *candidate = Candidate { print, record: [start, end], is_old: false };
            bin_ends[bin_of(print)] += 1;
            start = end;
        }
        let mut total = 0;
        bin_ends.iter_mut().for_each(|end| total += std::mem::replace(end, total));
        let sorted = first_items(&mut self.sorted, len);
        for candidate in &*unsorted {
            let end = &mut bin_ends[bin_of(candidate.print)];
            sorted[*end as usize] = *candidate;
            *end += 1;
        }

        // An insertion sort finishes the work. It drops duplicates, so it stays quick if they are many.
        let mut kept = 0;
        for index in 0..len {
            let candidate = sorted[index];
            let greater = sorted[..kept].iter().rev().take_while(|it| it.print > candidate.print);
            let place = kept - greater.count();
            if place == 0 || sorted[place - 1].print != candidate.print {
                (place..kept).rev().for_each(|at| sorted[at + 1] = sorted[at]);
                sorted[place] = candidate;
                kept += 1;
            }
        }
        Ok((&self.records, &mut sorted[..kept]))
    }
}
