//! Raw memory: hints to the processor and the kernel, what the system says of it, and allocations
//! that outlive their items. Under Miri the system is asked nothing.
#![allow(unsafe_code)]

use std::alloc::{Layout, dealloc};
use std::cell::Cell;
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

/// The smallest page of any system.
pub(super) const PAGE_BYTES: usize = 4 << 10;
/// A huge page, on a system with pages of 4 KiB.
pub(super) const HUGE_PAGE_BYTES: usize = 2 << 20;

/// Gives `advice` on the whole pages of `page` bytes that lie within `addresses`.
fn advise(addresses: Range<usize>, page: usize, advice: Advice) {
    #[cfg(all(target_os = "linux", not(miri)))]
    {
        let start = addresses.start.next_multiple_of(page);
        let bytes = addresses.end.saturating_sub(start) / page * page;
        if bytes > 0 {
            // SAFETY: each advice leaves the contents and protection of any range as they are. A
            // failure only costs speed.
            unsafe { libc::madvise(std::ptr::without_provenance_mut(start), bytes, advice as i32) };
        }
    }
    #[cfg(not(all(target_os = "linux", not(miri))))]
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

/// Asks for huge pages for a range of memory that a library holds.
pub(crate) fn prefer_huge_pages_at(addresses: Range<usize>, are_touched: bool) {
    let advice = if are_touched { Advice::Collapse } else { Advice::HugePages };
    advise(addresses, HUGE_PAGE_BYTES, advice);
}

/// Maps the pages of the spare capacity in one call, which costs less than a fault for each.
pub(crate) fn populate<T>(items: &mut Vec<T>) {
    advise(addresses(items.spare_capacity_mut()), PAGE_BYTES, Advice::Populate);
}

/// Returns the machine's memory in bytes, or `u64::MAX` if that is not known.
pub(crate) fn physical_memory() -> u64 {
    #[cfg(all(
        not(miri),
        any(
            target_os = "linux",
            target_os = "android",
            target_os = "freebsd",
            target_vendor = "apple"
        )
    ))]
    if let [Ok(pages), Ok(page_bytes)] = [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE]
        // SAFETY: it only reads a setting.
        .map(|name| u64::try_from(unsafe { libc::sysconf(name) }))
    {
        return pages.saturating_mul(page_bytes);
    }
    #[cfg(all(windows, not(miri)))]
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

/// The limits that `ulimit` sets, in bytes. `u64::MAX` stands for none.
pub(crate) struct Ulimits {
    /// `ulimit -v`.
    pub(crate) address_space: u64,
    /// `ulimit -d`. Only on Linux does it cover what an allocator maps.
    pub(crate) data: u64,
}

impl Ulimits {
    pub(crate) fn now() -> Self {
        #[cfg(all(any(target_os = "linux", target_os = "freebsd"), not(miri)))]
        {
            let [address_space, data] = [libc::RLIMIT_AS, libc::RLIMIT_DATA].map(|resource| {
                let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
                // SAFETY: it writes only to `limit`, and not at all if it fails.
                unsafe { libc::getrlimit(resource, &mut limit) };
                #[allow(clippy::unnecessary_cast, reason = "the type differs between systems")]
                if limit.rlim_cur == libc::RLIM_INFINITY { u64::MAX } else { limit.rlim_cur as u64 }
            });
            Self { address_space, data: if cfg!(target_os = "linux") { data } else { u64::MAX } }
        }
        #[cfg(not(all(any(target_os = "linux", target_os = "freebsd"), not(miri))))]
        Self { address_space: u64::MAX, data: u64::MAX }
    }
}

thread_local! {
    static FAULTS_OF_HELPERS: Cell<u64> = const { Cell::new(0) };
}

/// Counts the page faults of a helper's finished task as this thread's.
pub(crate) fn adopt_page_faults(faults: u64) {
    FAULTS_OF_HELPERS.set(FAULTS_OF_HELPERS.get() + faults);
}

/// Returns the page faults of this thread and its helpers, or 0 if they are not known.
pub(crate) fn own_page_faults() -> u64 {
    page_faults(true) + FAULTS_OF_HELPERS.get()
}

/// Returns the page faults of the whole process, or 0 if they are not known.
pub(super) fn all_page_faults() -> u64 {
    page_faults(false)
}

fn page_faults(is_for_thread: bool) -> u64 {
    #[cfg(all(target_os = "linux", not(miri)))]
    {
        let who = if is_for_thread { libc::RUSAGE_THREAD } else { libc::RUSAGE_SELF };
        // SAFETY: the structure holds only numbers, for which zero is valid.
        let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
        // SAFETY: it writes only to `usage`.
        if unsafe { libc::getrusage(who, &mut usage) } == 0 {
            return usage.ru_minflt as u64;
        }
    }
    let _ = is_for_thread;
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
