//! The files of a census on disk: a manifest, and a file for each part that has states.
//!
//! The folder is a checkpoint. A run writes and syncs its parts first, and then replaces the
//! manifest. So at every moment the manifest describes layers that are whole and on the disk.

use super::error::{ExternalError, Failure};
use super::ledger::Ledger;
use super::lock::FolderLock;
use super::peers::Peers;
use crate::FileError;
use crate::census::table::file::{self, Abandoned, Reader};
use crate::engine::budget::Budget;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

const MANIFEST: &str = "searchspace-census";
const PART_PREFIX: &str = "searchspace-part-";

pub(crate) struct Folder {
    path: PathBuf,
    /// The text that names the space and the starts.
    subject: Arc<str>,
    /// Whether this run has written a manifest.
    has_saved: AtomicBool,
    #[cfg(test)]
    faults: Arc<super::faults::Faults>,
}

/// Returns how many files this process may have open.
pub(crate) fn max_open_files() -> usize {
    #[cfg(unix)]
    if let Ok((files, _)) =
        nix::sys::resource::getrlimit(nix::sys::resource::Resource::RLIMIT_NOFILE)
    {
        return files.try_into().unwrap_or(usize::MAX);
    }
    usize::MAX
}

impl Folder {
    pub(crate) fn new(path: &Path, subject: Arc<str>) -> Self {
        Self {
            path: path.to_owned(),
            subject,
            has_saved: false.into(),
            #[cfg(test)]
            faults: super::faults::current(),
        }
    }

    /// Makes one change to the folder, at `path`. All changes pass through here, so that a test can
    /// make each of them fail.
    pub(crate) fn change<T, E: Into<FileError>>(
        &self,
        path: &Path,
        make: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, Failure> {
        #[cfg(test)]
        self.faults.strike(path).map_err(Failure::at(path))?;
        make().map_err(Failure::at(path))
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Creates a file in the folder that has no name, and so ends with the run.
    pub(super) fn nameless_file(&self) -> io::Result<File> {
        file::nameless(&self.path)
    }

    pub(super) fn has_manifest(&self) -> bool {
        self.path.join(MANIFEST).exists()
    }

    /// Returns the failure for a manifest that cannot be used, for this `cause`.
    pub(crate) fn refusal(&self, cause: FileError) -> Failure {
        Failure::at(&self.path.join(MANIFEST))(cause)
    }

    /// Reads the manifest. Returns `None` if no census has begun here.
    pub(crate) fn read_manifest(&self) -> Result<Option<Ledger>, Failure> {
        let read = || {
            let mut reader = Reader::open(&self.path.join(MANIFEST), &self.subject)?;
            let len = usize::try_from(reader.bytes_left() / 8).map_err(|_| FileError::Damaged)?;
            let words = bytemuck::allocation::try_zeroed_vec(len);
            let mut words = words.map_err(|()| crate::Limit::Memory)?;
            reader.fill(&mut words, &mut Budget::unlimited())?;
            reader.finish()?;
            Ledger::from_words(words)
        };
        match read() {
            Err(FileError::Io(error)) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(|cause| self.refusal(cause)),
        }
    }

    /// Locks the folder for all processes, and reads its manifest if it has one. If the lock is
    /// dropped before [`take_over`](Self::take_over), the folder is left as it was.
    pub(crate) fn enter(&self, peers: &Peers<'_>) -> Result<(FolderLock, Option<Ledger>), Failure> {
        let lock = if peers.rank() == 0 {
            // Another census's folder is refused as such, even if it is in use or cannot be written.
            self.read_manifest()?;
            peers.agree(FolderLock::for_first(&self.path, peers.size() > 1))?
        } else {
            peers.meet()?;
            FolderLock::for_other(&self.path)?
        };
        let found = self.read_manifest()?;
        if !peers.are_alike(found.as_ref().map_or(0, Ledger::checksum))? {
            return Err(ExternalError::NOT_SHARED.into());
        }
        Ok((lock, found))
    }

    /// Waits until all processes have found the folder sound, and then makes it match `ledger`.
    pub(crate) fn take_over(
        &self,
        lock: &mut FolderLock,
        ledger: &Ledger,
        peers: &Peers<'_>,
    ) -> Result<(), Failure> {
        peers.meet()?;
        if peers.rank() == 0 && self.has_manifest() {
            self.remove_strays(ledger)?;
        } else if peers.rank() == 0 {
            if !self.part_files()?.is_empty() {
                let message = "it is missing, but parts of a census are there";
                return Err(self.refusal(io::Error::new(ErrorKind::NotFound, message).into()));
            }
            self.write_manifest(ledger)?;
        }
        lock.keep();
        peers.meet()
    }

    /// Makes `ledger` the folder's manifest, once each process has synced its parts.
    ///
    /// It calls `keep_parts` just before. From then on the manifest may name the new parts, even if
    /// writing it seems to fail, so the caller must not delete them.
    pub(crate) fn publish(
        &self,
        ledger: &Ledger,
        peers: &Peers<'_>,
        keep_parts: impl FnOnce(),
    ) -> Result<(), Failure> {
        self.change(&self.path, || file::sync_folder(&self.path))?;
        peers.meet()?;
        keep_parts();
        if peers.rank() == 0 {
            self.write_manifest(ledger)?;
        }
        peers.meet()
    }

    fn write_manifest(&self, ledger: &Ledger) -> Result<(), Failure> {
        let path = self.path.join(MANIFEST);
        let has_saved = self.has_saved.swap(true, Relaxed);
        let abandoned = if has_saved { Abandoned::Leave } else { Abandoned::Remove };
        let save = |words: &[&[u64]]| file::save_with(&path, &self.subject, words, abandoned);
        self.change(&path, || ledger.with_words(save))?;
        // A save can also fail after its rename. This lets a test fail it there.
        self.change(&self.path, || io::Result::Ok(()))
    }

    pub(crate) fn part_path(&self, part: usize, depth: u64) -> PathBuf {
        self.path.join(format!("{PART_PREFIX}{part}-{depth}"))
    }

    /// Returns the part and the depth of each file that is named as a part.
    pub(super) fn part_files(&self) -> Result<Vec<(usize, u64)>, Failure> {
        let parse = |path: &Path| {
            let (part, depth) =
                path.file_name()?.to_str()?.strip_prefix(PART_PREFIX)?.split_once('-')?;
            let (part, depth) = (part.parse().ok()?, depth.parse().ok()?);
            (self.part_path(part, depth) == path && path.is_file()).then_some((part, depth))
        };
        let entries = fs::read_dir(&self.path).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let entries = entries.map_err(Failure::at(&self.path))?;
        Ok(entries.iter().filter_map(|entry| parse(&entry.path())).collect())
    }

    /// Waits until a part is on the disk, and closes `file`, the handle that wrote it.
    pub(crate) fn sync_part(&self, path: &Path, file: File) -> Result<(), Failure> {
        self.change(path, || file::sync_and_close(file))
    }

    pub(crate) fn remove(&self, path: &Path) -> Result<(), Failure> {
        self.change(path, || fs::remove_file(path))
    }

    /// Removes the parts that `ledger` does not name. A killed run has left them.
    fn remove_strays(&self, ledger: &Ledger) -> Result<(), Failure> {
        for (part, depth) in self.part_files()? {
            let record = ledger.parts.get(part);
            if record.is_none_or(|record| record.states == 0 || record.depth != depth) {
                self.remove(&self.part_path(part, depth))?;
            }
        }
        Ok(())
    }
}
