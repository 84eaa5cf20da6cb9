//! The kernels on every back end, and the aids that no answer would show.

use super::ball::Ball;
use super::batch::{BatchNode, RowBatch};
use super::dfs::{IterationContext, PrunedDfs};
use super::fill::{Fill, FillPlan};
use super::layer::Layer;
use super::puzzle::PreparedPuzzle;
use crate::engine::interface::subtree::Route;
use crate::engine::interface::{Budget, Random, Workers};
use crate::puzzles::group::{Piece, PieceModel, PieceOrbit, Transformation};
use crate::puzzles::upper_rooms::DfsDomain;
use crate::rank::tests::levels;

/// A ring of distinct pieces whose first twist is wild or not. One random move comes with its
/// inverse, in each of `symmetries` rotated forms.
fn ring(
    len: usize,
    modulus: u8,
    is_mixed: bool,
    symmetries: usize,
) -> (PreparedPuzzle, Vec<Piece>) {
    let mut random = Random::new(len as u64);
    let moduli = vec![modulus; len];
    let mut step = Transformation::untwisted(random.permutation(len).into_iter().map(usize::from));
    step.twists.fill_with(|| random.below(modulus.into()) as u8);
    let rotation = Transformation::untwisted((0..len).map(|slot| (slot + len / symmetries) % len));
    let mut moves = Vec::new();
    for _ in 0..symmetries {
        moves.extend([step.clone(), step.inverse(&moduli)]);
        step = rotation.inverse(&moduli).then(&step, &moduli).then(&rotation, &moduli);
    }
    let mut kinds = moduli.clone();
    kinds[0] = if is_mixed { 1 } else { modulus };
    let orbits = vec![PieceOrbit { slots: 0..len, modulus, kinds }];
    let model =
        PieceModel { orbits, moduli, moves, rotations: vec![rotation], illegal: Vec::new() };
    let cells: Vec<_> = (0..len as u8).collect();
    let goal = model.pieces(&cells);
    (PreparedPuzzle::new(model, &cells, &mut Budget::unlimited()).unwrap(), goal)
}

fn batch_of(puzzle: &PreparedPuzzle, positions: &[Vec<Piece>]) -> RowBatch {
    let mut batch = puzzle.batch();
    for row in positions.iter().map(|pieces| puzzle.layout.row(pieces)) {
        batch.push(&row, BatchNode::root(0), &mut Budget::unlimited()).unwrap();
    }
    batch
}

fn keys_of(puzzle: &PreparedPuzzle, positions: &[Vec<Piece>]) -> Vec<u64> {
    let mut keys = Vec::new();
    puzzle.keys(&batch_of(puzzle, positions), None, &mut keys);
    keys
}

fn after(puzzle: &PreparedPuzzle, start: &[Piece], steps: &[usize]) -> Vec<Piece> {
    let model = &puzzle.model;
    steps.iter().fold(start.to_vec(), |pieces, &step| model.apply(&model.moves[step], &pieces))
}

#[test]
fn every_back_end_moves_rows_of_every_shape() {
    let shapes = [(9, 1), (16, 8), (20, 4), (8, 127), (40, 2), (20, 5), (100, 3), (255, 1)];
    for (len, modulus) in shapes {
        for is_mixed in [false, true] {
            let (mut puzzle, goal) = ring(len, modulus, is_mixed, 1);
            let parent = after(&puzzle, &goal, &[0, 0, 0]);
            let expected = batch_of(&puzzle, &[0, 1].map(|step| after(&puzzle, &parent, &[step])));
            let sequences = puzzle.search_sequences(false, 0);
            let parents = batch_of(&puzzle, &[parent]);
            for level in levels() {
                puzzle.forward.level = level;
                let mut children = puzzle.batch();
                let budget = &mut Budget::unlimited();
                children.expand(&puzzle.forward, &sequences, parents.all(), budget).unwrap();
                assert_eq!(children.all().rows, expected.all().rows, "{len} {modulus} {level:?}");
            }
        }
    }
}

