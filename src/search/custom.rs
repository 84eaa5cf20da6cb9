//! What a user's own search method needs: limits, statistics and a report.

use super::driver::Run;
use crate::engine::graph::{Children, Edge};
use crate::engine::path::Proved;
use crate::space::Unpacked;
use crate::space::symmetry::canonical;
use crate::{Limit, Outcome, Path, Problem, Report, SearchSpace};
use std::fmt;

const NOT_A_SOLUTION: &str =
    "a searcher's path must lead from a start to a goal, by moves of the space";

/// A label, the successor that it leads to, and its cost.
type LabelledMove<S> = (<S as SearchSpace>::Move, <S as SearchSpace>::State, u64);

/// What a method of your own has proved about its path. The library takes your word for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Guarantee {
    /// Only that the path leads to a goal.
    None,
    /// No path to a goal has fewer moves.
    FewestMoves,
    /// No path to a goal costs less.
    LeastCost,
}

/// A search in progress, which [`Problem::run`] lends to a method of your own.
///
/// It keeps the problem's limits, counts the work, reports progress and records the trace. A limit
/// comes as an error: pass it on with `?`.
pub struct SearchRun<'a, S: SearchSpace> {
    run: Run<'a, Unpacked<&'a S>>,
    edges: Children<LabelledMove<S>>,
    /// The last limit that has stopped the method, or kept some moves from it.
    cut_by: Option<Limit>,
}

impl<S: SearchSpace> Problem<'_, S> {
    /// Runs a search method of your own, and makes its report. Call it in
    /// [`Searcher::search`](crate::Searcher::search).
    ///
    /// If a start is a goal, or the space rules every goal out, `method` is not called. It ends with
    /// [`SearchRun::found`], with another [`Outcome`], or with a [`Limit`] as an error. If a limit
    /// has stopped it or kept moves from it, its path claims nothing, and any other outcome becomes
    /// that limit.
    ///
    /// ```
    /// use searchspace::{Guarantee, Outcome, Problem, Proof, from_fn};
    ///
    /// // Breadth-first search of a tree, which keeps each path whole.
    /// let tree = from_fn(|&n: &u32| [2 * n, 2 * n + 1]);
    /// let report = Problem::new(&tree, 1, 11).run(|run| {
    ///     let mut queue = std::collections::VecDeque::from([vec![1]]);
    ///     while let Some(path) = queue.pop_front() {
    ///         let depth = path.len() - 1;
    ///         if run.is_goal(&path[depth]) {
    ///             return run.found(path, Guarantee::FewestMoves);
    ///         }
    ///         for (child, _cost) in run.expand(&path[depth], depth)? {
    ///             queue.push_back([&path[..], &[child]].concat());
    ///         }
    ///     }
    ///     Ok(Outcome::Unreachable(Proof::Exhausted))
    /// });
    /// assert_eq!(report.path().unwrap().states(), [1, 2, 5, 11]);
    /// assert_eq!(report.stats().expanded(), 10);
    /// ```
    ///
    /// # Panics
    /// If the method's path does not lead from a start to a goal, by moves of the space.
    #[doc(alias = "custom searcher")]
    pub fn run(
        &self,
        method: impl FnOnce(&mut SearchRun<'_, S>) -> Result<Outcome<S::State, S::Move>, Limit>,
    ) -> Report<S::State, S::Move> {
        let graph = Unpacked(self.space);
        let run = Run::new(&graph, self, &self.starts, self.goals());
        let mut search = SearchRun { run, edges: Children::new(), cut_by: None };
        let result = search.run.trivial_outcome(self).transpose();
        let result = result.unwrap_or_else(|| method(&mut search).and_then(|it| search.check(it)));
        self.finish(search.run.into_report(result))
    }
}

