//! The beam's estimates in bulk, its threads, its seed, its window, dead ends and dominance.

use crate::common::{Digraph, cases, seeded};
use crate::judge::{Promise, Truth, answer};
use crate::threads::Meeting;
use crate::watched::{Watched, binary_tree, graph, grid};
use proptest::prelude::*;
use searchspace::heuristic::{Admissible, DEAD_END, Heuristic};
use searchspace::*;
use std::cell::Cell;
use std::collections::HashSet;
use std::sync::Mutex;

/// A heuristic that can only be asked in bulk.
#[derive(Clone, Copy)]
pub struct Bulk<'a>(pub &'a (dyn Fn(&[u32], &mut [u64]) + Sync));

impl Heuristic<Watched<'_>> for Bulk<'_> {
    fn estimate(&self, _: &u32) -> u64 {
        panic!("asked for one estimate")
    }
    fn estimate_all(&self, states: &[u32], estimates: &mut [u64]) {
        assert_eq!(states.len(), estimates.len());
        self.0(states, estimates);
    }
}

pub const FLAT: Bulk<'static> = Bulk(&|_, estimates| estimates.fill(0));
/// No guide at all, but with many ties and a closest state that changes.
const SCRAMBLED: Bulk<'static> = Bulk(&|states, estimates| {
    let scrambled = |&state: &u32| u64::from(state) * 7919 % 1009;
    estimates.iter_mut().zip(states).for_each(|(slot, state)| *slot = scrambled(state));
});

#[test]
fn each_new_state_is_estimated_once_and_thousands_at_a_time() {
    let calls = Mutex::new(Vec::new());
    let note = |states: &[u32], _: &mut [u64]| calls.lock().unwrap().push(states.to_vec());
    let space = Watched::new(binary_tree(13));
    let _ = Beam::new(Bulk(&note)).width(5000).unwrap().search(&Problem::new(&space, 1, 0));
    let calls = calls.into_inner().unwrap();
    assert!(calls.concat().into_iter().eq(1..1 << 13));
    assert_eq!(calls.len(), 14);
}

/// Meets a helper at a state of depth 9. A beam shares a layer only if the one before was slow.
fn meet_at(state: u32, meeting: &Meeting) {
    match state.ilog2() {
        8 => std::thread::sleep(std::time::Duration::from_micros(200)),
        9 => meeting.attend(|| {}),
        _ => {}
    }
}

#[test]
fn helpers_estimate() {
    let meeting = Meeting::new();
    let attend = |states: &[u32], _: &mut [u64]| meet_at(states[0], &meeting);
    let space = Watched::new(binary_tree(11));
    let report = Beam::new(Bulk(&attend)).threads(2).search(&Problem::new(&space, 1, 2000));
    assert!(report.path().is_some() && meeting.has_met());
}

#[test]
fn helpers_test_goals() {
    let (meeting, space) = (Meeting::new(), Watched::new(binary_tree(11)));
    let problem = Problem::until_sync(&space, [1], |&state| {
        meet_at(state, &meeting);
        state > 1500
    });
    let report = Beam::new(FLAT).threads(2).search(&problem);
    assert!(meeting.has_met());
    assert_eq!(answer(&report), answer(&Beam::new(FLAT).search(&problem)));
}

fn assert_threads_never_show(len: usize, width: usize, steps: usize) {
    let space = Watched::new(Digraph::random(len, 5 * len, 2).ranked(30));
    for goal in [u32::MAX, len as u32 - 3] {
        let problem = Problem::until(&space, [0, 1], |&state| state == goal);
        let problem = problem.limits(Limits::new().depth(steps));
        let plain = Beam::new(SCRAMBLED).width(width).unwrap();
        let threaded = Beam::new(SCRAMBLED).threads(0).width(width).unwrap();
        let set = (plain.seed(3).window(1).unwrap(), threaded.seed(3).window(1).unwrap());
        for (plain, threaded) in [(plain, threaded), set] {
            let expected = plain.search(&problem);
            for (threads, store) in [(2, Store::Hashed), (3, Store::Ranked)] {
                let report = threaded.threads(threads).search(&problem.clone().store(store));
                assert_eq!(answer(&report), answer(&expected), "{threads} threads");
                assert_eq!(report.closest(), expected.closest(), "{threads} threads");
            }
        }
    }
}

