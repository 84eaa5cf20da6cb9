//! The two bits of each rank, and the list of a thin frontier. Nothing here knows the space.

use crate::Limit;
use crate::engine::bits::{Word, mask, with_bit_instructions};
use crate::engine::budget::Budget;
use crate::engine::interface::sweep::SeenRanks;
use crate::engine::memory::Zeroed;
use crate::engine::memory::os::prefetch;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

/// The frontier is listed while it lies in at most one word in this many. Past that, a scan in
/// order is about as quick as a cache miss for each word.
const WORDS_PER_LISTED: u64 = 32;
/// A bitmap of up to this many words, 8 MiB, stays in the cache, so prefetching would not help.
const CACHED_WORDS: usize = 1 << 19;
/// One call of `take` ends once it has found this many ranks, which make a few batches.
const TAKEN_RANKS: usize = 256;
/// The most words that one call of `take` looks at.
const TAKEN_WORDS: usize = 4096;
/// Words are looked at this many at a time, and the empty ones dropped without a branch.
const GROUP_WORDS: usize = 32;
/// The ranks of a word are written in groups of this size, even if it has fewer. For most words that
/// avoids a branch that cannot be predicted.
const UNROLLED_RANKS: usize = 4;

/// Scanning this many words takes about as long as expanding one state.
pub(super) const WORDS_PER_STATE: u64 = 16;
/// Room for what one call of `take` can find.
pub(super) const TAKEN_ROOM: usize = TAKEN_RANKS + 64 * GROUP_WORDS;

/// A callback for the states expanded and the work done since its last call. It may end the job.
pub(super) type Check<'a> = dyn FnMut(usize, usize) -> Result<(), Limit> + 'a;

/// The states that a step scans: the frontier (top-down) or the unvisited ones (bottom-up).
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scan {
    Frontier,
    Unseen,
}

pub(super) struct RankBits {
    /// For 64 ranks, side by side so that they share a cache line: those that have been *seen*,
    /// and the same without the newest layer. A step turns the second, *next*, into the first
    /// with one more layer, and then they change roles.
    words: Zeroed<[AtomicU64; 2]>,
    /// Which of each pair is `seen`.
    seen: bool,
    count: u64,
    /// The words that hold the newest layer, and room for those of the next.
    listed: WordList,
    next_listed: WordList,
}

struct WordList {
    words: Zeroed<AtomicUsize>,
    /// If this is greater than the length of `words`, the list has overflowed and is not used.
    len: AtomicUsize,
}

impl WordList {
    fn new(room: u64, budget: &mut Budget<'_>) -> Result<Self, Limit> {
        Ok(Self { words: Zeroed::new(room, budget)?, len: AtomicUsize::new(0) })
    }

    fn get(&self) -> Option<&[AtomicUsize]> {
        self.words.get(..self.len.load(Relaxed))
    }

    /// Adds the words of those `ranks` that have their bit in `chosen`.
    #[inline(always)]
    fn extend(&self, ranks: &[u64], mut chosen: u64) {
        let first = self.len.fetch_add(chosen.count_ones() as usize, Relaxed);
        for slot in self.words.get(first..).unwrap_or(&[]) {
            let Some(index) = chosen.take_lowest() else { break };
            slot.store((ranks[index] / 64) as usize, Relaxed);
        }
    }
}

#[derive(Clone, Copy)]
struct Pairs<'a> {
    words: &'a [[AtomicU64; 2]],
    seen: bool,
}

impl<'a> Pairs<'a> {
    /// Returns the `seen` and the `next` bits of a word.
    #[inline(always)]
    fn get(self, word: usize) -> (&'a AtomicU64, &'a AtomicU64) {
        let pair = &self.words[word];
        (&pair[usize::from(self.seen)], &pair[usize::from(!self.seen)])
    }

    /// Returns whether a word holds some of the frontier that is not yet in `next`.
    #[inline(always)]
    fn has_front(self, pair: &[AtomicU64; 2]) -> bool {
        pair[usize::from(self.seen)].load(Relaxed) & !pair[usize::from(!self.seen)].load(Relaxed)
            != 0
    }
}

