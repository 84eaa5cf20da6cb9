//! Syncs the parts that have been written on a thread of its own, while the next ones are pulled.

use super::error::Failure;
use super::folder::{Folder, UnsyncedPart};
use crate::runtime::budget::Budget;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// While it waits for the disk, a run looks at its limits this often.
const POLL_PERIOD: Duration = Duration::from_millis(1);
/// Parts that wait keep their files open. So many hold gigabytes, more than is worth queueing.
const MAX_WAITING: usize = 1024;

pub(super) struct Syncer {
    queue: Arc<Queue>,
    max_waiting: usize,
    thread: Option<JoinHandle<Result<(), Failure>>>,
}

struct Queue {
    folder: Arc<Folder>,
    parts: Mutex<VecDeque<UnsyncedPart>>,
}

impl Queue {
    fn parts(&self) -> MutexGuard<'_, VecDeque<UnsyncedPart>> {
        self.parts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Syncs parts until none is left, and calls `after_each` between them.
    fn drain(&self, mut after_each: impl FnMut() -> Result<(), Failure>) -> Result<(), Failure> {
        loop {
            let Some(part) = self.parts().pop_front() else { return Ok(()) };
            self.folder.sync_part(part)?;
            after_each()?;
        }
    }
}

/// Leaves most of the files that the process may open to the rest of the program.
fn max_waiting() -> usize {
    #[cfg(unix)]
    {
        use nix::sys::resource::{Resource, getrlimit};
        if let Ok((files, _)) = getrlimit(Resource::RLIMIT_NOFILE) {
            return MAX_WAITING.min((files / 4).try_into().unwrap_or(usize::MAX));
        }
    }
    MAX_WAITING
}

impl Syncer {
    pub(super) fn new(folder: Arc<Folder>) -> Self {
        let queue = Arc::new(Queue { folder, parts: Mutex::default() });
        Self { queue, max_waiting: max_waiting(), thread: None }
    }

    /// Queues a part, or syncs it here if too many are waiting.
    pub(super) fn add(&self, part: UnsyncedPart) -> Result<(), Failure> {
        let mut waiting = self.queue.parts();
        if waiting.len() < self.max_waiting {
            waiting.push_back(part);
            return Ok(());
        }
        drop(waiting);
        self.queue.folder.sync_part(part)
    }

    /// Has a thread work on the queue. If there is none to be had, that is left to `finish`.
    pub(super) fn start(&mut self) -> Result<(), Failure> {
        if self.thread.as_ref().is_some_and(JoinHandle::is_finished) {
            self.join()?;
        }
        if self.thread.is_none() {
            let queue = self.queue.clone();
            self.thread = thread::Builder::new().spawn(move || queue.drain(|| Ok(()))).ok();
        }
        Ok(())
    }

    /// Waits until every part that was added is on the disk.
    pub(super) fn finish(&mut self, budget: &mut Budget<'_>) -> Result<(), Failure> {
        self.queue.drain(|| Ok(budget.poll()?))?;
        while self.thread.as_ref().is_some_and(|thread| !thread.is_finished()) {
            budget.poll()?;
            thread::sleep(POLL_PERIOD);
        }
        self.join()
    }

    fn join(&mut self) -> Result<(), Failure> {
        let Some(thread) = self.thread.take() else { return Ok(()) };
        thread.join().unwrap_or_else(|payload| std::panic::resume_unwind(payload))
    }

    /// Closes the parts that are waiting, and syncs no more of them.
    pub(super) fn abandon(&self) {
        self.queue.parts().clear();
    }
}
