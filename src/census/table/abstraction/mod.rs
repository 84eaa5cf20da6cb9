//! Pattern databases for any space: exact costs in a smaller space, as estimates for a larger one.
//!
//! Culberson and Schaeffer, "Pattern databases" (1998). For when their estimates may be added, see
//! Felner, Korf and Hanan, "Additive pattern database heuristics" (2004).

mod builder;
mod costs;
#[cfg(feature = "files")]
mod saved;
mod weighted;

pub use builder::AbstractionBuilder;
pub(crate) use costs::{CostTable, Width};

use crate::engine::impl_debug;
use crate::space::heuristic::{Heuristic, forward_heuristic};
use crate::space::symmetry::{all_canonical, into_canonical};
use crate::{Error, Predecessors, Ranking, SearchSpace};
use std::sync::Arc;

/// A pattern database for any space, from a map of its states onto those of a smaller one.
///
/// One sweep finds the least cost from each state of the smaller space to its goals, and that is
/// the estimate for every state that maps to it. The smaller space needs a [`Ranking`]. An entry
/// takes a byte, or as many as the greatest cost has; it is 0 where no goal can be reached, and
/// `u64::MAX` where the cost is greater. Clones share the table.
///
/// The estimate is admissible if goals map to goals, and every move maps to a move that costs no
/// more, or to none at all. Only you can know that, so say it with
/// [`Admissible`](crate::heuristic::Admissible). Combine several with
/// [`Max`](crate::heuristic::Max), or with [`Sum`](crate::heuristic::Sum) if no move counts in two.
///
/// ```
/// use searchspace::heuristic::{Abstraction, Admissible};
/// use searchspace::{AStar, Problem, Searcher, from_fn};
///
/// // A lock of two dials, and the smaller space of its first dial alone.
/// let turn = |dial: u64| [(dial + 1) % 10, (dial + 9) % 10];
/// let lock = from_fn(|&(a, b): &(u64, u64)| {
///     turn(a).map(|a| (a, b)).into_iter().chain(turn(b).map(|b| (a, b)))
/// });
/// let dial = from_fn(|&a: &u64| turn(a)).undirected().with_ranking(10, |&a| a, |rank| rank);
/// let pattern = Abstraction::builder(&dial, [0], |&(a, _): &(u64, u64)| a).build()?;
///
/// let report = AStar::new(Admissible(&pattern)).search(&Problem::new(&lock, (7, 2), (0, 0)));
/// assert_eq!(report.path().unwrap().len(), 5);
/// # Ok::<(), searchspace::Error>(())
/// ```
#[doc(alias = "PDB", alias = "pattern database")]
#[derive(Clone)]
pub struct Abstraction<A, F> {
    space: A,
    map: F,
    costs: Arc<CostTable>,
    /// What a file would say that it is for, or why there can be none.
    #[cfg_attr(not(feature = "files"), expect(dead_code, reason = "only a file needs it"))]
    subject: Result<String, Error>,
}

impl<A: Predecessors + Clone, F: Clone> Abstraction<A, F> {
    /// Starts the settings for a table of the costs to `goals` in `space`, the smaller one, which
    /// may be a reference. `map` gives the state of it that stands for one of the larger space.
    pub fn builder<'c, State>(
        space: A,
        goals: impl IntoIterator<Item = A::State>,
        map: F,
    ) -> AbstractionBuilder<'c, A, F>
    where
        F: Fn(&State) -> A::State,
    {
        let goals = all_canonical(&space, goals);
        AbstractionBuilder::new(space, goals, map)
    }
}

impl<A, F> Abstraction<A, F> {
    /// Returns the memory that the entries take.
    pub fn bytes(&self) -> u64 {
        self.costs.bytes()
    }
}

impl<A: SearchSpace, F> Abstraction<A, F> {
    /// Returns the state of the smaller space that has the entry for `state`.
    #[inline(always)]
    fn image<State>(&self, state: &State) -> A::State
    where
        F: Fn(&State) -> A::State,
    {
        into_canonical(&self.space, (self.map)(state))
    }
}

impl<S, A, F> Heuristic<S> for Abstraction<A, F>
where
    S: SearchSpace,
    A: SearchSpace,
    F: Fn(&S::State) -> A::State,
{
    #[inline]
    fn estimate(&self, state: &S::State) -> u64 {
        self.space.ranking().map_or(0, |ranking| self.costs.cost(ranking.rank(&self.image(state))))
    }

    fn estimate_all(&self, states: &[S::State], estimates: &mut [u64]) {
        match self.space.ranking() {
            Some(ranking) => {
                self.costs.cost_all(states, |state| ranking.rank(&self.image(state)), estimates);
            }
            None => estimates.fill(0),
        }
    }
}

forward_heuristic!(
    [S: SearchSpace, A: SearchSpace, F: Fn(&S::State) -> A::State] S: &Abstraction<A, F>
);

impl_debug!([A, F] Abstraction<A, F>: bytes());