fn list_room(words: u64) -> u64 {
    words / WORDS_PER_LISTED + 64
}

/// Returns the memory for a sweep of `count` ranks.
pub(crate) fn bytes(count: u64) -> u128 {
    let words = count.div_ceil(64);
    2 * (8 * u128::from(words) + size_of::<usize>() as u128 * u128::from(list_room(words)))
}

impl RankBits {
    pub(super) fn new(count: u64, budget: &mut Budget<'_>) -> Result<Self, Limit> {
        let words = count.div_ceil(64);
        Ok(Self {
            words: Zeroed::new(words, budget)?,
            seen: false,
            count,
            listed: WordList::new(list_room(words), budget)?,
            next_listed: WordList::new(list_room(words), budget)?,
        })
    }

    /// Returns a view of the words that stays in registers. A field would be read again after each
    /// store to a word.
    #[inline(always)]
    fn pairs(&self) -> Pairs<'_> {
        Pairs { words: &self.words, seen: self.seen }
    }

    /// Returns the words that `scan` looks at, unless that is all of them.
    fn list(&self, scan: Scan) -> Option<&[AtomicUsize]> {
        self.listed.get().filter(|_| scan == Scan::Frontier)
    }

    /// Returns the number of words that `scan` looks at.
    pub(super) fn scan_len(&self, scan: Scan) -> usize {
        self.list(scan).map_or(self.words.len(), <[_]>::len)
    }

    /// Takes some words from the start of `left`, a part of the scan, and copies their frontier into
    /// `next`. Returns the ranks in them that the scan looks for.
    pub(super) fn take<'r>(
        &self,
        scan: Scan,
        left: &mut Range<usize>,
        room: &'r mut [u64],
        is_shared: bool,
    ) -> &'r [u64] {
        let pairs = self.pairs();
        let list = self.list(scan);
        let word_at = |index: usize| list.map_or(index, |list| list[index].load(Relaxed));
        let end = left.end.min(left.start + TAKEN_WORDS);
        let mut first = left.start;
        let mut len = 0;
        with_bit_instructions!(while first < end && len < TAKEN_RANKS {
            let group = first..end.min(first + GROUP_WORDS);
            let mut busy: u64 = match (scan, list) {
                (Scan::Frontier, None) => {
                    mask(pairs.words[group.clone()].iter().map(|pair| pairs.has_front(pair)))
                }
                _ => (1 << group.len()) - 1,
            };
            while let Some(offset) = busy.take_lowest() {
                let word = word_at(first + offset);
                let (seen, next) = pairs.get(word);
                let seen = seen.load(Relaxed);
                // Other threads add only bits that `seen` lacks, so they cannot hide the frontier.
                let front = seen & !set_bits(next, seen, is_shared);
                let wanted = match scan {
                    Scan::Frontier => front,
                    Scan::Unseen => !seen & self.ranks_in(word),
                };
                len += write_ranks(word, wanted, &mut room[len..]);
            }
            first = group.end;
        });
        left.start = first;
        &room[..len]
    }

    /// Returns the bits of a word that stand for ranks: all of them, except in the last word.
    #[inline(always)]
    fn ranks_in(&self, word: usize) -> u64 {
        u64::MAX >> (64 - (self.count - 64 * word as u64).min(64))
    }

    /// Starts to fetch the words of these ranks, so that their cache misses overlap.
    #[inline]
    pub(super) fn prefetch_all(&self, ranks: &[u64]) {
        if self.words.len() <= CACHED_WORDS {
            return;
        }
        for &rank in ranks {
            prefetch(self.words.as_ptr().wrapping_add((rank / 64) as usize));
        }
    }

    /// Returns the ranks of the newest layer and those before it.
    #[inline]
    pub(super) fn seen(&self) -> SeenRanks<'_> {
        SeenRanks { words: &self.words, is_second: self.seen }
    }

    /// Adds the unseen ones of `ranks` to the next layer, and returns how many it did not have.
    pub(super) fn mark(&self, ranks: &[u64], is_shared: bool) -> u64 {
        with_bit_instructions!(self.mark_inline(ranks, is_shared))
    }

    /// Marks without a branch or an address that depends on a bit, so that the look-ups overlap.
    #[inline(always)]
    fn mark_inline(&self, ranks: &[u64], is_shared: bool) -> u64 {
        let pairs = self.pairs();
        let is_listing = self.next_listed.get().is_some();
        let mut found = 0;
        for ranks in ranks.chunks(64) {
            let mut unseen: u64 = mask(ranks.iter().map(|&rank| {
                let [one, other] = &pairs.words[(rank / 64) as usize];
                (one.load(Relaxed) | other.load(Relaxed)) >> (rank % 64) & 1 == 0
            }));
            let mut opened = 0;
            while let Some(index) = unseen.take_lowest() {
                let rank = ranks[index];
                let bit = 1 << (rank % 64);
                let (seen, next) = pairs.get((rank / 64) as usize);
                let before = set_bits(next, bit, is_shared);
                found += u64::from(before & bit == 0);
                // A word is listed by the thread that gives it the first state of the new layer.
                if is_listing {
                    opened |= u64::from(before & !seen.load(Relaxed) == 0) << index;
                }
            }
            if opened != 0 {
                self.next_listed.extend(ranks, opened);
            }
        }
        found
    }

    /// Makes the next layer the unseen ones of the `reached` ranks, in the words from `first` on,
    /// which no other thread writes. Returns how many those are. It lists no word.
    pub(super) fn mark_words(&self, first: usize, reached: &[u64]) -> u64 {
        let mut found = 0;
        for (word, reached) in (first..self.words.len()).zip(reached) {
            let (seen, next) = self.pairs().get(word);
            let seen = seen.load(Relaxed);
            next.store(seen | reached, Relaxed);
            found += u64::from((reached & !seen).count_ones());
        }
        found
    }

    /// Leaves the next layer without a list of its words.
    pub(super) fn give_up_list(&mut self) {
        *self.next_listed.len.get_mut() = self.next_listed.words.len() + 1;
    }

    /// Makes the layer that has been marked the newest.
    pub(super) fn finish_layer(&mut self) {
        self.seen = !self.seen;
        std::mem::swap(&mut self.listed, &mut self.next_listed);
        *self.next_listed.len.get_mut() = 0;
    }

    /// Calls `visit(word, bits)` for the frontier in this part of its scan.
    pub(super) fn visit_front(&self, part: Range<usize>, visit: &dyn Fn(usize, u64)) {
        let list = self.list(Scan::Frontier);
        for word in part.map(|index| list.map_or(index, |list| list[index].load(Relaxed))) {
            let (seen, older) = self.pairs().get(word);
            let front = seen.load(Relaxed) & !older.load(Relaxed);
            if front != 0 {
                visit(word, front);
            }
        }
    }
}

/// Sets `bits`, and returns the word as it was. A single thread avoids the atomic
/// instruction, which costs more than all the rest of marking.
#[inline(always)]
fn set_bits(word: &AtomicU64, bits: u64, is_shared: bool) -> u64 {
    if is_shared {
        return word.fetch_or(bits, Relaxed);
    }
    let before = word.load(Relaxed);
    word.store(before | bits, Relaxed);
    before
}

/// Writes the ranks of a word's `bits`, and some slack after them. Returns how many there are.
#[inline(always)]
fn write_ranks(word: usize, mut bits: u64, ranks: &mut [u64]) -> usize {
    let count = bits.count_ones() as usize;
    for slots in ranks[..64].as_chunks_mut::<UNROLLED_RANKS>().0 {
        for slot in slots {
            *slot = 64 * word as u64 + u64::from(bits.trailing_zeros());
            bits &= bits.wrapping_sub(1);
        }
        if bits == 0 {
            break;
        }
    }
    count
}
