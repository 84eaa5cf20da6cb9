//! One iteration on several threads, with the path and the counts of one.
//!
//! Threads split their stacks as they go, as in Rao and Kumar, "Parallel depth-first search"
//! (1987), but always take the waiting subtree that one thread would reach first. A subtree's
//! findings are merged only when all before it are, and the first goal in that order wins. So it
//! does not matter where the splits fall, and little work is done past the goal.
//!
//! After each slice of work a thread gives up the siblings of the states that it has been below
//! for the whole slice. Their subtrees are likely to be large too, while the rest of its stack is
//! likely to be done soon.

use super::schedule::{BfsSchedule, slice_between_polls};
use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::interface::subtree::{Pause, Route, Subtree, SubtreeResult, SubtreeSearch};
use crate::engine::workers::{StopFlag, Workers, fork};
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, VecDeque};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// The fewest expansions in a slice. With fewer, to open a subtree would cost as much as to search it.
const MIN_SLICE: u64 = 256;
/// The most expansions in a slice. A longer one saves nothing, and keeps threads waiting at the end.
const MAX_SLICE: u64 = 1 << 16;
/// Each thread's work so far, divided by this, is the length of a slice. That bounds the work which is
/// wasted past a goal.
const SLICES_PER_THREAD: u64 = 128;
/// The most memory for waiting subtrees. Each has a copy of its route, so a stack that is both deep
/// and full is not split.
const MAX_QUEUE_BYTES: usize = 16 << 20;
/// An idle thread looks at the limits this often.
pub(super) const IDLE_PERIOD: Duration = Duration::from_millis(2);

/// Makes a search for a helper thread, and lends it to the closure.
pub(super) type WithWorkerSearch<'a> =
    &'a (dyn Fn(&StopFlag, &mut dyn FnMut(&mut dyn SubtreeSearch)) + Sync);

/// The threads that share the iterations, and how each gets its search.
pub(super) struct ThreadPlan<'a> {
    pub(super) workers: &'a Workers,
    pub(super) with_worker_search: WithWorkerSearch<'a>,
    /// If given, the calling thread runs this over and over in place of searching.
    pub(super) answer_goal_requests: Option<&'a dyn Fn()>,
}

enum SubtreeStatus {
    Running { expanded: u64 },
    Done(Box<SubtreeResult>),
}

/// The subtrees of an iteration. All are ordered by their roots, which is depth-first order.
#[derive(Default)]
struct WorkQueue<'a> {
    waiting: BinaryHeap<Reverse<Subtree>>,
    /// Starts that come after all of `waiting`.
    starts: &'a [usize],
    taken: VecDeque<(Route, SubtreeStatus)>,
    /// The findings of all subtrees before the first that is not done.
    merged: SubtreeResult,
    /// The first root known to have a goal below it. Nothing after it is wanted.
    last_wanted: Option<Route>,
    /// Expansions in any order, wanted or not.
    expanded: u64,
    idle_threads: usize,
    is_abandoned: bool,
    /// The last root of each split that still waits. The subtrees of a split share one copy of the
    /// states above them.
    splits: BTreeSet<Route>,
}

