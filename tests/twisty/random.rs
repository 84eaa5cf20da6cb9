//! Random positions, against a list of all positions.

use searchspace::puzzles::{TwistyBuilder, TwistyPuzzle};
use searchspace::{Limit, Limits, reachable};
use std::collections::HashMap;

/// Fails unless the draws are reachable, and as even as chance makes them.
#[track_caller]
fn assert_uniform(puzzle: &TwistyPuzzle) {
    const DRAWS_EACH: f64 = 20.0;
    let mut counts: HashMap<_, _> =
        reachable(puzzle, [puzzle.goal()]).map(|(state, _)| (state, 0.0)).collect();
    let cells = counts.len() as f64;
    for position in
        puzzle.random_positions(1, &Limits::new()).unwrap().take((cells * DRAWS_EACH) as usize)
    {
        *counts.get_mut(&position).expect("it is reachable") += 1.0;
    }
    let chi_squared: f64 =
        counts.values().map(|it: &f64| (it - DRAWS_EACH).powi(2) / DRAWS_EACH).sum();
    assert!(
        cells > 20.0 && (chi_squared - cells).abs() < 4.0 * (2.0 * cells).sqrt(),
        "{chi_squared} for {cells}"
    );
}

#[test]
fn positions_are_drawn_uniformly() {
    let pocket = || TwistyBuilder::cube(2).unwrap().only_moves(["U", "R2", "F2"]);
    let few = pocket().goal("CORNERS", &[0, 0, 1, 1, 2, 2, 2, 2], &[Some(0); 8]).unwrap();
    let twisted = TwistyBuilder::pyraminx().only_moves(["U", "L"]);
    let bandaged = few.clone().illegal("CORNERS", 0, &[1]).unwrap();
    for builder in [few, twisted, bandaged] {
        assert_uniform(&builder.build().unwrap());
    }
}

#[test]
fn a_large_orbit_keeps_its_parity_with_another() {
    // Each move is odd on the ring, which gets every order, and turns the coin over.
    let ring = || TwistyBuilder::new().orbit("RING", 8, 1).unwrap().orbit("COIN", 1, 2).unwrap();
    let with_moves = |mut builder: TwistyBuilder| {
        for (name, sources) in [("a", [1, 2, 3, 4, 5, 6, 7, 0]), ("b", [1, 0, 2, 3, 4, 5, 6, 7])] {
            builder = builder
                .base_move(name, &[("RING", &sources, &[0; 8]), ("COIN", &[0], &[1])])
                .unwrap();
        }
        builder.build().unwrap()
    };
    let distinct = with_moves(ring());
    let mut positions = distinct.random_positions(2, &Limits::new()).unwrap().take(100);
    assert!(positions.all(|position| distinct.is_solvable(&position) == Some(true)));
    assert_uniform(&with_moves(
        ring().goal("RING", &[0, 1, 2, 2, 2, 2, 2, 2], &[Some(0); 8]).unwrap(),
    ));
}

#[test]
fn a_seed_gives_the_same_positions_and_limits_hold() {
    let cube = TwistyBuilder::cube(4).unwrap().build().unwrap();
    let draw = |seed| Vec::from_iter(cube.random_positions(seed, &Limits::new()).unwrap().take(3));
    assert!(draw(1) == draw(1) && draw(1) != draw(2));
    assert!(draw(1).iter().all(|position| cube.is_solvable(position) == Some(true)));
    let bandaged =
        TwistyBuilder::cube(3).unwrap().illegal("EDGES", 0, &[1]).unwrap().build().unwrap();
    assert_eq!(
        bandaged.random_positions(1, &Limits::new().expanded(1000)).err(),
        Some(Limit::Expanded)
    );
}
