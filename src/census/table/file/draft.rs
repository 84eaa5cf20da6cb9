//! Replacing a file whole or not at all: a draft is written beside it, synced, and renamed over it.
//!
//! A killed writer cannot tidy up. So where the system allows, a draft has no name until it is
//! whole. Any draft is also locked before its first byte is written, and a lock ends with its
//! process, so the next save can tell an abandoned draft from one that is being written.

use super::{MAGIC, sync_and_close, sync_folder};
use std::fs::{self, DirEntry, File, Metadata, OpenOptions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

const PREFIX: &str = ".searchspace-";
const SUFFIX: &str = ".tmp";
/// The most symbolic links that are followed. Linux has the same limit.
const MAX_LINKS: usize = 40;
/// An empty draft may not be locked yet, so it counts as abandoned only after this time unchanged.
const STALE_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

/// What a save does with the drafts that killed writers have left in its folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Abandoned {
    Remove,
    /// Looking for them lists the whole folder, so a file that is saved often leaves them.
    Leave,
}

/// Gives the file that `path` leads to the contents that `write` makes.
pub(super) fn replace(
    path: &Path,
    abandoned: Abandoned,
    write: &mut dyn FnMut(&File) -> io::Result<()>,
) -> io::Result<()> {
    let (target, old) = follow_links(path)?;
    let folder = target.parent().filter(|folder| *folder != Path::new("")).unwrap_or(".".as_ref());
    let draft = Draft::new(folder, &options_for(old.as_ref()))?;
    // If locking fails, the file system has no locks. Then no other save removes this draft either.
    let _ = draft.file.lock();
    // The draft's time comes from the file system's clock, which on a network is not this machine's.
    if abandoned == Abandoned::Remove
        && let Ok(now) = draft.file.metadata().and_then(|draft| draft.modified())
    {
        remove_abandoned(folder, now);
    }
    write(&draft.file)?;
    if let Some(old) = old {
        copy_access(&old, &draft.file);
    }
    draft.publish(folder, &target)?;
    sync_folder(folder)
}

/// Creates a file in `folder` that has no name, and so disappears when it is closed.
pub(crate) fn nameless(folder: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).write(true);
    // Dropping a draft removes its name, if it has one.
    Draft::new(folder, &options)?.file.try_clone()
}

