//! Known answers from every searcher, engine and table, which `.ci/platforms` asks for on other
//! processors. The tests use no dev-dependency, and are small enough to run unoptimised under
//! emulation.

mod spaces;

mod clock;
#[cfg(not(target_family = "wasm"))]
mod files;
mod ranks;
mod searches;
mod solver;
mod sweeps;
#[cfg(feature = "twisty")]
mod twisty;
