//! The two bits that a sweep keeps for each position.

use super::index::{BitAddress, BlockIndex};
use super::kernel::Row;
use crate::Limit;
use crate::runtime::alloc::Zeroed;
use crate::runtime::budget::Budget;

pub(super) struct Seen {
    /// The states found so far.
    pub(super) now: Zeroed<Row>,
    /// The same without the newest layer. A step turns it into `now` with the next, and swaps them.
    pub(super) before: Zeroed<Row>,
}

impl Seen {
    pub(super) fn bytes(index: &BlockIndex) -> u128 {
        2 * index.words() * size_of::<u64>() as u128
    }

    pub(super) fn new(index: &BlockIndex, budget: &mut Budget<'_>) -> Result<Self, Limit> {
        let rows = u64::try_from(index.words() / 2).map_err(|_| Limit::Memory)?;
        Ok(Self { now: Zeroed::new(rows, budget)?, before: Zeroed::new(rows, budget)? })
    }

    /// Makes the roots the newest layer, and calls `added` once for each different one.
    pub(super) fn add_roots(
        &mut self,
        index: &BlockIndex,
        budget: &mut Budget<'_>,
        mut added: impl FnMut(BitAddress),
    ) -> Result<(), Limit> {
        for address in index.roots.iter().filter_map(|(mode, places)| index.address(*mode, places))
        {
            let word = &mut self.now[address.block * index.rows + address.row][address.bit / 64];
            let bit = 1 << (address.bit % 64);
            if std::mem::replace(word, *word | bit) & bit == 0 {
                added(address);
            }
            budget.tick(1)?;
        }
        Ok(())
    }

    pub(super) fn finish_layer(&mut self) {
        std::mem::swap(&mut self.now, &mut self.before);
    }

    /// The newest layer in a row, counted over all blocks.
    #[inline(always)]
    pub(super) fn newest(&self, row: usize) -> Row {
        [0, 1].map(|half| self.now[row][half] ^ self.before[row][half])
    }

    /// Calls `visit(word, bits)` for each half of a row that holds some of the newest layer.
    #[inline(always)]
    pub(super) fn visit_newest(&self, row: usize, visit: &dyn Fn(usize, u64)) {
        for (word, bits) in (2 * row..).zip(self.newest(row)) {
            if bits != 0 {
                visit(word, bits);
            }
        }
    }
}
