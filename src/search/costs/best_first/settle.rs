//! The methods of [`BestFirst`] that are about every state, and not about a goal.

use super::{BestFirst, Job};
use crate::engine::best_first::Status;
use crate::engine::best_first::cost::{has_radix_key, valid};
use crate::engine::budget::Budget;
use crate::engine::graph::StateId;
use crate::search::costs::precise::Precise;
use crate::search::costs::search::{Stop, no_estimate};
use crate::search::costs::{Cost, SearchError};
use std::hash::Hash;

impl<S: Clone + Eq + Hash, C: Cost, N: Fn(&S) -> usize> BestFirst<S, C, N> {
    /// Lists the states that the starts can reach, cheapest first, with their costs.
    ///
    /// A state is expanded only when the one after it is asked for. The iterator ends after an
    /// error, and can be dropped at any point. A later call of this method or of
    /// [`settle_within`](Self::settle_within) goes on from there, so it needs the same moves. If
    /// they have changed, call [`reset`](Self::reset).
    ///
    /// ```
    /// use searchspace::costs::BestFirst;
    ///
    /// let mut search = BestFirst::new([1]);
    /// let nearest: Result<Vec<_>, _> = search.by_cost(|&n| [(n * 2, 2), (n * 3, 3)]).take(4).collect();
    /// assert_eq!(nearest, Ok(vec![(1, 0), (2, 2), (3, 3), (4, 4)]));
    /// ```
    pub fn by_cost<I: IntoIterator<Item = (S, C)>>(
        &mut self,
        mut successors: impl FnMut(&S) -> I,
    ) -> impl Iterator<Item = Result<(S, C), SearchError>> {
        let mut has_failed = false;
        std::iter::from_fn(move || {
            if has_failed {
                return None;
            }
            let next = self.advance_unguided(&mut successors, |_| true).transpose()?;
            has_failed = next.is_err();
            Some(next.map(|id| {
                self.search.tree.close(id);
                (self.search.tree.table.state(id).clone(), self.search.tree.g(id))
            }))
        })
    }

    /// Finds the least cost of every state that a start reaches. It always starts afresh. Read
    /// the costs with [`settled`](Self::settled).
    ///
    /// ```
    /// use searchspace::costs::BestFirst;
    ///
    /// let mut clock = BestFirst::new([0]);
    /// clock.settle_all(|&hour| [((hour + 1) % 12, 2), ((hour + 5) % 12, 3)])?;
    /// assert_eq!(clock.settled().count(), 12);
    /// assert_eq!((clock.cost(&10), clock.parent(&10)), (Some(6), Some(&5)));
    /// assert_eq!(clock.path_to(&10), Some((vec![0, 5, 10], 6)));
    /// # Ok::<(), searchspace::costs::SearchError>(())
    /// ```
    ///
    /// # Errors
    /// As for [`find`](Self::find).
    pub fn settle_all<I: IntoIterator<Item = (S, C)>>(
        &mut self,
        successors: impl FnMut(&S) -> I,
    ) -> Result<(), SearchError> {
        self.start_over();
        self.advance_unguided(successors, |_| false).map(drop)
    }

    /// Settles every state that costs at most `bound`, and no other. A sum of floats that passes
    /// the bound only by rounding is within it.
    ///
    /// A later call may raise the bound. It goes on from the settled states, as
    /// [`by_cost`](Self::by_cost) does, so it needs the same moves.
    ///
    /// ```
    /// use searchspace::costs::BestFirst;
    ///
    /// let mut range = BestFirst::new([0]);
    /// range.settle_within(3.0, |&n: &i32| [(n - 1, 1.5), (n + 1, 1.0)])?;
    /// assert_eq!((range.cost(&-2), range.cost(&-3)), (Some(3.0), None));
    /// # Ok::<(), searchspace::costs::SearchError>(())
    /// ```
    ///
    /// # Errors
    /// As for [`find`](Self::find), and if the bound is negative or NaN.
    pub fn settle_within<I: IntoIterator<Item = (S, C)>>(
        &mut self,
        bound: C,
        mut successors: impl FnMut(&S) -> I,
    ) -> Result<(), SearchError> {
        let bound = valid(bound)?;
        loop {
            match self.advance_unguided(&mut successors, |g| g > bound) {
                Ok(Some(id)) if self.is_within_rounding(id, bound) => self.search.tree.close(id),
                // A number that overflows is past any bound.
                Err(SearchError::Overflow) if has_radix_key::<C>() => return Ok(()),
                result => return result.map(drop),
            };
        }
    }

    /// Returns whether a state's cost, which is above `bound`, is so only by rounding.
    fn is_within_rounding(&self, id: StateId, bound: C) -> bool {
        let mut steps =
            self.search.tree.way_back(Some(id)).map(|(_, label)| Precise::new(label.step));
        C::IS_ROUNDED
            && self.search.tree.g(id).below_rounding() <= bound
            && steps
                .try_fold(Precise::ZERO, Precise::checked_add)
                .is_some_and(|cost| cost <= Precise::new(bound))
    }

    /// Returns the *settled* states, which are those that have left the queue, with their costs, in
    /// the order in which they were first seen.
    ///
    /// A settled state has its least cost if it was settled under a consistent estimate, as zero
    /// is. Under any other estimate, that is certain only for a goal.
    pub fn settled(&self) -> impl Iterator<Item = (&S, C)> {
        let entries = self.search.tree.table.iter();
        entries.filter(|(_, label)| !label.is(Status::Open)).map(|(state, label)| (state, label.g))
    }

    /// Returns the cost of a [settled](Self::settled) state.
    pub fn cost(&self, state: &S) -> Option<C> {
        self.settled_id(state).map(|id| self.search.tree.g(id))
    }

    /// Returns the state before a [settled](Self::settled) state on its path. A start has none.
    pub fn parent(&self, state: &S) -> Option<&S> {
        self.search.tree.parent(self.settled_id(state)?).map(|id| self.search.tree.table.state(id))
    }

    /// Returns the path from a start to a [settled](Self::settled) state, and its cost.
    ///
    /// # Panics
    /// If the system has no memory for the path.
    pub fn path_to(&self, state: &S) -> Option<(Vec<S>, C)> {
        let path = self.search.path(self.settled_id(state)?, &mut Budget::for_process());
        Some(path.unwrap_or_else(|error| panic!("{}", <SearchError>::from(error))))
    }

    fn settled_id(&self, state: &S) -> Option<StateId> {
        self.search
            .tree
            .table
            .id(state)
            .filter(|&id| !self.search.tree.table.value(id).is(Status::Open))
    }

    /// Goes on with no estimate, up to a state at whose cost it stops. `None` if there is none.
    fn advance_unguided<I: IntoIterator<Item = (S, C)>>(
        &mut self,
        mut successors: impl FnMut(&S) -> I,
        stops_at: impl Fn(C) -> bool,
    ) -> Result<Option<StateId>, SearchError> {
        self.resume_or_start(Job::Settle);
        let successors = |state: &S| Ok(successors(state));
        let stops_at = |_, _: &S, g| Ok(stops_at(g));
        match self.advance(u64::MAX, successors, no_estimate, stops_at)? {
            Stop::At(id) => Ok(Some(id)),
            Stop::Paused | Stop::Exhausted => self.search.check_exhausted().map(|()| None),
        }
    }
}
