//! Every method on the built-in puzzles, and their reachability checks against exhaustive search.

use crate::common::{Dice, Unpacked, depths, permutations, predecessors, successors};
use crate::judge::{Promise, Truth, answer, methods};
use searchspace::heuristic::{Admissible, Blind, Heuristic};
use searchspace::puzzles::*;
use searchspace::*;
use std::fmt::Debug;

pub const RULES: [Rule; 3] = [Rule::Forward, Rule::Reverse, Rule::Both];

trait Puzzle: Predecessors<State: Debug + Send + Sync, Move: Debug + PartialEq> + Sync {}
impl<S: Predecessors<State: Debug + Send + Sync, Move: Debug + PartialEq> + Sync> Puzzle for S {}

/// Runs every method with and without the fast path, and returns the reports, which must agree.
fn search_both_ways<S: Puzzle>(
    puzzle: &S,
    (starts, goals): (&[S::State], &[S::State]),
    guide: &dyn Heuristic<S>,
    waypoints: &[S::State],
    limits: &Limits,
    mut check: impl FnMut(&str, Promise, &Report<S::State, S::Move>),
) {
    let hidden = Unpacked(puzzle);
    // A closure hides how a built-in heuristic reads packed states, so only the plain side has one.
    let opaque = Admissible(|state: &S::State| guide.estimate(state));
    let fast = Problem::many(puzzle, starts.to_vec(), goals.to_vec()).limits(limits.clone());
    let plain = Problem::many(&hidden, starts.to_vec(), goals.to_vec()).limits(limits.clone());
    let is_small = puzzle.ranking().is_some_and(|ranking| ranking.count() < 1 << 20);
    for ((method, promise), (twin, _)) in
        methods(guide, waypoints).into_iter().zip(methods(&opaque, waypoints))
    {
        let report = method.search(&fast);
        check(&method.to_string(), promise, &report);
        let expected = twin.search(&plain);
        if method.to_string() == "ida" {
            // A puzzle's own deepening prunes by its moves, and the general one by a table.
            let length = |report: &Report<_, _>| report.path().map(Path::len);
            assert_eq!(length(&report), length(&expected), "{fast:?}");
        } else if method.to_string() == "iddfs" {
            // Canonical sequences spare a puzzle some moves, and leave the path as it is.
            assert_eq!(report.outcome(), expected.outcome(), "{fast:?}");
            assert!(report.stats().generated() <= expected.stats().generated(), "{fast:?}");
        } else {
            assert_eq!(answer(&report), answer(&expected), "{method}: {fast:?}");
        }
        if is_small {
            let hashed = method.search(&fast.clone().store(Store::Hashed));
            assert_eq!(answer(&hashed), answer(&report), "{method}: {fast:?}");
        }
    }
}

fn check_small<S: Puzzle>(
    puzzle: &S,
    starts: &[S::State],
    goals: &[S::State],
    guide: &dyn Heuristic<S>,
    waypoints: &[S::State],
) {
    let truth = Truth::new(puzzle, starts, goals);
    let check = |name: &str, promise, report: &_| truth.check(name, promise, report);
    search_both_ways(puzzle, (starts, goals), guide, waypoints, &Limits::new(), check);
    starts.iter().chain(goals).for_each(|state| check_mirror(puzzle, state));
}

/// A puzzle that is too large for the oracles, with a goal at most `moves` away.
fn check_large<S: Puzzle>(puzzle: &S, start: S::State, moves: usize, dice: &mut Dice) {
    let goal = dice.walk(puzzle, &start, moves);
    let waypoints = [dice.walk(puzzle, &start, 2)];
    let mut layer = vec![start.clone()];
    let mut fewest_moves = 0;
    while !layer.contains(&goal) {
        layer =
            layer.iter().flat_map(|state| successors(puzzle, state)).map(|next| next.1).collect();
        fewest_moves += 1;
    }
    let check = |name: &str, promise, report: &Report<S::State, S::Move>| match report.path() {
        Some(path) => {
            assert_eq!(path.replay(puzzle), Ok(()), "{name}");
            assert_eq!([&path.states()[0], &path.states()[path.len()]], [&start, &goal], "{name}");
            assert!(!path.has_fewest_moves() || path.len() == fewest_moves, "{name}");
        }
        None => {
            assert!(!matches!(report.outcome(), Outcome::Unreachable(_)), "{name}");
            assert!(matches!(promise, Promise::Nothing | Promise::SomePath), "{name}");
        }
    };
    let ends = (std::slice::from_ref(&start), std::slice::from_ref(&goal));
    search_both_ways(puzzle, ends, &Blind, &waypoints, &Limits::new().depth(moves), check);
    check_mirror(puzzle, &goal);
}

