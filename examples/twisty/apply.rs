//! `twisty apply`: the position after each sequence.

use crate::common::console::Failure;
use crate::common::input;
use crate::input::PuzzleFile;
use crate::positions::answer_lines;
use std::io;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    puzzle: PuzzleFile,
}

pub fn run(arguments: &Arguments) -> Result<u8, Failure> {
    let puzzle = arguments.puzzle.load()?;
    let has_stickers = puzzle.stickers_after("").is_ok();
    answer_lines(input::decoded(io::stdin()), |line| {
        if has_stickers {
            return puzzle.stickers_after(&line.text);
        }
        let state = puzzle.parse_sequence(&line.text)?;
        Ok(puzzle.format_position(&state).expect("the state is the puzzle's own"))
    })
}
