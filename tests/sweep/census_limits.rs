//! A census that is stopped keeps exactly the layers that it finished.

use crate::common::Digraph;
use crate::support::*;
use searchspace::puzzles::{PermutationPuzzle, Rule};
use searchspace::{CancelToken, Census, Engine, Limit, Limits, Ranking, SearchSpace};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, ThreadId};
use std::time::Duration;

fn censuses<S: Shared>(space: &S, start: S::State) -> impl Iterator<Item = Census<'_, S>> {
    let census = Census::new(space, [start]).keep_farthest(3);
    let forced = ENGINES.map(|engine| engine.into_iter().fold(census.clone(), Census::engine));
    forced.into_iter().flat_map(|census| [census.clone(), census.threads(2)])
}

/// The number of layers that a stopped census finished, once they are found right.
fn layers_before<S: Shared>(limit: Limit, census: Census<'_, S>, truth: &[u64]) -> usize {
    let report = census.run();
    assert_eq!((report.stopped_by(), report.max_depth()), (Some(limit), None), "{census:?}");
    assert!(truth.starts_with(report.counts()) && report.farthest().is_empty(), "{census:?}");
    report.counts().len()
}

fn assert_stops<S: Shared>(space: &S, start: S::State) {
    let truth = layers(space, std::slice::from_ref(&start));
    let cancelled = CancelToken::new();
    cancelled.cancel();
    for census in censuses(space, start) {
        let stop = |limit, limits| layers_before(limit, census.clone().limits(limits), &truth);
        for depth in [0, 1, truth.len() - 2] {
            assert_eq!(stop(Limit::Depth, Limits::new().depth(depth)), depth + 1);
            let through: u64 = truth[..=depth].iter().sum();
            assert_eq!(stop(Limit::Expanded, Limits::new().expanded(through - 1)), depth + 1);
        }
        assert!(stop(Limit::Time, Limits::new().time(Duration::ZERO)) <= 1);
        assert!(stop(Limit::Cancelled, Limits::new().cancelled_by(&cancelled)) <= 1);
        let enough = Limits::new().depth(truth.len()).expanded(truth.iter().sum());
        assert_eq!(census.clone().limits(enough).run().max_depth(), Some(truth.len() - 1));
        for bytes in (0..24).map(|power| (1 << power) - 1) {
            let report = census.clone().limits(Limits::new().memory(bytes)).run();
            assert!(truth.starts_with(report.counts()) && report.peak_bytes() <= bytes);
            assert!(report.stopped_by() == Some(Limit::Memory) || report.counts() == truth);
        }
    }
}

#[test]
#[ignore = "slow"]
fn limits_on_a_puzzle() {
    let game = perestanovka(7, Rule::Forward);
    assert_stops(&game, game.start());
}

#[test]
#[ignore = "slow"]
fn limits_on_a_graph_that_is_first_tried_hashed() {
    assert_stops(&Digraph::random(10_000, 40_000, 5).ranked(110), 0);
}

#[test]
#[ignore = "slow"]
fn the_dense_engines_take_bytes_needed_and_their_counts() {
    let pancakes = PermutationPuzzle::pancakes(8).unwrap();
    for engine in [None, Some(Engine::Bitmap), Some(Engine::Blocks)] {
        let census =
            engine.into_iter().fold(Census::new(&pancakes, [pancakes.start()]), Census::engine);
        let needed = census.bytes_needed().unwrap() as u64;
        let within = |bytes| census.clone().limits(Limits::new().memory(bytes)).run().stopped_by();
        assert_eq!(within(needed - 1), Some(Limit::Memory), "{engine:?}");
        assert_eq!(within(needed + 16 * size_of::<u64>() as u64), None, "{engine:?}");
    }
    let bits_a_state = |len: u128| {
        let game = perestanovka(len as usize, Rule::Forward);
        let bytes = Census::new(&game, [game.start()]).bytes_needed().unwrap();
        8.0 * bytes as f64 / (1..=len).product::<u128>() as f64
    };
    assert!((2.0..2.2).contains(&bits_a_state(13)));
    let repeated = puzzle([0, 0, 1], &[]);
    assert_eq!(Census::new(&repeated, [repeated.start()]).bytes_needed(), None);
    assert_eq!(Census::new(&pancakes, []).bytes_needed(), None);
}

