//! Tells a spreadsheet's error cell from a comment, which also begins with `#`.
//!
//! To take the cell for a comment would drop its line, and shift every later answer. The examples
//! include this file, so it imports nothing.

const DELIMITERS: [char; 5] = [',', ';', '\t', '|', '│'];
const PADDING: [char; 2] = [' ', '"'];

pub(super) struct ErrorCell<'a> {
    pub(super) word: &'a str,
    /// Whether a delimiter stands beside it.
    pub(super) is_field: bool,
}

/// Returns the error cell that begins with the `#` at `start`, if one does.
///
/// In every language it is in capitals: two, as in `#N/A` and `#NV`, or more with a final mark, as
/// in `#DIV/0!`. Other capitals, and the `####` of a narrow column, count only as a field.
pub(super) fn error_cell_at(line: &str, start: usize) -> Option<ErrorCell<'_>> {
    let (before, rest) = line.split_at(start);
    let ends_word = |letter: char| {
        letter.is_whitespace() || DELIMITERS.contains(&letter) || "\"'])".contains(letter)
    };
    let (word, after) = rest.split_at(rest.find(ends_word).unwrap_or(rest.len()));
    let is_field = before.trim_end_matches(PADDING).ends_with(DELIMITERS)
        || after.trim_start_matches(PADDING).starts_with(DELIMITERS);
    let capitals = word.matches(char::is_uppercase).count();
    // Letters that were not UTF-8 have been replaced, and may have been capitals.
    let letters = capitals + word.matches(char::REPLACEMENT_CHARACTER).count();
    let is_error = letters == 2
        || (letters > 2 && word.ends_with(['!', '?']))
        || (is_field && (capitals > 2 || word.starts_with("###")));
    (is_error && !word.contains(char::is_lowercase)).then_some(ErrorCell { word, is_field })
}
