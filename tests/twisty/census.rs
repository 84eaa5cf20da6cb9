//! The engines that form no states: hashed rows, and tables on ranks. `model` tries them on random
//! puzzles, and here they meet larger ones, threads and limits.

use searchspace::puzzles::{TwistyBuilder, TwistyPuzzle, TwistyState};
use searchspace::{CancelToken, Census, DistanceTable, Engine, Limit, Limits, reachable};

fn cube(layers: usize) -> TwistyBuilder {
    TwistyBuilder::cube(layers).unwrap()
}

fn census(puzzle: &TwistyPuzzle) -> Census<'_, TwistyPuzzle> {
    Census::new(puzzle, [puzzle.goal()])
}

/// The layers by the plainest search, up to `depth`.
fn plain_layers(puzzle: &TwistyPuzzle, depth: usize) -> Vec<Vec<TwistyState>> {
    let found = reachable(puzzle, [puzzle.goal()]).take_while(|found| found.1 <= depth);
    let found: Vec<_> = found.collect();
    let layers = found.chunk_by(|a, b| a.1 == b.1);
    layers.map(|layer| layer.iter().map(|found| found.0.clone()).collect()).collect()
}

fn counts(layers: &[Vec<TwistyState>]) -> Vec<u64> {
    layers.iter().map(|layer| layer.len() as u64).collect()
}

/// Two corners, and where one edge is, of a cube that turns three faces.
fn step(builder: TwistyBuilder) -> TwistyPuzzle {
    let target = "ScrambleState step\nCORNERS\n0 1 2 2 2 2 2 2\n0 0 ? ? ? ? ? ?\n\
        EDGES\n0 1 1 1 1 1 1 1 1 1 1 1\n? ? ? ? ? ? ? ? ? ? ? ?\nEnd";
    builder.only_moves(["U", "R", "F"]).build().unwrap().with_target(target).unwrap()
}

#[test]
fn rows_of_any_length_are_counted_without_storing_the_last_layer() {
    let blocked = cube(3).illegal("EDGES", 0, &[1, 5]).unwrap();
    for (builder, depth) in [(cube(3).quarter_turns(), 3), (blocked, 3), (cube(5), 2)] {
        let puzzle = builder.build().unwrap();
        let report = census(&puzzle).limits(Limits::new().depth(depth)).run();
        assert_eq!(report.counts(), counts(&plain_layers(&puzzle, depth)));
    }
    let puzzle = cube(3).build().unwrap();
    for threads in [1, 3] {
        let report = census(&puzzle).threads(threads).limits(Limits::new().depth(4)).run();
        assert_eq!(report.counts(), [1, 18, 243, 3240, 43239]);
        assert!(report.peak_bytes() < report.total() * size_of::<TwistyState>() as u64 / 2);
    }
}

#[test]
fn both_engines_find_the_farthest_states_of_a_step_on_any_threads() {
    let puzzle = step(cube(3));
    let layers = plain_layers(&puzzle, usize::MAX);
    let mut last = layers[layers.len() - 1].clone();
    last.sort();
    for engine in [Engine::Hashed, Engine::Bitmap] {
        let run = |threads, wanted| {
            let report =
                census(&puzzle).engine(engine).threads(threads).keep_farthest(wanted).run();
            assert_eq!((report.engine(), report.counts()), (engine, &counts(&layers)[..]));
            report.farthest().to_vec()
        };
        let (few, mut all) = (run(1, 2), run(1, usize::MAX));
        all.sort();
        assert_eq!(all, last);
        assert!(few.len() == 2 && few == run(3, 2) && few.iter().all(|it| last.contains(it)));
    }
    let table = DistanceTable::builder(&puzzle, [puzzle.goal()]).engine(Engine::Bitmap);
    let table = table.build().unwrap();
    for (depth, layer) in layers.iter().enumerate() {
        assert_eq!(table.distance(&layer[layer.len() / 2]), Some(depth));
    }
}

