//! A puzzle as a plain permutation of points, whatever its convention for twists.
//!
//! A *point* is a slot with a twist, and holds a sticker. A sticker is known by the point that it
//! has in the goal, and a position by its *places*: the point of each sticker. The stickers of
//! identical pieces, and those of one wild piece, have one *colour*.

use crate::engine::interface::Random;
use crate::puzzles::group::points::{Points, identity, inverse, then};
use crate::puzzles::group::{Piece, PieceModel, Transformation};

pub(super) struct Stickers {
    /// Each point's slot and twist.
    pub(super) points: Vec<(usize, u8)>,
    /// Each slot's first point.
    firsts: Vec<u32>,
    /// Where each of the puzzle's moves takes each point.
    pub(super) moves: Vec<Points>,
    /// The next point of the same slot.
    pub(super) twist: Points,
    /// A random number for each point.
    pub(super) keys: Vec<u64>,
}

/// The colours of the stickers, as one goal gives them.
pub(super) struct Goal {
    /// What a slot shows when this sticker is on its first point.
    faces: Vec<Piece>,
    /// For each sticker, the first of its colour.
    pub(super) colours: Points,
    /// The stickers in the order of their faces.
    sorted: Points,
}

impl Stickers {
    /// Returns the memory for one map of the model's points.
    pub(super) fn map_bytes(model: &PieceModel) -> usize {
        let points: usize = model.moduli.iter().map(|&modulus| usize::from(modulus)).sum();
        size_of::<Points>() + points * size_of::<u32>()
    }

    pub(super) fn new(model: &PieceModel) -> Self {
        let (mut points, mut firsts, mut twist) = (Vec::new(), Vec::new(), Vec::new());
        for (slot, &modulus) in model.moduli.iter().enumerate() {
            let first = points.len() as u32;
            firsts.push(first);
            points.extend((0..modulus).map(|twist| (slot, twist)));
            twist.extend((first + 1..points.len() as u32).chain([first]));
        }
        let mut random = Random::new(0);
        let keys = points.iter().map(|_| random.next() | 1).collect();
        let mut stickers = Self { points, firsts, moves: Vec::new(), twist, keys };
        stickers.moves = model.moves.iter().map(|step| stickers.map(model, step)).collect();
        stickers
    }

    /// Returns where `step` takes each point.
    pub(super) fn map(&self, model: &PieceModel, step: &Transformation) -> Points {
        let source = |&(slot, twist): &(usize, u8)| {
            let twist = (twist + step.twists[slot]) % model.moduli[slot];
            self.firsts[step.source(slot)] + u32::from(twist)
        };
        inverse(&Vec::from_iter(self.points.iter().map(source)))
    }

    /// Returns the stickers of a position, as if it were the goal.
    pub(super) fn goal(&self, model: &PieceModel, cells: &[u8]) -> Goal {
        let (pieces, slots) = (model.pieces(cells), Vec::from_iter(model.slots()));
        let face = |&(slot, twist): &(usize, u8)| slots[slot].1.twisted(pieces[slot], twist);
        let faces: Vec<_> = self.points.iter().map(face).collect();
        let look = |&point: &u32| {
            let Piece { kind, twist } = faces[point as usize];
            (slots[self.points[point as usize].0].1.slots.start, kind, twist)
        };
        let mut sorted = identity(faces.len());
        sorted.sort_by_key(look);
        let mut colours = sorted.clone();
        for alike in sorted.chunk_by(|a, b| look(a) == look(b)) {
            alike.iter().for_each(|&sticker| colours[sticker as usize] = alike[0]);
        }
        Goal { faces, colours, sorted }
    }

    /// Returns the places of a position. Stickers of one colour take theirs in order.
    pub(super) fn places(&self, model: &PieceModel, goal: &Goal, cells: &[u8]) -> Points {
        then(&inverse(&goal.sorted), &self.goal(model, cells).sorted)
    }

    /// Returns the kind and the twist in each slot.
    pub(super) fn row(&self, goal: &Goal, places: &[u32]) -> Vec<(u8, u8)> {
        let mut row = vec![(0, 0); self.firsts.len()];
        for (face, &place) in goal.faces.iter().zip(places) {
            if let (slot, 0) = self.points[place as usize] {
                row[slot] = (face.kind, face.twist);
            }
        }
        row
    }
}
