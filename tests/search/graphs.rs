//! Every method against the oracles, on small random directed graphs.

use crate::common::{Case, Dice, Digraph, cases, costs, seeded};
use crate::judge::{Promise, Truth, answer, methods};
use proptest::prelude::*;
use searchspace::heuristic::{Admissible, DEAD_END};
use searchspace::*;

/// A random part of each state's true cost: admissible, and far from consistent.
fn underestimates(case: &Case, seed: u64) -> Vec<u64> {
    let (left, mut dice) = (costs(&case.graph.reversed(), &case.goals), Dice(seed));
    let estimate = |state| match left.get(&state) {
        Some(&cost) => (cost * dice.below(3) as u128 / 2).min((DEAD_END - 1).into()) as u64,
        None => [0, 5, DEAD_END][dice.below(3)],
    };
    (0..case.graph.states()).map(estimate).collect()
}

/// Any states at all, so many are useless or out of reach; one comes twice.
fn waypoints(case: &Case, seed: u64) -> Vec<u32> {
    let mut dice = Dice(seed);
    let mut states: Vec<_> =
        (0..=dice.below(4)).map(|_| dice.below(case.graph.states() as usize) as u32).collect();
    states.push(states[0]);
    states
}

/// The case with its goals as a set, and as a test.
fn problems(case: &Case) -> [Problem<'_, Digraph>; 2] {
    [
        Problem::many(&case.graph, case.starts.clone(), case.goals.clone()),
        Problem::until(&case.graph, case.starts.clone(), |state| case.goals.contains(state)),
    ]
}

type Checker<'a> =
    dyn Fn(&Truth<'_, Digraph>, &dyn Searcher<Digraph>, Promise, &Problem<'_, Digraph>) + 'a;

fn for_each_search(case: &Case, seed: u64, check: &Checker<'_>) {
    let truth = Truth::new(&case.graph, &case.starts, &case.goals);
    let estimates = underestimates(case, seed);
    let guide = Admissible(|&state: &u32| estimates[state as usize]);
    for (method, promise) in methods(&guide, &waypoints(case, seed)) {
        problems(case).iter().for_each(|problem| check(&truth, &*method, promise, problem));
    }
}

