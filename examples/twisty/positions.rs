//! Where the scrambles come from, and the forms that a line of them may have.

use crate::common::console::{Failure, note};
use crate::common::input;
use crate::common::lines::{self, Line};
use crate::input::{MAX_FILE_BYTES, read};
use crate::megaminx;
use searchspace::puzzles::{TwistyError, TwistyPuzzle, TwistyState};
use std::collections::BTreeSet;
use std::io::{self, BufRead, Cursor};
use std::path::Path;

/// A line with fewer letters than this is not taken for stickers. A 2x2x2 has 24.
const MIN_STICKERS: usize = 18;
/// The number of lines that are read to tell the form of a file.
const LINES_TO_TRY: usize = 10;
/// How a scramble file or a KPuzzle pattern begins, after any comments.
const FILE_OPENINGS: [&str; 8] =
    ["Scramble", "StartState", "CPOS", "QTM", "HTM", "MaxDepth", "Slack", "{"];

pub enum Scrambles {
    /// A scramble file or a KPuzzle pattern, with its name for errors.
    File { name: String, text: String },
    /// A sequence or a cube's letters on each line.
    Lines(Box<dyn BufRead>),
}

impl Scrambles {
    /// Opens `file`, or else stdin. Either may have either form, so that `solve` reads whatever
    /// `scramble` and `apply` print.
    pub fn open(file: Option<&Path>, puzzle: &TwistyPuzzle) -> Result<Self, Failure> {
        let Some(file) = file else { return Self::from_stdin() };
        let text = read(file)?;
        let is_position = |line| is_stickers(puzzle, line) || parse_line(puzzle, line).is_ok();
        // The first line may have a typing error. But later lines may also be those of a block.
        let has_blocks = text.contains("End");
        if filled_lines(&text).take(if has_blocks { 1 } else { LINES_TO_TRY }).any(is_position) {
            return Ok(Self::Lines(Box::new(Cursor::new(text))));
        }
        Ok(Self::File { name: file.display().to_string(), text })
    }

    fn from_stdin() -> Result<Self, Failure> {
        let mut input = input::decoded(io::stdin());
        let start = input.fill_buf().map_err(Failure::in_input("cannot read the input"))?;
        let start = String::from_utf8_lossy(start);
        let first = filled_lines(&start).next().unwrap_or_default().trim_start();
        if !FILE_OPENINGS.iter().any(|opening| first.starts_with(opening)) {
            return Ok(Self::Lines(Box::new(input)));
        }
        let text = input::read_text(input, MAX_FILE_BYTES).map_err(Failure::in_input("stdin"))?;
        Ok(Self::File { name: "stdin".to_owned(), text })
    }
}

/// Prints what `answer` says of each line that is no comment. An empty line is a sequence too, and
/// its answer keeps the lines in step. The rows of an official megaminx scramble count as one line.
pub fn answer_lines(
    input: impl BufRead,
    mut answer: impl FnMut(&Line) -> Result<String, TwistyError>,
) -> Result<u8, Failure> {
    let lines = lines::numbered(input);
    let lines = lines.filter(|line| !line.as_ref().is_ok_and(|line| is_comment(&line.text)));
    lines::answer_all(megaminx::join_rows(lines), |line| {
        lines::refuse_error_cell(&line.text)?;
        answer(line).map_err(|error| error.to_string())
    })
}

/// Returns the lines that are neither blank nor comments.
fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).filter(|line| !line.trim().is_empty() && !is_comment(line))
}

fn is_comment(line: &str) -> bool {
    lines::is_comment(line) || line.trim_start().starts_with("//")
}

pub fn parse_line(puzzle: &TwistyPuzzle, line: &str) -> Result<TwistyState, TwistyError> {
    if is_stickers(puzzle, line) {
        return puzzle.parse_stickers(line);
    }
    // Stickers may also be digits, or have a space after each. `U U F ...` is then a sequence too,
    // but no scramble spells a real cube by chance.
    puzzle.parse_stickers(line).or_else(|no_cube| {
        let is_spaced = is_spaced_stickers(puzzle, line);
        // Nobody writes a scramble in clockwise wide moves alone.
        if is_spaced && !without_comment(line).contains(char::is_uppercase) {
            return Err(no_cube);
        }
        let is_cube = || is_spaced || has_six_signs(puzzle, line);
        puzzle.parse_sequence(line).map_err(|error| if is_cube() { no_cube } else { error })
    })
}

/// Says why `line`, which has been read as moves, is no cube, if it may have been meant as one.
pub fn note_if_ambiguous(puzzle: &TwistyPuzzle, Line { number, text }: &Line) {
    if is_spaced_stickers(puzzle, text)
        && let Err(cause) = puzzle.parse_stickers(text)
    {
        note(format_args!("line {number} is read as moves. If it is meant as stickers: {cause}"));
    }
}

/// Returns whether `line` is single letters or digits of at least six kinds, about one for each
/// sticker. Less than a face may be missing or left over.
fn is_spaced_stickers(puzzle: &TwistyPuzzle, line: &str) -> bool {
    let is_gap = |sign: char| sign.is_whitespace() || ",;/|".contains(sign);
    let words = Vec::from_iter(without_comment(line).split(is_gap).filter(|it| !it.is_empty()));
    let is_about_right = |solved: String| solved.len().abs_diff(words.len()) < solved.len() / 6;
    words.iter().all(|word| word.parse().is_ok_and(char::is_alphanumeric))
        && BTreeSet::from_iter(&words).len() >= 6
        && puzzle.stickers_after("").is_ok_and(is_about_right)
}

/// Returns whether `line` has a letter or a digit for each sticker, and just six different ones.
fn has_six_signs(puzzle: &TwistyPuzzle, line: &str) -> bool {
    let signs = Vec::from_iter(without_comment(line).chars().filter(|it| it.is_alphanumeric()));
    puzzle.stickers_after("").is_ok_and(|solved| solved.len() == signs.len())
        && BTreeSet::from_iter(signs).len() == 6
}

fn without_comment(line: &str) -> &str {
    line.split_once("//").map_or(line, |(text, _comment)| text)
}

/// Returns whether `line` is meant as a cube's stickers. No move of a built-in cube has three letters
/// in a row.
pub fn is_stickers(puzzle: &TwistyPuzzle, line: &str) -> bool {
    let line = without_comment(line);
    let runs = line.split(|sign: char| !sign.is_alphabetic()).map(|run| run.chars().count());
    runs.clone().any(|len| len >= 3)
        && runs.sum::<usize>() >= MIN_STICKERS
        && puzzle.stickers_after("").is_ok()
}
