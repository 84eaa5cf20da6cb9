//! A panic in a user's callback reaches the caller, and leaves no thread waiting.

use crate::measure::alone;
use crate::spaces::Shifts;
use searchspace::puzzles::{AdditivePatterns, PatternDatabase, PermutationPuzzle, SlidingPuzzle};
use searchspace::*;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc;
use std::thread::{self, ThreadId};
use std::time::Duration;

/// The payload of our own panics, which no other panic can be taken for.
struct Tripped;

fn trip() -> ! {
    // Unlike `panic!`, this prints nothing.
    panic::resume_unwind(Box::new(Tripped))
}

/// Runs `work` on a thread of its own, so that a hang fails the test.
#[track_caller]
fn assert_trips(name: &str, work: impl FnOnce() + Send + 'static) {
    let (sender, ending) = mpsc::channel();
    thread::spawn(move || sender.send(panic::catch_unwind(AssertUnwindSafe(work))));
    match ending.recv_timeout(Duration::from_secs(600)) {
        Ok(Err(payload)) => assert!(payload.is::<Tripped>(), "{name}: another panic took over"),
        Ok(Ok(())) => panic!("{name}: no panic reached the caller"),
        Err(_) => panic!("{name} hangs"),
    }
}

/// A space whose moves panic when a worker first asks for them.
struct Mined {
    space: Shifts<u64>,
    caller: ThreadId,
    has_tripped: AtomicBool,
}

impl Mined {
    fn new() -> Self {
        Self {
            space: Shifts::ranked(18),
            caller: thread::current().id(),
            has_tripped: false.into(),
        }
    }

    fn step(&self, state: u64) {
        if thread::current().id() != self.caller {
            self.has_tripped.store(true, Relaxed);
            trip();
        }
        // The caller dawdles, so that it cannot take every job itself.
        if state.is_multiple_of(64) && !self.has_tripped.load(Relaxed) {
            thread::sleep(Duration::from_millis(1));
        }
    }
}

impl SearchSpace for Mined {
    type State = u64;
    type Move = u64;

    fn successors(&self, state: &u64, emit: impl FnMut(u64, u64)) {
        self.step(*state);
        self.space.successors(state, emit);
    }

    fn ranking(&self) -> Option<impl Ranking<u64>> {
        self.space.ranking()
    }
}

impl Predecessors for Mined {
    fn predecessors(&self, state: &u64, emit: impl FnMut(u64, u64)) {
        self.step(*state);
        self.space.predecessors(state, emit);
    }
}

#[test]
fn moves_that_panic_on_a_worker() {
    let _turn = alone();
    for store in [Store::Hashed, Store::Ranked] {
        assert_trips("threaded-bfs", move || {
            let mined = Mined::new();
            let problem = Problem::new(&mined, 0, mined.space.apart().1).store(store);
            _ = Bfs::new().threads(3).search(&problem);
        });
    }
    for engine in [Engine::Hashed, Engine::Bitmap] {
        assert_trips("census", move || {
            _ = Census::new(&Mined::new(), [0]).engine(engine).threads(3).run();
        });
        assert_trips("table", move || {
            _ = DistanceTable::builder(&Mined::new(), [0]).engine(engine).threads(3).build();
        });
    }
}

/// Trips once the workers are busy. Each run below would go on for far longer than that takes.
fn trip_under_way(progress: &Progress) {
    if progress.expanded() > 200_000 {
        trip();
    }
}

/// The workers of these runs call no code of the user's, but are busy when the caller unwinds.
#[test]
#[ignore = "slow"]
fn progress_that_panics_while_workers_run() {
    let _turn = alone();
    assert_trips("ida", || {
        let puzzle = SlidingPuzzle::new(6, 6).unwrap();
        let board = puzzle.random_boards(&puzzle.solved(), 1).unwrap().next().unwrap();
        let problem = Problem::new(&puzzle, board, puzzle.solved()).on_progress(trip_under_way);
        _ = IdaStar::new(puzzle.manhattan(&puzzle.solved()).unwrap()).threads(3).search(&problem);
    });
    assert_trips("census", || {
        let pancakes = PermutationPuzzle::pancakes(12).unwrap();
        _ = Census::new(&pancakes, [pancakes.start()]).threads(3).on_progress(trip_under_way).run();
    });
    assert_trips("table", || {
        let puzzle = SlidingPuzzle::new(4, 3).unwrap();
        let builder = DistanceTable::builder(&puzzle, [puzzle.solved()]);
        _ = builder.threads(3).on_progress(trip_under_way).build();
    });
    assert_trips("plain pattern", || {
        let pancakes = PermutationPuzzle::pancakes(16).unwrap();
        let builder = PatternDatabase::builder(&pancakes, &pancakes.start(), 9..16);
        _ = builder.threads(3).on_progress(trip_under_way).build();
    });
    assert_trips("additive patterns", || {
        let puzzle = SlidingPuzzle::new(4, 4).unwrap();
        let builder = AdditivePatterns::builder(&puzzle, &puzzle.solved()).max_tiles(7);
        _ = builder.threads(3).on_progress(trip_under_way).build();
    });
}

#[test]
fn a_heuristic_that_panics_under_threaded_ida() {
    let _turn = alone();
    assert_trips("ida", || {
        let puzzle = SlidingPuzzle::new(5, 5).unwrap();
        let board = puzzle.random_boards(&puzzle.solved(), 1).unwrap().next().unwrap();
        // With so little memory the table is soon dropped, and the threads start.
        let limits = Limits::new().memory(200_000);
        let problem = Problem::new(&puzzle, board, puzzle.solved()).limits(limits);
        let caller = thread::current().id();
        let estimate =
            |_: &puzzles::Board| if thread::current().id() == caller { 0 } else { trip() };
        _ = IdaStar::new(estimate).threads(3).search(&problem);
    });
}
