//! Tests whether states own the heap that their hashes show, or share it.
//!
//! A run whose states share their heap hardly makes the process grow. Nor does a run that fills
//! memory which the program has freed earlier, and that run must still keep to its limit. A clone
//! tells the two apart: a slice that the state owns has another address in the clone. Items that
//! are hashed one by one show no address, so nothing is proven about them.

use std::cell::Cell;
use std::hash::{Hash, Hasher};

/// The pointer, length and capacity of a collection, and what the allocator adds to its block.
pub(super) const BLOCK_BYTES: usize = 3 * size_of::<usize>() + 16;

/// The gauge never sees a state, so it asks the next estimate on its thread to take a sample.
#[derive(Clone, Copy)]
enum Sample {
    None,
    Asked { ticket: u64 },
    Taken { ticket: u64, estimated: usize, owned: usize },
}

thread_local! {
    static TICKETS: Cell<u64> = const { Cell::new(0) };
    static SAMPLE: Cell<Sample> = const { Cell::new(Sample::None) };
}

/// The samples of one run.
#[derive(Clone, Copy, Default)]
pub(super) struct Ownership {
    /// Tells this run's sample from that of a search inside one of its callbacks.
    ticket: u64,
    /// The next sample is asked for once this many bytes are reserved.
    due: u64,
    estimated: usize,
    owned: usize,
}

impl Ownership {
    /// Begins a run. Its states must not answer the request of an outer run.
    #[inline]
    pub(super) fn new() -> Self {
        SAMPLE.set(Sample::None);
        Self::default()
    }

    /// Returns the share of the estimates that the samples so far have shown to be owned.
    pub(super) fn proven_share(&mut self, reserved: u64) -> f64 {
        if let Sample::Taken { ticket, estimated, owned } = SAMPLE.get()
            && ticket == self.ticket
        {
            self.estimated = self.estimated.saturating_add(estimated);
            self.owned = self.owned.saturating_add(owned.min(estimated));
            SAMPLE.set(Sample::None);
        }
        if reserved >= self.due {
            (self.ticket, self.due) =
                (TICKETS.replace(TICKETS.get() + 1) + 1, reserved + reserved / 8);
            SAMPLE.set(Sample::Asked { ticket: self.ticket });
        }
        self.owned as f64 / self.estimated.max(1) as f64
    }
}

/// Takes a sample of `value`, whose heap is `estimated`, if a run has asked for one.
#[inline]
pub(super) fn sample_if_asked<T: Clone + Hash>(value: &T, estimated: usize) {
    if let Sample::Asked { ticket } = SAMPLE.get() {
        SAMPLE.set(Sample::Taken { ticket, estimated, owned: owned_bytes(value) });
    }
}

#[cold]
fn owned_bytes<T: Clone + Hash>(value: &T) -> usize {
    let start = std::ptr::from_ref(value).addr();
    let inline = start..start + size_of::<T>();
    let pairs = slices(value).into_iter().zip(slices(&value.clone()));
    let moved = pairs.filter(|(own, copy)| own.0 != copy.0 && !inline.contains(&own.0));
    moved.map(|((_, len), _)| len + BLOCK_BYTES).sum()
}

/// Lists the address and the length of each slice that `value` hashes. It is never inlined, so that
/// a number that is hashed from the stack has the same address each time.
#[inline(never)]
fn slices(value: &impl Hash) -> Vec<(usize, usize)> {
    struct Slices(Vec<(usize, usize)>);

    impl Hasher for Slices {
        fn write(&mut self, bytes: &[u8]) {
            self.0.push((bytes.as_ptr().addr(), bytes.len()));
        }

        fn finish(&self) -> u64 {
            0
        }
    }

    let mut slices = Slices(Vec::new());
    value.hash(&mut slices);
    slices.0
}

#[cfg(all(test, not(miri)))]
mod tests {
    use super::*;
    use crate::engine::system::heap::of_state;
    use std::rc::Rc;

    #[test]
    fn only_a_slice_that_a_clone_copies_is_owned() {
        let level = Rc::new(vec![0u8; 5000]);
        assert_eq!(owned_bytes(&(7, [0u8; 300], level.clone())), 0);
        assert_eq!(owned_bytes(&(level, "x".repeat(100))), 100 + BLOCK_BYTES);
        assert_eq!(owned_bytes(&vec![vec![0u32; 10]; 3]), 3 * (40 + BLOCK_BYTES));
        assert_eq!(owned_bytes(&Rc::new(vec![(1, 2); 100])), 0);
    }

    #[test]
    fn the_states_of_an_inner_run_prove_nothing_about_the_outer_one() {
        let (mut outer, state) = (Ownership::new(), vec![0u8; 100]);
        assert_eq!(outer.proven_share(100), 0.0);
        let mut inner = Ownership::new();
        of_state(&state);
        inner.proven_share(100);
        of_state(&state);
        assert_eq!((outer.proven_share(100), inner.proven_share(100)), (0.0, 1.0));
    }
}
