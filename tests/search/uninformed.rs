//! What `Dfs` and `ParallelFront` count, what a user's own searcher sees, and dead ends in the
//! searchers that keep no open list.

use crate::common::{Digraph, depths};
use searchspace::heuristic::{Admissible, DEAD_END, Heuristic};
use searchspace::*;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

#[test]
fn a_search_from_both_ends_counts_the_states_of_both() {
    // The start reaches four states. The goal's side stays the wider one, with six.
    let moves = |&n: &u8| match n {
        0..3 => vec![n + 1],
        11..=15 => vec![10],
        _ => vec![],
    };
    let sources = |&n: &u8| (0..20).filter(move |from| moves(from).contains(&n));
    let space = from_fn(moves).with_predecessors(sources);
    let methods: [&dyn Searcher<_>; 2] = [&Bidirectional::new(), &Multidirectional::new([])];
    for method in methods {
        let report = method.search(&Problem::new(&space, 0, 10));
        assert!(matches!(report.outcome(), Outcome::Unreachable(_)), "{method}");
        assert_eq!(report.stats().states(), Some(4 + 6), "{method}");
    }
}

#[test]
fn the_stored_states_are_counted() {
    let graph = Digraph::random(300, 900, 1);
    let reached = depths(&graph, &[0]).len() as u64;
    let methods: [&dyn Searcher<_>; 2] = [&Dfs::new(), &ParallelFront::new()];
    for (method, limits) in
        methods.iter().flat_map(|it| [(it, Limits::new()), (it, Limits::new().depth(999))])
    {
        let stats =
            |goal| *method.search(&Problem::new(&graph, 0, goal).limits(limits.clone())).stats();
        assert_eq!(stats(300).states(), Some(reached), "{method}");
        // Each state is tested once, when it is stored.
        assert_eq!(stats(77).states(), Some(stats(77).goal_tests()), "{method}");
    }
}

#[test]
#[cfg(feature = "puzzles")]
fn packed_states_give_the_answers_of_plain_ones() {
    use crate::common::Unpacked;
    use crate::judge::answer;
    use searchspace::puzzles::{Perestanovka, Rule, SlidingPuzzle};

    fn compare<S>(space: &S, starts: Vec<S::State>, goal: S::State)
    where
        S: SearchSpace<State: std::fmt::Debug, Move: std::fmt::Debug + PartialEq>,
    {
        fn reports<S: SearchSpace>(
            space: &S,
            starts: &[S::State],
            goal: &S::State,
        ) -> Vec<Report<S::State, S::Move>> {
            let listed = Problem::many(space, starts.to_vec(), [goal.clone()]);
            let problems = [
                listed.clone().limits(Limits::new().expanded(50)),
                listed.clone().limits(Limits::new().depth(7)),
                listed.clone().store(Store::Hashed),
                listed,
                Problem::until(space, starts.to_vec(), |state| state == goal),
                Problem::until(space, starts.to_vec(), |_| false),
            ];
            let both = |it| [Dfs::new().search(it), ParallelFront::new().search(it)];
            problems.iter().flat_map(both).collect()
        }
        let plain = reports(&Unpacked(space), &starts, &goal);
        for (ours, plain) in reports(space, &starts, &goal).iter().zip(&plain) {
            assert_eq!(
                (answer(ours), ours.stats().states()),
                (answer(plain), plain.stats().states())
            );
        }
    }
    for rule in [Rule::Forward, Rule::Both] {
        let game = Perestanovka::new(6, rule).unwrap();
        compare(&game, game.random_rows(1).take(2).collect(), game.start());
    }
    let puzzle = SlidingPuzzle::new(3, 2).unwrap();
    let starts = puzzle.random_boards(&puzzle.solved(), 1).unwrap().take(1).collect();
    compare(&puzzle, starts, puzzle.solved());
}

#[test]
fn a_searcher_of_your_own_sees_labels_and_refuses_children() {
    let space = from_moves_fn(|&n: &u32| [("+1", n + 1, 2), ("*3", n * 3, 5)]);
    let report = Problem::new(&space, 2, 6).run(|run| {
        let kept = run
            .expand_where(&2, 0, |&(label, _), &next, cost| (label, next, cost) == ("*3", 6, 5))?;
        assert_eq!(kept, [(("*3", 5), 6, 5)]);
        run.found([2, 6], Guarantee::None)
    });
    assert_eq!((report.stats().generated(), report.stats().expanded()), (2, 1));
}

/// An endless tree whose states from `LIVE` on are dead ends. It notes the greatest state expanded.
struct Thicket {
    has_rules: bool,
    greatest: AtomicU32,
}

const LIVE: u32 = 3000;

impl SearchSpace for Thicket {
    type State = u32;
    type Move = u32;

    fn successors(&self, &n: &u32, mut emit: impl FnMut(u32, u32)) {
        self.greatest.fetch_max(n, Relaxed);
        [(0, 2 * n), (1, 2 * n + 1), (2, n / 2)].into_iter().for_each(|(step, to)| emit(step, to));
    }
    fn may_follow(&self, &previous: &u32, &next: &u32) -> bool {
        !self.has_rules || next < 2 || previous == 2
    }
}

