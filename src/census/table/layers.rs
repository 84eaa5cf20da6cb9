//! The states of a ranked space in layers of equal cost to the goals, which fill or test a table.

use crate::census::hashed::HeadStart;
use crate::census::{BackwardSweep, EngineChoice};
use crate::engine::breadth_first::Executor;
use crate::engine::budget::Budget;
use crate::engine::graph::Graph;
use crate::engine::interface::sweep::DenseSweep;
use crate::engine::workers::Workers;
use crate::space::{Reversed, Unpacked};
use crate::{Error, Limit, Predecessors, SearchSpace};

/// A callback for each layer and its cost. The costs come in rising order.
pub(super) type VisitLayer<'a> =
    dyn FnMut(&dyn DenseSweep, u64, &mut Budget<'_>) -> Result<(), Limit> + 'a;

/// Visits the layers of a space and its goals. A builder holds one for a single thread, and
/// `threads` replaces it with one that needs `Sync`.
pub(super) type Sweep<S, State = <S as SearchSpace>::State> =
    fn(&S, &[State], &Workers, &mut Budget<'_>, &mut VisitLayer<'_>) -> Result<(), Error>;

/// Returns the number of ranks of a space that is to be tabulated.
pub(super) fn rank_count<S: SearchSpace>(space: &S, goals: &[S::State]) -> Result<u64, Error> {
    Unpacked(space).rank_count(goals).ok_or(Error::Setting {
        name: "the space of a pattern database",
        expected: "ranked, by a ranking that covers its goals",
    })
}

/// Visits the layers where every move counts as 1.
pub(super) fn by_moves<'s, S: Predecessors>(
    space: &'s S,
    goals: &[S::State],
    executor: &impl Executor<Unpacked<Reversed<&'s S>>>,
    budget: &mut Budget<'_>,
    visit: &mut VisitLayer<'_>,
) -> Result<(), Error> {
    let ranks = rank_count(space, goals)?;
    let (engine, head_start) = (&EngineChoice::Bitmap { ranks }, HeadStart::default());
    budget.require(engine.bytes())?;
    let sweep = BackwardSweep { space, goals, engine, most: Some(ranks), head_start };
    Ok(sweep
        .run(executor, budget, &mut |sweep, depth, budget| visit(sweep, depth as u64, budget))?)
}
