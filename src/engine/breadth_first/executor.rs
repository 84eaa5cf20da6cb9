//! Executors, which do a layer's work on one thread or several. Only [`Parallel`] needs `Sync`.

use super::batches::Batches;
use crate::engine::budget::Budget;
use crate::engine::graph::{Batch, Graph, StateId};
use crate::engine::store::{StateList, StateRegistry};
use crate::engine::workers::{StopFlag, Workers};
use crate::{Limit, Stats, Store};
use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// The work on this many states is always large enough to share.
const MIN_SHARED_STATES: usize = 256;
/// The work on fewer states is large enough to share if it takes this long.
const MIN_SHARED_TIME: Duration = Duration::from_micros(50);
/// A run that is shorter than this starts no thread for a few slow states.
const MIN_RUN_TIME: Duration = Duration::from_millis(2);
/// One thread stores a round with fewer children than this, which is quicker than handing them out.
const MIN_SHARED_CHILDREN: usize = 1 << 10;
/// A job is a thread's share of the work that is left, divided by this.
const JOBS_PER_THREAD: usize = 2;
/// The children that each thread makes in a round, if the visited set has a bit for each rank.
const RANKED_CHILDREN_PER_THREAD: u64 = 1 << 20;
/// The children that each thread makes in a round, if the visited set is a hash table. Repeats
/// within a round are slow to find there, so a round is only long enough to hide its waits.
const HASHED_CHILDREN_PER_THREAD: u64 = 1 << 15;

pub(crate) type SyncTest<'a, State> = dyn Fn(&State) -> bool + Sync + 'a;
pub(crate) type Work<'a, G> = &'a (dyn Fn(&G, usize, &StopFlag) + Sync);

/// A way to do the work of a layer. Every executor gives the same registry.
pub(crate) trait Executor<G: Graph> {
    fn workers(&self) -> &Workers;

    /// Returns whether the work on this number of states is large enough to share among threads.
    #[inline]
    fn shares(&self, _states: usize, _: &Budget<'_>) -> bool {
        false
    }

    /// Returns the first of `ids` whose state passes `test`.
    fn position(
        &self,
        graph: &G,
        states: &StateList<G::Node>,
        ids: Range<StateId>,
        test: &SyncTest<'_, G::State>,
        budget: &mut Budget<'_>,
    ) -> Result<Option<StateId>, Limit> {
        states.first_passing(ids, |node| graph.with_state(node, test), budget.deadline())
    }

    /// Calls `work(graph, job, stop)` for each of `0..jobs`.
    fn for_each_job(
        &self,
        graph: &G,
        jobs: usize,
        budget: &mut Budget<'_>,
        work: Work<'_, G>,
    ) -> Result<(), Limit>;

    /// Expands one or more states from the start of `ids`, and adds their new children to
    /// `registry`, in order.
    #[inline]
    fn expand(
        &self,
        graph: &G,
        registry: &mut StateRegistry<G::Node>,
        ids: Range<StateId>,
        batches: &mut Batches<G::Node>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        expand_alone(graph, registry, ids, batches, budget)
    }
}

#[inline]
fn expand_alone<G: Graph>(
    graph: &G,
    registry: &mut StateRegistry<G::Node>,
    ids: Range<StateId>,
    batches: &mut Batches<G::Node>,
    budget: &mut Budget<'_>,
) -> Result<(), Limit> {
    let batch = batches.fill(graph, &registry.states, ids, budget)?;
    budget.tick(batch.nodes.len())?;
    registry.insert_batch(graph, batch, budget)
}

/// The executor for the calling thread alone.
pub(crate) struct Sequential(Workers);

impl Sequential {
    #[inline]
    pub(crate) fn new() -> Self {
        Self(Workers::new(1))
    }
}

impl<G: Graph> Executor<G> for Sequential {
    fn workers(&self) -> &Workers {
        &self.0
    }

    fn for_each_job(
        &self,
        graph: &G,
        jobs: usize,
        budget: &mut Budget<'_>,
        work: Work<'_, G>,
    ) -> Result<(), Limit> {
        let stop = StopFlag::new(budget);
        for job in 0..jobs {
            work(graph, job, &stop);
            budget.poll()?;
        }
        stop.into_result()
    }
}

