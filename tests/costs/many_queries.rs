//! Landmarks and a kept search from both ends: right on any graph, and sparing on a map.

use crate::graph::{Graph, graphs, seeded};
use proptest::prelude::*;
use searchspace::costs::{
    BestFirst, BothEnds, Cost, Landmarks, SearchError, dijkstra_bidirectional,
};
use searchspace::heuristic::Admissible;
use searchspace::{AStar, Problem, Searcher, from_weighted_fn};
use std::cell::Cell;
use std::fmt::Debug;
use std::time::Duration;

type Lists<C> = Vec<Vec<(usize, C)>>;

fn lists<C>(graph: &Graph, convert: impl Fn(u64) -> C) -> Lists<C> {
    let list = |at| graph.moves(at).into_iter().map(|(to, cost)| (to, convert(cost))).collect();
    (0..graph.len).map(list).collect()
}

/// Each state's least cost, with sums taken in the order of the path, by Bellman and Ford.
fn costs_from<C: Cost>(lists: &Lists<C>, start: usize) -> Vec<Option<C>> {
    let mut costs: Vec<_> = (0..lists.len()).map(|at| (at == start).then_some(C::ZERO)).collect();
    let mut lowered = std::collections::VecDeque::from([start]);
    while let Some(from) = lowered.pop_front() {
        for &(to, step) in &lists[from] {
            let cost = costs[from].and_then(|cost| cost.checked_add(step));
            if cost.is_some() && (costs[to].is_none() || cost < costs[to]) {
                costs[to] = cost;
                lowered.push_back(to);
            }
        }
    }
    costs
}

fn assert_admissible<C: Cost + Debug>(lists: &Lists<C>, estimate: &dyn Fn(usize, usize) -> C) {
    for start in 0..lists.len() {
        for (goal, least) in costs_from(lists, start).into_iter().enumerate() {
            let estimate = estimate(start, goal);
            assert!(
                estimate >= C::ZERO && least.is_none_or(|least| estimate <= least),
                "{least:?}"
            );
        }
    }
}

/// A lattice with random costs. If it is `one_way`, a tenth of its moves cannot be undone.
fn lattice(side: usize, one_way: bool) -> Graph {
    let (mut dice, mut edges) = (fastrand::Rng::with_seed(1), Vec::new());
    for from in 0..side * side {
        let east = (from % side + 1 < side).then_some(from + 1);
        for to in east.into_iter().chain((from / side + 1 < side).then_some(from + side)) {
            let cost = dice.u64(1000..9000);
            edges.push((from, to, cost));
            edges.extend((!one_way || dice.u8(..10) > 0).then_some((to, from, cost)));
        }
    }
    Graph { len: side * side, edges, goals: Vec::new(), quarters: Vec::new() }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn landmarks_never_estimate_too_high(
        mut graph in graphs(12),
        is_two_way: bool,
        count in prop_oneof![0..4usize, Just(9), Just(usize::MAX)],
    ) {
        if is_two_way {
            graph.edges.truncate(graph.len);
            graph.edges.extend(graph.reversed().edges);
        }
        macro_rules! check {
            ($($convert:expr),*) => {for lists in [$(lists(&graph, $convert)),*] {
                // Some states may be out of the first two's reach, and so unknown.
                let landmarks = Landmarks::new(count, 0..graph.len.min(2), |&at| lists[at].clone())?;
                assert_admissible(&lists, &|start, goal| landmarks.towards(&goal)(&start));
            }};
        }
        check!(|cost| cost, |cost| (cost << 40) + cost % 7, |cost| 1u64 << (cost % 50));
        check!(|cost| cost as f32 * 0.1, |cost| cost as f32 * 1e-44);
        check!(Duration::from_millis);
        check!(|cost| cost as f64 / 3.0, |cost| [1e308, 0.0, f64::INFINITY, 1e-320][cost as usize % 4]);
    }

    #[test]
    fn a_kept_search_from_both_ends_answers_each_query(graph in graphs(10)) {
        let (ahead, behind) = (lists(&graph, |cost| cost), lists(&graph.reversed(), |cost| cost));
        let (ahead, behind) = (|&at: &usize| ahead[at].clone(), |&at: &usize| behind[at].clone());
        let (mut hashed, mut numbered) = (BothEnds::new(), BothEnds::new().numbered(graph.len, |&at| at));
        for start in 0..graph.len {
            for (goal, least) in graph.costs_from(&[start]).into_iter().enumerate() {
                let found = numbered.find(&start, &goal, ahead, behind)?;
                prop_assert_eq!(&found, &hashed.find(&start, &goal, ahead, behind)?);
                prop_assert_eq!(found.as_ref().map(|found| found.1), least);
                if let Some((path, cost)) = found {
                    prop_assert!(path[0] == start && path.ends_with(&[goal]) && graph.cost_of(&path) == cost);
                }
            }
        }
    }
}

