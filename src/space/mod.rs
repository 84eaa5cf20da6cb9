//! What you write to describe a space: the trait [`SearchSpace`] with its optional partners, or a
//! closure for [`from_fn`] and its kin. [`SpaceCheck`] tests what a space declares.

pub(crate) mod check;
pub(crate) mod closures;
pub(crate) mod dominance;
mod forward;
pub(crate) mod heuristic;
mod packed;
pub(crate) mod path;
pub(crate) mod promises;
mod ranking;
pub(crate) mod reachable;
mod reversed;
pub(crate) mod symmetry;
mod unpacked;

pub use check::{Fault, SpaceCheck};
pub use closures::{FnSpace, from_emit_fn, from_fn, from_moves_fn, from_weighted_fn};
pub use dominance::Dominance;
pub(crate) use forward::{forward_space, forward_state_hooks};
pub(crate) use packed::packed;
pub use ranking::Ranking;
pub(crate) use ranking::{BROKEN_RANKING, Unranked, checked_rank, covered_rank, expect_round_trip};
pub use reachable::reachable;
pub(crate) use reversed::{AnyLabels, Reversed};
pub(crate) use unpacked::Unpacked;

use crate::engine::interface::Encoding;
use crate::engine::interface::packed::{NeverPacked, PackedMoves};
#[cfg(feature = "puzzles")]
use crate::engine::interface::solver::Puzzle;
use crate::engine::memory::heap;
use std::hash::Hash;

/// A state space: a directed graph whose nodes are states and whose edges are moves.
///
/// The graph is never built. A search calls [`successors`](Self::successors) to list the moves of
/// each state that it reaches, so the space may be infinite. It may have self-loops and parallel
/// moves. Put a space into a [`Problem`](crate::Problem), and give that to any
/// [`Searcher`](crate::Searcher).
///
/// Only `successors` is required, and [`from_fn`] and its
/// [relatives](crate::FnSpace) make a space from a closure. The other methods are optional:
///
/// - [`cost`](Self::cost) gives the moves weights.
/// - [`has_unit_costs`](Self::has_unit_costs), [`is_reversible`](Self::is_reversible) and
///   [`rules_out`](Self::rules_out) state facts that let a search prove more, or stop sooner.
/// - [`ranking`](Self::ranking) numbers the states, so that arrays can replace hash tables.
/// - [`canonical_form`](Self::canonical_form) merges symmetric states.
/// - [`dominance`](Self::dominance) drops a state when one that is at least as good is known.
/// - [`heap_bytes`](Self::heap_bytes) makes the memory limit exact.
/// - [`successors_where`](Self::successors_where) and [`may_follow`](Self::may_follow) prune moves
///   in depth-first searches.
///
/// To search backwards from the goal, also implement [`Predecessors`], and offer them to a
/// [`Solver`](crate::Solver) in [`try_predecessors`](Self::try_predecessors).
///
/// What these methods declare is a promise, as `Eq` is to a map. If one is broken, an answer may be
/// wrong. A search [tests only a little](crate::Searcher#broken-promises), on the states that it
/// has reached. [`SpaceCheck`] is the thorough test.
///
/// ```
/// use searchspace::{Bfs, Problem, SearchSpace, Searcher};
///
/// struct Calculator;
///
/// impl SearchSpace for Calculator {
///     type State = u64;
///     type Move = &'static str;
///     fn successors(&self, &n: &u64, mut emit: impl FnMut(&'static str, u64)) {
///         emit("+1", n + 1);
///         emit("*3", n * 3);
///     }
/// }
///
/// let report = Bfs::new().search(&Problem::new(&Calculator, 1, 10));
/// assert_eq!(report.path().unwrap().moves(), ["*3", "*3", "+1"]);
/// ```
#[doc(alias = "graph", alias = "state space")]
#[diagnostic::on_unimplemented(
    note = "to make a space from a closure, pass it to `from_fn`; a state must be `Clone + Eq + Hash`"
)]
pub trait SearchSpace {
    /// A node of the graph, such as the position of a puzzle. Equal states are the same node.
    type State: Clone + Eq + Hash;
    /// The label of a move, which a [`Path`](crate::Path) lists. Use `()` if you need none.
    type Move: Clone;

    /// Calls `emit` for each move that leaves `state`, with the state that it leads to.
    ///
    /// Every call for a state must emit the same moves. Their order breaks ties between paths. It may
    /// differ between calls, as that of a `HashSet` does, and then only ties change.
    #[doc(alias = "neighbours", alias = "neighbors", alias = "expand")]
    fn successors(&self, state: &Self::State, emit: impl FnMut(Self::Move, Self::State));

