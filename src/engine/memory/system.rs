//! How much memory the system allows this process, and how much of it is in use.
//!
//! An allocation seldom fails when memory runs out: in a container the kernel kills the process.
//! And where one does fail, as under `ulimit -v`, it may be inside a `clone`, which aborts. So a run
//! has to stop by itself before then.

use super::os;
use crate::Limits;
use std::path::Path;
use std::sync::OnceLock;

impl Limits {
    /// Returns the memory limit in bytes: the one that was set, or else the default on this system.
    ///
    /// ```
    /// use searchspace::Limits;
    ///
    /// assert!(Limits::new().max_bytes() <= Limits::DEFAULT_MEMORY);
    /// assert_eq!(Limits::new().memory(1 << 40).max_bytes(), 1 << 40);
    /// ```
    #[inline]
    pub fn max_bytes(&self) -> u64 {
        self.memory.unwrap_or_else(|| Self::DEFAULT_MEMORY.min(memory_allowed()))
    }
}

/// Returns the bytes that a run may take by default: three quarters of what the process may have.
pub(crate) fn memory_allowed() -> u64 {
    static ALLOWED: OnceLock<u64> = OnceLock::new();
    *ALLOWED.get_or_init(|| resident_ceiling().min(os::address_space_limit()) / 4 * 3)
}

/// Returns the most that the process can keep in memory: the machine's, or its container's.
fn resident_ceiling() -> u64 {
    static CEILING: OnceLock<u64> = OnceLock::new();
    *CEILING.get_or_init(|| {
        let groups = read("/proc/self/cgroup".as_ref()).unwrap_or_default();
        os::physical_memory().min(cgroup_limit(&groups, &read))
    })
}

fn read(path: &Path) -> Option<String> {
    cfg!(target_os = "linux").then(|| std::fs::read_to_string(path).ok())?
}

/// Returns the lowest memory limit of the control groups in `groups`, and of their ancestors.
fn cgroup_limit(groups: &str, read: &dyn Fn(&Path) -> Option<String>) -> u64 {
    let mut least = u64::MAX;
    for line in groups.lines() {
        let mut fields = line.splitn(3, ':').skip(1);
        let (root, file) = match fields.next() {
            Some("") => ("/sys/fs/cgroup", "memory.max"),
            Some(controllers) if controllers.split(',').any(|name| name == "memory") => {
                ("/sys/fs/cgroup/memory", "memory.limit_in_bytes")
            }
            _ => continue,
        };
        // A container may see its own group as the root, whatever path the list gives.
        for group in Path::new(fields.next().unwrap_or("").trim_start_matches('/')).ancestors() {
            let text = read(&Path::new(root).join(group).join(file));
            least = least.min(text.and_then(|text| text.trim().parse().ok()).unwrap_or(u64::MAX));
        }
    }
    least
}

/// The memory that the whole process uses, in bytes.
#[derive(Clone, Copy)]
pub(crate) struct Usage {
    /// Without the pages of files, which the system can take back.
    pub(crate) resident: u64,
    address_space: u64,
}

impl Usage {
    /// Reads the usage, in some ten microseconds. `None` on any system but Linux.
    pub(crate) fn now() -> Option<Self> {
        let text = read("/proc/self/statm".as_ref())?;
        let mut pages = text.split(' ').map(|field| field.parse::<u64>().ok());
        let (size, resident, of_files) = (pages.next()??, pages.next()??, pages.next()??);
        let page = os::page_bytes();
        Some(Self {
            resident: resident.saturating_sub(of_files) * page,
            address_space: size * page,
        })
    }

    /// Returns the bytes that the process can still take. A sixteenth is kept for ending the run.
    pub(crate) fn room(self) -> u64 {
        left(resident_ceiling(), self.resident)
            .min(left(os::address_space_limit(), self.address_space))
    }

    /// As `room`. If that is less than is `needed`, it also counts what the allocator keeps of the
    /// memory that earlier work has freed.
    pub(crate) fn room_for(self, needed: u64) -> u64 {
        if self.room() >= needed {
            return self.room();
        }
        os::release_free_memory();
        let before = Self::now().unwrap_or(self);
        // Address space in the middle of the heap cannot be given back, but it can be used again.
        // A small block is always at hand, and would show nothing.
        let len = usize::try_from(needed.max(before.address_space / 32)).unwrap_or(usize::MAX);
        let mut block = Vec::<u8>::new();
        let is_at_hand = block.try_reserve_exact(len).is_ok()
            && Self::now().is_some_and(|after| after.address_space <= before.address_space);
        std::hint::black_box(&mut block);
        let at_hand = if is_at_hand { needed } else { 0 };
        before.room().max(at_hand.min(left(resident_ceiling(), before.resident)))
    }
}

fn left(ceiling: u64, used: u64) -> u64 {
    (ceiling - ceiling / 16).saturating_sub(used)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit(groups: &str, files: &[(&str, &str)]) -> u64 {
        cgroup_limit(groups, &|path| {
            files.iter().find(|file| path == Path::new(file.0)).map(|file| file.1.to_owned())
        })
    }

    #[test]
    fn the_lowest_group_on_the_way_to_the_root_sets_the_limit() {
        let unified = [
            ("/sys/fs/cgroup/jobs/one/memory.max", "max\n"),
            ("/sys/fs/cgroup/jobs/memory.max", "2000\n"),
            ("/sys/fs/cgroup/jobs/two/memory.max", "1000\n"),
        ];
        assert_eq!(limit("0::/jobs/one\n", &unified), 2000);
        assert_eq!(limit("0::/jobs/two\n", &unified), 1000);
        assert_eq!(limit("0::/other\n", &unified), u64::MAX);
        assert_eq!(limit("0::/\n", &[("/sys/fs/cgroup/memory.max", "500\n")]), 500);

        let legacy = [("/sys/fs/cgroup/memory/memory.limit_in_bytes", "700\n")];
        assert_eq!(limit("5:cpu:/a\n4:blkio,memory:/docker/a\n0::/\n", &legacy), 700);
        assert_eq!(limit("5:cpu:/a\n", &legacy), u64::MAX);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_run_may_take_less_than_the_machine_has() {
        let text = std::fs::read_to_string("/proc/meminfo").unwrap();
        let kib: u64 = text.split_whitespace().nth(1).unwrap().parse().unwrap();
        assert!((1..kib << 10).contains(&memory_allowed()));
        assert!((1..kib << 10).contains(&Usage::now().unwrap().room()));
    }
}
