//! Spaces of a user's own, for a census from disk.

use searchspace::{ExternalCensus, Limits, SearchSpace};
use std::sync::atomic::{AtomicU64, Ordering};

/// So little memory that a few thousand states do not fit.
pub fn tiny(threads: u64) -> Limits {
    Limits::new().memory(threads * (150 << 10))
}

/// A seeded graph with one-way moves. They are emitted in another order at each call.
#[derive(Debug)]
pub struct Tangle {
    pub len: u32,
    pub seed: u64,
    /// A state has up to this many moves.
    pub degree: usize,
    /// One more move.
    pub short_cut: Option<(u32, u32)>,
    pub expansions: AtomicU64,
}

impl Tangle {
    pub fn new(len: u32, seed: u64, degree: usize) -> Self {
        Self { len, seed, degree, short_cut: None, expansions: AtomicU64::new(0) }
    }

    /// A census from state 0, whose states take from 4 to 203 bytes.
    pub fn census(&self) -> ExternalCensus<'_, Self, true> {
        let to_bytes = |&n: &u32, bytes: &mut Vec<u8>| {
            bytes.extend(n.to_le_bytes());
            bytes.resize(4 + if n % 5 == 0 { n as usize % 200 } else { 0 }, 0);
        };
        let from_bytes = |bytes: &[u8]| Some(u32::from_le_bytes(*bytes.first_chunk()?));
        ExternalCensus::with_bytes(self, [0], to_bytes, from_bytes).name("tangle")
    }

    pub fn take_expansions(&self) -> u64 {
        self.expansions.swap(0, Ordering::Relaxed)
    }
}

impl SearchSpace for Tangle {
    type State = u32;
    type Move = usize;

    fn successors(&self, &from: &u32, mut emit: impl FnMut(usize, u32)) {
        let call = self.expansions.fetch_add(1, Ordering::Relaxed) as usize;
        let moves = 1 + (from as usize + self.degree - 1) % self.degree;
        for step in (0..moves).map(|step| (step + call) % moves) {
            let key = self.seed << 48 | u64::from(from) << 8 | step as u64;
            // Neighbouring seeds give related numbers at first.
            let mut random = fastrand::Rng::with_seed(fastrand::Rng::with_seed(key).u64(..));
            emit(step, random.u32(..self.len));
        }
        self.short_cut.iter().filter(|cut| cut.0 == from).for_each(|cut| emit(usize::MAX, cut.1));
    }
}

/// A census of a space of numbers, from 0.
pub fn of_numbers<S: SearchSpace<State = u32>>(space: &S) -> ExternalCensus<'_, S, true> {
    let from_bytes = |bytes: &[u8]| Some(u32::from_le_bytes(bytes.try_into().ok()?));
    ExternalCensus::with_bytes(space, [0], |n, bytes| bytes.extend(n.to_le_bytes()), from_bytes)
        .name("numbers")
}
