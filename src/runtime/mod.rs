//! The support for every run: its budget, the clock, threads and memory.

pub(crate) mod alloc;
pub(crate) mod bits;
pub(crate) mod budget;
pub(crate) mod clock;
mod debug;
pub(crate) mod hasher;
pub(crate) mod heap;
mod helpers;
mod memory_gauge;
pub(crate) mod random;
pub(crate) mod system;
pub(crate) mod workers;

pub(crate) use debug::impl_debug;
