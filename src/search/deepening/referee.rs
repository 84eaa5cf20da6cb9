//! Goal tests for helper threads, which may not call the problem's own closure.
//!
//! A helper takes every state for no goal, and after each slice sends those that it has visited to
//! the calling thread. If one of them is a goal after all, the helper searches its subtree again,
//! up to that state.

use super::schedule::slice_between_polls;
use super::split::IDLE_PERIOD;
use crate::Limit;
use crate::graph::{Findings, Pause, Subtree, SubtreeSearch};
use crate::runtime::budget::Budget;
use crate::runtime::workers::StopFlag;
use std::cell::RefCell;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};

/// Enough states that the two thread switches for a verdict do not show.
const MAX_APPEAL_STATES: u64 = 4096;

/// Some states to test, and where to send the first goal among them.
pub(super) struct Appeal<State> {
    states: Vec<State>,
    verdict: Sender<Option<State>>,
}

/// Waits a moment for an appeal, and answers it.
pub(super) fn serve<State>(appeals: &Receiver<Appeal<State>>, is_goal: impl Fn(&State) -> bool) {
    if let Ok(Appeal { states, verdict }) = appeals.recv_timeout(IDLE_PERIOD) {
        // The helper has gone only if the search is stopping.
        _ = verdict.send(states.into_iter().find(is_goal));
    }
}

/// A helper's stand-in for the goal test.
pub(super) enum Witness<State> {
    Noting(Vec<State>),
    Seeking(State),
}

impl<State: Clone + Eq> Witness<State> {
    pub(super) fn is_goal(&mut self, state: &State) -> bool {
        match self {
            Self::Noting(states) => {
                states.push(state.clone());
                false
            }
            Self::Seeking(goal) => state == goal,
        }
    }
}

/// A search whose goal test is `witness`.
pub(super) struct Refereed<'a, State> {
    pub(super) search: &'a mut dyn SubtreeSearch,
    pub(super) witness: &'a RefCell<Witness<State>>,
    pub(super) appeals: &'a Sender<Appeal<State>>,
    pub(super) stop: &'a StopFlag,
    /// The memory that a noted state takes.
    pub(super) state_bytes: usize,
    /// The subtree at hand, and its bound.
    pub(super) opened: (Subtree, u64),
}

impl<State> Refereed<'_, State> {
    /// The first goal among `states`. After a stop there is no answer, and none is needed.
    fn appeal(&self, states: Vec<State>) -> Option<State> {
        let (verdict, answer) = channel();
        self.appeals.send(Appeal { states, verdict }).ok()?;
        loop {
            match answer.recv_timeout(IDLE_PERIOD) {
                Err(RecvTimeoutError::Timeout) if !self.stop.is_raised() => {}
                answer => return answer.ok().flatten(),
            }
        }
    }

    /// Searches the subtree again as far as it had come, and so up to the goal that it has passed.
    fn replay(&mut self, findings: &mut Findings, budget: &mut Budget<'_>) -> Result<Pause, Limit> {
        let most = std::mem::take(findings).expanded + 1;
        self.search.open(&self.opened.0, self.opened.1, findings, budget)?;
        loop {
            let slice = slice_between_polls(self.search, budget).min(most - findings.expanded);
            match self.search.advance(slice, findings, budget)? {
                Pause::Spent if findings.expanded < most => budget.tick(slice as usize)?,
                pause => return Ok(pause),
            }
        }
    }
}

impl<State> SubtreeSearch for Refereed<'_, State> {
    fn open(
        &mut self,
        subtree: &Subtree,
        bound: u64,
        findings: &mut Findings,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        self.opened = (subtree.clone(), bound);
        self.witness.replace(Witness::Noting(Vec::new()));
        self.search.open(subtree, bound, findings, budget)
    }

    fn advance(
        &mut self,
        expansions: u64,
        findings: &mut Findings,
        budget: &mut Budget<'_>,
    ) -> Result<Pause, Limit> {
        // The noted states get a quarter of what is left, as their list may be half empty.
        let fitting = (budget.bytes_left() / 4 / self.state_bytes.max(1)).max(1) as u64;
        let expansions = expansions.min(fitting).min(MAX_APPEAL_STATES);
        let pause = self.search.advance(expansions, findings, budget);
        let Witness::Noting(states) = self.witness.replace(Witness::Noting(Vec::new())) else {
            return pause;
        };
        budget.scope(|budget| budget.reserve_bytes(states.len() * self.state_bytes))?;
        let Some(goal) = self.appeal(states) else { return pause };
        self.witness.replace(Witness::Seeking(goal));
        self.replay(findings, budget)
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

    fn prune_by_depth(&mut self, budget: &mut Budget<'_>) -> bool {
        self.search.prune_by_depth(budget)
    }

    fn runs_user_code(&self) -> bool {
        true
    }
}