#[test]
fn threads_and_stores_never_show() {
    assert_threads_never_show(4000, 300, 10);
}

#[test]
#[ignore = "slow"]
fn nor_in_a_beam_so_wide_that_threads_store_it() {
    assert_threads_never_show(300_000, 20_000, 16);
}

#[test]
fn a_seed_gives_one_search_and_other_seeds_others() {
    let space = Watched::new(binary_tree(8));
    let problem = Problem::until(&space, [1], |&state| state >= 128);
    let beam = Beam::new(FLAT).width(1).unwrap();
    let end = |beam: Beam<_>| *beam.search(&problem).path().unwrap().end();
    assert_eq!(end(beam), 128);
    let ends: Vec<_> = (0..20).map(|seed| end(beam.seed(seed))).collect();
    assert!((0..20).map(|seed| end(beam.seed(seed))).eq(ends.iter().copied()));
    assert!(ends.iter().collect::<HashSet<_>>().len() > 10);
}

#[test]
fn a_window_keeps_a_deep_beam_small_and_its_path_whole() {
    const LANES: u32 = 100;
    const STEPS: u32 = 400;
    // Each state leads to the first lane of the next step, and to two more, so paths run together.
    let moves = |state: u32| {
        let next = (state / LANES + 1) * LANES;
        [0, 2 * state % LANES, (2 * state + 1) % LANES].map(|lane| (state, next + lane))
    };
    let space = Watched::new(graph(LANES * (STEPS + 1), (0..LANES * STEPS).flat_map(moves)));
    let problem = Problem::new(&space, 0, LANES * STEPS + 50);
    let whole = Beam::new(FLAT).search(&problem);
    let windowed = Beam::new(FLAT).window(2).unwrap().search(&problem);
    assert_eq!(answer(&windowed), answer(&whole));
    assert_eq!(windowed.path().map(Path::len), Some(STEPS as usize));
    assert!(windowed.stats().peak_bytes() < whole.stats().peak_bytes() / 8);
}

#[test]
fn a_window_ends_on_a_finite_space_and_claims_only_what_is_true() {
    let ring = graph(1001, (0..1000).map(|state| (state, (state + 1) % 1000)));
    let mut repeats = 0;
    for graph in [ring, grid(20, 20), Digraph::random(600, 1500, 5)] {
        let last = graph.states() - 1;
        let space = Watched::new(graph);
        for goals in [vec![last], vec![last - 1], vec![]] {
            let truth = Truth::new(&space.graph, &[0], &goals);
            let problem = Problem::until(&space, [0], |state| goals.contains(state));
            for (width, promise) in [(usize::MAX, Promise::FewestMoves), (20, Promise::Nothing)] {
                let beam = Beam::new(SCRAMBLED).width(width).unwrap();
                let report = beam.window(1).unwrap().search(&problem);
                truth.check("beam", promise, &report);
                repeats += usize::from(report.stats().expanded() > last.into());
            }
        }
    }
    assert!(repeats > 0, "nothing was forgotten");
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn seeded_beams_tell_the_truth(case in cases(Just(1)), width in 1..6usize, seed: u64) {
        let space = Watched::new(case.graph.clone());
        let problem = Problem::many(&space, case.starts.clone(), case.goals.clone());
        let report = Beam::new(FLAT).width(width).unwrap().seed(seed).search(&problem);
        Truth::new(&case.graph, &case.starts, &case.goals).check("beam", Promise::Nothing, &report);
    }
}

#[test]
fn an_empty_window_is_refused() {
    assert!(matches!(Beam::new(FLAT).window(0), Err(Error::Setting { .. })));
    assert!(matches!(Beam::new(FLAT).threads(0).window(0), Err(Error::Setting { .. })));
}

