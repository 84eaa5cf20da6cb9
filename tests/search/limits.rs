//! Limits, cancellation, progress, and what a stopped search offers.

use crate::common::Digraph;
use crate::judge::methods;
use searchspace::heuristic::{Admissible, Blind};
use searchspace::puzzles::SlidingPuzzle;
use searchspace::*;
use std::cell::RefCell;
use std::time::Duration;

/// A quadrant of the plane, on two floors with no stairs: neither side of a search ever runs dry.
struct Floors {
    heap_bytes: usize,
}

type Spot = (u8, u32, u32);

impl SearchSpace for Floors {
    type State = Spot;
    type Move = ();
    fn successors(&self, &(floor, x, y): &Spot, mut emit: impl FnMut((), Spot)) {
        emit((), (floor, x.wrapping_add(1), y));
        emit((), (floor, x, y.wrapping_add(1)));
    }
    fn heap_bytes(&self, _: &Spot) -> usize {
        self.heap_bytes
    }
}

impl Predecessors for Floors {
    fn predecessors(&self, &(floor, x, y): &Spot, mut emit: impl FnMut((), Spot)) {
        emit((), (floor, x.wrapping_sub(1), y));
        emit((), (floor, x, y.wrapping_sub(1)));
    }
}

const FLOORS: Floors = Floors { heap_bytes: 0 };

fn hopeless(space: &Floors, limits: Limits) -> Problem<'_, Floors> {
    Problem::new(space, (0, 0, 0), (1, 0, 0)).limits(limits)
}

fn all_methods() -> impl Iterator<Item = Box<dyn Searcher<Floors>>> {
    methods(&Blind, &[(2, 0, 0)]).into_iter().map(|(method, _)| method)
}

fn is_deepening(method: &dyn Searcher<Floors>) -> bool {
    ["ida", "iddfs"].contains(&&*method.to_string())
}

fn stopped_by(limit: Limit, method: &dyn Searcher<Floors>, problem: &Problem<'_, Floors>) -> Stats {
    let report = method.search(problem);
    assert_eq!(report.outcome(), &Outcome::LimitReached(limit), "{method}");
    *report.stats()
}

#[test]
fn the_depth_limit() {
    for (method, depth) in
        [0, 1, 30].into_iter().flat_map(|depth| all_methods().map(move |method| (method, depth)))
    {
        stopped_by(Limit::Depth, &*method, &hopeless(&FLOORS, Limits::new().depth(depth)));
    }
}

#[test]
fn the_expansion_limit_is_exact() {
    for most in [0, 1, 5001] {
        for method in all_methods() {
            let problem = hopeless(&FLOORS, Limits::new().expanded(most));
            assert_eq!(
                stopped_by(Limit::Expanded, &*method, &problem).expanded(),
                most,
                "{method}"
            );
        }
    }
}

#[test]
#[ignore = "slow"]
fn the_memory_limit() {
    assert_eq!(Limits::DEFAULT_MEMORY, 4 << 30);
    for bytes in [0, 100, 20_000, 1 << 20] {
        // Deepening makes do with next to no memory.
        for method in all_methods().filter(|method| bytes <= 100 || !is_deepening(&**method)) {
            let stats = stopped_by(
                Limit::Memory,
                &*method,
                &hopeless(&FLOORS, Limits::new().memory(bytes)),
            );
            assert!(stats.peak_bytes() <= bytes, "{method}");
            assert!(bytes < 1 << 20 || stats.peak_bytes() > bytes / 3, "{method}: {stats:?}");
        }
    }
}

#[test]
fn the_memory_limit_counts_what_states_declare() {
    let heavy = Floors { heap_bytes: 100_000 };
    for method in all_methods() {
        let stats =
            stopped_by(Limit::Memory, &*method, &hopeless(&heavy, Limits::new().memory(1 << 20)));
        assert!(is_deepening(&*method) || stats.expanded() <= 10, "{method}");
    }
}

