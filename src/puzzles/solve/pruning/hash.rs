//! The key of a state: a hash that is the same on every platform, since files depend on it, and
//! the same for symmetric states. `docs/formats.md` specifies it.
//!
//! Symmetric states are usually brought to their least conjugate, which takes a branch for each
//! piece. Here a state gets a short Zobrist hash for every conjugate at once, one to a lane: the
//! sum of a vector for each of its facts. A symmetry only permutes those lanes, so any sum over
//! them is a key for the whole class.

use super::batch::{GROUP, RowBatch};
use super::layer::Layer;
use super::symmetry::Symmetry;
use crate::puzzles::piece_rows::{RowLayout, SlotLanes};
use crate::rank::lanes::CastLe;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i16x32, i32x16, u16x32};

const LANES: usize = 32;
/// The padding after the codes, so that any byte can index them from any slot with no bounds check.
const BYTE_VALUES: usize = 256;
/// The first hexadecimal digits of pi's fraction.
const SEEDS: [u64; 3] = [0x243f_6a88_85a3_08d3, 0x1319_8a2e_0370_7344, 0xa409_3822_299f_31d1];

/// Returns the two halves of the whole product, exclusive-ored.
#[inline(always)]
fn fold(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

#[inline(always)]
fn mix(a: u64, b: u64) -> u64 {
    fold(a ^ SEEDS[0], b ^ SEEDS[1])
}

#[inline(always)]
fn finish(hash: u64) -> u64 {
    fold(hash, SEEDS[2])
}

#[inline(always)]
fn plain_key(row: &[u8]) -> u64 {
    let (words, _) = row.as_chunks();
    let (pairs, _) = words.as_chunks();
    let absorb =
        |hash, &[a, b]: &[[u8; 8]; 2]| mix(hash ^ u64::from_le_bytes(a), u64::from_le_bytes(b));
    finish(pairs.iter().fold(0, absorb))
}

type Rows<'a> = [&'a [u8]; GROUP];

#[inline(always)]
fn plain_keys([a, b, c, d]: Rows<'_>) -> [u64; GROUP] {
    [plain_key(a), plain_key(b), plain_key(c), plain_key(d)]
}

/// A cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Codes([u16; LANES]);

/// Computes the keys of rows, a batch at a time.
pub(super) struct KeyFunction {
    pub(super) level: Level,
    /// The codes, for each 32 lanes and then by fact. Empty where there is no symmetry.
    codes: Vec<Codes>,
    vectors: usize,
    /// The first fact of each slot, if no twist has a lane of its own.
    first_facts: Option<Vec<u32>>,
}

