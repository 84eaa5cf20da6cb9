//! How much memory the system allows this process, and how much of it is in use.
//!
//! An allocation seldom fails when memory runs out: in a container the kernel kills the process.
//! And where one does fail, as under `ulimit -v`, it may be inside a `clone`, which aborts. So a run
//! has to stop by itself before then.

use super::cgroup::Group;
use super::os::{self, Ulimits};
use crate::Limits;
use crate::engine::clock::Instant;
use std::hint::black_box;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

/// A container can be resized while it runs, so its limits are read again after this time. Reading
/// them takes as long as a search of a thousand states.
const REREAD_AFTER: Duration = Duration::from_secs(1);

/// The default memory limit as it was last worked out, or 0 before that.
static DEFAULT_LIMIT: AtomicU64 = AtomicU64::new(0);

impl Limits {
    /// Returns the memory limit in bytes: the one that was set, or else the default on this system.
    ///
    /// ```
    /// use searchspace::Limits;
    ///
    /// assert!(Limits::new().max_bytes() <= Limits::DEFAULT_MEMORY);
    /// assert_eq!(Limits::new().memory(1 << 40).max_bytes(), 1 << 40);
    /// ```
    pub fn max_bytes(&self) -> u64 {
        self.max_bytes_at(Instant::now())
    }

    /// Returns the memory limit for a caller that has just read the clock.
    pub(crate) fn max_bytes_at(&self, now: Instant) -> u64 {
        self.memory.unwrap_or_else(|| Self::DEFAULT_MEMORY.min(default_limit(now)))
    }
}

/// Returns three quarters of the memory that the process may have. It mostly takes no lock, since
/// every search asks.
fn default_limit(now: Instant) -> u64 {
    static FIRST_CALL: OnceLock<Instant> = OnceLock::new();
    static VALID_UNTIL_SECOND: AtomicU64 = AtomicU64::new(0);
    let second = (now - *FIRST_CALL.get_or_init(|| now)).as_secs();
    if second >= VALID_UNTIL_SECOND.load(Relaxed) || DEFAULT_LIMIT.load(Relaxed) == 0 {
        let Ulimits { address_space, data } = Ulimits::now();
        let groups = limited_groups();
        let limits = groups.iter().map(|group| group.limit).chain([address_space, data]);
        DEFAULT_LIMIT.store(limits.fold(os::physical_memory(), u64::min) / 4 * 3, Relaxed);
        VALID_UNTIL_SECOND.store(second + REREAD_AFTER.as_secs(), Relaxed);
    }
    DEFAULT_LIMIT.load(Relaxed)
}

/// Returns three quarters of the memory that the process may have, without reading the clock.
pub(super) fn last_default_limit() -> u64 {
    match DEFAULT_LIMIT.load(Relaxed) {
        0 => default_limit(Instant::now()),
        limit => limit,
    }
}

/// Returns the control groups that give this process less than the machine has.
fn limited_groups() -> Arc<[Group]> {
    static KNOWN: Mutex<Option<(Instant, Arc<[Group]>)>> = Mutex::new(None);
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    known.take_if(|(read_at, _)| read_at.elapsed() >= REREAD_AFTER);
    let list = || (Instant::now(), Group::limited_below(os::physical_memory(), &read).into());
    known.get_or_insert_with(list).1.clone()
}

/// Reads one of Linux's files about the process. Miri would abort on it.
fn read(path: &Path) -> Option<String> {
    use std::io::Read;
    if !cfg!(all(target_os = "linux", not(miri))) {
        return None;
    }
    // These files report no size, and the kernel writes one anew for each call that reads a part.
    let mut text = String::with_capacity(4 << 10);
    std::fs::File::open(path).ok()?.read_to_string(&mut text).ok()?;
    Some(text)
}

/// The memory that the whole process uses, in bytes.
#[derive(Clone, Copy)]
pub(super) struct Usage {
    /// The pages of the heap and the stacks that have been touched, even if they are swapped out.
    pub(super) private_bytes: u64,
    /// What is in memory, without the pages of files, which the system can take back.
    resident: u64,
    /// What `ulimit -v` counts.
    address_space: u64,
    /// What `ulimit -d` counts: the mappings that are private and writable.
    data: u64,
}

