//! The steps of a beam, and its window.
//!
//! Under a window the registry is collected like a heap: the last few layers and their ancestors
//! are copied to a new one, and the rest is forgotten. The paths of a beam soon run together, so
//! the ancestors are few. Since they stay known, no path has a loop, and none is longer than a
//! finite space is large. And a state is only ever refused for having been in an earlier layer, so
//! until one is dropped each layer has all states at its distance: the proofs stand.

use super::candidates::{Candidates, EstimateAll};
use super::selection::Selection;
use crate::engine::breadth_first::{Executor, Layers, SyncTest};
use crate::engine::budget::Budget;
use crate::engine::graph::{Batch, Graph, StateId};
use crate::engine::interface::SearchDirection;
use crate::engine::memory::{SegmentedVec, Zeroed};
use crate::engine::path::Proved;
use crate::engine::random::Random;
use crate::engine::store::StateRegistry;
use crate::search::driver::{Closest, Incompleteness, Run, SearchResult};
use crate::{Limit, Outcome, Path};

/// Fewer states are not worth setting up a new registry for.
const MIN_COLLECTED: StateId = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Settings {
    pub(super) width: usize,
    pub(super) seed: Option<u64>,
    pub(super) window: Option<usize>,
}

struct BeamSearch<'a, N> {
    settings: &'a Settings,
    estimate_all: EstimateAll<'a, N>,
    /// The survivors of a step, on their way to the registry.
    batches: Vec<Batch<N>>,
    /// The states that were kept. Those that were dropped are forgotten, and may be met again.
    layers: Layers<N>,
    /// Whether equal states may differ, as those of a user's space may, and whether any have.
    compares_repeats: bool,
    has_unlike_repeats: bool,
    random: Option<Random>,
    skipped: Incompleteness,
    closest: Closest,
    /// Under a window, the size of each layer.
    layer_lens: SegmentedVec<StateId>,
    /// How many states the last collection left.
    survivors: StateId,
}

pub(super) fn beam_search<G: Graph>(
    run: &mut Run<'_, G>,
    settings: &Settings,
    executor: &impl Executor<G>,
    compares_repeats: bool,
    estimate_all: EstimateAll<'_, G::Node>,
    sync_test: Option<&SyncTest<'_, G::State>>,
) -> SearchResult<G> {
    let mut search = BeamSearch {
        settings,
        estimate_all,
        batches: Vec::new(),
        layers: Layers::new(run.graph, run.starts, run.store, &mut run.budget)?,
        compares_repeats,
        has_unlike_repeats: false,
        random: settings.seed.map(Random::new),
        skipped: Incompleteness::default(),
        closest: Closest::default(),
        layer_lens: SegmentedVec::new(),
        survivors: 0,
    };
    let mut result = search.run(run, executor, sync_test);
    run.set_closest(&result, search.closest.nodes(&search.layers.registry.states));
    if const { !G::CAN_EXPAND_AHEAD } && search.has_unlike_repeats {
        let found = if let Ok(Outcome::Found(path)) = &mut result { Some(path) } else { None };
        if let Some(path) = found.or(run.closest.as_mut()) {
            choose_moves(run.graph, path, estimate_all);
        }
    }
    result
}

/// Gives `path` the moves that lead to the best of equal children, which are those that were kept.
fn choose_moves<G: Graph>(
    graph: &G,
    path: &mut Path<G::State, G::Move>,
    estimate_all: EstimateAll<'_, G::Node>,
) {
    let best_move = |pair: &[G::Node]| {
        let (mut children, mut moves) = (Vec::new(), Vec::new());
        graph.edges(&pair[0], None, |edge| {
            if edge.to == pair[1] {
                children.push(edge.to);
                moves.push((graph.step(edge.label), edge.cost));
            }
        });
        let mut estimates = vec![0; children.len()];
        estimate_all(&[&children], &mut estimates, &mut Budget::unlimited()).ok()?;
        let best =
            moves.into_iter().zip(estimates).min_by_key(|&((_, cost), estimate)| (estimate, cost));
        best.map(|(step, _)| step)
    };
    let moves = graph.nodes(path.states()).windows(2).map(best_move).collect();
    if let Some(moves) = moves {
        path.set_moves(moves);
    }
}