    /// The cost of the move `step` from `from` to `to`. Zero is allowed. The default is 1.
    #[allow(unused_variables)]
    fn cost(&self, from: &Self::State, step: &Self::Move, to: &Self::State) -> u64 {
        1
    }

    /// Whether every move costs 1, so that a path with the fewest moves also has the least cost,
    /// and the other way round. The default, `false`, claims nothing.
    fn has_unit_costs(&self) -> bool {
        false
    }

    /// Whether every move can be undone by one move. The default, `false`, claims nothing.
    fn is_reversible(&self) -> bool {
        false
    }

    /// Returns a dense numbering of the states, which shrinks the visited set to one bit a state.
    ///
    /// It is called often and on every thread, so it must be cheap: return a reference or a few
    /// numbers.
    ///
    /// ```
    /// use searchspace::{Census, Engine, Predecessors, Ranking, SearchSpace, SpaceCheck};
    ///
    /// /// A lock of four dials, each of which turns only upward.
    /// struct Lock;
    ///
    /// impl Lock {
    ///     fn turn(code: &[u8; 4], clicks: u8, mut emit: impl FnMut(usize, [u8; 4])) {
    ///         for dial in 0..4 {
    ///             let mut next = *code;
    ///             next[dial] = (next[dial] + clicks) % 10;
    ///             emit(dial, next);
    ///         }
    ///     }
    /// }
    ///
    /// impl SearchSpace for Lock {
    ///     type State = [u8; 4];
    ///     type Move = usize;
    ///
    ///     fn successors(&self, code: &[u8; 4], emit: impl FnMut(usize, [u8; 4])) {
    ///         Self::turn(code, 1, emit);
    ///     }
    ///     fn ranking(&self) -> Option<impl Ranking<[u8; 4]>> {
    ///         Some(self)
    ///     }
    /// }
    ///
    /// impl Predecessors for Lock {
    ///     fn predecessors(&self, code: &[u8; 4], emit: impl FnMut(usize, [u8; 4])) {
    ///         Self::turn(code, 9, emit);
    ///     }
    /// }
    ///
    /// impl Ranking<[u8; 4]> for Lock {
    ///     fn count(&self) -> u64 {
    ///         10_000
    ///     }
    ///     fn rank(&self, code: &[u8; 4]) -> u64 {
    ///         code.iter().fold(0, |rank, &digit| 10 * rank + u64::from(digit))
    ///     }
    ///     fn unrank(&self, rank: u64) -> [u8; 4] {
    ///         [1000, 100, 10, 1].map(|unit| (rank / unit % 10) as u8)
    ///     }
    /// }
    ///
    /// SpaceCheck::new(&Lock, [[0; 4]]).predecessors().run().unwrap();
    /// let census = Census::new(&Lock, [[0; 4]]).run();
    /// assert_eq!((census.engine(), census.max_depth()), (Engine::Bitmap, Some(36)));
    /// ```
    fn ranking(&self) -> Option<impl Ranking<Self::State>> {
        None::<Unranked>
    }

    /// Returns a function that maps all the states that are symmetric to each other, a *class*, to
    /// the same one of them. Symmetric states must have moves to the same classes, at the same costs.
    /// So if `successors` forces or prunes a move, it must not choose by a place in the state: force
    /// the lowest card that can move, and not the first pile's.
    ///
    /// Searches, censuses and tables then visit one state of each class, and a ranking need cover
    /// only those. A goal stands for its class, so a goal test or a heuristic must give symmetric
    /// states the same answer. A path can be played from the real start. It ends in the goal's class,
    /// and at the goal itself if one of the path's first 64 symmetric images does.
    ///
    /// ```
    /// use searchspace::{Bfs, Census, Problem, SearchSpace, Searcher};
    ///
    /// /// Three equal heaps. A move adds a stone to one, up to two.
    /// struct Heaps;
    ///
    /// impl SearchSpace for Heaps {
    ///     type State = [u8; 3];
    ///     type Move = usize;
    ///     fn successors(&self, heaps: &[u8; 3], mut emit: impl FnMut(usize, [u8; 3])) {
    ///         for heap in (0..3).filter(|&heap| heaps[heap] < 2) {
    ///             let mut next = *heaps;
    ///             next[heap] += 1;
    ///             emit(heap, next);
    ///         }
    ///     }
    ///     fn canonical_form(&self) -> Option<impl Fn(&[u8; 3]) -> [u8; 3]> {
    ///         Some(|&(mut heaps): &[u8; 3]| {
    ///             heaps.sort();
    ///             heaps
    ///         })
    ///     }
    /// }
    ///
    /// assert_eq!(Census::new(&Heaps, [[0; 3]]).run().counts().iter().sum::<u64>(), 10);
    /// let report = Bfs::new().search(&Problem::new(&Heaps, [1, 0, 0], [2, 0, 1]));
    /// assert_eq!(report.path().unwrap().end(), &[2, 0, 1]);
    /// ```
    #[doc(alias = "symmetry", alias = "representative")]
    fn canonical_form(&self) -> Option<impl Fn(&Self::State) -> Self::State> {
        symmetry::no_canonical_form()
    }

