//! A table or a census that was saved on one platform opens on the others.

use crate::spaces::{LADDER, distances, turns};
use crate::sweeps::{assert_exact, assert_table};
use searchspace::heuristic::{Abstraction, Heuristic};
use searchspace::puzzles::{
    AdditivePatterns, PatternDatabase, PermutationPuzzle, Row, SlidingPuzzle,
};
use searchspace::{
    DistanceTable, Engine, ExternalCensus, Limits, Predecessors, Problem, PruningTable, SearchSpace,
};
use std::path::{Path, PathBuf};
use std::{env, fs};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/v1-{name}.bin"))
}

fn assert_opens<S>(file: &Path, name: &str, space: &S, goals: &[S::State])
where
    S: Predecessors<Move: PartialEq>,
{
    let table = DistanceTable::builder(space, goals.to_vec()).name(name).load(file).unwrap();
    assert_table(&table, space, goals);
}

fn assert_same<S: Predecessors>(
    loaded: &dyn Heuristic<S>,
    built: &dyn Heuristic<S>,
    space: &S,
    goal: S::State,
) {
    for (state, _) in distances(space, &[goal]) {
        assert_eq!(loaded.estimate(&state), built.estimate(&state));
    }
}

#[test]
fn released_distance_tables_open() {
    let board = SlidingPuzzle::new(3, 2).unwrap();
    assert_opens(&fixture("sliding"), "sliding", &board, &[board.solved()]);
    let halved = turns(&[0, 1, 2, 3, 4, 5, 6], &[0..7, 0..3]);
    assert_opens(&fixture("halved"), "halved", &halved, &[halved.start()]);
    let multiset = turns(&[0, 1, 1, 2, 0, 1], &[0..6, 0..2]);
    assert_opens(&fixture("multiset"), "multiset", &multiset, &[multiset.start()]);
    assert_opens(&fixture("named"), "named", &LADDER, &[5, 70]);
}

#[test]
fn released_patterns_open() {
    let board = SlidingPuzzle::new(3, 2).unwrap();
    let goal = board.parse("4 x 2 5 1 3").unwrap();
    let builder = AdditivePatterns::builder(&board, &goal).partition([&[1, 3, 4][..], &[2, 5]]);
    let loaded = builder.load(fixture("additive")).unwrap();
    assert_same(&loaded, &builder.build().unwrap(), &board, goal);

    for (name, signs) in [("pattern", [0, 1, 2, 3, 4, 5]), ("pattern-repeated", [0, 1, 1, 2, 3, 1])]
    {
        let puzzle = turns(&signs, &[0..6, 0..2]);
        let builder = PatternDatabase::builder(&puzzle, &puzzle.start(), [1, 3]);
        let loaded = builder.load(fixture(name)).unwrap();
        assert_same(&loaded, &builder.build().unwrap(), &puzzle, puzzle.start());
    }
}

fn all_folders() -> PathBuf {
    let default = || Path::new(env!("CARGO_TARGET_TMPDIR")).join("saved-tables");
    env::var_os("SAVED_TABLES").map_or_else(default, PathBuf::from)
}

/// Where this processor saves.
pub fn own_folder() -> PathBuf {
    let own = all_folders().join(env::consts::ARCH);
    fs::create_dir_all(&own).unwrap();
    own
}

/// The file of this name from each processor that has run so far.
pub fn saved_by_each(name: &str) -> Vec<PathBuf> {
    let folders = fs::read_dir(all_folders()).unwrap();
    folders.map(|folder| folder.unwrap().path().join(name)).collect()
}

#[test]
fn saved_tables_open_everywhere() {
    let own = own_folder();
    let board = SlidingPuzzle::new(3, 2).unwrap();
    let puzzle = PermutationPuzzle::pancakes(6).unwrap();
    let additive = AdditivePatterns::builder(&board, &board.solved()).max_tiles(5);
    let pattern = PatternDatabase::builder(&puzzle, &puzzle.start(), 0..5);
    let abstraction = Abstraction::builder(&puzzle, [puzzle.start()], Row::clone).name("whole");
    let engines = [("bitmap", Engine::Bitmap), ("blocks", Engine::Blocks)];

    additive.build().unwrap().save(own.join("additive")).unwrap();
    pattern.build().unwrap().save(own.join("pattern")).unwrap();
    for (name, engine) in engines {
        let builder = DistanceTable::builder(&puzzle, [puzzle.start()]).name(name).engine(engine);
        builder.build().unwrap().save(own.join(name)).unwrap();
    }

    abstraction.build().unwrap().save(own.join("abstraction")).unwrap();

    for folder in saved_by_each("") {
        println!("opening {}", folder.display());
        assert_exact(&additive.load(folder.join("additive")).unwrap(), &board, board.solved());
        assert_exact(&pattern.load(folder.join("pattern")).unwrap(), &puzzle, puzzle.start());
        let loaded = abstraction.load(folder.join("abstraction")).unwrap();
        assert_same(&loaded, &abstraction.build().unwrap(), &puzzle, puzzle.start());
        for (name, _) in engines {
            assert_opens(&folder.join(name), name, &puzzle, &[puzzle.start()]);
        }
    }
}

/// A table whose hash differed here would lack the states on the way, and so hide the solution.
fn assert_pruning_table_travels<S: SearchSpace>(name: &str, space: &S, ends: [S::State; 2]) {
    let [start, goal] = ends;
    let mut table = PruningTable::new(space, &goal).unwrap();
    let problem = Problem::new(space, start, goal.clone());
    let len = table.search(&problem).path().unwrap().len();
    table.save(own_folder().join(name)).unwrap();
    let problem = problem.limits(Limits::new().depth(len));
    for file in saved_by_each(name) {
        let mut table = PruningTable::new(space, &goal).unwrap();
        table.load(&file, &Limits::new()).unwrap();
        assert!(table.max_depth() > 1, "{}", file.display());
        assert_eq!(table.search(&problem).path().map(|path| path.len()), Some(len));
    }
}

#[test]
fn saved_pruning_tables_open_everywhere() {
    let puzzle = PermutationPuzzle::pancakes(7).unwrap();
    let ends = [puzzle.parse_row("1375264").unwrap(), puzzle.start()];
    assert_pruning_table_travels("pruning", &puzzle, ends);
}

#[test]
#[cfg(feature = "twisty")]
fn saved_tables_with_symmetries_open_everywhere() {
    let cube = searchspace::puzzles::TwistyBuilder::cube(3).unwrap().build().unwrap();
    let ends = [cube.parse_sequence("R U F' D2 L B'").unwrap(), cube.goal()];
    assert_pruning_table_travels("symmetric", &cube, ends);
}

#[test]
fn saved_censuses_go_on_everywhere() {
    let puzzle = PermutationPuzzle::pancakes(7).unwrap();
    let census = |folder: &Path| ExternalCensus::new(&puzzle, [puzzle.start()]).disk(folder);
    let begun = census(&own_folder().join("census")).limits(Limits::new().depth(5)).run();
    assert!(!begun.unwrap().is_complete());
    for folder in saved_by_each("census") {
        // A copy, since the others have yet to go on from it.
        let copy = own_folder().join("copy");
        fs::create_dir(&copy).unwrap();
        for file in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), copy.join(file.file_name())).unwrap();
        }
        let report = census(&copy).run();
        fs::remove_dir_all(&copy).unwrap();
        // OEIS A092113.
        assert_eq!(report.unwrap().counts(), [1, 6, 30, 149, 543, 1357, 1903, 1016, 35]);
    }
}
