//! Searches that run out of memory.

use crate::measure::{Audit, alone};
use crate::spaces::{Heavy, Number, Shifts};
use searchspace::heuristic::Blind;
use searchspace::puzzles::{Perestanovka, Rule, SlidingPuzzle};
use searchspace::*;

/// Not a power of two apart, so that they meet growing tables at different points.
const LIMITS: [u64; 2] = [1_500_000, 4_000_000];

fn assert_limited<S>(space: &S, start: S::State, goal: S::State, store: Option<Store>)
where
    S: Predecessors<State: Send + Sync> + Sync,
{
    let mut waypoint = start.clone();
    space.successors(&start, |_, next| waypoint = next);
    let methods: [&dyn Searcher<S>; 9] = [
        &Bfs::new(),
        &Bfs::new().threads(3),
        &Bidirectional::new(),
        &Dfs::new(),
        &ParallelFront::new(),
        &Beam::new(Blind).width(20_000).unwrap(),
        &Dijkstra::new(),
        &AStar::new(Blind),
        &Multidirectional::new([waypoint]),
    ];
    let problem = store.into_iter().fold(Problem::new(space, start, goal), Problem::store);
    Audit::run(|audit| {
        for limit in LIMITS {
            for method in methods {
                audit.reported(&method.to_string(), limit, |limits| {
                    let report = method.search(&problem.clone().limits(limits));
                    assert!(is_out_of_memory(&report), "{method}");
                    report.stats().peak_bytes()
                });
            }
        }
    });
}

fn is_out_of_memory<State, Move>(report: &Report<State, Move>) -> bool {
    matches!(report.outcome(), Outcome::LimitReached(Limit::Memory))
}

fn assert_limited_on<N: Number>(space: Shifts<N>, store: Option<Store>) {
    let (start, goal) = space.apart();
    assert_limited(&space, start, goal, store);
}

#[test]
#[ignore = "slow"]
fn plain_states() {
    let _turn = alone();
    assert_limited_on(Shifts::<u64>::hashed(40), None);
}

#[test]
#[ignore = "slow"]
fn states_that_own_heap() {
    let _turn = alone();
    assert_limited_on(Shifts::<Heavy>::hashed(40), None);
}

#[test]
#[ignore = "slow"]
fn a_store_that_turns_ranked_on_the_way() {
    let _turn = alone();
    assert_limited_on(Shifts::<u64>::ranked(21), None);
}

#[test]
fn a_ranked_store_of_states_that_own_heap() {
    let _turn = alone();
    assert_limited_on(Shifts::<Heavy>::ranked(21), Some(Store::Ranked));
}

#[test]
#[ignore = "slow"]
fn packed_boards() {
    let _turn = alone();
    let puzzle = SlidingPuzzle::new(4, 4).unwrap();
    let board = puzzle.random_boards(&puzzle.solved(), 1).unwrap().next().unwrap();
    assert_limited(&puzzle, board, puzzle.solved(), None);
}

#[test]
#[ignore = "slow"]
fn rows_too_long_to_pack() {
    let _turn = alone();
    let game = Perestanovka::new(40, Rule::Both).unwrap();
    assert_limited(&game, game.start(), game.random_rows(1).next().unwrap(), None);
}

