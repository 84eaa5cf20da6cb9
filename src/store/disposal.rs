//! Giving a gigabyte back to the system takes some 50 ms, which a run that is out of time or
//! cancelled does not have. Its large stores are freed on a thread of their own.

use crate::meter::{Meter, Watch};

const LARGE_BYTES: usize = 64 << 20;

/// Tells a store, as it is dropped, whether its caller is waiting for a prompt return.
#[derive(Default)]
pub(super) struct Disposal(Option<Box<Watch>>);

impl Disposal {
    /// Notes that the store has grown to `bytes`.
    pub(super) fn note(&mut self, bytes: usize, meter: &Meter<'_>) {
        if cfg!(feature = "rayon") && bytes >= LARGE_BYTES {
            self.0.get_or_insert_with(|| Box::new(meter.watch.clone()));
        }
    }

    /// If there is no time to free the store here, frees what `take` takes from it elsewhere.
    #[inline]
    pub(super) fn hand_over<T: Send + 'static>(&self, take: impl FnOnce() -> T) {
        if self.0.as_ref().is_some_and(|watch| watch.check().is_err()) {
            let memory = take();
            // If the system gives no thread, the closure is dropped here, with the memory.
            _ = std::thread::Builder::new().spawn(move || drop(memory));
        }
    }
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
        let (mut disposal, mut store) = (Disposal::default(), Some(Witness(sender)));
        disposal.note(bytes, &Meter::silent(&Limits::new().cancelled_by(&token)));
        if is_cancelled {
            token.cancel();
        }
        disposal.hand_over(|| store.take());
        drop(store);
        dropped_on.recv().unwrap() != thread::current().id()
    }

    #[test]
    fn only_a_large_store_of_a_stopped_run_is_freed_elsewhere() {
        assert_eq!(is_freed_elsewhere(LARGE_BYTES, true), cfg!(feature = "rayon"));
        assert!(!is_freed_elsewhere(LARGE_BYTES, false));
        assert!(!is_freed_elsewhere(LARGE_BYTES - 1, true));
    }
}
