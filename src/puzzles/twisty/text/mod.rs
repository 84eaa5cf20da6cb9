//! The readers: `.tws` files, KPuzzle JSON, scramble files, sequences of moves, and the letters of a
//! cube.

pub(super) mod kpuzzle;
pub(super) mod letters;
pub(super) mod names;
pub(super) mod notation;
mod scramble_file;
pub(super) mod sequence;
pub(super) mod tws;

use super::definition::{Definition, Pattern};
use super::error::{Result, error};
use crate::puzzles::text::is_space;

/// The longest text: eighty times the file of a cube of 20 layers. Scramble files in `.tws` form may be longer.
const MAX_TEXT_BYTES: usize = 16 << 20;

/// A position as a scramble file gives it.
pub(super) enum Position {
    Pattern(Pattern),
    /// Moves to make from the goal.
    Sequence(sequence::Sequence),
}

/// A scramble file's settings for solving one scramble.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Settings {
    pub(super) is_quarter_turn: Option<bool>,
    pub(super) max_depth: Option<usize>,
}

/// One scramble of a file, good or bad.
pub(super) struct ScrambleEntry {
    pub(super) position: Result<Position>,
    /// The number of its first line.
    pub(super) line: usize,
    pub(super) settings: Settings,
}

/// The scrambles of a file. An error stands for text between them.
pub(super) type Entries<'a> = Box<dyn Iterator<Item = Result<ScrambleEntry>> + Send + 'a>;

/// Reads a scramble file in either format.
pub(super) fn scrambles<'a>(
    definition: &'a Definition,
    kept: &'a [usize],
    text: &'a str,
) -> Entries<'a> {
    let Some(line) = lines(text).position(|line| !line.chars().all(is_space)) else {
        return Box::new(std::iter::empty());
    };
    if !text.trim_start_matches(is_space).starts_with('{') {
        return scramble_file::read(definition, kept, text);
    }
    let position = kpuzzle::read_pattern(definition, text).map(Position::Pattern);
    let entry = ScrambleEntry { position, line: line + 1, settings: Settings::default() };
    Box::new(std::iter::once(Ok(entry)))
}

fn check_size(text: &str) -> Result<()> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(error!("the text is longer than {MAX_TEXT_BYTES} bytes"));
    }
    Ok(())
}

/// Returns the lines of `text`, whether they end in LF, CR LF or CR.
fn lines(text: &str) -> impl Iterator<Item = &str> + Send {
    text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'))
}
