//! The solver answers small boards by a search, so here they are given to the construction itself.

use super::*;
use crate::SearchSpace;
use crate::engine::interface::Random;
use crate::puzzles::{Board, SlidingPuzzle};
use std::collections::BTreeMap;

fn assert_solves(grid: &SlidingGeometry, start: &[u8], moves: &[u32], goal: &[u8]) {
    let (mut cells, mut blank) = (start.to_vec(), usize::from(cell_of(start, 0)));
    for &index in moves {
        let to = grid.neighbour(blank, index as usize);
        assert_ne!(to, blank, "a move leaves the board");
        cells.swap(std::mem::replace(&mut blank, to), to);
    }
    assert_eq!(cells, goal, "from {start:?}, {} wide", grid.width);
}

/// Solves by the placer alone if `width` is 0.
fn path(grid: &SlidingGeometry, start: &[u8], goal: &[u8], width: usize) -> usize {
    let tiles = start.iter().map(|&tile| cell_of(goal, tile)).collect();
    let mut paths = Paths { plan: &Plan::new(grid, cell_of(goal, 0)), tiles, best: Vec::new() };
    paths.try_width(width, None, &mut Budget::unlimited()).unwrap();
    assert_solves(grid, start, &paths.best, goal);
    paths.best.len()
}

/// Returns the distance of each board that can reach `goal`, by breadth-first search.
fn distances(puzzle: &SlidingPuzzle, goal: &Board) -> BTreeMap<Vec<u8>, usize> {
    let (mut distances, mut layer) = (BTreeMap::new(), vec![goal.clone()]);
    for distance in 0..puzzle.grid.len() * 9 {
        for board in std::mem::take(&mut layer) {
            distances.entry(board.cells().to_vec()).or_insert_with(|| {
                puzzle.successors(&board, |_, next| layer.push(next));
                distance
            });
        }
    }
    assert!(layer.is_empty());
    distances
}

/// Gives `check` each solvable board with its distance, for a goal with the blank in each cell.
fn for_all_boards(
    size: (usize, usize),
    mut check: impl FnMut(&SlidingGeometry, [&[u8]; 2], usize),
) {
    let puzzle = SlidingPuzzle::new(size.0, size.1).unwrap();
    let mut goal = Random::new(3).permutation(puzzle.grid.len());
    for _ in 0..goal.len() {
        goal.rotate_left(1);
        for (start, distance) in distances(&puzzle, &puzzle.board(&goal).unwrap()) {
            if distance > 0 {
                check(&puzzle.grid, [&start, &goal], distance);
            }
        }
    }
}

#[test]
fn the_placer_solves_every_tiny_board() {
    for size in [(2, 2), (3, 2), (2, 3)] {
        for_all_boards(size, |grid, [start, goal], least| {
            assert!(path(grid, start, goal, 0) >= least)
        });
    }
}

#[test]
fn a_tiny_path_is_called_shortest_only_if_it_is() {
    let mut claims = 0;
    for size in [(2, 1), (1, 2), (5, 1), (1, 5), (2, 2), (3, 2)] {
        for_all_boards(size, |grid, [start, goal], least| {
            if least > 8 {
                return;
            }
            let (starts, goals) = (&[start], &[goal]);
            let task = PuzzleTask {
                starts,
                goals,
                needs_proof: false,
                threads: 1,
                improve: Duration::ZERO,
            };
            let answer = Construction(grid.clone()).solve(&task, &mut Budget::unlimited());
            let Ok(PuzzleAnswer::Found { route, is_shortest }) = answer else { panic!("no path") };
            assert_solves(grid, start, &route.moves, goal);
            assert!(!is_shortest || route.moves.len() == least);
            claims += usize::from(is_shortest);
        });
    }
    assert!(claims > 100);
}

/// A beam of one or two is often stuck, and hands the placer lines that are partly filled.
#[test]
fn any_shape_is_solved_toward_any_goal() {
    let mut random = Random::new(7);
    for seed in 0..90 {
        let short = 2 + random.below(5);
        let mut sides = [short, 2 + random.below(36 / short - 1)];
        random.shuffle(&mut sides);
        let puzzle = SlidingPuzzle::new(sides[0], sides[1]).unwrap();
        let goal = puzzle.board(&random.permutation(puzzle.grid.len())).unwrap();
        let start = puzzle.random_boards(&goal, seed).unwrap().next().unwrap();
        path(&puzzle.grid, start.cells(), goal.cells(), seed as usize % 3);
    }
}

#[test]
fn wider_beams_give_shorter_paths() {
    let puzzle = SlidingPuzzle::new(6, 6).unwrap();
    let goal = puzzle.solved();
    let [plain, narrow, wide] = [0, 8, 100].map(|width| {
        let boards = puzzle.random_boards(&goal, 1).unwrap().take(3);
        boards.map(|board| path(&puzzle.grid, board.cells(), goal.cells(), width)).sum::<usize>()
    });
    assert!(plain > narrow && narrow > wide && 10 * wide < 6 * plain, "{plain} {narrow} {wide}");
}
