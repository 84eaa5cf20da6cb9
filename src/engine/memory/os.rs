//! Raw memory: hints to the processor and the kernel, what the system says of it, and allocations
//! that outlive their items.
#![allow(unsafe_code)]

use std::alloc::{Layout, dealloc};
use std::mem::ManuallyDrop;
use std::ops::Range;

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

/// The advice values of `madvise` on Linux. Not every C library's headers have the last two yet.
#[derive(Clone, Copy)]
enum Advice {
    HugePages = 14,
    Populate = 23,
    Collapse = 25,
}

const PAGE_BYTES: usize = 4 << 10;
const HUGE_PAGE_BYTES: usize = 2 << 20;

/// Gives `advice` on the whole pages of `page` bytes that lie within `addresses`.
fn advise(addresses: Range<usize>, page: usize, advice: Advice) {
    #[cfg(target_os = "linux")]
    {
        let start = addresses.start.next_multiple_of(page);
        let bytes = addresses.end.saturating_sub(start) / page * page;
        if bytes > 0 {
            // SAFETY: each advice leaves the contents and protection of any range as they are. A
            // failure only costs speed.
            unsafe { libc::madvise(std::ptr::without_provenance_mut(start), bytes, advice as i32) };
        }
    }
    #[cfg(not(target_os = "linux"))]
    let _ = (addresses, page, advice);
}

fn addresses<T>(items: &[T]) -> Range<usize> {
    let Range { start, end } = items.as_ptr_range();
    start.addr()..end.addr()
}

/// Asks for huge pages, which spare a large table most of its page faults and TLB misses. Pages
/// that `are_touched` already are moved into them.
pub(crate) fn prefer_huge_pages<T>(items: &mut [T], are_touched: bool) {
    prefer_huge_pages_at(addresses(items), are_touched);
}

/// Works like `prefer_huge_pages`, for memory that a library holds.
pub(crate) fn prefer_huge_pages_at(addresses: Range<usize>, are_touched: bool) {
    let advice = if are_touched { Advice::Collapse } else { Advice::HugePages };
    advise(addresses, HUGE_PAGE_BYTES, advice);
}

/// Maps the pages of the spare capacity in one call, which costs less than a fault for each.
pub(crate) fn populate<T>(items: &mut Vec<T>) {
    advise(addresses(items.spare_capacity_mut()), PAGE_BYTES, Advice::Populate);
}

/// Makes the allocator return its free memory to the system. glibc keeps what one thread has freed
/// for that thread alone.
pub(crate) fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches only memory that is free, under the allocator's own locks.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Returns the size of a page of memory.
pub(crate) fn page_bytes() -> u64 {
    #[cfg(unix)]
    // SAFETY: it only reads a setting.
    if let Ok(bytes) = u64::try_from(unsafe { libc::sysconf(libc::_SC_PAGESIZE) }) {
        return bytes;
    }
    PAGE_BYTES as u64
}

/// Returns the machine's memory in bytes, or `u64::MAX` if that is not known.
pub(crate) fn physical_memory() -> u64 {
    #[cfg(any(
        target_os = "linux",
        target_os = "android",
        target_os = "freebsd",
        target_vendor = "apple"
    ))]
    // SAFETY: it only reads a setting.
    if let Ok(pages) = u64::try_from(unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) }) {
        return pages.saturating_mul(page_bytes());
    }
    #[cfg(windows)]
    {
        #[link(name = "kernel32")]
        unsafe extern "system" {
            fn GlobalMemoryStatusEx(status: *mut [u64; 8]) -> i32;
        }
        // A `MEMORYSTATUSEX`, which begins with its own size. Its second word is the memory.
        let mut status = [64, 0, 0, 0, 0, 0, 0, 0];
        // SAFETY: the buffer has the size that it declares, and the structure's alignment.
        if unsafe { GlobalMemoryStatusEx(&mut status) } != 0 {
            return status[1];
        }
    }
    u64::MAX
}

/// Returns the lower of the limits of `ulimit -v` and `ulimit -d`, in bytes, or `u64::MAX`.
pub(crate) fn address_space_limit() -> u64 {
    #[cfg(any(target_os = "linux", target_os = "freebsd"))]
    {
        let [all, data] = [libc::RLIMIT_AS, libc::RLIMIT_DATA].map(|resource| {
            let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
            // SAFETY: it writes only to `limit`, and not at all if it fails.
            unsafe { libc::getrlimit(resource, &mut limit) };
            limit.rlim_cur
        });
        #[allow(clippy::unnecessary_cast, reason = "the type differs between systems")]
        if all.min(data) != libc::RLIM_INFINITY {
            return all.min(data) as u64;
        }
    }
    u64::MAX
}

/// Returns how many pages this thread has touched for the first time, or 0 if that is not known.
pub(crate) fn page_faults() -> u64 {
    #[cfg(target_os = "linux")]
    {
        // SAFETY: the structure holds only numbers, for which zero is valid.
        let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
        // SAFETY: it writes only to `usage`.
        if unsafe { libc::getrusage(libc::RUSAGE_THREAD, &mut usage) } == 0 {
            return usage.ru_minflt as u64;
        }
    }
    0
}

/// The allocation of a vector whose items are gone. It no longer borrows what they did.
pub(crate) struct RawAllocation(*mut u8, Layout);

impl<T> From<Vec<T>> for RawAllocation {
    fn from(mut items: Vec<T>) -> Self {
        items.clear();
        let layout = Layout::array::<T>(items.capacity()).expect("the vector has this layout");
        Self(ManuallyDrop::new(items).as_mut_ptr().cast(), layout)
    }
}

// SAFETY: it is the sole owner of plain memory, which the global allocator frees on any thread.
unsafe impl Send for RawAllocation {}

impl Drop for RawAllocation {
    fn drop(&mut self) {
        if self.1.size() > 0 {
            // SAFETY: a vector with bytes of capacity has them from the global allocator, with
            // this layout, and the vector itself is never dropped.
            unsafe { dealloc(self.0, self.1) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hints_leave_memory_as_it_is() {
        // Lengths on both sides of one and two huge pages, from an address that is not aligned.
        for len in [0, 1, (1 << 18) - 1, 1 << 18, (1 << 19) + 3, 1 << 20] {
            let mut words: Vec<u64> = (0..len).collect();
            for are_touched in [false, true] {
                prefer_huge_pages(&mut words[len.min(1) as usize..], are_touched);
            }
            prefetch(words.as_ptr_range().end);
            prefetch(std::ptr::null::<u8>());
            words.reserve(1 << 12);
            populate(&mut words);
            assert!(words.into_iter().eq(0..len));
        }
    }

    #[test]
    fn a_raw_allocation_drops_its_items_at_once_and_is_freed_anywhere() {
        let shared = std::rc::Rc::new(());
        let allocations: [RawAllocation; 4] = [
            vec![shared.clone(); 100].into(),
            Vec::<u128>::with_capacity(7).into(),
            Vec::<u8>::new().into(),
            vec![(); 5].into(),
        ];
        assert_eq!(std::rc::Rc::strong_count(&shared), 1);
        std::thread::spawn(move || drop(allocations)).join().unwrap();
    }
}
