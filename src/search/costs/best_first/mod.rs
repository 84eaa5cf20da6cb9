//! A best-first search as a value, which can be kept, continued and reused.

mod moves;
mod review;
mod settle;

use crate::engine::graph::StateId;
use crate::search::costs::search_tree::SearchTree;
use crate::search::costs::table::{Goal, NodeInfo, StateTable, Status};
use crate::search::costs::{Cost, SearchError};
use moves::Moves;
use review::Listing;
use smallvec::SmallVec;
use std::fmt;
use std::hash::Hash;
use std::panic::Location;

/// An A* or Dijkstra search that can be paused, continued and reused, on states `S` with costs `C`.
///
/// It owns its states, costs and queue, and takes its closures at each call. So it borrows
/// nothing between calls, and is `Send` if its types are.
///
/// - `successors` lists a state's `(successor, cost)` pairs. It is called once for an expansion.
/// - `estimate` gives a lower bound on the cost from a state to the nearest goal; `|_| 0` makes
///   the search Dijkstra's. It need not be consistent. If it is too high, a path is still found,
///   but perhaps not the cheapest.
/// - `is_goal` says whether a state is a goal. Like `estimate`, it may be asked again about a state.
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
/// The other calls go on from the states that are known. Their closures may change, as
/// [`run`](Self::run) describes.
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
/// assert_eq!(search.run(moves, |_| 0.0, |&n| n == 3)?, Some((vec![1, 2, 3], 2.0)));
/// # Ok::<(), searchspace::costs::SearchError>(())
/// ```
#[derive(Clone)]
pub struct BestFirst<S, C, N = fn(&S) -> usize> {
    tree: SearchTree<S, C, N>,
    starts: SmallVec<[S; 1]>,
    /// How many of `starts` are in the tree. They wait for the first call, which has an estimate.
    started: usize,
    current: Current,
    listing: Listing<C>,
}

/// The state that has left the queue and is not yet expanded, where a call may stop.
#[derive(Clone, Copy)]
enum Current {
    None,
    Popped(StateId),
    Closed(StateId),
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

enum Stop {
    /// The state has left the queue, and is not yet closed.
    At(StateId),
    Paused,
    Exhausted,
}

impl Stop {
    fn goal(self) -> Option<StateId> {
        if let Self::At(id) = self { Some(id) } else { None }
    }
}

impl<S: Clone + Eq + Hash, C: Cost> BestFirst<S, C> {
    /// Creates a search from any of `starts`, which keeps its states in a hash table.
    pub fn new(starts: impl IntoIterator<Item = S>) -> Self {
        Self::with_table(StateTable::hashed(), starts.into_iter().collect())
    }
}

impl<S: Clone + Eq + Hash, C: Cost, N: Fn(&S) -> usize> BestFirst<S, C, N> {
    fn with_table(table: StateTable<S, NodeInfo<C>, N>, starts: SmallVec<[S; 1]>) -> Self {
        Self {
            tree: SearchTree::new(table),
            starts,
            started: 0,
            current: Current::None,
            listing: Listing::new(),
        }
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
        BestFirst::with_table(StateTable::numbered(count, number), self.starts)
    }

    /// Begins a new search from `starts`, in the memory of the old one. It takes time in proportion
    /// to the last search, not to the largest so far.
    pub fn reset(&mut self, starts: impl IntoIterator<Item = S>) {
        self.start_over();
        self.starts.clear();
        self.starts.extend(starts);
    }

    fn start_over(&mut self) {
        self.tree.clear();
        self.started = 0;
        self.current = Current::None;
        self.listing = Listing::new();
    }

    /// Finds a cheapest path from any of `starts` to a goal, whatever was asked before. It is
    /// [`reset`](Self::reset) and then [`run`](Self::run).
    ///
    /// Returns the states of the path and its cost, or `None` if no goal can be reached.
    ///
    /// # Errors
    /// As for `run`.
    pub fn find<I: IntoIterator<Item = (S, C)>>(
        &mut self,
        starts: impl IntoIterator<Item = S>,
        mut successors: impl FnMut(&S) -> I,
        mut estimate: impl FnMut(&S) -> C,
        mut is_goal: impl FnMut(&S) -> bool,
    ) -> Result<Option<(Vec<S>, C)>, SearchError> {
        self.reset(starts);
        self.listing.is_guided = true;
        let stop = self.advance(
            &mut { u64::MAX },
            Status::Rejected,
            #[inline(always)]
            |state| Ok(successors(state)),
            #[inline(always)]
            |state| Ok(estimate(state)),
            #[inline(always)]
            |state, _| Ok(is_goal(state)),
        )?;
        self.answer(stop.goal())
    }

    /// Goes on to the next goal, and returns the states on the way to it and their cost. `None`
    /// means that every goal in reach has been returned.
    ///
    /// The calls make a *list* of goals: under an admissible estimate they come in order of cost,
    /// each once and by a cheapest path. A path to one goal may pass through another.
    ///
    /// - A call whose `is_goal` takes back an earlier answer about a state asks a *new question*,
    ///   and the list starts again. Once a list is long, calls look for that only now and then,
    ///   and always before `None`, so that listing takes linear time.
    /// - `estimate` may change at any call.
    /// - A list reads a state's moves once. A new question, or a call after `None`, reads them all
    ///   again, and starts over if they have changed.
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
    /// If a cost or an estimate is negative or NaN, if a sum [overflows](SearchError::Overflow),
    /// or if the search needs more [memory](SearchError::Memory) than the system allows.
    #[track_caller]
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

