//! The puzzle's file, and the flags that choose its moves, orbits and metric.

use crate::common::console::{Failure, note};
use searchspace::puzzles::{TwistyBuilder, TwistyPuzzle};
use std::path::{Path, PathBuf};

pub use crate::common::input::in_file;

/// Stops the reading of something that is no puzzle file, such as a device or a table.
const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(clap::Args)]
pub struct PuzzleFile {
    /// The definition: KPuzzle JSON if it ends in .json, and else twsearch's .tws
    file: PathBuf,
    /// Search only these moves and their powers, such as U,R,F2
    #[arg(long, value_name = "MOVES", value_delimiter = ',')]
    moves: Option<Vec<String>>,
    /// Leave out an orbit; may be repeated
    #[arg(long, value_name = "SET", value_delimiter = ',')]
    omit: Vec<String>,
    /// Count only each move and its inverse as one step, and not its other powers
    #[arg(long)]
    pub quarter: bool,
}

impl PuzzleFile {
    pub fn load(&self) -> Result<TwistyPuzzle, Failure> {
        self.build_as_asked(self.builder()?)
    }

    /// The puzzle in the metric of the flags. Says which moves it does not search.
    pub fn build_as_asked(&self, builder: TwistyBuilder) -> Result<TwistyPuzzle, Failure> {
        let puzzle = self.build(builder, self.quarter)?;
        let rotations = puzzle.skipped_rotations().join(" ");
        if !rotations.is_empty() {
            note(format_args!(
                "rotations, which are searched only if --moves lists them: {rotations}"
            ));
        }
        Ok(puzzle)
    }

    pub fn build(&self, builder: TwistyBuilder, quarter: bool) -> Result<TwistyPuzzle, Failure> {
        let builder = if quarter { builder.quarter_turns() } else { builder };
        builder.build().map_err(in_file(&self.file))
    }

    /// All but the metric, which a scramble file may change.
    pub fn builder(&self) -> Result<TwistyBuilder, Failure> {
        let text = read(&self.file)?;
        let is_json = self.file.extension().is_some_and(|end| end.eq_ignore_ascii_case("json"));
        let parse = if is_json { TwistyBuilder::from_kpuzzle } else { TwistyBuilder::from_tws };
        let mut builder = parse(&text).map_err(in_file(&self.file))?;
        if let Some(lists) = &self.moves {
            builder = builder.only_moves(lists.iter().flat_map(|list| list.split_whitespace()));
        }
        for orbit in &self.omit {
            builder = builder.omit(orbit.trim());
        }
        Ok(builder)
    }
}

/// The text of a definition, a target or scrambles.
pub fn read(path: &Path) -> Result<String, Failure> {
    crate::common::input::read(path, MAX_FILE_BYTES)
}
