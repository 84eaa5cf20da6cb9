//! The columns of a line.
//!
//! They are its fields, as a spreadsheet writes them, so that an empty one or a label of several
//! words counts once. A line that has no such fields is cut into words.

use super::words::{inside_bars, is_bar, words};
use crate::puzzles::text::is_space;
use std::ops::Range;

/// Commas come after semicolons, between which they may be decimal marks.
const DELIMITERS: [fn(char) -> bool; 4] =
    [|letter| letter == '\t', |letter| letter == ';', |letter| letter == ',', is_bar];

/// Splits at each delimiter that is not within quotes.
fn fields(line: &str, is_delimiter: fn(char) -> bool) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    inside_bars(line).unwrap_or(line).split(move |letter| {
        is_quoted ^= letter == '"';
        !is_quoted && is_delimiter(letter)
    })
}

pub(super) fn is_empty(field: &str) -> bool {
    words(field).next().is_none()
}

/// Returns the text of these columns, if the line has them. If they `are_cells`, a field of several
/// words shows that its delimiter is not the one between the columns.
pub(super) fn select<'l>(
    line: &'l str,
    columns: &Range<usize>,
    are_cells: bool,
) -> Option<Vec<&'l str>> {
    let pick = |all: &mut dyn Iterator<Item = &'l str>| {
        let picked: Vec<_> = all.take(columns.end).skip(columns.start).collect();
        let has_cells = || picked.iter().all(|field| words(field).nth(1).is_none());
        (picked.len() == columns.len() && (!are_cells || has_cells())).then_some(picked)
    };
    DELIMITERS
        .into_iter()
        .filter(|&is_delimiter| line.contains(is_delimiter))
        .find_map(|is_delimiter| pick(&mut fields(line, is_delimiter)))
        .or_else(|| pick(&mut fields(line, is_space).filter(|field| !is_empty(field))))
        .or_else(|| pick(&mut words(line)))
}

/// Returns the place of the only empty field, in a line of `count` fields.
pub(super) fn only_empty_field(line: &str, count: usize) -> Option<usize> {
    DELIMITERS.into_iter().find_map(|is_delimiter| {
        let fields: Vec<_> = fields(line, is_delimiter).collect();
        let place = fields.iter().position(|field| is_empty(field))?;
        let is_only = !fields[place + 1..].iter().any(|field| is_empty(field));
        (is_only && fields.len() == count).then_some(place)
    })
}
