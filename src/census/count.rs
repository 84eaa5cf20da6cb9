//! The settings of a census. `run.rs` carries them out.

use super::select::census_bytes;
use super::{CensusReport, Engine};
use crate::SearchSpace;
use crate::engine::breadth_first::{Parallel, Sequential};
use crate::engine::budget::{Budget, RunOptions, run_option_methods};
use crate::engine::impl_debug;
use crate::engine::workers::{Workers, threads_method};
use crate::space::symmetry::all_canonical;
use std::fmt::Debug;

/// Counts the states at each depth from some starts. Moves may be one-way. On a space with a
/// [canonical form](SearchSpace::canonical_form) it counts classes.
///
/// On a [reversible](SearchSpace::is_reversible) space it holds only the last layers, so the memory
/// limit may never end the census of an endless one. Set a depth or a time.
///
/// ```
/// use searchspace::{Census, from_fn};
///
/// // A move flips one of four bits.
/// let cube = from_fn(|&bits: &u8| [bits ^ 1, bits ^ 2, bits ^ 4, bits ^ 8]);
/// let report = Census::new(&cube, [0]).keep_farthest(10).run();
/// assert_eq!(report.counts(), [1, 4, 6, 4, 1]);
/// assert_eq!(report.farthest(), [0b1111]);
/// ```
#[doc(alias = "Gods algorithm", alias = "growth function", alias = "diameter")]
pub struct Census<'a, S: SearchSpace> {
    pub(super) space: &'a S,
    pub(super) starts: Vec<S::State>,
    pub(super) farthest: usize,
    /// The function that runs the census. `threads` replaces it with one that needs `Sync`.
    sweep: fn(&Self) -> CensusReport<S::State>,
    pub(super) engine: Option<Engine>,
    threads: usize,
    pub(super) options: RunOptions<'a>,
}

impl<'a, S: SearchSpace> Census<'a, S> {
    /// Creates a census on the calling thread, with every one of `starts` at depth 0.
    pub fn new(space: &'a S, starts: impl IntoIterator<Item = S::State>) -> Self {
        Self {
            space,
            starts: all_canonical(space, starts),
            farthest: 0,
            sweep: |census| census.run_with(&Sequential::new()),
            engine: None,
            threads: 1,
            options: RunOptions::default(),
        }
    }

    run_option_methods!('a);
    threads_method!(S, |census| census.run_with(&Parallel(&Workers::new(census.threads))));

    /// Forces an engine. If the space does not allow it, the next simpler one runs: `Bitmap`, or
    /// else `Hashed`.
    #[must_use]
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine: Some(engine), ..self }
    }

    /// Keeps up to `max_states` of the states at the greatest depth. Which ones, and in what
    /// order, depends on the engine alone. Keeping thousands can take a second sweep, which
    /// counts towards the limits.
    #[must_use]
    #[doc(alias = "antipodes")]
    pub fn keep_farthest(self, max_states: usize) -> Self {
        Self { farthest: max_states, ..self }
    }

    /// Returns a lower bound on the memory that the census takes, where the number of states can be
    /// told beforehand: for the built-in puzzles, and for few of those whose signs repeat. With
    /// less, it counts the layers that fit. The dense engines take only their counts and some
    /// buffers on top.
    ///
    /// For a twisty puzzle it takes a while to find, and is `None` if that does not keep to the limits.
    pub fn bytes_needed(&self) -> Option<u128> {
        census_bytes(self.space, &self.starts, self.engine, &Budget::silent(&self.options.limits))
    }

    /// Takes the census.
    ///
    /// # Panics
    /// As [`Searcher::search`](crate::Searcher::search).
    pub fn run(&self) -> CensusReport<S::State> {
        (self.sweep)(self)
    }
}

impl<S: SearchSpace> Clone for Census<'_, S> {
    fn clone(&self) -> Self {
        Self { starts: self.starts.clone(), options: self.options.clone(), ..*self }
    }
}

impl_debug!([S: SearchSpace<State: Debug>] Census<'_, S>: starts, engine, threads, options);
