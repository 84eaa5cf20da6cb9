//! A puzzle of distinct signs for the block engine. It has one mode.

use super::generators::Generators;
use crate::engine::interface::Bytes;
use crate::engine::interface::SearchDirection::{self, Backward, Forward};
use crate::puzzles::census::{BlockModel, ModeGraph, ModeLink, places_of_signs};
use crate::rank::MAX_LEN;
use std::sync::Arc;

pub(super) struct RowBlocks {
    signs: usize,
    /// By direction.
    modes: [Arc<ModeGraph>; 2],
}

impl RowBlocks {
    pub(super) fn new(generators: &Generators) -> Self {
        let modes = |direction: SearchDirection| {
            // A move says where each place's sign comes from; its inverse, where it goes.
            let maps = generators.moves(direction.reversed());
            let mut modes = ModeGraph::new(maps);
            modes.push((0..maps.len() as u32).map(|map| ModeLink { mode: 0, map, label: map }));
            Arc::new(modes)
        };
        Self { signs: generators.len(), modes: [Forward, Backward].map(modes) }
    }
}

impl BlockModel for RowBlocks {
    fn signs(&self) -> usize {
        self.signs
    }

    fn modes(&self, direction: SearchDirection) -> Arc<ModeGraph> {
        self.modes[direction as usize].clone()
    }

    fn locate(&self, cells: &[u8]) -> Option<(usize, [u8; MAX_LEN])> {
        Some((0, places_of_signs(cells)))
    }

    fn cells(&self, _: usize, places: &[u8]) -> Bytes {
        Bytes::new(&places_of_signs(&places[..self.signs])[..self.signs])
    }
}
