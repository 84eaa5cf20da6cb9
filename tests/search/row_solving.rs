//! `Solver` on Perestanovka: its own proofs, and a path at every size.

use crate::common::{Dice, depths, permutations};
use searchspace::puzzles::{PairMove, Perestanovka, Row, Rule};
use searchspace::*;
use std::time::Duration;

const RULES: [Rule; 3] = [Rule::Forward, Rule::Reverse, Rule::Both];

/// Replays the path, if there is one.
#[track_caller]
fn solve(solver: &Solver, problem: &Problem<'_, Perestanovka>) -> Report<Row, PairMove> {
    let report = solver.search(problem);
    if let Some(path) = report.path() {
        path.replay(problem.space()).unwrap();
        assert!(problem.starts().contains(path.start()) && problem.is_goal(path.end()));
    }
    report
}

/// So few expansions leave only the recipe that cannot fail.
fn hurried<'a>(game: &'a Perestanovka, target: &Row) -> Problem<'a, Perestanovka> {
    Problem::new(game, game.start(), target.clone()).limits(Limits::new().expanded(1))
}

#[test]
fn every_short_row_that_can_be_reached_is_constructed() {
    let any = Solver::new(Aim::Any);
    for (rule, len) in RULES.into_iter().flat_map(|rule| (1..=5).map(move |len| (rule, len))) {
        let game = Perestanovka::new(len, rule).unwrap();
        let distances = depths(&game, &[game.start()]);
        for target in permutations(len).iter().map(|signs| game.row(signs).unwrap()) {
            let (report, distance) =
                (solve(&any, &hurried(&game, &target)), distances.get(&target));
            assert_eq!(report.path().is_some(), distance.is_some(), "{rule} {target:?}");
            assert!(
                report
                    .path()
                    .is_none_or(|it| !it.has_fewest_moves() || Some(&it.len()) == distance)
            );
        }
    }
}

#[test]
fn the_distance_is_that_of_a_bidirectional_search() {
    let (shortest, mut dice) = (Solver::new(Aim::Shortest), Dice(1));
    for (rule, len) in RULES.into_iter().flat_map(|rule| [9, 10, 23].map(|len| (rule, len))) {
        let game = Perestanovka::new(len, rule).unwrap();
        for moves in (1..if len > 10 { 5 } else { 12 }).step_by(1 + len % 2) {
            let other = game.row(&dice.shuffled(0..len as u8)).unwrap();
            let goals = [other, dice.walk(&game, &game.start(), moves)];
            let problem = Problem::many(&game, [game.start()], goals);
            let (ours, oracle) =
                (solve(&shortest, &problem), Bidirectional::new().search(&problem));
            assert_eq!(ours.path().map(Path::len), oracle.path().map(Path::len), "{rule} {len}");
            assert!(ours.path().unwrap().has_fewest_moves() && ours.method() == Some("deepening"));
        }
    }
}

#[test]
fn a_proof_keeps_its_limits_and_leaves_many_pairs_to_a_table() {
    let (game, shortest) =
        (Perestanovka::new(13, Rule::Forward).unwrap(), Solver::new(Aim::Shortest));
    let problem = Problem::new(&game, game.start(), game.random_rows(1).next().unwrap());
    let report = solve(&shortest, &problem);
    assert!(report.stats().expanded() < 50_000);
    for (limits, limit) in [
        (Limits::new().depth(report.path().unwrap().len() - 1), Limit::Depth),
        (Limits::new().expanded(10), Limit::Expanded),
        (Limits::new().memory(300), Limit::Memory),
    ] {
        let report = solve(&shortest, &problem.clone().limits(limits));
        assert_eq!(report.outcome(), &Outcome::LimitReached(limit));
    }
    let game = Perestanovka::new(9, Rule::Both).unwrap();
    let many = Problem::many(&game, game.random_rows(1).take(70), game.random_rows(2).take(70));
    let (ours, oracle) = (solve(&shortest, &many), Bidirectional::new().search(&many));
    assert_eq!(ours.path().map(Path::len), oracle.path().map(Path::len));
    assert_eq!(ours.method(), Some("pruning-table"));
}

/// Solves random, reversed, rotated and near targets.
fn check_long_rows(rule: Rule, len: usize, random_pairs: usize) {
    let (game, any) = (Perestanovka::new(len, rule).unwrap(), Solver::new(Aim::Any));
    let path_to = |target| solve(&any, &Problem::new(&game, game.start(), target)).into_path();
    let signs = game.start().signs().to_vec();
    let reversed = Vec::from_iter(signs.iter().rev().copied());
    let rotated = [&signs[len / 3..], &signs[..len / 3]].concat();
    let regular = [reversed, rotated].map(|signs| game.row(&signs).unwrap());
    for target in game.random_rows(len as u64).take(random_pairs).chain(regular) {
        let is_within = path_to(target.clone()).map(|path| path.len() <= len + 3);
        assert_eq!(
            is_within,
            game.is_reachable(&game.start(), &target).then_some(true),
            "{rule} {target:?}"
        );
    }
    let near = path_to(Dice(1).walk(&game, &game.start(), 9)).unwrap();
    assert!(near.len() <= 9 && near.has_fewest_moves(), "{rule} {len}");
}

#[test]
fn a_long_row_takes_at_most_three_moves_more_than_it_has_signs() {
    check_long_rows(Rule::Forward, 41, 1);
}

#[test]
fn riffled_rows_and_rows_of_reversed_blocks_take_at_most_a_quarter_more() {
    let riffled = Vec::from_iter((0..28).flat_map(|sign| [sign, sign + 28]));
    let blocks = Vec::from_iter((0..60).map(|sign| sign ^ 3));
    for signs in [riffled, blocks] {
        let game = Perestanovka::new(signs.len(), Rule::Forward).unwrap();
        let problem = Problem::new(&game, game.row(&signs).unwrap(), game.start());
        let moves = solve(&Solver::new(Aim::Any), &problem).into_path().unwrap().len();
        assert!(moves <= signs.len() + signs.len() / 4, "{moves} moves from {signs:?}");
    }
}

#[test]
#[ignore = "slow"]
fn long_rows_of_each_rule_and_parity_take_at_most_three_moves_more() {
    let [forward, reverse, both] = RULES;
    for (rule, len) in [(forward, 256), (reverse, 61), (reverse, 22), (both, 63)] {
        check_long_rows(rule, len, 1);
    }
}

#[test]
#[ignore = "slow"]
fn more_work_buys_a_shorter_path_and_then_a_proof() {
    let game = Perestanovka::parse("abcdefghijklmnopq", Rule::Forward).unwrap();
    let problem = Problem::new(&game, game.start(), game.parse_row("cpejgkbfqolhmdian").unwrap());
    let patient = Solver::new(Aim::Any).improve(Duration::MAX);
    let stopped = solve(&patient, &hurried(&game, &problem.goals().unwrap()[0]));
    let reports = [stopped, solve(&Solver::new(Aim::Any), &problem), solve(&patient, &problem)];
    let paths = reports.map(|report| report.into_path().unwrap());
    assert!(paths.is_sorted_by(|a, b| a.len() > b.len()));
    assert_eq!(paths.map(|path| path.has_fewest_moves()), [false, false, true]);
}
