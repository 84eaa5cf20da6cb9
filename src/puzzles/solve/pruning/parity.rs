//! Where every move is an odd permutation of some pieces, as a cube's quarter turns are of its
//! corners, a state's parity is that of the length of each of its solutions.

use crate::puzzles::group::{Piece, PieceModel};
use crate::puzzles::piece_rows::RowLayout;
use crate::rank::scalar::is_odd;
use std::ops::Range;

/// Orbits of distinct pieces, of which every move permutes an odd number oddly.
pub(super) struct Parity {
    orbits: Vec<Range<usize>>,
    is_goal_odd: bool,
}

impl Parity {
    /// Finds such orbits by Gaussian elimination modulo 2. Each move gives an equation, with a bit
    /// for each orbit, and the right-hand side in bit 0.
    pub(super) fn new(model: &PieceModel, goal: &[Piece]) -> Option<Self> {
        let orbits = model.orbits.iter().filter(|orbit| orbit.kinds.len() == orbit.slots.len());
        let orbits = (1..u64::BITS).zip(orbits.map(|orbit| orbit.slots.clone()));
        let mut basis = Vec::new();
        for step in &model.moves {
            let equation = orbits.clone().fold(1, |equation, (bit, slots)| {
                let source = |slot| (step.source(slot) - slots.start) as u8;
                equation | u64::from(is_odd_on(&slots, &source)) << bit
            });
            match basis.iter().fold(equation, |rest, pivot| rest.min(rest ^ pivot)) {
                0 => {}
                1 => return None,
                rest => basis.push(rest),
            }
        }
        let chosen = basis.iter().rev().fold(1u64, |chosen, equation| {
            chosen | u64::from((equation & chosen).count_ones() % 2) << equation.ilog2()
        });
        let orbits = orbits.filter_map(|(bit, slots)| (chosen >> bit & 1 == 1).then_some(slots));
        let even = Self { orbits: orbits.collect(), is_goal_odd: false };
        Some(Self { is_goal_odd: even.differs(&|slot| goal[slot].kind), ..even })
    }

    /// Returns whether it takes an odd number of moves to solve `row`, if that can be done.
    pub(super) fn is_odd(&self, layout: &RowLayout, row: &[u8]) -> bool {
        self.differs(&|slot| layout.get(row, slot).kind)
    }

    fn differs(&self, kind: &dyn Fn(usize) -> u8) -> bool {
        self.orbits.iter().fold(self.is_goal_odd, |sum, slots| sum != is_odd_on(slots, kind))
    }
}

fn is_odd_on(slots: &Range<usize>, value: &dyn Fn(usize) -> u8) -> bool {
    is_odd(&Vec::from_iter(slots.clone().map(value)))
}
