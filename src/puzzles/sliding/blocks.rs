//! A sliding board for the block engine: the mode is the blank's cell, and the places are the
//! other cells in order.

use super::geometry::SlidingGeometry;
use crate::engine::interface::{Bytes, SearchDirection};
use crate::puzzles::census::{BlockModel, ModeGraph, ModeLink, places_of_signs};
use crate::puzzles::group::Perm;
use crate::rank::MAX_LEN;
use std::sync::Arc;

/// Returns the number of the permutation that lifts the tile on place `from` and puts it on place
/// `to`.
pub(super) fn rotation(len: usize, from: usize, to: usize) -> u32 {
    (from * len + to) as u32
}

/// Returns every [`rotation`] of `len` places, by its number.
pub(super) fn rotations(len: usize) -> Vec<Perm> {
    let rotation = |from: usize, to: usize| {
        let image = |place: usize| {
            let closed_up = place - usize::from(place > from);
            if place == from { to } else { closed_up + usize::from(closed_up >= to) }
        };
        Perm::new((0..len).map(|place| image(place) as u8).collect())
    };
    (0..len * len).map(|number| rotation(number / len, number % len)).collect()
}

pub(super) struct SlidingBlocks {
    tiles: usize,
    modes: Arc<ModeGraph>,
}

impl SlidingBlocks {
    pub(super) fn new(geometry: &SlidingGeometry) -> Self {
        let tiles = geometry.len() - 1;
        let all = rotations(tiles);
        let mut used = Vec::new();
        let mut lists = Vec::new();
        for blank in 0..geometry.len() {
            let link = |(label, cell): (usize, usize)| {
                let from = cell - usize::from(cell > blank);
                let to = blank - usize::from(blank > cell);
                let map = &all[rotation(tiles, from, to) as usize];
                let known = used.iter().position(|known| known == map).unwrap_or_else(|| {
                    used.push(map.clone());
                    used.len() - 1
                });
                ModeLink { mode: cell as u32, map: known as u32, label: label as u32 }
            };
            lists.push(geometry.moves(blank).map(link).collect::<Vec<_>>());
        }
        let mut modes = ModeGraph::new(&used);
        lists.into_iter().for_each(|links| modes.push(links));
        Self { tiles, modes: Arc::new(modes) }
    }
}

impl BlockModel for SlidingBlocks {
    fn signs(&self) -> usize {
        self.tiles
    }

    fn modes(&self, _: SearchDirection) -> Arc<ModeGraph> {
        self.modes.clone()
    }

    fn locate(&self, cells: &[u8]) -> Option<(usize, [u8; MAX_LEN])> {
        let cell_of = places_of_signs(cells);
        let blank = cell_of[0];
        let place = |tile: usize| cell_of.get(tile + 1).map_or(0, |&at| at - u8::from(at > blank));
        Some((blank.into(), std::array::from_fn(place)))
    }

    fn cells(&self, blank: usize, places: &[u8]) -> Bytes {
        let mut cells = [0; MAX_LEN];
        for (tile, &place) in (1..).zip(&places[..self.tiles]) {
            cells[usize::from(place) + usize::from(usize::from(place) >= blank)] = tile;
        }
        Bytes::new(&cells[..=self.tiles])
    }
}