    /// Returns a rule by which one state makes another needless, such as a pair of closures
    /// `(key, is_as_good)`. [`Dominance`] says what the rule promises.
    ///
    /// [`Dijkstra`](crate::Dijkstra), [`AStar`](crate::AStar), the beams and
    /// [`Solver`](crate::Solver) use it, and prove what they would without it. It is called often and
    /// on every thread, so it must be cheap.
    ///
    /// ```
    /// use searchspace::{Dominance, SearchSpace};
    ///
    /// /// A state is a place and the fuel that is left. A leap takes fuel.
    /// struct Road;
    ///
    /// impl SearchSpace for Road {
    ///     type State = (u32, u8);
    ///     type Move = ();
    ///     fn successors(&self, &(place, fuel): &(u32, u8), mut emit: impl FnMut((), (u32, u8))) {
    ///         emit((), (place + 1, fuel));
    ///         if fuel > 0 {
    ///             emit((), (place + 3, fuel - 1));
    ///         }
    ///     }
    ///     fn dominance(&self) -> Option<impl Dominance<(u32, u8)>> {
    ///         Some((|car: &(u32, u8)| car.0, |a: &(u32, u8), b: &(u32, u8)| a.1 >= b.1))
    ///     }
    /// }
    /// ```
    fn dominance(&self) -> Option<impl Dominance<Self::State>> {
        None::<dominance::NoDominance>
    }

    /// Whether `goal` is known, without a search, to be out of reach from `start`.
    ///
    /// `false` claims nothing. `true` ends the search as unreachable, so it must be certain.
    /// With several starts and goals, a search may ask about every pair.
    #[allow(unused_variables)]
    fn rules_out(&self, start: &Self::State, goal: &Self::State) -> bool {
        false
    }

    /// The bytes that `state` owns on the heap, which count towards the memory limit.
    ///
    /// The default estimates them from what the state hashes, and on Linux a run corrects that by
    /// measuring its own memory. An exact figure is cheaper, and stops every run at the same point.
    /// Add some 16 bytes for each allocation, which the allocator takes for itself.
    #[inline]
    fn heap_bytes(&self, state: &Self::State) -> usize {
        heap::of_state(state)
    }

    /// Calls `emit` for each move that leaves `state` and passes the test `keep`.
    ///
    /// Depth-first searches reject most moves. Override this to ask `keep` about each move once,
    /// before making its child, and to emit a kept move before asking about the next.
    /// The default makes every child first.
    #[inline]
    fn successors_where(
        &self,
        state: &Self::State,
        mut keep: impl FnMut(&Self::Move) -> bool,
        mut emit: impl FnMut(Self::Move, Self::State),
    ) {
        self.successors(state, |step, next| {
            if keep(&step) {
                emit(step, next);
            }
        });
    }

    /// Whether iterative deepening has to try the move `next` straight after `previous`.
    ///
    /// Refuse a move that undoes the last, and one order of two moves that commute. Between any two
    /// states, one of the cheapest paths and one of those with the fewest moves must be left, with
    /// no loop in it. The default allows every pair.
    #[doc(alias = "move pruning")]
    #[allow(unused_variables)]
    #[inline]
    fn may_follow(&self, previous: &Self::Move, next: &Self::Move) -> bool {
        true
    }

