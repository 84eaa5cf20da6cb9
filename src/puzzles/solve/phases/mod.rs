//! Solving through a chain of subgroups, as Thistlethwaite and Kociemba do on the cube.
//!
//! The user lists the moves of each later phase. A phase ends in a position that the next one's
//! moves can solve. All else is derived from the puzzle:
//!
//! - `plan` turns the lists into each phase's steps, and `stickers` the puzzle into a plain
//!   permutation puzzle.
//! - `mask` finds what a phase must put right. `coordinate` numbers parts of that, and `tables`
//!   holds the distances of pairs of those.
//! - `phase` lists one phase's solutions. `search` combines those of all phases, in each of the
//!   `views` of the start. `solver` sets all this up, and keeps it between problems.
//!
//! The tables only prune. So they do not change an answer, unless a time limit cuts it short.

mod conjugator;
mod coordinate;
mod mask;
mod phase;
mod plan;
mod search;
mod solver;
mod stickers;
mod tables;
#[cfg(all(test, feature = "twisty"))]
mod tests;
mod views;

use super::kept::KeptMethods;
use crate::engine::interface::Family;
use crate::puzzles::family::copy_of;
use crate::puzzles::group::Transformation;
use crate::{Aim, Error, SearchSpace, Solver};
use plan::Plan;
use solver::PhasedSolver;
use std::sync::Arc;

/// A puzzle with a piece model, whose moves have names.
#[diagnostic::on_unimplemented(message = "phases need a `PermutationPuzzle` or a `TwistyPuzzle`")]
pub trait NamedMoves: SearchSpace {
    /// Returns what the move of this name does to the slots of the model.
    fn named_move(&self, name: &str) -> Option<Transformation>;
}

impl<H, T> Solver<H, T> {
    /// Solves a permutation or twisty `puzzle` in phases. The first has all its moves, and `phases`
    /// lists those of each later one. A name stands for a move and its powers. The built-in 3x3x3 and
    /// 4x4x4 have phases of their own, which this replaces.
    ///
    /// A phase ends where the next one's moves can solve the rest. The time to
    /// [`improve`](Self::improve) goes into longer early phases that shorten the whole, also on the
    /// puzzle's other axes and on the inverse position.
    ///
    /// A phase gives up after some tens of seconds, or sooner on a small puzzle, or when three
    /// quarters of the limit on time or expansions are used. The solver's other methods then take
    /// over, and [`advice`](crate::Report::advice) names the phase. Those methods also serve every other
    /// puzzle, such as this one under a mask, unless a further call gives it phases too.
    ///
    /// ```
    /// use searchspace::puzzles::PermutationPuzzle;
    /// use searchspace::{Aim, Problem, Searcher, Solver};
    ///
    /// let moves = [("a", "(0 1 2 3)"), ("b", "(3 4 5 6)"), ("c", "(6 7 8 9)")];
    /// let rings = PermutationPuzzle::parse("0123456789", moves)?.with_inverses();
    /// let solver = Solver::new(Aim::Any).phases(&rings, [["a", "b"]])?;
    /// let report = solver.search(&Problem::new(&rings, rings.parse_row("9876543210")?, rings.start()));
    /// assert!(report.path().is_some() && report.method() == Some("phases"));
    /// # Ok::<(), searchspace::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the aim is not [`Aim::Any`], a list is empty, a name is unknown, or a move is no power of
    /// one in the phase before.
    #[doc(alias = "Kociemba", alias = "Thistlethwaite", alias = "two-phase")]
    pub fn phases(
        mut self,
        puzzle: &impl NamedMoves,
        phases: impl IntoIterator<Item: IntoIterator<Item: AsRef<str>>>,
    ) -> Result<Self, Error> {
        if self.settings.aim != Aim::Any {
            return Err(Error::setting("the aim of a search in phases", "any, not shortest"));
        }
        let mut phases = phases.into_iter().peekable();
        if phases.peek().is_some() {
            let plan = Arc::new(plan(puzzle, phases)?);
            let make = move || Box::new(PhasedSolver::new(plan.clone())) as _;
            KeptMethods::set_phases(&mut self.settings.kept, family(puzzle), Box::new(make));
        }
        Ok(self)
    }
}

/// Returns the method for a puzzle's own `phases`, each a list of moves with spaces between.
/// `table_bits` is empty, or gives the size of each phase's tables as a power of 2.
#[cfg(feature = "twisty")]
pub(crate) fn puzzle_method(
    puzzle: &impl NamedMoves,
    phases: &[&str],
    table_bits: &'static [u32],
) -> Box<dyn super::PuzzleMethod> {
    let plan = plan(puzzle, phases.iter().map(|list| list.split(' '))).expect("the phases nest");
    Box::new(PhasedSolver::new(Arc::new(Plan { table_bits, ..plan })))
}

fn family(puzzle: &impl NamedMoves) -> &dyn Family {
    puzzle.encoding().expect("it is a built-in puzzle").family
}

fn plan(
    puzzle: &impl NamedMoves,
    phases: impl Iterator<Item: IntoIterator<Item: AsRef<str>>>,
) -> Result<Plan, Error> {
    let mut plan = Plan::new(copy_of(family(puzzle)).piece_model().expect("it has a model"));
    for (phase, names) in (2..).zip(phases) {
        let mut moves = Vec::new();
        for name in names {
            let name = name.as_ref().to_owned();
            let Some(step) = puzzle.named_move(&name) else {
                return Err(Error::UnknownMove { name });
            };
            moves.push((name, step));
        }
        plan.add(phase, &moves)?;
    }
    Ok(plan)
}
