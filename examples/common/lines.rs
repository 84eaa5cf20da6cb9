//! Problems on stdin, one to a line, and a line for each on stdout.

#[path = "../../src/puzzles/sliding/text/error_cell.rs"]
mod error_cell;
#[path = "../../src/puzzles/sliding/text/lines.rs"]
mod reader;

use super::console::{BAD_INPUT, Failure, note};
use super::input;
use error_cell::{ErrorCell, error_cell_at};
use std::io::{self, BufRead, Write};

/// Far more than any problem takes, and little enough to hold.
const MAX_LINE_BYTES: usize = 1 << 20;

/// Prints what `answer` says of each line, or `invalid` with the cause on stderr. Empty lines and
/// comments get no answer. Returns the exit status.
#[allow(dead_code, reason = "some programs skip other lines")]
pub fn answer_each(mut answer: impl FnMut(&str) -> Result<String, String>) -> Result<u8, Failure> {
    answer_all_but(
        input::decoded(io::stdin()),
        |line| is_empty_row(line) || is_comment(line),
        |line| {
            refuse_error_cell(line)?;
            answer(line.split_once('#').map_or(line, |(problem, _comment)| problem))
        },
    )
}

/// A spreadsheet writes an empty row with its delimiters.
fn is_empty_row(line: &str) -> bool {
    line.chars().all(|letter| letter.is_whitespace() || matches!(letter, ',' | ';'))
}

pub fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#') && refuse_error_cell(line).is_ok()
}

/// Fails if the first `#` begins a spreadsheet's error cell, with no prose after it.
pub fn refuse_error_cell(line: &str) -> Result<(), String> {
    let Some(start) = line.find('#') else { return Ok(()) };
    let Some(ErrorCell { word, is_field }) = error_cell_at(line, start) else { return Ok(()) };
    let next_word = line[start + word.len()..].split_whitespace().next().unwrap_or("");
    if !is_field
        && next_word.starts_with(char::is_alphabetic)
        && next_word.contains(char::is_lowercase)
    {
        return Ok(());
    }
    Err(format!(
        "{word:.40} is a spreadsheet's error cell, or else a comment: then put a space after its #"
    ))
}

/// As [`answer_each`], with the whole lines of any `input`, and another test for those that get no answer.
pub fn answer_all_but(
    input: impl BufRead,
    is_skipped: impl Fn(&str) -> bool,
    mut answer: impl FnMut(&str) -> Result<String, String>,
) -> Result<u8, Failure> {
    let lines =
        numbered(input).filter(|line| !line.as_ref().is_ok_and(|line| is_skipped(&line.text)));
    answer_all(lines, |line| answer(&line.text))
}

pub struct Line {
    /// Counted from 1.
    pub number: u64,
    pub text: String,
}

/// Yields each line of `input` as soon as it ends.
pub fn numbered(input: impl BufRead) -> impl Iterator<Item = Result<Line, Failure>> {
    let mut lines = reader::Lines::new(input, MAX_LINE_BYTES);
    let mut read = move || {
        if !lines.advance().map_err(Failure::in_input("cannot read the input"))? {
            return Ok(None);
        }
        let number = lines.number;
        if lines.is_unfinished {
            let cause = format!("line {number} is longer than {MAX_LINE_BYTES} bytes");
            return Err(Failure::BadInput(cause));
        }
        // Files that were joined have a byte order mark each.
        let text = String::from_utf8_lossy(&lines.text).trim_start_matches('\u{feff}').to_owned();
        Ok(Some(Line { number, text }))
    };
    std::iter::from_fn(move || read().transpose())
}

/// As [`answer_each`], for every one of `lines`.
pub fn answer_all(
    lines: impl Iterator<Item = Result<Line, Failure>>,
    mut answer: impl FnMut(&Line) -> Result<String, String>,
) -> Result<u8, Failure> {
    let mut output = io::stdout().lock();
    let mut status = 0;
    for line in lines {
        let line = line?;
        match answer(&line) {
            Ok(words) => writeln!(output, "{words}")?,
            Err(cause) => {
                writeln!(output, "invalid")?;
                let cause = refuse_damaged(&cause).err().unwrap_or(cause);
                note(format_args!("line {}: {cause}", line.number));
                status = BAD_INPUT;
            }
        }
    }
    Ok(status)
}

/// Fails if some of `text` could not be decoded.
pub fn refuse_damaged(text: &str) -> Result<(), String> {
    let is_damaged = text.contains(char::REPLACEMENT_CHARACTER);
    if is_damaged { Err(searchspace::Error::NotUtf8.to_string()) } else { Ok(()) }
}
