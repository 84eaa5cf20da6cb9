//! The censuses of twisty puzzles that form no states.

use searchspace::puzzles::TwistyBuilder;
use searchspace::{Census, Engine, Limits, reachable};

/// OEIS A080601.
#[test]
fn a_hashed_census_of_the_cube() {
    let cube = TwistyBuilder::cube(3).unwrap().build().unwrap();
    let report = Census::new(&cube, [cube.goal()]).threads(2).limits(Limits::new().depth(3)).run();
    assert_eq!((report.engine(), report.counts()), (Engine::Hashed, &[1, 18, 243, 3240][..]));
}

/// Two orbits with identical pieces, and layers that are wide enough to be moved in bands.
#[test]
fn a_census_of_one_step() {
    let target = "ScrambleState step\nCORNERS\n0 0 0 0 1 1 1 1\n? ? ? ? ? ? ? ?\n\
        EDGES\n0 0 1 1 1 1 1 1 1 1 1 1\n? ? ? ? ? ? ? ? ? ? ? ?\nEnd";
    let cube = TwistyBuilder::cube(3).unwrap().only_moves(["U", "R", "F", "D"]).quarter_turns();
    let step = cube.build().unwrap().with_target(target).unwrap();
    let found: Vec<_> = reachable(&step, [step.goal()]).collect();
    let layers: Vec<_> = found.chunk_by(|a, b| a.1 == b.1).collect();
    let counts: Vec<_> = layers.iter().map(|layer| layer.len() as u64).collect();
    for engine in [Engine::Hashed, Engine::Bitmap] {
        let census = Census::new(&step, [step.goal()]).engine(engine).threads(2);
        let report = census.keep_farthest(1).run();
        assert_eq!((report.engine(), report.counts()), (engine, &counts[..]));
        assert!(found.contains(&(report.farthest()[0].clone(), counts.len() - 1)));
    }
}