fn huge_costs() -> impl Strategy<Value = u64> + Clone {
    prop::sample::select(vec![0, 1, 2, u64::MAX / 3, u64::MAX / 2, u64::MAX - 1, u64::MAX])
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn methods_keep_their_promises(case in cases(0..6u64), seed: u64) {
        for_each_search(&case, seed, &|truth, method, promise, problem| {
            truth.check(&method.to_string(), promise, &method.search(problem));
        });
    }

    #[test]
    fn stores_and_tracing_never_show(case in cases(0..6u64), seed: u64) {
        for_each_search(&case, seed, &|_, method, _, problem| {
            let hashed = method.search(&problem.clone().store(Store::Hashed));
            let ranked = method.search(&problem.clone().store(Store::Ranked).traced(10));
            assert_eq!(answer(&hashed), answer(&ranked), "{method}");
            assert_eq!(hashed.closest(), ranked.closest(), "{method}");
            assert_ne!(hashed.stats().store(), Some(Store::Ranked), "{method}");
        });
    }

    #[test]
    fn huge_costs_never_wrap(case in cases(huge_costs()), seed: u64) {
        for_each_search(&case, seed, &|truth, method, promise, problem| {
            let (name, report) = (method.to_string(), method.search(problem));
            if report.outcome() != &Outcome::LimitReached(Limit::Cost) {
                return truth.check(&name, promise, &report);
            }
            assert!(["astar", "dijkstra", "ida"].contains(&&*name), "{name}");
            assert!(truth.least_cost.is_none_or(|cost| cost > u64::MAX.into()), "{name}");
        });
    }

    #[test]
    fn depth_limits_hold(case in cases(0..6u64), seed: u64, depth in 0..6usize) {
        for_each_search(&case, seed, &|truth, method, promise, problem| {
            let report = method.search(&problem.clone().limits(Limits::new().depth(depth)));
            let name = method.to_string();
            truth.check_claims(&name, &report);
            assert!(report.path().is_none_or(|path| path.len() <= depth), "{name}");
            if let Outcome::LimitReached(limit) = report.outcome() {
                assert_eq!(*limit, Limit::Depth, "{name}");
            }
            if promise == Promise::FewestMoves || ["dfs", "greedy", "multidirectional"].contains(&&*name) {
                let is_within = truth.fewest_moves.is_some_and(|moves| moves <= depth);
                assert_eq!(report.path().is_some(), is_within, "{name}");
            }
        });
    }

    #[test]
    fn an_expansion_limit_only_cuts_short(case in cases(0..6u64), seed: u64, most in 0..12u64) {
        for_each_search(&case, seed, &|truth, method, _, problem| {
            let free = method.search(problem);
            let report = method.search(&problem.clone().limits(Limits::new().expanded(most)));
            truth.check_claims(&method.to_string(), &report);
            if free.stats().expanded() <= most {
                assert_eq!(answer(&report), answer(&free), "{method}");
            } else {
                assert_eq!(report.outcome(), &Outcome::LimitReached(Limit::Expanded), "{method}");
                assert_eq!(report.stats().expanded(), most, "{method}");
            }
        });
    }

    #[test]
    fn a_weight_bounds_the_excess(case in cases(0..20u64), seed: u64, weight in 2..5u32) {
        let truth = Truth::new(&case.graph, &case.starts, &case.goals);
        let estimates = underestimates(&case, seed);
        let guide = Admissible(|&state: &u32| estimates[state as usize]);
        let report = AStar::new(guide).weight(weight.into()).unwrap().search(&problems(&case)[0]);
        truth.check("astar", Promise::SomePath, &report);
        if let Some(path) = report.path() {
            let most = truth.least_cost.unwrap() * u128::from(weight);
            prop_assert!(u128::from(path.cost().unwrap()) <= most);
            prop_assert_eq!(path.has_least_cost(), path.is_empty());
        }
    }

    #[test]
    fn a_bare_closure_finds_but_proves_nothing(case in cases(0..6u64), seed: u64) {
        let truth = Truth::new(&case.graph, &case.starts, &case.goals);
        let wild = |&state: &u32| Dice(seed ^ u64::from(state)).below(30) as u64;
        let guided: [&dyn Searcher<Digraph>; 2] = [&AStar::new(wild), &IdaStar::new(wild)];
        for method in guided {
            let report = method.search(&problems(&case)[0]);
            truth.check(&method.to_string(), Promise::SomePath, &report);
            prop_assert!(report.path().is_none_or(|path| path.has_least_cost() == path.is_empty()));
        }
    }
}

#[test]
fn a_path_takes_the_first_of_the_cheapest_parallel_moves() {
    let graph = Digraph::new(2, vec![(0, 0, 0), (0, 1, 5), (0, 1, 2), (0, 1, 2)]);
    for (method, _) in methods(&heuristic::Blind, &[]) {
        let path = method.search(&Problem::new(&graph, 0, 1)).into_path().unwrap();
        assert_eq!((path.moves(), path.cost()), (&[2][..], Some(2)), "{method}");
    }
}

#[test]
fn replay_names_the_first_broken_move() {
    let chain = Digraph::new(3, vec![(0, 1, 1), (1, 2, 1)]);
    let path = Bfs::new().search(&Problem::new(&chain, 0, 2)).into_path().unwrap();
    let other = Digraph::new(3, vec![(0, 1, 1), (1, 0, 1), (1, 2, 1)]);
    assert!(matches!(path.replay(&other), Err(Error::BrokenPath { index: 1, .. })));
}

#[test]
fn senseless_settings_are_refused() {
    assert!(matches!(Beam::new(heuristic::Blind).width(0), Err(Error::Setting { .. })));
    for weight in [0.99, -1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(AStar::new(heuristic::Blind).weight(weight), Err(Error::Setting { .. })));
    }
}
