//! Moves on rows, with vector instructions that are chosen at run time.
//!
//! A move shuffles the lanes, adds its twists, and reduces each lane by its modulus `m` as
//! `min(x, x - m)`, where the difference wraps round. A lane with no twist has modulus 0. A row
//! that is longer than a vector is put together from a shuffle of each vector that it draws on.

use super::RowLayout;
use crate::Limit;
use crate::engine::interface::Budget;
use crate::puzzles::group::{PieceModel, Transformation};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x32, u8x64};
use std::ops::Range;

const MAX_WIDTH: usize = 64;
/// The index of a shuffle that gives 0.
const NO_LANE: u8 = u8::MAX;

/// A slot whose twist is reduced by a modulus that depends on its piece.
struct MixedSlot {
    slot: usize,
    twist_lane: usize,
    /// The modulus of each kind, with the fraction of 2¹⁶ that takes a remainder with no division
    /// or branch (Lemire, Kaser and Kurz, "Faster remainder by direct computation", 2019).
    moduli: Vec<(u8, u16)>,
}

/// A slot that some pieces may not enter.
struct GuardedSlot {
    slot: usize,
    /// For each value of the slot's lane, whether that piece may not enter.
    is_banned: [bool; 256],
}

pub(crate) struct RowMoves {
    pub(crate) level: Level,
    pub(crate) count: usize,
    stride: usize,
    /// The modulus of each lane.
    moduli: Vec<u8>,
    /// For each vector of a row, those that it draws on.
    spans: Vec<Range<usize>>,
    /// For each move and each vector of a row: the twists, and a shuffle for each of its span.
    operands: Vec<u8>,
    mixed: Vec<MixedSlot>,
    guarded: Vec<GuardedSlot>,
}

/// Returns the source and the added twist of each lane.
fn on_lanes(layout: &RowLayout, step: &Transformation) -> Vec<(usize, u8)> {
    let mut lanes: Vec<_> = (0..layout.stride).map(|lane| (lane, 0)).collect();
    for (slot, own) in layout.slots.iter().enumerate() {
        let source = step.source(slot);
        let twist = step.twists[slot];
        lanes[slot].0 = source;
        match own.twist_lane.zip(layout.slots[source].twist_lane) {
            Some((lane, source_lane)) => lanes[lane] = (source_lane, twist),
            None => lanes[slot].1 = (u32::from(twist) << own.shift) as u8,
        }
    }
    lanes
}

#[inline(always)]
fn vectors_per_move(spans: &[Range<usize>]) -> usize {
    spans.iter().map(|span| 1 + span.len()).sum()
}

impl RowMoves {
    pub(crate) fn new(
        model: &PieceModel,
        layout: &RowLayout,
        moves: &[Transformation],
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        let stride = layout.stride;
        let width = stride.min(MAX_WIDTH);
        let mut spans: Vec<_> = (0..stride / width).map(|vector| vector..vector + 1).collect();
        for step in moves {
            budget.tick(stride)?;
            for (lane, (source, _)) in on_lanes(layout, step).into_iter().enumerate() {
                let span = &mut spans[lane / width];
                *span = span.start.min(source / width)..span.end.max(source / width + 1);
            }
        }
        let mut operands = Vec::new();
        budget.grow(&mut operands, moves.len() * vectors_per_move(&spans) * width)?;
        for step in moves {
            budget.tick(stride)?;
            for (lanes, span) in on_lanes(layout, step).chunks(width).zip(&spans) {
                operands.extend(lanes.iter().map(|&(_, twist)| twist));
                for vector in span.clone() {
                    operands.extend(lanes.iter().map(|&(source, _)| {
                        if source / width == vector { (source % width) as u8 } else { NO_LANE }
                    }));
                }
            }
        }
        let mut moduli = vec![0; stride];
        let mut mixed = Vec::new();
        for (slot, orbit) in model.slots().filter(|(_, orbit)| orbit.modulus > 1) {
            let Some(twist_lane) = layout.slots[slot].twist_lane else {
                moduli[slot] = orbit.modulus << layout.slots[slot].shift;
                continue;
            };
            moduli[twist_lane] = orbit.modulus;
            if orbit.has_mixed_moduli() {
                let fraction = |modulus: u8| (u16::MAX / u16::from(modulus)).wrapping_add(1);
                let moduli = orbit.kinds.iter().map(|&it| (it, fraction(it))).collect();
                mixed.push(MixedSlot { slot, twist_lane, moduli });
            }
        }
        let guard = |rules: &[(usize, u8)]| {
            let slot = rules[0].0;
            let kind_mask = (1 << layout.slots[slot].shift) - 1;
            let is_banned = |value: usize| rules.contains(&(slot, (value & kind_mask) as u8));
            GuardedSlot { slot, is_banned: std::array::from_fn(is_banned) }
        };
        let guarded = model.illegal.chunk_by(|a, b| a.0 == b.0).map(guard).collect();
        let level = Level::new();
        Ok(Self { level, count: moves.len(), stride, moduli, spans, operands, mixed, guarded })
    }

