//! The 24 ways in which a cube with no fixed centres can end up solved.

use super::definition::BuiltIn;
use super::text::notation::ROTATION_NAMES;
use super::{TwistyPuzzle, TwistyState};
use crate::puzzles::group::{Transformation, closure};
use std::cmp::Reverse;

const CUBE_ORIENTATIONS: usize = 24;

impl TwistyPuzzle {
    /// Returns the starts for a search that may leave the puzzle solved in any orientation.
    ///
    /// A built-in cube with an even number of layers has no fixed centres, so any colour may end up
    /// on top. For such a cube this gives up to 24 states, which are `state` with its colours
    /// renamed. A solution of any of them is a solution of `state`. The likeliest to have a short
    /// solution comes first, and those that the searched moves cannot solve are left out.
    ///
    /// It gives only `state` if none can be solved, if the puzzle has a target or `Illegal` rules,
    /// and for every other puzzle.
    ///
    /// ```
    /// use searchspace::puzzles::TwistyBuilder;
    /// use searchspace::{Aim, Problem, Searcher, Solver};
    ///
    /// let cube = TwistyBuilder::cube(4)?.build()?;
    /// let starts = cube.orientations(&cube.parse_sequence("Rw 2L'")?);
    /// let report = Solver::new(Aim::Shortest).search(&Problem::many(&cube, starts, [cube.goal()]));
    /// assert_eq!(cube.format_sequence(report.path().unwrap().moves()), "L'");
    /// # Ok::<(), searchspace::puzzles::TwistyError>(())
    /// ```
    pub fn orientations(&self, state: &TwistyState) -> Vec<TwistyState> {
        let Some(layers) = self.free_cube_layers().filter(|_| self.holds(state.cells())) else {
            return vec![state.clone()];
        };
        let (definition, named) = (&self.source.definition, &self.source.named);
        let axes = ROTATION_NAMES.iter().filter_map(|name| definition.move_index(name));
        let axes: Vec<_> = axes.map(|index| self.layout.project(&named[index])).collect();
        let rotations = closure(&Vec::from_iter(&axes), &self.layout.moduli, CUBE_ORIENTATIONS);
        let mut starts = Vec::new();
        for start in rotations.iter().flatten().filter_map(|it| self.recoloured(state, it)) {
            if !starts.contains(&start) && self.is_solvable(&start) != Some(false) {
                starts.push(start);
            }
        }
        if starts.is_empty() {
            starts.push(state.clone());
        }
        let slots = self.layout.len();
        let at_home = |start: &TwistyState, slot: usize| {
            let piece = |cells: &[u8]| (cells[slot], self.layout.twist(cells, slot));
            piece(start.cells()) == piece(self.goal.cells())
        };
        // Turns of U, R and F solve a 2x2x2 in as few moves as any, around the corner in the last slot.
        starts.sort_by_cached_key(|start| match layers {
            2 => Reverse(at_home(start, slots - 1)),
            _ => Reverse(2 * (0..slots).filter(|&slot| at_home(start, slot)).count() > slots),
        });
        starts
    }

    /// Returns the size of a cube that counts as solved in every orientation.
    pub(super) fn free_cube_layers(&self) -> Option<usize> {
        let Some(BuiltIn::Cube { layers }) = self.source.definition.built_in else { return None };
        (layers % 2 == 0 && !self.has_target && self.illegal.is_empty()).then_some(layers)
    }

    /// Returns the state that the same scramble makes of the goal after `rotation`. Returns `None`
    /// if that would tell apart pieces that are identical, or give a wild piece a twist.
    fn recoloured(&self, state: &TwistyState, rotation: &Transformation) -> Option<TwistyState> {
        let (layout, goal) = (&self.layout, self.goal.cells());
        let rotated = self.apply(rotation, &self.goal);
        let mut recoloured = state.clone();
        let cells = recoloured.cells_mut();
        for orbit in &layout.orbits {
            // For each kind of piece: the kind that takes its place, and what that adds to its twist.
            let mut images = vec![None; orbit.kinds.len()];
            let modulus = |kind: u8| orbit.kinds[usize::from(kind)].modulus;
            for slot in orbit.slots.clone() {
                let (kind, new_kind) = (goal[slot], rotated.cells()[slot]);
                let change =
                    layout.twist(rotated.cells(), slot) + modulus(kind) - layout.twist(goal, slot);
                let image = (new_kind, change % modulus(kind));
                let earlier = images[usize::from(kind)].replace(image);
                if modulus(kind) != modulus(new_kind) || earlier.is_some_and(|it| it != image) {
                    return None;
                }
            }
            for slot in orbit.slots.clone() {
                let (kind, change) = images[usize::from(cells[slot])]?;
                cells[slot] = kind;
                if slot < layout.twisted {
                    let twist = &mut cells[layout.len() + slot];
                    *twist = (*twist + change) % modulus(kind);
                }
            }
        }
        Some(recoloured)
    }
}