fn check_mirror<S: Puzzle>(puzzle: &S, state: &S::State) {
    for (step, next) in successors(puzzle, state) {
        assert!(predecessors(puzzle, &next).contains(&(step, state.clone())), "{state:?}");
        let can_undo = successors(puzzle, &next).iter().any(|(_, back)| back == state);
        assert!(can_undo || !puzzle.is_reversible(), "{state:?}");
    }
    for (step, previous) in predecessors(puzzle, state) {
        assert!(successors(puzzle, &previous).contains(&(step, state.clone())), "{state:?}");
    }
}

fn random_cells(len: usize, dice: &mut Dice) -> Vec<u8> {
    dice.shuffled((0..len).map(|sign| sign as u8))
}

#[test]
#[ignore = "slow"]
fn methods_on_small_boards() {
    let mut dice = Dice(1);
    for (width, height) in [(1, 1), (2, 1), (1, 3), (4, 1), (2, 2), (3, 2), (2, 3)] {
        let puzzle = SlidingPuzzle::new(width, height).unwrap();
        for round in 0..12 {
            let boards: Vec<_> = (0..6)
                .map(|_| puzzle.board(&random_cells(width * height, &mut dice)).unwrap())
                .collect();
            let guide = puzzle.linear_conflicts(&boards[2]).unwrap();
            match round % 2 {
                0 => check_small(&puzzle, &boards[..1], &boards[2..3], &guide, &boards[4..]),
                _ => check_small(&puzzle, &boards[..2], &boards[2..4], &Blind, &boards[4..]),
            }
        }
    }
}

/// One estimate of a packed board that differed would show in the counts of `AStar`.
#[test]
fn manhattan_reads_packed_boards_as_it_reads_plain_ones() {
    let mut dice = Dice(7);
    for (width, height) in [(2, 2), (3, 2), (2, 3)] {
        let puzzle = SlidingPuzzle::new(width, height).unwrap();
        let goals = [puzzle.board(&random_cells(width * height, &mut dice)).unwrap()];
        let starts = [dice.walk(&puzzle, &goals[0], 101)];
        check_small(&puzzle, &starts, &goals, &puzzle.manhattan(&goals[0]).unwrap(), &[]);
    }
}

#[test]
#[ignore = "slow"]
fn methods_on_short_games() {
    let mut dice = Dice(2);
    for (len, rule) in (1..=6).flat_map(|len| RULES.map(|rule| (len, rule))) {
        let game = Perestanovka::new(len, rule).unwrap();
        for _ in 0..3 {
            let rows: Vec<_> =
                (0..6).map(|_| game.row(&random_cells(len, &mut dice)).unwrap()).collect();
            let guide = game.lower_bound(&rows[2]).unwrap();
            check_small(&game, &rows[..1], &rows[2..3], &guide, &rows[4..]);
            check_small(&game, &rows[..2], &rows[2..4], &Blind, &rows[4..]);
        }
    }
}

#[test]
#[ignore = "slow"]
fn methods_on_random_move_sets_with_repeated_signs() {
    let mut dice = Dice(3);
    for round in 0..120 {
        let len = 1 + dice.below(6);
        let signs: Vec<_> =
            (0..len).map(|place| if round % 2 == 0 { place } else { dice.below(3) }).collect();
        let moves: Vec<_> = (0..dice.below(4)).map(|name| (name, dice.shuffled(0..len))).collect();
        let puzzle = PermutationPuzzle::new(signs, moves).unwrap();
        let rows: Vec<_> = (0..4)
            .map(|_| puzzle.row(&dice.shuffled(puzzle.start().signs().to_vec())).unwrap())
            .collect();
        check_small(&puzzle, &rows[..1], &rows[1..2 + round % 3 / 2], &Blind, &rows[3..]);
    }
}