/// Saved tables depend on these keys. A separate program worked them out from the format's text.
#[test]
fn keys_are_fixed_and_the_same_for_symmetric_states() {
    let mut first_keys = Vec::new();
    for (len, modulus, symmetries) in [(12, 1, 1), (20, 9, 1), (12, 3, 4), (12, 50, 6), (40, 1, 40)]
    {
        let (mut puzzle, goal) = ring(len, modulus, false, symmetries);
        assert_eq!(puzzle.symmetries.len().max(1), symmetries);
        let last = 2 * symmetries - 2;
        let ways = [&[0, 0][..], &[last, last], &[0, 0, 0]];
        let positions = ways.map(|steps| after(&puzzle, &goal, steps));
        let keys = keys_of(&puzzle, &positions);
        assert!(keys[0] == keys[1] && keys[0] != keys[2]);
        for level in levels() {
            puzzle.key_function.level = level;
            assert_eq!(keys_of(&puzzle, &positions), keys, "{level:?}");
        }
        let mut swapped = goal;
        swapped.swap(0, 1);
        swapped[2].twist = modulus - 1;
        first_keys.extend(keys_of(&puzzle, &[swapped]));
    }
    assert_eq!(
        first_keys,
        [
            0x30e9_041d_e70c_33ed,
            0x9030_dbfb_f5ba_5971,
            0xf334_2c4d_2654_50f5,
            0x382e_9e2a_b931_b25e,
            0xa9d6_a0d2_31b0_207c
        ]
    );
}

#[test]
fn a_state_passes_only_if_its_inverse_does() {
    let (puzzle, goal) = ring(12, 3, false, 2);
    let budget = &mut Budget::unlimited();
    let sequences = puzzle.search_sequences(false, 0);
    let starts = batch_of(&puzzle, &[after(&puzzle, &goal, &[0, 2, 2])]);
    let layers = [(); 2].map(|()| Layer::new(1000, 4, budget).unwrap());
    let mut survivors_with = |steps: &[usize]| {
        layers[1].filter().insert(keys_of(&puzzle, &[after(&puzzle, &goal, steps)])[0]);
        let mut search = PrunedDfs::new(IterationContext {
            puzzle: &puzzle,
            layers: &layers,
            sequences: &sequences,
            starts: &starts,
            // With no room to look further ahead, only the last layer counts.
            bytes: 0,
            list: None,
        });
        search.open(&Route::default(), 3, budget).unwrap();
        search.pop(budget).unwrap();
        search.expand(budget).unwrap();
        search.waiting()
    };
    assert_eq!(survivors_with(&[0, 2]), 0);
    assert_eq!(survivors_with(&[3, 1]), 1);
}

#[test]
fn symmetry_shrinks_the_ball_and_a_fill_misses_no_state() {
    let (puzzle, goal) = ring(12, 3, false, 4);
    let budget = &mut Budget::unlimited();
    let mut ball = Ball::new(&puzzle);
    ball.grow(&puzzle, budget).unwrap();
    assert_eq!(ball.layer(1).len(), 2);
    let sequences = puzzle.fill_sequences(0);
    let mut plan = FillPlan::new(&puzzle, &ball, &sequences, 3, budget).unwrap();
    assert_eq!(plan.leaves, 2.0 * 7.0 * 7.0);
    let layer = Layer::new(100, 4, budget).unwrap();
    let fill = Fill { puzzle: &puzzle, ball: &ball, sequences: &sequences, layer: &layer };
    fill.run(&mut plan, &Workers::new(2), budget).unwrap();
    assert_eq!(plan.work(), 0.0);
    for steps in (0..512).map(|digits| [digits % 8, digits / 8 % 8, digits / 64]) {
        let is_shortest = steps[0] ^ steps[1] != 1 && steps[1] ^ steps[2] != 1;
        let key = keys_of(&puzzle, &[after(&puzzle, &goal, &steps)])[0];
        assert_eq!(layer.filter().may_hold(key), is_shortest, "{steps:?}");
    }
}
