//! Helpers: that they give the answers of one thread, and live well inside a caller's program.

use crate::beams::FLAT;
use crate::common::Digraph;
use crate::judge::answer;
use crate::watched::{Watched, binary_tree};
use searchspace::*;
use std::collections::HashSet;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::mpsc::channel;
use std::sync::{Condvar, Mutex};
use std::thread;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(120);

/// Holds up the calling thread, in the middle of shared work, until a helper has done some.
pub struct Meeting {
    caller: thread::ThreadId,
    has_met: Mutex<bool>,
    arrived: Condvar,
}

impl Meeting {
    pub fn new() -> Self {
        Self { caller: thread::current().id(), has_met: false.into(), arrived: Condvar::new() }
    }

    /// A helper does `work` first.
    pub fn attend(&self, work: impl FnOnce()) {
        let mut has_met = self.has_met.lock().unwrap();
        if thread::current().id() == self.caller {
            let wait = self.arrived.wait_timeout_while(has_met, PATIENCE, |has_met| !*has_met);
            assert!(!wait.unwrap().1.timed_out(), "the work is not shared");
        } else if !*has_met {
            work();
            *has_met = true;
            self.arrived.notify_all();
        }
    }

    pub fn has_met(&self) -> bool {
        *self.has_met.lock().unwrap()
    }
}

/// Its widest layers take several rounds, which the threads store together.
#[test]
fn wide_layers_give_the_path_and_counts_of_one_thread() {
    let space = Watched::new(Digraph::random(100_000, 500_000, 1).ranked(40));
    let (farthest, _) = reachable(&space, [0]).last().unwrap();
    let problem = Problem::new(&space, 0, farthest);
    let serial = Bfs::new().search(&problem);
    assert!(serial.stats().peak_front() > 1 << 15);
    for (store, threads) in [(Store::Hashed, 2), (Store::Ranked, 3)] {
        let report = Bfs::new().threads(threads).search(&problem.clone().store(store));
        assert_eq!(answer(&report), answer(&serial), "{store:?}");
        assert_eq!(report.stats().states(), Some(serial.stats().goal_tests()));
    }
}

#[test]
fn a_sync_goal_test_runs_on_the_helpers_and_the_first_goal_wins() {
    let space = Watched::new(binary_tree(14));
    let is_goal = |state: u32| state > 6000 && state.is_multiple_of(7);
    let meeting = Meeting::new();
    let shared = Problem::until_sync(&space, [1], |&state| {
        if state.ilog2() == 11 {
            meeting.attend(|| {});
        }
        is_goal(state)
    });
    let report = Bfs::new().threads(3).search(&shared.clone());
    assert!(meeting.has_met());
    let serial = Bfs::new().search(&Problem::until(&space, [1], |&state| is_goal(state)));
    assert_eq!(answer(&report), answer(&serial));
    assert_eq!((report.stats().states(), report.stats().depth()), (Some(6006), Some(11)));
}

#[test]
fn a_panic_in_a_goal_test_on_a_helper_is_passed_on() {
    let (space, meeting) = (Watched::new(binary_tree(12)), Meeting::new());
    let problem = Problem::until_sync(&space, [1], |&state| {
        if state.ilog2() == 10 {
            meeting.attend(|| {});
            assert!(thread::current().id() == meeting.caller, "from a helper");
        }
        false
    });
    let search = std::panic::AssertUnwindSafe(|| Bfs::new().threads(2).search(&problem));
    let panic = std::panic::catch_unwind(search).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"from a helper"));
}

#[test]
fn a_limit_is_noticed_among_the_goal_tests_of_one_batch() {
    let star = from_fn(|&n: &u32| 1..if n == 0 { 50_000 } else { 0 });
    let beam = Beam::new(|_: &u32| 0);
    for method in [&Bfs::new() as &dyn Searcher<_>, &Bfs::new().threads(2), &beam] {
        let (token, late_tests) = (CancelToken::new(), Mutex::new(0));
        let problem = Problem::until_sync(&star, [0], |&n| {
            *late_tests.lock().unwrap() += u32::from(token.is_cancelled());
            if n == 1 {
                token.cancel();
            }
            false
        });
        let report = method.search(&problem.limits(Limits::new().cancelled_by(&token)));
        assert_eq!(report.outcome(), &Outcome::LimitReached(Limit::Cancelled), "{method}");
        assert!(*late_tests.lock().unwrap() <= 64, "{method}: {late_tests:?}");
    }
}

#[test]
fn one_helper_serves_every_layer() {
    let (meetings, threads) = ([(); 3].map(|()| Meeting::new()), Mutex::new(HashSet::new()));
    let space = Watched::with_hook(binary_tree(13), |state| {
        if let Some(meeting) = meetings.get((state.ilog2() as usize).wrapping_sub(9)) {
            meeting.attend(|| _ = threads.lock().unwrap().insert(thread::current().id()));
        }
        true
    });
    let report = Bfs::new().threads(2).search(&Problem::until(&space, [1], |_| false));
    assert!(meetings.iter().all(Meeting::has_met) && threads.lock().unwrap().len() == 1);
    assert_eq!(report.stats().states(), Some(report.stats().expanded()));
}

#[test]
fn a_thin_layer_of_slow_states_is_shared() {
    let meeting = Meeting::new();
    let space = Watched::with_hook(binary_tree(5), |state| {
        match state {
            1 => thread::sleep(Duration::from_millis(5)),
            8..16 => meeting.attend(|| {}),
            _ => {}
        }
        true
    });
    let report = Bfs::new().threads(2).search(&Problem::until(&space, [1], |_| false));
    assert!(meeting.has_met() && report.stats().depth() == Some(4));
}

