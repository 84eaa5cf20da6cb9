//! The order of a state's moves may differ between calls. Only ties between paths may then change.

use crate::common::{Case, Dice, Digraph, cases, costs, depths, predecessors, seeded, successors};
use crate::judge::{Promise, Truth, methods};
use proptest::prelude::*;
use searchspace::heuristic::{Admissible, Blind};
use searchspace::*;
use std::collections::HashSet;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread::{self, ThreadId};

/// A space whose moves come in another order on each call.
struct Shuffled<S>(S, AtomicU64);

impl<S> Shuffled<S> {
    fn shuffle<T>(&self, moves: Vec<T>) -> Vec<T> {
        Dice(self.1.fetch_add(0x9e37_79b9_7f4a_7c15, Relaxed)).shuffled(moves)
    }
}

impl<S: SearchSpace> SearchSpace for Shuffled<S> {
    type State = S::State;
    type Move = S::Move;

    fn successors(&self, state: &S::State, mut emit: impl FnMut(S::Move, S::State)) {
        self.shuffle(successors(&self.0, state)).into_iter().for_each(|(step, to)| emit(step, to));
    }
    fn cost(&self, from: &S::State, step: &S::Move, to: &S::State) -> u64 {
        self.0.cost(from, step, to)
    }
    fn ranking(&self) -> Option<impl Ranking<S::State>> {
        self.0.ranking()
    }
    fn may_follow(&self, previous: &S::Move, next: &S::Move) -> bool {
        self.0.may_follow(previous, next)
    }
}

impl<S: Predecessors> Predecessors for Shuffled<S> {
    fn predecessors(&self, state: &S::State, mut emit: impl FnMut(S::Move, S::State)) {
        let moves = self.shuffle(predecessors(&self.0, state));
        moves.into_iter().for_each(|(step, from)| emit(step, from));
    }
}

fn shuffled(case: &Case, seed: u64) -> Shuffled<Digraph> {
    Shuffled(case.graph.clone(), AtomicU64::new(seed))
}

/// The moves of each path, in an order that does not depend on the search.
fn sorted(paths: impl Iterator<Item = Path<u32, usize>>) -> Vec<(Vec<usize>, Option<u64>)> {
    let mut all = Vec::from_iter(paths.map(|path| (path.moves().to_vec(), path.cost())));
    all.sort();
    all
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn every_searcher_keeps_its_promise(case in cases(0..6u64), seed: u64, depth in 0..6usize) {
        let space = &shuffled(&case, seed);
        let truth = Truth::new(space, &case.starts, &case.goals);
        let left = costs(&case.graph.reversed(), &case.goals);
        let guide = Admissible(|state: &u32| left.get(state).map_or(3, |&cost| cost as u64 / 2));
        let mut methods = methods(&guide, &[0]);
        methods.push((Box::new(IdaStar::new(&guide).threads(2)), Promise::LeastCost));
        methods.push((Box::new(AnytimeAStar::new(&guide)), Promise::LeastCost));
        methods.push((Box::new(AnytimeBeam::new(&guide)), Promise::LeastCost));
        methods.push((Box::new(Solver::new(Aim::Shortest)), Promise::LeastCost));
        methods.push((Box::new(Solver::new(Aim::Any)), Promise::SomePath));
        methods.push((Box::new(Beam::new(&guide).width(2).unwrap().threads(2)), Promise::Nothing));
        let listed = Problem::many(space, case.starts.clone(), case.goals.clone());
        let tested = Problem::until(space, case.starts.clone(), |state| case.goals.contains(state));
        for (method, promise) in methods {
            let name = method.to_string();
            for problem in [&listed, &tested, &listed.clone().traced(20)] {
                truth.check(&name, promise, &method.search(problem));
            }
            let report = method.search(&listed.clone().limits(Limits::new().depth(depth)));
            truth.check_claims(&name, &report);
            if promise == Promise::FewestMoves || ["dfs", "parallel-front", "ida"].contains(&&*name) {
                let is_within = truth.fewest_moves.is_some_and(|moves| moves <= depth);
                prop_assert_eq!(report.path().is_some(), is_within, "{}", name);
            }
        }
    }

    #[test]
    fn lists_tables_and_checks_do_not_change(case in cases(0..6u64), seed: u64) {
        let space = &shuffled(&case, seed);
        let ours = Problem::many(space, case.starts.clone(), case.goals.clone());
        let fixed = Problem::many(&case.graph, case.starts.clone(), case.goals.clone());
        prop_assert_eq!(
            sorted(ShortestPaths::find(&ours).unwrap().iter()),
            sorted(ShortestPaths::find(&fixed).unwrap().iter())
        );
        let search = IdaStar::new(Blind);
        if let Some(path) = Dfs::new().search(&ours).into_path() {
            prop_assert_eq!(
                sorted(search.solutions(&ours).map(Result::unwrap)),
                sorted(search.solutions(&fixed).map(Result::unwrap))
            );
            let shorter = ours.shorten(&path).unwrap().into_path().unwrap();
            prop_assert!(shorter.replay(space).is_ok() && case.goals.contains(shorter.end()));
        }

        let table = DistanceTable::builder(space, case.goals.clone()).build().unwrap();
        Truth::new(space, &case.starts, &case.goals).check("table", Promise::FewestMoves, &table.search(&ours));
        let left = depths(&case.graph.reversed(), &case.goals);
        for state in 0..case.graph.states() {
            prop_assert_eq!(table.path(&state).map(|path| path.len()), left.get(&state).copied());
        }
        let census = Census::new(space, case.starts.clone()).run();
        prop_assert_eq!(census.counts().iter().sum::<u64>(), depths(space, &case.starts).len() as u64);
        prop_assert_eq!(SpaceCheck::new(space, case.starts.clone()).predecessors().run(), Ok(()));
    }
}

