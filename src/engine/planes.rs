//! The entries of a dense table.
//!
//! Where every move can be undone, the depths of neighbours differ by at most 1, so the depth modulo
//! 3 tells which neighbour is nearer: Cooperman and Finkelstein, "New methods for using Cayley
//! graphs in interconnection networks" (1992).

use crate::Limit;
use crate::engine::bits::ones;
use crate::engine::budget::Budget;
use crate::engine::memory::Zeroed;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// A small number for each position, kept as one bitmap for each of its bits, so that a layer is
/// written a word at a time and a wider cell is one more bitmap.
///
/// 0 means out of reach. Otherwise the number is 1 plus the depth, or 1 plus the depth modulo 3.
pub(crate) struct BitPlanes {
    pub(crate) planes: Vec<Zeroed<AtomicU64>>,
    pub(crate) is_mod3: bool,
    pub(crate) max_depth: usize,
}

impl BitPlanes {
    /// Returns the bits of a cell for depths up to `max_depth`. The file format sets the least, 4.
    pub(crate) fn count_for(is_mod3: bool, max_depth: u64) -> u32 {
        if is_mod3 { 2 } else { (max_depth.saturating_add(1).ilog2() + 1).max(4) }
    }

    pub(crate) fn new(
        words: u64,
        is_mod3: bool,
        max_depth: usize,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        let planes =
            (0..Self::count_for(is_mod3, max_depth as u64)).map(|_| Zeroed::new(words, budget));
        Ok(Self { planes: planes.collect::<Result<_, _>>()?, is_mod3, max_depth })
    }

    /// Returns the number that stands for `depth`.
    pub(crate) fn code_for(is_mod3: bool, depth: usize) -> usize {
        1 + if is_mod3 { depth % 3 } else { depth }
    }

    /// Makes room for the layer at `depth`. Returns the function that enters some positions of it,
    /// given as the index of a word and bits of that word. One thread at most may visit each word.
    pub(crate) fn begin_layer(
        &mut self,
        depth: usize,
        budget: &mut Budget<'_>,
    ) -> Result<impl Fn(usize, u64) + Sync + use<'_>, Limit> {
        self.max_depth = depth;
        let code = Self::code_for(self.is_mod3, depth);
        if code >> self.planes.len() != 0 {
            self.planes.push(Zeroed::new(self.planes[0].len() as u64, budget)?);
        }
        let planes = &self.planes;
        Ok(move |word: usize, bits: u64| {
            for plane in ones(code as u64) {
                let word = &planes[plane][word];
                word.store(word.load(Relaxed) | bits, Relaxed);
            }
        })
    }

    /// Marks the planes as a result, which outlives the run and its limits.
    pub(crate) fn kept(mut self) -> Self {
        self.planes.iter_mut().for_each(Zeroed::keep);
        self
    }

    #[inline(always)]
    pub(crate) fn code(&self, position: u64) -> u64 {
        let bit = |plane: &Zeroed<AtomicU64>| {
            plane[(position / 64) as usize].load(Relaxed) >> (position % 64) & 1
        };
        match &self.planes[..] {
            [low, high] => bit(low) | bit(high) << 1,
            planes => planes.iter().rev().fold(0, |code, plane| code << 1 | bit(plane)),
        }
    }

    /// Returns the code of a state one move nearer than one with `code`; `None` if that is known to
    /// be a goal.
    #[inline(always)]
    pub(crate) fn nearer(&self, code: u64) -> Option<u64> {
        if code > 1 { Some(code - 1) } else { self.is_mod3.then_some(3) }
    }

    /// Returns how many positions have a code.
    #[cfg(feature = "files")]
    pub(crate) fn entries(&self) -> u64 {
        let used = |word: usize| {
            self.planes.iter().fold(0, |used, plane| used | plane[word].load(Relaxed))
        };
        (0..self.planes[0].len()).map(|word| u64::from(used(word).count_ones())).sum()
    }

    /// Returns whether the positions of these `bits` of a word all have the code for `depth`.
    #[cfg(feature = "files")]
    pub(crate) fn holds(&self, word: usize, bits: u64, depth: usize) -> bool {
        let code = Self::code_for(self.is_mod3, depth);
        let agrees = |(index, plane): (usize, &Zeroed<AtomicU64>)| {
            plane[word].load(Relaxed) & bits == if code >> index & 1 == 1 { bits } else { 0 }
        };
        depth <= self.max_depth && self.planes.iter().enumerate().all(agrees)
    }

    /// Steps from `start`, which has `code`, to ever nearer states for as long as `step` finds one
    /// with the code asked for.
    #[inline(always)]
    pub(crate) fn descend<T>(
        &self,
        start: T,
        mut code: u64,
        mut step: impl FnMut(&T, u64) -> Option<T>,
    ) {
        let mut here = start;
        for _ in 0..self.max_depth {
            let Some(nearer) = self.nearer(code) else { break };
            let Some(next) = step(&here, nearer) else { break };
            (here, code) = (next, nearer);
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.planes.iter().map(|plane| size_of_val(&plane[..])).sum()
    }
}
