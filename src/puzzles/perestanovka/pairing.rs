//! A path for regular rows, such as a reversed one, where sending the signs one by one needs a
//! detour for every other sign.
//!
//! Two signs are *partners* if they are equally far from the two ends of the target. Once all
//! partners are neighbours, each move puts two signs in place. To get there, moves send in turn the
//! partner of the front sign to the front, and that of the last sign to the end. In a regular row,
//! that brings all partners together in one pass.

use super::Rule;
use super::deepening::Deepening;
use super::linked::{EDGE, Linked};
use crate::Limit;
use crate::engine::interface::Budget;

/// A pass may end this many moves early or late. It may leave twice this many signs without a
/// partner.
const SLACK: usize = 3;
/// One search for the rest of the path may take this many expansions for each sign of the row.
const EXPANSIONS_A_SIGN: u64 = 20;
/// The most expansions of all those searches together.
const MAX_EXPANSIONS: u64 = 1 << 20;

/// Tries a pass from each place, for a path of up to `most` moves.
pub(super) fn search(
    rule: Rule,
    start: &[u8],
    target: &[u8],
    most: usize,
    budget: &mut Budget<'_>,
) -> Result<Option<Vec<u32>>, Limit> {
    let (start, len) = (super::places_in(target, start), start.len());
    let (sorted, mut row) = (super::places_in(target, target), Linked::new(&start));
    let is_reverse = rule == Rule::Reverse;
    let passes = start[..len - 1].iter().flat_map(|&first| [(first, true), (first, false)]);
    let search = |budget: &mut Budget<'_>| {
        for (first, mut is_front) in passes {
            budget.tick(len)?;
            row.restart();
            row.lift(first.into(), is_reverse);
            while row.lifts.len() < len / 2 + SLACK {
                let partner = len - 1 - if is_front { row.next(EDGE) } else { row.previous(EDGE) };
                let first = if is_front == is_reverse { row.previous(partner) } else { partner };
                if first == EDGE || row.next(first) == EDGE {
                    break;
                }
                row.lift(first, is_reverse);
                is_front = !is_front;
                if row.lifts.len() + SLACK < len / 2 || unpaired(&row, len, is_reverse) > 2 * SLACK
                {
                    continue;
                }
                let rest = Deepening::new(rule, &Vec::from_iter(row.signs()), &sorted);
                for moves in (len / 2).max(2) - 1..=most - row.lifts.len() {
                    let most = EXPANSIONS_A_SIGN * len as u64;
                    let found = budget.within_expansions(most, |it| rest.search(moves, it))?;
                    if let Some(moves) = found.flatten() {
                        return Ok(Some([row.route(rule, len), moves].concat()));
                    }
                }
            }
        }
        Ok(None)
    };
    Ok(budget.within_expansions(MAX_EXPANSIONS, search)?.flatten())
}

/// Counts the signs that are left when neighbouring partners are removed again and again, like
/// matching brackets.
fn unpaired(row: &Linked, len: usize, is_reverse: bool) -> usize {
    let mut open = Vec::with_capacity(len);
    for sign in row.signs().map(usize::from) {
        let is_pair = |first: &mut usize| *first + sign == len - 1 && (*first < sign) != is_reverse;
        if open.pop_if(is_pair).is_none() {
            open.push(sign);
        }
    }
    open.len()
}
