//! Searches that are large enough to fetch ahead, and to list the moves of several states together.

use searchspace::costs::{BestFirst, SearchError};
use searchspace::heuristic::Admissible;
use searchspace::{AStar, Dijkstra, Problem, Searcher, astar, dijkstra, from_weighted_fn};
use std::cell::Cell;
use std::hash::{Hash, Hasher};

const SIDE: usize = 110;
const END: usize = SIDE * SIDE - 1;

thread_local! {
    /// The goal tests since a state was last hashed, and the most that this has been.
    static STREAK: Cell<(u32, u32)> = const { Cell::new((0, 0)) };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct At(usize);

impl Hash for At {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        STREAK.set((0, STREAK.get().1));
        self.0.hash(hasher);
    }
}

/// Right and down, at costs from 0 to 3.
fn moves(&At(at): &At) -> Vec<(At, u64)> {
    let ends = [(at % SIDE + 1 < SIDE, at + 1), (at + SIDE <= END, at + SIDE)];
    let cost = |to: usize| (((at + 7 * to) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 20) % 4;
    ends.into_iter().filter(|end| end.0).map(|(_, to)| (At(to), cost(to))).collect()
}

#[test]
fn they_find_the_least_cost() {
    let mut least = vec![u64::MAX; END + 1];
    least[0] = 0;
    for at in 0..END {
        for (At(to), step) in moves(&At(at)) {
            least[to] = least[to].min(least[at] + step);
        }
    }
    let farthest = (0..=END).max_by_key(|&at| least[at]).unwrap();
    let is_goal = |at: &At| at.0 == farthest;
    let check = |path: &[At], cost| {
        let step = |pair: &[At]| moves(&pair[0]).iter().find(|to| to.0 == pair[1]).unwrap().1;
        assert_eq!((path[0], path[path.len() - 1]), (At(0), At(farthest)));
        assert_eq!((path.windows(2).map(step).sum::<u64>(), cost), (cost, least[farthest]));
    };
    let counted = |at: &At| {
        let (streak, most) = STREAK.get();
        STREAK.set((streak + 1, most.max(streak + 1)));
        is_goal(at)
    };

    let (path, cost) = dijkstra(&At(0), moves, counted).unwrap().unwrap();
    check(&path, cost);
    assert!(STREAK.take().1 > 10, "one call lists no batch");
    let (path, cost) = astar(&At(0), moves, |_| 0, is_goal).unwrap().unwrap();
    check(&path, cost);
    let mut kept = BestFirst::new([At(0)]);
    kept.settle_all(moves).unwrap();
    assert!((0..=END).all(|at| kept.cost(&At(at)) == Some(least[at])));

    let space = from_weighted_fn(moves);
    let problem = Problem::until(&space, [At(0)], counted);
    let path = Dijkstra::new().search(&problem).into_path().unwrap();
    check(path.states(), path.cost().unwrap());
    assert!(STREAK.take().1 > 10, "the searcher lists no batch");
    let path = AStar::new(Admissible(|_: &At| 0u64)).search(&problem).into_path().unwrap();
    check(path.states(), path.cost().unwrap());
}

#[test]
fn a_negative_cost_is_refused_though_the_goal_ties_with_its_parent() {
    for [bad, goal] in [[1, 2], [2, 1]] {
        let has_met = Cell::new(false);
        let moves = |&at: &i32| {
            has_met.set(has_met.get() || at == bad);
            if at == 0 { vec![(1, 1), (2, 1)] } else { vec![(goal, -1)] }
        };
        let found = dijkstra(&0, moves, |&at| at == goal);
        assert_eq!(found == Err(SearchError::Negative), has_met.get());
    }
}
