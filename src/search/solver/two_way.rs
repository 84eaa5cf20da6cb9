//! Bidirectional search of a space whose type does not promise predecessors.

use crate::engine::graph::{Encoding, PackedMoves};
use crate::space::TestCredit;
use crate::{Bidirectional, Predecessors, Problem, Ranking, Report, SearchSpace, Searcher};

/// Searches from both ends. The space's `try_predecessors` must succeed.
pub(super) fn bidirectional<S: SearchSpace>(problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
    Bidirectional::new().search(&problem.with_space(&TwoWay(problem.space)))
}

struct TwoWay<'a, S>(&'a S);

impl<S: SearchSpace> SearchSpace for TwoWay<'_, S> {
    type State = S::State;
    type Move = S::Move;

    #[inline]
    fn successors(&self, state: &S::State, emit: impl FnMut(S::Move, S::State)) {
        self.0.successors(state, emit);
    }
    fn cost(&self, from: &S::State, step: &S::Move, to: &S::State) -> u64 {
        self.0.cost(from, step, to)
    }
    fn has_unit_costs(&self) -> bool {
        self.0.has_unit_costs()
    }
    fn is_reversible(&self) -> bool {
        self.0.is_reversible()
    }
    fn ranking(&self) -> Option<impl Ranking<S::State>> {
        self.0.ranking()
    }
    fn canonical_form(&self) -> Option<impl Fn(&S::State) -> S::State> {
        self.0.canonical_form()
    }
    fn rules_out(&self, start: &S::State, goal: &S::State) -> bool {
        self.0.rules_out(start, goal)
    }
    fn heap_bytes(&self, state: &S::State) -> usize {
        self.0.heap_bytes(state)
    }
    fn encoding(&self) -> Option<Encoding<'_, S::State, S::Move>> {
        self.0.encoding()
    }
    fn packed_moves(&self) -> Option<impl PackedMoves> {
        self.0.packed_moves()
    }
    fn test_credit(&self) -> Option<&TestCredit> {
        self.0.test_credit()
    }
}

impl<S: SearchSpace> Predecessors for TwoWay<'_, S> {
    #[inline]
    fn predecessors(&self, state: &S::State, emit: impl FnMut(S::Move, S::State)) {
        self.0.try_predecessors(state, emit);
    }
}
