//! A best-first search as a value, which can be kept, continued and reused.

mod settle;

use crate::costs::engine::NodeId;
use crate::costs::search_tree::SearchTree;
use crate::costs::table::{NodeInfo, Table};
use crate::costs::{Cost, SearchError};
use smallvec::SmallVec;
use std::fmt;
use std::hash::Hash;

/// A* or Dijkstra's algorithm as a value, on states `S` with costs `C`.
///
/// It owns its states, costs and queue, and takes its closures at each call. So it borrows
/// nothing between calls, is `Send` if its types are, and each call goes on where the last one
/// stopped.
///
/// - `successors` lists a state's `(successor, cost)` pairs. It is called once for an expansion.
/// - `estimate` gives a lower bound on the cost from a state to the nearest goal; `|_| 0` makes
///   the search Dijkstra's. It need not be consistent. If it is too high, a path is still found,
///   but perhaps not the cheapest.
/// - `is_goal` is asked as each state leaves the queue.
///
/// Until a [`reset`](Self::reset), every call must describe the same moves and the same estimate.
///
/// ```
/// use searchspace::costs::{BestFirst, Step};
///
/// let moves = |&n: &u32| [(n + 1, 1.0), (n * 2, 2.5)];
/// let mut search = BestFirst::new([1]);
/// let (path, cost) = loop {
///     // Five expansions a frame.
///     match search.run_for(5, moves, |_| 0.0, |&n| n == 20)? {
///         Step::Found(path, cost) => break (path, cost),
///         Step::Paused => continue,
///         Step::Exhausted => panic!("there is no path"),
///     }
/// };
/// assert_eq!((path, cost), (vec![1, 2, 3, 4, 5, 10, 20], 9.0));
/// # Ok::<(), searchspace::costs::SearchError>(())
/// ```
#[derive(Clone)]
pub struct BestFirst<S, C, N = fn(&S) -> usize> {
    tree: SearchTree<S, C, N>,
    starts: SmallVec<[S; 1]>,
    /// How many of `starts` are in the tree. They wait for the first call, which has an estimate.
    started: usize,
    current: Current,
}

/// The state that has left the queue and is not yet expanded, where a call may stop.
#[derive(Clone, Copy)]
enum Current {
    None,
    Untested(NodeId),
    Tested(NodeId),
}

/// How [`BestFirst::run_for`] ended.
///
/// ```
/// use searchspace::costs::{BestFirst, Step};
///
/// let mut search = BestFirst::new([0]);
/// let mut run = |expansions| search.run_for(expansions, |&n| [((n + 1) % 3, 5)], |_| 0, |&n| n == 2);
/// assert_eq!(run(1), Ok(Step::Paused));
/// assert_eq!(run(1), Ok(Step::Found(vec![0, 1, 2], 10)));
/// assert_eq!(run(1), Ok(Step::Exhausted));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub enum Step<S, C> {
    /// The states from a start to a goal, and the cost. The next call goes on to the next goal.
    Found(Vec<S>, C),
    /// The expansions are used up. The next call goes on from here.
    Paused,
    /// No goal, or no further goal, can be reached.
    Exhausted,
}

/// What to do with a state that has left the queue.
enum Verdict {
    Expand,
    /// Settle it, and return it.
    Yield,
    /// Leave it for a later call, and pause.
    Wait,
}

enum Stop {
    At(NodeId),
    Paused,
    Exhausted,
}

impl<S: Clone + Eq + Hash, C: Cost> BestFirst<S, C> {
    /// A search from any of `starts`, which finds its states by their hashes.
    pub fn new(starts: impl IntoIterator<Item = S>) -> Self {
        Self::with_table(Table::hashed(), starts.into_iter().collect())
    }
}

impl<S: Clone + Eq + Hash, C: Cost, N: Fn(&S) -> usize> BestFirst<S, C, N> {
    fn with_table(table: Table<S, NodeInfo<C>, N>, starts: SmallVec<[S; 1]>) -> Self {
        Self { tree: SearchTree::new(table), starts, started: 0, current: Current::None }
    }

