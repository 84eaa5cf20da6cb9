//! The search in which every state of the frontier tries one move a step.

mod untried;

use super::bfs::breadth_first;
use super::driver::{Run, SearchResult, run_search};
use super::name;
use crate::engine::breadth_first::Sequential;
use crate::engine::graph::{Batch, Graph, StateId};
use crate::engine::memory::SegmentedVec;
use crate::engine::path::Proved;
use crate::engine::store::StateRegistry;
use crate::{Limit, Problem, Report, SearchSpace, Searcher};
use std::ops::Range;
use untried::{Kept, MadeOnDemand, Untried};

/// A search in which every state of the frontier tries one move a step. It uses no threads.
///
/// New states join the frontier for the next step, and a state leaves when it has tried all its
/// moves. It is complete on a finite space, and its path need not be shortest. A state of
/// your own space is expanded once, and its children take memory until they are tried.
///
/// The first way to a state may not be the shortest. So if a depth limit ends the search with no
/// goal, a breadth-first search follows, which finds any goal within the limit.
///
/// ```
/// use searchspace::{ParallelFront, Problem, Searcher, from_fn};
///
/// let tree = from_fn(|&n: &u32| [2 * n, 2 * n + 1]);
/// let report = ParallelFront::new().search(&Problem::new(&tree, 1, 8));
/// assert_eq!(report.path().unwrap().states(), [1, 2, 4, 8]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParallelFront;

name!(ParallelFront, "parallel-front", new);

impl<S: SearchSpace> Searcher<S> for ParallelFront {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        run_search!(problem, parallel_front)
    }
}

fn parallel_front<G: Graph>(run: &mut Run<'_, G>) -> SearchResult<G> {
    let held = run.budget.bytes();
    let registry = run.registry(run.store)?;
    let mut front =
        Front { registry, batch: Batch::new(), tried: Vec::new(), depths: None, is_cut: false };
    // A depth limit stops single members, and so would break up a generation.
    let goal = if const { G::CAN_EXPAND_AHEAD } && run.budget.max_depth() == usize::MAX {
        front.search(run, &mut MadeOnDemand::default())
    } else {
        front.search(run, &mut Kept::new())
    };
    let states = &front.registry.states;
    run.note_states(states, &goal);
    match goal? {
        Some(goal) => run.found(states, goal, Proved::NOTHING),
        None if !front.is_cut => Ok(run.exhausted(states.iter())),
        None => {
            drop(front);
            run.budget.release(run.budget.bytes() - held);
            breadth_first(run, &Sequential::new())
        }
    }
}

struct Front<N> {
    registry: StateRegistry<N>,
    /// The children that are tried together, so that their look-ups overlap.
    batch: Batch<N>,
    /// The members whose children those are. The registry drops the known ones from the batch.
    tried: Vec<StateId>,
    /// The number of moves by which each state was found, if there is a limit on depth.
    depths: Option<SegmentedVec<u32>>,
    /// Whether that limit has kept a state from trying its moves.
    is_cut: bool,
}

impl<N: Clone + Eq + std::hash::Hash> Front<N> {
    /// Makes steps until it finds a goal, or the frontier is empty.
    fn search<G: Graph<Node = N>>(
        &mut self,
        run: &mut Run<'_, G>,
        untried: &mut impl Untried<G>,
    ) -> Result<Option<StateId>, Limit> {
        self.depths = (run.budget.max_depth() < usize::MAX).then(SegmentedVec::new);
        let mut joining = 0..self.registry.len();
        for step in 0.. {
            let older = untried.begin_step(joining.clone());
            if older + joining.len() == 0 {
                break;
            }
            run.recorder.note_front(older + joining.len(), &mut run.budget);
            run.budget.set_depth(step);
            self.note_depths(run)?;
            let (mut ids, mut left) = (joining.clone(), older);
            while left > 0 || !ids.is_empty() {
                let (states, batch) = (&self.registry.states, &mut self.batch);
                batch.reset(0, run.budget.bytes_left());
                let mut expanded = 0..0;
                if left > 0 {
                    untried.next_of_older(run.graph, states, batch, &mut run.budget);
                    left -= batch.nodes.len();
                } else if let Some(allowed) = self.next_to_expand(&mut ids, run)? {
                    let (states, batch) = (&self.registry.states, &mut self.batch);
                    let end =
                        untried.first_of_new(run.graph, states, allowed, batch, &mut run.budget)?;
                    expanded = std::mem::replace(&mut ids.start, end)..end;
                }
                if let Some(goal) = self.try_batch(run, expanded)? {
                    return Ok(Some(goal));
                }
            }
            joining = joining.end..self.registry.len();
        }
        Ok(None)
    }

    /// Notes the depths of the states that have been found since the last call.
    fn note_depths<G: Graph<Node = N>>(&mut self, run: &mut Run<'_, G>) -> Result<(), Limit> {
        let Some(depths) = &mut self.depths else { return Ok(()) };
        for id in depths.len()..self.registry.len() {
            let depth = self.registry.states.parent(id).map_or(0, |parent| depths[parent] + 1);
            depths.push(depth, &mut run.budget)?;
        }
        Ok(())
    }

    /// Takes the states at the depth limit off the start of `ids`. Returns those after them that
    /// the limits allow to be expanded, if any are left.
    fn next_to_expand<G: Graph<Node = N>>(
        &mut self,
        ids: &mut Range<StateId>,
        run: &Run<'_, G>,
    ) -> Result<Option<Range<StateId>>, Limit> {
        let mut count = ids.len().min(Batch::<N>::TARGET);
        if let Some(depths) = &self.depths {
            let is_cut = |id: &StateId| depths[*id] as usize == run.budget.max_depth();
            let cut = ids.clone().take_while(is_cut).count();
            self.is_cut |= cut > 0;
            ids.start += cut as StateId;
            count = ids.clone().take(count).take_while(|id| !is_cut(id)).count();
        }
        if count == 0 {
            return Ok(None);
        }
        Ok(Some(ids.start..ids.start + count.min(run.budget.expansions_left()?) as StateId))
    }

    /// Stores the new children of the batch, and returns the first that is a goal. It counts the
    /// tries up to that one, and the expansions of the members that are `expanded` for them.
    fn try_batch<G: Graph<Node = N>>(
        &mut self,
        run: &mut Run<'_, G>,
        mut expanded: Range<StateId>,
    ) -> Result<Option<StateId>, Limit> {
        self.batch.hand_over(&mut run.budget)?;
        self.tried.clone_from(&self.batch.parents);
        let first = self.registry.len();
        self.registry.insert_batch(run.graph, &mut self.batch, &mut run.budget)?;
        let states = &self.registry.states;
        let goal = run.first_new_goal(states, first)?;
        if let Some(last) = goal.and_then(|goal| states.parent(goal)) {
            self.tried.retain(|&member| member <= last);
            expanded.end = expanded.end.min(last + 1);
        }
        run.budget.count_expanded(expanded.len() as u64);
        run.budget.count_generated(self.tried.len() as u64);
        if goal.is_none() {
            run.budget.tick(1 + expanded.len() + self.tried.len())?;
        }
        Ok(goal)
    }
}
