//! How promptly a time limit is honoured, freeing the memory included.

use crate::common::timing::timed;
use searchspace::puzzles::{AdditivePatterns, PatternDatabase, Perestanovka, Rule, SlidingPuzzle};
use searchspace::*;
use std::time::Duration;

pub fn run(seconds: f64) {
    let limits = Limits::new().time(Duration::from_secs_f64(seconds)).memory(16 << 30);
    let report = |name: &str, work: &dyn Fn() -> bool| match timed(work) {
        (true, time) => println!("{name}: {:.0} ms late", (time - seconds) * 1e3),
        (false, time) => println!("{name}: ended by itself after {time:.1} s"),
    };
    let is_late = |limit: Option<&Limit>| limit == Some(&Limit::Time);
    let was_stopped = |error: Option<Error>| error == Some(Error::Stopped(Limit::Time));

    let game = Perestanovka::new(16, Rule::Both).unwrap();
    let problem = Problem::until(&game, [game.start()], |_| false).limits(limits.clone());
    let score = game.lower_bound(&game.start()).unwrap();
    let (beam, astar) = (Beam::new(&score).width(usize::MAX).unwrap(), AStar::new(&score));
    let (waypoints, ida, ray) =
        (Multidirectional::new(game.random_rows(1).take(2)), IdaStar::new(&score), Ray::random(1));
    let methods: [&dyn Searcher<_>; 12] = [
        &Bfs::new(),
        &Bfs::new().threads(0),
        &Bidirectional::new(),
        &Dfs::new(),
        &ray,
        &ParallelFront::new(),
        &beam,
        &astar,
        &Dijkstra::new(),
        &ida,
        &Iddfs::new(),
        &waypoints,
    ];
    for method in methods {
        report(&method.to_string(), &|| {
            *method.search(&problem).outcome() == Outcome::LimitReached(Limit::Time)
        });
    }

    report("minimize", &|| {
        // No two paths meet, and their costs differ too little to rule any out.
        let moves = |&(depth, mixed): &(u64, u64)| {
            let mix = move |n: u64| (mixed ^ n).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23);
            [1, 2, 3].map(mix).map(|next| ((), (depth + 1, next), 50_000 + (next >> 50)))
        };
        let search = minimize((0, 77), moves, |state| (state.0 == 60).then_some(0));
        let search = search.dominance(|&state| state, |_, _| true).limits(limits.clone());
        matches!(search.run().unwrap().verdict, plans::Verdict::Best(_, Limit::Time))
    });

    let game = Perestanovka::new(13, Rule::Both).unwrap();
    for engine in [Engine::Hashed, Engine::Bitmap, Engine::Blocks] {
        let census =
            Census::new(&game, [game.start()]).engine(engine).threads(0).limits(limits.clone());
        report(&format!("census, {engine}"), &|| is_late(census.run().stopped_by().as_ref()));
    }
    report("distance table", &|| {
        was_stopped(
            DistanceTable::builder(&game, [game.start()]).limits(limits.clone()).build().err(),
        )
    });
    report("pattern database", &|| {
        was_stopped(
            PatternDatabase::builder(&game, &game.start(), 0..9)
                .limits(limits.clone())
                .build()
                .err(),
        )
    });
    let puzzle = SlidingPuzzle::new(4, 4).unwrap();
    report("additive patterns", &|| {
        was_stopped(
            AdditivePatterns::builder(&puzzle, &puzzle.solved())
                .max_tiles(8)
                .limits(limits.clone())
                .build()
                .err(),
        )
    });
}
