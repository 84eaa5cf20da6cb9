//! All the cheapest paths, kept as the acyclic graph of the moves that lie on one.
//!
//! A* runs until f passes the cost of the first goal, and notes each move that gave its state a way
//! as cheap as any before. Those that are still so at the end, and lead to a goal, form the graph.

use super::precise::Precise;
use super::search_tree::SearchTree;
use super::table::StateTable;
use super::{Cost, SearchError};
use crate::engine::best_first::cost::has_radix_key;
use crate::engine::best_first::cost::valid;
use crate::engine::graph::StateId;
use crate::engine::impl_debug;
use crate::engine::memory::growth;
use std::fmt::Debug;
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
    states: Vec<S>,
    /// The states on the paths, each after those that lead to it.
    on_paths: Vec<StateId>,
    /// Sorted, so that the moves into a state lie side by side.
    edges: Vec<Edge>,
    goals: Vec<StateId>,
    cost: Option<C>,
    count: Option<u128>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Edge {
    to: StateId,
    from: StateId,
}

/// The progress of counting the paths to a state.
#[derive(Clone, Copy)]
enum Count {
    Unknown,
    /// It waits for the counts of the states before it.
    Pending,
    /// `None` if it does not fit.
    Known(Option<u128>),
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
        let CheapestPaths { states, on_paths, edges, goals, cost, count } =
            CheapestPaths::find_ties(
                start,
                |state| Precise::moves(successors(state)),
                |state| Precise::estimate(estimate(state)),
                is_goal,
            )?;
        Ok(Self { states, on_paths, edges, goals, cost: cost.map(|cost| cost.sum), count })
    }

    /// Searches like `find`, where costs tie if they are equal.
    fn find_ties<I: IntoIterator<Item = (S, C)>>(
        start: &S,
        mut successors: impl FnMut(&S) -> I,
        mut estimate: impl FnMut(&S) -> C,
        mut is_goal: impl FnMut(&S) -> bool,
    ) -> Result<Self, SearchError> {
        let mut tree: SearchTree<S, C> = SearchTree::new(StateTable::hashed());
        let mut ways: Vec<(Edge, C)> = Vec::new();
        let mut goals = Vec::new();
        let mut cost = None;
        tree.add_start(start.clone(), C::ZERO, &mut |state| Ok(estimate(state)))?;
        while let Some(from) = tree.pop() {
            tree.close(from);
            let state = tree.table.state(from);
            if let Some(cost) = cost
                && is_above(tree.g(from), valid(estimate(state))?, cost)
            {
                break;
            }
            if is_goal(state) {
                if cost.is_none_or(|cost| tree.g(from) < cost) {
                    cost = Some(tree.g(from));
                }
                growth::push(&mut goals, from)?;
                continue;
            }
            let mut noted = Ok(());
            let note = |tree: &SearchTree<S, C>, to, g| {
                if g == tree.g(to) && to != from && to != START && noted.is_ok() {
                    noted = growth::push(&mut ways, (Edge { to, from }, g));
                }
            };
            tree.expand(from, successors(state), &mut |state| Ok(estimate(state)), note)?;
            noted?;
        }
        if cost.is_none() {
            tree.check_exhausted()?;
        }

        // Under an estimate that is too high, a cheaper goal can come later.
        goals.retain(|&goal| Some(tree.g(goal)) == cost);
        goals.sort_unstable();
        goals.dedup();

        growth::require(ways.len() * size_of::<Edge>())?;
        let mut edges = Vec::with_capacity(ways.len());
        let still_cheapest = ways.into_iter().filter(|&(edge, g)| g == tree.g(edge.to));
        edges.extend(still_cheapest.map(|(edge, _)| edge));
        edges.sort_unstable();
        edges.dedup();
        growth::require(tree.table.entries.len() * size_of::<S>())?;
        let states = tree.table.entries.into_iter().map(|(state, _)| state).collect();
        let mut paths = Self { states, on_paths: Vec::new(), edges, goals, cost, count: None };
        paths.trace_back()?;
        Ok(paths)
    }

    /// Returns the cost of each path, or `None` if there is no path.
    pub fn cost(&self) -> Option<C> {
        self.cost
    }

    /// Returns the number of paths, or `None` if it does not fit a `u128`.
    pub fn count(&self) -> Option<u128> {
        self.count
    }

    /// Iterates over the states that lie on any of the paths. Each comes once, after those that
    /// lead to it.
    pub fn states(&self) -> impl Iterator<Item = &S> {
        self.on_paths.iter().map(|&id| &self.states[id as usize])
    }

    /// Iterates over the moves that lie on any of the paths, as `(from, to)`. Each pair comes once.
    pub fn edges(&self) -> impl Iterator<Item = (&S, &S)> {
        let state = |id: StateId| &self.states[id as usize];
        self.edges.iter().map(move |edge| (state(edge.from), state(edge.to)))
    }

    /// Iterates lazily over the paths, each from the start to a goal.
    pub fn iter(&self) -> impl Iterator<Item = Vec<S>> {
        let mut goals = self.goals.iter();
        // From a goal back: each state, with the moves into it that are yet to be tried.
        let mut stack: Vec<(StateId, &[Edge])> = Vec::new();
        std::iter::from_fn(move || {
            loop {
                let id = match stack.last_mut() {
                    None => *goals.next()?,
                    Some((_, untried)) => match untried.split_off_first() {
                        Some(edge) => edge.from,
                        None => {
                            stack.pop();
                            continue;
                        }
                    },
                };
                stack.push((id, self.edges_into(id)));
                if id == START {
                    let states = stack.iter().rev().map(|&(id, _)| &self.states[id as usize]);
                    return Some(states.cloned().collect());
                }
            }
        })
    }

    fn edges_into(&self, id: StateId) -> &[Edge] {
        let rest = &self.edges[self.edges.partition_point(|edge| edge.to < id)..];
        &rest[..rest.partition_point(|edge| edge.to == id)]
    }

    /// Counts the paths and drops the moves that lie on none, by a depth-first search back from the
    /// goals, which also finds any cycle.
    fn trace_back(&mut self) -> Result<(), SearchError> {
        growth::require(self.states.len() * size_of::<Count>())?;
        let mut counts = vec![Count::Unknown; self.states.len()];
        counts[START as usize] = Count::Known(Some(1));
        let sum = |counts: &[Count], ids: &mut dyn Iterator<Item = StateId>| {
            let known = |id: StateId| match counts[id as usize] {
                Count::Known(count) => count,
                Count::Unknown | Count::Pending => unreachable!("it was counted first"),
            };
            ids.map(known).try_fold(0, |sum: u128, count| sum.checked_add(count?))
        };
        let mut on_paths = Vec::from_iter(self.cost.map(|_| START));
        let mut stack = Vec::new();
        self.goals.iter().try_for_each(|&goal| growth::push(&mut stack, goal))?;
        while let Some(&id) = stack.last() {
            let mut parents = self.edges_into(id).iter().map(|edge| edge.from);
            match counts[id as usize] {
                Count::Unknown => {
                    counts[id as usize] = Count::Pending;
                    if parents.clone().any(|from| matches!(counts[from as usize], Count::Pending)) {
                        return Err(SearchError::ZeroCostCycle);
                    }
                    parents.try_for_each(|from| growth::push(&mut stack, from))?;
                }
                Count::Pending => {
                    counts[id as usize] = Count::Known(sum(&counts, &mut parents));
                    growth::push(&mut on_paths, id)?;
                }
                Count::Known(_) => _ = stack.pop(),
            }
        }
        self.count = sum(&counts, &mut self.goals.iter().copied());
        self.edges.retain(|edge| matches!(counts[edge.to as usize], Count::Known(_)));
        self.on_paths = on_paths;
        Ok(())
    }
}

/// Returns whether f is above `cost`, as the open list orders it.
fn is_above<C: Cost>(g: C, h: C, cost: C) -> bool {
    g.checked_add(h).map_or(has_radix_key::<C>() || g > cost, |f| f > cost)
}

impl_debug!([S, C: Debug] CheapestPaths<S, C>: cost, count);
