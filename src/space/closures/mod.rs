//! Spaces made of closures: four constructors, and the one type that they all return.

mod forms;
mod options;

pub(crate) use forms::for_each_state;

use crate::engine::impl_debug;
use crate::space::AnyLabels;
use crate::{Dominance, Predecessors, Ranking, SearchSpace};
use forms::{CostHint, Emitted, Form, Labelled, MoveCost, MoveTuple, Returned, Weighted};
use options::{
    HeapBytes, MaybeCanonical, MaybeDominance, MaybePredecessors, MaybeRanking, RankedBy,
};
use std::hash::Hash;
use std::marker::PhantomData;

/// A [`SearchSpace`] made of closures.
///
/// | made by | the closure gives | a move's label is |
/// |---|---|---|
/// | [`from_fn`] | `next` | `()` |
/// | [`from_weighted_fn`] | `(next, cost)` | the cost, as a `u64` |
/// | [`from_moves_fn`], [`from_emit_fn`] | `(label, next)` | `label` |
/// | the same two | `(label, next, cost)` | `(label, cost)`, with a `u64` cost |
///
/// A cost has any unsigned integer type, and is 1 where none is given. A signed one does not compile,
/// and a search panics if it meets one that does not fit a `u64`. To return a space from a function, write
/// `impl SearchSpace<State = .., Move = ..>`.
///
/// ```
/// use searchspace::{Bidirectional, Problem, Searcher, from_fn};
///
/// let line = from_fn(|&n: &i32| [n - 1, n + 1]).undirected();
/// let report = Bidirectional::new().search(&Problem::new(&line, -2, 3));
/// assert_eq!(report.path().unwrap().len(), 5);
/// ```
pub struct FnSpace<State, Move, F, P = (), R = (), H = (), K = Returned, C = (), D = ()> {
    successors: F,
    predecessors: P,
    ranking: R,
    heap_bytes: H,
    canonical: C,
    dominance: D,
    reversible: bool,
    marker: Marker<State, Move, K>,
}

type Marker<State, Move, K> = PhantomData<fn(&State) -> (Move, K)>;

/// Builds a space from new fields, and from the other fields of `$old`. The syntax `..old` cannot do
/// that, because the type changes.
macro_rules! rebuild {
    ($old:ident, $($new:ident),*; $($kept:ident),*) => {
        FnSpace { $($new,)* $($kept: $old.$kept,)* marker: PhantomData }
    };
}

/// A space with none of the optional closures.
type Bare<State, Move, F, K> = FnSpace<State, Move, F, (), (), (), K>;

/// Makes a space from a closure that returns a state's successors. Moves have no label and cost 1.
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

/// Makes a space from a closure that returns `(successor, cost)` pairs.
///
/// A cost has any unsigned integer type. A move's label is its cost, as a `u64`.
///
/// ```
/// use searchspace::{Dijkstra, Problem, Searcher, from_weighted_fn};
///
/// let space = from_weighted_fn(|&n: &u32| [(n + 1, 1), (n * 2, 3)]);
/// let report = Dijkstra::new().search(&Problem::new(&space, 1, 10));
/// assert_eq!(report.path().unwrap().cost(), Some(7));
/// ```
pub fn from_weighted_fn<State, C: MoveCost, I, F>(
    successors: F,
) -> Bare<State, u64, F, Returned<(Weighted, impl CostHint<u64>)>>
where
    F: Fn(&State) -> I,
    I: IntoIterator<Item = (State, C)>,
{
    Bare::<_, _, _, Returned<(_, ())>>::new(successors)
}

