//! The trait [`Heuristic`], and the heuristics that fit any space. Users reach them through the
//! module `heuristic`.

mod max;
mod sum;

pub use max::Max;
pub use sum::Sum;

use crate::SearchSpace;
use crate::engine::interface::packed::PackedHeuristic;
use crate::engine::interface::subtree::BuiltIn;

/// The estimate of a dead end: a state from which no goal can be reached. No searcher expands it.
///
/// A search that has left out dead ends proves [`Unreachable`](crate::Outcome::Unreachable) only if
/// the heuristic is admissible, and otherwise gives up. [`Max`] and [`Sum`] give this estimate if any
/// of their parts does.
#[doc(alias = "infinity", alias = "prune")]
pub const DEAD_END: u64 = u64::MAX;

/// A heuristic function: an estimate of the cost from a state to the nearest goal.
///
/// Any closure `|state: &State| -> u64` is one. A search claims the least cost only if the heuristic
/// is admissible: if it never overestimates. To declare that of a closure, wrap it in [`Admissible`].
///
/// ```
/// use searchspace::{AStar, Problem, Searcher, from_fn};
///
/// let line = from_fn(|&n: &i64| [n - 1, n + 1]);
/// let report = AStar::new(|n: &i64| n.abs_diff(9)).search(&Problem::new(&line, 0, 9));
/// assert_eq!(report.stats().expanded(), 9);
/// assert!(!report.path().unwrap().has_least_cost());
/// ```
#[diagnostic::on_unimplemented(
    note = "a closure must return `u64` and name its parameter's type: `|state: &State| ...`",
    note = "for a reference to a heuristic of your own, write `&heuristic as &dyn Heuristic<_>`"
)]
pub trait Heuristic<S: SearchSpace> {
    /// The estimate for `state`. Lower is closer, and [`DEAD_END`] means that no goal is in reach.
    fn estimate(&self, state: &S::State) -> u64;

    /// Whether the estimate never exceeds the true cost to the nearest of `goals` in `space`.
    ///
    /// `goals` is `None` when the problem gives them by a test. The default is `false`.
    #[allow(unused_variables)]
    fn is_admissible(&self, space: &S, goals: Option<&[S::State]>) -> bool {
        false
    }

    /// The estimate for the state that `step` leads to from `parent`, whose own is
    /// `parent_estimate`, if that can be told without making the state.
    ///
    /// It must be what [`estimate`](Self::estimate) would say. With
    /// [`SearchSpace::successors_where`], iterative deepening then makes only the children that it
    /// visits. The default is `None`.
    #[doc(alias = "incremental")]
    #[allow(unused_variables)]
    #[inline]
    fn estimate_after(
        &self,
        parent: &S::State,
        parent_estimate: u64,
        step: &S::Move,
    ) -> Option<u64> {
        None
    }

    /// Writes the estimate for each of `states` into `estimates`, which is as long.
    ///
    /// Override it if a batch is cheaper than single calls: to overlap table look-ups, or to run a
    /// neural network. [`Beam`](crate::Beam) asks for thousands at a time.
    #[doc(alias = "batch")]
    fn estimate_all(&self, states: &[S::State], estimates: &mut [u64]) {
        for (estimate, state) in estimates.iter_mut().zip(states) {
            *estimate = self.estimate(state);
        }
    }

    /// `estimate_after` for the moves of one state, so that [`Max`] asks its parts about that state
    /// once. Not part of the public API.
    #[doc(hidden)]
    #[inline]
    fn child_estimator(
        &self,
        parent: &S::State,
        parent_estimate: u64,
    ) -> impl FnMut(&S::Move) -> Option<u64>
    where
        Self: Sized,
    {
        move |step| self.estimate_after(parent, parent_estimate, step)
    }

    /// The built-in heuristics that this is the greatest of. Not part of the public API.
    #[doc(hidden)]
    fn built_in(&self) -> Option<BuiltIn<'_>> {
        None
    }

    /// This heuristic as it reads the packed states of `space`. Not part of the public API.
    #[doc(hidden)]
    fn packed(&self, _space: &S) -> Option<&dyn PackedHeuristic> {
        None
    }
}

impl<S: SearchSpace + EstimatedIn<N>, N, F: Fn(&S::State) -> N> Heuristic<S> for F {
    #[inline]
    fn estimate(&self, state: &S::State) -> u64 {
        S::to_u64(self(state))
    }
}

/// Requires that `N` is `u64`, with a message of its own.
///
/// It is a bound on the space so that the compiler checks it after it has found the method `search`.
/// Other integers are left out because a closure that ends in `sum()` could then not be inferred.
#[diagnostic::on_unimplemented(
    message = "a heuristic must return `u64`, not `{N}`",
    label = "the closure of this search returns `{N}`",
    note = "convert an unsigned estimate with `as u64`",
    note = "lower is better, so turn a score into its distance from the best: `best.abs_diff(score)`"
)]
pub trait EstimatedIn<N> {
    fn to_u64(estimate: N) -> u64;
}

#[diagnostic::do_not_recommend]
impl<S> EstimatedIn<u64> for S {
    #[inline(always)]
    fn to_u64(estimate: u64) -> u64 {
        estimate
    }
}

