//! The sum of several heuristics, such as disjoint pattern databases.

use super::{DEAD_END, Heuristic, forward_heuristic};
use crate::SearchSpace;

/// The sum of a pair, or of a `Vec`, of heuristics.
///
/// Admissible parts have an admissible sum if no move's cost is counted in two of them. Only you can
/// know that, so say it with [`Admissible`](crate::heuristic::Admissible).
///
/// ```
/// use searchspace::heuristic::{Admissible, Sum};
/// use searchspace::{AStar, Problem, Searcher, from_fn};
///
/// let rook = from_fn(|&(x, y): &(u64, u64)| [(x + 1, y), (x, y + 1)]);
/// let across = |&(x, _): &(u64, u64)| x.abs_diff(5);
/// let down = |&(_, y): &(u64, u64)| y.abs_diff(3);
/// let search = AStar::new(Admissible(Sum((across, down))));
/// assert_eq!(search.search(&Problem::new(&rook, (0, 0), (5, 3))).stats().expanded(), 8);
/// ```
#[doc(alias = "additive", alias = "disjoint")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sum<Parts>(pub Parts);

/// Adds two estimates. A sum that is too large stays a lower bound, and is not taken for a dead end.
#[inline]
fn add(left: u64, right: u64) -> u64 {
    left.saturating_add(right).min(DEAD_END - 1).max(left).max(right)
}

/// Adds the estimates of `part` to `sums`.
fn add_all<S: SearchSpace>(part: &impl Heuristic<S>, states: &[S::State], sums: &mut [u64]) {
    let mut terms = vec![0; states.len()];
    part.estimate_all(states, &mut terms);
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum = add(*sum, term);
    }
}

impl<S: SearchSpace, A: Heuristic<S>, B: Heuristic<S>> Heuristic<S> for Sum<(A, B)> {
    #[inline]
    fn estimate(&self, state: &S::State) -> u64 {
        add(self.0.0.estimate(state), self.0.1.estimate(state))
    }

    fn estimate_all(&self, states: &[S::State], estimates: &mut [u64]) {
        self.0.0.estimate_all(states, estimates);
        add_all(&self.0.1, states, estimates);
    }
}

impl<S: SearchSpace, H: Heuristic<S>> Heuristic<S> for Sum<Vec<H>> {
    #[inline]
    fn estimate(&self, state: &S::State) -> u64 {
        self.0.iter().fold(0, |sum, part| add(sum, part.estimate(state)))
    }

    fn estimate_all(&self, states: &[S::State], estimates: &mut [u64]) {
        estimates.fill(0);
        self.0.iter().for_each(|part| add_all(part, states, estimates));
    }
}

forward_heuristic!([S: SearchSpace, A: Heuristic<S>, B: Heuristic<S>] S: &Sum<(A, B)>);
forward_heuristic!([S: SearchSpace, H: Heuristic<S>] S: &Sum<Vec<H>>);