    /// Goes on to the next goal as [`run`](Self::run) does, but pauses after `expansions` calls of
    /// `successors`. Pausing changes neither the answer nor the expansions.
    ///
    /// # Errors
    /// As for `run`.
    #[track_caller]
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

    /// Goes on to the next goal as [`run_for`](Self::run_for) does, with closures that can fail. To
    /// never pause, pass `u64::MAX`.
    ///
    /// Nothing is lost to an error: the next call asks the same question again. If `estimate`
    /// failed, it first asks again for the successors that were being estimated.
    ///
    /// With a goal test that is always false it settles every state, as
    /// [`settle_all`](Self::settle_all) does. With one that is always true it returns each in turn,
    /// as [`by_cost`](Self::by_cost) does.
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
    #[track_caller]
    pub fn try_run_for<I: IntoIterator<Item = (S, C)>, E>(
        &mut self,
        mut expansions: u64,
        mut successors: impl FnMut(&S) -> Result<I, E>,
        mut estimate: impl FnMut(&S) -> Result<C, E>,
        mut is_goal: impl FnMut(&S) -> Result<bool, E>,
    ) -> Result<Step<S, C>, SearchError<E>> {
        let caller = Location::caller();
        // Whether all that is known was worked out, or has been reviewed, with these closures.
        let mut is_reviewed = self.begin_call(caller, &mut estimate, &mut is_goal)?;
        loop {
            if self.listing.needs_review {
                self.review(&mut estimate, &mut is_goal)?;
                is_reviewed = true;
            }
            let share =
                if is_reviewed { expansions } else { expansions.min(self.listing.until_review) };
            let mut left = share;
            let stop = self.advance(
                &mut left,
                Status::Rejected,
                #[inline(always)]
                |state| successors(state),
                #[inline(always)]
                |state| estimate(state),
                #[inline(always)]
                |state, _| is_goal(state),
            );
            expansions -= share - left;
            self.listing.count_expansions(share - left, stop.is_err());
            let goal = match stop? {
                Stop::Paused if expansions == 0 => return Ok(self.pause()),
                Stop::Paused => {
                    self.listing.needs_review = true;
                    continue;
                }
                Stop::At(goal) if self.tree.table.value(goal).goal == Goal::Returned => {
                    self.close(goal, Status::Settled);
                    continue;
                }
                stop => stop.goal(),
            };
            if goal.is_none() {
                self.doubt_empty_list();
            }
            match self.check_moves(&mut expansions, &mut successors)? {
                Moves::Paused => return Ok(self.pause()),
                Moves::Changed => {
                    is_reviewed = self.begin_call(caller, &mut estimate, &mut is_goal)?
                }
                Moves::Same if is_reviewed || (goal.is_some() && self.is_listing_long()) => {
                    self.test_open_states(&mut is_goal)?;
                    let found = self.answer(goal)?;
                    return Ok(
                        found.map_or(Step::Exhausted, |(path, cost)| Step::Found(path, cost))
                    );
                }
                Moves::Same => self.listing.needs_review = true,
            }
        }
    }

    /// Runs the search loop, up to a state that it `stops_at`. The others get the status `passed`.
    /// `current` is kept true at every point where a closure can fail.
    fn advance<I: IntoIterator<Item = (S, C)>, E>(
        &mut self,
        expansions: &mut u64,
        passed: Status,
        mut successors: impl FnMut(&S) -> Result<I, E>,
        mut estimate: impl FnMut(&S) -> Result<C, E>,
        mut stops_at: impl FnMut(&S, C) -> Result<bool, E>,
    ) -> Result<Stop, SearchError<E>> {
        while let Some(start) = self.starts.get(self.started) {
            self.tree.add_start(start.clone(), C::ZERO, &mut estimate)?;
            self.started += 1;
        }
        loop {
            if let Current::None = self.current {
                let Some(id) = self.tree.pop() else { return Ok(Stop::Exhausted) };
                self.current = Current::Popped(id);
            }
            if let Current::Popped(id) = self.current {
                let state = self.tree.table.state(id);
                if stops_at(state, self.tree.g(id)).map_err(SearchError::Closure)? {
                    return Ok(Stop::At(id));
                }
                self.close(id, passed);
            }
            if let Current::Closed(id) = self.current {
                if *expansions == 0 {
                    return Ok(Stop::Paused);
                }
                *expansions -= 1;
                let moves = successors(self.tree.table.state(id)).map_err(SearchError::Closure)?;
                self.tree.expand(id, moves, &mut estimate, |_, _, _| ())?;
                self.current = Current::None;
            }
        }
    }

    /// Settles the state that has left the queue. Returns whether it was not settled before.
    #[inline(always)]
    fn close(&mut self, id: StateId, status: Status) -> bool {
        let was_open =
            std::mem::replace(&mut self.tree.table.value_mut(id).status, status) == Status::Open;
        self.current = if was_open { Current::Closed(id) } else { Current::None };
        was_open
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
