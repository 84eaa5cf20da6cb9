//! The visited set of a space with a ranking: one bit a rank, in pages.
//!
//! A page that holds few ranks is a sorted list of them, as in Roaring bitmaps, so a small orbit
//! that is scattered over many ranks costs bytes a state and not a page.

use crate::Limit;
use crate::engine::bits::{mask, ones, with_bit_instructions};
use crate::engine::budget::Budget;
use crate::engine::graph::Batch;
use crate::engine::memory::os::{prefer_huge_pages, prefetch};
use crate::engine::memory::{DeferredDrop, probe};
use fixedbitset::FixedBitSet;

/// The base-2 logarithm of the bits in a page, which makes it 64 KiB.
const PAGE_SHIFT: u32 = 19;
/// The base-2 logarithm of the bits in a page of a set that will need every page: 16 MiB.
const LARGE_PAGE_SHIFT: u32 = 27;
/// The most ranks in a list. Its page then costs 256 bytes a state, and an insertion moves 1 KiB.
const MAX_LISTED: usize = 256;
/// A set of more ranks than this does not fit the nearer caches.
const CACHED_RANKS: u64 = 1 << 22;
/// The bits in a word.
const WORD: usize = usize::BITS as usize;

#[derive(Clone)]
enum Page {
    Listed(Vec<u32>),
    Bits(FixedBitSet),
}

pub(super) struct RankSet {
    pages: Vec<Page>,
    count: u64,
    shift: u32,
    max_listed: usize,
    page_bytes: usize,
    deferred_drop: DeferredDrop,
}

/// Sets a bit, and returns whether it was clear.
#[inline(always)]
fn set_bit(words: &mut [usize], bit: usize) -> bool {
    let word = &mut words[bit / WORD];
    std::mem::replace(word, *word | 1 << (bit % WORD)) >> (bit % WORD) & 1 == 0
}

impl Drop for RankSet {
    fn drop(&mut self) {
        self.deferred_drop.drop_in_background(|| std::mem::take(&mut self.pages));
    }
}

impl RankSet {
    /// Creates a set of ranks below `count`. It `is_dense` if it will hold a fair share of them.
    pub(super) fn new(count: u64, is_dense: bool, budget: &mut Budget<'_>) -> Result<Self, Limit> {
        let shift = if is_dense { LARGE_PAGE_SHIFT } else { PAGE_SHIFT };
        let len = usize::try_from(count.div_ceil(1 << shift)).map_err(|_| Limit::Memory)?;
        let mut pages = Vec::new();
        budget.grow(&mut pages, len)?;
        while pages.len() < len {
            // In steps, between which the limits are checked.
            pages.resize(len.min(pages.len() + 4096), Page::Listed(Vec::new()));
            budget.tick(pages.len())?;
        }
        let max_listed = if is_dense || len == 1 { 0 } else { MAX_LISTED };
        let deferred_drop = DeferredDrop::default();
        Ok(Self { pages, count, shift, max_listed, page_bytes: 0, deferred_drop })
    }

    /// Returns the memory that is reserved for it.
    pub(super) fn bytes(&self) -> usize {
        let page_bytes = |page: &Page| match page {
            Page::Listed(listed) => listed.capacity() * size_of::<u32>(),
            Page::Bits(bits) => bits.len().div_ceil(8),
        };
        self.pages.iter().map(|page| size_of::<Page>() + page_bytes(page)).sum()
    }

    #[inline(always)]
    fn split(&self, rank: u64) -> (usize, usize) {
        ((rank >> self.shift) as usize, (rank & ((1 << self.shift) - 1)) as usize)
    }

    #[inline]
    pub(super) fn prefetch_all(&self, ranks: &[u64]) {
        if self.count <= CACHED_RANKS {
            return;
        }
        if let [Page::Bits(bits)] = &self.pages[..] {
            let words = bits.as_slice().as_ptr();
            ranks.iter().for_each(|&rank| prefetch(words.wrapping_add(rank as usize / WORD)));
        } else {
            for &rank in ranks {
                let (page, bit) = self.split(rank);
                if let Page::Bits(bits) = &self.pages[page] {
                    prefetch(bits.as_slice().as_ptr().wrapping_add(bit / WORD));
                }
            }
        }
    }

    #[inline]
    pub(super) fn contains(&self, rank: u64) -> bool {
        let (page, bit) = self.split(rank);
        match self.pages.get(page) {
            Some(Page::Bits(bits)) => bits.contains(bit),
            Some(Page::Listed(listed)) => listed.binary_search(&(bit as u32)).is_ok(),
            None => false,
        }
    }

    /// Returns the index of the first of `ranks` that is in the set, where there seldom is one.
    #[inline]
    pub(super) fn first_known(&self, ranks: &[u64]) -> Option<usize> {
        self.prefetch_all(ranks);
        let [Page::Bits(bits)] = &self.pages[..] else {
            return ranks.iter().position(|&rank| self.contains(rank));
        };
        let words = bits.as_slice();
        ranks.iter().position(|&rank| {
            words
                .get(rank as usize / WORD)
                .is_some_and(|word| word >> (rank as usize % WORD) & 1 == 1)
        })
    }

    /// Adds a rank, and returns whether it is new.
    #[inline]
    pub(super) fn insert(&mut self, rank: u64, budget: &mut Budget<'_>) -> Result<bool, Limit> {
        let (page, bit) = self.split(rank);
        match &mut self.pages[page] {
            Page::Bits(bits) => Ok(!bits.put(bit)),
            Page::Listed(_) => self.insert_listed(page, bit, budget),
        }
    }

