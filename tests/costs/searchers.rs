//! `AStar` and `Dijkstra` on spaces with a ranking.

use crate::graph::{graphs, seeded};
use proptest::prelude::*;
use searchspace::heuristic::Admissible;
use searchspace::{
    AStar, Census, Dijkstra, Limits, Problem, Report, SearchSpace, Searcher, SpaceCheck, Store,
    from_fn, from_weighted_fn,
};

/// A torus of `side` by `side` with uneven costs. Its ranks are `spread` apart.
fn hills(side: u64, spread: u64) -> impl SearchSpace<State = u64, Move = u64> {
    let cells = side * side;
    let moves = move |&at: &u64| {
        [1, side, cells - 1, cells - side].map(|step| ((at + step) % cells, 1 + at % 7 * (at % 5)))
    };
    from_weighted_fn(moves).with_ranking(
        cells * spread,
        move |&at| at * spread,
        move |n| n / spread,
    )
}

/// Searches from 0 to the cell `away` rows and columns off. A hashed search must do the same.
fn search(
    side: u64,
    spread: u64,
    away: u64,
    store: Option<Store>,
    limits: Limits,
) -> Report<u64, u64> {
    let space = hills(side, spread);
    let problem = Problem::new(&space, 0, away * side + away).limits(limits);
    let hashed = Dijkstra::new().search(&problem.clone().store(Store::Hashed));
    let report = Dijkstra::new().search(&store.into_iter().fold(problem, Problem::store));
    assert_eq!(hashed.stats().store(), Some(Store::Hashed));
    assert!(report.path().is_some() && report.path() == hashed.path());
    assert_eq!(report.stats().generated(), hashed.stats().generated());
    report
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn either_store_gives_a_cheapest_path(graph in graphs(14)) {
        let space = from_weighted_fn(|&at| graph.moves(at));
        let space = space.with_ranking(14, |&at| at as u64, |rank| rank as usize);
        let estimates = graph.estimates();
        let method = AStar::new(Admissible(|&at: &usize| estimates[at]));
        for store in [Store::Hashed, Store::Ranked] {
            let report = method.search(&Problem::many(&space, [0], graph.goals.clone()).store(store));
            prop_assert!(report.stats().expanded() == 0 || report.stats().store() == Some(store));
            graph.check(report.path().map(|path| (path.states().to_vec(), path.cost().unwrap())));
        }
    }
}

#[test]
fn a_search_turns_ranked_once_it_is_large() {
    let store = |side, away| search(side, 1, away, None, Limits::new()).stats().store();
    assert_eq!(store(100, 3), Some(Store::Ranked));
    assert_eq!(store(400, 3), Some(Store::Hashed));
    assert_eq!(store(400, 50), Some(Store::Ranked));
}

#[test]
fn a_short_query_on_a_huge_map_stays_short() {
    let unasked = search(40_000, 1, 3, None, Limits::new());
    assert!(unasked.stats().peak_bytes() < 50_000);
    let asked = search(40_000, 1, 3, Some(Store::Ranked), Limits::new());
    assert_eq!(asked.stats().store(), Some(Store::Ranked));
    assert!(asked.stats().peak_bytes() < 4 << 20);
    let too_many = search(1 << 30, 1, 3, Some(Store::Ranked), Limits::new());
    assert_eq!(too_many.stats().store(), Some(Store::Hashed));
}

#[test]
fn ranks_that_would_fill_the_memory_give_way_to_hashes() {
    let report = search(100, 10_000, 20, Some(Store::Ranked), Limits::new().memory(4 << 20));
    assert_eq!(report.stats().store(), Some(Store::Hashed));
    assert!(report.stats().peak_bytes() > 500_000, "it began with ranks");
}

#[test]
fn a_ranking_joins_a_closure_space_before_or_after_its_predecessors() {
    let ring = from_fn(|&n: &u64| [(n + 1) % 9, (n + 8) % 9]);
    let before = ring.clone().with_ranking(9, |&n| n, |n| n).undirected();
    let after = ring.undirected().with_ranking(9, |&n| n, |n| n);
    assert!(before.ranking().is_some() && after.is_reversible());
    SpaceCheck::new(&before, [0]).predecessors().run().unwrap();
    assert_eq!(Census::new(&after, [0]).run().max_depth(), Some(4));
}

#[test]
fn a_ranking_that_merges_states_is_named() {
    // The rank forgets the lap. A large count makes the search begin hashed.
    for (cells, count) in [(900, 900), (900, 1 << 17), (9000, 1 << 17)] {
        let laps = from_weighted_fn(|&at: &u64| [(at + 1, 1)]);
        let laps = laps.with_ranking(count, |&at| at % cells, |rank| rank);
        let search = || Dijkstra::new().search(&Problem::until(&laps, [0], |&at| at == 20_000));
        let panic = std::panic::catch_unwind(std::panic::AssertUnwindSafe(search)).unwrap_err();
        assert!(panic.downcast_ref::<String>().unwrap().contains("`Ranking::rank`"));
    }
}