impl Usage {
    /// Reads the usage, in some ten microseconds. `None` on any system but Linux.
    pub(super) fn now() -> Option<Self> {
        Self::parse(&read("/proc/self/status".as_ref())?)
    }

    fn parse(status: &str) -> Option<Self> {
        let status = &status[status.find("\nVm")?..];
        let bytes = |name: &str| {
            let kib = status.split_once(name)?.1.split_whitespace().next()?;
            Some(kib.parse::<u64>().ok()? << 10)
        };
        // Some sandboxes report only the sum of the three kinds of resident pages.
        let anonymous = bytes("RssAnon:").or_else(|| bytes("VmRSS:"))?;
        Some(Self {
            private_bytes: anonymous + bytes("VmSwap:").unwrap_or(0),
            resident: anonymous + bytes("RssShmem:").unwrap_or(0),
            address_space: bytes("VmSize:")?,
            data: bytes("VmData:")?,
        })
    }

    /// Returns the bytes that a run which has `held` some can still take. If the system has fewer
    /// than are `needed`, it also counts memory that earlier work has left with the allocator.
    pub(super) fn room_for(self, needed: u64, held: u64) -> u64 {
        // Some memory is kept for ending the run. A small run needs little for that.
        let left = |limit: u64, used| {
            let kept = (limit / 16).min(held.max(needed).max(1 << 20).saturating_mul(16));
            (limit - kept).saturating_sub(used)
        };
        let in_memory = limited_groups()
            .iter()
            .map(|group| left(group.limit, group.used(&read).max(self.resident)))
            .fold(left(os::physical_memory(), self.resident), u64::min);
        let ulimits = Ulimits::now();
        let room = in_memory
            .min(left(ulimits.address_space, self.address_space))
            .min(left(ulimits.data, self.data));
        // A small block is always at hand, and would show nothing.
        let block = needed.max(held / 32).max(1 << 20);
        if room < needed && self.is_at_hand(block, in_memory < needed) { block } else { room }
    }

    /// Returns whether the allocator has a free block of `bytes` that the process has mapped
    /// already, and whose pages are in memory if they `must_be_resident`.
    fn is_at_hand(self, bytes: u64, must_be_resident: bool) -> bool {
        /// The process grows by at most about twice this much during the test.
        const PIECE_BYTES: usize = 256 << 10;
        let has_not_grown = || {
            Self::now().is_some_and(|now| {
                now.address_space <= self.address_space
                    && now.data <= self.data
                    && (!must_be_resident || now.resident <= self.resident + PIECE_BYTES as u64)
            })
        };
        let mut block = Vec::<u8>::new();
        let is_mapped = usize::try_from(bytes).is_ok_and(|it| block.try_reserve_exact(it).is_ok());
        let mut pieces = black_box(&mut block).spare_capacity_mut().chunks_mut(PIECE_BYTES);
        is_mapped
            && has_not_grown()
            && (!must_be_resident
                || pieces.all(|piece| {
                    piece.iter_mut().step_by(os::PAGE_BYTES).for_each(|byte| _ = byte.write(1));
                    black_box(piece);
                    has_not_grown()
                }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shared_memory_counts_and_the_pages_of_files_do_not() {
        let status = "Name:\tVmSize: 1\nVmSize:\t 9000 kB\nVmRSS:\t 700 kB\nRssAnon:\t 100 kB\n\
            RssFile:\t 200 kB\nRssShmem:\t 400 kB\nVmData:\t 800 kB\nVmSwap:\t 10 kB\n";
        let Usage { private_bytes, resident, address_space, data } = Usage::parse(status).unwrap();
        let kib = [private_bytes, resident, address_space, data].map(|bytes| bytes >> 10);
        assert_eq!(kib, [110, 500, 9000, 800]);
    }

    #[test]
    #[cfg(all(target_os = "linux", not(miri)))]
    fn a_run_may_take_less_than_the_machine_has() {
        let text = std::fs::read_to_string("/proc/meminfo").unwrap();
        let kib: u64 = text.split_whitespace().nth(1).unwrap().parse().unwrap();
        assert!((1..kib << 10).contains(&last_default_limit()));
        assert!((1..kib << 10).contains(&Usage::now().unwrap().room_for(1, 0)));
    }
}
