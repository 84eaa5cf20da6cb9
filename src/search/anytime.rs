//! Anytime A*: weighted A*, restarted with ever lower weights, each run bounded by the best path so
//! far (Richter, Thayer and Ruml, "The joy of forgetting", 2010).
//!
//! A weighted run finds many cheaper ways to states that it has expanded, and on a map with walls
//! following them takes longer than A* does. So, as in ARA* (Likhachev, Gordon and Thrun, 2003),
//! such a state is only marked. A cheapest path passes an open or a marked state at its true cost,
//! so the least g + h among those is a lower bound under any admissible estimate.

use super::astar::{Tree, guided, new_tree};
use super::driver::{Run, SearchResult, run_search};
use super::{AStar, name};
use crate::engine::best_first::{Guide, Order, Status};
use crate::engine::budget::{Budget, HasBudget};
use crate::engine::graph::Graph;
use crate::engine::path::Proved;
use crate::space::heuristic::Heuristic;
use crate::{Error, Limit, Outcome, Path, Problem, Report, SearchSpace, Searcher};

/// Below this weight a run takes nearly as long as the last one, at weight 1, and proves less.
const LEAST_WEIGHT: f64 = 1.1;

/// Anytime A*: finds a first path soon, and then cheaper ones until a limit stops it.
///
/// It runs [`AStar`] with falling weights, and returns the best path so far. Left to finish, it
/// may take several times as long as `AStar`, and proves the same. Give it a
/// [time limit](crate::Limits::time), or [cancel](crate::CancelToken) it once a path is good enough.
///
/// ```
/// use searchspace::heuristic::Admissible;
/// use searchspace::{AnytimeAStar, Problem, from_weighted_fn};
///
/// let stairs = from_weighted_fn(|&n: &u64| [(n + 1, 1), (n + 2, 3)]);
/// let anytime = AnytimeAStar::new(Admissible(|n: &u64| n.abs_diff(10)));
/// let mut costs = Vec::new();
/// let report = anytime.search_with(&Problem::new(&stairs, 0, 10), |path, lower_bound| {
///     costs.push((path.cost().unwrap(), lower_bound.unwrap()));
/// });
/// assert_eq!((costs[0], costs[costs.len() - 1]), ((15, 10), (10, 10)));
/// assert!(report.path().unwrap().has_least_cost());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "ARA*", alias = "RWA*")]
pub struct AnytimeAStar<H /* type a closure's parameter, as in `|state: &State|` */>(AStar<H>);

type OnImproved<'a, S> =
    dyn FnMut(&Path<<S as SearchSpace>::State, <S as SearchSpace>::Move>, Option<u64>) + 'a;

impl<H> AnytimeAStar<H> {
    /// Creates a searcher whose first run has weight 5.
    pub const fn new(heuristic: H) -> Self {
        Self(AStar { heuristic, weight: 5.0 })
    }

    /// Gives the first run this [weight](AStar::weight). A higher one finds a dearer path sooner.
    ///
    /// # Errors
    /// [`Error::Setting`] unless `weight` is finite and at least 1.
    pub fn weight(self, weight: f64) -> Result<Self, Error> {
        self.0.weight(weight).map(Self)
    }

    /// Searches, and calls `on_improved` with each path that is cheaper than all before.
    ///
    /// With it comes a proved lower bound: no path costs less. That is `None` unless the heuristic
    /// is [admissible](Heuristic::is_admissible).
    pub fn search_with<S: SearchSpace>(
        &self,
        problem: &Problem<'_, S>,
        mut on_improved: impl FnMut(&Path<S::State, S::Move>, Option<u64>),
    ) -> Report<S::State, S::Move>
    where
        H: Heuristic<S>,
    {
        let report = run_search!(problem, |run| self.run(run, problem, &mut on_improved));
        // A start that is a goal takes no run.
        if let Some(path) = report.path().filter(|path| path.is_empty()) {
            on_improved(path, problem.admits(&self.0.heuristic).then_some(0));
        }
        report
    }

