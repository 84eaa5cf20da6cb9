//! The threads that help the calling one. They live as long as their run, since starting a thread
//! takes longer than the work of a thin layer.
//!
//! They are the run's own. In a shared pool a waiting thread takes on other jobs, which may be the
//! caller's: those could deadlock on a lock that it holds, or start more searches than it has
//! memory for.

use super::system::os;
use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle, Thread};

/// The size of a helper's stack. It is twice what a main thread usually has, so that a callback
/// that runs there runs on a helper too. Pages that are never touched cost nothing.
const STACK_BYTES: usize = 16 << 20;
/// A waiting thread checks this many times before it sleeps. That takes about as long as waking it.
const LOOKS_BEFORE_SLEEP: usize = 512;

thread_local! {
    /// A helper's number, from 1 on. It is 0 on any other thread.
    pub(super) static SEAT: Cell<usize> = const { Cell::new(0) };
}

#[derive(Default)]
pub(super) struct Helpers {
    threads: Vec<JoinHandle<()>>,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    offer: Mutex<Offer>,
    /// Counts the offers, so that a helper can wait for the next without the lock.
    offers: AtomicUsize,
    /// How many helpers are inside the task.
    busy: AtomicUsize,
}

#[derive(Default)]
struct Offer {
    /// The work, and the thread that waits for it.
    task: Option<(&'static (dyn Fn() + Sync), Thread)>,
    is_last: bool,
    panic: Option<Box<dyn Any + Send>>,
    page_faults: u64,
}

pub(super) fn stack_bytes() -> usize {
    // The standard library reads this only for threads whose size is not given.
    let asked = std::env::var("RUST_MIN_STACK").ok().and_then(|bytes| bytes.parse().ok());
    STACK_BYTES.max(asked.unwrap_or(0))
}

fn wait_until(is_ready: impl Fn() -> bool) {
    let mut looks = 0..LOOKS_BEFORE_SLEEP;
    while !is_ready() {
        if looks.next().is_some() { thread::yield_now() } else { thread::park() }
    }
}

impl Shared {
    fn offer(&self) -> MutexGuard<'_, Offer> {
        self.offer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs on a helper: does each task that is offered, until the run ends.
    fn serve(&self, seat: usize) {
        SEAT.set(seat);
        let (mut seen, mut page_faults) = (0, 0);
        loop {
            wait_until(|| self.offers.load(Ordering::Relaxed) != seen);
            let offer = self.offer();
            seen = self.offers.load(Ordering::Relaxed);
            if offer.is_last {
                return;
            }
            let Some((task, caller)) = offer.task.clone() else { continue };
            self.busy.fetch_add(1, Ordering::Relaxed);
            drop(offer);
            let panic = catch_unwind(AssertUnwindSafe(task)).err();
            let before = std::mem::replace(&mut page_faults, os::own_page_faults());
            let mut offer = self.offer();
            offer.page_faults += page_faults - before;
            // Only one panic can be passed on, and dropping another might panic again.
            std::mem::forget(panic.and_then(|panic| offer.panic.replace(panic)));
            drop(offer);
            self.busy.fetch_sub(1, Ordering::Release);
            caller.unpark();
        }
    }
}

impl Helpers {
    /// Runs `lead` on this thread, and `help` on each helper that comes before `lead` ends. A panic
    /// in either is passed on.
    ///
    /// First it starts helpers until there are `wanted`, or the system gives no more. `lead` is told
    /// how many there are.
    pub(super) fn run(
        &mut self,
        wanted: usize,
        lead: &mut dyn FnMut(usize),
        help: &(dyn Fn() + Sync),
    ) {
        let start = |index| {
            let shared = self.shared.clone();
            thread::Builder::new()
                .stack_size(stack_bytes())
                .spawn(move || shared.serve(index + 1))
                .ok()
        };
        self.threads.extend((self.threads.len()..wanted).map_while(start));
        #[allow(unsafe_code, reason = "scoped threads cannot outlive one task")]
        // SAFETY: a helper takes the task and counts itself busy under one lock, and is done with
        // the task when it counts itself out. Below, with no unwinding in between, the task is
        // withdrawn under that lock, and every busy helper is waited for.
        let help = unsafe { std::mem::transmute::<&(dyn Fn() + Sync), &(dyn Fn() + Sync)>(help) };
        self.announce(|offer| offer.task = Some((help, thread::current())));
        let led = catch_unwind(AssertUnwindSafe(|| lead(self.threads.len())));
        self.shared.offer().task = None;
        wait_until(|| self.shared.busy.load(Ordering::Acquire) == 0);
        let offer = std::mem::take(&mut *self.shared.offer());
        os::adopt_page_faults(offer.page_faults);
        if let Some(panic) = led.err().or(offer.panic) {
            resume_unwind(panic);
        }
    }

    fn announce(&self, change: impl FnOnce(&mut Offer)) {
        let mut offer = self.shared.offer();
        change(&mut offer);
        self.shared.offers.fetch_add(1, Ordering::Relaxed);
        drop(offer);
        self.threads.iter().for_each(|helper| helper.thread().unpark());
    }
}

impl Drop for Helpers {
    fn drop(&mut self) {
        self.announce(|offer| offer.is_last = true);
        self.threads.drain(..).for_each(|helper| _ = helper.join());
    }
}
