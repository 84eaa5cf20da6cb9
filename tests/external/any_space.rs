//! Any space from disk gives the counts of a `Census`, and paths as short as those of `Bfs`.

use crate::program::Scratch;
use crate::spaces::{Tangle, of_numbers, tiny};
use searchspace::puzzles::{PermutationPuzzle, SlidingPuzzle};
use searchspace::*;
use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::panic::AssertUnwindSafe;
use std::rc::Rc;
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

#[test]
fn seeded_spaces_have_the_counts_and_paths_of_a_search_in_memory() {
    for (seed, (len, degree)) in (0..).zip([(1, 1), (60, 2), (9000, 3), (12_000, 6), (900, 40)]) {
        let space = Tangle::new(len, seed, degree);
        let expected = Census::new(&space, [0]).keep_farthest(3).run();
        let is_goal = |n: &u32| expected.farthest().contains(n);
        let mut paths = HashSet::new();
        for (threads, is_on_disk) in [(1, false), (1, true), (3, true)] {
            let scratch = Scratch::new(&format!("seeded-{seed}-{threads}"));
            let census = space.census().threads(threads as usize);
            let census =
                if is_on_disk { census.disk(&scratch.0).limits(tiny(threads)) } else { census };
            let path = census.search_until_sync(is_goal).unwrap().into_path().unwrap();
            assert_eq!((Some(path.len()), path.replay(&space)), (expected.max_depth(), Ok(())));
            assert!(path.has_fewest_moves() && path.start() == &0 && is_goal(path.end()));
            paths.insert(path.states().to_vec());

            let report = census.assume_unchanged().run().unwrap();
            assert_eq!((report.counts(), report.stopped_by()), (expected.counts(), None), "{seed}");
            assert!(!is_on_disk || report.peak_bytes() <= tiny(threads).max_bytes());
        }
        assert_eq!(paths.len(), 1, "{seed}");
    }
}

#[test]
fn a_space_that_stops_a_census_in_memory_is_counted_from_disk() {
    let (scratch, space) = (Scratch::new("past-memory"), Tangle::new(20_000, 7, 5));
    let expected = Census::new(&space, [0]).run();
    let census = space.census().limits(tiny(1));
    let stopped = census.run().unwrap();
    assert_eq!(stopped.stopped_by(), Some(Limit::Memory));
    assert!(stopped.counts().len() > 3 && expected.counts().starts_with(stopped.counts()));

    let report = census.disk(&scratch.0).search([space.len]).unwrap();
    assert_eq!(report.outcome(), &Outcome::Unreachable(Proof::Exhausted));
    let stats = report.stats();
    assert_eq!((stats.states(), stats.depth()), (Some(expected.total()), expected.max_depth()));
    assert!(stats.peak_bytes() <= tiny(1).max_bytes() && stats.expanded() == expected.total());
}

#[test]
fn limits_end_a_search_as_they_end_bfs() {
    let line = from_fn(|&n: &u32| [n + 1]);
    let token = CancelToken::new();
    token.cancel();
    let all_limits = [
        Limits::new().depth(8),
        Limits::new().depth(9),
        Limits::new().cost(8),
        Limits::new().expanded(5),
        Limits::new().time(Duration::ZERO),
        Limits::new().cancelled_by(&token),
    ];
    for limits in all_limits {
        for goal in [0, 9] {
            let expected = Bfs::new().search(&Problem::new(&line, 0, goal).limits(limits.clone()));
            let report = of_numbers(&line).limits(limits.clone()).search([goal]).unwrap();
            assert_eq!(report.outcome(), expected.outcome(), "{limits:?}");
        }
    }
}

#[test]
fn several_starts_or_none_and_states_of_no_bytes() {
    let (scratch, space) = (Scratch::new("starts"), from_fn(|&n: &u8| [(n + 1) % 10]));
    let census = |starts: &[u8]| {
        let to_bytes = |&n: &u8, bytes: &mut Vec<u8>| bytes.resize(n.into(), 0);
        ExternalCensus::with_bytes(&space, starts.to_vec(), to_bytes, |it| Some(it.len() as u8))
    };
    assert_eq!(census(&[7, 2, 7]).run().unwrap().counts(), [2; 5]);
    assert_eq!(census(&[7, 2]).search([1, 0]).unwrap().path().unwrap().states(), [7, 8, 9, 0]);
    for _ in 0..2 {
        let report = census(&[]).name("none").disk(&scratch.0).run().unwrap();
        assert!(report.is_complete() && report.counts().is_empty());
    }
}

#[test]
fn a_canonical_form_merges_states_and_the_path_is_real() {
    let heaps = from_moves_fn(|&heaps: &[u8; 3]| {
        (0..3).filter(move |&heap| heaps[heap] < 6).map(move |heap| {
            let mut next = heaps;
            next[heap] += 1;
            (heap, next)
        })
    });
    let heaps = heaps.with_canonical_form(|&(mut heaps): &[u8; 3]| {
        heaps.sort_unstable();
        heaps
    });
    let start = [1, 0, 0];
    let to_bytes = |heaps: &[u8; 3], bytes: &mut Vec<u8>| bytes.extend(heaps);
    let census = ExternalCensus::with_bytes(&heaps, [start], to_bytes, |it| it.try_into().ok());
    assert_eq!(census.run().unwrap().counts(), Census::new(&heaps, [start]).run().counts());
    let path = census.search([[5, 0, 2]]).unwrap().into_path().unwrap();
    assert_eq!((path.start(), path.end(), path.len()), (&start, &[5, 0, 2], 6));
    assert_eq!(path.replay(&heaps), Ok(()));
}

