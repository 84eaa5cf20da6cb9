//! The words of a line, and the marks that only frame them.

use crate::puzzles::text::{is_separator, is_space};

pub(super) fn is_bracket(letter: char) -> bool {
    matches!(letter, '(' | ')' | '[' | ']' | '{' | '}')
}

/// Tests for the upright stroke of a ruled grid.
pub(super) fn is_bar(letter: char) -> bool {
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

pub(super) fn starts_with_digit(word: &str) -> bool {
    word.starts_with(|letter: char| letter.is_ascii_digit())
}

fn digits_in(word: &str) -> usize {
    word.bytes().filter(u8::is_ascii_digit).count()
}

/// Returns whether this is a number, or tiles run together. A column's name, such as `t12`, is not.
pub(super) fn is_numeric(word: &str) -> bool {
    starts_with_digit(word.trim_start_matches(|letter: char| !letter.is_alphanumeric()))
        || digits_in(word) > 2
}

pub(super) fn is_prose(word: &str) -> bool {
    word.matches(char::is_alphabetic).count() > digits_in(word).max(1)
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