/// Returns the expansions of some queries with landmarks, and without. Their costs must be equal.
fn expansions<C: Cost + Debug>(lists: &Lists<C>, estimate: &dyn Fn(usize, usize) -> C) -> [u32; 2] {
    let (mut counts, mut search) = ([0; 2], BestFirst::new([]));
    for (start, goal) in (1..10).map(|query| (query * 97 % 400, query * 251 % 400)) {
        let [guided, blind] = [0, 1].map(|way| {
            let moves = |&at: &usize| {
                counts[way] += 1;
                lists[at].clone()
            };
            let estimate = |&at: &usize| if way == 0 { estimate(at, goal) } else { C::ZERO };
            search.find([start], moves, estimate, |&at| at == goal).unwrap().map(|found| found.1)
        });
        assert_eq!(guided, blind);
    }
    counts
}

#[test]
fn landmarks_spare_most_of_the_work_on_any_map() {
    let mut islands = lattice(20, false);
    islands.len += 40;
    islands.edges.extend((400..420).flat_map(|at| [(at, at + 20, 1), (at + 20, at, 1)]));
    let mut dead_ends = lattice(20, true);
    dead_ends.len += 40;
    dead_ends.edges.extend((0..20).flat_map(|at| [(at * 19, 400 + at, 9), (420 + at, at * 7, 9)]));
    let mut walled = lattice(20, false);
    walled.len += 1;
    walled.edges.extend([(7, 400, 1 << 50), (400, 7, 1 << 50)]);
    let mut platforms = lattice(20, false);
    platforms.len += 400;
    platforms.edges.extend((0..400).flat_map(|at| [(at, at + 400, 1), (at + 400, at, 1)]));
    for graph in [islands, dead_ends, walled, platforms] {
        let lists = lists(&graph, |cost| cost as f32 * 0.001);
        let landmarks = Landmarks::new(8, (0..graph.len).rev(), |&at| lists[at].clone());
        let landmarks = landmarks.unwrap().numbered(graph.len, |&at| at).unwrap();
        let [guided, blind] = expansions(&lists, &|at, goal| landmarks.towards(&goal)(&at));
        assert!(guided * 5 < blind, "{guided} of {blind}");
    }
}

#[test]
fn a_long_sum_that_rounds_down_is_still_not_overestimated() {
    const END: u32 = 10_000;
    let moves = |&at: &u32| (at < END).then_some((at + 1, 0.1f32));
    let landmarks = Landmarks::new(2, [0], moves).unwrap();
    let (estimate, sum) = (landmarks.towards(&END)(&0), (0..END).map(|_| 0.1f32).sum());
    assert!(980.0 < estimate && estimate <= sum && sum < 999.91, "{estimate} for {sum}");
}

