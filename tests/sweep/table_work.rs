//! A table costs what its states do, and a search by it what its answer does.

use crate::common::{Dice, depths};
use crate::counted::Counted;
use crate::support::*;
use searchspace::puzzles::SlidingPuzzle;
use searchspace::{DistanceTable, Engine, Error, FileError, Limit, Limits, Outcome, Problem};
use searchspace::{Searcher, Setback, reachable};
use std::time::Duration;

#[test]
fn many_starts_on_a_long_line_take_work_in_proportion() {
    let mut line = Counted::line(30_000);
    let orders = [
        Vec::from_iter(20_000..30_000),
        (20_000..30_000).rev().collect(),
        Dice(1).shuffled(20_000..30_000),
    ];
    for (engine, is_reversible) in
        [(Engine::Bitmap, true), (Engine::Bitmap, false), (Engine::Hashed, true)]
    {
        line.is_reversible = is_reversible;
        let table = DistanceTable::builder(&line, 0..5000).engine(engine).build().unwrap();
        for starts in &orders[..if is_reversible { 3 } else { 1 }] {
            line.take_calls();
            let problem = Problem::many(&line, starts.clone(), (0..5000).rev());
            let report = table.search(&problem);
            let path = report.path().unwrap();
            assert_eq!((path.states()[0], path.len()), (20_000, 15_001));
            assert!(report.stats().expanded() < 200_000 && line.take_calls() < 200_000);
        }
    }
}

#[test]
fn a_limit_ends_a_long_walk_half_way() {
    let line = Counted::line(5000);
    let table = DistanceTable::builder(&line, [0]).build().unwrap();
    for starts in [&[4999][..], &[4999, 4000]] {
        for (limits, limit) in [
            (Limits::new().expanded(10), Limit::Expanded),
            (Limits::new().time(Duration::ZERO), Limit::Time),
        ] {
            line.take_calls();
            let report = table.search(&Problem::many(&line, starts.to_vec(), [0]).limits(limits));
            assert_eq!(report.outcome(), &Outcome::LimitReached(limit));
            assert!(line.take_calls() <= 11);
        }
    }
}

#[test]
fn many_starts_and_many_renamed_goals_are_not_tried_pair_by_pair() {
    let puzzle = SlidingPuzzle::new(4, 2).unwrap();
    let table = DistanceTable::builder(&puzzle, [puzzle.solved()]).build().unwrap();
    let boards: Vec<_> = reachable(&puzzle, [puzzle.solved()]).map(|(board, _)| board).collect();
    let far = boards.iter().rev().filter(|board| board.blank() == 7);
    for count in [5, 400] {
        let goals: Vec<_> = far.clone().take(count).cloned().collect();
        let truth = depths(&puzzle, &boards[..count]);
        let report = table.search(&Problem::many(&puzzle, boards[..count].to_vec(), goals.clone()));
        assert_eq!(
            report.path().map(|path| path.len()),
            goals.iter().map(|goal| truth[goal]).min()
        );
        assert!(report.path().unwrap().has_fewest_moves() && report.stats().expanded() <= 20_160);
    }
}

#[test]
fn a_problem_that_is_not_covered_still_gets_its_trace() {
    let line = Counted::line(9);
    let table = DistanceTable::builder(&line, [0]).build().unwrap();
    let problem = Problem::new(&line, 7, 5);
    assert!(table.search(&problem).trace().is_none());
    let report = table.search(&problem.traced(10));
    assert_eq!(report.outcome(), &Outcome::GaveUp(Setback::NotCovered));
    let drawing = report.trace().unwrap().to_dot(|state| format!("state {state}"), u64::to_string);
    assert!(drawing.contains("state 7"), "{drawing}");
}

#[test]
fn a_small_orbit_among_many_ranks_gets_a_small_table() {
    for len in [30, 36, 42, 64] {
        let wheel = puzzle((0..len).map(|place| 2 * place / len), &[cycle(len, 0..len)]);
        let table = DistanceTable::builder(&wheel, [wheel.start()]).build().unwrap();
        assert_table(
            &table,
            &wheel,
            &distances(&wheel, &[wheel.start()]),
            depths(&wheel, &[wheel.start()]).into_keys(),
        );
        assert!(table.bytes() < 1 << 16, "{len} signs");
    }
    for stride in [1 << 18, 1 << 25, 1 << 50] {
        let line = Counted::line(100).strided(stride);
        let table = DistanceTable::builder(&line, [0]).build().unwrap();
        assert_eq!((table.distance(&99), table.engine()), (Some(99), Engine::Hashed));
        assert!(table.bytes() < 1 << 16);
    }
}

#[test]
fn a_large_orbit_among_too_many_ranks_is_still_refused() {
    let line = Counted::line(20_000).strided(1 << 30);
    let built = DistanceTable::builder(&line, [0]).limits(Limits::new().memory(100_000)).build();
    assert!(matches!(built, Err(Error::TooLarge { needed, .. }) if needed > 1 << 42));
}

#[test]
fn a_table_that_was_hashed_to_save_memory_is_saved_as_the_dense_one() {
    fn assert_same_file<S: Shared>(space: &S, goal: S::State, dense: Engine) {
        let scratch = Scratch::new("sparse");
        let builder = DistanceTable::builder(space, [goal]).name("sparse");
        let [hashed, forced] = [builder.clone(), builder.clone().engine(dense)].map(|builder| {
            let table = builder.build().unwrap();
            table.save(scratch.file()).unwrap();
            (table.engine(), std::fs::read(scratch.file()).unwrap())
        });
        assert!(hashed.0 == Engine::Hashed && forced.0 == dense && hashed.1 == forced.1);
        let refused =
            builder.limits(Limits::new().memory(1 << 20)).build().unwrap().save(scratch.file());
        assert!(matches!(refused, Err(FileError::Refused(Error::Setting { .. }))));
    }
    let mut line = Counted::line(20).strided(220_000);
    assert_same_file(&line, 3, Engine::Bitmap);
    line.is_reversible = false;
    assert_same_file(&line.strided(150_000), 0, Engine::Bitmap);
    let wheel = puzzle(0..10, &[cycle(10, 0..10)]);
    assert_same_file(&wheel, wheel.start(), Engine::Blocks);
}

#[test]
#[should_panic(expected = "`predecessors` must mirror")]
fn a_move_that_only_the_predecessors_have_is_no_proof() {
    let line = Counted::line(3).strided(0).without_successors(1);
    let table = DistanceTable::builder(&line, [0]).build().unwrap();
    _ = table.search(&Problem::new(&line, 1, 0));
}