/// Makes a space from a closure that returns labelled moves: `(label, successor)` for moves that
/// cost 1, or `(label, successor, cost)`.
///
/// A cost has any unsigned integer type. A path then lists its moves as `(label, cost)`.
///
/// ```
/// use searchspace::{Bfs, Dijkstra, Problem, Searcher, from_moves_fn};
///
/// let space = from_moves_fn(|&n: &u32| [("+1", n + 1), ("*3", n * 3)]);
/// let report = Bfs::new().search(&Problem::new(&space, 1, 10));
/// assert_eq!(report.path().unwrap().moves(), ["*3", "*3", "+1"]);
///
/// let space = from_moves_fn(|&n: &u32| [("+1", n + 1, 1), ("*3", n * 3, 4)]);
/// let report = Dijkstra::new().search(&Problem::new(&space, 2, 9));
/// assert_eq!(report.path().unwrap().moves(), [("+1", 1), ("*3", 4)]);
/// ```
#[doc(alias = "labelled", alias = "labeled", alias = "named moves")]
pub fn from_moves_fn<State, Move, I, F>(
    moves: F,
) -> Bare<State, Move, F, Returned<(Labelled, impl CostHint<u64>)>>
where
    F: Fn(&State) -> I,
    I: IntoIterator<Item: MoveTuple<State, Labelled, Move = Move>>,
{
    Bare::<_, _, _, Returned<(_, ())>>::new(moves)
}

/// Makes a space from a closure that passes each move to a callback, and so needs no `Vec` or
/// iterator. The moves are `(label, successor)` or `(label, successor, cost)`, as for
/// [`from_moves_fn`].
///
/// ```
/// use searchspace::{Bfs, Problem, Searcher, from_emit_fn};
///
/// let pancakes = from_emit_fn(|stack: &[u8; 4], emit| {
///     for count in 2..=4 {
///         let mut next = *stack;
///         next[..count].reverse();
///         emit((count, next));
///     }
/// });
/// let report = Bfs::new().search(&Problem::new(&pancakes, [3, 4, 2, 1], [1, 2, 3, 4]));
/// assert_eq!(report.path().unwrap().moves(), [2, 4]);
/// ```
pub fn from_emit_fn<State, Move, T, F>(
    moves: F,
) -> Bare<State, Move, F, Emitted<T, impl CostHint<u64>>>
where
    F: Fn(&State, &mut dyn FnMut(T)),
    T: MoveTuple<State, Labelled, Move = Move>,
{
    Bare::<_, _, _, Emitted<_, ()>>::new(moves)
}

impl<State, Move, F, K> Bare<State, Move, F, K> {
    fn new(successors: F) -> Self {
        Self {
            successors,
            predecessors: (),
            ranking: (),
            heap_bytes: (),
            canonical: (),
            dominance: (),
            reversible: false,
            marker: PhantomData,
        }
    }
}

impl<State, Move, F, R, H, Items, C, D> FnSpace<State, Move, F, (), R, H, Returned<Items>, C, D> {
    /// Adds a closure that returns a state's predecessors, in the form that its successors have.
    /// A label or a cost is that of the forward move, from the predecessor to the state.
    #[must_use]
    pub fn with_predecessors<I, P>(
        self,
        predecessors: P,
    ) -> FnSpace<State, Move, F, P, R, H, Returned<Items>, C, D>
    where
        P: Fn(&State) -> I,
    {
        self.walked_back_by(predecessors, false)
    }
}

impl<State, Move, F, R, H, T, Hint, C, D>
    FnSpace<State, Move, F, (), R, H, Emitted<T, Hint>, C, D>
{
    /// Adds a closure that emits a state's predecessors, in the form that its successors have.
    /// A label or a cost is that of the forward move, from the predecessor to the state.
    #[must_use]
    pub fn with_predecessors<P>(
        self,
        predecessors: P,
    ) -> FnSpace<State, Move, F, P, R, H, Emitted<T, Hint>, C, D>
    where
        P: Fn(&State, &mut dyn FnMut(T)),
    {
        self.walked_back_by(predecessors, false)
    }
}

impl<State, Move, F, R, H, K, C, D> FnSpace<State, Move, F, (), R, H, K, C, D> {
    /// Declares that every move can be made backwards at the same cost, so that the successors
    /// also serve as predecessors. This is a [promise](crate::Searcher#broken-promises): with a
    /// one-way move an answer may be wrong. [`SpaceCheck`](crate::SpaceCheck) tests it.
    ///
    /// The move back may have another label. A path always has the labels of its own direction.
    #[must_use]
    pub fn undirected(self) -> FnSpace<State, Move, F, F, R, H, K, C, D>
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
    ) -> FnSpace<State, Move, F, P, R, H, K, C, D> {
        rebuild!(self, predecessors, reversible; successors, ranking, heap_bytes, canonical, dominance)
    }
}

