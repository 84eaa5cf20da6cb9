//! Where a line's comment begins.

use super::error_cell::error_cell_at;
use super::notation::Notation;
use super::words::{starts_with_digit, words};

/// Returns the line without its comment. Error cells stay, if they stand among a board's cells.
pub(super) fn strip<'l>(notation: &Notation<'_>, line: &'l str) -> &'l str {
    let Some(start) = line.find('#') else { return line };
    let before = &line[..start];
    let Some(first) = error_cell_at(line, start) else { return before };
    let mut end = start + first.word.len();
    let with_errors = loop {
        let Some(next) = line[end..].find('#').map(|offset| end + offset) else { break line };
        let Some(cell) = error_cell_at(line, next) else { break &line[..next] };
        end = next + cell.word.len();
    };
    // Beside the chosen columns there may be anything, so the rest of the line says nothing.
    if first.is_field && notation.has_columns() {
        return with_errors;
    }
    let is_cell = |word: &&str| {
        starts_with_digit(word) || word.starts_with('#') || notation.tile(word).is_some()
    };
    let chosen = notation.chosen_text(with_errors);
    let (word_count, cell_count) = (words(&chosen).count(), words(&chosen).filter(is_cell).count());
    let count_before = notation.cells_in(&notation.chosen_text(before)).count;
    let is_among_cells = if count_before == notation.width() {
        cell_count == word_count && notation.cells(with_errors).count == notation.len()
    } else {
        count_before < notation.len() && 2 * cell_count > word_count
    };
    if is_among_cells { with_errors } else { before }
}
