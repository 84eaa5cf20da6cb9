//! Many starts against many goals, which the built-in puzzles settle by labelling components.

use crate::common::{Dice, permutations, seeded};
use proptest::prelude::*;
use searchspace::puzzles::{PermutationPuzzle, SlidingPuzzle};
use searchspace::*;

/// Each state is given twice, since a single pair goes straight to `rules_out`.
fn assert_labels_agree<S: SearchSpace<State: std::fmt::Debug>>(
    space: &S,
    a: &S::State,
    b: &S::State,
) {
    let problem = Problem::many(space, [a.clone(), a.clone()], [b.clone(), b.clone()]);
    let report = Dfs::new().search(&problem.limits(Limits::new().expanded(0)));
    let is_ruled_out = matches!(report.outcome(), Outcome::Unreachable(Proof::RuledOut));
    assert_eq!(is_ruled_out, space.rules_out(a, b), "{a:?} to {b:?}");
}

#[test]
fn every_pair_of_the_smallest_boards_and_lines() {
    for (width, height) in [(2, 2), (4, 1), (1, 3)] {
        let puzzle = SlidingPuzzle::new(width, height).unwrap();
        let board = |cells: Vec<u8>| puzzle.board(&cells).unwrap();
        let boards: Vec<_> = permutations(width * height).into_iter().map(board).collect();
        for a in &boards {
            boards.iter().for_each(|b| assert_labels_agree(&puzzle, a, b));
        }
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn boards_and_lines(width in 1..7usize, height in 1..6usize, seed: u64) {
        let Ok(puzzle) = SlidingPuzzle::new(width, height) else { return Ok(()) };
        let mut dice = Dice(seed);
        let mut board = || puzzle.board(&dice.shuffled(0..(width * height) as u8)).unwrap();
        let [a, b] = [board(), board()];
        assert_labels_agree(&puzzle, &a, &b);
        assert_labels_agree(&puzzle, &a, &dice.walk(&puzzle, &a, 15));
    }

    /// Short cycles make groups of many sizes, with many cosets or few.
    #[test]
    fn small_groups(len in 2..8usize, kinds in 2..12usize, moves in 1..4usize, seed: u64) {
        let mut dice = Dice(seed);
        let signs: Vec<_> = (0..len).map(|place| (place % kinds) as u8).collect();
        let text = |signs: &[u8]| signs.iter().map(u8::to_string).collect::<Vec<_>>().join(" ");
        let cycles = (0..moves).map(|name| {
            let places = dice.shuffled(0..len as u8);
            (format!("m{name}"), format!("({})", text(&places[..2 + dice.below(len - 1)])))
        });
        let puzzle = PermutationPuzzle::parse(&text(&signs), cycles).unwrap();
        let mut row = || puzzle.parse_row(&text(&dice.shuffled(signs.clone()))).unwrap();
        let [a, b] = [row(), row()];
        assert_labels_agree(&puzzle, &a, &b);
        assert_labels_agree(&puzzle, &a, &dice.walk(&puzzle, &a, 15));
    }
}

#[test]
fn eight_thousand_starts_and_as_many_goals_of_the_other_parity() {
    let puzzle = SlidingPuzzle::eight();
    let odd = puzzle.parse("21345678x").unwrap();
    let boards = |like| puzzle.random_boards(like, 1).unwrap().take(8000).collect::<Vec<_>>();
    let solved = puzzle.solved();
    let (starts, mut goals) = (boards(&odd), boards(&solved));
    let problem = Problem::many(&puzzle, starts.clone(), goals.clone());
    assert_eq!(Dfs::new().search(&problem).outcome(), &Outcome::Unreachable(Proof::RuledOut));

    goals.push(odd.clone());
    let problem = Problem::many(&puzzle, starts, goals).limits(Limits::new().expanded(0));
    assert!(!matches!(Dfs::new().search(&problem).outcome(), Outcome::Unreachable(_)));
}

#[test]
#[cfg(feature = "twisty")]
fn cubes_whose_moves_reach_few_positions() {
    let cube = puzzles::TwistyBuilder::cube(3).unwrap().only_moves(["U", "R2"]).build().unwrap();
    let setups = ["", "U R2 U'", "R", "R U", "F", "F U2 R2", "R U R' U R U2 R'", "[R, U]", "D"];
    let positions = setups.map(|moves| cube.parse_sequence(moves).unwrap());
    for a in &positions {
        positions.iter().for_each(|b| assert_labels_agree(&cube, a, b));
    }
}