/// The executor for several threads. They expand a round of states and drop the known children,
/// while the registry is only read. Then they store what is left.
pub(crate) struct Parallel<'a>(pub(crate) &'a Workers);

impl Parallel<'_> {
    /// Cuts `ids` into jobs of up to `most`. They get shorter, so that the threads end together.
    fn jobs(
        &self,
        mut ids: Range<StateId>,
        most: usize,
    ) -> impl Iterator<Item = Range<StateId>> + Clone + use<> {
        let shares = JOBS_PER_THREAD * self.0.threads();
        let least = ids.len().div_ceil(8 * shares);
        std::iter::from_fn(move || {
            let len = (ids.len() / shares).max(least).min(most).min(ids.len());
            ids.start += len as StateId;
            (len > 0).then(|| ids.start - len as StateId..ids.start)
        })
    }

    /// Returns how many of `available` states the next round takes, if the memory allows one.
    fn round_len(
        &self,
        available: usize,
        store: Store,
        child_bytes: usize,
        budget: &Budget<'_>,
    ) -> Option<usize> {
        let branching = budget.stats().generated.checked_div(budget.stats().expanded)? + 1;
        // The batches of a round must leave most of the memory to the registry.
        let bytes = (budget.max_bytes() / 32).min(budget.bytes_left() as u64 / 8);
        let share = match store {
            Store::Hashed => HASHED_CHILDREN_PER_THREAD,
            Store::Ranked => RANKED_CHILDREN_PER_THREAD,
        };
        let children = (bytes / child_bytes as u64).min(self.0.threads() as u64 * share);
        let states = (available as u64).min(children / branching) as usize;
        (states >= MIN_SHARED_STATES.min(available)).then_some(states)
    }
}

impl<G: Graph<Node: Send + Sync> + Sync> Executor<G> for Parallel<'_> {
    fn workers(&self) -> &Workers {
        self.0
    }

    fn shares(&self, states: usize, budget: &Budget<'_>) -> bool {
        let is_slow = || {
            let Stats { time, expanded, .. } = budget.finish();
            let expected = time.as_secs_f64() * states as f64 / expanded.max(1) as f64;
            time >= MIN_RUN_TIME && expected >= MIN_SHARED_TIME.as_secs_f64()
        };
        (states >= MIN_SHARED_STATES || states > 1 && is_slow()) && self.0.threads() > 1
    }

    fn position(
        &self,
        graph: &G,
        states: &StateList<G::Node>,
        ids: Range<StateId>,
        test: &SyncTest<'_, G::State>,
        budget: &mut Budget<'_>,
    ) -> Result<Option<StateId>, Limit> {
        /// A thread looks for an earlier find only between jobs.
        const MAX_JOB_LEN: usize = 256;
        let (found, deadline) = (AtomicU32::new(ids.end), budget.deadline().clone());
        self.0.for_each_job(budget, self.jobs(ids.clone(), MAX_JOB_LEN), |own, stop| {
            let own = own.start..own.end.min(found.load(Relaxed));
            match states.first_passing(own, |node| graph.with_state(node, test), &deadline) {
                Ok(id) => _ = id.map(|id| found.fetch_min(id, Relaxed)),
                Err(limit) => stop.set(limit),
            }
        })?;
        Ok(Some(found.into_inner()).filter(|id| ids.contains(id)))
    }

    fn for_each_job(
        &self,
        graph: &G,
        jobs: usize,
        budget: &mut Budget<'_>,
        work: Work<'_, G>,
    ) -> Result<(), Limit> {
        self.0.for_each_job(budget, 0..jobs, |job, stop| work(graph, job, stop))
    }

    fn expand(
        &self,
        graph: &G,
        registry: &mut StateRegistry<G::Node>,
        ids: Range<StateId>,
        batches: &mut Batches<G::Node>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        if ids.start < batches.unshared_until || !Executor::<G>::shares(self, ids.len(), budget) {
            return expand_alone(graph, registry, ids, batches, budget);
        }
        self.0.share_if_it_pays(budget, |step, budget| {
            let ids = ids.start..ids.start + ids.len().min(step.max_states) as StateId;
            if step.is_shared && self.fill_round(graph, registry, ids.clone(), batches, budget)? {
                self.store_round(graph, registry, batches.in_use(), budget)?;
            } else {
                expand_alone(graph, registry, ids, batches, budget)?;
            }
            Ok(batches.in_use().iter().filter_map(|batch| batch.generated.last()).sum())
        })
    }
}

