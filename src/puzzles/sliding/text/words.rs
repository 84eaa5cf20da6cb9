//! The words and columns of a line, and the marks that only frame them.

use crate::puzzles::text::{is_separator, is_space};
use std::ops::Range;

pub(super) fn is_bracket(letter: char) -> bool {
    matches!(letter, '(' | ')' | '[' | ']' | '{' | '}')
}

/// Tests for the upright stroke of a ruled grid.
fn is_bar(letter: char) -> bool {
    matches!(letter, '|' | '│' | '┃' | '║' | '¦')
}

pub(super) fn is_cell_separator(letter: char) -> bool {
    is_separator(letter)
        || is_bracket(letter)
        || is_bar(letter)
        || matches!(letter, '/' | '\\' | '"' | '\'')
}

/// Returns the words of `line`. One that begins with `#` may hold a slash: `#N/A`.
pub(super) fn words(line: &str) -> impl Iterator<Item = &str> + Clone {
    let mut rest = line;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(is_cell_separator);
        let holds_slashes = rest.starts_with('#');
        let ends_word = |letter| is_cell_separator(letter) && !(holds_slashes && letter == '/');
        let word;
        (word, rest) = rest.split_at(rest.find(ends_word).unwrap_or(rest.len()));
        (!word.is_empty()).then_some(word)
    })
}

/// Returns the value of a whole number that is written as a real one, as tables of numbers often
/// are: `4.0`, `-1.00` or `1.2E+01`.
pub(super) fn whole_decimal(word: &str) -> Option<i64> {
    word.split_once(['.', '+']).filter(|(head, tail)| !head.is_empty() && !tail.is_empty())?;
    word.parse::<f64>().ok().filter(|value| value.fract() == 0.0).map(|value| value as i64)
}

pub(super) fn letters(word: &str) -> impl Iterator<Item = &str> {
    word.split_inclusive(|_| true)
}

/// Returns whether this is a number, or tiles run together. A column's name, such as `t12`, is not.
pub(super) fn is_numeric(word: &str) -> bool {
    word.chars().find(|letter| letter.is_alphanumeric()).is_some_and(char::is_numeric)
        || word.matches(char::is_numeric).count() > 2
}

pub(super) fn is_prose(word: &str) -> bool {
    word.matches(char::is_alphabetic).count() > word.matches(char::is_numeric).count().max(1)
}

/// Returns what lies between the outer bars of a ruled row.
pub(super) fn inside_bars(line: &str) -> Option<&str> {
    line.trim_matches(is_space).strip_prefix(is_bar)?.strip_suffix(is_bar)
}

/// Returns whether this is a line across a grid or between two, such as `+---+---+`.
///
/// Marks that stand apart are not: `- - -` may be a row whose values are missing.
pub(super) fn is_rule(line: &str) -> bool {
    let is_stroke = |letter| {
        !is_bar(letter)
            && matches!(letter, '+' | '-' | '=' | '_' | ':' | '~' | '*' | '–' | '—' | '─'..='╿')
    };
    line.chars().all(|letter| is_stroke(letter) || is_bar(letter) || is_space(letter))
        && line.split(is_space).any(|run| run.matches(is_stroke).nth(1).is_some())
}

/// Returns the text of these columns, if the line has them, with at most `max_words` in each.
///
/// Columns are fields, as a spreadsheet writes them, so that an empty or a quoted one counts once.
/// A line that has no such fields is cut into words.
pub(super) fn select<'l>(
    line: &'l str,
    columns: &Range<usize>,
    max_words: usize,
) -> Option<Vec<&'l str>> {
    let fields = |is_delimiter: fn(char) -> bool| {
        let mut is_quoted = false;
        inside_bars(line).unwrap_or(line).split(move |letter| {
            is_quoted ^= letter == '"';
            !is_quoted && is_delimiter(letter)
        })
    };
    let pick = |all: &mut dyn Iterator<Item = &'l str>| {
        let picked: Vec<_> = all.take(columns.end).skip(columns.start).collect();
        let fits = |field: &&str| words(field).count() <= max_words;
        (picked.len() == columns.len() && picked.iter().all(fits)).then_some(picked)
    };
    // Commas come after semicolons, between which they may be decimal marks.
    [|letter| letter == '\t', |letter| letter == ';', |letter| letter == ',', is_bar]
        .into_iter()
        .filter(|&is_delimiter| line.contains(is_delimiter))
        .find_map(|is_delimiter| pick(&mut fields(is_delimiter)))
        .or_else(|| pick(&mut fields(is_space).filter(|field| words(field).next().is_some())))
        .or_else(|| pick(&mut words(line)))
}
