//! The searches for a space with a dominance rule.
//!
//! Such a space mostly falls into layers, as each move settles one more part of a plan. There the
//! beam that proves is faster than a best-first search, and needs far less memory. It notices when a
//! space is not of that kind, and gives up.

use super::attempts::Attempts;
use super::cores::{Borrowed, Cores, OrBlind};
use super::{Aim, guided};
use crate::search::plans::searcher::Purpose;
use crate::space::heuristic::Heuristic;
use crate::{AnytimeBeam, Dijkstra, Limits, Outcome, Problem, Report, SearchSpace, Searcher};
use std::time::Duration;

pub(super) const NAME: &str = "anytime-beam";

/// Finds a path for `aim`. The heuristic must be admissible.
pub(super) fn solve<S: SearchSpace, H: Heuristic<S>>(
    aim: Aim,
    heuristic: Option<&H>,
    cores: &impl Cores<S, H>,
    attempts: &mut Attempts<'_, '_, S>,
) -> Report<S::State, S::Move> {
    let purpose = if aim == Aim::Any { Purpose::FirstPath } else { Purpose::Proof };
    let report = attempts.run(NAME, &|it| cores.anytime_beam(beam(heuristic, purpose), it));
    match (report.outcome(), heuristic) {
        (Outcome::GaveUp(_), Some(heuristic)) => guided::shortest(heuristic, cores, attempts),
        // Unlike breadth-first search, it uses the rule.
        (Outcome::GaveUp(_), None) => attempts.run("dijkstra", &|it| Dijkstra::new().search(it)),
        _ => report,
    }
}

/// Looks for a cheaper path than the `best` so far, for up to `time`.
pub(super) fn improve<S: SearchSpace, H: Heuristic<S>>(
    heuristic: Option<&H>,
    cores: &impl Cores<S, H>,
    attempts: &mut Attempts<'_, '_, S>,
    best: &mut Report<S::State, S::Move>,
    time: Duration,
) {
    let Some(path) = best.path().filter(|path| !path.has_least_cost()) else { return };
    let narrow = |left: &mut Limits| {
        left.cost = left.cost.min(path.cost().unwrap_or(u64::MAX));
        left.time = Some(time);
    };
    let search = |it: &Problem<'_, S>| cores.anytime_beam(beam(heuristic, Purpose::Anytime), it);
    let report = attempts.run_within(NAME, &narrow, &search);
    if report.path().is_some() {
        *best = report;
    }
}

fn beam<H>(heuristic: Option<&H>, purpose: Purpose) -> AnytimeBeam<OrBlind<'_, H>> {
    AnytimeBeam::new(OrBlind(heuristic.map(Borrowed))).purpose(purpose)
}
