//! Picking states from a dense sweep's frontier, the same ones on any number of threads.

use crate::Limit;
use crate::engine::bits::ones;
use crate::engine::budget::Budget;
use crate::engine::interface::sweep::DenseSweep;
use std::collections::BinaryHeap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

/// Returns the lowest positions in the newest layer, in rising order: up to `wanted` of them.
pub(super) fn lowest_positions(
    sweep: &dyn DenseSweep,
    wanted: usize,
    budget: &mut Budget<'_>,
) -> Result<Vec<u64>, Limit> {
    budget.scope(|budget| {
        let mut positions = Vec::new();
        budget.grow(&mut positions, sweep.front().min(wanted as u64) as usize)?;
        let shared = Mutex::new(BinaryHeap::from(positions));
        // Once the heap is full, this is its highest position. Words past it are skipped without a lock.
        let ceiling = AtomicU64::new(u64::MAX);
        sweep.visit_front(budget, &|word, bits| {
            let first = 64 * word as u64;
            if first > ceiling.load(Relaxed) {
                return;
            }
            let mut lowest = shared.lock().unwrap_or_else(PoisonError::into_inner);
            for position in ones(bits).map(|bit| first + bit as u64) {
                if lowest.len() < wanted {
                    lowest.push(position);
                } else if let Some(mut highest) = lowest.peek_mut().filter(|top| **top > position) {
                    *highest = position;
                }
            }
            if let Some(&highest) = lowest.peek().filter(|_| lowest.len() == wanted) {
                ceiling.store(highest, Relaxed);
            }
        })?;
        let mut positions = shared.into_inner().unwrap_or_else(PoisonError::into_inner).into_vec();
        positions.sort_unstable();
        Ok(positions)
    })
}
