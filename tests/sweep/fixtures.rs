//! Files of format version 1. They must open in every later release: never write them again.

use crate::common::{Digraph, costs};
use crate::support::*;
use searchspace::heuristic::{Abstraction, Heuristic};
use searchspace::puzzles::{AdditivePatterns, PatternDatabase, SlidingPuzzle};
use searchspace::{DistanceTable, Engine};
use std::path::{Path, PathBuf};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/v1-{name}.bin"))
}

fn assert_opens<S: Shared>(
    name: &str,
    engine: Engine,
    space: &S,
    goals: &[S::State],
    states: impl IntoIterator<Item = S::State>,
) {
    let builder = DistanceTable::builder(space, goals.to_vec()).name(name);
    let table = builder.load(fixture(name)).unwrap();
    assert_eq!(table.engine(), engine);
    assert_table(&table, space, &distances(space, goals), states);
}

#[test]
fn a_reversible_block_table_on_a_sliding_board() {
    let puzzle = SlidingPuzzle::new(3, 2).unwrap();
    assert_opens("sliding", Engine::Blocks, &puzzle, &[puzzle.solved()], all_boards(&puzzle));
}

#[test]
fn a_directed_block_table_with_a_middle_group_and_halved_rows() {
    let puzzle = puzzle(0..7, &[cycle(7, 0..7), cycle(7, 0..3)]);
    assert_opens("halved", Engine::Blocks, &puzzle, &[puzzle.start()], all_rows(&puzzle));
}

#[test]
fn a_table_over_multiset_ranks() {
    let puzzle = puzzle([0, 1, 1, 2, 0, 1], &[cycle(6, 0..6), cycle(6, 0..2)]);
    assert_opens("multiset", Engine::Bitmap, &puzzle, &[puzzle.start()], all_rows(&puzzle));
}

#[test]
fn a_table_of_a_named_space() {
    let edges = (0..90).flat_map(|from| [(from, from + 1, 1), (from, from / 2, 1)]);
    let graph = Digraph::new(100, edges.collect()).ranked(1);
    assert_opens("named", Engine::Bitmap, &graph, &[5, 70], 0..100);
}

#[test]
fn an_abstraction_with_entries_of_two_bytes() {
    let edges = (0..90).flat_map(|from| [(from, from + 1, 7), (from, from / 2, 300)]);
    let graph = Digraph::new(100, edges.collect()).ranked(1);
    let builder = Abstraction::builder(&graph, [5, 70], |&state: &u32| state).name("abstraction");
    let table = builder.load(fixture("abstraction")).unwrap();
    let least = costs(&graph.reversed(), &[5, 70]);
    for state in 0..100 {
        let estimate = Heuristic::<Digraph>::estimate(&table, &state);
        assert_eq!(u128::from(estimate), least.get(&state).copied().unwrap_or(0), "{state}");
    }
}

#[test]
fn additive_patterns() {
    let puzzle = SlidingPuzzle::new(3, 2).unwrap();
    let goal = puzzle.parse("4 x 2 5 1 3").unwrap();
    let builder = AdditivePatterns::builder(&puzzle, &goal).partition([&[1, 3, 4][..], &[2, 5]]);
    assert_additive(
        &builder.load(fixture("additive")).unwrap(),
        &puzzle,
        &goal,
        &all_boards(&puzzle),
    );
}

#[test]
fn plain_patterns_with_and_without_repeated_signs() {
    for (name, signs) in [("pattern", [0, 1, 2, 3, 4, 5]), ("pattern-repeated", [0, 1, 1, 2, 3, 1])]
    {
        let puzzle = puzzle(signs, &[cycle(6, 0..6), cycle(6, 0..2)]);
        let builder = PatternDatabase::builder(&puzzle, &puzzle.start(), [1, 3]);
        let pattern = builder.load(fixture(name)).unwrap();
        assert_pattern(&pattern, &puzzle, &puzzle.start(), &[1, 3], all_rows(&puzzle));
    }
}
