//! Detection of stale tables: a file knows a user's space only by its name.
//!
//! Editing a space and running the program again is the ordinary way to work, and the name seldom
//! changes with it. So a small table is built again and compared. Of a large one, the goals and
//! states from all over it are compared with their neighbours.

use super::file::FileError;
use crate::runtime::budget::Budget;
use crate::space::covered_rank;
use crate::{Error, Limit, Predecessors, Ranking};

/// So many states are swept in about a tenth of a second.
const QUICK_STATES: u64 = 1 << 20;
/// The states of a large table that are tested.
const SAMPLE: u64 = 1 << 18;

/// A table that has been read from a file.
pub(super) trait Loaded<S: Predecessors> {
    /// Returns whether the table has an entry for this rank, which was then a rank of some state.
    fn has_entry(&self, rank: u64) -> bool;

    /// Estimates how many ranks have an entry.
    fn entries(&self) -> u64;

    /// Returns whether building it afresh gives the same table.
    fn equals_rebuilt(&self, budget: &mut Budget<'_>) -> Result<bool, Error>;

    /// Returns whether the entry of `state`, which reaches a goal, agrees with its neighbours'.
    fn fits_neighbours(&self, state: &S::State, budget: &mut Budget<'_>) -> Result<bool, Limit>;
}

/// Refuses a `table` that does not fit `space`. A built-in puzzle's file has its moves already.
pub(super) fn check<S: Predecessors>(
    table: &impl Loaded<S>,
    space: &S,
    goals: &[S::State],
    name: Option<&str>,
    budget: &mut Budget<'_>,
) -> Result<(), FileError> {
    let Some(ranking) = space.ranking().filter(|_| space.encoding().is_none()) else {
        return Ok(());
    };
    let entries = table.entries();
    let fits = match (entries <= QUICK_STATES).then(|| compare(table, budget)) {
        Some(Ok(fits)) => fits,
        Some(Err(Error::Stopped(Limit::Expanded | Limit::Memory) | Error::TooLarge { .. }))
        | None => fits_sample(table, &ranking, goals, entries, budget)?,
        Some(Err(error)) => return Err(error.into()),
    };
    // A function that fails cancels the token and emits nothing.
    budget.check_cancelled()?;
    if fits {
        return Ok(());
    }
    let name = name.unwrap_or_default();
    Err(FileError::OtherPuzzle { found: format!("{name}, with other moves, costs or ranks") })
}

/// Builds the table again, unless that turns out not to be quick.
fn compare<S: Predecessors>(table: &impl Loaded<S>, budget: &Budget<'_>) -> Result<bool, Error> {
    let mut own = budget.aside();
    own.max_bytes = budget.bytes_left() as u64;
    own.max_expanded = 2 * QUICK_STATES;
    table.equals_rebuilt(&mut own)
}

fn fits_sample<S: Predecessors>(
    table: &impl Loaded<S>,
    ranking: &impl Ranking<S::State>,
    goals: &[S::State],
    entries: u64,
    budget: &mut Budget<'_>,
) -> Result<bool, Limit> {
    // The goals come first: if the ranking has changed, a saved rank may be that of no state.
    for goal in goals {
        if !table.fits_neighbours(goal, budget)? {
            return Ok(false);
        }
    }
    // The first entry after each of some evenly spaced ranks. The step is odd, lest all the ranks
    // share their low digits, and short enough that a table of few entries has them all tested.
    let step = (entries / SAMPLE) | 1;
    let mut rank = 0;
    while rank < ranking.count() {
        if !table.has_entry(rank) {
            rank += 1;
            budget.tick(usize::from(rank % 64 == 0))?;
            continue;
        }
        let state = ranking.unrank(rank);
        if covered_rank(ranking, &state) != Some(rank) || !table.fits_neighbours(&state, budget)? {
            return Ok(false);
        }
        rank += step;
    }
    Ok(true)
}