#[test]
fn landmarks_are_exact_on_an_open_grid_and_serve_the_searcher() {
    let moves = |&(x, y): &(u64, u64)| {
        let beside = [(x + 1, y), (x, y + 1), (x.wrapping_sub(1), y), (x, y.wrapping_sub(1))];
        beside.into_iter().filter(|&(x, y)| x < 12 && y < 12).map(|to| (to, 1u64))
    };
    let (landmarks, space) = (Landmarks::new(4, [(5, 5)], moves).unwrap(), from_weighted_fn(moves));
    let search = AStar::new(Admissible(landmarks.towards(&(9, 2))));
    let report = search.search(&Problem::new(&space, (1, 8), (9, 2)));
    assert!(report.path().is_some_and(|path| path.cost() == Some(14) && path.has_least_cost()));
    assert_eq!(report.stats().expanded(), 14);
}

#[test]
fn landmarks_name_bad_costs_and_numberings() {
    let ring = |cost: f64| Landmarks::new(2, [0], move |&at: &usize| [((at + 1) % 5, cost)]);
    assert_eq!(ring(-1.0).err(), Some(SearchError::Negative));
    assert_eq!(ring(f64::NAN).err(), Some(SearchError::NotANumber));
    for (count, modulus) in [(4, 5), (5, 4)] {
        let numbered = ring(1.0).unwrap().numbered(count, |&at| at % modulus);
        assert_eq!(numbered.err(), Some(SearchError::Numbering));
    }
}

#[test]
fn a_kept_search_from_both_ends_names_a_one_way_move_off_its_path() {
    let mut graph = lattice(12, false);
    graph.edges.retain(|edge| (edge.0, edge.1) != (13, 12));
    let (lists, mut search) = (lists(&graph, |cost| cost), BothEnds::new());
    let moves = |&at: &usize| lists[at].clone();
    assert_eq!(search.find(&1, &143, moves, moves), Err(SearchError::Predecessors));
    // An error leaves nothing behind.
    assert_eq!(search.find(&143, &143, moves, moves), Ok(Some((vec![143], 0))));
    let mut aliased = search.numbered(144, |&at| at / 2);
    assert_eq!(aliased.find(&0, &143, moves, moves), Err(SearchError::Numbering));
}

#[test]
fn both_ends_take_states_in_batches_and_waste_little() {
    // Beside its many dear moves, each end has one long way that is cheap. A batch takes some of
    // the dear states early, and each step along the way makes one of them cheaper.
    let mut star: Lists<u64> = vec![Vec::new(); 1200];
    let spokes = (2..599).flat_map(|at| [(0, at, 5000 + at as u64), (1199, 1199 - at, 5000)]);
    for (from, to, cost) in (0..1199).map(|at| (at, at + 1, 1)).chain(spokes) {
        star[from].push((to, cost));
        star[to].push((from, cost));
    }
    for lists in [star, lists(&lattice(35, false), |cost| cost)] {
        let calls = Cell::new(0);
        let moves = |&at: &usize| {
            calls.set(calls.get() + 1);
            lists[at].iter().copied()
        };
        let least = costs_from(&lists, 0);
        for goal in [1199, 1100, 1000] {
            let (path, cost) = dijkstra_bidirectional(&0, &goal, moves, moves).unwrap().unwrap();
            // The test of the path asks twice about each of its states.
            let expansions = calls.replace(0) - 2 * path.len();
            assert!(Some(cost) == least[goal] && expansions < 1600, "{expansions}");
        }
    }
}

#[test]
fn a_near_query_after_a_far_one_does_little() {
    let calls = Cell::new(0);
    let mut search = BothEnds::new().numbered(1 << 20, |&at: &usize| {
        calls.set(calls.get() + 1);
        at
    });
    let line = |&at: &usize| [(at - 1, 1), (at + 1, 1)];
    assert!(matches!(search.find(&5000, &7000, line, line), Ok(Some((_, 2000)))));
    assert!(calls.replace(0) > 4000);
    assert_eq!(search.find(&5000, &5002, line, line), Ok(Some((vec![5000, 5001, 5002], 2))));
    assert!(calls.get() < 30);
}
