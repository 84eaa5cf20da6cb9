//! Compares what a run allocates with its limit and with its own report.

use crate::allocator::peak_bytes;
use searchspace::Limits;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The allocator counts every thread, so each test takes this first, before any set-up.
pub fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn is_at_most_a_quarter_above(bytes: u64, other: u64) -> bool {
    bytes <= other + other / 4
}

/// Collects every breach, so that one failure shows them all.
pub struct Audit {
    breaches: Vec<String>,
}

impl Audit {
    pub fn run(checks: impl FnOnce(&mut Self)) {
        let mut audit = Self { breaches: Vec::new() };
        checks(&mut audit);
        assert!(audit.breaches.is_empty(), "\n{}", audit.breaches.join("\n"));
    }

    /// Runs `work` under a memory limit. It returns the peak that it reports.
    pub fn reported(&mut self, name: &str, limit: u64, work: impl FnOnce(Limits) -> u64) {
        let (reported, measured) = peak_bytes(|| work(Limits::new().memory(limit)));
        let is_close = is_at_most_a_quarter_above(reported, measured)
            && is_at_most_a_quarter_above(measured, reported);
        if !is_close || reported > limit {
            let breach = format!("{name}: limit {limit}, reported {reported}, measured {measured}");
            self.breaches.push(breach);
        }
    }

    /// For a build, which reports no peak: it must succeed with a quarter more than it really
    /// takes, and keep to any smaller limit. `build` returns whether it had enough memory.
    pub fn built(&mut self, name: &str, build: impl Fn(Limits) -> bool) {
        let (is_built, needed) = peak_bytes(|| build(Limits::new()));
        assert!(is_built, "{name}");
        for percent in [20, 50, 75, 125] {
            let limit = needed * percent / 100;
            let (is_built, measured) = peak_bytes(|| build(Limits::new().memory(limit)));
            if !is_at_most_a_quarter_above(measured, limit) || (limit > needed && !is_built) {
                self.breaches.push(format!(
                    "{name}: takes {needed}; limit {limit}, measured {measured}, built {is_built}"
                ));
            }
        }
    }
}