#[test]
#[ignore = "slow"]
fn methods_on_either_side_of_the_packing_and_ranking_bounds() {
    let mut dice = Dice(4);
    for (width, height) in [(4, 4), (8, 2), (17, 1), (3, 6), (5, 4), (7, 3), (10, 10), (16, 16)] {
        let puzzle = SlidingPuzzle::new(width, height).unwrap();
        let start = puzzle.board(&random_cells(width * height, &mut dice)).unwrap();
        check_large(&puzzle, start, 6, &mut dice);
    }
    for (len, moves) in [(9, 3), (13, 3), (16, 2), (17, 2), (20, 2), (21, 2), (33, 2), (256, 1)] {
        let game = Perestanovka::new(len, RULES[len % 3]).unwrap();
        check_large(&game, game.row(&random_cells(len, &mut dice)).unwrap(), moves, &mut dice);
    }
    for len in [12, 16, 17, 32, 70] {
        let moves: Vec<_> = (0..3).map(|name| (name, dice.shuffled(0..len))).collect();
        let puzzle = PermutationPuzzle::new((0..len).map(|place| place % 3), moves).unwrap();
        check_large(&puzzle, puzzle.start(), 6, &mut dice);
    }
}

#[test]
#[ignore = "slow"]
fn threads_and_stores_agree_on_wide_packed_layers() {
    let game = Perestanovka::new(10, Rule::Forward).unwrap();
    let target = Dice(5).walk(&game, &game.start(), 6);
    let puzzle = SlidingPuzzle::eight();
    check_wide(&game, game.start(), target);
    check_wide(&puzzle, puzzle.parse("234 15x 768").unwrap(), puzzle.solved());
}

/// Their layers are large enough to be left unstored, by one side or by both.
#[test]
fn both_ends_meet_alike_through_unstored_layers() {
    let game = Perestanovka::new(13, Rule::Forward).unwrap();
    let hidden = Unpacked(&game);
    let mut dice = Dice(8);
    for moves in [8, 9] {
        let search = |target: &Row, limits| {
            let problem = Problem::new(&game, game.start(), target.clone());
            Bidirectional::new().search(&problem.limits(limits))
        };
        let mut walks = std::iter::repeat_with(|| dice.walk(&game, &game.start(), moves));
        let is_far = |target: &Row| search(target, Limits::new()).path().unwrap().len() == moves;
        let target = walks.find(is_far).unwrap();
        let expected =
            Bidirectional::new().search(&Problem::new(&hidden, game.start(), target.clone()));
        let sketched = search(&target, Limits::new());
        // With no room to expand the whole of the last layer, the other side's has to be stored.
        let stored = search(&target, Limits::new().expanded(sketched.stats().expanded()));
        assert_eq!([answer(&sketched), answer(&stored)], [answer(&expected); 2]);
        assert!(3 * sketched.stats().peak_bytes() < 2 * stored.stats().peak_bytes());
    }
}

fn check_wide<S: Puzzle>(puzzle: &S, start: S::State, goal: S::State) {
    let hidden = Unpacked(puzzle);
    let expected = Bfs::new().search(&Problem::new(&hidden, start.clone(), goal.clone()));
    assert!(expected.stats().peak_front() > 5000);
    let problem = Problem::new(puzzle, start, goal);
    for problem in
        [problem.clone().store(Store::Hashed), problem.clone().store(Store::Ranked), problem]
    {
        for threads in 1..=3 {
            let report = Bfs::new().threads(threads).search(&problem);
            assert_eq!(answer(&report), answer(&expected), "{threads} threads");
        }
    }
}

#[test]
fn board_reachability_is_exact() {
    let mut dice = Dice(6);
    for (width, height) in [(1, 1), (1, 2), (1, 5), (5, 1), (2, 2), (2, 3), (3, 2), (4, 2), (2, 4)]
    {
        let puzzle = SlidingPuzzle::new(width, height).unwrap();
        let start = puzzle.board(&random_cells(width * height, &mut dice)).unwrap();
        let reached = depths(&puzzle, std::slice::from_ref(&start));
        for cells in permutations(width * height) {
            let goal = puzzle.board(&cells).unwrap();
            assert_eq!(puzzle.is_reachable(&start, &goal), reached.contains_key(&goal), "{goal}");
            assert_eq!(puzzle.rules_out(&start, &goal), !reached.contains_key(&goal), "{goal}");
        }
        let mut drawn = puzzle.random_boards(&start, 1).unwrap().take(50);
        assert!(drawn.all(|board| reached.contains_key(&board)));
    }
}

