//! A twisty puzzle, whose modes are listed before its census begins.

use crate::program::Scratch;
use searchspace::puzzles::{TwistyBuilder, TwistyPuzzle};
use searchspace::*;
use std::time::Duration;

fn census(puzzle: &TwistyPuzzle) -> ExternalCensus<'_, TwistyPuzzle> {
    ExternalCensus::new(puzzle, [puzzle.goal()])
}

fn no_time() -> Limits {
    Limits::new().time(Duration::ZERO)
}

/// Four signs in any order, and a move that turns wheels of these lengths, which make the modes.
fn signs_and_wheels(lens: &[usize]) -> TwistyPuzzle {
    let mut wheels = Vec::new();
    for &len in lens {
        let first = wheels.len();
        wheels.extend((0..len).map(|place| first + (place + 1) % len));
    }
    let builder = TwistyBuilder::new().orbit("A", 4, 1).unwrap();
    let builder = builder.orbit("B", wheels.len(), 1).unwrap();
    let builder = builder.base_move("a", &[("A", &[1, 2, 3, 0], &[0; 4])]).unwrap();
    let builder = builder.base_move("b", &[("A", &[1, 0, 2, 3], &[0; 4])]).unwrap();
    let builder = builder.base_move("c", &[("B", &wheels, &vec![0; wheels.len()])]).unwrap();
    builder.quarter_turns().build().unwrap()
}

#[test]
fn the_listing_keeps_to_the_limits() {
    let puzzle = signs_and_wheels(&[7, 11, 13, 17, 19]);
    let token = CancelToken::new();
    token.cancel();
    for (limits, limit) in [
        (no_time(), Limit::Time),
        (Limits::new().cancelled_by(&token), Limit::Cancelled),
        (Limits::new().memory(1 << 20), Limit::Memory),
    ] {
        assert_eq!(
            Census::new(&puzzle, [puzzle.goal()]).limits(limits.clone()).bytes_needed(),
            None
        );
        let census = census(&puzzle).limits(limits);
        let report = census.run().unwrap();
        assert_eq!((report.counts(), report.stopped_by()), (&[][..], Some(limit)));
        let size = census.disk_bytes_needed();
        assert!(matches!(size, Err(ExternalError::Stopped(by)) if by == limit), "{size:?}");
    }
}

/// With no time, a listing would fail.
#[test]
fn the_modes_are_listed_once_and_not_for_a_finished_folder() {
    let (scratch, puzzle) = (Scratch::new("listed-once"), signs_and_wheels(&[3, 4]));
    let expected = Census::new(&puzzle, [puzzle.goal()]).engine(Engine::Hashed).run();
    let sized = signs_and_wheels(&[7, 11]);
    assert!(Census::new(&sized, [sized.goal()]).bytes_needed().is_some());
    let hurried = || census(&puzzle).disk(&scratch.0).limits(no_time()).run().unwrap();

    let listed = census(&puzzle).disk(&scratch.0);
    _ = listed.clone().limits(Limits::new().depth(2)).run().unwrap();
    assert!(listed.clone().limits(no_time()).disk_bytes_needed().is_ok());
    let report = hurried();
    assert_eq!(
        (report.counts(), report.stopped_by()),
        (&expected.counts()[..3], Some(Limit::Time))
    );

    _ = listed.run().unwrap();
    let report = hurried();
    assert_eq!((report.counts(), report.stopped_by()), (expected.counts(), None));
}

#[test]
fn a_deep_census_has_the_same_layers_by_every_engine() {
    let (scratch, puzzle) = (Scratch::new("deep"), signs_and_wheels(&[31, 37]));
    let plain =
        |engine| Census::new(&puzzle, [puzzle.goal()]).engine(engine).keep_farthest(9).run();
    let (hashed, blocks) = (plain(Engine::Hashed), plain(Engine::Blocks));
    assert_eq!((blocks.counts(), blocks.engine()), (hashed.counts(), Engine::Blocks));
    assert_eq!(blocks.farthest().len(), hashed.farthest().len());
    assert!(blocks.farthest().iter().all(|state| hashed.farthest().contains(state)));
    assert_eq!(census(&puzzle).run().unwrap().counts(), hashed.counts());
    // Far enough to leave the first parts behind.
    for depth in [20, 70] {
        let report = census(&puzzle).disk(&scratch.0).limits(Limits::new().depth(depth)).run();
        assert_eq!(report.unwrap().counts(), &hashed.counts()[..=depth]);
    }
}
