//! Memory limits against the bytes that are really allocated, and panics among threads.

mod allocator;
mod measure;
mod spaces;

mod growing_patterns;
mod panics;
#[cfg(target_os = "linux")]
mod processes;
mod searches;
mod sweeps;
