//! The states near a path, and the cheapest way through them.

use crate::Limit;
use crate::engine::best_first::numbered::{self, NumberedProblem};
use crate::engine::best_first::{Cuts, Guide};
use crate::engine::budget::Budget;
use crate::engine::graph::{Children, Graph, NO_PARENT, StateId};
use crate::engine::store::{HashedRegistry, StoreError};
use crate::search::driver::Run;
use crate::search::goal::GoalTest;

/// What a way through a neighbourhood must join.
#[derive(PartialEq, Eq)]
pub(super) enum Ends {
    /// Any start of the problem to any goal.
    Problem,
    /// The path's own two ends.
    Path,
}

pub(super) struct Neighbourhood<'d, N> {
    /// Tells the states that must not be expanded.
    is_dead_end: &'d dyn Fn(&N) -> bool,
    registry: HashedRegistry<N>,
    /// The number of starts, which are the first states.
    starts: StateId,
    /// `None` for the problem's goals.
    goal: Option<StateId>,
    children: Children<(N, u64)>,
    /// Whether a search has come upon a move that leads out.
    pub(super) has_exit: bool,
    /// Whether a search has left out the moves of a dead end.
    pub(super) has_dead_end: bool,
}

impl<'d, N: Clone + Eq + std::hash::Hash> Neighbourhood<'d, N> {
    /// Collects `breadth` states for each of `path`, by a breadth-first search from all of those.
    pub(super) fn new<G: Graph<Node = N>>(
        run: &mut Run<'_, G>,
        path: &[N],
        breadth: usize,
        ends: Ends,
        is_dead_end: &'d dyn Fn(&N) -> bool,
    ) -> Result<Self, Limit> {
        let (graph, budget) = (run.graph, &mut run.budget);
        let starts = if ends == Ends::Problem { run.starts } else { &path[..1] };
        let mut registry = HashedRegistry::new(graph, starts, budget)?;
        let (starts, mut last) = (registry.len(), 0);
        for node in path {
            budget.tick(1)?;
            (last, _) = registry.intern(graph, node.clone(), NO_PARENT, budget)?;
        }
        let size = (registry.len() as usize).saturating_mul(breadth);
        let (mut children, mut id) = (Children::new(), 0);
        while id < registry.len() && (registry.len() as usize) < size {
            let node = &registry.states.nodes[id];
            id += 1;
            if is_dead_end(node) {
                continue;
            }
            children.expand_with_costs(graph, node, None, budget, |child, cost| (child, cost))?;
            for (child, _) in children.drain() {
                registry.intern(graph, child, NO_PARENT, budget)?;
            }
        }
        let goal = (ends == Ends::Path).then_some(last);
        Ok(Self {
            is_dead_end,
            registry,
            starts,
            goal,
            children,
            has_exit: false,
            has_dead_end: false,
        })
    }

    /// Returns `None` only if the cost overflows.
    pub(super) fn cheapest_path<G: Graph<Node = N>>(
        &mut self,
        run: &mut Run<'_, G>,
    ) -> Result<Option<Vec<N>>, Limit> {
        self.search(run, usize::MAX, u64::MAX)
    }

    pub(super) fn cheapest_within_depth<G: Graph<Node = N>>(
        &mut self,
        run: &mut Run<'_, G>,
    ) -> Result<Option<Vec<N>>, Limit> {
        self.search(run, run.budget.max_depth(), run.budget.max_cost())
    }

    fn search<G: Graph<Node = N>>(
        &mut self,
        run: &mut Run<'_, G>,
        max_depth: usize,
        max_cost: u64,
    ) -> Result<Option<Vec<N>>, Limit> {
        let (count, cuts) =
            (self.registry.len(), &mut Cuts::new(Guide::BLIND, max_depth, max_cost));
        let problem = &mut Numbered { near: self, graph: run.graph, goal: &run.goal };
        let answer = numbered::search(problem, Some(count), Guide::BLIND, cuts, &mut run.budget);
        let Some(_) = answer.cost.map_err(StoreError::limit)? else { return Ok(None) };
        let (states, mut nodes) = (&self.registry.states.nodes, Vec::new());
        run.copy_path(answer.way_back.iter().rev().map(|&id| &states[id]), &mut nodes)?;
        Ok(Some(nodes))
    }
}

/// A neighbourhood as a problem. Its moves are made again, since storing them would take more memory
/// than the states do.
struct Numbered<'s, 'd, 'a, G: Graph> {
    near: &'s mut Neighbourhood<'d, G::Node>,
    graph: &'s G,
    goal: &'s GoalTest<'a, G>,
}

impl<G: Graph> NumberedProblem for Numbered<'_, '_, '_, G> {
    fn expand(
        &mut self,
        parent: StateId,
        moves: &mut Vec<(StateId, u64)>,
        budget: &mut Budget<'_>,
    ) -> Result<(), StoreError> {
        let Neighbourhood {
            is_dead_end, registry, starts, children, has_exit, has_dead_end, ..
        } = &mut *self.near;
        if parent == NO_PARENT {
            return Ok((0..*starts).try_for_each(|start| budget.push(moves, (start, 0)))?);
        }
        let node = &registry.states.nodes[parent];
        if is_dead_end(node) {
            *has_dead_end = true;
            return Ok(());
        }
        children.expand_with_costs(self.graph, node, None, budget, |child, cost| (child, cost))?;
        for (child, cost) in children.drain() {
            match registry.find(&child) {
                Some(id) => budget.push(moves, (id, cost))?,
                None => *has_exit = true,
            }
        }
        Ok(())
    }

    fn is_goal(&mut self, id: StateId, _: u32, _: usize, budget: &mut Budget<'_>) -> bool {
        let node = &self.near.registry.states.nodes[id];
        self.near.goal.map_or_else(|| self.goal.is_goal(node, budget), |goal| id == goal)
    }
}