    pub(crate) fn bytes(&self) -> usize {
        self.operands.capacity() + size_of_val(&self.guarded[..])
    }

    /// Does `job` with the kernel that suits the rows.
    pub(crate) fn run(&self, job: impl RowJob) {
        let is_plain = self.spans.len() == 1 && self.mixed.is_empty() && self.guarded.is_empty();
        dispatch!(self.level, simd => match (self.stride, is_plain) {
            (16, true) => self.expand_plain::<_, u8x16<_>>(simd, job),
            (32, true) => self.expand_plain::<_, u8x32<_>>(simd, job),
            (_, true) => self.expand_plain::<_, u8x64<_>>(simd, job),
            (16, false) => self.expand_any::<_, u8x16<_>>(simd, job),
            (32, false) => self.expand_any::<_, u8x32<_>>(simd, job),
            (_, false) => self.expand_any::<_, u8x64<_>>(simd, job),
        });
    }

    /// Expands rows of one vector, with nothing to do lane by lane.
    #[inline(always)]
    fn expand_plain<S: Simd, V: Lanes<S>>(&self, simd: S, job: impl RowJob) {
        let moduli = V::from_slice(simd, &self.moduli);
        let operands = &self.operands[..];
        job.run(
            V::LEN,
            #[inline(always)]
            |step, parent, child| {
                let (twists, shuffle) =
                    operands[2 * V::LEN * step..][..2 * V::LEN].split_at(V::LEN);
                let parent = V::from_slice(simd, parent);
                let sum =
                    parent.swizzle_dyn(V::from_slice(simd, shuffle)) + V::from_slice(simd, twists);
                let reduced = sum.min(sum - moduli);
                reduced.store_slice(child);
                !reduced.simd_eq(parent).all_true()
            },
        );
    }

    #[inline(always)]
    fn expand_any<S: Simd, V: Lanes<S>>(&self, simd: S, job: impl RowJob) {
        let vectors_per_move = vectors_per_move(&self.spans);
        job.run(
            self.stride,
            #[inline(always)]
            |step, parent, child| {
                let mut operand = step * vectors_per_move;
                for (index, span) in self.spans.iter().enumerate() {
                    let mut sum: V = vector(simd, &self.operands, operand);
                    for source in span.clone() {
                        operand += 1;
                        let shuffle: V = vector(simd, &self.operands, operand);
                        sum += vector::<S, V>(simd, parent, source).swizzle_dyn_precise(shuffle);
                    }
                    operand += 1;
                    let reduced = sum.min(sum - vector::<S, V>(simd, &self.moduli, index));
                    reduced.store_slice(&mut child[index * V::LEN..][..V::LEN]);
                }
                for MixedSlot { slot, twist_lane, moduli } in &self.mixed {
                    let (modulus, fraction) = moduli[usize::from(child[*slot])];
                    let fraction = fraction.wrapping_mul(child[*twist_lane].into());
                    child[*twist_lane] = ((u32::from(fraction) * u32::from(modulus)) >> 16) as u8;
                }
                let is_banned = |rule: &GuardedSlot| rule.is_banned[usize::from(child[rule.slot])];
                !self.guarded.iter().any(is_banned) && child != parent
            },
        );
    }
}

/// A vector of bytes.
trait Lanes<S: Simd>: SimdInt<S, Element = u8, ByteVector = Self> {}

impl<S: Simd, V: SimdInt<S, Element = u8, ByteVector = V>> Lanes<S> for V {}

#[inline(always)]
fn vector<S: Simd, V: Lanes<S>>(simd: S, bytes: &[u8], index: usize) -> V {
    V::from_slice(simd, &bytes[index * V::LEN..][..V::LEN])
}

/// A loop that makes moves on rows.
pub(crate) trait RowJob {
    /// `make` writes the child of a move and a parent, and says whether it is legal and differs from
    /// the parent.
    fn run(self, stride: usize, make: impl Fn(usize, &[u8], &mut [u8]) -> bool);
}