    /// A new search from the same starts, which finds its states in an array. It is faster, and
    /// gives the same answers.
    ///
    /// `number` must give each state a number of its own below `count`, or the search ends with
    /// [`SearchError::Numbering`]. The array takes up to four bytes a number, in pages that are
    /// made when first used. With a `count` above 2³¹ the states are hashed regardless.
    ///
    /// To name the type in a struct, make `number` a function pointer or a `Box<dyn Fn>`.
    ///
    /// ```
    /// use searchspace::costs::BestFirst;
    ///
    /// let moves = |&(x, y): &(usize, usize)| [(((x + 1) % 90, y), 2), ((x, (y + 1) % 60), 3)];
    /// let mut search = BestFirst::new([]).numbered(90 * 60, |&(x, y)| y * 90 + x);
    /// for (start, goal, cost) in [((0, 0), (5, 5), 25), ((89, 7), (0, 8), 5)] {
    ///     search.reset([start]);
    ///     assert_eq!(search.run(moves, |_| 0, |&at| at == goal)?.unwrap().1, cost);
    /// }
    /// # Ok::<(), searchspace::costs::SearchError>(())
    /// ```
    #[must_use]
    pub fn numbered<M: Fn(&S) -> usize>(self, count: usize, number: M) -> BestFirst<S, C, M> {
        BestFirst::with_table(Table::numbered(count, number), self.starts)
    }

    /// Begins a new search from `starts`, in the memory of the old one. The time that it takes
    /// follows the work of the last search, not that of the largest.
    pub fn reset(&mut self, starts: impl IntoIterator<Item = S>) {
        self.tree.clear();
        self.starts.clear();
        self.started = 0;
        self.current = Current::None;
        self.starts.extend(starts);
    }

    /// Goes on to the next goal, and returns the states on the way to it and their cost. `None`
    /// means that there is no further goal.
    ///
    /// Under an admissible estimate, goals come in order of cost, each once and by a cheapest
    /// path. A path to one goal may pass through another. A state that an earlier call has settled
    /// is not offered to a new `is_goal`: ask [`path_to`](Self::path_to) for it.
    ///
    /// ```
    /// use searchspace::costs::BestFirst;
    ///
    /// let mut search = BestFirst::new([1]);
    /// let mut next = || search.run(|&n| [(n + 3, 1), (n * 2, 3)], |_| 0, |&n| n % 5 == 0);
    /// assert_eq!(next()?, Some((vec![1, 4, 7, 10], 3)));
    /// assert_eq!(next()?, Some((vec![1, 2, 5], 4)));
    /// # Ok::<(), searchspace::costs::SearchError>(())
    /// ```
    ///
    /// # Errors
    /// If a cost or an estimate is negative or NaN, or a sum [overflows](SearchError::Overflow).
    pub fn run<I: IntoIterator<Item = (S, C)>>(
        &mut self,
        successors: impl FnMut(&S) -> I,
        estimate: impl FnMut(&S) -> C,
        is_goal: impl FnMut(&S) -> bool,
    ) -> Result<Option<(Vec<S>, C)>, SearchError> {
        // That many expansions take centuries, so it does not pause.
        Ok(match self.run_for(u64::MAX, successors, estimate, is_goal)? {
            Step::Found(path, cost) => Some((path, cost)),
            Step::Paused | Step::Exhausted => None,
        })
    }

    /// As [`run`](Self::run), but pauses rather than call `successors` more than `expansions`
    /// times. Pausing changes neither the answer nor the work.
    ///
    /// # Errors
    /// As for `run`.
    pub fn run_for<I: IntoIterator<Item = (S, C)>>(
        &mut self,
        expansions: u64,
        mut successors: impl FnMut(&S) -> I,
        mut estimate: impl FnMut(&S) -> C,
        mut is_goal: impl FnMut(&S) -> bool,
    ) -> Result<Step<S, C>, SearchError> {
        self.try_run_for(
            expansions,
            #[inline(always)]
            |state| Ok(successors(state)),
            #[inline(always)]
            |state| Ok(estimate(state)),
            #[inline(always)]
            |state| Ok(is_goal(state)),
        )
    }

