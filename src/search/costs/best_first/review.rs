//! How a kept search notices that its goal test or its estimate has changed.
//!
//! Closures cannot be compared, so a *review* asks them again: the goal test about every settled
//! state, and the estimate about every queued one. Settled goals go back on the queue, and the queue
//! gets its true keys. After that A* is correct whatever came before.
//!
//! Every answer follows a review, with one exception. A review for each of many goals would take
//! quadratic time, so a *long* listing, in which reviews have found nothing for many goals, goes on
//! without. It still has one when a quick probe shows a change, when the search has about doubled,
//! and before it says that there is no further goal.

use super::{BestFirst, Current, Step};
use crate::engine::best_first::OpenEntry;
use crate::engine::graph::StateId;
use crate::engine::memory::growth;
use crate::search::costs::cost::valid;
use crate::search::costs::table::{Goal, Status};
use crate::search::costs::{Cost, SearchError};
use std::hash::Hash;
use std::ops::Range;
use std::panic::Location;

/// A listing is long after so many goals, if the test goes on accepting those that were returned.
const LONG_LISTING: u64 = 8;
/// The same if it does not. That is how it looks to strike each goal off a list, but also to ask
/// unrelated questions that happen to have ever farther answers.
const LONG_SERIES: u64 = 64;
/// No listing is long while its reviews have asked about fewer states than this in all.
const FREE_STATES: u64 = 1 << 14;
/// The states that a call in a long listing asks the goal test about.
const SAMPLE: usize = 8;

type Callback<'a, S, T, E> = &'a mut dyn FnMut(&S) -> Result<T, E>;

/// The record of the earlier calls that asked for goals.
#[derive(Clone)]
pub(super) struct Listing<C> {
    pub(super) needs_review: bool,
    /// The expansions after which a review is paid for.
    pub(super) until_review: u64,
    /// Whether the queue may be keyed by an estimate other than zero.
    pub(super) is_guided: bool,
    /// The states whose moves are yet to be read again.
    pub(super) stale: Range<StateId>,
    last_call: Ending,
    has_expanded_since_review: bool,
    /// Whether there has been an answer since the moves were last made stale.
    has_answered: bool,
    may_have_new_moves: bool,
    /// The goals in the list so far; 0 once it has ended.
    listed: u64,
    /// The states before this one were tested, or open at an answer.
    seen: usize,
    /// Since the last change: the goals returned, and the calls from another place than the last.
    goals: u64,
    changes_of_caller: u64,
    caller: Option<&'static Location<'static>>,
    last_goal: Option<StateId>,
    /// What the last probe learned: whether the last goal was still one, and the estimates of the
    /// first state and of the newest.
    keeps_goals: Option<bool>,
    estimates: Option<[(StateId, C); 2]>,
    /// Where the last sampled state lies in the table, as a fraction of 2³².
    sampled: u32,
    /// How far a review has come. It is kept when a closure fails, so that it can go on.
    tested: usize,
    waiting: Vec<OpenEntry<C>>,
    is_new_question: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Answer,
    Pause,
    Error,
    /// An error in the call after an error.
    ErrorAgain,
}

impl<C> Listing<C> {
    pub(super) fn new() -> Self {
        Self {
            needs_review: false,
            until_review: 0,
            is_guided: false,
            stale: 0..0,
            has_answered: false,
            may_have_new_moves: false,
            listed: 0,
            seen: 0,
            last_call: Ending::Answer,
            has_expanded_since_review: true,
            goals: 0,
            changes_of_caller: 0,
            caller: None,
            last_goal: None,
            keeps_goals: None,
            estimates: None,
            sampled: 0,
            tested: 0,
            waiting: Vec::new(),
            is_new_question: false,
        }
    }

    pub(super) fn count_expansions(&mut self, expansions: u64, has_failed: bool) {
        // One that failed pays for no review, or reviews could keep it from ever succeeding.
        let paid = expansions.saturating_sub(has_failed.into());
        self.until_review = self.until_review.saturating_sub(paid);
        self.has_expanded_since_review |= expansions > 0;
    }

    /// Asks for a whole review, even if one is half done.
    fn restart_review(&mut self) {
        self.needs_review = true;
        self.tested = 0;
        self.waiting.clear();
    }

    fn note_change(&mut self) {
        self.goals = 0;
        self.changes_of_caller = 0;
    }
}

impl<S: Clone + Eq + Hash, C: Cost, N: Fn(&S) -> usize> BestFirst<S, C, N> {
    pub(super) fn pause(&mut self) -> Step<S, C> {
        self.listing.last_call = Ending::Pause;
        Step::Paused
    }

