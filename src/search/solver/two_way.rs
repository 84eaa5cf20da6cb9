//! Bidirectional search of a space whose type does not promise predecessors.

use crate::engine::interface::SearchDirection::{self, Backward, Forward};
use crate::search::bidirectional::bidirectional_by;
use crate::search::both_ends::run_with_reversed;
use crate::space::{Unpacked, forward_state_hooks};
use crate::{Problem, Report, SearchSpace};

/// Searches from both ends. The space's `try_predecessors` must succeed.
pub(super) fn bidirectional<S: SearchSpace>(problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
    let [ahead, back] = &[Forward, Backward].map(|way| Unpacked(Directed(problem.space, way)));
    run_with_reversed(problem, back, |run| bidirectional_by(run, ahead, back))
}

/// The moves of a space in one direction, with no costs. Both directions have one type, so that the
/// loop of the search is compiled once.
struct Directed<'a, S>(&'a S, SearchDirection);

impl<S: SearchSpace> SearchSpace for Directed<'_, S> {
    type State = S::State;
    type Move = S::Move;

    #[inline]
    fn successors(&self, state: &S::State, emit: impl FnMut(S::Move, S::State)) {
        match self.1 {
            Forward => self.0.successors(state, emit),
            Backward => _ = self.0.try_predecessors(state, emit),
        }
    }

    forward_state_hooks!(self => self.0);
}
