//! Search along one line of moves: the first, a random walk that avoids itself, or hill climbing.

use super::driver::{Closest, Incompleteness, Run, SearchResult, run_search};
use super::name;
use crate::engine::graph::{Children, Graph};
use crate::engine::path::Proved;
use crate::engine::random::Random;
use crate::engine::store::StateRegistry;
use crate::space::heuristic::{Blind, Heuristic};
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
            let result = self.cast_rays(run, &mut registry, &mut closest);
            run.set_closest(&result, closest.nodes(&registry.states));
            result
        })
    }
}

impl<H> Ray<H> {
    fn cast_rays<S, G>(
        &self,
        run: &mut Run<'_, G>,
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
        let estimate = |guide: &H, node: &_| graph.with_state(node, |state| guide.estimate(state));
        let mut skipped = Incompleteness::default();
        let mut random = Random::new(if let Choice::Random(seed) = self.choice { seed } else { 0 });
        for mut id in 0..registry.len() {
            for depth in 0.. {
                run.budget.set_depth(depth);
                run.recorder.note_front(1, &mut run.budget);
                if let Choice::Best(guide) = &self.choice {
                    closest.note(estimate(guide, &registry.states.nodes[id]), id);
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
                let is_new = |child| !registry.contains(graph, child);
                let mut new = children.iter().enumerate().filter(|&(_, child)| is_new(child));
                let (chosen, tried) = match &self.choice {
                    Choice::Best(guide) => {
                        (new.min_by_key(|(_, child)| estimate(guide, child)), children.len())
                    }
                    _ => new
                        .next()
                        .map_or((None, children.len()), |first| (Some(first), first.0 + 1)),
                };
                run.budget.count_generated(tried as u64);
                let Some((index, chosen)) = chosen else { break };
                skipped.has_pruned = skipped.has_pruned
                    || children.iter().any(|child| child != chosen && is_new(child));
                let Some(next) =
                    registry.insert(graph, children.swap_remove(index), id, &mut run.budget)?
                else {
                    break;
                };
                if run.is_new_goal(&registry.states, next)? {
                    return run.found(&registry.states, next, Proved::NOTHING);
                }
                id = next;
            }
        }
        skipped.exhausted_outcome(run, registry.states.iter())
    }
}
