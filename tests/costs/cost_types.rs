//! Every kind of cost, and the costs that are refused.

use crate::graph::{Found, Graph, graphs, seeded};
use proptest::prelude::*;
use searchspace::costs::SearchError::{Negative, NotANumber, Overflow};
use searchspace::costs::{
    BestFirst, CheapestPaths, Cost, FixedPoint, SearchError, dijkstra_bidirectional, yen,
};
use searchspace::{astar, dijkstra};
use std::fmt::Debug;
use std::time::Duration;

/// `convert` must keep sums and order exactly.
fn check_as<C: Cost + Debug>(graph: &Graph, convert: fn(u64) -> C) {
    let estimates = graph.estimates();
    let moves = |&at: &usize| graph.moves(at).into_iter().map(|(to, cost)| (to, convert(cost)));
    let found = astar(&0, moves, |&at| convert(estimates[at]), |&at| graph.is_goal(at)).unwrap();
    graph.check(found.map(|(path, cost)| -> Found {
        let whole = graph.cost_of(&path);
        assert_eq!(convert(whole), cost);
        (path, whole)
    }));
}

/// The least cost from the start to the last of `len` states, by each search in turn.
fn by_every_search<C: Cost>(
    len: usize,
    edges: &[(usize, usize, C)],
) -> [Result<Option<C>, SearchError>; 4] {
    let moves = |&at: &usize| edges.iter().filter(move |e| e.0 == at).map(|e| (e.1, e.2));
    let back = |&at: &usize| edges.iter().filter(move |e| e.1 == at).map(|e| (e.0, e.2));
    let is_goal = |&at: &usize| at == len - 1;
    [
        dijkstra(&0, moves, is_goal).map(|found| Some(found?.1)),
        dijkstra_bidirectional(&0, &(len - 1), moves, back).map(|found| Some(found?.1)),
        CheapestPaths::find(&0, moves, |_| C::ZERO, is_goal).map(|paths| paths.cost()),
        yen(&0, moves, is_goal, 1).map(|paths| Some(paths.first()?.1)),
    ]
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn each_type_gives_a_cheapest_path(graph in graphs(14)) {
        check_as(&graph, |cost| cost as i32);
        check_as(&graph, |cost| u128::from(cost) << 70);
        check_as(&graph, |cost| cost as f32 / 8.0);
        check_as(&graph, |cost| cost as f64 * 2f64.powi(-1000));
        check_as(&graph, Duration::from_millis);
        check_as(&graph, |cost| (0u8, cost as f64, -(cost as i64)));
    }

    #[test]
    fn a_pair_breaks_ties_by_its_second_part(mut graph in graphs(14)) {
        let pairs: Vec<_> = graph.edges.iter().map(|&(from, to, cost)| (from, to, (cost, 1))).collect();
        graph.edges.iter_mut().for_each(|edge| edge.2 = 100 * edge.2 + 1);
        let least = graph.costs_from(&[0])[graph.len - 1].map(|cost| (cost / 100, cost % 100));
        prop_assert_eq!(by_every_search(graph.len, &pairs), [Ok(least); 4]);
    }

    #[test]
    fn an_overflow_is_an_error_only_if_no_path_fits(mut graph in graphs(14)) {
        graph.edges.iter_mut().for_each(|edge| edge.2 = (edge.2 * 85 + 42) % 255 + 1);
        let small: Vec<_> = graph.edges.iter().map(|e| (e.0, e.1, e.2 as u8)).collect();
        let least = graph.costs_from(&[0])[graph.len - 1];
        for found in by_every_search(graph.len, &small) {
            match least.map(u8::try_from) {
                Some(fitting) => prop_assert_eq!(found, fitting.map(Some).map_err(|_| Overflow)),
                None => prop_assert!(matches!(found, Ok(None) | Err(Overflow))),
            }
        }
    }

    #[test]
    fn fixed_point_brackets_a_real(real in 0.0..1e6f64, bits in 0..30u8) {
        let scale = FixedPoint::new(bits);
        let (below, above) = (scale.estimate(real), scale.cost(real)?);
        prop_assert!(scale.real(below) <= real && real <= scale.real(above) && above - below <= 1);
        prop_assert_eq!(scale.cost(scale.real(below)), Ok(below));
    }
}