/// A ray stops at a dead end, and deepening needs next to no memory, unless the way is endless.
#[test]
#[ignore = "slow"]
fn rays_and_deepening_on_an_endless_line() {
    let _turn = alone();
    struct Line<N>(std::marker::PhantomData<N>);

    impl<N: Number> SearchSpace for Line<N> {
        type State = N;
        type Move = ();

        fn successors(&self, state: &N, mut emit: impl FnMut((), N)) {
            emit((), N::new(state.value() + 1));
        }
        fn heap_bytes(&self, _: &N) -> usize {
            N::HEAP_BYTES
        }
    }

    fn check<N: Number>(audit: &mut Audit) {
        let (line, far) = (Line(std::marker::PhantomData), |state: &N| (1 << 40) - state.value());
        let methods: [&dyn Searcher<Line<N>>; 4] =
            [&Ray::new(), &Ray::guided(far), &IdaStar::new(far), &AStar::new(far)];
        for limit in LIMITS {
            for method in methods {
                audit.reported(
                    &format!("{method}, {} on the heap", N::HEAP_BYTES),
                    limit,
                    |limits| {
                        let problem = Problem::new(&line, N::new(1), N::new(0)).limits(limits);
                        let report = method.search(&problem);
                        assert!(is_out_of_memory(&report), "{method}");
                        report.stats().peak_bytes()
                    },
                );
            }
        }
    }
    Audit::run(|audit| {
        check::<u64>(audit);
        check::<Heavy>(audit);
    });
}

#[test]
#[ignore = "slow"]
fn deepening_gives_up_its_table_to_keep_to_the_limit() {
    let _turn = alone();
    fn check<N: Number>(audit: &mut Audit) {
        let space = Shifts::<N>::hashed(40);
        let (start, goal) = space.apart();
        let problem = Problem::new(&space, start, goal);
        let methods: [&dyn Searcher<_>; 2] = [&Iddfs::new(), &IdaStar::new(Blind)];
        for method in methods {
            audit.reported(
                &format!("{method}, {} on the heap", N::HEAP_BYTES),
                LIMITS[0],
                |limits| {
                    let report = method.search(&problem.clone().limits(limits.expanded(50_000)));
                    assert_eq!(report.outcome(), &Outcome::LimitReached(Limit::Expanded));
                    assert_eq!(report.stats().store(), None);
                    report.stats().peak_bytes()
                },
            );
        }
    }
    Audit::run(|audit| {
        check::<u64>(audit);
        check::<Heavy>(audit);
    });
}

#[test]
#[ignore = "slow"]
fn deepening_on_a_sliding_board() {
    let _turn = alone();
    // On the largest board one thread's stack takes most of the smaller limit.
    for (side, limit) in [(5, 1 << 20), (16, 2 << 20), (16, 64 << 20)] {
        let puzzle = SlidingPuzzle::new(side, side).unwrap();
        let board = puzzle.random_boards(&puzzle.solved(), 1).unwrap().next().unwrap();
        let method = IdaStar::new(puzzle.manhattan(&puzzle.solved()).unwrap()).threads(8);
        Audit::run(|audit| {
            audit.reported(&format!("ida on {side}x{side}"), limit, |limits| {
                // A limit on expansions would keep the search on one thread.
                let token = CancelToken::new();
                let problem = Problem::new(&puzzle, board, puzzle.solved())
                    .limits(limits.cancelled_by(&token))
                    .on_progress(|progress| {
                        if progress.expanded() > 300_000 {
                            token.cancel();
                        }
                    });
                let report = method.search(&problem);
                assert_eq!(report.outcome(), &Outcome::LimitReached(Limit::Cancelled));
                report.stats().peak_bytes()
            });
        });
    }
}

#[test]
fn a_trace_counts_too() {
    let _turn = alone();
    let space = Shifts::<Heavy>::hashed(40);
    let (start, goal) = space.apart();
    let problem = Problem::new(&space, start, goal).traced(usize::MAX);
    Audit::run(|audit| {
        for limit in LIMITS {
            audit.reported("bfs", limit, |limits| {
                let report = Bfs::new().search(&problem.clone().limits(limits));
                assert!(is_out_of_memory(&report));
                report.stats().peak_bytes()
            });
        }
    });
}

#[test]
fn all_shortest_paths() {
    let _turn = alone();
    let space = Shifts::<Heavy>::hashed(14);
    let problem = Problem::new(&space, Heavy::new([0; 32]), Heavy::new([(1 << 14) - 1; 32]));
    Audit::run(|audit| {
        audit.built("paths", |limits| ShortestPaths::find(&problem.clone().limits(limits)).is_ok());
    });
}
