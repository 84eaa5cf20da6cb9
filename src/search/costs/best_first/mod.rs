//! A best-first search as a value, which can be kept, continued and reused.

mod goals;
mod settle;

use crate::engine::budget::Budget;
use crate::engine::budget::memory::MemoryAccount;
use crate::engine::graph::StateId;
use crate::engine::store::StateTable;
use crate::search::costs::search::{Options, Search, Stop, Visit};
use crate::search::costs::{Cost, SearchError};
use smallvec::SmallVec;
use std::fmt;
use std::hash::Hash;

/// An A* or Dijkstra search that can be paused, continued and reused, on states `S` with costs `C`.
///
/// It owns its states, costs and queue, and takes its closures at each call. So it borrows
/// nothing between calls, and is `Send` if its types are.
///
/// - `successors` lists a state's `(successor, cost)` pairs. It is called once for an expansion. It
///   may also be called along a path that an estimate which is too high has led to.
/// - `estimate` gives a lower bound on the cost from a state to the nearest goal; `|_| 0` makes
///   the search Dijkstra's. It need not be consistent. If it is too high, a path is still found,
///   but perhaps not the cheapest. It can mark a dead end, as in [`astar`](crate::astar).
/// - `is_goal` says whether a state is a goal.
///
/// [`find`](Self::find) answers a query from scratch, in the memory of the last one:
///
/// ```
/// use searchspace::costs::BestFirst;
///
/// let moves = |&n: &u32| [(n + 1, 1.0), (n * 2, 2.5)];
/// let mut search = BestFirst::new([]);
/// assert_eq!(search.find([4], moves, |_| 0.0, |&n| n == 9)?, Some((vec![4, 8, 9], 3.5)));
/// assert_eq!(search.find([1], moves, |_| 0.0, |&n| n == 3)?, Some((vec![1, 2, 3], 2.0)));
/// # Ok::<(), searchspace::costs::SearchError>(())
/// ```
///
/// [`run_for`](Self::run_for) spreads a query over several calls, and [`goals`](Self::goals) lists
/// every goal in reach.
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
///         Step::Unreachable => panic!("there is no path"),
///     }
/// };
/// assert_eq!((path, cost), (vec![1, 2, 3, 4, 5, 10, 20], 9.0));
/// # Ok::<(), searchspace::costs::SearchError>(())
/// ```
#[derive(Clone)]
pub struct BestFirst<S, C, N = fn(&S) -> usize> {
    search: Search<S, C, Option<N>>,
    starts: SmallVec<[S; 1]>,
    /// The memory that the search holds between calls.
    account: MemoryAccount,
    unfinished: Option<Job>,
}

/// Work that a call may leave unfinished. Only a call for the same job resumes it.
#[derive(Clone, Copy, PartialEq)]
enum Job {
    FindGoal,
    Settle,
}

/// The result of one call of [`BestFirst::run_for`].
///
/// ```
/// use searchspace::costs::{BestFirst, Step};
///
/// let mut search = BestFirst::new([0]);
/// let mut run = |expansions| search.run_for(expansions, |&n| [((n + 1) % 3, 5)], |_| 0, |&n| n == 2);
/// assert_eq!(run(1), Ok(Step::Paused));
/// assert_eq!(run(1), Ok(Step::Found(vec![0, 1, 2], 10)));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub enum Step<S, C> {
    /// The states from a start to a goal, and the cost.
    Found(Vec<S>, C),
    /// The expansions are used up. The next call goes on from here.
    Paused,
    /// No goal can be reached.
    Unreachable,
}

impl<S, C> Step<S, C> {
    fn found(self) -> Option<(Vec<S>, C)> {
        if let Self::Found(path, cost) = self { Some((path, cost)) } else { None }
    }
}

impl<S: Clone + Eq + Hash, C: Cost> BestFirst<S, C> {
    /// Creates a search from any of `starts`, which keeps its states in a hash table.
    pub fn new(starts: impl IntoIterator<Item = S>) -> Self {
        Self::with_numbering(None, starts.into_iter().collect())
    }
}

