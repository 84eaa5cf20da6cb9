//! `Solver` with `Aim::Any` on users' spaces, and the advice that its reports give.

use searchspace::heuristic::{Admissible, DEAD_END};
use searchspace::*;
use std::cell::{Cell, RefCell};
use std::time::Duration;

/// A limit on expansions ends the improving long before.
const AMPLE: Duration = Duration::from_secs(3600);

/// A board on which each move puts a queen in the next row. A state has a byte for each queen.
fn queens(size: u8) -> impl SearchSpace<State = Vec<u8>, Move = ()> + Sync {
    from_fn(move |placed: &Vec<u8>| {
        let is_safe = |&new: &u8| {
            (1..).zip(placed.iter().rev()).all(|(up, &old)| old != new && old.abs_diff(new) != up)
        };
        Vec::from_iter((0..size).filter(is_safe).map(|new| [&placed[..], &[new]].concat()))
    })
}

fn steps(&(x, y): &(i64, i64)) -> [(i64, i64); 4] {
    [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]
}

fn expanded<State, Move>(report: &Report<State, Move>) -> u64 {
    report.stats().expanded()
}

#[test]
fn a_dive_wins_where_goals_are_deep_and_many() {
    let space = queens(16);
    let problem = Problem::until(&space, [vec![]], |placed| placed.len() == 16);
    let (ours, dive) = (Solver::new(Aim::Any).search(&problem), Dfs::new().search(&problem));
    assert_eq!((ours.method(), ours.path()), (Some("dfs"), dive.path()));
    assert!(expanded(&ours) < 2 * expanded(&dive), "{}", expanded(&ours));
    let threaded = Solver::new(Aim::Any).threads(2).search(&problem);
    assert_eq!((threaded.path(), expanded(&threaded)), (ours.path(), expanded(&ours)));
    let shallow = Solver::new(Aim::Any).search(&problem.limits(Limits::new().depth(16)));
    assert_eq!((shallow.method(), shallow.path()), (Some("dfs"), dive.path()));
}

#[test]
fn breadth_wins_on_an_endless_plane_and_never_starts_again() {
    let (one_way, two_way) = (from_fn(steps), from_fn(steps).undirected());
    let problem = Problem::new(&one_way, (0, 0), (60, 60));
    let (ours, alone) = (Solver::new(Aim::Any).search(&problem), Bfs::new().search(&problem));
    assert_eq!((ours.method(), ours.path()), (Some("bfs"), alone.path()));
    assert!((expanded(&alone) * 5 / 4..expanded(&alone) * 2).contains(&expanded(&ours)));

    let problem = Problem::new(&two_way, (0, 0), (80, 80));
    let ours = Solver::new(Aim::Any).search(&problem);
    let alone = Bidirectional::new().search(&problem);
    assert_eq!((ours.method(), ours.path()), (Some("bidirectional"), alone.path()));
    assert!((expanded(&alone) * 5 / 4..expanded(&alone) * 2).contains(&expanded(&ours)));
}

#[test]
fn the_turns_share_the_limits_and_the_progress() {
    let plane = from_fn(steps);
    let shown = RefCell::new(Vec::new());
    let problem = Problem::new(&plane, (0, 0), (60, 60))
        .on_progress(|progress| shown.borrow_mut().push(progress.expanded()));
    let under = |limits| Solver::new(Aim::Any).search(&problem.clone().limits(limits));
    for most in [0, 1, 200, 8000, 9999, 20_000] {
        shown.take();
        let report = under(Limits::new().expanded(most));
        assert_eq!(report.outcome(), &Outcome::LimitReached(Limit::Expanded));
        assert_eq!(expanded(&report), most);
        assert!(shown.borrow().is_sorted() && shown.borrow().iter().all(|&count| count <= most));
    }
    // The dive must not take memory that the other search needs.
    let needed = Bfs::new().search(&problem).stats().peak_bytes();
    let report = under(Limits::new().memory(needed + needed / 4));
    assert_eq!(report.path().map(Path::len), Some(120));
    assert!(report.stats().peak_bytes() <= needed + needed / 4);
}

#[test]
fn a_small_problem_gets_a_shortest_path_and_no_dive() {
    // A dive would overflow.
    let space = from_fn(|&n: &u32| [n + 1, n.checked_mul(3).unwrap()]);
    let report = Solver::new(Aim::Any).search(&Problem::new(&space, 1, 10_000));
    assert!(report.path().unwrap().has_fewest_moves() && expanded(&report) > 1000);
}

