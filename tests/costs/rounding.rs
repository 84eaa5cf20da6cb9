//! Sums of floats that differ only by rounding are ties, and no others are.

use crate::graph::{graphs, seeded};
use proptest::prelude::*;
use searchspace::costs::{BestFirst, CheapestPaths, Cost, SearchError, yen};
use searchspace::dijkstra;

/// The cheapest paths from state 0 to the first goal, sorted.
fn cheapest<C: Cost>(
    edges: &[(usize, usize, C)],
    estimate: &dyn Fn(usize) -> C,
    goals: &[usize],
) -> Result<Vec<Vec<usize>>, SearchError> {
    let moves = |&at: &usize| edges.iter().filter(move |e| e.0 == at).map(|e| (e.1, e.2));
    let found = CheapestPaths::find(&0, moves, |&at| estimate(at), |at| goals.contains(at))?;
    let mut paths: Vec<_> = found.iter().collect();
    assert_eq!(found.count(), Some(paths.len() as u128));
    paths.sort();
    Ok(paths)
}

fn converted<C, D>(edges: &[(usize, usize, C)], to: fn(&C) -> D) -> Vec<(usize, usize, D)> {
    edges.iter().map(|edge| (edge.0, edge.1, to(&edge.2))).collect()
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn tenths_tie_as_whole_numbers_do(mut graph in graphs(8)) {
        graph.edges.iter_mut().for_each(|edge| edge.2 = edge.2 % 4 + 1);
        let (edges, goals, left) = (&graph.edges, &graph.goals, graph.estimates());
        let whole = cheapest(&converted(edges, |&cost| (cost, 0)), &|at| (left[at], 0u64), goals);
        let double = converted(edges, |&cost| cost as f64 * 0.1);
        prop_assert_eq!(&cheapest(&double, &|at| (0..left[at]).map(|_| 0.1).sum(), goals), &whole);
        let single = converted(edges, |&cost| cost as f32 / 10.0);
        prop_assert_eq!(&cheapest(&single, &|at| left[at] as f32 * 0.1, goals), &whole);

        // Where the first parts tie, the second decide.
        let whole = cheapest(&converted(edges, |&cost| (cost, cost % 3)), &|_| (0, 0), goals);
        let pairs = converted(edges, |&cost| (cost as f64 / 10.0, (cost % 3) as f32 * 0.7));
        prop_assert_eq!(cheapest(&pairs, &|at| (left[at] as f64 * 0.1, 0.0), goals), whole);
    }
}

#[test]
fn straight_and_diagonal_moves_tie_in_any_order() {
    let moves = |&(x, y): &(u8, u8)| [((x + 1, y), 1.0), ((x + 1, y + 1), 2f64.sqrt())];
    let beeline = |&(x, y): &(u8, u8)| (20.0 - f64::from(x)).hypot(10.0 - f64::from(y));
    for weight in [0.0, 1.0] {
        let paths =
            CheapestPaths::find(&(0, 0), moves, |at| weight * beeline(at), |&at| at == (20, 10));
        assert_eq!(paths.map(|paths| paths.count()), Ok(Some(184_756)));
    }
}

#[test]
fn a_pair_s_second_part_decides_between_sums_that_differ_by_rounding() {
    let roads = [vec![(1, (0.1, 0u32)), (2, (0.3, 5))], vec![(2, (0.2, 1))], vec![]];
    let (moves, is_goal) = (|&at: &usize| roads[at].clone(), |&at: &usize| at == 2);
    let best = (vec![0, 1, 2], (0.1 + 0.2, 1));
    assert_eq!(dijkstra(&0, moves, is_goal), Ok(Some(best.clone())));
    assert_eq!(yen(&0, moves, is_goal, 2), Ok(vec![best, (vec![0, 2], (0.3, 5))]));
}

#[test]
fn the_tolerance_does_not_grow_with_the_path() {
    // A thousand moves of a tenth, beside one move.
    let count = |direct: f32| {
        let chain = (0..1000).map(|at| (at, at + 1, 0.1));
        let paths = cheapest(&Vec::from_iter(chain.chain([(0, 1000, direct)])), &|_| 0.0, &[1000]);
        paths.unwrap().iter().map(Vec::len).collect::<Vec<_>>()
    };
    assert_eq!([99.9999, 100.0, 100.0001].map(count), [vec![2], vec![1001, 2], vec![1001]]);
}

#[test]
fn small_differences_are_differences() {
    let edges = [(0, 1, 0.1), (1, 2, 0.2), (0, 2, 0.3 + 1e-15)];
    assert_eq!(cheapest(&edges, &|_| 0.0, &[2]), Ok(vec![vec![0, 1, 2]]));
    let edges = [(0, 1, 1.6e7f32), (1, 2, 1.0), (0, 2, 1.6e7)];
    assert_eq!(cheapest(&edges, &|_| 0.0, &[2]), Ok(vec![vec![0, 2]]));
}

#[test]
fn a_bound_takes_in_a_sum_that_rounding_has_pushed_past_it() {
    for (bound, states) in [(0.3, 4), (0.3 - 1e-14, 3), (30.0, 301)] {
        let mut search = BestFirst::new([0]);
        search.settle_within(bound, |&at: &u32| [(at + 1, 0.1)]).unwrap();
        assert_eq!(search.settled().count(), states);
    }
}