#[test]
fn bad_costs_are_refused() {
    for (cost, error) in [
        (-1e-300, Negative),
        (f64::NEG_INFINITY, Negative),
        (f64::NAN, NotANumber),
        (-f64::NAN, NotANumber),
        (f64::MAX, Overflow),
    ] {
        let edges = [(0, 1, 1e308), (1, 2, cost), (2, 1, cost), (2, 3, 1.0)];
        assert_eq!(by_every_search(4, &edges), [Err(error); 4], "{cost}");
        assert_eq!(FixedPoint::new(8).cost(cost), Err(error), "{cost}");
    }
    assert_eq!(FixedPoint::new(8).cost(f64::INFINITY), Err(Overflow));
    assert_eq!(by_every_search(2, &[(0, 1, (1.0, f64::NAN))]), [Err(NotANumber); 4]);
    assert_eq!(by_every_search(2, &[(0, 1, (0.0, -1.0))]), [Err(Negative); 4]);
}

#[test]
fn a_pair_that_rounds_into_a_falling_cycle_is_refused() {
    let moves = |&at: &u8| if at == 0 { [(1, (1e30, 0.0))] } else { [(1, (1.0, -1.0))] };
    assert_eq!(dijkstra(&0, moves, |_| false), Err(Negative));
}

#[test]
fn a_pair_that_overflows_in_its_second_part_is_not_passed_over() {
    let edges = [(0, 1, (1.0, f64::MAX)), (1, 2, (1.0, f64::MAX)), (0, 2, (9.0, 0.0))];
    assert_eq!(by_every_search(3, &edges), [Err(Overflow); 4]);
}

#[test]
fn minus_zero_is_zero_and_an_endless_move_is_a_wall() {
    let edges = [(0, 1, -0.0), (0, 2, f64::INFINITY), (0, 2, 5.0), (1, 2, 1.0)];
    assert_eq!(by_every_search(3, &edges), [Ok(Some(1.0)); 4]);
    assert_eq!(by_every_search(3, &edges[..2]), [Ok(None); 4]);
    let pairs = [(0, 2, (0.0, f64::INFINITY)), (0, 2, (f64::INFINITY, 0.0)), (0, 2, (1.0, 1.0))];
    assert_eq!(by_every_search(3, &pairs), [Ok(Some((1.0, 1.0))); 4]);
    assert_eq!(by_every_search(3, &pairs[..2]), [Ok(None); 4]);
}

#[test]
fn a_goal_that_rounding_makes_cheaper_is_not_returned_again() {
    let moves = [vec![(3, 0.1 + 0.2 + 0.3), (1, 0.3)], vec![(2, 0.2)], vec![(3, 0.1)], vec![]];
    let estimates = [0.6, 0.2 + 0.1, 0.1, 0.0];
    let mut search = BestFirst::new([0]);
    let goals =
        search.goals([0], |&at: &usize| moves[at].clone(), |&at| estimates[at], |&at| at == 3);
    assert_eq!(Vec::from_iter(goals), [Ok((vec![0, 3], 0.1 + 0.2 + 0.3))]);
    assert_eq!(search.cost(&3), Some(0.6));
}

#[test]
fn an_overflow_that_hides_no_state_leaves_unreachable_proved() {
    let edges = [(0, 1, 100u8), (0, 2, 110), (1, 3, 200), (2, 3, 1)];
    assert_eq!(by_every_search(5, &edges), [Ok(None); 4]);
}

#[test]
fn estimates_are_checked_and_may_be_endless() {
    let search = |h: f64| {
        let estimate = |&at: &i32| if at < 0 { h } else { 0.0 };
        astar(&0, |&at| [(at - 1, 1.0), (at + 1, 1.0)], estimate, |&at| at == 2)
    };
    assert_eq!((search(-1.0), search(f64::NAN)), (Err(Negative), Err(NotANumber)));
    assert_eq!(search(f64::INFINITY), Ok(Some((vec![0, 1, 2], 2.0))));
}

#[test]
fn a_bound_makes_overflow_harmless() {
    let moves = |&at: &u32| [(at + 1, 100u8)];
    let mut search = BestFirst::new([0]);
    assert_eq!((search.settle_within(255, moves), search.settled().count()), (Ok(()), 3));
    assert_eq!(search.settle_all(moves), Err(Overflow));
    assert_eq!(search.by_cost(moves).take(5).collect::<Vec<_>>(), [Err(Overflow)]);
}
