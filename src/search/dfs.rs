//! Depth-first search, and what a depth limit asks of it.
//!
//! Under a limit, a state that is reached again by fewer moves must be expanded again, since the
//! limit may have cut off a goal behind it. That can take quadratic time. But until the limit has
//! cut something off, such a state and all behind it are known, so going back finds nothing and
//! changes no path. So the search does not go back until then. If it has passed over such a state
//! by the first cut, it starts afresh, and goes back this time.

use super::driver::{Run, SearchResult, run_search};
use super::name;
use crate::engine::budget::Budget;
use crate::engine::graph::{Children, Graph, StateId};
use crate::engine::memory::SegmentedVec;
use crate::engine::path::Proved;
use crate::engine::store::{HashedRegistry, StateRegistry};
use crate::{Limit, Outcome, Problem, Report, SearchSpace, Searcher, Stats};
use std::hash::Hash;

/// Depth-first search: finds some path, by always expanding the newest state.
///
/// It follows the move that was emitted **last** first, where a recursive search would follow the
/// first. Of several starts, too, it takes the last first. It stores every state that it finds.
///
/// It is complete on a finite space, and its paths can be very long. Once a depth limit has cut
/// something off, it goes back to any state that it reaches by fewer moves, so it finds any goal
/// within the limit. A limit that is never reached changes neither the path nor the counts.
///
/// ```
/// use searchspace::{Dfs, Problem, Searcher, from_fn};
///
/// let ring = from_fn(|&n: &u32| [(n + 9) % 10, (n + 1) % 10]);
/// assert_eq!(Dfs::new().search(&Problem::new(&ring, 0, 8)).path().unwrap().len(), 8);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dfs;

name!(Dfs, "dfs", new);

impl<S: SearchSpace> Searcher<S> for Dfs {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        run_search!(problem, depth_first)
    }
}

/// A state that waits to be expanded.
#[derive(Clone, Copy)]
struct Entry {
    id: StateId,
    depth: u32,
}

fn depth_first<G: Graph>(run: &mut Run<'_, G>) -> SearchResult<G> {
    let answer = DepthFirst::new(run)?.resume(run, |_| false)?;
    Ok(answer.expect("it never pauses"))
}

/// A depth-first search that can pause, so that `Solver` can run it in turns with another.
pub(super) struct DepthFirst<N> {
    children: Children<N>,
    form: Form<N>,
}

enum Form<N> {
    Unlimited(StateRegistry<N>, SegmentedVec<Entry>),
    Limited(HashedRegistry<N>, LimitedStack),
}

impl<N: Clone + Eq + Hash> DepthFirst<N> {
    pub(super) fn new<G: Graph<Node = N>>(run: &mut Run<'_, G>) -> Result<Self, Limit> {
        let form = if run.budget.max_depth() == usize::MAX {
            let (registry, mut stack) = (run.registry(run.store)?, SegmentedVec::new());
            for id in 0..registry.len() {
                stack.push(Entry { id, depth: 0 }, &mut run.budget)?;
            }
            Form::Unlimited(registry, stack)
        } else {
            let registry = HashedRegistry::new(run.graph, run.starts, &mut run.budget)?;
            let stack = LimitedStack::new(registry.len(), &mut run.budget)?;
            Form::Limited(registry, stack)
        };
        Ok(Self { children: Children::new(), form })
    }

    /// Goes on until there is an answer. Returns `None` if it `pauses` first, between two expansions.
    pub(super) fn resume<G: Graph<Node = N>>(
        &mut self,
        run: &mut Run<'_, G>,
        pauses: impl Fn(&Stats) -> bool,
    ) -> Result<Option<Outcome<G::State, G::Move>>, Limit> {
        match &mut self.form {
            Form::Unlimited(registry, stack) => {
                dive(run, registry, stack, &mut self.children, pauses)
            }
            Form::Limited(registry, stack) => {
                dive_within_depth(run, registry, stack, &mut self.children, pauses)
            }
        }
    }
}

fn dive<G: Graph>(
    run: &mut Run<'_, G>,
    registry: &mut StateRegistry<G::Node>,
    stack: &mut SegmentedVec<Entry>,
    children: &mut Children<G::Node>,
    pauses: impl Fn(&Stats) -> bool,
) -> Result<Option<Outcome<G::State, G::Move>>, Limit> {
    let graph = run.graph;
    while !pauses(run.budget.stats()) {
        run.recorder.note_front(stack.len() as usize, &mut run.budget);
        let Some(Entry { id, depth }) = stack.pop(&mut run.budget) else {
            return Ok(Some(run.exhausted(registry.states.iter())));
        };
        run.budget.set_depth(depth as usize);
        let children = children.expand(graph, &registry.states.nodes[id], &mut run.budget)?;
        run.budget.count_generated(children.len() as u64);
        for child in children.drain(..) {
            run.budget.tick(1)?;
            if let Some(child) = registry.insert(graph, child, id, &mut run.budget)? {
                if run.is_new_goal(&registry.states, child)? {
                    return run.found(&registry.states, child, Proved::NOTHING).map(Some);
                }
                stack.push(Entry { id: child, depth: depth + 1 }, &mut run.budget)?;
            }
        }
    }
    Ok(None)
}