#[test]
fn moves_may_come_from_a_hash_set() {
    let space = from_fn(|&n: &u32| HashSet::from([n + 1, n * 2]).into_iter().filter(|&n| n <= 40));
    let star = from_fn(|&n: &u32| (1..=8).filter(|_| n == 0).collect::<HashSet<u32>>());
    for _ in 0..30 {
        let problem = Problem::new(&space, 1, 37);
        for report in [IdaStar::new(Blind).search(&problem), Iddfs::new().search(&problem)] {
            assert_eq!(report.path().unwrap().states(), [1, 2, 4, 8, 9, 18, 36, 37]);
        }
        assert!(ParallelFront::new().search(&Problem::new(&star, 0, 8)).path().is_some());
    }
}

/// A binary tree. Two parallel moves lead to each child, and each allows only the moves to one of
/// the grandchildren, so a thread that takes one move for the other loses half of a subtree.
struct Forks {
    caller: ThreadId,
    is_helped: AtomicBool,
}

impl SearchSpace for Forks {
    type State = u32;
    /// The side that the move takes, and the side that the next must take.
    type Move = (u32, u32);

    fn successors(&self, &n: &u32, mut emit: impl FnMut((u32, u32), u32)) {
        self.is_helped.fetch_or(thread::current().id() != self.caller, Relaxed);
        (0..4).for_each(|sides| emit((sides % 2, sides / 2), 2 * n + sides % 2));
    }
    fn may_follow(&self, previous: &(u32, u32), next: &(u32, u32)) -> bool {
        previous.1 == next.0
    }
}

#[test]
fn threads_find_their_subtrees_again_among_parallel_moves() {
    let forks = Forks { caller: thread::current().id(), is_helped: AtomicBool::new(false) };
    let space = Shuffled(forks, AtomicU64::new(0));
    let (alone, shared) = (IdaStar::new(Blind), IdaStar::new(Blind).threads(3));
    for goal in (1 << 12..1 << 13).step_by(701) {
        let by_test = Problem::until(&space, [1], |&n| n == goal);
        let by_any_thread = Problem::until_sync(&space, [1], |&n| n == goal);
        for problem in [Problem::new(&space, 1, goal), by_test, by_any_thread] {
            let path = shared.search(&problem).into_path().unwrap();
            assert_eq!(path.states(), Vec::from_iter((0..=12).rev().map(|shift| goal >> shift)));
        }
        let problem = Problem::new(&space.0, 1, goal);
        let expanded = |report: Report<_, _>| report.stats().expanded();
        assert_eq!(expanded(shared.search(&problem)), expanded(alone.search(&problem)));
    }
    assert!(space.0.is_helped.load(Relaxed));
}
