//! A table as a [`Searcher`].

use super::{DistanceTable, Distances};
use crate::census::EngineChoice;
use crate::census::table::not_covered;
use crate::engine::budget::Budget;
use crate::engine::graph::Graph;
use crate::engine::interface::sweep::WalkStep;
use crate::engine::interface::{Bytes, Encoding};
use crate::engine::path::Proved;
use crate::search::run_unpacked;
use crate::space::Unpacked;
use crate::space::promises::check_table_proof;
use crate::{Bfs, Limit, Outcome, Path, Problem, Proof, Report, SearchSpace, Searcher, Setback};
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fmt;

/// The steps between two landmarks of a walk. A later walk ends at the first landmark that it meets.
const LANDMARK_STEPS: usize = 8;
/// The memory that a landmark takes in a hash table that has just doubled.
const LANDMARK_BYTES: usize = 40;
/// Up to this many pairs of a start and a goal are always tried. That takes a few milliseconds.
const FEW_PAIRS: u64 = 4096;

type PathIn<S> = Path<<S as SearchSpace>::State, <S as SearchSpace>::Move>;

/// The relation of a problem's goals to those of a table.
enum Cover<'p, State> {
    /// They are the table's goals.
    Same,
    /// Each can be renamed to the table's only goal.
    Renamed(&'p [State]),
}

/// A start, and the goal that is renamed to the table's; `None` for the table's own goals.
#[derive(Clone, Copy)]
struct Pair<State> {
    start: State,
    target: Option<State>,
}

impl<S: SearchSpace> DistanceTable<'_, S> {
    fn cover<'p>(&self, problem: &'p Problem<'_, S>) -> Option<Cover<'p, S::State>> {
        let goals = problem.goals()?;
        let encodings = self.space.encoding().zip(problem.space.encoding());
        let is_same_puzzle = || encodings.is_some_and(|(ours, theirs)| ours.is_of(theirs.family));
        if !std::ptr::eq(self.space, problem.space) && !is_same_puzzle() {
            return None;
        }
        if goals == self.goals
            || goals.iter().collect::<HashSet<_>>() == self.goals.iter().collect()
        {
            return Some(Cover::Same);
        }
        let own = self.goals.first().filter(|&own| self.goals.iter().all(|goal| goal == own))?;
        let can_rename = |goal| self.renaming(goal, own).is_some();
        (encodings.is_some() && goals.iter().all(can_rename)).then_some(Cover::Renamed(goals))
    }

    /// Returns the renaming of signs that turns `from` into `to`, if there is one. Moves permute
    /// places whatever stands on them, so it maps paths to paths.
    fn renaming(
        &self,
        from: &S::State,
        to: &S::State,
    ) -> Option<impl Fn(&S::State) -> Option<S::State>> {
        let Encoding { family, codec, .. } = self.space.encoding()?;
        let names = family.renaming(codec.cells(from)?, codec.cells(to)?)?;
        Some(move |state: &_| Some(codec.state(Bytes::new(codec.cells(state)?).mapped(&names))))
    }

    /// Returns whether the walks from all starts to all goals would be longer than a sweep.
    fn has_too_many_pairs(&self, starts: usize, goals: usize) -> bool {
        let states = match &self.distances {
            Distances::Dense(engine, _) => 64 * engine.words(),
            Distances::Hashed(table) => table.registry.len().into(),
        };
        let pairs = starts as u128 * goals as u128;
        starts.min(goals) > 1
            && pairs > FEW_PAIRS.into()
            && pairs * self.max_depth() as u128 > states
    }

    /// Renames the start of a pair, as its target is renamed to the table's goal.
    fn renamed<'p>(&self, pair: Pair<&'p S::State>) -> Option<Cow<'p, S::State>> {
        let Some(target) = pair.target else { return Some(Cow::Borrowed(pair.start)) };
        self.renaming(target, &self.goals[0])?(pair.start).map(Cow::Owned)
    }

    /// Returns the path of a pair, if the table has one.
    fn path_between(
        &self,
        space: &S,
        pair: Pair<&S::State>,
        budget: &mut Budget<'_>,
    ) -> Result<Option<PathIn<S>>, Limit> {
        let Some(from) = self.renamed(pair) else { return Ok(None) };
        let mut counted = Ok(());
        let mut watch = |step| {
            counted = count(&step, budget);
            counted.is_ok()
        };
        if let (Distances::Dense(EngineChoice::Blocks(engine), planes), Some(encoding)) =
            (&self.distances, space.encoding())
        {
            let indexes = self
                .cells(&from)
                .and_then(|cells| engine.walk_back(planes, cells, Some(&mut watch)));
            counted?;
            return Ok(indexes.map(|indexes| encoding.path(pair.start.clone(), &indexes)));
        }
        let states = self.states_from(&from, Some(&mut watch));
        counted?;
        let Some(states) = states else { return Ok(None) };
        let states = match pair.target {
            Some(target) => self
                .renaming(&self.goals[0], target)
                .and_then(|back| states.iter().map(back).collect()),
            None => Some(states),
        };
        let path = states.and_then(|states| Unpacked(space).path(states));
        path.map(Some).ok_or_else(|| budget.missing_move())
    }

    /// Finds the distance. Where that takes a walk, it ends at the first of the `landmarks`, which
    /// are positions with their distances. So no stretch is walked twice.
    fn distance_by_landmarks(
        &self,
        state: &S::State,
        landmarks: &mut HashMap<u64, usize>,
        budget: &mut Budget<'_>,
    ) -> Result<Option<usize>, Limit> {
        if !matches!(&self.distances, Distances::Dense(_, planes) if planes.is_mod3) {
            return Ok(self.distance(state));
        }
        let mut counted = Ok(());
        let mut steps = 0usize;
        let mut rest = None;
        let mut passed = Vec::new();
        let mut watch = |step| {
            counted = count(&step, budget);
            steps += 1;
            rest = landmarks.get(&step.position).copied();
            if steps.is_multiple_of(LANDMARK_STEPS) && rest.is_none() {
                passed.push((step.position, steps));
            }
            counted.is_ok() && rest.is_none()
        };
        let walked = self.count_steps(state, Some(&mut watch));
        counted?;
        let Some(distance) = walked.map(|steps| steps + rest.unwrap_or(0)) else { return Ok(None) };
        // Landmarks only save time, so there are none near the goal, or past the memory limit.
        for (position, steps) in passed {
            if distance - steps >= LANDMARK_STEPS
                && budget.reserve_bytes(LANDMARK_BYTES).is_ok()
                && landmarks.try_reserve(1).is_ok()
            {
                landmarks.insert(position, distance - steps);
            }
        }
        Ok(Some(distance))
    }

    /// Returns the first of the pairs that are the fewest moves apart. A single pair is returned
    /// without a look-up.
    fn nearest<'p>(
        &self,
        starts: &'p [S::State],
        cover: &Cover<'p, S::State>,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Pair<&'p S::State>>, Limit> {
        let (own, renamed) = match cover {
            Cover::Same => (Some(None), &[][..]),
            Cover::Renamed(goals) => (None, *goals),
        };
        let targets = || own.into_iter().chain(renamed.iter().map(Some));
        let mut pairs =
            starts.iter().flat_map(|start| targets().map(move |target| Pair { start, target }));
        if starts.len() == 1 && renamed.len() <= 1 {
            return budget.tick(1).map(|()| pairs.next());
        }
        let mut landmarks = HashMap::new();
        let mut nearest = None;
        let mut least = usize::MAX;
        for pair in pairs {
            budget.tick(1)?;
            let Some(state) = self.renamed(pair) else { continue };
            match self.distance_by_landmarks(&state, &mut landmarks, budget)? {
                // No start is a goal, so none can be nearer.
                Some(1) => return Ok(Some(pair)),
                Some(distance) if distance < least => {
                    least = distance;
                    nearest = Some(pair);
                }
                _ => {}
            }
        }
        Ok(nearest)
    }
}