    /// Ends a call with the path to `goal`, or with the end of the list.
    pub(super) fn answer<E>(
        &mut self,
        goal: Option<StateId>,
    ) -> Result<Option<(Vec<S>, C)>, SearchError<E>> {
        let found = goal.map(|goal| self.tree.path(goal)).transpose()?;
        if let Some(goal) = goal {
            self.close(goal, Status::Settled);
            self.tree.table.value_mut(goal).goal = Goal::Returned;
            self.listing.last_goal = Some(goal);
            self.listing.goals += 1;
            self.listing.listed += 1;
        } else {
            self.listing.listed = 0;
            self.tree.check_exhausted()?;
        }
        self.listing.last_call = Ending::Answer;
        self.listing.has_answered = true;
        Ok(found)
    }

    /// Notes which open states are goals, so that a later test that refuses one is seen to differ.
    pub(super) fn test_open_states<E>(
        &mut self,
        is_goal: Callback<'_, S, bool, E>,
    ) -> Result<(), SearchError<E>> {
        while let Some((state, info)) = self.tree.table.entries.get_mut(self.listing.seen) {
            let is_unknown = info.status == Status::Open && info.goal == Goal::No;
            if is_unknown && is_goal(state).map_err(SearchError::Closure)? {
                info.goal = Goal::Waiting;
            }
            self.listing.seen += 1;
        }
        Ok(())
    }

    /// Before it says again that there is no path: that may be the same query on another map.
    pub(super) fn doubt_empty_list(&mut self) {
        if self.listing.listed == 0 && std::mem::take(&mut self.listing.has_answered) {
            self.make_stale();
        }
    }

    pub(super) fn is_listing_long(&self) -> bool {
        let Listing { goals, keeps_goals, .. } = self.listing;
        goals >= if keeps_goals == Some(true) { LONG_LISTING } else { LONG_SERIES }
            && goals * self.tree.table.entries.len() as u64 >= FREE_STATES
    }

    /// Decides whether a call begins with a review. Returns whether it can answer without one.
    pub(super) fn begin_call<E>(
        &mut self,
        caller: &'static Location<'static>,
        estimate: Callback<'_, S, C, E>,
        is_goal: Callback<'_, S, bool, E>,
    ) -> Result<bool, SearchError<E>> {
        let listing = &mut self.listing;
        let last_call = std::mem::replace(&mut listing.last_call, Ending::Error);
        let last_caller = listing.caller.replace(caller);
        listing.is_guided = true;
        if self.tree.table.entries.is_empty() {
            return Ok(true);
        }
        if last_caller != Some(caller) && listing.changes_of_caller < LONG_SERIES {
            listing.changes_of_caller += 1;
            listing.may_have_new_moves = true;
            listing.restart_review();
        }
        if matches!(last_call, Ending::Error | Ending::ErrorAgain) {
            listing.last_call = Ending::ErrorAgain;
        }
        if last_call == Ending::Error && listing.needs_review {
            listing.restart_review();
        } else if last_call == Ending::ErrorAgain {
            if listing.needs_review {
                listing.keeps_goals = None;
            }
            // Closures that fail often would never get past a whole probe or review.
            return Ok(!listing.has_expanded_since_review);
        }
        let needed_review = std::mem::replace(&mut listing.needs_review, true);
        let has_changed = self.probe(estimate, is_goal)?;
        if has_changed {
            self.listing.note_change();
        }
        // After a pause the review can wait for the answer, so that a frame stays short.
        self.listing.needs_review = needed_review
            || has_changed
            || (last_call == Ending::Answer && !self.is_listing_long());
        Ok(false)
    }