impl<S: Clone + Eq + Hash, C: Cost, N: Fn(&S) -> usize> BestFirst<S, C, N> {
    fn with_numbering(numbering: Option<(usize, N)>, starts: SmallVec<[S; 1]>) -> Self {
        let search = Search::new(StateTable::numbered(numbering));
        Self { search, starts, account: MemoryAccount::default(), unfinished: None }
    }

    /// Makes a new search from the same starts, which looks its states up in an array. It is
    /// faster, and gives the same answers.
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
    ///     let found = search.find([start], moves, |_| 0, |&at| at == goal)?;
    ///     assert_eq!(found.map(|(_, cost)| cost), Some(cost));
    /// }
    /// # Ok::<(), searchspace::costs::SearchError>(())
    /// ```
    #[must_use]
    pub fn numbered<M /* in a field: `BestFirst<S, C, Box<dyn Fn(&S) -> usize>>` */>(
        self,
        count: usize,
        number: M,
    ) -> BestFirst<S, C, M>
    where
        M: Fn(&S) -> usize,
    {
        BestFirst::with_numbering(Some((count, number)), self.starts)
    }

    /// Begins a new search from `starts`, in the memory of the old one. It takes time in proportion
    /// to the last search, not to the largest so far.
    pub fn reset(&mut self, starts: impl IntoIterator<Item = S>) {
        self.start_over();
        self.starts.clear();
        self.starts.extend(starts);
    }

    fn start_over(&mut self) {
        self.with_budget(|kept, budget| kept.search.clear(budget));
        self.unfinished = None;
    }

