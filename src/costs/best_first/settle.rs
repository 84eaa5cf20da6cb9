//! The methods of [`BestFirst`] that are about every state, and not about a goal.

use super::{BestFirst, Stop, Verdict};
use crate::costs::cost::{has_radix_key, valid};
use crate::costs::engine::NodeId;
use crate::costs::search_tree::no_estimate;
use crate::costs::{Cost, SearchError};
use std::hash::Hash;

impl<S: Clone + Eq + Hash, C: Cost, N: Fn(&S) -> usize> BestFirst<S, C, N> {
    /// The states not yet settled, cheapest first, with their costs.
    /// Its estimate is zero: after a call with another, [`reset`](Self::reset) first.
    ///
    /// A state is expanded only when the one after it is asked for. The iterator ends after an
    /// error, and can be dropped at any point: the search goes on from there.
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
            match self.advance_blind(&mut successors, |_| Verdict::Yield) {
                Ok(Stop::At(id)) => Some(Ok((self.tree.table.state(id).clone(), self.tree.g(id)))),
                Ok(Stop::Paused | Stop::Exhausted) => None,
                Err(error) => {
                    has_failed = true;
                    Some(Err(error))
                }
            }
        })
    }

    /// Settles every state in reach.
    /// Its estimate is zero: after a call with another, [`reset`](Self::reset) first.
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
    /// As for [`run`](Self::run).
    pub fn settle_all<I: IntoIterator<Item = (S, C)>>(
        &mut self,
        successors: impl FnMut(&S) -> I,
    ) -> Result<(), SearchError> {
        self.advance_blind(successors, |_| Verdict::Expand).map(drop)
    }

    /// Settles every state that costs at most `bound`, and no other. A later call may raise the
    /// bound. Its estimate is zero: after a call with another, [`reset`](Self::reset) first.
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
    /// If a cost or the bound is negative or NaN, or a sum [overflows](SearchError::Overflow).
    pub fn settle_within<I: IntoIterator<Item = (S, C)>>(
        &mut self,
        bound: C,
        successors: impl FnMut(&S) -> I,
    ) -> Result<(), SearchError> {
        let bound = valid(bound)?;
        let judge = |g| if g <= bound { Verdict::Expand } else { Verdict::Wait };
        match self.advance_blind(successors, judge) {
            // A number that overflows is past any bound.
            Err(SearchError::Overflow) if has_radix_key::<C>() => Ok(()),
            result => result.map(drop),
        }
    }

    /// The *settled* states, which are those that have left the queue, with their costs, in the
    /// order in which they were first seen.
    ///
    /// A settled state has its least cost if the estimate is consistent, as zero is. Under any
    /// other, only a goal is sure to.
    pub fn settled(&self) -> impl Iterator<Item = (&S, C)> {
        let entries = self.tree.table.entries.iter();
        entries.filter(|(_, info)| !info.is_open).map(|(state, info)| (state, info.g))
    }

    /// The cost of a [settled](Self::settled) state.
    pub fn cost(&self, state: &S) -> Option<C> {
        self.settled_id(state).map(|id| self.tree.g(id))
    }

    /// The state before a [settled](Self::settled) state on its path. A start has none.
    pub fn parent(&self, state: &S) -> Option<&S> {
        self.tree.parent(self.settled_id(state)?).map(|id| self.tree.table.state(id))
    }

    /// The path from a start to a [settled](Self::settled) state, and its cost.
    pub fn path_to(&self, state: &S) -> Option<(Vec<S>, C)> {
        self.settled_id(state).map(|id| self.tree.path(id))
    }

    fn settled_id(&self, state: &S) -> Option<NodeId> {
        self.tree.table.id(state).filter(|&id| !self.tree.table.value(id).is_open)
    }

    fn advance_blind<I: IntoIterator<Item = (S, C)>>(
        &mut self,
        mut successors: impl FnMut(&S) -> I,
        judge: impl Fn(C) -> Verdict,
    ) -> Result<Stop, SearchError> {
        self.advance(u64::MAX, |state| Ok(successors(state)), no_estimate, |_, g| Ok(judge(g)))
    }
}