#[test]
fn a_near_goal_among_many_ranks_takes_little_memory() {
    let game = puzzles::Perestanovka::new(13, puzzles::Rule::Forward).unwrap();
    let target = crate::common::Dice(1).walk(&game, &game.start(), 3);
    let report = Bfs::new().search(&Problem::new(&game, game.start(), target));
    assert!(report.path().is_some() && report.stats().peak_bytes() < 1 << 20);
}

#[test]
fn the_time_limit() {
    for time in [Duration::ZERO, Duration::from_millis(5)] {
        for method in all_methods() {
            let stats =
                stopped_by(Limit::Time, &*method, &hopeless(&FLOORS, Limits::new().time(time)));
            assert!(stats.time() >= time, "{method}");
        }
    }
    let endless = Limits::new().time(Duration::MAX).expanded(10);
    stopped_by(Limit::Expanded, &Bfs::new(), &hopeless(&FLOORS, endless));
}

#[test]
fn cancellation_from_another_thread() {
    for method in all_methods() {
        let token = CancelToken::new();
        let (begun, has_begun) = std::sync::mpsc::channel();
        let problem = hopeless(&FLOORS, Limits::new().cancelled_by(&token))
            .on_progress(move |_| _ = begun.send(()));
        let canceller = std::thread::spawn(move || has_begun.recv().map(|()| token.cancel()));
        stopped_by(Limit::Cancelled, &*method, &problem);
        assert_eq!(canceller.join().unwrap(), Ok(()));
        assert_eq!(stopped_by(Limit::Cancelled, &*method, &problem).expanded(), 0, "{method}");
    }
}

fn assert_moves_forward(name: &str, seen: &[Progress]) {
    assert_eq!(seen[0].expanded(), 0, "{name}");
    assert!(seen.is_sorted_by_key(Progress::expanded), "{name}: {seen:?}");
    let steps = seen.windows(2).filter(|pair| pair[0].expanded() < pair[1].expanded());
    assert!(steps.count() >= 3, "{name}: {seen:?}");
}

#[test]
fn progress_only_moves_forward() {
    let watch = |method: &dyn Searcher<Floors>| {
        let token = CancelToken::new();
        let seen = RefCell::new(Vec::<Progress>::new());
        let problem =
            hopeless(&FLOORS, Limits::new().cancelled_by(&token)).on_progress(|progress| {
                let mut seen = seen.borrow_mut();
                seen.push(*progress);
                if seen.chunk_by(|a, b| a.expanded() == b.expanded()).count() > 4 {
                    token.cancel();
                }
            });
        let stats = stopped_by(Limit::Cancelled, method, &problem);
        let seen = seen.borrow();
        assert_moves_forward(&method.to_string(), &seen);
        assert!(seen[seen.len() - 1].expanded() <= stats.expanded(), "{method}");
        assert!(seen.iter().all(|progress| progress.bytes() <= stats.peak_bytes()), "{method}");
    };
    // Side by side, since reports are 50 ms apart.
    std::thread::scope(|scope| {
        for index in 0..all_methods().count() {
            scope.spawn(move || watch(&*all_methods().nth(index).unwrap()));
        }
    });
}

#[test]
fn limits_stop_threads_on_a_hard_board() {
    let puzzle = SlidingPuzzle::new(6, 6).unwrap();
    let board = puzzle.random_boards(&puzzle.solved(), 1).unwrap().next().unwrap();
    let manhattan = puzzle.manhattan(&puzzle.solved()).unwrap();
    let threaded: [&dyn Searcher<SlidingPuzzle>; 2] =
        [&IdaStar::new(&manhattan).threads(2), &Bfs::new().threads(2)];
    for method in threaded {
        let problem = Problem::new(&puzzle, board.clone(), puzzle.solved());
        let report =
            method.search(&problem.clone().limits(Limits::new().time(Duration::from_millis(40))));
        assert_eq!(report.outcome(), &Outcome::LimitReached(Limit::Time), "{method}");
        let closest = report.closest().map(|path| path.replay(&puzzle));
        assert_eq!(closest, (method.to_string() == "threaded-ida").then_some(Ok(())), "{method}");

        let token = CancelToken::new();
        let problem = problem.limits(Limits::new().cancelled_by(&token)).on_progress(|progress| {
            if progress.expanded() > 0 {
                token.cancel();
            }
        });
        assert_eq!(method.search(&problem).outcome(), &Outcome::LimitReached(Limit::Cancelled));
    }
}