    #[inline(always)]
    fn with_budget<T>(&mut self, work: impl FnOnce(&mut Self, &mut Budget<'_>) -> T) -> T {
        let mut budget = Budget::resume(self.account);
        let result = work(self, &mut budget);
        self.account = budget.suspend();
        result
    }

    /// Goes on with `job` if the last call left it unfinished, and else starts it afresh.
    fn resume_or_start(&mut self, job: Job) {
        if self.unfinished != Some(job) {
            self.start_over();
        }
        self.unfinished = Some(job);
    }

    /// Finds a cheapest path from any of `starts` to a goal, whatever was asked before.
    ///
    /// Returns the states of the path and its cost, or `None` if no goal can be reached.
    ///
    /// # Errors
    /// If a cost or an estimate is negative or NaN, if a sum [overflows](SearchError::Overflow),
    /// or if the search needs more [memory](SearchError::Memory) than the system allows.
    #[doc(alias = "run")]
    pub fn find<I: IntoIterator<Item = (S, C)>>(
        &mut self,
        starts: impl IntoIterator<Item = S>,
        successors: impl FnMut(&S) -> I,
        estimate: impl FnMut(&S) -> C,
        is_goal: impl FnMut(&S) -> bool,
    ) -> Result<Option<(Vec<S>, C)>, SearchError> {
        self.reset(starts);
        self.unfinished = Some(Job::FindGoal);
        // That many expansions take centuries, so it does not pause.
        self.run_for(u64::MAX, successors, estimate, is_goal).map(Step::found)
    }

    /// Searches for a cheapest path from the starts to a goal, and pauses after `expansions` calls
    /// of `successors`. Pausing changes neither the answer nor the expansions.
    ///
    /// A call after a pause or an error resumes that query, so its closures must give the same
    /// answers as before. If the goal or the map changes meanwhile, call [`reset`](Self::reset).
    /// Any other call begins a new query from the same starts.
    ///
    /// Here a game's unit keeps its search, and works on it a little in each frame:
    ///
    /// ```
    /// use searchspace::costs::{BestFirst, SearchError, Step};
    ///
    /// const SIDE: usize = 64;
    ///
    /// struct Unit {
    ///     goal: usize,
    ///     search: BestFirst<usize, u32>,
    /// }
    ///
    /// impl Unit {
    ///     fn send(&mut self, from: usize, to: usize) {
    ///         self.goal = to;
    ///         self.search.reset([from]);
    ///     }
    ///
    ///     /// One frame's share of the work.
    ///     fn think(&mut self, mud: &[u32]) -> Result<Step<usize, u32>, SearchError> {
    ///         let ahead = |at: usize| [1, SIDE].map(|step| (at + step) % mud.len());
    ///         let moves = |&at: &usize| ahead(at).map(|to| (to, mud[to]));
    ///         self.search.run_for(100, moves, |_| 0, |&at| at == self.goal)
    ///     }
    /// }
    ///
    /// fn main() -> Result<(), SearchError> {
    ///     let mud = vec![2; SIDE * SIDE];
    ///     let mut unit = Unit { goal: 0, search: BestFirst::new([]).numbered(mud.len(), |&at| at) };
    ///     unit.send(0, 20 * SIDE + 10);
    ///     let mut step = unit.think(&mud)?;
    ///     while step == Step::Paused {
    ///         step = unit.think(&mud)?;
    ///     }
    ///     assert!(matches!(step, Step::Found(_, 60)));
    ///     Ok(())
    /// }
    /// ```
    ///
    /// # Errors
    /// As for [`find`](Self::find).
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

    /// Searches as [`run_for`](Self::run_for) does, with closures that can fail. To never pause,
    /// pass `u64::MAX`.
    ///
    /// Nothing is lost to an error: the next call repeats the call that failed. If `estimate`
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
    /// [`SearchError::Closure`] with a closure's error, or as for [`find`](Self::find).
    pub fn try_run_for<I: IntoIterator<Item = (S, C)>, E>(
        &mut self,
        expansions: u64,
        successors: impl FnMut(&S) -> Result<I, E>,
        estimate: impl FnMut(&S) -> Result<C, E>,
        mut is_goal: impl FnMut(&S) -> Result<bool, E>,
    ) -> Result<Step<S, C>, SearchError<E>> {
        self.resume_or_start(Job::FindGoal);
        let step = self.next_goal(
            expansions,
            successors,
            estimate,
            #[inline(always)]
            |_, state| is_goal(state),
        )?;
        if !matches!(step, Step::Paused) {
            self.unfinished = None;
        }
        Ok(step)
    }

    /// Goes on to the next goal, and settles it.
    fn next_goal<I: IntoIterator<Item = (S, C)>, E>(
        &mut self,
        expansions: u64,
        mut successors: impl FnMut(&S) -> Result<I, E>,
        estimate: impl FnMut(&S) -> Result<C, E>,
        mut is_goal: impl FnMut(StateId, &S) -> Result<bool, E>,
    ) -> Result<Step<S, C>, SearchError<E>> {
        let stop = self.advance(
            expansions,
            #[inline(always)]
            |state| successors(state),
            estimate,
            #[inline(always)]
            |id, state, _| is_goal(id, state),
        )?;
        match stop {
            Stop::Paused => Ok(Step::Paused),
            Stop::Exhausted => self.search.check_exhausted().map(|()| Step::Unreachable),
            Stop::At(goal) => {
                let (path, cost) = self.with_budget(|kept, budget| {
                    kept.search.replayed_path(goal, &mut successors, budget)
                })?;
                self.search.tree.close(goal);
                Ok(Step::Found(path, cost))
            }
        }
    }

    /// Runs the search up to a state that it `stops_at`, which stays open.
    fn advance<I: IntoIterator<Item = (S, C)>, E>(
        &mut self,
        expansions: u64,
        successors: impl FnMut(&S) -> Result<I, E>,
        estimate: impl FnMut(&S) -> Result<C, E>,
        mut stops_at: impl FnMut(StateId, &S, C) -> Result<bool, E>,
    ) -> Result<Stop, SearchError<E>> {
        self.with_budget(|Self { search, starts, .. }, budget| {
            if !search.tree.is_under_way() {
                for start in &*starts {
                    search.add_start(start.clone(), C::ZERO, budget)?;
                }
            }
            search.run(
                successors,
                estimate,
                #[inline(always)]
                |id, state, g| {
                    stops_at(id, state, g).map(Visit::stop_if).map_err(SearchError::Closure)
                },
                &mut Options { expansions, ..Options::PLAIN },
                budget,
            )
        })
    }
}

impl<S: fmt::Debug, C, N> fmt::Debug for BestFirst<S, C, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BestFirst")
            .field("starts", &self.starts)
            .field("states_seen", &self.search.tree.table.len())
            .finish_non_exhaustive()
    }
}