impl KeyFunction {
    pub(super) fn new(layout: &RowLayout, symmetries: &[Symmetry]) -> Self {
        let vectors = symmetries.len().div_ceil(LANES);
        let mut codes = vec![Codes([0; LANES]); vectors * (layout.fact_count + BYTE_VALUES)];
        // A few lanes would make too short a hash, so spare ones repeat them with other codes.
        let rounds = (LANES / symmetries.len().max(1)).max(1) as u64;
        let lanes = (0..rounds).flat_map(|round| symmetries.iter().map(move |each| (round, each)));
        for (lane, (round, symmetry)) in lanes.enumerate() {
            let codes = &mut codes[lane / LANES * layout.fact_count..];
            for (codes, &image) in codes.iter_mut().zip(&symmetry.facts) {
                codes.0[lane % LANES] = finish(mix(image.into(), round)) as u16;
            }
        }
        let first_fact =
            |slot: &SlotLanes| slot.twist_lane.is_none().then_some(slot.first_fact as u32);
        let first_facts = layout.slots.iter().map(first_fact).collect();
        Self { level: Level::new(), codes, vectors, first_facts }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.codes[..])
    }

    /// Replaces `keys` with those of `batch`, and starts to load their words of `layer`.
    pub(super) fn keys(
        &self,
        layout: &RowLayout,
        batch: &RowBatch,
        layer: Option<&Layer>,
        keys: &mut Vec<u64>,
    ) {
        keys.resize(batch.len.next_multiple_of(GROUP), 0);
        let job = KeyJob { rows: &batch.rows, layer, keys };
        match layout.stride {
            stride if self.vectors > 0 => dispatch!(self.level, simd => job.run(
                stride,
                #[inline(always)]
                |rows| self.symmetric_keys(simd, layout, rows),
            )),
            // With the length a constant, a key takes no loop.
            16 => job.run(16, plain_keys),
            32 => job.run(32, plain_keys),
            stride => job.run(stride, plain_keys),
        }
        keys.truncate(batch.len);
    }

    #[inline(always)]
    fn symmetric_keys<S: Simd>(&self, simd: S, layout: &RowLayout, rows: Rows<'_>) -> [u64; GROUP] {
        // The even lanes add up to one half of a key, and the odd lanes to the other.
        let mut halves = [i32x16::splat(simd, 0); GROUP];
        for vector in 0..self.vectors {
            let codes = &self.codes[vector * layout.fact_count..];
            for (halves, sums) in halves.iter_mut().zip(self.sums(simd, layout, codes, rows)) {
                // A plain sum of the lanes would be linear in the facts, and tell few states apart.
                let first = (sums ^ (sums >> 8)) * SEEDS[0] as u16;
                let second = (first ^ (first >> 8)) * SEEDS[2] as u16;
                let low = products(simd, sums, first);
                let high = products(simd, first, second);
                *halves += low.zip_low(high) + low.zip_high(high);
            }
        }
        let mut keys = [0; GROUP];
        for (key, halves) in keys.iter_mut().zip(halves) {
            let (a, b) = halves.split();
            let (a, b) = (a + b).split();
            let four = a + b;
            let two = four + four.slide::<2>(four);
            *key = finish(mix((two[0] as u32).into(), (two[1] as u32).into()));
        }
        keys
    }

    /// Returns, for each row, the sum of the codes of its facts.
    #[inline(always)]
    fn sums<S: Simd>(
        &self,
        simd: S,
        layout: &RowLayout,
        codes: &[Codes],
        rows: Rows<'_>,
    ) -> [u16x32<S>; GROUP] {
        let mut sums = [u16x32::splat(simd, 0); GROUP];
        if let Some(first_facts) = &self.first_facts {
            let [a, b, c, d] = rows;
            for ((((&first, a), b), c), d) in first_facts.iter().zip(a).zip(b).zip(c).zip(d) {
                let codes = &codes[first as usize..first as usize + BYTE_VALUES];
                for (sum, &value) in sums.iter_mut().zip([a, b, c, d]) {
                    *sum += u16x32::simd_from(simd, codes[usize::from(value)].0);
                }
            }
        } else {
            for slot in 0..layout.slots.len() {
                for (sum, row) in sums.iter_mut().zip(rows) {
                    let fact = layout.fact(slot, layout.get(row, slot));
                    *sum += u16x32::simd_from(simd, codes[fact].0);
                }
            }
        }
        sums
    }
}

/// Returns numbers whose sum is that of the lanes' products, as signed numbers.
#[inline(always)]
fn products<S: Simd>(simd: S, a: u16x32<S>, b: u16x32<S>) -> i32x16<S> {
    simd.pairwise_dot_product_i16x32(a.cast_le::<i16x32<S>>(), b.cast_le())
}

/// Rows whose keys are wanted, and the layer in which they will be looked up.
struct KeyJob<'a> {
    rows: &'a [u8],
    layer: Option<&'a Layer>,
    keys: &'a mut [u64],
}

impl KeyJob<'_> {
    #[inline(always)]
    fn run(self, stride: usize, keys_of: impl Fn(Rows<'_>) -> [u64; GROUP]) {
        let filter = self.layer.map(Layer::filter);
        let (groups, _) = self.keys.as_chunks_mut();
        for (keys, rows) in groups.iter_mut().zip(self.rows.chunks_exact(GROUP * stride)) {
            let row = |index: usize| &rows[index * stride..][..stride];
            *keys = keys_of([row(0), row(1), row(2), row(3)]);
            if let Some(filter) = filter {
                keys.iter().for_each(|&key| filter.prefetch(key));
            }
        }
    }
}
