//! SplitMix64 (Steele, Lea and Flood, 2014). A seed must give the same boards and rays in every
//! release, which the general-purpose crates do not promise.

#[derive(Clone, Debug)]
pub(crate) struct Random(u64);

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub(crate) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// Draws a number uniformly from `0..bound`.
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        let bound = bound as u64;
        let unbiased = u64::MAX - u64::MAX % bound;
        loop {
            let value = self.next();
            if value < unbiased {
                return (value % bound) as usize;
            }
        }
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    #[cfg(feature = "puzzles")]
    pub(crate) fn permutation(&mut self, len: usize) -> Vec<u8> {
        let mut signs: Vec<u8> = (0..len).map(|sign| sign as u8).collect();
        self.shuffle(&mut signs);
        signs
    }
}
