//! `ThreadedIdaStar` gives the answer of `IdaStar`, and keeps to the limits.

use super::answer;
use super::lattice::{AXES, Along, Guide, Lattice, Point};
use searchspace::heuristic::Heuristic;
use searchspace::*;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

const ORIGIN: Point = [0; AXES];

/// Compares several numbers of threads with `IdaStar`. Returns whether helpers did some of the work.
fn check(problem: &Problem<'_, Lattice>, lattice: &Lattice, guide: Guide<'_>) -> bool {
    let serial = IdaStar::new(guide).search(problem);
    lattice.helped.store(0, Relaxed);
    for threads in [1, 2, 5] {
        lattice.awaits_help.store(threads > 1, Relaxed);
        let threaded = IdaStar::new(guide).threads(threads).search(problem);
        assert_eq!(answer(&threaded), answer(&serial), "{threads} threads: {problem:?}");
        assert_eq!(threaded.closest(), serial.closest(), "{threads} threads: {problem:?}");
    }
    lattice.awaits_help.store(false, Relaxed);
    lattice.helped.load(Relaxed) > 0
}

#[test]
fn any_number_of_threads_gives_the_path_and_counts_of_one() {
    for costs in [[1; AXES], [2, 3, 2, 2]] {
        let lattice = Lattice::new(60, costs);
        let along = Along::new(&lattice, 3..4);
        let caller = thread::current().id();
        let is_origin = |point: &Point| {
            assert_eq!(thread::current().id(), caller);
            *point == ORIGIN
        };
        let problems = [
            Problem::new(&lattice, [3, 57, 4, 2], ORIGIN),
            Problem::many(&lattice, [[5, 5, 2, 0], [57, 2, 56, 59], [2, 4, 4, 1]], [ORIGIN]),
            Problem::until(&lattice, [[56, 3, 3, 58]], is_origin),
            Problem::new(&lattice, [3, 57, 4, 2], ORIGIN).traced(50),
        ];
        for problem in problems {
            assert!(check(&problem, &lattice, &along), "{problem:?}");
        }
        // Where costs differ, the limit brings back the table: that has a test of its own.
        let limited = Problem::new(&lattice, [3, 57, 4, 2], ORIGIN).limits(Limits::new().depth(10));
        if lattice.has_unit_costs() {
            assert!(check(&limited, &lattice, &along));
        }
    }
}

#[test]
fn a_small_space_gets_the_same_answer_too() {
    /// Makes the first iteration so long that the flood ends in the middle of it.
    struct Far;

    impl Heuristic<Lattice> for Far {
        fn estimate(&self, point: &Point) -> u64 {
            if *point == [1; AXES] { 60 } else { 0 }
        }
    }

    let lattice = Lattice::new(3, [1; AXES]);
    for goal in [[9; AXES], [2, 2, 2, 0]] {
        // So little is shared that on a busy machine it may be done before a helper wakes.
        let problem = Problem::new(&lattice, [1; AXES], goal);
        let was_helped = (0..50).any(|_| check(&problem, &lattice, &Far));
        assert!(was_helped, "{goal:?}");
    }
}

#[test]
fn helpers_too_ignore_the_rules_under_a_depth_limit() {
    // No goal is within the limit, and the table does not fit.
    let lattice = Lattice::new(60, [1, 1, 1, 2]);
    let problem = Problem::new(&lattice, [20; AXES], ORIGIN);
    let problem = problem.limits(Limits::new().depth(5).memory(1 << 15));
    assert!(check(&problem, &lattice, &Along::new(&lattice, 0..0)));
}

#[test]
fn threads_that_run_out_of_memory_give_way_to_fewer() {
    let mut lattice = Lattice::new(60, [1; AXES]);
    lattice.heap_bytes = 4096;
    let along = Along::new(&lattice, 3..4);
    let (start, bytes) = ([3, 57, 4, 2], 1 << 19);
    let by_test = Problem::until(&lattice, [start], |point| *point == ORIGIN);
    for problem in [Problem::new(&lattice, start, ORIGIN), by_test] {
        let problem = problem.limits(Limits::new().memory(bytes));
        let serial = IdaStar::new(&along as Guide<'_>).search(&problem);
        assert_eq!(serial.path().map(Path::len), Some(12));
        lattice.helped.store(0, Relaxed);
        for threads in [5, 32] {
            let report = IdaStar::new(&along as Guide<'_>).threads(threads).search(&problem);
            assert_eq!(report.outcome(), serial.outcome(), "{threads} threads, {bytes} bytes");
            assert!(report.stats().peak_bytes() <= bytes);
        }
        assert!(lattice.helped.load(Relaxed) > 0);
    }
}

#[test]
fn limits_stop_every_thread() {
    let lattice = Lattice::new(200, [1; AXES]);
    let along = Along::new(&lattice, 0..0);
    let search = IdaStar::new(&along as Guide<'_>).threads(3);
    let by_state = Problem::new(&lattice, [99; AXES], ORIGIN);
    for problem in [by_state, Problem::until(&lattice, [ORIGIN], |_| false)] {
        lattice.helped.store(0, Relaxed);
        let report = search.search(&problem.clone().limits(Limits::new().expanded(40_000)));
        assert_eq!(report.outcome(), &Outcome::LimitReached(Limit::Expanded));
        assert_eq!((report.stats().expanded(), lattice.helped.load(Relaxed)), (40_000, 0));

        let limits = Limits::new().time(Duration::from_millis(50));
        let report = search.search(&problem.clone().limits(limits));
        assert_eq!(report.outcome(), &Outcome::LimitReached(Limit::Time));

        lattice.helped.store(0, Relaxed);
        lattice.awaits_help.store(true, Relaxed);
        let token = CancelToken::new();
        let last = std::cell::Cell::new(0);
        let problem = problem.limits(Limits::new().cancelled_by(&token)).on_progress(|progress| {
            assert!(last.replace(progress.expanded()) <= progress.expanded());
            if progress.expanded() > 20_000 {
                token.cancel();
            }
        });
        assert_eq!(search.search(&problem).outcome(), &Outcome::LimitReached(Limit::Cancelled));
        assert!(lattice.helped.load(Relaxed) > 0);
        lattice.awaits_help.store(false, Relaxed);
    }
}

#[test]
fn a_panic_on_either_side_reaches_the_caller() {
    struct Tripped;

    let lattice = Lattice::new(200, [1; AXES]);
    let caller = thread::current().id();
    let trip = || -> u64 { std::panic::resume_unwind(Box::new(Tripped)) };
    let trips_on_a_helper = |_: &Point| if thread::current().id() == caller { 0 } else { trip() };
    let trips_once_helped = |_: &Point| lattice.helped.load(Relaxed) > 0 && trip() > 0;
    let blind = Along::new(&lattice, 0..0);
    let cases: [(Guide<'_>, _); 2] = [
        (&trips_on_a_helper, Problem::new(&lattice, [99; AXES], ORIGIN)),
        (&blind, Problem::until(&lattice, [ORIGIN], trips_once_helped)),
    ];
    for (guide, problem) in cases {
        lattice.helped.store(0, Relaxed);
        let search = || IdaStar::new(guide).threads(3).search(&problem);
        let payload = std::panic::catch_unwind(std::panic::AssertUnwindSafe(search)).unwrap_err();
        assert!(payload.is::<Tripped>());
    }
}
