//! Fails each change to a folder in turn, which no test from outside can do.

use super::*;
use crate::puzzles::SlidingPuzzle;
use crate::puzzles::census::blocks::parts::BitRow;
use crate::{Census, FileError, Limits};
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
    pub(super) static FAULTS: RefCell<Arc<Faults>> = RefCell::default();
}

#[derive(Default)]
pub(super) struct Faults {
    changes: AtomicU64,
    /// The change that fails, counted from 1.
    failing: Option<u64>,
    /// Whether all later changes fail too, so that nothing is tidied up, as after a kill.
    is_fatal: bool,
    /// The threads that have made a change.
    threads: Mutex<HashSet<ThreadId>>,
}

impl Faults {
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

fn with_faults(faults: Faults) -> Arc<Faults> {
    let faults = Arc::new(faults);
    FAULTS.set(faults.clone());
    faults
}

#[test]
fn a_census_goes_on_after_any_change_to_its_folder_has_failed() {
    fail_each_change("faults", |census| census);
}

/// Most layers of the board reach two parts, which then take a turn each.
#[test]
fn so_does_a_census_with_memory_for_one_part() {
    fail_each_change("faults-in-turns", in_turns);
}

fn in_turns(census: BoardCensus<'_>) -> BoardCensus<'_> {
    let refusal = census.clone().limits(Limits::new().memory(0)).run();
    let Err(ExternalError::TooLarge { needed, .. }) = refusal else { panic!("{refusal:?}") };
    census.limits(Limits::new().memory(needed as u64))
}

type BoardCensus<'a> = ExternalCensus<'a, SlidingPuzzle>;

fn fail_each_change(name: &str, adjust: fn(BoardCensus<'_>) -> BoardCensus<'_>) {
    let folder = std::env::temp_dir().join(format!("searchspace-{name}-{}", std::process::id()));
    let puzzle = SlidingPuzzle::new(2, 2).unwrap();
    let expected = Census::new(&puzzle, [puzzle.solved()]).run();
    let census = adjust(ExternalCensus::new(&puzzle, [puzzle.solved()]).disk(&folder));
    let counter = with_faults(Faults::default());
    assert_eq!(census.run().unwrap().counts(), expected.counts());
    let changes = counter.changes.load(SeqCst);
    assert!(changes > 40, "{changes}");

    let origin = Origin::new(&puzzle, &census.starts).unwrap();
    let mut most_kept = 0;
    for (failing, is_fatal) in (1..=changes).flat_map(|failing| [(failing, false), (failing, true)])
    {
        fs::remove_dir_all(&folder).unwrap();
        with_faults(Faults { failing: Some(failing), is_fatal, ..Faults::default() });
        let error = census.run().unwrap_err();
        let is_full = |error: &io::Error| error.kind() == io::ErrorKind::StorageFull;
        assert!(
            matches!(&error, ExternalError::File { cause: FileError::Io(cause), .. } if is_full(cause)),
            "{error}"
        );

        // A later failure never keeps fewer layers.
        with_faults(Faults::default());
        let manifest = Folder::new(&folder, origin.subject().clone()).read_manifest();
        let kept = manifest.unwrap().map_or(0, |ledger| ledger.counts.len());
        assert!((most_kept..=most_kept + 1).contains(&kept), "{failing}: {kept} after {most_kept}");
        most_kept = kept;

        assert_eq!(census.run().unwrap().counts(), expected.counts(), "{failing}");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2, "{failing}");
    }
    assert_eq!(most_kept, expected.counts().len());
    fs::remove_dir_all(&folder).unwrap();
}

/// One process, under an MPI that was started for a single thread.
struct SingleThread;

impl Transport for SingleThread {
    fn rank(&self) -> usize {
        0
    }
    fn size(&self) -> usize {
        1
    }
    fn has_ended(&self) -> bool {
        false
    }
    fn allows_threads(&self) -> bool {
        false
    }
    fn least(&self, values: [u64; 2]) -> [u64; 2] {
        values
    }
    fn sum(&self, _: &mut [u64]) {}
    fn broadcast(&self, _: usize, _: &mut [u8]) {}
    fn exchange(&self, _: &[(usize, &[BitRow])], _: &mut [(usize, &mut [BitRow])]) {}
}

#[test]
fn a_process_that_may_have_no_threads_starts_none() {
    let folder = std::env::temp_dir().join(format!("searchspace-single-{}", std::process::id()));
    let puzzle = SlidingPuzzle::new(3, 2).unwrap();
    let census = in_turns(ExternalCensus::new(&puzzle, [puzzle.solved()]).disk(&folder).threads(2));
    let faults = with_faults(Faults::default());
    let census = ExternalCensus { transport: Some(&SingleThread), ..census };
    assert_eq!(census.run().unwrap().total(), 360);
    assert_eq!(*faults.threads.lock().unwrap(), [thread::current().id()].into());
    fs::remove_dir_all(&folder).unwrap();
}
