//! The hash function of every table of states: foldhash, under a secret seed.
//!
//! States may come from untrusted input, and whoever knows the seed can make them collide. So it
//! is drawn from the system, once a process. No answer depends on it, since no table is ever
//! walked in its own order.
//!
//! One multiplication by a random number spreads the cells of a plane badly under some seeds, and
//! a search then takes nearly twice as long. So a state's last word is masked with the hash so far,
//! and multiplied by foldhash's own constant. The words before it need a secret multiplier.

use foldhash::SharedSeed;
use foldhash::fast::FoldHasher;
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

/// All of these agree within a process, so one table may look up the hashes made for another.
#[derive(Clone, Copy)]
pub(crate) struct StateHasher(&'static Seeds);

impl Default for StateHasher {
    #[inline]
    fn default() -> Self {
        Self(SEEDS.get_or_init(Seeds::draw))
    }
}

impl StateHasher {
    /// Hashes a node. This is the only caller of the node's own `hash`, so the compiler inlines that
    /// here however long it is, and can then fold away the packing of its fields.
    #[allow(clippy::manual_hash_one)]
    #[inline]
    pub(crate) fn hash(self, node: &impl Hash) -> u64 {
        let mut hasher = self.build_hasher();
        node.hash(&mut hasher);
        hasher.finish()
    }
}

impl BuildHasher for StateHasher {
    type Hasher = WordHasher;

    #[inline(always)]
    fn build_hasher(&self) -> WordHasher {
        WordHasher {
            secret: &self.0.shared,
            hash: self.0.initial,
            sizes: 0,
            high_bytes: 0,
            word: 0,
            bits: 0,
        }
    }
}

/// Looks the seeds up at each call. A hot loop should hold a [`StateHasher`].
#[inline(always)]
pub(crate) fn hash(node: &impl Hash) -> u64 {
    StateHasher::default().hash(node)
}

/// Packs small fields into words, and multiplies once a word. For a state of fixed size the compiler
/// knows `bits`, so the packing takes no branch. An array's `hash` is inlined only if it is short, so
/// these methods must stay so.
pub(crate) struct WordHasher {
    secret: &'static SharedSeed,
    hash: u64,
    /// The hash of each `usize`. Most are the length of an array, and then the same for every state.
    sizes: u64,
    /// The hash of each `isize` but for its lowest byte. Most are the tag of an enum, and then the
    /// compiler knows that this stays 0.
    high_bytes: u64,
    /// What is not yet in `hash`, and its width.
    word: u64,
    bits: u32,
}

/// One folded multiplication of `hash ^ word`.
#[inline(always)]
fn fold(hash: u64, word: u64, multiplier: &SharedSeed) -> u64 {
    let mut hasher = FoldHasher::with_seed(hash, multiplier);
    hasher.write_u64(word);
    hasher.finish()
}

impl WordHasher {
    /// Appends a `value` of 1 to 64 `bits`.
    #[inline(always)]
    fn push(&mut self, value: u64, bits: u32) {
        if self.bits + bits > u64::BITS {
            self.hash = fold(self.hash, self.word, self.secret);
            (self.word, self.bits) = (value, bits);
        } else {
            self.word |= value << self.bits;
            self.bits += bits;
        }
    }
}

macro_rules! push_integers {
    ($($method:ident: $integer:ty),*) => {$(
        #[inline(always)]
        fn $method(&mut self, value: $integer) {
            self.push(value.into(), <$integer>::BITS);
        }
    )*};
}

impl Hasher for WordHasher {
    push_integers!(write_u8: u8, write_u16: u16, write_u32: u32, write_u64: u64);

    #[inline(always)]
    fn write_usize(&mut self, value: usize) {
        self.sizes = fold(self.sizes, value as u64, self.secret);
    }

    #[inline(always)]
    fn write_isize(&mut self, value: isize) {
        self.write_u8(value as u8);
        self.high_bytes = fold(self.high_bytes, value as u64 >> 8, self.secret);
    }

    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        let len = bytes.len();
        if len > 16 {
            if self.bits > 0 {
                self.hash = fold(self.hash, self.word, self.secret);
                (self.word, self.bits) = (0, 0);
            }
            let mut long = FoldHasher::with_seed(self.hash, self.secret);
            long.write(bytes);
            self.hash = long.finish();
            return;
        }
        // The two ends may overlap. Each byte is shifted to its own place.
        let bits = 8 * len as u32;
        if let (Some(&head), Some(&tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
            self.write_u64(u64::from_le_bytes(head));
            if len > 8 {
                self.push(u64::from_le_bytes(tail) >> (128 - bits), bits - 64);
            }
        } else if let (Some(&head), Some(&tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
            let [head, tail] = [head, tail].map(|end| u64::from(u32::from_le_bytes(end)));
            self.push(head | tail << (bits - 32), bits);
        } else if len > 0 {
            let byte = |at: usize| u64::from(bytes[at]) << (8 * at);
            self.push(byte(0) | byte(len / 2) | byte(len - 1), bits);
        }
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        let hash = self.hash ^ self.sizes ^ self.high_bytes.rotate_left(32);
        fold(hash, self.word, SharedSeed::global_fixed())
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
    fn sizes_count_in_each_byte_and_in_their_order() {
        let sizes = || [0, 1, 255, 256, 257, 1 << 16, -1, -256, isize::MIN].into_iter();
        let pairs = sizes().flat_map(|a| sizes().map(move |b| (a, b)));
        let triples = pairs.flat_map(|(a, b)| sizes().map(move |c| (a, b as usize, c)));
        assert_no_collision(&triples.collect::<Vec<_>>());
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