#[test]
fn row_reachability_is_exact() {
    let mut dice = Dice(7);
    for (len, rule) in (1..=7).flat_map(|len| RULES.map(|rule| (len, rule))) {
        let game = Perestanovka::new(len, rule).unwrap();
        let start = game.row(&random_cells(len, &mut dice)).unwrap();
        let reached = depths(&game, std::slice::from_ref(&start));
        for signs in permutations(len) {
            let goal = game.row(&signs).unwrap();
            assert_eq!(game.is_reachable(&start, &goal), reached.contains_key(&goal), "{goal:?}");
        }
    }
}

#[test]
#[ignore = "slow"]
fn boards_of_another_puzzle_have_no_moves() {
    let puzzle = SlidingPuzzle::new(3, 2).unwrap();
    let (own, near) = (puzzle.solved(), puzzle.parse("123 4x5").unwrap());
    for (width, height) in [(2, 3), (2, 2), (1, 1), (3, 3), (5, 5)] {
        let other = SlidingPuzzle::new(width, height).unwrap();
        let alien = other.solved();
        let boards = [near.clone(), alien.clone(), own.clone(), Dice(8).walk(&other, &alien, 3)];
        check_all_ends(&puzzle, &boards);
        assert!(!puzzle.is_reachable(&alien, &own) && !puzzle.is_reachable(&own, &alien));
        assert!(matches!(puzzle.manhattan(&alien), Err(Error::WrongBoard { .. })));
        assert!(matches!(puzzle.linear_conflicts(&alien), Err(Error::WrongBoard { .. })));

        let (starts, goals) = (&boards[..2], &boards[2..3]);
        let truth = Truth::new(&puzzle, starts, goals);
        let problem = Problem::many(&puzzle, starts.to_vec(), goals.to_vec());
        for (maker, goal) in [(&puzzle, &own), (&other, &alien)] {
            let guides: [&dyn Heuristic<SlidingPuzzle>; 2] =
                [&maker.manhattan(goal).unwrap(), &maker.linear_conflicts(goal).unwrap()];
            for (method, _) in guides.into_iter().flat_map(|guide| methods(guide, &boards)) {
                truth.check_claims(&method.to_string(), &method.search(&problem));
            }
        }
    }
}

#[test]
#[ignore = "slow"]
fn rows_of_another_puzzle_get_true_answers() {
    let game = Perestanovka::new(4, Rule::Forward).unwrap();
    let own = game.parse_row("3124").unwrap();
    for text in ["abc", "abcde", "aabc", "aabb", "abcdefghijklmnopqrst"] {
        let other = PermutationPuzzle::parse(text, [("swap", "(0 2)")]).unwrap();
        let aliens = [other.start(), Dice(9).walk(&other, &other.start(), 1)];
        let rows = [game.start(), aliens[0].clone(), own.clone(), aliens[1].clone()];
        check_all_ends(&game, &rows);
        check_all_ends(&other, &rows[..if text.len() > 5 { 3 } else { 4 }]);
        assert!(game.lower_bound(&aliens[0]).is_err());
        for start in &rows {
            let reached = depths(&game, std::slice::from_ref(start));
            for goal in &rows {
                let is_reachable = game.is_reachable(start, goal);
                assert_eq!(is_reachable, reached.contains_key(goal), "{start:?} to {goal:?}");
            }
        }
    }
}

/// Every run of `states` as the starts against every run as the goals.
fn check_all_ends<S: Puzzle>(puzzle: &S, states: &[S::State]) {
    let runs = || states.windows(1).chain(states.windows(2));
    for (starts, goals) in runs().flat_map(|starts| runs().map(move |goals| (starts, goals))) {
        check_small(puzzle, starts, goals, &Blind, states);
    }
}