/// Marks the dead ends of a `Thicket`, before they are made if it is incremental.
struct Marks {
    is_admissible: bool,
    is_incremental: bool,
}

impl Heuristic<Thicket> for Marks {
    fn estimate(&self, &n: &u32) -> u64 {
        if n >= LIVE { DEAD_END } else { 0 }
    }
    fn is_admissible(&self, _: &Thicket, _: Option<&[u32]>) -> bool {
        self.is_admissible
    }
    fn estimate_after(&self, &n: &u32, _: u64, &step: &u32) -> Option<u64> {
        self.is_incremental.then(|| self.estimate(&if step < 2 { 2 * n + step } else { n / 2 }))
    }
}

#[test]
fn ida_star_expands_no_dead_end_and_proves_only_with_an_admissible_estimate() {
    for case in 0..8 {
        let space = Thicket { has_rules: case & 1 != 0, greatest: AtomicU32::new(0) };
        let marks = Marks { is_admissible: case & 2 != 0, is_incremental: case & 4 != 0 };
        let guide: &(dyn Heuristic<Thicket> + Sync) = &marks;
        let expected = match marks.is_admissible {
            true => Outcome::Unreachable(Proof::Exhausted),
            false => Outcome::GaveUp(Setback::DeadEnd),
        };
        for start in [1, LIVE] {
            let problem = Problem::until(&space, [start], |_| false);
            assert_eq!(IdaStar::new(guide).search(&problem).outcome(), &expected, "{case}");
            assert_eq!(
                IdaStar::new(guide).threads(2).search(&problem).outcome(),
                &expected,
                "{case}"
            );
        }
        assert_eq!(space.greatest.load(Relaxed), LIVE - 1, "{case}");
    }
}

#[test]
fn a_ray_enters_no_dead_end() {
    let line = from_fn(|&n: &u32| [n + 100, n + 1]);
    let marks = |&n: &u32| if n >= 5 { DEAD_END } else { 9 };
    let problem = Problem::until(&line, [0, 7], |_| false);
    let proof = Ray::guided(Admissible(marks)).search(&problem);
    assert_eq!(
        (proof.outcome(), proof.stats().expanded()),
        (&Outcome::Unreachable(Proof::Exhausted), 5)
    );
    assert_eq!(Ray::guided(marks).search(&problem).outcome(), &Outcome::GaveUp(Setback::DeadEnd));
}

/// The first two moves of these starts find nothing new, so the starts alone try their third. The
/// last of them have no third move, and come after a full batch.
#[test]
#[cfg(feature = "puzzles")]
fn a_generation_ends_its_turn_though_its_last_members_have_no_move() {
    use crate::common::Unpacked;
    use searchspace::puzzles::{Board, SlidingPuzzle};

    let puzzle = SlidingPuzzle::new(4, 2).unwrap();
    let children = |board: &Board| {
        let mut children = Vec::new();
        puzzle.successors(board, |_, child| children.push(child));
        children
    };
    let first_two = from_fn(|board: &Board| children(board).into_iter().take(2));
    for count in [20, 25, 30] {
        let seeds = puzzle.random_boards(&puzzle.solved(), 1).unwrap().take(count);
        let mut starts = Vec::new();
        let noted = std::cell::RefCell::new(&mut starts);
        _ = Bfs::new().search(&Problem::until(&first_two, seeds, |board| {
            noted.borrow_mut().push(board.clone());
            false
        }));
        starts.sort_by_key(|board| children(board).len() < 3);
        starts.rotate_right(1);
        let limits = Limits::new().expanded(3000).time(std::time::Duration::from_secs(20));
        let plain = Unpacked(&puzzle);
        let plain = Problem::until(&plain, starts.clone(), |_| false).limits(limits.clone());
        let packed = Problem::until(&puzzle, starts, |_| false).limits(limits);
        let [plain, packed] =
            [ParallelFront::new().search(&plain), ParallelFront::new().search(&packed)]
                .map(|it| (it.outcome().to_string(), it.stats().generated(), it.stats().states()));
        assert_eq!(packed, plain, "{count}");
    }
}

/// The estimate is true of real states, but marks the canonical form of each state on the way.
#[test]
fn an_estimate_that_tells_symmetric_states_apart_proves_nothing_in_a_beam() {
    let outwards = from_fn(|&x: &i32| match x {
        0 => vec![-1, 1],
        _ => vec![x + x.signum()],
    });
    let space = outwards.with_canonical_form(|x: &i32| -x.abs());
    let beam = Beam::new(Admissible(|&x: &i32| if x < 0 { DEAD_END } else { 0 }));
    let problem = Problem::new(&space, 0, 5);
    for report in [beam.search(&problem), beam.threads(2).search(&problem)] {
        assert_eq!(report.outcome(), &Outcome::GaveUp(Setback::DeadEnd));
    }
}