    fn run<S: SearchSpace, G: Graph<State = S::State, Move = S::Move>>(
        &self,
        run: &mut Run<'_, G>,
        problem: &Problem<'_, S>,
        on_improved: &mut OnImproved<'_, S>,
    ) -> SearchResult<G>
    where
        H: Heuristic<S>,
    {
        let is_admissible = problem.admits(&self.0.heuristic);
        // A way that is dearer may have fewer moves, so a depth limit allows no short cuts.
        let limits_depth = problem.get_limits().depth != usize::MAX;
        let graph = run.graph;
        let estimate = |node: &_| graph.with_state(node, |state| self.0.heuristic.estimate(state));
        let held = run.budget.bytes();
        let mut lower_bound = run.starts.iter().map(estimate).min().unwrap_or(0);
        let mut best: Option<Path<S::State, S::Move>> = None;
        let mut best_bytes = 0;
        let mut weight = Some(self.0.weight).filter(|&weight| weight > 1.0);
        let failure = loop {
            let cost_before = best.as_ref().and_then(Path::cost);
            // The last run may find the same cost again, and so prove it.
            let max_cost = cost_before.map_or(u64::MAX, |cost| cost - u64::from(weight.is_some()));
            let order = weight.map_or(Order::Sum, Order::Weighted);
            let guide = Guide { order, is_admissible, reopens: weight.is_none() || limits_depth };
            let mut tree = new_tree(run);
            let result = run.within_cost(max_cost, |run| {
                guided(run, &mut tree, problem, &self.0.heuristic, guide)
            });
            let is_finished =
                matches!(result, Ok(Outcome::Found(_)) | Err(Limit::Cost | Limit::Depth));
            let mut failure = None;
            match result {
                Ok(Outcome::Found(path)) => {
                    best_bytes = path.len() * size_of::<(S::State, S::Move)>();
                    best = Some(path);
                }
                result => failure = Some(result),
            }
            let cost = best.as_ref().and_then(Path::cost);
            if let Some(cost) = cost.filter(|_| is_admissible) {
                if is_finished && !guide.reopens {
                    let least = least_f(&tree, &estimate, &mut run.budget).unwrap_or(0);
                    lower_bound = lower_bound.max(least);
                }
                let is_proved = best.as_ref().is_some_and(Path::has_least_cost);
                lower_bound = if is_proved { cost } else { lower_bound.min(cost) };
            }
            let is_proved = is_admissible && cost == Some(lower_bound) || cost == Some(0);
            if is_proved {
                let has_unit_costs = problem.space.has_unit_costs();
                best = best.map(|path| path.proving(Proved::least_cost(true), has_unit_costs));
            }
            if let Some(path) = best.as_ref().filter(|_| cost != cost_before) {
                let mut path = path.clone();
                problem.make_playable(&mut path)?;
                problem.check_end(path.end())?;
                on_improved(&path, is_admissible.then_some(lower_bound));
            }
            if is_proved || !is_finished || weight.is_none() {
                break failure;
            }
            // A run that finds nothing has done most of the work of a proof.
            weight =
                weight.map(lower).filter(|&weight| weight >= LEAST_WEIGHT && failure.is_none());
            drop(tree);
            run.budget.release(run.budget.bytes().saturating_sub(held + best_bytes));
            run.recorder.restart(&problem.starts);
        };
        best.map(|path| Ok(Outcome::Found(path))).or(failure).expect("a run finds a path or fails")
    }
}

/// Halves what a weight has above 1. A huge one falls faster.
fn lower(weight: f64) -> f64 {
    weight.midpoint(1.0).min(4.0 * weight.sqrt())
}

/// Returns the least g + h of the states that were not expanded at their g.
fn least_f<G: Graph>(
    tree: &Tree<'_, G>,
    estimate: &dyn Fn(&G::Node) -> u64,
    budget: &mut Budget<'_>,
) -> Result<u64, Limit> {
    let mut least = u64::MAX;
    for (node, label) in tree.table.iter() {
        budget.tick(1)?;
        if label.is(Status::Open) || label.is(Status::Outdated) {
            least = least.min(label.g.saturating_add(estimate(node)));
        }
    }
    // A cancelled run may have missed any move.
    budget.check_cancelled().map(|()| least)
}

name!(AnytimeAStar<H>, "anytime-astar");

impl<S: SearchSpace, H: Heuristic<S>> Searcher<S> for AnytimeAStar<H> {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        self.search_with(problem, |_, _| {})
    }
}