/// A state whose score is no part of its identity.
#[derive(Clone, Debug, Eq)]
struct Scored {
    turn: u32,
    cell: u64,
    score: u64,
}

impl PartialEq for Scored {
    fn eq(&self, other: &Self) -> bool {
        (self.turn, self.cell) == (other.turn, other.cell)
    }
}

impl std::hash::Hash for Scored {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        (self.turn, self.cell).hash(hasher);
    }
}

/// Each move goes to one of a few cells, in several ways that score differently.
struct Contest {
    cells: u64,
    moves: u64,
}

impl SearchSpace for Contest {
    type State = Scored;
    type Move = u64;

    fn successors(&self, state: &Scored, mut emit: impl FnMut(u64, Scored)) {
        for step in 0..self.moves {
            let points = (state.cell * 31 + step * step * 17 + u64::from(state.turn) * 7) % 101;
            let cell = (state.cell + step) % self.cells;
            emit(step, Scored { turn: state.turn + 1, cell, score: state.score + points });
        }
    }
}

#[test]
fn a_beam_that_drops_only_equal_states_finds_the_best_score() {
    const TURNS: u32 = 4;
    // The last has so many repeats that they are settled in mid-step.
    for (cells, moves) in [(1, 3), (5, 12), (300, 40)] {
        let contest = Contest { cells, moves };
        let start = Scored { turn: 0, cell: 0, score: 0 };
        let mut best = vec![start.clone()];
        for _ in 0..TURNS {
            let children = best.iter().flat_map(|state| crate::common::successors(&contest, state));
            best = children.map(|(_, child)| child).collect();
            best.sort_by_key(|state| (state.cell, std::cmp::Reverse(state.score)));
            best.dedup();
        }
        let best = best.iter().map(|state| state.score).max();
        let loss = |state: &Scored| 10_000 - state.score;
        let problem = Problem::until(&contest, [start.clone()], |state| state.turn == TURNS);
        let path = Beam::new(loss).search(&problem).into_path().unwrap();
        assert_eq!(Some(path.end().score), best);
        let played = Path::from_moves(&contest, start, path.moves().to_vec()).unwrap();
        assert_eq!(Some(played.end().score), best);
        assert_eq!(Beam::new(loss).threads(2).search(&problem).path(), Some(&path));
    }
}

#[test]
fn a_goal_test_sees_the_better_of_two_equal_states() {
    let (contest, start) = (Contest { cells: 1, moves: 3 }, Scored { turn: 0, cell: 0, score: 0 });
    // The three moves of the first turn score 0, 17 and 68.
    let problem = Problem::until(&contest, [start], |state| state.score >= 68);
    let path = Beam::new(|state: &Scored| 10_000 - state.score).search(&problem).into_path();
    assert_eq!(path.unwrap().moves(), [2]);
}

#[test]
fn a_step_with_many_more_repeats_than_the_last_loses_no_state() {
    // Two hundred ways to state 1 come before the only way to the goal.
    let expansions = Cell::new(0);
    let space = from_fn(|&state: &u32| {
        expansions.set(expansions.get() + u32::from(state == 0));
        match state {
            0 => [vec![1; 200], vec![2]].concat(),
            2 => vec![3],
            _ => vec![],
        }
    });
    let beam = |width| Beam::new(|&state: &u32| u64::from(state)).width(width).unwrap();
    let report = beam(2).search(&Problem::new(&space, 0, 9));
    assert!(matches!(report.outcome(), Outcome::Unreachable(_)));
    assert_eq!(
        (report.stats().expanded(), report.stats().generated(), expansions.get()),
        (4, 202, 2)
    );
    assert!(beam(2).search(&Problem::new(&space, 0, 3)).path().unwrap().has_fewest_moves());
    assert!(matches!(beam(1).search(&Problem::new(&space, 0, 3)).outcome(), Outcome::GaveUp(_)));
}

