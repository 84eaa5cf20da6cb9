//! [`TableSolutions`]: more solutions than the first from a pruning table.

use super::deepening::deepen;
use super::listing::{Solution, Visitor, Wanted};
use super::{Ends, PruningTable};
use crate::engine::interface::subtree::Route;
use crate::engine::interface::{Budget, Bytes, Proved, impl_debug};
use crate::puzzles::upper_rooms::{not_covered, run_in_full};
use crate::{Limit, Outcome, Path, Problem, Proof, Report, SearchSpace, Setback};
use std::collections::HashSet;
use std::ops::ControlFlow;

/// The solutions of a problem, from the shortest up. [`PruningTable::solutions`] makes it.
///
/// Each is handed over as soon as it is found. Those of one length come in the order of the
/// targets, the starts, the goals and the moves, on any number of threads. The greatest length is
/// the problem's limit on [`depth`](crate::Limits::depth).
///
/// Sequences that differ only in the order of commuting moves are one solution, given in the first
/// of those orders. A solution makes no plain detour:
///
/// - It meets no goal before its end, and no state twice. Only its start may be a goal too.
/// - No move merges with an earlier one into one move or none, be it past moves that it commutes
///   with. So `U D U` is left out, for `U2 D`.
/// - No move is repeated where fewer turns the other way would do, as in `U U U`.
///
/// ```
/// use searchspace::puzzles::PermutationPuzzle;
/// use searchspace::{Problem, PruningTable};
///
/// let pancakes = PermutationPuzzle::pancakes(4)?;
/// let problem = Problem::new(&pancakes, pancakes.parse_row("2134")?, pancakes.start());
/// let mut table = PruningTable::new(&pancakes, &pancakes.start())?;
/// let mut lengths = Vec::new();
/// let report = table.solutions(&problem).take(3).for_each(|path| lengths.push(path.len()));
/// assert!(report.path().is_some());
/// assert_eq!(lengths, [1, 5, 6]);
/// # Ok::<(), searchspace::Error>(())
/// ```
#[must_use = "nothing is searched until `for_each`"]
pub struct TableSolutions<'a, S: SearchSpace> {
    problem: &'a Problem<'a, S>,
    tables: Vec<&'a mut PruningTable>,
    /// The problem for each table but the first. `None` if the table does not fit its puzzle.
    others: Vec<Option<Problem<'a, S>>>,
    wanted: Wanted,
    count: usize,
}

impl<'a, S: SearchSpace> TableSolutions<'a, S> {
    pub(super) fn new(table: &'a mut PruningTable, problem: &'a Problem<'a, S>) -> Self {
        let wanted = Wanted { is_list: true, min_depth: 0, is_one_length: false };
        Self { problem, tables: vec![table], others: Vec::new(), wanted, count: usize::MAX }
    }

    /// Ends the list after this many solutions.
    pub fn take(self, count: usize) -> Self {
        Self { count, ..self }
    }

    /// Leaves out the solutions of fewer moves.
    pub fn min_depth(mut self, moves: usize) -> Self {
        self.wanted.min_depth = moves;
        self
    }

    /// Ends the list after the solutions of the first length that it has.
    pub fn shortest_only(mut self) -> Self {
        self.wanted.is_one_length = true;
        self
    }

    /// Also accepts the goal of another `table`, whose `puzzle` has the same moves but may have
    /// other states, as under another mask. `start` is the problem's start as that puzzle reads it,
    /// and the paths to this goal have its states.
    ///
    /// The tables share the problem's limits. The search ends in
    /// [`NotCovered`](Setback::NotCovered) if the problem has several starts, the puzzle has
    /// another number of moves, or the table is not the puzzle's.
    pub fn or(mut self, table: &'a mut PruningTable, puzzle: &'a S, start: S::State) -> Self {
        let fits =
            self.problem.starts.len() == 1 && table.source.moves == self.tables[0].source.moves;
        let encoding = puzzle.encoding().filter(|its| fits && its.is_of(&*table.source.family));
        let goal = encoding.map(|its| its.codec.state(Bytes::new(&table.goal)));
        self.others.push(goal.map(|goal| Problem::new(puzzle, start, goal)));
        self.tables.push(table);
        self
    }

    /// Searches, and calls `visit` with each solution.
    ///
    /// The report has the first path if the list is whole: it has as many as were asked for, or
    /// all that there are within the depths. Otherwise it names the limit that cut the list short,
    /// which is [`Limit::Depth`] if no solution lies within the depths.
    pub fn for_each(
        self,
        mut visit: impl FnMut(Path<S::State, S::Move>),
    ) -> Report<S::State, S::Move> {
        self.try_for_each(|path| {
            visit(path);
            ControlFlow::Continue(())
        })
    }

