//! Move pruning: a finite-state machine that rejects redundant move sequences.

/// The automaton. Its states are the canonical sequences up to some length, and 0 is the empty one.
#[derive(Clone, Debug)]
pub(crate) struct CanonicalSequences {
    pub(crate) moves: usize,
    /// By state, then by move.
    pub(crate) transitions: Vec<u32>,
}

impl CanonicalSequences {
    pub(crate) const REFUSED: u32 = u32::MAX;

    #[cfg(feature = "puzzles")]
    pub(crate) fn state_count(&self) -> u32 {
        self.transitions.len().checked_div(self.moves).unwrap_or(1) as u32
    }

    /// Returns the moves that may come next, each with the state after it.
    #[cfg(feature = "puzzles")]
    pub(crate) fn successors(&self, state: u32) -> impl Iterator<Item = (u32, u32)> {
        (0..self.moves as u32).filter_map(move |index| Some((index, self.next(state, index)?)))
    }

    /// Returns the state after the move with this index, or `None` if it need not be tried.
    #[inline]
    pub(crate) fn next(&self, state: u32, index: u32) -> Option<u32> {
        let next = self.transitions[state as usize * self.moves + index as usize];
        (next != Self::REFUSED).then_some(next)
    }
}
