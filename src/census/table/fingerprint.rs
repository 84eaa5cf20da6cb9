//! The subject line of a file: the space, the goals and the kind of its table.

use crate::engine::interface::numbers;
use crate::space::covered_rank;
use crate::{Error, Ranking, SearchSpace};

/// The error for a table that has no positions, and so cannot be written as a file.
pub(crate) const UNRANKED: Error = Error::Setting {
    name: "a table in a file",
    expected: "built by `Engine::Blocks` or `Engine::Bitmap`, not hashed",
};

/// The error for a user's space that has no name.
const UNNAMED: Error = Error::Setting {
    name: "a table of your own space",
    expected: "given a name to be saved or loaded",
};

/// Describes a table of this `kind` for `goals`. A built-in puzzle needs no `name`.
pub(crate) fn fingerprint<S: SearchSpace>(
    kind: &str,
    space: &S,
    goals: &[S::State],
    name: Option<&str>,
) -> Result<String, Error> {
    let (puzzle, goals) = match space.encoding() {
        Some(encoding) => {
            if space.ranking().is_none() && !encoding.family.has_blocks_without_ranks() {
                return Err(UNRANKED);
            }
            let rows = sorted(goals.iter().map(|goal| encoding.codec.cells(goal)))?;
            (
                encoding.family.fingerprint().to_owned(),
                Vec::from_iter(rows.into_iter().map(numbers)),
            )
        }
        None => {
            let ranking = space.ranking().ok_or(UNRANKED)?;
            let ranks = sorted(goals.iter().map(|goal| covered_rank(&ranking, goal)))?;
            let puzzle = format!("ranks {} name {}", ranking.count(), name.ok_or(UNNAMED)?);
            (puzzle, ranks.iter().map(u64::to_string).collect())
        }
    };
    Ok(format!("{kind}\ngoals {}\n{puzzle}", goals.join(";")))
}

/// Returns the goals in rising order, each once. `None` is a goal that has no position in a table.
fn sorted<T: Ord>(goals: impl Iterator<Item = Option<T>>) -> Result<Vec<T>, Error> {
    let mut goals: Vec<_> = goals.collect::<Option<_>>().ok_or(UNRANKED)?;
    goals.sort_unstable();
    goals.dedup();
    Ok(goals)
}
