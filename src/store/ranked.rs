use super::Batch;
use super::memory::prefetch;
use crate::Limit;
use crate::meter::Meter;
use fixedbitset::FixedBitSet;

const PAGE_BITS: u64 = 1 << 19;

/// One bit a rank, in pages that are allocated when first written.
pub(super) struct Ranked {
    pages: Vec<FixedBitSet>,
    page_bits: usize,
    missing_pages: usize,
}

#[inline]
fn split(rank: u64) -> (usize, usize) {
    ((rank / PAGE_BITS) as usize, (rank % PAGE_BITS) as usize)
}

impl Ranked {
    pub(super) fn new(count: u64, meter: &mut Meter<'_>) -> Result<Self, Limit> {
        let len = usize::try_from(count.div_ceil(PAGE_BITS)).map_err(|_| Limit::Memory)?;
        let mut pages = Vec::new();
        meter.grow(&mut pages, len)?;
        while pages.len() < len {
            pages.resize(len.min(pages.len() + 4096), FixedBitSet::new());
            meter.tick(pages.len())?;
        }
        Ok(Self { pages, page_bits: count.min(PAGE_BITS) as usize, missing_pages: len })
    }

    /// Allocates the pages that these ranks lie in.
    #[inline]
    pub(super) fn reserve(&mut self, ranks: &[u64], meter: &mut Meter<'_>) -> Result<(), Limit> {
        if self.missing_pages > 0 {
            for &rank in ranks {
                let page = &mut self.pages[split(rank).0];
                if page.is_empty() {
                    meter.charge(self.page_bits.div_ceil(8))?;
                    meter.tick(self.page_bits / 1024)?;
                    *page = FixedBitSet::with_capacity(self.page_bits);
                    self.missing_pages -= 1;
                    if self.missing_pages == 0 {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn warm(&self, ranks: &[u64]) {
        if self.pages.len() > 8 {
            for &rank in ranks {
                let (page, bit) = split(rank);
                self.pages[page].as_slice().get(bit / usize::BITS as usize).map(prefetch);
            }
        }
    }

    #[inline]
    pub(super) fn contains(&self, rank: u64) -> bool {
        let (page, bit) = split(rank);
        self.pages.get(page).is_some_and(|page| page.contains(bit))
    }

    /// Sets a bit in a reserved page, and returns whether it was clear.
    #[inline]
    pub(super) fn insert(&mut self, rank: u64) -> bool {
        let (page, bit) = split(rank);
        !self.pages[page].put(bit)
    }

    /// Sets the bits of a batch, and keeps the nodes whose bits were clear.
    #[inline]
    pub(super) fn admit<N>(&mut self, batch: &mut Batch<N>) {
        if let [page] = &mut self.pages[..] {
            let words = page.as_mut_slice();
            batch.retain(0, |rank, _| {
                let word = &mut words[rank as usize / usize::BITS as usize];
                let old = std::mem::replace(word, *word | 1 << (rank % u64::from(usize::BITS)));
                old != *word
            });
        } else {
            self.warm(&batch.keys);
            batch.retain(0, |rank, _| self.insert(rank));
        }
    }
}
