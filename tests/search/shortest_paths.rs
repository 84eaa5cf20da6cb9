//! All shortest paths, against brute force.

use crate::common::{Case, Digraph, cases, depths, seeded, successors};
use proptest::prelude::*;
use searchspace::*;
use std::collections::BTreeSet;

/// Every walk of the fewest moves from a start to a goal, as its start and its edges.
fn brute_force(case: &Case) -> Vec<(u32, Vec<usize>)> {
    let depths = depths(&case.graph, &case.starts);
    let Some(&fewest) = case.goals.iter().filter_map(|goal| depths.get(goal)).min() else {
        return Vec::new();
    };
    let starts: BTreeSet<_> = case.starts.iter().copied().collect();
    let mut walks: Vec<_> = starts.into_iter().map(|start| (start, Vec::new(), start)).collect();
    for _ in 0..fewest {
        let extend = |(start, edges, end): (u32, Vec<usize>, u32)| {
            let moves = successors(&case.graph, &end).into_iter();
            moves.map(move |(edge, next)| (start, [&edges[..], &[edge]].concat(), next))
        };
        walks = walks.into_iter().flat_map(extend).collect();
    }
    walks.retain(|(.., end)| case.goals.contains(end));
    walks.into_iter().map(|(start, edges, _)| (start, edges)).collect()
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn the_count_and_the_paths_are_right(case in cases(0..6u64)) {
        let expected = brute_force(&case);
        for problem in [
            Problem::many(&case.graph, case.starts.clone(), case.goals.clone()),
            Problem::until(&case.graph, case.starts.clone(), |state| case.goals.contains(state)),
        ] {
            let paths = ShortestPaths::find(&problem).unwrap();
            prop_assert_eq!(paths.count(), Some(expected.len() as u128));
            let (mut listed, mut states, mut edges) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
            for path in paths.iter() {
                prop_assert!(path.replay(&case.graph).is_ok() && path.has_fewest_moves());
                let cost = path.moves().iter().map(|&edge| case.graph.edges[edge].2).sum();
                prop_assert_eq!(path.cost(), Some(cost));
                listed.push((path.states()[0], path.moves().to_vec()));
                states.extend(path.states().iter().copied().enumerate());
                edges.extend(path.states().windows(2).map(|pair| (pair[0], pair[1])));
            }
            let depths = depths(&case.graph, &case.starts);
            let mut found: Vec<_> = paths.states().map(|state| (depths[state], *state)).collect();
            prop_assert!(found.is_sorted_by_key(|&(depth, _)| depth));
            found.sort();
            prop_assert_eq!(found, Vec::from_iter(states));
            let mut found: Vec<_> = paths.edges().map(|(&from, &to)| (from, to)).collect();
            found.sort();
            prop_assert_eq!(found, Vec::from_iter(edges));
            listed.sort();
            prop_assert_eq!(&listed, &expected);
        }
    }
}

/// A chain with two parallel moves at each step.
fn doubled_chain(moves: u32) -> Digraph {
    Digraph::new(
        moves as usize + 1,
        (0..2 * moves).map(|edge| (edge / 2, edge / 2 + 1, 1)).collect(),
    )
}

#[test]
fn an_overflow_is_reported_and_the_paths_still_come() {
    let chain = doubled_chain(200);
    for (goal, count) in [(3, Some(8)), (127, Some(1 << 127)), (128, None), (200, None)] {
        let paths = ShortestPaths::find(&Problem::new(&chain, 0, goal)).unwrap();
        assert_eq!(paths.count(), count);
        let first: BTreeSet<_> = paths.iter().take(8).map(|path| path.moves().to_vec()).collect();
        assert_eq!((first.len(), paths.edges().count()), (8, goal as usize));
    }
}

#[test]
fn limits_stop_the_count() {
    let chain = doubled_chain(10);
    let count = |limits| {
        ShortestPaths::find(&Problem::new(&chain, 0, 10).limits(limits)).map(|paths| paths.count())
    };
    assert_eq!(count(Limits::new().depth(10)), Ok(Some(1024)));
    assert_eq!(count(Limits::new().depth(9)), Err(Limit::Depth));
    assert_eq!(count(Limits::new().expanded(9)), Err(Limit::Expanded));
    assert_eq!(count(Limits::new().memory(10)), Err(Limit::Memory));
}
