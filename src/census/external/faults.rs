//! Lets a test fail each change to a folder in turn, which no test from outside can do.

use super::Folder;
use crate::{ExternalError, FileError};
use std::cell::RefCell;
use std::collections::HashSet;
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};
use std::{fs, io};

thread_local! {
    /// The faults of the next folder that this thread opens.
    static FAULTS: RefCell<Arc<Faults>> = RefCell::default();
}

#[derive(Default)]
pub(crate) struct Faults {
    changes: AtomicU64,
    /// The change that fails, counted from 1.
    failing: Option<u64>,
    /// Whether all later changes fail too, so that nothing is tidied up, as after a kill.
    is_fatal: bool,
    /// The threads that have made a change.
    pub(crate) threads: Mutex<HashSet<ThreadId>>,
}

pub(super) fn current() -> Arc<Faults> {
    FAULTS.with_borrow(Clone::clone)
}

impl Faults {
    /// Creates faults that fail one change, counted from 1.
    pub(crate) fn at(failing: u64) -> Self {
        Self { failing: Some(failing), ..Self::default() }
    }

    /// Returns the number of changes so far.
    pub(crate) fn changes(&self) -> u64 {
        self.changes.load(SeqCst)
    }

    /// Applies these faults to the folders that this thread opens from now on.
    pub(crate) fn install(self) -> Arc<Self> {
        FAULTS.set(Arc::new(self));
        current()
    }

    pub(super) fn strike(&self, path: &Path) -> io::Result<()> {
        self.threads.lock().unwrap().insert(thread::current().id());
        let change = self.changes.fetch_add(1, SeqCst) + 1;
        if self.failing == Some(change) && path.to_string_lossy().contains("-part-") {
            // A part that is being written is left torn.
            _ = fs::File::create_new(path).map(|mut file| io::Write::write_all(&mut file, b"torn"));
        }
        match self.failing {
            Some(failing) if change == failing || (self.is_fatal && change > failing) => {
                Err(io::ErrorKind::StorageFull.into())
            }
            _ => Ok(()),
        }
    }
}

/// Fails each change that `run` makes to `folder`, and checks that a second run then gives the
/// `expected` counts. The folder's manifest has this `subject`.
pub(crate) fn fail_each_change(
    folder: &Path,
    expected: &[u64],
    run: &dyn Fn() -> Result<Vec<u64>, ExternalError>,
    subject: &str,
) {
    let ledger = || Folder::new(folder, subject.into()).read_manifest().unwrap();
    let counter = Faults::default().install();
    assert_eq!(run().unwrap(), expected);
    let changes = counter.changes();
    assert!(changes > 40, "{changes}");

    let mut most_kept = 0;
    for (failing, is_fatal) in (1..=changes).flat_map(|failing| [(failing, false), (failing, true)])
    {
        fs::remove_dir_all(folder).unwrap();
        Faults { is_fatal, ..Faults::at(failing) }.install();
        let error = run().unwrap_err();
        let is_full = |error: &io::Error| error.kind() == io::ErrorKind::StorageFull;
        assert!(
            matches!(&error, ExternalError::File { cause: FileError::Io(cause), .. } if is_full(cause)),
            "{error}"
        );

        // A later failure never keeps fewer layers.
        Faults::default().install();
        let kept = ledger().map_or(0, |ledger| ledger.counts.len());
        assert!((most_kept..=most_kept + 1).contains(&kept), "{failing}: {kept} after {most_kept}");
        most_kept = kept;

        assert_eq!(run().unwrap(), expected, "{failing}");
        // The two further files are the manifest and the lock.
        let parts = ledger().unwrap().parts.iter().filter(|part| part.states > 0).count();
        assert_eq!(fs::read_dir(folder).unwrap().count(), parts + 2, "{failing}");
    }
    assert_eq!(most_kept, expected.len());
    fs::remove_dir_all(folder).unwrap();
}