impl<N: Clone + Eq + std::hash::Hash> BeamSearch<'_, N> {
    fn run<G: Graph<Node = N>>(
        &mut self,
        run: &mut Run<'_, G>,
        executor: &impl Executor<G>,
        sync_test: Option<&SyncTest<'_, G::State>>,
    ) -> SearchResult<G> {
        let graph = run.graph;
        let starts = &self.layers.registry.states.nodes;
        let mut estimates = Zeroed::new(starts.len().into(), &mut run.budget)?;
        let runs: Vec<_> = starts.runs(0..starts.len()).map(|(_, run)| run).collect();
        (self.estimate_all)(&runs, &mut estimates, &mut run.budget)?;
        (0..).zip(&*estimates).for_each(|(id, &estimate)| self.closest.note(estimate, id));
        estimates.release(&mut run.budget);
        let mut expected = 0;
        loop {
            run.budget.set_depth(self.layers.depth);
            run.recorder.note_front(self.layers.front.len(), &mut run.budget);
            if self.layers.front.is_empty() {
                return self.skipped.exhausted_outcome(run, self.layers.registry.states.iter());
            } else if self.layers.depth == run.budget.max_depth() {
                return Err(Limit::Depth);
            }
            self.slide_window(run)?;
            let mut candidates =
                Candidates::new(graph, expected, self.estimate_all, &mut run.budget)?;
            let goal = self.expand(run, executor, sync_test, &mut candidates);
            self.has_unlike_repeats |= candidates.has_unlike_repeats;
            let found = &candidates.registry.states;
            if let Some(goal) = goal?
                && let Some(parent) = found.parent(goal)
                && let node = found.nodes[goal].clone()
                && let Some(goal) =
                    self.layers.registry.insert(graph, node, parent, &mut run.budget)?
            {
                let proved = Proved::fewest_moves(!self.skipped.has_pruned);
                return run.found(&self.layers.registry.states, goal, proved);
            }
            expected = found.len() as usize;
            self.select(graph, executor, candidates, &mut run.budget)?;
            let Layers { registry, front, .. } = &self.layers;
            let (ids, budget) = (front.clone(), &mut run.budget);
            run.recorder.record(&registry.states, ids, SearchDirection::Forward, budget)?;
        }
    }

    /// Gathers and estimates the new children of the front. If any are goals, returns the one with
    /// the lowest estimate, or the first if a limit steps in.
    fn expand<G: Graph<Node = N>>(
        &mut self,
        run: &mut Run<'_, G>,
        executor: &impl Executor<G>,
        sync_test: Option<&SyncTest<'_, G::State>>,
        candidates: &mut Candidates<'_, N>,
    ) -> Result<Option<StateId>, Limit> {
        let graph = run.graph;
        let front = self.layers.front.clone();
        let mut first_goal = None;
        let mut is_unbeatable = false;
        let mut result =
            self.layers.for_each_batch(front, &mut run.budget, |registry, ids, batches, budget| {
                executor.expand(graph, registry, ids, batches, budget)?;
                batches.in_use().iter_mut().for_each(|batch| registry.remove_known(graph, batch));
                let first = candidates.registry.len();
                if const { !G::CAN_EXPAND_AHEAD } && self.compares_repeats {
                    for batch in batches.in_use() {
                        candidates.insert(graph, batch, budget)?;
                    }
                } else {
                    executor.insert(graph, &mut candidates.registry, batches.in_use(), budget)?;
                }
                if first_goal.is_none() {
                    let end = candidates.registry.len();
                    let (states, ids) = (&candidates.registry.states, first..end);
                    first_goal = match sync_test {
                        Some(test) if executor.shares(ids.len(), budget) => {
                            executor.position(graph, states, ids, test, budget)?
                        }
                        _ => run.goal.first_among(states, ids, budget)?,
                    };
                    budget.count_goal_tests(u64::from(first_goal.map_or(end, |id| id + 1) - first));
                    if let Some(goal) = first_goal
                        && candidates.estimate(goal, budget)? == 0
                    {
                        is_unbeatable = true;
                        return Ok(candidates.registry.states.parent(goal));
                    }
                }
                if candidates.has_many_repeats() {
                    candidates.settle(graph, budget)?;
                }
                Ok(None)
            });
        if result.is_ok() && !is_unbeatable {
            result = candidates.settle(graph, &mut run.budget);
        }
        if result.is_ok() && !is_unbeatable && candidates.has_unlike_repeats {
            // A better copy has replaced a state, and the goal test may read its score.
            let len = candidates.registry.len();
            first_goal = run.goal.first_among(&candidates.registry.states, 0..len, &run.budget)?;
            run.budget.count_goal_tests(u64::from(first_goal.map_or(len, |id| id + 1)));
        }
        let Some(mut best) = first_goal else { return result.map(|()| None) };
        if result.is_ok() && !is_unbeatable {
            let Candidates { registry, estimates, .. } = candidates;
            for id in best + 1..registry.len() {
                if run.budget.tick(1).is_err() {
                    break;
                }
                if estimates[id as usize] < estimates[best as usize]
                    && run.goal.is_goal(&registry.states.nodes[id], &mut run.budget)
                {
                    best = id;
                }
            }
        }
        Ok(Some(best))
    }

    /// Makes the best of `candidates` the front, in the order found.
    fn select<G: Graph<Node = N>>(
        &mut self,
        graph: &G,
        executor: &impl Executor<G>,
        candidates: Candidates<'_, N>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let (width, found) = (self.settings.width, candidates.estimates.len());
        let mut selection = Selection::new(&candidates.estimates, width, budget)?;
        self.skipped.has_pruned |= found > width;
        let first = self.layers.registry.len();
        let (mut kept, mut lowest) = (0, (u64::MAX, StateId::MAX));
        let batches = &mut self.batches;
        batches.resize_with(found.min(width).div_ceil(Batch::<N>::TARGET).max(1), Batch::new);
        for (batch, before) in batches.iter_mut().zip((0..).step_by(Batch::<N>::TARGET)) {
            batch.reset(0, budget.bytes_left());
            batch.reserve(Batch::<N>::TARGET.min(found.min(width) - before));
            batch.account_memory(budget)?;
        }
        candidates.drain(graph, budget, |node, parent, estimate| {
            if selection.keeps(estimate, &mut self.random) {
                batches[kept / Batch::<N>::TARGET].push(node, parent, 0);
                lowest = lowest.min((estimate, first + kept as StateId));
                kept += 1;
            }
        })?;
        executor.insert(graph, &mut self.layers.registry, batches, budget)?;
        batches.drain(1..).for_each(|batch| batch.release(budget));
        // A broken ranking may have lost states.
        if lowest.1 < self.layers.registry.len() {
            self.closest.note(lowest.0, lowest.1);
        }
        self.layers.front = first..self.layers.registry.len();
        self.layers.depth += 1;
        Ok(())
    }

    /// Forgets what has left the window, if the registry has doubled. So each state that is kept
    /// pays for the copying of two at most.
    fn slide_window<G: Graph<Node = N>>(&mut self, run: &mut Run<'_, G>) -> Result<(), Limit> {
        let Some(window) = self.settings.window else { return Ok(()) };
        let budget = &mut run.budget;
        let old = &self.layers.registry;
        let front_len = self.layers.front.len() as StateId;
        self.layer_lens.push(front_len, budget)?;
        let steps = self.layer_lens.len();
        if steps as usize <= window || old.len() < MIN_COLLECTED || old.len() / 2 < self.survivors {
            return Ok(());
        }
        let recent: StateId =
            (steps - window as StateId..steps).map(|step| self.layer_lens[step]).sum();

        // First 1 for a state that stays, and then its new id. A parent comes before its children.
        let mut new_ids = Zeroed::<StateId>::new(old.len().into(), budget)?;
        for id in (0..old.len()).rev() {
            budget.tick(1)?;
            let is_root = id >= old.len() - recent || self.closest.id == Some(id);
            if is_root || new_ids[id as usize] == 1 {
                new_ids[id as usize] = 1;
                old.states.parent(id).into_iter().for_each(|parent| new_ids[parent as usize] = 1);
            }
        }
        budget.stats_mut().store = None;
        // The starts all stay, under the ids that they have.
        let mut new = StateRegistry::new(run.graph, run.starts, run.store, budget)?;
        for id in 0..old.len() {
            budget.tick(1)?;
            let Some(parent) = old.states.parent(id) else {
                new_ids[id as usize] = id;
                continue;
            };
            if new_ids[id as usize] == 1 {
                new_ids[id as usize] = new.len();
                new.insert(
                    run.graph,
                    old.states.nodes[id].clone(),
                    new_ids[parent as usize],
                    budget,
                )?;
            }
        }
        self.closest.id = self.closest.id.map(|id| new_ids[id as usize]);
        self.survivors = new.len();
        self.layers.front = new.len() - front_len..new.len();
        std::mem::replace(&mut self.layers.registry, new).release(run.graph, budget);
        new_ids.release(budget);
        Ok(())
    }
}
