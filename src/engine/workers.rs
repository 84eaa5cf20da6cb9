//! Shares jobs among threads. The calling thread is one of them, and alone reports progress.

use super::budget::{Budget, Deadline, HasBudget};
use super::clock::Instant;
use super::helpers::{Helpers, SEAT, stack_bytes};
use super::sharing::{Sharing, Step};
use super::system::os::Ulimits;
use crate::{Error, Limit};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;

/// The most threads in one run.
const MAX_THREADS: usize = 256;
/// The address space that glibc sets aside for each thread that allocates.
const ARENA_BYTES: u64 = 64 << 20;

/// Gives a builder with a `threads` field its `threads` method.
///
/// For a user's `$space`, only that method has the `Sync` bounds. So it stores the function that
/// needs them, `$threaded`, in the builder's field `sweep`.
macro_rules! threads_method {
    ($($space:ident, $threaded:expr)?) => {
        /// Uses this many threads, up to 256. 0 means one for each core.
        #[must_use]
        pub fn threads(self, threads: usize) -> Self
        $(where $space: Sync, $space::State: Send + Sync)?
        {
            Self { threads, $(sweep: $threaded,)? ..self }
        }
    };
}
pub(crate) use threads_method;

/// The threads of one run.
pub(crate) struct Workers {
    /// 0 means one for each core.
    wanted: usize,
    /// Counting the cores takes tens of microseconds, which a small run never pays.
    allowed: OnceLock<usize>,
    is_alone: AtomicBool,
    /// Whether the run stores heap that its helpers have allocated.
    holds_helpers_heap: AtomicBool,
    /// `None` until work is shared, and while it is.
    helpers: Mutex<Option<Helpers>>,
    sharing: Mutex<Sharing>,
    /// Whether a helper has done a job since this was last cleared.
    was_helped: AtomicBool,
}

/// The flag by which a limit or a panic stops all the jobs of a run.
pub(crate) struct StopFlag {
    deadline: Deadline,
    limit: OnceLock<Limit>,
    panicked: AtomicBool,
}

impl StopFlag {
    pub(crate) fn new(budget: &Budget<'_>) -> Self {
        Self { deadline: budget.deadline().clone(), limit: OnceLock::new(), panicked: false.into() }
    }

    pub(crate) fn into_result(self) -> Result<(), Limit> {
        self.limit.into_inner().map_or(Ok(()), Err)
    }

    pub(crate) fn is_set(&self) -> bool {
        if let Err(limit) = self.deadline.check() {
            self.set(limit);
        }
        self.is_raised()
    }

    /// Returns whether some thread has set the flag. It checks neither the clock nor the token.
    pub(crate) fn is_raised(&self) -> bool {
        self.limit.get().is_some() || self.panicked.load(Ordering::Relaxed)
    }

    pub(crate) fn set(&self, limit: Limit) {
        self.limit.get_or_init(|| limit);
    }
}

/// A guard that stops the other threads if this one panics.
struct StopOnPanic<'a>(&'a StopFlag);

impl Drop for StopOnPanic<'_> {
    fn drop(&mut self) {
        self.0.panicked.store(true, Ordering::Relaxed);
    }
}

impl Workers {
    /// Allows this number of `threads`; 0 means one for each core.
    pub(crate) fn new(threads: usize) -> Self {
        let is_alone = (threads == 1).into();
        Self {
            wanted: threads,
            allowed: OnceLock::new(),
            is_alone,
            holds_helpers_heap: false.into(),
            helpers: None.into(),
            sharing: Mutex::default(),
            was_helped: false.into(),
        }
    }

    fn replace_helpers(&self, helpers: Option<Helpers>) -> Option<Helpers> {
        std::mem::replace(&mut self.helpers.lock().unwrap_or_else(PoisonError::into_inner), helpers)
    }

    /// Returns whether it is known, at no cost, that all work stays on the calling thread.
    pub(crate) fn is_alone(&self) -> bool {
        self.is_alone.load(Ordering::Relaxed)
    }

    pub(crate) fn threads(&self) -> usize {
        if self.is_alone() {
            return 1;
        }
        *self.allowed.get_or_init(|| {
            let wanted = match self.wanted {
                0 => thread::available_parallelism().map_or(1, usize::from),
                wanted => wanted,
            };
            // Under a `ulimit`, the helpers take at most half of what a default run leaves.
            let (Ulimits { address_space, data }, stack) = (Ulimits::now(), stack_bytes() as u64);
            let helpers = (address_space / (stack + ARENA_BYTES)).min(data / stack) / 8;
            (wanted.min(MAX_THREADS) as u64).min(helpers + 1) as usize
        })
    }

    fn sharing(&self) -> MutexGuard<'_, Sharing> {
        self.sharing.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns whether the run has found that threads do not pay at present.
    pub(crate) fn is_resting(&self, budget: &Budget<'_>) -> bool {
        let step = self.sharing().next_step(budget.stats().generated);
        !step.is_shared && !step.is_timed
    }