/// Counts a step as the expansion of one state.
fn count(step: &WalkStep, budget: &mut Budget<'_>) -> Result<(), Limit> {
    budget.count_generated(step.tried);
    budget.stats_mut().peak_front = 1;
    budget.expand_one()
}

impl<S: SearchSpace> Searcher<S> for DistanceTable<'_, S> {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        let Some(cover) = self.cover(problem) else { return not_covered(problem) };
        if let Cover::Renamed(goals) = cover
            && self.has_too_many_pairs(problem.starts.len(), goals.len())
        {
            return Bfs::new().search(problem);
        }
        run_unpacked(problem, |run| {
            let path = match self.nearest(&problem.starts, &cover, &mut run.budget)? {
                Some(pair) => self.path_between(problem.space, pair, &mut run.budget)?,
                None => None,
            };
            match path {
                None => {
                    let reaches_goal = |state: &_| self.distance(state).is_some();
                    check_table_proof(problem.space, &problem.starts, &reaches_goal, &run.budget);
                    Ok(Outcome::Unreachable(Proof::Exhausted))
                }
                Some(path) if problem.goals().is_some_and(|goals| goals.contains(path.end())) => {
                    run.found_path(path, Proved::fewest_moves(true))
                }
                // Only a space that is wrong about being reversible, or a forged file, ends elsewhere.
                Some(_) => Ok(Outcome::GaveUp(Setback::DeadEnd)),
            }
        })
    }
}

impl<S: SearchSpace> fmt::Display for DistanceTable<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad("table")
    }
}
