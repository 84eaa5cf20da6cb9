//! Bidirectional search of a space whose type does not promise predecessors.

use crate::space::forward_space;
use crate::{Bidirectional, Predecessors, Problem, Report, SearchSpace, Searcher};

/// Searches from both ends. The space's `try_predecessors` must succeed.
pub(super) fn bidirectional<S: SearchSpace>(problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
    Bidirectional::new().search(&problem.with_space(&TwoWay(problem.space)))
}

struct TwoWay<'a, S>(&'a S);

impl<S: SearchSpace> SearchSpace for TwoWay<'_, S> {
    type State = S::State;
    type Move = S::Move;

    forward_space!(self => self.0);
}

impl<S: SearchSpace> Predecessors for TwoWay<'_, S> {
    #[inline]
    fn predecessors(&self, state: &S::State, emit: impl FnMut(S::Move, S::State)) {
        self.0.try_predecessors(state, emit);
    }
}