impl Parallel<'_> {
    /// Expands a round of states from the start of `ids`, and drops their known children. Returns
    /// `false` if the memory has no room for a round.
    fn fill_round<G: Graph<Node: Send + Sync> + Sync>(
        &self,
        graph: &G,
        registry: &StateRegistry<G::Node>,
        ids: Range<StateId>,
        batches: &mut Batches<G::Node>,
        budget: &mut Budget<'_>,
    ) -> Result<bool, Limit> {
        let heap_bytes = graph.heap_bytes(&registry.states.nodes[ids.start]);
        if heap_bytes > 0 && !self.0.may_allocate_states(budget) {
            batches.release_round(budget);
            return Ok(false);
        }
        let child_bytes = Batch::<G::Node>::BYTES_PER_NODE.saturating_add(heap_bytes);
        let Some(states) = self.round_len(ids.len(), registry.store(), child_bytes, budget) else {
            return Ok(false);
        };
        let last = ids.start + states as StateId;
        let shares = self.jobs(ids.start..last, states);
        let jobs = shares.clone().count();
        if batches.round.capacity() < jobs {
            budget.grow(&mut batches.round, jobs)?;
        }
        batches.round.resize_with(jobs.max(batches.round.len()), Batch::new);
        batches.round_len = jobs;
        let room = budget.bytes_left() / states;
        // The more children are filtered at once, the more repeats are found among them. But
        // memory that is freed soon is the quickest to allocate again.
        let is_plain = heap_bytes == 0 && registry.store() == Store::Hashed;
        let unfiltered = if is_plain { 8 * Batch::<G::Node>::TARGET } else { 0 };
        let shares = batches.in_use().iter_mut().zip(shares);
        self.0.for_each_job(budget, shares, |(shared, ids), stop| {
            let end = ids.end;
            // Neighbours in the list share cache lines, so each is filled on the stack.
            let mut batch = std::mem::replace(shared, Batch::new());
            batch.reset(ids.start, room * ids.len());
            batch.reserve_parents(ids.len());
            batch.may_drop_repeats = true;
            while batch.next_parent() < end && !batch.is_overfull() && !stop.is_set() {
                graph.expand(registry.states.parents_slice(batch.next_parent()..end), &mut batch);
                if batch.nodes.len() - batch.keys.len() >= unfiltered || batch.next_parent() == end
                {
                    registry.remove_known(graph, &mut batch);
                }
            }
            *shared = batch;
        })?;

        if batches.in_use().iter().any(Batch::is_overfull) {
            // These states have far more children than those before, so they go one by one.
            batches.unshared_until = last;
            batches.release_round(budget);
            return Ok(false);
        }
        batches.in_use().iter_mut().try_for_each(|batch| batch.hand_over(budget))?;
        Ok(true)
    }

    /// Moves the new nodes of a round into `registry`, in order.
    fn store_round<G: Graph<Node: Send + Sync> + Sync>(
        &self,
        graph: &G,
        registry: &mut StateRegistry<G::Node>,
        batches: &mut [Batch<G::Node>],
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let children: usize = batches.iter().map(|batch| batch.nodes.len()).sum();
        if batches.len() > 1 && children >= MIN_SHARED_CHILDREN {
            return registry.insert_round(graph, batches, self.0, budget);
        }
        batches.iter_mut().try_for_each(|batch| {
            budget.tick(batch.nodes.len())?;
            registry.insert_batch(graph, batch, budget)
        })
    }
}
