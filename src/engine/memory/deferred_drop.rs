//! Freeing memory in the background. Giving a gigabyte back to the system takes some 50 ms, which a
//! run that is out of time or cancelled does not have.

use crate::engine::budget::{Budget, Deadline};

/// A smaller store than this is freed at once, which takes a few milliseconds.
const LARGE_BYTES: usize = 64 << 20;

/// A field by which a large store is freed in the background, once its run is out of time.
#[derive(Default)]
pub(crate) struct DeferredDrop(Option<Box<Deadline>>);

impl DeferredDrop {
    /// Notes that the store has grown to `bytes`.
    pub(crate) fn note(&mut self, bytes: usize, budget: &Budget<'_>) {
        if bytes >= LARGE_BYTES {
            self.0.get_or_insert_with(|| Box::new(budget.deadline().clone()));
        }
    }

    /// Frees the result of `take` on another thread, if the run is out of time or cancelled.
    #[inline]
    pub(crate) fn drop_in_background<T: Send + 'static>(&self, take: impl FnOnce() -> T) {
        if self.is_hurried() {
            drop_elsewhere(Box::new(take()));
        }
    }

    #[inline]
    fn is_hurried(&self) -> bool {
        self.0.as_ref().is_some_and(|deadline| deadline.check().is_err())
    }
}

/// Frees `memory` on a new thread.
#[cold]
fn drop_elsewhere(memory: Box<dyn Send>) {
    // If the system gives no thread, the closure is dropped here, with the memory.
    _ = std::thread::Builder::new().spawn(move || drop(memory));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{CancelToken, Limits};
    use std::sync::mpsc::{Sender, channel};
    use std::thread::{self, ThreadId};

    struct Witness(Sender<ThreadId>);

    impl Drop for Witness {
        fn drop(&mut self) {
            self.0.send(thread::current().id()).unwrap();
        }
    }

    fn is_freed_elsewhere(bytes: usize, is_cancelled: bool) -> bool {
        let (token, (sender, dropped_on)) = (CancelToken::new(), channel());
        let (mut deferred_drop, mut store) = (DeferredDrop::default(), Some(Witness(sender)));
        deferred_drop.note(bytes, &Budget::silent(&Limits::new().cancelled_by(&token)));
        if is_cancelled {
            token.cancel();
        }
        deferred_drop.drop_in_background(|| store.take());
        drop(store);
        dropped_on.recv().unwrap() != thread::current().id()
    }

    #[test]
    fn only_a_large_store_of_a_stopped_run_is_freed_elsewhere() {
        assert!(is_freed_elsewhere(LARGE_BYTES, true));
        assert!(!is_freed_elsewhere(LARGE_BYTES, false));
        assert!(!is_freed_elsewhere(LARGE_BYTES - 1, true));
    }
}