#[test]
fn a_dead_end_is_never_expanded_and_proves_something_only_if_admissible() {
    let is_dead = |state: u32| state % 3 == 2;
    let space = from_fn(|&state: &u32| {
        assert!(!is_dead(state), "{state} was expanded");
        [state + 1, state + 3].into_iter().filter(|&next| next < 30)
    });
    let guide = |&state: &u32| if is_dead(state) { DEAD_END } else { 0 };
    for (starts, goal, moves) in
        [(vec![0], 28, Some(10)), (vec![2, 1], 27, None), (vec![5], 6, None)]
    {
        let problem = Problem::many(&space, starts, [goal]);
        let proved = Beam::new(Admissible(guide)).search(&problem);
        let unproved = Beam::new(guide).threads(2).search(&problem);
        let claim =
            |report: &Report<_, _>| report.path().map(|path| (path.len(), path.has_fewest_moves()));
        assert_eq!(claim(&proved), moves.map(|moves| (moves, true)));
        assert_eq!(claim(&unproved), moves.map(|moves| (moves, false)));
        assert_eq!(matches!(proved.outcome(), Outcome::Unreachable(_)), moves.is_none());
        assert_eq!(matches!(unproved.outcome(), Outcome::GaveUp(_)), moves.is_none());
    }
}

/// A town, and the fuel and the money that are left.
type Trip = (usize, u8, u8);

/// Roads with cycles, which take fuel and money. Some give fuel back.
fn roads(seed: u64, towns: usize) -> impl Fn(&Trip) -> Vec<Trip> + Sync + Clone {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut road = |_| (random.usize(..towns), random.i8(-4..3), random.u8(..4));
    let roads = Vec::from_iter((0..towns).map(|_| [0; 3].map(&mut road)));
    move |&(town, fuel, money)| {
        let take = |&(to, gain, toll): &(usize, i8, u8)| {
            Some((to, fuel.checked_add_signed(gain)?.min(9), money.checked_sub(toll)?))
        };
        roads[town].iter().filter_map(take).collect()
    }
}

#[test]
fn dominance_saves_work_and_keeps_every_claim() {
    let (mut expanded, mut solved) = ([0; 2], 0);
    for seed in 0..120 {
        let towns = if seed % 20 == 0 { 400 } else { 3 + seed as usize % 12 };
        let plain = from_fn(roads(seed, towns));
        let ruled = from_fn(roads(seed, towns))
            .with_dominance(|trip| trip.0, |a, b| a.1 >= b.1 && a.2 >= b.2);
        let starts = [(0, 5, 20), (0, 4, 9), (1, 3, 12)];
        let is_goal = |&(town, fuel, _): &Trip| town == 2 && fuel >= (seed % 11) as u8;
        let distances = crate::common::depths(&plain, &starts);
        let fewest =
            distances.iter().filter(|(trip, _)| is_goal(trip)).map(|(_, &moves)| moves).min();
        solved += usize::from(fewest.is_some());
        // It prefers the worse of two states, so the better one has to push that out.
        let guide = |trip: &Trip| u64::from(trip.1 + trip.2) / 2;
        let problem = Problem::until_sync(&ruled, starts, is_goal);
        for (width, window) in [(usize::MAX, usize::MAX), (usize::MAX, 1), (3, 2), (1, 1)] {
            let beam = Beam::new(guide).width(width).unwrap().window(window).unwrap();
            let report = beam.search(&problem);
            match report.outcome() {
                Outcome::Found(path) => {
                    assert!(path.replay(&plain).is_ok() && is_goal(path.end()), "seed {seed}");
                    assert!(path.has_fewest_moves() || width < usize::MAX, "seed {seed}");
                    assert!(!path.has_fewest_moves() || Some(path.len()) == fewest, "seed {seed}");
                }
                Outcome::Unreachable(_) => assert_eq!(fewest, None, "seed {seed}"),
                _ => assert!(width < usize::MAX, "seed {seed}"),
            }
            assert_eq!(answer(&beam.threads(2).search(&problem)), answer(&report), "seed {seed}");
            if window == usize::MAX {
                expanded[0] += report.stats().expanded();
                expanded[1] +=
                    beam.search(&Problem::until(&plain, starts, is_goal)).stats().expanded();
            }
        }
    }
    assert!((30..100).contains(&solved) && 2 * expanded[0] < expanded[1], "{solved} {expanded:?}");
}

