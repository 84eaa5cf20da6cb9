//! A permutation puzzle from cycles: the 2x2x2 cube. Its stickers lie on these places:
//!
//! ```text
//!        0  1
//!        2  3
//! 4  5   8  9  12 13  16 17
//! 6  7  10 11  14 15  18 19
//!       20 21
//!       22 23
//! ```

use clap::Parser;
use searchspace::puzzles::PermutationPuzzle;
use searchspace::{Bidirectional, Error, Path, Problem, Searcher};
use std::io::{self, ErrorKind, Write};

const COLOURS: &str = "WWWWOOOOGGGGRRRRBBBBYYYY";
/// Three faces are enough: turning the opposite one differs only in how the cube is held.
const TURNS: [(&str, &str); 3] = [
    ("U", "(0 1 3 2)(8 4 16 12)(9 5 17 13)"),
    ("R", "(12 13 15 14)(9 1 18 21)(11 3 16 23)"),
    ("F", "(8 9 11 10)(2 12 21 7)(3 14 20 5)"),
];

/// Scrambles the 2x2x2 cube, and solves it in the fewest quarter turns.
#[derive(Parser)]
#[command(name = "cube")]
struct Arguments {
    /// Turns from U R F U' R' F', separated by spaces
    #[arg(default_value = "R U F' R R U' F R' U U F R U' F F R' U R F' U")]
    scramble: Vec<String>,
}

/// How many states the cube has, with no search. That takes distinct signs, so number the stickers.
fn state_count() -> Result<Option<u128>, Error> {
    let numbers: Vec<_> = (0..COLOURS.len()).map(|place| place.to_string()).collect();
    let numbered = PermutationPuzzle::parse(&numbers.join(" "), TURNS)?;
    Ok(numbered.reachable_count().and_then(|count| count.to_u128()))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let scramble = Arguments::parse().scramble.join(" ");
    assert_eq!(state_count()?, Some(3_674_160));

    let cube = PermutationPuzzle::parse(COLOURS, TURNS)?.with_inverses();
    let names = cube.move_names();
    let turns = scramble.split_whitespace().map(|turn| {
        names.iter().position(|name| name == turn).unwrap_or_else(|| {
            let message = format!("{turn:?} is not one of the turns {}\n", names.join(" "));
            clap::Error::raw(clap::error::ErrorKind::InvalidValue, message).exit()
        })
    });
    let scramble = Path::from_moves(&cube, cube.start(), turns)?;

    let problem = Problem::new(&cube, scramble.end().clone(), cube.start());
    let path = Bidirectional::new().search(&problem).into_path().expect("turns can be undone");
    path.replay(&cube)?;
    // No state of this cube needs more than 14 quarter turns.
    assert!(path.has_fewest_moves() && path.len() <= scramble.len().min(14));

    let solution: Vec<_> = path.moves().iter().map(|&turn| names[turn].as_str()).collect();
    match writeln!(io::stdout(), "{}\n{}", cube.format(path.start()), solution.join(" ")) {
        // A reader may leave early, as `head` does.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
