//! Our cubes and pyraminx. The counts by depth are those that twsearch gives for its own files.

use crate::layers;
use searchspace::puzzles::{TwistyBuilder, TwistyPuzzle};
use searchspace::{Census, DistanceTable, Engine, Error, FileError, Limit, Limits};
use searchspace::{Problem, PruningTable};

fn cube(layers: usize) -> TwistyBuilder {
    TwistyBuilder::cube(layers).unwrap()
}

fn order(builder: TwistyBuilder) -> String {
    builder.build().unwrap().group_order(&Limits::new()).unwrap().to_string()
}

fn block_census(builder: TwistyBuilder, threads: usize) -> Vec<u64> {
    let puzzle = builder.build().unwrap();
    let report = Census::new(&puzzle, [puzzle.goal()]).threads(threads).run();
    assert_eq!(report.engine(), Engine::Blocks);
    report.counts().to_vec()
}

fn is_solvable(puzzle: &TwistyPuzzle, orbit: &str) -> Option<bool> {
    let text = format!("ScrambleState s\n{orbit}\nEnd");
    puzzle.is_solvable(&puzzle.parse_scrambles(&text).next().expect("a scramble").unwrap())
}

#[test]
fn first_layers() {
    assert_eq!(layers(&cube(3).build().unwrap(), 3), [1, 18, 243, 3240]);
    assert_eq!(layers(&cube(3).quarter_turns().build().unwrap(), 3), [1, 12, 114, 1068]);
    assert_eq!(layers(&cube(4).build().unwrap(), 2), [1, 36, 1026]);
    assert_eq!(layers(&cube(7).build().unwrap(), 2), [1, 54, 2349]);
    assert_eq!(
        layers(&TwistyBuilder::pyraminx().omit("TIPS").build().unwrap(), 4),
        [1, 8, 48, 288, 1728]
    );
    assert_eq!(layers(&TwistyBuilder::megaminx().build().unwrap(), 2), [1, 48, 1536]);
    assert!(TwistyBuilder::cube(1).is_err() && TwistyBuilder::cube(41).is_err());
}

#[test]
fn well_known_sequences_do_what_they_are_known_for() {
    let cube = cube(3).build().unwrap();
    let superflip = "U R2 F B R B2 R U2 L B2 R U' D' R2 F R' L B2 U2 F2";
    let flipped = cube.pieces(&cube.parse_sequence(superflip).unwrap(), "EDGES").unwrap();
    assert_eq!(flipped, Vec::from_iter((0..12).map(|edge| (edge, 1))));
    for (a, b) in [("[x: U]", "F"), ("[y: F]", "R"), ("[z: U]", "L"), ("(R U)105", "")] {
        assert_eq!(cube.parse_sequence(a), cube.parse_sequence(b), "{a}");
    }
}

#[test]
fn orders() {
    assert_eq!(order(cube(3)), "43252003274489856000");
    assert_eq!(order(cube(3).only_moves(["U", "R"])), "73483200");
    assert_eq!(order(cube(3).only_moves(["U2", "D2", "R2", "L2", "F2", "B2"])), "663552");
    assert_eq!(order(TwistyBuilder::pyraminx()), "75582720");
    // 30! 2^29 20! 3^19 / 4.
    let megaminx = "100669616553523347122516032313645505168688116411019768627200000000000";
    assert_eq!(order(TwistyBuilder::megaminx()), megaminx);
    // 8! 3^7 24!^2 / 2, with the centres told apart.
    assert_eq!(order(cube(4)), "16972688908618238933770849245964147960401887232000000000");
}

#[test]
fn a_big_cube_takes_few_products_and_limits_stop_the_rest() {
    let big = cube(10).build().unwrap();
    assert!(big.group_order(&Limits::new().expanded(20_000)).is_ok());
    assert_eq!(big.group_order(&Limits::new().expanded(10)), Err(Limit::Expanded));
    assert_eq!(big.group_order(&Limits::new().memory(1000)), Err(Limit::Memory));
}

