//! The least cost from each state of a small, ranked space to some goals.

use crate::Error;
use crate::census::EngineChoice;
use crate::census::table::ByteTable;
use crate::census::table::layers::VisitLayer;
use crate::engine::bits::ones;
use crate::engine::budget::Budget;

type Layers<'a> = dyn Fn(&mut Budget<'_>, &mut VisitLayer<'_>) -> Result<(), Error> + 'a;

/// The greatest size of an entry, in bytes. A greater cost is capped, and stays a lower bound.
#[derive(Clone, Copy)]
pub(crate) enum Width {
    #[cfg(feature = "puzzles")]
    Byte = 1,
    /// As many bytes as the greatest cost has.
    Any = 8,
}

/// An entry for each rank. It is 0 for a state that reaches no goal.
pub(crate) struct CostTable {
    /// Byte `k` of every entry, lowest first, so that a wider entry is one more table.
    pub(super) digits: Vec<ByteTable>,
}

impl CostTable {
    /// Creates a table with an entry for each of `ranks`, and enters each of the `layers`.
    pub(super) fn fill(
        ranks: u64,
        width: Width,
        budget: &mut Budget<'_>,
        layers: &Layers<'_>,
    ) -> Result<Self, Error> {
        budget.require(u128::from(ranks) + EngineChoice::Bitmap { ranks }.bytes())?;
        budget.set_total(Some(ranks));
        let mut digits = vec![ByteTable::new(ranks, budget)?];
        layers(budget, &mut |layer, cost, budget| {
            let entry = cost.min(u64::MAX >> (64 - 8 * width as u32));
            while entry.checked_shr(8 * digits.len() as u32).is_some_and(|high| high != 0) {
                digits.push(ByteTable::new(ranks, budget)?);
            }
            layer.visit_front(budget, &|word, bits| {
                for (digits, digit) in digits.iter().zip(entry.to_le_bytes()) {
                    ones(bits).for_each(|bit| digits.set(64 * word + bit, digit));
                }
            })
        })?;
        digits.iter_mut().for_each(ByteTable::keep);
        Ok(Self { digits })
    }

    #[inline]
    pub(super) fn len(&self) -> u64 {
        self.digits[0].len() as u64
    }

    /// Returns the entry, or 0 for a rank that is out of range.
    #[inline]
    pub(crate) fn cost(&self, rank: u64) -> u64 {
        match &self.digits[..] {
            _ if rank >= self.len() => 0,
            [only] => only.entry(rank as usize).into(),
            all => all
                .iter()
                .rev()
                .fold(0, |high, digits| high << 8 | u64::from(digits.entry(rank as usize))),
        }
    }

    /// Writes the entry for each of `states`. All are fetched before any is read, so that their
    /// cache misses overlap.
    #[inline]
    pub(crate) fn cost_all<State>(
        &self,
        states: &[State],
        rank: impl Fn(&State) -> u64,
        costs: &mut [u64],
    ) {
        /// The entries that are fetched together. They fit the first-level cache.
        const RUN: usize = 64;
        for (states, costs) in states.chunks(RUN).zip(costs.chunks_mut(RUN)) {
            for (slot, state) in costs.iter_mut().zip(states) {
                *slot = rank(state);
                self.digits.iter().for_each(|digits| digits.prefetch(*slot as usize));
            }
            costs.iter_mut().for_each(|slot| *slot = self.cost(*slot));
        }
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.len() * self.digits.len() as u64
    }
}
