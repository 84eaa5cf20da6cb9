//! The hash function of every table of states: foldhash, under a secret seed.
//!
//! States may come from untrusted input, and whoever knows the seed can make them collide. So it
//! is drawn from the system, once a process. No answer depends on it, since no table is ever
//! walked in its own order.
//!
//! One multiplication by a random number spreads the cells of a plane badly under some seeds, and
//! a search then takes nearly twice as long. So a state of one word is masked with the seed, and
//! multiplied by foldhash's own constant. A longer one needs a secret multiplier, and gets
//! foldhash's "quality" form, which mixes once more.

use foldhash::SharedSeed;
use foldhash::{fast, quality};
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::sync::OnceLock;

/// Both must be secret: a word that equals a known `shared` seed zeroes foldhash's product.
struct Seeds {
    initial: u64,
    shared: SharedSeed,
}

impl Seeds {
    /// Draws the seeds. They are fixed where there is no randomness, as in bare WebAssembly.
    fn draw() -> Self {
        let source = RandomState::new();
        Self { initial: source.hash_one(0u8), shared: SharedSeed::from_u64(source.hash_one(1u8)) }
    }
}

static SEEDS: OnceLock<Seeds> = OnceLock::new();

/// Draws the seeds. It is not inlined, so that each user of a hasher does not compile it again.
#[cold]
#[inline(never)]
fn first_seeds() -> &'static Seeds {
    SEEDS.get_or_init(Seeds::draw)
}

/// All of these agree within a process, so one table may look up the hashes made for another.
#[derive(Clone, Copy)]
pub(crate) struct StateHasher(&'static Seeds);

impl Default for StateHasher {
    #[inline]
    fn default() -> Self {
        Self(SEEDS.get().unwrap_or_else(first_seeds))
    }
}

impl StateHasher {
    /// Works like `hash_one`, but always inlined.
    #[allow(clippy::manual_hash_one)]
    #[inline(always)]
    pub(crate) fn hash(self, node: &impl Hash) -> u64 {
        let mut hasher = self.build_hasher();
        node.hash(&mut hasher);
        hasher.finish()
    }
}

impl BuildHasher for StateHasher {
    type Hasher = ShortWrites;

    #[inline(always)]
    fn build_hasher(&self) -> ShortWrites {
        let Seeds { initial, shared } = self.0;
        let long = quality::FoldHasher::with_seed(*initial, shared);
        ShortWrites { long, initial: *initial, word: 0, bits: 0 }
    }
}

/// Looks the seeds up at each call. A hot loop should hold a [`StateHasher`].
#[inline(always)]
pub(crate) fn hash(node: &impl Hash) -> u64 {
    StateHasher::default().hash(node)
}

/// Passes short byte strings on as integers. For an array that leaves so little code that it is
/// inlined, which foldhash's own way with bytes is not.
///
/// For a state of fixed size, the compiler knows `bits`, and drops the way that is not taken.
pub(crate) struct ShortWrites {
    long: quality::FoldHasher<'static>,
    initial: u64,
    /// All that was written, while `bits` is at most 64.
    word: u64,
    bits: u32,
}

macro_rules! forward {
    ($($method:ident: $integer:ty),*) => {$(
        #[inline(always)]
        fn $method(&mut self, value: $integer) {
            self.long.$method(value);
            self.word |= (value as u64).wrapping_shl(self.bits);
            self.bits = self.bits.saturating_add(<$integer>::BITS);
        }
    )*};
}

impl Hasher for ShortWrites {
    forward!(write_u8: u8, write_u16: u16, write_u32: u32, write_u64: u64, write_u128: u128, write_usize: usize);

    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        match (bytes.first_chunk(), bytes.last_chunk()) {
            (Some(&head), Some(&tail)) if bytes.len() <= 16 => {
                self.write_u64(u64::from_ne_bytes(head));
                if bytes.len() > 8 {
                    // The words overlap, so two lengths can give the same pair. The length stands
                    // apart: mixed into a word, it could be cancelled out under every seed.
                    self.write_u64(u64::from_ne_bytes(tail));
                    self.write_u8(bytes.len() as u8);
                }
            }
            _ => {
                self.long.write(bytes);
                self.bits = u32::MAX;
            }
        }
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        if self.bits > u64::BITS {
            return self.long.finish();
        }
        let mut short = fast::FoldHasher::with_seed(self.initial, SharedSeed::global_fixed());
        short.write_u64(self.word);
        short.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    fn fresh() -> StateHasher {
        StateHasher(Box::leak(Box::new(Seeds::draw())))
    }

    fn assert_no_collision<T: Hash>(values: &[T]) {
        let hasher = fresh();
        let hashes: HashSet<_> = values.iter().map(|value| hasher.hash(value)).collect();
        assert_eq!(hashes.len(), values.len());
    }

    #[test]
    fn each_draw_is_another_function_and_a_process_keeps_one() {
        assert_ne!(fresh().hash(&7u64), fresh().hash(&7u64));
        assert_ne!(fresh().hash(&[7u64; 3]), fresh().hash(&[7u64; 3]));
        let elsewhere = std::thread::spawn(|| StateHasher::default().hash(&7u64));
        assert_eq!(elsewhere.join().unwrap(), StateHasher::default().hash(&7u64));
    }

    #[test]
    fn the_word_that_zeroes_the_fixed_seed_is_harmless() {
        const FIXED_SEED: u64 = 0xc0ac_29b7_c97c_50dd;
        let pairs: Vec<_> = (0..100u64).map(|first| (first, FIXED_SEED)).collect();
        let fixed = foldhash::fast::FixedState::with_seed(5);
        assert!(pairs.iter().all(|pair| fixed.hash_one(pair) == 0));
        assert_no_collision(&pairs);
    }

    #[test]
    fn every_field_counts_on_either_side_of_one_word() {
        let digits = |n: u32| (n as u8 % 4, n as u16 / 4 % 4, n / 16 % 4, (n / 64) as i8 - 2);
        assert_no_collision(&(0..256).map(digits).collect::<Vec<_>>());
        assert_no_collision(&(0..512).map(|n| (digits(n / 2), n as u8 % 2)).collect::<Vec<_>>());
    }

    #[test]
    fn strings_that_differ_in_length_or_in_where_they_are_cut() {
        let mut words = Vec::new();
        for len in 0..=18 {
            words.push("a".repeat(len));
            words.extend((0..len).map(|at| "a".repeat(at) + "b" + &"a".repeat(len - at - 1)));
        }
        assert_no_collision(&words);
        let pairs: Vec<_> = words.iter().flat_map(|a| words.iter().map(move |b| (a, b))).collect();
        assert_no_collision(&pairs);
    }
}