#[test]
fn a_space_too_large_for_its_bitmap_still_gives_its_first_layers() {
    let pancakes = PermutationPuzzle::pancakes(20).unwrap();
    let census = Census::new(&pancakes, [pancakes.start()]).limits(Limits::new().memory(1 << 20));
    let report = census.run();
    assert_eq!(report.counts()[..3], [1, 19, 19 * 18]);
    assert_eq!(report.stopped_by(), Some(Limit::Memory));
    for engine in [Engine::Bitmap, Engine::Blocks] {
        assert_eq!(census.clone().engine(engine).run().stopped_by(), Some(Limit::Memory));
    }
}

/// A ranked binary tree that tells a callback of each state that is expanded.
struct Watched<'a>(&'a (dyn Fn(u32) + Sync));

impl SearchSpace for Watched<'_> {
    type State = u32;
    type Move = ();

    fn successors(&self, &state: &u32, mut emit: impl FnMut((), u32)) {
        self.0(state);
        (2 * state..2 * state + 2)
            .filter(|&child| child < 1 << 18)
            .for_each(|child| emit((), child));
    }
    fn ranking(&self) -> Option<impl Ranking<u32>> {
        Some(self)
    }
}

impl Ranking<u32> for Watched<'_> {
    fn count(&self) -> u64 {
        1 << 18
    }
    fn rank(&self, &state: &u32) -> u64 {
        state.into()
    }
    fn unrank(&self, rank: u64) -> u32 {
        rank as u32
    }
}

#[test]
fn cancelling_within_a_layer_drops_that_layer() {
    for (engine, threads) in
        [Engine::Hashed, Engine::Bitmap].into_iter().flat_map(|e| [(e, 1), (e, 3)])
    {
        let token = CancelToken::new();
        let space = Watched(&|state| {
            if state == 40_000 {
                token.cancel();
            }
        });
        let census = Census::new(&space, [1]).engine(engine).threads(threads);
        let report = census.limits(Limits::new().cancelled_by(&token)).run();
        assert_eq!(report.stopped_by(), Some(Limit::Cancelled));
        assert!((16..=17).contains(&report.counts().len()));
        assert!(report.counts().iter().enumerate().all(|(depth, &count)| count == 1 << depth));
    }
}

#[test]
fn a_panic_on_a_worker_reaches_the_caller() {
    let caller: ThreadId = thread::current().id();
    // A hashed census is sure to share only its first wide layers. Later it may go on alone.
    for (engine, first) in [(Engine::Hashed, 1 << 11), (Engine::Bitmap, 1 << 16)] {
        let has_panicked = AtomicBool::new(false);
        let space = Watched(&|state| {
            if state >= first && thread::current().id() != caller {
                has_panicked.store(true, Relaxed);
                panic!("from a worker");
            }
            // The caller dawdles, so that it cannot take every job itself.
            if state >= first && !has_panicked.load(Relaxed) {
                thread::sleep(Duration::from_micros(50));
            }
        });
        let run = || Census::new(&space, [1]).engine(engine).threads(3).run();
        let payload = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).unwrap_err();
        assert_eq!(payload.downcast_ref(), Some(&"from a worker"));
    }
}

#[test]
fn a_shallow_census_of_a_vast_space_stays_small() {
    let pancakes = PermutationPuzzle::pancakes(13).unwrap();
    for limits in [Limits::new().depth(3), Limits::new().expanded(145)] {
        let report = Census::new(&pancakes, [pancakes.start()]).limits(limits).run();
        assert_eq!(report.counts(), [1, 12, 132, 1451]);
        assert!(report.peak_bytes() < 1 << 20);
    }
}

#[test]
#[ignore = "slow"]
fn threads_do_not_change_which_farthest_states_are_kept() {
    let pancakes = PermutationPuzzle::pancakes(9).unwrap();
    let census = Census::new(&pancakes, [pancakes.start()]);
    let all = census.clone().keep_farthest(usize::MAX).run();
    assert_eq!(all.farthest().len(), 5804);
    for threads in [1, 2, 7] {
        let some = census.clone().threads(threads).keep_farthest(3000).run();
        assert_eq!(some.farthest(), &all.farthest()[..3000]);
    }
}
