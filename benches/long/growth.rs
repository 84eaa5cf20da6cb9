//! Censuses against published layer counts.

use crate::Record;
use searchspace::puzzles::{Perestanovka, PermutationPuzzle, SlidingPuzzle};
use searchspace::{Census, SearchSpace};

/// Three faces of the 2x2x2 cube on 24 stickers, as CayleyPy numbers them.
const CUBE_FACES: [&str; 3] = [
    "(2 19 21 8)(3 17 20 10)(4 6 7 5)",
    "(1 5 21 14)(3 7 23 12)(8 10 11 9)",
    "(6 18 14 10)(7 19 15 11)(20 22 23 21)",
];

pub fn check(row: &Record) {
    if let Some(rule) = row.get("rule") {
        let game = Perestanovka::new(row["n"].parse().unwrap(), rule.parse().unwrap()).unwrap();
        compare(&format!("{rule} {}", row["n"]), &game, game.start(), row);
    } else if let Some((width, height)) = row.get("board").and_then(|size| size.split_once('x')) {
        let puzzle = SlidingPuzzle::new(width.parse().unwrap(), height.parse().unwrap()).unwrap();
        let mut cells = puzzle.solved().cells().to_vec();
        if row["blank_start"] == "centre" {
            let centre = cells.len() / 2;
            cells[centre..].rotate_right(1);
        }
        compare(
            &format!("{} {}", row["board"], row["blank_start"]),
            &puzzle,
            puzzle.board(&cells).unwrap(),
            row,
        );
    } else {
        let puzzle = family(&row["family"], &row["key"]);
        compare(&format!("{} {}", row["family"], row["key"]), &puzzle, puzzle.start(), row);
    }
}

fn family(name: &str, key: &str) -> PermutationPuzzle {
    let from_cycles = |start: Vec<String>, moves: &[String]| {
        PermutationPuzzle::parse(&start.join(" "), moves.iter().map(|cycles| (cycles, cycles)))
            .unwrap()
    };
    let distinct = |len: usize| (0..len).map(|sign| sign.to_string()).collect::<Vec<_>>();
    let left_and_swap = |len: usize| {
        [
            format!("({})", distinct(len).into_iter().rev().collect::<Vec<_>>().join(" ")),
            "(0 1)".into(),
        ]
    };
    let len = || key.parse().unwrap();
    match (name, key) {
        ("pancake", _) => PermutationPuzzle::pancakes(len()).unwrap(),
        ("lrx", _) => PermutationPuzzle::lrx(len()).unwrap(),
        ("lx", _) => from_cycles(distinct(len()), &left_and_swap(len())),
        ("lrx_coset", _) => {
            from_cycles(key.chars().map(String::from).collect(), &left_and_swap(key.len()))
                .with_inverses()
        }
        ("all_transpositions", _) => {
            let swaps: Vec<_> =
                (0..len()).flat_map(|a| (0..a).map(move |b| format!("({a} {b})"))).collect();
            from_cycles(distinct(len()), &swaps)
        }
        (_, "cube_222_fixed_qtm") => from_cycles(
            (0..24).map(|sticker| (sticker / 4).to_string()).collect(),
            &CUBE_FACES.map(String::from),
        )
        .with_inverses(),
        _ => panic!("unknown family {name} {key}"),
    }
}

fn compare<S: SearchSpace<State: Send + Sync> + Sync>(
    name: &str,
    space: &S,
    start: S::State,
    row: &Record,
) {
    let expected: Vec<u64> = row["counts"].split(' ').map(|count| count.parse().unwrap()).collect();
    let report = Census::new(space, [start]).threads(0).run();
    assert!(report.is_complete(), "{name}: {:?}", report.stopped_by());
    assert_eq!(report.counts(), expected, "{name}");
    println!(
        "{name}: right, {} states by {} in {:.2?}",
        report.total(),
        report.engine(),
        report.time()
    );
}
