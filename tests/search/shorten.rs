//! `Problem::shorten`, against the naive distances.

use crate::common::{Dice, Digraph, cases, seeded, successors};
use crate::judge::{Promise, Truth};
use proptest::prelude::*;
use searchspace::*;
use std::time::Duration;

/// A random walk from `start`, which may pass goals and repeat states.
fn wander(graph: &Digraph, start: u32, moves: usize, seed: u64) -> Path<u32, usize> {
    let (mut dice, mut at) = (Dice(seed), start);
    let steps = (0..moves).map_while(|_| {
        let next = successors(graph, &at);
        let step;
        (step, at) = *next.get(dice.below(next.len().max(1)))?;
        Some(step)
    });
    Path::from_moves(graph, start, steps).unwrap()
}

/// The least cost of at most `depth` moves from a start to a goal.
fn least_cost_within(graph: &Digraph, starts: &[u32], goals: &[u32], depth: usize) -> Option<u64> {
    let mut least: Vec<_> =
        (0..graph.states()).map(|at| starts.contains(&at).then_some(0)).collect();
    for _ in 0..depth {
        let before = least.clone();
        for &(from, to, cost) in &graph.edges {
            let way = before[from as usize].map(|g| g + cost);
            least[to as usize] = least[to as usize].into_iter().chain(way).min();
        }
    }
    goals.iter().filter_map(|&goal| least[goal as usize]).min()
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn it_ends_at_the_cheapest_path_and_a_limit_at_one_no_worse(
        case in cases(0..9u64),
        (seed, is_listed) in any::<(u64, bool)>(),
        (expansions, bytes, depth) in (0..60u64, 0..6000u64, 0..6usize),
    ) {
        let (graph, starts) = (&case.graph, [case.starts.clone(), vec![0]].concat());
        let walk = wander(graph, 0, 30, seed);
        let goals = [case.goals.clone(), vec![*walk.end()]].concat();
        let truth = Truth::new(graph, &starts, &goals);
        let problem = match is_listed {
            true => Problem::many(graph, starts.clone(), goals.clone()),
            false => Problem::until(graph, starts.clone(), |at| goals.contains(at)),
        };
        let within = |limits| problem.clone().limits(limits).shorten(&walk).unwrap();
        truth.check("unlimited", Promise::LeastCost, &within(Limits::new()));
        let cancel = CancelToken::new();
        cancel.cancel();
        let limits = Limits::new;
        for limits in [
            limits().expanded(expansions),
            limits().memory(bytes),
            limits().time(Duration::ZERO),
            limits().cancelled_by(&cancel),
        ] {
            let path = within(limits).into_path().unwrap();
            prop_assert!(path.replay(graph).is_ok() && path.cost() <= walk.cost());
            prop_assert!(starts.contains(path.start()) && goals.contains(path.end()));
            prop_assert!(!path.has_least_cost() || path.cost().map(u128::from) == truth.least_cost);
        }
        let report = within(limits().depth(depth));
        truth.check_claims("shallow", &report);
        prop_assert!(report.path().is_none_or(|path| path.len() <= depth));
        let least = least_cost_within(graph, &starts, &goals, depth);
        prop_assert_eq!(report.path().and_then(Path::cost), least);
    }
}

/// A road of `len` moves that cost 3. Each stretch of 4 has a bypass of 5 moves that cost 1.
fn bypassed_road(len: u32) -> Digraph {
    let mut edges: Vec<_> = (0..len).map(|at| (at, at + 1, 3)).collect();
    for from in (0..len).step_by(4) {
        let stops =
            [from, len + 1 + from, len + 2 + from, len + 3 + from, len + 4 + from, from + 4];
        edges.extend(stops.windows(2).map(|pair| (pair[0], pair[1], 1)));
    }
    Digraph::new(2 * len as usize + 1, edges)
}

#[test]
fn windows_shorten_the_first_part_of_a_long_path_within_the_limits() {
    let road = bypassed_road(800);
    let path = Path::from_states(&road, 0..=800).unwrap();
    let within = |limits| {
        let report = Problem::new(&road, 0, 800).limits(limits).shorten(&path).unwrap();
        report.into_path().filter(|path| path.replay(&road).is_ok()).unwrap()
    };
    // No search of the whole path and its neighbours fits, and yet there is a gain.
    let part = within(Limits::new().expanded(2000));
    assert!((1001..2400).contains(&part.cost().unwrap()) && !part.has_least_cost());
    assert_eq!(within(Limits::new()).cost(), Some(1000));
    let shallow = within(Limits::new().depth(830).expanded(2000));
    assert!(shallow.len() <= 830 && shallow.cost() < path.cost());
}

#[test]
fn a_path_that_solves_another_problem_is_refused() {
    let road = bypassed_road(8);
    let path = Path::from_states(&road, 0..=4).unwrap();
    for (start, goal) in [(1, 4), (0, 5)] {
        let error = Problem::new(&road, start, goal).shorten(&path).unwrap_err();
        assert!(error.to_string().contains("from a start of the problem to a goal"));
    }
    let cut = Digraph::new(5, vec![(0, 1, 1), (0, 4, 1)]);
    let error = Problem::new(&cut, 0, 4).shorten(&path).unwrap_err();
    assert!(matches!(error, Error::BrokenPath { index: 1, .. }));
}

/// The endless plane, in which a point and its mirror image are one.
struct Plane;

impl SearchSpace for Plane {
    type State = [i32; 2];
    type Move = usize;

    fn successors(&self, &[x, y]: &[i32; 2], mut emit: impl FnMut(usize, [i32; 2])) {
        let points = [[x + 1, y], [x, y + 1], [x - 1, y], [x, y - 1]];
        points.into_iter().enumerate().for_each(|(step, point)| emit(step, point));
    }
    fn has_unit_costs(&self) -> bool {
        true
    }
    fn canonical_form(&self) -> Option<impl Fn(&[i32; 2]) -> [i32; 2]> {
        Some(|&[x, y]: &[i32; 2]| [x.min(y), x.max(y)])
    }
}

#[test]
fn it_ends_by_itself_on_an_endless_space_with_symmetry() {
    let detour = [[3; 5], [0; 5], [1; 5]].concat();
    let path = Path::from_moves(&Plane, [3, 1], detour).unwrap();
    let report = Problem::new(&Plane, [3, 1], [8, 1]).shorten(&path).unwrap();
    let short = report.path().unwrap();
    assert_eq!((short.start(), short.moves()), (&[3, 1], &[0; 5][..]));
    assert!(short.has_fewest_moves() && short.replay(&Plane).is_ok());
}

#[test]
#[cfg(feature = "puzzles")]
fn a_packed_puzzle_is_shortened_to_its_distance() {
    let puzzle = puzzles::SlidingPuzzle::new(3, 2).unwrap();
    let board = puzzle.parse("4 5 x 1 2 3").unwrap();
    let problem = Problem::new(&puzzle, board, puzzle.solved());
    let long = Dfs::new().search(&problem).into_path().unwrap();
    let short = problem.shorten(&long).unwrap().into_path().unwrap();
    assert!(long.len() > 21 && short.has_fewest_moves() && short.replay(&puzzle).is_ok());
    assert_eq!(short.len(), 21);
}
