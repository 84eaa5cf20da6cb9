//! Walking a space against its moves.

use crate::engine::graph::{Encoding, PackedMoves};
use crate::space::{AnyLabels, TestCredit};
use crate::{Predecessors, Ranking, SearchSpace};

/// A space with every move turned round. A move keeps its cost, but maybe not its label.
#[derive(Clone, Copy)]
pub(crate) struct Reversed<S>(pub(crate) S);

impl<S: Predecessors> SearchSpace for Reversed<S> {
    type State = S::State;
    type Move = S::Move;

    #[inline]
    fn successors(&self, state: &S::State, emit: impl FnMut(S::Move, S::State)) {
        self.0.predecessors_with(AnyLabels, state, emit);
    }
    #[inline]
    fn cost(&self, from: &S::State, step: &S::Move, to: &S::State) -> u64 {
        self.0.cost(to, step, from)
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
        self.0.rules_out(goal, start)
    }
    fn heap_bytes(&self, state: &S::State) -> usize {
        self.0.heap_bytes(state)
    }
    fn encoding(&self) -> Option<Encoding<'_, S::State, S::Move>> {
        self.0.encoding().map(Encoding::reversed)
    }
    fn test_credit(&self) -> Option<&TestCredit> {
        self.0.test_credit()
    }
    fn packed_moves(&self) -> Option<impl PackedMoves> {
        self.0.packed_moves().map(PackedMoves::reversed)
    }
}
