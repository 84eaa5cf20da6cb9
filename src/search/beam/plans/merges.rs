//! The [spot check](crate::engine::eq_check) of the states that the beams merge, where there is no
//! dominance rule and `Eq` alone decides.

use super::model::{Model, Node};
use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::eq_check::{EqCheck, Merger, Way};

/// The expansions for which even the smallest search pays. A field that `Eq` ignores can make a
/// search tiny, as a knapsack's room does, and may matter only many moves later.
const BASE: u64 = 512;

/// Returns the check for a search from `starts`, if it needs one.
pub(super) fn new_check<M: Model>(
    model: &M,
    starts: &[M::State],
    budget: &Budget<'_>,
) -> Option<EqCheck> {
    let sample = starts.first().filter(|_| model.dominance().is_none())?;
    EqCheck::new(sample, model.heap_bytes(sample), BASE, budget)
}

/// A sample of the pairs of equal states that have met. The cheaper one comes first.
pub(super) struct Merges<M: Model> {
    /// How many more pairs to take.
    pub(super) wanted: usize,
    pairs: Vec<[Way<M::State, M::Cost>; 2]>,
}

impl<M: Model> Merges<M> {
    pub(super) fn new() -> Self {
        Self { wanted: 0, pairs: Vec::new() }
    }

    #[inline(always)]
    pub(super) fn note(&mut self, stored: (&M::State, M::Cost), new: (&M::State, M::Cost)) {
        if self.wanted > 0 {
            self.take(if stored.1 <= new.1 { [stored, new] } else { [new, stored] });
        }
    }

    #[cold]
    fn take(&mut self, pair: [(&M::State, M::Cost); 2]) {
        self.wanted -= 1;
        self.pairs.push(pair.map(|(state, g)| (state.clone(), g)));
    }

    /// Checks and forgets the pairs, which are at `depth`. The best plan so far costs `best`.
    pub(super) fn check(
        &mut self,
        check: &mut EqCheck,
        (model, best): (&M, Option<M::Cost>),
        depth: usize,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let (search, depth_left) = (Bounded { model, best }, budget.max_depth() - depth);
        for pair in self.pairs.drain(..) {
            if check.wanted(budget) > 0 {
                check.compare(&search, pair, depth_left, budget)?;
            }
        }
        Ok(())
    }
}

struct Bounded<'a, M: Model> {
    model: &'a M,
    best: Option<M::Cost>,
}

impl<M: Model> Merger<M::State, M::Cost> for Bounded<'_, M> {
    fn moves(&self, state: &M::State, g: M::Cost, emit: &mut dyn FnMut(M::State, M::Cost)) {
        self.model.moves(state, g, |_, end, g| emit(end, g));
    }

    fn is_needless(&self, state: &M::State, g: M::Cost) -> bool {
        Node::new(self.model, state.clone(), g, 0, self.best).is_none()
    }

    fn may_expand(&self, state: &M::State, g: M::Cost) -> bool {
        !self.is_needless(state, g)
    }
}