impl<State, Move, F, P, R, K, C, D> FnSpace<State, Move, F, P, R, (), K, C, D> {
    /// Declares how many bytes a state owns on the heap, in place of the
    /// [estimate](SearchSpace::heap_bytes) that the memory limit would otherwise count.
    ///
    /// ```
    /// use searchspace::{SearchSpace, from_fn};
    ///
    /// let words = from_fn(|word: &String| [format!("{word}a")]).with_heap_bytes(String::capacity);
    /// assert_eq!(words.heap_bytes(&String::with_capacity(100)), 100);
    /// ```
    #[must_use]
    pub fn with_heap_bytes<H>(self, heap_bytes: H) -> FnSpace<State, Move, F, P, R, H, K, C, D>
    where
        H: Fn(&State) -> usize,
    {
        rebuild!(self, heap_bytes; successors, predecessors, ranking, reversible, canonical, dominance)
    }
}

impl<State, Move, F, P, H, K, C, D> FnSpace<State, Move, F, P, (), H, K, C, D> {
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
    ) -> FnSpace<State, Move, F, P, RankedBy<Rank, Unrank>, H, K, C, D>
    where
        Rank: Fn(&State) -> u64,
        Unrank: Fn(u64) -> State,
    {
        let ranking = (count, rank, unrank);
        rebuild!(self, ranking; successors, predecessors, heap_bytes, reversible, canonical, dominance)
    }
}

impl<State, Move, F, P, R, H, K, D> FnSpace<State, Move, F, P, R, H, K, (), D> {
    /// Merges symmetric states. `canonical` maps all those that are symmetric to each other to the
    /// same one of them: see [`SearchSpace::canonical_form`].
    ///
    /// ```
    /// use searchspace::{Bfs, Problem, Searcher, from_fn};
    ///
    /// let plane = from_fn(|&(x, y): &(u32, u32)| [(x + 1, y), (x, y + 1)]);
    /// let half = plane.with_canonical_form(|&(x, y)| (x.min(y), x.max(y)));
    /// let path = Bfs::new().search(&Problem::new(&half, (0, 0), (5, 2))).into_path().unwrap();
    /// assert!(path.end() == &(5, 2) && path.replay(&half).is_ok());
    /// ```
    #[must_use]
    #[doc(alias = "symmetry")]
    pub fn with_canonical_form<C>(self, canonical: C) -> FnSpace<State, Move, F, P, R, H, K, C, D>
    where
        C: Fn(&State) -> State,
    {
        rebuild!(self, canonical; successors, predecessors, ranking, heap_bytes, reversible, dominance)
    }
}

impl<State, Move, F, P, R, H, K, C> FnSpace<State, Move, F, P, R, H, K, C> {
    /// Lets a search drop a state `b` once it has reached, at no greater cost, a state `a` with the
    /// same `key` for which `is_as_good(a, b)`. [`Dominance`] says what that promises.
    ///
    /// ```
    /// use searchspace::{Dijkstra, Problem, Searcher, from_weighted_fn};
    ///
    /// // A state is a stop and the time. The slow road is free. At one stop, earlier is better.
    /// let roads = from_weighted_fn(|&(stop, time): &(u32, u32)| {
    ///     [((stop + 1, time + 1), 5), ((stop + 1, time + 4), 0)].into_iter().filter(|road| road.0.1 <= 20)
    /// });
    /// let roads = roads.with_dominance(|&(stop, _)| stop, |a, b| a.1 <= b.1);
    /// let report = Dijkstra::new().search(&Problem::until(&roads, [(0, 0)], |&(stop, _)| stop == 8));
    /// assert_eq!(report.path().unwrap().cost(), Some(20));
    /// ```
    #[must_use]
    pub fn with_dominance<Key: Eq + Hash, KeyOf, AsGood>(
        self,
        key: KeyOf,
        is_as_good: AsGood,
    ) -> FnSpace<State, Move, F, P, R, H, K, C, (KeyOf, AsGood)>
    where
        KeyOf: Fn(&State) -> Key,
        AsGood: Fn(&State, &State) -> bool,
    {
        let dominance = (key, is_as_good);
        rebuild!(self, dominance; successors, predecessors, ranking, heap_bytes, canonical, reversible)
    }
}

