//! Making sure that what has been written is on the disk.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

/// Waits until a file is on the disk, and closes it. `file` is the handle that wrote, or a clone of
/// it: one that was opened later need not hear of an error.
///
/// Dropping a file discards the result of closing, where NFS and quotas may first report a full disk.
pub(crate) fn sync_and_close(file: File) -> io::Result<()> {
    sync(&file)?;
    #[cfg(unix)]
    nix::unistd::close(file)?;
    Ok(())
}

/// Makes the names in a folder outlast a power cut, if it can be opened and synced at all.
pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    use ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    if !cfg!(unix) {
        return Ok(());
    }
    match File::open(folder).and_then(|folder| sync(&folder)) {
        Err(error) if matches!(error.kind(), InvalidInput | PermissionDenied | Unsupported) => {
            Ok(())
        }
        synced => synced,
    }
}

#[cfg(not(unix))]
fn sync(file: &File) -> io::Result<()> {
    file.sync_all()
}

/// Syncs a file. On macOS `sync_all` is `F_FULLFSYNC`, where network shares need `fsync`.
#[cfg(unix)]
fn sync(file: &File) -> io::Result<()> {
    use nix::errno::Errno;
    let Err(error) = file.sync_all() else { return Ok(()) };
    match error.raw_os_error().map(Errno::from_raw) {
        Some(Errno::ENOTSUP | Errno::ENOTTY | Errno::EINVAL) => match nix::unistd::fsync(file) {
            // The standard library has no kind for it on macOS.
            Err(Errno::ENOTSUP) => Err(io::Error::new(ErrorKind::Unsupported, error)),
            synced => Ok(synced?),
        },
        // A failed write is reported only once, so a second try would seem to succeed.
        _ => Err(error),
    }
}
