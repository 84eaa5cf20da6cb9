//! The one-call functions and `BestFirst`, against Bellman-Ford.

use crate::graph::{Found, Graph, graphs, seeded};
use proptest::prelude::*;
use searchspace::costs::{BestFirst, SearchError, Step};
use searchspace::{astar, bfs, dijkstra};
use std::cell::{Cell, RefCell};

type Search = BestFirst<usize, u64>;

/// Every goal in the order found, and every state in the order expanded, when each call has
/// `budget` expansions and every `period`th call of a closure fails.
fn history(
    graph: &Graph,
    search: &mut Search,
    starts: &[usize],
    budget: u64,
    period: u32,
) -> (Vec<Found>, Vec<usize>) {
    let estimates = graph.estimates();
    let calls = Cell::new(0u32);
    let attempt = || {
        calls.set(calls.get() + 1);
        if calls.get().is_multiple_of(period) { Err(calls.get()) } else { Ok(()) }
    };
    let mut goals = Vec::new();
    let expanded = RefCell::new(Vec::new());
    let steps = search.try_goals(
        starts.iter().copied(),
        budget,
        |&state| {
            attempt()?;
            expanded.borrow_mut().push(state);
            Ok(graph.ordered_moves(state))
        },
        |&state| attempt().map(|()| estimates[state]),
        |&state| attempt().map(|()| graph.is_goal(state)),
    );
    let mut before = 0;
    for step in steps {
        let spent = expanded.borrow().len() as u64 - before;
        before += spent;
        assert!(spent <= budget);
        match step {
            Ok(Step::Found(path, cost)) => goals.push((path, cost)),
            Ok(step) => assert_eq!((step, spent), (Step::Paused, budget)),
            Err(error) => assert_eq!(error, SearchError::Closure(calls.get())),
        }
    }
    (goals, expanded.take())
}

fn plain_history(graph: &Graph, search: &mut Search) -> (Vec<Found>, Vec<usize>) {
    history(graph, search, &[0], u64::MAX, u32::MAX)
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn one_call_finds_a_cheapest_path(graph in graphs(14)) {
        let estimates = graph.estimates();
        graph.check(dijkstra(&0, |&at| graph.moves(at), |&at| graph.is_goal(at))?);
        graph.check(astar(&0, |&at| graph.moves(at), |&at| estimates[at], |&at| graph.is_goal(at))?);
    }

    #[test]
    fn bfs_finds_the_fewest_moves(mut graph in graphs(14)) {
        graph.edges.iter_mut().for_each(|edge| edge.2 = 1);
        let moves = |&at: &usize| graph.moves(at).into_iter().map(|(to, _)| to);
        let path = bfs(&0, moves, |&at| graph.is_goal(at));
        graph.check(path.map(|path| (path.clone(), path.len() as u64 - 1)));
    }

    #[test]
    fn too_high_an_estimate_still_gives_a_path_and_its_true_cost(graph in graphs(14)) {
        let top = graph.edges.iter().map(|edge| edge.2).max().unwrap_or(0);
        let wild = |&at: &usize| graph.quarters[at] * top;
        let mut search = Search::new([0]);
        let mut goals = 0;
        for found in search.goals([0], |&at| graph.moves(at), wild, |_| true) {
            let (path, cost) = found?;
            prop_assert_eq!(graph.cost_of(&path), cost);
            goals += 1;
        }
        prop_assert_eq!(goals, graph.costs_from(&[0]).iter().flatten().count());
    }

    #[test]
    fn goals_come_once_each_in_order_of_cost(graph in graphs(14), other in 0..14usize) {
        let starts = [0, other % graph.len, 0];
        let costs = graph.costs_from(&starts);
        let (mut search, estimates) = (Search::new([]), graph.estimates());
        let goals = search.goals(starts, |&at| graph.moves(at), |&at| estimates[at], |&at| graph.is_goal(at));
        let found = goals.collect::<Result<Vec<_>, _>>()?;
        prop_assert!(found.is_sorted_by_key(|found| found.1));
        let mut ends = Vec::new();
        for (path, cost) in found {
            let end = path[path.len() - 1];
            prop_assert!(starts.contains(&path[0]));
            prop_assert_eq!((Some(cost), cost), (costs[end], graph.cost_of(&path)));
            ends.push(end);
        }
        ends.sort_unstable();
        let in_reach = (0..graph.len).filter(|&at| graph.is_goal(at) && costs[at].is_some());
        prop_assert_eq!(ends, in_reach.collect::<Vec<_>>());
    }

    #[test]
    fn pauses_change_nothing(graph in graphs(14), budget in 1..4u64) {
        let whole = plain_history(&graph, &mut Search::new([0]));
        prop_assert_eq!(history(&graph, &mut Search::new([]), &[0], budget, u32::MAX), whole);
    }

    #[test]
    fn failures_lose_nothing(graph in graphs(14), period in 3..9u32) {
        let (goals, mut expanded) = plain_history(&graph, &mut Search::new([0]));
        let (same_goals, mut retried) = history(&graph, &mut Search::new([]), &[0], u64::MAX, period);
        expanded.dedup();
        retried.dedup();
        prop_assert_eq!((goals, expanded), (same_goals, retried));
    }

    #[test]
    fn neither_a_numbering_nor_an_earlier_search_shows(graph in graphs(14), earlier in graphs(14)) {
        let fresh = plain_history(&graph, &mut Search::new([0]));
        let spread: fn(&usize) -> usize = |&at| at * 777;
        for mut search in [Search::new([0]), Search::new([0]).numbered(14 * 777, spread)] {
            let _ = search.run_for(4, |&at| earlier.moves(at), |&at| at as u64, |_| false)?;
            prop_assert_eq!(&plain_history(&graph, &mut search), &fresh);
        }
    }

    #[test]
    fn states_come_in_order_of_cost_and_are_expanded_once(graph in graphs(14), first in 0..5usize) {
        let mut search = Search::new([0]);
        let mut expanded = Vec::new();
        let mut moves = |&at: &usize| {
            expanded.push(at);
            graph.moves(at)
        };
        let mut states = search.by_cost(&mut moves).take(first).collect::<Result<Vec<_>, _>>()?;
        states.extend(search.by_cost(&mut moves).map(Result::unwrap));
        prop_assert!(states.is_sorted_by_key(|state| state.1));
        prop_assert!(states.iter().map(|state| state.0).eq(expanded));
        let mut costs = vec![None; graph.len];
        for (state, cost) in states {
            prop_assert_eq!(costs[state].replace(cost), None);
        }
        prop_assert_eq!(costs, graph.costs_from(&[0]));
    }

    #[test]
    fn a_bound_settles_just_the_states_within_it(graph in graphs(14)) {
        let costs = graph.costs_from(&[0]);
        let mut bounds: Vec<u64> = costs.iter().flatten().flat_map(|&c| [c / 2, c]).collect();
        bounds.sort_unstable();
        let mut search = Search::new([0]);
        for bound in bounds {
            search.settle_within(bound, |&at| graph.moves(at))?;
            let within: Vec<_> = costs.iter().map(|cost| cost.filter(|&cost| cost <= bound)).collect();
            prop_assert!((0..graph.len).all(|at| search.cost(&at) == within[at]));
            prop_assert_eq!(search.settled().count(), within.iter().flatten().count());
        }
    }

    #[test]
    fn every_state_gets_its_cost_parent_and_path(graph in graphs(14)) {
        let mut search = Search::new([0]);
        search.settle_all(|&at| graph.moves(at))?;
        for (at, cost) in graph.costs_from(&[0]).into_iter().enumerate() {
            let (path, path_cost) = search.path_to(&at).unzip();
            prop_assert_eq!((search.cost(&at), path_cost), (cost, cost));
            prop_assert_eq!(search.settled().find(|found| *found.0 == at).map(|found| found.1), cost);
            prop_assert_eq!(path.as_ref().map(|path| graph.cost_of(path)), cost);
            prop_assert_eq!(search.parent(&at), path.iter().flatten().rev().nth(1));
        }
    }
}

