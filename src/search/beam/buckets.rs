//! The children of one step, sorted by their estimates only as far as they are taken.
//!
//! This is a bucket sort. Estimates near the lowest get a bucket each, and so need no comparison.
//! Higher ones share buckets that grow wider, as the gaps between floats do. A beam takes only the
//! first few buckets, so the others are never sorted.
//!
//! Once the first buckets hold a *quota* of candidates, any child that would come after those is
//! dropped on arrival. The quota is a guess, since nobody knows yet how many are duplicates. If the
//! buckets then run out, the beam makes the children again.

use crate::Limit;
use crate::engine::bits::{mask, ones};
use crate::engine::budget::Budget;
use crate::engine::graph::StateId;
use std::mem::needs_drop;
use std::ops::ControlFlow;

/// Each doubling of the distance from the base has 2 to this power buckets.
const PRECISION_BITS: u32 = 4;
/// The base lies this far below the lowest of the first estimates, since later ones may be lower.
const MARGIN: u64 = 4;
/// A longer bucket is split into buckets again, which is quicker than a sort and heeds the limits.
const MAX_SORTED: usize = 1024;
/// Buckets keep their memory between steps, unless it is this many times what a step has needed.
const MAX_SLACK: usize = 8;

/// A child that the beam may keep.
pub(super) struct Candidate<T> {
    pub(super) estimate: u64,
    /// The parent's turn in the front, until the child is admitted or is a goal. Then it is its id.
    pub(super) parent: StateId,
    pub(super) child: T,
}

