//! A problem with many starts and goals asks a puzzle for components, and not about each pair.

use crate::engine::interface::Budget;
use crate::engine::interface::Encoding;
use crate::puzzles::SlidingPuzzle;
use crate::{Problem, SearchSpace};
use std::cell::Cell;

/// A puzzle, with a count of the pairs that it is asked about.
struct Counting<S>(S, Cell<usize>);

impl<S: SearchSpace> SearchSpace for Counting<S> {
    type State = S::State;
    type Move = S::Move;

    fn successors(&self, _: &S::State, _: impl FnMut(S::Move, S::State)) {}
    fn rules_out(&self, start: &S::State, goal: &S::State) -> bool {
        self.1.set(self.1.get() + 1);
        self.0.rules_out(start, goal)
    }
    fn encoding(&self) -> Option<Encoding<'_, S::State, S::Move>> {
        self.0.encoding()
    }
}

#[test]
#[cfg(feature = "twisty")]
fn positions_of_a_cube_are_not_tried_in_pairs() {
    let cube = crate::puzzles::TwistyBuilder::cube(3).unwrap().only_moves(["U", "R"]);
    let space = Counting(cube.build().unwrap(), Cell::new(0));
    let positions = |all: [&str; 3]| all.map(|moves| space.0.parse_sequence(moves).unwrap());
    let problem =
        Problem::many(&space, positions(["F", "F2 R", "U R"]), positions(["", "D", "F2 U'"]));
    let solvable = problem.solvable_starts(&mut Budget::unlimited()).unwrap();
    assert_eq!((&solvable[..], space.1.get()), (&[1, 2][..], 0));
}

#[test]
fn thousands_of_starts_and_goals_are_not_tried_in_pairs() {
    let space = Counting(SlidingPuzzle::eight(), Cell::new(0));
    let boards = |like: &str| {
        let like = space.0.parse(like).unwrap();
        space.0.random_boards(&like, 1).unwrap().take(8000).collect::<Vec<_>>()
    };
    let goals = boards("12345678x");
    let mut starts = boards("21345678x");
    starts[5000] = goals[0].clone();
    let problem = Problem::many(&space, starts, goals);
    let solvable = problem.solvable_starts(&mut Budget::unlimited()).unwrap();
    assert_eq!((&solvable[..], space.1.get()), (&[5000][..], 0));
}
