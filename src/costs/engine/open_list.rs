//! The open states in order of f. Ties go to the lower h, which heads for the goal.

use super::NodeId;
use super::radix_heap::{RadixHeap, TIES};
use crate::costs::Cost;
use crate::costs::cost::has_radix_key;
use std::cmp::Ordering;
use std::collections::BinaryHeap;

/// Numbers go on a radix heap, and other costs on a binary one.
#[derive(Clone)]
pub(crate) struct OpenList<C> {
    pub(crate) radix: RadixHeap,
    /// The magnitude that has the tie digit 0, once the first estimate has set it.
    lowest_magnitude: Option<u32>,
    binary: BinaryHeap<Entry<C>>,
}

/// A logarithm of `h` with 8 steps to each doubling: a float's exponent and first three bits.
#[inline(always)]
fn magnitude(h: impl Cost) -> u32 {
    h.rough_value().to_bits() >> (f32::MANTISSA_DIGITS - 1 - 3)
}

/// The tie digit of the start's estimate. Estimates from twice it down to a 128th are told apart.
const FIRST_TIE: u32 = TIES - 8;

impl<C: Cost> OpenList<C> {
    #[inline]
    pub(crate) fn new() -> Self {
        Self { radix: RadixHeap::new(), lowest_magnitude: None, binary: BinaryHeap::new() }
    }

    pub(crate) fn clear(&mut self) {
        self.radix.clear();
        self.lowest_magnitude = None;
        self.binary.clear();
    }

    /// Where f overflows, a number goes last: no goal that costs less lies that way. Another type
    /// may have overflowed in a part that counts for little, so it goes by g, which is no more.
    #[inline(always)]
    pub(crate) fn push(&mut self, g: C, h: C, id: NodeId) {
        let f = g.checked_add(h);
        if const { !has_radix_key::<C>() } {
            return self.binary.push(Entry { f: f.unwrap_or(g), h, id });
        }
        let magnitude = magnitude(h);
        let lowest = *self.lowest_magnitude.get_or_insert(magnitude.saturating_sub(FIRST_TIE));
        let tie = magnitude.saturating_sub(lowest).min(TIES - 1);
        self.radix.push(f.map_or(u64::MAX, C::radix_key), tie as u8, id);
    }

    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<NodeId> {
        if const { has_radix_key::<C>() } {
            self.radix.pop()
        } else {
            self.binary.pop().map(|entry| entry.id)
        }
    }
}

/// The best entry is the greatest.
#[derive(Clone)]
struct Entry<C> {
    f: C,
    h: C,
    id: NodeId,
}

impl<C: Cost> Ord for Entry<C> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let by_cost = (other.f, other.h).partial_cmp(&(self.f, self.h));
        by_cost.unwrap_or(Ordering::Equal).then(self.id.cmp(&other.id))
    }
}

impl<C: Cost> PartialOrd for Entry<C> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<C: Cost> PartialEq for Entry<C> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<C: Cost> Eq for Entry<C> {}