    /// Does one step of work that is large enough to share. `work` is told whether sharing
    /// [pays](super::sharing), and returns how many children it has made.
    pub(crate) fn share_if_it_pays(
        &self,
        budget: &mut Budget<'_>,
        work: impl FnOnce(Step, &mut Budget<'_>) -> Result<u64, Limit>,
    ) -> Result<(), Limit> {
        let generated = budget.stats().generated;
        let step = self.sharing().next_step(generated);
        let began = step.is_timed.then(Instant::now);
        self.was_helped.store(false, Ordering::Relaxed);
        let children = work(step, budget)?;
        if let Some(began) = began {
            let was_helped = self.was_helped.load(Ordering::Relaxed);
            self.sharing().record(step, (began.elapsed(), children), was_helped, generated);
        }
        Ok(())
    }

    /// Returns whether helpers may make more states that own heap.
    ///
    /// An allocator may keep a helper's memory for that thread, so a second attempt would take as
    /// much again. Such a run therefore never starts over. In place of that, it fills the last
    /// eighth of its memory just as one thread would.
    pub(crate) fn may_allocate_states(&self, budget: &Budget<'_>) -> bool {
        let has_room = budget.bytes_left() as u64 >= budget.max_bytes() / 8;
        self.holds_helpers_heap.fetch_or(has_room, Ordering::Relaxed);
        has_room
    }

    /// Returns whether a run that has ended with `result` is to start over on the calling thread.
    /// Threads take more memory than one does, and must not lose an answer that it would find.
    pub(crate) fn falls_back<T>(&self, result: &Result<T, Limit>) -> bool {
        let falls_back = matches!(result, Err(Limit::Memory))
            && !self.holds_helpers_heap.load(Ordering::Relaxed)
            && !self.is_alone.swap(true, Ordering::Relaxed);
        if falls_back {
            self.replace_helpers(None);
        }
        falls_back
    }

    /// Builds a table, and again on the calling thread if the threads run out of memory.
    pub(crate) fn build<T>(
        &self,
        budget: &mut Budget<'_>,
        mut build: impl FnMut(&mut Budget<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        budget.retry_on_fewer_threads(|budget| match build(budget) {
            Err(Error::Stopped(limit)) if self.falls_back(&Err::<(), _>(limit)) => None,
            result => Some(result),
        })
    }

    /// Does every job, handing them out in order, until a limit is reached.
    pub(crate) fn for_each_job<Job>(
        &self,
        budget: &mut Budget<'_>,
        jobs: impl Iterator<Item = Job> + Send,
        work: impl Fn(Job, &StopFlag) + Sync,
    ) -> Result<(), Limit> {
        let most_jobs = jobs.size_hint().1.unwrap_or(usize::MAX);
        let jobs = Mutex::new(jobs);
        self.repeat(budget, most_jobs, &|stop| {
            let job = jobs.lock().unwrap_or_else(PoisonError::into_inner).next();
            job.map(|job| work(job, stop)).is_some()
        })
    }

    /// Does every job, and gives each thread its own stretch of them to begin with. So over several
    /// calls a job mostly goes to the same thread, whose cache still holds its data.
    pub(crate) fn for_each_nearby<Job: Send>(
        &self,
        budget: &mut Budget<'_>,
        jobs: impl IntoIterator<Item = Job>,
        work: impl Fn(Job, &StopFlag) + Sync,
    ) -> Result<(), Limit> {
        let jobs = Mutex::new(Vec::from_iter(jobs.into_iter().map(Some)));
        let lock = || jobs.lock().unwrap_or_else(PoisonError::into_inner);
        let len = lock().len();
        self.repeat(budget, len, &|stop| {
            let own = SEAT.get() * len / self.threads();
            let job = {
                let mut jobs = lock();
                // Its own stretch, and then the others' from their ends.
                let (before, rest) = jobs.split_at_mut(own.min(len));
                let (own, after) = rest.split_at_mut(len.div_ceil(self.threads()).min(rest.len()));
                let others = before.iter_mut().rev().chain(after.iter_mut().rev());
                own.iter_mut().chain(others).find_map(Option::take)
            };
            job.map(|job| work(job, stop)).is_some()
        })
    }

    /// Calls `do_next_job` until it finds no job. It is not generic, so it is compiled once.
    fn repeat(
        &self,
        budget: &mut Budget<'_>,
        most_jobs: usize,
        do_next_job: &(dyn Fn(&StopFlag) -> bool + Sync),
    ) -> Result<(), Limit> {
        let stop = StopFlag::new(budget);
        let mut lead = |_| {
            while !stop.is_set() && do_next_job(&stop) {
                budget.poll().unwrap_or_else(|limit| stop.set(limit));
            }
        };
        if most_jobs <= 1 || self.threads() == 1 {
            lead(0);
        } else {
            let help = || {
                while !stop.is_set() && do_next_job(&stop) {
                    self.was_helped.store(true, Ordering::Relaxed);
                }
            };
            let mut helpers = self.replace_helpers(None).unwrap_or_default();
            fork_on(&mut helpers, self.threads().min(most_jobs) - 1, &stop, &mut lead, &help);
            self.replace_helpers(Some(helpers));
        }
        stop.into_result()
    }
}

/// Runs `lead` on this thread and `help` on each of `helpers` more that starts before `lead` ends.
/// A panic on any of them raises `stop`, and is passed on.
///
/// The system may give fewer threads, or none. `lead` is told how many there are.
pub(crate) fn fork(
    helpers: usize,
    stop: &StopFlag,
    lead: &mut dyn FnMut(usize),
    help: &(dyn Fn() + Sync),
) {
    fork_on(&mut Helpers::default(), helpers, stop, lead, help);
}

fn fork_on(
    helpers: &mut Helpers,
    wanted: usize,
    stop: &StopFlag,
    lead: &mut dyn FnMut(usize),
    help: &(dyn Fn() + Sync),
) {
    let guarded = |work: &mut dyn FnMut()| {
        let guard = StopOnPanic(stop);
        work();
        std::mem::forget(guard);
    };
    helpers.run(wanted, &mut |count| guarded(&mut || lead(count)), &|| guarded(&mut || help()));
}
