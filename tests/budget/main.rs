//! Memory limits against the bytes that are really allocated, and panics among threads.

mod allocator;
mod measure;
mod spaces;

mod panics;
mod searches;
mod sweeps;