#[test]
fn time_to_improve_finds_a_plan_that_is_far_from_the_first() {
    // Lane 0 looks nearer than it is. No short cut joins it to lane 1, and both are wide.
    let moves = |&(lane, step, noise): &(u8, u64, u64)| match (lane, step) {
        (_, 0) => vec![(0, 1, 0), (1, 1, 0)],
        (0, 90) | (1, 40) => vec![(2, 1, 0)],
        _ => Vec::from_iter((1..4).map(|it| (lane, step + 1, (noise * 5 + it) % 1_000_003))),
    };
    let estimate = |&(lane, step, noise): &(u8, u64, u64)| match (lane, step) {
        (0, _) => 90 - step + 100 * u64::from(step > 1 && noise % 3 > 0),
        (1, _) => 95 - step + 100 * u64::from(step > 1 && noise % 3 > 0),
        _ => 0,
    };
    let space = from_fn(moves);
    let problem = Problem::new(&space, (0, 0, 0), (2, 1, 0)).limits(Limits::new().expanded(20_000));
    let solver = || Solver::new(Aim::Any).heuristic(estimate);
    let first = solver().search(&problem).into_path().unwrap();
    assert_eq!(problem.shorten(&first).unwrap().path().map(Path::len), Some(91));
    let improved = solver().improve(AMPLE).search(&problem);
    assert_eq!((improved.path().map(Path::len), improved.method()), (Some(41), Some("beam")));
}

#[test]
fn no_dead_end_is_expanded_and_only_an_admissible_one_proves_anything() {
    let lowest = Cell::new(0);
    let line = from_fn(|&n: &i64| {
        lowest.set(lowest.get().min(n));
        [n - 1, n + 1, n + 2].into_iter().filter(|&next| next < 3000)
    });
    let estimate = |&n: &i64| if n < 0 { DEAD_END } else { u64::from(n % 7 == 0) };
    let to = |goal| Problem::new(&line, 0, goal).limits(Limits::new().expanded(200_000));
    let solver = Solver::new(Aim::Any).heuristic(estimate).improve(AMPLE);
    assert_eq!(solver.search(&to(50)).path().map(Path::len), Some(25));
    assert_eq!(solver.search(&to(5000)).outcome(), &Outcome::GaveUp(Setback::DeadEnd));
    for aim in [Aim::Any, Aim::Shortest] {
        let report = Solver::new(aim).heuristic(Admissible(estimate)).search(&to(5000));
        assert_eq!(report.outcome(), &Outcome::Unreachable(Proof::Exhausted));
    }
    assert_eq!(lowest.get(), 0);
}

#[test]
#[ignore = "slow"]
fn beams_stop_widening_when_only_dead_ends_are_left_out() {
    // The road is so long that the first search gives way to the beams.
    let road = from_fn(|&n: &u32| [n + 1]);
    let estimate = |&n: &u32| if n > 1_100_000 { DEAD_END } else { 1 };
    let problem = Problem::new(&road, 0, 2_000_000).limits(Limits::new().expanded(10_000_000));
    let report = Solver::new(Aim::Any).heuristic(estimate).search(&problem);
    assert_eq!(report.outcome(), &Outcome::GaveUp(Setback::DeadEnd));
    assert!(report.method() == Some("beam") && expanded(&report) < 3_000_000);
}

/// A ring that implements `Predecessors`, and may have forgotten to say more.
struct Ring {
    cost: u64,
    has_unit_costs: bool,
    offers_predecessors: bool,
}

impl SearchSpace for Ring {
    type State = u8;
    type Move = ();

    fn successors(&self, state: &u8, mut emit: impl FnMut((), u8)) {
        emit((), state.wrapping_add(1));
    }
    fn cost(&self, _: &u8, _: &(), _: &u8) -> u64 {
        self.cost
    }
    fn has_unit_costs(&self) -> bool {
        self.has_unit_costs
    }
    fn try_predecessors(&self, state: &u8, emit: impl FnMut((), u8)) -> bool {
        if self.offers_predecessors {
            self.predecessors(state, emit);
        }
        self.offers_predecessors
    }
}

impl Predecessors for Ring {
    fn predecessors(&self, state: &u8, mut emit: impl FnMut((), u8)) {
        emit((), state.wrapping_sub(1));
    }
}

#[track_caller]
fn assert_advice<State, Move>(report: Report<State, Move>, expected: &[&str]) {
    let advice = report.advice();
    assert_eq!(advice.len(), expected.len(), "{advice:?}");
    assert!(advice.iter().zip(expected).all(|(text, part)| text.contains(part)), "{advice:?}");
}