/// Each case has runs of ranks that are no whole words, and a last band that is not full.
#[test]
fn wide_layers_are_moved_in_bands_which_take_memory() {
    let corners = "CORNERS\n0 0 0 0 1 1 1 1\n? ? ? ? ? ? ? ?";
    let edges = "EDGES\n0 0 0 1 1 1 1 1 1 1 1 1\n? ? ? ? ? ? ? ? ? ? ? ?";
    let twists =
        "CORNERS\n0 0 0 0 0 0 0 0\nEDGES\n0 1 1 1 1 1 1 1 1 1 1 1\n? ? ? ? ? ? ? ? ? ? ? ?";
    for target in [&format!("{corners}\n{edges}"), twists] {
        let puzzle = cube(3).only_moves(["U", "R", "F", "D"]).quarter_turns().build().unwrap();
        let puzzle = puzzle.with_target(&format!("ScrambleState t\n{target}\nEnd")).unwrap();
        let bitmap = census(&puzzle).engine(Engine::Bitmap).threads(2);
        let (narrow, whole) = (bitmap.clone().limits(Limits::new().depth(3)).run(), bitmap.run());
        assert_eq!(whole.counts(), census(&puzzle).engine(Engine::Hashed).run().counts());
        assert!(whole.peak_bytes() > narrow.peak_bytes() + 10_000);
    }
}

#[test]
fn a_short_run_leaves_the_block_engine_out() {
    let puzzle = cube(3).only_moves(["U", "R"]).build().unwrap();
    let report = census(&puzzle).limits(Limits::new().depth(8)).run();
    assert_eq!((report.engine(), report.counts().len()), (Engine::Hashed, 9));
}

#[test]
fn twists_are_reduced_by_the_modulus_of_their_piece() {
    let text = r#"{"orbits": [{"orbitName": "A", "numPieces": 4, "numOrientations": 6}],
        "defaultPattern": {"A": {"pieces": [0, 1, 2, 3], "orientationMod": [0, 3, 2, 1]}},
        "moves": {"U": {"A": {"permutation": [1, 2, 3, 0], "orientationDelta": [5, 0, 4, 0]}},
            "F": {"A": {"permutation": [1, 0, 2, 3], "orientationDelta": [0, 0, 1, 0]}}}}"#;
    let puzzle = TwistyBuilder::from_kpuzzle(text).unwrap().quarter_turns().build().unwrap();
    let expected = counts(&plain_layers(&puzzle, usize::MAX));
    for engine in [Engine::Hashed, Engine::Bitmap] {
        let report = census(&puzzle).engine(engine).keep_farthest(1).run();
        assert_eq!((report.engine(), report.counts()), (engine, &expected[..]));
        let text = puzzle.format_position(&report.farthest()[0]).unwrap();
        assert_eq!(puzzle.parse_scrambles(&text).next(), Some(Ok(report.farthest()[0].clone())));
    }
}

#[test]
fn the_bitmap_does_without_the_tables_that_do_not_fit() {
    let puzzle = step(cube(3).quarter_turns());
    let bitmap = census(&puzzle).engine(Engine::Bitmap);
    let tight = bitmap.clone().limits(Limits::new().memory(8 << 10)).run();
    assert!(tight.is_complete() && bitmap.run().peak_bytes() > 2 * tight.peak_bytes());
    assert_eq!(tight.counts(), counts(&plain_layers(&puzzle, usize::MAX)));
}

#[test]
fn hashing_hands_over_to_the_bitmap() {
    let target = "ScrambleState step\nEDGES\n0 0 0 0 1 1 1 1 1 1 1 1\nEnd";
    let puzzle = cube(3).omit("CORNERS").build().unwrap().with_target(target).unwrap();
    let to = |depth| census(&puzzle).limits(Limits::new().depth(depth));
    assert_eq!(to(2).run().engine(), Engine::Hashed);
    let report = to(5).run();
    assert_eq!(report.engine(), Engine::Bitmap);
    assert_eq!(report.counts(), to(5).engine(Engine::Hashed).run().counts());
}

#[test]
fn limits_end_a_hashed_census_after_whole_layers() {
    let puzzle = cube(3).build().unwrap();
    let token = CancelToken::new();
    let cases = [
        (Limits::new().memory(100_000), Limit::Memory, 4),
        (Limits::new().expanded(261), Limit::Expanded, 3),
    ];
    for (limits, limit, layers) in cases {
        let report = census(&puzzle).limits(limits.clone()).run();
        assert_eq!(report.stopped_by(), Some(limit));
        assert_eq!(report.counts(), &[1, 18, 243, 3240][..layers]);
        assert!(report.peak_bytes() <= limits.max_bytes());
    }
    let cancelled = census(&puzzle).limits(Limits::new().cancelled_by(&token));
    let report = cancelled
        .on_progress(|progress| {
            if progress.depth() > 0 {
                token.cancel()
            }
        })
        .run();
    assert_eq!(report.stopped_by(), Some(Limit::Cancelled));
}
