//! Spaces made of closures.

use crate::runtime::heap;
use crate::space::{TestCredit, Unranked};
use crate::{Predecessors, Ranking, SearchSpace};
use std::{fmt, hash::Hash, marker::PhantomData};

/// A space made of closures, by [`from_fn`] or [`from_weighted_fn`].
///
/// For named moves, implement [`SearchSpace`] instead.
///
/// ```
/// use searchspace::{Bidirectional, Problem, Searcher, from_fn};
///
/// let line = from_fn(|&n: &i32| [n - 1, n + 1]).undirected();
/// let report = Bidirectional::new().search(&Problem::new(&line, -2, 3));
/// assert_eq!(report.path().unwrap().len(), 5);
/// ```
pub struct FnSpace<State, Move, F, P = (), R = (), H = ()> {
    successors: F,
    predecessors: P,
    ranking: R,
    heap_bytes: H,
    reversible: bool,
    credit: TestCredit,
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
    FnSpace::new(successors)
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
    FnSpace::new(successors)
}

impl<State, Move, F> FnSpace<State, Move, F> {
    fn new(successors: F) -> Self {
        Self {
            successors,
            predecessors: (),
            ranking: (),
            heap_bytes: (),
            reversible: false,
            credit: TestCredit::new(),
            marker: PhantomData,
        }
    }
}

impl<State, Move, F, R, H> FnSpace<State, Move, F, (), R, H> {
    /// Adds a closure that lists a state's predecessors, in the form that successors have.
    #[must_use]
    pub fn with_predecessors<I, P>(self, predecessors: P) -> FnSpace<State, Move, F, P, R, H>
    where
        P: Fn(&State) -> I,
    {
        self.walked_back_by(predecessors, false)
    }

    /// Declares that every move can be made backwards at the same cost, so that the successors
    /// also serve as predecessors. A search or table that meets a one-way move panics, and says so.
    #[must_use]
    pub fn undirected(self) -> FnSpace<State, Move, F, F, R, H>
    where
        F: Clone,
    {
        let predecessors = self.successors.clone();
        self.walked_back_by(predecessors, true)
    }

    fn walked_back_by<P>(
        self,
        predecessors: P,
        reversible: bool,
    ) -> FnSpace<State, Move, F, P, R, H> {
        let Self { successors, ranking, heap_bytes, marker, .. } = self;
        let credit = TestCredit::new();
        FnSpace { successors, predecessors, ranking, heap_bytes, reversible, credit, marker }
    }
}

impl<State, Move, F, P, R> FnSpace<State, Move, F, P, R> {
    /// Declares the bytes that a state owns on the heap, in place of the
    /// [estimate](SearchSpace::heap_bytes) that the memory limit would otherwise count.
    ///
    /// ```
    /// use searchspace::{SearchSpace, from_fn};
    ///
    /// let words = from_fn(|word: &String| [format!("{word}a")]).with_heap_bytes(String::capacity);
    /// assert_eq!(words.heap_bytes(&String::with_capacity(100)), 100);
    /// ```
    #[must_use]
    pub fn with_heap_bytes<H>(self, heap_bytes: H) -> FnSpace<State, Move, F, P, R, H>
    where
        H: Fn(&State) -> usize,
    {
        let Self { successors, predecessors, ranking, reversible, credit, marker, .. } = self;
        FnSpace { successors, predecessors, ranking, heap_bytes, reversible, credit, marker }
    }
}

impl<State, Move, F, P, H> FnSpace<State, Move, F, P, (), H> {
    /// Numbers the states below `count`, so that searches and sweeps can keep them in arrays.
    /// `unrank` undoes `rank`, and both must keep the promises of a [`Ranking`].
    ///
    /// ```
    /// use searchspace::{Dijkstra, Problem, Searcher, Store, from_weighted_fn};
    ///
    /// let torus = from_weighted_fn(|&(x, y): &(u64, u64)| [(((x + 1) % 90, y), 2), ((x, (y + 1) % 60), 3)]);
    /// let torus = torus.with_ranking(90 * 60, |&(x, y)| y * 90 + x, |n| (n % 90, n / 90));
    /// let report = Dijkstra::new().search(&Problem::new(&torus, (0, 0), (5, 5)));
    /// assert_eq!(report.path().unwrap().cost(), Some(25));
    /// assert_eq!(report.stats().store(), Some(Store::Ranked));
    /// ```
    #[must_use]
    pub fn with_ranking<Rank, Unrank>(
        self,
        count: u64,
        rank: Rank,
        unrank: Unrank,
    ) -> FnSpace<State, Move, F, P, (u64, Rank, Unrank), H>
    where
        Rank: Fn(&State) -> u64,
        Unrank: Fn(u64) -> State,
    {
        let Self { successors, predecessors, heap_bytes, reversible, marker, .. } = self;
        let (ranking, credit) = ((count, rank, unrank), TestCredit::new());
        FnSpace { successors, predecessors, ranking, heap_bytes, reversible, credit, marker }
    }
}

