//! Shares jobs among threads. The calling thread is one of them, and alone reports progress.

use crate::Limit;
use crate::meter::{Meter, Watch};
use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

const MAX_THREADS: usize = 256;

pub(crate) struct Workers {
    threads: usize,
    /// A pool of our own, started on first use: the global one may be full of our callers.
    #[cfg(feature = "rayon")]
    pool: OnceLock<Option<rayon::ThreadPool>>,
}

/// Lets a long job ask whether to go on.
pub(crate) struct Halt {
    watch: Watch,
    limit: OnceLock<Limit>,
    panicked: AtomicBool,
}

impl Halt {
    pub(crate) fn new(meter: &Meter<'_>) -> Self {
        Self { watch: meter.watch.clone(), limit: OnceLock::new(), panicked: false.into() }
    }

    pub(crate) fn into_result(self) -> Result<(), Limit> {
        self.limit.into_inner().map_or(Ok(()), Err)
    }

    pub(crate) fn is_set(&self) -> bool {
        if let Err(limit) = self.watch.check() {
            self.set(limit);
        }
        self.limit.get().is_some() || self.panicked.load(Ordering::Relaxed)
    }

    pub(crate) fn set(&self, limit: Limit) {
        self.limit.get_or_init(|| limit);
    }
}

/// Stops the other threads if this one unwinds before the guard is forgotten.
struct HaltOnPanic<'a>(&'a Halt);

impl Drop for HaltOnPanic<'_> {
    fn drop(&mut self) {
        self.0.panicked.store(true, Ordering::Relaxed);
    }
}

impl Workers {
    /// `threads` of them; 0 means one for each core.
    pub(crate) fn new(threads: usize) -> Self {
        static CORES: OnceLock<usize> = OnceLock::new();
        let threads = match threads {
            _ if cfg!(not(feature = "rayon")) => 1,
            0 => *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from)),
            threads => threads,
        };
        Self {
            threads: threads.min(MAX_THREADS),
            #[cfg(feature = "rayon")]
            pool: OnceLock::new(),
        }
    }

    pub(crate) fn threads(&self) -> usize {
        self.threads
    }

    /// Does every job, handing them out in order, unless a limit steps in.
    pub(crate) fn share<Job>(
        &self,
        meter: &mut Meter<'_>,
        jobs: impl Iterator<Item = Job> + Send,
        work: impl Fn(Job, &Halt) + Sync,
    ) -> Result<(), Limit> {
        self.share_long(meter, jobs, |job, halt, _| work(job, halt))
    }

    /// As `share`, for jobs so long that progress is due within them. A job calls its third argument
    /// with the states that it has expanded since the last call, which count for progress only.
    pub(crate) fn share_long<Job>(
        &self,
        meter: &mut Meter<'_>,
        jobs: impl Iterator<Item = Job> + Send,
        work: impl Fn(Job, &Halt, &dyn Fn(u64)) + Sync,
    ) -> Result<(), Limit> {
        let halt = Halt::new(meter);
        let is_single = jobs.size_hint().1.is_some_and(|jobs| jobs <= 1);
        let (jobs, expanded) = (Mutex::new(jobs), AtomicU64::new(0));
        let drain = |note: &dyn Fn(u64)| {
            let guard = HaltOnPanic(&halt);
            while !halt.is_set() {
                let job = jobs.lock().unwrap_or_else(PoisonError::into_inner).next();
                let Some(job) = job else { break };
                work(job, &halt, note);
                note(0);
            }
            std::mem::forget(guard);
        };
        let add = |more| expanded.fetch_add(more, Ordering::Relaxed) + more;
        let meter = RefCell::new(meter);
        let mut lead = || {
            drain(&|more| {
                let (mut meter, unbooked) = (meter.borrow_mut(), add(more));
                meter.stats.expanded += unbooked;
                meter.poll().unwrap_or_else(|limit| halt.set(limit));
                meter.stats.expanded -= unbooked;
            })
        };
        if is_single || self.threads == 1 {
            lead();
        } else {
            self.fork(&mut lead, &|| drain(&|more| _ = add(more)));
        }
        halt.into_result()
    }

    #[cfg(feature = "rayon")]
    fn fork(&self, lead: &mut dyn FnMut(), help: &(dyn Fn() + Sync)) {
        let build = || rayon::ThreadPoolBuilder::new().num_threads(self.threads - 1).build().ok();
        match self.pool.get_or_init(build) {
            Some(pool) => pool.in_place_scope(|scope| {
                for _ in 1..self.threads {
                    scope.spawn(|_| help());
                }
                lead();
            }),
            // The system gave us no threads; the answer is the same without them.
            None => lead(),
        }
    }

    #[cfg(not(feature = "rayon"))]
    fn fork(&self, lead: &mut dyn FnMut(), _: &(dyn Fn() + Sync)) {
        lead();
    }
}
