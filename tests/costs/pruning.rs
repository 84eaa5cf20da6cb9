//! What the best-first searches leave out: dead ends, dominated states, and states that `Eq` merges.

use crate::graph::{Graph, graphs, seeded};
use proptest::prelude::*;
use searchspace::costs::{BestFirst, FixedPoint, Landmarks, SearchError, yen};
use searchspace::heuristic::{Admissible, DEAD_END, Heuristic, Max, Sum};
use searchspace::{
    AStar, AnytimeAStar, Dijkstra, Greedy, Limit, Limits, Outcome, Path, Problem, SearchSpace,
    Searcher, Setback, astar, dijkstra, from_fn, from_weighted_fn,
};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};

fn guided<'a, S: SearchSpace>(guide: &'a dyn Heuristic<S>) -> [Box<dyn Searcher<S> + 'a>; 4] {
    [
        Box::new(AStar::new(guide)),
        Box::new(AnytimeAStar::new(guide)),
        Box::new(AStar::new(guide).weight(3.0).unwrap()),
        Box::new(Greedy::new(guide)),
    ]
}

#[test]
fn no_searcher_expands_a_dead_end() {
    let line = from_fn(|&n: &u64| {
        assert_eq!(n, 0, "a dead end is expanded");
        [n + 1]
    });
    let estimate = |&n: &u64| if n == 0 { 1 } else { DEAD_END };
    for start in [0, 1] {
        let problem = Problem::new(&line, start, 5);
        for method in guided(&Admissible(estimate)) {
            assert!(
                matches!(method.search(&problem).outcome(), Outcome::Unreachable(_)),
                "{method}"
            );
        }
        for method in guided(&estimate) {
            assert_eq!(method.search(&problem).outcome(), &Outcome::GaveUp(Setback::DeadEnd));
        }
    }
}

#[test]
fn no_search_from_closures_expands_a_dead_end() {
    macro_rules! check {
        ($(($zero:expr, $dead:expr)),*) => {$(
            let moves = |&n: &u8| [(if n == 0 { 1 } else { panic!("it is expanded") }, $zero)];
            let estimate = |&n: &u8| if n == 0 { $zero } else { $dead };
            assert_eq!(astar(&0, moves, estimate, |_| false), Ok(None));
            assert_eq!(BestFirst::new([]).find([0, 1], moves, estimate, |_| false), Ok(None));
        )*};
    }
    check!((0, u64::MAX), (0, i32::MAX), (0.0, f32::INFINITY), ((0, 0.0), (0, f64::INFINITY)));
    // A small type's greatest value is a cost like any other.
    let found = astar(&0, |&n| [(n + 1, u8::MAX)], |&n| [u8::MAX, 0][n], |&n| n == 1);
    assert_eq!(found, Ok(Some((vec![0, 1], u8::MAX))));
}

#[test]
fn an_estimate_that_is_only_large_is_no_dead_end() {
    fn of<S: SearchSpace<State = u64>>(_: &S, heuristic: impl Heuristic<S>, state: u64) -> bool {
        let mut batch = [0];
        heuristic.estimate_all(&[state], &mut batch);
        assert_eq!(batch, [heuristic.estimate(&state)]);
        batch == [DEAD_END]
    }
    let (space, own) = (from_fn(|&n: &u64| [n]), |&n: &u64| n);
    for (state, is_dead) in [(DEAD_END - 1, false), (DEAD_END, true)] {
        assert_eq!(of(&space, Sum((own, |_: &u64| 5)), state), is_dead);
        assert_eq!(of(&space, Sum(vec![own; 3]), state), is_dead);
        assert_eq!(of(&space, Max((own, |_: &u64| 5)), state), is_dead);
    }
    let scale = FixedPoint::new(20);
    assert_eq!([1e300, f64::INFINITY].map(|real| scale.estimate(real)), [DEAD_END - 1, DEAD_END]);

    let moves = |&n: &u8| (n < 3).then_some((n + 1, u32::MAX / 2));
    let landmarks = Landmarks::new(2, [0], moves).unwrap();
    assert_eq!(astar(&0, moves, landmarks.towards(&3), |&n| n == 3), Err(SearchError::Overflow));
}

#[test]
fn greedy_search_follows_the_estimate_whatever_it_costs() {
    let roads = [vec![(1, 1u64), (2, 900), (3, 800)], vec![(4, 1)], vec![(4, 1)], vec![(4, 1)]];
    let space = from_weighted_fn(|&at: &usize| roads[at].clone());
    for scale in [1, 1 << 31, 1 << 60] {
        let greedy = Greedy::new(|&at: &usize| [3, 2, 1, 1, 0][at] * scale);
        let problem = Problem::new(&space, 0, 4);
        let report = greedy.search(&problem);
        let path = report.path().unwrap();
        assert!(path.cost() > Some(800) && !path.has_least_cost());
        assert!(scale > 1 || path.states() == [0, 3, 4], "the cheaper of two equals goes first");
        assert_eq!((report.stats().expanded(), report.stats().states()), (2, Some(5)));
        let within = greedy.search(&problem.limits(Limits::new().cost(800)));
        assert_eq!(within.path().unwrap().states(), [0, 1, 4]);
    }
}