/// How a space tells the heap of a state: by an estimate, or by the argument of `with_heap_bytes`.
pub trait HeapBytes<State> {
    fn of(&self, state: &State) -> usize;
}

impl<State: Hash> HeapBytes<State> for () {
    #[inline]
    fn of(&self, state: &State) -> usize {
        heap::estimate(state)
    }
}

impl<State, H: Fn(&State) -> usize> HeapBytes<State> for H {
    #[inline]
    fn of(&self, state: &State) -> usize {
        self(state)
    }
}

/// What a space holds of a ranking: nothing, or the arguments of `with_ranking`.
pub trait MaybeRanking<State> {
    fn get(&self) -> Option<impl Ranking<State>>;
}

impl<State> MaybeRanking<State> for () {
    #[inline]
    fn get(&self) -> Option<impl Ranking<State>> {
        None::<Unranked>
    }
}

impl<State, Rank: Fn(&State) -> u64, Unrank: Fn(u64) -> State> MaybeRanking<State>
    for (u64, Rank, Unrank)
{
    #[inline]
    fn get(&self) -> Option<impl Ranking<State>> {
        Some(FnRanking { count: self.0, rank: &self.1, unrank: &self.2 })
    }
}

struct FnRanking<Rank, Unrank> {
    count: u64,
    rank: Rank,
    unrank: Unrank,
}

impl<State, Rank: Fn(&State) -> u64, Unrank: Fn(u64) -> State> Ranking<State>
    for FnRanking<Rank, Unrank>
{
    #[inline]
    fn count(&self) -> u64 {
        self.count
    }
    #[inline]
    fn rank(&self, state: &State) -> u64 {
        (self.rank)(state)
    }
    #[inline]
    fn unrank(&self, rank: u64) -> State {
        (self.unrank)(rank)
    }
}

impl<State, I, F, P, R, H> SearchSpace for FnSpace<State, (), F, P, R, H>
where
    State: Clone + Eq + Hash,
    R: MaybeRanking<State>,
    H: HeapBytes<State>,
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
    #[inline]
    fn ranking(&self) -> Option<impl Ranking<State>> {
        self.ranking.get()
    }
    #[inline]
    fn heap_bytes(&self, state: &State) -> usize {
        self.heap_bytes.of(state)
    }
    fn test_credit(&self) -> Option<&TestCredit> {
        Some(&self.credit)
    }
}

impl<State, I, F, P, R, H> SearchSpace for FnSpace<State, u64, F, P, R, H>
where
    State: Clone + Eq + Hash,
    R: MaybeRanking<State>,
    H: HeapBytes<State>,
    F: Fn(&State) -> I,
    I: IntoIterator<Item = (State, u64)>,
{
    type State = State;
    type Move = u64;

    #[inline]
    fn successors(&self, state: &State, mut emit: impl FnMut(u64, State)) {
        // Not `for`: filters and chains compile to far better code when they drive the loop.
        (self.successors)(state).into_iter().for_each(
            #[inline(always)]
            |(next, cost)| emit(cost, next),
        );
    }
    fn cost(&self, _: &State, &cost: &u64, _: &State) -> u64 {
        cost
    }
    fn is_reversible(&self) -> bool {
        self.reversible
    }
    #[inline]
    fn ranking(&self) -> Option<impl Ranking<State>> {
        self.ranking.get()
    }
    #[inline]
    fn heap_bytes(&self, state: &State) -> usize {
        self.heap_bytes.of(state)
    }
    fn test_credit(&self) -> Option<&TestCredit> {
        Some(&self.credit)
    }
}

impl<State, I, F, P, R, H> Predecessors for FnSpace<State, (), F, P, R, H>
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

impl<State, I, F, P, R, H> Predecessors for FnSpace<State, u64, F, P, R, H>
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

impl<State, Move, F: Clone, P: Clone, R: Clone, H: Clone> Clone
    for FnSpace<State, Move, F, P, R, H>
{
    fn clone(&self) -> Self {
        Self {
            successors: self.successors.clone(),
            predecessors: self.predecessors.clone(),
            ranking: self.ranking.clone(),
            heap_bytes: self.heap_bytes.clone(),
            credit: TestCredit::new(),
            ..*self
        }
    }
}

impl<State, Move, F, P, R, H> fmt::Debug for FnSpace<State, Move, F, P, R, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FnSpace").field("reversible", &self.reversible).finish_non_exhaustive()
    }
}
