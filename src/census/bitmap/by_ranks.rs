//! The steps of a puzzle whose moves act on its ranks, so that no state is formed.

use super::bits::{Check, RankBits, Scan};
use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::interface::sweep::RankMoves;
use crate::engine::workers::Workers;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// The limits are checked after at most about this many moves.
const MOVES_PER_CHECK: usize = 1 << 15;
/// A job of bands moves about this many words, in under a millisecond.
const WORDS_PER_JOB: usize = 1 << 17;

/// Scans these `ranks`, and returns how many states they add to the next layer.
pub(super) fn mark(
    moves: &dyn RankMoves,
    bits: &RankBits,
    scan: Scan,
    ranks: &[u64],
    is_shared: bool,
    check: &mut Check<'_>,
) -> Result<u64, Limit> {
    let mut found = 0;
    for ranks in ranks.chunks(MOVES_PER_CHECK.div_ceil(moves.moves())) {
        match scan {
            Scan::Frontier => moves.children(ranks, &mut |children| {
                bits.prefetch_all(children);
                found += bits.mark(children, is_shared);
            }),
            Scan::Unseen => found += bits.mark(&moves.next_to_seen(ranks, bits.seen()), is_shared),
        }
        check(ranks.len(), ranks.len() * moves.moves())?;
    }
    Ok(found)
}

/// Finds the whole next layer by bands, and returns its size. Returns `None` if it is quicker to
/// scan the `states` one by one.
pub(super) fn mark_bands(
    moves: &mut dyn RankMoves,
    bits: &mut RankBits,
    states: u64,
    workers: &Workers,
    budget: &mut Budget<'_>,
) -> Result<Option<u64>, Limit> {
    let Some(words) = moves.prepare_bands(states, workers.threads(), budget)? else {
        return Ok(None);
    };
    bits.give_up_list();
    let (moves, bits, found) = (&*moves, &*bits, AtomicU64::new(0));
    let bands = bits.scan_len(Scan::Unseen).div_ceil(words);
    let each = (WORDS_PER_JOB / moves.moves()).div_ceil(words);
    workers.for_each_job(budget, (0..bands).step_by(each), |first, stop| {
        let mark = &mut |band, reached: &[u64]| {
            found.fetch_add(bits.mark_words(band * words, reached), Relaxed);
        };
        moves.bands_next_to_seen(first..bands.min(first + each), bits.seen(), stop, mark);
    })?;
    Ok(Some(found.into_inner()))
}
