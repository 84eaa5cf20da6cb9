//! One run of a census, in the order of its steps.
//!
//! [`select`] plans the sweep. [`hash_first`] counts the first layers, or all of them, in a hash
//! table. If the space outgrows that, a dense engine counts the rest. Last, the farthest states
//! are copied into the report.

use super::bitmap::{Expand, Seed, expand_reversed};
use super::cells::{CellHashing, hash_cells};
use super::farthest::lowest_positions;
use super::hashed::{HashingResult, HeadStart, hash_first};
use super::select::{Purpose, SweepPlan, select};
use super::{Census, CensusReport, Engine, Extent, SizeBounds, for_each_layer};
use crate::engine::breadth_first::{Executor, Parallel};
use crate::engine::budget::{Budget, HasBudget};
use crate::engine::graph::{Graph, StateId};
use crate::engine::interface::sweep::{DenseSweep, Roots};
use crate::engine::workers::Workers;
use crate::space::Unpacked;
use crate::space::packed;
use crate::space::promises::{check_rank, check_symmetry};
use crate::space::symmetry::may_visit_every_rank;
use crate::{Limit, SearchSpace};

/// The most positions that are copied from each layer, in case that layer turns out to be the last.
/// More would take too much memory beside a small bitmap.
const MAX_COPIED: u64 = 1 << 12;
/// If the last layer is never expanded, the ranking is tested on the moves of this many of its states.
const TESTED_LAST_STATES: usize = 16;

impl<'a, S: SearchSpace> Census<'a, S> {
    /// Takes the census, and starts over on one thread if several run out of memory.
    pub(super) fn run_with(
        &self,
        executor: &impl Executor<Unpacked<&'a S>>,
    ) -> CensusReport<S::State> {
        let budget = &mut Budget::new(&self.options);
        let mut most_layers = CensusReport::empty();
        let (result, mut report) = budget.retry_on_fewer_threads(|budget| {
            let mut report = CensusReport::empty();
            let result = self.attempt(executor, &mut report, budget);
            let is_hopeless = result == Err(Limit::Memory)
                && !executor.workers().is_alone()
                && self.is_hopeless(&report, budget);
            if is_hopeless || !executor.workers().falls_back(&result) {
                // Another limit may have ended the second attempt before it got as far as the first.
                let is_behind = report.counts.len() < most_layers.counts.len();
                if is_behind {
                    std::mem::swap(&mut report, &mut most_layers);
                }
                return Some((result, report));
            }
            most_layers = report;
            None
        });
        if result.is_err() {
            report.farthest = Vec::new();
        }
        let expanded_layers = report.counts.len().saturating_sub(usize::from(result.is_err()));
        check_symmetry(self.space, &self.starts, expanded_layers, [&|_| true, &|_| false], budget);
        let stats = budget.finish();
        report.stopped_by = result.err();
        report.peak_bytes = stats.peak_bytes;
        report.time = stats.time;
        report
    }

    /// Counts on the packed form of the space, if it has one.
    fn attempt(
        &self,
        executor: &impl Executor<Unpacked<&'a S>>,
        report: &mut CensusReport<S::State>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        budget.require_unit_costs(self.space.has_unit_costs())?;
        match packed(self.space, &self.starts) {
            Some(graph) => graph.enter(|graph| {
                let executor = Parallel(executor.workers());
                self.count(graph, &executor, Some(expand_reversed), report, budget)
            }),
            None => {
                let backward = self.space.is_reversible().then_some(Graph::expand as Expand<_>);
                self.count(&Unpacked(self.space), executor, backward, report, budget)
            }
        }
    }

