//! The memory limits of a container, from Linux's control groups.

use std::path::{Path, PathBuf};

/// Returns the text of a file of the system.
pub(super) type Read<'a> = &'a dyn Fn(&Path) -> Option<String>;

/// The names that one version of control groups gives to its files and figures.
struct Version {
    root: &'static str,
    /// At `memory.high` the kernel kills nothing, but it slows the group to a crawl.
    limits: &'static [&'static str],
    usage: &'static str,
    /// The lines of `memory.stat` for the caches that the kernel empties when memory is short.
    caches: &'static [&'static str],
}

const VERSION_1: Version = Version {
    root: "/sys/fs/cgroup/memory",
    limits: &["memory.limit_in_bytes"],
    usage: "memory.usage_in_bytes",
    caches: &["total_active_file", "total_inactive_file"],
};

const VERSION_2: Version = Version {
    root: "/sys/fs/cgroup",
    limits: &["memory.max", "memory.high"],
    usage: "memory.current",
    caches: &["active_file", "inactive_file", "slab_reclaimable"],
};

/// A group of processes that share a memory limit.
pub(super) struct Group {
    pub(super) limit: u64,
    folder: PathBuf,
    version: &'static Version,
}

fn number(path: &Path, read: Read<'_>) -> Option<u64> {
    read(path)?.trim().parse().ok()
}

impl Group {
    /// Lists the groups that this process is in, with their ancestors, whose limit is below `most`.
    pub(super) fn limited_below(most: u64, read: Read<'_>) -> Vec<Self> {
        let mut groups = Vec::new();
        for line in read("/proc/self/cgroup".as_ref()).unwrap_or_default().lines() {
            let mut fields = line.splitn(3, ':').skip(1);
            let version = match fields.next() {
                Some("") => &VERSION_2,
                Some(controllers) if controllers.split(',').any(|it| it == "memory") => &VERSION_1,
                _ => continue,
            };
            // A container may see its own group as the root, whatever path the list gives.
            for path in Path::new(fields.next().unwrap_or("").trim_start_matches('/')).ancestors() {
                let folder = Path::new(version.root).join(path);
                let limits = version.limits.iter().filter_map(|it| number(&folder.join(it), read));
                if let Some(limit) = limits.min().filter(|&limit| limit < most) {
                    groups.push(Self { limit, folder, version });
                }
            }
        }
        groups
    }

    /// Returns the bytes that all processes of the group use, and that the kernel cannot take back.
    pub(super) fn used(&self, read: Read<'_>) -> u64 {
        let all = number(&self.folder.join(self.version.usage), read).unwrap_or(0);
        if all < self.limit / 2 {
            // The caches take longer to read, and make no difference yet.
            return all;
        }
        let figures = read(&self.folder.join("memory.stat")).unwrap_or_default();
        let caches = figures.lines().filter_map(|line| {
            let (name, bytes) = line.split_once(' ')?;
            self.version.caches.contains(&name).then(|| bytes.parse::<u64>().ok())?
        });
        all.saturating_sub(caches.sum())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the limit and the usage of each limited group.
    fn groups(list: &str, files: &[(&str, &str)]) -> Vec<(u64, u64)> {
        let read = |path: &Path| match path.strip_prefix("/sys/fs/cgroup") {
            Ok(path) => files.iter().find(|it| path == Path::new(it.0)).map(|it| it.1.to_owned()),
            Err(_) => Some(list.to_owned()),
        };
        Group::limited_below(9000, &read).iter().map(|it| (it.limit, it.used(&read))).collect()
    }

    #[test]
    fn each_group_on_the_way_to_the_root_has_its_limit_and_its_usage() {
        let files = [
            ("jobs/memory.max", "2000\n"),
            ("jobs/memory.current", "1900\n"),
            (
                "jobs/memory.stat",
                "anon 900\nfile 1000\nshmem 300\nactive_file 200\ninactive_file 500\n",
            ),
            ("jobs/one/memory.max", "max\n"),
            ("jobs/two/memory.max", "1000\n"),
            ("jobs/two/memory.high", "800\n"),
            ("jobs/two/memory.current", "100\n"),
        ];
        assert_eq!(groups("0::/jobs/one\n", &files), [(2000, 1200)]);
        assert_eq!(groups("0::/jobs/two\n", &files), [(800, 100), (2000, 1200)]);
        assert_eq!(groups("0::/other\n", &files), []);
        assert_eq!(groups("0::/\n", &[("memory.high", "500\n")]), [(500, 0)]);
    }

    #[test]
    fn the_first_version_is_read_too() {
        let files = [
            ("memory/memory.limit_in_bytes", "700\n"),
            ("memory/memory.usage_in_bytes", "600\n"),
            ("memory/memory.stat", "inactive_file 1\ntotal_inactive_file 50\n"),
            ("memory/docker/memory.limit_in_bytes", "9223372036854771712\n"),
        ];
        assert_eq!(groups("5:cpu:/a\n4:blkio,memory:/docker/a\n0::/\n", &files), [(700, 550)]);
        assert_eq!(groups("5:cpu:/a\n", &files), []);
    }
}
