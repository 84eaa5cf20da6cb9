//! Ranks, and five searchers on both games, timed by `criterion`. It compares each run with the last.

#[path = "common/ranks.rs"]
mod ranks;

use criterion::{Criterion, SamplingMode, Throughput};
use ranks::{LENGTHS, ROWS, Rows};
use searchspace::heuristic::Heuristic;
use searchspace::puzzles::{Perestanovka, Rule, SlidingPuzzle};
use searchspace::{Beam, Bfs, Bidirectional, Dfs, ParallelFront, Predecessors, Problem, Searcher};

/// How many random problems of a game each searcher solves in one iteration.
const PROBLEMS: usize = 10;

fn ranking(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("ranks");
    group.throughput(Throughput::Elements(ROWS as u64));
    for len in LENGTHS {
        let rows = Rows::random(len);
        let mut time = |job: String, work: &mut dyn FnMut() -> u64| {
            group.bench_function(job, |bencher| bencher.iter(&mut *work));
        };
        time(format!("rank {len}"), &mut rows.rank());
        time(format!("rank {len}, batch"), &mut rows.rank_batch());
        time(format!("unrank {len}"), &mut rows.unrank());
        time(format!("unrank {len}, batch"), &mut rows.unrank_batch());
    }
}

fn searchers<S: Predecessors>(
    criterion: &mut Criterion,
    game: &str,
    space: &S,
    starts: impl Iterator<Item = S::State>,
    goal: &S::State,
    beam_score: impl Heuristic<S>,
) {
    let problems: Vec<_> =
        starts.take(PROBLEMS).map(|start| Problem::new(space, start, goal.clone())).collect();
    let methods: [&dyn Searcher<S>; 5] = [
        &Bfs::new(),
        &Dfs::new(),
        &Beam::new(beam_score),
        &ParallelFront::new(),
        &Bidirectional::new(),
    ];
    let mut group = criterion.benchmark_group(game);
    group.throughput(Throughput::Elements(PROBLEMS as u64));
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    for method in methods {
        let moves = |problem| method.search(problem).path().expect("it has a solution").len();
        group.bench_function(method.to_string(), |bencher| {
            bencher.iter(|| problems.iter().map(moves).sum::<usize>())
        });
    }
}

fn eight_puzzle(criterion: &mut Criterion) {
    let puzzle = SlidingPuzzle::eight();
    let goal = puzzle.solved();
    let (boards, score) = (puzzle.random_boards(&goal, 1), puzzle.manhattan(&goal));
    searchers(criterion, "8-puzzle", &puzzle, boards.unwrap(), &goal, score.unwrap());
}

fn perestanovka(criterion: &mut Criterion) {
    let game = Perestanovka::new(9, Rule::Forward).unwrap();
    let goal = game.start();
    let score = game.broken_pairs(&goal).unwrap();
    searchers(criterion, "perestanovka 9", &game, game.random_rows(1), &goal, score);
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    ranking(&mut criterion);
    eight_puzzle(&mut criterion);
    perestanovka(&mut criterion);
    criterion.final_summary();
}
