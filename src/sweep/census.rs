//! Counting the states at each depth.

use super::bitmap::{Expand, Seed, expand_reversed};
use super::farthest::lowest_positions;
use super::hashed::{Hashed, HeadStart, hash_first};
use super::select::{Selection, census_bytes};
use super::{CensusReport, Engine, EngineChoice, Extent, Purpose, SizeBounds, SweepOptions};
use super::{for_each_layer, select};
use crate::graph::{DenseSweep, Graph, StateId, Unpacked, packed};
use crate::layers::{Executor, Parallel, Sequential};
use crate::runtime::budget::{Budget, run_option_methods};
use crate::{Limit, Ranking, SearchSpace};
use std::fmt;

/// Up to this many states of each layer are noted as it passes, in case it turns out to be the
/// last. More would take memory out of proportion to a small bitmap.
const MAX_NOTED: u64 = 1 << 12;

/// Counts the states at each depth from some starts. It is right on directed spaces too.
///
/// On a [reversible](SearchSpace::is_reversible) space it holds only the last layers, so the memory
/// limit may never end the census of an endless one. Set a depth or a time.
///
/// ```
/// use searchspace::{Census, from_fn};
///
/// // A move flips one of four bits.
/// let cube = from_fn(|&bits: &u8| [bits ^ 1, bits ^ 2, bits ^ 4, bits ^ 8]);
/// let report = Census::new(&cube, [0]).keep_farthest(10).run();
/// assert_eq!(report.counts(), [1, 4, 6, 4, 1]);
/// assert_eq!(report.farthest(), [0b1111]);
/// ```
#[doc(alias = "Gods algorithm", alias = "growth function", alias = "diameter")]
pub struct Census<'a, S: SearchSpace> {
    space: &'a S,
    starts: Vec<S::State>,
    farthest: usize,
    /// `threads` has the `Sync` bounds and `run` has not, so the function that needs them is stored.
    run: fn(&Self) -> CensusReport<S::State>,
    options: SweepOptions<'a>,
}

impl<'a, S: SearchSpace> Census<'a, S> {
    /// A census on the calling thread, with every one of `starts` at depth 0.
    pub fn new(space: &'a S, starts: impl IntoIterator<Item = S::State>) -> Self {
        Self {
            space,
            starts: starts.into_iter().collect(),
            farthest: 0,
            run: |census| census.run_with(&Sequential::new()),
            options: SweepOptions::default(),
        }
    }