/// A town, the time of arrival there, and the fuel that is left.
type Trip = (usize, u64, u64);

/// A move takes its cost in time, and some fuel. Each town opens at its own time, and all close.
fn legs(graph: &Graph, &(at, time, fuel): &Trip, pays_for_waiting: bool) -> Vec<(Trip, u64)> {
    let leg = |(to, step): (usize, u64)| {
        let arrival = (time + step % 4).max(2 * graph.quarters[to]);
        let cost = if pays_for_waiting { arrival - time } else { step / 4 % 3 };
        Some(((to, arrival, fuel.checked_sub((at + to) as u64 % 3)?), cost))
            .filter(|_| arrival < 14)
    };
    graph.moves(at).into_iter().filter_map(leg).collect()
}

/// The least cost of a goal within a number of moves, by trying every trip, layer by layer.
fn least_cost(graph: &Graph, start: Trip, pays_for_waiting: bool, depth: usize) -> Option<u64> {
    let mut costs = BTreeMap::from([(start, 0)]);
    for _ in 0..depth {
        let before = costs.clone();
        for (trip, cost) in &before {
            for (next, step) in legs(graph, trip, pays_for_waiting) {
                let least = costs.entry(next).or_insert(u64::MAX);
                *least = (cost + step).min(*least);
            }
        }
        if costs == before {
            break;
        }
    }
    costs.into_iter().filter(|(trip, _)| graph.is_goal(trip.0)).map(|(_, cost)| cost).min()
}

/// A trip whose time `Eq` ignores.
#[derive(Clone, Copy, Debug)]
struct Stop(usize, u64);

