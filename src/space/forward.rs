//! Forwarding of the methods of `SearchSpace`, for the types that wrap a space.
//!
//! A new hook goes into one of the two lists here, and every wrapper then has it.

/// Forwards the hooks that hold for a space whichever way its moves are walked.
///
/// Call it in an `impl SearchSpace`, as in `forward_state_hooks!(self => self.0)`.
macro_rules! forward_state_hooks {
    ($this:ident => $inner:expr) => {
        fn has_unit_costs(&$this) -> bool {
            $inner.has_unit_costs()
        }
        fn is_reversible(&$this) -> bool {
            $inner.is_reversible()
        }
        fn ranking(&$this) -> Option<impl $crate::Ranking<Self::State>> {
            $inner.ranking()
        }
        fn canonical_form(&$this) -> Option<impl Fn(&Self::State) -> Self::State> {
            $inner.canonical_form()
        }
        fn heap_bytes(&$this, state: &Self::State) -> usize {
            $inner.heap_bytes(state)
        }
    };
}
pub(crate) use forward_state_hooks;

/// Forwards every method but the entry of a built-in puzzle. It is called as `forward_state_hooks` is.
macro_rules! forward_space {
    ($this:ident => $inner:expr) => {
        $crate::space::forward_state_hooks!($this => $inner);

        #[inline]
        fn successors(&$this, state: &Self::State, emit: impl FnMut(Self::Move, Self::State)) {
            $inner.successors(state, emit);
        }
        fn cost(&$this, from: &Self::State, step: &Self::Move, to: &Self::State) -> u64 {
            $inner.cost(from, step, to)
        }
        fn rules_out(&$this, start: &Self::State, goal: &Self::State) -> bool {
            $inner.rules_out(start, goal)
        }
        fn dominance(&$this) -> Option<impl $crate::Dominance<Self::State>> {
            $inner.dominance()
        }
        #[inline]
        fn successors_where(
            &$this,
            state: &Self::State,
            keep: impl FnMut(&Self::Move) -> bool,
            emit: impl FnMut(Self::Move, Self::State),
        ) {
            $inner.successors_where(state, keep, emit);
        }
        #[inline]
        fn may_follow(&$this, previous: &Self::Move, next: &Self::Move) -> bool {
            $inner.may_follow(previous, next)
        }
        #[inline]
        fn try_predecessors(
            &$this,
            state: &Self::State,
            emit: impl FnMut(Self::Move, Self::State),
        ) -> bool {
            $inner.try_predecessors(state, emit)
        }
        fn encoding(&$this) -> Option<$crate::engine::interface::Encoding<'_, Self::State, Self::Move>> {
            $inner.encoding()
        }
        fn packed_moves(&$this) -> Option<impl $crate::engine::interface::packed::PackedMoves> {
            $inner.packed_moves()
        }
    };
}
pub(crate) use forward_space;