    /// Calls `emit` for each move that leads to `state`, if the space can list them, and returns
    /// whether it can. A [`Solver`](crate::Solver) then searches from both ends. It reads no label.
    ///
    /// The default serves a [reversible](Self::is_reversible) space, and a space from closures
    /// offers its own. For a type of yours with [`Predecessors`], write
    /// `self.predecessors(state, emit); true`.
    #[inline]
    fn try_predecessors(
        &self,
        state: &Self::State,
        emit: impl FnMut(Self::Move, Self::State),
    ) -> bool {
        if self.is_reversible() {
            self.successors(state, emit);
        }
        self.is_reversible()
    }

    /// Whether `puzzle` gives one. It is a constant so that a program compiles only the methods of
    /// `Solver` that it can run. Not part of the public API.
    #[cfg(feature = "puzzles")]
    #[doc(hidden)]
    const IS_PUZZLE: bool = false;

    /// The way by which `Solver` enters a built-in puzzle. Not part of the public API.
    #[cfg(feature = "puzzles")]
    #[doc(hidden)]
    fn puzzle(&self) -> Option<Puzzle<'_, Self::State, Self::Move>> {
        None
    }

    /// A built-in puzzle's description of its states. Not part of the public API.
    #[doc(hidden)]
    fn encoding(&self) -> Option<Encoding<'_, Self::State, Self::Move>> {
        None
    }

    /// A built-in puzzle's moves on states packed into a word. Not part of the public API.
    #[doc(hidden)]
    fn packed_moves(&self) -> Option<impl PackedMoves> {
        None::<NeverPacked>
    }
}

/// A space that can list the moves that lead to a state, so that it can be searched backwards.
///
/// ```
/// use searchspace::{Bidirectional, Predecessors, Problem, SearchSpace, Searcher};
///
/// struct Clock;
///
/// impl SearchSpace for Clock {
///     type State = u8;
///     type Move = ();
///     fn successors(&self, hour: &u8, mut emit: impl FnMut((), u8)) {
///         emit((), (hour + 1) % 12);
///     }
/// }
///
/// impl Predecessors for Clock {
///     fn predecessors(&self, hour: &u8, mut emit: impl FnMut((), u8)) {
///         emit((), (hour + 11) % 12);
///     }
/// }
///
/// let report = Bidirectional::new().search(&Problem::new(&Clock, 3, 2));
/// assert_eq!(report.path().unwrap().len(), 11);
/// ```
#[diagnostic::on_unimplemented(
    message = "this space cannot be searched backwards: it has no predecessors",
    label = "`Predecessors` is not implemented for this space",
    note = "to a space made of a closure, add `.undirected()` if every move can be undone, or else \
            `.with_predecessors(..)` with a closure of the same form",
    note = "for a type of your own, implement `Predecessors`"
)]
pub trait Predecessors: SearchSpace {
    /// Calls `emit(step, previous)` for each forward move `step` that takes `previous` to `state`.
    fn predecessors(&self, state: &Self::State, emit: impl FnMut(Self::Move, Self::State));

    /// As `predecessors`, but a label need only give the right cost. Not part of the public API.
    #[doc(hidden)]
    #[inline]
    fn predecessors_with(
        &self,
        _: AnyLabels,
        state: &Self::State,
        emit: impl FnMut(Self::Move, Self::State),
    ) {
        self.predecessors(state, emit);
    }
}

impl<S: SearchSpace + ?Sized> SearchSpace for &S {
    type State = S::State;
    type Move = S::Move;

    forward_space!(self => **self);

    // Only a reference is still the same puzzle to `Solver`.
    #[cfg(feature = "puzzles")]
    const IS_PUZZLE: bool = S::IS_PUZZLE;
    #[cfg(feature = "puzzles")]
    fn puzzle(&self) -> Option<Puzzle<'_, S::State, S::Move>> {
        (**self).puzzle()
    }
}

impl<S: Predecessors + ?Sized> Predecessors for &S {
    #[inline]
    fn predecessors(&self, state: &S::State, emit: impl FnMut(S::Move, S::State)) {
        (**self).predecessors(state, emit);
    }
    #[inline]
    fn predecessors_with(
        &self,
        _: AnyLabels,
        state: &S::State,
        emit: impl FnMut(S::Move, S::State),
    ) {
        (**self).predecessors_with(AnyLabels, state, emit);
    }
}

/// As `Option::and_then`, but `work` is not even compiled if the type of `hook` has no value, as
/// that of a space's missing ranking has none.
#[inline(always)]
pub(crate) fn if_present<T, R>(hook: Option<T>, work: impl FnOnce(T) -> Option<R>) -> Option<R> {
    if const { size_of::<Option<T>>() > 0 } { work(hook?) } else { None }
}
