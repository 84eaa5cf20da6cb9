//! A kept `BestFirst` answers each new query as a fresh search would, whatever came before.

use crate::graph::{graphs, seeded};
use proptest::prelude::*;
use searchspace::costs::{BestFirst, SearchError, Step};
use std::cell::Cell;

type Search = BestFirst<usize, u64>;

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn any_call_on_a_changed_map_is_answered_rightly(
        mut graph in graphs(10),
        calls in prop::collection::vec((0..8u8, 0..6u8, 0..40usize, 1..6u64), 0..30),
    ) {
        let mut search = Search::new([0]);
        for (change, call, place, number) in calls {
            let (len, edges) = (graph.len, graph.edges.len());
            match change {
                0 if edges > 0 => _ = graph.edges.remove(place % edges),
                1 if edges > 0 => graph.edges[place % edges].2 += number,
                2 => graph.edges.push((place % len, (place / 3) % len, number)),
                3 => graph.goals = vec![place % len],
                4 => graph.goals.push(place % len),
                _ => {}
            }
            let (estimates, costs) = (graph.estimates(), graph.costs_from(&[0]));
            let (moves, estimate) = (|&at: &usize| graph.moves(at), |&at: &usize| estimates[at]);
            let is_goal = |&at: &usize| graph.is_goal(at);
            match call {
                0 => graph.check(search.find([0], moves, estimate, is_goal)?),
                1 | 2 => graph.check(loop {
                    match search.run_for(number, moves, estimate, is_goal)? {
                        Step::Found(path, cost) => break Some((path, cost)),
                        Step::Paused => search = search.clone(),
                        Step::Unreachable => break None,
                    }
                }),
                3 => graph.check(search.goals([0], moves, estimate, is_goal).next().transpose()?),
                4 => {
                    search.settle_all(moves)?;
                    prop_assert!((0..len).all(|at| search.cost(&at) == costs[at]));
                }
                _ => {
                    // A query under a wild estimate is left unfinished.
                    _ = search.run_for(number, moves, |&at| graph.quarters[at] << 20, |_| false)?;
                    search.settle_within(number, moves)?;
                    let within = |at: usize| costs[at].filter(|&cost| cost <= number);
                    prop_assert!((0..len).all(|at| search.cost(&at) == within(at)));
                }
            }
        }
    }
}

const LEN: usize = 6000;

fn chain(&at: &usize) -> Option<(usize, u64)> {
    (at + 1 < LEN).then_some((at + 1, 1))
}

/// The nearest of `goals` on the chain, with pauses on the way.
fn nearest(search: &mut Search, goals: &[usize]) -> Option<usize> {
    loop {
        match search.run_for(2, chain, |_| 0, |at| goals.contains(at)).unwrap() {
            Step::Found(path, _) => return path.last().copied(),
            Step::Unreachable => return None,
            Step::Paused => {}
        }
    }
}

#[test]
fn the_same_goal_can_be_asked_for_twice() {
    let mut search = Search::new([0]);
    for goal in [3, 3, 7, 3, 900, 900] {
        assert_eq!(nearest(&mut search, &[goal]), Some(goal));
    }
}

#[test]
fn a_wider_goal_test_gives_the_nearest_goal() {
    let mut search = Search::new([0]);
    assert_eq!(nearest(&mut search, &[3]), Some(3));
    assert_eq!(nearest(&mut search, &[3, 7]), Some(3));
    assert_eq!(nearest(&mut search, &[LEN]), None);
    assert_eq!(nearest(&mut search, &[LEN, 7]), Some(7));
}

#[test]
fn a_query_resumes_where_a_closure_failed() {
    let (mut search, mut expanded) = (Search::new([0]), Vec::new());
    let mut ask = |loaded| {
        let moves = |&at: &usize| {
            expanded.push(at);
            if at < loaded { Ok(chain(&at)) } else { Err(at) }
        };
        search.try_run_for(u64::MAX, moves, |_| Ok(0), |&at| Ok(at == 3))
    };
    assert_eq!(ask(2), Err(SearchError::Closure(2)));
    assert_eq!(ask(9), Ok(Step::Found(vec![0, 1, 2, 3], 3)));
    assert_eq!(expanded, [0, 1, 2, 2]);
}

#[test]
fn listing_goals_tests_each_state_once() {
    let (mut search, tests) = (Search::new([]), Cell::new(0));
    let is_goal = |at: &usize| {
        tests.set(tests.get() + 1);
        at.is_multiple_of(20)
    };
    let costs = search.goals([0], chain, |_| 0, is_goal).map(|found| found.unwrap().1);
    assert!(costs.eq((0..LEN as u64).step_by(20)));
    assert_eq!(tests.get(), LEN);
}

#[test]
fn a_list_of_goals_ends_after_an_error() {
    let mut search = BestFirst::new([]);
    let goals = search.goals([0], |&at| [(at + 1, 1 - 2 * at)], |_| 0, |&at| at > 0);
    assert_eq!(Vec::from_iter(goals), [Ok((vec![0, 1], 1)), Err(SearchError::Negative)]);
}
