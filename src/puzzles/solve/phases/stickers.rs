//! A puzzle as a plain permutation of points, whatever its convention for twists.
//!
//! A *point* is a slot with a twist, and holds a sticker. A sticker is known by the point that it
//! has in the goal, and a position by its *places*: the point of each sticker. The stickers of
//! identical pieces, and those of one wild piece, have one *colour*.
//!
//! Many definitions have no twists, and give each sticker a slot of its own. The stickers that form a
//! piece are then found from the moves. Two stickers count as identical only if their whole pieces are.

use super::conjugator::Conjugator;
use crate::engine::interface::Random;
use crate::puzzles::group::points::{Points, identity, inverse, then};
use crate::puzzles::group::{Piece, PieceModel, Transformation};

/// The most stickers of a piece that is found from the moves: a corner of an icosahedron has five.
const MAX_PIECE_STICKERS: usize = 5;

pub(super) struct Stickers {
    /// Each point's slot and twist.
    pub(super) points: Vec<(usize, u8)>,
    /// Each slot's first point.
    firsts: Vec<u32>,
    /// Where each of the puzzle's moves takes each point.
    pub(super) moves: Vec<Points>,
    /// The next point of the same piece. This map commutes with every move.
    pub(super) twist: Points,
    /// Whether the pieces were found from the moves, since each slot holds one sticker.
    has_found_pieces: bool,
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
        let has_found_pieces = points.len() == firsts.len() && model.illegal.is_empty();
        let mut stickers =
            Self { points, firsts, moves: Vec::new(), twist, has_found_pieces, keys };
        stickers.moves = model.moves.iter().map(|step| stickers.map(model, step)).collect();
        if has_found_pieces {
            stickers.twist = find_pieces(&stickers.moves, stickers.points.len());
        }
        stickers
    }

    /// Gives each sticker a kind that stands for the kinds of its whole piece, read from that sticker.
    fn tell_pieces_apart(&self, model: &PieceModel, faces: &mut [Piece]) {
        let piece = |point: usize| {
            let points = std::iter::successors(Some(point), |&it| Some(self.twist[it] as usize));
            Vec::from_iter(points.take(MAX_PIECE_STICKERS).map(|it| faces[it].kind))
        };
        let pieces = Vec::from_iter((0..faces.len()).map(piece));
        for orbit in &model.orbits {
            let mut kinds = pieces[orbit.slots.clone()].to_vec();
            kinds.sort_unstable();
            kinds.dedup();
            for slot in orbit.slots.clone() {
                faces[slot].kind = kinds.partition_point(|other| *other < pieces[slot]) as u8;
            }
        }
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
        let mut faces: Vec<_> = self.points.iter().map(face).collect();
        if self.has_found_pieces {
            self.tell_pieces_apart(model, &mut faces);
        }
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

    /// Returns the places of `start`, where `goal` has the cells `goal_cells`. Stickers of one colour
    /// take theirs in order. Returns `None` if the two do not have the same pieces.
    pub(super) fn places(
        &self,
        model: &PieceModel,
        (goal, goal_cells): (&Goal, &[u8]),
        start: &[u8],
    ) -> Option<Points> {
        let places = then(&inverse(&goal.sorted), &self.goal(model, start).sorted);
        let keeps_kind = |(&(home, _), &place): (&(usize, u8), &u32)| {
            goal_cells[home] == start[self.points[place as usize].0]
        };
        self.points.iter().zip(&places).all(keeps_kind).then_some(places)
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

/// Returns a permutation of `len` points that commutes with all `moves`, and whose cycles are the
/// pieces. The stickers of one piece are moved by the same moves, so only such points are tried.
fn find_pieces(moves: &[Points], len: usize) -> Points {
    let movers =
        |&point: &u32| Vec::from_iter(moves.iter().map(|map| map[point as usize] != point));
    let mut points = identity(len);
    points.sort_by_cached_key(movers);
    let same_moves = identity(moves.len());
    let mut twist = Conjugator::new(moves, &same_moves, len);
    for mates in points.chunk_by(|a, b| movers(a) == movers(b)) {
        if let &[first, second, ..] = mates
            && mates.len() <= MAX_PIECE_STICKERS
            && movers(&first).contains(&true)
            && [first, second].iter().all(|&point| twist.points[point as usize].is_none())
            && twist.extend(first as usize, second as usize)
        {
            // If the two are in different orbits, the second orbit is sent back to the first.
            twist.extend(second as usize, first as usize);
        }
    }
    (0..).zip(twist.points).map(|(point, next)| next.unwrap_or(point)).collect()
}