#[test]
fn a_twisted_corner_is_unsolvable_whatever_else_is_hidden() {
    let twisted = "CORNERS\n0 1 2 3 4 5 6 7\n1 0 0 0 0 0 0 0";
    let swapped = "CORNERS\n1 0 2 3 4 5 6 7";
    let [three, four] = [3, 4].map(|layers| cube(layers).build().unwrap());
    let unplaced = three.with_target("ScrambleState t\nCORNERS\n0 0 0 0 0 0 0 0\nEnd").unwrap();
    for puzzle in [&three, &four, &unplaced] {
        assert_eq!(is_solvable(puzzle, twisted), Some(false));
    }
    assert_eq!(is_solvable(&three, swapped), Some(false));
    assert_ne!(is_solvable(&four, swapped), Some(false));
    assert_eq!(is_solvable(&unplaced, swapped), Some(true));
}

#[test]
fn the_pyraminx_in_blocks_on_two_threads() {
    let counts = [1, 8, 48, 288, 1728, 9896, 51808, 220111, 480467, 166276, 2457, 32];
    assert_eq!(block_census(TwistyBuilder::pyraminx().omit("TIPS"), 2), counts);
}

#[test]
fn a_table_is_saved_and_loaded_for_its_own_puzzle_only() {
    // A whole cube has too many positions to rank, but these moves reach few.
    let puzzle = cube(3).only_moves(["U", "R2"]).build().unwrap();
    let file = std::env::temp_dir().join(format!("searchspace-twisty-{}.bin", std::process::id()));
    let builder = DistanceTable::builder(&puzzle, [puzzle.goal()]);
    builder.build().unwrap().save(&file).unwrap();
    let table = builder.load(&file).unwrap();
    assert_eq!(
        (table.engine(), table.max_depth()),
        (Engine::Blocks, layers(&puzzle, 99).len() - 1)
    );
    assert_eq!(table.distance(&puzzle.parse_sequence("R2 U' R2").unwrap()), Some(3));
    assert_eq!(table.distance(&puzzle.parse_sequence("F").unwrap()), None);
    // The list of modes counts towards the memory limit. Limits on a sweep do not apply.
    let load = |limits| builder.clone().limits(limits).load(&file).map(|table| table.engine());
    assert_eq!(load(Limits::new().depth(0).expanded(0)).unwrap(), Engine::Blocks);
    let refusal = load(Limits::new().memory(table.bytes() + 64)).unwrap_err();
    assert!(matches!(refusal, FileError::Refused(Error::Stopped(Limit::Memory))), "{refusal}");
    let other = cube(3).only_moves(["U", "F2"]).build().unwrap();
    assert!(DistanceTable::builder(&other, [other.goal()]).load(&file).is_err());
    std::fs::remove_file(file).unwrap();
}

#[test]
#[ignore = "slow"]
fn whole_censuses_of_cubes() {
    let pocket = [1, 9, 54, 321, 1847, 9992, 50136, 227536, 870072, 1887748, 623800, 2644];
    assert_eq!(block_census(cube(2).only_moves(["U", "R", "F"]), 1), pocket);
    let corners = block_census(cube(3).omit("EDGES"), 2);
    assert_eq!(corners[8..], [20776176, 45391616, 15139616, 64736]);
    let two_faces = block_census(cube(3).only_moves(["U", "R"]), 1);
    assert_eq!(two_faces[16..], [24231019, 19421274, 3843568, 47465, 54]);
}

#[test]
fn tables_of_the_first_format_open_for_the_built_in_puzzles() {
    for (name, builder, depth, scramble, solution) in [
        ("cube", cube(3), 4, "x2 R U F' L2", "L2 F U' R'"),
        ("megaminx", TwistyBuilder::megaminx(), 3, "Uv R U F' L2", "L2' F U' R'"),
    ] {
        let puzzle = builder.build().unwrap();
        let file = format!("{}/tests/fixtures/v1-pruning-{name}.bin", env!("CARGO_MANIFEST_DIR"));
        let mut table = PruningTable::new(&puzzle, &puzzle.goal()).unwrap();
        table.load(file, &Limits::new()).unwrap();
        assert_eq!(table.max_depth(), depth);
        let problem =
            Problem::new(&puzzle, puzzle.parse_sequence(scramble).unwrap(), puzzle.goal());
        assert_eq!(
            puzzle.format_sequence(table.search(&problem).path().unwrap().moves()),
            solution
        );
    }
}
