//! The puzzle's name or file, and the flags that choose its moves, orbits, metric and targets.

use crate::common::console::{Failure, note};
use searchspace::puzzles::{TwistyBuilder, TwistyError, TwistyPuzzle};
use std::path::{Path, PathBuf};

pub use crate::common::input::in_file;

/// Stops the reading of something that is no puzzle file, such as a device or a table.
pub const MAX_FILE_BYTES: u64 = 64 << 20;
const UNKNOWN: &str =
    "no such file, and the built-in puzzles are 2x2x2 to 40x40x40, pyraminx and megaminx";

#[derive(clap::Args)]
pub struct PuzzleFile {
    /// 2x2x2 to 40x40x40, pyraminx or megaminx; or a file: KPuzzle JSON if it ends in .json, and
    /// else twsearch's .tws
    #[arg(value_name = "PUZZLE")]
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

    /// The puzzle in the metric of the flags. Says which moves of a file it does not search.
    pub fn build_as_asked(&self, builder: TwistyBuilder) -> Result<TwistyPuzzle, Failure> {
        let puzzle = self.build(builder, self.quarter)?;
        let rotations = puzzle.skipped_rotations().join(" ");
        if !rotations.is_empty() && self.is_file() {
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
        let mut builder = self.definition()?;
        if let Some(lists) = &self.moves {
            builder = builder.only_moves(lists.iter().flat_map(|list| list.split_whitespace()));
        }
        for orbit in &self.omit {
            builder = builder.omit(orbit.trim());
        }
        Ok(builder)
    }

    pub fn has_all_moves(&self) -> bool {
        self.moves.is_none()
    }

    /// A pipe counts too, and so does a path that cannot be looked at, whose error is then shown.
    fn is_file(&self) -> bool {
        !matches!(self.file.try_exists(), Ok(false)) && !self.file.is_dir()
    }

    /// A file wins over a built-in puzzle of the same name.
    fn definition(&self) -> Result<TwistyBuilder, Failure> {
        let file = &self.file;
        if !self.is_file() {
            let builder = built_in(&file.to_string_lossy().to_ascii_lowercase());
            return builder.ok_or(UNKNOWN).map_err(in_file(file))?.map_err(in_file(file));
        }
        let is_json = file.extension().is_some_and(|end| end.eq_ignore_ascii_case("json"));
        let parse = if is_json { TwistyBuilder::from_kpuzzle } else { TwistyBuilder::from_tws };
        parse(&read(file)?).map_err(in_file(file))
    }
}

fn built_in(name: &str) -> Option<Result<TwistyBuilder, TwistyError>> {
    match name.split(['x', '×']).collect::<Vec<_>>()[..] {
        [a, b, c] if a == b && b == c => Some(TwistyBuilder::cube(a.parse().ok()?)),
        _ if name == "pyraminx" => Some(Ok(TwistyBuilder::pyraminx())),
        _ if name == "megaminx" => Some(Ok(TwistyBuilder::megaminx())),
        _ => None,
    }
}

/// A file with its text, which is read once, as it may be a pipe.
pub struct Text<'a> {
    pub file: &'a Path,
    pub text: String,
}

impl<'a> Text<'a> {
    pub fn read_if_given(file: &'a Option<PathBuf>) -> Result<Option<Self>, Failure> {
        file.as_deref().map(|file| Ok(Self { file, text: read(file)? })).transpose()
    }
}

/// The puzzle under each position of a `--target` file, or else as it is.
pub fn with_targets(
    puzzle: TwistyPuzzle,
    targets: Option<&Text<'_>>,
) -> Result<Vec<TwistyPuzzle>, Failure> {
    match targets {
        Some(Text { file, text }) => puzzle.with_targets(text).map_err(in_file(file)),
        None => Ok(vec![puzzle]),
    }
}

/// The text of a definition, a target or scrambles.
pub fn read(path: &Path) -> Result<String, Failure> {
    crate::common::input::read(path, MAX_FILE_BYTES)
}