/// Runs `Bfs`, `Beam` and a census on two threads, and checks their answers. Each thread sleeps for
/// its `delay` at one state in 32. Returns the helper's share of the last layer in each run.
fn helpers_shares(caller_delay: Duration, helper_delay: Duration) -> [f64; 3] {
    const LEVELS: u32 = 17;
    let (caller, helped) = (thread::current().id(), AtomicU32::new(0));
    let plain = Watched::new(binary_tree(LEVELS));
    let beam = Beam::new(FLAT).width(1 << 20).unwrap();
    [0, 1, 2].map(|method| {
        let meetings = [(); 3].map(|()| Meeting::new());
        let space = Watched::with_hook(binary_tree(LEVELS), |state| {
            let is_helper = thread::current().id() != caller;
            if let Some(meeting) = meetings.get((state.ilog2() as usize).wrapping_sub(11)) {
                meeting.attend(|| {});
            } else if state.ilog2() == LEVELS - 2 {
                helped.fetch_add(is_helper.into(), Relaxed);
            }
            if state % 32 == 0 {
                thread::sleep(if is_helper { helper_delay } else { caller_delay });
            }
            true
        });
        let problem = |space| Problem::new(space, 1, (1 << LEVELS) - 1);
        let (threaded, serial): (&dyn Searcher<_>, &dyn Searcher<_>) = match method {
            0 => (&Bfs::new().threads(2), &Bfs::new()),
            _ => (&beam.threads(2), &beam),
        };
        if method == 2 {
            let counts = Census::new(&space, [1]).threads(2).run();
            assert_eq!(counts.counts(), Census::new(&plain, [1]).run().counts());
        } else {
            let report = threaded.search(&problem(&space));
            assert_eq!(answer(&report), answer(&serial.search(&problem(&plain))));
        }
        assert!(meetings.iter().all(Meeting::has_met));
        f64::from(helped.swap(0, Relaxed)) / f64::from(1 << (LEVELS - 2))
    })
}

#[test]
fn a_run_goes_on_alone_where_its_helper_slows_it_down() {
    let shares = helpers_shares(Duration::ZERO, Duration::from_millis(5));
    assert_eq!(shares, [0.0; 3]);
}

#[test]
fn a_run_keeps_its_helper_where_that_pays() {
    let shares = helpers_shares(Duration::from_millis(2), Duration::ZERO);
    assert!(shares.iter().all(|&share| share > 0.25), "{shares:?}");
}

#[inline(never)]
fn use_stack(mebibytes: usize) {
    let mut frame = [0u8; 1 << 20];
    std::hint::black_box(&mut frame);
    if mebibytes > 1 {
        use_stack(mebibytes - 1);
    }
    std::hint::black_box(&mut frame);
}

#[test]
fn a_callback_on_a_helper_may_take_six_mebibytes_of_stack() {
    for method in 0..3 {
        let meeting = Meeting::new();
        let space = Watched::with_hook(binary_tree(15), |state| {
            if state.ilog2() == 13 {
                meeting.attend(|| use_stack(6));
            }
            true
        });
        let problem = Problem::until(&space, [1], |_| false);
        let beam = Beam::new(FLAT);
        let is_complete =
            |report: Report<_, _>| matches!(report.outcome(), Outcome::Unreachable(_));
        assert!(match method {
            0 => is_complete(Bfs::new().threads(2).search(&problem)),
            1 => is_complete(beam.width(1 << 20).unwrap().threads(2).search(&problem)),
            _ => Census::new(&space, [1]).threads(2).run().is_complete(),
        });
        assert!(meeting.has_met());
    }
}

/// A thread that waited in the caller's pool would take on another of these jobs, and wait for the
/// lock that it holds itself.
#[test]
fn searches_under_one_lock_in_the_callers_own_pool() {
    let (done, is_done) = channel();
    thread::spawn(move || {
        let space = Watched::new(binary_tree(12));
        let lengths = Mutex::new(Vec::new());
        rayon_core::ThreadPoolBuilder::new().num_threads(2).build().unwrap().scope(|scope| {
            for _ in 0..30 {
                scope.spawn(|_| {
                    let mut lengths = lengths.lock().unwrap();
                    let report = Bfs::new().threads(2).search(&Problem::new(&space, 1, 4000));
                    lengths.extend(report.path().map(Path::len));
                });
            }
        });
        done.send(lengths.into_inner().unwrap())
    });
    assert_eq!(is_done.recv_timeout(PATIENCE), Ok(vec![11; 30]));
}

#[test]
fn threads_need_no_more_memory_than_one_thread() {
    let space = Watched::new(Digraph::random(14_000, 70_000, 1));
    let (farthest, _) = reachable(&space, [0]).last().unwrap();
    let problem = Problem::new(&space, 0, farthest);
    let within = |bytes| problem.clone().limits(Limits::new().memory(bytes));
    let threaded = Bfs::new().threads(8);
    let ample = threaded.search(&problem).stats().peak_bytes();
    let mut limit = Bfs::new().search(&problem).stats().peak_bytes();
    let serial = loop {
        match Bfs::new().search(&within(limit)) {
            report if report.path().is_some() => break report,
            _ => limit += limit / 16,
        }
    };
    assert!(limit < ample, "the threads would have had room");
    assert_eq!(answer(&threaded.search(&within(limit))), answer(&serial));

    for limit in [limit * 3 / 4, limit, limit * 5 / 4] {
        let census = Census::new(&space, [0]).limits(Limits::new().memory(limit));
        assert!(census.clone().threads(8).run().counts().starts_with(census.run().counts()));
    }
}