    #[cold]
    fn insert_listed(
        &mut self,
        page: usize,
        bit: usize,
        budget: &mut Budget<'_>,
    ) -> Result<bool, Limit> {
        let Page::Listed(listed) = &mut self.pages[page] else { return Ok(false) };
        let Err(place) = listed.binary_search(&(bit as u32)) else { return Ok(false) };
        if listed.len() < self.max_listed {
            budget.reserve(listed)?;
            listed.insert(place, bit as u32);
            return Ok(true);
        }
        let len = (self.count - ((page as u64) << self.shift)).min(1 << self.shift) as usize;
        let bytes = len.div_ceil(8);
        budget.reserve_bytes(bytes)?;
        // Clearing a kilobit takes about as long as storing a state.
        budget.tick(len / 1024)?;
        // `FixedBitSet` aborts if it is refused, and rounds up to whole vectors.
        probe(bytes.next_multiple_of(64))?;
        let mut bits = FixedBitSet::with_capacity(len);
        prefer_huge_pages(bits.as_mut_slice(), true);
        listed.iter().for_each(|&bit| bits.insert(bit as usize));
        bits.insert(bit);
        budget.release(listed.capacity() * size_of::<u32>());
        self.pages[page] = Page::Bits(bits);
        self.page_bytes += bytes;
        self.deferred_drop.note(self.page_bytes, budget);
        Ok(true)
    }

    pub(super) fn insert_all(
        &mut self,
        ranks: &[u64],
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        self.prefetch_all(ranks);
        ranks.iter().try_for_each(|&rank| self.insert(rank, budget).map(drop))
    }

    /// Drops the nodes of a batch, from `from` on, whose bits are set.
    #[inline]
    pub(super) fn remove_known<N: Clone>(&self, batch: &mut Batch<N>, from: usize) {
        self.prefetch_all(&batch.keys[from..]);
        if let [Page::Bits(bits)] = &self.pages[..] {
            let words = bits.as_slice();
            batch.retain(from, |rank, _| {
                words[rank as usize / WORD] >> (rank as usize % WORD) & 1 == 0
            });
        } else {
            batch.retain(from, |rank, _| !self.contains(rank));
        }
    }

    /// Sets the bits of a batch, and keeps the nodes whose bits were clear.
    #[inline]
    pub(super) fn insert_batch<N: Clone>(
        &mut self,
        batch: &mut Batch<N>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        self.prefetch_all(&batch.keys);
        let mut result = Ok(());
        if let [Page::Bits(bits)] = &mut self.pages[..] {
            let words = bits.as_mut_slice();
            if size_of::<N>() <= 8 && !std::mem::needs_drop::<N>() && self.count <= CACHED_RANKS {
                with_bit_instructions!({
                    let words = &mut *words;
                    batch.retain_in_one_pass(
                        #[inline(always)]
                        |rank| set_bit(words, rank as usize),
                    )
                });
            } else {
                batch.retain(0, |rank, _| set_bit(words, rank as usize));
            }
        } else {
            batch.retain(0, |rank, _| {
                self.insert(rank, budget).map_err(|limit| result = Err(limit)) == Ok(true)
            });
        }
        result
    }

    /// Divides the bits into about `pieces` pieces, among `groups` threads. `None` if the pages are
    /// more than that.
    pub(super) fn groups(&mut self, groups: usize, pieces: usize) -> Option<Vec<RankGroup<'_>>> {
        // A piece is a whole number of cache lines, so that no two threads write to one.
        const LINE_SHIFT: u32 = 9;
        let shift = (self.count / pieces as u64).max(1).ilog2().clamp(LINE_SHIFT, self.shift);
        if self.pages.len() > pieces {
            return None;
        }
        let len = self.count.div_ceil(1 << shift) as usize;
        let no_pieces = || std::iter::repeat_with(Default::default).take(len).collect();
        let mut dealt: Vec<_> =
            (0..groups).map(|_| RankGroup { pieces: no_pieces(), shift }).collect();
        for (page, first) in self.pages.iter_mut().zip((0..).step_by(1 << (self.shift - shift))) {
            if let Page::Bits(bits) = page {
                for (piece, index) in
                    bits.as_mut_slice().chunks_mut((1 << shift) / WORD).zip(first..len)
                {
                    dealt[index % groups].pieces[index] = piece;
                }
            }
        }
        Some(dealt)
    }

    /// Returns whether some page is a list, and so in no group.
    pub(super) fn has_lists(&self) -> bool {
        self.pages.iter().any(|page| matches!(page, Page::Listed(_)))
    }
}

/// Some of the bits, for one thread to set.
pub(super) struct RankGroup<'a> {
    /// Those of other groups are empty.
    pieces: Vec<&'a mut [usize]>,
    shift: u32,
}

impl RankGroup<'_> {
    #[inline(always)]
    fn split(&self, rank: u64) -> (usize, usize) {
        ((rank >> self.shift) as usize, (rank & ((1 << self.shift) - 1)) as usize)
    }

    /// Prefetches those of up to 64 ranks that belong here, and returns a bit for each.
    #[inline]
    pub(super) fn prefetch_own(&self, ranks: &[u64]) -> u64 {
        let own = mask(ranks.iter().map(|&rank| !self.pieces[self.split(rank).0].is_empty()));
        for (piece, bit) in ones(own).map(|index| self.split(ranks[index])) {
            prefetch(self.pieces[piece].as_ptr().wrapping_add(bit / WORD));
        }
        own
    }

    /// Adds a rank that belongs here, and returns whether it is new.
    #[inline]
    pub(super) fn insert(&mut self, rank: u64) -> bool {
        let (piece, bit) = self.split(rank);
        set_bit(self.pieces[piece], bit)
    }
}