#[test]
fn a_report_says_what_was_passed_over() {
    let complete = Ring { cost: 1, has_unit_costs: true, offers_predecessors: true };
    let solver = || Solver::new(Aim::Shortest);
    let solve = |ring: &Ring| solver().search(&Problem::new(ring, 0, 9));
    assert_advice(solve(&complete), &[]);
    assert_advice(solve(&Ring { offers_predecessors: false, ..complete }), &["try_predecessors"]);
    assert_advice(solve(&Ring { has_unit_costs: false, ..complete }), &["has_unit_costs"]);
    let weighted = Ring { cost: 2, has_unit_costs: false, ..complete };
    assert_advice(solve(&weighted), &["dijkstra_bidirectional"]);
    assert_advice(solver().search(&Problem::until(&complete, [0], |&n| n == 9)), &["by a test"]);

    let (problem, estimate) = (Problem::new(&complete, 0, 9), |&n: &u8| u64::from(n != 9));
    assert_advice(solver().heuristic(estimate).search(&problem), &["Admissible"]);
    assert_advice(solver().heuristic(Admissible(estimate)).search(&problem), &[]);
    assert_advice(Solver::new(Aim::Any).heuristic(estimate).search(&problem), &[]);
    assert_advice(solver().threads(2).search(&problem), &["threads"]);

    let one_way = from_fn(|&n: &u8| [n.wrapping_add(1)]);
    assert_advice(solver().threads(2).search(&Problem::new(&one_way, 0, 9)), &[]);
    let costly = from_weighted_fn(|&n: &u8| [(n.wrapping_add(1), 2u64)]);
    assert_advice(solver().search(&Problem::new(&costly, 0, 9)), &[]);
}

#[cfg(feature = "puzzles")]
mod on_puzzles {
    use super::*;
    use searchspace::puzzles::{PermutationPuzzle, SlidingPuzzle};

    #[test]
    fn a_goal_test_gets_the_answer_and_the_trace_of_the_general_search() {
        let puzzle = SlidingPuzzle::eight();
        let start = puzzle.parse("8 6 7 2 5 4 3 x 1").unwrap();
        let problem = Problem::until_sync(&puzzle, [start], |board| board.cells()[..2] == [1, 2]);
        let problem = problem.traced(50);
        let expected = Bfs::new().search(&problem);
        let dot =
            |report: &Report<_, _>| report.trace().unwrap().to_dot(Clone::clone, Clone::clone);
        for threads in [1, 2] {
            let report = Solver::new(Aim::Shortest).threads(threads).search(&problem);
            assert_eq!((report.path(), dot(&report)), (expected.path(), dot(&expected)));
        }
    }

    #[test]
    fn an_estimate_serves_only_where_the_puzzle_has_no_method() {
        let puzzle = SlidingPuzzle::eight();
        let (start, goal) = (puzzle.parse("1 2 3 4 5 6 x 7 8").unwrap(), puzzle.solved());
        let solver = Solver::new(Aim::Shortest).heuristic(heuristic::Blind);
        let tested = solver.search(&Problem::until(&puzzle, [start.clone()], |it| *it == goal));
        assert_eq!((tested.method(), tested.advice().len()), (Some("astar"), 0));
        assert_advice(solver.search(&Problem::new(&puzzle, start, goal)), &["of its own"]);
    }

    #[test]
    fn states_of_another_puzzle_keep_their_meaning() {
        let [wide, tall] = [(3, 2), (2, 3)].map(|(x, y)| SlidingPuzzle::new(x, y).unwrap());
        let moves = [("turn", "(0 1 2 3)"), ("swap", "(0 1)")];
        let [rows, other] = ["abcd", "aabb"].map(|it| PermutationPuzzle::parse(it, moves).unwrap());
        for solver in [Aim::Shortest, Aim::Any].map(Solver::new) {
            let apart = solver.search(&Problem::new(&wide, tall.solved(), wide.solved()));
            assert!(matches!(apart.outcome(), Outcome::Unreachable(_)));
            let same = solver.search(&Problem::new(&wide, tall.solved(), tall.solved()));
            assert_eq!(same.path().unwrap().states(), [tall.solved()]);
            let problem = Problem::new(&rows, other.parse_row("abab").unwrap(), other.start());
            let path = solver.search(&problem).into_path().unwrap();
            assert_eq!(path.len(), Bfs::new().search(&problem).path().unwrap().len());
            assert!(path.replay(&rows).is_ok());
        }
    }
}
