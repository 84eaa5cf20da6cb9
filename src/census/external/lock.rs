//! Keeps other runs out of a folder, for as long as any process of this one lives.
//!
//! The first process holds one file exclusively. The others share a second, which the next run
//! tests: they can outlive the first for a moment, and still be writing.

use super::error::{ExternalError, Failure};
use crate::census::table::file::sync_folder;
use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// The file that the first process locks.
const FIRST: &str = "searchspace-census.lock";
/// The file on which the other processes share a lock.
const OTHERS: &str = "searchspace-census.peers";

pub(crate) struct FolderLock {
    file: File,
    /// The files that this run has made. They are removed again unless it takes the folder over.
    made_files: Vec<PathBuf>,
    /// Likewise the folders, the innermost first.
    made_folders: Vec<PathBuf>,
}

impl FolderLock {
    /// Locks for the first process of a run, and makes the folder if need be.
    pub(crate) fn for_first(folder: &Path, has_peers: bool) -> Result<Self, Failure> {
        let is_missing = |path: &&Path| *path != Path::new("") && !path.exists();
        let made_folders = folder.ancestors().take_while(is_missing).map(Path::to_owned).collect();
        fs::create_dir_all(folder).map_err(Failure::at(folder))?;
        let mut made_files = Vec::new();
        let file = lock_exclusively(folder, FIRST, &mut made_files)?;
        let mut lock = Self { file, made_files, made_folders };
        // Without this, a power cut could lose a new folder, and all the synced layers in it.
        for made in &lock.made_folders {
            sync_folder(&made.join("..")).map_err(Failure::at(made))?;
        }
        if has_peers || folder.join(OTHERS).exists() {
            let probe = lock_exclusively(folder, OTHERS, &mut lock.made_files)?;
            probe.unlock().map_err(Failure::at(&folder.join(OTHERS)))?;
        }
        Ok(lock)
    }

    /// Locks for each other process, once the first has its lock.
    pub(crate) fn for_other(folder: &Path) -> Result<Self, Failure> {
        let path = folder.join(OTHERS);
        let file = match File::open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Err(ExternalError::NOT_SHARED.into());
            }
            opened => opened.map_err(Failure::at(&path))?,
        };
        file.try_lock_shared().map_err(|error| refusal(folder, &path, error))?;
        Ok(Self { file, made_files: Vec::new(), made_folders: Vec::new() })
    }

    /// Keeps what was made for the lock, since from here on the folder may change.
    pub(crate) fn keep(&mut self) {
        self.made_files.clear();
        self.made_folders.clear();
    }
}

impl Drop for FolderLock {
    /// Leaves a folder that is refused as it was.
    fn drop(&mut self) {
        self.made_files.iter().for_each(|path| _ = fs::remove_file(path));
        self.made_folders.iter().for_each(|path| _ = fs::remove_dir(path));
        // Closing would not do: a child that is being started holds a copy of the handle.
        _ = self.file.unlock();
    }
}

/// Adds the file to `made` if it is new.
fn lock_exclusively(folder: &Path, name: &str, made: &mut Vec<PathBuf>) -> Result<File, Failure> {
    let path = folder.join(name);
    let is_new = !path.exists();
    let opened = File::options().write(true).create(true).truncate(false).open(&path);
    let file = opened.map_err(Failure::at(&path))?;
    file.try_lock().map_err(|error| refusal(folder, &path, error))?;
    if is_new {
        made.push(path);
    }
    Ok(file)
}

fn refusal(folder: &Path, file: &Path, error: TryLockError) -> Failure {
    match error {
        TryLockError::WouldBlock => ExternalError::InUse { folder: folder.to_owned() }.into(),
        TryLockError::Error(error) => Failure::at(file)(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_in_use(folder: &Path) -> bool {
        matches!(
            FolderLock::for_first(folder, false),
            Err(Failure::Error(ExternalError::InUse { .. }))
        )
    }

    #[test]
    fn a_folder_is_in_use_while_any_process_of_a_run_lives() {
        let folder = std::env::temp_dir().join(format!("searchspace-lock-{}", std::process::id()));
        let mut first = FolderLock::for_first(&folder, true).unwrap();
        assert!(is_in_use(&folder));
        let other = FolderLock::for_other(&folder).unwrap();
        first.keep();
        drop(first);
        assert!(is_in_use(&folder));
        drop(other);
        assert!(!is_in_use(&folder));
        fs::remove_dir_all(&folder).unwrap();
    }
}
