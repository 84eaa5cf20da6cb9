//! The order of the beams: each is wider than the last, until one drops no state that could lead to
//! a better plan. This is complete anytime beam search (Zhang, 1998), as Kuroiwa and Beck (2023) use
//! it for dynamic programming.

use super::model::{Floor, Model, Stop};
use super::search::{Host, Pass, Search, Shape};
use crate::Limit;
use crate::engine::budget::Budget;

/// The width of the first beam, which gives a first plan at once.
const FIRST_WIDTH: usize = 8;
/// The factor by which the width grows from one beam to the next.
const GROWTH: usize = 4;
/// A beam drops no state until its layers are this many times its width. No later beam repeats that
/// part, so the beams before the last one add only a fraction to its work.
const WHOLE_FACTOR: usize = 16;
/// The same factor where there is no estimate. Beams then seldom make the proof any shorter.
const BLIND_WHOLE_FACTOR: usize = 64;
/// The depth at which the first beam is stopped, in case it is lost in an endless space.
const FIRST_HORIZON: usize = 1024;

/// What follows an interlude.
pub(super) enum Next<C> {
    Widen,
    /// The interlude is likely to finish the search, so the beams should stay small.
    WidenFrugally,
    /// No state is left to search but those at the depth limit, which have this floor.
    Finish(Floor<C>),
}

/// Work that is done between two beams.
pub(super) trait Interlude<M: Model, H> {
    fn after_beam(
        &mut self,
        search: &mut Search<'_, M, H>,
        pass: &Pass<M::Cost>,
        budget: &mut Budget<'_>,
    ) -> Result<Next<M::Cost>, Stop>;

    /// Runs when no wider beam fits the memory.
    fn after_last_beam(
        &mut self,
        _: &mut Search<'_, M, H>,
        _: &mut Budget<'_>,
    ) -> Result<Next<M::Cost>, Stop> {
        Ok(Next::Widen)
    }

    /// The memory that it has reserved.
    fn bytes(&self) -> usize {
        0
    }
}

/// Searches until the best plan is proved, or it is proved that there is none.
pub(super) fn prove<M: Model, H: Host<M>>(
    search: &mut Search<'_, M, H>,
    interlude: &mut impl Interlude<M, H>,
    budget: &mut Budget<'_>,
) -> Result<(), Stop> {
    widen(search, interlude, budget).inspect_err(|_| search.abandon(budget))
}

fn widen<M: Model, H: Host<M>>(
    search: &mut Search<'_, M, H>,
    interlude: &mut impl Interlude<M, H>,
    budget: &mut Budget<'_>,
) -> Result<(), Stop> {
    let (mut width, mut horizon) = (FIRST_WIDTH, FIRST_HORIZON);
    // The width of the last beam that fitted the memory, and whether no wider one than the next will.
    let (mut fitting, mut is_last) = (0, false);
    // A beam that meets its horizon may be lost, or the plans may be long. So the next beam is a
    // probe: it has the first width, and this far horizon.
    let mut probe = None;
    // Either of these holds even a whole layer to the width, to save memory.
    let (mut has_lacked_memory, mut is_frugal) = (false, false);
    let whole_factor = if search.is_blind() { BLIND_WHOLE_FACTOR } else { WHOLE_FACTOR };
    let at_depth_limit = loop {
        let far = probe.take();
        let whole_width =
            if has_lacked_memory || is_frugal { width } else { width.saturating_mul(whole_factor) };
        let shape = Shape {
            width: far.map_or(width, |_| FIRST_WIDTH),
            whole_width,
            horizon: far.unwrap_or(horizon),
        };
        let pass = match search.beam(shape, budget) {
            Err(Stop::Limit(Limit::Memory)) => {
                search.free(interlude.bytes(), budget)?;
                if far.is_some() || search.dismiss_crew() {
                    continue;
                }
                if !std::mem::replace(&mut has_lacked_memory, true) {
                    continue;
                }
                // A beam in between may fit, and may find a better plan.
                (width, is_last) = (width.min(search.widest) / 2, true);
                if width > fitting + fitting / 2 {
                    continue;
                }
                break None;
            }
            pass => pass?,
        };
        if !pass.dropped.may_beat(search.best) {
            break Some(pass.at_depth_limit);
        } else if is_last {
            search.free(interlude.bytes(), budget)?;
            break None;
        }
        match interlude.after_beam(search, &pass, budget)? {
            Next::Finish(floor) => break Some(floor),
            next => is_frugal = matches!(next, Next::WidenFrugally),
        }
        if !pass.has_met_horizon {
            horizon = horizon.max(2 * pass.depth);
        } else if far.is_none() {
            probe = Some(horizon.saturating_mul(width / FIRST_WIDTH * GROWTH));
            horizon = horizon.saturating_mul(2);
        }
        if far.is_none() {
            (fitting, width) = (width, width.saturating_mul(GROWTH));
        }
    };
    let at_depth_limit = match at_depth_limit {
        Some(floor) => floor,
        None => match interlude.after_last_beam(search, budget)? {
            Next::Finish(floor) => floor,
            Next::Widen | Next::WidenFrugally => return Err(Limit::Memory.into()),
        },
    };
    if at_depth_limit.may_beat(search.best) { Err(budget.depth_limit().into()) } else { Ok(()) }
}