#[test]
fn thin_layers_stay_in_memory_and_a_long_path_is_found() {
    let (scratch, ring) = (Scratch::new("thin"), from_fn(|&n: &u32| [(n + 1) % 5000, n / 2]));
    let census = of_numbers(&ring).disk(&scratch.0).threads(2);
    assert_eq!(census.search([4000]).unwrap().path().unwrap().len(), 4000);
    // These layers lie in the parts of two runs.
    assert!(
        census
            .threads(1)
            .search([4999])
            .unwrap()
            .path()
            .unwrap()
            .states()
            .iter()
            .copied()
            .eq(0..5000)
    );
}

/// The cache forgets the hub again and again, so one bucket gets more copies of it than fit.
#[test]
fn a_state_with_very_many_parents_and_one_with_very_many_moves() {
    const HUB: u32 = u32::MAX;
    let scratch = Scratch::new("hub");
    let fan = from_emit_fn(|&n: &u32, emit| match n {
        0 => (1..=6000).for_each(|n| emit(((), n))),
        1..=150 => (1..3000).chain([HUB]).for_each(|n| emit(((), n))),
        _ => {}
    });
    let to_bytes = |&n: &u32, bytes: &mut Vec<u8>| {
        bytes.extend(n.to_le_bytes());
        bytes.resize(if n == HUB { 1000 } else { 4 }, 0);
    };
    let from_bytes = |bytes: &[u8]| Some(u32::from_le_bytes(*bytes.first_chunk()?));
    let census = ExternalCensus::with_bytes(&fan, [0], to_bytes, from_bytes).name("fan");
    assert_eq!(census.disk(&scratch.0).limits(tiny(1)).run().unwrap().counts(), [1, 6000, 1]);
}

#[test]
fn threads_share_the_work_and_progress_rises() {
    let (threads, reports) = (Mutex::new(HashSet::new()), RefCell::new(Vec::new()));
    let tree = from_fn(|&n: &u32| {
        threads.lock().unwrap().insert(thread::current().id());
        thread::sleep(Duration::from_micros(300));
        [2 * n + 1, 2 * n + 2].into_iter().filter(|&n| n < 1023)
    });
    let report = |progress: &Progress| reports.borrow_mut().push(progress.expanded());
    assert_eq!(of_numbers(&tree).threads(2).on_progress(report).run().unwrap().total(), 1023);
    assert!(threads.lock().unwrap().len() > 1);
    let reports = reports.into_inner();
    assert!(reports.len() > 2 && reports.is_sorted() && reports[reports.len() - 1] <= 1023);
}

#[test]
fn one_thread_needs_no_sync() {
    let calls = Cell::new(0);
    let words = from_fn(|word: &Rc<str>| {
        calls.set(calls.get() + 1);
        ["a", "b"].map(|letter| Rc::from(format!("{word}{letter}")))
    });
    let census = ExternalCensus::with_bytes(
        &words,
        [Rc::from("")],
        |word, bytes| bytes.extend(word.bytes()),
        |bytes| str::from_utf8(bytes).ok().map(Rc::from),
    );
    let report = census.search_until(|word| calls.get() > 0 && &**word == "abba").unwrap();
    assert_eq!(report.path().unwrap().len(), 4);
}

#[test]
fn a_panic_on_a_helper_is_passed_on() {
    let caller = thread::current().id();
    let tree = from_fn(|&n: &u32| {
        assert!(thread::current().id() == caller, "on a helper");
        [2 * n + 1, 2 * n + 2]
    });
    let panic = std::panic::catch_unwind(AssertUnwindSafe(|| of_numbers(&tree).threads(2).run()));
    assert_eq!(panic.unwrap_err().downcast_ref(), Some(&"on a helper"));
}

#[test]
fn a_wrong_encoding_is_an_error_even_at_one_state() {
    let line = from_fn(|&n: &u32| [n + 1]);
    let reason = |to_bytes: &(dyn Fn(&u32, &mut Vec<u8>) + Sync)| {
        let from_bytes = |bytes: &[u8]| bytes.first().map(|&n| n.into());
        match ExternalCensus::with_bytes(&line, [0], to_bytes, from_bytes).run() {
            Err(ExternalError::Encoding { reason, .. }) => reason,
            other => panic!("{other:?}"),
        }
    };
    assert!(reason(&|&n, bytes| bytes.push(n as u8)).contains("another state"));
    assert!(
        reason(&|&n, bytes| bytes.extend((n != 70).then_some(n as u8))).contains("cannot be read")
    );
    let salt = Mutex::new(0..);
    let salted = |&n: &u32, bytes: &mut Vec<u8>| {
        bytes.extend([n as u8, salt.lock().unwrap().next().unwrap()]);
    };
    assert!(reason(&salted).contains("different bytes"));
}

