//! Anytime A*: its paths, its bounds, and what it keeps when a limit strikes.

use crate::common::{Case, Dice, Digraph, costs, seeded};
use crate::depth_limits::{least_cost_within, short_cuts};
use crate::judge::{Promise, Truth};
use proptest::prelude::*;
use searchspace::heuristic::{Admissible, Heuristic};
use searchspace::*;

type Guide<'a> = &'a dyn Heuristic<Digraph>;
/// Each path's cost, and its lower bound.
type Improvements = Vec<(u64, Option<u64>)>;

fn search(guide: Guide<'_>, problem: &Problem<'_, Digraph>) -> (Report<u32, usize>, Improvements) {
    let mut seen = Vec::new();
    let report = AnytimeAStar::new(guide).search_with(problem, |path, bound| {
        assert_eq!(path.replay(problem.space()), Ok(()));
        seen.push((path.cost().unwrap(), bound));
    });
    assert!(seen.is_sorted_by(|a, b| a.0 > b.0 && a.1 <= b.1), "{seen:?}");
    assert_eq!(report.path().and_then(Path::cost), seen.last().map(|last| last.0));
    (report, seen)
}

fn dense_graphs() -> impl Strategy<Value = Case> {
    let case =
        |seed| Case { graph: Digraph::random(60, 200, seed), starts: vec![0, 1], goals: vec![59] };
    any::<u64>().prop_map(case)
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn every_bound_is_true_and_a_finished_run_is_cheapest(
        case in prop_oneof![short_cuts(), crate::common::cases(0..9u64), dense_graphs()],
        most in prop_oneof![3 => Just(u64::MAX), 1 => 0..25u64],
        depth in prop_oneof![3 => Just(usize::MAX), 1 => 0..9usize],
        expanded in 0..40u64,
    ) {
        let (graph, starts, goals) = (&case.graph, &case.starts, &case.goals);
        let left = costs(&graph.reversed(), goals);
        // Far from consistent.
        let low = Admissible(|at: &u32| left.get(at).map_or(9, |&left| left as u64 * u64::from(at % 4) / 3));
        let high = |at: &u32| u64::from(at % 4) * 9;
        let truth = Truth::new(graph, starts, goals);
        let least = least_cost_within(&case, depth.min(99)).filter(|&least| least <= most);
        let limits = Limits::new().cost(most).depth(depth);
        let problem = Problem::many(graph, starts.clone(), goals.clone()).limits(limits.clone());

        let (report, seen) = search(&low, &problem);
        truth.check_claims("admissible", &report);
        prop_assert_eq!(report.path().and_then(Path::cost), least);
        if depth == usize::MAX && (least.is_some() || most == u64::MAX) {
            truth.check("admissible", Promise::LeastCost, &report);
        }
        let is_true = |bound: Option<u64>| bound.is_some() && bound.map(u128::from) <= truth.least_cost;
        prop_assert!(seen.iter().all(|&(_, bound)| is_true(bound)), "{:?}", seen);

        let (report, claims) = search(&high, &problem);
        truth.check_claims("too high", &report);
        prop_assert_eq!(report.path().is_some(), least.is_some());
        prop_assert!(claims.iter().all(|(_, bound)| bound.is_none()));

        let (report, early) = search(&low, &problem.limits(limits.expanded(expanded)));
        truth.check_claims("stopped", &report);
        prop_assert!(seen.starts_with(&early) && report.stats().expanded() <= expanded);
    }
}

const SIDE: u32 = 60;

/// Cells with uneven costs, and walls whose doors are at opposite ends.
fn rooms() -> Digraph {
    let (mut dice, len) = (Dice(3), SIDE * SIDE);
    let is_open = |to: u32| to % 20 != 10 || to / SIDE == (to % SIDE / 20 % 2) * (SIDE - 1);
    let across = (1..len).filter(|cell| cell % SIDE > 0).map(|cell| (cell - 1, cell));
    let pairs = across.chain((SIDE..len).map(|cell| (cell - SIDE, cell)));
    let edges = pairs.flat_map(|(a, b)| [(a, b), (b, a)]).filter(|&(_, to)| is_open(to));
    Digraph::new(len as usize, edges.map(|(a, b)| (a, b, 10 + dice.below(10) as u64)).collect())
}

#[test]
fn a_first_path_comes_soon_and_survives_a_limit() {
    let (rooms, token) = (rooms(), CancelToken::new());
    let guide: Guide<'_> = &Admissible(|&cell: &u32| u64::from(cell % SIDE + cell / SIDE) * 10);
    let problem = Problem::new(&rooms, SIDE * SIDE - 1, 0);
    let exact = AStar::new(guide).search(&problem);
    let (report, seen) = search(guide, &problem);
    assert!(seen.len() > 2 && report.path().unwrap().has_least_cost(), "{seen:?}");
    assert_eq!(report.path().unwrap().cost(), exact.path().unwrap().cost());

    let problem = problem.limits(Limits::new().cancelled_by(&token));
    let first = AnytimeAStar::new(guide).search_with(&problem, |_, _| token.cancel());
    assert!(
        first.path().is_some_and(|path| path.cost() == Some(seen[0].0) && !path.has_least_cost())
    );
    assert!(first.stats().expanded() < exact.stats().expanded() * 3 / 4, "{:?}", first.stats());
    assert!(report.stats().peak_bytes() < exact.stats().peak_bytes() * 3 / 2);
}
