use crate::Limit;
use crate::meter::Meter;
use crate::store::Id;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// States by their total estimate. Ties go to the one nearer the goal, then to the newer.
pub(super) struct OpenList {
    heap: BinaryHeap<Reverse<u128>>,
    /// A falling run of keys. A good heuristic mostly picks a child of the last state, and such a
    /// key passes through here without touching the heap.
    run: Vec<u128>,
}

impl OpenList {
    pub(super) fn new() -> Self {
        Self { heap: BinaryHeap::new(), run: Vec::new() }
    }

    #[inline]
    pub(super) fn push(
        &mut self,
        total: u64,
        estimate: u64,
        id: Id,
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        let key = u128::from(total) << 64
            | u128::from(estimate.min(u32::MAX.into())) << 32
            | u128::from(!id);
        let least = self.run.last().or(self.heap.peek().map(|Reverse(key)| key));
        if least.is_none_or(|&least| key < least) {
            return meter.push(&mut self.run, key);
        }
        if self.heap.len() == self.heap.capacity() {
            self.grow(meter)?;
        }
        self.heap.push(Reverse(key));
        Ok(())
    }

    #[cold]
    fn grow(&mut self, meter: &mut Meter<'_>) -> Result<(), Limit> {
        let len = self.heap.len();
        meter.charge((2 * len).max(256) * size_of::<u128>())?;
        self.heap.try_reserve_exact((2 * len).max(256) - len).map_err(|_| Limit::Memory)?;
        meter.release(len * size_of::<u128>());
        Ok(())
    }

    /// The best state, and its total.
    #[inline]
    pub(super) fn pop(&mut self) -> Option<(Id, u64)> {
        let key = match (self.run.last(), self.heap.peek()) {
            (Some(near), far) if far.is_none_or(|Reverse(far)| near <= far) => self.run.pop()?,
            _ => self.heap.pop()?.0,
        };
        Some((!(key as Id), (key >> 64) as u64))
    }
}
