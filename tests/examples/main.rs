//! The example programs, run as a user runs them.

mod boards;
mod program;

mod census;
mod compare;
mod console;
mod eight;
mod grid;
mod own_spaces;
mod pancake;
mod perestanovka;
mod pictures;
mod sliding;
mod solving;
mod tour;
#[cfg(feature = "twisty")]
mod twisty;