/// Implements `Heuristic` for a pointer to one. A blanket impl would overlap with that for closures.
macro_rules! forward_heuristic {
    ([$($generics:tt)*] $space:ty: $pointer:ty) => {
        $crate::space::heuristic::forward_heuristic!([$($generics)*] $space: $pointer {
            #[inline]
            fn child_estimator(
                &self,
                parent: &<$space as $crate::SearchSpace>::State,
                parent_estimate: u64,
            ) -> impl FnMut(&<$space as $crate::SearchSpace>::Move) -> Option<u64> {
                $crate::space::heuristic::Heuristic::<$space>::child_estimator(&**self, parent, parent_estimate)
            }
        });
    };
    // A pointer to `dyn` has no further methods to forward.
    ([$($generics:tt)*] $space:ty: $pointer:ty { $($sized_methods:tt)* }) => {
        impl<$($generics)*> $crate::space::heuristic::Heuristic<$space> for $pointer {
            #[inline]
            fn estimate(&self, state: &<$space as $crate::SearchSpace>::State) -> u64 {
                $crate::space::heuristic::Heuristic::<$space>::estimate(&**self, state)
            }
            fn is_admissible(
                &self,
                space: &$space,
                goals: Option<&[<$space as $crate::SearchSpace>::State]>,
            ) -> bool {
                (**self).is_admissible(space, goals)
            }
            #[inline]
            fn estimate_after(
                &self,
                parent: &<$space as $crate::SearchSpace>::State,
                parent_estimate: u64,
                step: &<$space as $crate::SearchSpace>::Move,
            ) -> Option<u64> {
                $crate::space::heuristic::Heuristic::<$space>::estimate_after(&**self, parent, parent_estimate, step)
            }
            #[inline]
            fn estimate_all(
                &self,
                states: &[<$space as $crate::SearchSpace>::State],
                estimates: &mut [u64],
            ) {
                $crate::space::heuristic::Heuristic::<$space>::estimate_all(&**self, states, estimates)
            }
            #[inline]
            fn built_in(&self) -> Option<$crate::engine::interface::subtree::BuiltIn<'_>> {
                $crate::space::heuristic::Heuristic::<$space>::built_in(&**self)
            }
            fn packed(
                &self,
                space: &$space,
            ) -> Option<&dyn $crate::engine::interface::packed::PackedHeuristic> {
                $crate::space::heuristic::Heuristic::<$space>::packed(&**self, space)
            }
            $($sized_methods)*
        }
    };
}
pub(crate) use forward_heuristic;

forward_heuristic!([S: SearchSpace] S: &(dyn Heuristic<S> + '_) {});
forward_heuristic!([S: SearchSpace] S: Box<dyn Heuristic<S> + '_> {});
forward_heuristic!([S: SearchSpace] S: &(dyn Heuristic<S> + Sync + '_) {});
forward_heuristic!([S: SearchSpace] S: Box<dyn Heuristic<S> + Sync + '_> {});
forward_heuristic!([S: SearchSpace, H: Heuristic<S>] S: &Admissible<H>);
forward_heuristic!([S: SearchSpace] S: &Blind);

/// Declares that a heuristic never overestimates, for whatever problem it is used on.
///
/// ```
/// use searchspace::heuristic::Admissible;
/// use searchspace::{AStar, Problem, Searcher, from_fn};
///
/// let line = from_fn(|&n: &i64| [n - 1, n + 1]);
/// let search = AStar::new(Admissible(|n: &i64| n.abs_diff(9)));
/// assert!(search.search(&Problem::new(&line, 0, 9)).path().unwrap().has_least_cost());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Admissible<H>(pub H);

impl<S: SearchSpace, H: Heuristic<S>> Heuristic<S> for Admissible<H> {
    #[inline]
    fn estimate(&self, state: &S::State) -> u64 {
        self.0.estimate(state)
    }
    fn is_admissible(&self, _: &S, _: Option<&[S::State]>) -> bool {
        true
    }
    #[inline]
    fn estimate_after(&self, parent: &S::State, estimate: u64, step: &S::Move) -> Option<u64> {
        self.0.estimate_after(parent, estimate, step)
    }
    #[inline]
    fn estimate_all(&self, states: &[S::State], estimates: &mut [u64]) {
        self.0.estimate_all(states, estimates);
    }
    #[inline]
    fn child_estimator(
        &self,
        parent: &S::State,
        estimate: u64,
    ) -> impl FnMut(&S::Move) -> Option<u64> {
        self.0.child_estimator(parent, estimate)
    }
    fn built_in(&self) -> Option<BuiltIn<'_>> {
        self.0.built_in()
    }
    fn packed(&self, space: &S) -> Option<&dyn PackedHeuristic> {
        self.0.packed(space)
    }
}

/// The zero heuristic. It gives no guidance, and is always admissible.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Blind;

impl<S: SearchSpace> Heuristic<S> for Blind {
    #[inline]
    fn estimate(&self, _: &S::State) -> u64 {
        0
    }
    fn is_admissible(&self, _: &S, _: Option<&[S::State]>) -> bool {
        true
    }
    #[inline]
    fn estimate_after(&self, _: &S::State, _: u64, _: &S::Move) -> Option<u64> {
        Some(0)
    }
    fn built_in(&self) -> Option<BuiltIn<'_>> {
        Some(BuiltIn::default())
    }
}
