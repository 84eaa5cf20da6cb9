//! The method alone, on puzzles so small that `Solver` would not call it.

use super::alphabet::{Alphabet, Word};
use crate::engine::interface::solver::{PuzzleAnswer, PuzzleTask};
use crate::engine::interface::{Budget, Random};
use crate::puzzles::group::Transformation;
use crate::puzzles::{TwistyBuilder, TwistyPuzzle, TwistyState};
use crate::{Limit, Limits, SearchSpace};
use std::collections::HashSet;
use std::time::Duration;

/// Returns a puzzle with the moves `A` and `B`, and another that also has `C`.
fn random_puzzles(seed: usize) -> [TwistyPuzzle; 2] {
    const SHAPES: [&[(usize, usize)]; 5] =
        [&[(4, 2)], &[(2, 3), (4, 1)], &[(3, 4)], &[(6, 1), (1, 2)], &[(3, 120)]];
    let random = &mut Random::new(seed as u64);
    let shape = SHAPES[seed % SHAPES.len()];
    let mut builder = TwistyBuilder::new();
    for (&(len, modulus), name) in shape.iter().zip(["P", "Q"]) {
        let kinds = if seed % 2 == 1 { 1 + random.below(len) } else { len };
        let pieces: Vec<_> = (0..len).map(|slot| slot % kinds).collect();
        let wild = if seed % 3 == 1 { random.below(len) } else { len };
        let twists: Vec<_> = pieces.iter().map(|&piece| (piece != wild).then_some(0)).collect();
        builder = builder.orbit(name, len, modulus).unwrap().goal(name, &pieces, &twists).unwrap();
    }
    for name in ["A", "B", "C"] {
        let orbit = |&(len, modulus): &(usize, usize)| {
            let sources = random.permutation(len).into_iter().map(usize::from).collect();
            let twist = |_| random.below(modulus.min(4)) * (modulus / 4).max(1) * random.below(2);
            [sources, (0..len).map(twist).collect::<Vec<_>>()]
        };
        let lists: Vec<_> = shape.iter().map(orbit).collect();
        let parts = lists.iter().zip(["P", "Q"]).map(|(it, name)| (name, &it[0][..], &it[1][..]));
        builder = builder.base_move(name, &parts.collect::<Vec<_>>()).unwrap();
    }
    let builder = if seed % 4 == 2 { builder.quarter_turns() } else { builder };
    [builder.clone().only_moves(["A", "B"]), builder].map(|it| it.build().unwrap())
}

fn after(puzzle: &TwistyPuzzle, state: &TwistyState, index: usize) -> TwistyState {
    puzzle.apply(&puzzle.turns()[index].transformation, state)
}

fn check_against_a_flood(seeds: std::ops::Range<usize>) {
    let mut answers = [0; 2];
    for seed in seeds {
        let [puzzle, wider] = random_puzzles(seed);
        let random = &mut Random::new(1);
        let mut scrambled = || {
            let moves = if wider.turns().is_empty() { 0 } else { 20 + random.below(2) };
            let step = |state, _| after(&wider, &state, random.below(wider.turns().len()));
            (0..moves).fold(wider.goal(), step)
        };
        let mut method = super::puzzle_method(&puzzle, puzzle.goal().cells());
        for goal in [puzzle.goal(), scrambled()] {
            let (mut reached, mut open) = (HashSet::from([goal.clone()]), vec![goal.clone()]);
            while let Some(state) = open.pop() {
                puzzle.successors(&state, |_, it| {
                    open.extend(reached.insert(it.clone()).then_some(it))
                });
            }
            for start in (0..3).map(|_| scrambled()).filter(|start| *start != goal) {
                let (starts, goals) = (&[start.cells()], &[goal.cells()]);
                let task = PuzzleTask {
                    starts,
                    goals,
                    needs_proof: false,
                    threads: 1,
                    improve: Duration::ZERO,
                };
                // Some runs are cut short first, each at another point.
                let limits = Limits::new().expanded(1 << (seed % 12));
                let cut = method.solve(&task, &mut Budget::silent(&limits));
                assert!(matches!(cut, Ok(_) | Err(Limit::Expanded)));
                match method.solve(&task, &mut Budget::unlimited()).unwrap() {
                    PuzzleAnswer::Found { route, .. } => {
                        let step = |state, &index: &u32| after(&puzzle, &state, index as usize);
                        assert_eq!(route.moves.iter().fold(start.clone(), step), goal, "{seed}");
                    }
                    PuzzleAnswer::Unreachable => assert!(!reached.contains(&start), "{seed}"),
                    PuzzleAnswer::GaveUp(_) => panic!("it gave up on {seed}"),
                }
                answers[usize::from(reached.contains(&start))] += 1;
            }
        }
    }
    assert!(answers.iter().all(|&count| count > 5), "{answers:?}");
}

#[test]
fn every_solvable_problem_is_solved_and_every_other_is_unreachable() {
    check_against_a_flood(0..10);
}

#[test]
#[ignore = "slow"]
fn many_more_problems_get_the_right_answer() {
    check_against_a_flood(10..130);
}

/// Returns the moves that are left when these are joined.
fn merged(moves: &[Transformation], sequence: &[usize]) -> Vec<u32> {
    let budget = &mut Budget::unlimited();
    let mut alphabet = Alphabet::new(vec![1; moves[0].len()], moves.to_vec(), budget).unwrap();
    let mut word = Word::default();
    for &index in sequence {
        let letter = alphabet.steps[index].1;
        alphabet.push(&mut word, letter);
    }
    let word = alphabet.abridged(&word);
    let spelt = alphabet.spell(&word, budget).unwrap();
    assert_eq!(word.cost, spelt.len() as f64);
    spelt
}

#[test]
fn moves_merge_in_the_puzzles_own_metric() {
    let turn = Transformation::untwisted([1, 2, 3, 0, 4, 5]);
    let [half, back] = [2, 3].map(|power| turn.power(power, &[1; 6]));
    let apart = Transformation::untwisted([0, 1, 2, 3, 5, 4]);
    let across = Transformation::untwisted([4, 1, 2, 3, 0, 5]);
    let all = [half, turn.clone(), back.clone(), apart, across];
    assert_eq!(merged(&all, &[1, 1]), [0]);
    assert_eq!(merged(&all, &[1, 3, 0]), [2, 3]);
    assert!(merged(&all, &[4, 1, 3, 2, 3, 4]).is_empty());
    assert_eq!(merged(&all, &[1, 4, 2]), [1, 4, 2]);
    // Too long to be stored as it is.
    assert_eq!(merged(&all, &[1, 4, 0, 4].repeat(30)), [1, 4, 0, 4].repeat(30));
    assert_eq!(merged(&[turn.clone(), back], &[0, 0, 0]), [1]);
    assert_eq!(merged(&[turn], &[0; 7]), [0, 0, 0]);
}
