//! A user's closures as a model: the direction of the search, and sums that cannot go wrong unseen.

use super::model::{Ends, Estimate, Model};
use crate::Dominance;
use crate::engine::best_first::cost::is_wall;
use crate::engine::best_first::{Cost, SearchError};
use crate::engine::memory::heap;
use std::cmp::Ordering;
use std::hash::Hash;
use std::marker::PhantomData;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// A user's value, ordered so that the better one is less.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Directed<C, const MAXIMIZES: bool>(pub(super) C);

impl<C: PartialOrd, const MAXIMIZES: bool> PartialOrd for Directed<C, MAXIMIZES> {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        if MAXIMIZES { other.0.partial_cmp(&self.0) } else { self.0.partial_cmp(&other.0) }
    }
    #[inline(always)]
    fn lt(&self, other: &Self) -> bool {
        if MAXIMIZES { self.0 > other.0 } else { self.0 < other.0 }
    }
    #[inline(always)]
    fn le(&self, other: &Self) -> bool {
        if MAXIMIZES { self.0 >= other.0 } else { self.0 <= other.0 }
    }
}

/// The closures of an `Optimizer`.
pub(super) struct Closures<State, C, F, E, B, D, const MAXIMIZES: bool> {
    pub(super) moves: F,
    pub(super) end: E,
    pub(super) bound: Option<B>,
    pub(super) dominance: Option<D>,
    pub(super) errors: Errors,
    pub(super) marker: PhantomData<fn(&State) -> C>,
}

/// What has gone wrong with the sums, on any thread.
#[derive(Default)]
pub(super) struct Errors {
    fatal: OnceLock<SearchError>,
    /// Whether a path was left out because its sum is too large. Every plan that fits is better.
    has_set_aside: AtomicBool,
}

impl<State, C: Cost, F, E, B, D, const MAXIMIZES: bool> Closures<State, C, F, E, B, D, MAXIMIZES> {
    /// Whether no move can make a plan better: the costs are unsigned, and are minimised.
    #[inline(always)]
    fn only_loses() -> bool {
        !MAXIMIZES && C::RANGE.is_some_and(|(least, _)| least == C::ZERO)
    }

    /// Whether `value` is the worst of its type, and so marks something as impossible. A type of one
    /// or two bytes has no value to spare for that.
    #[inline(always)]
    fn is_impossible(value: C) -> bool {
        let worst = C::RANGE.map(|(least, greatest)| if MAXIMIZES { least } else { greatest });
        size_of::<C>() > 2 && worst == Some(value) && value != C::ZERO
    }

    /// Whether `value`, or a part of it, is minus infinity. It must not be a wall.
    #[inline(always)]
    fn is_bottomless(value: C) -> bool {
        match C::RANGE {
            Some((least, _)) => C::IS_ROUNDED && value == least,
            // Only the rounding error of a finite number is a number.
            None => C::IS_ROUNDED && value.rounding_error(C::ZERO) != C::ZERO,
        }
    }

    /// Adds the value of a move or an end. `None` leaves it out.
    #[inline(always)]
    fn add(&self, sum: C, step: C) -> Option<Directed<C, MAXIMIZES>> {
        let sum = sum.checked_add(step).filter(|&sum| !Self::is_bottomless(sum));
        if sum.is_none() {
            self.note_failed_sum(step);
        }
        sum.map(Directed)
    }

    #[cold]
    fn note_failed_sum(&self, step: C) {
        let is_no_move =
            if MAXIMIZES { !is_wall(step) && Self::is_bottomless(step) } else { is_wall(step) };
        if step.partial_cmp(&step).is_none() {
            self.errors.fatal.get_or_init(|| SearchError::NotANumber);
        } else if Self::only_loses() {
            self.errors.has_set_aside.store(true, Relaxed);
        } else if !is_no_move {
            self.errors.fatal.get_or_init(|| SearchError::Overflow);
        }
    }
}

impl<State, Move, C, I, F, E, B, D, const MAXIMIZES: bool> Model
    for Closures<State, C, F, E, B, D, MAXIMIZES>
where
    State: Clone + Eq + Hash,
    C: Cost,
    I: IntoIterator<Item = (Move, State, C)>,
    F: Fn(&State) -> I,
    B: Fn(&State) -> C,
    D: Dominance<State>,
{
    type State = State;
    type Move = Move;
    type Cost = Directed<C, MAXIMIZES>;

    const ZERO: Self::Cost = Directed(C::ZERO);

    #[inline(always)]
    fn may_gain() -> bool {
        !Self::only_loses()
    }

    #[inline(always)]
    fn moves(&self, state: &State, g: Self::Cost, mut emit: impl FnMut(Move, State, Self::Cost)) {
        // Unlike `for_each`, this loop is always inlined, so the search's values stay in registers.
        for (step, next, value) in (self.moves)(state) {
            if let Some(g) = self.add(g.0, value) {
                emit(step, next, g);
            }
        }
    }

    #[inline(always)]
    fn estimate(&self, state: &State, g: Self::Cost) -> Option<Estimate<Self::Cost>> {
        let Some(bound) = &self.bound else { return Some(Estimate::Guess(g)) };
        let rest = bound(state);
        if Self::is_impossible(rest) {
            return None;
        }
        match g.0.checked_add(rest) {
            Some(f) => Some(Estimate::Bound(Directed(f))),
            None if Self::only_loses() || rest.partial_cmp(&rest).is_none() => {
                self.note_failed_sum(rest);
                None
            }
            // The bound is too far out to say anything, as an infinite gain is.
            None => Some(Estimate::Guess(Directed(rest))),
        }
    }

    #[inline(always)]
    fn dominance(&self) -> Option<impl Dominance<State>> {
        self.dominance.as_ref()
    }

    #[inline(always)]
    fn heap_bytes(&self, state: &State) -> usize {
        heap::of_state(state)
    }

    fn add_rounding(margin: Self::Cost, g: Self::Cost) -> Self::Cost {
        // A whole number counts as exact, but rounding may have made this one whole.
        let rounding = g.0.below_rounding().rounding_uncertainty();
        margin.0.checked_add(rounding).map_or(margin, Directed)
    }

    #[inline(always)]
    fn gains(before: Self::Cost, after: Self::Cost, margin: Self::Cost) -> bool {
        let (low, high) = if MAXIMIZES { (before.0, after.0) } else { (after.0, before.0) };
        C::compare_sums([low, C::ZERO, margin.0], [high, C::ZERO, C::ZERO]) == Some(Ordering::Less)
    }

    fn check(&self) -> Result<(), SearchError> {
        self.errors.fatal.get().map_or(Ok(()), |&error| Err(error))
    }
}

impl<State, C: Cost, F, E, B, D, const MAXIMIZES: bool> Ends
    for Closures<State, C, F, E, B, D, MAXIMIZES>
where
    Self: Model<State = State, Cost = Directed<C, MAXIMIZES>>,
    E: Fn(&State) -> Option<C>,
{
    #[inline(always)]
    fn end(&self, state: &State, g: Directed<C, MAXIMIZES>) -> Option<Directed<C, MAXIMIZES>> {
        self.add(g.0, (self.end)(state)?)
    }

    fn has_set_aside(&self) -> bool {
        self.errors.has_set_aside.load(Relaxed)
    }
}
