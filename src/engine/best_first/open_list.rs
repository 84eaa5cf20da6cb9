//! The open states in order of f. Ties go to the lower h, which heads for the goal.

use super::Cost;
use super::cost::has_radix_key;
use super::radix_heap::{RadixHeap, TIES, double};
use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::graph::StateId;
use std::cmp::Ordering;
use std::collections::BinaryHeap;

/// The open list. Numbers go on a radix heap, and other costs on a binary one.
#[derive(Clone)]
pub(crate) struct OpenList<C> {
    radix: RadixHeap,
    /// How estimates become tie digits, once the first estimate has set it. See [`tie_scale`].
    tie_scale: Option<u32>,
    binary: BinaryHeap<Entry<C>>,
}

/// Returns an entry's sort key, on the radix heap and on the binary one.
///
/// Where f overflows, a number goes last: no goal that costs less lies that way. Another type may
/// have overflowed in a part that counts for little, so it goes by g, which is no more.
#[inline(always)]
fn key<C: Cost>(g: C, h: C) -> (u64, C) {
    let f = g.checked_add(h);
    if const { has_radix_key::<C>() } {
        (f.map_or(u64::MAX, C::radix_key), C::ZERO)
    } else {
        (0, f.unwrap_or(g))
    }
}

/// Returns a logarithm of `h` with 8 steps to each doubling: a float's exponent and 3 bits.
#[inline(always)]
fn magnitude(h: impl Cost) -> u32 {
    h.rough_value().to_bits() >> (f32::MANTISSA_DIGITS - 1 - 3)
}

/// Returns the scale under which the estimates near the `first` get different tie digits.
///
/// An integer is shifted right by the scale, so that twice the first still fits a digit. From a
/// float's magnitude the scale is subtracted, so that estimates from twice the first down to a
/// 128th of it are told apart.
fn tie_scale<C: Cost>(first: C) -> u32 {
    match C::IS_ROUNDED {
        true => magnitude(first).saturating_sub(TIES - 8),
        false => (first.radix_key() | 1).ilog2().saturating_sub(TIES.ilog2() - 2),
    }
}

#[inline(always)]
fn tie_digit<C: Cost>(h: C, scale: u32) -> u8 {
    let digit = match C::IS_ROUNDED {
        true => magnitude(h).saturating_sub(scale).into(),
        false => h.radix_key() >> scale,
    };
    digit.min((TIES - 1).into()) as u8
}

impl<C: Cost> OpenList<C> {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self { radix: RadixHeap::new(), tie_scale: None, binary: BinaryHeap::new() }
    }

    pub(crate) fn clear(&mut self) {
        self.radix.clear();
        self.tie_scale = None;
        self.binary.clear();
    }

    /// Makes room for a push.
    #[inline(always)]
    pub(crate) fn make_room(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        if const { has_radix_key::<C>() } {
            if self.radix.is_full() {
                self.radix.grow(budget)?;
            }
        } else if self.binary.len() == self.binary.capacity() {
            double(&mut self.binary, budget)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, g: C, h: C, id: StateId) {
        let (radix_key, f) = key(g, h);
        if const { !has_radix_key::<C>() } {
            return self.binary.push(Entry { f, h, id });
        }
        let scale = *self.tie_scale.get_or_insert_with(|| tie_scale(h));
        self.radix.push(radix_key, tie_digit(h, scale), id);
    }

    /// Returns the id that is next unless a better one is pushed, if that is known, and else 0.
    #[inline(always)]
    pub(crate) fn likely_next(&self) -> StateId {
        self.radix.likely_next()
    }

    /// Returns whether the next entry is known to have the f of the last that was popped.
    #[inline(always)]
    pub(crate) fn has_tie(&self) -> bool {
        has_radix_key::<C>() && self.radix.has_tie()
    }

    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<StateId> {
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
    id: StateId,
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