#[test]
fn a_small_search_after_a_large_one_starts_clean() {
    let moves = |&at: &usize| [(at + 1, 3), (at + 2, 5)];
    let mut search = Search::new([0]);
    assert_eq!(
        search.find([0], moves, |_| 0, |&at| at == 20_000).unwrap().expect("a path").1,
        50_000
    );
    for start in (0..300).chain(0..300) {
        search.reset([start]);
        assert_eq!(search.cost(&start), None);
        let found = search.run_for(u64::MAX, moves, |_| 0, |&at| at == start + 7);
        assert!(matches!(found, Ok(Step::Found(_, 18))));
    }
}

#[test]
fn ties_head_for_the_goal() {
    let mut expanded = 0;
    let moves = |&(x, y): &(i32, i32)| {
        expanded += 1;
        [(x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)].map(|cell| (cell, 1))
    };
    let estimate = |&(x, y): &(i32, i32)| x.abs_diff(300) + y.abs_diff(200);
    let found = astar(&(0, 0), moves, estimate, |&cell| cell == (300, 200));
    assert_eq!((found.unwrap().expect("a path").1, expanded), (500, 500));
}

#[test]
fn a_faulty_numbering_is_an_error() {
    let out_of_range: fn(&usize) -> usize = |&at| at;
    let shared: fn(&usize) -> usize = |&at| at % 5;
    for number in [out_of_range, shared] {
        let mut search = Search::new([0]).numbered(5, number);
        let found = search.find([0], |&at| [(at + 1, 1)], |_| 0, |&at| at == 9);
        assert_eq!(found, Err(SearchError::Numbering));
        assert_eq!(search.cost(&5), None);
        let again = search.run_for(9, |&at| [(at + 1, 1)], |_| 0, |&at| at == 8);
        assert_eq!(again, Err(SearchError::Numbering));
    }
}

#[test]
fn a_numbering_of_any_size_serves_a_short_search() {
    for count in [10, 1 << 31, usize::MAX] {
        let mut search = Search::new([0]).numbered(count, |&at| at);
        assert_eq!(
            search.find([0], |&at| [(at + 1, 1)], |_| 0, |&at| at == 1),
            Ok(Some((vec![0, 1], 1)))
        );
    }
}

#[test]
fn a_paused_search_goes_on_in_another_thread() {
    let moves = |&at: &usize| [(at + 1, 2)];
    let mut search = Search::new([0]);
    assert_eq!(search.run_for(2, moves, |_| 0, |&at| at == 4), Ok(Step::Paused));
    let found = std::thread::spawn(move || search.run_for(2, moves, |_| 0, |&at| at == 4)).join();
    assert_eq!(found.unwrap(), Ok(Step::Found(vec![0, 1, 2, 3, 4], 8)));
}
