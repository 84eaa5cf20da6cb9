//! The sentences by which a report says what the solver has passed over.

use crate::{Predecessors, SearchSpace};
use std::iter::FusedIterator;
use std::marker::PhantomData;

pub(super) const ESTIMATE_NOT_ADMISSIBLE: &str = "the estimate was not used, because a proof needs \
    one that is never too high for this problem: if it is, wrap it in `heuristic::Admissible`, or \
    else take `Aim::Any`";

pub(super) const ESTIMATE_NOT_SYMMETRIC: &str = "the estimate was not used, because it differs \
    between symmetric states: make it the same for all states with one canonical form";

#[cfg(feature = "puzzles")]
pub(super) const ESTIMATE_ON_PUZZLE: &str = "the estimate was not used, because the puzzle has \
    methods of its own: to use it, give it to `AStar`, `IdaStar` or `Beam`";

pub(super) const UNIT_COSTS_NOT_DECLARED: &str = "Dijkstra's search ran, because moves may have \
    costs: if every move costs 1, return `true` from `SearchSpace::has_unit_costs`, and a quicker \
    search can run, from both ends if the space has predecessors";

pub(super) const PREDECESSORS_NOT_OFFERED: &str = "the search went one way, although the space \
    implements `Predecessors`: to search from both ends, add `SearchSpace::try_predecessors` with \
    the body `self.predecessors(state, emit); true`";

pub(super) const PREDECESSORS_NEED_GOALS: &str = "the search went one way, because the goals are \
    given by a test: to search from both ends, list them with `Problem::new` or `Problem::many`";

pub(super) const PREDECESSORS_NEED_UNIT_COSTS: &str = "the search went one way, because moves have \
    costs: `costs::dijkstra_bidirectional` searches such a space from both ends";

pub(super) const THREADS_NOT_USED: &str = "the threads were not used, because this method has no \
    threaded form: to use them, solve several problems at once";

/// Returns whether the moves of `space` could be walked backwards, without calling them.
pub(super) fn has_predecessors<S: SearchSpace>(space: &S) -> bool {
    space.is_reversible() || implements_predecessors::<S>()
}

/// Returns whether `S` implements [`Predecessors`].
///
/// Stable Rust lets generic code neither ask for that nor call the trait without a bound. But
/// [`Iterator::fuse`] is documented to do nothing to an iterator that is a [`FusedIterator`], so a
/// second call of `next` reaches the probe only if it has that marker. The answer decides only
/// whether advice is given, never a result.
fn implements_predecessors<S>() -> bool {
    struct Probe<'a, S>(&'a mut u8, PhantomData<S>);

    impl<S> Iterator for Probe<'_, S> {
        type Item = ();

        fn next(&mut self) -> Option<()> {
            *self.0 += 1;
            None
        }
    }

    impl<S: Predecessors> FusedIterator for Probe<'_, S> {}

    let mut calls = 0;
    let mut probe = Probe::<S>(&mut calls, PhantomData).fuse();
    probe.next();
    probe.next();
    calls == 2
}
