//! Files that have no name until they are given one, and so vanish if their writer is killed.
//! Only Linux has them: see `O_TMPFILE` in open(2).

pub(super) use system::{create, link};

#[cfg(target_os = "linux")]
mod system {
    use nix::fcntl::{AT_FDCWD, AtFlags, OFlag};
    use std::fs::{File, OpenOptions};
    use std::io;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::OpenOptionsExt;
    use std::path::Path;

    /// Creates an unnamed file. `None` if the file system has no such files, or there is no `/proc`
    /// to name one through.
    pub(crate) fn create(folder: &Path, options: &OpenOptions) -> Option<File> {
        let file = options.clone().custom_flags(OFlag::O_TMPFILE.bits()).open(folder).ok()?;
        Path::new(&proc_path(&file)).exists().then_some(file)
    }

    /// Names a file from [`create`]. `fs::hard_link` would link the entry in `/proc` itself.
    pub(crate) fn link(file: &File, path: &Path) -> io::Result<()> {
        let from = proc_path(file);
        Ok(nix::unistd::linkat(AT_FDCWD, &*from, AT_FDCWD, path, AtFlags::AT_SYMLINK_FOLLOW)?)
    }

    fn proc_path(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::fs::{File, OpenOptions};
    use std::io;
    use std::path::Path;

    pub(crate) fn create(_: &Path, _: &OpenOptions) -> Option<File> {
        None
    }

    pub(crate) fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
