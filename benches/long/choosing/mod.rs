//! `Solver` with `Aim::Any` on users' spaces, beside the searcher that would have been the best choice.

mod games;

use crate::common::timing::{median_timed, timed};
use fastrand::Rng;
use games::{Patience, PegBoard};
use searchspace::{Aim, Beam, Bfs, Dfs, Limits, Outcome, Problem, SearchSpace, Searcher};
use searchspace::{Solver, from_fn};
use std::time::Duration;

/// `Solver` may take this many times as long as the better of `Bfs` and `Dfs`.
const MAX_RATIO: f64 = 4.0;
/// It may take this many seconds more, for each problem.
const ALLOWANCE: f64 = 0.002;

/// Returns the seconds to settle all of `problems`, or `None` if one takes longer than `most`.
fn seconds<S: SearchSpace>(
    searcher: &dyn Searcher<S>,
    problems: &[Problem<'_, S>],
    most: Duration,
) -> Option<Vec<f64>> {
    let settle = |problem: &Problem<'_, S>| {
        let problem = problem.clone().limits(Limits::new().time(most));
        let (report, seconds) = median_timed(3, || searcher.search(&problem));
        matches!(report.outcome(), Outcome::Found(_) | Outcome::Unreachable(_)).then_some(seconds)
    };
    problems.iter().map(settle).collect()
}

fn without_estimate<S: SearchSpace>(job: &str, problems: &[Problem<'_, S>]) {
    let ours = seconds(&Solver::new(Aim::Any), problems, Duration::MAX).expect("it is solved");
    // A search that is slower than `Solver` cannot be the better one by much.
    let better = |(problem, &ours): (&Problem<'_, S>, &f64)| {
        let (problem, most) = (std::slice::from_ref(problem), Duration::from_secs_f64(1.5 * ours));
        let times = [seconds(&Bfs::new(), problem, most), seconds(&Dfs::new(), problem, most)];
        times.into_iter().flatten().flatten().fold(1.5 * ours, f64::min)
    };
    let better = Vec::from_iter(problems.iter().zip(&ours).map(better));
    let is_met = ours.iter().zip(&better).all(|(ours, best)| *ours <= MAX_RATIO * best + ALLOWANCE);
    let [ours, better] = [ours, better].map(|times| 1e3 * times.iter().sum::<f64>());
    println!(
        "{job:<38} {ours:>8.2} ms, the better of Bfs and Dfs {better:>8.2} ms: {:>5.2} times, {}",
        ours / better,
        if is_met { "meets the target" } else { "MISSES the target" }
    );
}

/// Gives `improve` four times as long as a beam takes on the same deal.
fn beside_beam(width: usize) {
    let (space, rng) = (from_fn(Patience::moves), &mut Rng::with_seed(1));
    let beam = Beam::new(Patience::estimate).width(width).unwrap();
    let solver = || Solver::new(Aim::Any).heuristic(Patience::estimate);
    let mut lengths = Vec::new();
    for _ in 0..10 {
        let problem = Problem::new(&space, Patience::deal(rng), Patience::won());
        let problem = problem.limits(Limits::new().depth(500));
        let (report, seconds) = timed(|| beam.search(&problem));
        let Some(path) = report.path() else { continue };
        let length = |time| solver().improve(time).search(&problem).path().unwrap().len();
        lengths.push([
            length(Duration::ZERO),
            length(Duration::from_secs_f64(4.0 * seconds)),
            path.len(),
        ]);
    }
    let mean =
        |at: usize| lengths.iter().map(|it| it[at]).sum::<usize>() as f64 / lengths.len() as f64;
    let worse = lengths.iter().filter(|[_, improved, beam]| improved > beam).count();
    println!(
        "FreeCell, beam of {width:<5} first path {:.1} moves, improved {:.1}, the beam {:.1}; \
         worse than the beam on {worse} of {} deals",
        mean(0),
        mean(1),
        mean(2),
        lengths.len()
    );
}

pub fn run() {
    let (water, rng) = (from_fn(games::pours), &mut Rng::with_seed(1));
    let level = |_| Problem::until(&water, [games::mixed_tubes(rng)], games::is_sorted);
    without_estimate("water sort, 20 levels", &Vec::from_iter((0..20).map(level)));

    for side in [5, 6, 7] {
        let board = PegBoard::triangle(side);
        let pegs = from_fn(|&pegs: &u64| board.moves(pegs));
        let problem = Problem::until(&pegs, [board.full ^ 2], |pegs| pegs.count_ones() == 1);
        without_estimate(&format!("peg solitaire, a triangle of side {side}"), &[problem]);
    }

    for size in [8, 14, 20] {
        let queens = from_fn(|columns: &Vec<u8>| games::placements(size, columns));
        let problem = Problem::until(&queens, [Vec::new()], |it| it.len() == usize::from(size));
        without_estimate(&format!("{size} queens"), &[problem]);
    }

    let steps = |&(x, y): &(i32, i32)| [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)];
    let plane = from_fn(steps);
    for goal in [(30, 40), (150, 200), (500, 400), (0, -100_000)] {
        without_estimate(
            &format!("an endless plane, to {goal:?}"),
            &[Problem::new(&plane, (0, 0), goal)],
        );
    }

    [100, 300, 1000].into_iter().for_each(beside_beam);
}
