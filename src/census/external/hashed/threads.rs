//! Gives each shard to a thread, while the calling thread watches the limits.

use crate::census::external::Failure;
use crate::engine::budget::Budget;
use crate::engine::workers::{StopFlag, fork};
use crate::{ExternalError, Limit};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;

/// The calling thread looks at the limits this often while it waits for the others.
const WAIT: Duration = Duration::from_millis(5);

/// A callback for about this number of states' worth of work. It fails if the work should end.
pub(super) type Tick<'t> = dyn FnMut(usize) -> Result<(), Limit> + 't;

/// Takes the bytes of a state and a buffer to work in, and emits the bytes of some states.
pub(crate) trait StateFn:
    Fn(&[u8], &mut Vec<u8>, &mut dyn FnMut(&[u8])) -> Result<(), ExternalError>
{
}

impl<F: Fn(&[u8], &mut Vec<u8>, &mut dyn FnMut(&[u8])) -> Result<(), ExternalError>> StateFn for F {}

/// A function that runs a user's code.
pub(crate) enum Function<'f> {
    /// Only the calling thread may call it.
    Local(Box<dyn StateFn + 'f>),
    Shared(Box<dyn StateFn + Sync + 'f>),
}

impl<'f> Function<'f> {
    pub(crate) fn local(
        function: impl Fn(&[u8], &mut Vec<u8>, &mut dyn FnMut(&[u8])) -> Result<(), ExternalError> + 'f,
    ) -> Self {
        Self::Local(Box::new(function))
    }

    pub(crate) fn shared<F>(function: F) -> Self
    where
        F: Fn(&[u8], &mut Vec<u8>, &mut dyn FnMut(&[u8])) -> Result<(), ExternalError> + Sync + 'f,
    {
        Self::Shared(Box::new(function))
    }
}

/// The threads for one step of a run.
#[derive(Clone, Copy)]
pub(super) struct Crew<'c> {
    pub(super) threads: usize,
    /// The states that all threads have expanded in this layer, for the reports of progress.
    pub(super) expanded: &'c AtomicU64,
}

impl Crew<'_> {
    /// Does `work` for each of `items`, on threads if `function` allows that.
    pub(super) fn each_with<T: Send>(
        self,
        function: &Function<'_>,
        mut items: impl ExactSizeIterator<Item = T> + Send,
        budget: &mut Budget<'_>,
        work: impl Fn(T, &dyn StateFn, &mut Tick<'_>) -> Result<(), Failure> + Sync,
    ) -> Result<(), Failure> {
        match function {
            Function::Shared(function) => {
                self.each(items, budget, |item, tick| work(item, &**function, tick))
            }
            Function::Local(function) => {
                items.try_for_each(|item| work(item, &**function, &mut |n| self.tick(n, budget)))
            }
        }
    }

    /// Does `work` for each of `items`. The first failure stops all threads.
    pub(super) fn each<T: Send>(
        self,
        mut items: impl ExactSizeIterator<Item = T> + Send,
        budget: &mut Budget<'_>,
        work: impl Fn(T, &mut Tick<'_>) -> Result<(), Failure> + Sync,
    ) -> Result<(), Failure> {
        let count = items.len();
        if self.threads.min(count) <= 1 {
            return items.try_for_each(|item| work(item, &mut |n| self.tick(n, budget)));
        }
        let items = Mutex::new(items);
        self.share(count, budget, &|tick| {
            let item = items.lock().unwrap_or_else(PoisonError::into_inner).next();
            item.map(|item| work(item, tick))
        })
    }

    /// Calls `do_next` on all threads, until it has done `count` items.
    fn share(
        self,
        count: usize,
        budget: &mut Budget<'_>,
        do_next: &(dyn Fn(&mut Tick<'_>) -> Option<Result<(), Failure>> + Sync),
    ) -> Result<(), Failure> {
        let (stop, failure) = (&StopFlag::new(budget), Mutex::new(None));
        let fail = |own: Failure| {
            failure.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(own);
            stop.set(Limit::Cancelled);
        };
        let (done, receipts) = mpsc::channel();
        let check = || if stop.is_raised() { Err(Limit::Cancelled) } else { Ok(()) };
        let serve = |tick: &mut Tick<'_>| {
            while let Some(result) = do_next(tick) {
                result.unwrap_or_else(fail);
                _ = done.send(());
            }
        };
        let mut lead = |_| {
            serve(&mut |work| check().and_then(|()| self.tick(work, budget)));
            let mut left = count;
            while left > 0 && !stop.is_raised() {
                match receipts.recv_timeout(WAIT) {
                    Ok(()) => left -= 1,
                    Err(_) => {
                        self.tick(usize::MAX, budget).unwrap_or_else(|limit| fail(limit.into()))
                    }
                }
            }
        };
        fork(self.threads.min(count) - 1, stop, &mut lead, &|| serve(&mut |_| check()));
        failure.into_inner().unwrap_or_else(PoisonError::into_inner).map_or(Ok(()), Err)
    }

    #[inline]
    fn tick(self, work: usize, budget: &mut Budget<'_>) -> Result<(), Limit> {
        if work > budget.work_before_poll() {
            budget.set_expanded_elsewhere(self.expanded.load(Relaxed));
        }
        budget.tick(work)
    }
}
