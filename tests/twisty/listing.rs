//! Lists of solutions from pruning tables, against a naive enumeration.

use crate::naive::Naive;
use crate::solving::{children, plain};
use fastrand::Rng;
use searchspace::puzzles::{TwistyBuilder, TwistyPuzzle, TwistyState};
use searchspace::{Limit, Limits, Outcome, Problem, Proof, PruningTable};
use std::collections::BTreeSet;
use std::ops::ControlFlow;

type Moves = Vec<usize>;

/// What moves do, whatever the state. It rests on a puzzle that hides nothing.
struct Relations {
    commutes: Vec<Vec<bool>>,
    merges: Vec<Vec<bool>>,
    orders: Vec<usize>,
}

impl Relations {
    fn new(plain: &TwistyPuzzle) -> Self {
        let singles = children(plain, &plain.goal());
        let pairs: Vec<_> = singles.iter().map(|(_, state)| children(plain, state)).collect();
        let table = |test: &dyn Fn(&TwistyState, &TwistyState) -> bool| {
            let row =
                |a: usize| (0..pairs.len()).map(|b| test(&pairs[a][b].1, &pairs[b][a].1)).collect();
            (0..pairs.len()).map(row).collect()
        };
        let order = |(step, state): &(usize, TwistyState)| {
            let turn = |state: &TwistyState| Some(children(plain, state).swap_remove(*step).1);
            1 + std::iter::successors(Some(state.clone()), turn)
                .position(|it| it == plain.goal())
                .unwrap()
        };
        Self {
            commutes: table(&|ab, ba| ab == ba),
            merges: table(&|ab, _| *ab == plain.goal() || singles.iter().any(|it| it.1 == *ab)),
            orders: singles.iter().map(order).collect(),
        }
    }

    /// Returns whether the last move obeys the rules, in a puzzle where every move is legal.
    fn allow(&self, moves: &[usize]) -> bool {
        let (&last, earlier) = moves.split_last().unwrap();
        let run = moves.iter().rev().take_while(|&&step| step == last).count();
        let passes = |&step: &usize| step != last && self.commutes[step][last];
        let met = (0..earlier.len()).filter(|&at| earlier[at + 1..].iter().all(passes));
        met.map(|at| earlier[at])
            .all(|step| !(self.merges[step][last] || (passes(&step) && last < step)))
            && (run < 3 || 2 * run <= self.orders[last])
    }
}

/// Every sequence of up to `depth` moves that `allows` at each step, meets no state twice, and
/// ends where it first comes to the goal. By length, and then in the order of the moves.
fn enumerate(
    puzzle: &TwistyPuzzle,
    start: &TwistyState,
    depth: usize,
    allows: &dyn Fn(&[usize]) -> bool,
) -> Vec<Moves> {
    let mut solutions = Vec::from_iter((*start == puzzle.goal()).then(Vec::new));
    let mut walks = vec![(Vec::new(), vec![start.clone()])];
    for _ in 0..depth {
        for (moves, states) in std::mem::take(&mut walks) {
            for (step, child) in children(puzzle, &states[moves.len()]) {
                let moves = [&moves[..], &[step]].concat();
                if child == states[moves.len() - 1] || !allows(&moves) {
                } else if child == puzzle.goal() {
                    solutions.push(moves);
                } else if !states.contains(&child) {
                    walks.push((moves, [&states[..], &[child]].concat()));
                }
            }
        }
    }
    solutions
}

fn table_for(puzzle: &TwistyPuzzle) -> PruningTable {
    PruningTable::new(puzzle, &puzzle.goal()).unwrap()
}

