//! What the benchmark programs share.

#![allow(dead_code, reason = "each program uses a part")]

#[path = "../../tests/budget/allocator.rs"]
pub mod allocator;
pub mod peers;
pub mod ranks;
pub mod timing;
