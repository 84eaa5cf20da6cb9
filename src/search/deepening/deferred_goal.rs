//! Goal tests for helper threads, which may not call the problem's own closure.
//!
//! A helper assumes that no state is a goal. After each slice it sends the states that it has visited
//! to the calling thread, which tests them. If one is a goal after all, the helper searches its
//! subtree again, up to that state.

use super::schedule::slice_between_polls;
use super::split::IDLE_PERIOD;
use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::interface::subtree::{Pause, Pruning, Subtree, SubtreeResult, SubtreeSearch};
use crate::engine::workers::StopFlag;
use std::cell::RefCell;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};

/// The most states in one request. With this many, the two thread switches for a reply cost little.
const MAX_REQUEST_STATES: u64 = 4096;

/// Some states to test, and where to send the first goal among them.
pub(super) struct GoalRequest<State> {
    states: Vec<State>,
    reply: Sender<Option<State>>,
}

/// Waits briefly for a request, and answers it.
pub(super) fn answer_goal_request<State>(
    requests: &Receiver<GoalRequest<State>>,
    is_goal: impl Fn(&State) -> bool,
) {
    if let Ok(GoalRequest { states, reply }) = requests.recv_timeout(IDLE_PERIOD) {
        // The helper has gone only if the search is stopping.
        _ = reply.send(states.into_iter().find(is_goal));
    }
}

/// The goal test of a helper: it collects states, or looks for the one that proved to be a goal.
pub(super) struct DeferredGoalTest<State> {
    pub(super) collected: Vec<State>,
    pub(super) goal: Option<State>,
}

impl<State: Clone + Eq> DeferredGoalTest<State> {
    pub(super) fn is_goal(&mut self, state: &State) -> bool {
        self.collected.extend(self.goal.is_none().then(|| state.clone()));
        self.goal.as_ref() == Some(state)
    }
}

/// A search whose goal tests are made later, on the calling thread.
pub(super) struct DeferredGoalSearch<'a, State> {
    pub(super) search: &'a mut dyn SubtreeSearch,
    pub(super) goal_test: &'a RefCell<DeferredGoalTest<State>>,
    pub(super) requests: &'a Sender<GoalRequest<State>>,
    pub(super) stop: &'a StopFlag,
    /// The memory that a collected state takes.
    pub(super) state_bytes: usize,
    /// The subtree at hand, and its bound.
    pub(super) opened: (Subtree, u64),
}

impl<State> DeferredGoalSearch<'_, State> {
    /// Asks for the first goal among `states`. After a stop there is no answer, and none is needed.
    fn request(&self, states: Vec<State>) -> Option<State> {
        let (reply, answer) = channel();
        self.requests.send(GoalRequest { states, reply }).ok()?;
        loop {
            match answer.recv_timeout(IDLE_PERIOD) {
                Err(RecvTimeoutError::Timeout) if !self.stop.is_raised() => {}
                answer => return answer.ok().flatten(),
            }
        }
    }

    /// Searches the subtree again, up to the goal that it has passed.
    fn replay(
        &mut self,
        findings: &mut SubtreeResult,
        budget: &mut Budget<'_>,
    ) -> Result<Pause, Limit> {
        *findings = SubtreeResult::default();
        self.search.open(&self.opened.0, self.opened.1, findings, budget)?;
        loop {
            let slice = slice_between_polls(self.search, budget);
            match self.search.advance(slice, findings, budget)? {
                Pause::Spent if !self.stop.is_raised() => budget.tick(slice as usize)?,
                pause => return Ok(pause),
            }
        }
    }
}

impl<State> SubtreeSearch for DeferredGoalSearch<'_, State> {
    fn open(
        &mut self,
        subtree: &Subtree,
        bound: u64,
        findings: &mut SubtreeResult,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        self.opened = (subtree.clone(), bound);
        self.search.open(subtree, bound, findings, budget)
    }

    fn advance(
        &mut self,
        expansions: u64,
        findings: &mut SubtreeResult,
        budget: &mut Budget<'_>,
    ) -> Result<Pause, Limit> {
        // The collected states get a quarter of what is left, as their list may be half empty.
        let fitting = (budget.bytes_left() / 4 / self.state_bytes.max(1)).max(1) as u64;
        let expansions = expansions.min(fitting).min(MAX_REQUEST_STATES);
        let pause = self.search.advance(expansions, findings, budget);
        let states = std::mem::take(&mut self.goal_test.borrow_mut().collected);
        budget.scope(|budget| budget.reserve_bytes(states.len() * self.state_bytes))?;
        let Some(goal) = self.request(states) else { return pause };
        self.goal_test.borrow_mut().goal = Some(goal);
        let pause = self.replay(findings, budget);
        self.goal_test.borrow_mut().goal = None;
        pause
    }

    fn moves(&self) -> &[u32] {
        self.search.moves()
    }

    fn split(&mut self, depth: usize, budget: &mut Budget<'_>) -> Vec<Subtree> {
        self.search.split(depth, budget)
    }

    fn least_waiting_depth(&self) -> Option<usize> {
        self.search.least_waiting_depth()
    }

    fn pruning(&mut self) -> &mut dyn Pruning {
        self.search.pruning()
    }

    fn runs_user_code(&self) -> bool {
        true
    }
}