fn check_random_puzzles(seeds: std::ops::Range<u8>, walks: f64) {
    let mut longer = 0;
    for seed in seeds {
        let mut naive = Naive::random(seed);
        naive.illegal = None;
        let (puzzle, relations) = (naive.puzzle(), Relations::new(&plain(seed)));
        let depth = walks.log(puzzle.move_names().len().max(2) as f64) as usize;
        let (mut table, mut dice) = (table_for(&puzzle), Rng::with_seed(seed.into()));
        let mut start = puzzle.goal();
        for least in [0, 0, 2] {
            let mut expected = enumerate(&puzzle, &start, depth, &|moves| relations.allow(moves));
            let shortest = expected.first().map(Vec::len);
            expected.retain(|moves| moves.len() >= least);
            let problem = Problem::new(&puzzle, start.clone(), puzzle.goal());
            let problem = problem.limits(Limits::new().depth(depth));
            let mut all = Vec::new();
            let report = table.solutions(&problem).min_depth(least).for_each(|path| {
                assert_eq!(path.has_fewest_moves(), Some(path.len()) == shortest);
                longer += usize::from(!path.has_fewest_moves());
                all.push(path.moves().to_vec());
            });
            assert_eq!(all, expected, "seed {seed}");
            assert_eq!(report.path().map(|path| path.moves().to_vec()), all.first().cloned());
            start = dice.choice(children(&puzzle, &start)).map_or(start, |child| child.1);
        }
    }
    assert!(longer > 100, "{longer}");
}

#[test]
fn random_puzzles_get_every_solution_in_order() {
    check_random_puzzles(0..30, 2000.0);
}

#[test]
#[ignore = "slow"]
fn many_random_puzzles_get_every_solution_in_order() {
    check_random_puzzles(0..255, 100_000.0);
}

const TOP_AND_BOTTOM: &str = "\
    ScrambleState top\nCORNERS\n0 1 7 7 7 7 7 7\n? ? ? ? ? ? ? ?\nEnd\n\
    ScrambleState bottom\nCORNERS\n0 0 0 0 0 5 0 7\n? ? ? ? ? 0 ? ?\nEnd\n";

#[test]
fn targets_with_unlike_masks_share_one_list() {
    let cube = TwistyBuilder::cube(2).unwrap().only_moves(["U", "R", "D"]).quarter_turns();
    let cube = cube.build().unwrap();
    let [top, bottom] = &cube.with_targets(TOP_AND_BOTTOM).unwrap()[..] else { panic!("two") };
    let (mut first, mut second) = (table_for(top), table_for(bottom));
    let relations = Relations::new(&cube);
    let mut lengths = BTreeSet::new();
    for scramble in ["", "R", "D R U"] {
        let start = |puzzle: &TwistyPuzzle| puzzle.parse_sequence(scramble).unwrap();
        let is_solved = |moves: &[usize]| {
            let text = format!("{scramble} {}", cube.format_sequence(moves));
            [top, bottom].iter().any(|it| it.parse_sequence(&text).unwrap() == it.goal())
        };
        let allows = |moves: &[usize]| {
            relations.allow(moves) && (moves.len() == 1 || !is_solved(&moves[..moves.len() - 1]))
        };
        let mut expected = [top, bottom].map(|it| enumerate(it, &start(it), 5, &allows)).concat();
        let mut seen = BTreeSet::new();
        expected.retain(|moves| seen.insert(moves.clone()));
        expected.sort_by_key(Vec::len);
        let problem = Problem::new(top, start(top), top.goal()).limits(Limits::new().depth(5));
        let mut all = Vec::new();
        let solutions = first.solutions(&problem).or(&mut second, bottom, start(bottom));
        let _ = solutions.for_each(|path| all.push(path.moves().to_vec()));
        assert_eq!(all, expected, "{scramble}");
        lengths.extend(all.iter().map(Vec::len));
    }
    assert_eq!(lengths.len(), 6);
}

/// Four pieces in a row, whose neighbours swap, and a dial with five places.
fn row_and_dial() -> TwistyBuilder {
    let mut builder = TwistyBuilder::new().orbit("A", 4, 1).unwrap().orbit("DIAL", 1, 5).unwrap();
    builder = builder.base_move("D", &[("DIAL", &[0], &[1])]).unwrap();
    for (name, sources) in [("a", [1, 0, 2, 3]), ("b", [0, 2, 1, 3]), ("c", [0, 1, 3, 2])] {
        builder = builder.base_move(name, &[("A", &sources, &[0; 4])]).unwrap();
    }
    builder
}

