//! Wall time, and medians of it.

use std::time::Instant;

/// The result of `work`, and its seconds.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let started = Instant::now();
    (work(), started.elapsed().as_secs_f64())
}

/// The item with the median `key`.
pub fn median_by<T>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> f64) -> T {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort_by(|a, b| key(a).total_cmp(&key(b)));
    items.swap_remove(items.len() / 2)
}

/// The result of `work`, and the median seconds of this many runs.
pub fn median_timed<T>(runs: usize, mut work: impl FnMut() -> T) -> (T, f64) {
    median_by((0..runs).map(|_| timed(&mut work)), |run| run.1)
}