    /// Searches as [`for_each`](Self::for_each) does, and ends the list as soon as `visit` breaks.
    pub fn try_for_each(
        self,
        mut visit: impl FnMut(Path<S::State, S::Move>) -> ControlFlow<()>,
    ) -> Report<S::State, S::Move> {
        self.run(&mut visit)
    }

    fn run(self, visit: PathVisitor<'_, S>) -> Report<S::State, S::Move> {
        let Self { problem, tables, others, wanted, count } = self;
        let problems = [Some(problem)].into_iter().chain(others.iter().map(Option::as_ref));
        let (mut sources, mut parts) = (Vec::new(), Vec::new());
        for (table, own) in tables.into_iter().zip(problems) {
            let Some((own, (encoding, ends))) = own.and_then(|it| Some((it, table.read(it)?)))
            else {
                return not_covered(problem);
            };
            sources.push((own, encoding));
            parts.push((table, ends));
        }
        run_in_full(problem, |budget| {
            let (mut first, mut left) = (None, count);
            let mut visit = |Solution { target, route, is_shortest }| {
                let (own, encoding) = sources[target];
                let path = encoding.path(own.starts[route.start].clone(), &route.moves);
                let path = path.proving(Proved::fewest_moves(is_shortest), true);
                first.get_or_insert_with(|| path.clone());
                if left > 0 {
                    left -= 1;
                    visit(path)?;
                }
                if left > 0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            };
            let is_ruled_out =
                &|index: usize, budget: &mut Budget<'_>| sources[index].0.is_ruled_out(budget);
            match (list(parts, is_ruled_out, wanted, &mut visit, budget), first) {
                (Ok(Ending::NotCovered), _) => Ok(Outcome::GaveUp(Setback::NotCovered)),
                (Ok(_) | Err(Limit::Depth), Some(first)) => Ok(Outcome::Found(first)),
                (Ok(Ending::Solvable), _) => Err(Limit::Depth),
                (Ok(Ending::Unreachable(proof)), _) => Ok(Outcome::Unreachable(proof)),
                (Err(limit), _) => Err(limit),
            }
        })
    }
}

impl_debug!(['a, S: SearchSpace] TableSolutions<'a, S>: tables);

type PathVisitor<'a, S> =
    &'a mut dyn FnMut(Path<<S as SearchSpace>::State, <S as SearchSpace>::Move>) -> ControlFlow<()>;

type Exclusion<'a> = &'a dyn Fn(usize, &mut Budget<'_>) -> Result<bool, Limit>;

enum Ending {
    Solvable,
    Unreachable(Proof),
    NotCovered,
}

/// Gives `visit` the solutions of all lengths. `is_ruled_out` takes the index of a table.
fn list(
    parts: Vec<(&mut PruningTable, Ends<'_>)>,
    is_ruled_out: Exclusion<'_>,
    wanted: Wanted,
    visit: Visitor<'_>,
    budget: &mut Budget<'_>,
) -> Result<Ending, Limit> {
    // Starts that are goals take no search.
    let mut solved = HashSet::new();
    for (target, (_, ends)) in parts.iter().enumerate().filter(|_| wanted.min_depth == 0) {
        let goals: HashSet<_> = ends.goals.iter().map(|goal| goal.1).collect();
        for &(start, _) in ends.starts.iter().filter(|start| goals.contains(start.1)) {
            let route = Route { start, moves: Vec::new() };
            if solved.insert(start)
                && visit(Solution { target, route, is_shortest: true }).is_break()
            {
                return Ok(Ending::Solvable);
            }
        }
    }
    if wanted.is_one_length && !solved.is_empty() {
        return Ok(Ending::Solvable);
    }
    let (mut targets, mut indexes) = (Vec::new(), Vec::new());
    for (index, (table, ends)) in parts.into_iter().enumerate() {
        if !is_ruled_out(index, budget)? {
            let Some(target) = table.target(&ends, budget)? else { return Ok(Ending::NotCovered) };
            targets.push(target);
            indexes.push(index);
        }
    }
    let mut visit =
        |solution: Solution| visit(Solution { target: indexes[solution.target], ..solution });
    deepen(&mut targets, wanted, &mut visit, budget)?;
    Ok(match targets.iter().any(|target| target.shortest.is_some()) {
        true => Ending::Solvable,
        false if targets.is_empty() => Ending::Unreachable(Proof::RuledOut),
        false => Ending::Unreachable(Proof::Exhausted),
    })
}
