//! A block census whose folder fails, and one that may start no threads.

use crate::puzzles::SlidingPuzzle;
use crate::puzzles::upper_rooms::external::Transport;
use crate::puzzles::upper_rooms::external::faults::{self, Faults};
use crate::{Census, ExternalCensus, ExternalError, Limits};
use std::{fs, thread};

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
    let subject = census.block_subject();
    let run = || census.run().map(|report| report.counts().to_vec());
    faults::fail_each_change(&folder, expected.counts(), &run, &subject);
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
    fn least(&self, values: [u64; 3]) -> [u64; 3] {
        values
    }
    fn sum(&self, _: &mut [u64]) {}
    fn broadcast(&self, _: usize, _: &mut [u8]) {}
    fn exchange(&self, _: &[(usize, &[u8])], _: &mut [(usize, &mut [u8])]) {}
}

#[test]
fn a_process_that_may_have_no_threads_starts_none() {
    let folder = std::env::temp_dir().join(format!("searchspace-single-{}", std::process::id()));
    let puzzle = SlidingPuzzle::new(3, 2).unwrap();
    let census = in_turns(ExternalCensus::new(&puzzle, [puzzle.solved()]).disk(&folder).threads(2));
    let faults = Faults::default().install();
    let census = census.over(&SingleThread);
    assert_eq!(census.run().unwrap().total(), 360);
    assert_eq!(*faults.threads.lock().unwrap(), [thread::current().id()].into());
    fs::remove_dir_all(&folder).unwrap();
}
