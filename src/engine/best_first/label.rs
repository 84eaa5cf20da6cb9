//! What a best-first search keeps for each state, and for each move that waits to be relaxed.

use crate::engine::graph::StateId;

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