#[test]
fn what_cannot_run_is_refused_with_the_remedy() {
    let (scratch, line) = (Scratch::new("remedies"), from_fn(|&n: &u32| [n + 1]));
    let folder = scratch.0.join("new");
    let error = ExternalCensus::new(&line, [0]).disk(&folder).run().unwrap_err();
    assert!(error.to_string().contains("with_bytes"), "{error}");
    let to_bytes = |&n: &u32, bytes: &mut Vec<u8>| bytes.resize(1000 * n as usize, 0);
    let census =
        ExternalCensus::with_bytes(&line, [0], to_bytes, |it| Some(it.len() as u32 / 1000));
    let error = census.clone().disk(&folder).run().unwrap_err();
    assert!(error.to_string().contains("`name`"), "{error}");
    assert!(!folder.exists());

    // Each refusal names a limit under which the run gets further.
    let within = |bytes| census.clone().limits(Limits::new().memory(bytes).depth(3)).run();
    let (mut limit, mut refusals) = (0, 0);
    while let Err(ExternalError::TooLarge { needed, .. }) = within(limit) {
        assert!(needed > limit.into());
        (limit, refusals) = (needed as u64, refusals + 1);
    }
    assert_eq!((within(limit).unwrap().counts(), refusals), (&[1; 4][..], 3));
}

#[test]
#[cfg(feature = "serde")]
fn states_that_derive_serde_need_no_functions() {
    #[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
    struct Stack {
        items: Vec<Option<u16>>,
        #[serde(skip)]
        is_odd: bool,
    }
    let stacks = |marks_odd: bool| {
        from_fn(move |stack: &Stack| {
            let pushed =
                [None, Some(7), Some(700)].map(|item| [&stack.items[..], &[item]].concat());
            let is_odd = marks_odd && !stack.is_odd;
            pushed
                .into_iter()
                .filter(|items| items.len() < 5)
                .map(move |items| Stack { items, is_odd })
        })
    };
    let count = |space| {
        let start = Stack { items: Vec::new(), is_odd: false };
        ExternalCensus::with_serde(&space, [start]).run().map(|report| report.counts().to_vec())
    };
    assert_eq!(count(stacks(false)).unwrap(), [1, 3, 9, 27, 81]);
    assert!(matches!(count(stacks(true)), Err(ExternalError::Encoding { .. })));
}

fn assert_hashed<S: SearchSpace<State: std::fmt::Debug>>(name: &str, puzzle: &S, start: S::State) {
    let (scratch, limits) = (Scratch::new(name), Limits::new().depth(3).memory(1 << 20));
    let expected = Census::new(puzzle, [start.clone()]).limits(Limits::new().depth(3)).run();
    let census = ExternalCensus::new(puzzle, [start]).threads(2).limits(limits.clone());
    let on_disk = census.clone().disk(&scratch.0);
    assert_eq!(on_disk.clone().limits(limits.depth(2)).run().unwrap().counts().len(), 3);
    for report in [census.run().unwrap(), on_disk.run().unwrap()] {
        assert_eq!(
            (report.counts(), report.engine()),
            (expected.counts(), Engine::Hashed),
            "{name}"
        );
    }
}

#[test]
fn puzzles_that_the_block_engine_refuses_are_hashed() {
    let repeated = PermutationPuzzle::parse("aabbc", [("turn", "1 2 3 4 0"), ("swap", "(0 1)")]);
    let (repeated, board) = (repeated.unwrap(), SlidingPuzzle::new(6, 6).unwrap());
    assert_hashed("repeated", &repeated, repeated.start());
    assert_hashed("large-board", &board, board.solved());
    for len in [14, 20, 21] {
        let pancakes = PermutationPuzzle::pancakes(len).unwrap();
        assert_hashed(&format!("hashed-{len}"), &pancakes, pancakes.start());
    }
    #[cfg(feature = "twisty")]
    {
        let cube = searchspace::puzzles::TwistyBuilder::cube(3).unwrap().build().unwrap();
        assert_hashed("cube", &cube, cube.goal());
    }
}

#[test]
fn a_built_in_puzzle_is_searched_and_its_folder_then_serves_a_census() {
    let (scratch, board) = (Scratch::new("board-search"), SlidingPuzzle::new(3, 2).unwrap());
    let census = ExternalCensus::new(&board, [board.solved()]).disk(&scratch.0);
    let goal = board.parse("x54 321").unwrap();
    let expected = Bfs::new().search(&Problem::new(&board, board.solved(), goal.clone()));
    let path = census.search([goal]).unwrap().into_path().unwrap();
    assert_eq!((path.len(), path.replay(&board)), (expected.path().unwrap().len(), Ok(())));
    let unsolvable = census.search([board.parse("213 45x").unwrap()]).unwrap();
    assert_eq!(unsolvable.outcome(), &Outcome::Unreachable(Proof::RuledOut));
    let report = census.run().unwrap();
    assert_eq!((report.total(), report.engine()), (360, Engine::Hashed));
}