/// Returns where `path` leads, and any file there. `canonicalize` fails on a dangling link.
fn follow_links(path: &Path) -> io::Result<(PathBuf, Option<Metadata>)> {
    // The system follows the links first, since it may forbid following another user's link in a shared folder.
    let old = match fs::metadata(path) {
        Ok(old) if old.is_file() => Some(old),
        Ok(old) if old.is_dir() => return Err(ErrorKind::IsADirectory.into()),
        // Renaming would put a plain file in the place of a device or a pipe.
        Ok(_) => return Err(io::Error::new(ErrorKind::InvalidInput, "not a regular file")),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let mut target = path.to_owned();
    for _ in 0..=MAX_LINKS {
        if !target.is_symlink() {
            return Ok((target, old));
        }
        let link = fs::read_link(&target)?;
        target.pop();
        target.push(link);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// Chooses how to open a draft. It is private until it gets the old file's permissions.
#[cfg_attr(not(unix), allow(unused_variables))]
fn options_for(old: Option<&Metadata>) -> OpenOptions {
    let mut options = File::options();
    options.write(true);
    #[cfg(unix)]
    if old.is_some() {
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    options
}

/// Copies the owner and permissions, and ignores failures: only root can give a file away, and some file systems have no permissions.
fn copy_access(old: &Metadata, draft: &File) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(draft, None, Some(old.gid()));
        let _ = fchown(draft, Some(old.uid()), None);
    }
    let _ = draft.set_permissions(old.permissions());
}

/// A new file, which is removed if it is dropped before it is published.
struct Draft {
    file: File,
    path: Option<PathBuf>,
}

impl Draft {
    fn new(folder: &Path, options: &OpenOptions) -> io::Result<Self> {
        Self::unnamed(folder, options).map_or_else(|| Self::named(folder, options), Ok)
    }

    /// Creates a draft that vanishes if its writer is killed: see `O_TMPFILE` in open(2). `None` if
    /// the file system has no such files, or there is no `/proc` to name one through.
    #[cfg(target_os = "linux")]
    fn unnamed(folder: &Path, options: &OpenOptions) -> Option<Self> {
        use std::os::unix::fs::OpenOptionsExt;
        let flags = nix::fcntl::OFlag::O_TMPFILE.bits();
        let file = options.clone().custom_flags(flags).open(folder).ok()?;
        proc_path(&file).exists().then_some(Self { file, path: None })
    }

    #[cfg(not(target_os = "linux"))]
    fn unnamed(_: &Path, _: &OpenOptions) -> Option<Self> {
        None
    }

    fn named(folder: &Path, options: &OpenOptions) -> io::Result<Self> {
        let path = fresh_path(folder);
        let file = options.clone().create_new(true).open(&path)?;
        Ok(Self { file, path: Some(path) })
    }

    fn publish(mut self, folder: &Path, target: &Path) -> io::Result<()> {
        // Only a clone is closed, since the lock has to last until the rename.
        sync_and_close(self.file.try_clone()?)?;
        let path = self.path.clone().unwrap_or_else(|| fresh_path(folder));
        #[cfg(target_os = "linux")]
        if self.path.is_none() {
            // A link cannot replace a file, so the draft has a name for a moment. `fs::hard_link`
            // would link the entry in `/proc` itself.
            use nix::fcntl::{AT_FDCWD, AtFlags};
            let from = proc_path(&self.file);
            nix::unistd::linkat(AT_FDCWD, &from, AT_FDCWD, &path, AtFlags::AT_SYMLINK_FOLLOW)?;
            self.path = Some(path.clone());
        }
        fs::rename(path, target)?;
        self.path = None;
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if let Some(path) = &self.path {
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(target_os = "linux")]
fn proc_path(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file)).into()
}

/// Makes a random name, since process ids repeat among containers that share a folder.
fn fresh_path(folder: &Path) -> PathBuf {
    folder.join(format!("{PREFIX}{:016x}{SUFFIX}", RandomState::new().hash_one(())))
}

/// Removes the drafts of killed writers. An error here does not fail the save.
fn remove_abandoned(folder: &Path, now: SystemTime) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if is_abandoned(&entry, now).unwrap_or(false) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Returns whether this is a draft, by its name and by its first bytes, and its writer is gone.
fn is_abandoned(entry: &DirEntry, now: SystemTime) -> io::Result<bool> {
    let name = entry.file_name();
    let Some(id) = name.to_str().and_then(|name| name.strip_prefix(PREFIX)?.strip_suffix(SUFFIX))
    else {
        return Ok(false);
    };
    let is_ours = id.len() == 16 && id.bytes().all(|digit| digit.is_ascii_hexdigit());
    if !is_ours || !entry.file_type()?.is_file() {
        return Ok(false);
    }
    let file = File::open(entry.path())?;
    file.try_lock_shared()?;
    let mut head = Vec::new();
    (&file).take(MAGIC.len() as u64).read_to_end(&mut head)?;
    // An empty draft may be so new that its writer is yet to lock it.
    let was_locked = !head.is_empty();
    let is_stale =
        now.duration_since(file.metadata()?.modified()?).unwrap_or_default() > STALE_AFTER;
    Ok(MAGIC.starts_with(&head) && (was_locked || is_stale))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;

    /// Named drafts serve systems without unnamed files, so a save on Linux seldom makes one.
    #[test]
    fn a_named_draft_is_spared_while_it_lives_and_leaves_nothing() {
        let folder = fresh_path(&std::env::temp_dir());
        fs::create_dir(&folder).unwrap();
        let count = || fs::read_dir(&folder).unwrap().count();
        let named = || Draft::named(&folder, &options_for(None)).unwrap();
        drop(named());
        assert_eq!(count(), 0);

        let mut draft = named();
        draft.file.lock().unwrap();
        draft.file.write_all(&MAGIC).unwrap();
        let target = folder.join("table");
        replace(&target, Abandoned::Remove, &mut |_| Ok(())).unwrap();
        assert_eq!(count(), 2);
        draft.publish(&folder, &target).unwrap();
        assert!(
            replace(&target, Abandoned::Remove, &mut |_| Err(ErrorKind::StorageFull.into()))
                .is_err()
        );
        assert_eq!((count(), fs::read(&target).unwrap()), (1, MAGIC.to_vec()));
        fs::remove_dir_all(&folder).unwrap();
    }
}
