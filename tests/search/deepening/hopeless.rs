//! Hopeless searches of permutation puzzles end at once, where signs repeat or are many.

use crate::common::{Dice, depths};
use searchspace::puzzles::{PermutationPuzzle, Row};
use searchspace::*;

/// The move that reverses each of `parts`, on `len` places.
fn flip(len: usize, parts: &[(usize, usize)]) -> Vec<usize> {
    let mut sources: Vec<_> = (0..len).collect();
    parts.iter().for_each(|&(from, to)| sources[from..to].reverse());
    sources
}

fn puzzle(
    signs: impl IntoIterator<Item = usize>,
    moves: impl IntoIterator<Item = Vec<usize>>,
) -> PermutationPuzzle {
    PermutationPuzzle::new(signs, moves.into_iter().enumerate()).unwrap()
}

fn swapped(puzzle: &PermutationPuzzle, pairs: &[(usize, usize)]) -> Row {
    let mut signs = puzzle.start().signs().to_vec();
    pairs.iter().for_each(|&(a, b)| signs.swap(a, b));
    puzzle.row(&signs).unwrap()
}

/// Checks that these swaps make a row that is ruled out, alone and among many, and that moves do not.
fn assert_hopeless(puzzle: &PermutationPuzzle, pairs: &[(usize, usize)]) {
    let mut dice = Dice(3);
    let mut near = |row: Row| [0, 9, 30].map(|moves| dice.walk(puzzle, &row, moves));
    let (starts, goals) = (near(swapped(puzzle, pairs)), near(puzzle.start()));
    assert!(!puzzle.rules_out(&starts[1], &starts[2]) && !puzzle.rules_out(&goals[0], &goals[2]));
    let one = Problem::new(puzzle, starts[2].clone(), puzzle.start());
    for problem in [one, Problem::many(puzzle, starts, goals)] {
        let report = Iddfs::new().search(&problem.limits(Limits::new().expanded(0)));
        assert_eq!(report.outcome(), &Outcome::Unreachable(Proof::RuledOut), "{pairs:?}");
    }
}

#[test]
fn each_orbit_keeps_its_signs() {
    // The last place is never touched, and two stacks of 17 are flipped.
    let flips = (2..=17).flat_map(|top| [flip(35, &[(0, top)]), flip(35, &[(17, 17 + top)])]);
    let stacks = puzzle((0..35).map(|place| place / 2), flips);
    assert_hopeless(&stacks, &[(33, 34)]);
    assert_hopeless(&stacks, &[(0, 20)]);
    let problem = Problem::new(&stacks, swapped(&stacks, &[(33, 34)]), stacks.start());
    let mut table = PruningTable::new(&stacks, &stacks.start()).unwrap();
    let report = table.search(&problem.limits(Limits::new().expanded(0)));
    assert_eq!(report.outcome(), &Outcome::Unreachable(Proof::RuledOut));

    let long = puzzle(0..70, (2..70).map(|top| flip(70, &[(0, top)])));
    assert_hopeless(&long, &[(0, 69)]);
}

#[test]
fn orbits_of_distinct_signs_keep_their_parities_and_their_groups() {
    // Two stacks turn together with one parity, beside a third with repeated signs.
    let both = (0..14).map(|at| flip(45, &[(at, at + 2), (28 - at, 30 - at)]));
    let extra = [flip(45, &[(0, 2), (2, 4)])];
    let third = (32..=45).map(|to| flip(45, &[(30, to)]));
    let stacks = puzzle((0..45).map(|place| place.min(40)), both.chain(extra).chain(third));
    assert_hopeless(&stacks, &[(0, 1)]);
    assert!(!stacks.rules_out(&swapped(&stacks, &[(0, 1), (20, 21)]), &stacks.start()));

    // A ring of ten that only turns, beside a long stack.
    let turn = (0..80).map(|place| if place < 10 { (place + 1) % 10 } else { place }).collect();
    let flips = (12..=80).map(|to| flip(80, &[(10, to)]));
    assert_hopeless(&puzzle(0..80, flips.chain([turn])), &[(0, 1), (2, 3)]);
}

#[test]
fn equal_signs_are_told_apart_by_their_surroundings() {
    // Ten dominoes, each with another pair of five signs. They swap, and turn round two at a time.
    let signs = (0..5).flat_map(|a| (0..a).flat_map(move |b| [a, b]));
    let swaps = (0..9).map(|at| {
        let mut sources: Vec<_> = (0..20).collect();
        sources[2 * at..2 * at + 4].rotate_left(2);
        sources
    });
    let dominoes = puzzle(signs, swaps.chain([flip(20, &[(0, 2), (2, 4)])]));
    assert_hopeless(&dominoes, &[(0, 1)]);
    assert_hopeless(&dominoes, &[(0, 19)]);
    assert!(!dominoes.rules_out(&swapped(&dominoes, &[(0, 1), (18, 19)]), &dominoes.start()));
}

#[test]
fn no_row_that_can_be_reached_is_ruled_out() {
    let mut dice = Dice(4);
    let (mut apart, mut ruled_out) = (0, 0);
    for _ in 0..150 {
        let len = 4 + dice.below(4);
        let signs: Vec<_> = (0..len).map(|_| dice.below(len - 1)).collect();
        let moves: Vec<_> = (0..dice.below(4))
            .map(|_| {
                let cut = dice.below(len);
                flip(len, &[(dice.below(cut + 1), cut), (cut, cut + dice.below(len - cut + 1))])
            })
            .collect();
        let puzzle = puzzle(signs, moves);
        let reached = depths(&puzzle, &[puzzle.start()]);
        for _ in 0..4 {
            let walked = dice.walk(&puzzle, &puzzle.start(), 7);
            assert!(!puzzle.rules_out(&walked, &puzzle.start()), "{puzzle:?} {walked:?}");
            let row = puzzle.row(&dice.shuffled(puzzle.start().signs().to_vec())).unwrap();
            let is_ruled_out = puzzle.rules_out(&puzzle.start(), &row);
            assert!(!(is_ruled_out && reached.contains_key(&row)), "{puzzle:?} {row:?}");
            apart += usize::from(!reached.contains_key(&row));
            ruled_out += usize::from(is_ruled_out);
        }
    }
    assert!(apart > 300 && ruled_out * 100 >= apart * 95, "{ruled_out} of {apart}");
}
