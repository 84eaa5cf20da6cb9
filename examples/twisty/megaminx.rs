//! The scrambles that competitions print for the megaminx: seven rows, each on a line of its own.
//!
//! A row is five pairs such as `R++ D--`, and then `U` or `U'`. Only that exact form is joined, so
//! any other line is still a scramble by itself, and is answered before the next is read.

use crate::common::console::{Failure, note};
use crate::common::lines::Line;
use std::collections::VecDeque;
use std::iter;

const ROWS: usize = 7;
/// The faces that a row turns before its `U`.
const FACES: &str = "RDRDRDRDRD";

/// Joins each seven rows that follow one another, and drops the blank lines after them.
pub fn join_rows(
    lines: impl Iterator<Item = Result<Line, Failure>>,
) -> impl Iterator<Item = Result<Line, Failure>> {
    let (mut lines, mut ready, mut has_joined) = (lines.peekable(), VecDeque::new(), false);
    let is_blank = |line: &Line| line.text.trim().is_empty();
    iter::from_fn(move || {
        if let Some(row) = ready.pop_front() {
            return Some(Ok(row));
        }
        while has_joined && lines.next_if(|line| line.as_ref().is_ok_and(is_blank)).is_some() {}
        let next_row = || lines.next_if(|line| line.as_ref().is_ok_and(is_row))?.ok();
        let rows = Vec::from_iter(iter::from_fn(next_row).take(ROWS));
        has_joined = rows.len() == ROWS;
        if has_joined {
            let text = Vec::from_iter(rows.iter().map(|row| row.text.as_str())).join("\n");
            return Some(Ok(Line { number: rows[0].number, text }));
        }
        if let [first, .., last] = &rows[..] {
            note(format_args!(
                "lines {} to {} are read one by one, as an official scramble has {ROWS} such rows",
                first.number, last.number
            ));
        }
        ready = rows.into();
        ready.pop_front().map(Ok).or_else(|| lines.next())
    })
}

fn is_row(line: &Line) -> bool {
    let text = line.text.split("//").next().unwrap_or_default();
    let mut words =
        text.split(|it: char| it.is_whitespace() || it == ',').filter(|it| !it.is_empty());
    // Word processors replace the minus signs and the prime.
    let is_turn = |word: &str, face| {
        word.strip_prefix(face).is_some_and(|signs| ["++", "--", "−−", "––"].contains(&signs))
    };
    FACES.chars().all(|face| words.next().is_some_and(|word| is_turn(word, face)))
        && words.next().is_some_and(|word| ["U", "U'", "U’", "U′"].contains(&word))
        && words.next().is_none()
}
