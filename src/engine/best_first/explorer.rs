//! What a search tells the best-first loop, and what the loop keeps for each state.

use super::cost::Extended;
use super::{Cost, SearchTree};
use crate::engine::budget::Budget;
use crate::engine::graph::StateId;
use crate::engine::store::StoreError;
use std::ops::ControlFlow;

/// The part of a best-first search that knows its space and its purpose. The states are `S`, the
/// costs `C`, and the table's numbering `N`.
pub(crate) trait Explorer<S, C: Cost, N> {
    /// What a label keeps of the last move: its cost, or nothing.
    type Step: Copy;
    type Error: From<StoreError>;

    /// Whether the search may have a dominance rule. If not, no code is compiled for one.
    const MAY_DOMINATE: bool = false;

    fn keep_step(step: C) -> Self::Step;

    /// Handles the best open state: stops the search at it, or closes it and relaxes or lists its
    /// moves. After a stop or an error, the next run visits the same state first.
    fn visit(
        &mut self,
        tree: &mut SearchTree<S, C, N, Self::Step>,
        id: StateId,
        budget: &mut Budget<'_>,
    ) -> Result<ControlFlow<()>, Self::Error>;

    /// Returns whether states that tie may list their moves together. With no estimate, the moves
    /// of one cannot overtake another. A search that does so cannot be resumed.
    #[inline(always)]
    fn batches(&self) -> bool {
        false
    }

    /// Adds a move to a way that costs `g`.
    fn extend(&self, g: C, step: C) -> Result<Extended<C>, Self::Error>;

    /// Notes a move that is too costly, and whose end is not in the tree.
    fn refuse(&mut self, end: S, budget: &mut Budget<'_>) -> Result<(), Self::Error>;

    /// Returns the estimate of a state, or `None` for a dead end, which is then not stored.
    fn estimate(&mut self, state: &S) -> Result<Option<C>, Self::Error>;

    /// Returns the g and h under which a state goes on the open list.
    #[inline(always)]
    fn priority(&self, g: C, h: C) -> (C, C) {
        (g, h)
    }

    /// Returns whether a closed state is expanded again once it gets a cheaper way. If not, it
    /// becomes [`Status::Outdated`].
    #[inline(always)]
    fn reopens(&self) -> bool {
        true
    }

    /// Notes a state that `is_new`, or else has got a cheaper way.
    fn reached(
        &mut self,
        tree: &SearchTree<S, C, N, Self::Step>,
        id: StateId,
        h: C,
        is_new: bool,
        budget: &mut Budget<'_>,
    ) -> Result<(), Self::Error>;

    /// Notes a move that gives its end another way of the same cost.
    #[inline(always)]
    fn tied(
        &mut self,
        _from: StateId,
        _to: StateId,
        _: &mut Budget<'_>,
    ) -> Result<(), Self::Error> {
        Ok(())
    }

    /// Returns the hash of a state's dominance key, or `None` if there is no rule. Under a rule,
    /// states are compared by it alone, and a better way to a state is stored as a new state.
    #[inline(always)]
    fn key_hash(&self, _: &S) -> Option<u64> {
        None
    }

    /// Returns whether two states have the same dominance key.
    fn have_same_key(&self, _: &S, _: &S) -> bool {
        false
    }

    /// Returns whether the first state, on its way, makes the second needless. They share a key.
    fn dominates(&self, _: (&S, &Label<C, Self::Step>), _: (&S, &Label<C, Self::Step>)) -> bool {
        false
    }
}

/// A move whose end is yet to be looked up.
#[derive(Clone)]
pub(crate) struct Child<S, C> {
    pub(crate) state: S,
    pub(crate) step: C,
    pub(crate) parent: StateId,
    /// The low half of the state's hash, once that is worked out.
    pub(super) hash: u32,
}

impl<S, C> Child<S, C> {
    #[inline(always)]
    pub(crate) fn new(state: S, step: C, parent: StateId) -> Self {
        Self { state, step, parent, hash: 0 }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Open,
    Closed,
    /// Closed, though it has got a cheaper way since it was expanded.
    Outdated,
    /// Closed with no expansion, because another state dominates it.
    Dominated,
}

/// The best known way to a state.
#[derive(Clone, Copy)]
pub(crate) struct Label<C, Step> {
    pub(crate) g: C,
    pub(crate) step: Step,
    pub(crate) parent: StateId,
    /// The number of moves, and the status in the lowest two bits.
    mark: u32,
}

const STATUS_BITS: u32 = 2;
const STATUS_MASK: u32 = (1 << STATUS_BITS) - 1;

impl<C, Step> Label<C, Step> {
    /// Creates the label of an open state.
    #[inline(always)]
    pub(crate) fn new(g: C, step: Step, parent: StateId, depth: u32) -> Self {
        Self { g, step, parent, mark: depth.min(u32::MAX >> STATUS_BITS) << STATUS_BITS }
    }

    #[inline(always)]
    pub(crate) fn depth(&self) -> u32 {
        self.mark >> STATUS_BITS
    }

    #[inline(always)]
    pub(crate) fn is(&self, status: Status) -> bool {
        self.mark & STATUS_MASK == status as u32
    }

    #[inline(always)]
    pub(super) fn set_status(&mut self, status: Status) {
        self.mark = self.mark & !STATUS_MASK | status as u32;
    }
}
