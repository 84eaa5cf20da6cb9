//! Memory limits against the bytes that are really allocated, and panics among threads.

mod allocator;
mod measure;
#[cfg(target_os = "linux")]
mod own_process;
mod spaces;

mod growing_patterns;
#[cfg(target_os = "linux")]
mod host;
mod large_puzzles;
mod panics;
mod plans;
#[cfg(target_os = "linux")]
mod processes;
mod searches;
mod sweeps;
