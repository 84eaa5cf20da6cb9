//! The built-in shapes as modes and arrangements.

use super::atlas::{Atlas, Point};
use super::hops::{Link, Modes};
use crate::layout::{Bytes, Grid, Shape};
use crate::rank::MAX_LEN;
use std::sync::Arc;

/// The permutation that lifts the sign on place `from` and puts it back on place `to`.
pub(crate) fn rotation(len: usize, from: usize, to: usize) -> u32 {
    (from * len + to) as u32
}

/// Every [`rotation`] of `len` places, by its number.
pub(crate) fn rotations(len: usize) -> Vec<Vec<u8>> {
    let map = |from: usize, to: usize| {
        let lifted = (0..len).map(move |place| (place, place - usize::from(place > from)));
        lifted.map(move |(place, rest)| if place == from { to } else { rest + usize::from(rest >= to) } as u8).collect()
    };
    (0..len * len).map(|number| map(number / len, number % len)).collect()
}

/// On a sliding board the mode is the blank's cell, and the places are the other cells in order.
fn grid_modes(grid: &Grid) -> Modes {
    let (tiles, mut maps, mut lists) = (grid.len() - 1, Vec::new(), Vec::new());
    let all = rotations(tiles);
    for blank in 0..grid.len() {
        let link = |(label, cell): (usize, usize)| {
            let map = &all[rotation(
                tiles,
                cell - usize::from(cell > blank),
                blank - usize::from(blank > cell),
            ) as usize];
            let known = maps.iter().position(|known| known == map).unwrap_or_else(|| {
                maps.push(map.clone());
                maps.len() - 1
            });
            Link { mode: cell as u32, map: known as u32, label: label as u32 }
        };
        lists.push(grid.moves(blank).map(link).collect::<Vec<_>>());
    }
    let mut modes = Modes::new(&maps);
    lists.into_iter().for_each(|links| modes.push(links));
    modes
}

fn single_mode(maps: &[Vec<u8>]) -> Modes {
    let mut modes = Modes::new(maps);
    modes.push((0..maps.len() as u32).map(|map| Link { mode: 0, map, label: map }));
    modes
}

/// An [`Atlas`] that takes and gives a puzzle's cells.
pub(crate) struct PuzzleAtlas {
    pub(crate) atlas: Atlas,
    len: usize,
    has_blank: bool,
}

/// The mode, and the place of each sign or tile.
#[inline]
fn placement(cells: &[u8], has_blank: bool) -> (usize, [u8; MAX_LEN]) {
    let mut places = [0; MAX_LEN + 1];
    cells.iter().zip(0..).for_each(|(&sign, place)| places[usize::from(sign)] = place);
    if !has_blank {
        return (0, std::array::from_fn(|sign| places[sign]));
    }
    (
        places[0].into(),
        std::array::from_fn(|tile| places[tile + 1] - u8::from(places[tile + 1] > places[0])),
    )
}

impl PuzzleAtlas {
    /// `None` if signs repeat, or are more than 20.
    pub(crate) fn new<'a>(
        shape: Shape<'_>,
        backward: bool,
        roots: impl Iterator<Item = &'a [u8]>,
    ) -> Option<Self> {
        if !shape.has_distinct_signs() || shape.len() > MAX_LEN {
            return None;
        }
        let (ahead, behind, has_blank) = match shape {
            // A move says where each place's sign comes from; its inverse, where it goes.
            Shape::Places(places) => (
                single_mode(places.moves(!backward)).into(),
                single_mode(places.moves(backward)).into(),
                false,
            ),
            Shape::Grid(grid) => {
                let modes = Arc::new(grid_modes(grid));
                (modes.clone(), modes, true)
            }
        };
        let signs = shape.len() - usize::from(has_blank);
        let roots = roots
            .map(|cells| placement(cells, has_blank))
            .map(|(mode, places)| (mode, places[..signs].to_vec()));
        Some(Self { atlas: Atlas::new(signs, ahead, behind, roots), len: shape.len(), has_blank })
    }

    #[inline]
    pub(crate) fn point(&self, cells: &[u8]) -> Option<Point> {
        let (mode, places) = placement(cells, self.has_blank);
        self.atlas.point(mode, &places[..self.len - usize::from(self.has_blank)])
    }

    pub(crate) fn cells(&self, position: u64) -> Bytes {
        let ((mode, places), mut cells) = (self.atlas.state(position), [0; MAX_LEN]);
        for (sign, &place) in (usize::from(self.has_blank)..self.len).zip(&places) {
            cells[usize::from(place) + usize::from(self.has_blank && usize::from(place) >= mode)] =
                sign as u8;
        }
        Bytes::new(&cells[..self.len])
    }
}
