//! Sequences of moves on a cube that also has the moves of Square-1, Megaminx and Clock. The
//! text is also taken as lists of moves for phases, one a line, and its bytes as indexes of moves.
#![no_main]

use searchspace::puzzles::{TwistyBuilder, TwistyPuzzle};
use searchspace::{Aim, Limits, Outcome, Problem, SearchSpace, Searcher, Solver};
use std::sync::LazyLock;

static CUBE: LazyLock<TwistyPuzzle> = LazyLock::new(|| {
    let names = ["U_SQ_", "D_SQ_", "_SLASH_", "R_PLUSPLUS_", "UR_PLUS_"];
    let moves = names.into_iter().zip(["U", "D", "R2", "R U", "F"]);
    let add = |cube: TwistyBuilder, (name, sequence)| cube.derived_move(name, sequence).unwrap();
    moves.fold(TwistyBuilder::cube(2).unwrap(), add).build().unwrap()
});

fn assert_moves_read_back(bytes: &[u8]) {
    let moves = Vec::from_iter(bytes.iter().map(|&it| usize::from(it) % CUBE.move_names().len()));
    let mut state = CUBE.goal();
    for &wanted in &moves {
        CUBE.successors(&state.clone(), |step, next| {
            if step == wanted {
                state = next;
            }
        });
    }
    assert_eq!(CUBE.parse_sequence(&CUBE.format_sequence(&moves)), Ok(state));
}

fn assert_phases_solve(text: &str) {
    let lists = text.lines().map(|line| line.split(' '));
    let Ok(solver) = Solver::new(Aim::Any).phases(&*CUBE, lists) else { return };
    let problem = Problem::new(&*CUBE, CUBE.parse_sequence("R U2").unwrap(), CUBE.goal());
    let report = solver.search(&problem.limits(Limits::new().expanded(2000).memory(1 << 20)));
    match report.outcome() {
        Outcome::Found(path) => assert!(path.replay(&*CUBE).is_ok() && *path.end() == CUBE.goal()),
        outcome => assert!(matches!(outcome, Outcome::LimitReached(_)), "{outcome:?}"),
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert_moves_read_back(&text.as_bytes()[..text.len().min(8)]);
    assert_phases_solve(text);
    let Ok(state) = CUBE.parse_sequence(text) else { return };
    assert_eq!(CUBE.is_solvable(&state), Some(true));
    // One more bracket may pass the limit on nesting.
    if text.matches(['(', '[']).count() < 64 {
        // The line breaks end any comment.
        assert_eq!(CUBE.parse_sequence(&format!("{text}\n(\n{text}\n)'")), Ok(CUBE.goal()));
    }
});
