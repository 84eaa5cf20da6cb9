//! The phases that the built-in cubes are solved in, unless the user lists others.

use super::TwistyPuzzle;
use super::definition::BuiltIn;
use crate::puzzles::solve::{MakeMethod, phases};
use std::time::Duration;

/// The second of Kociemba's two phases for the 3x3x3.
const THREE_LAYERS: [&str; 1] = ["U D R2 L2 F2 B2"];

/// The later phases for the 4x4x4. As in Thistlethwaite's method, each allows fewer quarter turns.
const FOUR_LAYERS: [&str; 4] = [
    "U D R2 L2 F2 B2 2U 2D 2R 2L 2F 2B",
    "U D R2 L2 F2 B2 2U2 2D2 2R2 2L2 2F 2B",
    "U D R2 L2 F2 B2 2U2 2D2 2R2 2L2 2F2 2B2",
    "U2 D2 R2 L2 F2 B2 2U2 2D2 2R2 2L2 2F2 2B2",
];
/// The sizes of the tables for the 4x4x4's phases, as powers of 2. The first two phases each place 8
/// of 24 pieces, and a smaller table has no room for that.
const FOUR_LAYERS_TABLE_BITS: [u32; 5] = [23, 23, 17, 22, 22];
/// The least time to improve for which the 4x4x4 is solved in phases. Their tables take about as long.
const FOUR_LAYERS_LEAST_TIME: Duration = Duration::from_secs(5);

/// Returns how to make the phases of `puzzle`, if it has any that are worth running with `improve` as
/// the time to shorten a path.
pub(super) fn method(puzzle: &TwistyPuzzle, improve: Duration) -> Option<MakeMethod<TwistyPuzzle>> {
    match whole_cube_layers(puzzle)? {
        3 => Some(|cube| phases::puzzle_method(cube, &THREE_LAYERS, &[])),
        4 if improve >= FOUR_LAYERS_LEAST_TIME => {
            Some(|cube| phases::puzzle_method(cube, &FOUR_LAYERS, &FOUR_LAYERS_TABLE_BITS))
        }
        _ => None,
    }
}

/// Returns the size of a built-in cube that has all its own pieces and moves, and no rules or target.
fn whole_cube_layers(puzzle: &TwistyPuzzle) -> Option<usize> {
    let source = &*puzzle.source;
    let Some(BuiltIn::Cube { layers }) = source.definition.built_in else { return None };
    // The turns of single layers come first in the definition.
    let has_own_moves =
        source.chosen.iter().copied().eq((0..layers / 2 * 6).map(|index| (index, 1)));
    let has_own_pieces = !source.definition.stickers.is_empty()
        && source.kept.len() == source.definition.orbits.len();
    (has_own_moves && has_own_pieces && puzzle.illegal.is_empty() && !puzzle.has_target)
        .then_some(layers)
}