impl WorkQueue<'_> {
    fn is_wanted(&self, root: &Route) -> bool {
        !self.is_abandoned && self.last_wanted.as_ref().is_none_or(|last| root <= last)
    }

    fn is_finished(&self) -> bool {
        let is_empty = self.waiting.is_empty() && self.starts.is_empty() && self.taken.is_empty();
        is_empty || self.merged.goal.is_some() || self.is_abandoned
    }

    fn add(&mut self, subtrees: Vec<Subtree>) {
        self.splits.extend(subtrees.first().map(|last| last.root.clone()));
        self.waiting.extend(subtrees.into_iter().map(Reverse));
    }

    fn first_waiting(&self) -> Option<&Route> {
        self.waiting.peek().map(|Reverse(first)| &first.root)
    }

    fn set_status(&mut self, root: &Route, status: SubtreeStatus) {
        match self.taken.binary_search_by(|(other, _)| other.cmp(root)) {
            Ok(at) => self.taken[at].1 = status,
            Err(at) => self.taken.insert(at, (root.clone(), status)),
        }
    }

    fn take(&mut self) -> Option<Subtree> {
        if self.waiting.is_empty() {
            let start = *self.starts.split_off_first()?;
            self.add(vec![Subtree::whole(start)]);
        }
        self.first_waiting().filter(|root| self.is_wanted(root))?;
        let Reverse(subtree) = self.waiting.pop()?;
        self.splits.remove(&subtree.root);
        self.set_status(&subtree.root, SubtreeStatus::Running { expanded: 0 });
        Some(subtree)
    }

    fn finish(&mut self, root: Route, findings: SubtreeResult) {
        if findings.goal.is_some() && self.is_wanted(&root) {
            self.last_wanted = Some(root.clone());
        }
        self.set_status(&root, SubtreeStatus::Done(Box::new(findings)));
        while self.merged.goal.is_none()
            && matches!(self.first_in_order(), Some(SubtreeStatus::Done(_)))
        {
            if let Some((_, SubtreeStatus::Done(findings))) = self.taken.pop_front() {
                self.merged.merge(*findings);
            }
        }
    }

    /// Returns the first subtree that is not merged, unless it is still waiting.
    fn first_in_order(&self) -> Option<&SubtreeStatus> {
        let (root, status) = self.taken.front()?;
        self.first_waiting().is_none_or(|first| root < first).then_some(status)
    }

    /// Expansions that one thread is now certain to have made too.
    fn expanded_in_order(&self) -> u64 {
        match self.first_in_order() {
            Some(SubtreeStatus::Running { expanded }) if self.merged.goal.is_none() => {
                self.merged.expanded + expanded
            }
            _ => self.merged.expanded,
        }
    }

    /// Estimates how much memory the subtrees take. The first to wait is among the deepest.
    fn bytes(&self, state_bytes: usize) -> usize {
        let depth = self.first_waiting().map_or(0, |root| root.moves.len());
        let done_bytes = 2 * subtree_bytes(depth) + size_of::<SubtreeResult>();
        self.waiting.len() * subtree_bytes(depth)
            + self.splits.len() * depth * state_bytes
            + self.taken.len() * done_bytes
    }
}

fn max_queue_bytes(budget: &Budget<'_>) -> usize {
    MAX_QUEUE_BYTES.min(budget.bytes_left() / 4)
}

/// Estimates the memory of a subtree at this depth, with the slack of a half-empty queue. The state
/// at its root is not included, since that only moves here from a stack.
fn subtree_bytes(depth: usize) -> usize {
    2 * size_of::<(Route, SubtreeStatus)>() + 2 * size_of::<u32>() * depth
}

/// Returns a bound on the memory that a split of all that `search` has waiting would add.
fn split_bytes(search: &dyn SubtreeSearch, findings: &SubtreeResult, state_bytes: usize) -> usize {
    let depth = search.moves().len();
    let routes = findings.peak_front.saturating_mul(subtree_bytes(depth));
    routes.saturating_add(state_bytes.saturating_mul(depth + 1))
}

/// Returns whether there is memory to share what `search` has waiting.
pub(super) fn can_split(
    search: &dyn SubtreeSearch,
    findings: &SubtreeResult,
    state_bytes: usize,
    budget: &Budget<'_>,
) -> bool {
    split_bytes(search, findings, state_bytes) <= max_queue_bytes(budget)
}

/// The state that all threads of an iteration share.
struct SharedIteration<'a> {
    queue: Mutex<WorkQueue<'a>>,
    has_changed: Condvar,
    stop: StopFlag,
    bound: u64,
    threads: u64,
    /// Expansions before the threads began.
    searched: u64,
    max_queue_bytes: usize,
    /// The memory of one state that is kept for a subtree.
    state_bytes: usize,
}

/// Work between two slices. Only the calling thread has any: progress, and the background BFS.
type BetweenSlices<'a> =
    &'a mut dyn FnMut(&mut dyn SubtreeSearch, &mut Budget<'_>) -> Result<(), Limit>;

