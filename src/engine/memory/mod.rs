//! Containers whose memory is reserved with the run's budget before it is taken.

mod deferred_drop;
mod segmented_vec;
mod zeroed;

pub(crate) use super::system::{heap, os};
pub(crate) use deferred_drop::DeferredDrop;
pub(crate) use segmented_vec::{SegmentedVec, StateId};
pub(crate) use zeroed::Zeroed;

use crate::Limit;

/// Asks the system whether it would give `bytes`, before a call that aborts if it does not.
pub(crate) fn probe(bytes: usize) -> Result<(), Limit> {
    /// The allocator has this much at hand, or nothing at all would work.
    const NEGLIGIBLE_BYTES: usize = 4 << 10;
    if bytes > NEGLIGIBLE_BYTES {
        let mut block = Vec::<u8>::new();
        block.try_reserve_exact(bytes).map_err(|_| Limit::Memory)?;
        // The compiler may leave out an allocation that nothing reads.
        std::hint::black_box(&mut block);
    }
    Ok(())
}
