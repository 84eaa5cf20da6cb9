//! Walking a space against its moves.

use crate::engine::interface::Encoding;
use crate::engine::interface::packed::PackedMoves;
use crate::space::forward_state_hooks;
use crate::{Predecessors, SearchSpace};

/// Says that a backward search reads no labels: it finds them afterwards, along the path.
#[derive(Debug)]
pub struct AnyLabels;

/// A space with every move turned round. A move keeps its cost, but maybe not its label.
#[derive(Clone, Copy)]
pub(crate) struct Reversed<S>(pub(crate) S);

impl<S: Predecessors> SearchSpace for Reversed<S> {
    type State = S::State;
    type Move = S::Move;

    forward_state_hooks!(self => self.0);

    #[inline]
    fn successors(&self, state: &S::State, emit: impl FnMut(S::Move, S::State)) {
        self.0.predecessors_with(AnyLabels, state, emit);
    }
    #[inline]
    fn cost(&self, from: &S::State, step: &S::Move, to: &S::State) -> u64 {
        self.0.cost(to, step, from)
    }
    fn rules_out(&self, start: &S::State, goal: &S::State) -> bool {
        self.0.rules_out(goal, start)
    }
    fn encoding(&self) -> Option<Encoding<'_, S::State, S::Move>> {
        self.0.encoding().map(Encoding::reversed)
    }
    fn packed_moves(&self) -> Option<impl PackedMoves> {
        self.0.packed_moves().map(PackedMoves::reversed)
    }
}