/// A closure sees whole states, so it is neither read from packed rows nor asked about moves.
#[cfg(feature = "puzzles")]
#[test]
fn a_built_in_heuristic_guides_as_a_closure_would() {
    use searchspace::puzzles::{Perestanovka, Rule, SlidingPuzzle};

    fn compare<S: SearchSpace<State: std::fmt::Debug>>(
        problem: Problem<'_, S>,
        guide: impl Heuristic<S> + Clone,
    ) {
        let problem = problem.limits(Limits::new().depth(25));
        let built_in = Beam::new(guide.clone()).width(20).unwrap().search(&problem);
        let plain =
            Beam::new(|state: &S::State| guide.estimate(state)).width(20).unwrap().search(&problem);
        let paths = [&built_in, &plain].map(|it| it.path().or(it.closest()).unwrap().states());
        assert_eq!(paths[0], paths[1]);
        assert_eq!(built_in.stats().generated(), plain.stats().generated());
    }
    for rule in [Rule::Forward, Rule::Reverse, Rule::Both] {
        for len in [2, 7, 16, 17, 24] {
            let game = Perestanovka::new(len, rule).unwrap();
            let rows = Vec::from_iter(game.random_rows(1).take(3));
            let guide = game.broken_pairs(&rows[1]).unwrap();
            game.successors(&rows[0], |step, child| {
                let after = guide.estimate_after(&rows[0], guide.estimate(&rows[0]), &step);
                assert_eq!(after, Some(guide.estimate(&child)), "{rule} {step}");
            });
            compare(Problem::new(&game, rows[0].clone(), rows[1].clone()), &guide);
            compare(
                Problem::new(&game, rows[0].clone(), rows[1].clone()),
                game.lower_bound(&rows[1]).unwrap(),
            );
            // This goal has a high estimate, and must be found all the same.
            let near = crate::common::Dice(2).walk(&game, &rows[0], 2);
            compare(Problem::new(&game, rows[0].clone(), near), &guide);
        }
    }
    let puzzle = SlidingPuzzle::new(4, 3).unwrap();
    let (goal, start) =
        (puzzle.solved(), puzzle.random_boards(&puzzle.solved(), 1).unwrap().next().unwrap());
    compare(Problem::new(&puzzle, start.clone(), goal.clone()), puzzle.manhattan(&goal).unwrap());
    compare(Problem::new(&puzzle, start, goal.clone()), puzzle.linear_conflicts(&goal).unwrap());
}

#[test]
fn ties_go_to_the_children_of_the_worst_parents_and_then_to_the_first() {
    let children = |&state: &u32| [1, 2, 3].map(|step| (state * 5 + step * step) % 100_003);
    for (values, width) in [(1, 7), (3, 2), (4, 90), (1000, 90)] {
        let guide = |&state: &u32| u64::from(state) * 7919 % 1009 % values;
        let (mut known, mut front, mut expected) = (HashSet::from([0]), vec![0], Vec::new());
        for _ in 0..12 {
            front.sort_by_key(|state| std::cmp::Reverse(guide(state)));
            expected.extend_from_slice(&front);
            let mut next = Vec::from_iter(front.iter().flat_map(children));
            next.sort_by_key(guide);
            front = next.into_iter().filter(|&state| known.insert(state)).take(width).collect();
        }
        let expanded = Mutex::new(Vec::new());
        let space = from_fn(|state: &u32| {
            expanded.lock().unwrap().push(*state);
            children(state)
        });
        let problem = Problem::new(&space, 0, u32::MAX).limits(Limits::new().depth(12));
        let report = Beam::new(guide).width(width).unwrap().search(&problem);
        assert_eq!(report.stats().expanded(), expected.len() as u64);
        // The path to the closest state is replayed afterwards.
        assert_eq!(expanded.lock().unwrap()[..expected.len()], expected, "{values} values");
    }
}
