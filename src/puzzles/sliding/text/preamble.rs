//! Whether a line that looks like a size or a count is one, or is the first row of a board.
//!
//! Either mistake would shift every later answer, so the lines after it decide.

use super::cells::Cells;
use super::lookahead::Lookahead;
use super::role::Role;
use std::io::{self, BufRead};

/// A count that could be cells too is tested by reading that many boards ahead, and holding them.
const MAX_TESTED_COUNT: usize = 9_999;

/// Returns whether the first line ahead is a heading, the size or a count, and so not cells.
pub(super) fn is_preamble(lines: &mut Lookahead<'_, impl BufRead>) -> io::Result<bool> {
    let puzzle = lines.notation.puzzle;
    let role = lines.ahead[0].role;
    if !matches!(role, Role::Size { .. } | Role::Count(_)) {
        return Ok(role == Role::Heading);
    }
    let (cells, are_alike) = read_as_cells(lines)?;
    let fills_board = are_alike && cells.count == lines.notation.len();
    // A number that only completes ragged lines more likely stands before a board that lost a cell.
    let is_good = cells.into_board(puzzle).is_ok();
    if is_good && are_alike {
        return Ok(false);
    }
    let first = &lines.ahead[0].cells;
    let may_be_cells = is_good
        || (fills_board && !first.tiles.is_empty())
        || (first.are_sound() && first.count >= puzzle.width());
    Ok(match role {
        Role::Count(count) if may_be_cells => {
            count <= MAX_TESTED_COUNT && is_followed_by(lines, count)?
        }
        // Rows of the stated length belong to the turned puzzle.
        Role::Size { is_turned: true } => {
            lines.cells_from(1)?.is_none_or(|row| row.count != puzzle.height())
        }
        _ => true,
    })
}

/// Returns the board that the first line ahead would begin, and whether its lines are of one
/// length.
fn read_as_cells(lines: &mut Lookahead<'_, impl BufRead>) -> io::Result<(Cells, bool)> {
    let (mut cells, mut are_alike, mut place) = (Cells::default(), true, 0);
    while cells.count < lines.notation.len()
        && lines.fill(place)?
        && lines.ahead[place].role != Role::Empty
        && !lines.ahead[place].stands_alone(&lines.notation)
    {
        let more = &lines.ahead[place].cells;
        are_alike &= [0, lines.ahead[0].cells.count].contains(&more.count);
        cells.append(more);
        place += 1;
    }
    Ok((cells, are_alike))
}

/// Returns whether the cells after the first line ahead come to `count` boards, good or bad.
fn is_followed_by(lines: &mut Lookahead<'_, impl BufRead>, count: usize) -> io::Result<bool> {
    let (width, len) = (lines.notation.width(), lines.notation.len());
    let (mut cells, mut per_line, mut place) = (0, len, 1);
    while cells <= count * len && lines.fill(place)? {
        let line = &lines.ahead[place];
        let is_like_cells = [width, lines.ahead[0].cells.count].contains(&line.cells.count)
            && line.cells.are_sound();
        match line.role {
            Role::Empty | Role::Rule(_) => {}
            Role::Size { .. } if !is_like_cells => {}
            Role::LoneError => cells += per_line,
            _ => {
                per_line = if line.cells.count > width { len } else { line.cells.count };
                cells += per_line;
            }
        }
        place += 1;
    }
    Ok(cells.div_ceil(len) == count)
}