fn dive_within_depth<G: Graph>(
    run: &mut Run<'_, G>,
    registry: &mut HashedRegistry<G::Node>,
    stack: &mut LimitedStack,
    children: &mut Children<G::Node>,
    pauses: impl Fn(&Stats) -> bool,
) -> Result<Option<Outcome<G::State, G::Move>>, Limit> {
    let graph = run.graph;
    while !pauses(run.budget.stats()) {
        run.recorder.note_front(stack.entries.len() as usize, &mut run.budget);
        let Some(parent) = stack.entries.pop(&mut run.budget) else {
            let exhausted = || Ok(Some(run.exhausted(registry.states.iter())));
            return if stack.goes_back { Err(Limit::Depth) } else { exhausted() };
        };
        if !stack.is_to_be_expanded(parent, &mut run.budget)? {
            continue;
        }
        let children =
            children.expand(graph, &registry.states.nodes[parent.id], &mut run.budget)?;
        run.budget.count_generated(children.len() as u64);
        for child in children.drain(..) {
            run.budget.tick(1)?;
            let (child, is_new) = registry.intern(graph, child, parent.id, &mut run.budget)?;
            if is_new {
                if run.is_new_goal(&registry.states, child)? {
                    return run.found(&registry.states, child, Proved::NOTHING).map(Some);
                }
                stack.reach_first(child, parent, &mut run.budget)?;
            } else if stack.reach_again(child, parent, &mut run.budget)? {
                registry.set_parent(child, parent.id);
            }
        }
    }
    Ok(None)
}

/// The stack of a search under a depth limit.
struct LimitedStack {
    entries: SegmentedVec<Entry>,
    /// The fewest moves by which each state has been entered.
    depths: SegmentedVec<u32>,
    starts: StateId,
    /// Whether the limit has been reached, so that the search goes back.
    goes_back: bool,
    /// Whether there has been a state to go back to.
    owes_a_visit: bool,
}

impl LimitedStack {
    fn new(starts: StateId, budget: &mut Budget<'_>) -> Result<Self, Limit> {
        let mut stack = Self {
            entries: SegmentedVec::new(),
            depths: SegmentedVec::new(),
            starts,
            goes_back: false,
            owes_a_visit: false,
        };
        for id in 0..starts {
            stack.entries.push(Entry { id, depth: 0 }, budget)?;
            stack.depths.push(0, budget)?;
        }
        Ok(stack)
    }

    fn is_to_be_expanded(&mut self, entry: Entry, budget: &mut Budget<'_>) -> Result<bool, Limit> {
        if entry.depth > self.depths[entry.id] {
            return Ok(false);
        }
        budget.set_depth(entry.depth as usize);
        if budget.depth() < budget.max_depth() {
            return Ok(true);
        }
        if !std::mem::replace(&mut self.goes_back, true) && self.owes_a_visit {
            self.start_afresh(budget)?;
        }
        Ok(false)
    }

    fn start_afresh(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        while self.entries.pop(budget).is_some() {}
        for id in 0..self.starts {
            self.entries.push(Entry { id, depth: 0 }, budget)?;
        }
        for id in self.starts..self.depths.len() {
            self.depths[id] = u32::MAX;
            budget.tick(1)?;
        }
        Ok(())
    }

    fn reach_first(
        &mut self,
        id: StateId,
        parent: Entry,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let depth = parent.depth + 1;
        self.depths.push(depth, budget)?;
        self.entries.push(Entry { id, depth }, budget)
    }

    /// Returns whether the search goes back to the state.
    fn reach_again(
        &mut self,
        id: StateId,
        parent: Entry,
        budget: &mut Budget<'_>,
    ) -> Result<bool, Limit> {
        let depth = parent.depth + 1;
        if depth >= self.depths[id] {
            return Ok(false);
        }
        if self.goes_back {
            self.depths[id] = depth;
            self.entries.push(Entry { id, depth }, budget)?;
        } else {
            self.owes_a_visit = true;
        }
        Ok(self.goes_back)
    }
}