    /// As [`run_for`](Self::run_for), with closures that can fail. For no budget, pass `u64::MAX`.
    ///
    /// Nothing is lost to an error: the next call asks the same question again. If `estimate`
    /// failed, it first asks again for the successors that were being estimated.
    ///
    /// ```
    /// use searchspace::costs::{BestFirst, SearchError, Step};
    ///
    /// let mut search = BestFirst::new([0]);
    /// let mut run = |loaded: u32| {
    ///     let moves = |&n: &u32| if n < loaded { Ok([(n + 1, 1)]) } else { Err("not loaded") };
    ///     search.try_run_for(u64::MAX, moves, |_| Ok(0), |&n| Ok(n == 3))
    /// };
    /// assert_eq!(run(2), Err(SearchError::Closure("not loaded")));
    /// assert_eq!(run(9), Ok(Step::Found(vec![0, 1, 2, 3], 3)));
    /// ```
    ///
    /// # Errors
    /// [`SearchError::Closure`] with a closure's error, or as for [`run`](Self::run).
    pub fn try_run_for<I: IntoIterator<Item = (S, C)>, E>(
        &mut self,
        expansions: u64,
        successors: impl FnMut(&S) -> Result<I, E>,
        estimate: impl FnMut(&S) -> Result<C, E>,
        mut is_goal: impl FnMut(&S) -> Result<bool, E>,
    ) -> Result<Step<S, C>, SearchError<E>> {
        let judge =
            |state: &S, _| Ok(if is_goal(state)? { Verdict::Yield } else { Verdict::Expand });
        Ok(match self.advance(expansions, successors, estimate, judge)? {
            Stop::At(goal) => {
                let (path, cost) = self.tree.path(goal);
                Step::Found(path, cost)
            }
            Stop::Paused => Step::Paused,
            Stop::Exhausted => Step::Exhausted,
        })
    }

    /// The search loop. `current` is kept true at every point where a closure can fail.
    fn advance<I: IntoIterator<Item = (S, C)>, E>(
        &mut self,
        mut expansions: u64,
        mut successors: impl FnMut(&S) -> Result<I, E>,
        mut estimate: impl FnMut(&S) -> Result<C, E>,
        mut judge: impl FnMut(&S, C) -> Result<Verdict, E>,
    ) -> Result<Stop, SearchError<E>> {
        let tree = &mut self.tree;
        while let Some(start) = self.starts.get(self.started) {
            tree.add_start(start.clone(), C::ZERO, &mut estimate)?;
            self.started += 1;
        }
        loop {
            if let Current::None = self.current {
                let Some(id) = tree.pop() else {
                    return tree.check_exhausted().map(|()| Stop::Exhausted);
                };
                self.current = Current::Untested(id);
            }
            if let Current::Untested(id) = self.current {
                let verdict =
                    judge(tree.table.state(id), tree.g(id)).map_err(SearchError::Closure)?;
                if let Verdict::Wait = verdict {
                    return Ok(Stop::Paused);
                }
                tree.close(id);
                self.current = Current::Tested(id);
                if let Verdict::Yield = verdict
                    && !std::mem::replace(&mut tree.table.value_mut(id).was_returned, true)
                {
                    return Ok(Stop::At(id));
                }
            }
            if let Current::Tested(id) = self.current {
                if expansions == 0 {
                    return Ok(Stop::Paused);
                }
                expansions -= 1;
                let moves = successors(tree.table.state(id)).map_err(SearchError::Closure)?;
                tree.expand(id, moves, &mut estimate, |_, _, _| ())?;
                self.current = Current::None;
            }
        }
    }
}

impl<S: fmt::Debug, C, N> fmt::Debug for BestFirst<S, C, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BestFirst")
            .field("starts", &self.starts)
            .field("states_seen", &self.tree.table.entries.len())
            .finish_non_exhaustive()
    }
}
