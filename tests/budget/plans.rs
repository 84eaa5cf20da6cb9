//! Searches for a best plan that run out of memory.

use crate::measure::{Audit, alone};
use crate::spaces::{Heavy, Number};
use searchspace::heuristic::Blind;
use searchspace::*;

/// A state is a depth and a number. Its layers grow threefold, and no plan ends. If it `has_cycles`,
/// the depth stays 0.
fn assert_limited<N: Number + Send + Sync>(has_cycles: bool) {
    let moves = |(depth, number): &(u32, N)| {
        let (depth, value) = (depth + u32::from(!has_cycles), number.value());
        let sums = (0..4).filter(move |_| depth < 24).map(move |step| 3 * value % (1 << 40) + step);
        sums.map(move |sum| ((depth, N::new(sum)), sum % 7))
    };
    let space = from_weighted_fn(moves).with_heap_bytes(|_| N::HEAP_BYTES);
    let problem = Problem::until(&space, [(0, N::new(0))], |_| false);
    let beam = AnytimeBeam::new(Blind);
    Audit::run(|audit| {
        for method in [&beam as &dyn Searcher<_>, &beam.threads(3)] {
            audit.reported(&method.to_string(), 1_500_000, |limits| {
                let report = method.search(&problem.clone().limits(limits));
                assert_eq!(report.outcome().to_string(), "stopped: the memory limit was reached");
                report.stats().peak_bytes()
            });
        }
    });
}

#[test]
fn a_beam_that_proves_keeps_to_the_limit() {
    let _turn = alone();
    for has_cycles in [false, true] {
        assert_limited::<u64>(has_cycles);
        assert_limited::<Heavy>(has_cycles);
    }
}
