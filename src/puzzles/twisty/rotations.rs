//! Which named moves turn the whole puzzle, and so are not searched.
//!
//! No format marks them, so the name tells. A *grip*, which names an axis, followed by `v`, as in
//! `UFv`, is always a rotation. But `x`, `y` and `z` are also what people call the generators of a group, so those must also
//! behave like rotations.

use super::definition::{Definition, Format, MoveBody};
use crate::puzzles::group::{Transformation, closure};
use std::collections::HashSet;

/// The most ways to hold a puzzle: the symmetries of a dodecahedron, mirrors included. Only a prism
/// can have more.
const MAX_ORIENTATIONS: usize = 120;

fn is_axis(name: &str) -> bool {
    matches!(name.as_bytes(), [b'x'..=b'z'] | [b'x'..=b'z', b'2' | b'\''])
}

fn grip(name: &str) -> Option<&str> {
    name.strip_suffix('v').filter(|grip| !grip.is_empty())
}

fn has_capital_grip(name: &str) -> bool {
    grip(name).is_some_and(|grip| grip.bytes().all(|it| it.is_ascii_uppercase() || it == b'_'))
}

/// Returns whether twsearch takes this for the name of a rotation, as it does `x2` and `UF_Lv`.
pub(super) fn is_named_like_rotation(name: &str) -> bool {
    is_axis(name) || has_capital_grip(name)
}

/// Returns, for each named move, whether it is a rotation. `named` has their transformations.
pub(super) fn find(definition: &Definition, named: &[Transformation]) -> Vec<bool> {
    // cubing.js writes `uv` for the rotation about `u`. A word such as `rev` is no such name.
    let has_small_grip = |name: &str| {
        let is_grip = |grip: &str| grip.len() == 1 || definition.move_index(grip).is_some();
        definition.format == Format::KPuzzle && grip(name).is_some_and(is_grip)
    };
    let by_grip = marked(definition, |name| has_capital_grip(name) || has_small_grip(name));
    let by_axis = marked(definition, is_axis);
    let indexes = || (0..named.len()).filter(|&index| !by_grip[index]);
    let axes: Vec<_> = indexes().filter(|&index| by_axis[index]).map(|at| &named[at]).collect();
    let is_turn = |&index: &usize| !by_axis[index] && !definition.is_alias(index);
    let (names, turns): (Vec<_>, Vec<_>) =
        indexes().filter(is_turn).map(|at| (&definition.moves[at].name, &named[at])).unzip();
    let moduli = &definition.moduli;
    let are_axes_rotations = (names.iter().any(|name| is_face(name))
        && axes.iter().all(|axis| moves_most_pieces(axis, &turns))
        && closure(&axes, moduli, MAX_ORIENTATIONS).is_some())
        || are_symmetries(&axes, &turns, moduli);
    let is_rotation = |(by_grip, by_axis)| by_grip || (by_axis && are_axes_rotations);
    by_grip.into_iter().zip(by_axis).map(is_rotation).collect()
}

/// Returns, for each move, whether its name or an alias of it passes the test.
fn marked(definition: &Definition, test: impl Fn(&str) -> bool) -> Vec<bool> {
    let mut is_marked = vec![false; definition.moves.len()];
    for (index, named) in definition.moves.iter().enumerate().filter(|(_, it)| test(&it.name)) {
        is_marked[index] = true;
        if let MoveBody::Derived(text) = &named.body
            && let Some(same) = definition.move_index(text.trim())
            && !is_named_like_rotation(text.trim())
        {
            is_marked[same] = true;
        }
    }
    is_marked
}

/// Returns whether this is a name in the notation that `x`, `y` and `z` belong to, such as `U` or
/// `2BR`.
fn is_face(name: &str) -> bool {
    let mut words = name.split(|letter: char| !letter.is_alphabetic());
    let first = words.find(|word| !word.is_empty()).map(|word| word.trim_end_matches('w'));
    first.is_some_and(|word| !word.is_empty() && word.chars().all(|it| "UDLRFB".contains(it)))
}

/// Returns whether `axis` changes more than half of the slots that the turns do, or else nothing.
fn moves_most_pieces(axis: &Transformation, turns: &[&Transformation]) -> bool {
    let in_play = (0..axis.len()).filter(|&slot| turns.iter().any(|turn| turn.changes(slot)));
    let (changed, kept): (Vec<_>, Vec<_>) = in_play.partition(|&slot| axis.changes(slot));
    changed.len() > kept.len() || !(0..axis.len()).any(|slot| axis.changes(slot))
}

/// Returns whether each axis carries every turn to a turn or its inverse, and some turn to another.
fn are_symmetries(axes: &[&Transformation], turns: &[&Transformation], moduli: &[u8]) -> bool {
    let is_turn: HashSet<_> = turns.iter().copied().collect();
    let mut carries_any = false;
    for axis in axes {
        for &turn in turns {
            let image = axis.conjugate(turn, moduli);
            let inverse = image.inverse(moduli);
            if !is_turn.contains(&image) && !is_turn.contains(&inverse) {
                return false;
            }
            carries_any |= image != *turn && inverse != *turn;
        }
    }
    carries_any
}