impl PartialEq for Stop {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for Stop {}

impl Hash for Stop {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

/// The first time at which a goal can be reached, by listing every town at every time.
fn earliest_arrival(
    moves: &dyn Fn(&Stop) -> Vec<(Stop, u64)>,
    is_goal: &dyn Fn(&Stop) -> bool,
) -> Option<u64> {
    let onward =
        |&(at, time): &(usize, u64)| moves(&Stop(at, time)).into_iter().map(|(to, _)| (to.0, to.1));
    let all = searchspace::distances([(0, 0)], onward).unwrap();
    all.iter().filter(|&(&(at, time), _)| is_goal(&Stop(at, time))).map(|(stop, _)| stop.1).min()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn dominance_keeps_every_claim(
        graph in graphs(8),
        pays_for_waiting: bool,
        depth in prop_oneof![Just(usize::MAX), 1..5usize],
        max_cost in prop_oneof![Just(u64::MAX), 0..9u64],
    ) {
        let start = (0, 0, 5);
        let plain = from_weighted_fn(|trip: &Trip| legs(&graph, trip, pays_for_waiting));
        let space = plain.with_dominance(|trip| trip.0, |a, b| a.1 <= b.1 && a.2 >= b.2);
        let least = least_cost(&graph, start, pays_for_waiting, usize::MAX);
        let within = least_cost(&graph, start, pays_for_waiting, depth).filter(|&cost| cost <= max_cost);
        // It is admissible, far from consistent, and knows some of the dead ends.
        let known = RefCell::new(BTreeMap::new());
        let estimate = |trip: Trip| match least_cost(&graph, trip, pays_for_waiting, usize::MAX) {
            Some(left) => left * graph.quarters[trip.0] / 4,
            None => [0, DEAD_END][trip.0 % 2],
        };
        let guide = Admissible(|&trip: &Trip| *known.borrow_mut().entry(trip).or_insert_with(|| estimate(trip)));
        let problem = Problem::until(&space, [start], |trip| graph.is_goal(trip.0));
        let problem = problem.limits(Limits::new().depth(depth).cost(max_cost));
        let methods = [Box::new(Dijkstra::new()) as _].into_iter().chain(guided(&guide));
        for (index, method) in methods.enumerate() {
            match method.search(&problem).outcome() {
                Outcome::Found(path) => {
                    prop_assert!(path.replay(&space).is_ok() && graph.is_goal(path.end().0));
                    prop_assert!(within.is_some() && (index > 2 || path.cost() == within), "{method}");
                    prop_assert!(!path.has_least_cost() || path.cost() == least, "{method}");
                    prop_assert!(path.has_least_cost() || index > 2 || depth < usize::MAX, "{method}");
                }
                Outcome::Unreachable(_) => prop_assert_eq!(least, None, "{}", method),
                Outcome::LimitReached(Limit::Depth | Limit::Cost) => {
                    prop_assert!(within.is_none() && (depth, max_cost) != (usize::MAX, u64::MAX));
                }
                outcome => panic!("{method}: {outcome}"),
            }
        }
    }

    #[test]
    fn a_field_that_eq_ignores_never_gives_a_false_cost(graph in graphs(10), pays_for_waiting: bool) {
        let moves = |&Stop(at, time): &Stop| {
            let legs = legs(&graph, &(at, time, 9), pays_for_waiting).into_iter();
            legs.map(|((to, time, _), cost)| (Stop(to, time), cost)).collect::<Vec<_>>()
        };
        let is_goal = |stop: &Stop| graph.is_goal(stop.0);
        let check = |path: &[Stop], cost: u64| {
            let step = |pair: &[Stop]| {
                let real = moves(&pair[0]).into_iter().filter(|(to, _)| (to.0, to.1) == (pair[1].0, pair[1].1));
                real.map(|(_, cost)| cost).min().expect("each move is real")
            };
            assert_eq!(path.windows(2).map(step).sum::<u64>(), cost);
        };
        let check_path = |path: Path<Stop, u64>| check(path.states(), path.cost().unwrap());
        let or_panics = |search: &dyn Fn()| {
            if let Err(panic) = catch_unwind(AssertUnwindSafe(search)) {
                let message = panic.downcast_ref::<String>().unwrap();
                assert!(message.contains("`dominance`"), "{message}");
            }
        };
        let (start, space) = (Stop(0, 0), from_weighted_fn(moves));
        let problem = Problem::until(&space, [start], is_goal);

        // If the cost is the time, the cheapest way to a town is the best in every respect.
        let found = dijkstra(&start, moves, is_goal)?;
        if pays_for_waiting {
            let least = earliest_arrival(&moves, &is_goal);
            prop_assert_eq!(found.as_ref().map(|found| found.1), least);
            prop_assert_eq!(Dijkstra::new().search(&problem).path().and_then(Path::cost), least);
        }
        let others = yen(&start, moves, is_goal, 3)?;
        found.into_iter().chain(others).for_each(|(path, cost)| check(&path, cost));
        or_panics(&|| Dijkstra::new().search(&problem).into_path().into_iter().for_each(check_path));

        let wild = |stop: &Stop| graph.quarters[stop.0 * 7 % graph.len] * 3;
        or_panics(&|| astar(&start, moves, wild, is_goal).unwrap().iter().for_each(|(path, cost)| check(path, *cost)));
        or_panics(&|| {
            let mut search = BestFirst::new([]);
            search.goals([start], moves, wild, |_| true).map(Result::unwrap).for_each(|(path, cost)| check(&path, cost));
        });
        for method in guided(&wild) {
            or_panics(&|| {
                let Some(path) = method.search(&problem).into_path() else { return };
                let shorter = problem.shorten(&path).unwrap().into_path();
                [path].into_iter().chain(shorter).for_each(check_path);
            });
        }
    }
}

#[test]
fn dominance_spares_the_states_that_it_drops() {
    // Each move reaches the next town early or late, for the same cost.
    let plain = from_weighted_fn(|&(at, time): &(u64, u64)| {
        [0, 1 << at].map(|late| ((at + 1, time + late), 1))
    });
    let space = plain.with_dominance(|trip| trip.0, |a, b| a.1 <= b.1);
    let problem = Problem::until(&space, [(0, 0)], |trip| trip.0 == 40);
    let methods = [Box::new(Dijkstra::new()) as _].into_iter().chain(guided(&|_: &(u64, u64)| 0));
    for method in methods {
        let report = method.search(&problem.clone().limits(Limits::new().expanded(1000)));
        assert_eq!(report.path().map(|path| *path.end()), Some((40, 0)), "{method}");
        assert!(report.stats().states() <= Some(41), "{method}");
    }
}

#[test]
fn a_path_whose_moves_depend_on_an_ignored_field_is_refused() {
    // The estimate hides the quick way to town 2 until town 3 has been reached by the slow one.
    let moves = |&Stop(at, time): &Stop| match at {
        0 => vec![(Stop(2, 9), 9), (Stop(1, 1), 1)],
        1 => vec![(Stop(2, 2), 1)],
        2 if time == 9 => vec![(Stop(3, 10), 10)],
        _ => vec![],
    };
    let estimate = |stop: &Stop| [0u64, 15, 0, 0][stop.0];
    let space = from_weighted_fn(moves);
    let searches: [&dyn Fn(); 2] =
        [&|| _ = astar(&Stop(0, 0), moves, estimate, |stop| stop.0 == 3), &|| {
            _ = AStar::new(estimate).search(&Problem::new(&space, Stop(0, 0), Stop(3, 0)))
        }];
    for search in searches {
        let panic = catch_unwind(AssertUnwindSafe(search)).unwrap_err();
        assert!(panic.downcast_ref::<String>().unwrap().contains("`dominance`"));
    }
}
