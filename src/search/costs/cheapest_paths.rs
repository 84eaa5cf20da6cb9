//! All the cheapest paths between a start and the goals.
//!
//! A* runs until f passes the cost of the first goal, and notes each move that gives its end a way
//! as cheap as any before. The moves that are left at the end, and lead to a goal, form the paths.

use super::precise::Precise;
use super::search::{Options, Search, Visit, Watcher};
use super::{Cost, SearchError};
use crate::engine::best_first::cost::{has_radix_key, valid};
use crate::engine::budget::Budget;
use crate::engine::graph::StateId;
use crate::engine::memory::heap;
use crate::engine::store::{StateTable, StoreError};
use crate::search::path_graph::{Parallel, PathGraph, Ways};
use std::cell::RefCell;
use std::fmt::{self, Debug};
use std::hash::Hash;

/// The start is the first state found.
const START: StateId = 0;

/// All the cheapest paths from a start to the goals. It counts them, and gives their states and
/// moves, without listing them.
///
/// A path is a list of states that repeats none and ends at the first goal that it meets, so
/// parallel moves and self-loops add no paths. Sums of floats tie if they differ only by rounding,
/// as 0.1 + 0.2 and 0.3 do.
///
/// ```
/// use searchspace::costs::CheapestPaths;
///
/// let moves = |&(x, y): &(u8, u8)| [((x + 1, y), 2), ((x, y + 1), 3)];
/// let paths = CheapestPaths::find(&(0, 0), moves, |_| 0, |&at| at == (20, 20))?;
/// assert_eq!((paths.cost(), paths.count()), (Some(100), Some(137_846_528_820)));
/// assert_eq!((paths.states().count(), paths.edges().count()), (21 * 21, 2 * 20 * 21));
/// assert!(paths.iter().take(3).all(|path| path.len() == 41));
/// # Ok::<(), searchspace::costs::SearchError>(())
/// ```
#[derive(Clone)]
pub struct CheapestPaths<S, C> {
    graph: PathGraph<S>,
    cost: Option<C>,
}

impl Watcher for Ways {
    #[inline]
    fn note(
        &mut self,
        from: StateId,
        to: StateId,
        is_tie: bool,
        budget: &mut Budget<'_>,
    ) -> Result<(), StoreError> {
        if !is_tie {
            self.reset(to, budget)?;
        }
        if to != from && to != START {
            self.add(from, to, budget)?;
        }
        Ok(())
    }
}

impl<S: Clone + Eq + Hash, C: Cost> CheapestPaths<S, C> {
    /// Searches as [`astar`](crate::astar) does, and on until no other path can be as cheap. The
    /// estimate must never be too high.
    ///
    /// # Errors
    /// As for `astar`; and [`SearchError::ZeroCostCycle`] if cheapest paths can go round a cycle of
    /// two or more states, other than the start, for nothing.
    pub fn find<I: IntoIterator<Item = (S, C)>>(
        start: &S,
        mut successors: impl FnMut(&S) -> I,
        mut estimate: impl FnMut(&S) -> C,
        is_goal: impl FnMut(&S) -> bool,
    ) -> Result<Self, SearchError> {
        if const { !C::IS_ROUNDED } {
            return Self::find_ties(start, successors, estimate, is_goal);
        }
        let CheapestPaths { graph, cost } = CheapestPaths::find_ties(
            start,
            |state| Precise::moves(successors(state)),
            |state| Precise::estimate(estimate(state)),
            is_goal,
        )?;
        Ok(Self { graph, cost: cost.map(|cost| cost.sum) })
    }

    /// Searches as `find` does, with costs that tie only if they compare as equal.
    fn find_ties<I: IntoIterator<Item = (S, C)>>(
        start: &S,
        mut successors: impl FnMut(&S) -> I,
        estimate: impl FnMut(&S) -> C,
        mut is_goal: impl FnMut(&S) -> bool,
    ) -> Result<Self, SearchError> {
        let (budget, mut search) = (&mut Budget::for_process(), Search::new(StateTable::hashed()));
        let options = &mut Options { expansions: u64::MAX, batches: false, watcher: Ways::new() };
        let estimate = RefCell::new(estimate);
        let estimate = |state: &S| estimate.borrow_mut()(state);
        let (mut goals, mut cost) = (Vec::new(), None);
        let visit = |id, state: &S, g| {
            if let Some(cost) = cost
                && is_above(g, valid(estimate(state))?, cost)
            {
                return Ok(Visit::Stop);
            } else if !is_goal(state) {
                return Ok(Visit::Expand);
            }
            cost = Some(cost.filter(|&cost| cost <= g).unwrap_or(g));
            goals.try_reserve(1).map_err(|_| SearchError::Memory)?;
            goals.push(id);
            Ok(Visit::Skip)
        };
        search.add_start(start.clone(), C::ZERO, budget)?;
        search.run(
            |state| Ok(successors(state)),
            |state| Ok(estimate(state)),
            visit,
            options,
            budget,
        )?;
        if cost.is_none() {
            search.check_exhausted()?;
        }

        // Under an estimate that is too high, a cheaper goal can come later.
        goals.retain(|&goal| Some(search.tree.g(goal)) == cost);
        goals.sort_unstable();
        goals.dedup();
        let state = |id| search.tree.table.state(id);
        let graph = PathGraph::new(
            &options.watcher,
            &goals,
            Parallel::AsOne,
            state,
            heap::of_state,
            budget,
        );
        let graph = graph.map_err(StoreError::Limit)?.ok_or(SearchError::ZeroCostCycle)?;
        Ok(Self { graph, cost })
    }

    /// Returns the cost of each path, or `None` if there is no path.
    pub fn cost(&self) -> Option<C> {
        self.cost
    }

    /// Returns the number of paths, or `None` if it does not fit a `u128`.
    pub fn count(&self) -> Option<u128> {
        self.graph.count()
    }

    /// Iterates over the states that lie on any of the paths. Each comes once, after those that
    /// lead to it.
    pub fn states(&self) -> impl Iterator<Item = &S> {
        self.graph.states()
    }

    /// Iterates over the moves that lie on any of the paths, as `(from, to)`. Each pair comes once.
    pub fn edges(&self) -> impl Iterator<Item = (&S, &S)> {
        self.graph.edges()
    }

    /// Iterates lazily over the paths, each from the start to a goal.
    pub fn iter(&self) -> impl Iterator<Item = Vec<S>> {
        self.graph.paths()
    }
}

/// Returns whether f is above `cost`, as the open list orders it.
fn is_above<C: Cost>(g: C, h: C, cost: C) -> bool {
    g.checked_add(h).map_or(has_radix_key::<C>() || g > cost, |f| f > cost)
}

impl<S, C: Debug> Debug for CheapestPaths<S, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("CheapestPaths");
        fields.field("cost", &self.cost).field("count", &self.graph.count()).finish_non_exhaustive()
    }
}
