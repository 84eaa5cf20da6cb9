//! Memory as the operating system sees it: what it allows, what the process uses, and how much of
//! that a run has added. The [budget](super::budget) checks its own account against this.

mod cgroup;
pub(crate) mod gauge;
pub(crate) mod heap;
pub(crate) mod os;
mod ownership;
mod usage;