    run_option_methods!('a);

    /// Uses this many threads, up to 256. 0 means one for each core.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self
    where
        S: Sync,
        S::State: Send + Sync,
    {
        self.options.threads = threads;
        self.run = |census| census.run_with(&Parallel(&census.options.workers()));
        self
    }

    /// Forces an engine. If the space does not allow it, the next plainer one runs.
    #[must_use]
    pub fn engine(mut self, engine: Engine) -> Self {
        self.options.engine = Some(engine);
        self
    }

    /// Keeps up to `max_states` of the states at the greatest depth. Which ones, and in what
    /// order, depends on the engine alone. Keeping more than 4,096 can take a second sweep, which
    /// counts towards the limits.
    #[must_use]
    #[doc(alias = "antipodes")]
    pub fn keep_farthest(self, max_states: usize) -> Self {
        Self { farthest: max_states, ..self }
    }

    /// A lower bound on the memory that the census takes, where the number of states can be told
    /// beforehand: for the built-in puzzles, and for few of those whose signs repeat. With less, it
    /// counts the layers that fit. The dense engines take only their counts and some buffers on top.
    pub fn bytes_needed(&self) -> Option<u128> {
        census_bytes(self.space, &self.starts, self.options.engine)
    }

    /// Takes the census.
    ///
    /// # Panics
    /// As [`Searcher::search`](crate::Searcher::search).
    pub fn run(&self) -> CensusReport<S::State> {
        (self.run)(self)
    }

    fn run_with(&self, executor: &impl Executor<Unpacked<&'a S>>) -> CensusReport<S::State> {
        let budget = &mut Budget::new(&self.options);
        let start = budget.checkpoint();
        let mut most_layers = CensusReport::empty();
        let (result, mut report) = loop {
            let mut report = CensusReport::empty();
            let result = self.attempt(executor, &mut report, budget);
            let is_hopeless = result == Err(Limit::Memory)
                && !executor.workers().is_alone()
                && self.is_hopeless(&report, budget);
            if is_hopeless || !executor.workers().falls_back(&result) {
                // Another limit may have ended the second attempt before it got as far as the first.
                let is_behind = report.counts.len() < most_layers.counts.len();
                break (result, if is_behind { most_layers } else { report });
            }
            most_layers = report;
            budget.roll_back(start);
        };
        if result.is_err() {
            report.farthest = Vec::new();
        }
        let stats = budget.finish();
        report.stopped_by = result.err();
        report.peak_bytes = stats.peak_bytes;
        report.time = stats.time;
        report
    }

    fn attempt(
        &self,
        executor: &impl Executor<Unpacked<&'a S>>,
        report: &mut CensusReport<S::State>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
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

    /// Whether one thread would run out of memory in the same layer: the whole space is known not to
    /// fit, and hashing has failed in the first half of a layer that is wider than all before it.
    fn is_hopeless(&self, report: &CensusReport<S::State>, budget: &Budget<'_>) -> bool {
        let Some((&last, earlier)) = report.counts.split_last() else { return false };
        let earlier: u64 = earlier.iter().sum();
        report.engine == Engine::Hashed
            && last > earlier
            && budget.stats.expanded < earlier + last / 2
            && SizeBounds::new(self.space, &self.starts).least_hashed_bytes()
                > budget.max_bytes.into()
    }

    /// Fills in the counts, the farthest states and the engine.
    fn count<G: Graph<State = S::State>>(
        &self,
        graph: &G,
        executor: &impl Executor<G>,
        backward: Option<Expand<G>>,
        report: &mut CensusReport<S::State>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let roots = graph.nodes(&self.starts);
        let mut selection =
            select(self.space, &self.starts, self.options.engine, Purpose::Census, budget);
        let sweeps = if self.may_sweep_twice(&selection) { 2 } else { 1 };
        budget.total = selection.size.most.and_then(|most| most.checked_mul(sweeps));
        match hash_first(graph, executor, &roots, &selection, &mut report.counts, budget)? {
            Hashed::Finished(registry) => {
                let last_count = report.counts.last().map_or(0, |&count| count as StateId);
                let last_layer = registry.len() - last_count..registry.len();
                let states = last_layer.map(|id| graph.state(&registry.nodes[id]));
                self.keep(states, report, budget)
            }
            Hashed::Outgrown(head_start) => {
                report.engine = selection.dense.engine();
                selection.dense.prepare(budget)?;
                let uses_every_rank = self.space.ranking().is_some_and(|all| all.uses_every_rank());
                let backward = backward.filter(|_| uses_every_rank);
                let start = |known, budget: &mut Budget<'_>| {
                    let seed = Seed { roots: &roots, known, backward };
                    selection.dense.start(graph, executor, seed, budget)
                };
                let positions =
                    self.count_densely(&start, &selection, head_start, &mut report.counts, budget)?;
                let state = |position| match (&selection.dense, self.space.encoding()) {
                    (EngineChoice::Blocks(puzzle), Some(encoding)) => {
                        encoding.codec.state(puzzle.cells(position))
                    }
                    _ => graph.state(&graph.unrank(position)),
                };
                budget.reserve_bytes(size_of_val(&positions[..]))?;
                self.keep(positions.into_iter().map(state), report, budget)
            }
        }
    }

    /// Whether the last layer may be too large to note, and show that it is the last too late.
    fn may_sweep_twice(&self, selection: &Selection) -> bool {
        self.farthest as u64 > MAX_NOTED
            && selection.dense.engine() != Engine::Hashed
            && !selection.size.is_exact()
    }

    /// Adds the layers that `counts` lacks, and returns the positions of the farthest states wanted.
    fn count_densely<'s>(
        &self,
        start: &Start<'_, 's>,
        selection: &Selection,
        head_start: HeadStart,
        counts: &mut Vec<u64>,
        budget: &mut Budget<'_>,
    ) -> Result<Vec<u64>, Limit> {
        let wanted = self.farthest;
        let size = &selection.size;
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
                let is_cheap = sweep.front().min(wanted as u64) <= MAX_NOTED;
                let may_be_last = found >= size.least;
                positions = None;
                if wanted > 0 && may_be_last && (is_cheap || Some(found) == size.most) {
                    positions = Some(lowest_positions(sweep, wanted, budget)?);
                }
                Ok(())
            })
        })?;
        if positions.is_none() && wanted > 0 && found > 0 {
            budget.scope(|budget| {
                let mut sweep = start(Vec::new(), budget)?;
                for_each_layer(
                    &mut *sweep,
                    Extent::at_most(Some(found)),
                    budget,
                    |_, _, _| Ok(()),
                )?;
                lowest_positions(&*sweep, wanted, budget).map(|last| positions = Some(last))
            })?;
        }
        Ok(positions.unwrap_or_default())
    }

    fn keep(
        &self,
        states: impl Iterator<Item = S::State>,
        report: &mut CensusReport<S::State>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        for state in states.take(self.farthest) {
            budget.tick(1)?;
            budget.reserve_heap(self.space.heap_bytes(&state))?;
            budget.push(&mut report.farthest, state)?;
        }
        Ok(())
    }
}

/// Begins a dense sweep, given the ranks of the layers that are known already.
type Start<'f, 's> =
    dyn Fn(Vec<Vec<u64>>, &mut Budget<'_>) -> Result<Box<dyn DenseSweep + 's>, Limit> + 'f;

impl<S: SearchSpace> Clone for Census<'_, S> {
    fn clone(&self) -> Self {
        Self { starts: self.starts.clone(), options: self.options.clone(), ..*self }
    }
}

impl<S: SearchSpace<State: fmt::Debug>> fmt::Debug for Census<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Census")
            .field("starts", &self.starts)
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}
