//! Passes over a vector that a limit can stop. One over a layer of ten million states takes up to
//! seconds, above all if it frees their heap.

use super::Budget;
use crate::Limit;

/// A pass notes its work each time that it has handled this many items.
const ITEMS_PER_TICK: usize = 1024;

impl Budget<'_> {
    /// Shows `visit` the items, a chunk at a time.
    #[inline]
    pub(crate) fn for_each_chunk<T>(
        &mut self,
        items: &[T],
        mut visit: impl FnMut(&[T]),
    ) -> Result<(), Limit> {
        items.chunks(ITEMS_PER_TICK).try_for_each(|chunk| {
            visit(chunk);
            self.tick(chunk.len())
        })
    }

    /// Appends `more`, for which `items` must have room. If it is stopped, some are lost.
    #[inline]
    pub(crate) fn extend<T>(
        &mut self,
        items: &mut Vec<T>,
        mut more: impl ExactSizeIterator<Item = T>,
    ) -> Result<(), Limit> {
        loop {
            items.extend(more.by_ref().take(ITEMS_PER_TICK));
            if more.len() == 0 {
                return Ok(());
            }
            self.tick(ITEMS_PER_TICK)?;
        }
    }

    /// Keeps the items that pass `keeps`. If it is stopped, it keeps the untested ones too.
    #[inline]
    pub(crate) fn retain<T>(
        &mut self,
        items: &mut Vec<T>,
        mut keeps: impl FnMut(&T) -> bool,
    ) -> Result<(), Limit> {
        let (mut result, mut count) = (Ok(()), 0);
        items.retain(|item| {
            count += 1;
            if count % ITEMS_PER_TICK == 0 {
                result = result.and_then(|()| self.tick(ITEMS_PER_TICK));
            }
            result.is_err() || keeps(item)
        });
        result
    }

    /// Drops the items from `len` on. If it is stopped, some of them are left.
    pub(crate) fn truncate<T>(&mut self, items: &mut Vec<T>, len: usize) -> Result<(), Limit> {
        while std::mem::needs_drop::<T>() && items.len() > len + ITEMS_PER_TICK {
            items.truncate(items.len() - ITEMS_PER_TICK);
            self.tick(ITEMS_PER_TICK)?;
        }
        items.truncate(len);
        Ok(())
    }
}