impl<'a> SharedIteration<'a> {
    fn queue(&self) -> MutexGuard<'_, WorkQueue<'a>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Searches subtrees until the iteration is over. A helper that has no memory to begin with
    /// leaves its subtree to the others.
    fn work(
        &self,
        search: &mut dyn SubtreeSearch,
        is_helper: bool,
        budget: &mut Budget<'_>,
        between_slices: BetweenSlices<'_>,
    ) -> Result<(), Limit> {
        while let Some(subtree) = self.next_subtree(search, budget, between_slices)? {
            let mut findings = SubtreeResult::default();
            let opened = search.open(&subtree, self.bound, &mut findings, budget);
            if is_helper && opened == Err(Limit::Memory) {
                let mut queue = self.queue();
                queue.taken.retain(|(root, _)| *root != subtree.root);
                queue.add(vec![subtree]);
                return Ok(());
            }
            let searched = opened.and_then(|()| {
                self.search(search, &subtree.root, &mut findings, budget, between_slices)
            });
            let mut queue = self.queue();
            // A limit that struck past the goal is one that a single thread would not have met.
            let searched = if queue.is_wanted(&subtree.root) { searched } else { Ok(()) };
            queue.finish(subtree.root, findings);
            if queue.idle_threads > 0 && queue.is_finished() {
                self.has_changed.notify_all();
            }
            searched?;
        }
        Ok(())
    }

    fn next_subtree(
        &self,
        search: &mut dyn SubtreeSearch,
        budget: &mut Budget<'_>,
        between_slices: BetweenSlices<'_>,
    ) -> Result<Option<Subtree>, Limit> {
        loop {
            let mut queue = self.queue();
            if queue.is_finished() || self.stop.is_raised() {
                return Ok(None);
            } else if let Some(subtree) = queue.take() {
                return Ok(Some(subtree));
            }
            queue.idle_threads += 1;
            let woken = self.has_changed.wait_timeout(queue, IDLE_PERIOD);
            woken.unwrap_or_else(PoisonError::into_inner).0.idle_threads -= 1;
            between_slices(search, budget)?;
            budget.poll()?;
        }
    }

    /// Searches what this thread keeps of the subtree at `root`.
    fn search(
        &self,
        search: &mut dyn SubtreeSearch,
        root: &Route,
        findings: &mut SubtreeResult,
        budget: &mut Budget<'_>,
        between_slices: BetweenSlices<'_>,
    ) -> Result<(), Limit> {
        let mut earlier_moves = root.moves.clone();
        loop {
            let pause = self.search_slice(search, findings, budget)?;
            if pause != Pause::Spent {
                return between_slices(search, budget);
            }
            let moves = search.moves();
            let mut depth = moves.iter().zip(&earlier_moves).take_while(|(a, b)| a == b).count();
            moves.clone_into(&mut earlier_moves);
            let mut queue = self.queue();
            if !queue.is_wanted(root) || self.stop.is_raised() {
                return Ok(());
            }
            if queue.idle_threads > 0 {
                depth = depth.max(search.least_waiting_depth().unwrap_or(0));
                self.has_changed.notify_all();
            }
            if queue.bytes(self.state_bytes) + split_bytes(search, findings, self.state_bytes)
                <= self.max_queue_bytes
            {
                queue.add(search.split(depth, budget));
            }
            queue.set_status(root, SubtreeStatus::Running { expanded: findings.expanded });
            drop(queue);
            between_slices(search, budget)?;
        }
    }

    fn search_slice(
        &self,
        search: &mut dyn SubtreeSearch,
        findings: &mut SubtreeResult,
        budget: &mut Budget<'_>,
    ) -> Result<Pause, Limit> {
        let share = (self.searched + self.queue().expanded) / (SLICES_PER_THREAD * self.threads);
        let slice = share.clamp(MIN_SLICE, MAX_SLICE);
        let first = findings.expanded;
        let mut used = 0;
        let pause = loop {
            let expansions = slice_between_polls(search, budget).min(slice - used);
            let pause = search.advance(expansions, findings, budget);
            let before = std::mem::replace(&mut used, findings.expanded.saturating_sub(first));
            match pause
                .and_then(|pause| budget.tick(used.saturating_sub(before) as usize).map(|()| pause))
            {
                Ok(Pause::Spent) if used < slice && !self.stop.is_raised() => {}
                pause => break pause,
            }
        };
        self.queue().expanded += used;
        pause
    }
}

