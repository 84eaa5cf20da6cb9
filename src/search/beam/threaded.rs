//! The expansion of a front on several threads, where that pays.

use super::expansion::{Chunk, EarlyLookup, Front, chunk_len};
use super::guide::Guide;
use crate::Limit;
use crate::engine::breadth_first::SyncTest;
use crate::engine::budget::Budget;
use crate::engine::clock::Instant;
use crate::engine::graph::{Batch, Graph, StateId};
use crate::engine::workers::{StopFlag, Workers};
use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// A round has this many jobs for each thread, which evens out their speeds.
const JOBS_PER_THREAD: usize = 4;
/// A job that takes fewer nanoseconds is not worth handing to a thread.
const MIN_JOB_NANOS: f64 = 10_000.0;
/// A child that takes fewer nanoseconds is made sooner than it is fetched from another core's cache.
const MIN_CHILD_NANOS: f64 = 8.0;
/// A job looks at the limits after this many states.
const WORK_PER_CHECK: usize = 128;

/// What one state of the front has lately taken.
#[derive(Clone, Copy, Default)]
struct Pace {
    children: f64,
    nanos: f64,
}

pub(super) struct SharedExpansion<'a, G: Graph, H> {
    graph: &'a G,
    guide: &'a H,
    goal_test: Option<&'a SyncTest<'a, G::State>>,
    workers: &'a Workers,
    pace: Cell<Pace>,
}

impl<'a, G: Graph<Node: Send + Sync> + Sync, H: Guide<G> + Sync> SharedExpansion<'a, G, H> {
    pub(super) fn new(
        graph: &'a G,
        guide: &'a H,
        goal_test: Option<&'a SyncTest<'a, G::State>>,
        workers: &'a Workers,
    ) -> Self {
        Self { graph, guide, goal_test, workers, pace: Cell::default() }
    }

    /// Returns the number of jobs for some of `states` states, and how many states each one takes
    /// to make at most about `len` children.
    fn plan(&self, states: usize, len: usize) -> (usize, usize) {
        let Pace { children, nanos } = self.pace.get();
        let worthwhile = (states as f64 * nanos / MIN_JOB_NANOS) as usize;
        if worthwhile < 2 || nanos < MIN_CHILD_NANOS * children || self.workers.threads() == 1 {
            return (1, states);
        }
        let jobs = worthwhile.min(JOBS_PER_THREAD * self.workers.threads());
        let each = states.div_ceil(jobs).min((len as f64 / children.max(1.0)) as usize).max(1);
        (jobs.min(states.div_ceil(each)), each)
    }

    /// Implements [`Expand`](super::expansion::Expand).
    pub(super) fn expand(
        &self,
        front: Front<'_, G::Node>,
        turns: Range<StateId>,
        chunks: &mut Vec<Chunk<G::Node>>,
        budget: &mut Budget<'_>,
    ) -> Result<usize, Limit> {
        let (mut jobs, mut each) = self.plan(turns.len(), chunk_len(self.guide.screens()));
        // Until there is a cutoff, nothing is screened out, and a round would make every child. A
        // seeded beam never has one.
        if self.guide.screens()
            && front.cutoff.is_none()
            && front.early_lookup != EarlyLookup::Always
        {
            (jobs, each) = (1, turns.len());
        }
        let heap_bytes = self.graph.heap_bytes(&front.states.nodes[front.order.id(turns.start)]);
        if jobs > 1 && heap_bytes > 0 {
            // Such a run cannot start over, so its chunks must take only a little of the memory.
            let child_bytes = (Batch::<G::Node>::BYTES_PER_NODE + heap_bytes) as f64;
            let most = budget.max_bytes() as f64 / 32.0 / (self.pace.get().children * child_bytes);
            each = each.min(most as usize / jobs);
            if each == 0 || !self.workers.may_allocate_states(budget) {
                chunks.drain(1..).for_each(|chunk| chunk.batch.release(budget));
                (jobs, each) = (1, turns.len());
            }
        }
        if jobs == 1 {
            return self.fill(front, turns, (1, each), chunks, budget).map(|_| 1);
        }
        self.workers.share_if_it_pays(budget, |step, budget| {
            if !step.is_shared {
                (jobs, each) = (1, turns.len().min(step.max_states));
            }
            self.fill(front, turns, (jobs, each), chunks, budget)
        })?;
        Ok(jobs)
    }

    /// Fills the first `jobs` chunks from `each` states apiece. Returns the number of children.
    fn fill(
        &self,
        front: Front<'_, G::Node>,
        turns: Range<StateId>,
        (jobs, each): (usize, usize),
        chunks: &mut Vec<Chunk<G::Node>>,
        budget: &mut Budget<'_>,
    ) -> Result<u64, Limit> {
        let Self { graph, guide, goal_test, workers, .. } = *self;
        while chunks.len() < jobs {
            budget.push(chunks, Chunk::new())?;
        }
        // A chunk may stop short of its states only if no other follows it.
        let len = if jobs == 1 { chunk_len(guide.screens()) } else { usize::MAX };
        let limits = (len, budget.bytes_left() / jobs);
        let (nanos, deadline) = (AtomicU64::new(0), budget.deadline().clone());
        let do_job = |chunk: &mut Chunk<G::Node>, first: StateId, stop: &StopFlag| {
            let (began, mut work) = (Instant::now(), 0);
            let tick = |more| {
                work += more;
                let is_due = work >= WORK_PER_CHECK && std::mem::take(&mut work) > 0;
                if is_due && stop.is_set() { Err(Limit::Cancelled) } else { Ok(()) }
            };
            let end = turns.end.min(first.saturating_add(each as StateId));
            chunk.fill((graph, guide), front, first..end, limits, tick)?;
            if let Some(test) = goal_test {
                let is_goal = |node: &_| graph.with_state(node, test);
                chunk.goal = Some(chunk.best_goal(graph, front, is_goal, &deadline)?);
            }
            nanos.fetch_add(began.elapsed().as_nanos() as u64, Relaxed);
            Ok(())
        };
        let shares = chunks[..jobs].iter_mut().zip(turns.clone().step_by(each));
        workers.for_each_job(budget, shares, |(shared, first), stop| {
            // Neighbours in the list share cache lines, so each chunk is filled on the stack.
            let mut chunk = std::mem::replace(shared, Chunk::new());
            // If the run has stopped, its first limit stays.
            do_job(&mut chunk, first, stop).unwrap_or_else(|limit| stop.set(limit));
            *shared = chunk;
        })?;
        let total = |count: fn(&Batch<G::Node>) -> usize| {
            chunks[..jobs].iter().map(|chunk| count(&chunk.batch)).sum::<usize>() as f64
        };
        let states = total(|batch| batch.generated.len());
        let children = total(|batch| batch.nodes.len()) / states;
        self.pace.set(Pace { children, nanos: nanos.into_inner() as f64 / states });
        Ok(chunks[..jobs].iter().filter_map(|chunk| chunk.batch.generated.last()).sum())
    }
}
