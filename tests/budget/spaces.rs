//! A user's own space, with states that are plain or own heap, with a ranking or without.

use searchspace::{Predecessors, Ranking, SearchSpace};
use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;

/// A number, as a state holds it.
pub trait Number: Clone + Debug + Eq + Hash + Send + Sync {
    const HEAP_BYTES: usize;
    fn new(value: u64) -> Self;
    fn value(&self) -> u64;
}

impl Number for u64 {
    const HEAP_BYTES: usize = 0;
    fn new(value: u64) -> Self {
        value
    }
    fn value(&self) -> u64 {
        *self
    }
}

pub type Heavy = Box<[u64; 32]>;

impl Number for Heavy {
    const HEAP_BYTES: usize = size_of::<[u64; 32]>();
    fn new(value: u64) -> Self {
        Box::new([value; 32])
    }
    fn value(&self) -> u64 {
        self[0]
    }
}

/// Numbers of some bits. A move rotates them by two and changes the last two, so that layers grow
/// fourfold both ways. The bit above them never changes, which parts the space in two.
pub struct Shifts<N> {
    bits: u32,
    is_ranked: bool,
    state: PhantomData<N>,
}

impl<N: Number> Shifts<N> {
    pub fn hashed(bits: u32) -> Self {
        Self { bits, is_ranked: false, state: PhantomData }
    }

    pub fn ranked(bits: u32) -> Self {
        Self { is_ranked: true, ..Self::hashed(bits) }
    }

    /// A state in each half.
    pub fn apart(&self) -> (N, N) {
        (N::new(0), N::new(1 << self.bits))
    }

    fn rotated(&self, value: u64, by: u32) -> u64 {
        let mask = (1 << self.bits) - 1;
        let low = value & mask;
        (value & !mask) | ((low << by | low >> (self.bits - by)) & mask)
    }
}

impl<N: Number> SearchSpace for Shifts<N> {
    type State = N;
    type Move = u64;

    fn successors(&self, state: &N, mut emit: impl FnMut(u64, N)) {
        (0..4).for_each(|step| emit(step, N::new(self.rotated(state.value(), 2) ^ step)));
    }

    fn ranking(&self) -> Option<impl Ranking<N>> {
        self.is_ranked.then_some(self)
    }

    fn heap_bytes(&self, _: &N) -> usize {
        N::HEAP_BYTES
    }
}

impl<N: Number> Predecessors for Shifts<N> {
    fn predecessors(&self, state: &N, mut emit: impl FnMut(u64, N)) {
        for step in 0..4 {
            emit(step, N::new(self.rotated(state.value() ^ step, self.bits - 2)));
        }
    }
}

impl<N: Number> Ranking<N> for Shifts<N> {
    fn count(&self) -> u64 {
        2 << self.bits
    }

    fn rank(&self, state: &N) -> u64 {
        state.value()
    }

    fn unrank(&self, rank: u64) -> N {
        N::new(rank)
    }
}
