//! The limit on cost, for the methods that sum costs and for all else.

use crate::common::{Digraph, cases, costs, seeded};
use crate::depth_limits::{least_cost_within, short_cuts};
use crate::judge::{Promise, Truth, methods};
use proptest::prelude::*;
use searchspace::heuristic::{Admissible, Heuristic};
use searchspace::*;

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_goal_within_the_limit_is_found_and_no_other(
        case in prop_oneof![short_cuts(), cases(0..6u64)],
        most in 0..14u64,
        depth in prop_oneof![Just(usize::MAX), 0..9usize],
    ) {
        let (graph, starts, goals) = (&case.graph, &case.starts, &case.goals);
        let left = costs(&graph.reversed(), goals);
        let low = Admissible(|at: &u32| left.get(at).map_or(99, |&left| left as u64 * u64::from(at % 3) / 2));
        let high = |at: &u32| u64::from(at % 4) * 9;
        let threaded = IdaStar::new(&low).threads(2);
        let (low, high): (&dyn Heuristic<_>, &dyn Heuristic<_>) = (&low, &high);
        let problem = Problem::many(graph, starts.clone(), goals.clone());
        let problem = problem.limits(Limits::new().cost(most).depth(depth));
        let truth = Truth::new(graph, starts, goals);
        let least = least_cost_within(&case, depth.min(99)).filter(|&least| least <= most);

        let summing: [&dyn Searcher<_>; 4] = [
            &AStar::new(low).weight(3.0).unwrap(),
            &AStar::new(high),
            &IdaStar::new(high),
            &threaded,
        ];
        let summing = summing.map(|method| (Box::new(method) as _, Promise::SomePath, true));
        let all = methods(low, &[]).into_iter().map(|(method, promise)| {
            (method, promise, promise == Promise::LeastCost)
        });
        for (method, promise, sums_costs) in all.chain(summing) {
            let report = method.search(&problem);
            truth.check_claims(&method.to_string(), &report);
            let cost = |path: &Path<_, _>| path.cost().unwrap();
            prop_assert!(report.path().or(report.closest()).is_none_or(|path| cost(path) <= most));
            prop_assert!(!sums_costs || report.path().is_some() == least.is_some(), "{}", method);
            prop_assert!(promise != Promise::LeastCost || report.path().map(cost) == least);
        }
    }
}

#[test]
fn where_every_move_costs_one_it_is_a_depth_limit() {
    let line = from_fn(|&n: &u32| [n + 1]);
    let within = |goal| Problem::new(&line, 0, goal).limits(Limits::new().cost(5));
    for method in [&Bfs::new() as &dyn Searcher<_>, &Iddfs::new(), &Dijkstra::new()] {
        assert_eq!(method.search(&within(5)).path().map(Path::len), Some(5), "{method}");
        assert_eq!(
            method.search(&within(u32::MAX)).outcome(),
            &Outcome::LimitReached(Limit::Cost),
            "{method}"
        );
    }
    assert_eq!(ShortestPaths::find(&within(6)).err(), Some(Limit::Cost));
    let census = Census::new(&line, [0]).limits(Limits::new().cost(2)).run();
    assert_eq!((census.counts(), census.stopped_by()), (&[1, 1, 1][..], Some(Limit::Cost)));
}

#[test]
fn work_that_counts_moves_refuses_it_where_costs_differ() {
    let (graph, limits) = (Digraph::new(2, vec![(0, 1, 9)]), Limits::new().cost(5));
    let problem = Problem::new(&graph, 0, 1).limits(limits.clone());
    assert_eq!(ShortestPaths::find(&problem).err(), Some(Limit::Cost));
    let table = DistanceTable::builder(&graph, [1]).limits(limits.clone()).build();
    assert_eq!(table.err(), Some(Error::Stopped(Limit::Cost)));
    assert_eq!(Census::new(&graph, [0]).limits(limits).run().stopped_by(), Some(Limit::Cost));
}

#[test]
fn an_admissible_estimate_ends_a_hopeless_search_at_once() {
    let line = from_weighted_fn(|&n: &u32| [(n + 1, 2u64)]);
    let left = Admissible(|&n: &u32| 2 * u64::from(n.abs_diff(1000)));
    let problem = Problem::new(&line, 0, 1000).limits(Limits::new().cost(1999));
    for report in [AStar::new(&left).search(&problem), IdaStar::new(&left).search(&problem)] {
        assert_eq!(
            (report.outcome(), report.stats().expanded()),
            (&Outcome::LimitReached(Limit::Cost), 0)
        );
    }
}

#[test]
fn a_listing_of_solutions_ends_at_the_limit() {
    let graph = Digraph::new(3, vec![(0, 2, 2), (0, 1, 1), (1, 2, 3), (0, 2, 9)]);
    let problem = Problem::new(&graph, 0, 2).limits(Limits::new().cost(4));
    let blind = |_: &u32| 0u64;
    let search = IdaStar::new(&blind as &dyn Heuristic<_>);
    let listed = |most| -> Vec<_> {
        search.solutions(&problem).costs(..=most).map(|path| path.map(|it| it.cost())).collect()
    };
    assert_eq!(listed(4), [Ok(Some(2)), Ok(Some(4))]);
    assert_eq!(listed(9), [Ok(Some(2)), Ok(Some(4)), Err(Limit::Cost)]);
}