fn list(builder: TwistyBuilder, scramble: &str, least: usize, most: usize) -> (Vec<String>, bool) {
    let puzzle = builder.build().unwrap();
    let problem = Problem::new(&puzzle, puzzle.parse_sequence(scramble).unwrap(), puzzle.goal());
    let problem = problem.limits(Limits::new().depth(most));
    let mut all = Vec::new();
    let mut table = table_for(&puzzle);
    let solutions = table.solutions(&problem).min_depth(least);
    let report = solutions.for_each(|path| all.push(puzzle.format_sequence(path.moves())));
    let is_too_deep = report.outcome() == &Outcome::LimitReached(Limit::Depth);
    assert_eq!(all.is_empty(), report.path().is_none());
    (all, is_too_deep || report.outcome() == &Outcome::Unreachable(Proof::RuledOut))
}

#[test]
fn a_list_ends_when_no_solution_is_left() {
    let ring = || row_and_dial().only_moves(["D", "a", "b"]);
    assert_eq!(list(ring(), "D a", 0, usize::MAX).0, ["D' a", "D' b a b a b"]);
    assert_eq!(list(ring().quarter_turns(), "D2", 0, usize::MAX).0, ["D' D'"]);
    assert_eq!(list(ring(), "", 1, usize::MAX).0, ["a b a b a b", "b a b a b a"]);
    for (scramble, least, most) in [("a", 6, usize::MAX), ("a", 2, 4), ("c", 0, usize::MAX)] {
        assert_eq!(list(ring(), scramble, least, most), (Vec::new(), true));
    }
}

#[test]
fn moves_are_reordered_and_merged_only_where_the_rules_allow() {
    let row = || row_and_dial().only_moves(["a", "b", "c"]);
    let free = list(row(), "b c", 0, 6).0;
    let bandaged = list(row().illegal("A", 0, &[3]).unwrap(), "b c", 0, 6).0;
    assert!(bandaged.len() > 1 && bandaged.iter().all(|it| free.contains(it)), "{bandaged:?}");
    let dial = row_and_dial().only_moves(["D", "a", "b"]).illegal("A", 3, &[0]).unwrap();
    assert_eq!(list(dial, "D a", 0, 5).0, ["D' a"]);
}

#[test]
fn a_list_stops_early_and_parity_skips_every_other_depth() {
    let cube = TwistyBuilder::cube(2).unwrap().only_moves(["U", "R"]).quarter_turns();
    let cube = cube.build().unwrap();
    let problem = Problem::new(&cube, cube.parse_sequence("R U").unwrap(), cube.goal());
    let too_short = problem.clone().limits(Limits::new().depth(1));
    assert_eq!(table_for(&cube).search(&too_short).stats().generated(), 0);
    let work = |count: usize| {
        let mut left = count;
        let report = table_for(&cube).solutions(&problem).min_depth(14).try_for_each(|path| {
            assert_eq!((path.len(), path.end()), (14, &cube.goal()));
            left -= 1;
            if left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        assert!(left == 0 && report.path().is_some());
        report.stats().generated()
    };
    assert!(work(1) < work(5));
}

#[test]
#[ignore = "slow"]
fn threads_list_the_same_solutions_of_the_t_perm() {
    let cube = TwistyBuilder::cube(3).unwrap().only_moves(["U", "R", "F"]).build().unwrap();
    let start = cube.parse_sequence("R U R' U' R' F R2 U' R' U' R U R' F'").unwrap();
    let problem = Problem::new(&cube, start, cube.goal());
    let [alone, shared] = [1, 3].map(|threads| {
        let mut paths = Vec::new();
        let mut table = table_for(&cube).threads(threads);
        let report = table.solutions(&problem).take(10).for_each(|path| paths.push(path));
        (paths, report.stats().generated(), report.stats().peak_bytes())
    });
    let lengths: Vec<_> = alone.0.iter().map(|path| path.len()).collect();
    assert_eq!(lengths, [14, 14, 15, 15, 15, 15, 15, 15, 15, 15]);
    // Helpers that have run have had stacks of their own.
    assert!(alone.0 == shared.0 && alone.1 == shared.1 && alone.2 < shared.2);
}
