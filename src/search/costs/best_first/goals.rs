//! The methods of [`BestFirst`] that list every goal in reach.

use super::{BestFirst, Step};
use crate::search::costs::{Cost, SearchError};
use fixedbitset::FixedBitSet;
use std::hash::Hash;

impl<S: Clone + Eq + Hash, C: Cost, N: Fn(&S) -> usize> BestFirst<S, C, N> {
    /// Lists the goals that `starts` can reach, each once, with a path and its cost.
    ///
    /// Under an estimate that is never too high, the cheapest goal comes first, and each comes by
    /// a cheapest path. A path to one goal may pass through another. The search goes only as far
    /// as the next goal, so the space may be endless.
    ///
    /// ```
    /// use searchspace::costs::BestFirst;
    ///
    /// let mut search = BestFirst::new([]);
    /// let mut goals = search.goals([1], |&n| [(n + 3, 1), (n * 2, 3)], |_| 0, |&n| n % 5 == 0);
    /// assert_eq!(goals.next(), Some(Ok((vec![1, 4, 7, 10], 3))));
    /// assert_eq!(goals.next(), Some(Ok((vec![1, 2, 5], 4))));
    /// ```
    ///
    /// The errors are those of [`find`](Self::find). The iterator ends after one.
    pub fn goals<I: IntoIterator<Item = (S, C)>>(
        &mut self,
        starts: impl IntoIterator<Item = S>,
        mut successors: impl FnMut(&S) -> I,
        mut estimate: impl FnMut(&S) -> C,
        mut is_goal: impl FnMut(&S) -> bool,
    ) -> impl Iterator<Item = Result<(Vec<S>, C), SearchError>> {
        let steps = self.try_goals(
            starts,
            u64::MAX,
            move |state| Ok(successors(state)),
            move |state| Ok(estimate(state)),
            move |state| Ok(is_goal(state)),
        );
        steps.filter_map(|step| step.map(Step::found).transpose())
    }

    /// Lists the goals as [`goals`](Self::goals) does, with pauses, and with closures that can fail.
    ///
    /// An item is [`Step::Found`], or [`Step::Paused`] if it has taken `expansions` calls of
    /// `successors` and reached no goal. To never pause, pass `u64::MAX`. After
    /// [`SearchError::Closure`] the next item tries again, as [`try_run_for`](Self::try_run_for)
    /// does. Any other error ends the iterator.
    ///
    /// ```
    /// use searchspace::costs::{BestFirst, Step};
    ///
    /// let moves = |&n: &u32| n.checked_sub(1).map(|next| [(next, 1)]).ok_or("below zero");
    /// let mut search = BestFirst::new([]);
    /// let mut steps = search.try_goals([9], 2, moves, |_| Ok(0), |&n| Ok(n % 3 == 0));
    /// assert_eq!(steps.next(), Some(Ok(Step::Found(vec![9], 0))));
    /// assert_eq!(steps.next(), Some(Ok(Step::Paused)));
    /// assert_eq!(steps.next(), Some(Ok(Step::Found(vec![9, 8, 7, 6], 3))));
    /// ```
    pub fn try_goals<I: IntoIterator<Item = (S, C)>, E>(
        &mut self,
        starts: impl IntoIterator<Item = S>,
        expansions: u64,
        mut successors: impl FnMut(&S) -> Result<I, E>,
        mut estimate: impl FnMut(&S) -> Result<C, E>,
        mut is_goal: impl FnMut(&S) -> Result<bool, E>,
    ) -> impl Iterator<Item = Result<Step<S, C>, SearchError<E>>> {
        self.reset(starts);
        // A cheaper way can open a goal again, but it is listed only once.
        let (mut listed, mut has_ended) = (FixedBitSet::new(), false);
        std::iter::from_fn(move || {
            if has_ended {
                return None;
            }
            let mut last = 0;
            let step = self.next_goal(expansions, &mut successors, &mut estimate, |id, state| {
                last = id as usize;
                Ok(!listed.contains(last) && is_goal(state)?)
            });
            if let Ok(Step::Found(..)) = step {
                listed.grow_and_insert(last);
            }
            has_ended =
                !matches!(step, Ok(Step::Found(..) | Step::Paused) | Err(SearchError::Closure(_)));
            Some(step).filter(|step| !matches!(step, Ok(Step::Unreachable)))
        })
    }
}
