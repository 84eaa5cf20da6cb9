//! The moves of the built-in cubes and megaminx that only sequences have: wide moves, slices and
//! `R++`. Each stands for some of the puzzle's named moves.
//!
//! The states of these puzzles leave out the fixed centres. So a move that carries the centres
//! along is read as a rotation of the whole puzzle, with the other layers turned back.

use super::names::{Amount, MINUSES, Power, amount, competition_name};
use crate::puzzles::text::number;
use crate::puzzles::twisty::definition::{BuiltIn, Definition};
use std::ops::RangeInclusive;

/// The faces of a cube. Opposite faces are three places apart.
pub(crate) const FACE_NAMES: [char; 6] = ['U', 'R', 'F', 'D', 'L', 'B'];
/// The rotations that turn a cube as `U`, `R` and `F` do.
pub(crate) const ROTATION_NAMES: [&str; 3] = ["y", "x", "z"];
/// The slices that turn as `D`, `L` and `F` do, each with the index of that face.
const SLICES: [(char, usize); 3] = [('E', 3), ('M', 4), ('S', 2)];

/// Returns the name of the move that turns one layer of a cube. Layer 1 is the face itself.
pub(crate) fn layer_name(face: usize, layer: usize) -> String {
    let face = FACE_NAMES[face];
    if layer == 1 { face.to_string() } else { format!("{layer}{face}") }
}

/// Returns the named moves that `word` stands for, if it is in the notation of a built-in puzzle.
pub(crate) fn expand(definition: &Definition, word: &str) -> Option<Vec<Power>> {
    let moves = match definition.built_in? {
        BuiltIn::Cube { layers } => Block::parse(word, layers)?.moves(layers),
        BuiltIn::Megaminx => megaminx_moves(word)?,
    };
    moves.into_iter().map(|(name, amount)| Some((definition.move_index(&name)?, amount))).collect()
}

/// Reads `R++` and `D++`, which turn all but the faces `L` and `U` by two fifths, and `y`.
fn megaminx_moves(word: &str) -> Option<Vec<(String, Amount)>> {
    let moves = if let Some(rest) = word.strip_prefix('y') {
        vec![("Uv", amount(rest)?)]
    } else {
        let (name, amount) = competition_name(word)?;
        match name.as_str() {
            "R_PLUSPLUS_" => vec![("Uv", -1), ("Fv", -2 * amount), ("Uv", 1), ("L", 2 * amount)],
            "D_PLUSPLUS_" => vec![("Uv", -2 * amount), ("U", 2 * amount)],
            _ => return None,
        }
    };
    Some(moves.into_iter().map(|(name, amount)| (name.to_owned(), amount)).collect())
}

/// A turn of some neighbouring layers of a cube.
struct Block {
    face: usize,
    /// The layers that turn, counted from 1 at `face`.
    layers: RangeInclusive<usize>,
    amount: Amount,
}

impl Block {
    /// Reads `Rw`, `r`, `3Rw`, `3R`, `2-3Rw`, `M` or `m`, with an amount, for a cube of `size` layers.
    fn parse(word: &str, size: usize) -> Option<Self> {
        let (prefix, rest) = word.split_at(word.find(|it: char| it.is_ascii_alphabetic())?);
        let (letter, rest) = (char::from(rest.as_bytes()[0]), &rest[1..]);
        let (capital, is_small) = (letter.to_ascii_uppercase(), letter.is_ascii_lowercase());
        if let Some(&(_, face)) = SLICES.iter().find(|slice| slice.0 == capital) {
            let first = if is_small { 2 } else { size.div_ceil(2) };
            let block = Self { face, layers: first..=size + 1 - first, amount: amount(rest)? };
            return (prefix.is_empty() && size > 2).then_some(block);
        }
        let face = FACE_NAMES.iter().position(|&name| name == capital)?;
        let after_w = rest.strip_prefix('w').filter(|_| !is_small);
        let (first, last) = match prefix.split_once(MINUSES) {
            Some((first, last)) => (number(first)?, number(last)?),
            None if !is_small && after_w.is_none() => (number(prefix)?, number(prefix)?),
            None if prefix.is_empty() => (1, 2),
            None => (1, number(prefix)?),
        };
        let block = Self { face, layers: first..=last, amount: amount(after_w.unwrap_or(rest))? };
        (1 <= first && first <= last && last <= size).then_some(block)
    }

    fn moves(&self, size: usize) -> Vec<(String, Amount)> {
        // An even cube has no fixed centres, so it is held by the larger part.
        let is_rotation = match size % 2 {
            1 => self.layers.contains(&size.div_ceil(2)),
            _ => 2 * self.layers.clone().count() > size,
        };
        let mut moves = Vec::new();
        if is_rotation {
            let amount = if self.face < 3 { self.amount } else { -self.amount };
            moves.push((ROTATION_NAMES[self.face % 3].to_owned(), amount));
        }
        let amount = if is_rotation { -self.amount } else { self.amount };
        for layer in (1..=size).filter(|layer| self.layers.contains(layer) != is_rotation) {
            moves.push(match layer <= size / 2 {
                true => (layer_name(self.face, layer), amount),
                false => (layer_name((self.face + 3) % 6, size + 1 - layer), -amount),
            });
        }
        moves
    }
}
