//! Hints to the processor and the kernel. None of them changes what memory holds.
#![allow(unsafe_code)]

use crate::Limit;
use crate::meter::Meter;
use bytemuck::Zeroable;

/// Starts to load the cache line that holds `value`, which may be any address at all.
#[inline(always)]
pub(crate) fn prefetch<T>(value: *const T) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
    // SAFETY: SSE is enabled, and a prefetch neither faults nor changes memory.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(value.cast());
    }
    #[cfg(not(all(target_arch = "x86_64", target_feature = "sse")))]
    let _ = value;
}

/// Asks for huge pages, which spare a large table most of its page faults and TLB misses. Pages
/// that `are_touched` already are moved into them.
pub(crate) fn prefer_huge_pages<T>(items: &mut [T], are_touched: bool) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        // Not every C library's headers have this yet.
        const MADV_COLLAPSE: i32 = 25;
        let advice = if are_touched { MADV_COLLAPSE } else { libc::MADV_HUGEPAGE };
        let (len, start) = (size_of_val(items), items.as_mut_ptr().cast::<u8>());
        let skipped = start.align_offset(HUGE_PAGE);
        let bytes = len.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if bytes > 0 {
            // SAFETY: the range lies within the slice, and either advice leaves its contents and
            // protection as they are. A failure only means ordinary pages.
            unsafe { libc::madvise(start.add(skipped).cast(), bytes, advice) };
        }
    }
    #[cfg(not(target_os = "linux"))]
    let _ = (items, are_touched);
}

/// A table of zeros, whose pages cost nothing until they are touched.
pub(crate) fn zeroed<T: Zeroable>(len: u64, meter: &mut Meter<'_>) -> Result<Vec<T>, Limit> {
    let len = usize::try_from(len).map_err(|_| Limit::Memory)?;
    meter.charge(len.saturating_mul(size_of::<T>()))?;
    let mut items = bytemuck::allocation::try_zeroed_vec(len).map_err(|()| Limit::Memory)?;
    prefer_huge_pages(&mut items, false);
    Ok(items)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Limits;

    #[test]
    fn hints_leave_memory_as_it_is() {
        // Lengths on both sides of one and two huge pages, from an address that is not aligned.
        for len in [0, 1, (1 << 18) - 1, 1 << 18, (1 << 19) + 3, 1 << 20] {
            let mut words: Vec<u64> = zeroed(len, &mut Meter::silent(&Limits::new())).unwrap();
            assert!(words.len() as u64 == len && words.iter().all(|&word| word == 0));
            words.iter_mut().zip(0..).for_each(|(word, index)| *word = index);
            for are_touched in [false, true] {
                prefer_huge_pages(&mut words[len.min(1) as usize..], are_touched);
            }
            prefetch(words.as_ptr_range().end);
            prefetch(std::ptr::null::<u8>());
            assert!(words.into_iter().eq(0..len));
        }
    }
}
