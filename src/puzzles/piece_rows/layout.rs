//! Where a row keeps each piece.
//!
//! Each slot has a byte, its *lane*. Where they fit, the piece's kind is in the low bits and its
//! twist above them, so that a cube takes 20 lanes. Other orbits keep their twists in further
//! lanes. Rows are padded with zeros to 16 bytes, 32, or a multiple of 64.

use crate::puzzles::group::{Piece, PieceModel};

/// The most values in a lane that holds both a kind and a twist. The sum of two must fit a byte.
const MAX_PACKED_VALUES: usize = 128;

/// The lanes of a row that keep one slot's piece.
#[derive(Clone, Copy)]
pub(crate) struct SlotLanes {
    /// The bits that the kind takes.
    pub(crate) shift: u32,
    /// `None` if the twist shares the slot's own lane.
    pub(crate) twist_lane: Option<usize>,
    /// The number of the slot's first fact.
    pub(crate) first_fact: usize,
}

/// A *fact* says that some slot holds some kind of piece with some twist. Facts are numbered, with
/// gaps, and a state is a set of them.
pub(crate) struct RowLayout {
    pub(crate) slots: Vec<SlotLanes>,
    /// The bytes of a row.
    pub(crate) stride: usize,
    pub(crate) fact_count: usize,
}

impl RowLayout {
    pub(crate) fn new(model: &PieceModel) -> Self {
        let mut slots = Vec::new();
        let mut lanes = model.moduli.len();
        let mut fact_count = 0;
        for orbit in &model.orbits {
            let shift = orbit.kinds.len().next_power_of_two().ilog2();
            let values = usize::from(orbit.modulus) << shift;
            let is_split =
                orbit.modulus > 1 && (values > MAX_PACKED_VALUES || orbit.has_mixed_moduli());
            for _ in orbit.slots.clone() {
                let twist_lane = is_split.then_some(lanes);
                slots.push(SlotLanes { shift, twist_lane, first_fact: fact_count });
                lanes += usize::from(is_split);
                fact_count += values;
            }
        }
        let stride = lanes.next_multiple_of(if lanes <= 32 { 16 } else { 64 });
        Self { slots, stride, fact_count }
    }

    pub(crate) fn row(&self, pieces: &[Piece]) -> Vec<u8> {
        let mut row = vec![0; self.stride];
        for (slot, &piece) in pieces.iter().enumerate() {
            self.set(&mut row, slot, piece);
        }
        row
    }

    #[inline]
    pub(crate) fn get(&self, row: &[u8], slot: usize) -> Piece {
        let SlotLanes { shift, twist_lane, .. } = self.slots[slot];
        let value = u32::from(row[slot]);
        let twist = twist_lane.map_or((value >> shift) as u8, |lane| row[lane]);
        Piece { kind: (value & ((1 << shift) - 1)) as u8, twist }
    }

    #[inline]
    pub(crate) fn set(&self, row: &mut [u8], slot: usize, piece: Piece) {
        let SlotLanes { shift, twist_lane, .. } = self.slots[slot];
        row[slot] = piece.kind;
        match twist_lane {
            Some(lane) => row[lane] = piece.twist,
            None => row[slot] |= (u32::from(piece.twist) << shift) as u8,
        }
    }

    #[inline]
    pub(crate) fn fact(&self, slot: usize, piece: Piece) -> usize {
        let SlotLanes { shift, first_fact, .. } = self.slots[slot];
        first_fact + (usize::from(piece.twist) << shift | usize::from(piece.kind))
    }
}
