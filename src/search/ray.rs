//! Search along one line of moves: the first, a random walk that avoids itself, or hill climbing.

use super::driver::{Closest, Incompleteness, Run, SearchResult, run_search};
use super::name;
use crate::engine::graph::{Children, Graph};
use crate::engine::path::Proved;
use crate::engine::random::Random;
use crate::engine::store::StateRegistry;
use crate::space::heuristic::{Blind, DEAD_END, Heuristic};
use crate::{Limit, Problem, Report, SearchSpace, Searcher};

/// A single walk that never enters a state twice: by the first moves, at random, or by hill climbing.
///
/// Each step makes one move, to a state not yet seen. It never backtracks, so it may give up, and
/// its path need not be shortest. With several starts it walks from each in turn.
///
/// ```
/// use searchspace::{Problem, Ray, Searcher, from_fn};
///
/// let line = from_fn(|&n: &i64| [n - 1, n + 1]);
/// let report = Ray::guided(|n: &i64| n.abs_diff(5)).search(&Problem::new(&line, 0, 5));
/// assert_eq!(report.path().unwrap().len(), 5);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip] // The compiler quotes the next line, where it shows no note of `Heuristic`.
pub struct Ray<H = Blind> { // A closure must name its parameter's type: `|state: &State|`.
    choice: Choice<H>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Choice<H> {
    First,
    Random(u64),
    Best(H),
}

impl Ray {
    /// Creates a ray that takes the first move that leads to a new state.
    pub const fn new() -> Self {
        Self { choice: Choice::First }
    }

    /// Creates a ray that takes a random move among those that lead to a new state. The same seed
    /// gives the same walk.
    pub const fn random(seed: u64) -> Self {
        Self { choice: Choice::Random(seed) }
    }
}

impl<H> Ray<H> {
    /// Creates a ray that moves to the new state with the lowest estimate. Ties go to the first.
    /// It never enters a [dead end](crate::heuristic::DEAD_END).
    pub const fn guided(heuristic: H) -> Self {
        Self { choice: Choice::Best(heuristic) }
    }

    /// Any of the three rays as one type, so that a program compiles the search once.
    pub(super) fn random_or_guided(seed: Option<u64>, heuristic: Option<H>) -> Self {
        let choice = seed.map(Choice::Random).or(heuristic.map(Choice::Best));
        Self { choice: choice.unwrap_or(Choice::First) }
    }
}

impl Default for Ray {
    fn default() -> Self {
        Self::new()
    }
}

name!(Ray<H>, "ray");

impl<S: SearchSpace, H: Heuristic<S>> Searcher<S> for Ray<H> {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        run_search!(problem, |run| {
            let mut registry = run.registry(run.store)?;
            let mut closest = Closest::default();
            let result = self.cast_rays(run, problem, &mut registry, &mut closest);
            run.set_closest(&result, closest.nodes(&registry.states));
            result
        })
    }
}

impl<H> Ray<H> {
    fn cast_rays<S, G>(
        &self,
        run: &mut Run<'_, G>,
        problem: &Problem<'_, S>,
        registry: &mut StateRegistry<G::Node>,
        closest: &mut Closest,
    ) -> SearchResult<G>
    where
        S: SearchSpace,
        G: Graph<State = S::State>,
        H: Heuristic<S>,
    {
        let graph = run.graph;
        let mut children = Children::new();
        let guide = if let Choice::Best(guide) = &self.choice { Some(guide) } else { None };
        let estimate =
            |node: &_| guide.map_or(0, |it| graph.with_state(node, |state| it.estimate(state)));
        let (mut skipped, mut has_dead_ends) = (Incompleteness::default(), false);
        let mut random = Random::new(if let Choice::Random(seed) = self.choice { seed } else { 0 });
        for mut id in 0..registry.len() {
            let mut lowest = estimate(&registry.states.nodes[id]);
            has_dead_ends |= lowest == DEAD_END;
            for depth in 0.. {
                if lowest == DEAD_END {
                    break;
                }
                run.budget.set_depth(depth);
                run.recorder.note_front(1, &mut run.budget);
                if guide.is_some() {
                    closest.note(lowest, id);
                }
                if depth == run.budget.max_depth() {
                    skipped.limit = Some(Limit::Depth);
                    break;
                }
                let children =
                    children.expand(graph, &registry.states.nodes[id], &mut run.budget)?;
                if let Choice::Random(_) = self.choice {
                    random.shuffle(children);
                }
                let mut chosen: Option<usize> = None;
                for (index, child) in children.iter().enumerate() {
                    if guide.is_none() && chosen.is_some() && skipped.has_pruned {
                        break;
                    } else if registry.contains(graph, child) {
                        continue;
                    }
                    let own = estimate(child);
                    if own == DEAD_END {
                        has_dead_ends = true;
                        continue;
                    }
                    skipped.has_pruned |= chosen.is_some_and(|other| children[other] != *child);
                    if chosen.is_none() || own < lowest {
                        (chosen, lowest) = (Some(index), own);
                    }
                }
                // Without a guide, the children after the chosen one count as not tried.
                let tried = chosen.filter(|_| guide.is_none()).map_or(children.len(), |it| it + 1);
                run.budget.count_generated(tried as u64);
                let Some(child) = chosen.map(|index| children.swap_remove(index)) else { break };
                let Some(next) = registry.insert(graph, child, id, &mut run.budget)? else { break };
                if run.is_new_goal(&registry.states, next)? {
                    return run.found(&registry.states, next, Proved::NOTHING);
                }
                id = next;
            }
        }
        skipped.has_pruned |= has_dead_ends && !guide.is_some_and(|guide| problem.admits(guide));
        let expanded = registry.states.iter().filter(|node| estimate(node) != DEAD_END);
        skipped.exhausted_outcome(run, expanded)
    }
}
