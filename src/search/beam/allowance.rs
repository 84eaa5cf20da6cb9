//! A share of the memory, for a job that may run on another thread.

/// The memory that a job may take. A job cannot reach the budget, so it is counted afterwards.
#[derive(Clone, Copy, Default)]
pub(super) struct Allowance {
    bytes: usize,
    /// Whether something has been refused.
    pub(super) is_exceeded: bool,
}

impl Allowance {
    pub(super) fn new(bytes: usize) -> Self {
        Self { bytes, is_exceeded: false }
    }

    /// Appends an item that owns `heap_bytes`, if there is room.
    #[inline(always)]
    pub(super) fn push<T>(&mut self, items: &mut Vec<T>, item: T, heap_bytes: usize) {
        if (heap_bytes == 0 || self.take(heap_bytes, 0))
            && (items.len() < items.capacity() || self.grow(items))
        {
            items.push(item);
        }
    }

    /// Takes `bytes`, if that leaves `spare` more.
    fn take(&mut self, bytes: usize, spare: usize) -> bool {
        self.is_exceeded |= bytes.saturating_add(spare) > self.bytes;
        self.bytes = self.bytes.saturating_sub(bytes);
        !self.is_exceeded
    }

    #[cold]
    fn grow<T>(&mut self, items: &mut Vec<T>) -> bool {
        let more = items.len() / 2 + 16;
        // While a vector moves, the old one is held too.
        self.is_exceeded = !self.take(more * size_of::<T>(), size_of_val(&items[..]))
            || items.try_reserve_exact(more).is_err();
        !self.is_exceeded
    }
}
