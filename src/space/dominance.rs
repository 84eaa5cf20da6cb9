//! Dominance: a state may be dropped when one that is at least as good has been reached as cheaply.

use std::hash::Hash;

/// A rule by which one state makes another needless: at the same town, with the same towns
/// visited, it is better to be early. A space offers it in
/// [`dominance`](crate::SearchSpace::dominance).
///
/// Only states with equal keys are compared. A search drops the state `b` if it has reached a state
/// `a` at no greater cost, and `is_as_good(a, b)`. So the rule need not look at the cost so far.
/// It may be a partial order, in which neither of two states is as good as the other.
///
/// A pair of closures `(key, is_as_good)` is a rule. Implement the trait if the key is to borrow
/// from the state.
///
/// # The promise
/// If `is_as_good(a, b)`, then for each path from `b` to a goal there is one from `a` to a goal:
///
/// - It has no more moves. So `a` is a goal if `b` is.
/// - If `a` was reached at no greater cost than `b`, the whole path through `a` costs no more than
///   the whole path through `b`. The rest alone may cost more, as when the early one has to wait.
///
/// This must hold for the goals of every problem on the space. Each state must be as good as
/// itself. [`SpaceCheck::dominance`](crate::SpaceCheck::dominance) tests all this.
///
/// ```
/// use searchspace::Dominance;
///
/// struct Trip {
///     visited: Vec<bool>,
///     time: u32,
///     fuel: u32,
/// }
///
/// struct EarlierAndFuller;
///
/// impl Dominance<Trip> for EarlierAndFuller {
///     fn key(&self, trip: &Trip) -> impl Eq + std::hash::Hash {
///         &trip.visited
///     }
///     fn is_as_good(&self, a: &Trip, b: &Trip) -> bool {
///         a.time <= b.time && a.fuel >= b.fuel
///     }
/// }
/// ```
#[doc(alias = "Pareto", alias = "resource")]
pub trait Dominance<State> {
    /// The part of `state` that two states must share to be compared.
    fn key(&self, state: &State) -> impl Eq + Hash;

    /// Whether `a` is at least as good as `b`. Their keys are equal.
    fn is_as_good(&self, a: &State, b: &State) -> bool;
}

impl<State, Key, K, G> Dominance<State> for (K, G)
where
    Key: Eq + Hash,
    K: Fn(&State) -> Key,
    G: Fn(&State, &State) -> bool,
{
    #[inline]
    fn key(&self, state: &State) -> impl Eq + Hash {
        (self.0)(state)
    }
    #[inline]
    fn is_as_good(&self, a: &State, b: &State) -> bool {
        (self.1)(a, b)
    }
}

impl<State, D: Dominance<State>> Dominance<State> for &D {
    #[inline]
    fn key(&self, state: &State) -> impl Eq + Hash {
        (**self).key(state)
    }
    #[inline]
    fn is_as_good(&self, a: &State, b: &State) -> bool {
        (**self).is_as_good(a, b)
    }
}

/// The rule of a space that has none. The type has no value, so code for it is left out.
#[derive(Clone, Copy, Debug)]
pub enum NoDominance {}

impl<State> Dominance<State> for NoDominance {
    fn key(&self, _: &State) -> impl Eq + Hash {}
    fn is_as_good(&self, _: &State, _: &State) -> bool {
        match *self {}
    }
}
