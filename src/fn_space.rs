use crate::{Predecessors, SearchSpace};
use std::{fmt, hash::Hash, marker::PhantomData};

/// A space made of closures, by [`from_fn`] or [`from_weighted_fn`].
///
/// For named moves, a ranking, or states whose heap memory should count towards the limit,
/// implement [`SearchSpace`] instead.
///
/// ```
/// use searchspace::{Bidirectional, Problem, Searcher, from_fn};
///
/// let line = from_fn(|&n: &i32| [n - 1, n + 1]).undirected();
/// let report = Bidirectional::new().search(&Problem::new(&line, -2, 3));
/// assert_eq!(report.path().unwrap().len(), 5);
/// ```
pub struct FnSpace<State, Move, F, P = ()> {
    successors: F,
    predecessors: P,
    reversible: bool,
    marker: PhantomData<fn(&State) -> Move>,
}

/// A space from a closure that lists a state's successors. Moves are unnamed and cost 1.
///
/// ```
/// use searchspace::{Bfs, Problem, Searcher, from_fn};
///
/// let space = from_fn(|&n: &u32| [n + 1, n * 2]);
/// let report = Bfs::new().search(&Problem::new(&space, 1, 10));
/// assert_eq!(report.path().unwrap().states(), [1, 2, 4, 5, 10]);
/// ```
pub fn from_fn<State, I, F>(successors: F) -> FnSpace<State, (), F>
where
    F: Fn(&State) -> I,
    I: IntoIterator<Item = State>,
{
    FnSpace { successors, predecessors: (), reversible: false, marker: PhantomData }
}

/// A space from a closure that lists `(successor, cost)` pairs. A move's label is its cost.
///
/// ```
/// use searchspace::{Dijkstra, Problem, Searcher, from_weighted_fn};
///
/// let space = from_weighted_fn(|&n: &u32| [(n + 1, 1), (n * 2, 3)]);
/// let report = Dijkstra::new().search(&Problem::new(&space, 1, 10));
/// assert_eq!(report.path().unwrap().cost(), Some(7));
/// ```
pub fn from_weighted_fn<State, I, F>(successors: F) -> FnSpace<State, u64, F>
where
    F: Fn(&State) -> I,
    I: IntoIterator<Item = (State, u64)>,
{
    FnSpace { successors, predecessors: (), reversible: false, marker: PhantomData }
}

impl<State, Move, F> FnSpace<State, Move, F> {
    /// Adds a closure that lists a state's predecessors, in the form that successors have.
    #[must_use]
    pub fn with_predecessors<I, P>(self, predecessors: P) -> FnSpace<State, Move, F, P>
    where
        P: Fn(&State) -> I,
    {
        FnSpace {
            successors: self.successors,
            predecessors,
            reversible: false,
            marker: PhantomData,
        }
    }

    /// Declares that every move can be made backwards at the same cost, so that the successors
    /// also serve as predecessors.
    #[must_use]
    pub fn undirected(self) -> FnSpace<State, Move, F, F>
    where
        F: Clone,
    {
        let predecessors = self.successors.clone();
        FnSpace { successors: self.successors, predecessors, reversible: true, marker: PhantomData }
    }
}

impl<State, I, F, P> SearchSpace for FnSpace<State, (), F, P>
where
    State: Clone + Eq + Hash,
    F: Fn(&State) -> I,
    I: IntoIterator<Item = State>,
{
    type State = State;
    type Move = ();

    #[inline]
    fn successors(&self, state: &State, mut emit: impl FnMut((), State)) {
        for next in (self.successors)(state) {
            emit((), next);
        }
    }
    fn has_unit_costs(&self) -> bool {
        true
    }
    fn is_reversible(&self) -> bool {
        self.reversible
    }
}

impl<State, I, F, P> SearchSpace for FnSpace<State, u64, F, P>
where
    State: Clone + Eq + Hash,
    F: Fn(&State) -> I,
    I: IntoIterator<Item = (State, u64)>,
{
    type State = State;
    type Move = u64;

    #[inline]
    fn successors(&self, state: &State, mut emit: impl FnMut(u64, State)) {
        for (next, cost) in (self.successors)(state) {
            emit(cost, next);
        }
    }
    fn cost(&self, _: &State, &cost: &u64, _: &State) -> u64 {
        cost
    }
    fn is_reversible(&self) -> bool {
        self.reversible
    }
}

impl<State, I, F, P> Predecessors for FnSpace<State, (), F, P>
where
    Self: SearchSpace<State = State, Move = ()>,
    P: Fn(&State) -> I,
    I: IntoIterator<Item = State>,
{
    #[inline]
    fn predecessors(&self, state: &State, mut emit: impl FnMut((), State)) {
        for previous in (self.predecessors)(state) {
            emit((), previous);
        }
    }
}

impl<State, I, F, P> Predecessors for FnSpace<State, u64, F, P>
where
    Self: SearchSpace<State = State, Move = u64>,
    P: Fn(&State) -> I,
    I: IntoIterator<Item = (State, u64)>,
{
    #[inline]
    fn predecessors(&self, state: &State, mut emit: impl FnMut(u64, State)) {
        for (previous, cost) in (self.predecessors)(state) {
            emit(cost, previous);
        }
    }
}

impl<State, Move, F: Clone, P: Clone> Clone for FnSpace<State, Move, F, P> {
    fn clone(&self) -> Self {
        Self {
            successors: self.successors.clone(),
            predecessors: self.predecessors.clone(),
            ..*self
        }
    }
}

impl<State, Move, F, P> fmt::Debug for FnSpace<State, Move, F, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FnSpace").field("reversible", &self.reversible).finish_non_exhaustive()
    }
}