/// Receives candidates in rising order of their estimates, some at a time.
pub(super) type Sink<'a, T> =
    dyn FnMut(&mut Vec<Candidate<T>>, &mut Budget<'_>) -> Result<ControlFlow<()>, Limit> + 'a;

pub(super) struct Buckets<T> {
    buckets: Vec<Vec<Candidate<T>>>,
    /// The indexes of the buckets that are not empty.
    used: Vec<u16>,
    /// The highest estimate in the first bucket.
    base: u64,
    len: usize,
    quota: usize,
    /// The length at which the cutoff is lowered next.
    due: usize,
    /// Once it is set, children with this estimate or a higher one are dropped.
    cutoff: Option<u64>,
}

#[inline(always)]
fn bucket_index(estimate: u64, base: u64) -> usize {
    let offset = estimate.saturating_sub(base);
    let shift = (offset | 1 << PRECISION_BITS).ilog2() - PRECISION_BITS;
    ((shift as usize) << PRECISION_BITS) + (offset >> shift) as usize
}

/// Returns the highest estimate in the bucket with this index.
fn bucket_top(index: usize, base: u64) -> u64 {
    let shift = (index >> PRECISION_BITS).saturating_sub(1);
    let least = ((index - (shift << PRECISION_BITS)) as u64) << shift;
    base.saturating_add(least + ((1 << shift) - 1))
}

impl<T: Clone> Buckets<T> {
    pub(super) fn new() -> Self {
        Self {
            buckets: Vec::new(),
            used: Vec::new(),
            base: 0,
            len: 0,
            quota: usize::MAX,
            due: usize::MAX,
            cutoff: None,
        }
    }

    /// Begins a step, in which only the first `quota` candidates are sure to be held.
    pub(super) fn begin(&mut self, quota: usize) {
        (self.len, self.quota, self.due, self.cutoff) = (0, quota, quota, None);
    }

    pub(super) fn cutoff(&self) -> Option<u64> {
        self.cutoff
    }

    /// Takes `children`, which have these estimates and parents. Returns how many it has added.
    #[inline]
    pub(super) fn extend(
        &mut self,
        estimates: &[u64],
        parents: &[StateId],
        children: &mut Vec<T>,
        budget: &mut Budget<'_>,
    ) -> Result<usize, Limit> {
        if self.used.is_empty() {
            self.base = estimates.iter().min().map_or(0, |least| least.saturating_sub(MARGIN));
        }
        let (base, mut children, mut added) = (self.base, children.drain(..), 0);
        for (piece, first) in estimates.chunks(64).zip((0..).step_by(64)) {
            // No branch depends on one estimate.
            let wanted = match self.cutoff {
                Some(cutoff) => mask(piece.iter().map(|&estimate| estimate < cutoff)),
                None => u64::MAX >> (64 - piece.len()),
            };
            for index in ones(wanted).map(|at| first + at) {
                let child = if needs_drop::<T>() {
                    children
                        .nth(children.len() - (estimates.len() - index))
                        .expect("each has an estimate")
                } else {
                    children.as_slice()[index].clone()
                };
                self.push(
                    Candidate { estimate: estimates[index], parent: parents[index], child },
                    base,
                    budget,
                )?;
            }
            added += wanted.count_ones() as usize;
            self.len += wanted.count_ones() as usize;
            if self.len >= self.due {
                self.lower_cutoff(budget)?;
            }
        }
        Ok(added)
    }

    /// Drops the buckets that come after the quota.
    fn lower_cutoff(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        self.used.sort_unstable();
        while let [.., last] = self.used[..] {
            let bucket = &mut self.buckets[usize::from(last)];
            if self.len - bucket.len() < self.quota {
                self.cutoff = Some(bucket_top(last.into(), self.base));
                break;
            }
            self.len -= bucket.len();
            budget.truncate(bucket, 0)?;
            self.used.pop();
        }
        self.due = self.len + self.quota / 8 + self.used.len();
        Ok(())
    }

    #[inline(always)]
    fn push(&mut self, new: Candidate<T>, base: u64, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let index = bucket_index(new.estimate, base);
        match self.buckets.get_mut(index) {
            Some(bucket) if (1..bucket.capacity()).contains(&bucket.len()) => bucket.push(new),
            _ => self.open(index, budget)?.push(new),
        }
        Ok(())
    }

    /// Returns a bucket, which is marked as used and has room for one more.
    #[inline(never)]
    fn open(
        &mut self,
        index: usize,
        budget: &mut Budget<'_>,
    ) -> Result<&mut Vec<Candidate<T>>, Limit> {
        if index >= self.buckets.len() {
            let len = (index + 1).next_power_of_two();
            budget.grow(&mut self.buckets, len)?;
            self.buckets.resize_with(len, Vec::new);
        }
        let bucket = &mut self.buckets[index];
        if bucket.is_empty() {
            budget.push(&mut self.used, index as u16)?;
        }
        budget.reserve(bucket)?;
        Ok(bucket)
    }

    /// Gives the candidates to `sink` until it breaks, and drops the rest. Those with one estimate
    /// come together, in the order in which they were added.
    pub(super) fn drain(
        &mut self,
        sink: &mut Sink<'_, T>,
        budget: &mut Budget<'_>,
    ) -> Result<ControlFlow<()>, Limit> {
        let (mut flow, mut len) = (ControlFlow::Continue(()), 0);
        self.used.sort_unstable();
        for index in self.used.drain(..) {
            let bucket = &mut self.buckets[usize::from(index)];
            len += bucket.len();
            if flow.is_continue() {
                flow = Self::sort_into(bucket, sink, budget)?;
            }
            budget.truncate(bucket, 0)?;
        }
        if self.bytes() / MAX_SLACK > len.max(MAX_SORTED) * size_of::<Candidate<T>>() {
            budget.release(self.bytes());
            (self.buckets, self.used) = Default::default();
        }
        Ok(flow)
    }

    fn sort_into(
        bucket: &mut Vec<Candidate<T>>,
        sink: &mut Sink<'_, T>,
        budget: &mut Budget<'_>,
    ) -> Result<ControlFlow<()>, Limit> {
        budget.tick(bucket.len())?;
        if bucket.is_sorted_by_key(|candidate| candidate.estimate) {
            return sink(bucket, budget);
        } else if bucket.len() <= MAX_SORTED {
            bucket.sort_by_key(|candidate| candidate.estimate);
            return sink(bucket, budget);
        }
        let least = bucket.iter().map(|candidate| candidate.estimate).min().unwrap_or(0);
        let mut finer = Self::new();
        for candidate in bucket.drain(..) {
            budget.tick(1)?;
            finer.push(candidate, least, budget)?;
        }
        let flow = finer.drain(sink, budget)?;
        budget.release(finer.bytes());
        Ok(flow)
    }

    fn bytes(&self) -> usize {
        let candidates: usize = self.buckets.iter().map(Vec::capacity).sum();
        candidates * size_of::<Candidate<T>>()
            + self.buckets.capacity() * size_of::<Vec<Candidate<T>>>()
            + self.used.capacity() * size_of::<u16>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::random::Random;

    #[test]
    fn the_order_is_that_of_a_stable_sort_and_all_memory_is_counted() {
        let (mut random, mut buckets) = (Random::new(1), Buckets::new());
        let budget = &mut Budget::unlimited();
        for case in 0..130 {
            let len = if case % 13 == 0 { 5000 } else { case };
            let mut part = |bound| (random.below(bound) as u64).rotate_right(case % 64);
            let estimates = Vec::from_iter((0..len).map(|_| part(3).wrapping_sub(part(900) >> 9)));
            let ids = Vec::from_iter(0..len);
            let quota = [usize::MAX, 1, 20][case as usize % 3];
            buckets.begin(quota);
            for (estimates, ids) in estimates.chunks(70).zip(ids.chunks(70)) {
                buckets.extend(estimates, ids, &mut ids.to_vec(), budget).unwrap();
            }
            let mut order = Vec::new();
            let sink = &mut |some: &mut Vec<Candidate<u32>>, _: &mut Budget<'_>| {
                order.extend(some.iter().map(|candidate| candidate.child));
                Ok(ControlFlow::Continue(()))
            };
            assert!(buckets.drain(sink, budget).unwrap().is_continue());
            let mut expected = ids;
            expected.sort_by_key(|&id| estimates[id as usize]);
            assert!(order.len() >= quota.min(expected.len()), "case {case}");
            if buckets.cutoff().is_some() {
                expected.truncate(order.len());
            }
            assert_eq!((order, budget.bytes()), (expected, buckets.bytes()), "case {case}");
        }
    }
}