    /// Calls the closures on a few states, and returns whether one has changed.
    fn probe<E>(
        &mut self,
        estimate: Callback<'_, S, C, E>,
        is_goal: Callback<'_, S, bool, E>,
    ) -> Result<bool, SearchError<E>> {
        let is_long = self.is_listing_long();
        let (table, listing) = (&mut self.tree.table, &mut self.listing);
        let mut estimate = |id| estimate(table.state(id)).map_err(SearchError::Closure);
        let newest = table.entries.len() as StateId - 1;
        let now = [(0, estimate(0)?), (newest, estimate(newest)?)];
        let mut has_changed = match listing.estimates {
            Some([first, (id, h)]) => first != now[0] || estimate(id)? != h,
            None => true,
        };
        listing.estimates = Some(now);
        if let Some(goal) = listing.last_goal {
            let is_kept = is_goal(table.state(goal)).map_err(SearchError::Closure)?;
            let was_kept = listing.keeps_goals.replace(is_kept);
            has_changed |= was_kept != Some(is_kept);
            if !is_kept {
                // If the goal before was dropped too, this is the only one left to forget.
                listing.is_new_question |= was_kept != Some(false);
                listing.may_have_new_moves = true;
                listing.listed = listing.listed.saturating_sub(1);
                listing.last_goal = None;
                let info = table.value_mut(goal);
                info.goal = Goal::No;
                if info.status == Status::Settled {
                    info.status = Status::Rejected;
                }
            }
        }
        for _ in 0..if is_long { SAMPLE } else { 0 } {
            // Steps of the golden ratio spread evenly.
            listing.sampled = listing.sampled.wrapping_add(0x9e37_79b9);
            let id = (u64::from(listing.sampled) * table.entries.len() as u64) >> 32;
            let (state, info) = &table.entries[id as usize];
            has_changed |=
                info.status == Status::Rejected && is_goal(state).map_err(SearchError::Closure)?;
        }
        Ok(has_changed)
    }

    #[cold]
    pub(super) fn review<E>(
        &mut self,
        estimate: Callback<'_, S, C, E>,
        is_goal: Callback<'_, S, bool, E>,
    ) -> Result<(), SearchError<E>> {
        self.requeue_goals(is_goal)?;
        if self.key_queue(estimate)? {
            self.listing.note_change();
        }
        if std::mem::take(&mut self.listing.may_have_new_moves)
            && std::mem::take(&mut self.listing.has_answered)
        {
            self.make_stale();
        }
        let listing = &mut self.listing;
        listing.until_review = std::mem::take(&mut listing.tested) as u64;
        listing.needs_review = false;
        listing.has_expanded_since_review = false;
        Ok(())
    }

    /// Marks the settled goals that are yet to be returned as `Requeued`.
    fn requeue_goals<E>(
        &mut self,
        is_goal: Callback<'_, S, bool, E>,
    ) -> Result<(), SearchError<E>> {
        let (entries, listing) = (&mut self.tree.table.entries, &mut self.listing);
        while let Some((state, info)) = entries.get_mut(listing.tested) {
            if info.status != Status::Open || info.goal != Goal::No {
                let is_goal = is_goal(state).map_err(SearchError::Closure)?;
                listing.is_new_question |= match is_goal {
                    true => info.status == Status::Rejected,
                    false => info.goal != Goal::No || info.status == Status::Requeued,
                };
                info.status = match (info.status, is_goal) {
                    (Status::Open, _) => Status::Open,
                    (_, false) => Status::Rejected,
                    (_, true) if info.goal == Goal::Returned => Status::Settled,
                    (_, true) => Status::Requeued,
                };
            }
            listing.tested += 1;
        }
        if std::mem::take(&mut listing.is_new_question) {
            (listing.last_goal, listing.listed, listing.seen) = (None, 0, 0);
            listing.may_have_new_moves = true;
            for (_, info) in entries {
                let was_returned = std::mem::replace(&mut info.goal, Goal::No) == Goal::Returned;
                if was_returned && info.status == Status::Settled {
                    info.status = Status::Requeued;
                }
            }
        }
        Ok(())
    }

    /// Puts every open or requeued state on the queue under `estimate`. Returns whether that changed
    /// the queue; if not, even its ties stay in their order.
    fn key_queue<E>(&mut self, estimate: Callback<'_, S, C, E>) -> Result<bool, SearchError<E>> {
        let popped = if let Current::Popped(id) = self.current { Some(id) } else { None };
        let waiting = &mut self.listing.waiting;
        let first = waiting.last().map_or(0, |last| last.id + 1);
        for (id, (state, info)) in (first..).zip(&self.tree.table.entries[first as usize..]) {
            if info.status.is_queued() {
                let h = valid(estimate(state).map_err(SearchError::Closure)?)?;
                growth::push(
                    waiting,
                    OpenEntry { id, g: info.g, h, is_listed: popped == Some(id) },
                )?;
            }
        }
        let has_changed = self.tree.requeue(&mut std::mem::take(waiting))?;
        if has_changed && popped.is_some() {
            self.current = Current::None;
        }
        Ok(has_changed)
    }

    /// Gets ready for a call that has no goal test and no estimate.
    #[inline]
    pub(super) fn drop_estimate(&mut self) -> Result<(), SearchError> {
        self.listing.restart_review();
        (self.listing.has_answered, self.listing.may_have_new_moves) = (true, true);
        if self.listing.is_guided {
            self.key_queue(&mut |_| Ok(C::ZERO))?;
            self.listing.is_guided = false;
        }
        Ok(())
    }
}