    /// Hashes the first layers, or all, and leaves the rest to a dense engine. Fills in `report`.
    fn count<G: Graph<State = S::State>>(
        &self,
        graph: &G,
        executor: &impl Executor<G>,
        backward: Option<Expand<G>>,
        report: &mut CensusReport<S::State>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let roots = graph.nodes(&self.starts);
        let mut plan = select(self.space, &self.starts, self.engine, Purpose::Census, budget);
        let sweeps = if self.may_sweep_twice(&plan) { 2 } else { 1 };
        budget.set_total(plan.size.most.and_then(|most| most.checked_mul(sweeps)));
        let hashed = match self.hash_cells(&plan, executor.workers(), report, budget)? {
            CellHashing::Finished => return Ok(()),
            CellHashing::Outgrown(head_start) => HashingResult::Outgrown(head_start),
            CellHashing::Unavailable => {
                hash_first(graph, executor, &roots, &plan, &mut report.counts, budget)?
            }
        };
        match hashed {
            HashingResult::Finished(registry) => {
                let last_count = report.counts.last().map_or(0, |&count| count as StateId);
                let last_layer = registry.len() - last_count..registry.len();
                let states = last_layer.map(|id| graph.state(&registry.states.nodes[id]));
                self.keep(states, &mut report.farthest, budget)
            }
            HashingResult::Outgrown(head_start) => {
                report.engine = plan.dense.engine();
                plan.dense.prepare(budget)?;
                let backward = backward.filter(|_| may_visit_every_rank(self.space));
                let start = |known, budget: &mut Budget<'_>| {
                    let seed = Seed { roots: &roots, known, backward };
                    plan.dense.start(graph, executor, seed, budget)
                };
                let positions =
                    self.count_densely(&start, &plan, head_start, &mut report.counts, budget)?;
                let state = |position| plan.dense.state(self.space, position);
                budget.reserve_bytes(size_of_val(&positions[..]))?;
                self.keep(positions.into_iter().map(state), &mut report.farthest, budget)
            }
        }
    }

    /// Leaves the hashing phase to a built-in puzzle that has its own.
    fn hash_cells(
        &self,
        plan: &SweepPlan,
        workers: &Workers,
        report: &mut CensusReport<S::State>,
        budget: &mut Budget<'_>,
    ) -> Result<CellHashing, Limit> {
        let Some(encoding) = self.space.encoding().filter(|it| it.covers(&self.starts)) else {
            return Ok(CellHashing::Unavailable);
        };
        let cells = &|index| encoding.codec.cells(&self.starts[index]).expect("it is covered");
        let puzzle = (encoding.family, Roots { len: self.starts.len(), cells });
        let keep = &mut |cells, budget: &mut Budget<'_>| {
            self.keep([encoding.codec.state(cells)].into_iter(), &mut report.farthest, budget)
        };
        hash_cells(puzzle, plan, workers, &mut report.counts, (self.farthest, keep), budget)
    }

    /// Adds the layers that `counts` lacks, and returns the positions of the farthest states wanted.
    fn count_densely<'s>(
        &self,
        start: &Start<'_, 's>,
        plan: &SweepPlan,
        head_start: HeadStart,
        counts: &mut Vec<u64>,
        budget: &mut Budget<'_>,
    ) -> Result<Vec<u64>, Limit> {
        let wanted = self.farthest;
        let size = &plan.size;
        let extent = Extent { most: size.most, expanded_layers: head_start.expanded_layers };
        let mut found = 0;
        let mut positions = None;
        budget.scope(|budget| {
            let mut sweep = start(head_start.layers, budget)?;
            for_each_layer(&mut *sweep, extent, budget, |sweep, depth, budget| {
                if depth == counts.len() {
                    budget.push(counts, sweep.front())?;
                }
                found += sweep.front();
                let is_cheap = sweep.front().min(wanted as u64) <= MAX_COPIED;
                let may_be_last = found >= size.least;
                positions = None;
                if wanted > 0 && may_be_last && (is_cheap || Some(found) == size.most) {
                    positions = Some(lowest_positions(sweep, wanted, budget)?);
                }
                // Every rank is seen, so no step follows that could show two states to share one.
                if Some(found) == size.most && self.space.encoding().is_none() {
                    let graph = &Unpacked(self.space);
                    for rank in lowest_positions(sweep, TESTED_LAST_STATES, budget)? {
                        graph.successors(&graph.unrank(rank), |child| check_rank(graph, &child));
                    }
                }
                Ok(())
            })
        })?;
        // The last layer was too large to copy on the way, so a second sweep stops at it.
        if positions.is_none() && wanted > 0 && found > 0 {
            return budget.scope(|budget| {
                let mut sweep = start(Vec::new(), budget)?;
                let extent = Extent::at_most(Some(found));
                for_each_layer(&mut *sweep, extent, budget, |_, _, _| Ok(()))?;
                lowest_positions(&*sweep, wanted, budget)
            });
        }
        Ok(positions.unwrap_or_default())
    }

    /// Copies the wanted number of `states` into `kept`.
    fn keep(
        &self,
        states: impl Iterator<Item = S::State>,
        kept: &mut Vec<S::State>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        for state in states.take(self.farthest) {
            budget.tick(1)?;
            budget.reserve_heap(self.space.heap_bytes(&state))?;
            budget.push(kept, state)?;
        }
        Ok(())
    }

    /// Returns whether the last layer may be too large to copy, and not be known as the last.
    fn may_sweep_twice(&self, plan: &SweepPlan) -> bool {
        self.farthest as u64 > MAX_COPIED
            && plan.dense.engine() != Engine::Hashed
            && !plan.size.is_exact()
    }

    /// Returns whether one thread would run out of memory in the same layer: the whole space is
    /// known not to fit, and hashing has failed in the first half of a layer that is wider than all
    /// before it.
    fn is_hopeless(&self, report: &CensusReport<S::State>, budget: &Budget<'_>) -> bool {
        let Some((&last, earlier)) = report.counts.split_last() else { return false };
        let earlier: u64 = earlier.iter().sum();
        report.engine == Engine::Hashed
            && last > earlier
            && budget.stats().expanded < earlier + last / 2
            && SizeBounds::new(self.space, &self.starts, budget).least_hashed_bytes()
                > budget.max_bytes().into()
    }
}

/// Begins a dense sweep, given the ranks of the layers that are known already.
type Start<'f, 's> =
    dyn Fn(Vec<Vec<u64>>, &mut Budget<'_>) -> Result<Box<dyn DenseSweep + 's>, Limit> + 'f;
