//! The result of a census.

use super::Engine;
use crate::Limit;
use std::time::Duration;

/// The layers that a [`Census`](crate::Census) finished.
///
/// The feature `serde` writes `counts`, `farthest`, `stopped_by`, `engine`, `peak_bytes` and `seconds`.
///
/// ```
/// use searchspace::{Census, Limit, Limits, from_fn};
///
/// let tree = from_fn(|&n: &u64| [2 * n, 2 * n + 1]);
/// let report = Census::new(&tree, [1]).limits(Limits::new().depth(3)).run();
/// assert_eq!(report.counts(), [1, 2, 4, 8]);
/// assert_eq!(report.stopped_by(), Some(Limit::Depth));
/// ```
#[derive(Clone, Debug)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct CensusReport<State> {
    pub(super) counts: Vec<u64>,
    pub(super) farthest: Vec<State>,
    pub(super) stopped_by: Option<Limit>,
    pub(super) engine: Engine,
    pub(super) peak_bytes: u64,
    #[cfg_attr(
        feature = "serde",
        serde(rename = "seconds", with = "crate::engine::serialize::seconds")
    )]
    pub(super) time: Duration,
}

impl<State> CensusReport<State> {
    /// Creates the report of a census that keeps no states.
    #[cfg(feature = "files")]
    pub(super) fn of_counts(
        counts: Vec<u64>,
        stopped_by: Option<Limit>,
        engine: Engine,
        stats: &crate::Stats,
    ) -> Self {
        let (peak_bytes, time) = (stats.peak_bytes, stats.time);
        Self { counts, stopped_by, engine, peak_bytes, time, farthest: Vec::new() }
    }

    pub(super) fn empty() -> Self {
        Self {
            counts: Vec::new(),
            farthest: Vec::new(),
            stopped_by: None,
            engine: Engine::Hashed,
            peak_bytes: 0,
            time: Duration::ZERO,
        }
    }

    /// Returns the number of states at depth 0, 1, 2 and so on. Each is exact, even after a stop.
    #[doc(alias = "layers", alias = "distance distribution")]
    pub fn counts(&self) -> &[u64] {
        &self.counts
    }

    /// Returns the sum of the counts.
    pub fn total(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// Returns the greatest depth, or `None` if the census was stopped or had no start.
    #[doc(alias = "eccentricity", alias = "Gods number")]
    pub fn max_depth(&self) -> Option<usize> {
        self.counts.len().checked_sub(1).filter(|_| self.is_complete())
    }

    /// Returns states at the greatest depth, in no particular order, if they were [asked
    /// for](crate::Census::keep_farthest) and the census is complete.
    pub fn farthest(&self) -> &[State] {
        &self.farthest
    }

    /// Returns whether every reachable state was counted.
    pub fn is_complete(&self) -> bool {
        self.stopped_by.is_none()
    }

    /// Returns the limit that stopped the census, if one did.
    pub fn stopped_by(&self) -> Option<Limit> {
        self.stopped_by
    }

    /// Returns the engine that ran last.
    pub fn engine(&self) -> Engine {
        self.engine
    }

    /// Returns the most memory that the census held, as the memory limit counts it.
    pub fn peak_bytes(&self) -> u64 {
        self.peak_bytes
    }

    /// Returns the time taken.
    pub fn time(&self) -> Duration {
        self.time
    }
}