/// The rest of an iteration that one thread has begun.
pub(super) struct Handover<'a> {
    /// The starts that are not opened yet.
    pub(super) starts: &'a [usize],
    pub(super) bound: u64,
    pub(super) threads: usize,
    /// Soon after this many further expansions, the iteration fails with [`Limit::Expanded`].
    pub(super) allowance: Option<u64>,
    pub(super) prunes_by_depth: bool,
    /// The memory of one state that is kept for a subtree.
    pub(super) state_bytes: usize,
    pub(super) bfs_schedule: &'a mut BfsSchedule,
    pub(super) findings: &'a mut SubtreeResult,
}

/// Finishes an iteration on the plan's threads, and adds to its findings. Returns whether the
/// background BFS has seen the whole space.
pub(super) fn share(
    rest: Handover<'_>,
    search: &mut dyn SubtreeSearch,
    plan: &ThreadPlan<'_>,
    budget: &mut Budget<'_>,
) -> Result<bool, Limit> {
    let Handover { bound, threads, allowance, prunes_by_depth, bfs_schedule, findings, .. } = rest;
    let mut queue = WorkQueue { starts: rest.starts, ..WorkQueue::default() };
    queue.add(search.split(usize::MAX, budget));
    let sharing = SharedIteration {
        queue: Mutex::new(queue),
        has_changed: Condvar::new(),
        stop: StopFlag::new(budget),
        bound,
        threads: threads as u64,
        searched: bfs_schedule.searched,
        max_queue_bytes: max_queue_bytes(budget),
        state_bytes: rest.state_bytes,
    };

    let helpers = threads - usize::from(plan.answer_goal_requests.is_none());
    // The background BFS may take half of the memory, as it does beside one thread.
    let divisor = if search.pruning().has_background_bfs() { 4 } else { 2 };
    let allotment = budget.allot(helpers, budget.bytes_left() / divisor);
    let help = || {
        let mut budget = allotment.budget();
        (plan.with_worker_search)(&sharing.stop, &mut |search| {
            if prunes_by_depth {
                search.pruning().prune_by_depth(&mut budget);
            }
            let worked = sharing.work(search, true, &mut budget, &mut |_, _| Ok(()));
            worked.unwrap_or_else(|limit| sharing.stop.set(limit));
        });
        allotment.close(&budget);
    };

    let mut queue_bytes = 0;
    let mut between_slices = |search: &mut dyn SubtreeSearch, budget: &mut Budget<'_>| {
        let queue = sharing.queue();
        budget.set_expanded_elsewhere(queue.expanded);
        if allowance.is_some_and(|most| queue.expanded >= most) && !queue.is_finished() {
            return Err(Limit::Expanded);
        }
        let root_bytes = queue.waiting.len() * sharing.state_bytes;
        budget.grow_reservation(&mut queue_bytes, queue.bytes(sharing.state_bytes) + root_bytes)?;
        let due = bfs_schedule.due(queue.expanded_in_order());
        drop(queue);
        if let Some(work) = due
            && search.pruning().advance_bfs(work, budget)?.is_some()
        {
            sharing.queue().is_abandoned = true;
        }
        Ok(())
    };
    let mut lead = |helpers: usize| {
        let mut run = || {
            while let Some(answer) = plan.answer_goal_requests
                && allotment.closed() < helpers
                && !sharing.stop.is_raised()
            {
                answer();
                between_slices(search, budget)?;
                budget.poll()?;
            }
            sharing.work(search, false, budget, &mut between_slices)
        };
        run().unwrap_or_else(|limit| sharing.stop.set(limit));
    };
    fork(helpers, &sharing.stop, &mut lead, &help);
    budget.take_back(&allotment);
    budget.release(queue_bytes);
    budget.set_expanded_elsewhere(0);

    let queue = sharing.queue.into_inner().unwrap_or_else(PoisonError::into_inner);
    findings.merge(queue.merged);
    // These are left only after a stop, or past the goal.
    for (_, status) in queue.taken {
        if let (SubtreeStatus::Done(later), None) = (status, &findings.goal) {
            findings.merge(*later);
        }
    }
    sharing.stop.into_result().map(|()| queue.is_abandoned)
}
