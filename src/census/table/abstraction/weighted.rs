//! The layers where moves have costs: Dijkstra's algorithm, with a bucket for each cost.
//!
//! The states of the cheapest bucket are settled together, and are a layer. What they reach at no
//! cost refills that bucket, and is the next layer.

use crate::Limit;
use crate::census::table::layers::VisitLayer;
use crate::census::{Extent, for_each_layer};
use crate::engine::breadth_first::Executor;
use crate::engine::budget::Budget;
use crate::engine::graph::Graph;
use crate::engine::interface::sweep::{DenseSweep, LayerSource};
use crate::engine::memory::Zeroed;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

/// The states in one job. It takes far longer than handing it out, and its moves fit the cache.
const STATES_PER_JOB: usize = 256;
/// The jobs for each thread in one round. The moves that a round finds are queued at its end.
const JOBS_PER_THREAD: usize = 16;
/// The ranking is tested on the children of one state out of this many.
const TEST_STEP: usize = 16;
/// The memory that a bucket takes in the map, whose nodes are at least half full.
const BUCKET_BYTES: usize = 2 * size_of::<(u64, Vec<u64>)>();

struct UniformCost<'a, G, E> {
    graph: &'a G,
    executor: &'a E,
    /// A bit for each rank whose cost is final.
    settled: Zeroed<u64>,
    /// The ranks that have been reached at each cost. Some have since been reached for less.
    buckets: BTreeMap<u64, Vec<u64>>,
    layer: Vec<u64>,
    cost: u64,
}

/// A state that a move has led to.
struct Reached {
    rank: u64,
    cost: u64,
}

fn is_set(bits: &[u64], rank: u64) -> bool {
    bits[(rank / 64) as usize] >> (rank % 64) & 1 == 1
}

/// Visits the states of `graph`, which has this number of `ranks`, by their least cost from `roots`.
pub(super) fn sweep<G: Graph>(
    graph: &G,
    ranks: u64,
    executor: &impl Executor<G>,
    roots: &[G::Node],
    budget: &mut Budget<'_>,
    visit: &mut VisitLayer<'_>,
) -> Result<(), Limit> {
    let mut search = UniformCost {
        graph,
        executor,
        settled: Zeroed::new(ranks.div_ceil(64), budget)?,
        buckets: BTreeMap::new(),
        layer: Vec::new(),
        cost: 0,
    };
    graph.prepare_ranks();
    for root in roots {
        search.enqueue(Reached { rank: graph.rank(root), cost: 0 }, budget)?;
    }
    search.settle_cheapest(budget)?;
    for_each_layer(&mut search, Extent::at_most(Some(ranks)), budget, |search, _, budget| {
        visit(search, search.cost, budget)
    })
}

impl<G: Graph, E: Executor<G>> UniformCost<'_, G, E> {
    fn enqueue(&mut self, reached: Reached, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let bucket = self.buckets.entry(reached.cost).or_default();
        if bucket.is_empty() {
            // Where costs vary widely, most buckets never get a second state.
            budget.reserve_bytes(BUCKET_BYTES)?;
            budget.grow(bucket, 1)?;
        }
        budget.push(bucket, reached.rank)?;
        budget.tick(1)
    }

    /// Makes a layer of the cheapest states that are not yet settled, if there are any.
    fn settle_cheapest(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        self.layer.clear();
        while self.layer.is_empty()
            && let Some((cost, bucket)) = self.buckets.pop_first()
        {
            budget.release(BUCKET_BYTES + self.layer.capacity() * size_of::<u64>());
            self.cost = cost;
            self.layer = bucket;
            let mut kept = 0;
            for index in 0..self.layer.len() {
                let rank = self.layer[index];
                self.layer[kept] = rank;
                kept += usize::from(!is_set(&self.settled, rank));
                self.settled[(rank / 64) as usize] |= 1 << (rank % 64);
                budget.tick(1)?;
            }
            self.layer.truncate(kept);
        }
        Ok(())
    }

    /// Lists the unsettled states that `ranks` lead to, in a list for each job.
    fn expand(&self, ranks: &[u64], budget: &mut Budget<'_>) -> Result<Vec<Vec<Reached>>, Limit> {
        let Self { settled, cost, .. } = self;
        let jobs = ranks.len().div_ceil(STATES_PER_JOB);
        let room = budget.bytes_left() / jobs / size_of::<Reached>();
        let lists = Mutex::new(Vec::new());
        self.executor.for_each_job(self.graph, jobs, budget, &|graph, job, stop| {
            let mut list = Vec::new();
            let ranks = ranks[job * STATES_PER_JOB..].iter().take(STATES_PER_JOB);
            for (index, &rank) in ranks.take_while(|_| !stop.is_set()).enumerate() {
                let is_tested = index % TEST_STEP == 0;
                graph.edges(&graph.unrank(rank), None, |edge| {
                    let rank = graph.rank(&edge.to);
                    if is_tested {
                        graph.check_ranks(std::slice::from_ref(&edge.to), &[rank]);
                    }
                    if is_set(settled, rank) {
                        return;
                    }
                    if list.len() < room && list.try_reserve(1).is_ok() {
                        // A sum past 64 bits is stored as less, which is still a lower bound.
                        list.push(Reached { rank, cost: cost.saturating_add(edge.cost) });
                    } else {
                        stop.set(Limit::Memory);
                    }
                });
            }
            lists.lock().unwrap_or_else(PoisonError::into_inner).push(list);
        })?;
        Ok(lists.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}

impl<G: Graph, E: Executor<G>> LayerSource for UniformCost<'_, G, E> {
    fn front(&self) -> u64 {
        self.layer.len() as u64
    }

    fn step(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let round = STATES_PER_JOB * JOBS_PER_THREAD * self.executor.workers().threads();
        for first in (0..self.layer.len()).step_by(round) {
            let ranks = &self.layer[first..self.layer.len().min(first + round)];
            let lists = self.expand(ranks, budget)?;
            budget.count_expanded(ranks.len() as u64);
            lists.into_iter().flatten().try_for_each(|reached| self.enqueue(reached, budget))?;
        }
        self.settle_cheapest(budget)
    }
}

impl<G: Graph, E: Executor<G>> DenseSweep for UniformCost<'_, G, E> {
    /// Each call of `visit` has one state. So a word may be visited several times, all on one thread.
    fn visit_front(
        &self,
        budget: &mut Budget<'_>,
        visit: &(dyn Fn(usize, u64) + Sync),
    ) -> Result<(), Limit> {
        self.layer.chunks(STATES_PER_JOB).try_for_each(|ranks| {
            ranks.iter().for_each(|rank| visit((rank / 64) as usize, 1 << (rank % 64)));
            budget.tick(ranks.len())
        })
    }
}