impl<S: SearchSpace> SearchRun<'_, S> {
    /// Returns each successor of `state` with the cost of the move to it, and counts the work.
    ///
    /// `depth` is the number of moves from a start to `state`. At the depth limit there are no
    /// successors. They come in [canonical form](SearchSpace::canonical_form), if there is one.
    ///
    /// # Errors
    /// The limit on time, memory or expansions, or the cancellation, that ends the search.
    pub fn expand(
        &mut self,
        state: &S::State,
        depth: usize,
    ) -> Result<Vec<(S::State, u64)>, Limit> {
        self.list(state, depth, |_, _, _| true)?;
        Ok(self.edges.drain().map(|(_, child, cost)| (child, cost)).collect())
    }

    /// Expands `state` as [`expand`](Self::expand) does, and returns `(label, successor, cost)` for
    /// each move that passes the test `keep`. A child that fails it is dropped at once.
    ///
    /// A refused move counts as generated, and is not traced. The library does not take it for a
    /// gap in a proof, so claim no more than your test allows. A label is that of a move out of
    /// `state`, even where the successor comes in its canonical form.
    ///
    /// ```
    /// use searchspace::{Guarantee, Outcome, Problem, Setback, from_moves_fn};
    ///
    /// // Triple where that does not pass the goal, and else add one.
    /// let space = from_moves_fn(|&n: &u32| [("+1", n + 1), ("*3", n * 3)]);
    /// let report = Problem::new(&space, 1, 11).run(|run| {
    ///     let mut path = vec![1];
    ///     while !run.is_goal(&path[path.len() - 1]) {
    ///         let moves = run.expand_where(&path[path.len() - 1], path.len() - 1, |_, &n, _| n <= 11)?;
    ///         match moves.into_iter().max_by_key(|&(label, _, _)| label == "*3") {
    ///             Some((_, next, _)) => path.push(next),
    ///             None => return Ok(Outcome::GaveUp(Setback::DeadEnd)),
    ///         }
    ///     }
    ///     run.found(path, Guarantee::None)
    /// });
    /// assert_eq!(report.path().unwrap().moves(), ["*3", "*3", "+1", "+1"]);
    /// ```
    ///
    /// # Errors
    /// The limit on time, memory or expansions, or the cancellation, that ends the search.
    #[doc(alias = "labels", alias = "preferred moves")]
    pub fn expand_where(
        &mut self,
        state: &S::State,
        depth: usize,
        keep: impl FnMut(&S::Move, &S::State, u64) -> bool,
    ) -> Result<Vec<LabelledMove<S>>, Limit> {
        self.list(state, depth, keep)?;
        Ok(self.edges.drain().collect())
    }

    /// Fills `edges` with the moves of `state` that pass `keep`.
    fn list(
        &mut self,
        state: &S::State,
        depth: usize,
        mut keep: impl FnMut(&S::Move, &S::State, u64) -> bool,
    ) -> Result<(), Limit> {
        let Self { run: Run { graph, budget, recorder, .. }, edges, cut_by } = self;
        let mut list = || {
            if depth >= budget.max_depth() {
                cut_by.get_or_insert(Limit::Depth);
                // An earlier call that failed may have left some.
                edges.drain().for_each(drop);
                return budget.tick(1);
            }
            budget.set_depth(depth);
            edges.expand_edges(*graph, state, budget, |Edge { label, to, cost }| {
                keep(&label, &to, cost).then_some((label, to, cost))
            })?;
            let class = canonical(graph.0, state);
            edges
                .items()
                .iter()
                .try_for_each(|(_, child, _)| recorder.record_move(&class, child, budget))
        };
        list().inspect_err(|&limit| *cut_by = Some(limit))
    }

    /// Tests whether `state` is a goal, and counts the test.
    pub fn is_goal(&mut self, state: &S::State) -> bool {
        self.run.goal.is_goal(&canonical(self.run.graph.0, state), &mut self.run.budget)
    }

    /// Counts `bytes` towards the memory limit. Call it before you store something, and for a state
    /// include its [`heap_bytes`](SearchSpace::heap_bytes).
    ///
    /// # Errors
    /// [`Limit::Memory`] if they do not fit.
    pub fn reserve(&mut self, bytes: usize) -> Result<(), Limit> {
        self.run.budget.reserve_heap(bytes)
    }

    /// Gives back `bytes` that were [reserved](Self::reserve), and have been freed.
    pub fn release(&mut self, bytes: usize) {
        self.run.budget.release(bytes);
    }

    /// Checks the time and the cancellation, and reports progress, as [`expand`](Self::expand) does.
    /// It is cheap: call it in each turn of a long loop that expands nothing.
    ///
    /// # Errors
    /// [`Limit::Time`] or [`Limit::Cancelled`].
    pub fn check_limits(&mut self) -> Result<(), Limit> {
        self.run.budget.tick(1).inspect_err(|&limit| self.cut_by = Some(limit))
    }

    /// Notes how many states wait to be expanded, for the statistics and the trace.
    pub fn note_front(&mut self, states: usize) {
        self.run.recorder.note_front(states, &mut self.run.budget);
    }

    /// Makes the outcome for the path through `states`, which run from a start to a goal. Between
    /// two states it takes the first of the cheapest moves.
    ///
    /// # Errors
    /// [`Limit::Cancelled`], if the space has stopped emitting a move because of that.
    ///
    /// # Panics
    /// If there is no state, or no move leads from one to the next.
    pub fn found(
        &self,
        states: impl IntoIterator<Item = S::State>,
        guarantee: Guarantee,
    ) -> Result<Outcome<S::State, S::Move>, Limit> {
        let states = Some(Vec::from_iter(states)).filter(|states| !states.is_empty());
        let path = states
            .and_then(|states| Path::through(self.run.graph.0, states).ok())
            .ok_or_else(|| self.run.budget.broken_promise(NOT_A_SOLUTION))?;
        let proved = Proved {
            fewest_moves: guarantee == Guarantee::FewestMoves,
            least_cost: guarantee == Guarantee::LeastCost,
        };
        self.run.found_path(path, proved)
    }

    /// Holds the method's outcome to what the run has seen.
    fn check(
        &self,
        outcome: Outcome<S::State, S::Move>,
    ) -> Result<Outcome<S::State, S::Move>, Limit> {
        let Self { run, cut_by, .. } = self;
        let cut_by = run.budget.check_cancelled().err().or(*cut_by);
        match outcome {
            Outcome::Found(path) => {
                // The method may have taken its path from another space, or from a file.
                let is_move = |pair: &[S::State]| Path::through(run.graph.0, pair.to_vec()).is_ok();
                let is_solution = run.starts.contains(&canonical(run.graph.0, path.start()))
                    && run.goal.accepts(&canonical(run.graph.0, path.end()))
                    && path.states().windows(2).all(is_move);
                if !is_solution {
                    return Err(run.budget.broken_promise(NOT_A_SOLUTION));
                }
                match cut_by {
                    Some(_) => run.found_path(path, Proved::NOTHING),
                    None => Ok(Outcome::Found(path)),
                }
            }
            Outcome::LimitReached(limit) => Err(limit),
            outcome => cut_by.map_or(Ok(outcome), Err),
        }
    }
}

impl<S: SearchSpace> fmt::Debug for SearchRun<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SearchRun").field("stats", self.run.budget.stats()).finish_non_exhaustive()
    }
}
