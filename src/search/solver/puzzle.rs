//! Runs the methods of the built-in puzzles, and keeps their tables from one problem to the next.

use crate::engine::budget::Budget;
use crate::engine::clock::Instant;
use crate::engine::graph::{PuzzleAnswer, PuzzleMethod, PuzzleMethodKind, PuzzleTask, TableCache};
use crate::search::run_unpacked;
use crate::space::path::Proved;
use crate::{Limit, Outcome, Problem, Proof, Report, SearchSpace, Setback};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

type Factory = Box<dyn Fn() -> Box<dyn PuzzleMethod> + Send + Sync>;

#[derive(Default)]
pub(crate) struct PuzzleMethods {
    /// The fingerprint of each puzzle that the user has listed phases for, and their method.
    phases: Vec<(String, Factory)>,
    cache: Option<TableCache>,
    /// A method is taken out while it runs, so that threads which share a solver never wait.
    kept: Mutex<Vec<Kept>>,
}

struct Kept {
    fingerprint: String,
    kind: PuzzleMethodKind,
    method: Box<dyn PuzzleMethod>,
}

impl PuzzleMethods {
    /// Has the puzzle with this fingerprint solved in phases, by the method that `make` makes.
    #[inline]
    pub(crate) fn prefer(&mut self, fingerprint: &str, make: Factory) {
        self.phases.retain(|(other, _)| other != fingerprint);
        self.phases.push((fingerprint.to_owned(), make));
        self.kept().clear();
    }

    #[inline]
    pub(crate) fn set_cache(&mut self, cache: TableCache) {
        self.cache = Some(cache);
        self.kept().clear();
    }

    /// Returns whether there is a method of this kind for `problem`.
    pub(super) fn offer<S: SearchSpace>(
        &self,
        kind: PuzzleMethodKind,
        problem: &Problem<'_, S>,
    ) -> bool {
        let Some((encoding, goals)) = problem.space.encoding().zip(problem.goals()) else {
            return false;
        };
        !problem.starts.is_empty()
            && encoding.covers(problem.starts.iter().chain(goals))
            && self.make(kind, problem.space).is_some()
    }

    fn make<S: SearchSpace>(
        &self,
        kind: PuzzleMethodKind,
        space: &S,
    ) -> Option<Box<dyn PuzzleMethod>> {
        if kind != PuzzleMethodKind::Phases {
            let mut method = space.puzzle_method(kind)?;
            self.cache.iter().for_each(|cache| method.keep_tables_in(cache));
            return Some(method);
        }
        let family = space.encoding()?.family;
        let (_, make) = self.phases.iter().find(|(its, _)| its == family.fingerprint())?;
        Some(make())
    }

    /// Runs a method that is on `offer`. It may use `improve`, and adds what it has used to `used`.
    pub(super) fn solve<S: SearchSpace>(
        &self,
        kind: PuzzleMethodKind,
        problem: &Problem<'_, S>,
        threads: usize,
        improve: Duration,
        used: &mut Duration,
    ) -> Report<S::State, S::Move> {
        const OFFERED: &str = "the method was on offer";
        let encoding = problem.space.encoding().expect(OFFERED);
        let cells = |state| encoding.codec.cells(state).expect(OFFERED);
        let goals = problem.goals().expect(OFFERED);
        let (start_cells, goal_cells): (Vec<_>, Vec<_>) =
            (problem.starts.iter().map(cells).collect(), goals.iter().map(cells).collect());
        let task = PuzzleTask { starts: &start_cells, goals: &goal_cells, threads, improve };
        run_unpacked(problem, |run| {
            let fingerprint = encoding.family.fingerprint();
            let mut kept = self.take(fingerprint, kind).unwrap_or_else(|| Kept {
                fingerprint: fingerprint.to_owned(),
                kind,
                method: self.make(kind, problem.space).expect(OFFERED),
            });
            let rules_out =
                |start, goal| problem.space.rules_out(&problem.starts[start], &goals[goal]);
            let began = Instant::now();
            let answer = self.run(&mut kept, &task, &rules_out, &mut run.budget);
            *used += began.elapsed();
            self.kept().push(kept);
            match answer? {
                PuzzleAnswer::Found { route, is_shortest } => {
                    let start = problem.starts[route.start].clone();
                    let step = size_of::<(S::State, S::Move)>() + problem.space.heap_bytes(&start);
                    run.budget.reserve_bytes(route.moves.len().saturating_mul(step))?;
                    let path = encoding.path(start, &route.moves);
                    run.found_path(path, Proved::fewest_moves(is_shortest))
                }
                PuzzleAnswer::Unreachable => Ok(Outcome::Unreachable(Proof::Exhausted)),
                PuzzleAnswer::GaveUp(setback) => Ok(Outcome::GaveUp(setback)),
            }
        })
    }

    #[inline]
    fn kept(&self) -> MutexGuard<'_, Vec<Kept>> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    fn take(&self, fingerprint: &str, kind: PuzzleMethodKind) -> Option<Kept> {
        let mut kept = self.kept();
        let place = kept.iter().position(|it| it.kind == kind && it.fingerprint == fingerprint)?;
        Some(kept.swap_remove(place))
    }

    #[inline]
    fn run(
        &self,
        kept: &mut Kept,
        task: &PuzzleTask<'_>,
        rules_out: &dyn Fn(usize, usize) -> bool,
        budget: &mut Budget<'_>,
    ) -> Result<PuzzleAnswer, Limit> {
        budget.reserve_bytes(self.make_room(budget.bytes_left() / 2))?;
        use PuzzleMethodKind::{Deepening, Patterns, PruningTable};
        if matches!(kept.kind, Patterns | Deepening | PruningTable) {
            return kept.method.solve(task, budget);
        }
        first_solvable_pair(&mut *kept.method, task, rules_out, budget)
    }

    /// Drops the idle methods if they hold more than `most` bytes. Returns what they then hold.
    #[inline]
    fn make_room(&self, most: usize) -> usize {
        let mut kept = self.kept();
        let held = kept.iter().map(|it| it.fingerprint.len() + it.method.bytes()).sum();
        if held <= most {
            return held;
        }
        kept.clear();
        0
    }
}

/// Gives a method that proves nothing one pair of a start and a goal at a time.
#[inline]
fn first_solvable_pair(
    method: &mut dyn PuzzleMethod,
    task: &PuzzleTask<'_>,
    rules_out: &dyn Fn(usize, usize) -> bool,
    budget: &mut Budget<'_>,
) -> Result<PuzzleAnswer, Limit> {
    let is_one_pair = task.starts.len() == 1 && task.goals.len() == 1;
    let mut setback: Option<Setback> = None;
    for start in 0..task.starts.len() {
        for goal in 0..task.goals.len() {
            budget.tick(1)?;
            if !is_one_pair && rules_out(start, goal) {
                continue;
            }
            let (starts, goals) = (&task.starts[start..=start], &task.goals[goal..=goal]);
            let pair = PuzzleTask { starts, goals, ..*task };
            let held = budget.bytes();
            match method.solve(&pair, budget)? {
                PuzzleAnswer::Found { mut route, is_shortest } => {
                    route.start = start;
                    return Ok(PuzzleAnswer::Found {
                        route,
                        is_shortest: is_shortest && is_one_pair,
                    });
                }
                PuzzleAnswer::Unreachable => {}
                PuzzleAnswer::GaveUp(reason) => setback = Some(reason),
            }
            // The next call counts the method's tables again.
            budget.release(budget.bytes().saturating_sub(held));
        }
    }
    Ok(setback.map_or(PuzzleAnswer::Unreachable, PuzzleAnswer::GaveUp))
}