impl<State, Move, F, P, R, H, K, C, D> SearchSpace for FnSpace<State, Move, F, P, R, H, K, C, D>
where
    State: Clone + Eq + Hash,
    Move: Clone,
    P: MaybePredecessors<State, Move, K>,
    R: MaybeRanking<State>,
    H: HeapBytes<State>,
    K: Form<State, Move, F>,
    C: MaybeCanonical<State>,
    D: MaybeDominance<State>,
{
    type State = State;
    type Move = Move;

    #[inline]
    fn successors(&self, state: &State, emit: impl FnMut(Move, State)) {
        K::moves(&self.successors, state, emit);
    }
    fn cost(&self, _: &State, step: &Move, _: &State) -> u64 {
        K::cost(step)
    }
    fn has_unit_costs(&self) -> bool {
        K::HAS_UNIT_COSTS
    }
    fn is_reversible(&self) -> bool {
        self.reversible
    }
    #[inline]
    fn ranking(&self) -> Option<impl Ranking<State>> {
        self.ranking.get()
    }
    #[inline]
    fn canonical_form(&self) -> Option<impl Fn(&State) -> State> {
        self.canonical.form()
    }
    #[inline]
    fn dominance(&self) -> Option<impl Dominance<State>> {
        self.dominance.rule()
    }
    #[inline]
    fn heap_bytes(&self, state: &State) -> usize {
        self.heap_bytes.of(state)
    }
    #[inline]
    fn try_predecessors(&self, state: &State, emit: impl FnMut(Move, State)) -> bool {
        self.predecessors.list(state, emit)
    }
}

#[diagnostic::do_not_recommend]
impl<State, Move, F, P, R, H, K, C, D> Predecessors for FnSpace<State, Move, F, P, R, H, K, C, D>
where
    Self: SearchSpace<State = State, Move = Move>,
    State: Clone + Eq,
    K: Form<State, Move, P>,
{
    #[inline]
    fn predecessors(&self, state: &State, mut emit: impl FnMut(Move, State)) {
        if !(K::IS_LABELLED && self.reversible) {
            return K::moves(&self.predecessors, state, emit);
        }
        // The closure labels the moves that leave `state`. Only a neighbour knows those that arrive.
        let mut neighbours = Vec::new();
        self.successors(state, |_, next| {
            if !neighbours.contains(&next) {
                neighbours.push(next);
            }
        });
        for previous in &neighbours {
            self.successors(previous, |step, next| {
                if next == *state {
                    emit(step, previous.clone());
                }
            });
        }
    }

    #[inline]
    fn predecessors_with(&self, _: AnyLabels, state: &State, emit: impl FnMut(Move, State)) {
        K::moves(&self.predecessors, state, emit);
    }
}

impl<State, Move, F: Clone, P: Clone, R: Clone, H: Clone, K, C: Clone, D: Clone> Clone
    for FnSpace<State, Move, F, P, R, H, K, C, D>
{
    fn clone(&self) -> Self {
        Self {
            successors: self.successors.clone(),
            predecessors: self.predecessors.clone(),
            ranking: self.ranking.clone(),
            heap_bytes: self.heap_bytes.clone(),
            canonical: self.canonical.clone(),
            dominance: self.dominance.clone(),
            ..*self
        }
    }
}

impl_debug!([State, Move, F, P, R, H, K, C, D] FnSpace<State, Move, F, P, R, H, K, C, D>: reversible);