#[test]
fn a_stopped_guided_search_offers_its_best_state() {
    let edges = (0..9).map(|state| (state, state + 1, 1)).collect();
    let (chain, guide) =
        (Digraph::new(11, edges), Admissible(|&state: &u32| u64::from(state.abs_diff(4))));
    let guided: [&dyn Searcher<Digraph>; 4] =
        [&AStar::new(guide), &IdaStar::new(guide), &Beam::new(guide), &Ray::guided(guide)];
    for method in guided {
        let best = |goal, depth| {
            let report =
                method.search(&Problem::new(&chain, 0, goal).limits(Limits::new().depth(depth)));
            report.closest().map(|path| path.states().to_vec())
        };
        assert_eq!(best(10, 2), Some(vec![0, 1, 2]), "{method}");
        assert_eq!(best(10, usize::MAX), Some(vec![0, 1, 2, 3, 4]), "{method}");
        assert_eq!(best(4, usize::MAX), None, "{method}");
    }
    assert_eq!(Bfs::new().search(&Problem::new(&chain, 0, 10)).closest(), None);
}

#[test]
fn deepening_outlives_its_table_among_cycles_that_cost_nothing() {
    let edges = vec![
        (0, 1, 0),
        (1, 2, 0),
        (2, 0, 0),
        (2, 3, 1),
        (3, 4, 0),
        (4, 5, 0),
        (5, 3, 0),
        (5, 6, 2),
    ];
    let graph = Digraph::new(7, edges);
    let without_table = (1..40).map(|step| 200 * step).filter_map(|bytes| {
        let problem = Problem::new(&graph, 0, 6).limits(Limits::new().memory(bytes));
        let report = IdaStar::new(Blind).search(&problem);
        report.stats().store().is_none().then(|| report.into_path()).flatten()
    });
    let costs: Vec<_> = without_table.map(|path| path.cost()).collect();
    assert!(!costs.is_empty() && costs.iter().all(|&cost| cost == Some(3)), "{costs:?}");
}

#[test]
fn progress_counts_the_work_within_a_pass() {
    let puzzle = SlidingPuzzle::new(5, 5).unwrap();
    let goal = puzzle.solved();
    let start = puzzle.random_boards(&goal, 1).unwrap().next().unwrap();
    let (token, counts) = (CancelToken::new(), RefCell::new(Vec::new()));
    let problem = Problem::new(&puzzle, start, goal.clone())
        .limits(Limits::new().cancelled_by(&token))
        .on_progress(|progress| {
            counts.borrow_mut().push(progress.expanded());
            if counts.borrow().len() == 12 {
                token.cancel();
            }
        });
    let report = IdaStar::new(puzzle.manhattan(&goal).unwrap()).search(&problem);
    assert_eq!(report.outcome(), &Outcome::LimitReached(Limit::Cancelled));
    let mut counts = counts.borrow().clone();
    assert!(counts.is_sorted());
    counts.dedup();
    assert!(counts.len() > 8, "{counts:?}");
}

#[test]
fn a_large_cancelled_search_has_dropped_its_states_when_it_returns() {
    /// So wide that 20,000 of them are a store worth freeing on another thread.
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Wide(u32, std::rc::Rc<()>, [u64; 510]);

    let (token, shared) = (CancelToken::new(), std::rc::Rc::new(()));
    let chain = from_fn(|state: &Wide| {
        if state.0 == 20_000 {
            token.cancel();
        }
        [Wide(state.0 + 1, state.1.clone(), state.2)]
    });
    let problem = Problem::until(&chain, [Wide(0, shared.clone(), [0; 510])], |_| false)
        .limits(Limits::new().cancelled_by(&token));
    let held = std::rc::Rc::strong_count(&shared);
    let report = Bfs::new().search(&problem);
    assert!(matches!(report.outcome(), Outcome::LimitReached(Limit::Cancelled)));
    assert!(report.stats().peak_bytes() > 80_000_000);
    assert_eq!(std::rc::Rc::strong_count(&shared), held);
}
