//! The optional closures of a space. Each is `()` until its `with_` method sets it.

use super::forms::{Emitted, Form, Returned};
use crate::engine::memory::heap;
use crate::space::Unranked;
use crate::space::dominance::NoDominance;
use crate::space::symmetry::no_canonical_form;
use crate::{Dominance, Ranking};
use std::hash::Hash;

/// Measures a state's heap memory: by an estimate, or by the closure of `with_heap_bytes`.
pub trait HeapBytes<State> {
    fn of(&self, state: &State) -> usize;
}

impl<State: Clone + Hash> HeapBytes<State> for () {
    #[inline]
    fn of(&self, state: &State) -> usize {
        heap::of_state(state)
    }
}

impl<State, H: Fn(&State) -> usize> HeapBytes<State> for H {
    #[inline]
    fn of(&self, state: &State) -> usize {
        self(state)
    }
}

/// No canonical form, or the closure of `with_canonical_form`.
pub trait MaybeCanonical<State> {
    fn form(&self) -> Option<impl Fn(&State) -> State>;
}

impl<State> MaybeCanonical<State> for () {
    #[inline]
    fn form(&self) -> Option<impl Fn(&State) -> State> {
        no_canonical_form()
    }
}

impl<State, C: Fn(&State) -> State> MaybeCanonical<State> for C {
    #[inline]
    fn form(&self) -> Option<impl Fn(&State) -> State> {
        Some(self)
    }
}

/// No dominance rule, or the closures of `with_dominance`.
pub trait MaybeDominance<State> {
    fn rule(&self) -> Option<impl Dominance<State>>;
}

impl<State> MaybeDominance<State> for () {
    #[inline]
    fn rule(&self) -> Option<impl Dominance<State>> {
        None::<NoDominance>
    }
}

impl<State, K, G> MaybeDominance<State> for (K, G)
where
    Self: Dominance<State>,
{
    #[inline]
    fn rule(&self) -> Option<impl Dominance<State>> {
        Some(self)
    }
}

/// The arguments of `with_ranking`.
pub type RankedBy<Rank, Unrank> = (u64, Rank, Unrank);

/// No ranking, or a `RankedBy`.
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
    for RankedBy<Rank, Unrank>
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

/// The closure for the predecessors, in the form `K` of that for the successors.
#[diagnostic::on_unimplemented(
    message = "the predecessors must have the same form as the successors"
)]
pub trait MaybePredecessors<State, Move, K> {
    /// Returns whether there is a closure.
    fn list(&self, state: &State, emit: impl FnMut(Move, State)) -> bool;
}

impl<State, Move, K> MaybePredecessors<State, Move, K> for () {
    fn list(&self, _: &State, _: impl FnMut(Move, State)) -> bool {
        false
    }
}

impl<State, Move, Items, I, P: Fn(&State) -> I> MaybePredecessors<State, Move, Returned<Items>>
    for P
where
    Returned<Items>: Form<State, Move, P>,
{
    #[inline]
    fn list(&self, state: &State, emit: impl FnMut(Move, State)) -> bool {
        Returned::moves(self, state, emit);
        true
    }
}

impl<State, Move, T, Hint, P> MaybePredecessors<State, Move, Emitted<T, Hint>> for P
where
    P: Fn(&State, &mut dyn FnMut(T)),
    Emitted<T, Hint>: Form<State, Move, P>,
{
    #[inline]
    fn list(&self, state: &State, emit: impl FnMut(Move, State)) -> bool {
        Emitted::moves(self, state, emit);
        true
    }
}
